/* types/comparison.h: how values are compared: by their bytes, or by which of CoreLib's comparers. */
#pragma once

#include "types/type.h"

/* Of a loaded struct, as ValueType.Equals asks. A failure gives false. */
bool type_compares_by_bits(Type *type, Error *error);
bool type_overrides_hash_code(Type *type, Error *error);

/* As RuntimeHelpers.IsBitwiseEquatable asks: the class library then searches and compares spans without boxing. */
bool type_is_bitwise_equatable(Type *type);

/* The class of EqualityComparer<T>.Default, or else of Comparer<T>.Default, which CoreLib finds by reflection. It may
 * not be loaded yet. */
Type *type_default_comparer(Type *compared, bool tests_equality);
