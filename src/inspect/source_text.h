/* inspect/source_text.h: users' source files, as lines of UTF-8 that are numbered as the compiler numbered them. */
#pragma once

#include "types/assembly.h"

typedef struct {
    char **lines; /* Well-formed, without their ends. */
    uint32_t line_count;
    bool has_changed; /* The file is not the one that was compiled, so its lines may be others. */
} SourceText;

/* The text of `file`, a name that the assembly's PDB gives, as in a SourcePosition: the copy embedded in the PDB, or
 * else the file at that path. NULL if there is neither. It is read once and stays good for ever. Thread-safe. */
const SourceText *source_text_of(Assembly *assembly, const char *file);

/* Line `number`, from 1. NULL if there is no such line, or `text` is NULL. */
const char *source_text_line(const SourceText *text, uint32_t number);

/* A file's bytes as UTF-8 without a byte order mark, decoded as the compiler does. The caller frees it. */
char *source_text_decode(Blob bytes);
