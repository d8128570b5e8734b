#include "types/names.h"

#include "metadata/type_rows.h"
#include "types/generics.h"
#include "types/loader.h"

#include <string.h>

static void append_escaped(Text *text, const char *name)
{
    for (size_t plain; *name; name += plain) {
        if (strchr(",[]&*+\\", *name))
            text_append(text, "\\");
        plain = 1 + strcspn(name + 1, ",[]&*+\\");
        text_append_bytes(text, name, plain);
    }
}

static void append_definition(Text *text, const Type *type, unsigned format)
{
    const Type *enclosing = format & NAME_NAMESPACE ? type_enclosing(type) : NULL;
    if (enclosing) {
        append_definition(text, enclosing, format);
        text_append(text, "+");
    }
    if (format & NAME_NAMESPACE && *type->namespace) {
        append_escaped(text, type->namespace);
        text_append(text, ".");
    }
    append_escaped(text, type->name);
}

bool type_is_vast(const Type *type)
{
    return type->details->name_parts == LOADER_LONGEST_NAME;
}

static void append_part(Text *text, const Type *type, unsigned format)
{
    if (type_is_vast(type))
        text_append(text, "...");
    else
        type_append_name(text, type, format);
}

static void append_arguments(Text *text, TypeList arguments, unsigned format)
{
    bool is_full = format & NAME_FULL_INSTANTIATION;
    for (uint32_t index = 0; index < arguments.count; index++) {
        text_append(text, index ? "," : "[");
        text_append(text, is_full ? "[" : "");
        append_part(text, arguments.items[index],
                    is_full ? format | NAME_NAMESPACE | NAME_ASSEMBLY : format & ~NAME_ASSEMBLY);
        text_append(text, is_full ? "]" : "");
    }
    text_append(text, arguments.count ? "]" : "");
}

static void append_suffix(Text *text, uint8_t kind, uint32_t rank)
{
    if (kind == ELEMENT_POINTER || kind == ELEMENT_BYREF) {
        text_append(text, kind == ELEMENT_POINTER ? "*" : "&");
        return;
    }
    text_append(text, kind == ELEMENT_ARRAY && rank == 1 ? "[*" : "[");
    for (uint32_t dimension = 1; dimension < rank && dimension <= UINT8_MAX; dimension++)
        text_append(text, ",");
    text_append(text, "]");
}

static void append_function_pointer(Text *text, const Signature *signature, unsigned format)
{
    append_part(text, signature->result, format);
    text_append(text, "(");
    for (uint32_t index = 0; index < signature->parameters.count; index++) {
        text_append(text, index ? ", " : "");
        append_part(text, signature->parameters.items[index], format);
    }
    text_append(text, ")");
}

void type_append_name(Text *text, const Type *type, unsigned format)
{
    text_append(text, "");
    if (type_is_variable(type) || !type->assembly) { /* The latter is one that the IR made up. */
        append_escaped(text, type->name);
        return;
    }
    if (type->signature) {
        if (format & NAME_NAMESPACE)
            append_function_pointer(text, type->signature, format & ~NAME_ASSEMBLY);
    } else if (!type->token) {
        type_append_name(text, type->element, format & ~NAME_ASSEMBLY);
        append_suffix(text, type->kind, type->rank);
    } else {
        append_definition(text, type, format);
        if (format & (NAME_NAMESPACE | NAME_ASSEMBLY) &&
            (type->definition != type || !(format & NAME_FULL_INSTANTIATION)))
            append_arguments(text, type->arguments, format);
    }
    if (format & NAME_ASSEMBLY)
        text_format(text, ", %s", assembly_full_name(type->assembly));
}

char *type_name(const Type *type)
{
    Text text = {0};
    type_append_name(&text, type, NAME_NAMESPACE);
    return text_take(&text);
}

static void append_dotted(Text *text, TypeName name)
{
    text_format(text, "%s%s%s", name.namespace, *name.namespace ? "." : "", name.name);
}

char *type_bare_name(const Type *type)
{
    Text text = {0};
    append_dotted(&text, (TypeName){type->namespace, type->name});
    return text_take(&text);
}

