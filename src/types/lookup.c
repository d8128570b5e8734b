/* types/lookup.c: finding a type by name, through forwarders and enclosing types. */
#include "base/table.h"
#include "base/text.h"
#include "types/loader.h"

#include <stdlib.h>
#include <string.h>

enum { VISIBILITY_MASK = 0x7, VISIBILITY_FIRST_NESTED = 0x2 };

/* The TypeDef and ExportedType rows that are not nested, hashed by name with open addressing. Bare tokens keep it to
 * four pages for CoreLib, which matters at start-up. */
typedef struct NameIndex {
    uint32_t mask;
    _Atomic Token slots[];
} NameIndex;

typedef struct {
    const char *namespace, *name;
} TypeName;

static TypeName name_of_row(const Image *image, Token row)
{
    if (token_table(row) == TABLE_TYPE_DEF)
        return (TypeName){image_string(image, row, TYPE_DEF_NAMESPACE), image_string(image, row, TYPE_DEF_NAME)};
    return (TypeName){image_string(image, row, EXPORTED_TYPE_NAMESPACE), image_string(image, row, EXPORTED_TYPE_NAME)};
}

static bool has_name(const Image *image, Token row, TypeName wanted)
{
    TypeName name = name_of_row(image, row);
    return !strcmp(name.name, wanted.name) && !strcmp(name.namespace, wanted.namespace);
}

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
        if (has_name(assembly->image, row, name))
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
        if (has_name(image, nested, name))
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
    TypeName name = {image_string(image, reference, TYPE_REF_NAMESPACE), image_string(image, reference, TYPE_REF_NAME)};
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

static void match_case(const Image *image, uint32_t table, Token enclosing, TypeName *wanted)
{
    TokenRange rows = image_rows(image, table);
    for (Token row = rows.first; row < rows.end; row++) {
        TypeName name = name_of_row(image, row);
        if (!strcasecmp(name.name, wanted->name) && !strcasecmp(name.namespace, wanted->namespace) &&
            image_token(image, image_find(image, NESTED_CLASS_NESTED, row), NESTED_CLASS_ENCLOSING) == enclosing) {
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
