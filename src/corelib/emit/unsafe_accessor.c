/* corelib/emit/unsafe_accessor.c: [UnsafeAccessor] and [UnsafeAccessorType].
 *
 * A member is matched in terms of generic variables, by position: !0 of the accessor's class is !0 of the target's. */
#include "corelib/emit/unsafe_accessor.h"

#include "base/near.h"
#include "base/text.h"
#include "corelib/internal_calls.h"
#include "corelib/loading/assembly.h"
#include "corelib/reflection/rules.h"
#include "corelib/support.h"
#include "gc/immortal.h"
#include "metadata/attribute.h"
#include "types/core.h"
#include "types/generics.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <stdlib.h>
#include <string.h>

#define COMPILER_SERVICES "System.Runtime.CompilerServices"

/* UnsafeAccessorKind. */
typedef enum { ACCESS_CONSTRUCTOR, ACCESS_METHOD, ACCESS_STATIC_METHOD, ACCESS_FIELD, ACCESS_STATIC_FIELD } AccessKind;

typedef struct {
    Method *method, *typical;
    AccessKind kind;
    char *name;
    /* The result, then the parameters: as declared, and with the types that attributes name. Both are typical. */
    Type **declared, **types;
    uint32_t count;
    Type *target; /* Exact and loaded. */
    Error *error;
} Accessor;

static bool fail_invalid(const Accessor *accessor)
{
    error_set(accessor->error, ERROR_BAD_IMAGE, "Invalid usage of UnsafeAccessorAttribute.");
    return false;
}

static bool is_static(const Accessor *accessor)
{
    return accessor->kind == ACCESS_STATIC_METHOD || accessor->kind == ACCESS_STATIC_FIELD;
}

static Type *exact_type(const Accessor *accessor, Type *type)
{
    return type_substitute(type, accessor->method->owner->arguments, accessor->method->arguments);
}

/* The declaration */

/* NULL for a null string. The caller frees it. */
static char *read_text(Cursor *cursor)
{
    Blob text = attribute_read_argument(cursor, ELEMENT_STRING).text;
    return text.bytes ? text_printf("%.*s", (int)text.size, (const char *)text.bytes) : NULL;
}

/* Arguments ::= Kind NumNamed [PROPERTY STRING "Name" SerString] */
static bool read_attribute(Accessor *accessor, Blob arguments)
{
    Cursor cursor = cursor_of(arguments);
    accessor->kind = (AccessKind)cursor_u32(&cursor);
    if (cursor_u16(&cursor) > 0) {
        cursor_u16(&cursor);
        cursor_counted_bytes(&cursor);
        accessor->name = read_text(&cursor);
        if (!accessor->name)
            accessor->name = text_printf("%s", "");
    }
    bool is_constructor = accessor->kind == ACCESS_CONSTRUCTOR;
    if (cursor.failed || accessor->kind > ACCESS_STATIC_FIELD || (is_constructor && accessor->name && *accessor->name))
        return fail_invalid(accessor);
    if (is_constructor || !accessor->name) {
        free(accessor->name);
        accessor->name = text_printf("%s", is_constructor ? ".ctor" : accessor->method->name);
    }
    return true;
}

/* Object stands in for a class, `ref object` for a byref to one, and `void *` for a pointer. */
static bool check_stand_in(const Accessor *accessor, uint32_t index)
{
    const Type *named = accessor->types[index], *declared = accessor->declared[index];
    bool is_byref = named->kind == ELEMENT_BYREF;
    if (is_byref && index == 0)
        return error_set(accessor->error, ERROR_NOT_SUPPORTED,
                         "ByRef return types are not supported with UnsafeAccessorTypeAttribute.");
    if ((is_byref ? named->element : named)->is_value_type)
        return error_set(accessor->error, ERROR_NOT_SUPPORTED,
                         "ValueTypes are not supported with UnsafeAccessorTypeAttribute.");
    const Type *wanted = is_byref                         ? type_byref_to(core.object)
                         : named->kind == ELEMENT_POINTER ? type_pointer_to(core.void_type)
                                                          : core.object;
    return declared == wanted ||
           error_set(accessor->error, ERROR_BAD_IMAGE, "Invalid usage of UnsafeAccessorTypeAttribute.");
}

static bool read_named_type(Accessor *accessor, Token parameter)
{
    const Image *image = accessor->method->owner->assembly->image;
    Token attribute = attribute_find(image, parameter, COMPILER_SERVICES, "UnsafeAccessorTypeAttribute");
    if (!attribute)
        return true;
    uint32_t index = image_number(image, parameter, PARAM_SEQUENCE);
    Cursor cursor = cursor_of(attribute_arguments(image, attribute));
    char *name = read_text(&cursor);
    if (index >= accessor->count || cursor.failed) {
        free(name);
        return fail_invalid(accessor);
    }
    accessor->types[index] =
        type_by_name(name ? name : "", accessor->method->owner->assembly, accessor->typical, accessor->error);
    free(name);
    return accessor->types[index] && check_stand_in(accessor, index);
}

