/* Any file, through the readers that load nothing: headers, streams, every cell, bodies, resources and symbols. */
#include "base/check.h"
#include "metadata/body.h"
#include "metadata/pdb.h"
#include "target.h"

enum { SAMPLED_ROWS = 3, HEADERS_SIZE = 0x250 };

static void gather(Seeds *seeds)
{
    VECTOR_PUSH(seeds, programs[0].file);
    VECTOR_PUSH(seeds, programs[1].file);
    VECTOR_PUSH(seeds, read_seed_file("embedded.dll"));
}

static void mutate(Input *input)
{
    enum { STREAM_HEADERS_SIZE = 200 };
    uint8_t *metadata = memmem(input->bytes, input->size, "BSJB", 4), *end = input->bytes + input->size;
    uint32_t choice = random_below(8);
    if (choice < 2 && input->size > HEADERS_SIZE)
        mutate_in_place(input->bytes, HEADERS_SIZE);
    else if (choice < 4 && metadata && end - metadata > STREAM_HEADERS_SIZE)
        mutate_in_place(metadata, STREAM_HEADERS_SIZE);
    else if (choice < 7)
        mutate_in_place(input->bytes, input->size);
    else
        mutate_blindly(input);
}

static void check_inside(const Image *image, Blob blob)
{
    size_t offset = (size_t)(blob.bytes - image->file.bytes);
    CHECK(!blob.size || (offset < image->file.size && blob.size <= image->file.size - offset), "a blob lies outside");
}

static void read_cell(const Image *image, Token row, Column column)
{
    const char *name = image_string(image, row, column);
    check_inside(image, (Blob){(const uint8_t *)name, strlen(name)});
    check_inside(image, image_blob(image, row, column));
    check_inside(image, image_guid(image, row, column));
}

static void read_body(const Image *image, Token method)
{
    Arena arena = {0};
    Error error = {0};
    MethodBody body;
    if (body_read(image, image_number(image, method, METHOD_DEF_RVA), &arena, &body, &error))
        check_inside(image, body.code);
    error_clear(&error);
    arena_free(&arena);
}

static void read_rows(const Image *image)
{
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        TokenRange rows = image_rows(image, image->columns[column].table);
        if (range_count(rows))
            read_cell(image, rows.end - 1, column);
    }
    for (uint32_t row = 1; row <= SAMPLED_ROWS; row++) {
        Error error = {0};
        Blob data;
        Token method = token_make(TABLE_METHOD_DEF, row);
        read_body(image, method);
        image_list_owner(image, method, TYPE_DEF_METHODS);
        image_find(image, CUSTOM_ATTRIBUTE_PARENT, method);
        if (image_resource_data(image, token_make(TABLE_RESOURCE, row), &data, &error))
            check_inside(image, data);
        if (image_user_string(image, token_make(TABLE_USER_STRING, row), &data))
            check_inside(image, data);
        error_clear(&error);
    }
}

/* The path of a separate PDB is opened, so it may have no folder but the seeds' "./". */
static bool names_folder(Blob file)
{
    enum { PATH_AT = 24 };
    const uint8_t *end = file.bytes + file.size;
    for (const uint8_t *entry = file.bytes; (entry = memmem(entry, (size_t)(end - entry), "RSDS", 4)); entry++)
        for (const uint8_t *letter = entry + PATH_AT; letter < end && *letter; letter++)
            if (*letter == '/' && letter != entry + PATH_AT + 1)
                return true;
    return false;
}

static void run(Blob input)
{
    Error error = {0};
    Image *image = image_from_bytes(input, "input.dll", &error);
    CHECK(!image == error_is_set(&error), "a failure and its error do not agree");
    error_clear(&error);
    if (!image)
        return;
    read_rows(image);
    Image *pdb = names_folder(input) ? NULL : pdb_open(image);
    if (pdb)
        image_close(pdb);
    image_close(image);
}

const Target fuzz_pe = {"pe", gather, mutate, run};
