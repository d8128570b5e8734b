/* types/type.h: a type, which is also the method table that an object's first word points at.
 *
 * T1  There is one Type per type, in near memory, for ever: types compare by address. Generics are never shared.
 * T2  Making a Type loads nothing else. Its "identity" members are valid at once, and its "loaded" members only
 *     after type_load() has succeeded. An object's type, and a type that managed code has a handle to, is loaded.
 * T3  Nothing in types/ lets an object move that its caller points at, and all of it is thread-safe. It runs managed
 *     code only through LoaderHost (types/assembly.h), so callers hold no lock that such code could need. */
#pragma once

#include "base/error.h"
#include "base/near.h"
#include "metadata/signature.h"

#include <stdatomic.h>

typedef struct Assembly Assembly;
typedef struct Field Field;
typedef struct Method Method;
typedef struct Object Object;
typedef struct Signature Signature;
typedef struct Type Type;

/* How a value is held in memory. An enum is its underlying type; pointers and native integers are STORAGE_I64. */
typedef enum __attribute__((packed)) {
    STORAGE_VOID,
    STORAGE_I8,
    STORAGE_U8,
    STORAGE_I16,
    STORAGE_U16,
    STORAGE_I32,
    STORAGE_I64,
    STORAGE_F32,
    STORAGE_F64,
    STORAGE_REFERENCE,
    STORAGE_BYREF,
    STORAGE_STRUCT,
} Storage;

/* The flags that CoreLib reads. Those below bit 16 count only without TYPE_HAS_COMPONENTS, whose low 16 bits are
 * the element size. */
#define TYPE_HAS_COMPONENTS 0x80000000U
enum {
    TYPE_CONTAINS_VARIABLES = 0x20000000,
    TYPE_CONTAINS_REFERENCES = 0x01000000,
    TYPE_COLLECTIBLE = 0x00200000,
    TYPE_HAS_FINALIZER = 0x00100000,
    TYPE_CATEGORY_MASK = 0x000F0000,
    TYPE_CATEGORY_STRUCT = 0x00040000,
    TYPE_CATEGORY_NULLABLE = 0x00050000,
    TYPE_CATEGORY_ENUM = 0x00060000,
    TYPE_CATEGORY_PRIMITIVE = 0x00070000,
    TYPE_CATEGORY_ARRAY = 0x00080000,
    TYPE_CATEGORY_VECTOR = 0x000A0000,
    TYPE_CATEGORY_INTERFACE = 0x000C0000,
    TYPE_BYREF_LIKE = 0x00001000,
    TYPE_HAS_DEFAULT_CONSTRUCTOR = 0x00000200,
    TYPE_GENERIC_INSTANTIATION = 0x00000010,
    TYPE_GENERIC_DEFINITION = 0x00000030,
};

/* ECMA-335 II.23.1.15. */
enum {
    TYPE_ATTRIBUTE_LAYOUT_MASK = 0x18,
    TYPE_ATTRIBUTE_SEQUENTIAL = 0x08,
    TYPE_ATTRIBUTE_EXPLICIT = 0x10,
    TYPE_ATTRIBUTE_INTERFACE = 0x20,
    TYPE_ATTRIBUTE_ABSTRACT = 0x80,
    TYPE_ATTRIBUTE_SEALED = 0x100,
    TYPE_ATTRIBUTE_BEFORE_FIELD_INIT = 0x100000,
};

enum { TYPE_DISPLAY_SIZE = 8, TYPE_CAST_CACHE_SIZE = 16 };

typedef struct {
    Type *const *items;
    uint32_t count;
} TypeList;

/* Ascending byte offsets from a value's first byte (for an object, from the byte after its type pointer). */
typedef struct {
    const uint32_t *offsets;
    uint32_t count;
} OffsetList;

enum { DESCRIPTOR_COLLECTIBLE = 0x100 };

/* CoreLib reads this through Type.auxiliary, and its tail as a TypeDesc. */
typedef struct {
    atomic_uint flags;
    uint64_t descriptor_flags;    /* Identity: DESCRIPTOR_COLLECTIBLE, for any kind of type. */
    Object *_Atomic runtime_type; /* Made by immortal_type_object(). */
} TypeAuxiliary;

struct Type {
    /* Loaded. CoreLib reads the members marked "mirror" at these very offsets. */
    uint32_t flags;           /* Mirror. */
    uint32_t base_size;       /* Mirror: an instance or a box, with its header. */
    Code *_Atomic vtable;     /* NULL until the vm prepares the type for instances. */
    Type *parent;             /* Mirror. NULL for Object, interfaces and type descriptors. */
    uint64_t reference_bits;  /* `references` as a bit per 8 bytes if all lie in the first 63 words, else bit 63. */
    TypeAuxiliary *auxiliary; /* Mirror. Identity. */
    Assembly *assembly;       /* Identity. For an array, pointer or byref, its element's. */
    union {
        uintptr_t element_handle;               /* Mirror. */
        Type *const *const *nullable_arguments; /* Mirror. */
    };
    uint32_t nullable_value_offset, nullable_value_size; /* Mirror. */

