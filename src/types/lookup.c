/* types/lookup.c: finding a type by name, through forwarders and enclosing types. */
#include "base/table.h"
#include "base/text.h"
#include "metadata/type_rows.h"
#include "types/loader.h"

#include <stdlib.h>
#include <string.h>
#include <unicase.h>
#include <unistr.h>

enum { VISIBILITY_MASK = 0x7, VISIBILITY_FIRST_NESTED = 0x2 };

/* The TypeDef and ExportedType rows that are not nested, hashed by name with open addressing. Bare tokens keep it to
 * four pages for CoreLib, which matters at start-up. */
typedef struct NameIndex {
    uint32_t mask;
    _Atomic Token slots[];
} NameIndex;

static bool is_nested(const Image *image, Token row)
{
    if (token_table(row) == TABLE_TYPE_DEF)
        return (image_number(image, row, TYPE_DEF_FLAGS) & VISIBILITY_MASK) >= VISIBILITY_FIRST_NESTED;
    return token_table(image_token(image, row, EXPORTED_TYPE_IMPLEMENTATION)) == TABLE_EXPORTED_TYPE;
}

static void index_row(NameIndex *index, const Image *image, Token row, Column name)
{
    if (is_nested(image, row))
        return;
    uint32_t slot = hash_text(image_string(image, row, name));
    while (index->slots[slot & index->mask])
        slot++;
    atomic_store_explicit(&index->slots[slot & index->mask], row, memory_order_relaxed);
}

static void index_rows(NameIndex *index, const Image *image, uint32_t table, Column name)
{
    TokenRange rows = image_rows(image, table);
    for (Token row = rows.first; row < rows.end; row++)
        index_row(index, image, row, name);
}

static uint32_t size_of_index(const Image *image)
{
    uint32_t count = image_row_count(image, TABLE_TYPE_DEF) + image_row_count(image, TABLE_EXPORTED_TYPE), size = 4;
    while (size <= count + count / 3)
        size *= 2;
    return size;
}

static void make_index(Assembly *assembly)
{
    uint32_t size = size_of_index(assembly->image);
    NameIndex *index = near_allocate(sizeof(NameIndex) + size * sizeof(Token));
    index->mask = size - 1;
    index_rows(index, assembly->image, TABLE_TYPE_DEF, TYPE_DEF_NAME);
    index_rows(index, assembly->image, TABLE_EXPORTED_TYPE, EXPORTED_TYPE_NAME);
    assembly->details->name_index = index;
}

/* A dynamic assembly's types are added under the lock too. */
static const NameIndex *name_index(Assembly *assembly)
{
    if (!assembly->details->name_index) {
        loader_lock();
        if (!assembly->details->name_index)
            make_index(assembly);
        loader_unlock();
    }
    return assembly->details->name_index;
}

void assembly_index_type(Assembly *assembly, Token type)
{
    NameIndex *index = assembly->details->name_index;
    if (index && size_of_index(assembly->image) > index->mask + 1)
        make_index(assembly);
    else if (index)
        index_row(index, assembly->image, type, TYPE_DEF_NAME);
}

static Token find_row(Assembly *assembly, TypeName name)
{
    const NameIndex *index = name_index(assembly);
    Token row;
    for (uint32_t slot = hash_text(name.name); (row = index->slots[slot & index->mask]); slot++)
        if (type_row_is_named(assembly->image, row, name))
            break;
    return row;
}

static Type *fail_to_find(Assembly *assembly, TypeName name, Error *error)
{
    return loader_bad_type(&(Type){.assembly = assembly, .namespace = name.namespace, .name = name.name}, "", error);
}

static Type *find_outermost(Assembly *assembly, TypeName name, Error *error)
{
    for (int hops = 0; hops < LOADER_DEEPEST; hops++) {
        Token row = find_row(assembly, name);
        if (!row)
            break;
        if (token_table(row) == TABLE_TYPE_DEF)
            return type_definition(assembly, row, error);
        assembly = assembly_reference(assembly, image_token(assembly->image, row, EXPORTED_TYPE_IMPLEMENTATION), error);
        if (!assembly)
            return NULL;
    }
    return fail_to_find(assembly, name, error);
}

