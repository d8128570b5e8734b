#include "embed/exposed.h"

#include "base/table.h"
#include "base/text.h"
#include "embed/entrance.h"

#include <pthread.h>
#include <string.h>

typedef struct {
    char *name;
    VitroFunction function;
} Exposed;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Table by_name;

static bool has_name(const void *exposed, const void *name)
{
    return strcmp(((const Exposed *)exposed)->name, name) == 0;
}

const char *exposed_name(const Method *pinvoke)
{
    NativeImport import;
    return method_native_import(pinvoke, &import) && strcmp(import.library, "__Internal") == 0 ? import.entry : NULL;
}

void *exposed_find(const char *name)
{
    pthread_mutex_lock(&lock);
    const Exposed *exposed = table_find(&by_name, hash_text(name), has_name, name);
    pthread_mutex_unlock(&lock);
    return exposed ? (void *)exposed->function : NULL;
}

/* Compiled code keeps the function that it found, so a name cannot be given another. */
static void add(const char *name, VitroFunction function, Error *error)
{
    pthread_mutex_lock(&lock);
    const Exposed *earlier = table_find(&by_name, hash_text(name), has_name, name);
    if (!earlier)
        table_insert(&by_name, hash_text(name),
                     memory_duplicate(&(Exposed){text_printf("%s", name), function}, sizeof(Exposed)));
    else if (earlier->function != function)
        error_set(error, ERROR_ARGUMENT, "Another function is already exposed as '%s'.", name);
    pthread_mutex_unlock(&lock);
}

VitroError *vitro_expose(const char *name, VitroFunction function)
{
    Visit visit = {0};
    Error *error = &visit.error;
    if (GIVEN(name) && is_given((void *)function, "function", error))
        add(name, function, error);
    return visit_leave(&visit);
}
