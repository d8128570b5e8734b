/* corelib/threading/wait_handle.c: System.Threading.WaitHandle, Mutex and LowLevelLifoSemaphore, and the part of
 * Interop.Kernel32 behind them. A handle is the address of a Waitable. Its SafeHandle keeps it open during every call.
 */
#include "base/text.h"
#include "corelib/internal_calls.h"
#include "corelib/support.h"
#include "corelib/win32.h"
#include "vm/thread.h"
#include "vm/waitable.h"

#include <string.h>

enum { EVENT_MANUAL_RESET = 1, EVENT_INITIALLY_SET = 2 };

static bool is_valid(const Waitable *handle)
{
    return handle && (intptr_t)handle != -1;
}

/* Making. CoreLib itself refuses names for events and semaphores. */

static Waitable *create_event(void *security, const uint16_t *name, uint32_t flags)
{
    (void)security, (void)name;
    return event_new(flags & EVENT_MANUAL_RESET, flags & EVENT_INITIALLY_SET);
}

static Waitable *create_semaphore(void *security, int32_t count, int32_t most)
{
    (void)security;
    return semaphore_new(count, most);
}

static Waitable *open_by_name(const char *name, bool may_create, bool is_owned, Win32Error *code)
{
    enum { LONGEST_NAME = 255 };
    static const char global[] = "Global\\", local[] = "Local\\";
    bool is_global = !strncmp(name, global, strlen(global)), existed = false;
    name += is_global ? strlen(global) : !strncmp(name, local, strlen(local)) ? strlen(local) : 0;
    *code = !*name                        ? WIN32_INVALID_PARAMETER
            : strlen(name) > LONGEST_NAME ? WIN32_NAME_TOO_LONG
            : strpbrk(name, "\\/")        ? WIN32_INVALID_NAME
                                          : WIN32_SUCCESS;
    if (*code)
        return NULL;
    Waitable *mutex = mutex_open(name, is_global, may_create, is_owned, &existed);
    if (!mutex)
        *code = errno == ENOENT ? WIN32_FILE_NOT_FOUND : WIN32_ACCESS_DENIED;
    else if (existed)
        *code = WIN32_ALREADY_EXISTS;
    return mutex;
}

static Waitable *open_named(const uint16_t *utf16, bool may_create, bool is_owned, char *details)
{
    char *name = text_from_terminated_utf16(utf16);
    Win32Error code;
    Waitable *mutex = open_by_name(name, may_create, is_owned, &code);
    free(name);
    *details = 0;
    errno = code;
    return mutex;
}

static Waitable *create_mutex(Bool32 is_owned, const uint16_t *name, Bool32 is_for_user, char *details)
{
    (void)is_for_user;
    return name && name[0] ? open_named(name, true, is_owned, details) : mutex_new(is_owned);
}

static Waitable *open_mutex(const uint16_t *name, Bool32 is_for_user, char *details)
{
    (void)is_for_user;
    return open_named(name, false, false, details);
}

static Bool32 close_handle(Waitable *handle)
{
    if (!is_valid(handle))
        return win32_fail(WIN32_INVALID_HANDLE);
    waitable_free(handle);
    return true;
}

/* Signalling */

static Bool32 report(SignalResult result)
{
    static const Win32Error codes[] = {
        [SIGNAL_WRONG_KIND] = WIN32_INVALID_HANDLE,
        [SIGNAL_TOO_MANY_POSTS] = WIN32_TOO_MANY_POSTS,
        [SIGNAL_NOT_OWNER] = WIN32_NOT_OWNER,
    };
    return result == SIGNAL_DONE || win32_fail(codes[result]);
}

static Bool32 set_event(Waitable *handle)
{
    return report(is_valid(handle) ? event_set(handle) : SIGNAL_WRONG_KIND);
}

static Bool32 reset_event(Waitable *handle)
{
    return report(is_valid(handle) ? event_reset(handle) : SIGNAL_WRONG_KIND);
}

