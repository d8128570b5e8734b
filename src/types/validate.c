/* types/validate.c: the rules of ECMA-335 II.9, II.10 and II.22 that layout does not depend on, in CoreCLR's words.
 * Those on overrides are in overrides.c. */
#include "base/check.h"
#include "types/cast.h"
#include "types/core.h"
#include "types/generics.h"
#include "types/loader.h"

#include <string.h>

enum { ACCESS_INVALID = 7 };

static bool refuse(const Type *type, const char *format, Error *error)
{
    return loader_refuse(type, "", format, error);
}

/* Members. They are read from their rows, since most will never be called. A fault is a format for loader_refuse(). */

typedef struct {
    const Type *owner;
    const char *name;
    uint32_t flags, implementation;
    bool has_body, returns_void;
    SignatureHeader header;
} MethodRow;

static MethodRow read_row(const Type *type, Token row)
{
    const Image *image = type->assembly->image;
    Cursor signature = cursor_of(image_blob(image, row, METHOD_DEF_SIGNATURE));
    SignatureHeader header = signature_read_header(&signature);
    signature_skip_modifiers(&signature);
    return (MethodRow){type,
                       image_string(image, row, METHOD_DEF_NAME),
                       image_number(image, row, METHOD_DEF_FLAGS),
                       image_number(image, row, METHOD_DEF_IMPLEMENTATION),
                       image_number(image, row, METHOD_DEF_RVA) != 0,
                       cursor_peek(&signature) == ELEMENT_VOID,
                       header};
}

static bool is_provided(const MethodRow *method)
{
    return (method->implementation & METHOD_IMPLEMENTATION_RUNTIME) == METHOD_IMPLEMENTATION_RUNTIME;
}

static const char *fault_of_body(const MethodRow *method)
{
    if (!method->has_body)
        return NULL;
    if (method->flags & METHOD_ATTRIBUTE_ABSTRACT)
        return "Abstract method with non-zero RVA.";
    if (is_provided(method))
        return "Runtime-implemented method with non-zero RVA.";
    return method->implementation & METHOD_IMPLEMENTATION_INTERNAL_CALL
               ? "Internal call method '%1$s%2$.0s.%3$s' with non-zero RVA."
               : NULL;
}

static const char *fault_of_flags(const MethodRow *method)
{
    const Type *type = method->owner;
    uint32_t flags = method->flags;
    bool is_virtual = flags & METHOD_ATTRIBUTE_VIRTUAL;
    if (!(method->header.flags & SIGNATURE_HAS_THIS) == !(flags & METHOD_ATTRIBUTE_STATIC))
        return "The signature is incorrect.";
    if (type->is_enum)
        return "Method in an Enum.";
    if (flags & METHOD_ATTRIBUTE_ABSTRACT && !(type->attributes & TYPE_ATTRIBUTE_ABSTRACT))
        return "Abstract method in non-abstract class.";
    if (flags & METHOD_ATTRIBUTE_ABSTRACT && !is_virtual)
        return "Non-virtual abstract method.";
    if (is_virtual && flags & METHOD_ATTRIBUTE_PINVOKE)
        return "Virtual PInvoke implemented method.";
    if (is_virtual && flags & METHOD_ATTRIBUTE_STATIC && !type_is_interface(type))
        return "Virtual Static Method.";
    if (type->is_value_type && method->implementation & METHOD_IMPLEMENTATION_SYNCHRONIZED)
        return "Synchronized Method in Value Type.";
    return NULL;
}

static const char *fault_of_constructor(const MethodRow *method)
{
    bool is_static = method->flags & METHOD_ATTRIBUTE_STATIC;
    if (method->flags & METHOD_ATTRIBUTE_VIRTUAL && !strcmp(method->name, ".ctor"))
        return "Virtual Instance Constructor.";
    if (!(method->flags & METHOD_ATTRIBUTE_CONSTRUCTOR))
        return NULL;
    if (type_is_interface(method->owner) && strcmp(method->name, ".cctor") != 0)
        return "Non-abstract, non-.cctor method in an interface.";
    bool is_sound = !strcmp(method->name, is_static ? ".cctor" : ".ctor") && method->returns_void &&
                    !(is_static && method->header.parameter_count);
    return is_sound ? NULL : "Could not load type '%1$s' from assembly '%2$s'.";
}

