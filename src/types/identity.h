/* types/identity.h: an assembly's name, version, culture and key, as it declares them or another refers to them. */
#pragma once

#include "metadata/image.h"

enum { IDENTITY_HAS_FULL_KEY = 0x1, IDENTITY_RETARGETABLE = 0x100 };

typedef struct {
    const char *name, *culture;
    uint16_t version[4]; /* Major first. */
    uint32_t flags;      /* ECMA-335 II.23.1.2. */
    Blob key;            /* A whole public key, or its token. */
} AssemblyIdentity;

/* Of an Assembly or AssemblyRef row. */
AssemblyIdentity identity_read(const Image *image, Token row);

static inline AssemblyIdentity identity_of_image(const Image *image)
{
    return identity_read(image, token_make(TABLE_ASSEMBLY, 1));
}

/* Whether `found` has the name and culture that are wanted, and that version or a later one. */
bool identity_satisfies(const AssemblyIdentity *found, const AssemblyIdentity *wanted);

/* "Name, Version=1.0.0.0, Culture=neutral, PublicKeyToken=null". The caller frees it. */
char *identity_format(const AssemblyIdentity *identity);
