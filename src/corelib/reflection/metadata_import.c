/* corelib/reflection/metadata_import.c: the native methods of System.Reflection.MetadataImport. Its scope is the Image.
 * Most return an HRESULT, of which CoreLib tests only the sign. */
#include "base/check.h"
#include "base/text.h"
#include "base/vector.h"
#include "corelib/internal_calls.h"
#include "corelib/loading/assembly.h"
#include "corelib/support.h"
#include "types/core.h"
#include "vm/thread.h"

#include <string.h>

typedef struct {
    int32_t length;
    const uint8_t *bytes;
} ConstArray;

typedef VECTOR(Token) Tokens;

static int32_t status_of(bool has_succeeded)
{
    return has_succeeded ? 0 : -1;
}

static int32_t check_row(const Image *image, Token row, Column column)
{
    return status_of(image_has(image, row) && token_table(row) == image->columns[column].table);
}

static int32_t read_number(const Image *image, Token row, Column column, uint32_t *result)
{
    *result = image_number(image, row, column);
    return check_row(image, row, column);
}

static int32_t read_string(const Image *image, Token row, Column column, const char **result)
{
    *result = image_string(image, row, column);
    return check_row(image, row, column);
}

static int32_t read_blob(const Image *image, Token row, Column column, ConstArray *result)
{
    Blob blob = image_blob(image, row, column);
    *result = (ConstArray){(int32_t)blob.size, blob.bytes};
    return check_row(image, row, column);
}

static const Image *get_import(const Object *module)
{
    return assembly_of_module_object(module)->image;
}

static bool is_valid_token(const Image *image, Token token)
{
    Blob text;
    return image_has(image, token) || (token_row(token) && image_user_string(image, token, &text));
}

static int32_t get_name(const Image *image, Token token, const char **name)
{
    static const Column columns[] = {MODULE_NAME, TYPE_DEF_NAME, FIELD_NAME,    METHOD_DEF_NAME,
                                     PARAM_NAME,  EVENT_NAME,    PROPERTY_NAME, GENERIC_PARAM_NAME};
    for (size_t index = 0; index < COUNT_OF(columns); index++)
        if (read_string(image, token, columns[index], name) == 0)
            return 0;
    return status_of(false);
}

static int32_t get_namespace(const Image *image, Token type, const char **namespace)
{
    return read_string(image, type, TYPE_DEF_NAMESPACE, namespace);
}

static Token parent_of(const Image *image, Token token)
{
    switch (token_table(token)) {
    case TABLE_TYPE_DEF:
        return image_token(image, image_find(image, NESTED_CLASS_NESTED, token), NESTED_CLASS_ENCLOSING);
    case TABLE_METHOD_DEF: return image_list_owner(image, token, TYPE_DEF_METHODS);
    case TABLE_FIELD: return image_list_owner(image, token, TYPE_DEF_FIELDS);
    case TABLE_PARAM: return image_list_owner(image, token, METHOD_DEF_PARAMS);
    case TABLE_EVENT: return image_token(image, image_list_owner(image, token, EVENT_MAP_EVENTS), EVENT_MAP_PARENT);
    case TABLE_PROPERTY:
        return image_token(image, image_list_owner(image, token, PROPERTY_MAP_PROPERTIES), PROPERTY_MAP_PARENT);
    case TABLE_MEMBER_REF: return image_token(image, token, MEMBER_REF_PARENT);
    case TABLE_METHOD_SPEC: return image_token(image, token, METHOD_SPEC_METHOD);
    case TABLE_CUSTOM_ATTRIBUTE: return image_token(image, token, CUSTOM_ATTRIBUTE_PARENT);
    case TABLE_GENERIC_PARAM: return image_token(image, token, GENERIC_PARAM_OWNER);
    default: return 0;
    }
}

static int32_t get_parent(const Image *image, Token token, Token *parent)
{
    *parent = parent_of(image, token);
    if (!*parent)
        *parent = token_make(TABLE_TYPE_DEF, 0);
    return status_of(image_has(image, token));
}

