/* types/cast.h: assignment compatibility as CoreCLR decides it (ECMA-335 I.8.7). */
#pragma once

#include "types/type.h"

/* Whether an object of type `source` is a `target`. T is not a Nullable<T> here. Loads what it needs, and answers
 * false where that fails. Repeated questions take no lock. */
bool type_can_cast(Type *source, Type *target);

/* Whether a box of `boxed` can be unboxed as `target`: the same type, or enums and primitives of one underlying type.
 */
bool type_can_unbox(const Type *boxed, const Type *target);

/* Whether casts to it can succeed other than by inheritance: arrays, and variant interfaces and delegates. */
bool type_has_variance(const Type *type);

/* Whether a failed cast to `target`, in code of `caster`, must still ask the object: it may be an
 * IDynamicInterfaceCastable. That would slow every cast to an interface, so only assemblies that name the feature pay.
 */
bool type_may_be_cast_dynamically(const Type *target, const Assembly *caster);
