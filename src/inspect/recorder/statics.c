/* What the user's methods name outside the heap: their types' statics, and string literals. */
#include "gc/statics.h"
#include "base/table.h"
#include "inspect/recorder/recorder.h"
#include "vm/method_state.h"

#include <pthread.h>

typedef struct {
    const Type *type;
    uint32_t thread, id;
} ThreadBlock;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Table expected;
static VECTOR(Type *) waiting; /* Not shown yet, as its class constructor has not begun. */
static VECTOR(const String *) literals;

static VECTOR(Type *) with_thread_statics;
static VECTOR(ThreadBlock) thread_blocks;

static bool is_same(const void *item, const void *key)
{
    return item == key;
}

/* The lock is held. */
static bool is_news(const void *item)
{
    uint32_t hash = hash_mix(0, (uintptr_t)item);
    if (table_find(&expected, hash, is_same, item))
        return false;
    table_insert(&expected, hash, (void *)item);
    return true;
}

void statics_expect(Type *type)
{
    pthread_mutex_lock(&lock);
    if (is_news(type))
        VECTOR_PUSH(&waiting, type);
    pthread_mutex_unlock(&lock);
}

void literal_expect(const Object *literal)
{
    pthread_mutex_lock(&lock);
    if (near_is_data(literal) && is_news(literal))
        VECTOR_PUSH(&literals, (const String *)literal);
    pthread_mutex_unlock(&lock);
}

const Object *literal_at(const uint8_t *address)
{
    if (!near_is_data(address))
        return NULL;
    VECTOR_EACH (literal, &literals)
        if ((size_t)(address - (const uint8_t *)(*literal)->characters) <= (*literal)->length * sizeof(uint16_t))
            return (const Object *)*literal;
    return NULL;
}

static uint32_t add_block(const Shape *shape, const uint8_t *data, uint32_t thread)
{
    return thing_of_memory((Thing){.shape = shape,
                                   .value_count = (uint32_t)shape->leaves.count,
                                   .data = data,
                                   .data_size = shape->size,
                                   .thread = thread});
}

static bool is_in_use(Type *type)
{
    const Method *constructor = type_class_constructor(type);
    return !constructor || type->initialized || (constructor->state && constructor->state->code);
}

static void add_statics(Type *type)
{
    const Shape *shape = shape_of_statics(type, FIELD_STATIC);
    const uint8_t *data = shape->members.count ? IGNORING_FAILURE(statics_of(type, &ignored)) : NULL;
    if (data)
        add_block(shape, data, 0);
    if (shape_of_statics(type, FIELD_THREAD_STATIC)->members.count)
        VECTOR_PUSH(&with_thread_statics, type);
}

/* A thread's are found at its own steps, and followed only while it has a frame of the user's: they are freed with it.
 */
static void update_thread_blocks(void)
{
    size_t kept = 0, own = 0;
    VECTOR_EACH (block, &thread_blocks) {
        own += block->thread == current_thread.id;
        if (stacks_has_thread(block->thread))
            thread_blocks.items[kept++] = *block;
        else
            thing_end(block->id);
    }
    thread_blocks.count = kept;
    for (; own < with_thread_statics.count && stacks_has_thread(current_thread.id); own++) {
        Type *type = with_thread_statics.items[own];
        uint32_t id =
            add_block(shape_of_statics(type, FIELD_THREAD_STATIC), thread_statics_of(type), current_thread.id);
        VECTOR_PUSH(&thread_blocks, (ThreadBlock){type, current_thread.id, id});
    }
}

/* With the world stopped nothing is being compiled, so this and literal_at() need no lock. */
void statics_update(void)
{
    size_t kept = 0;
    VECTOR_EACH (type, &waiting) {
        if (is_in_use(*type))
            add_statics(*type);
        else
            waiting.items[kept++] = *type;
    }
    waiting.count = kept;
    update_thread_blocks();
}
