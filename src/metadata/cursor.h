/* metadata/cursor.h: reading a blob from front to back (ECMA-335 II.23.2).
 *
 * A read that is malformed or passes the end gives zero and sets `failed`, as does every later one. So a caller may
 * read a whole record and test once, but must test before it trusts a count. */
#pragma once

#include "metadata/token.h"

#include <stdbool.h>

typedef struct {
    const uint8_t *next, *end;
    bool failed;
} Cursor;

static inline Cursor cursor_of(Blob blob)
{
    return (Cursor){.next = blob.bytes, .end = blob.bytes + blob.size};
}

static inline size_t cursor_remaining(const Cursor *cursor)
{
    return (size_t)(cursor->end - cursor->next);
}

static inline Blob cursor_rest(const Cursor *cursor)
{
    return (Blob){cursor->next, cursor_remaining(cursor)};
}

/* Returns 0, so that a reader can end with it. */
static inline uint32_t cursor_fail(Cursor *cursor)
{
    cursor->next = cursor->end;
    cursor->failed = true;
    return 0;
}

/* Zero at the end, without failing. */
static inline uint8_t cursor_peek(const Cursor *cursor)
{
    return cursor->next < cursor->end ? *cursor->next : 0;
}

static inline uint8_t cursor_u8(Cursor *cursor)
{
    return cursor->next < cursor->end ? *cursor->next++ : (uint8_t)cursor_fail(cursor);
}

/* Little-endian. */
uint16_t cursor_u16(Cursor *cursor);
uint32_t cursor_u32(Cursor *cursor);
uint64_t cursor_u64(Cursor *cursor);

Blob cursor_bytes(Cursor *cursor, size_t size);
Blob cursor_counted_bytes(Cursor *cursor); /* A compressed length, then that many bytes. */

uint32_t cursor_compressed(Cursor *cursor);
int32_t cursor_compressed_signed(Cursor *cursor);

/* A compressed count of items that take at least a byte each. One larger than what remains fails. */
uint32_t cursor_count(Cursor *cursor);

/* A TypeDef, TypeRef or TypeSpec, as signatures encode them. */
Token cursor_type_token(Cursor *cursor);

/* The part of `blob` from `offset`; a failed cursor if that is past its end. */
static inline Cursor cursor_at(Blob blob, size_t offset)
{
    bool is_past = offset > blob.size;
    return (Cursor){blob.bytes + (is_past ? blob.size : offset), blob.bytes + blob.size, is_past};
}
