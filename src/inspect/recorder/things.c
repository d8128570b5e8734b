/* Things in general, and those that lie at one address: finding them, and noticing how they have changed. */
#include "base/memory.h"
#include "base/table.h"
#include "gc/control.h"
#include "gc/gc_handle.h"
#include "inspect/recorder/recorder.h"

#include <string.h>

/* How much of a long string, or of an array without references, is recorded. */
enum { MOST_LEAVES = 10000, MOST_LEAVES_OF_A_MOMENT = 1000000 };

typedef struct {
    uint32_t id, next;
    int32_t offset; /* Of the card, from the thing's data. */
} Link;

/* The things that lie on each card, as lists that end at link 0. */
static uint32_t *first_links;
static VECTOR(Link) links;
static Ids used_cards;

static Ids placed; /* The things on cards, and some that have gone. */
static Ids unread;
static Table blobs;
static _Atomic uint64_t early_count;
static uint32_t later_count;

uint32_t thing_new(Thing thing)
{
    uint32_t id = (uint32_t)recording.things.count;
    thing.values = memory_allocate((thing.value_count + 1) * sizeof(uint64_t));
    VECTOR_PUSH(&recording.things, thing);
    record_change(id, KEY_EXISTS, true);
    return id;
}

void things_start(void)
{
    first_links = memory_map(CARD_COUNT * sizeof(uint32_t));
}

void thing_end(uint32_t id)
{
    Thing *thing = thing_at(id);
    thing->is_gone = true;
    free(thing->values);
    thing->values = NULL;
    VECTOR_FREE(&thing->holds);
    VECTOR_FREE(&thing->unassigned);
    if (thing->handle)
        gc_handle_free(thing->handle);
    record_change(id, KEY_EXISTS, false);
}

void thing_set(uint32_t id, uint32_t index, uint64_t value)
{
    uint64_t *held = &thing_at(id)->values[index];
    if (*held != value)
        record_change(id, (int32_t)index, *held = value);
}

static void set_list(uint32_t id, ChangeKey key, Ids *old, const Ids *list)
{
    size_t size = list->count * sizeof(uint32_t);
    if (old->count == list->count && (!size || memcmp(old->items, list->items, size) == 0))
        return;
    old->count = 0;
    VECTOR_EACH (item, list)
        VECTOR_PUSH(old, *item);
    Ids copy = {size ? memory_duplicate(list->items, size) : NULL, list->count, list->count};
    record_change(id, key, (uintptr_t)memory_duplicate(&copy, sizeof copy));
}

void thing_set_holds(uint32_t id, const Ids *holds)
{
    set_list(id, KEY_HOLDS, &thing_at(id)->holds, holds);
}

void thing_set_unassigned(uint32_t id, const Ids *leaves)
{
    set_list(id, KEY_UNASSIGNED, &thing_at(id)->unassigned, leaves);
}

/* An object's cards include that of its own address, which C is given. */
static void put_on_cards(uint32_t id)
{
    const Thing *thing = thing_at(id);
    uintptr_t start = thing->object ? (uintptr_t)object_header(thing->object) : (uintptr_t)thing->data;
    if (!links.count)
        VECTOR_PUSH(&links, (Link){0});
    for (start -= start % CARD_SIZE; start <= (uintptr_t)thing->data + thing->data_size; start += CARD_SIZE) {
        uint32_t card = card_index((const void *)start), *first = &first_links[card];
        if (!*first)
            VECTOR_PUSH(&used_cards, card);
        VECTOR_PUSH(&links, (Link){id, *first, (int32_t)(start - (uintptr_t)thing->data)});
        *first = (uint32_t)links.count - 1;
    }
}

uint32_t thing_of_memory(Thing thing)
{
    uint32_t id = thing_new(thing);
    VECTOR_PUSH(&unread, id);
    if (!thing.owner) {
        VECTOR_PUSH(&placed, id);
        put_on_cards(id);
    }
    return id;
}

static uint32_t most_leaves(void)
{
    return recording_options.is_one_moment ? MOST_LEAVES_OF_A_MOMENT : MOST_LEAVES;
}

static void measure_object(Thing *thing)
{
    const Shape *shape = thing->shape;
    const Array *array = (const Array *)thing->object;
    uint32_t leaf_count = (uint32_t)shape->leaves.count;
    thing->data = object_data(thing->object);
    thing->data_size = shape->size;
    thing->value_count = leaf_count;
    if (shape->kind == SHAPE_STRING) {
        thing->length = array->length;
        thing->data = (const uint8_t *)((const String *)array)->characters;
        thing->data_size = (thing->length < most_leaves() ? thing->length : most_leaves()) * sizeof(uint16_t);
    } else if (shape->kind == SHAPE_ARRAY) {
        uint32_t most =
            (array->type->references.count ? RECORDING_MOST_THINGS : most_leaves()) / (leaf_count ? leaf_count : 1);
        uint32_t recorded = (thing->length = array->length) < most ? array->length : most;
        thing->data = array_data(array);
        thing->data_size = recorded * shape->size;
        thing->value_count = recorded * leaf_count;
        if (array->type->kind == ELEMENT_ARRAY)
            thing->bounds = memory_duplicate(array->bounds, 2 * sizeof(int32_t) * array->type->rank);
    }
}

