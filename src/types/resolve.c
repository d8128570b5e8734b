/* types/resolve.c: tokens. A row's meaning is remembered, as far as it is the same in every scope. */
#include "types/resolve.h"

#include "types/generics.h"
#include "types/loader.h"
#include "types/names.h"

#include <stdlib.h>
#include <string.h>

static bool is_row_of(const Scope *scope, Token token, uint32_t table)
{
    return token_table(token) == table && image_has(scope->assembly->image, token);
}

static WrittenToken written_token(const Scope *scope, Token token)
{
    const WrittenBody *written = scope->written;
    return token_row(token) < written->token_count ? written->tokens[token_row(token)] : (WrittenToken){0};
}

/* A token of a written body may stand for something of another kind than is wanted. */
static void *require_written(const void *meaning, Error *error)
{
    if (!meaning)
        error_set_default(error, ERROR_INVALID_PROGRAM);
    return (void *)meaning;
}

static Blob signature_of_token(const Scope *scope, Token token)
{
    return scope->written ? written_token(scope, token).bytes
                          : image_blob(scope->assembly->image, token, STANDALONE_SIG_SIGNATURE);
}

/* Then whatever resolves in it uses no variable. */
static bool has_no_arguments(const Scope *scope)
{
    return !scope->type_arguments.count && !scope->method_arguments.count;
}

static Type *resolve_type_spec(const Scope *scope, Token token, Error *error)
{
    Type *type = loader_recall(scope->assembly, token);
    if (type)
        return type;
    Cursor cursor = cursor_of(image_blob(scope->assembly->image, token, TYPE_SPEC_SIGNATURE));
    type = resolve_type_at(scope, &cursor, error);
    return has_no_arguments(scope) ? loader_remember(scope->assembly, token, type) : type;
}

Type *resolve_type(const Scope *scope, Token token, Error *error)
{
    if (scope->written)
        return require_written(written_token(scope, token).type, error);
    if (is_row_of(scope, token, TABLE_TYPE_SPEC))
        return resolve_type_spec(scope, token, error);
    if (token_table(token) == TABLE_TYPE_REF)
        return type_of_reference(scope->assembly, token, error);
    return type_definition(scope->assembly, token, error);
}

static Type *loaded(Type *type, Error *error)
{
    return type && type_load(type, error) ? type : NULL;
}

/* `list` is TYPE_DEF_METHODS or TYPE_DEF_FIELDS. */
static Type *owner_of_definition(const Scope *scope, Token member, Column list, Error *error)
{
    Token owner = image_list_owner(scope->assembly->image, member, list);
    if (!owner)
        return loader_bad_token(scope->assembly, member, error);
    return loaded(type_definition(scope->assembly, owner, error), error);
}

/* Member references */

typedef struct {
    Type *parent; /* Loaded. */
    const char *name;
    ScopedSignature signature; /* In terms of the variables of the parent's definition. */
} MemberReference;

static bool is_field_reference(const Scope *scope, Token token)
{
    Cursor cursor = cursor_of(image_blob(scope->assembly->image, token, MEMBER_REF_SIGNATURE));
    return cursor_peek(&cursor) == SIGNATURE_FIELD;
}

static Type *parent_of_reference(const Scope *scope, Token token, Error *error)
{
    Token parent = image_token(scope->assembly->image, token, MEMBER_REF_PARENT);
    if (token_table(parent) == TABLE_MODULE_REF)
        return assembly_global_type(scope->assembly, error);
    if (token_table(parent) == TABLE_METHOD_DEF) /* A call with variable arguments. */
        return owner_of_definition(scope, parent, TYPE_DEF_METHODS, error);
    return loaded(resolve_type(scope, parent, error), error);
}

static MemberReference read_reference(const Scope *scope, Token token, Type *parent)
{
    const Image *image = scope->assembly->image;
    Scope own = {.assembly = scope->assembly, .type_arguments = parent->definition->arguments};
    return (MemberReference){
        parent, image_string(image, token, MEMBER_REF_NAME), {own, image_blob(image, token, MEMBER_REF_SIGNATURE)}};
}

/* The row among `rows`, which `owner` declares, that the reference means; or 0. */
static Token find_member(const MemberReference *reference, Type *owner, TokenRange rows, Column name, Column signature)
{
    const Image *image = owner->assembly->image;
    for (Token row = rows.first; row < rows.end; row++) {
        if (strcmp(image_string(image, row, name), reference->name) != 0)
            continue;
        Scope scope = {.assembly = owner->assembly,
                       .type_arguments = type_arguments_seen_from(reference->parent, owner)};
        if (signatures_match(reference->signature, (ScopedSignature){scope, image_blob(image, row, signature)}))
            return row;
    }
    return 0;
}

