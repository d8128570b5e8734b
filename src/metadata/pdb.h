/* metadata/pdb.h: source positions and variable names from a portable PDB. A PDB is an Image of its own. */
#pragma once

#include "base/text.h"
#include "metadata/cursor.h"
#include "metadata/image.h"

typedef struct {
    uint32_t offset; /* In the method's CIL. */
    Token document;
    uint32_t line, column, end_line, end_column; /* From 1. All are 0 in a hidden point. */
} SequencePoint;

typedef struct {
    Cursor cursor;
    SequencePoint point;
    uint32_t last_line, last_column; /* Of the latest point that was not hidden. */
    bool has_begun;
} SequencePointReader;

/* The PDB embedded in `assembly`, or the one with its id beside it or at the path that it records. NULL if there is
 * none that can be read: symbols are optional. Close it with image_close(). */
Image *pdb_open(const Image *assembly);

/* A method's points in order of offset. Each call of pdb_next_point() that returns true has set `reader->point`. */
SequencePointReader pdb_read_points(const Image *pdb, Token method);
bool pdb_next_point(SequencePointReader *reader);

/* The last point at or before `offset` that is not hidden. */
bool pdb_find_point(const Image *pdb, Token method, uint32_t offset, SequencePoint *point);

char *pdb_document_name(const Image *pdb, Token document); /* The caller frees it. */

/* The name of the local variable in slot `index` at `offset`, or NULL. */
const char *pdb_local_name(const Image *pdb, Token method, uint32_t index, uint32_t offset);

/* The kinds of custom debug information that we read: their GUIDs, as stored. */
#define PDB_HOISTED_SCOPES "\x1E\xA6\xA9\x6D\xC7\xF8\x74\x48\xBE\x62\x68\xBC\x56\x30\xDF\x71"
#define PDB_EMBEDDED_SOURCE "\x1B\x57\x8A\x0E\x26\x69\x6E\x46\xB4\xAD\x8A\xB0\x46\x11\xF5\xFE"

Blob pdb_custom_information(const Image *pdb, Token parent, const char *kind); /* Empty if there is none. */

/* The bytes of a source file that was embedded in the PDB. `contents` is empty before. */
bool pdb_embedded_source(const Image *pdb, Token document, Text *contents);
