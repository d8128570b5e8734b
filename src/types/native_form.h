/* types/native_form.h: what a managed value is to C once it is marshalled (ECMA-335 II.10.7, II.15.5, II.23.4).
 * The rules are CoreCLR's on Linux. Thread-safe. */
#pragma once

#include "types/field.h"

typedef enum {
    /* The value lies in place. */
    FORM_SAME, /* The very bytes of a scalar or a struct. */
    FORM_BOOLEAN,
    FORM_NARROW_CHARACTER,
    FORM_DATE,
    FORM_CURRENCY,
    FORM_STRUCTURE,    /* The `members` of a struct, or of an instance of a class. */
    FORM_INNER_OBJECT, /* A field that refers to an object, which lies in place as `element`. */
    FORM_FIXED_TEXT,   /* `count` units. */
    FORM_FIXED_ARRAY,  /* `count` of `element`. */

    /* A word that owns nothing. */
    FORM_DELEGATE,
    FORM_SAFE_HANDLE,
    FORM_CRITICAL_HANDLE,
    FORM_HANDLE_REFERENCE,
    FORM_RUNTIME_HANDLE, /* Of a type, a method or a field. */
    FORM_ARRAY_WITH_OFFSET,

    /* A pointer to memory that must be freed. */
    FORM_TEXT,
    FORM_COUNTED_TEXT, /* A BSTR. */
    FORM_TEXT_BUILDER,
    FORM_ARRAY,   /* Of `element`. C's has `count` of them, plus the value of `count_parameter`. */
    FORM_OBJECT,  /* To `element`. */
    FORM_POINTED, /* To a struct, as `element`. This alone is never freed. */
    FORM_CUSTOM,
    FORM_ANY, /* Whichever of the others suits the object. */
} FormKind;

typedef struct NativeForm {
    FormKind kind;
    Type *type; /* The managed one, loaded. IntPtr stands for any pointer. */
    uint32_t size, alignment;
    bool is_blittable; /* For a class's structure too. */
    bool is_wide;      /* Text is UTF-16, not UTF-8. */
    uint32_t count;
    int32_t count_parameter; /* Or -1. */
    const struct NativeForm *element;
    const struct NativeMember *members; /* Inherited ones first. An inline array has one for each element. */
    uint32_t member_count;
} NativeForm;

typedef struct NativeMember {
    const Field *field;
    uint32_t managed_offset, native_offset;
    NativeForm form;
} NativeMember;

typedef struct {
    bool is_wide;  /* The character set is Unicode. */
    bool is_field; /* Rather than a parameter or a result. */
    bool is_raw;   /* DisableRuntimeMarshalling: nothing is converted. */
    uint32_t depth;
} FormRules;

/* `descriptor` is what MarshalAs says, or empty. A type that has no such form fails with ERROR_MARSHAL_DIRECTIVE and
 * the reason, and one with such a field with ERROR_TYPE_LOAD. */
bool native_form_of(Type *type, Blob descriptor, FormRules rules, NativeForm *form, Error *error);

/* The FORM_SAME or FORM_STRUCTURE of a type with sequential or explicit layout. There is one for each, for ever. */
const NativeForm *native_structure_of(Type *type, Error *error);

NativeForm native_form_same(Type *scalar);

/* The MarshalAs of a Field or Param row, or an empty one. */
Blob native_descriptor(const Assembly *assembly, Token row);

/* For native_form.c and native_structure.c. */
const NativeForm *native_structure_at_depth(Type *type, uint32_t depth, Error *error);

static inline bool form_is_pointer(const NativeForm *form)
{
    return form->kind >= FORM_TEXT;
}
