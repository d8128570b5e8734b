/* types/validate.c: the rules of ECMA-335 II.9, II.10 and II.22 that layout does not depend on, in CoreCLR's words. */
#include "types/cast.h"
#include "types/core.h"
#include "types/generics.h"
#include "types/loader.h"
#include "types/names.h"

enum { ACCESS_FAMILY = 4, ACCESS_FAMILY_OR_ASSEMBLY = 5, ACCESS_INVALID = 7 };

/* In `format`, %1$s is the type, %2$s its assembly and %3$s the method. Returns false. */
static bool refuse(const Type *type, const char *method, const char *format, Error *error)
{
    if (error_is_set(error))
        return false;
    char *name = text_printf("%s%s%s", type->namespace, *type->namespace ? "." : "", type->name);
    error_set(error, ERROR_TYPE_LOAD, format, name, assembly_full_name(type->assembly), method);
    error->subject = name;
    return false;
}

static bool refuse_plainly(const char *message, Error *error)
{
    return error_set(error, ERROR_TYPE_LOAD, "%s", message);
}

static bool is_abstract(const Method *method)
{
    return method->attributes & METHOD_ATTRIBUTE_ABSTRACT;
}

static uint32_t access_of(const Method *method)
{
    return method->attributes & METHOD_ATTRIBUTE_ACCESS_MASK;
}

/* Methods' flags */

static const char *fault_of_flags(const Type *type, Token row)
{
    const Image *image = type->assembly->image;
    uint32_t flags = image_number(image, row, METHOD_DEF_FLAGS);
    bool is_virtual = flags & METHOD_ATTRIBUTE_VIRTUAL;
    Cursor signature = cursor_of(image_blob(image, row, METHOD_DEF_SIGNATURE));
    if (!(cursor_peek(&signature) & SIGNATURE_HAS_THIS) == !(flags & METHOD_ATTRIBUTE_STATIC))
        return "The signature is incorrect.";
    if (type->is_enum)
        return "Method in an Enum.";
    if (flags & METHOD_ATTRIBUTE_ABSTRACT && !(type->attributes & TYPE_ATTRIBUTE_ABSTRACT))
        return "Abstract method in non-abstract class.";
    if (flags & METHOD_ATTRIBUTE_ABSTRACT && !is_virtual)
        return "Non-virtual abstract method.";
    if (is_virtual && flags & METHOD_ATTRIBUTE_STATIC && !type_is_interface(type))
        return "Virtual Static Method.";
    if (type->is_value_type && image_number(image, row, METHOD_DEF_IMPLEMENTATION) & METHOD_IMPLEMENTATION_SYNCHRONIZED)
        return "Synchronized Method in Value Type.";
    return NULL;
}

static bool check_members(const Type *type, Error *error)
{
    TokenRange rows = type->details->method_rows;
    for (Token row = rows.first; row < rows.end; row++) {
        const char *fault = fault_of_flags(type, row);
        if (fault)
            return refuse_plainly(fault, error);
    }
    FieldList fields = type_fields(type);
    uint32_t instance_count = 0;
    for (const Field *field = fields.items; field < fields.items + fields.count; field++) {
        instance_count += field->home == FIELD_INSTANCE;
        if ((field->attributes & ACCESS_INVALID) == ACCESS_INVALID)
            return refuse_plainly("Invalid Field Access Flags.", error);
        if (field->home == FIELD_INSTANCE && type_is_interface(type))
            return refuse_plainly("Instance Field in an Interface.", error);
    }
    return instance_count <= UINT16_MAX || refuse_plainly("Internal limitation: too many fields.", error);
}

/* Variance (II.9.7). A position is VARIABLE_COVARIANT, VARIABLE_CONTRAVARIANT, or 0 where it is both. */

static uint32_t variance_of(const Type *variable)
{
    return variable_flags(variable) & (VARIABLE_COVARIANT | VARIABLE_CONTRAVARIANT);
}