static Method *find_method(const MemberReference *reference)
{
    Type *owner = reference->parent;
    if (type_is_array(owner)) {
        Cursor cursor = cursor_of(reference->signature.blob);
        Method *method = type_find_method(owner, reference->name, (int)signature_read_header(&cursor).parameter_count);
        if (method)
            return method;
    }
    for (; owner; owner = strcmp(reference->name, ".ctor") != 0 ? owner->parent : NULL) {
        Token row = find_member(reference, owner, owner->details->method_rows, METHOD_DEF_NAME, METHOD_DEF_SIGNATURE);
        if (row)
            return type_method_of_token(owner, row);
    }
    return NULL;
}

static Field *find_field(const MemberReference *reference)
{
    for (Type *owner = reference->parent; owner; owner = owner->parent) {
        TokenRange rows = image_list(owner->assembly->image, owner->token, TYPE_DEF_FIELDS);
        Token row = find_member(reference, owner, rows, FIELD_NAME, FIELD_SIGNATURE);
        if (row)
            return type_field_of_token(owner, row);
    }
    return NULL;
}

static Method *missing_method(const MemberReference *reference, Error *error)
{
    Text text = {0};
    signature_append_member(&text, reference->signature.scope.assembly, reference->signature.blob, reference->parent,
                            reference->name);
    error_set(error, ERROR_MISSING_METHOD, "Method not found: '%s'.", text.bytes);
    free(text.bytes);
    return NULL;
}

static Field *missing_field(const MemberReference *reference, Error *error)
{
    char *owner = type_name(reference->parent->definition);
    error_set(error, ERROR_MISSING_FIELD, "Field not found: '%s.%s'.", owner, reference->name);
    free(owner);
    return NULL;
}

/* A reference means the same row whatever its parent's arguments are, so what was found under other arguments serves:
 * this gives the ancestor of `parent` that is like the owner found then, or NULL. */
static Type *corresponding_owner(Type *parent, const Type *earlier_owner)
{
    while (parent && parent->definition != earlier_owner->definition)
        parent = parent->parent;
    return parent;
}

static Method *resolve_method_reference(const Scope *scope, Token token, Error *error)
{
    Type *parent = parent_of_reference(scope, token, error);
    if (!parent)
        return NULL;
    Method *earlier = loader_recall(scope->assembly, token);
    Type *owner = earlier ? corresponding_owner(parent, earlier->owner) : NULL;
    if (owner)
        return owner == earlier->owner ? earlier : type_method_of_token(owner, earlier->token);
    MemberReference reference = read_reference(scope, token, parent);
    Method *method = find_method(&reference);
    return method ? loader_remember(scope->assembly, token, method) : missing_method(&reference, error);
}

static Field *resolve_field_reference(const Scope *scope, Token token, Error *error)
{
    Type *parent = parent_of_reference(scope, token, error);
    if (!parent)
        return NULL;
    const Field *earlier = loader_recall(scope->assembly, token);
    const Type *owner = earlier ? corresponding_owner(parent, earlier->owner) : NULL;
    if (owner)
        return type_field_of_token(owner, earlier->token);
    MemberReference reference = read_reference(scope, token, parent);
    Field *field = find_field(&reference);
    return field ? loader_remember(scope->assembly, token, field) : missing_field(&reference, error);
}

static bool meets_constraints(Method *method, Error *error)
{
    for (uint32_t index = 0; index < method->arguments.count; index++) {
        if (method->owner->is_open || method->arguments.items[index]->is_open)
            return true;
        if (!type_load(method->arguments.items[index], error))
            return false;
    }
    return method_check_constraints(method, error);
}

/* MethodSpec ::= GENERICINST Count Type+ */
static Method *resolve_method_spec(const Scope *scope, Token token, Error *error)
{
    const Image *image = scope->assembly->image;
    Method *method = loader_recall(scope->assembly, token);
    if (method)
        return method;
    Method *definition = resolve_method(scope, image_token(image, token, METHOD_SPEC_METHOD), error);
    if (!definition)
        return NULL;
    Cursor cursor = cursor_at(image_blob(image, token, METHOD_SPEC_ARGUMENTS), 1);
    uint32_t count = cursor_count(&cursor);
    if (!count || count != definition->arguments.count || count > LOADER_LONGEST_LIST)
        return loader_bad_token(scope->assembly, token, error);
    Type *arguments[count];
    for (uint32_t index = 0; index < count; index++)
        if (!(arguments[index] = resolve_type_at(scope, &cursor, error)))
            return NULL;
    method = method_instantiate(definition, (TypeList){arguments, count});
    if (!assembly_is_trusted(scope->assembly) && !meets_constraints(method, error))
        return NULL;
    return has_no_arguments(scope) ? loader_remember(scope->assembly, token, method) : method;
}

