/* corelib/reflection/type_guid.c: Type.GUID. */
#include "corelib/internal_calls.h"
#include "corelib/support.h"
#include "metadata/attribute.h"
#include "types/names.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <nettle/md5.h>
#include <stdlib.h>
#include <string.h>
#include <unicase.h>

/* CoreCLR's recipe for a class: its name, then its assembly's name, version and key. */
static void describe_for_guid(const Type *type, Text *bytes)
{
    Text name = {0};
    type_append_name(&name, type->definition, NAME_NAMESPACE | NAME_FULL_INSTANTIATION);
    size_t length;
    uint16_t *units = text_to_utf16(name.bytes, name.length, &length);
    text_append_bytes(bytes, (const char *)units, length * sizeof(uint16_t));
    free(units);
    free(name.bytes);
    AssemblyIdentity identity = identity_of_image(type->assembly->image);
    units = text_to_utf16(identity.name, strlen(identity.name), &length);
    for (uint16_t *unit = units; *unit; unit++)
        *unit = *unit == '.' || *unit == ' ' ? '_' : (uint16_t)uc_tolower(*unit);
    text_append_bytes(bytes, (const char *)units, length * sizeof(uint16_t));
    free(units);
    text_append(bytes, "TypeLib");
    const uint16_t *parts = identity.version, version[] = {parts[0], parts[0], parts[2], parts[3], parts[1]};
    text_append_bytes(bytes, (const char *)version, sizeof version - (parts[1] ? 0 : sizeof(uint16_t)));
    if (identity.key.size)
        text_append_bytes(bytes, (const char *)identity.key.bytes, identity.key.size);
    text_append_bytes(bytes, "", bytes->length % 2);
}

/* A name-based UUID (RFC 4122, 4.3), in the byte order of a System.Guid. */
static void make_up_guid(const Type *type, uint8_t *result)
{
    static const char namespace[] = "\x69\xF9\xCB\xC9\xDA\x05\x11\xD1\x94\x08\x00\x00\xF8\x08\x34\x60";
    static const uint8_t order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    Text bytes = {0};
    text_append_bytes(&bytes, namespace, sizeof namespace - 1);
    describe_for_guid(type, &bytes);
    struct md5_ctx hash;
    uint8_t digest[MD5_DIGEST_SIZE];
    md5_init(&hash);
    md5_update(&hash, bytes.length, (const uint8_t *)bytes.bytes);
    md5_digest(&hash, sizeof digest, digest);
    free(bytes.bytes);
    digest[6] = (digest[6] & 0x0F) | 0x30;
    digest[8] = (digest[8] & 0x3F) | 0x80;
    for (size_t index = 0; index < sizeof order; index++)
        result[index] = digest[order[index]];
}

/* `result` is a System.Guid. */
static void get_guid(const Type *type, void *result)
{
    const Image *image = type->assembly->image;
    Token attribute = attribute_find(image, type->token, "System.Runtime.InteropServices", "GuidAttribute");
    if (!attribute) {
        make_up_guid(type, result);
        return;
    }
    Cursor cursor = cursor_of(attribute_arguments(image, attribute));
    Blob bytes = cursor_counted_bytes(&cursor);
    Error *error = thread_error();
    if (cursor.failed) {
        error_set_default(error, ERROR_CUSTOM_ATTRIBUTE_FORMAT);
        return;
    }
    Method *constructor = core_overload("System.Guid", ".ctor", core.string);
    String *text = string_from_utf8_bytes((const char *)bytes.bytes, bytes.size, error);
    if (text)
        invoke(constructor, (void *[]){result, &text}, NULL, error);
}

const InternalCall type_guid_calls[] = {
    RUNTIME_CALL("ReflectionInvocation_GetGuid", get_guid),
    END_OF_CALLS,
};
