/* inspect/type_layout.h: a type's bytes, each accounted for. The offsets are the runtime's own. Not thread-safe. */
#pragma once

#include "base/table.h"
#include "inspect/gaps.h"
#include "types/layout.h"

enum { CACHE_LINE_SIZE = 64, OBJECT_OVERHEAD_SIZE = 16 };

typedef struct TypeLayout TypeLayout;

/* A field, or a run of padding. */
typedef struct {
    const Field *field; /* NULL for padding, and for an array's length and elements. */
    const char *name;   /* As in metadata. NULL for padding. */
    Type *type;         /* Of the field, or of each element. NULL if it is a class that cannot be found. */
    uint32_t offset, size;
    uint32_t count; /* Of the elements of an inline array or fixed buffer, else 0. */
    bool is_inherited;
    bool overlaps;
    const TypeLayout *nested; /* Of a struct. */
} LayoutPart;

struct TypeLayout {
    Type *type;
    LayoutReason reason;
    /* A struct's is that of a variable, and a class's that of a whole object, with no elements if it has any. */
    uint32_t size;
    uint32_t padding;         /* The bytes that no field covers. */
    uint32_t nested_padding;  /* Those within the fields that are structs. */
    uint32_t element_size;    /* Of an array or string. */
    VECTOR(LayoutPart) parts; /* By offset. */

    VECTOR(const Field *) better_order; /* Of its own fields. Empty unless that is smaller. */
    uint32_t better_size;
};

/* A zeroed set is empty. */
typedef struct {
    VECTOR(const TypeLayout *) listed;
    Gaps gaps;

    Arena arena;
    Table known;
} LayoutSet;

/* `type` is loaded and closed. */
void layouts_add(LayoutSet *set, Type *type);

/* Each type that is not generic. Those that cannot be loaded are gaps. */
void layouts_add_assembly(LayoutSet *set, Assembly *assembly);

void layouts_rank(LayoutSet *set); /* By wasted bytes. */
void layouts_free(LayoutSet *set);

static inline uint32_t layout_waste(const TypeLayout *layout)
{
    return layout->padding + layout->nested_padding;
}

/* Whether its padding is something that its author could change. */
bool layout_is_worth_ranking(const TypeLayout *layout);

/* Zero if it cannot be boxed. */
uint32_t layout_boxed_size(const TypeLayout *layout);
