/* vm/method_list.h: a list of methods in a form that a later run can read. It names them by token, so it holds the
 * version id of each assembly, and leaves out what belongs to one that has been rebuilt. */
#pragma once

#include "base/text.h"
#include "types/assembly.h"

/* Leaves out the methods that it cannot name, such as dynamic ones, and any that is still NULL. */
void method_list_write(Method *_Atomic const *methods, size_t count, Text *list);

/* Calls `visit` for each, last first, loading what it must. `list` is aligned for any type. */
void method_list_visit_backwards(Blob list, void (*visit)(Method *method));
