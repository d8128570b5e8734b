/* types/loader.h: what the files of types/ share. Private to that folder.
 *
 * L1  One recursive lock guards all that is made lazily. No other lock is taken while it is held.
 * L2  A finished result is published through an atomic, so reading it again takes no lock.
 * L3  The program is asked nothing under the lock. The step that needs an answer fails, and is run again with it. */
#pragma once

#include "types/assembly.h"
#include "types/layout.h"
#include "types/resolve.h"

/* Deeper chains of base types, nested structs, enclosing types or forwarders are taken to be cycles. */
enum { LOADER_DEEPEST = 500 };

/* A type that is nested deeper is refused, which ends a generic expansion that has no end of its own. */
enum { LOADER_DEEPEST_NESTING = 2000 };

/* A name can double in length with each level of nesting, so one that spells out more types than this is cut short. */
enum { LOADER_LONGEST_NAME = 1 << 14 };

/* More generic arguments, or parameters of a function pointer, are refused: they are held on the stack. */
enum { LOADER_LONGEST_LIST = 1024 };

typedef enum __attribute__((packed)) {
    TYPE_MADE,
    TYPE_LAYING_OUT,
    TYPE_LAID_OUT,
    TYPE_VALIDATING,
    TYPE_LOADED,
    TYPE_FAILED
} LoadState;

enum { METHOD_ATTRIBUTE_CONSTRUCTOR = 0x1000 }; /* RTSpecialName. */

/* MethodDef or MethodImpl rows. Those of one name are in ascending order. */
typedef struct {
    const Image *image;
    const Token *first, *end;
} NamedRows;

/* Gives the first or last row of that name, or 0, and leaves `rows` ready for the next. */
Token named_rows_take(NamedRows *rows, const char *name, bool takes_last);

/* What one pass over a definition's MethodDef rows tells. Its instantiations share it. */
typedef struct {
    Token class_constructor;
    bool has_default_constructor, overrides_finalize;
    uint32_t virtual_count;
    const Token *virtuals; /* Ascending. */
    NamedRows named_virtuals, overrides;
} MethodSummary;

typedef struct TypeDetails {
    _Atomic LoadState state;
    uint32_t nesting;    /* How many constructed types lie one inside another in it. */
    uint32_t name_parts; /* How many other types its name spells out, as far as type_is_vast() needs. */
    Error *failure;
    Type *_Atomic base, *_Atomic vector;

    TokenRange method_rows;
    _Atomic uint32_t *_Atomic methods; /* Per method, its near address or 0. */
    const MethodSummary *_Atomic summary;
    uint32_t slot_count;

    FieldList fields;
    uint32_t field_alignment;
    LayoutReason reason;
    bool has_automatic_part; /* It is declared with automatic layout, or holds such a struct at any depth. */
    bool is_empty;           /* Its one byte is padding, which a derived class reuses. */
    bool spans_assemblies;   /* Its layout depends on another assembly. */
    const StaticsLayout *_Atomic statics, *_Atomic thread_statics;

    const TypeList *_Atomic declared_interfaces, *_Atomic interfaces;
    const TypeList *_Atomic constraints; /* Of a variable. */
    Method *continued;                   /* Of a continuation. */
} TypeDetails;

typedef struct AssemblyDetails {
    Assembly *_Atomic next;
    Assembly *next_to_announce;
    const char *_Atomic full_name;
    struct NameIndex *_Atomic name_index;
    struct Symbols *_Atomic symbols;
    _Atomic bool is_searched_for_dynamic_casts, names_dynamic_casts;
    _Atomic uint32_t *_Atomic resolved[TABLE_LIMIT]; /* Per table and row, a near address or 0. */
    _Atomic uint32_t resolved_room[TABLE_LIMIT];
} AssemblyDetails;

void loader_lock(void);
void loader_unlock(void);

/* Runs a step that resolves tokens, under the lock, and again after each answer that it was waiting for (L3). */
typedef const void *LoaderStep(void *subject, Error *error);
const void *loader_run(LoaderStep *step, void *subject, Error *error);

/* Something about a row that only the program can settle. It gives what the row means. */
typedef void *LoaderQuestion(Assembly *assembly, Token row, Error *error);
/* NULL with no error where the question cannot be put now. */
void *loader_ask(LoaderQuestion *question, Assembly *assembly, Token row, Error *error);
bool loader_is_waiting(void); /* Whether the current step has met such a question. */

