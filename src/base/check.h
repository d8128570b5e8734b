/* base/check.h: faults in vitro itself. Bad input never comes here; it fills an Error (base/error.h). */
#pragma once

#include <stddef.h>

/* Prints the message and aborts. The crash handler adds the managed stack trace. */
_Noreturn void fatal(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

/* Asserts an invariant, in every build. */
#define CHECK(condition, message) \
    (__builtin_expect(!!(condition), 1) ? (void)0 : fatal("%s:%d: %s", __FILE_NAME__, __LINE__, message))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
