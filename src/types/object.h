/* types/object.h: objects as CoreCLR lays them out. An object occupies object_size() bytes from its header. */
#pragma once

#include "base/memory.h"
#include "types/type.h"

typedef struct {
    uint32_t collector;    /* The collector's. Zero in a new object. */
    _Atomic uint32_t sync; /* Lock and identity hash: see vm/object_header.h. Zero in a new object. */
} ObjectHeader;

struct Object {
    Type *type;
};

typedef struct {
    Type *type;
    int32_t length;
    uint16_t characters[]; /* Followed by a zero. */
} String;

/* A vector's elements start at `bounds`. Any other array has `rank` lengths and `rank` lower bounds first. */
typedef struct {
    Type *type;
    uint32_t length, padding;
    int32_t bounds[];
} Array;

enum { ARRAY_MOST_ELEMENTS = 0x7FFFFFC7, STRING_MOST_CHARACTERS = 0x3FFFFFDF };

static inline ObjectHeader *object_header(const Object *object)
{
    return (ObjectHeader *)object - 1;
}

/* The first field, or a box's value. */
static inline uint8_t *object_data(const Object *object)
{
    return (uint8_t *)(object + 1);
}

static inline size_t object_size(const Object *object)
{
    const Type *type = object->type;
    if (!(type->flags & TYPE_HAS_COMPONENTS))
        return type->base_size;
    return align_up(type->base_size + (size_t)((const Array *)object)->length * type_component_size(type), 8);
}

static inline uint8_t *array_data(const Array *array)
{
    return (uint8_t *)array + array->type->base_size - sizeof(ObjectHeader);
}