static int generation_of(const Object *object)
{
    int generation = gc_generation(object);
    return generation <= GC_OLDEST_GENERATION ? generation : -1;
}

void object_mark_early(Object *object)
{
    uint32_t number =
        (uint32_t)((1 + atomic_fetch_add_explicit(&early_count, 1, memory_order_relaxed)) % TAG_NUMBER_LIMIT);
    __atomic_fetch_or(&object_header(object)->collector, (TAG_MADE_BY_USER | number) << GC_TAG_SHIFT, __ATOMIC_RELAXED);
}

/* Once the early numbers have wrapped round, they are no longer unique. */
static uint32_t next_number(void)
{
    return (early_count < TAG_NUMBER_LIMIT ? (uint32_t)early_count : 0) + ++later_count;
}

static uint32_t add_object(const Object *object, uint32_t number)
{
    Thing thing = {.shape = shape_of_object(object->type),
                   .object = object,
                   .number = number,
                   .size = object_size(object),
                   .generation = generation_of(object),
                   .is_made_by_user = is_made_by_user(object)};
    measure_object(&thing);
    if (thing.generation >= 0)
        thing.handle = gc_handle_new(GC_HANDLE_WEAK_LONG, (Object *)object);
    uint32_t id = thing_of_memory(thing);
    tag_set_number(object, id, TAG_HAS_ID);
    record_change(id, KEY_ADDRESS, (uintptr_t)object);
    if (thing.generation)
        record_change(id, KEY_GENERATION, (uint64_t)thing.generation);
    return id;
}

uint32_t thing_of_object(const Object *object)
{
    return !object || known_id(object) || recording_is_full() ? known_id(object) : add_object(object, next_number());
}

uint32_t thing_of_earlier_object(const Object *object)
{
    return early_count >= TAG_NUMBER_LIMIT || recording_is_full() ? thing_of_object(object)
                                                                  : add_object(object, tag_number(object));
}

/* Reading */

static bool has_same_bytes(const void *item, const void *key)
{
    const Blob *blob = item, *wanted = key;
    return blob->size == wanted->size && memcmp(blob->bytes, wanted->bytes, blob->size) == 0;
}

static uint64_t read_blob(Blob bytes, uint64_t old)
{
    if (old && has_same_bytes((const Blob *)old, &bytes))
        return old;
    uint32_t hash = hash_bytes(bytes.bytes, bytes.size);
    Blob *blob = table_find(&blobs, hash, has_same_bytes, &bytes);
    if (!blob) {
        blob = memory_allocate(sizeof(Blob) + bytes.size);
        *blob = (Blob){memcpy(blob + 1, bytes.bytes, bytes.size), bytes.size};
        table_insert(&blobs, hash, blob);
        recording.blob_bytes += bytes.size;
    }
    return (uintptr_t)blob;
}

bool card_has_things(uint32_t card)
{
    return first_links[card] != 0;
}

uint32_t thing_recorded_at(const uint8_t *address)
{
    for (uint32_t link = first_links[card_index(address)]; link; link = links.items[link].next) {
        const Thing *thing = thing_at(links.items[link].id);
        if (!thing->is_gone && (size_t)(address - thing->data) < thing->data_size)
            return links.items[link].id;
    }
    return 0;
}

static uint32_t thing_containing(const uint8_t *address)
{
    uint32_t id = thing_recorded_at(address);
    if (id)
        return id;
    const Object *object = gc_object_around(address);
    return thing_of_object(object ? object : literal_at(address));
}

static uint64_t read_pointer(uint32_t holder, const Leaf *leaf, const uint8_t *place)
{
    const uint8_t *address;
    uint32_t count = 1;
    memcpy(&address, place, sizeof address);
    if (leaf->is_span)
        memcpy(&count, place + sizeof address, sizeof count);
    const Type *type = leaf->shape->type;
    Target target;
    if (!address)
        return 0;
    /* Only a byref is sure to lead to a live value of its type. */
    if (stacks_find(holder, address, type->kind == ELEMENT_BYREF ? type->element : NULL, count, &target))
        return target.id ? target_pack(target) : (uintptr_t)address;
    uint32_t id = thing_containing(address);
    return id && address >= thing_at(id)->data ? target_pack((Target){id, (uint32_t)(address - thing_at(id)->data)})
                                               : (uintptr_t)address;
}

