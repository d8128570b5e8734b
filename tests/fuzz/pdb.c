/* Any file, as a portable PDB. One in sixteen also serves as the symbols of a seed program, for `il` and `boxes`. */
#include "metadata/pdb.h"
#include "base/table.h"
#include "target.h"

enum { MOST_ROWS = 40 };

static void gather(Seeds *seeds)
{
    for (size_t index = 0; index < PROGRAM_COUNT; index++)
        VECTOR_PUSH(seeds, programs[index].symbols);
}

static void mutate(Input *input)
{
    if (random_below(4))
        mutate_tables(input);
    else
        mutate_in_place(input->bytes, input->size);
}

static void read_method(const Image *pdb, Token method)
{
    SequencePoint point;
    SequencePointReader reader = pdb_read_points(pdb, method);
    for (int count = 0; count < MOST_ROWS && pdb_next_point(&reader); count++)
        pdb_local_name(pdb, method, count % 3, reader.point.offset);
    pdb_find_point(pdb, method, reader.point.offset / 2, &point);
}

/* Whether its name leads to another folder, where the commands would look for the source. */
static bool read_document(const Image *pdb, Token document)
{
    Text source = {0};
    char *name = pdb_document_name(pdb, document);
    bool names_folder = *name == '/' || strstr(name, "..");
    pdb_embedded_source(pdb, document, &source);
    free(source.bytes);
    free(name);
    return names_folder;
}

static void try_commands(Blob symbols)
{
    size_t index = PROGRAM_COUNT - 1;
    while (index && programs[index].symbols.size != symbols.size)
        index--;
    Assembly *assembly = stage_load(programs[index].file, symbols);
    try_il(assembly, image_rows(assembly->image, TABLE_METHOD_DEF));
    try_boxes(assembly);
}

static void run(Blob input)
{
    Error error = {0};
    Image *pdb = image_from_bytes(input, "", &error);
    error_clear(&error);
    if (!pdb)
        return;
    bool names_folder = false;
    for (uint32_t row = 0; row < MOST_ROWS; row++)
        read_method(pdb, token_make(TABLE_METHOD_DEF, row));
    for (uint32_t row = 0; row <= image_row_count(pdb, TABLE_DOCUMENT) + 1; row++)
        names_folder |= read_document(pdb, token_make(TABLE_DOCUMENT, row));
    image_close(pdb);
    if (!names_folder && hash_bytes(input.bytes, input.size) % 16 == 0)
        try_commands(input);
}

const Target fuzz_pdb = {"pdb", gather, mutate, run};
