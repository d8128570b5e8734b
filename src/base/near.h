/* base/near.h: permanent memory below 2 GB, for machine code and everything that it names.
 *
 * N1  A near address fits a signed 32-bit immediate, so code names types, statics and other code directly, and a
 *     code pointer can share one atomic word with a key.
 * N2  Code is executable at its own address and writable only through a second mapping.
 * Every function is thread-safe. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* The address of machine code. */
typedef const uint8_t *Code;

/* All code lies within so many bytes. */
enum { NEAR_CODE_SIZE = 256 << 20 };

/* Reserves the address space. Calling it again does nothing. */
bool near_start(Error *error);

void *near_allocate(size_t size) __attribute__((returns_nonnull)); /* Zeroed and 8-aligned. */
void *near_allocate_aligned(size_t size, size_t alignment) __attribute__((returns_nonnull));
Code near_allocate_code(size_t size, size_t alignment);
uint8_t *near_writable(Code code);
size_t near_room(void); /* What is left for data or for code, whichever is less. */
bool near_is_data(const void *address);
bool near_is_code(const void *address);

/* Keeps this thread's small blocks on pages of its own from now on. For a thread that allocates much while another
 * does: they would share cache lines, and a write near running code stalls the processor that runs it. */
void near_use_own_stretches(void);

static inline uint32_t near_address(const void *address)
{
    return (uint32_t)(uintptr_t)address;
}
