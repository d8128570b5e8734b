/* metadata/tables.c: the layout of the tables (ECMA-335 II.24.2.6), and reading and searching them. */
#include "metadata/tables.h"

#include "base/check.h"
#include "metadata/cursor.h"

#include <string.h>

#define ATTRIBUTE_PARENTS                                                                                       \
    TABLE_METHOD_DEF, TABLE_FIELD, TABLE_TYPE_REF, TABLE_TYPE_DEF, TABLE_PARAM, TABLE_INTERFACE_IMPL,           \
        TABLE_MEMBER_REF, TABLE_MODULE, TABLE_SECURITY, TABLE_PROPERTY, TABLE_EVENT, TABLE_STANDALONE_SIG,      \
        TABLE_MODULE_REF, TABLE_TYPE_SPEC, TABLE_ASSEMBLY, TABLE_ASSEMBLY_REF, TABLE_FILE, TABLE_EXPORTED_TYPE, \
        TABLE_RESOURCE, TABLE_GENERIC_PARAM, TABLE_CONSTRAINT, TABLE_METHOD_SPEC

/* Each coded index: the bits of its tag, and the table that each tag selects. */
#define CODED_INDEXES(X)                                                                                              \
    X(TYPE, 2, TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_TYPE_SPEC)                                                       \
    X(HAS_CONSTANT, 2, TABLE_FIELD, TABLE_PARAM, TABLE_PROPERTY)                                                      \
    X(HAS_ATTRIBUTE, 5, ATTRIBUTE_PARENTS)                                                                            \
    X(HAS_MARSHAL, 1, TABLE_FIELD, TABLE_PARAM)                                                                       \
    X(HAS_SECURITY, 2, TABLE_TYPE_DEF, TABLE_METHOD_DEF, TABLE_ASSEMBLY)                                              \
    X(MEMBER_PARENT, 3, TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_MODULE_REF, TABLE_METHOD_DEF, TABLE_TYPE_SPEC)          \
    X(HAS_SEMANTICS, 1, TABLE_EVENT, TABLE_PROPERTY)                                                                  \
    X(METHOD, 1, TABLE_METHOD_DEF, TABLE_MEMBER_REF)                                                                  \
    X(FORWARDED, 1, TABLE_FIELD, TABLE_METHOD_DEF)                                                                    \
    X(IMPLEMENTATION, 2, TABLE_FILE, TABLE_ASSEMBLY_REF, TABLE_EXPORTED_TYPE)                                         \
    X(ATTRIBUTE_CONSTRUCTOR, 3, NO_TABLE, NO_TABLE, TABLE_METHOD_DEF, TABLE_MEMBER_REF)                               \
    X(RESOLUTION_SCOPE, 2, TABLE_MODULE, TABLE_MODULE_REF, TABLE_ASSEMBLY_REF, TABLE_TYPE_REF)                        \
    X(GENERIC_OWNER, 1, TABLE_TYPE_DEF, TABLE_METHOD_DEF)                                                             \
    X(HAS_DEBUG, 5, ATTRIBUTE_PARENTS, TABLE_DOCUMENT, TABLE_LOCAL_SCOPE, TABLE_LOCAL_VARIABLE, TABLE_LOCAL_CONSTANT, \
      TABLE_IMPORT_SCOPE)

/* What a column holds, where that is not a row of the table with that number. */
enum {
    NO_TABLE = TABLE_LIMIT - 1,
    HOLDS_U16,
    HOLDS_U32,
    HOLDS_STRING, /* The three heaps are in the order of their bits in the stream's header. */
    HOLDS_GUID,
    HOLDS_BLOB,
#define CODED_AS_ENUM(name, bits, ...) CODED_##name,
    CODED_INDEXES(CODED_AS_ENUM)
#undef CODED_AS_ENUM
        FIRST_CODED = HOLDS_BLOB + 1,
};

enum { GUID_SIZE = 16, PDB_ID_AND_ENTRY_SIZE = 24, HEAPS_EXTRA_WORD = 0x40 };

typedef struct {
    uint8_t tag_bits, table_count, tables[32];
} CodedIndex;

#define CODED_AS_ENTRY(name, bits, ...) {bits, sizeof((uint8_t[]){__VA_ARGS__}), {__VA_ARGS__}},
static const CodedIndex coded_indexes[] = {CODED_INDEXES(CODED_AS_ENTRY)};

typedef struct {
    bool starts_table;
    uint8_t value; /* The table's number, or what the column holds. */
} SchemaEntry;

#define TABLE_AS_ENTRY(name, number) {true, number},
#define COLUMN_AS_ENTRY(name, holds) {false, holds},
static const SchemaEntry schema[] = {METADATA_SCHEMA(TABLE_AS_ENTRY, COLUMN_AS_ENTRY)};

