/* types/type.c: making each Type once, with its identity. Loading is in load.c. */
#include "types/type.h"

#include "base/table.h"
#include "metadata/builder.h"
#include "metadata/type_rows.h"
#include "types/core.h"
#include "types/generics.h"
#include "types/loader.h"
#include "types/names.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(offsetof(Type, flags) == 0 && offsetof(Type, base_size) == 4 && offsetof(Type, parent) == 16 &&
                   offsetof(Type, auxiliary) == 32 && offsetof(Type, element_handle) == 48 &&
                   offsetof(Type, nullable_value_offset) == 56 && offsetof(Type, nullable_value_size) == 60,
               "CoreLib reads a Type as its MethodTable");
_Static_assert(offsetof(TypeAuxiliary, descriptor_flags) == 8 && offsetof(TypeAuxiliary, runtime_type) == 16,
               "CoreLib reads this as its MethodTableAuxiliaryData, and from `descriptor_flags` on as its TypeDesc");

enum { DESCRIPTOR_TAG = 2, DESCRIPTOR_OFFSET = offsetof(Type, auxiliary_record.descriptor_flags) + DESCRIPTOR_TAG };

static Table constructed_types;

uintptr_t type_handle(const Type *type)
{
    return (uintptr_t)type + (type_is_descriptor(type) ? DESCRIPTOR_OFFSET : 0);
}

Type *type_from_handle(uintptr_t handle)
{
    return (Type *)(handle & DESCRIPTOR_TAG ? handle - DESCRIPTOR_OFFSET : handle);
}

Type *type_new(Assembly *assembly, ElementType kind, Storage storage, uint32_t stable_hash)
{
    Type *type = near_allocate(sizeof(Type) + sizeof(TypeDetails));
    type->details = (TypeDetails *)(type + 1);
    type->auxiliary = &type->auxiliary_record;
    type->auxiliary_record.descriptor_flags = assembly->is_collectible ? DESCRIPTOR_COLLECTIBLE : 0;
    type->assembly = assembly;
    type->kind = kind;
    type->storage = storage;
    type->stable_hash = stable_hash;
    type->name = type->namespace = "";
    type->definition = type;
    return type;
}

/* Definitions and variables */

static Type *make_variable(Assembly *assembly, Token row, Token owner, uint32_t index)
{
    ElementType kind = token_table(owner) == TABLE_TYPE_DEF ? ELEMENT_TYPE_VARIABLE : ELEMENT_METHOD_VARIABLE;
    Type *variable = type_new(assembly, kind, STORAGE_REFERENCE, hash_mix(hash_text(assembly->name), row));
    variable->token = row;
    variable->name = image_string(assembly->image, row, GENERIC_PARAM_NAME);
    variable->variable_index = index;
    variable->is_open = true;
    return loader_remember(assembly, row, variable);
}

TypeList type_variables_of(Assembly *assembly, Token owner)
{
    TokenRange rows = image_find_all(assembly->image, GENERIC_PARAM_OWNER, owner);
    uint32_t count = range_count(rows);
    if (!count)
        return (TypeList){0};
    Type **variables = near_allocate(count * sizeof(Type *));
    loader_lock();
    for (uint32_t index = 0; index < count; index++) {
        Token row = image_true_row(assembly->image, rows.first + index);
        if (!(variables[index] = loader_recall(assembly, row)))
            variables[index] = make_variable(assembly, row, owner, index);
    }
    loader_unlock();
    return (TypeList){variables, count};
}

/* Fails if the chain of enclosing types is broken, so that nothing else need check it. */
static bool hash_full_name(const Assembly *assembly, Token token, uint32_t *hash)
{
    const Image *image = assembly->image;
    *hash = hash_text(assembly->name);
    for (int depth = 0; image_has(image, token) && depth < LOADER_DEEPEST; depth++) {
        *hash = hash_mix(*hash, (uint64_t)hash_text(image_string(image, token, TYPE_DEF_NAMESPACE)) << 32 |
                                    hash_text(image_string(image, token, TYPE_DEF_NAME)));
        token = type_row_enclosing(image, token);
    }
    return !token;
}

/* By name alone, so that no other assembly is loaded. type_load() checks that the base is what it seemed. */
static bool extends_system_type(const Type *type, const char *name)
{
    const Image *image = type->assembly->image;
    Token base = image_token(image, type->token, TYPE_DEF_EXTENDS);
    return (token_table(base) != TABLE_TYPE_DEF || type->assembly == core.assembly) &&
           type_row_is_named(image, base, (TypeName){"System", name});
}

