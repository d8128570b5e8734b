/* types/layout.h: why a loaded class or struct is laid out as it is. docs/types.md states the rules. */
#pragma once

#include "types/field.h"

typedef enum {
    LAYOUT_AUTOMATIC,
    LAYOUT_AUTOMATIC_FOR_REFERENCES, /* Sequential layout was asked for, but it holds references, */
    LAYOUT_AUTOMATIC_FOR_BASE,       /* or its base class is not sequential. */
    LAYOUT_SEQUENTIAL,               /* From here on, the declaration says where fields lie. */
    LAYOUT_EXPLICIT,
    LAYOUT_C_STRUCT, /* [ExtendedLayout], in the order of its kinds. */
    LAYOUT_C_UNION,
} LayoutRule;

typedef struct {
    LayoutRule rule;
    uint32_t pack, declared_size; /* 0 unless declared and in force. */
    uint32_t inline_length;       /* Of an inline array, else 0. */
} LayoutReason;

LayoutReason type_layout_reason(const Type *type);

/* Whether its fields may share bytes. */
static inline bool layout_may_overlap(LayoutRule rule)
{
    return rule == LAYOUT_EXPLICIT || rule == LAYOUT_C_UNION;
}

/* What Type.field_bytes would be if it declared these of its fields, in this order. */
uint32_t type_field_bytes_with(const Type *type, const Field *const *fields, uint32_t count);
