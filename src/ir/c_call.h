/* ir/c_call.h: a call that C could make, structs and all, as one that passes only scalars (I3). */
#pragma once

#include "types/native_signature.h"

/* What a piece may be taken from, besides a parameter. */
enum {
    PIECE_OF_NOTHING = -1, /* It only uses up a register, so that later pieces go on the stack. */
    PIECE_RESULT_ADDRESS = -2,
    PIECE_KEY = -3, /* The word that a callback's stub puts after C's own on the stack. */
};

typedef struct {
    int32_t parameter;
    uint32_t offset; /* In the parameter's native form, which counts as padded to whole words. */
    Storage storage;
} CPiece;

typedef struct {
    CPiece *pieces;
    uint32_t piece_count;
    uint32_t stack_words;    /* Without the key. */
    Storage results[2];      /* The words of the result, or STORAGE_VOID. */
    bool has_result_address; /* The result is written there instead, and the address is returned. */
} CCall;

/* The back end's part. With `returns_status`, the result's address is one more parameter, after the others. */
typedef CCall CCallPlanner(Arena *arena, const NativeSignature *signature, bool has_key);
