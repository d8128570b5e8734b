#include "types/generics.h"

#include "types/cast.h"
#include "types/core.h"
#include "types/loader.h"
#include "types/names.h"

#include <stdlib.h>

uint32_t variable_flags(const Type *variable)
{
    return image_number(variable->assembly->image, variable->token, GENERIC_PARAM_FLAGS);
}

uint32_t variable_variance(const Type *variable)
{
    return variable_flags(variable) & (VARIABLE_COVARIANT | VARIABLE_CONTRAVARIANT);
}

static Token owner_token(const Type *variable)
{
    return image_token(variable->assembly->image, variable->token, GENERIC_PARAM_OWNER);
}

Type *variable_owner_type(const Type *variable, Error *error)
{
    Token owner = owner_token(variable);
    if (variable->kind == ELEMENT_METHOD_VARIABLE)
        owner = image_list_owner(variable->assembly->image, owner, TYPE_DEF_METHODS);
    return type_definition(variable->assembly, owner, error);
}

Method *variable_owner_method(const Type *variable, Error *error)
{
    return resolve_method(&(Scope){.assembly = variable->assembly}, owner_token(variable), error);
}

static const TypeList *read_constraints(const Type *variable, Error *error)
{
    const Image *image = variable->assembly->image;
    const Type *owner = variable_owner_type(variable, error);
    if (!owner)
        return NULL;
    Scope scope = scope_of_type(owner);
    if (variable->kind == ELEMENT_METHOD_VARIABLE)
        scope.method_arguments = type_variables_of(variable->assembly, owner_token(variable));
    TokenRange rows = image_find_all(image, CONSTRAINT_OWNER, variable->token);
    Type **types = near_allocate(range_count(rows) * sizeof(Type *));
    for (uint32_t index = 0; index < range_count(rows); index++) {
        types[index] = resolve_type(&scope, image_token(image, rows.first + index, CONSTRAINT_TYPE), error);
        if (!types[index] || !type_load(types[index], error))
            return NULL;
    }
    return loader_keep(&(TypeList){types, range_count(rows)}, sizeof(TypeList));
}

/* Threads that race here make equal lists. */
bool variable_constraints(Type *variable, TypeList *constraints, Error *error)
{
    const TypeList *list = variable->details->constraints;
    if (!list && (list = read_constraints(variable, error)))
        variable->details->constraints = list;
    *constraints = list ? *list : (TypeList){0};
    return list != NULL;
}

/* Those that fail to load count as absent. */
static TypeList known_constraints(Type *variable)
{
    Error ignored = {0};
    TypeList constraints;
    variable_constraints(variable, &constraints, &ignored);
    error_clear(&ignored);
    return constraints;
}

/* Whether it must derive from a class that no value type derives from. `budget` ends circular constraints. */
static bool has_class_constraint(Type *variable, int *budget)
{
    TypeList constraints = known_constraints(variable);
    for (uint32_t index = 0; index < constraints.count && --*budget > 0; index++) {
        Type *type = constraints.items[index];
        if (type_is_variable(type) ? has_class_constraint(type, budget)
                                   : type->storage == STORAGE_REFERENCE && !type_is_interface(type) &&
                                         type != core.object && type != core.value_type && type != core.enumeration)
            return true;
    }
    return false;
}

bool type_is_surely_reference(Type *type)
{
    if (!type_is_variable(type))
        return type->storage == STORAGE_REFERENCE;
    return variable_flags(type) & VARIABLE_REFERENCE_TYPE || has_class_constraint(type, &(int){LOADER_DEEPEST});
}

static bool is_plain_value(const Type *type)
{
    if (type_is_variable(type))
        return variable_flags(type) & VARIABLE_VALUE_TYPE;
    return type->is_value_type && !type_nullable_underlying(type);
}

static bool can_be_created(Type *type)
{
    if (type_is_variable(type))
        return variable_flags(type) & (VARIABLE_VALUE_TYPE | VARIABLE_DEFAULT_CONSTRUCTOR);
    const Method *constructor = type_find_method(type, ".ctor", 0);
    if (!constructor)
        return type->is_value_type;
    return (constructor->attributes & METHOD_ATTRIBUTE_ACCESS_MASK) == METHOD_ATTRIBUTE_PUBLIC &&
           !(type->attributes & TYPE_ATTRIBUTE_ABSTRACT);
}

static bool may_be_byref_like(const Type *type)
{
    return type_is_variable(type) ? variable_flags(type) & VARIABLE_ALLOWS_BYREF_LIKE : type_is_byref_like(type);
}

static bool meets_flags(uint32_t flags, Type *argument)
{
    return (!(flags & VARIABLE_REFERENCE_TYPE) || type_is_surely_reference(argument)) &&
           (!(flags & VARIABLE_VALUE_TYPE) || is_plain_value(argument)) &&
           (!(flags & VARIABLE_DEFAULT_CONSTRUCTOR) || can_be_created(argument)) &&
           (flags & VARIABLE_ALLOWS_BYREF_LIKE || !may_be_byref_like(argument));
}

bool variable_accepts(Type *variable, Type *argument, TypeList type_arguments, TypeList method_arguments)
{
    Error ignored = {0};
    bool is_accepted = type_load(argument, &ignored) && meets_flags(variable_flags(variable), argument);
    error_clear(&ignored);
    TypeList constraints = known_constraints(variable);
    for (uint32_t index = 0; index < constraints.count && is_accepted; index++)
        is_accepted =
            type_can_cast(argument, type_substitute(constraints.items[index], type_arguments, method_arguments));
    return is_accepted;
}

static bool can_be_argument(const Type *type)
{
    return type_is_variable(type) ||
           (!type_is_descriptor(type) && type != core.void_type && type != core.typed_reference);
}

/* The index of the first argument that its variable refuses, or their count. */
static uint32_t first_refused(TypeList variables, TypeList arguments, Scope scope)
{
    uint32_t index = 0;
    while (
        index < arguments.count && can_be_argument(arguments.items[index]) &&
        variable_accepts(variables.items[index], arguments.items[index], scope.type_arguments, scope.method_arguments))
        index++;
    return index;
}

bool type_check_constraints(Type *instantiation, Error *error)
{
    TypeList variables = instantiation->definition->arguments;
    uint32_t index = first_refused(variables, instantiation->arguments, scope_of_type(instantiation));
    if (index == variables.count)
        return true;
    char *argument = type_name(instantiation->arguments.items[index]), *owner = type_name(instantiation->definition);
    error_set(error, ERROR_TYPE_LOAD,
              "GenericArguments[%u], '%s', on '%s' violates the constraint of type parameter '%s'.", index, argument,
              owner, variables.items[index]->name);
    free(argument);
    free(owner);
    return false;
}

bool method_check_constraints(Method *instantiation, Error *error)
{
    TypeList variables = instantiation->definition->arguments;
    uint32_t index = first_refused(variables, instantiation->arguments, scope_of_method(instantiation));
    if (index == variables.count)
        return true;
    char *argument = type_name(instantiation->arguments.items[index]), *owner = type_name(instantiation->owner);
    error_set(error, ERROR_VERIFICATION,
              "Method %s.%s: type argument '%s' violates the constraint of type parameter '%s'.", owner,
              instantiation->name, argument, variables.items[index]->name);
    free(argument);
    free(owner);
    return false;
}
