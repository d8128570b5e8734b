/* base/table.h: a hash set of pointers that carry their own keys. A zeroed Table is empty. Not thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    void *item; /* NULL in a free slot. */
    uint32_t hash;
} TableSlot;

typedef struct {
    TableSlot *slots;
    size_t count, capacity;
} Table;

typedef bool TableMatches(const void *item, const void *key);

void *table_find(const Table *table, uint32_t hash, TableMatches *matches, const void *key);
void table_insert(Table *table, uint32_t hash, void *item); /* The key must be absent. */
void table_free(Table *table);

uint32_t hash_bytes(const void *bytes, size_t size);
uint32_t hash_text(const char *text);

static inline uint32_t hash_mix(uint32_t hash, uint64_t value)
{
    return (uint32_t)(((value ^ ((uint64_t)hash << 29) ^ hash) * 0x9E3779B97F4A7C15U) >> 32);
}
