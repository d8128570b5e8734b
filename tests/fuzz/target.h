/* A fuzz target is one reader, with its seeds and a mutator that knows its format. libfuzzer.c and quick.c drive them.
 * No input's code runs, and no input names a file outside the folder of the seeds, which is the working directory. */
#pragma once

#include "base/vector.h"
#include "types/assembly.h"

typedef VECTOR(Blob) Seeds;

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} Input;

typedef struct {
    const char *name;
    void (*gather)(Seeds *seeds); /* Called once, first. */
    void (*mutate)(Input *input);
    void (*run)(Blob input);
} Target;

extern const Target fuzz_pe, fuzz_metadata, fuzz_signature, fuzz_cil, fuzz_pdb, fuzz_names;

/* From the driver: a change that knows no format. Gives the new size. */
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

/* stage.c */

/* Starts the loader, and gives the target of that name. */
const Target *stage_start(const char *name, Seeds *seeds);

enum { PROGRAM_COUNT = 3 };

/* What was compiled from seeds/. */
typedef struct {
    Blob file, symbols;
    Assembly *assembly;
} Program;

extern Program programs[PROGRAM_COUNT];

Blob read_seed_file(const char *path);
uint32_t random_below(size_t limit); /* 0 for a limit of 0. */
void mutate_blindly(Input *input);
void mutate_in_place(uint8_t *bytes, size_t size); /* A few neighbouring bytes. */
void mutate_tables(Input *input);                  /* A cell, a name or a blob of an assembly or PDB. */
void replace_bytes(Input *input, size_t offset, size_t old_size, Blob bytes); /* Unless they do not fit. */

/* Loads a copy of the file as a program, with those symbols, until the next call. NULL if it is refused. */
Assembly *stage_load(Blob file, Blob symbols);

/* What the commands do, with their reports thrown away. */
void try_boxes(Assembly *assembly);
void try_layout(Assembly *assembly, Type *type_or_null);
void try_il(Assembly *assembly, TokenRange methods);
void try_compiling(Assembly *assembly, TokenRange methods); /* In the baseline tier. */
