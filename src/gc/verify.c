/* gc/verify.c: checks the invariants of gc/space.h over the whole heap, for --verify-heap. */
#include "base/check.h"
#include "gc/collection.h"
#include "gc/fixed.h"
#include "gc/scan.h"

static bool is_object_or_outside(const Object *object)
{
    return !space_contains(object) || ((uintptr_t)object % sizeof(void *) == 0 && has_start(object));
}

static _Noreturn void fail_at(const Object *holder, Object **slot, const char *fault)
{
    const Type *type = type_is_array(holder->type) ? holder->type->element : holder->type;
    fatal("heap check: the reference %p at offset %td of %p (%s%s, generation %u) %s", (void *)*slot,
          (const uint8_t *)slot - (const uint8_t *)holder, (const void *)holder, type->name,
          type == holder->type ? "" : "[]", generation_of(holder), fault);
}

static ALWAYS_INLINE void verify_slot(void *holder, Object **slot)
{
    const Object *object = *slot;
    if (!object)
        return;
    if (space_contains(object) ? !is_object_or_outside(object) : !near_is_data(object))
        fail_at(holder, slot, "is not an object");
    unsigned generation = generation_of(object);
    if (generation < generation_of(holder) && !(*card_of(slot) & (1U | 1U << generation)))
        fail_at(holder, slot, "was stored without a write barrier");
}

static void verify_object(Object *object, void *context)
{
    uint8_t **previous_end = context, *start = object_start(object);
    if (start < *previous_end)
        fatal("heap check: the object at %p overlaps the one before", (void *)object);
    if (!near_is_data(object->type) || !object->type->vtable)
        fatal("heap check: the object at %p has the type word %p", (void *)object, (void *)object->type);
    *previous_end = start + object_size(object);
    if (space_is_moving(start) ? block_index(start) != block_index(*previous_end - 1)
                               : !space_contains(*previous_end - 1))
        fatal("heap check: the object at %p has the impossible size %zu", (void *)object, object_size(object));
    if (object_header(object)->collector & HEADER_PINNED)
        fatal("heap check: the header of the object at %p has been overwritten", (void *)object);
    scan_object(object->type, object, verify_slot, object);
}

void verify_heap(void)
{
    uint8_t *previous_end = NULL;
    space_walk(verify_object, &previous_end);
    fixed_walk(verify_object, &previous_end);
    gc_handles_verify();
}

void verify_root(void *const *slot, RootKind kind)
{
    if (kind == ROOT_REFERENCE && (!is_object_or_outside(*slot) || (intptr_t)*slot < 0))
        fatal("heap check: the root at %p holds %p, which is not an object", (const void *)slot, *slot);
    if (kind == ROOT_BYREF && space_contains(*slot) && !space_find(*slot))
        fatal("heap check: the byref at %p holds %p, which is in no object", (const void *)slot, *slot);
}
