/* corelib/reflection/custom_attribute.c: turning the encoded arguments of custom attributes into objects (ECMA-335
 * II.23.3). */
#include "corelib/internal_calls.h"
#include "corelib/loading/assembly.h"
#include "corelib/reflection/rules.h"
#include "gc/immortal.h"
#include "metadata/attribute.h"
#include "types/core.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <string.h>

enum {
    PROLOG = 1,
    ENCODED_TYPE = 0x50,
    ENCODED_OBJECT = 0x51,
    ENCODED_FIELD = 0x53,
    ENCODED_PROPERTY = 0x54,
    ENCODED_ENUM = 0x55,
};

/* Arrays of objects can hold each other. No compiler nests them anywhere near this deep. */
enum { DEEPEST_NESTING = 64 };

/* A function that reads a value gives NULL for null too, so only `error` tells of failure. */
typedef struct {
    Cursor cursor;
    Assembly *assembly; /* Where type names are looked up first. */
    Error *error;
    uint32_t depth;
} Reader;

static void *malformed(Reader *reader)
{
    error_set_default(reader->error, ERROR_CUSTOM_ATTRIBUTE_FORMAT);
    return NULL;
}

static bool is_sound(Reader *reader)
{
    if (reader->cursor.failed)
        malformed(reader);
    return !error_is_set(reader->error);
}

static String *read_string(Reader *reader)
{
    Blob text = attribute_read_argument(&reader->cursor, ELEMENT_STRING).text;
    if (!is_sound(reader) || !text.bytes)
        return NULL;
    return string_from_utf8_bytes((const char *)text.bytes, text.size, reader->error);
}

static Object *read_type_name(Reader *reader)
{
    Method *resolve =
        CORE_CACHED(core_method("System.Reflection.TypeNameResolver", "GetTypeReferencedByCustomAttribute", 2));
    Object **scope = handle_top;
    Handle name = handle_new(read_string(reader));
    Object *module = handle_get(name) ? module_object(reader->assembly, reader->error) : NULL;
    Object *type = NULL;
    if (module)
        invoke(resolve, (void *[]){name.slot, &module}, &type, reader->error);
    handle_top = scope;
    return type;
}

static Type *read_element_type(Reader *reader)
{
    uint8_t code = cursor_u8(&reader->cursor);
    if (code >= ELEMENT_BOOLEAN && code <= ELEMENT_STRING)
        return type_of_element(code);
    if (code == ENCODED_TYPE)
        return CORE_CACHED(core_type("System.Type"));
    if (code == ENCODED_OBJECT)
        return core.object;
    const Object *named = code == ENCODED_ENUM ? read_type_name(reader) : NULL;
    return named && type_of_type_object(named)->is_enum ? type_of_type_object(named) : malformed(reader);
}

/* FieldOrPropType ::= [SZARRAY] (Primitive | STRING | 0x50 | 0x51 | 0x55 SerString) */
static Type *read_type(Reader *reader)
{
    if (cursor_peek(&reader->cursor) != ELEMENT_VECTOR)
        return read_element_type(reader);
    cursor_u8(&reader->cursor);
    Type *element = read_element_type(reader);
    return element ? type_vector_of(element) : NULL;
}

static bool is_scalar(const Type *type)
{
    return type->is_enum || (type->kind >= ELEMENT_BOOLEAN && type->kind <= ELEMENT_R8);
}

static Object *read_value(Reader *reader, Type *type);

static void read_elements(Reader *reader, Type *element, Handle vector, uint32_t length)
{
    if (is_scalar(element)) {
        Blob bytes = cursor_bytes(&reader->cursor, (size_t)length * element->size);
        if (is_sound(reader))
            memcpy(array_data(handle_get(vector)), bytes.bytes, bytes.size);
        return;
    }
    for (uint32_t i = 0; i < length && is_sound(reader); i++) {
        Object *value = read_value(reader, element);
        vector_set(handle_get(vector), i, value);
    }
}

static Object *read_vector(Reader *reader, Type *element)
{
    uint32_t length = cursor_u32(&reader->cursor);
    if (length == UINT32_MAX)
        return NULL;
    if (length > cursor_remaining(&reader->cursor) || (element->storage != STORAGE_REFERENCE && !is_scalar(element)))
        return malformed(reader);
    Object **scope = handle_top;
    Handle vector = handle_new(vector_new(element, length, reader->error));
    if (handle_get(vector))
        read_elements(reader, element, vector, length);
    Object *result = handle_get(vector);
    handle_top = scope;
    return result;
}

static Object *read_tagged_value(Reader *reader)
{
    if (reader->depth == DEEPEST_NESTING)
        return malformed(reader);
    reader->depth++;
    Type *type = read_type(reader);
    Object *value = type ? read_value(reader, type) : NULL;
    reader->depth--;
    return value;
}