static uint8_t column_width(uint8_t holds, uint8_t wide_heaps, const uint32_t *row_counts)
{
    if (holds < TABLE_LIMIT)
        return row_counts[holds] > UINT16_MAX ? 4 : 2;
    if (holds <= HOLDS_U32)
        return holds == HOLDS_U32 ? 4 : 2;
    if (holds <= HOLDS_BLOB)
        return wide_heaps >> (holds - HOLDS_STRING) & 1 ? 4 : 2;
    const CodedIndex *coded = &coded_indexes[holds - FIRST_CODED];
    for (uint8_t tag = 0; tag < coded->table_count; tag++)
        if (row_counts[coded->tables[tag]] >> (16 - coded->tag_bits))
            return 4;
    return 2;
}

static void lay_out_columns(Image *image, uint8_t wide_heaps, const uint32_t *row_counts)
{
    ColumnLayout *column = image->columns;
    uint8_t table = 0;
    for (const SchemaEntry *entry = schema; entry < schema + COUNT_OF(schema); entry++) {
        if (entry->starts_table) {
            table = entry->value;
            continue;
        }
        uint8_t width = column_width(entry->value, wide_heaps, row_counts);
        *column++ = (ColumnLayout){table, (uint8_t)image->tables[table].row_size, width, entry->value};
        image->tables[table].row_size += width;
    }
}

void tables_lay_out_wide(Image *image)
{
    uint32_t row_counts[TABLE_LIMIT];
    memset(row_counts, 0xFF, sizeof row_counts);
    lay_out_columns(image, UINT8_MAX, row_counts);
}

bool tables_holds_tokens(ColumnLayout column)
{
    return column.holds < TABLE_LIMIT || column.holds >= FIRST_CODED;
}

static void read_row_counts(Cursor *cursor, uint64_t present, uint32_t *row_counts)
{
    for (int table = 0; table < TABLE_LIMIT; table++)
        if (present >> table & 1)
            row_counts[table] = cursor_u32(cursor);
}

/* A PDB's columns name rows of its assembly's tables, whose sizes it lists in a stream of its own. */
static void read_assembly_row_counts(const Image *image, uint32_t *row_counts)
{
    Cursor cursor = cursor_at(image->pdb, PDB_ID_AND_ENTRY_SIZE);
    read_row_counts(&cursor, cursor_u64(&cursor), row_counts);
}

const char *tables_locate(Image *image, Blob stream)
{
    Cursor cursor = cursor_at(stream, sizeof(uint32_t));
    image->schema_major = cursor_u8(&cursor);
    image->schema_minor = cursor_u8(&cursor);
    uint8_t wide_heaps = (uint8_t)cursor_u16(&cursor);
    uint64_t present = cursor_u64(&cursor);
    image->sorted_tables = cursor_u64(&cursor);

    uint32_t row_counts[TABLE_LIMIT] = {0};
    read_assembly_row_counts(image, row_counts);
    read_row_counts(&cursor, present, row_counts);
    if (wide_heaps & HEAPS_EXTRA_WORD)
        cursor_u32(&cursor);
    lay_out_columns(image, wide_heaps, row_counts);

    for (int number = 0; number < TABLE_LIMIT; number++) {
        TableLayout *table = &image->tables[number];
        if (!(present >> number & 1) || !row_counts[number])
            continue;
        if (!table->row_size)
            return "it has a metadata table that is not supported";
        if (row_counts[number] >= token_row(UINT32_MAX))
            return "a metadata table has too many rows";
        table->row_count = row_counts[number];
        table->rows = cursor_bytes(&cursor, (size_t)table->row_count * table->row_size).bytes;
    }
    return cursor.failed ? "its metadata tables are cut short" : NULL;
}

/* `index` counts from 0, and is within the table. */
static inline uint32_t read_cell(const Image *image, ColumnLayout column, uint32_t index)
{
    const TableLayout *table = &image->tables[column.table];
    const uint8_t *cell = table->rows + (size_t)index * table->row_size + column.offset;
    uint32_t value = 0;
    if (column.width == 2)
        memcpy(&value, cell, 2);
    else
        memcpy(&value, cell, 4);
    return value;
}

Token image_true_row(const Image *image, Token row)
{
    return image->builder && token_row(row) >= FIRST_ALIAS_ROW ? builder_true_row(image, row) : row;
}

/* Aliases stand for ascending rows. */
uint32_t image_index_in(const Image *image, TokenRange range, Token row)
{
    if (range_contains(range, row))
        return row - range.first;
    uint32_t count = range_count(range), low = 0, high = image->builder ? count : 0;
    row = image_true_row(image, row);
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        Token found = image_true_row(image, range.first + middle);
        if (found == row)
            return middle;
        if (found < row)
            low = middle + 1;
        else
            high = middle;
    }
    return count;
}

/* Kept apart, so that the usual path needs no frame. */
__attribute__((cold, noinline)) static uint32_t number_of_alias(const Image *image, Token row, Column column)
{
    Token true_row = image_true_row(image, row);
    return true_row == row ? 0 : image_number(image, true_row, column);
}

