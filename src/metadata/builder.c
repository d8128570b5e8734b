#include "metadata/builder.h"

#include "base/memory.h"
#include "base/table.h"
#include "base/text.h"
#include "base/vector.h"
#include "metadata/cursor.h"
#include "metadata/signature.h"
#include "metadata/tables.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/random.h>

/* Bytes that readers hold pointers into (B1). */
typedef struct {
    uint8_t *_Atomic bytes;
    size_t size, capacity;
} Store;

typedef struct {
    Store store;
    Table offsets; /* Each item is an offset, and none is 0. */
} Heap;

/* The rows of one owner. */
typedef struct {
    Column column;
    Token key;
    TokenRange rows;
    uint32_t room; /* The aliases that are reserved for it, or 0 while its rows are consecutive. */
} Group;

/* Each row ends with a word of the builder's: its owner if it is in a list, and for a type whether it is finished. */
typedef struct ImageBuilder {
    pthread_mutex_t lock; /* A leaf lock. */
    Arena arena;
    Store tables[TABLE_LIMIT];
    Store aliases; /* A Token each. */
    Store pieces;  /* A Blob each. */
    Heap strings, blobs, user_strings;
    Table groups, shared_rows;
    uint8_t version_id[16];
} ImageBuilder;

/* Gives the offset of that many more zero bytes. */
static size_t store_extend(ImageBuilder *builder, Store *store, size_t size)
{
    size_t offset = store->size;
    if (offset + size > store->capacity) {
        store->capacity = 2 * (offset + size);
        uint8_t *bytes = arena_allocate(&builder->arena, store->capacity);
        store->bytes = offset ? memcpy(bytes, store->bytes, offset) : bytes;
    }
    store->size += size;
    return offset;
}

static size_t store_append(ImageBuilder *builder, Store *store, const void *bytes, size_t size)
{
    size_t offset = store_extend(builder, store, size);
    memcpy(store->bytes + offset, bytes, size);
    return offset;
}

/* Heaps */

typedef struct {
    const Store *store;
    Blob bytes;
} Contents;

static bool has_contents(const void *offset, const void *key)
{
    const Contents *wanted = key;
    return (size_t)offset + wanted->bytes.size <= wanted->store->size &&
           !memcmp(wanted->store->bytes + (size_t)offset, wanted->bytes.bytes, wanted->bytes.size);
}

