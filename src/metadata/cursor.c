#include "metadata/cursor.h"

#include "metadata/schema.h"

#include <string.h>

Blob cursor_bytes(Cursor *cursor, size_t size)
{
    if (size > cursor_remaining(cursor))
        size = cursor_fail(cursor);
    Blob bytes = {cursor->next, size};
    cursor->next += size;
    return bytes;
}

static uint64_t read_little_endian(Cursor *cursor, size_t size)
{
    uint64_t value = 0;
    Blob bytes = cursor_bytes(cursor, size);
    if (bytes.size)
        memcpy(&value, bytes.bytes, size);
    return value;
}

uint16_t cursor_u16(Cursor *cursor)
{
    return (uint16_t)read_little_endian(cursor, sizeof(uint16_t));
}

uint32_t cursor_u32(Cursor *cursor)
{
    return (uint32_t)read_little_endian(cursor, sizeof(uint32_t));
}

uint64_t cursor_u64(Cursor *cursor)
{
    return read_little_endian(cursor, sizeof(uint64_t));
}

/* Big-endian: 0xxxxxxx, or 10xxxxxx and one more byte, or 110xxxxx and three more. */
uint32_t cursor_compressed(Cursor *cursor)
{
    uint32_t value = cursor_u8(cursor);
    if (value < 0x80)
        return value;
    if (value >= 0xE0)
        return cursor_fail(cursor);
    int more = value < 0xC0 ? 1 : 3;
    for (value &= 0x3F; more; more--)
        value = value << 8 | cursor_u8(cursor);
    return cursor->failed ? 0 : value;
}

/* The value is rotated left within its 7, 14 or 29 bits, so that its sign is the lowest. */
int32_t cursor_compressed_signed(Cursor *cursor)
{
    uint8_t first = cursor_peek(cursor);
    int bits = first < 0x80 ? 7 : first < 0xC0 ? 14 : 29;
    uint32_t rotated = cursor_compressed(cursor);
    return (int32_t)(rotated >> 1) - (int32_t)((rotated & 1) << (bits - 1));
}

uint32_t cursor_count(Cursor *cursor)
{
    uint32_t count = cursor_compressed(cursor);
    return count <= cursor_remaining(cursor) ? count : cursor_fail(cursor);
}

Blob cursor_counted_bytes(Cursor *cursor)
{
    return cursor_bytes(cursor, cursor_compressed(cursor));
}

Token cursor_type_token(Cursor *cursor)
{
    static const uint8_t tables[] = {TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_TYPE_SPEC};
    uint32_t coded = cursor_compressed(cursor), tag = coded & 3, row = coded >> 2;
    return tag < sizeof tables && row && row == token_row(row) ? token_make(tables[tag], row) : cursor_fail(cursor);
}