uint32_t image_number(const Image *image, Token row, Column column)
{
    const ColumnLayout *layout = &image->columns[column];
    uint32_t index = row - token_make(layout->table, 1);
    if (index >= image->tables[layout->table].row_count)
        return number_of_alias(image, row, column);
    return read_cell(image, *layout, index);
}

const char *image_string(const Image *image, Token row, Column column)
{
    uint32_t offset = image_number(image, row, column);
    return offset && offset < image->strings.size ? (const char *)image->strings.bytes + offset : "";
}

Blob image_blob_at(const Image *image, uint32_t offset)
{
    Cursor cursor = cursor_at(image->blobs, offset);
    return cursor_bytes(&cursor, offset ? cursor_compressed(&cursor) : 0);
}

Blob image_blob(const Image *image, Token row, Column column)
{
    return image_blob_at(image, image_number(image, row, column));
}

Blob image_guid(const Image *image, Token row, Column column)
{
    uint32_t index = image_number(image, row, column) - 1;
    Cursor cursor = cursor_at(image->guids, (size_t)index * GUID_SIZE);
    return cursor_bytes(&cursor, GUID_SIZE);
}

bool image_user_string(const Image *image, Token token, Blob *utf16)
{
    Cursor cursor = cursor_at(image->user_strings, token_row(token));
    *utf16 = cursor_counted_bytes(&cursor);
    utf16->size &= ~(size_t)1; /* A last, odd byte holds a flag. */
    return token_table(token) == TABLE_USER_STRING && !cursor.failed;
}

Token image_token(const Image *image, Token row, Column column)
{
    uint32_t value = image_number(image, row, column), table = image->columns[column].holds;
    if (table >= FIRST_CODED) {
        const CodedIndex *coded = &coded_indexes[table - FIRST_CODED];
        uint32_t tag = value & ((1U << coded->tag_bits) - 1);
        table = tag < coded->table_count ? coded->tables[tag] : NO_TABLE;
        value >>= coded->tag_bits;
    }
    return value && value == token_row(value) && table < NO_TABLE ? token_make(table, value) : 0;
}

uint32_t tables_encode(ColumnLayout column, Token token)
{
    if (column.holds < FIRST_CODED)
        return token_table(token) == column.holds ? token_row(token) : 0;
    const CodedIndex *coded = &coded_indexes[column.holds - FIRST_CODED];
    for (uint32_t tag = 0; tag < coded->table_count; tag++)
        if (coded->tables[tag] == token_table(token))
            return token_row(token) << coded->tag_bits | tag;
    return 0;
}

/* The number of leading cells of an ascending column that are less than `value`. */
static uint32_t count_below(const Image *image, ColumnLayout column, uint32_t value)
{
    uint32_t low = 0, count = image->tables[column.table].row_count;
    /* The comparisons cannot be predicted, so none is a branch. */
    for (; count > 1; count -= count / 2)
        low += read_cell(image, column, low + count / 2 - 1) < value ? count / 2 : 0;
    return low + (count && read_cell(image, column, low) < value);
}

TokenRange image_list(const Image *image, Token owner, Column column)
{
    uint32_t table = image->columns[column].holds, limit = image_row_count(image, table) + 1;
    if (image->builder)
        return builder_group(image, column, owner, table);
    uint32_t first = image_number(image, owner, column);
    uint32_t end = image_has(image, owner + 1) ? image_number(image, owner + 1, column) : limit;
    if (!first || first > end || end > limit)
        first = end = limit;
    return (TokenRange){token_make(table, first), token_make(table, end)};
}

Token image_list_owner(const Image *image, Token member, Column column)
{
    ColumnLayout layout = image->columns[column];
    if (image->builder)
        return token_table(member) == layout.holds ? builder_list_owner(image, member) : 0;
    Token owner = token_make(layout.table, count_below(image, layout, token_row(member) + 1));
    return range_contains(image_list(image, owner, column), member) ? owner : 0;
}

TokenRange image_find_all(const Image *image, Column column, Token key)
{
    ColumnLayout layout = image->columns[column];
    if (image->builder)
        return builder_group(image, column, key, layout.table);
    uint32_t value = tables_encode(layout, key), count = value ? image->tables[layout.table].row_count : 0, first = 0;
    if (image->sorted_tables >> layout.table & 1)
        first = count_below(image, layout, value);
    else
        while (first < count && read_cell(image, layout, first) != value)
            first++;
    uint32_t end = first;
    while (end < count && read_cell(image, layout, end) == value)
        end++;
    return (TokenRange){token_make(layout.table, first + 1), token_make(layout.table, end + 1)};
}

Token image_parameter(const Image *image, Token method, uint32_t sequence)
{
    TokenRange rows = image_list(image, method, METHOD_DEF_PARAMS);
    for (Token row = rows.first; row < rows.end; row++)
        if (image_number(image, row, PARAM_SEQUENCE) == sequence)
            return row;
    return 0;
}

Token image_find(const Image *image, Column column, Token key)
{
    TokenRange rows = image_find_all(image, column, key);
    return range_count(rows) ? image_true_row(image, rows.first) : 0;
}
