/* types/signature.c: turning signature blobs into types, and comparing them (ECMA-335 II.23.2). */
#include "metadata/type_rows.h"
#include "types/loader.h"

#include <string.h>

typedef struct {
    const Scope *scope;
    Cursor cursor;
    int depth;
    Error *error;
} Reader;

static Type *read_type(Reader *reader);

static void *malformed(Reader *reader)
{
    image_malformed(reader->scope->assembly->image, "a signature is damaged", reader->error);
    return NULL;
}

static bool read_types(Reader *reader, Type **types, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++)
        if (!(types[index] = read_type(reader)))
            return false;
    return true;
}

static Type *resolve_name(Assembly *assembly, Token token, Error *error)
{
    return (token_table(token) == TABLE_TYPE_REF ? type_of_reference : type_definition)(assembly, token, error);
}

/* (CLASS | VALUETYPE) TypeDefOrRef, after its first byte. Layout trusts that byte, so it must be true. */
static Type *read_named(Reader *reader, uint8_t element)
{
    if (element == ELEMENT_HANDLE && reader->scope->written) {
        uintptr_t handle = cursor_u64(&reader->cursor);
        return handle ? type_from_handle(handle) : malformed(reader);
    }
    Token token = cursor_type_token(&reader->cursor);
    if (!token || (element != ELEMENT_CLASS && element != ELEMENT_VALUE_TYPE))
        return malformed(reader);
    Type *type = reader->scope->written ? resolve_type(reader->scope, token, reader->error)
                                        : resolve_name(reader->scope->assembly, token, reader->error);
    if (type && type->is_value_type != (element == ELEMENT_VALUE_TYPE))
        return loader_bad_type(type, " due to value type mismatch", reader->error);
    return type;
}

/* GENERICINST (CLASS | VALUETYPE) TypeDefOrRef Count Type+ */
static Type *read_instantiation(Reader *reader)
{
    Type *definition = read_named(reader, cursor_u8(&reader->cursor));
    if (!definition)
        return NULL;
    uint32_t count = cursor_count(&reader->cursor);
    if (!count || count > LOADER_LONGEST_LIST)
        return malformed(reader);
    if (count != definition->arguments.count)
        return loader_wrong_arity(definition, reader->error);
    Type *arguments[count];
    return read_types(reader, arguments, count) ? type_instantiate(definition, (TypeList){arguments, count}) : NULL;
}

/* `types` has room for the result and the parameters. */
static bool read_signature(Reader *reader, SignatureHeader header, Type **types, Signature *signature)
{
    if (!read_types(reader, types, header.parameter_count + 1))
        return false;
    /* An explicit `this` is among the parameters already. */
    *signature =
        (Signature){.convention = header.flags & SIGNATURE_KIND_MASK,
                    .has_this = (header.flags & (SIGNATURE_HAS_THIS | SIGNATURE_EXPLICIT_THIS)) == SIGNATURE_HAS_THIS,
                    .generic_count = header.generic_count,
                    .result = types[0],
                    .parameters = {types + 1, header.parameter_count}};
    return true;
}

static Type *read_function_pointer(Reader *reader)
{
    SignatureHeader header = signature_read_header(&reader->cursor);
    if (header.parameter_count > LOADER_LONGEST_LIST)
        return malformed(reader);
    Type *types[header.parameter_count + 1];
    Signature signature;
    return read_signature(reader, header, types, &signature) ? type_function_pointer(&signature) : NULL;
}

static Type *read_variable(Reader *reader, TypeList arguments)
{
    uint32_t index = cursor_compressed(&reader->cursor);
    return index < arguments.count && !reader->cursor.failed ? arguments.items[index] : malformed(reader);
}

static Type *read_composite(Reader *reader, uint8_t kind)
{
    Type *element = read_type(reader);
    if (!element)
        return NULL;
    if (kind != ELEMENT_ARRAY)
        return (kind == ELEMENT_VECTOR  ? type_vector_of
                : kind == ELEMENT_BYREF ? type_byref_to
                                        : type_pointer_to)(element);
    uint32_t rank = signature_read_array_shape(&reader->cursor);
    return rank && rank <= UINT8_MAX && !reader->cursor.failed ? type_array_of(element, rank) : malformed(reader);
}

static Type *read_element(Reader *reader, uint8_t element)
{
    switch (element) {
    case ELEMENT_HANDLE:
    case ELEMENT_CLASS:
    case ELEMENT_VALUE_TYPE: return read_named(reader, element);
    case ELEMENT_INSTANTIATION: return read_instantiation(reader);
    case ELEMENT_TYPE_VARIABLE: return read_variable(reader, reader->scope->type_arguments);
    case ELEMENT_METHOD_VARIABLE: return read_variable(reader, reader->scope->method_arguments);
    case ELEMENT_POINTER:
    case ELEMENT_BYREF:
    case ELEMENT_VECTOR:
    case ELEMENT_ARRAY: return read_composite(reader, element);
    case ELEMENT_FUNCTION_POINTER: return read_function_pointer(reader);
    case PREFIX_SENTINEL:
    case PREFIX_PINNED: return read_type(reader);
    default: return type_of_element(element) ? type_of_element(element) : malformed(reader);
    }
}

