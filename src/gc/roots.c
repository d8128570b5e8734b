#include "base/settings.h"
#include "gc/collection.h"
#include "gc/mutator.h"

/* A pin weighs more than its object, because it also splits the free memory around it. */
enum { PIN_SURCHARGE = 1024 };

static void pin(Object *object)
{
    ObjectHeader *header = object_header(object);
    if (header->collector & HEADER_PINNED)
        return;
    header->collector |= HEADER_PINNED;
    space.blocks[block_index(object)].pin_weight += (uint32_t)object_size(object) + PIN_SURCHARGE;
    VECTOR_PUSH(&collection.pins, (Pin){object, object->type});
}

static bool is_condemned(const void *address)
{
    return generation_of(address) <= collection.generation;
}

static Object *condemned_referent(void *pointer, RootKind kind)
{
    if (kind == ROOT_REFERENCE)
        return is_condemned(pointer) ? pointer : NULL;
    /* A pointer just past an object may lie in the next block. */
    const void *inside = (void *)((uintptr_t)pointer - sizeof(ObjectHeader));
    Object *object = !space_is_moving(inside) || is_condemned(inside) ? space_find(pointer) : NULL;
    return is_condemned(object) ? object : NULL;
}

static void visit(RootVisitor *visitor, void **slot, RootKind kind)
{
    (void)visitor;
    collection.visit_count++;
    if (settings.verify_heap)
        verify_root(slot, kind);
    Object *object = condemned_referent(*slot, kind);
    if (!object)
        return;
    if (!space_is_moving(object))
        VECTOR_PUSH(&collection.roots, (Root){NULL, object, 0});
    else if (kind == ROOT_PINNED || kind == ROOT_CONSERVATIVE)
        pin(object);
    else
        VECTOR_PUSH(&collection.roots, (Root){slot, object, (size_t)((uint8_t *)*slot - (uint8_t *)object)});
}

void roots_gather(void)
{
    collection.visitor.visit = visit;
    collection.visit_count = collection.roots.count = collection.pins.count = 0;
    space.host.scan_roots(&collection.visitor);
    mutators_report();
    statics_report();
    gc_handles_gather();
    finalization_report();
}

void roots_write_back(void)
{
    VECTOR_EACH (root, &collection.roots)
        if (root->slot)
            *root->slot = (uint8_t *)root->object + root->offset;
    VECTOR_EACH (pin, &collection.pins)
        object_header(pin->object)->collector &= ~HEADER_PINNED;
}
