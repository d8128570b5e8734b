#include "vm/shutdown.h"

#include "types/core.h"
#include "vm/finalizer.h"
#include "vm/invoke.h"
#include "vm/lookahead.h"
#include "vm/observer.h"
#include "vm/thread.h"

#include <stdio.h>
#include <unistd.h>

_Atomic int shutdown_exit_code;

/* Jobs run one after another, so a second thread that exits waits here for the handlers, and a handler that exits does
 * not. */
static void call_handlers_once(void *unused)
{
    (void)unused;
    static bool has_begun;
    if (has_begun)
        return;
    has_begun = true;
    invoke_outermost(core_method("System.AppContext", "OnProcessExit", 0), NULL, NULL);
}

void shutdown_raise_process_exit(void)
{
    finalizer_run(call_handlers_once, NULL);
}

/* exit() would run the destructors of libraries that other threads are still using. */
void shutdown_exit(void)
{
    shutdown_raise_process_exit();
    int status = observer_end(ENDING_EXIT, shutdown_exit_code);
    thread_turn_native();
    fflush(NULL);
    lookahead_finish();
    _exit(status);
}
