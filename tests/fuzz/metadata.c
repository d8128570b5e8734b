/* An assembly with damaged tables and heaps, through the type loader, the three commands and the baseline compiler.
 * Its last byte, which is padding, chooses among them, and whether it claims to be precompiled and so goes unchecked.
 */
#include "target.h"

static void gather(Seeds *seeds)
{
    for (size_t index = 0; index < PROGRAM_COUNT; index++)
        for (uint8_t command = 0; command < 4; command++) {
            Blob file = programs[index].file;
            uint8_t *bytes = memory_duplicate(file.bytes, file.size);
            bytes[file.size - 1] = command;
            VECTOR_PUSH(seeds, (Blob){bytes, file.size});
        }
}

static void mutate(Input *input)
{
    if (input->size && !random_below(8))
        input->bytes[input->size - 1] = (uint8_t)random();
    mutate_tables(input);
}

static Blob symbols_for(Blob file)
{
    size_t index = PROGRAM_COUNT - 1;
    while (index && programs[index].file.size != file.size)
        index--;
    return programs[index].symbols;
}

static void run(Blob input)
{
    Assembly *assembly = stage_load(input, symbols_for(input));
    if (!assembly)
        return;
    TokenRange methods = image_rows(assembly->image, TABLE_METHOD_DEF);
    uint8_t choice = input.bytes[input.size - 1];
    assembly->image->is_ready_to_run = choice / 4 % 2;
    switch (choice % 4) {
    case 0: try_layout(assembly, NULL); break;
    case 1: try_boxes(assembly); break;
    case 2: try_il(assembly, methods); break;
    default: try_compiling(assembly, methods);
    }
}

const Target fuzz_metadata = {"metadata", gather, mutate, run};