/* The host is told of a new assembly once the lock is released. */
void loader_note_loaded(Assembly *assembly);
void loader_announce(void);

/* What a row was found to mean. In a dynamic assembly, what is remembered without the lock may be forgotten. */
static inline void *loader_recall(const Assembly *assembly, Token token)
{
    const AssemblyDetails *details = assembly->details;
    uint32_t table = token_table(token), row = token_row(token);
    return row < details->resolved_room[table] ? (void *)(uintptr_t)details->resolved[table][row] : NULL;
}

void *loader_remember(const Assembly *assembly, Token token, void *meaning); /* Gives `meaning`, which may be NULL. */
void loader_forget(const Assembly *assembly, Token token);

void *loader_keep(const void *items, size_t size); /* A permanent copy. */

static inline TypeList type_list_keep(TypeList list)
{
    return (TypeList){loader_keep(list.items, list.count * sizeof(Type *)), list.count};
}

int loader_compare_numbers(const void *left, const void *right); /* Each is a uint32_t. */
bool type_lists_equal(TypeList left, TypeList right);
bool type_list_contains(TypeList list, const Type *type);

/* These set the error and return NULL. */
void *loader_bad_token(const Assembly *assembly, Token token, Error *error);
void *loader_bad_type(const Type *type, const char *reason, Error *error); /* "Could not load type ...<reason>." */
void *loader_wrong_arity(const Type *definition, Error *error);

/* Sets ERROR_TYPE_LOAD and returns false. In `format`, %1$s is the type, %2$s its assembly and %3$s the member. */
bool loader_refuse(const Type *type, const char *member, const char *format, Error *error);

#define FAULT_OF_FIELD_TYPE "Type '%1$s' from assembly '%2$s' has a field of an illegal type."

Assembly *assembly_add(Image *image, uintptr_t context);  /* With the lock held. */
void assembly_index_type(Assembly *assembly, Token type); /* Makes a new TypeDef findable by name. */

Type *type_new(Assembly *assembly, ElementType kind, Storage storage, uint32_t stable_hash);
void type_finish_class(Type *type, Type *base); /* Loads one that the runtime has laid out itself. */

bool core_start(Assembly *assembly, Error *error);

/* The variables that a TypeDef or MethodDef declares. */
TypeList type_variables_of(Assembly *assembly, Token owner);

Type *type_of_reference(Assembly *assembly, Token reference, Error *error); /* A TypeRef. */

/* The arguments of `ancestor`, in terms of the variables of the definition of the loaded type `derived`. */
TypeList type_arguments_seen_from(Type *derived, const Type *ancestor);

/* The interfaces that a type lists itself, with those that they extend. All are loaded. */
bool type_declared_interfaces(Type *type, TypeList *interfaces, Error *error);

bool type_is_vector_interface(const Type *interface); /* IList<T>, IReadOnlyList<T> or one that they extend. */
bool type_varies_to(Type *source, Type *target);      /* The same type, or convertible by variance alone. */

const MethodSummary *type_method_summary(const Type *type);

/* Checks a type that is laid out. Of an instantiation, only the constraints are its own to check. */
bool type_validate(Type *type, Error *error);
bool type_validate_overrides(Type *definition, TypeList interfaces, Error *error);
bool assembly_is_trusted(const Assembly *assembly); /* Its definitions are not validated. */

Method *dispatch_overridden(const Method *method); /* The method of a base class that it overrides by name, or NULL. */
Method *dispatch_slot_owner(Method *method);       /* The method that reserved the slot which it fills. */
Method *dispatch_in_classes(Type *type, Method *declared, Error *error); /* An interface's method, but for defaults. */
bool dispatch_is_implemented(Type *type, Method *declared, Error *error);

void fields_create(Type *type);
/* The type of a field if it is a value type, loaded; otherwise one with the same storage, with nothing resolved. */
Type *field_storage_type(Field *field, Error *error);
bool layout_instance(Type *type, Error *error);

/* A signature blob, and what its type variables stand for. */
typedef struct {
    Scope scope;
    Blob blob;
} ScopedSignature;

/* Whether two method or field signatures are the same, custom modifiers included. `use` may have variable arguments. */
bool signatures_match(ScopedSignature use, ScopedSignature definition);
