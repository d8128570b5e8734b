/* corelib/internal_calls.h: the C side of CoreLib's internal calls, a file and a table per managed type.
 *
 * A method flagged InternalCall is named "Namespace.Type::Method"; a QCall by its entry point. Parameters arrive as C
 * scalars: a reference as a raw Object *, a byref as a pointer, and a struct with one field as that field, so
 * ObjectHandleOnStack and StringHandleOnStack as a Handle, and one of over 16 bytes as its address. QCallTypeHandle,
 * QCallModule and QCallAssembly arrive as their native handle alone. A module's and an assembly's handle is the
 * Assembly, a method's the Method, a field's the Field, and a type's is type_handle(). */
#pragma once

#include "vm/vm.h"

#define LEAF_CALL(name, function) {name, (void *)(function), CALL_LEAF}
#define RUNTIME_CALL(name, function) {name, (void *)(function), CALL_RUNTIME}
#define NATIVE_CALL(name, function) {name, (void *)(function), CALL_NATIVE}
#define EMPTY_CALL(name) LEAF_CALL(name, corelib_do_nothing) /* Any result is 0, false or null. */
#define END_OF_CALLS {NULL, NULL, CALL_LEAF}

#define INTERNAL_CALL_TABLE(name) extern const InternalCall name##_calls[];
#include "corelib/tables.h"
#undef INTERNAL_CALL_TABLE

extern const InternalCall *const corelib_tables[]; /* Ends with NULL. */

uintptr_t corelib_do_nothing(void);

/* For VmHost. */
const InternalCall *corelib_find_call(Method *method);
bool corelib_write_body(Method *method, Error *error);
