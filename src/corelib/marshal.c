/* System.Runtime.InteropServices.Marshal. */
#include "corelib/internal_calls.h"
#include "corelib/native_layout.h"
#include "corelib/support.h"
#include "types/names.h"
#include "vm/foreign.h"
#include "vm/thread.h"

#include <stdlib.h>

static int32_t get_last_error(void)
{
    return current_thread.last_pinvoke_error;
}

static void set_last_error(int32_t code)
{
    current_thread.last_pinvoke_error = code;
}

static void fail_about(const Type *type, ErrorKind kind, const char *complaint)
{
    char *name = type_name(type);
    error_set(thread_error(), kind, "Type '%s' %s", name, complaint);
    free(name);
}

static void fail_without_layout(const Type *type)
{
    fail_about(type, ERROR_ARGUMENT,
               "cannot be marshaled as an unmanaged structure; no meaningful size or offset can be computed.");
}

static int32_t size_of(uintptr_t handle)
{
    NativeLayout layout = {0};
    if (!native_layout_of(type_from_handle(handle), &layout))
        fail_without_layout(type_from_handle(handle));
    return (int32_t)layout.size;
}

static uint64_t offset_of(const Field *field)
{
    uint64_t offset;
    if (!native_offset_of(field, &offset))
        fail_without_layout(field->owner);
    return offset;
}

/* Given no stub, CoreLib copies the bytes itself. */
static Bool32 get_structure_stub(uintptr_t handle, void **stub, size_t *size)
{
    NativeLayout layout;
    if (!native_layout_of(type_from_handle(handle), &layout))
        return false;
    if (!layout.is_blittable)
        fail_about(type_from_handle(handle), ERROR_NOT_SUPPORTED, "is not blittable, and vitro cannot marshal it.");
    *stub = NULL;
    *size = layout.size;
    return true;
}

static void prelink(Method *method)
{
    foreign_link(method, thread_error());
}

const InternalCall marshal_calls[] = {
    LEAF_CALL("System.Runtime.InteropServices.Marshal::GetLastPInvokeError", get_last_error),
    LEAF_CALL("System.Runtime.InteropServices.Marshal::SetLastPInvokeError", set_last_error),
    RUNTIME_CALL("MarshalNative_SizeOfHelper", size_of),
    RUNTIME_CALL("MarshalNative_OffsetOf", offset_of),
    RUNTIME_CALL("MarshalNative_TryGetStructMarshalStub", get_structure_stub),
    RUNTIME_CALL("MarshalNative_Prelink", prelink),
    END_OF_CALLS,
};
