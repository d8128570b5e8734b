/* gc/scan.h: the reference slots of an object. Private to gc/.
 * Everything is inlined, and the visitor with it, so each phase of the collector gets a loop of its own. */
#pragma once

#include "gc/space.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

typedef void SlotVisitor(void *context, Object **slot);

static ALWAYS_INLINE void scan_value(const Type *type, uint8_t *value, SlotVisitor *visit, void *context)
{
    for (const uint32_t *offset = type->references.offsets, *end = offset + type->references.count; offset < end;)
        visit(context, (Object **)(value + *offset++));
}

/* The elements from the one at `first` to the last that starts before `end`. */
static ALWAYS_INLINE void scan_elements(const Type *type, uint8_t *first, const uint8_t *end, SlotVisitor *visit,
                                        void *context)
{
    size_t element_size = type_component_size(type);
    if (element_size == sizeof(Object *)) {
        for (; first < end; first += sizeof(Object *))
            visit(context, (Object **)first);
    } else {
        for (; first < end; first += element_size)
            scan_value(type, first, visit, context);
    }
}

static ALWAYS_INLINE void scan_fields(const Type *type, Object *object, SlotVisitor *visit, void *context)
{
    uint64_t bits = type->reference_bits;
    if ((int64_t)bits < 0) {
        scan_value(type, object_data(object), visit, context);
        return;
    }
    for (; bits; bits &= bits - 1)
        visit(context, (Object **)object_data(object) + __builtin_ctzll(bits));
}

static ALWAYS_INLINE Span array_elements(const Type *type, const Object *array)
{
    uint8_t *first = object_start(array) + type->base_size;
    return (Span){first, first + (size_t)((const Array *)array)->length * type_component_size(type)};
}

/* The type is given apart because a pinned object's own word is overwritten during an evacuation. */
static ALWAYS_INLINE void scan_object(const Type *type, Object *object, SlotVisitor *visit, void *context)
{
    if (!(type->flags & TYPE_HAS_COMPONENTS)) {
        scan_fields(type, object, visit, context);
    } else if (type->flags & TYPE_CONTAINS_REFERENCES) {
        Span elements = array_elements(type, object);
        scan_elements(type, elements.start, elements.end, visit, context);
    }
}

/* At least the slots that lie within `part`. */
static ALWAYS_INLINE void scan_part(Object *object, Span part, SlotVisitor *visit, void *context)
{
    const Type *type = object->type;
    if (!(type->flags & TYPE_HAS_COMPONENTS)) {
        scan_fields(type, object, visit, context);
    } else if (type->flags & TYPE_CONTAINS_REFERENCES) {
        Span elements = array_elements(type, object);
        if (elements.start < part.start)
            elements.start = part.start - (size_t)(part.start - elements.start) % type_component_size(type);
        scan_elements(type, elements.start, elements.end < part.end ? elements.end : part.end, visit, context);
    }
}