static uint32_t intern(Image *image, Heap *heap, Blob *published, Blob bytes)
{
    ImageBuilder *builder = image->builder;
    uint32_t hash = hash_bytes(bytes.bytes, bytes.size);
    pthread_mutex_lock(&builder->lock);
    size_t offset = (size_t)table_find(&heap->offsets, hash, has_contents, &(Contents){&heap->store, bytes});
    if (!offset) {
        if (!heap->store.size)
            store_extend(builder, &heap->store, 1);
        offset = store_append(builder, &heap->store, bytes.bytes, bytes.size);
        table_insert(&heap->offsets, hash, (void *)offset);
        published->bytes = heap->store.bytes;
        __atomic_store_n(&published->size, heap->store.size, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&builder->lock);
    return (uint32_t)offset;
}

uint32_t image_add_string(Image *image, const char *text)
{
    return intern(image, &image->builder->strings, &image->strings, (Blob){(const uint8_t *)text, strlen(text) + 1});
}

static uint32_t intern_counted(Image *image, Heap *heap, Blob *published, Blob bytes)
{
    Text counted = {0};
    signature_append_number(&counted, (uint32_t)bytes.size);
    if (bytes.size)
        text_append_bytes(&counted, (const char *)bytes.bytes, bytes.size);
    uint32_t offset = intern(image, heap, published, (Blob){(uint8_t *)counted.bytes, counted.length});
    free(counted.bytes);
    return offset;
}

uint32_t image_add_blob(Image *image, Blob bytes)
{
    return intern_counted(image, &image->builder->blobs, &image->blobs, bytes);
}

Token image_add_user_string(Image *image, Blob utf16)
{
    uint32_t offset = intern_counted(image, &image->builder->user_strings, &image->user_strings, utf16);
    return offset == token_row(offset) ? token_make(TABLE_USER_STRING, offset) : 0;
}

/* A piece never moves, since a program may write to a field's. Its RVA counts from 1. */
uint32_t image_add_piece(Image *image, Blob bytes)
{
    ImageBuilder *builder = image->builder;
    pthread_mutex_lock(&builder->lock);
    uint8_t *copy = arena_allocate(&builder->arena, bytes.size);
    Blob piece = {bytes.bytes ? memcpy(copy, bytes.bytes, bytes.size) : copy, bytes.size};
    size_t offset = store_append(builder, &builder->pieces, &piece, sizeof piece);
    pthread_mutex_unlock(&builder->lock);
    return (uint32_t)(offset / sizeof piece + 1);
}

Blob builder_piece(const Image *image, uint32_t rva)
{
    const Store *pieces = &image->builder->pieces;
    return rva - 1 < pieces->size / sizeof(Blob) ? ((const Blob *)pieces->bytes)[rva - 1] : (Blob){0};
}

/* Groups */

static bool is_same_group(const void *item, const void *key)
{
    const Group *group = item, *wanted = key;
    return group->column == wanted->column && group->key == wanted->key;
}

static Group *find_group(const ImageBuilder *builder, Column column, Token key)
{
    return table_find(&builder->groups, hash_mix(column, key), is_same_group, &(Group){.column = column, .key = key});
}

Token builder_true_row(const Image *image, Token alias)
{
    const Store *aliases = &image->builder->aliases;
    uint32_t index = token_row(alias) - FIRST_ALIAS_ROW;
    Token row = index < aliases->size / sizeof(Token) ? ((const Token *)aliases->bytes)[index] : 0;
    return token_table(row) == token_table(alias) ? row : 0;
}

static Token *alias_cell(const Image *image, Token alias)
{
    return (Token *)image->builder->aliases.bytes + (token_row(alias) - FIRST_ALIAS_ROW);
}

static void move_to_new_aliases(Image *image, Group *group)
{
    ImageBuilder *builder = image->builder;
    uint32_t count = range_count(group->rows);
    group->room = 2 * count;
    size_t row =
        FIRST_ALIAS_ROW + store_extend(builder, &builder->aliases, group->room * sizeof(Token)) / sizeof(Token);
    if (row + group->room > token_row(UINT32_MAX))
        fatal("a dynamic assembly has millions of members, which is more than its tokens can name");
    Token first = token_make(token_table(group->rows.first), (uint32_t)row);
    for (uint32_t index = 0; index < count; index++)
        *alias_cell(image, first + index) = image_true_row(image, group->rows.first + index);
    group->rows = (TokenRange){first, first + count};
}

static void add_to_group(Image *image, Column column, Token key, Token row)
{
    ImageBuilder *builder = image->builder;
    Group *group = find_group(builder, column, key);
    if (!group) {
        group = ARENA_NEW(&builder->arena, Group);
        *group = (Group){column, key, {row, row}, 0};
        table_insert(&builder->groups, hash_mix(column, key), group);
    }
    if (group->rows.end != row) {
        if (range_count(group->rows) >= group->room)
            move_to_new_aliases(image, group);
        *alias_cell(image, group->rows.end) = row;
    }
    group->rows.end++;
}

TokenRange builder_group(const Image *image, Column column, Token key, uint32_t table)
{
    ImageBuilder *builder = image->builder;
    pthread_mutex_lock(&builder->lock);
    const Group *group = find_group(builder, column, image_true_row(image, key));
    TokenRange rows = group ? group->rows : (TokenRange){token_make(table, 1), token_make(table, 1)};
    pthread_mutex_unlock(&builder->lock);
    return rows;
}

/* Rows */

static uint8_t *bytes_of_row(const Image *image, Token row)
{
    const TableLayout *table = &image->tables[token_table(row)];
    return (uint8_t *)table->rows + (size_t)(token_row(row) - 1) * table->row_size;
}

static uint8_t *last_word(const Image *image, Token row)
{
    return bytes_of_row(image, row + 1) - sizeof(uint32_t);
}

static uint32_t read_last_word(const Image *image, Token row)
{
    uint32_t word = 0;
    if (image_has(image, row))
        memcpy(&word, last_word(image, row), sizeof word);
    return word;
}

static void write_cell(const Image *image, uint8_t *row, Cell cell)
{
    ColumnLayout layout = image->columns[cell.column];
    uint32_t value = tables_holds_tokens(layout) ? tables_encode(layout, cell.value) : cell.value;
    memcpy(row + layout.offset, &value, layout.width);
}

static Token append_row(Image *image, uint32_t number, const uint8_t *bytes)
{
    TableLayout *table = &image->tables[number];
    if (table->row_count + 1 == FIRST_ALIAS_ROW)
        fatal("a dynamic assembly has millions of members, which is more than its tokens can name");
    store_append(image->builder, &image->builder->tables[number], bytes, table->row_size);
    table->rows = image->builder->tables[number].bytes;
    return token_make(number, __atomic_add_fetch(&table->row_count, 1, __ATOMIC_RELEASE));
}

typedef struct {
    const Image *image;
    uint32_t table;
    const uint8_t *bytes;
} RowContents;

static bool is_equal_row(const void *item, const void *key)
{
    const RowContents *wanted = key;
    Token row = (Token)(uintptr_t)item;
    return token_table(row) == wanted->table &&
           !memcmp(bytes_of_row(wanted->image, row), wanted->bytes, wanted->image->tables[wanted->table].row_size);
}

static Token share_row(Image *image, uint32_t table, const uint8_t *bytes)
{
    Table *shared = &image->builder->shared_rows;
    uint32_t hash = hash_bytes(bytes, image->tables[table].row_size);
    Token row = (Token)(uintptr_t)table_find(shared, hash, is_equal_row, &(RowContents){image, table, bytes});
    if (!row)
        table_insert(shared, hash, (void *)(uintptr_t)(row = append_row(image, table, bytes)));
    return row;
}

Token image_add_row(Image *image, RowKind kind, const Cell *cells, size_t count)
{
    enum { WIDEST_ROW = 64 };
    uint8_t bytes[WIDEST_ROW] = {0};
    for (size_t index = 0; index < count; index++)
        write_cell(image, bytes, cells[index]);
    uint32_t table = image->columns[cells->column].table;
    pthread_mutex_lock(&image->builder->lock);
    const Group *earlier = kind == ROW_SINGLE ? find_group(image->builder, cells->column, cells->value) : NULL;
    Token row = earlier ? earlier->rows.first : (kind == ROW_SHARED ? share_row : append_row)(image, table, bytes);
    if (earlier)
        memcpy(bytes_of_row(image, row), bytes, image->tables[table].row_size);
    else if (kind == ROW_GROUPED || kind == ROW_SINGLE)
        add_to_group(image, cells->column, cells->value, row);
    pthread_mutex_unlock(&image->builder->lock);
    return row;
}

void image_set(Image *image, Token row, Column column, uint32_t value)
{
    pthread_mutex_lock(&image->builder->lock);
    if (image_has(image, row) && token_table(row) == image->columns[column].table)
        write_cell(image, bytes_of_row(image, row), (Cell){column, value});
    pthread_mutex_unlock(&image->builder->lock);
}

void image_set_bits(Image *image, Token row, Column column, uint32_t bits)
{
    image_set(image, row, column, image_number(image, row, column) | bits);
}

void image_add_to_list(Image *image, Token owner, Column column, Token member)
{
    pthread_mutex_lock(&image->builder->lock);
    memcpy(last_word(image, member), &owner, sizeof owner);
    add_to_group(image, column, owner, member);
    pthread_mutex_unlock(&image->builder->lock);
}

Token builder_list_owner(const Image *image, Token member)
{
    return read_last_word(image, image_true_row(image, member));
}

void image_finish_type(Image *image, Token type)
{
    pthread_mutex_lock(&image->builder->lock);
    *last_word(image, type) = true;
    pthread_mutex_unlock(&image->builder->lock);
}

bool image_type_is_finished(const Image *image, Token type)
{
    return !image->builder || read_last_word(image, type);
}

Image *image_new(const char *module_name)
{
    static const char version[] = "v4.0.30319";
    Image *image = memory_allocate(sizeof(Image));
    ImageBuilder *builder = image->builder = memory_allocate(sizeof(ImageBuilder));
    pthread_mutex_init(&builder->lock, NULL);
    image->path = text_printf("%s", module_name);
    image->version = (Blob){(const uint8_t *)version, sizeof version - 1};
    image->schema_major = 2;
    tables_lay_out_wide(image);
    for (size_t table = 0; table < TABLE_LIMIT; table++)
        image->tables[table].row_size += sizeof(uint32_t);
    CHECK(getrandom(builder->version_id, sizeof builder->version_id, 0) > 0, "the system gives no random bytes");
    image->guids = (Blob){builder->version_id, sizeof builder->version_id};
    IMAGE_ADD(image, ROW_NEW, {MODULE_NAME, image_add_string(image, module_name)}, {MODULE_VERSION_ID, 1});
    image_finish_type(image, IMAGE_ADD(image, ROW_NEW, {TYPE_DEF_NAME, image_add_string(image, "<Module>")}));
    return image;
}
