/* metadata/body.h: a method's CIL and its exception clauses (ECMA-335 II.25.4). */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"
#include "metadata/token.h"

typedef struct Image Image;

typedef enum { CLAUSE_CATCH = 0, CLAUSE_FILTER = 1, CLAUSE_FINALLY = 2, CLAUSE_FAULT = 4 } ClauseKind;

/* Offsets are checked to lie within the code; ends are exclusive. Inner clauses come first. */
typedef struct {
    ClauseKind kind;
    uint32_t try_start, try_end, handler_start, handler_end;
    uint32_t filter_start; /* CLAUSE_FILTER only. */
    Token catch_type;      /* CLAUSE_CATCH only. */
} BodyClause;

typedef struct {
    Blob code;
    uint32_t max_stack;
    bool zeroes_locals;
    Token locals; /* A StandAloneSig, or 0. */
    BodyClause *clauses;
    uint32_t clause_count;
} MethodBody;

/* Only the clauses are allocated in `arena`. */
bool body_read(const Image *image, uint32_t rva, Arena *arena, MethodBody *body, Error *error);

enum { SECTION_FAT = 0x40, SECTION_HEADER_SIZE = 4, SMALL_CLAUSE_SIZE = 12, FAT_CLAUSE_SIZE = 24 };

/* The clauses of a section, less its header, for a body whose code is set. */
bool body_read_clauses(Blob data, bool is_fat, Arena *arena, MethodBody *body);

/* In the form that body_read() takes. `bytes` is empty before. */
void body_write(const MethodBody *body, Text *bytes);