/* An EnumBuilder accepts another enum as the underlying type, and means that one's. It had to exist first. */
static Type *underlying_enum(const Type *type, Cursor cursor)
{
    Cursor named = cursor;
    cursor_u8(&named);
    Token token = cursor_type_token(&named);
    if (token_table(token) == TABLE_TYPE_DEF && token >= type->token)
        return NULL;
    Error ignored = {0};
    const Type *other = resolve_type_at(&(Scope){.assembly = type->assembly}, &cursor, &ignored);
    error_clear(&ignored);
    return other && other->is_enum ? other->element : NULL;
}

static Token first_instance_field(const Type *type)
{
    const Image *image = type->assembly->image;
    TokenRange fields = image_list(image, type->token, TYPE_DEF_FIELDS);
    for (Token field = fields.first; field < fields.end; field++)
        if (!(image_number(image, field, FIELD_FLAGS) & FIELD_ATTRIBUTE_STATIC))
            return field;
    return 0;
}

/* The type of an enum's one instance field, or NULL if that is no primitive. */
static Type *underlying_type(const Type *type)
{
    const Image *image = type->assembly->image;
    Cursor cursor = cursor_at(image_blob(image, first_instance_field(type), FIELD_SIGNATURE), 1);
    signature_skip_modifiers(&cursor);
    Type *primitive = cursor_peek(&cursor) == ELEMENT_VALUE_TYPE && image->builder
                          ? underlying_enum(type, cursor)
                          : type_of_element(cursor_u8(&cursor));
    return primitive && primitive->storage > STORAGE_VOID && primitive->storage < STORAGE_REFERENCE ? primitive : NULL;
}

/* Gives the place for the reason. */
static Error *mark_as_failed(Type *type)
{
    type->details->state = TYPE_FAILED;
    return type->details->failure = near_allocate(sizeof(Error));
}

/* An enum with no underlying type passes for a struct that cannot be loaded. */
static void classify(Type *type)
{
    bool is_system_enum = type->assembly == core.assembly && !strcmp(type->name, "Enum");
    bool extends_enum = extends_system_type(type, "Enum");
    type->is_value_type = extends_enum || (extends_system_type(type, "ValueType") && !is_system_enum);
    if (!type->is_value_type)
        return;
    type->kind = ELEMENT_VALUE_TYPE;
    type->element = extends_enum ? underlying_type(type) : NULL;
    type->is_enum = type->element;
    type->storage = type->is_enum ? type->element->storage : STORAGE_STRUCT;
    if (extends_enum && !type->is_enum)
        loader_refuse(type, "", first_instance_field(type) ? FAULT_OF_FIELD_TYPE : "No Instance Field in an Enum.",
                      mark_as_failed(type));
}

static Type *new_definition(Assembly *assembly, Token token, uint32_t stable_hash)
{
    Type *type = type_new(assembly, ELEMENT_CLASS, STORAGE_REFERENCE, stable_hash);
    type->token = token;
    type->attributes = image_number(assembly->image, token, TYPE_DEF_FLAGS);
    type->name = image_string(assembly->image, token, TYPE_DEF_NAME);
    type->namespace = image_string(assembly->image, token, TYPE_DEF_NAMESPACE);
    return type;
}

static Type *make_definition(Assembly *assembly, Token token, Error *error)
{
    uint32_t hash;
    if (!hash_full_name(assembly, token, &hash))
        return loader_bad_token(assembly, token, error);
    Type *type = new_definition(assembly, token, hash);
    type->arguments = type_variables_of(assembly, token);
    type->is_open = type->arguments.count != 0;
    type->details->method_rows = image_list(assembly->image, token, TYPE_DEF_METHODS);
    classify(type);
    return loader_remember(assembly, token, type);
}

/* Stands for a type that a TypeBuilder has yet to create, wherever its name is enough. It cannot be loaded. */
static Type *make_unfinished(Assembly *assembly, Token token)
{
    Type *type = new_definition(assembly, token, token);
    loader_bad_type(type, "", mark_as_failed(type));
    return type;
}

