/* types/method.h: methods and their signatures.
 * There is one Method per exact owner, definition and type arguments, in near memory, for ever. Its owner is loaded. */
#pragma once

#include "metadata/body.h"
#include "types/type.h"

/* ECMA-335 II.23.1.10 and II.23.1.11. */
enum {
    METHOD_ATTRIBUTE_ACCESS_MASK = 0x7,
    METHOD_ATTRIBUTE_PUBLIC = 0x6,
    METHOD_ATTRIBUTE_STATIC = 0x10,
    METHOD_ATTRIBUTE_FINAL = 0x20,
    METHOD_ATTRIBUTE_VIRTUAL = 0x40,
    METHOD_ATTRIBUTE_NEW_SLOT = 0x100,
    METHOD_ATTRIBUTE_ABSTRACT = 0x400,
    METHOD_ATTRIBUTE_PINVOKE = 0x2000,
    METHOD_ATTRIBUTE_NEEDS_CALLER = 0x8000, /* RequireSecObject: it finds its caller by walking the stack. */
};
enum {
    METHOD_IMPLEMENTATION_RUNTIME = 0x3,
    METHOD_IMPLEMENTATION_NO_INLINING = 0x8,
    METHOD_IMPLEMENTATION_SYNCHRONIZED = 0x20,
    METHOD_IMPLEMENTATION_NO_OPTIMIZATION = 0x40,
    METHOD_IMPLEMENTATION_PRESERVE_SIGNATURE = 0x80,
    METHOD_IMPLEMENTATION_AGGRESSIVE_INLINING = 0x100,
    METHOD_IMPLEMENTATION_INTERNAL_CALL = 0x1000,
    METHOD_IMPLEMENTATION_ASYNC = 0x2000,
};

/* ECMA-335 II.23.2.1. Custom modifiers are dropped. Value types in it are not necessarily loaded. */
struct Signature {
    uint8_t convention; /* The low four bits of the first byte: 0 managed, 5 vararg, others unmanaged. */
    bool has_this;
    uint32_t generic_count;
    Type *result;
    TypeList parameters; /* Without `this`. */
};

typedef enum __attribute__((packed)) {
    METHOD_DEFINED, /* In metadata. */
    METHOD_ARRAY_GET,
    METHOD_ARRAY_SET,
    METHOD_ARRAY_ADDRESS,
    METHOD_ARRAY_CONSTRUCTOR,
    METHOD_STUB, /* Made by ir/stubs.c. */
} MethodKind;

/* What a token of a WrittenBody stands for: one of these. */
typedef struct {
    Type *type;
    Method *method;
    Field *field;
    Blob bytes; /* A signature, or a string's UTF-16. */
} WrittenToken;

/* CIL that lies in no image: a dynamic method's or an unsafe accessor's. A token's row indexes `tokens`. Permanent. */
typedef struct {
    MethodBody body;
    const WrittenToken *tokens;
    uint32_t token_count;
} WrittenBody;

struct Method {
    /* Run-time state, which belongs to the parts named. */
    _Atomic Code entry;                /* vm: calls go through this cell. */
    struct MethodState *_Atomic state; /* vm */
    struct MethodFacts *_Atomic facts; /* ir */

    Type *owner;
    const char *name;
    Token token; /* A MethodDef, or 0. */
    uint32_t rva;
    uint16_t attributes, implementation;
    MethodKind kind;
    uint32_t stable_hash; /* The same in every run. Consecutive for the non-generic methods of one owner. */
    Method *definition;   /* The generic method definition on the same owner, else itself. */
    TypeList arguments;   /* A generic method definition's are its own variables. */

    const Signature *_Atomic signature; /* Read it through method_signature(). */
    const WrittenBody *_Atomic written; /* Set once, before its first call. */
    Method *_Atomic slot_owner;         /* Private to types/dispatch.c. */
};

const Signature *method_signature(Method *method, Error *error);
Method *method_instantiate(Method *definition, TypeList arguments);

/* The methods that a loaded type declares, in declaration order. An array declares Get, Set, Address and .ctors. */
uint32_t type_method_count(const Type *type);
Method *type_method_at(Type *type, uint32_t index);
Method *type_method_of_token(Type *type, Token token); /* NULL unless `type` itself declares that MethodDef. */

Method *method_next(const Method *method); /* The one that its owner declares after it, or NULL. */
/* The first declared method of that name and number of parameters (any, if negative), or NULL. */
Method *type_find_method(Type *type, const char *name, int parameter_count);
Method *type_class_constructor(Type *type); /* Or NULL. Cheap. */

/* Whether it carries the custom attribute of that full name. Loads nothing. */
bool method_has_attribute(const Method *method, const char *namespace, const char *name);

enum { IMPORT_CHARACTER_SET_MASK = 0x6, IMPORT_UNICODE = 0x4, IMPORT_SETS_LAST_ERROR = 0x40 };

typedef struct {
    const char *library, *entry;
    uint16_t flags; /* ECMA-335 II.23.1.8. */
} NativeImport;

bool method_native_import(const Method *method, NativeImport *import); /* False unless it is a P/Invoke. */
bool method_read_body(const Method *method, Arena *arena, MethodBody *body, Error *error);

static inline bool method_has_body(const Method *method)
{
    return method->rva || method->written;
}

/* A DynamicMethod. Its owner is <Module>, which does not list it. */
static inline bool method_is_dynamic(const Method *method)
{
    return method->kind == METHOD_DEFINED && !method->token;
}

static inline bool method_is_static(const Method *method)
{
    return method->attributes & METHOD_ATTRIBUTE_STATIC;
}

static inline bool method_is_virtual(const Method *method)
{
    return method->attributes & METHOD_ATTRIBUTE_VIRTUAL;
}
