#include "vm/cache_choice.h"

#include <stdatomic.h>

enum { FIRST = 1, SECOND = 2 };

/* The first entry is the quicker, so a key takes it even from another, which will then find room in its own second.
 * Where both are taken chance decides: any fixed rule lets some keys evict each other for ever. */
uint32_t cache_choose(bool is_first_taken, bool is_second_taken)
{
    static _Atomic uint32_t chance;
    if (!is_first_taken)
        return FIRST;
    if (!is_second_taken)
        return FIRST | SECOND;
    uint32_t next = atomic_load_explicit(&chance, memory_order_relaxed) * 1664525 + 1013904223;
    atomic_store_explicit(&chance, next, memory_order_relaxed);
    return next >> 31 ? FIRST : SECOND;
}