/* Finding a member's owner is a search, so members are remembered by their tokens' low bits. */
enum { RECENT_COUNT = 1024 };

static Method *resolve_method_definition(const Scope *scope, Token token, Error *error)
{
    static Method *_Atomic recent[RECENT_COUNT];
    Method *method = recent[token % RECENT_COUNT];
    if (method && method->token == token && method->owner->assembly == scope->assembly)
        return method;
    Type *owner = owner_of_definition(scope, token, TYPE_DEF_METHODS, error);
    method = owner ? type_method_of_token(owner, token) : NULL;
    atomic_store_explicit(&recent[token % RECENT_COUNT], method, memory_order_release);
    return method;
}

static Field *resolve_field_definition(const Scope *scope, Token token, Error *error)
{
    static Field *_Atomic recent[RECENT_COUNT];
    Field *field = recent[token % RECENT_COUNT];
    if (field && field->token == token && field->owner->assembly == scope->assembly)
        return field;
    Type *owner = owner_of_definition(scope, token, TYPE_DEF_FIELDS, error);
    field = owner ? type_field_of_token(owner, token) : NULL;
    atomic_store_explicit(&recent[token % RECENT_COUNT], field, memory_order_release);
    return field;
}

Method *resolve_method(const Scope *scope, Token token, Error *error)
{
    if (scope->written)
        return require_written(written_token(scope, token).method, error);
    if (is_row_of(scope, token, TABLE_METHOD_SPEC))
        return resolve_method_spec(scope, token, error);
    if (is_row_of(scope, token, TABLE_MEMBER_REF) && !is_field_reference(scope, token))
        return resolve_method_reference(scope, token, error);
    return resolve_method_definition(scope, token, error);
}

Field *resolve_field(const Scope *scope, Token token, Error *error)
{
    if (scope->written)
        return require_written(written_token(scope, token).field, error);
    if (token_table(token) == TABLE_MEMBER_REF && is_field_reference(scope, token))
        return resolve_field_reference(scope, token, error);
    return resolve_field_definition(scope, token, error);
}

const Signature *resolve_call_site(const Scope *scope, Token token, Arena *arena, Error *error)
{
    if (!scope->written && !is_row_of(scope, token, TABLE_STANDALONE_SIG))
        return loader_bad_token(scope->assembly, token, error);
    return resolve_signature(scope, signature_of_token(scope, token), arena, error);
}

/* LocalVarSig ::= LOCAL_SIG Count (CustomMod* [PINNED] Type)+ */
bool resolve_locals(const Scope *scope, Token token, Arena *arena, LocalVariable **locals, uint32_t *count,
                    Error *error)
{
    *locals = NULL;
    *count = 0;
    if (!token)
        return true;
    Cursor cursor = cursor_of(signature_of_token(scope, token));
    bool is_locals = cursor_u8(&cursor) == SIGNATURE_LOCALS;
    *count = cursor_count(&cursor);
    if (!is_locals || cursor.failed)
        return loader_bad_token(scope->assembly, token, error);
    *locals = ARENA_ARRAY(arena, LocalVariable, *count);
    for (LocalVariable *local = *locals; local < *locals + *count; local++) {
        signature_skip_modifiers(&cursor);
        local->is_pinned = cursor_peek(&cursor) == PREFIX_PINNED;
        if (!(local->type = resolve_type_at(scope, &cursor, error)))
            return false;
    }
    return true;
}

bool resolve_string(const Scope *scope, Token token, Blob *utf16, Error *error)
{
    if (scope->written) {
        *utf16 = written_token(scope, token).bytes;
        return require_written(utf16->bytes, error);
    }
    return image_user_string(scope->assembly->image, token, utf16) || loader_bad_token(scope->assembly, token, error);
}

TokenMeaning resolve_meaning(const Scope *scope, Token token)
{
    if (scope->written) {
        WrittenToken meaning = written_token(scope, token);
        return meaning.method ? TOKEN_NAMES_METHOD : meaning.field ? TOKEN_NAMES_FIELD : TOKEN_NAMES_TYPE;
    }
    switch (token_table(token)) {
    case TABLE_FIELD: return TOKEN_NAMES_FIELD;
    case TABLE_METHOD_DEF:
    case TABLE_METHOD_SPEC: return TOKEN_NAMES_METHOD;
    case TABLE_MEMBER_REF: return is_field_reference(scope, token) ? TOKEN_NAMES_FIELD : TOKEN_NAMES_METHOD;
    default: return TOKEN_NAMES_TYPE;
    }
}