    /* Loaded. */
    OffsetList references;               /* Inherited and nested ones included. For an array, those of one element. */
    OffsetList byrefs;                   /* Only in byref-like structs. */
    uint32_t size, alignment;            /* Of a variable of this type: 8 for any reference or pointer. */
    uint32_t field_bytes;                /* Of the instance fields, inherited ones included, unrounded in a class. */
    uint32_t depth;                      /* The number of base classes. */
    uint32_t display[TYPE_DISPLAY_SIZE]; /* near_address() of the ancestor at each depth, itself included, or 0. */
    Storage lane_storage;  /* Of the elements of one of the vector types that the processor handles, else void. */
    bool has_opaque_bytes; /* Explicit layout, a declared size or an inline array: its fields do not cover it. */

    /* Identity. */
    ElementType kind; /* CLASS (Object and String too), VALUE_TYPE (enums too), a primitive, or a constructed kind. */
    Storage storage;
    bool is_value_type, is_enum;
    bool is_open; /* A generic variable, a generic definition, or made from one. */
    uint8_t rank;
    uint32_t stable_hash;         /* From names alone, so the same in every run. */
    Token token;                  /* A TypeDef or GenericParam, else 0. */
    uint32_t attributes;          /* TYPE_ATTRIBUTE_*. */
    const char *name, *namespace; /* As in metadata; both "" where there is no token. */
    Type *definition;             /* The generic definition, else itself. */
    TypeList arguments;           /* A generic definition's are its own variables. */
    Type *element;                /* Of an array, pointer or byref; an enum's underlying type. */
    const Signature *signature;   /* Of a function pointer. */
    uint32_t variable_index;      /* Of a generic variable. */
    TypeAuxiliary auxiliary_record;

    /* Run-time state, which belongs to the parts named. */
    _Atomic uint32_t cast_cache[TYPE_CAST_CACHE_SIZE]; /* vm/helpers.c */
    _Atomic uint8_t initialized;                       /* vm/class_init.c: nonzero once the constructor has run. */
    struct ClassInit *class_init;                      /* vm/class_init.c */
    struct Method *_Atomic invoke_method;              /* vm/delegate.c */
    uint8_t *_Atomic statics;                          /* gc/statics.c */
    _Atomic uint32_t thread_statics_index;             /* gc/statics.c */

    struct TypeDetails *details; /* Private to types/. */
};

/* Loads the parent chain and lays out instance fields. A fault of the type is remembered. Cheap once done. */
bool type_load(Type *type, Error *error);

/* Constructed types. type_instantiate() of a definition's own variables is the definition; it checks no constraints. */
Type *type_instantiate(Type *definition, TypeList arguments);
Type *type_vector_of(Type *element);
Type *type_array_of(Type *element, uint32_t rank);
Type *type_pointer_to(Type *element);
Type *type_byref_to(Type *element);
Type *type_function_pointer(const Signature *signature); /* Copies it. All unmanaged conventions give one type. */

/* The type of a TypeDef row; for a generic one, its definition. */
Type *type_definition(Assembly *assembly, Token token, Error *error);
Type *type_of_element(ElementType element); /* A primitive, void, String, Object or TypedReference, else NULL. */

/* `type` with each type variable and method variable replaced by the argument at its index, where there is one. */
Type *type_substitute(Type *type, TypeList type_arguments, TypeList method_arguments);

/* Every interface that a loaded type implements, inherited ones included, in CoreCLR's order. All are loaded. */
bool type_interfaces(Type *type, TypeList *interfaces, Error *error);

Type *type_enclosing(const Type *type); /* The definition that a nested type is declared in, or NULL. */

/* T of Nullable<T>, or NULL. */
Type *type_nullable_underlying(const Type *type);
bool type_is_delegate(const Type *type); /* A loaded type derived from MulticastDelegate. */

/* What managed code holds: the Type's address, or a tagged one for pointers, byrefs and variables. */
uintptr_t type_handle(const Type *type);
Type *type_from_handle(uintptr_t handle);

static inline bool type_is_interface(const Type *type)
{
    return type->attributes & TYPE_ATTRIBUTE_INTERFACE;
}

/* Whether it is a pointer, byref, function pointer or generic variable: what CoreLib calls a TypeDesc. */
static inline bool type_is_descriptor(const Type *type)
{
    return type->kind == ELEMENT_POINTER || type->kind == ELEMENT_BYREF || type->kind == ELEMENT_FUNCTION_POINTER ||
           type->kind == ELEMENT_TYPE_VARIABLE || type->kind == ELEMENT_METHOD_VARIABLE;
}

/* Whether it is made from any type of a collectible assembly. */
static inline bool type_is_collectible(const Type *type)
{
    return type->auxiliary_record.descriptor_flags & DESCRIPTOR_COLLECTIBLE;
}

static inline bool type_is_array(const Type *type)
{
    return type->kind == ELEMENT_VECTOR || type->kind == ELEMENT_ARRAY;
}

static inline bool type_is_byref_like(const Type *type)
{
    return (type->flags & (TYPE_HAS_COMPONENTS | TYPE_BYREF_LIKE)) == TYPE_BYREF_LIKE;
}

static inline uint32_t type_component_size(const Type *type)
{
    return type->flags & TYPE_HAS_COMPONENTS ? type->flags & 0xFFFF : 0;
}
