/* corelib/interop/com_wrappers.c: System.Runtime.InteropServices.ComWrappers, on which [GeneratedComInterface] builds.
 * CoreLib makes the wrappers of managed objects. These are the methods of IUnknown that C calls on them, on any thread.
 */
#include "corelib/internal_calls.h"
#include "corelib/support.h"
#include "gc/gc_handle.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#define WRAPPERS "System.Runtime.InteropServices.ComWrappers"

enum {
    STATUS_OK = 0,
    STATUS_NO_INTERFACE = (int)0x80004002,
    STATUS_NULL_POINTER = (int)0x80004003,
    STATUS_FAILED = (int)0x80004005,
};

enum { CUSTOM_HANDLED, CUSTOM_FAILED = 2 }; /* CustomQueryInterfaceResult */

/* The start of ComWrappers.ManagedObjectWrapper. */
typedef struct {
    GcHandle *holder;
    _Atomic uint64_t counts; /* IUnknown's in the low half, and a reference tracker's in the high one. */
} Wrapper;

#define TRACKER_SHIFT 32

/* An interface pointer lies in a block of 64 bytes that opens with its wrapper. */
static Wrapper *wrapper_of(const void *interface)
{
    return *(Wrapper **)((uintptr_t)interface & ~(uintptr_t)63);
}

static uint32_t add_reference(const void *self)
{
    return (uint32_t)++wrapper_of(self)->counts;
}

static uint32_t release(const void *self)
{
    return (uint32_t)--wrapper_of(self)->counts;
}

static void *ask_wrapper(const char *question, Wrapper *wrapper, const void *identifier, Error *error)
{
    void *interface = NULL;
    invoke(core_method(WRAPPERS "+ManagedObjectWrapper", question, 1), (void *[]){wrapper, (void *)identifier},
           &interface, error);
    return interface;
}

/* An ICustomQueryInterface comes before the object's table, and counts the reference that it gives. */
static int32_t find_interface(Wrapper *wrapper, const void *identifier, void **result, Error *error)
{
    *result = ask_wrapper("AsRuntimeDefined", wrapper, identifier, error);
    if (!*result && !error_is_set(error)) {
        Handle holder = handle_new(wrapper->holder->target);
        int32_t custom = CUSTOM_FAILED;
        invoke_catching(core_method(WRAPPERS, "CallICustomQueryInterface", 4),
                        (void *[]){&holder.slot, &identifier, &result}, &custom, error);
        if (custom == CUSTOM_HANDLED || custom == CUSTOM_FAILED)
            return custom == CUSTOM_HANDLED ? STATUS_OK : STATUS_NO_INTERFACE;
        error_clear(error);
        *result = ask_wrapper("AsUserDefined", wrapper, identifier, error);
    }
    if (!*result)
        return STATUS_NO_INTERFACE;
    wrapper->counts++;
    return STATUS_OK;
}

static int32_t query_interface(const void *self, const void *identifier, void **result)
{
    if (!result)
        return STATUS_NULL_POINTER;
    thread_enter();
    Object **scope = handle_top;
    Error ignored = {0};
    int32_t status = find_interface(wrapper_of(self), identifier, result, &ignored);
    error_clear(&ignored);
    handle_top = scope;
    thread_turn_native();
    return status;
}

static void get_unknown_methods(void **query_method, void **add_method, void **release_method)
{
    *query_method = (void *)query_interface;
    *add_method = (void *)add_reference;
    *release_method = (void *)release;
}

/* AddRef and Release of an object that lives for ever. */
static uint32_t count_nothing(void)
{
    return 1;
}

static void *get_untracked_method(void)
{
    return (void *)count_nothing;
}

/* CoreLib tells its own wrappers from those of another runtime in the process by this function's address. */
static int32_t check_version(const void *self, const void *version)
{
    (void)self;
    return version == (const void *)check_version ? STATUS_OK : STATUS_FAILED;
}

static void *get_version_method(void)
{
    return (void *)check_version;
}

static uint32_t add_tracker_reference(const void *self)
{
    return (uint32_t)((wrapper_of(self)->counts += 1ULL << TRACKER_SHIFT) >> TRACKER_SHIFT);
}

static uint32_t release_tracker_reference(const void *self)
{
    return (uint32_t)((wrapper_of(self)->counts -= 1ULL << TRACKER_SHIFT) >> TRACKER_SHIFT);
}

/* IReferenceTrackerTarget. A tracker's references always keep the object, so Peg and Unpeg have nothing to do. */
static const void *get_tracker_methods(void)
{
    static void *const methods[] = {
        (void *)query_interface,
        (void *)add_reference,
        (void *)release,
        (void *)add_tracker_reference,
        (void *)release_tracker_reference,
        (void *)corelib_do_nothing,
        (void *)corelib_do_nothing,
    };
    return methods;
}

static GcHandle *new_counted_handle(Handle holder)
{
    Object *object = handle_get(holder);
    Wrapper *wrapper = *CORE_FIELD(Wrapper *, object, WRAPPERS "+ManagedObjectWrapperHolder", "_wrapper");
    GcHandle *handle = gc_handle_new(GC_HANDLE_STRONG, object);
    handle->use_count = &wrapper->counts;
    return handle;
}

const InternalCall com_wrappers_calls[] = {
    RUNTIME_CALL("ComWrappers_AllocateRefCountedHandle", new_counted_handle),
    LEAF_CALL("ComWrappers_GetIReferenceTrackerTargetVftbl", get_tracker_methods),
    LEAF_CALL("ComWrappers_GetIUnknownImpl", get_unknown_methods),
    LEAF_CALL("ComWrappers_GetTaggedImpl", get_version_method),
    LEAF_CALL("ComWrappers_GetUntrackedAddRefRelease", get_untracked_method),
    EMPTY_CALL("ComWrappers_RegisterIsRootedCallback"),
    END_OF_CALLS,
};