static int32_t get_class_layout(const Image *image, Token type, uint32_t *pack, uint32_t *size)
{
    Token row = image_find(image, CLASS_LAYOUT_PARENT, type);
    *pack = image_number(image, row, CLASS_LAYOUT_PACK);
    *size = image_number(image, row, CLASS_LAYOUT_SIZE);
    return 0;
}

static int32_t get_field_offset(const Image *image, Token type, Token field, uint32_t *offset, bool *is_found)
{
    (void)type;
    *is_found = read_number(image, image_find(image, FIELD_LAYOUT_FIELD, field), FIELD_LAYOUT_OFFSET, offset) == 0;
    return 0;
}

static int32_t get_attribute(const Image *image, Token attribute, Token *constructor, ConstArray *value)
{
    *constructor = image_token(image, attribute, CUSTOM_ATTRIBUTE_CONSTRUCTOR);
    return read_blob(image, attribute, CUSTOM_ATTRIBUTE_VALUE, value);
}

static int32_t get_default_value(const Image *image, Token owner, int64_t *value, const uint8_t **text, int32_t *length,
                                 int32_t *element)
{
    Token row = image_find(image, CONSTANT_PARENT, owner);
    Blob bytes = image_blob(image, row, CONSTANT_VALUE);
    *element = row ? (uint8_t)image_number(image, row, CONSTANT_TYPE) : ELEMENT_VOID;
    bool is_text = *element == ELEMENT_STRING;
    *text = is_text && bytes.size ? bytes.bytes : NULL;
    *length = (int32_t)(is_text ? bytes.size / sizeof(uint16_t) : bytes.size);
    *value = 0;
    if (!is_text && bytes.size)
        memcpy(value, bytes.bytes, bytes.size < sizeof *value ? bytes.size : sizeof *value);
    return 0;
}

static int32_t get_event(const Image *image, Token event, const char **name, uint32_t *flags)
{
    read_string(image, event, EVENT_NAME, name);
    return read_number(image, event, EVENT_FLAGS, flags);
}

static int32_t get_property(const Image *image, Token property, const char **name, uint32_t *flags,
                            ConstArray *signature)
{
    read_string(image, property, PROPERTY_NAME, name);
    read_number(image, property, PROPERTY_FLAGS, flags);
    return read_blob(image, property, PROPERTY_SIGNATURE, signature);
}

static int32_t get_parameter(const Image *image, Token parameter, uint32_t *sequence, uint32_t *flags)
{
    read_number(image, parameter, PARAM_SEQUENCE, sequence);
    return read_number(image, parameter, PARAM_FLAGS, flags);
}

static int32_t get_field_flags(const Image *image, Token field, uint32_t *flags)
{
    return read_number(image, field, FIELD_FLAGS, flags);
}

static int32_t get_variable_flags(const Image *image, Token variable, uint32_t *flags)
{
    return read_number(image, variable, GENERIC_PARAM_FLAGS, flags);
}

static int32_t get_marshalling(const Image *image, Token owner, ConstArray *descriptor)
{
    read_blob(image, image_find(image, FIELD_MARSHAL_PARENT, owner), FIELD_MARSHAL_NATIVE_TYPE, descriptor);
    return 0;
}

static int32_t get_signature(const Image *image, Token token, ConstArray *signature)
{
    static const Column columns[] = {METHOD_DEF_SIGNATURE, FIELD_SIGNATURE, MEMBER_REF_SIGNATURE,
                                     STANDALONE_SIG_SIGNATURE, TYPE_SPEC_SIGNATURE};
    for (size_t index = 0; index < COUNT_OF(columns); index++)
        if (read_blob(image, token, columns[index], signature) == 0)
            return 0;
    return status_of(false);
}

static int32_t get_native_import(const Image *image, Token method, uint32_t *flags, const char **entry,
                                 const char **library)
{
    Token row = image_find(image, IMPL_MAP_MEMBER, method);
    read_string(image, row, IMPL_MAP_NAME, entry);
    read_string(image, image_token(image, row, IMPL_MAP_SCOPE), MODULE_REF_NAME, library);
    return read_number(image, row, IMPL_MAP_FLAGS, flags);
}

