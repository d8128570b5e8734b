/* metadata/token.h: a metadata token is a table number and a row, counted from 1 (ECMA-335 II.22). */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint32_t Token;

/* Bytes inside a mapped image. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
} Blob;

static inline uint32_t token_table(Token token)
{
    return token >> 24;
}

static inline uint32_t token_row(Token token)
{
    return token & 0xFFFFFF;
}

static inline Token token_make(uint32_t table, uint32_t row)
{
    return table << 24 | row;
}
