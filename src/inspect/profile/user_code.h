/* inspect/profile/user_code.h: which code is the user's, where it was written, and what the user calls it.
 * Thread-safe once user_code_start() has returned. */
#pragma once

#include "base/vector.h"
#include "inspect/causes/causes.h"
#include "types/assembly.h"
#include "types/source.h"

typedef VECTOR(const char *) Names;

/* The program's own assembly and those with a PDB are the user's, unless a glob over simple names says otherwise. */
typedef struct {
    Names included, excluded;
} UserCodeOptions;

void user_code_start(Assembly *program, const UserCodeOptions *options);

bool assembly_is_users(Assembly *assembly);

/* Code before a method's first statement, such as the making of its closure, belongs to that statement. A
 * union's constructor has no position, so that its box is charged to the line that converts the value. */
bool place_position(CodePlace place, SourcePosition *position);

/* `name` is the end of Namespace.Type.Method, and names all overloads. The body of an iterator or async method has its
 * method's name. */
bool method_answers_to(Method *method, const char *name);
bool user_code_declares(const char *name); /* In an assembly that has been loaded. */
