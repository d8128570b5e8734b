/* host/main_method.h: an assembly's Main, and its arguments. */
#pragma once

#include "gc/handle.h"
#include "types/assembly.h"
#include "types/method.h"

/* Its signature is resolved, and has one of the forms that C# allows. A failure's message is for the user. */
Method *main_method_find(Assembly *assembly, Error *error);

/* Tells Environment the command line, and gives Main's array. Collects. */
bool main_method_make_arguments(const Assembly *assembly, char *const *arguments, int32_t count, Handle result,
                                Error *error);