static void *ask_for_type(Assembly *assembly, Token token, Error *error)
{
    Type *unfinished = make_unfinished(assembly, token);
    char *name = type_name(unfinished);
    bool was_asked = loader_host->request_type(assembly, name, error);
    free(name);
    if (was_asked && image_type_is_finished(assembly->image, token))
        return type_definition(assembly, token, error);
    error_copy(error, unfinished->details->failure);
    return NULL;
}

Type *type_definition(Assembly *assembly, Token token, Error *error)
{
    if (token_table(token) != TABLE_TYPE_DEF || !image_has(assembly->image, token))
        return loader_bad_token(assembly, token, error);
    Type *type = loader_recall(assembly, token);
    if (type)
        return type;
    if (!image_type_is_finished(assembly->image, token)) {
        type = loader_ask(ask_for_type, assembly, token, error);
        return type || error_is_set(error) ? type : loader_bad_type(make_unfinished(assembly, token), "", error);
    }
    loader_lock();
    if (!(type = loader_recall(assembly, token)))
        type = make_definition(assembly, token, error);
    loader_unlock();
    return type;
}

Type *type_enclosing(const Type *type)
{
    Token token = type_row_enclosing(type->assembly->image, type->token);
    if (token && !image_type_is_finished(type->assembly->image, token))
        return make_unfinished(type->assembly, token);
    Error ignored = {0};
    Type *enclosing = token ? type_definition(type->assembly, token, &ignored) : NULL;
    error_clear(&ignored);
    return enclosing;
}

/* Constructed types */

/* What tells one constructed type from another. */
typedef struct {
    ElementType kind; /* ELEMENT_INSTANTIATION for any instantiation. */
    Type *head;       /* The definition, the element, or a function's result. */
    TypeList tail;    /* The arguments, or a function's parameters. */
    uint32_t number;  /* The rank, or a function's convention and SIGNATURE_HAS_THIS. */
} Recipe;

static Recipe recipe_of_signature(const Signature *signature)
{
    bool is_managed = signature->convention == SIGNATURE_MANAGED || signature->convention == SIGNATURE_VARARG;
    uint32_t flags =
        (is_managed ? signature->convention : SIGNATURE_UNMANAGED) | (signature->has_this ? SIGNATURE_HAS_THIS : 0);
    return (Recipe){ELEMENT_FUNCTION_POINTER, signature->result, signature->parameters, flags};
}

/* `head` is NULL for a variable or a type that is not generic. A definition is its own instantiation. */
static Recipe recipe_of(const Type *type)
{
    if (type->arguments.count)
        return (Recipe){ELEMENT_INSTANTIATION, type->definition, type->arguments, 0};
    if (type->signature)
        return recipe_of_signature(type->signature);
    return (Recipe){.kind = type->kind, .head = type->is_enum ? NULL : type->element, .number = type->rank};
}

static bool follows_recipe(const void *item, const void *key)
{
    const Recipe *wanted = key, own = recipe_of(item);
    return own.kind == wanted->kind && own.head == wanted->head && own.number == wanted->number &&
           type_lists_equal(own.tail, wanted->tail);
}

static Type *make_instantiation(Type *definition, TypeList arguments, uint32_t hash)
{
    Type *type = type_new(definition->assembly, definition->kind, definition->storage, hash);
    type->is_value_type = definition->is_value_type;
    type->is_enum = definition->is_enum;
    type->element = definition->element;
    type->token = definition->token;
    type->attributes = definition->attributes;
    type->name = definition->name;
    type->namespace = definition->namespace;
    type->definition = definition;
    type->arguments = type_list_keep(arguments);
    type->details->method_rows = definition->details->method_rows;
    return type;
}

static Type *make_function_pointer(const Recipe *recipe, uint32_t hash)
{
    Signature signature = {.convention = recipe->number & SIGNATURE_KIND_MASK,
                           .has_this = recipe->number & SIGNATURE_HAS_THIS,
                           .result = recipe->head,
                           .parameters = type_list_keep(recipe->tail)};
    Type *type = type_new(recipe->head->assembly, ELEMENT_FUNCTION_POINTER, STORAGE_I64, hash);
    type->signature = loader_keep(&signature, sizeof signature);
    return type;
}

