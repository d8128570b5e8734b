/* vm/cache_choice.h: where a key goes that was not found in a dispatch or cast cache (ir/host.h). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Gives a bit for each of the key's two entries that it is to take. Thread-safe. */
uint32_t cache_choose(bool is_first_taken, bool is_second_taken);

#define CACHE_EACH_CHOSEN(choice, chosen) \
    for (uint32_t left = (chosen), choice; left && ((choice) = (uint32_t)__builtin_ctz(left), true); left &= left - 1)