static Bool32 release_semaphore(Waitable *handle, int32_t count, int32_t *previous)
{
    return report(is_valid(handle) ? semaphore_release(handle, count, previous) : SIGNAL_WRONG_KIND);
}

static Bool32 release_mutex(Waitable *handle)
{
    return report(is_valid(handle) ? mutex_release(handle) : SIGNAL_WRONG_KIND);
}

/* Waiting */

static bool check_handles(Waitable *const *handles, int32_t count, bool must_differ, Error *error)
{
    if (count < 1 || count > WAIT_MOST_OBJECTS)
        return error_set_default(error, ERROR_ARGUMENT);
    for (int32_t index = 0; index < count; index++) {
        if (!is_valid(handles[index]))
            return error_set(error, ERROR_INVALID_OPERATION, "The handle is invalid.");
        if (count > 1 && waitable_is_named(handles[index]))
            return error_set(error, ERROR_PLATFORM_NOT_SUPPORTED,
                             "Wait operations on multiple wait handles including a named synchronization primitive are "
                             "not supported on this platform.");
        for (int32_t earlier = 0; must_differ && earlier < index; earlier++) {
            if (handles[earlier] == handles[index])
                return throw_new("System.DuplicateWaitObjectException", (TypeList){0}, NULL, error);
        }
    }
    return true;
}

static int32_t wait_for(Waitable *const *handles, int32_t count, int32_t milliseconds, unsigned options)
{
    if (!check_handles(handles, count, options & WAIT_FOR_ALL, thread_error()))
        return WAIT_FAILED;
    return waitable_wait(handles, count, milliseconds, options, thread_error());
}

static int32_t wait_one(Waitable *handle, int32_t milliseconds, Bool32 is_trivial)
{
    return wait_for(&handle, 1, milliseconds, is_trivial ? 0 : WAIT_INTERRUPTIBLE);
}

/* The pool wakes the worker that slept last, whose cache is warmest, and lets the others time out. */
static int32_t wait_one_at_front(Waitable *handle, int32_t milliseconds)
{
    return wait_for(&handle, 1, milliseconds, WAIT_AT_FRONT);
}

static int32_t wait_many(Waitable *const *handles, int32_t count, Bool32 needs_all, int32_t milliseconds)
{
    return wait_for(handles, count, milliseconds, WAIT_INTERRUPTIBLE | (needs_all ? WAIT_FOR_ALL : 0));
}

static int32_t signal_and_wait(Waitable *signaled, Waitable *awaited, int32_t milliseconds)
{
    if (!check_handles(&signaled, 1, false, thread_error()) || !check_handles(&awaited, 1, false, thread_error()))
        return WAIT_FAILED;
    SignalResult result = waitable_signal(signaled);
    if (result == SIGNAL_DONE)
        return wait_one(awaited, milliseconds, false);
    if (result == SIGNAL_NOT_OWNER)
        error_set(thread_error(), ERROR_APPLICATION, "Attempt to release mutex not owned by caller.\n (0x80070120)");
    return WIN32_TOO_MANY_POSTS;
}

const InternalCall wait_handle_calls[] = {
    LEAF_CALL("CreateEventExW", create_event),
    LEAF_CALL("CreateSemaphoreExW", create_semaphore),
    NATIVE_CALL("PAL_CreateMutexW", create_mutex),
    NATIVE_CALL("PAL_OpenMutexW", open_mutex),
    NATIVE_CALL("CloseHandle", close_handle),
    NATIVE_CALL("SetEvent", set_event),
    NATIVE_CALL("ResetEvent", reset_event),
    NATIVE_CALL("ReleaseSemaphore", release_semaphore),
    NATIVE_CALL("ReleaseMutex", release_mutex),
    RUNTIME_CALL("WaitHandle_WaitOneCore", wait_one),
    RUNTIME_CALL("WaitHandle_WaitOnePrioritized", wait_one_at_front),
    RUNTIME_CALL("WaitHandle_WaitMultipleIgnoringSyncContext", wait_many),
    RUNTIME_CALL("WaitHandle_SignalAndWait", signal_and_wait),
    END_OF_CALLS,
};
