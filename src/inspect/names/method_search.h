/* inspect/names/method_search.h: an assembly's methods by the names in its source. It loads nothing. */
#pragma once

#include "metadata/image.h"

/* Sets `chosen[row]` for each MethodDef that `name` means: "Main", "Program.Main", "Shop.Order::Total", "Parse*", a
 * property or local function, or a type for all its methods. A method brings its lambdas, local functions and state
 * machine along. Type arguments and parameters in the name are ignored. A failure's message is for the user. */
bool method_search(const Image *image, const char *name, bool *chosen, Error *error);
