#include "types/dynamic.h"

#include "base/table.h"
#include "base/text.h"
#include "metadata/type_rows.h"
#include "types/loader.h"

#include <stdlib.h>
#include <string.h>

static const Token global_type = TABLE_TYPE_DEF << 24 | 1;

Assembly *dynamic_assembly_new(const AssemblyIdentity *identity, uint32_t hash_algorithm, uintptr_t context,
                               bool is_collectible)
{
    Image *image = image_new("RefEmit_InMemoryManifestModule");
    const uint16_t *version = identity->version;
    IMAGE_ADD(image, ROW_NEW, {ASSEMBLY_HASH_ALGORITHM, hash_algorithm}, {ASSEMBLY_MAJOR, version[0]},
              {ASSEMBLY_MINOR, version[1]}, {ASSEMBLY_BUILD, version[2]}, {ASSEMBLY_REVISION, version[3]},
              {ASSEMBLY_FLAGS, identity->flags}, {ASSEMBLY_PUBLIC_KEY, image_add_blob(image, identity->key)},
              {ASSEMBLY_NAME, image_add_string(image, identity->name)},
              {ASSEMBLY_CULTURE, image_add_string(image, identity->culture)});
    loader_lock();
    Assembly *assembly = assembly_add(image, context);
    assembly->is_collectible = is_collectible;
    loader_unlock();
    loader_announce();
    return assembly;
}

/* Types */

typedef struct {
    uint32_t namespace, name;
} StoredName;

static StoredName store_name(Image *image, const char *full_name)
{
    const char *dot = strrchr(full_name, '.');
    char *namespace = text_printf("%.*s", dot ? (int)(dot - full_name) : 0, full_name);
    StoredName stored = {image_add_string(image, namespace), image_add_string(image, dot ? dot + 1 : full_name)};
    free(namespace);
    return stored;
}

Token dynamic_define_type(Assembly *assembly, const char *name, uint32_t attributes, Token enclosing)
{
    Image *image = assembly->image;
    StoredName stored = store_name(image, name);
    loader_lock();
    Token type = IMAGE_ADD(image, ROW_NEW, {TYPE_DEF_FLAGS, attributes}, {TYPE_DEF_NAME, stored.name},
                           {TYPE_DEF_NAMESPACE, stored.namespace});
    if (token_row(enclosing))
        IMAGE_ADD(image, ROW_SINGLE, {NESTED_CLASS_NESTED, type}, {NESTED_CLASS_ENCLOSING, enclosing});
    assembly_index_type(assembly, type);
    loader_unlock();
    return type;
}

Type *dynamic_finish_type(Assembly *assembly, Token token, Error *error)
{
    image_finish_type(assembly->image, token);
    if (token == global_type) {
        loader_lock();
        loader_forget(assembly, token);
        loader_unlock();
    }
    Type *type = type_definition(assembly, token, error);
    return type && type_load(type, error) ? type : NULL;
}

/* References */

static Token add_assembly_reference(Image *image, const Assembly *home)
{
    AssemblyIdentity identity = identity_of_image(home->image);
    const uint16_t *version = identity.version;
    return IMAGE_ADD(image, ROW_NEW, {ASSEMBLY_REF_MAJOR, version[0]}, {ASSEMBLY_REF_MINOR, version[1]},
                     {ASSEMBLY_REF_BUILD, version[2]}, {ASSEMBLY_REF_REVISION, version[3]},
                     {ASSEMBLY_REF_FLAGS, identity.flags & IDENTITY_HAS_FULL_KEY},
                     {ASSEMBLY_REF_PUBLIC_KEY, image_add_blob(image, identity.key)},
                     {ASSEMBLY_REF_NAME, image_add_string(image, identity.name)},
                     {ASSEMBLY_REF_CULTURE, image_add_string(image, identity.culture)});
}

/* The row is bound at once, since the name may be that of a dynamic assembly or of one in another context. */
static Token scope_for(Assembly *assembly, Assembly *home)
{
    if (home == assembly)
        return token_make(TABLE_MODULE, 1);
    loader_lock();
    TokenRange rows = image_rows(assembly->image, TABLE_ASSEMBLY_REF);
    Token row = rows.first;
    while (row < rows.end && loader_recall(assembly, row) != home)
        row++;
    if (row == rows.end)
        loader_remember(assembly, add_assembly_reference(assembly->image, home), home);
    loader_unlock();
    return row;
}

