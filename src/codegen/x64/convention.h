/* codegen/x64/convention.h: where the System V ABI puts scalar arguments and results. */
#pragma once

#include "codegen/x64/assembler.h"
#include "ir/ir.h"

/* How far the C ABI has got in handing out registers and stack words to arguments. A zeroed one is at the start. */
typedef struct {
    uint32_t general, vector, words;
} ArgumentCursor;

/* Gives NO_REGISTER for the stack word `cursor->words - 1`. */
static inline Register next_argument(ArgumentCursor *cursor, Storage storage)
{
    static const Register general[] = {RDI, RSI, RDX, RCX, R8, R9};
    if (storage_is_float(storage) && XMM0 + cursor->vector <= XMM7)
        return XMM0 + cursor->vector++;
    if (!storage_is_float(storage) && cursor->general < sizeof(general))
        return general[cursor->general++];
    cursor->words++;
    return NO_REGISTER;
}

/* `previous` is the storage of the first result when asking about the second, and otherwise STORAGE_VOID. */
static inline Register result_register(Storage previous, Storage storage)
{
    bool is_second = previous != STORAGE_VOID && storage_is_float(previous) == storage_is_float(storage);
    if (storage_is_float(storage))
        return is_second ? XMM1 : XMM0;
    return is_second ? RDX : RAX;
}
