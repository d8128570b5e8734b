/* base/reserve.h: what happens when native memory runs out. docs/limits.md describes it for users.
 *
 * R1  An allocation does not fail, so nothing is ever left half made. When the system refuses one, a slice of a reserve
 *     is given back to it, and the allocation is tried again.
 * R2  Work that can be refused asks before it begins: compiling, loading, and starting a thread.
 * Every function is thread-safe, and preserves errno. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Takes the reserve, which is address space that is never touched. Calling it again does nothing. */
bool reserve_start(Error *error);

/* R1. With no slice left, it ends the process. A signal handler may call it. */
void reserve_draw(const char *purpose);

/* The same, for a request that may fail: it gives back room for `size` bytes, if that leaves half of the reserve. */
bool reserve_lend(size_t size);

/* R2, for work that the program needs, and that may take `size` bytes. Fails with ERROR_OUT_OF_MEMORY. */
bool reserve_admit(size_t size, Error *error);

/* R2, for work that the program can do without: whether `size` bytes are free beside the whole reserve. */
bool reserve_can_spare(size_t size);

/* Ends the process with a message, and the status of a command that is refused. */
_Noreturn void out_of_memory(const char *purpose);
