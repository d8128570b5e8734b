/* inspect/flow/known.h: questions about types and methods, for code that may lack some of its dependencies.
 * What fails to resolve is absent: NULL or false, with no error. Thread-safe. */
#pragma once

#include "types/field.h"
#include "types/method.h"

enum { VISIBILITY_MASK = 7, VISIBILITY_PUBLIC = 1, VISIBILITY_NESTED_PUBLIC = 2 }; /* Of a type's attributes. */

/* Evaluates a call that takes `&ignored`. */
#define IGNORING_FAILURE(call)            \
    __extension__({                       \
        Error ignored = {0};              \
        __typeof__(call) result = (call); \
        error_clear(&ignored);            \
        result;                           \
    })

const Signature *known_signature(Method *method_or_null);
Type *known_field_type(Field *field_or_null);
Type *known_loaded(Type *type_or_null);
Method *known_implementation(Type *type_or_null, Method *declared); /* Never abstract. */
const char *parameter_name(const Method *method, uint32_t index);   /* Without `this`. */

bool method_is_named(const Method *method, const char *name);
bool type_is_named(const Type *type_or_null, const char *namespace, const char *name);

bool type_is_enumerator(Type *type);
bool type_has_struct_enumerator(Type *collection); /* Which is loaded. */
