/* embed/runtime.c: the life of the runtime and of the host's threads in it. */
#include "base/file.h"
#include "base/reserve.h"
#include "embed/entrance.h"
#include "embed/guest.h"
#include "embed/options.h"
#include "embed/owner.h"
#include "host/application.h"
#include "host/main_method.h"
#include "vm/compile.h"
#include "vm/lookahead.h"
#include "vm/observer.h"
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

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Held to start the runtime, and to set its options. */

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

static bool start_vm(const VmHost *host, const Assembly *assembly, Visit *visit)
{
    if (!vm_start(host, &visit->error))
        return false;
    visit->has_entered = true;
    visit->scope = handle_top;
    guard_against_exit();
    compile_name_program(basename(assembly->path));
    return true;
}

static bool start_as_guest(Assembly *assembly, Visit *visit)
{
    return start_vm(guest_host(), assembly, visit) && application_set_up(assembly, &visit->error) &&
           application_run_startup_hooks(&visit->error);
}

/* The start-up hooks wait for vitro_call_main(), since they may read the command line. */
static bool start_as_owner(Assembly *assembly, Visit *visit)
{
    Method *main = main_method_find(assembly, &visit->error);
    if (!main || !start_vm(&owner_host, assembly, visit)) {
        owner_explain(&visit->error);
        return false;
    }
    lookahead_start(assembly, application_has_system_icu());
    observer_start(main);
    return application_set_up(assembly, &visit->error);
}

static bool may_start(const char *path, Error *error)
{
    if (runtime_stage != RUNTIME_UNSTARTED)
        return error_set(error, ERROR_INVALID_OPERATION, "A process can start the runtime only once.");
    char *resolved = reserve_start(error) ? file_resolve(path, error) : NULL;
    free(resolved);
    return !error_is_set(error);
}

static VitroError *start(bool (*start_on)(Assembly *, Visit *), const char *path, VitroAssembly **assembly)
{
    Visit visit = {0};
    Error *error = &visit.error;
    pthread_mutex_lock(&lock);
    if (GIVEN(path) && GIVEN(assembly) && may_start(path, error)) {
        Assembly *loaded = application_load(path, error);
        *assembly = loaded && start_on(loaded, &visit) ? (VitroAssembly *)loaded : NULL;
        runtime_stage = *assembly ? RUNTIME_STARTED : RUNTIME_FAILED;
    }
    pthread_mutex_unlock(&lock);
    return visit_leave(&visit);
}

VitroError *vitro_start(const char *path, VitroAssembly **assembly)
{
    return start(start_as_guest, path, assembly);
}

VitroError *vitro_start_program(const char *path, VitroAssembly **assembly)
{
    return start(start_as_owner, path, assembly);
}

VitroError *vitro_set_option(const char *name, const char *value)
{
    Visit visit = {0};
    Error *error = &visit.error;
    pthread_mutex_lock(&lock);
    if (runtime_stage != RUNTIME_UNSTARTED)
        error_set(error, ERROR_INVALID_OPERATION, "Options are set before the runtime starts.");
    else if (GIVEN(name) && GIVEN(value))
        option_set(name, value, error);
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