static uint64_t read_number(const uint8_t *place, uint32_t size)
{
    union {
        uint16_t two;
        uint32_t four;
        uint64_t eight;
    } bytes;
    switch (size) {
    case 1: return *place;
    case 2: return *(uint16_t *)memcpy(&bytes.two, place, 2);
    case 4: return *(uint32_t *)memcpy(&bytes.four, place, 4);
    default: return *(uint64_t *)memcpy(&bytes.eight, place, 8);
    }
}

static uint64_t read_leaf(uint32_t id, uint32_t index, const Leaf *leaf, const uint8_t *place)
{
    switch (leaf->shape->kind) {
    case SHAPE_REFERENCE: return thing_of_object(*(const Object *const *)place);
    case SHAPE_POINTER: return read_pointer(id, leaf, place);
    case SHAPE_DECIMAL: return read_blob((Blob){place, leaf->shape->size}, thing_at(id)->values[index]);
    case SHAPE_CHARACTERS: return read_blob((Blob){place, thing_at(id)->data_size}, thing_at(id)->values[index]);
    default: return read_number(place, leaf->shape->size);
    }
}

void thing_read(uint32_t id, uint32_t first, const Shape *shape, const uint8_t *data)
{
    VECTOR_EACH (leaf, &shape->leaves) {
        thing_set(id, first, read_leaf(id, first, leaf, data + leaf->offset));
        first++;
    }
}

/* At least the leaves from byte `start` of its data up to byte `end`. */
static void read_part(uint32_t id, size_t start, size_t end)
{
    Thing *thing = thing_at(id);
    const Shape *shape = thing->shape;
    const uint8_t *data = thing->data;
    if (thing->is_gone)
        return;
    if (thing->object && thing->sync != object_header(thing->object)->sync)
        record_change(id, KEY_SYNC, thing->sync = object_header(thing->object)->sync);
    if (shape->kind != SHAPE_ARRAY) {
        thing_read(id, 0, shape, data);
        return;
    }
    end = end < thing->data_size ? end : thing->data_size;
    for (size_t index = start / shape->size; index * shape->size < end; index++)
        thing_read(id, (uint32_t)(index * shape->leaves.count), shape, data + index * shape->size);
}

void thing_read_all(uint32_t id)
{
    read_part(id, 0, SIZE_MAX);
}

void things_read_new(void)
{
    for (size_t index = 0; index < unread.count; index++) {
        thing_read_all(unread.items[index]);
        hoisted_meet_thing(unread.items[index]);
    }
    unread.count = 0;
}

static void read_on_card(Link link)
{
    read_part(link.id, link.offset > 0 ? (size_t)link.offset : 0, (size_t)link.offset + CARD_SIZE + CARD_REACH);
}

void things_read_marked(void)
{
    for (size_t index = 0; index < used_cards.count; index++) {
        uint32_t card = used_cards.items[index];
        bool is_wide = signals->cards[1][card];
        if (!(signals->cards[0][card] | is_wide))
            continue;
        signals->cards[0][card] = signals->cards[1][card] = 0;
        for (uint32_t link = first_links[card]; link; link = links.items[link].next) {
            if (is_wide)
                thing_read_all(links.items[link].id);
            else
                read_on_card(links.items[link]);
        }
    }
}

size_t things_read_every_one(void)
{
    size_t leaves = 0;
    for (size_t index = 0, count = placed.count; index < count; index++) {
        const Thing *thing = thing_at(placed.items[index]);
        leaves += 1 + thing->value_count + thing->data_size / CARD_REACH;
        thing_read_all(placed.items[index]);
    }
    return leaves;
}

/* Collections */

static void follow(uint32_t id)
{
    Thing *thing = thing_at(id);
    const Object *object = thing->handle->target;
    if (!object) {
        thing_end(id);
        return;
    }
    if (object != thing->object) {
        thing->data = (const uint8_t *)object + (thing->data - (const uint8_t *)thing->object);
        thing->object = object;
        record_change(id, KEY_ADDRESS, (uintptr_t)object);
    }
    if (thing->generation != generation_of(object))
        record_change(id, KEY_GENERATION, (uint64_t)(thing->generation = generation_of(object)));
}

void things_follow_collection(void)
{
    VECTOR_EACH (card, &used_cards)
        first_links[*card] = 0;
    used_cards.count = links.count = 0;
    size_t kept = 0;
    VECTOR_EACH (id, &placed) {
        if (thing_at(*id)->handle)
            follow(*id);
        if (!thing_at(*id)->is_gone)
            put_on_cards(placed.items[kept++] = *id);
    }
    placed.count = kept;
}