static Type *find_nested(Type *enclosing, TypeName name, Error *error)
{
    const Image *image = enclosing->assembly->image;
    TokenRange rows = image_rows(image, TABLE_NESTED_CLASS);
    for (Token row = rows.first; row < rows.end; row++) {
        if (image_number(image, row, NESTED_CLASS_ENCLOSING) != token_row(enclosing->token))
            continue;
        Token nested = image_token(image, row, NESTED_CLASS_NESTED);
        if (type_row_is_named(image, nested, name))
            return type_definition(enclosing->assembly, nested, error);
    }
    return fail_to_find(enclosing->assembly, name, error);
}

static Type *follow_reference(Assembly *assembly, Token reference, int depth, Error *error)
{
    const Image *image = assembly->image;
    if (!image_has(image, reference) || depth > LOADER_DEEPEST)
        return loader_bad_token(assembly, reference, error);
    Type *known = loader_recall(assembly, reference);
    if (known)
        return known;
    TypeName name = type_row_name(image, reference);
    Token scope = image_token(image, reference, TYPE_REF_SCOPE);
    if (token_table(scope) == TABLE_TYPE_REF) {
        Type *enclosing = follow_reference(assembly, scope, depth + 1, error);
        return loader_remember(assembly, reference, enclosing ? find_nested(enclosing, name, error) : NULL);
    }
    Assembly *home = token_table(scope) == TABLE_ASSEMBLY_REF ? assembly_reference(assembly, scope, error) : assembly;
    return loader_remember(assembly, reference, home ? find_outermost(home, name, error) : NULL);
}

Type *type_of_reference(Assembly *assembly, Token reference, Error *error)
{
    return follow_reference(assembly, reference, 0, error);
}

static ucs4_t next_in_lower_case(const char **text)
{
    ucs4_t character;
    *text += u8_mbtouc(&character, (const uint8_t *)*text, strnlen(*text, sizeof character));
    return uc_tolower(character);
}

static bool differs_only_in_case(const char *left, const char *right)
{
    while (*left && *right)
        if (next_in_lower_case(&left) != next_in_lower_case(&right))
            return false;
    return *left == *right;
}

static void match_case(const Image *image, uint32_t table, Token enclosing, TypeName *wanted)
{
    TokenRange rows = image_rows(image, table);
    for (Token row = rows.first; row < rows.end; row++) {
        TypeName name = type_row_name(image, row);
        if (differs_only_in_case(name.name, wanted->name) && differs_only_in_case(name.namespace, wanted->namespace) &&
            type_row_enclosing(image, row) == enclosing) {
            *wanted = name;
            return;
        }
    }
}

Type *assembly_find_member_type(Assembly *assembly, Type *enclosing, const char *name, bool ignores_case, Error *error)
{
    const char *dot = strrchr(name, '.');
    size_t length = dot ? (size_t)(dot - name) : 0;
    char *namespace = memcpy(memory_allocate(length + 1), name, length);
    TypeName wanted = {namespace, dot ? dot + 1 : name};
    if (ignores_case && enclosing) {
        match_case(enclosing->assembly->image, TABLE_TYPE_DEF, enclosing->token, &wanted);
    } else if (ignores_case) {
        match_case(assembly->image, TABLE_EXPORTED_TYPE, 0, &wanted);
        match_case(assembly->image, TABLE_TYPE_DEF, 0, &wanted);
    }
    Type *type = enclosing ? find_nested(enclosing, wanted, error) : find_outermost(assembly, wanted, error);
    free(namespace);
    return type;
}

Type *assembly_find_type(Assembly *assembly, const char *name, Error *error)
{
    char *copy = memory_duplicate(name, strlen(name) + 1), *rest = copy;
    Type *type = NULL;
    do
        type = assembly_find_member_type(assembly, type, strsep(&rest, "+"), false, error);
    while (type && rest);
    free(copy);
    return type && type_load(type, error) ? type : NULL;
}

Type *assembly_global_type(Assembly *assembly, Error *error)
{
    Type *type = type_definition(assembly, token_make(TABLE_TYPE_DEF, 1), error);
    return type && type_load(type, error) ? type : NULL;
}