static bool read_types(Accessor *accessor)
{
    accessor->typical = method_typical_definition(accessor->method, accessor->error);
    const Signature *signature = accessor->typical ? method_signature(accessor->typical, accessor->error) : NULL;
    if (!signature)
        return false;
    accessor->count = signature->parameters.count + 1;
    accessor->declared = memory_allocate(accessor->count * sizeof(Type *));
    for (uint32_t index = 0; index < accessor->count; index++)
        accessor->declared[index] = index ? signature->parameters.items[index - 1] : signature->result;
    accessor->types = memory_duplicate(accessor->declared, accessor->count * sizeof(Type *));
    TokenRange rows = image_list(accessor->method->owner->assembly->image, accessor->method->token, METHOD_DEF_PARAMS);
    while (rows.first < rows.end && read_named_type(accessor, rows.first))
        rows.first++;
    return range_count(rows) == 0;
}

/* A constructor's type is the result. Any other member's is the first parameter's. */
static bool find_target(Accessor *accessor)
{
    bool is_constructor = accessor->kind == ACCESS_CONSTRUCTOR;
    if (!method_is_static(accessor->method) || (!is_constructor && accessor->count == 1))
        return fail_invalid(accessor);
    if (accessor->kind >= ACCESS_FIELD && (accessor->count != 2 || accessor->types[0]->kind != ELEMENT_BYREF))
        return fail_invalid(accessor);
    Type *type = accessor->types[!is_constructor];
    if (type->kind == ELEMENT_BYREF && !is_constructor)
        type = type->element;
    else if (type == core.void_type || (type->is_value_type && !is_constructor && !is_static(accessor)))
        return fail_invalid(accessor);
    if (type_is_descriptor(type))
        return fail_invalid(accessor);
    accessor->target = exact_type(accessor, type);
    return type_load(accessor->target, accessor->error) && type_load(accessor->target->definition, accessor->error);
}

/* The member */

static bool is_declared_as(const Accessor *accessor, Type *member_type, const Type *declared)
{
    return type_substitute(member_type, accessor->typical->owner->arguments, accessor->typical->arguments) == declared;
}

static bool method_matches(const Accessor *accessor, Method *candidate)
{
    if (strcmp(candidate->name, accessor->name) != 0 || method_is_static(candidate) != is_static(accessor))
        return false;
    Error ignored = {0};
    const Signature *signature = method_signature(candidate, &ignored);
    error_clear(&ignored);
    uint32_t first = accessor->kind == ACCESS_CONSTRUCTOR ? 1 : 2;
    if (!signature || signature->parameters.count != accessor->count - first)
        return false;
    for (uint32_t index = first; index < accessor->count; index++)
        if (!is_declared_as(accessor, signature->parameters.items[index - first], accessor->types[index]))
            return false;
    return accessor->kind == ACCESS_CONSTRUCTOR || is_declared_as(accessor, signature->result, accessor->types[0]);
}

static bool check_variables(const Accessor *accessor, TypeList target, TypeList own, const char *kind)
{
    bool is_met = target.count == 0 || target.count == own.count;
    for (uint32_t index = 0; is_met && index < target.count; index++)
        is_met = variable_accepts(target.items[index], own.items[index], accessor->typical->owner->arguments,
                                  accessor->typical->arguments);
    return is_met || error_set(accessor->error, ERROR_INVALID_PROGRAM, "Generic %s constraints do not match.", kind);
}

static void *fail_missing(const Accessor *accessor, ErrorKind kind, const char *what)
{
    const Type *owner = accessor->target;
    error_set(accessor->error, kind, "%s not found: '%s%s%s.%s'.", what, owner->namespace, *owner->namespace ? "." : "",
              owner->name, accessor->name);
    return NULL;
}

/* Base classes are not searched. */
static Method *find_method(const Accessor *accessor)
{
    Type *definition = type_is_array(accessor->target) ? accessor->target : accessor->target->definition;
    uint32_t count = type_method_count(definition), found = count;
    for (uint32_t index = 0; index < count; index++) {
        if (!method_matches(accessor, type_method_at(definition, index)))
            continue;
        if (found < count) {
            error_set(accessor->error, ERROR_AMBIGUOUS_MATCH, "Ambiguity in binding of UnsafeAccessorAttribute.");
            return NULL;
        }
        found = index;
    }
    if (found == count)
        return fail_missing(accessor, ERROR_MISSING_METHOD, "Method");
    Method *method = type_method_at(accessor->target, found);
    if (!check_variables(accessor, definition->arguments, accessor->typical->owner->arguments, "type") ||
        !check_variables(accessor, method->arguments, accessor->typical->arguments, "method"))
        return NULL;
    return method->arguments.count ? method_instantiate(method, accessor->method->arguments) : method;
}

