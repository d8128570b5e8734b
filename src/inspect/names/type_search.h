/* inspect/names/type_search.h: a type from its name in C#, such as "Dictionary<string, int>", "(byte, long)" or
 * "int?[]". Reflection's "Outer+Inner" and "List`1[System.Int32]" serve too. A namespace is needed only to tell two
 * apart. */
#pragma once

#include "types/assembly.h"

/* Looks in `assembly`, then in CoreLib, its references and the rest of the framework. The type is loaded and closed.
 * A failure's message is for the user. */
Type *type_search(Assembly *assembly, const char *name, Error *error);
