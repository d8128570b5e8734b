#include "metadata/pseudo_attributes.h"

#include "base/text.h"
#include "metadata/attribute.h"
#include "metadata/cursor.h"
#include "metadata/signature.h"

#include <stdlib.h>

#define INTEROP "System.Runtime.InteropServices"
#define COMPILER "System.Runtime.CompilerServices"

enum { METHOD_PINVOKE = 0x2000, METHOD_PRESERVES_SIGNATURE = 0x80 };

typedef struct {
    Image *image;
    Token owner;
    AttributeArgument first; /* None of these constructors takes more than one. */
    Cursor named;
} Attribute;

/* Arguments */

static AttributeArgument named(const Attribute *attribute, const char *name)
{
    return attribute_named_argument(attribute->named, name);
}

static uint32_t add_text(Image *image, Blob text)
{
    char *terminated = text_printf("%.*s", (int)text.size, text.size ? (const char *)text.bytes : "");
    uint32_t offset = image_add_string(image, terminated);
    free(terminated);
    return offset;
}

/* Attributes with arguments */

void image_add_native_import(Image *image, Token method, uint32_t library, uint32_t entry, uint32_t flags)
{
    IMAGE_ADD(image, ROW_SINGLE, {IMPL_MAP_MEMBER, method}, {IMPL_MAP_FLAGS, flags}, {IMPL_MAP_NAME, entry},
              {IMPL_MAP_SCOPE, IMAGE_ADD(image, ROW_SHARED, {MODULE_REF_NAME, library})});
    image_set_bits(image, method, METHOD_DEF_FLAGS, METHOD_PINVOKE);
}

/* Two bits: the low one for true, the high one for false, neither if it is not given. */
static uint32_t switch_bits(AttributeArgument argument)
{
    return !argument.is_given ? 0 : argument.number ? 1 : 2;
}

/* ECMA-335 II.23.1.8. CharSet counts from None at 1, and CallingConvention from Winapi at 1. */
static void store_import(const Attribute *attribute)
{
    Image *image = attribute->image;
    uint32_t characters = named(attribute, "CharSet").number, convention = named(attribute, "CallingConvention").number;
    uint32_t flags = named(attribute, "ExactSpelling").number | (characters ? characters - 1 : 0) << 1 |
                     switch_bits(named(attribute, "BestFitMapping")) << 4 |
                     named(attribute, "SetLastError").number << 6 | (convention ? convention : 1) << 8 |
                     switch_bits(named(attribute, "ThrowOnUnmappableChar")) << 12;
    AttributeArgument entry = named(attribute, "EntryPoint"), preserves = named(attribute, "PreserveSig");
    image_add_native_import(
        image, attribute->owner, add_text(image, attribute->first.text),
        entry.is_given ? add_text(image, entry.text) : image_number(image, attribute->owner, METHOD_DEF_NAME), flags);
    if (!preserves.is_given || preserves.number)
        image_set_bits(image, attribute->owner, METHOD_DEF_IMPLEMENTATION, METHOD_PRESERVES_SIGNATURE);
}

static void store_implementation(const Attribute *attribute)
{
    image_set_bits(attribute->image, attribute->owner, METHOD_DEF_IMPLEMENTATION,
                   attribute->first.number | named(attribute, "MethodCodeType").number);
}

static void store_offset(const Attribute *attribute)
{
    IMAGE_ADD(attribute->image, ROW_SINGLE, {FIELD_LAYOUT_FIELD, attribute->owner},
              {FIELD_LAYOUT_OFFSET, attribute->first.number});
}

static void store_layout(const Attribute *attribute)
{
    enum { LAYOUT = 0x18, CHARACTERS = 0x30000, ANSI = 2 };
    static const uint8_t bits_of_kind[] = {0x08, 0x18, 0x10}; /* Sequential, Extended and Explicit. */
    Image *image = attribute->image;
    uint32_t flags = image_number(image, attribute->owner, TYPE_DEF_FLAGS) & ~LAYOUT;
    uint32_t kind = attribute->first.number, characters = named(attribute, "CharSet").number;
    flags |= kind < sizeof bits_of_kind ? bits_of_kind[kind] : 0;
    if (characters >= ANSI)
        flags = (flags & ~CHARACTERS) | (characters - ANSI) << 16;
    image_set(image, attribute->owner, TYPE_DEF_FLAGS, flags);
    AttributeArgument pack = named(attribute, "Pack"), size = named(attribute, "Size");
    if (pack.is_given || size.is_given)
        IMAGE_ADD(image, ROW_SINGLE, {CLASS_LAYOUT_PARENT, attribute->owner}, {CLASS_LAYOUT_PACK, pack.number},
                  {CLASS_LAYOUT_SIZE, size.number});
}

static void append_text(Text *descriptor, Blob text)
{
    signature_append_number(descriptor, (uint32_t)text.size);
    if (text.size)
        text_append_bytes(descriptor, (const char *)text.bytes, text.size);
}

