/* vm/observer.h: how a command watches the program that it runs. Without one, the runtime does no work for it. */
#pragma once

#include "gc/handle.h"
#include "ir/ir.h"

typedef enum { ENDING_EXIT, ENDING_UNHANDLED, ENDING_SIGNAL } Ending;

/* Any member may be NULL. */
typedef struct {
    /* On the main thread, running, once the program is loaded and before any managed code. */
    void (*start)(Method *main);

    /* Adds probes to a function just imported, for either tier and on any thread. It may not collect. */
    void (*instrument)(IrFunction *function);

    /* On the throwing thread, before any frame is left. `catcher` is the frame pointer of the frame that will catch it,
     * or 0 if none will before C code is reached. Collects. */
    void (*thrown)(Handle exception, uintptr_t catcher);

    /* Once, on a running thread, just before the process ends. Other threads may still run. `status` is the exit status
     * or the signal's number. Gives the status to end with, which counts only for ENDING_EXIT. */
    int (*end)(Ending ending, int status);
} Observer;

/* Written once, before the runtime starts. */
extern Observer observer;

/* Calls `start`, and arranges for `end` to be called when SIGINT, SIGTERM or SIGHUP would end the process. */
void observer_start(Method *main);

/* Calls `end`, and gives the status to end with. The caller must then end the process: a second one never returns. */
int observer_end(Ending ending, int status);

/* Has another thread call `end`, for one that has no stack left and holds no lock. Then the process aborts. */
_Noreturn void observer_abort(void);
