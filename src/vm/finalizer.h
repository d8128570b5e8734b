/* vm/finalizer.h: the thread that runs finalizers. It is started when first needed. */
#pragma once

#include <stdbool.h>

/* For GcHost. */
void finalizer_wake(void);

/* Returns once every finalizer that is queued now has run; at once on the finalizer thread. The caller is running.
 * Collects. */
void finalizer_wait(void);

/* Runs `job` on the finalizer thread, attached and running and in a handle scope, and waits for it. The caller is
 * running, and may be the finalizer thread. Collects. */
void finalizer_run(void (*job)(void *context), void *context);

/* The same without waiting. */
void finalizer_post(void (*job)(void *context), void *context);

bool finalizer_is_current_thread(void);
