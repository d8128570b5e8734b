/* gc/statics.h: roots that never move: static fields, and cells that the runtime keeps for ever.
 * Nothing here collects, stores need no barrier, and any thread may call these, attached or not, unless noted. */
#pragma once

#include "types/field.h"

/* The near block of a loaded type's FIELD_STATIC fields. Runs no class constructor. */
uint8_t *statics_of(Type *type, Error *error);

/* The calling thread's block of FIELD_THREAD_STATIC fields, whose layout has succeeded. The thread is attached. */
uint8_t *thread_statics_of(Type *type);

/* The static field in which a root lies, or NULL. It looks at every type. */
Field *statics_field_at(const void *slot);

/* A thread-local word that holds that block once the thread has asked for it. Only the first types to ask get one. */
uint8_t *const *thread_statics_cell(Type *type);

/* A new root in near memory, holding null. */
Object **statics_new_cell(void);
