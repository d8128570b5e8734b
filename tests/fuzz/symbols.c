/* Any file, as a portable PDB. */
#include "metadata/pdb.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

enum { MOST_ROWS = 100 };

static void read_method(const Image *pdb, Token method)
{
    SequencePoint point;
    SequencePointReader reader = pdb_read_points(pdb, method);
    for (int count = 0; count < MOST_ROWS && pdb_next_point(&reader); count++) {
        pdb_find_point(pdb, method, reader.point.offset, &point);
        pdb_local_name(pdb, method, count % 3, reader.point.offset);
    }
}

static void read_document(const Image *pdb, Token document)
{
    Text source = {0};
    free(pdb_document_name(pdb, document));
    pdb_embedded_source(pdb, document, &source);
    free(source.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error = {0};
    Image *pdb = image_from_bytes((Blob){bytes, size}, "", &error);
    error_clear(&error);
    if (!pdb)
        return 0;
    for (uint32_t row = 0; row < MOST_ROWS; row++) {
        read_method(pdb, token_make(TABLE_METHOD_DEF, row));
        read_document(pdb, token_make(TABLE_DOCUMENT, row));
    }
    image_close(pdb);
    return 0;
}
