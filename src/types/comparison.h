/* types/comparison.h: which values are equal exactly when their bytes are. */
#pragma once

#include "types/type.h"

/* Of a loaded struct, as ValueType.Equals asks. A failure gives false. */
bool type_compares_by_bits(Type *type, Error *error);
bool type_overrides_hash_code(Type *type, Error *error);

/* As RuntimeHelpers.IsBitwiseEquatable asks: the class library then searches and compares spans without boxing. */
bool type_is_bitwise_equatable(Type *type);