static bool suits_position(const Type *type, uint32_t position)
{
    if (!type->is_open || type->kind == ELEMENT_METHOD_VARIABLE)
        return true;
    if (type->kind == ELEMENT_TYPE_VARIABLE)
        return !variance_of(type) || variance_of(type) == position;
    if (type->element && !type->is_enum)
        return suits_position(type->element, type_is_array(type) ? position : 0);
    for (uint32_t index = 0; index < type->arguments.count; index++) {
        uint32_t variance = variance_of(type->definition->arguments.items[index]);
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
        return refuse(type, method->name, MISPLACED("the signature for the result of method '%3$s'"), error);
    if (!all_suit_position(signature->parameters, VARIABLE_CONTRAVARIANT))
        return refuse(type, method->name, MISPLACED("the signature for an argument in method '%3$s'"), error);
    for (uint32_t index = 0; index < method->arguments.count; index++) {
        TypeList constraints;
        if (!variable_constraints(method->arguments.items[index], &constraints, error) ||
            !all_suit_position(constraints, VARIABLE_CONTRAVARIANT))
            return refuse(type, method->name, MISPLACED("a constraint on a type parameter of method '%3$s'"), error);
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
    if (!all_suit_position(interfaces, VARIABLE_COVARIANT))
        return refuse(type, "", MISPLACED("an inherited interface"), error);
    const MethodSummary *summary = type_method_summary(type);
    for (uint32_t index = 0; index < summary->virtual_count; index++)
        if (!check_method_variance(type_method_of_token(type, summary->virtuals[index]), error))
            return false;
    return true;
}

/* Overrides (II.10.3) */

static bool reduces_access(const Method *body, const Method *overridden)
{
    uint32_t own = access_of(body), inherited = access_of(overridden);
    if (inherited == ACCESS_FAMILY_OR_ASSEMBLY && body->owner->assembly != overridden->owner->assembly)
        inherited = ACCESS_FAMILY;
    return own < inherited;
}

static bool refuse_final(const Type *type, Error *error)
{
    return refuse(type, "",
                  "Declaration referenced in a method implementation cannot be a final method.  Type: '%1$s'.  "
                  "Assembly: '%2$s'.",
                  error);
}

static bool check_implicit_overrides(Type *type, Error *error)
{
    const MethodSummary *summary = type_method_summary(type);
    for (uint32_t index = 0; index < summary->virtual_count; index++) {
        Method *method = type_method_of_token(type, summary->virtuals[index]);
        const Method *overridden = dispatch_overridden(method);
        if (overridden && overridden->attributes & METHOD_ATTRIBUTE_FINAL)
            return refuse_final(type, error);
        if (overridden && reduces_access(method, overridden))
            return refuse(type, method->name,
                          "Derived method '%3$s' in type '%1$s' from assembly '%2$s' cannot reduce access.", error);
    }
    return true;
}

static ScopedSignature scoped_signature(const Method *method)
{
    return (ScopedSignature){scope_of_type(method->owner),
                             image_blob(method->owner->assembly->image, method->token, METHOD_DEF_SIGNATURE)};
}

/* An explicit override of a class's method may return a more derived type. */
static bool is_covariant_override(Method *body, Method *declaration, Error *error)
{
    if (type_is_interface(declaration->owner) || body->arguments.count != declaration->arguments.count)
        return false;
    const Signature *own = method_signature(body, error);
    const Signature *declared = method_signature(method_instantiate(declaration, body->arguments), error);
    return own && declared && type_lists_equal(own->parameters, declared->parameters) &&
           own->result->storage == declared->result->storage && type_can_cast(own->result, declared->result);
}

static bool inherits_from(Type *type, const Type *ancestor, TypeList interfaces)
{
    for (const Type *level = type; level; level = level->parent)
        if (level->definition == ancestor->definition)
            return true;
    for (uint32_t index = 0; index < interfaces.count; index++)
        if (interfaces.items[index]->definition == ancestor->definition)
            return true;
    return false;
}

static bool check_explicit_override(Type *type, Token row, TypeList interfaces, Error *error)
{
    const Image *image = type->assembly->image;
    Scope scope = scope_of_type(type);
    Method *body = resolve_method(&scope, image_token(image, row, METHOD_IMPL_BODY), error);
    Method *declaration = body ? resolve_method(&scope, image_token(image, row, METHOD_IMPL_DECLARATION), error) : NULL;
    if (!declaration)
        return false;
    if (!inherits_from(type, declaration->owner, interfaces))
        return refuse(type, body->name,
                      "Type '%1$s' from assembly '%2$s' tried to override method '%3$s' but does not implement or "
                      "inherit that method.",
                      error);
    if (!method_is_virtual(declaration) || (!method_is_virtual(body) && !method_is_static(body)))
        return refuse(type, body->name,
                      "Method '%3$s' on type '%1$s' from assembly '%2$s' must be virtual to implement a method on an "
                      "interface or super type.",
                      error);
    if (declaration->attributes & METHOD_ATTRIBUTE_FINAL)
        return refuse_final(type, error);
    return signatures_match(scoped_signature(body), scoped_signature(declaration)) ||
           is_covariant_override(body, declaration, error) ||
           refuse(type, "",
                  "Signature of the body and declaration in a method implementation do not match.  Type: '%1$s'.  "
                  "Assembly: '%2$s'.",
                  error);
}

static bool check_is_unique(const Type *type, Token first, Token row, Error *error)
{
    const Image *image = type->assembly->image;
    Token declaration = image_token(image, row, METHOD_IMPL_DECLARATION),
          body = image_token(image, row, METHOD_IMPL_BODY);
    for (Token earlier = first; earlier < row; earlier++)
        if (image_token(image, earlier, METHOD_IMPL_DECLARATION) == declaration &&
            image_token(image, earlier, METHOD_IMPL_BODY) != body)
            return refuse(
                type, image_string(image, body, METHOD_DEF_NAME),
                "Method '%3$s' on type '%1$s' from assembly '%2$s' is overriding a method that has been overridden.",
                error);
    return true;
}

static bool check_explicit_overrides(Type *type, TypeList interfaces, Error *error)
{
    TokenRange rows = type_method_summary(type)->overrides;
    for (Token row = rows.first; row < rows.end; row++)
        if (!check_explicit_override(type, row, interfaces, error) || !check_is_unique(type, rows.first, row, error))
            return false;
    return true;
}

/* Abstract methods */

static bool implements_all_of(Type *type, Type *declarer, Error *error)
{
    const MethodSummary *summary = type_method_summary(declarer);
    for (uint32_t index = 0; index < summary->virtual_count; index++) {
        Method *declared = type_method_of_token(declarer, summary->virtuals[index]);
        if (!is_abstract(declared) || declared->attributes & METHOD_ATTRIBUTE_FINAL ||
            dispatch_is_implemented(type, declared, error))
            continue;
        return refuse(type, declared->name,
                      method_is_static(declared)
                          ? "Virtual static method '%3$s' is not implemented on type '%1$s' from assembly '%2$s'."
                          : "Method '%3$s' in type '%1$s' from assembly '%2$s' does not have an implementation.",
                      error);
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

static bool check_definition(Type *type, Error *error)
{
    if (type->arguments.count && (type->attributes & TYPE_ATTRIBUTE_LAYOUT_MASK) == TYPE_ATTRIBUTE_EXPLICIT)
        return loader_bad_type(type, " because generic types cannot have explicit layout", error);
    bool has_laid_out_base = type->is_value_type || !type->parent || type->parent == core.object ||
                             type->parent->attributes & TYPE_ATTRIBUTE_LAYOUT_MASK;
    if (type->attributes & TYPE_ATTRIBUTE_LAYOUT_MASK && !has_laid_out_base)
        return loader_bad_type(type, " because the format is invalid", error);
    TypeList interfaces;
    return check_members(type, error) && type_interfaces(type, &interfaces, error) &&
           check_variance(type, interfaces, error) && check_implicit_overrides(type, error) &&
           check_explicit_overrides(type, interfaces, error) && check_completeness(type, interfaces, error);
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
    if (!is_trusted && !type_load(type->definition, error))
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
