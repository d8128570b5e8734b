/* gc/immortal.h: string literals and type objects. As on CoreCLR they lie outside the heap, never move, and are not
 * counted as allocations. They are near memory. Nothing here collects, and any thread may call these. */
#pragma once

#include "types/object.h"

/* The near cell that holds the interned string with these (possibly unaligned) UTF-16 units. The string is immortal,
 * and near_is_data() true of it, unless String.Intern gave one of the heap first. */
Object **immortal_literal(const void *units, size_t length);

/* String.Intern and String.IsInterned. The thread is attached. */
String *immortal_intern(String *string);
String *immortal_find_interned(const String *string);

/* The RuntimeType of a loaded type. */
Object *immortal_type_object(Type *type);
Type *type_of_type_object(const Object *runtime_type);