static Field *find_field(const Accessor *accessor)
{
    FieldList fields = type_fields(accessor->target->definition);
    for (Field *field = fields.items; field < fields.items + fields.count; field++) {
        if (strcmp(field->name, accessor->name) != 0 || field->home == FIELD_LITERAL ||
            (field->home != FIELD_INSTANCE) != is_static(accessor))
            continue;
        Type *type = field_type(field, accessor->error);
        if (type && is_declared_as(accessor, type, accessor->types[0]->element))
            return type_field_of_token(accessor->target, field->token);
    }
    return fail_missing(accessor, ERROR_MISSING_FIELD, "Field");
}

/* The body. Token 0 is the member, and token N the type that parameter N must have. */

enum {
    OPCODE_DUPLICATE = 0x25,
    OPCODE_POP = 0x26,
    OPCODE_CALL = 0x28,
    OPCODE_RETURN = 0x2A,
    OPCODE_LOAD_REFERENCE = 0x50,
    OPCODE_CALL_VIRTUAL = 0x6F,
    OPCODE_NEW_OBJECT = 0x73,
    OPCODE_CAST = 0x74,
    OPCODE_FIELD_ADDRESS = 0x7C,
    OPCODE_STATIC_ADDRESS = 0x7F,
    OPCODE_LOAD_ARGUMENT = 0x09FE,
};

static void put(Text *code, uint32_t value, size_t size)
{
    text_append_bytes(code, (const char *)&value, size);
}

static void put_with_token(Text *code, uint8_t opcode, Token token)
{
    put(code, opcode, 1);
    put(code, token, sizeof token);
}

static void put_argument(const Accessor *accessor, uint32_t index, Text *code, WrittenToken *token)
{
    put(code, OPCODE_LOAD_ARGUMENT, 2);
    put(code, index - 1, 2);
    Type *type = exact_type(accessor, accessor->types[index]);
    bool is_byref = type->kind == ELEMENT_BYREF;
    if (accessor->types[index] != accessor->declared[index] && type->kind != ELEMENT_POINTER) {
        token->type = is_byref ? type->element : type;
        if (is_byref)
            put(code, OPCODE_DUPLICATE | OPCODE_LOAD_REFERENCE << 8, 2);
        put_with_token(code, OPCODE_CAST, index);
        if (is_byref)
            put(code, OPCODE_POP, 1);
    }
    if (index == 1 && accessor->kind != ACCESS_CONSTRUCTOR && is_byref && !type->element->is_value_type)
        put(code, OPCODE_LOAD_REFERENCE, 1);
}

static uint8_t opcode_of(const Accessor *accessor)
{
    static const uint8_t opcodes[] = {OPCODE_NEW_OBJECT, OPCODE_CALL_VIRTUAL, OPCODE_CALL, OPCODE_FIELD_ADDRESS,
                                      OPCODE_STATIC_ADDRESS};
    return accessor->kind == ACCESS_METHOD && accessor->target->is_value_type ? OPCODE_CALL : opcodes[accessor->kind];
}

static void write_body(const Accessor *accessor, WrittenToken member)
{
    WrittenToken *tokens = near_allocate(accessor->count * sizeof(WrittenToken));
    tokens[0] = member;
    Text code = {0};
    for (uint32_t index = 1 + is_static(accessor); index < accessor->count; index++)
        put_argument(accessor, index, &code, &tokens[index]);
    put_with_token(&code, opcode_of(accessor), 0);
    put(&code, OPCODE_RETURN, 1);
    WrittenBody *written = near_allocate(sizeof(WrittenBody));
    *written = (WrittenBody){
        {.code = {(uint8_t *)code.bytes, code.length}, .max_stack = accessor->count + 1}, tokens, accessor->count};
    atomic_compare_exchange_strong(&accessor->method->written, &(const WrittenBody *){NULL}, written);
}

static bool bind(const Accessor *accessor)
{
    WrittenToken member = {0};
    if (accessor->kind >= ACCESS_FIELD)
        member.field = find_field(accessor);
    else
        member.method = find_method(accessor);
    if (member.field || member.method)
        write_body(accessor, member);
    return member.field || member.method;
}

bool unsafe_accessor_write_body(Method *method, Error *error)
{
    const Image *image = method->owner->assembly->image;
    Token attribute = attribute_find(image, method->token, COMPILER_SERVICES, "UnsafeAccessorAttribute");
    if (!attribute)
        return true;
    Accessor accessor = {.method = method, .error = error};
    bool is_bound = read_attribute(&accessor, attribute_arguments(image, attribute)) && read_types(&accessor) &&
                    find_target(&accessor) && bind(&accessor);
    free(accessor.name);
    free(accessor.declared);
    free(accessor.types);
    return is_bound;
}

/* For "!0" and "!!0" in a type's name. Zero if there is no such variable. */
static uintptr_t get_variable(const Method *typical, Bool32 is_of_method, uint32_t index)
{
    TypeList variables = is_of_method ? typical->arguments : typical->owner->arguments;
    return index < variables.count && type_load(variables.items[index], thread_error())
               ? type_handle(variables.items[index])
               : 0;
}

const InternalCall unsafe_accessor_calls[] = {
    RUNTIME_CALL("UnsafeAccessors_ResolveGenericParamToTypeHandle", get_variable),
    END_OF_CALLS,
};