static Token add_type_reference(Image *image, Token scope, StoredName stored)
{
    return IMAGE_ADD(image, ROW_SHARED, {TYPE_REF_SCOPE, scope}, {TYPE_REF_NAME, stored.name},
                     {TYPE_REF_NAMESPACE, stored.namespace});
}

Token dynamic_refer_to_type(Assembly *assembly, Assembly *home, const char *name, Token enclosing)
{
    Token scope = token_row(enclosing) ? enclosing : scope_for(assembly, home);
    return add_type_reference(assembly->image, scope, store_name(assembly->image, name));
}

typedef struct {
    Assembly *assembly, *home;
    Error *error;
    int depth;
} Import;

static Token import_type(Token type, void *context);

static Token import_scope(Import import, Token type)
{
    const Image *source = import.home->image;
    Token scope = token_table(type) == TABLE_TYPE_REF ? image_token(source, type, TYPE_REF_SCOPE)
                                                      : type_row_enclosing(source, type);
    if (token_table(scope) == TABLE_TYPE_REF || token_table(scope) == TABLE_TYPE_DEF)
        return ++import.depth < LOADER_DEEPEST ? import_type(scope, &import) : 0;
    if (token_table(scope) == TABLE_ASSEMBLY_REF)
        import.home = assembly_reference(import.home, scope, import.error);
    return import.home ? scope_for(import.assembly, import.home) : 0;
}

/* By name, since the type may not have been created yet. */
static Token import_type(Token type, void *context)
{
    const Import *import = context;
    Image *image = import->assembly->image;
    Token scope = token_table(type) == TABLE_TYPE_SPEC ? 0 : import_scope(*import, type);
    TypeName name = type_row_name(import->home->image, type);
    StoredName stored = {image_add_string(image, name.namespace), image_add_string(image, name.name)};
    return scope ? add_type_reference(image, scope, stored) : 0;
}

Token dynamic_refer_to_member(Assembly *assembly, Token parent, Assembly *home, Token member, Error *error)
{
    Image *image = assembly->image;
    bool is_field = token_table(member) == TABLE_FIELD;
    const char *name = image_string(home->image, member, is_field ? FIELD_NAME : METHOD_DEF_NAME);
    Blob signature = image_blob(home->image, member, is_field ? FIELD_SIGNATURE : METHOD_DEF_SIGNATURE);
    Text translated = {0};
    Token row = 0;
    if (signature_translate(signature, import_type, &(Import){assembly, home, error, 0}, &translated))
        row = IMAGE_ADD(
            image, ROW_SHARED, {MEMBER_REF_PARENT, parent}, {MEMBER_REF_NAME, image_add_string(image, name)},
            {MEMBER_REF_SIGNATURE, image_add_blob(image, (Blob){(uint8_t *)translated.bytes, translated.length})});
    else
        loader_bad_token(home, member, error);
    free(translated.bytes);
    return row;
}

/* Methods */

bool dynamic_method_describe(Method *method, Assembly *assembly, const char *name, Blob signature, Error *error)
{
    static const WrittenBody no_tokens;
    if (!(method->owner = assembly_global_type(assembly, error)))
        return false;
    Arena arena = {0};
    const Signature *read =
        resolve_signature(&(Scope){.assembly = assembly, .written = &no_tokens}, signature, &arena, error);
    if (read) {
        Signature kept = *read;
        kept.parameters = type_list_keep(kept.parameters);
        method->signature = loader_keep(&kept, sizeof kept);
    }
    arena_free(&arena);
    method->name = loader_keep(name, strlen(name) + 1);
    method->attributes = METHOD_ATTRIBUTE_PUBLIC | METHOD_ATTRIBUTE_STATIC;
    method->stable_hash = hash_mix(method->owner->stable_hash, hash_text(name));
    method->definition = method;
    return method->signature;
}
