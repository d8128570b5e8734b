/* metadata/image.h: an assembly's or a portable PDB's file, its tables and its heaps (ECMA-335 II.24, II.25).
 *
 * I1  Opening checks that the headers, tables and heaps lie within the file. It reads no rows.
 * I2  Every reader accepts any argument. A token of another table than the column's, a row past the end or an offset
 *     outside a heap reads as 0, "" or an empty blob. Use image_has() where that must be told from a real value.
 * I3  Any thread may read an Image. One from a file never changes, and an emitted one only grows (metadata/builder.h).
 * I4  In an emitted image, rows that belong together need not be consecutive. Their range then consists of aliases,
 *     which every reader accepts. Pass a row of a range through image_true_row() before keeping or comparing it. */
#pragma once

#include "base/error.h"
#include "metadata/schema.h"
#include "metadata/token.h"

/* Consecutive rows of one table: for (Token token = range.first; token < range.end; token++). */
typedef struct {
    Token first, end;
} TokenRange;

typedef struct {
    uint8_t table, offset, width, holds;
} ColumnLayout;

typedef struct {
    const uint8_t *rows;
    uint32_t row_count, row_size;
} TableLayout;

typedef struct Image {
    char *path;
    Blob file;
    bool is_mapped; /* Else `file` is on the C heap. */

    /* Only in a PE file. */
    Blob sections, resources, debug_directory;
    uint16_t machine;
    bool is_64_bit, is_ready_to_run;
    uint32_t runtime_flags; /* ECMA-335 II.25.3.3.1. */
    Token entry_point;

    Blob metadata, version; /* The whole of the metadata, and its version text. */
    Blob strings, blobs, user_strings, guids, pdb;
    uint8_t schema_major, schema_minor;
    uint64_t sorted_tables;
    TableLayout tables[TABLE_LIMIT];
    ColumnLayout columns[COLUMN_COUNT];

    struct ImageBuilder *builder; /* Only in an emitted image. */
} Image;

/* A file that cannot be read is ERROR_FILE_NOT_FOUND or ERROR_FILE_LOAD, and a malformed one ERROR_BAD_IMAGE. The
 * path is the error's subject. A file is a PE file, or bare metadata as a portable PDB is. */
Image *image_open(const char *path, Error *error);
Image *image_from_bytes(Blob bytes, const char *path, Error *error); /* Copies the bytes. */
void image_close(Image *image);

/* Sets ERROR_BAD_IMAGE, naming the file and what is wrong in it. Returns false. */
bool image_malformed(const Image *image, const char *what, Error *error);

/* From a relative virtual address to the end of its section; empty if it is in none. */
Blob image_at(const Image *image, uint32_t rva);

static inline uint32_t image_row_count(const Image *image, uint32_t table)
{
    return table < TABLE_LIMIT ? image->tables[table].row_count : 0;
}

static inline bool image_has(const Image *image, Token token)
{
    return token_row(token) - 1 < image_row_count(image, token_table(token));
}

static inline TokenRange image_rows(const Image *image, uint32_t table)
{
    return (TokenRange){token_make(table, 1), token_make(table, 1) + image_row_count(image, table)};
}

static inline uint32_t range_count(TokenRange range)
{
    return range.end - range.first;
}

static inline bool range_contains(TokenRange range, Token token)
{
    return token - range.first < range_count(range);
}

Token image_true_row(const Image *image, Token row);
uint32_t image_index_in(const Image *image, TokenRange range, Token row); /* range_count() if it is not there. */

/* One cell. */
uint32_t image_number(const Image *image, Token row, Column column);
const char *image_string(const Image *image, Token row, Column column);
Blob image_blob(const Image *image, Token row, Column column);
Blob image_guid(const Image *image, Token row, Column column);
Token image_token(const Image *image, Token row, Column column); /* 0 if it names no row. */

Blob image_blob_at(const Image *image, uint32_t offset);
bool image_user_string(const Image *image, Token token, Blob *utf16);

/* The run of rows that a list column, such as TYPE_DEF_METHODS, gives to `owner`; and the reverse, or 0. */
TokenRange image_list(const Image *image, Token owner, Column column);
Token image_list_owner(const Image *image, Token member, Column column);

/* The Param row of a MethodDef, or 0. The result is number 0. */
Token image_parameter(const Image *image, Token method, uint32_t sequence);

/* The rows whose `column` names `key`. The column is the one that its table is sorted or grouped by. */
TokenRange image_find_all(const Image *image, Column column, Token key);
Token image_find(const Image *image, Column column, Token key); /* The first of them, or 0. */

/* The row of the manifest resource of that name, or 0; and the bytes of one that lies in this file. */
Token image_find_resource(const Image *image, const char *name);
bool image_resource_data(const Image *image, Token resource, Blob *data, Error *error);
