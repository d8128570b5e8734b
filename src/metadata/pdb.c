/* metadata/pdb.c: the Portable PDB format, version 1.0, and the debug directory that leads to it. */
#include "metadata/pdb.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { ENTRY_SIZE = 28, ENTRY_CODE_VIEW = 2, ENTRY_EMBEDDED = 17 };
enum { CODE_VIEW_MAGIC = 0x53445352, EMBEDDED_MAGIC = 0x4244504D, GUID_SIZE = 16 };
enum { DEFLATE_BEST_RATIO = 1032, LONGEST_DOCUMENT_NAME = 1 << 16 };

typedef struct {
    uint32_t stamp;
    Cursor data;
} DebugEntry;

/* Entry ::= Characteristics Stamp Version Type Size RVA FileOffset */
static bool find_entry(const Image *assembly, uint32_t type, uint32_t magic, DebugEntry *entry)
{
    for (size_t start = 0; start + ENTRY_SIZE <= assembly->debug_directory.size; start += ENTRY_SIZE) {
        Cursor cursor = cursor_at(assembly->debug_directory, start + sizeof(uint32_t));
        entry->stamp = cursor_u32(&cursor);
        cursor_u32(&cursor);
        uint32_t entry_type = cursor_u32(&cursor), size = cursor_u32(&cursor);
        cursor_u32(&cursor);
        Cursor data = cursor_at(assembly->file, cursor_u32(&cursor));
        entry->data = cursor_of(cursor_bytes(&data, size));
        if (entry_type == type && cursor_u32(&entry->data) == magic)
            return true;
    }
    return false;
}

