/* base/vector.h: a typed, growing array. A zeroed vector is empty. Growing moves the items.
 * One vector lives either on the C heap (VECTOR_PUSH, VECTOR_FREE) or in one arena (VECTOR_PUSH_IN). */
#pragma once

#include "base/arena.h"

#include <stdlib.h>

#define VECTOR(T)               \
    struct {                    \
        T *items;               \
        size_t count, capacity; \
    }

/* Doubles *capacity and returns the moved items. */
void *vector_grow(Arena *arena_or_null, void *items, size_t *capacity, size_t item_size);

#define VECTOR_PUSH_IN(arena, vector, ...)                                                                        \
    do {                                                                                                          \
        __typeof__(*(vector)->items) pushed_item = (__VA_ARGS__);                                                 \
        if ((vector)->count == (vector)->capacity)                                                                \
            (vector)->items = vector_grow(arena, (vector)->items, &(vector)->capacity, sizeof(*(vector)->items)); \
        (vector)->items[(vector)->count++] = pushed_item;                                                         \
    } while (0)

#define VECTOR_PUSH(vector, ...) VECTOR_PUSH_IN(NULL, vector, __VA_ARGS__)

#define VECTOR_FREE(vector) (free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)

/* An empty vector's items are NULL, which qsort() may not be given. */
#define VECTOR_SORT(vector, compare) \
    ((vector)->count ? qsort((vector)->items, (vector)->count, sizeof(*(vector)->items), compare) : (void)0)

/* `item` points at each item in turn. The body must not push. */
#define VECTOR_EACH(item, vector)                                                                                  \
    for (__typeof__(&*(vector)->items) item = (vector)->items; (size_t)(item - (vector)->items) < (vector)->count; \
         item++)
