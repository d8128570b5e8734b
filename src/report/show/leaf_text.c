#include "report/show/leaf_text.h"

#include "inspect/names/spelling.h"
#include "ir/host.h"
#include "metadata/attribute.h"
#include "types/assembly.h"
#include "types/core.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unictype.h>
#include <unistr.h>

bool leaf_integer(const Shape *shape, uint64_t bits, int64_t *number)
{
    const Type *type = shape->type->is_enum ? shape->type->element : shape->type;
    bool is_signed =
        type == core.int8 || type == core.int16 || type == core.int32 || type == core.int64 || type == core.native_int;
    unsigned spare = 64 - 8 * shape->size;
    *number = is_signed ? (int64_t)(bits << spare) >> spare : (int64_t)bits;
    return is_signed || *number >= 0;
}

static void append_integer(Text *text, const Shape *shape, uint64_t bits)
{
    int64_t number;
    if (leaf_integer(shape, bits, &number))
        text_format(text, "%" PRId64, number);
    else
        text_format(text, "%" PRIu64, bits);
}

/* The fewest digits that read back as the same number, with an exponent where .NET writes one. */
static void append_real(Text *text, double value, bool is_single)
{
    enum { LEAST_PLAIN_EXPONENT = -4 };
    if (!isfinite(value)) {
        text_append(text, isnan(value) ? "NaN" : value < 0 ? "-∞" : "∞");
        return;
    }
    char digits[32];
    int decimals = 0;
    for (; decimals < DBL_DECIMAL_DIG; decimals++) {
        (void)snprintf(digits, sizeof digits, "%.*E", decimals, value);
        if (is_single ? strtof(digits, NULL) == (float)value : strtod(digits, NULL) == value)
            break;
    }
    int exponent = (int)strtol(strchr(digits, 'E') + 1, NULL, 10);
    if (exponent < LEAST_PLAIN_EXPONENT || exponent >= (is_single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG))
        text_append(text, digits);
    else
        text_format(text, "%.*Lf", decimals > exponent ? decimals - exponent : 0, strtold(digits, NULL));
}

static void append_character(Text *text, uint16_t unit)
{
    static const char special[] = "\n\r\t'\\", letters[] = "nrt'\\";
    const char *found = unit < 0x80 ? strchr(special, unit) : NULL;
    char *plain = text_from_utf16(&unit, 1);
    if (found)
        text_format(text, "'\\%c'", unit ? letters[found - special] : '0');
    else if (uc_is_print(unit) && (unit & 0xF800) != 0xD800)
        text_format(text, "'%s'", plain);
    else
        text_format(text, "'\\u%04X'", unit);
    free(plain);
}

static uint64_t constant_of(const Field *field)
{
    const Image *image = field->owner->assembly->image;
    Blob bytes = image_blob(image, image_find(image, CONSTANT_PARENT, field->token), CONSTANT_VALUE);
    uint64_t bits = 0;
    if (bytes.size && bytes.size <= sizeof bits)
        memcpy(&bits, bytes.bytes, bytes.size);
    return bits;
}

static void append_enum(Text *text, const Shape *shape, uint64_t bits)
{
    FieldList fields = type_fields(shape->type);
    Text flags = {0};
    uint64_t rest = bits;
    const char *name = NULL;
    for (const Field *field = fields.items; !name && field < fields.items + fields.count; field++) {
        uint64_t constant = field->home == FIELD_LITERAL ? constant_of(field) : 0;
        if (field->home == FIELD_LITERAL && constant == bits)
            name = field->name;
        if (constant && (rest & constant) == constant) {
            text_format(&flags, "%s%s", flags.length ? " | " : "", field->name);
            rest &= ~constant;
        }
    }
    if (!name && !rest && attribute_find(shape->type->assembly->image, shape->type->token, "System", "FlagsAttribute"))
        name = flags.bytes;
    if (name)
        text_append_printable(text, name);
    else
        append_integer(text, shape, bits);
    free(flags.bytes);
}

static void append_scalar(Text *text, const Shape *shape, uint64_t bits)
{
    union {
        uint64_t bits;
        float single;
        double real;
    } value = {bits};
    if (shape->type->is_enum)
        append_enum(text, shape, bits);
    else if (shape->type == core.boolean)
        text_append(text, bits ? "true" : "false");
    else if (shape->type == core.character)
        append_character(text, (uint16_t)bits);
    else
        append_real(text, shape->type == core.float32 ? value.single : value.real, shape->type == core.float32);
}

/* A decimal is a sign, a power of ten to divide by, and 96 bits. */
static void append_decimal(Text *text, const Blob *bytes)
{
    struct {
        uint16_t unused;
        uint8_t scale, sign;
        uint32_t high;
        uint64_t low;
    } parts;
    memcpy(&parts, bytes->bytes, sizeof parts);
    char digits[UINT8_MAX + 3], *first = digits + sizeof digits;
    unsigned __int128 number = (unsigned __int128)parts.high << 64 | parts.low;
    text_append(text, parts.sign && number ? "-" : "");
    for (unsigned place = 0; number || place <= parts.scale; place++, number /= 10) {
        if (place && place == parts.scale)
            *--first = '.';
        *--first = (char)('0' + number % 10);
    }
    text_append_bytes(text, first, (size_t)(digits + sizeof digits - first));
}

static void append_characters(Text *text, const Blob *bytes)
{
    const uint16_t *units = (const uint16_t *)bytes->bytes;
    for (size_t left = bytes->size / sizeof(uint16_t), size; left; left -= size, units += size) {
        ucs4_t character;
        uint8_t encoded[4];
        size = (size_t)u16_mbtouc(&character, units, left);
        text_append_bytes(text, (const char *)encoded, (size_t)u8_uctomb(encoded, character, sizeof encoded));
    }
}

static void append_address(Text *text, const Shape *shape, uint64_t bits)
{
    Method *method =
        shape->kind == SHAPE_CODE && near_is_code((Code)bits) ? ir_host.method_at_address((Code)bits) : NULL;
    char *name = method ? spell_method(method) : text_printf("%#" PRIx64, bits);
    text_append_printable(text, name);
    free(name);
}

void leaf_text_append(Text *text, const Shape *shape, uint64_t bits)
{
    static const uint64_t zeroes[2];
    const Blob *bytes = bits ? (const Blob *)bits : &(Blob){(const uint8_t *)zeroes, 0};
    text_append(text, "");
    switch (shape->kind) {
    case SHAPE_INTEGER: append_integer(text, shape, bits); break;
    case SHAPE_SCALAR: append_scalar(text, shape, bits); break;
    case SHAPE_DECIMAL: append_decimal(text, bytes); break;
    case SHAPE_CHARACTERS: append_characters(text, bytes); break;
    default: append_address(text, shape, bits);
    }
}
