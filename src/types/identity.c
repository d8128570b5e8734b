#include "types/identity.h"

#include "base/check.h"
#include "base/text.h"

#include <nettle/sha1.h>
#include <string.h>

enum { KEY_TOKEN_SIZE = 8 };

_Static_assert(ASSEMBLY_CULTURE - ASSEMBLY_MAJOR == ASSEMBLY_REF_CULTURE - ASSEMBLY_REF_MAJOR,
               "the two tables share a run of columns");

AssemblyIdentity identity_read(const Image *image, Token row)
{
    bool is_reference = token_table(row) == TABLE_ASSEMBLY_REF;
    int shift = is_reference ? ASSEMBLY_REF_MAJOR - ASSEMBLY_MAJOR : 0;
    AssemblyIdentity identity = {
        .name = image_string(image, row, ASSEMBLY_NAME + shift),
        .culture = image_string(image, row, ASSEMBLY_CULTURE + shift),
        .flags = image_number(image, row, ASSEMBLY_FLAGS + shift),
        .key = image_blob(image, row, ASSEMBLY_PUBLIC_KEY + shift),
    };
    for (size_t part = 0; part < COUNT_OF(identity.version); part++)
        identity.version[part] = (uint16_t)image_number(image, row, ASSEMBLY_MAJOR + shift + part);
    if (!is_reference && identity.key.size)
        identity.flags |= IDENTITY_HAS_FULL_KEY;
    return identity;
}

bool identity_satisfies(const AssemblyIdentity *found, const AssemblyIdentity *wanted)
{
    if (strcasecmp(found->name, wanted->name) != 0 || strcasecmp(found->culture, wanted->culture) != 0)
        return false;
    for (size_t part = 0; part < COUNT_OF(found->version); part++)
        if (wanted->version[part] != UINT16_MAX && found->version[part] != wanted->version[part])
            return found->version[part] > wanted->version[part];
    return true;
}

static void append_name(Text *text, const char *name)
{
    size_t length = strlen(name);
    const char *quote = strpbrk(name, "\"'") || (length && (*name == ' ' || name[length - 1] == ' ')) ? "\"" : "";
    text_append(text, quote);
    for (; *name; name++)
        text_format(text, strchr("\\,=\"'", *name) ? "\\%c" : "%c", *name);
    text_append(text, quote);
}

/* A key's token is the end of its SHA-1 hash, reversed (ECMA-335 II.6.3). */
static void append_key_token(Text *text, const AssemblyIdentity *identity)
{
    if (!identity->key.size) {
        text_append(text, "null");
    } else if (identity->flags & IDENTITY_HAS_FULL_KEY) {
        uint8_t digest[SHA1_DIGEST_SIZE];
        struct sha1_ctx hash;
        sha1_init(&hash);
        sha1_update(&hash, identity->key.size, identity->key.bytes);
        sha1_digest(&hash, sizeof digest, digest);
        for (size_t index = 1; index <= KEY_TOKEN_SIZE; index++)
            text_format(text, "%02x", digest[sizeof digest - index]);
    } else {
        for (size_t index = 0; index < identity->key.size; index++)
            text_format(text, "%02x", identity->key.bytes[index]);
    }
}

char *identity_format(const AssemblyIdentity *identity)
{
    Text text = {0};
    append_name(&text, identity->name);
    /* A part that a request leaves out is all ones, as are those after it. */
    for (size_t part = 0; part < COUNT_OF(identity->version) && identity->version[part] != UINT16_MAX; part++)
        text_format(&text, "%s%u", part ? "." : ", Version=", identity->version[part]);
    text_format(&text, ", Culture=%s, PublicKeyToken=", *identity->culture ? identity->culture : "neutral");
    append_key_token(&text, identity);
    if (identity->flags & IDENTITY_RETARGETABLE)
        text_append(&text, ", Retargetable=Yes");
    return text_take(&text);
}
