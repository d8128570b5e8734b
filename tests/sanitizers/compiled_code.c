/* Tells ThreadSanitizer of the ordering that passes through compiled code, which it cannot see. It is linked only into
 * that sanitizer's build, where the compiler calls these hooks around every function.
 *
 * Compiled code is modelled as one object. C releases it when it hands compiled code anything, and acquires it when
 * compiled code calls or returns. So two calls into C are checked against each other when they overlap in time, and a
 * background thread against everything since it last published code. */
#include "vm/entry_points.h"
#include "vm/machine.h"

#include <sanitizer/tsan_interface.h>

#define UNSEEN __attribute__((no_instrument_function, disable_sanitizer_instrumentation))

static char compiled_code;

/* Only near memory lies so low (N1). */
UNSEEN static bool is_compiled(const void *address)
{
    return (uintptr_t)address <= INT32_MAX;
}

/* These go to compiled code, or let other threads reach code or run on, before their own caller returns. */
UNSEEN static bool hands_over(const void *function)
{
    return function == machine_enter || function == machine_land || function == machine_leave_entry ||
           function == machine_leave_callback || function == method_install || function == binding_write ||
           function == threads_resume_world;
}

/* A stop waits for stubs to turn their threads native. */
UNSEEN static bool waits_for_compiled_code(const void *function)
{
    return function == machine_enter || function == threads_stop_world;
}

void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);

/* Managed frames lie where the class library's shims have had the C library write. Nothing tells of the return from
 * such a call, or of the stores of compiled code since, so the scan of stopped threads' frames is not checked. */
UNSEEN static bool reads_managed_frames(const void *function)
{
    return function == frames_scan_roots;
}

UNSEEN void __cyg_profile_func_enter(void *function, void *caller)
{
    if (is_compiled(caller))
        __tsan_acquire(&compiled_code);
    if (hands_over(function))
        __tsan_release(&compiled_code);
    if (reads_managed_frames(function))
        AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
}

UNSEEN void __cyg_profile_func_exit(void *function, void *caller)
{
    if (reads_managed_frames(function))
        AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
    if (waits_for_compiled_code(function))
        __tsan_acquire(&compiled_code);
    if (is_compiled(caller))
        __tsan_release(&compiled_code);
}

/* Compiled code calls these straight in the C library, where no hook would run. The linker sends it here. */
void *__wrap_memmove(void *destination, const void *source, size_t size)
{
    return __builtin_memmove(destination, source, size);
}

void *__wrap_memset(void *destination, int value, size_t size)
{
    return __builtin_memset(destination, value, size);
}
