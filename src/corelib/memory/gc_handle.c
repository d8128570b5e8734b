/* corelib/memory/gc_handle.c: GCHandle and DependentHandle. The fast calls always succeed, so CoreLib never falls back
 * on those named "WithGCTransition". */
#include "gc/gc_handle.h"

#include "corelib/internal_calls.h"
#include "gc/heap.h"

static GcHandle *new_handle(Object *target, int32_t kind)
{
    return gc_handle_new((GcHandleKind)kind, target);
}

static bool free_handle(GcHandle *handle)
{
    gc_handle_free(handle);
    return true;
}

static GcHandle *new_dependent_handle(Object *target, Object *dependent)
{
    GcHandle *handle = gc_handle_new(GC_HANDLE_DEPENDENT, target);
    gc_handle_set_dependent(handle, dependent);
    return handle;
}

static Object *get_dependent(const GcHandle *handle)
{
    return handle->target ? handle->dependent : NULL;
}

static Object *get_target_and_dependent(const GcHandle *handle, Object **dependent)
{
    Object *target = __atomic_load_n(&handle->target, __ATOMIC_ACQUIRE);
    gc_write(dependent, target ? handle->dependent : NULL);
    return target;
}

static void clear_target(GcHandle *handle)
{
    gc_handle_set(handle, NULL);
}

const InternalCall gc_handle_calls[] = {
    LEAF_CALL("System.Runtime.InteropServices.GCHandle::_InternalAlloc", new_handle),
    LEAF_CALL("System.Runtime.InteropServices.GCHandle::_InternalFree", free_handle),
    LEAF_CALL("System.Runtime.InteropServices.GCHandle::InternalSet", gc_handle_set),
    LEAF_CALL("System.Runtime.InteropServices.GCHandle::InternalCompareExchange", gc_handle_compare_exchange),
    LEAF_CALL("System.Runtime.DependentHandle::InternalAlloc", new_dependent_handle),
    LEAF_CALL("System.Runtime.DependentHandle::InternalFree", free_handle),
    LEAF_CALL("System.Runtime.DependentHandle::InternalGetDependent", get_dependent),
    LEAF_CALL("System.Runtime.DependentHandle::InternalGetTargetAndDependent", get_target_and_dependent),
    LEAF_CALL("System.Runtime.DependentHandle::InternalSetDependent", gc_handle_set_dependent),
    LEAF_CALL("System.Runtime.DependentHandle::InternalSetTargetToNull", clear_target),
    END_OF_CALLS,
};
