/* corelib/interop/marshal.c: System.Runtime.InteropServices.Marshal. */
#include "corelib/internal_calls.h"
#include "corelib/support.h"
#include "types/names.h"
#include "types/native_form.h"
#include "vm/callbacks.h"
#include "vm/delegate.h"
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

static const NativeForm *structure_of(Type *type)
{
    Error reason = {0};
    const NativeForm *form = type_is_descriptor(type) ? NULL : native_structure_of(type, &reason);
    error_clear(&reason);
    if (!form) {
        char *name = type_name(type);
        error_set(
            thread_error(), ERROR_ARGUMENT,
            "Type '%s' cannot be marshaled as an unmanaged structure; no meaningful size or offset can be computed.",
            name);
        free(name);
    }
    return form;
}

static uint32_t size_of(uintptr_t handle)
{
    Type *type = type_from_handle(handle);
    if (type == core.void_type)
        return 1;
    if (type->kind == ELEMENT_POINTER || type->kind == ELEMENT_FUNCTION_POINTER)
        return sizeof(void *);
    const NativeForm *form = structure_of(type);
    return form ? form->size : 0;
}

static uint64_t offset_of(const Field *field)
{
    const NativeForm *form = structure_of(field->owner);
    for (uint32_t index = 0; form && index < form->member_count; index++)
        if (form->members[index].field == field)
            return form->members[index].native_offset;
    return 0;
}

static Bool32 has_layout(uintptr_t handle, Bool32 *is_blittable, uint32_t *size)
{
    Type *type = type_from_handle(handle);
    const NativeForm *form =
        type->attributes & TYPE_ATTRIBUTE_LAYOUT_MASK ? native_structure_of(type, thread_error()) : NULL;
    *is_blittable = form && form->is_blittable;
    *size = form ? form->size : 0;
    return form != NULL;
}

static const void *get_function(Handle delegate)
{
    return callback_for_delegate(handle_get(delegate), thread_error());
}

static void get_delegate(const void *function, uintptr_t handle, Handle result)
{
    handle_set(result, callback_delegate(function));
    Type *type = type_from_handle(handle);
    if (handle_get(result))
        return;
    Method *invoke = delegate_invoke_method(type);
    if (!invoke)
        error_set(thread_error(), ERROR_MISSING_METHOD, "Method not found: '%s.Invoke'.", type->name);
    else if (method_signature(invoke, thread_error()))
        handle_set(result, object_new(type, thread_error()));
    if (handle_get(result))
        delegate_bind_native(handle_get(result), function);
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
    RUNTIME_CALL("MarshalNative_HasLayout", has_layout),
    RUNTIME_CALL("MarshalNative_GetFunctionPointerForDelegateInternal", get_function),
    RUNTIME_CALL("MarshalNative_GetDelegateForFunctionPointerInternal", get_delegate),
    RUNTIME_CALL("MarshalNative_Prelink", prelink),
    END_OF_CALLS,
};
