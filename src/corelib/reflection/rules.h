/* corelib/reflection/rules.h: rules that several of reflection's internal calls share. The thread is running. */
#pragma once

#include "base/text.h"
#include "corelib/support.h"

/* These give a QCall its result, or set thread_error(). */
void return_text(Handle result, Text *text); /* Leaves the Text empty. */
void return_type(Handle result, Type *type);

/* A generic type's or method's arguments, as Type[] or RuntimeType[]. CoreLib expects null where there are none. */
void return_arguments(Handle result, TypeList arguments, bool as_runtime_types);

/* type_instantiate() for arguments as managed code holds them. */
Type *type_instantiate_handles(Type *definition, const uintptr_t *handles, uint32_t count);

/* Fails if an array cannot have that many dimensions. */
bool type_check_rank(const Type *element, int32_t rank, Error *error);

/* ECMA-335 II.23.1.15. */
typedef enum {
    VISIBILITY_NOT_PUBLIC,
    VISIBILITY_PUBLIC,
    VISIBILITY_NESTED_PUBLIC,
    VISIBILITY_NESTED_PRIVATE,
    VISIBILITY_NESTED_FAMILY,
    VISIBILITY_NESTED_ASSEMBLY,
    VISIBILITY_NESTED_FAMILY_AND_ASSEMBLY,
    VISIBILITY_NESTED_FAMILY_OR_ASSEMBLY,
} Visibility;

static inline Visibility type_visibility(const Type *type)
{
    return (Visibility)(type->attributes & 0x7);
}

/* Whether it and all that enclose it are. */
bool type_is_public(const Type *definition);

/* Whether it or its owner has generic variables, so that it cannot run. */
bool method_is_open(const Method *method);

/* The same method, without type arguments, on its owner's generic definition. */
Method *method_typical_definition(Method *method, Error *error);

/* As box_relative(), but a pointer becomes a System.Reflection.Pointer. */
Object *box_for_reflection(Type *type, uint8_t *const *base, size_t offset, Error *error);

/* The type that a name in the assembly's metadata means. An unsafe accessor's may use its type variables. Collects. */
Type *type_by_name(const char *name, Assembly *assembly, Method *accessor_or_null, Error *error);

/* Compares UTF-8 by simple upper-casing, as BindingFlags.IgnoreCase does. */
bool names_equal_ignoring_case(Blob left, Blob right);
