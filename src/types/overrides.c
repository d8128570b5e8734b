/* types/overrides.c: the rules on what a definition overrides and must implement (ECMA-335 II.9.9, II.10.3, II.22.27),
 * in CoreCLR's words. */
#include "base/table.h"
#include "types/cast.h"
#include "types/core.h"
#include "types/generics.h"
#include "types/loader.h"
#include "types/names.h"

#include <stdlib.h>

enum { ACCESS_PRIVATE = 1, ACCESS_ASSEMBLY = 3, ACCESS_FAMILY = 4, ACCESS_FAMILY_OR_ASSEMBLY = 5 };
enum { METHOD_ATTRIBUTE_STRICT = 0x200 }; /* Only a type that can see it may override it. */

#define METHOD_ON_TYPE "Method '%3$s' on type '%1$s' from assembly '%2$s' "
#define IN_IMPLEMENTATION(subject, fault) \
    subject " in a method implementation " fault ".  Type: '%1$s'.  Assembly: '%2$s'."
#define FAULT_OF_CONSTRAINTS(act) METHOD_ON_TYPE "tried to " act " with weaker type parameter constraints."
#define FAULT_OF_REPETITION METHOD_ON_TYPE "is overriding a method that has been overridden."

/* A method of the type that is being checked, and one that it overrides. */
typedef struct {
    Method *body, *declaration;
} Override;

static bool refuse(const Method *method, const char *format, Error *error)
{
    return loader_refuse(method->owner, method->name, format, error);
}

static bool is_final(const Method *method)
{
    return method->attributes & METHOD_ATTRIBUTE_FINAL;
}

/* Access */

static uint32_t access_of(const Method *method)
{
    return method->attributes & METHOD_ATTRIBUTE_ACCESS_MASK;
}

static bool reduces_access(Override override)
{
    uint32_t own = access_of(override.body), inherited = access_of(override.declaration);
    if (inherited == ACCESS_FAMILY_OR_ASSEMBLY &&
        override.body->owner->assembly != override.declaration->owner->assembly)
        inherited = ACCESS_FAMILY;
    return own < inherited || (own == ACCESS_FAMILY && inherited == ACCESS_ASSEMBLY);
}

static bool is_hidden(Override override)
{
    if (!(override.declaration->attributes & METHOD_ATTRIBUTE_STRICT) ||
        access_of(override.declaration) > ACCESS_PRIVATE)
        return false;
    const Type *level = override.body->owner;
    while (level && level != override.declaration->owner->definition)
        level = type_enclosing(level);
    return !level;
}

static bool check_is_overridable(Override override, Error *error)
{
    if (is_final(override.declaration))
        return refuse(override.body, IN_IMPLEMENTATION("Declaration referenced", "cannot be a final method"), error);
    return !is_hidden(override) ||
           refuse(override.body, METHOD_ON_TYPE "is overriding a method that is not visible from that assembly.",
                  error);
}

/* Constraints: a body accepts all the type arguments that its declaration does. */

static bool flags_accept_all(uint32_t own, uint32_t declared)
{
    enum { DEMANDS = VARIABLE_REFERENCE_TYPE | VARIABLE_VALUE_TYPE | VARIABLE_DEFAULT_CONSTRUCTOR };
    declared |= declared & VARIABLE_VALUE_TYPE ? VARIABLE_DEFAULT_CONSTRUCTOR : 0;
    return !(own & ~declared & DEMANDS) && !(declared & ~own & VARIABLE_ALLOWS_BYREF_LIKE);
}

/* Constraints that do not load are left to the method's callers. */
static bool is_demanded(Override override, uint32_t index, const Type *constraint)
{
    Error ignored = {0};
    TypeList declared;
    bool is_found = !variable_constraints(override.declaration->arguments.items[index], &declared, &ignored);
    error_clear(&ignored);
    for (uint32_t other = 0; other < declared.count && !is_found; other++)
        is_found = type_substitute(declared.items[other], override.declaration->owner->arguments,
                                   override.body->arguments) == constraint;
    return is_found;
}

static bool variable_accepts_all(Override override, uint32_t index)
{
    Type *variable = override.body->arguments.items[index];
    uint32_t flags = variable_flags(variable);
    Error ignored = {0};
    TypeList own;
    variable_constraints(variable, &own, &ignored);
    error_clear(&ignored);
    for (Type *const *listed = own.items; listed < own.items + own.count; listed++) {
        const Type *constraint = type_substitute(*listed, override.body->owner->arguments, (TypeList){0});
        bool is_vacuous = constraint == core.object || (constraint == core.value_type && flags & VARIABLE_VALUE_TYPE);
        if (!is_vacuous && !is_demanded(override, index, constraint))
            return false;
    }
    return flags_accept_all(flags, variable_flags(override.declaration->arguments.items[index]));
}

