/* vm/finalizer.h: the thread that runs finalizers. */
#pragma once

/* For GcHost. The thread is started when first needed. */
void finalizer_wake(void);