static int32_t get_version_id(const Image *image, void *guid)
{
    Blob bytes = image_guid(image, token_make(TABLE_MODULE, 1), MODULE_VERSION_ID);
    if (bytes.size)
        memcpy(guid, bytes.bytes, bytes.size);
    return status_of(bytes.size);
}

static int32_t get_user_string(const Image *image, Token token, const uint8_t **text, int32_t *length)
{
    Blob bytes;
    bool is_valid = image_user_string(image, token, &bytes);
    *text = bytes.bytes;
    *length = (int32_t)(bytes.size / sizeof(uint16_t));
    return status_of(is_valid);
}

/* Enumeration */

static TokenRange children_of(const Image *image, uint32_t table, Token parent)
{
    switch (table) {
    case TABLE_FIELD: return image_list(image, parent, TYPE_DEF_FIELDS);
    case TABLE_PARAM: return image_list(image, parent, METHOD_DEF_PARAMS);
    case TABLE_PROPERTY:
        return image_list(image, image_find(image, PROPERTY_MAP_PARENT, parent), PROPERTY_MAP_PROPERTIES);
    case TABLE_EVENT: return image_list(image, image_find(image, EVENT_MAP_PARENT, parent), EVENT_MAP_EVENTS);
    case TABLE_CUSTOM_ATTRIBUTE: return image_find_all(image, CUSTOM_ATTRIBUTE_PARENT, parent);
    case TABLE_GENERIC_PARAM: return image_find_all(image, GENERIC_PARAM_OWNER, parent);
    case TABLE_METHOD_DEF: return image_find_all(image, METHOD_SEMANTICS_ASSOCIATION, parent);
    case TABLE_TYPE_DEF: return image_rows(image, TABLE_NESTED_CLASS);
    default: return image_rows(image, table);
    }
}

/* Asked for methods, it gives a property's or event's accessors, each followed by its kind; for types, nested ones. */
static void gather_children(const Image *image, uint32_t table, Token parent, Tokens *tokens)
{
    TokenRange rows = children_of(image, table, parent);
    for (Token row = rows.first; row < rows.end; row++) {
        if (table == TABLE_METHOD_DEF) {
            VECTOR_PUSH(tokens, image_token(image, row, METHOD_SEMANTICS_METHOD));
            VECTOR_PUSH(tokens, image_number(image, row, METHOD_SEMANTICS_KIND));
        } else if (table != TABLE_TYPE_DEF) {
            VECTOR_PUSH(tokens, image_true_row(image, row));
        } else if (image_token(image, row, NESTED_CLASS_ENCLOSING) == parent) {
            VECTOR_PUSH(tokens, image_token(image, row, NESTED_CLASS_NESTED));
        }
    }
}

/* `*length` comes in as the room in `few`. More tokens than that go into a new array. */
static void enumerate(const Image *image, Token kind, Token parent, int32_t *length, Token *few, Handle many)
{
    Tokens tokens = {0};
    gather_children(image, token_table(kind), parent, &tokens);
    void *destination = few;
    if (tokens.count > (size_t)*length) {
        Array *array = vector_new(core.int32, (int64_t)tokens.count, thread_error());
        handle_set(many, array);
        destination = array ? array_data(array) : NULL;
    }
    if (destination && tokens.count)
        memcpy(destination, tokens.items, tokens.count * sizeof(Token));
    *length = (int32_t)tokens.count;
    VECTOR_FREE(&tokens);
}

/* Marshalling descriptors (ECMA-335 II.23.4). Whatever follows the first byte is optional. */

enum {
    NATIVE_FIXED_STRING = 0x17,
    NATIVE_UNKNOWN = 0x19,
    NATIVE_DISPATCH = 0x1A,
    NATIVE_INTERFACE = 0x1C,
    NATIVE_SAFE_ARRAY = 0x1D,
    NATIVE_FIXED_ARRAY = 0x1E,
    NATIVE_ARRAY = 0x2A,
    NATIVE_CUSTOM = 0x2C,
};

