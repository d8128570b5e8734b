#include "types/loader.h"

#include "types/names.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void loader_lock(void)
{
    pthread_mutex_lock(&lock);
}

void loader_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void *loader_keep(const void *items, size_t size)
{
    return size ? memcpy(near_allocate(size), items, size) : NULL;
}

bool type_lists_equal(TypeList left, TypeList right)
{
    if (left.count != right.count)
        return false;
    for (uint32_t index = 0; index < left.count; index++)
        if (left.items[index] != right.items[index])
            return false;
    return true;
}

bool type_list_contains(TypeList list, const Type *type)
{
    for (uint32_t index = 0; index < list.count; index++)
        if (list.items[index] == type)
            return true;
    return false;
}

void *loader_bad_token(const Assembly *assembly, Token token, Error *error)
{
    char *what = text_printf("the token 0x%08X is wrong or its row is damaged", token);
    image_malformed(assembly->image, what, error);
    free(what);
    return NULL;
}

void *loader_bad_type(const Type *type, const char *reason, Error *error)
{
    if (error_is_set(error))
        return NULL;
    char *name = text_printf("%s%s%s", type->namespace, *type->namespace ? "." : "", type->name);
    error_set(error, ERROR_TYPE_LOAD, "Could not load type '%s' from assembly '%s'%s.", name,
              assembly_full_name(type->assembly), reason);
    error->subject = name;
    return NULL;
}
