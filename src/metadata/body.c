#include "metadata/body.h"

#include "metadata/cursor.h"
#include "metadata/image.h"

enum { FORMAT_MASK = 0x3, FORMAT_TINY = 0x2, FORMAT_FAT = 0x3, HAS_SECTIONS = 0x8, ZEROES_LOCALS = 0x10 };
enum { TINY_MAX_STACK = 8, FAT_HEADER_WORDS = 3 };
enum { SECTION_CLAUSES = 0x1, SECTION_MORE = 0x80 };

static void read_span(Cursor *cursor, bool is_fat, size_t code_size, uint32_t *start, uint32_t *end)
{
    *start = is_fat ? cursor_u32(cursor) : cursor_u16(cursor);
    uint32_t length = is_fat ? cursor_u32(cursor) : cursor_u8(cursor);
    if (*start >= code_size || length > code_size - *start)
        cursor_fail(cursor);
    *end = *start + length;
}

/* Clause ::= Flags TryOffset TryLength HandlerOffset HandlerLength (ClassToken | FilterOffset) */
static BodyClause read_clause(Cursor *cursor, bool is_fat, size_t code_size)
{
    uint32_t kind = is_fat ? cursor_u32(cursor) : cursor_u16(cursor);
    BodyClause clause = {.kind = (ClauseKind)kind};
    read_span(cursor, is_fat, code_size, &clause.try_start, &clause.try_end);
    read_span(cursor, is_fat, code_size, &clause.handler_start, &clause.handler_end);
    uint32_t operand = cursor_u32(cursor);
    if (kind == CLAUSE_CATCH)
        clause.catch_type = operand;
    else if (kind == CLAUSE_FILTER && operand < code_size)
        clause.filter_start = operand;
    else if (kind != CLAUSE_FINALLY && kind != CLAUSE_FAULT)
        cursor_fail(cursor);
    return clause;
}

bool body_read_clauses(Blob data, bool is_fat, Arena *arena, MethodBody *body)
{
    Cursor cursor = cursor_of(data);
    body->clause_count = (uint32_t)(data.size / (is_fat ? FAT_CLAUSE_SIZE : SMALL_CLAUSE_SIZE));
    body->clauses = ARENA_ARRAY(arena, BodyClause, body->clause_count);
    for (uint32_t index = 0; index < body->clause_count; index++)
        body->clauses[index] = read_clause(&cursor, is_fat, body->code.size);
    return !cursor.failed;
}

/* Sections follow the code, each on a four-byte boundary. As on CoreCLR, only the first with clauses counts. */
static bool read_sections(Cursor *cursor, const uint8_t *header, Arena *arena, MethodBody *body)
{
    for (;;) {
        cursor_bytes(cursor, (size_t)(header - cursor->next) & 3);
        uint32_t word = cursor_u32(cursor), size = word & SECTION_FAT ? word >> 8 : (uint8_t)(word >> 8);
        Blob data = cursor_bytes(cursor, size > SECTION_HEADER_SIZE ? size - SECTION_HEADER_SIZE : 0);
        if (cursor->failed)
            return false;
        if (word & SECTION_CLAUSES)
            return body_read_clauses(data, word & SECTION_FAT, arena, body);
        if (!(word & SECTION_MORE))
            return true;
    }
}

static bool read_fat(Cursor *cursor, Arena *arena, MethodBody *body)
{
    const uint8_t *header = cursor->next;
    uint16_t flags = cursor_u16(cursor);
    body->max_stack = cursor_u16(cursor);
    uint32_t code_size = cursor_u32(cursor);
    body->locals = cursor_u32(cursor);
    body->zeroes_locals = flags & ZEROES_LOCALS;
    body->code = cursor_bytes(cursor, code_size);
    if ((flags & FORMAT_MASK) != FORMAT_FAT || flags >> 12 != FAT_HEADER_WORDS || cursor->failed)
        return false;
    return !(flags & HAS_SECTIONS) || read_sections(cursor, header, arena, body);
}

static bool read_tiny(Cursor *cursor, MethodBody *body)
{
    body->max_stack = TINY_MAX_STACK;
    body->code = cursor_bytes(cursor, cursor_u8(cursor) >> 2);
    return !cursor->failed;
}

bool body_read(const Image *image, uint32_t rva, Arena *arena, MethodBody *body, Error *error)
{
    *body = (MethodBody){0};
    Cursor cursor = cursor_of(image_at(image, rva));
    bool is_tiny = (cursor_peek(&cursor) & FORMAT_MASK) == FORMAT_TINY;
    if (is_tiny ? read_tiny(&cursor, body) : read_fat(&cursor, arena, body))
        return true;
    return image_malformed(image, "a method's body is damaged", error);
}

void body_write(const MethodBody *body, Text *bytes)
{
    uint32_t flags = FORMAT_FAT | (body->clause_count ? HAS_SECTIONS : 0) | (body->zeroes_locals ? ZEROES_LOCALS : 0);
    uint32_t max_stack = body->max_stack < UINT16_MAX ? body->max_stack : UINT16_MAX;
    uint32_t header[] = {flags | FAT_HEADER_WORDS << 12 | max_stack << 16, (uint32_t)body->code.size, body->locals};
    text_append_bytes(bytes, (const char *)header, sizeof header);
    text_append_bytes(bytes, (const char *)body->code.bytes, body->code.size);
    if (!body->clause_count)
        return;
    text_append_bytes(bytes, "\0\0\0", -bytes->length & 3);
    uint32_t section =
        SECTION_CLAUSES | SECTION_FAT | (SECTION_HEADER_SIZE + body->clause_count * FAT_CLAUSE_SIZE) << 8;
    text_append_bytes(bytes, (const char *)&section, sizeof section);
    for (const BodyClause *clause = body->clauses; clause < body->clauses + body->clause_count; clause++) {
        uint32_t words[] = {clause->kind,
                            clause->try_start,
                            clause->try_end - clause->try_start,
                            clause->handler_start,
                            clause->handler_end - clause->handler_start,
                            clause->kind == CLAUSE_FILTER ? clause->filter_start : clause->catch_type};
        text_append_bytes(bytes, (const char *)words, sizeof words);
    }
}