/* Deflated ::= Size RawDeflate. Returns NULL if it is malformed. The caller frees it. */
static uint8_t *inflate_whole(Cursor data, uint32_t *size)
{
    *size = cursor_u32(&data);
    z_stream stream = {.next_in = (Bytef *)data.next, .avail_in = (uInt)cursor_remaining(&data), .avail_out = *size};
    if (!*size || *size / DEFLATE_BEST_RATIO > stream.avail_in || inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return NULL;
    uint8_t *bytes = stream.next_out = memory_allocate(*size);
    bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && !stream.avail_out;
    inflateEnd(&stream);
    if (is_whole)
        return bytes;
    free(bytes);
    return NULL;
}

/* Embedded ::= Magic Deflated */
static Image *open_embedded(const Image *assembly, Cursor data, Error *error)
{
    uint32_t size;
    uint8_t *bytes = inflate_whole(data, &size);
    Image *pdb = bytes ? image_from_bytes((Blob){bytes, size}, assembly->path, error) : NULL;
    free(bytes);
    return pdb;
}

/* A PDB's id is the GUID and the stamp of its assembly's CodeView entry. */
static Image *open_matching(const char *path, Blob guid, uint32_t stamp, Error *error)
{
    Image *pdb = image_open(path, error);
    if (!pdb)
        return NULL;
    Cursor id = cursor_of(pdb->pdb);
    Blob own_guid = cursor_bytes(&id, GUID_SIZE);
    if (cursor_u32(&id) == stamp && !id.failed && !memcmp(own_guid.bytes, guid.bytes, GUID_SIZE))
        return pdb;
    image_close(pdb);
    return NULL;
}

/* CodeView ::= Magic GUID Age Path. The path is as the compiler wrote it, perhaps on Windows. */
static Image *open_separate(const Image *assembly, DebugEntry entry, Error *error)
{
    Blob guid = cursor_bytes(&entry.data, GUID_SIZE);
    cursor_u32(&entry.data);
    if (entry.data.failed)
        return NULL;
    char *recorded = text_printf("%.*s", (int)cursor_remaining(&entry.data), (const char *)entry.data.next);
    const char *name = recorded + strlen(recorded), *slash = strrchr(assembly->path, '/');
    while (name > recorded && name[-1] != '/' && name[-1] != '\\')
        name--;
    char *beside = text_printf("%.*s%s", slash ? (int)(slash + 1 - assembly->path) : 0, assembly->path, name);
    Image *pdb = open_matching(beside, guid, entry.stamp, error);
    if (!pdb)
        pdb = open_matching(recorded, guid, entry.stamp, error);
    free(beside);
    free(recorded);
    return pdb;
}

Image *pdb_open(const Image *assembly)
{
    Error ignored = {0};
    DebugEntry entry;
    Image *pdb = NULL;
    if (find_entry(assembly, ENTRY_EMBEDDED, EMBEDDED_MAGIC, &entry))
        pdb = open_embedded(assembly, entry.data, &ignored);
    else if (find_entry(assembly, ENTRY_CODE_VIEW, CODE_VIEW_MAGIC, &entry))
        pdb = open_separate(assembly, entry, &ignored);
    error_clear(&ignored);
    return pdb;
}

static Token read_document(Cursor *cursor)
{
    return token_make(TABLE_DOCUMENT, token_row(cursor_compressed(cursor)));
}

/* Points ::= LocalSignature [InitialDocument] (Point | HiddenPoint | 0 Document)* */
SequencePointReader pdb_read_points(const Image *pdb, Token method)
{
    Token row = token_table(method) == TABLE_METHOD_DEF ? token_make(TABLE_METHOD_DEBUG, token_row(method)) : 0;
    SequencePointReader reader = {.cursor = cursor_of(image_blob(pdb, row, METHOD_DEBUG_SEQUENCE_POINTS))};
    cursor_compressed(&reader.cursor);
    reader.point.document = image_token(pdb, row, METHOD_DEBUG_DOCUMENT);
    if (!reader.point.document)
        reader.point.document = read_document(&reader.cursor);
    return reader;
}

static uint32_t read_number(Cursor *cursor, bool is_signed)
{
    return is_signed ? (uint32_t)cursor_compressed_signed(cursor) : cursor_compressed(cursor);
}

/* Point ::= OffsetStep Lines Columns LineStep ColumnStep. A hidden one spans nothing, and ends after Columns. */
bool pdb_next_point(SequencePointReader *reader)
{
    Cursor *cursor = &reader->cursor;
    SequencePoint *point = &reader->point;
    uint32_t step;
    while (!(step = cursor_compressed(cursor)) && reader->has_begun && !cursor->failed)
        point->document = read_document(cursor);
    reader->has_begun = true;
    *point = (SequencePoint){.offset = point->offset + step, .document = point->document};

    uint32_t lines = cursor_compressed(cursor), columns = read_number(cursor, lines != 0);
    if (lines || columns) {
        bool is_relative = reader->last_line != 0;
        point->line = reader->last_line += read_number(cursor, is_relative);
        point->column = reader->last_column += read_number(cursor, is_relative);
        point->end_line = point->line + lines;
        point->end_column = point->column + columns;
    }
    return !cursor->failed;
}

bool pdb_find_point(const Image *pdb, Token method, uint32_t offset, SequencePoint *point)
{
    *point = (SequencePoint){0};
    SequencePointReader reader = pdb_read_points(pdb, method);
    while (pdb_next_point(&reader) && reader.point.offset <= offset)
        if (reader.point.line)
            *point = reader.point;
    return point->line != 0;
}

/* Name ::= Separator Part+, each part an offset into the blob heap. */
char *pdb_document_name(const Image *pdb, Token document)
{
    Text name = {0};
    Cursor cursor = cursor_of(image_blob(pdb, document, DOCUMENT_NAME));
    char separator = (char)cursor_u8(&cursor);
    while (cursor_remaining(&cursor) && name.length < LONGEST_DOCUMENT_NAME) {
        Blob part = image_blob_at(pdb, cursor_compressed(&cursor));
        if (part.size)
            text_append_bytes(&name, (const char *)part.bytes, part.size);
        if (separator && cursor_remaining(&cursor))
            text_append_bytes(&name, &separator, 1);
    }
    return text_take(&name);
}

const char *pdb_local_name(const Image *pdb, Token method, uint32_t index, uint32_t offset)
{
    TokenRange scopes = image_find_all(pdb, LOCAL_SCOPE_METHOD, method);
    for (Token scope = scopes.first; scope < scopes.end; scope++) {
        if (offset - image_number(pdb, scope, LOCAL_SCOPE_START) >= image_number(pdb, scope, LOCAL_SCOPE_LENGTH))
            continue;
        TokenRange variables = image_list(pdb, scope, LOCAL_SCOPE_VARIABLES);
        for (Token variable = variables.first; variable < variables.end; variable++)
            if (image_number(pdb, variable, LOCAL_VARIABLE_INDEX) == index)
                return image_string(pdb, variable, LOCAL_VARIABLE_NAME);
    }
    return NULL;
}

Blob pdb_custom_information(const Image *pdb, Token parent, const char *kind)
{
    TokenRange rows = image_find_all(pdb, CUSTOM_DEBUG_PARENT, parent);
    for (Token row = rows.first; row < rows.end; row++) {
        Blob guid = image_guid(pdb, row, CUSTOM_DEBUG_KIND);
        if (guid.size == GUID_SIZE && memcmp(guid.bytes, kind, GUID_SIZE) == 0)
            return image_blob(pdb, row, CUSTOM_DEBUG_VALUE);
    }
    return (Blob){0};
}

/* Source ::= 0 Bytes | Deflated */
bool pdb_embedded_source(const Image *pdb, Token document, Text *contents)
{
    Cursor whole = cursor_of(pdb_custom_information(pdb, document, PDB_EMBEDDED_SOURCE)), rest = whole;
    uint32_t size = cursor_u32(&rest);
    uint8_t *inflated = size ? inflate_whole(whole, &size) : NULL;
    if (inflated)
        text_append_bytes(contents, (const char *)inflated, size);
    else if (!size && !rest.failed)
        text_append_bytes(contents, (const char *)rest.next, cursor_remaining(&rest));
    free(inflated);
    return contents->bytes != NULL;
}
