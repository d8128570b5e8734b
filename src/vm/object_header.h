/* vm/object_header.h: the lock and the identity hash that any object can have, immortal ones too.
 *
 * L1  ObjectHeader.sync holds nothing, a thin lock, a hash, or the number of a side record. CoreLib takes and releases
 *     thin locks itself, and for any other word uses the System.Threading.Lock that the record holds.
 * L2  An object gets a record when it needs both a lock and a hash, or when a thread must sleep on it, and keeps it
 *     until it dies.
 * L3  Only running threads touch the word, so it never changes while the object moves.
 * The caller is attached and running. Only the function that takes an Error can collect. */
#pragma once

#include "gc/gc_handle.h"
#include "gc/handle.h"

GcHandle *object_lock_if_any(const Object *object); /* Or NULL. */

/* Makes the new Lock in `lock` the object's, in the state of its thin lock. If it has one already, gives that. */
bool object_adopt_lock(Handle object, Handle lock, Error *error);

int32_t identity_hash_if_any(const Object *object); /* Or 0. */
int32_t identity_hash(Object *object);