static void append_short_name(Text *text, const Type *type)
{
    if (type->signature || type_is_variable(type)) {
        type_append_name(text, type, NAME_NAMESPACE);
    } else if (!type->token) {
        append_short_name(text, type->element);
        append_suffix(text, type->kind, type->rank);
    } else {
        append_dotted(text, (TypeName){type->namespace, type->name});
        append_arguments(text, type->arguments, NAME_NAMESPACE);
    }
}

char *type_short_name(const Type *type)
{
    Text text = {0};
    append_short_name(&text, type);
    return text_take(&text);
}

char *method_name(const Method *method)
{
    Text text = {0};
    type_append_name(&text, method->owner, NAME_NAMESPACE);
    text_format(&text, "::%s", method->name);
    append_arguments(&text, method->arguments, NAME_NAMESPACE);
    return text_take(&text);
}

/* Signatures that could not be resolved, written from their bytes. */

static void append_encoded(Text *text, const Image *image, Cursor *cursor, int depth);

static void append_encoded_list(Text *text, const Image *image, Cursor *cursor, uint32_t count, const char *separator,
                                int depth)
{
    for (uint32_t index = 0; index < count && !cursor->failed; index++) {
        text_append(text, index ? separator : "");
        append_encoded(text, image, cursor, depth);
    }
}

static void append_encoded(Text *text, const Image *image, Cursor *cursor, int depth)
{
    signature_skip_modifiers(cursor);
    Cursor start = *cursor;
    uint8_t element = depth++ < SIGNATURE_DEEPEST ? cursor_u8(cursor) : cursor_fail(cursor);
    const Type *known = type_of_element(element);
    switch (element) {
    case ELEMENT_CLASS:
    case ELEMENT_VALUE_TYPE: append_dotted(text, type_row_name(image, cursor_type_token(cursor))); break;
    case ELEMENT_TYPE_VARIABLE: text_format(text, "!%u", cursor_compressed(cursor)); break;
    case ELEMENT_METHOD_VARIABLE: text_format(text, "!!%u", cursor_compressed(cursor)); break;
    case ELEMENT_BYREF:
        append_encoded(text, image, cursor, depth);
        text_append(text, " ByRef");
        break;
    case ELEMENT_POINTER:
    case ELEMENT_VECTOR:
    case ELEMENT_ARRAY:
        append_encoded(text, image, cursor, depth);
        append_suffix(text, element, element == ELEMENT_ARRAY ? signature_read_array_shape(cursor) : 1);
        break;
    case ELEMENT_INSTANTIATION:
        append_encoded(text, image, cursor, depth);
        text_append(text, "<");
        append_encoded_list(text, image, cursor, cursor_count(cursor), ",", depth);
        text_append(text, ">");
        break;
    default:
        text_format(text, "%s%s", known && !known->is_value_type ? "System." : "", known ? known->name : "?");
        signature_skip_type(&start);
        if (!cursor->failed)
            *cursor = start;
    }
}

void signature_append_member(Text *text, const Assembly *assembly, Blob signature, const Type *owner, const char *name)
{
    Cursor cursor = cursor_of(signature);
    uint32_t count = signature_read_header(&cursor).parameter_count;
    append_encoded(text, assembly->image, &cursor, 0);
    text_append(text, " ");
    append_dotted(text, (TypeName){owner->namespace, owner->name});
    text_format(text, ".%s(", name);
    append_encoded_list(text, assembly->image, &cursor, count, ", ", 0);
    text_append(text, ")");
}

char *method_name_with_parameters(const Method *method)
{
    const Image *image = method->owner->assembly->image;
    Cursor cursor = cursor_of(image_blob(image, method->token, METHOD_DEF_SIGNATURE));
    uint32_t count = signature_read_header(&cursor).parameter_count;
    signature_skip_type(&cursor);
    Text text = {0};
    type_append_name(&text, method->owner, NAME_NAMESPACE);
    text_format(&text, ".%s(", method->name);
    append_encoded_list(&text, image, &cursor, count, ", ", 0);
    text_append(&text, ")");
    return text_take(&text);
}
