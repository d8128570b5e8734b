#include "types/loader.h"

#include "types/names.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

const LoaderHost *loader_host;
atomic_bool assembly_order_matters;

typedef struct {
    LoaderQuestion *question;
    Assembly *assembly;
    Token row;
} Postponed;

static __thread int lock_depth;
static __thread Postponed postponed;
static __thread uint32_t refusal_count;
static __thread Assembly *unannounced;

/* The lock is held for microseconds, and a thread that sleeps takes far longer than that to wake. */
static void acquire(void)
{
    enum { ATTEMPTS = 1000 };
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (pthread_mutex_trylock(&lock) == 0)
            return;
        __builtin_ia32_pause();
    }
    pthread_mutex_lock(&lock);
}

void loader_lock(void)
{
    if (lock_depth++ == 0) {
        acquire();
        postponed = (Postponed){0};
    }
}

void loader_unlock(void)
{
    if (--lock_depth == 0)
        pthread_mutex_unlock(&lock);
}

static bool can_ask(void)
{
    return lock_depth == 0 && loader_host && loader_host->can_ask();
}

void *loader_ask(LoaderQuestion *question, Assembly *assembly, Token row, Error *error)
{
    if (can_ask())
        return question(assembly, row, error);
    postponed = (Postponed){question, assembly, row};
    refusal_count++;
    return NULL;
}

uint32_t loader_refusal_count(void)
{
    return refusal_count;
}

bool loader_is_waiting(void)
{
    return postponed.question != NULL;
}

const void *loader_run(LoaderStep *step, void *subject, Error *error)
{
    Error failure = {0};
    const void *result;
    for (uint32_t refusals = refusal_count;; refusal_count = refusals) {
        loader_lock();
        result = step(subject, &failure);
        Postponed waiting = postponed;
        loader_unlock();
        if (result || !waiting.question || !can_ask())
            break;
        error_clear(&failure);
        if (!waiting.question(waiting.assembly, waiting.row, &failure))
            break;
    }
    if (!result) {
        error_copy(error, &failure);
        error_clear(&failure);
    } else {
        loader_announce();
    }
    return result;
}

void loader_note_loaded(Assembly *assembly)
{
    Assembly **end = &unannounced;
    while (*end)
        end = &(*end)->details->next_to_announce;
    if (loader_host)
        *end = assembly;
}

void loader_announce(void)
{
    while (unannounced && can_ask()) {
        Assembly *assembly = unannounced;
        unannounced = assembly->details->next_to_announce;
        loader_host->announce(assembly);
    }
}

static void make_room(const Assembly *assembly, uint32_t table, uint32_t row)
{
    AssemblyDetails *details = assembly->details;
    loader_lock();
    uint32_t old_room = details->resolved_room[table], room = image_row_count(assembly->image, table) + 1 + old_room;
    if (row >= old_room) {
        _Atomic uint32_t *meanings = near_allocate(room * sizeof(uint32_t));
        for (uint32_t index = 0; index < old_room; index++)
            meanings[index] = details->resolved[table][index];
        details->resolved[table] = meanings;
        details->resolved_room[table] = room;
    }
    loader_unlock();
}

void *loader_remember(const Assembly *assembly, Token token, void *meaning)
{
    uint32_t table = token_table(token), row = token_row(token);
    if (!meaning)
        return NULL;
    if (row >= assembly->details->resolved_room[table])
        make_room(assembly, table, row);
    assembly->details->resolved[table][row] = near_address(meaning);
    return meaning;
}

void loader_forget(const Assembly *assembly, Token token)
{
    if (loader_recall(assembly, token))
        assembly->details->resolved[token_table(token)][token_row(token)] = 0;
}

void *loader_keep(const void *items, size_t size)
{
    return size ? memcpy(near_allocate(size), items, size) : NULL;
}

int loader_compare_numbers(const void *left, const void *right)
{
    uint32_t one = *(const uint32_t *)left, other = *(const uint32_t *)right;
    return (one > other) - (one < other);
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

bool loader_refuse(const Type *type, const char *member, const char *format, Error *error)
{
    if (error_is_set(error))
        return false;
    char *name = type_bare_name(type);
    error_set(error, ERROR_TYPE_LOAD, format, name, assembly_full_name(type->assembly), member);
    error->subject = name;
    return false;
}

void *loader_bad_type(const Type *type, const char *reason, Error *error)
{
    loader_refuse(type, reason, "Could not load type '%1$s' from assembly '%2$s'%3$s.", error);
    return NULL;
}

void *loader_wrong_arity(const Type *definition, Error *error)
{
    loader_refuse(definition, "",
                  "The generic type '%1$s' was used with the wrong number of generic arguments in assembly '%2$s'.",
                  error);
    return NULL;
}