static void read_optional_number(Cursor *cursor, int32_t *result)
{
    if (cursor_remaining(cursor))
        *result = (int32_t)cursor_compressed(cursor);
}

static void read_optional_text(Cursor *cursor, const uint8_t **text, int32_t *length)
{
    if (cursor_remaining(cursor)) {
        Blob bytes = cursor_counted_bytes(cursor);
        *text = bytes.bytes;
        *length = (int32_t)bytes.size;
    }
}

/* CoreLib has zeroed every result. */
static Bool32 parse_marshalling(const uint8_t *bytes, int32_t size, int32_t *kind, int32_t *variant,
                                const uint8_t **variant_type, int32_t *variant_type_length, int32_t *element,
                                int32_t *count_parameter, int32_t *count, const uint8_t **marshaler,
                                int32_t *marshaler_length, const uint8_t **cookie, int32_t *cookie_length,
                                int32_t *interface_parameter)
{
    Cursor cursor = cursor_of((Blob){bytes, (size_t)size});
    switch (*kind = cursor_u8(&cursor)) {
    case NATIVE_UNKNOWN:
    case NATIVE_DISPATCH:
    case NATIVE_INTERFACE:
        *interface_parameter = -1;
        read_optional_number(&cursor, interface_parameter);
        break;
    case NATIVE_FIXED_STRING:
    case NATIVE_FIXED_ARRAY:
        read_optional_number(&cursor, count);
        read_optional_number(&cursor, element);
        break;
    case NATIVE_SAFE_ARRAY:
        read_optional_number(&cursor, variant);
        read_optional_text(&cursor, variant_type, variant_type_length);
        break;
    case NATIVE_ARRAY:
        read_optional_number(&cursor, element);
        read_optional_number(&cursor, count_parameter);
        read_optional_number(&cursor, count);
        break;
    case NATIVE_CUSTOM:
        cursor_counted_bytes(&cursor); /* A GUID and a native type's name, both unused. */
        cursor_counted_bytes(&cursor);
        read_optional_text(&cursor, marshaler, marshaler_length);
        read_optional_text(&cursor, cookie, cookie_length);
        break;
    default: break;
    }
    return !cursor.failed;
}

#define IMPORT_CALL(name, function) LEAF_CALL("System.Reflection.MetadataImport::" name, function)

const InternalCall metadata_import_calls[] = {
    IMPORT_CALL("GetClassLayout", get_class_layout),
    IMPORT_CALL("GetCustomAttributeProps", get_attribute),
    IMPORT_CALL("GetDefaultValue", get_default_value),
    IMPORT_CALL("GetEventProps", get_event),
    IMPORT_CALL("GetFieldDefProps", get_field_flags),
    IMPORT_CALL("GetFieldMarshal", get_marshalling),
    IMPORT_CALL("GetFieldOffset", get_field_offset),
    IMPORT_CALL("GetGenericParamProps", get_variable_flags),
    IMPORT_CALL("GetMemberRefProps", get_signature),
    IMPORT_CALL("GetMetadataImport", get_import),
    IMPORT_CALL("GetName", get_name),
    IMPORT_CALL("GetNamespace", get_namespace),
    IMPORT_CALL("GetPInvokeMap", get_native_import),
    IMPORT_CALL("GetParamDefProps", get_parameter),
    IMPORT_CALL("GetParentToken", get_parent),
    IMPORT_CALL("GetPropertyProps", get_property),
    IMPORT_CALL("GetScopeProps", get_version_id),
    IMPORT_CALL("GetSigOfFieldDef", get_signature),
    IMPORT_CALL("GetSigOfMethodDef", get_signature),
    IMPORT_CALL("GetSignatureFromToken", get_signature),
    IMPORT_CALL("GetUserString", get_user_string),
    IMPORT_CALL("IsValidToken", is_valid_token),
    RUNTIME_CALL("MetadataImport_Enum", enumerate),
    LEAF_CALL("MetadataImport_GetMarshalAs", parse_marshalling),
    END_OF_CALLS,
};
