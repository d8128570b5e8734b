#include "metadata/signature.h"

/* MethodSig ::= Flags [GenParamCount] ParamCount RetType Param* */
SignatureHeader signature_read_header(Cursor *cursor)
{
    SignatureHeader header = {.flags = cursor_u8(cursor)};
    if (header.flags & SIGNATURE_GENERIC)
        header.generic_count = cursor_compressed(cursor);
    header.parameter_count = cursor_count(cursor);
    return header;
}

Token signature_read_modifier(Cursor *cursor, bool *is_required)
{
    uint8_t next = cursor_peek(cursor);
    if (next != PREFIX_REQUIRED_MODIFIER && next != PREFIX_OPTIONAL_MODIFIER)
        return 0;
    *is_required = cursor_u8(cursor) == PREFIX_REQUIRED_MODIFIER;
    return cursor_type_token(cursor);
}

void signature_skip_modifiers(Cursor *cursor)
{
    bool is_required;
    while (signature_read_modifier(cursor, &is_required))
        continue;
}

uint32_t signature_read_array_shape(Cursor *cursor)
{
    uint32_t rank = cursor_compressed(cursor);
    for (int list = 0; list < 2; list++)
        for (uint32_t count = cursor_count(cursor); count; count--)
            cursor_compressed(cursor);
    return rank;
}

static void skip_types(Cursor *cursor, uint32_t count, int depth);

/* Skips what follows `element`. Returns whether that completes a type, rather than leading to another. */
static bool skip_operands(Cursor *cursor, uint8_t element, int depth)
{
    switch (element) {
    case PREFIX_REQUIRED_MODIFIER:
    case PREFIX_OPTIONAL_MODIFIER: cursor_type_token(cursor); return false;
    case PREFIX_SENTINEL:
    case PREFIX_PINNED:
    case ELEMENT_POINTER:
    case ELEMENT_BYREF:
    case ELEMENT_VECTOR: return false;
    case ELEMENT_VALUE_TYPE:
    case ELEMENT_CLASS: cursor_type_token(cursor); break;
    case ELEMENT_TYPE_VARIABLE:
    case ELEMENT_METHOD_VARIABLE: cursor_compressed(cursor); break;
    case ELEMENT_ARRAY:
        skip_types(cursor, 1, depth + 1);
        signature_read_array_shape(cursor);
        break;
    case ELEMENT_INSTANTIATION:
        skip_types(cursor, 1, depth + 1);
        skip_types(cursor, cursor_count(cursor), depth + 1);
        break;
    case ELEMENT_FUNCTION_POINTER:
        skip_types(cursor, signature_read_header(cursor).parameter_count + 1, depth + 1);
        break;
    default:
        if (!element || element > ELEMENT_OBJECT)
            cursor_fail(cursor);
    }
    return true;
}

static void skip_types(Cursor *cursor, uint32_t count, int depth)
{
    if (depth > SIGNATURE_DEEPEST)
        cursor_fail(cursor);
    while (count && !cursor->failed)
        count -= skip_operands(cursor, cursor_u8(cursor), depth);
}

void signature_skip_type(Cursor *cursor)
{
    skip_types(cursor, 1, 0);
}
