/* What the tests of metadata and types share: a scratch folder, the C# compiler, a seed and the loader. */
#pragma once

#include "base/text.h"
#include "types/assembly.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <cmocka.h>

static char scratch[] = "/tmp/vitro-test-XXXXXX";

/* Runs a shell command in the scratch folder. $top is the project's folder. */
static inline void shell(const char *command)
{
    char *line = text_printf("cd '%s' && %s", scratch, command);
    assert_int_equal(system(line), 0);
    free(line);
}

static inline char *locate_assembly(const AssemblyIdentity *wanted)
{
    char *path = text_printf("%s/%s.dll", FRAMEWORK_DIRECTORY, wanted->name);
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    return text_printf("%s/%s.dll", scratch, wanted->name);
}

static inline int start_in_scratch(void **state)
{
    (void)state;
    static char *framework = FRAMEWORK_DIRECTORY;
    Error error = {0};
    setenv("top", SOURCE_DIRECTORY, true);
    return !(mkdtemp(scratch) && near_start(&error) &&
             loader_start(&(LoaderPaths){{&framework, 1, 1}, locate_assembly}, &error));
}

static inline int remove_scratch(void **state)
{
    (void)state;
    shell("rm -r \"$PWD\"");
    return 0;
}

/* The caller frees it. */
static inline char *scratch_path(const char *file)
{
    return text_printf("%s/%s", scratch, file);
}

static inline Assembly *load_assembly(const char *name)
{
    Error error = {0};
    Assembly *assembly = assembly_load_name(name, &error);
    if (!assembly)
        fail_msg("%s", error.message);
    return assembly;
}

/* SEED in the environment repeats a run. */
static inline void choose_seed(void)
{
    const char *chosen = getenv("SEED");
    unsigned seed = chosen ? (unsigned)strtoul(chosen, NULL, 10) : (unsigned)time(NULL);
    print_message("SEED=%u\n", seed);
    srandom(seed);
}

static inline uint32_t random_below(size_t limit)
{
    return (uint32_t)((size_t)random() % limit);
}