static bool accepts_all(Override override)
{
    uint32_t count = override.body->arguments.count, index = 0;
    if (count != override.declaration->arguments.count)
        return false;
    while (index < count && variable_accepts_all(override, index))
        index++;
    return index == count;
}

/* Overrides by name */

static bool check_implicit_override(Override override, Error *error)
{
    if (!check_is_overridable(override, error))
        return false;
    if (reduces_access(override))
        return refuse(override.body, "Derived method '%3$s' in type '%1$s' from assembly '%2$s' cannot reduce access.",
                      error);
    return accepts_all(override) || refuse(override.body, FAULT_OF_CONSTRAINTS("implicitly override a method"), error);
}

static bool check_implicit_overrides(Type *type, Error *error)
{
    const MethodSummary *summary = type_method_summary(type);
    for (uint32_t index = 0; index < summary->virtual_count; index++) {
        Method *method = type_method_of_token(type, summary->virtuals[index]),
               *overridden = dispatch_overridden(method);
        if (overridden && !check_implicit_override((Override){method, overridden}, error))
            return false;
    }
    return true;
}

/* Explicit overrides */

static ScopedSignature scoped_signature(const Method *method)
{
    return (ScopedSignature){scope_of_type(method->owner),
                             image_blob(method->owner->assembly->image, method->token, METHOD_DEF_SIGNATURE)};
}

static bool refuse_result(Override override, Error *error)
{
    char *body = method_name_with_parameters(override.body), *owner = type_name(override.body->owner);
    char *declaration = method_name_with_parameters(override.declaration);
    error_set(
        error, ERROR_TYPE_LOAD,
        "Return type in method '%s' on type '%s' from assembly '%s' is not compatible with base type method '%s'.",
        body, owner, assembly_full_name(override.body->owner->assembly), declaration);
    free(body);
    free(owner);
    free(declaration);
    return false;
}

static bool may_narrow_result(Override override)
{
    return !override.body->owner->is_value_type && !type_is_interface(override.declaration->owner) &&
           override.body->arguments.count == override.declaration->arguments.count &&
           method_is_static(override.body) == method_is_static(override.declaration);
}

static bool check_signature(Override override, Error *error)
{
    if (signatures_match(scoped_signature(override.body), scoped_signature(override.declaration)))
        return true;
    const Signature *own = may_narrow_result(override) ? method_signature(override.body, error) : NULL;
    const Signature *declared =
        own ? method_signature(method_instantiate(override.declaration, override.body->arguments), error) : NULL;
    if (!declared || !type_lists_equal(own->parameters, declared->parameters))
        return refuse(override.body, IN_IMPLEMENTATION("Signature of the body and declaration", "do not match"), error);
    return (own->result->storage == declared->result->storage && type_can_cast(own->result, declared->result)) ||
           refuse_result(override, error);
}

/* A MethodDef names a generic interface's method without type arguments. */
static bool inherits_from(const Type *type, const Type *ancestor, TypeList interfaces)
{
    for (const Type *level = type; level; level = level->parent)
        if (level->definition == ancestor->definition)
            return true;
    for (uint32_t index = 0; index < interfaces.count; index++)
        if (interfaces.items[index] == ancestor || interfaces.items[index]->definition == ancestor)
            return true;
    return false;
}

static const char *fault_of_pairing(Override override, TypeList interfaces)
{
    const Method *body = override.body, *declaration = override.declaration;
    if (!inherits_from(body->owner, declaration->owner, interfaces))
        return "Type '%1$s' from assembly '%2$s' tried to override method '%3$s' but does not implement or inherit "
               "that method.";
    if (!method_is_virtual(declaration) || (!method_is_virtual(body) && !method_is_static(body)))
        return METHOD_ON_TYPE "must be virtual to implement a method on an interface or super type.";
    if (type_is_interface(body->owner) && !method_is_static(body) && !is_final(body))
        return "Method implementation on an interface '%1$s' from assembly '%2$s' must be a final method.";
    if (accepts_all(override))
        return NULL;
    return declaration->owner == body->owner       ? FAULT_OF_CONSTRAINTS("explicitly implement a local method")
           : type_is_interface(declaration->owner) ? FAULT_OF_CONSTRAINTS("explicitly implement an interface method")
                                                   : FAULT_OF_CONSTRAINTS("explicitly implement a parent method");
}

