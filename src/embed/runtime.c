/* embed/runtime.c: the life of the runtime and of the host's threads in it. */
#include "base/file.h"
#include "embed/entrance.h"
#include "embed/guest.h"
#include "host/application.h"
#include "vm/compile.h"
#include "vm/invoke.h"
#include "vm/shutdown.h"
#include "vm/thread.h"
#include "vm/tiering.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc has no header for what C++'s thread_local uses.
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *library);
extern void *__dso_handle;
// NOLINTEND(bugprone-reserved-identifier)

static void stop_compiler(void *unused)
{
    (void)unused;
    tiering_stop();
}

/* exit() destroys LLVM's statics, perhaps under the optimiser's feet. It does so before it calls any function that
 * atexit() was given earlier, but after the destructors of its own thread. */
static void guard_against_exit(void)
{
    if (gettid() == getpid())
        __cxa_thread_atexit_impl(stop_compiler, NULL, (void *)&__dso_handle);
}

static Assembly *start(const char *path, Visit *visit)
{
    Error *error = &visit->error;
    Assembly *assembly = application_load(path, error);
    if (!assembly || !vm_start(guest_host(), error))
        return NULL;
    visit->has_entered = true;
    visit->scope = handle_top;
    guard_against_exit();
    compile_name_program(basename(assembly->path));
    return application_set_up(assembly, error) && application_run_startup_hooks(error) ? assembly : NULL;
}

static bool may_start(const char *path, Error *error)
{
    if (runtime_stage != RUNTIME_UNSTARTED || vm_host)
        return error_set(error, ERROR_INVALID_OPERATION, "A process can start the runtime only once.");
    char *resolved = file_resolve(path, error);
    free(resolved);
    return !error_is_set(error);
}

VitroError *vitro_start(const char *path, VitroAssembly **assembly)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    Visit visit = {0};
    Error *error = &visit.error;
    pthread_mutex_lock(&lock);
    if (GIVEN(path) && GIVEN(assembly) && may_start(path, error)) {
        *assembly = (VitroAssembly *)start(path, &visit);
        runtime_stage = *assembly ? RUNTIME_STARTED : RUNTIME_FAILED;
    }
    pthread_mutex_unlock(&lock);
    return visit_leave(&visit);
}

VitroError *vitro_shut_down(void)
{
    Visit visit = {0};
    if (!visit_enter(&visit))
        return visit_leave(&visit);
    shutdown_raise_process_exit();
    runtime_stage = RUNTIME_SHUT_DOWN;
    VitroError *error = visit_leave(&visit);
    tiering_stop();
    return error;
}

VitroError *vitro_attach_thread(void)
{
    VISIT(true);
}

VitroError *vitro_detach_thread(void)
{
    Visit visit = {0};
    if (current_thread.entry) {
        error_set(&visit.error, ERROR_INVALID_OPERATION, "A thread cannot detach while managed code is calling it.");
    } else if (current_thread.is_attached) {
        thread_turn_running();
        thread_detach();
    }
    return visit_leave(&visit);
}