/* ECMA-335 II.23.4. */
static void describe_marshalling(const Attribute *attribute, Text *descriptor)
{
    enum { FIXED_STRING = 0x17, FIXED_ARRAY = 0x1E, ARRAY = 0x2A, CUSTOM = 0x2C, ANY_ELEMENT = 0x50 };
    uint32_t kind = attribute->first.number;
    AttributeArgument element = named(attribute, "ArraySubType"), count = named(attribute, "SizeConst");
    AttributeArgument parameter = named(attribute, "SizeParamIndex"), marshaler = named(attribute, "MarshalType");
    signature_append_number(descriptor, kind);
    if (kind == FIXED_STRING || kind == FIXED_ARRAY) {
        signature_append_number(descriptor, count.number);
        if (kind == FIXED_ARRAY && element.is_given)
            signature_append_number(descriptor, element.number);
    } else if (kind == ARRAY) {
        signature_append_number(descriptor, element.is_given ? element.number : ANY_ELEMENT);
        if (parameter.is_given || count.is_given)
            signature_append_number(descriptor, parameter.number);
        if (count.is_given) {
            signature_append_number(descriptor, count.number);
            signature_append_number(descriptor, parameter.is_given);
        }
    } else if (kind == CUSTOM) {
        text_append_bytes(descriptor, "\0", 2); /* A GUID and a native type's name, both empty. */
        append_text(descriptor, marshaler.is_given ? marshaler.text : named(attribute, "MarshalTypeRef").text);
        append_text(descriptor, named(attribute, "MarshalCookie").text);
    }
}

static void store_marshalling(const Attribute *attribute)
{
    enum { FIELD_HAS_MARSHALLING = 0x1000, PARAMETER_HAS_MARSHALLING = 0x2000 };
    Image *image = attribute->image;
    Text descriptor = {0};
    describe_marshalling(attribute, &descriptor);
    IMAGE_ADD(
        image, ROW_SINGLE, {FIELD_MARSHAL_PARENT, attribute->owner},
        {FIELD_MARSHAL_NATIVE_TYPE, image_add_blob(image, (Blob){(uint8_t *)descriptor.bytes, descriptor.length})});
    free(descriptor.bytes);
    image_set_bits(image, attribute->owner, FIELD_FLAGS, FIELD_HAS_MARSHALLING);
    image_set_bits(image, attribute->owner, PARAM_FLAGS, PARAMETER_HAS_MARSHALLING);
}

/* Each attribute, for each table that it applies to. It sets `bits` in that column, or else `store` handles it. */
static const struct PseudoAttribute {
    const char *namespace, *name;
    Column column;
    uint32_t bits;
    void (*store)(const Attribute *attribute);
} pseudo_attributes[] = {
    {"System", "SerializableAttribute", TYPE_DEF_FLAGS, 0x2000, NULL},
    {"System", "NonSerializedAttribute", FIELD_FLAGS, 0x80, NULL},
    {COMPILER, "MethodImplAttribute", METHOD_DEF_FLAGS, 0, store_implementation},
    {COMPILER, "SpecialNameAttribute", TYPE_DEF_FLAGS, 0x400, NULL},
    {COMPILER, "SpecialNameAttribute", METHOD_DEF_FLAGS, 0x800, NULL},
    {COMPILER, "SpecialNameAttribute", FIELD_FLAGS, 0x200, NULL},
    {COMPILER, "SpecialNameAttribute", PROPERTY_FLAGS, 0x200, NULL},
    {COMPILER, "SpecialNameAttribute", EVENT_FLAGS, 0x200, NULL},
    {INTEROP, "ComImportAttribute", TYPE_DEF_FLAGS, 0x1000, NULL},
    {INTEROP, "DllImportAttribute", METHOD_DEF_FLAGS, 0, store_import},
    {INTEROP, "FieldOffsetAttribute", FIELD_FLAGS, 0, store_offset},
    {INTEROP, "InAttribute", PARAM_FLAGS, 0x1, NULL},
    {INTEROP, "MarshalAsAttribute", FIELD_FLAGS, 0, store_marshalling},
    {INTEROP, "MarshalAsAttribute", PARAM_FLAGS, 0, store_marshalling},
    {INTEROP, "OptionalAttribute", PARAM_FLAGS, 0x10, NULL},
    {INTEROP, "OutAttribute", PARAM_FLAGS, 0x2, NULL},
    {INTEROP, "PreserveSigAttribute", METHOD_DEF_IMPLEMENTATION, METHOD_PRESERVES_SIGNATURE, NULL},
    {INTEROP, "StructLayoutAttribute", TYPE_DEF_FLAGS, 0, store_layout},
};

static bool read_attribute(Attribute *attribute, Token constructor, Blob value)
{
    Cursor signature = cursor_of(image_blob(attribute->image, constructor, MEMBER_REF_SIGNATURE));
    bool has_parameter = signature_read_header(&signature).parameter_count > 0;
    signature_skip_type(&signature);
    attribute->named = cursor_at(value, sizeof(uint16_t));
    if (has_parameter)
        attribute->first = attribute_read_argument(&attribute->named, cursor_u8(&signature));
    return !attribute->named.failed;
}

bool image_add_attribute(Image *image, Token owner, Token constructor, Blob value, Error *error)
{
    for (size_t index = 0; index < COUNT_OF(pseudo_attributes); index++) {
        const struct PseudoAttribute *known = &pseudo_attributes[index];
        if (image->columns[known->column].table != token_table(owner) ||
            !attribute_is_of_type(image, constructor, known->namespace, known->name))
            continue;
        Attribute attribute = {.image = image, .owner = owner};
        if (!known->store)
            image_set_bits(image, owner, known->column, known->bits);
        else if (read_attribute(&attribute, constructor, value))
            known->store(&attribute);
        else
            return error_set_default(error, ERROR_CUSTOM_ATTRIBUTE_FORMAT);
        return true;
    }
    IMAGE_ADD(image, ROW_GROUPED, {CUSTOM_ATTRIBUTE_PARENT, owner}, {CUSTOM_ATTRIBUTE_CONSTRUCTOR, constructor},
              {CUSTOM_ATTRIBUTE_VALUE, image_add_blob(image, value)});
    return true;
}
