#include "gc/statics.h"

#include "base/check.h"
#include "gc/collection.h"
#include "gc/mutator.h"

#include <string.h>

static VECTOR(Object **) slots;
static VECTOR(Type *) owners; /* Of the blocks with references. */
static uint32_t thread_statics_count;

static size_t alignment_of(const StaticsLayout *layout)
{
    return layout->alignment > sizeof(void *) ? layout->alignment : sizeof(void *);
}

/* Never 0, so that each block has an address of its own. */
static size_t size_of(const StaticsLayout *layout)
{
    return align_up(layout->size ? layout->size : 1, alignment_of(layout));
}

uint8_t *statics_of(Type *type, Error *error)
{
    if (type->statics)
        return type->statics;
    const StaticsLayout *layout = type_statics_layout(type, FIELD_STATIC, error);
    if (!layout)
        return NULL;
    pthread_mutex_lock(&space.lock);
    if (!type->statics) {
        uint8_t *block = near_allocate_aligned(size_of(layout), alignment_of(layout));
        for (uint32_t index = 0; index < layout->references.count; index++)
            VECTOR_PUSH(&slots, (Object **)(block + layout->references.offsets[index]));
        if (layout->references.count)
            VECTOR_PUSH(&owners, type);
        type->statics = block;
    }
    pthread_mutex_unlock(&space.lock);
    return type->statics;
}

/* The fields of a block lie one after another. */
static Field *field_at(const Type *owner, size_t offset)
{
    Field *found = NULL;
    FieldList fields = type_fields(owner);
    for (Field *field = fields.items; field < fields.items + fields.count; field++)
        if (field->home == FIELD_STATIC && field->offset <= offset && (!found || field->offset > found->offset))
            found = field;
    return found;
}

Field *statics_field_at(const void *slot)
{
    Type *nearest = NULL;
    pthread_mutex_lock(&space.lock);
    VECTOR_EACH (owner, &owners)
        if ((*owner)->statics <= (const uint8_t *)slot && (!nearest || (*owner)->statics > nearest->statics))
            nearest = *owner;
    pthread_mutex_unlock(&space.lock);
    if (!nearest)
        return NULL;
    Error error = {0};
    size_t offset = (size_t)((const uint8_t *)slot - nearest->statics);
    return offset < type_statics_layout(nearest, FIELD_STATIC, &error)->size ? field_at(nearest, offset) : NULL;
}

Object **statics_new_cell(void)
{
    Object **cell = near_allocate(sizeof(Object *));
    pthread_mutex_lock(&space.lock);
    VECTOR_PUSH(&slots, cell);
    pthread_mutex_unlock(&space.lock);
    return cell;
}

void statics_report(void)
{
    VECTOR_EACH (slot, &slots)
        if (**slot)
            roots_add(*slot);
}

static uint32_t index_of(Type *type)
{
    if (!type->thread_statics_index)
        type->thread_statics_index = ++thread_statics_count;
    return type->thread_statics_index;
}

uint8_t *const *thread_statics_cell(Type *type)
{
    pthread_mutex_lock(&space.lock);
    uint32_t index = index_of(type);
    pthread_mutex_unlock(&space.lock);
    return index < COUNT_OF(mutator.first_statics) ? &mutator.first_statics[index] : NULL;
}

static ThreadStatics *entry_for(Type *type)
{
    if (index_of(type) >= mutator.statics_count) {
        size_t count = 2 * (size_t)thread_statics_count;
        mutator.statics = memory_resize(mutator.statics, count * sizeof(ThreadStatics));
        memset(mutator.statics + mutator.statics_count, 0, (count - mutator.statics_count) * sizeof(ThreadStatics));
        mutator.statics_count = count;
    }
    return &mutator.statics[type->thread_statics_index];
}

static __attribute__((noinline)) uint8_t *new_thread_statics(Type *type)
{
    Error error = {0};
    const StaticsLayout *layout = type_statics_layout(type, FIELD_THREAD_STATIC, &error);
    CHECK(layout, "thread statics are used before they are laid out");
    uint8_t *block = memory_allocate_aligned(size_of(layout), alignment_of(layout));
    pthread_mutex_lock(&space.lock);
    *entry_for(type) = (ThreadStatics){block, layout->references};
    pthread_mutex_unlock(&space.lock);
    if (type->thread_statics_index < COUNT_OF(mutator.first_statics))
        mutator.first_statics[type->thread_statics_index] = block;
    return block;
}

/* Index 0 stands for a type that has none yet, and its entry stays empty. */
uint8_t *thread_statics_of(Type *type)
{
    uint32_t index = atomic_load_explicit(&type->thread_statics_index, memory_order_relaxed);
    uint8_t *block = index < mutator.statics_count ? mutator.statics[index].bytes : NULL;
    return block ? block : new_thread_statics(type);
}
