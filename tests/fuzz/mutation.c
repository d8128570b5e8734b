/* Changes to an input. Most that move bytes only spoil a file's headers, so tables are changed in place. */
#include "target.h"

uint32_t random_below(size_t limit)
{
    return limit ? (uint32_t)((size_t)random() % limit) : 0;
}

void mutate_blindly(Input *input)
{
    input->size = LLVMFuzzerMutate(input->bytes, input->size, input->capacity);
}

void mutate_in_place(uint8_t *bytes, size_t size)
{
    enum { WIDEST = 8 };
    size_t start = random_below(size), width = 1 + random_below(WIDEST);
    width = width < size - start ? width : size - start;
    if (width)
        LLVMFuzzerMutate(bytes + start, width, width);
}

void replace_bytes(Input *input, size_t offset, size_t old_size, Blob bytes)
{
    if (input->size - old_size + bytes.size > input->capacity)
        return;
    memmove(input->bytes + offset + bytes.size, input->bytes + offset + old_size, input->size - offset - old_size);
    memcpy(input->bytes + offset, bytes.bytes, bytes.size);
    input->size += bytes.size - old_size;
}

/* What another row has, a near value, or one with a bit flipped. */
static void mutate_cell(const Image *image, Column column)
{
    ColumnLayout layout = image->columns[column];
    const TableLayout *table = &image->tables[layout.table];
    uint32_t index = random_below(table->row_count), first = token_make(layout.table, 1);
    uint32_t value = image_number(image, first + index, column);
    switch (random_below(4)) {
    case 0: value = image_number(image, first + random_below(table->row_count), column); break;
    case 1: value += random_below(17) - 8; break;
    case 2: value ^= 1U << random_below((size_t)layout.width * 8); break;
    default: value = random_below(128);
    }
    memcpy((uint8_t *)table->rows + (size_t)index * table->row_size + layout.offset, &value, layout.width);
}

/* Blobs are reached through cells, since most of a PDB's heap is a list that we never read. */
static void mutate_image(const Image *image)
{
    Column column = 0;
    for (int attempt = 0; attempt < COLUMN_COUNT; attempt++) {
        column = random_below(COLUMN_COUNT);
        if (image_row_count(image, image->columns[column].table))
            break;
    }
    TokenRange rows = image_rows(image, image->columns[column].table);
    Blob blob = image_blob(image, rows.first + random_below(range_count(rows)), column);
    if (!range_count(rows) || !random_below(16))
        mutate_in_place((uint8_t *)image->strings.bytes, image->strings.size);
    else if (blob.size && random_below(2))
        mutate_in_place((uint8_t *)blob.bytes - 1, blob.size + 1);
    else
        mutate_cell(image, column);
}

void mutate_tables(Input *input)
{
    Error error = {0};
    Image *image = image_from_bytes((Blob){input->bytes, input->size}, "", &error);
    error_clear(&error);
    if (!image) {
        mutate_blindly(input);
        return;
    }
    mutate_image(image);
    memcpy(input->bytes, image->file.bytes, input->size);
    image_close(image);
}