static Type *read_type(Reader *reader)
{
    if (reader->depth == SIGNATURE_DEEPEST)
        return malformed(reader);
    signature_skip_modifiers(&reader->cursor);
    reader->depth++;
    Type *type = read_element(reader, cursor_u8(&reader->cursor));
    reader->depth--;
    return type;
}

Type *resolve_type_at(const Scope *scope, Cursor *cursor, Error *error)
{
    Reader reader = {.scope = scope, .cursor = *cursor, .error = error};
    Type *type = read_type(&reader);
    *cursor = reader.cursor;
    return type;
}

const Signature *resolve_signature(const Scope *scope, Blob blob, Arena *arena, Error *error)
{
    Reader reader = {.scope = scope, .cursor = cursor_of(blob), .error = error};
    SignatureHeader header = signature_read_header(&reader.cursor);
    Signature *signature = ARENA_NEW(arena, Signature);
    Type **types = ARENA_ARRAY(arena, Type *, header.parameter_count + 1);
    return read_signature(&reader, header, types, signature) ? signature : NULL;
}

/* Comparing. Names are compared before anything is resolved, so that overloads which do not match load nothing. */

static bool types_match(Reader *left, Reader *right);

static const char *simple_name(const Reader *reader, Token token)
{
    return type_row_name(reader->scope->assembly->image, token).name;
}

static bool tokens_match(Reader *left, Reader *right)
{
    Token one = cursor_type_token(&left->cursor), other = cursor_type_token(&right->cursor);
    if (one == other && left->scope->assembly == right->scope->assembly)
        return true;
    if (strcmp(simple_name(left, one), simple_name(right, other)) != 0)
        return false;
    const Type *type = resolve_type(left->scope, one, left->error);
    return type && type == resolve_type(right->scope, other, right->error);
}

static bool lists_match(Reader *left, Reader *right, uint32_t count)
{
    while (count && types_match(left, right))
        count--;
    return !count;
}

static bool methods_match(Reader *use, Reader *definition)
{
    SignatureHeader one = signature_read_header(&use->cursor), other = signature_read_header(&definition->cursor);
    bool has_extras =
        (one.flags & SIGNATURE_KIND_MASK) == SIGNATURE_VARARG && one.parameter_count > other.parameter_count;
    return one.flags == other.flags && one.generic_count == other.generic_count &&
           (one.parameter_count == other.parameter_count || has_extras) &&
           lists_match(use, definition, other.parameter_count + 1) &&
           (!has_extras || cursor_peek(&use->cursor) == PREFIX_SENTINEL);
}

static bool operands_match(Reader *left, Reader *right, uint8_t element)
{
    uint32_t count;
    switch (element) {
    case PREFIX_REQUIRED_MODIFIER:
    case PREFIX_OPTIONAL_MODIFIER: return tokens_match(left, right) && types_match(left, right);
    case ELEMENT_CLASS:
    case ELEMENT_VALUE_TYPE: return tokens_match(left, right);
    case ELEMENT_METHOD_VARIABLE: return cursor_compressed(&left->cursor) == cursor_compressed(&right->cursor);
    case ELEMENT_POINTER:
    case ELEMENT_BYREF:
    case ELEMENT_VECTOR: return types_match(left, right);
    case ELEMENT_ARRAY:
        return types_match(left, right) &&
               signature_read_array_shape(&left->cursor) == signature_read_array_shape(&right->cursor);
    case ELEMENT_INSTANTIATION:
        return types_match(left, right) && (count = cursor_count(&left->cursor)) == cursor_count(&right->cursor) &&
               lists_match(left, right, count);
    case ELEMENT_FUNCTION_POINTER: return methods_match(left, right);
    default: return type_of_element(element) != NULL;
    }
}

static bool is_modifier(uint8_t element)
{
    return element == PREFIX_REQUIRED_MODIFIER || element == PREFIX_OPTIONAL_MODIFIER;
}

static bool types_match(Reader *left, Reader *right)
{
    uint8_t one = cursor_peek(&left->cursor), other = cursor_peek(&right->cursor);
    if ((one == ELEMENT_TYPE_VARIABLE || other == ELEMENT_TYPE_VARIABLE) && !is_modifier(one) && !is_modifier(other)) {
        const Type *type = read_type(left);
        return type && type == read_type(right);
    }
    if (cursor_u8(&left->cursor) != cursor_u8(&right->cursor) || left->depth == SIGNATURE_DEEPEST)
        return false;
    left->depth++;
    bool is_match = operands_match(left, right, one);
    left->depth--;
    return is_match;
}

bool signatures_match(ScopedSignature use, ScopedSignature definition)
{
    Error ignored = {0}; /* A type that does not resolve is like no other. */
    Reader left = {.scope = &use.scope, .cursor = cursor_of(use.blob), .error = &ignored};
    Reader right = {.scope = &definition.scope, .cursor = cursor_of(definition.blob), .error = &ignored};
    bool is_match = cursor_peek(&left.cursor) == SIGNATURE_FIELD
                        ? cursor_u8(&left.cursor) == cursor_u8(&right.cursor) && types_match(&left, &right)
                        : methods_match(&left, &right);
    error_clear(&ignored);
    return is_match;
}
