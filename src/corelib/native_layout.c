#include "corelib/native_layout.h"

#include "metadata/cursor.h"
#include "types/assembly.h"
#include "types/core.h"

#include <sys/param.h>

/* ECMA-335 II.23.4, and CoreCLR's additions. These are the ones that change a field's size. */
enum {
    NATIVE_UNSTATED = 0x00,
    NATIVE_I1 = 0x03,
    NATIVE_U1 = 0x04,
    NATIVE_I2 = 0x05,
    NATIVE_U2 = 0x06,
    NATIVE_CURRENCY = 0x0F,
    NATIVE_FIXED_STRING = 0x17,
    NATIVE_FIXED_ARRAY = 0x1E,
};

enum { TYPE_ATTRIBUTE_UNICODE = 0x10000, TYPE_ATTRIBUTE_STRING_FORMAT_MASK = 0x30000 };

/* A class with layout lies inside its holder, so it can contain itself without end. */
enum { MOST_DEPTH = 64 };

typedef struct {
    const Field *wanted; /* Or NULL. */
    uint64_t wanted_offset;
    int depth;
} Search;

static bool lay_out_type(Type *type, Search *search, NativeLayout *layout);

static NativeLayout scalar(uint32_t size, bool is_blittable)
{
    return (NativeLayout){size, size, is_blittable};
}

static NativeLayout character_layout(const Type *holder, uint8_t native_type)
{
    bool is_wide = native_type == NATIVE_UNSTATED
                       ? (holder->attributes & TYPE_ATTRIBUTE_STRING_FORMAT_MASK) == TYPE_ATTRIBUTE_UNICODE
                       : native_type == NATIVE_I2 || native_type == NATIVE_U2;
    return scalar(is_wide ? 2 : 1, is_wide);
}

static bool is_handle_class(const Type *type)
{
    Type *safe = CORE_CACHED(core_type("System.Runtime.InteropServices.SafeHandle"));
    Type *critical = CORE_CACHED(core_type("System.Runtime.InteropServices.CriticalHandle"));
    while (type && type != safe && type != critical)
        type = type->parent;
    return type != NULL;
}

static bool lay_out_value(const Type *holder, Type *type, uint8_t native_type, Search *search, NativeLayout *layout)
{
    Error error = {0};
    if (!type_load(type, &error)) {
        error_clear(&error);
        return false;
    }
    if (type == core.boolean)
        *layout = scalar(native_type == NATIVE_I1 || native_type == NATIVE_U1 ? 1 : 4, false);
    else if (type == core.character)
        *layout = character_layout(holder, native_type);
    else if (type->storage < STORAGE_REFERENCE)
        *layout = scalar(type->size, true);
    else if (type == core.string || type_is_delegate(type) || is_handle_class(type) ||
             type == CORE_CACHED(core_type("System.DateTime")) || native_type == NATIVE_CURRENCY)
        *layout = scalar(8, false);
    else if (!lay_out_type(type, search, layout))
        return false;
    else
        layout->is_blittable &= type->is_value_type;
    return true;
}

/* descriptor := native-type | FIXED_STRING count | FIXED_ARRAY count [native-type] */
static bool lay_out_field(Field *field, Search *search, NativeLayout *layout)
{
    Error error = {0};
    Type *type = field_type(field, &error);
    error_clear(&error);
    if (!type)
        return false;
    const Image *image = field->owner->assembly->image;
    Token row = image_find(image, FIELD_MARSHAL_PARENT, field->token);
    Cursor descriptor = cursor_of(image_blob(image, row, FIELD_MARSHAL_NATIVE_TYPE));
    uint8_t native_type = cursor_u8(&descriptor);

    bool is_fixed_string = native_type == NATIVE_FIXED_STRING && type == core.string;
    if (!is_fixed_string && !(native_type == NATIVE_FIXED_ARRAY && type_is_array(type)))
        return lay_out_value(field->owner, type, native_type, search, layout);
    uint32_t count = cursor_compressed(&descriptor);
    Type *element = is_fixed_string ? core.character : type->element;
    if (count == 0 || !lay_out_value(field->owner, element, cursor_peek(&descriptor), search, layout))
        return false;
    layout->size *= count;
    layout->is_blittable = false;
    return true;
}

static bool place_fields(Type *type, uint32_t packing, Search *search, NativeLayout *layout)
{
    const Image *image = type->assembly->image;
    uint64_t start = layout->size;
    FieldList fields = type_fields(type);
    for (Field *field = fields.items; field < fields.items + fields.count; field++) {
        NativeLayout member;
        if (field->home != FIELD_INSTANCE)
            continue;
        if (!lay_out_field(field, search, &member) || member.size > INT32_MAX)
            return false;
        uint32_t alignment = packing ? MIN(packing, member.alignment) : member.alignment;
        uint64_t offset = align_up(layout->size, alignment);
        if (type->attributes & TYPE_ATTRIBUTE_EXPLICIT)
            offset =
                start + image_number(image, image_find(image, FIELD_LAYOUT_FIELD, field->token), FIELD_LAYOUT_OFFSET);
        if (field == search->wanted)
            search->wanted_offset = offset;
        layout->size = MAX(layout->size, offset + member.size);
        layout->alignment = MAX(layout->alignment, alignment);
        layout->is_blittable &= member.is_blittable;
    }
    return true;
}

static bool place_members(Type *type, Search *search, NativeLayout *layout)
{
    if (!type->is_value_type && type->parent != core.object && !lay_out_type(type->parent, search, layout))
        return false;
    const Image *image = type->assembly->image;
    Token row = image_find(image, CLASS_LAYOUT_PARENT, type->token);
    uint64_t start = layout->size, declared = image_number(image, row, CLASS_LAYOUT_SIZE);
    if (!place_fields(type, image_number(image, row, CLASS_LAYOUT_PACK), search, layout))
        return false;
    layout->size = declared ? MAX(layout->size, start + declared) : align_up(layout->size, layout->alignment);
    layout->size = MAX(layout->size, 1);
    return layout->size <= INT32_MAX;
}

static bool lay_out_type(Type *type, Search *search, NativeLayout *layout)
{
    if (!(type->attributes & TYPE_ATTRIBUTE_LAYOUT_MASK) || !type->parent || search->depth == MOST_DEPTH)
        return false;
    *layout = (NativeLayout){.alignment = 1, .is_blittable = true};
    search->depth++;
    bool has_layout = place_members(type, search, layout);
    search->depth--;
    /* This takes in what the loader alone knows: inline arrays, and the alignment of vectors and Int128. */
    if (has_layout && layout->is_blittable && type->is_value_type)
        *layout = (NativeLayout){type->size, type->alignment, true};
    return has_layout;
}

bool native_layout_of(Type *type, NativeLayout *layout)
{
    if (type == core.void_type)
        *layout = scalar(1, true);
    else if (type->kind == ELEMENT_POINTER || type->kind == ELEMENT_FUNCTION_POINTER)
        *layout = scalar(8, true);
    else
        return lay_out_type(type, &(Search){0}, layout);
    return true;
}

bool native_offset_of(const Field *field, uint64_t *offset)
{
    Search search = {.wanted = field};
    bool has_layout = lay_out_type(field->owner, &search, &(NativeLayout){0});
    *offset = search.wanted_offset;
    return has_layout;
}
