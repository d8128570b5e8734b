/* corelib/native_layout.h: where a structure's fields lie once it is marshalled for C (ECMA-335 II.10.7, II.23.4). */
#pragma once

#include "types/field.h"

typedef struct {
    uint64_t size;
    uint32_t alignment;
    bool is_blittable; /* The same bytes as in managed memory. */
} NativeLayout;

/* False if the type has no form in C. Neither collects. */
bool native_layout_of(Type *type, NativeLayout *layout);
bool native_offset_of(const Field *field, uint64_t *offset);
