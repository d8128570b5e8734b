#include "gc/immortal.h"

#include "base/table.h"
#include "gc/space.h"
#include "gc/statics.h"
#include "types/core.h"

#include <string.h>

/* `units` never move: for a string of the heap they are a copy, because threads that a collection does not stop
 * search the table too. */
typedef struct {
    const void *units;
    size_t length;
    Object **cell;
} Interned;

/* Taken before space.lock, never after. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Table strings;
static Arena arena;

static void prepare(Type *type)
{
    if (!type->vtable)
        space.host.prepare_type(type);
}

static Object *new_immortal(Type *type, size_t size)
{
    Object *object = object_starting_at(near_allocate(size));
    object->type = type;
    return object;
}

static bool has_units(const void *item, const void *key)
{
    const Interned *entry = item, *wanted = key;
    return entry->length == wanted->length &&
           memcmp(entry->units, wanted->units, entry->length * sizeof(uint16_t)) == 0;
}

static Interned new_literal(const void *units, size_t length)
{
    String *string = (String *)new_immortal(core.string, core.string->base_size + length * sizeof(uint16_t));
    string->length = (int32_t)length;
    memcpy(string->characters, units, length * sizeof(uint16_t));
    Object **cell = near_allocate(sizeof(Object *));
    *cell = (Object *)string;
    return (Interned){string->characters, length, cell};
}

static Interned adopt(String *string)
{
    size_t size = (size_t)string->length * sizeof(uint16_t);
    Object **cell = statics_new_cell();
    *cell = (Object *)string;
    return (Interned){memcpy(arena_allocate(&arena, size), string->characters, size), (size_t)string->length, cell};
}

typedef enum { ONLY_FIND, ADD_LITERAL, ADD_STRING } IfAbsent;

static Object **find_cell(const void *units, size_t length, IfAbsent if_absent, String *string)
{
    uint32_t hash = hash_bytes(units, length * sizeof(uint16_t));
    pthread_mutex_lock(&lock);
    Interned *entry = table_find(&strings, hash, has_units, &(Interned){units, length, NULL});
    if (!entry && if_absent != ONLY_FIND) {
        entry = ARENA_NEW(&arena, Interned);
        *entry = if_absent == ADD_LITERAL ? new_literal(units, length) : adopt(string);
        table_insert(&strings, hash, entry);
    }
    pthread_mutex_unlock(&lock);
    return entry ? entry->cell : NULL;
}

Object **immortal_literal(const void *units, size_t length)
{
    prepare(core.string);
    return find_cell(length ? units : "", length, ADD_LITERAL, NULL);
}

String *immortal_intern(String *string)
{
    return (String *)*find_cell(string->characters, (size_t)string->length, ADD_STRING, string);
}

String *immortal_find_interned(const String *string)
{
    Object **cell = find_cell(string->characters, (size_t)string->length, ONLY_FIND, NULL);
    return cell ? (String *)*cell : NULL;
}

static uintptr_t *handle_field(const Object *runtime_type)
{
    return CORE_FIELD(uintptr_t, runtime_type, "System.RuntimeType", "m_handle");
}

/* Its one reference field, m_keepalive, is for collectible types and stays null, so nothing scans it. */
Object *immortal_type_object(Type *type)
{
    Object *existing = type->auxiliary->runtime_type;
    if (existing)
        return existing;
    prepare(core.runtime_type);
    Object *object = new_immortal(core.runtime_type, core.runtime_type->base_size);
    *handle_field(object) = type_handle(type);
    return atomic_compare_exchange_strong(&type->auxiliary->runtime_type, &existing, object) ? object : existing;
}

Type *type_of_type_object(const Object *runtime_type)
{
    return type_from_handle(*handle_field(runtime_type));
}
