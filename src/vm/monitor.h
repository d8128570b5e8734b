/* vm/monitor.h: the lock and the identity hash that any object can have, immortal ones too.
 *
 * L1  ObjectHeader.sync holds nothing, a hash, a thin lock, or the address of a side record. An object gets a record
 *     when it needs both a lock and a hash, or when a thread must sleep on it, and keeps it until it dies.
 * L2  Only running threads touch the word, so it never changes while the object moves.
 * The caller is attached and running. Only the functions that take a Handle can collect. */
#pragma once

#include "gc/handle.h"

typedef enum { MONITOR_CONTENDED, MONITOR_ENTERED, MONITOR_NEEDS_RECORD } MonitorAttempt;

MonitorAttempt monitor_try_enter(Object *object);
bool monitor_exit(Object *object); /* False if the thread does not own the lock. */
bool monitor_is_entered(const Object *object);

/* False on a timeout too. An interrupt fails both, though a wait first takes the lock back. */
bool monitor_enter(Handle object, int32_t milliseconds, Error *error);
bool monitor_wait(Handle object, int32_t milliseconds, Error *error);

bool monitor_pulse(Object *object, bool wakes_all, Error *error);
bool monitor_not_owned(Error *error); /* Sets CoreCLR's error. Returns false. */

/* How often a thread has had to sleep for a lock. */
int64_t monitor_contention_count(void);

int32_t identity_hash_if_any(const Object *object); /* Or 0. */
int32_t identity_hash(Object *object);