static Object *read_value(Reader *reader, Type *type)
{
    if (!type_load(type, reader->error))
        return NULL;
    if (is_scalar(type)) {
        Blob bytes = cursor_bytes(&reader->cursor, type->size);
        return is_sound(reader) ? box_value(type, bytes.bytes, reader->error) : NULL;
    }
    if (type == core.string)
        return (Object *)read_string(reader);
    if (type == core.object)
        return read_tagged_value(reader);
    if (type->kind == ELEMENT_VECTOR)
        return read_vector(reader, type->element);
    return type == CORE_CACHED(core_type("System.Type")) ? read_type_name(reader) : malformed(reader);
}

/* `values` is an object[] with an element for each parameter. */
static void construct_from(Method *constructor, TypeList parameters, Handle values, Handle result, Error *error)
{
    handle_set(result, gc_new_object(constructor->owner, error));
    if (!handle_get(result))
        return;
    Object **slots = (Object **)array_data(handle_get(values));
    void *arguments[parameters.count + 1]; /* On the stack, where the loader pins what it points at. */
    arguments[0] = result.slot;
    for (uint32_t i = 0; i < parameters.count; i++)
        arguments[i + 1] = parameters.items[i]->is_value_type ? (void *)object_data(slots[i]) : (void *)&slots[i];
    invoke(constructor, arguments, NULL, error);
}

/* CustomAttrib ::= Prolog FixedArg* NumNamed NamedArg*. Leaves `*next` at the first named argument. */
static void create_instance(Assembly *assembly, Handle type, Handle info, const uint8_t **next, const uint8_t *end,
                            int32_t *named_count, Handle result)
{
    (void)type; /* It is the constructor's owner. */
    Reader reader = {{.next = *next, .end = end}, assembly, thread_error(), 0};
    Method *constructor = method_of_info(handle_get(info));
    const Signature *signature = method_signature(constructor, reader.error);
    if (!signature)
        return;
    if (cursor_u16(&reader.cursor) != PROLOG)
        malformed(&reader);
    Handle values = handle_new(vector_new(core.object, signature->parameters.count, reader.error));
    for (uint32_t i = 0; i < signature->parameters.count && is_sound(&reader); i++) {
        Object *value = read_value(&reader, signature->parameters.items[i]);
        vector_set(handle_get(values), i, value);
    }
    *named_count = cursor_remaining(&reader.cursor) > 0 ? cursor_u16(&reader.cursor) : 0;
    *next = reader.cursor.next;
    if (is_sound(&reader))
        construct_from(constructor, signature->parameters, values, result, reader.error);
}

/* NamedArg ::= (FIELD | PROPERTY) FieldOrPropType SerString FixedArg */
static void read_named_argument(Assembly *assembly, const uint8_t **next, const uint8_t *end, Handle name,
                                Bool32 *is_property, Handle type_result, Handle value)
{
    Reader reader = {{.next = *next, .end = end}, assembly, thread_error(), 0};
    uint8_t kind = cursor_u8(&reader.cursor);
    Type *type = kind == ENCODED_FIELD || kind == ENCODED_PROPERTY ? read_type(&reader) : malformed(&reader);
    if (!type)
        return;
    *is_property = kind == ENCODED_PROPERTY;
    handle_set(name, read_string(&reader));
    if (is_sound(&reader))
        handle_set(value, read_value(&reader, type));
    if (is_sound(&reader))
        return_type(type_result, type);
    *next = reader.cursor.next;
}

static bool blob_is(Blob blob, const char *text)
{
    return blob.size == strlen(text) && memcmp(blob.bytes, text, blob.size) == 0;
}

static Bool32 parse_usage(const uint8_t *bytes, int32_t size, uint32_t *targets, Bool32 *allows_multiple,
                          Bool32 *is_inherited)
{
    Cursor cursor = cursor_of((Blob){bytes, (size_t)size});
    bool is_valid = cursor_u16(&cursor) == PROLOG;
    *targets = cursor_u32(&cursor);
    *allows_multiple = false;
    *is_inherited = true;
    for (uint32_t count = cursor_u16(&cursor); is_valid && count > 0; count--) {
        is_valid = cursor_u16(&cursor) == (ENCODED_PROPERTY | ELEMENT_BOOLEAN << 8);
        Blob name = cursor_counted_bytes(&cursor);
        if (blob_is(name, "AllowMultiple"))
            *allows_multiple = cursor_u8(&cursor);
        else if (blob_is(name, "Inherited"))
            *is_inherited = cursor_u8(&cursor);
        else
            is_valid = false;
    }
    return is_valid && !cursor.failed;
}

const InternalCall custom_attribute_calls[] = {
    RUNTIME_CALL("CustomAttribute_CreateCustomAttributeInstance", create_instance),
    RUNTIME_CALL("CustomAttribute_CreatePropertyOrFieldData", read_named_argument),
    LEAF_CALL("CustomAttribute_ParseAttributeUsageAttribute", parse_usage),
    END_OF_CALLS,
};
