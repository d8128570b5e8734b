/* A library for LD_PRELOAD that makes allocation number FAIL_AT of a process fail, and then creates the file `failed`.
 *
 * With FAIL_FOR_GOOD, memory really runs out there: the address space may not grow again, and what malloc() had in hand
 * is used up. Allocations are not counted where the C library, or a library's initialiser, aborts on a failure. */
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

static atomic_long allocations_left;
static atomic_int exempt_count;
static bool is_for_good;

__attribute__((constructor)) static void start(void)
{
    const char *number = getenv("FAIL_AT");
    allocations_left = number ? atol(number) : 0;
    is_for_good = getenv("FAIL_FOR_GOOD");
}

static void exhaust_memory(void)
{
    char pages[32] = "";
    int file = open("/proc/self/statm", O_RDONLY);
    if (read(file, pages, sizeof pages - 1) <= 0)
        abort();
    close(file);
    rlim_t size = (rlim_t)atol(pages) * getpagesize();
    setrlimit(RLIMIT_AS, &(struct rlimit){size, size});
    for (size_t piece = 1 << 20; piece > 0; piece /= 2)
        while (__libc_malloc(piece))
            continue;
}

static bool must_fail(void)
{
    if (exempt_count || --allocations_left != 0)
        return false;
    close(creat("failed", 0600));
    if (is_for_good)
        exhaust_memory();
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return must_fail() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    return must_fail() ? NULL : __libc_realloc(block, size);
}

void *dlopen(const char *path, int flags)
{
    exempt_count++;
    void *library = ((__typeof__(dlopen) *)dlsym(RTLD_NEXT, "dlopen"))(path, flags);
    exempt_count--;
    return library;
}

int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *library)
{
    exempt_count++;
    int result = ((__typeof__(__cxa_thread_atexit_impl) *)dlsym(RTLD_NEXT, __func__))(function, argument, library);
    exempt_count--;
    return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
