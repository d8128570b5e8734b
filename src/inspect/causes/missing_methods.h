/* inspect/causes/missing_methods.h: boxes that come of a method or an interface that a value's type lacks. */
#pragma once

#include "inspect/causes/rules.h"

/* `interface` is one of CoreLib's with one type parameter, such as "System.IEquatable`1". */
bool implements_for_itself(Type *type, const char *interface);

/* `within` is a phrase that says where, or "". */
Diagnosis diagnose_inherited(Type *type, Method *declared, const char *within);

/* Sentences, which the caller frees. */
char *fix_for_enum(Type *type, const Method *method);
char *fix_for_comparison(Type *type, bool is_ordering);