/* Of a method that C or the runtime implements. */
static const char *fault_of_provision(const MethodRow *method)
{
    if (method->flags & METHOD_ATTRIBUTE_PINVOKE || method->implementation & METHOD_IMPLEMENTATION_INTERNAL_CALL)
        return method->owner->arguments.count || method->header.generic_count
                   ? "Generic method or method in generic class is internal call, PInvoke, or is defined in a COM "
                     "Import class."
                   : NULL;
    if (!is_provided(method))
        return NULL;
    if (!type_is_delegate(method->owner) || method->flags & METHOD_ATTRIBUTE_STATIC || method->header.generic_count)
        return "Bad use of Runtime Impl attribute.";
    static const char *const known[] = {".ctor", "Invoke", "BeginInvoke", "EndInvoke"};
    for (size_t index = 0; index < COUNT_OF(known); index++)
        if (!strcmp(method->name, known[index]))
            return NULL;
    return "Unknown runtime implemented delegate method.";
}

/* An imported COM interface has these in place of the methods that its user does not call. */
static bool is_gap(const MethodRow *method)
{
    return method->flags & METHOD_ATTRIBUTE_CONSTRUCTOR && !strncmp(method->name, "_VtblGap", strlen("_VtblGap"));
}

static bool check_methods(const Type *type, Error *error)
{
    static const char *(*const rules[])(const MethodRow *) = {fault_of_body, fault_of_flags, fault_of_constructor,
                                                              fault_of_provision};
    bool has_constructor = false, has_invoke = false;
    TokenRange rows = type->details->method_rows;
    for (Token row = rows.first; row < rows.end; row++) {
        MethodRow method = read_row(type, row);
        for (size_t index = 0; index < COUNT_OF(rules) && !is_gap(&method); index++) {
            const char *fault = rules[index](&method);
            if (fault)
                return loader_refuse(type, method.name, fault, error);
        }
        has_constructor |= is_provided(&method) && !strcmp(method.name, ".ctor");
        has_invoke |= is_provided(&method) && !strcmp(method.name, "Invoke");
    }
    return !type_is_delegate(type) || (has_constructor && has_invoke) ||
           refuse(type, "Missing definition for required runtime implemented delegate method.", error);
}

static bool check_fields(const Type *type, Error *error)
{
    FieldList fields = type_fields(type);
    uint32_t instance_count = 0;
    for (const Field *field = fields.items; field < fields.items + fields.count; field++) {
        instance_count += field->home == FIELD_INSTANCE;
        if ((field->attributes & ACCESS_INVALID) == ACCESS_INVALID)
            return refuse(type, "Invalid Field Access Flags.", error);
        if (field->home == FIELD_INSTANCE && type_is_interface(type))
            return refuse(type, "Instance Field in an Interface.", error);
    }
    return instance_count <= UINT16_MAX || refuse(type, "Internal limitation: too many fields.", error);
}

/* Variance (II.9.7). A position is VARIABLE_COVARIANT, VARIABLE_CONTRAVARIANT, or 0 where it is both. */

static bool suits_position(const Type *type, uint32_t position)
{
    if (!type->is_open || type->kind == ELEMENT_METHOD_VARIABLE)
        return true;
    if (type->kind == ELEMENT_TYPE_VARIABLE)
        return !variable_variance(type) || variable_variance(type) == position;
    if (type->element && !type->is_enum)
        return suits_position(type->element, type_is_array(type) ? position : 0);
    for (uint32_t index = 0; index < type->arguments.count; index++) {
        uint32_t variance = variable_variance(type->definition->arguments.items[index]);
        uint32_t opposite = position ^ (VARIABLE_COVARIANT | VARIABLE_CONTRAVARIANT);
        uint32_t inner = !variance || !position ? 0 : variance == VARIABLE_COVARIANT ? position : opposite;
        if (!suits_position(type->arguments.items[index], inner))
            return false;
    }
    return true;
}

static bool all_suit_position(TypeList types, uint32_t position)
{
    for (uint32_t index = 0; index < types.count; index++)
        if (!suits_position(types.items[index], position))
            return false;
    return true;
}

#define MISPLACED(where)                                                                                            \
    "Could not load type '%1$s' from assembly '%2$s' because a covariant or contravariant type parameter was used " \
    "illegally in " where "."

