#include "vm/icu.h"

#include "base/check.h"
#include "base/file.h"
#include "base/resident.h"
#include "types/assembly.h"
#include "types/core.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

static int32_t has_loaded;
static atomic_bool is_used;

static void load(void)
{
    char *framework = path_directory(core.assembly->path);
    char *path = text_printf("%s/libSystem.Globalization.Native.so", framework);
    void *shim = dlopen(path, RTLD_LAZY);
    int32_t (*loader)(void) = shim ? dlsym(shim, ICU_LOADER) : NULL;
    has_loaded = loader && loader();
    /* Loading has read 3 MB of symbol tables and initialisers. */
    static const char *const libraries[] = {"libicu", "libstdc++.", "libgcc_s.", "libm."};
    resident_release(libraries, COUNT_OF(libraries));
    free(path);
    free(framework);
}

void icu_load_early(void)
{
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    pthread_once(&loaded, load);
}

int32_t icu_load(void)
{
    is_used = true;
    icu_load_early();
    return has_loaded;
}

bool icu_is_used(void)
{
    return is_used;
}
