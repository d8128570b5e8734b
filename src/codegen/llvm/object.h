/* codegen/llvm/object.h: has LLVM make an object of a function. Thread-safe. */
#pragma once

#include "codegen/llvm/portable.h"

/* Appends what portable_pack() does, or gives false and a static reason. */
bool llvm_make_object(PortableFunction *portable, Text *packed, const char **reason);