static bool check_method_variance(Method *method, Error *error)
{
    const Type *type = method->owner;
    const Signature *signature = method_signature(method, error);
    if (!signature)
        return false;
    if (!suits_position(signature->result, VARIABLE_COVARIANT))
        return loader_refuse(type, method->name, MISPLACED("the signature for the result type in method '%3$s'"),
                             error);
    if (!all_suit_position(signature->parameters, VARIABLE_CONTRAVARIANT))
        return loader_refuse(type, method->name, MISPLACED("the signature for an argument in method '%3$s'"), error);
    for (uint32_t index = 0; index < method->arguments.count; index++) {
        TypeList constraints;
        if (!variable_constraints(method->arguments.items[index], &constraints, error) ||
            !all_suit_position(constraints, VARIABLE_CONTRAVARIANT))
            return refuse(type, MISPLACED("a type parameter constraint in method ''"), error);
    }
    return true;
}

static bool check_variance(Type *type, TypeList interfaces, Error *error)
{
    if (!type_has_variance(type))
        return true;
    if (!type_is_interface(type) && !type_is_delegate(type))
        return loader_bad_type(
            type,
            " because it declares a covariant or contravariant type parameter and is not an interface or delegate",
            error);
    for (uint32_t index = 0; index < type->arguments.count; index++)
        if (variable_variance(type->arguments.items[index]) == (VARIABLE_COVARIANT | VARIABLE_CONTRAVARIANT))
            return loader_bad_type(type, " because it uses an illegal variance annotation on a type parameter", error);
    if (!all_suit_position(interfaces, VARIABLE_COVARIANT))
        return refuse(type, MISPLACED("an inherited interface"), error);
    for (uint32_t index = 0; index < type_method_count(type); index++) {
        Method *method = type_method_at(type, index);
        if ((method_is_virtual(method) || !method_is_static(method)) && !check_method_variance(method, error))
            return false;
    }
    return true;
}

/* Definitions and instantiations */

static const char *fault_of_kind(const Type *type)
{
    uint32_t layout = type->attributes & TYPE_ATTRIBUTE_LAYOUT_MASK;
    if (type->arguments.count && layout == TYPE_ATTRIBUTE_EXPLICIT)
        return " because generic types cannot have explicit layout";
    if (type->parent == core.multicast_delegate->parent)
        return " because it cannot inherit directly from the delegate class";
    if (type_is_delegate(type) && !(type->attributes & TYPE_ATTRIBUTE_SEALED))
        return " because delegate classes must be sealed";
    bool has_laid_out_base = type->is_value_type || !type->parent || type->parent == core.object ||
                             type->parent->attributes & TYPE_ATTRIBUTE_LAYOUT_MASK;
    return layout && !has_laid_out_base ? " because the format is invalid" : NULL;
}

static bool check_definition(Type *type, Error *error)
{
    const char *fault = fault_of_kind(type);
    if (fault)
        return loader_bad_type(type, fault, error);
    TypeList interfaces;
    return check_methods(type, error) && check_fields(type, error) && type_interfaces(type, &interfaces, error) &&
           check_variance(type, interfaces, error) && type_validate_overrides(type, interfaces, error);
}

/* Two interfaces of the definition, such as I<A> and I<B>, may not become one. */
static bool check_interfaces_differ(const Type *type, Error *error)
{
    TypeList listed;
    if (!type_declared_interfaces(type->definition, &listed, error))
        return false;
    for (Type *const *one = listed.items; one < listed.items + listed.count; one++)
        for (Type *const *other = listed.items; other < one; other++)
            if ((*one)->definition == (*other)->definition &&
                type_substitute(*one, type->arguments, (TypeList){0}) ==
                    type_substitute(*other, type->arguments, (TypeList){0}))
                return refuse(
                    type, "The type '%1$s' in assembly '%2$s' has a contracting interface set for some instantiations",
                    error);
    return true;
}

/* As on CoreCLR, what was precompiled has been checked by its compiler. */
bool assembly_is_trusted(const Assembly *assembly)
{
    return assembly->is_framework || assembly->image->is_ready_to_run;
}

bool type_validate(Type *type, Error *error)
{
    if (!type->token || type_is_variable(type))
        return true;
    bool is_trusted = assembly_is_trusted(type->assembly);
    if (type == type->definition)
        return is_trusted || check_definition(type, error);
    if (!is_trusted && (!type_load(type->definition, error) || !check_interfaces_differ(type, error)))
        return false;
    for (uint32_t index = 0; index < type->arguments.count; index++)
        is_trusted &= assembly_is_trusted(type->arguments.items[index]->assembly);
    if (is_trusted || type->is_open)
        return true;
    for (uint32_t index = 0; index < type->arguments.count; index++)
        if (!type_load(type->arguments.items[index], error))
            return false;
    return type_check_constraints(type, error);
}
