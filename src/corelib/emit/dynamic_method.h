/* corelib/emit/dynamic_method.h: the bodies of System.Reflection.Emit.DynamicMethod. */
#pragma once

#include "types/method.h"

/* Copies the CIL from the method's resolver, with what each token stands for. Collects. */
bool dynamic_method_write_body(Method *method, Error *error);
