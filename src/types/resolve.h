/* types/resolve.h: what a token means where it is used. */
#pragma once

#include "types/field.h"
#include "types/method.h"

/* The assembly whose tables a token names, and what !n and !!n stand for. */
typedef struct {
    Assembly *assembly;
    TypeList type_arguments, method_arguments;
    const WrittenBody *written; /* If set, tokens are its own instead. */
} Scope;

/* Of the tokens in its CIL. */
static inline Scope scope_of_method(const Method *method)
{
    return (Scope){method->owner->assembly, method->owner->arguments, method->arguments, method->written};
}

/* Of its signature. */
static inline Scope scope_of_member(const Method *method)
{
    return (Scope){method->owner->assembly, method->owner->arguments, method->arguments, NULL};
}

static inline Scope scope_of_type(const Type *type)
{
    return (Scope){.assembly = type->assembly, .type_arguments = type->arguments};
}

typedef struct {
    Type *type;
    bool is_pinned;
} LocalVariable;

typedef enum { TOKEN_NAMES_TYPE, TOKEN_NAMES_METHOD, TOKEN_NAMES_FIELD } TokenMeaning;

/* Any token may come here: one of the wrong table or past its end is an error. */
Type *resolve_type(const Scope *scope, Token token, Error *error); /* Not necessarily loaded. */
Method *resolve_method(const Scope *scope, Token token, Error *error);
Field *resolve_field(const Scope *scope, Token token, Error *error);
const Signature *resolve_call_site(const Scope *scope, Token token, Arena *arena, Error *error);
bool resolve_locals(const Scope *scope, Token token, Arena *arena, LocalVariable **locals, uint32_t *count,
                    Error *error);
bool resolve_string(const Scope *scope, Token token, Blob *utf16, Error *error); /* Possibly unaligned. */
TokenMeaning resolve_meaning(const Scope *scope, Token token);                   /* For ldtoken. */

/* The type at the cursor, which moves past it. Custom modifiers are skipped. Not necessarily loaded. */
Type *resolve_type_at(const Scope *scope, Cursor *cursor, Error *error);

/* A method's, property's or call site's signature. */
const Signature *resolve_signature(const Scope *scope, Blob blob, Arena *arena, Error *error);
