/* corelib/support.h: making and reading the managed objects that internal calls and the host have in common.
 * The thread is running. Everything that takes an Error can collect (H1), unless noted. */
#pragma once

#include "gc/handle.h"
#include "gc/strings.h"
#include "types/core.h"
#include "types/field.h"
#include "vm/exception.h"

/* Interop.BOOL, and any bool that a QCall marshals. */
typedef int32_t Bool32;

/* The slot of a static field of CoreLib that holds a reference. Runs no class constructor, and does not collect. */
Object **core_static_slot(const Field *field, Error *error);

/* Gives a QCall its result, or sets thread_error(). */
void return_string(Handle result, const char *text);

/* Loads `type` and gives its RuntimeType, which never moves. Does not collect. */
Object *type_object(Type *type, Error *error);

/* These load the type. Neither runs a constructor. */
Object *object_new(Type *type, Error *error);
Array *vector_new(Type *element, int64_t length, Error *error);

/* Of a vector of references. The index and the element's type are the caller's to get right. */
Object *vector_get(const Array *vector, size_t index);
void vector_set(Array *vector, size_t index, void *element);

Array *type_array_new(TypeList types, Error *error);         /* Type[] */
Array *runtime_type_array_new(TypeList types, Error *error); /* RuntimeType[] */

/* The object that `box` makes of a value of any type but a byref-like one: a reference is itself, a Nullable is null or
 * its value's box, and a pointer is a native integer. The value lies `offset` bytes after object_data() of `holder`.
 * The result is null for a null value too, so only `error` tells of failure. */
Object *box_field(Type *type, Handle holder, size_t offset, Error *error);

/* The same for a value at an address that a collection leaves valid, and whose references it updates. */
Object *box_value(Type *type, const void *value, Error *error);

/* The same for a value `offset` bytes after the address in `base`, a variable that a collection updates. */
Object *box_relative(Type *type, uint8_t *const *base, size_t offset, Error *error);

/* The reverse, for a box that is known to suit the loaded `type`. Null stores the default value. Never collects. */
void unbox_into(Type *type, const Object *box, void *destination);

/* RuntimeMethodInfoStub and RuntimeFieldInfoStub: the objects inside RuntimeMethodHandle and RuntimeFieldHandle. */
Object *method_stub_new(Method *method, Error *error);
Object *field_stub_new(Field *field, Error *error);

/* What an IRuntimeMethodInfo or IRuntimeFieldInfo stands for. */
Method *method_of_info(const Object *info);
Field *field_of_info(const Object *info);
