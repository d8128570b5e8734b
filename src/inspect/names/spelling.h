/* inspect/names/spelling.h: types and members as C# writes them, for text and pages. Thread-safe. The caller frees. */
#pragma once

#include "types/field.h"
#include "types/method.h"

/* Without namespaces: "List<int>", "(byte, long)", "int?", "Outer.Inner[]". What the compiler made is named after
 * its source: "closure of Program.Main", "iterator of Tree.Walk", "state machine of Client.FetchAsync". */
char *spell_type(Type *type);

/* "Program.Main", "Box<int>.Map<string>", "new Point", "Point.X.get", "lambda in Program.Main". */
char *spell_method(Method *method);

/* The name in the source: "Age" for an automatic property's field, "total" for a hoisted local, "this" for a captured
 * one. NULL for a field of the compiler's own, such as a state machine's state. */
char *spell_field(const Field *field);

Type *type_of_keyword(const char *keyword); /* "int" gives Int32. NULL for any other word. */

/* A sentence: %T spells a Type, %M a Method and %F a Field. %s and %u are as in printf. */
char *spell_sentence(const char *format, ...);
