/* vm/futex.h: sleeping until a word changes. Sleepers can wake for no reason. Both calls preserve errno. */
#pragma once

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Returns at once unless the word holds `expected`. The deadline is in CLOCK_MONOTONIC. */
static inline void futex_wait(_Atomic uint32_t *word, uint32_t expected, const struct timespec *deadline_or_null)
{
    int saved = errno;
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline_or_null, NULL, FUTEX_BITSET_MATCH_ANY);
    errno = saved;
}

/* The word may have been freed meanwhile: only its address is used. */
static inline void futex_wake_all(_Atomic uint32_t *word)
{
    int saved = errno;
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
    errno = saved;
}