static Type *make_from_element(const Recipe *recipe, uint32_t hash)
{
    enum { ARRAY_ATTRIBUTES = 0x2001 | TYPE_ATTRIBUTE_SEALED }; /* Public and serializable too. */
    Storage storage = recipe->number ? STORAGE_REFERENCE : recipe->kind == ELEMENT_BYREF ? STORAGE_BYREF : STORAGE_I64;
    Type *type = type_new(recipe->head->assembly, recipe->kind, storage, hash);
    type->element = recipe->head;
    type->rank = (uint8_t)recipe->number;
    type->attributes = type->rank ? ARRAY_ATTRIBUTES : 0;
    return type;
}

static Type *construct(Recipe recipe)
{
    uint32_t hash = hash_mix(recipe.head->stable_hash, recipe.kind | recipe.number << 8);
    bool is_open = recipe.kind != ELEMENT_INSTANTIATION && recipe.head->is_open;
    bool is_collectible = type_is_collectible(recipe.head);
    uint32_t nesting = recipe.head->details->nesting, name_parts = recipe.head->details->name_parts;
    for (uint32_t index = 0; index < recipe.tail.count; index++) {
        if (recipe.tail.items[index]->details->nesting > nesting)
            nesting = recipe.tail.items[index]->details->nesting;
        name_parts += 1 + recipe.tail.items[index]->details->name_parts;
        hash = hash_mix(hash, recipe.tail.items[index]->stable_hash);
        is_open |= recipe.tail.items[index]->is_open;
        is_collectible |= type_is_collectible(recipe.tail.items[index]);
    }
    loader_lock();
    Type *type = table_find(&constructed_types, hash, follows_recipe, &recipe);
    if (!type) {
        type = recipe.kind == ELEMENT_INSTANTIATION      ? make_instantiation(recipe.head, recipe.tail, hash)
               : recipe.kind == ELEMENT_FUNCTION_POINTER ? make_function_pointer(&recipe, hash)
                                                         : make_from_element(&recipe, hash);
        type->is_open = is_open;
        type->auxiliary_record.descriptor_flags = is_collectible ? DESCRIPTOR_COLLECTIBLE : 0;
        type->details->nesting = nesting + 1;
        type->details->name_parts = name_parts < LOADER_LONGEST_NAME ? name_parts : LOADER_LONGEST_NAME;
        table_insert(&constructed_types, hash, type);
    }
    loader_unlock();
    return type;
}

Type *type_instantiate(Type *definition, TypeList arguments)
{
    if (type_lists_equal(arguments, definition->arguments))
        return definition;
    return construct((Recipe){ELEMENT_INSTANTIATION, definition, arguments, 0});
}

Type *type_vector_of(Type *element)
{
    Type *vector = element->details->vector;
    return vector
               ? vector
               : (element->details->vector = construct((Recipe){.kind = ELEMENT_VECTOR, .head = element, .number = 1}));
}

Type *type_array_of(Type *element, uint32_t rank)
{
    return construct((Recipe){.kind = ELEMENT_ARRAY, .head = element, .number = rank});
}

Type *type_pointer_to(Type *element)
{
    return construct((Recipe){.kind = ELEMENT_POINTER, .head = element});
}

Type *type_byref_to(Type *element)
{
    return construct((Recipe){.kind = ELEMENT_BYREF, .head = element});
}

Type *type_function_pointer(const Signature *signature)
{
    return construct(recipe_of_signature(signature));
}

Type *type_substitute(Type *type, TypeList type_arguments, TypeList method_arguments)
{
    if (!type->is_open)
        return type;
    if (type_is_variable(type)) {
        TypeList arguments = type->kind == ELEMENT_TYPE_VARIABLE ? type_arguments : method_arguments;
        return type->variable_index < arguments.count ? arguments.items[type->variable_index] : type;
    }
    Recipe recipe = recipe_of(type);
    Type *tail[recipe.tail.count + 1];
    for (uint32_t index = 0; index < recipe.tail.count; index++)
        tail[index] = type_substitute(recipe.tail.items[index], type_arguments, method_arguments);
    recipe.tail.items = tail;
    if (recipe.kind == ELEMENT_INSTANTIATION)
        return type_instantiate(recipe.head, recipe.tail);
    recipe.head = type_substitute(recipe.head, type_arguments, method_arguments);
    return construct(recipe);
}

Type *type_nullable_underlying(const Type *type)
{
    return type->definition == core.nullable ? type->arguments.items[0] : NULL;
}

bool type_is_delegate(const Type *type)
{
    return type->parent == core.multicast_delegate;
}