static bool read_explicit_override(Type *type, Token row, TypeList interfaces, Override *override, Error *error)
{
    const Image *image = type->assembly->image;
    Scope scope = scope_of_type(type);
    if (!(override->body = resolve_method(&scope, image_token(image, row, METHOD_IMPL_BODY), error)) ||
        !(override->declaration = resolve_method(&scope, image_token(image, row, METHOD_IMPL_DECLARATION), error)))
        return false;
    if (override->body->owner != type)
        return loader_refuse(type, "", IN_IMPLEMENTATION("Body referenced", "must be defined in the same type"), error);
    if (!check_signature(*override, error))
        return false;
    if (override->declaration->owner == type && type_is_delegate(type) && !method_has_body(override->declaration))
        return refuse(override->declaration,
                      "Cannot override runtime implemented method '%3$s' on type '%1$s' from assembly '%2$s'.", error);
    const char *fault = fault_of_pairing(*override, interfaces);
    return fault ? refuse(override->body, fault, error) : check_is_overridable(*override, error);
}

static Method *slot_of(Method *declaration)
{
    return type_is_interface(declaration->owner) ? declaration : dispatch_slot_owner(declaration);
}

static bool fills_slot(const void *override, const void *slot)
{
    return slot_of(((const Override *) override)->declaration) == slot;
}

static const Override *find_filler(const Table *filled, const Method *slot)
{
    return table_find(filled, slot->stable_hash, fills_slot, slot);
}

/* A slot takes one body, and a body's own slot none. */
static bool check_slots(Override *overrides, uint32_t count, Table *filled, Error *error)
{
    for (Override *override = overrides; override < overrides + count; override++) {
        const Method *slot = slot_of(override->declaration);
        const Override *earlier = find_filler(filled, slot);
        if (!earlier)
            table_insert(filled, slot->stable_hash, override);
        else if (earlier->body != override->body)
            return refuse(override->body, FAULT_OF_REPETITION, error);
    }
    for (const Override *override = overrides; override < overrides + count; override++) {
        const Override *filler =
            method_is_virtual(override->body) ? find_filler(filled, slot_of(override->body)) : NULL;
        if (filler && filler->declaration == override->body)
            return refuse(override->body, FAULT_OF_REPETITION, error);
    }
    return true;
}

static bool check_explicit_overrides(Type *type, TypeList interfaces, Error *error)
{
    TokenRange rows = image_find_all(type->assembly->image, METHOD_IMPL_CLASS, type->token);
    uint32_t count = range_count(rows), index = 0;
    Override *overrides = memory_allocate(count * sizeof(Override));
    while (index < count && read_explicit_override(type, rows.first + index, interfaces, &overrides[index], error))
        index++;
    Table filled = {0};
    bool is_sound = index == count && check_slots(overrides, count, &filled, error);
    table_free(&filled);
    free(overrides);
    return is_sound;
}

/* What must be implemented */

/* Through variance, a method may be found that was written for other type arguments. */
static bool check_implementation(Type *type, Method *declared, Error *error)
{
    if (!declared->arguments.count || !type_is_interface(declared->owner) || type_has_variance(declared->owner))
        return true;
    Method *body = dispatch_in_classes(type, declared, error);
    return !body || accepts_all((Override){body, declared}) ||
           loader_refuse(type, body->name, FAULT_OF_CONSTRAINTS("implicitly implement an interface method"), error);
}

static bool implements_all_of(Type *type, Type *declarer, Error *error)
{
    const MethodSummary *summary = type_method_summary(declarer);
    for (uint32_t index = 0; index < summary->virtual_count; index++) {
        Method *declared = type_method_of_token(declarer, summary->virtuals[index]);
        if (declared->attributes & METHOD_ATTRIBUTE_ABSTRACT && !is_final(declared) &&
            !dispatch_is_implemented(type, declared, error))
            return loader_refuse(
                type, declared->name,
                method_is_static(declared)
                    ? "Virtual static method '%3$s' is not implemented on type '%1$s' from assembly '%2$s'."
                    : "Method '%3$s' in type '%1$s' from assembly '%2$s' does not have an implementation.",
                error);
        if (!check_implementation(type, declared, error) || error_is_set(error))
            return false;
    }
    return true;
}

/* Whatever the nearest ancestor with instances has, it has been found to implement. */
static bool check_completeness(Type *type, TypeList interfaces, Error *error)
{
    if (type->attributes & TYPE_ATTRIBUTE_ABSTRACT)
        return true;
    Type *base = type->parent;
    for (; base && base->attributes & TYPE_ATTRIBUTE_ABSTRACT && !type->is_value_type; base = base->parent)
        if (!implements_all_of(type, base, error))
            return false;
    TypeList settled = {0};
    if (base && !type_interfaces(base, &settled, error))
        return false;
    for (uint32_t index = settled.count; index < interfaces.count; index++)
        if (!implements_all_of(type, interfaces.items[index], error))
            return false;
    return true;
}

bool type_validate_overrides(Type *definition, TypeList interfaces, Error *error)
{
    return check_implicit_overrides(definition, error) && check_explicit_overrides(definition, interfaces, error) &&
           check_completeness(definition, interfaces, error);
}
