#include "base/table.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

void *table_find(const Table *table, uint32_t hash, TableMatches *matches, const void *key)
{
    if (!table->capacity)
        return NULL;
    size_t mask = table->capacity - 1;
    for (size_t index = hash & mask; table->slots[index].item; index = (index + 1) & mask) {
        const TableSlot *slot = &table->slots[index];
        if (slot->hash == hash && matches(slot->item, key))
            return slot->item;
    }
    return NULL;
}

static void place(Table *table, TableSlot slot)
{
    size_t mask = table->capacity - 1;
    size_t index = slot.hash & mask;
    while (table->slots[index].item)
        index = (index + 1) & mask;
    table->slots[index] = slot;
}

static void grow(Table *table)
{
    Table old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : 16;
    table->slots = memory_allocate(table->capacity * sizeof(TableSlot));
    for (size_t index = 0; index < old.capacity; index++)
        if (old.slots[index].item)
            place(table, old.slots[index]);
    free(old.slots);
}

void table_insert(Table *table, uint32_t hash, void *item)
{
    if (++table->count * 3 > table->capacity * 2)
        grow(table);
    place(table, (TableSlot){item, hash});
}

void table_free(Table *table)
{
    free(table->slots);
    *table = (Table){0};
}

uint32_t hash_bytes(const void *bytes, size_t size)
{
    return (uint32_t)XXH3_64bits(bytes, size);
}

uint32_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}
