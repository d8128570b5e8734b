/* gc/finalization.h: the queue of dead objects whose finalizers have to run. The thread is running; nothing collects.
 *
 * An object is registered when it is allocated, and is finalized once for each registration. Suppression cancels
 * one registration. Critical finalizers wait until no ordinary one is queued. */
#pragma once

#include "types/object.h"

void gc_suppress_finalizer(Object *object);
void gc_register_finalizer(Object *object); /* Cancels a suppression if there is one. */

/* For the finalizer thread alone. They need no lock, as only a collection adds to the queue. */
Object *gc_next_finalizable(void); /* Takes it off the queue, or gives NULL. */
bool gc_has_finalizable(void);
