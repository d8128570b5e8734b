#include "metadata/signature.h"

#include "metadata/schema.h"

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

/* A copy of the signature that is being skipped, which is complete up to `copied`. */
typedef struct {
    TokenTranslator *translate;
    void *context;
    Text *result;
    const uint8_t *copied;
} Translation;

void signature_append_number(Text *signature, uint32_t number)
{
    size_t size = number < 0x80 ? 1 : number < 0x4000 ? 2 : 4;
    uint32_t bytes = __builtin_bswap32(number | (size == 1 ? 0 : size == 2 ? 0x8000 : 0xC0000000));
    text_append_bytes(signature, (const char *)(&bytes + 1) - size, size);
}

static void copy_up_to(Translation *translation, const uint8_t *end)
{
    text_append_bytes(translation->result, (const char *)translation->copied, (size_t)(end - translation->copied));
}

static void skip_token(Cursor *cursor, Translation *translation_or_null)
{
    const uint8_t *start = cursor->next;
    Token token = cursor_type_token(cursor);
    if (!translation_or_null || cursor->failed)
        return;
    copy_up_to(translation_or_null, start);
    token = translation_or_null->translate(token, translation_or_null->context);
    signature_append_number(translation_or_null->result,
                            token_row(token) << 2 | (token_table(token) == TABLE_TYPE_REF));
    translation_or_null->copied = cursor->next;
    if (!token)
        cursor_fail(cursor);
}

static void skip_types(Cursor *cursor, uint32_t count, int depth, Translation *translation);

/* Skips what follows `element`. Returns whether that completes a type, rather than leading to another. */
static bool skip_operands(Cursor *cursor, uint8_t element, int depth, Translation *translation)
{
    switch (element) {
    case PREFIX_REQUIRED_MODIFIER:
    case PREFIX_OPTIONAL_MODIFIER: skip_token(cursor, translation); return false;
    case PREFIX_SENTINEL:
    case PREFIX_PINNED:
    case ELEMENT_POINTER:
    case ELEMENT_BYREF:
    case ELEMENT_VECTOR: return false;
    case ELEMENT_VALUE_TYPE:
    case ELEMENT_CLASS: skip_token(cursor, translation); break;
    case ELEMENT_TYPE_VARIABLE:
    case ELEMENT_METHOD_VARIABLE: cursor_compressed(cursor); break;
    case ELEMENT_ARRAY:
        skip_types(cursor, 1, depth + 1, translation);
        signature_read_array_shape(cursor);
        break;
    case ELEMENT_INSTANTIATION:
        skip_types(cursor, 1, depth + 1, translation);
        skip_types(cursor, cursor_count(cursor), depth + 1, translation);
        break;
    case ELEMENT_FUNCTION_POINTER:
        skip_types(cursor, signature_read_header(cursor).parameter_count + 1, depth + 1, translation);
        break;
    default:
        if (!element || element > ELEMENT_OBJECT)
            cursor_fail(cursor);
    }
    return true;
}

static void skip_types(Cursor *cursor, uint32_t count, int depth, Translation *translation)
{
    if (depth > SIGNATURE_DEEPEST)
        cursor_fail(cursor);
    while (count && !cursor->failed)
        count -= skip_operands(cursor, cursor_u8(cursor), depth, translation);
}

void signature_skip_type(Cursor *cursor)
{
    skip_types(cursor, 1, 0, NULL);
}

bool signature_translate(Blob signature, TokenTranslator *translate, void *context, Text *result)
{
    Translation translation = {translate, context, result, signature.bytes};
    Cursor cursor = cursor_of(signature);
    uint32_t count = 1;
    if (cursor_peek(&cursor) == SIGNATURE_FIELD)
        cursor_u8(&cursor);
    else
        count += signature_read_header(&cursor).parameter_count;
    skip_types(&cursor, count, 0, &translation);
    if (!cursor.failed)
        copy_up_to(&translation, cursor.next);
    return !cursor.failed;
}
