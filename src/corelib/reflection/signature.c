/* corelib/reflection/signature.c: the native methods of System.Signature. An offset counts bytes from a signature's
 * start. */
#include "base/vector.h"
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "gc/immortal.h"
#include "types/assembly.h"
#include "types/core.h"
#include "types/resolve.h"
#include "vm/thread.h"

#define SIGNATURE_MEMBER(T, object, name) CORE_FIELD(T, object, "System.Signature", name)

/* System.Reflection.CallingConventions. Its other two flags are those of a signature's first byte. */
enum { CONVENTION_STANDARD = 1, CONVENTION_VARARG = 2 };

enum { NO_OFFSET = -1, BAD_IMAGE_RESULT = (int32_t)0x8007000B };

static Scope scope_of_signature(const Object *self)
{
    const Method *method = *SIGNATURE_MEMBER(Method *, self, "_pMethod");
    if (method)
        return scope_of_member(method);
    return scope_of_type(type_of_type_object(*SIGNATURE_MEMBER(Object *, self, "_declaringType")));
}

static bool set_result_type(Handle self, Type *type, Error *error)
{
    Object *object = type ? type_object(type, error) : NULL;
    gc_write(SIGNATURE_MEMBER(Object *, handle_get(self), "_returnTypeORfieldType"), object);
    return object;
}

static void set_method_types(Handle self, const Signature *signature, Error *error)
{
    if (!signature || !set_result_type(self, signature->result, error))
        return;
    Array *parameters = runtime_type_array_new(signature->parameters, error);
    gc_write(SIGNATURE_MEMBER(Object *, handle_get(self), "_arguments"), (Object *)parameters);
    *SIGNATURE_MEMBER(uint32_t, handle_get(self), "_managedCallingConventionAndArgIteratorFlags") =
        (signature->convention == SIGNATURE_VARARG ? CONVENTION_VARARG : CONVENTION_STANDARD) |
        (signature->has_this ? SIGNATURE_HAS_THIS : 0);
}

/* Of a property, or of a literal field. */
static void set_types_from_blob(Handle self, Blob blob, Error *error)
{
    Scope scope = scope_of_signature(handle_get(self));
    Cursor cursor = cursor_of(blob);
    if (cursor_u8(&cursor) == SIGNATURE_FIELD) {
        set_result_type(self, resolve_type_at(&scope, &cursor, error), error);
        return;
    }
    Arena arena = {0};
    set_method_types(self, resolve_signature(&scope, blob, &arena, error), error);
    arena_free(&arena);
}

static void initialize(Handle self, const uint8_t *bytes, int32_t size, Field *field, Method *method)
{
    Error *error = thread_error();
    Blob blob = {bytes, (size_t)size};
    if (method) {
        blob = image_blob(method->owner->assembly->image, method->token, METHOD_DEF_SIGNATURE);
        if (!method_is_dynamic(method)) /* CoreLib has set the types of that. */
            set_method_types(self, method_signature(method, error), error);
    } else if (field) {
        blob = image_blob(field->owner->assembly->image, field->token, FIELD_SIGNATURE);
        set_result_type(self, field_type(field, error), error);
    } else {
        set_types_from_blob(self, blob, error);
    }
    *SIGNATURE_MEMBER(const uint8_t *, handle_get(self), "_sig") = blob.bytes;
    *SIGNATURE_MEMBER(int32_t, handle_get(self), "_csig") = (int32_t)blob.size;
    *SIGNATURE_MEMBER(Method *, handle_get(self), "_pMethod") = method;
}

/* A type variable equals the other owner's of the same index, so both are read in terms of the same variables. */
static Bool32 are_equal(const uint8_t *left_bytes, int32_t left_size, uintptr_t left_owner, const uint8_t *right_bytes,
                        int32_t right_size, uintptr_t right_owner)
{
    Scope left_scope = scope_of_type(type_from_handle(left_owner)->definition);
    Scope right_scope = scope_of_type(type_from_handle(right_owner)->definition);
    if (left_scope.type_arguments.count < right_scope.type_arguments.count)
        left_scope.type_arguments = right_scope.type_arguments;
    right_scope.type_arguments = left_scope.type_arguments;

    Arena arena = {0};
    Error *error = thread_error();
    const Signature *left = resolve_signature(&left_scope, (Blob){left_bytes, (size_t)left_size}, &arena, error);
    const Signature *right = resolve_signature(&right_scope, (Blob){right_bytes, (size_t)right_size}, &arena, error);
    bool equal = left && right && left->has_this == right->has_this && left->result == right->result &&
                 signature_has_parameters(left, right->parameters);
    arena_free(&arena);
    return equal;
}

static int32_t offset_after_types(Cursor *cursor, const uint8_t *start, int32_t skipped)
{
    for (int32_t i = 0; i < skipped && !cursor->failed; i++)
        signature_skip_type(cursor);
    return cursor->failed ? BAD_IMAGE_RESULT : (int32_t)(cursor->next - start);
}

/* Index 0 is the result. The methods of arrays have no encoded signature, and so no modifiers. */
static int32_t get_parameter_offset(const uint8_t *bytes, int32_t size, int32_t index)
{
    if (size == 0)
        return 0;
    Cursor cursor = cursor_of((Blob){bytes, (size_t)size});
    if (cursor_peek(&cursor) == SIGNATURE_FIELD)
        cursor_u8(&cursor);
    else
        signature_read_header(&cursor);
    return offset_after_types(&cursor, bytes, index);
}

static Cursor cursor_at_type(const uint8_t *bytes, int32_t size, int32_t offset)
{
    Cursor cursor = cursor_at((Blob){bytes, (size_t)size}, (size_t)offset);
    signature_skip_modifiers(&cursor);
    return cursor;
}

/* Of an element type, a type argument, or a function pointer's result or parameter. */
static int32_t get_type_parameter_offset(const uint8_t *bytes, int32_t size, int32_t offset, int32_t index)
{
    Cursor cursor = cursor_at_type(bytes, size, offset);
    switch (cursor_u8(&cursor)) {
    case ELEMENT_FUNCTION_POINTER: signature_read_header(&cursor); break;
    case ELEMENT_INSTANTIATION:
        signature_skip_type(&cursor);
        cursor_compressed(&cursor);
        break;
    case ELEMENT_ARRAY:
    case ELEMENT_VECTOR:
    case ELEMENT_BYREF:
    case ELEMENT_POINTER: break;
    default: return NO_OFFSET;
    }
    return offset_after_types(&cursor, bytes, index);
}

static int32_t get_function_pointer_convention(const uint8_t *bytes, int32_t size, int32_t offset)
{
    Cursor cursor = cursor_at_type(bytes, size, offset);
    return cursor_u8(&cursor) == ELEMENT_FUNCTION_POINTER ? cursor_u8(&cursor) & SIGNATURE_KIND_MASK
                                                          : SIGNATURE_MANAGED;
}

static void reverse(Type **types, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        Type *first = types[i];
        types[i] = types[count - 1 - i];
        types[count - 1 - i] = first;
    }
}

/* Reflection lists the innermost modifier first. */
static void get_custom_modifiers(Handle self, int32_t offset, Bool32 wants_required, Handle result)
{
    Error *error = thread_error();
    const Object *object = handle_get(self);
    Scope scope = scope_of_signature(object);
    Blob blob = {*SIGNATURE_MEMBER(const uint8_t *, object, "_sig"), *SIGNATURE_MEMBER(uint32_t, object, "_csig")};
    Cursor cursor = cursor_at(blob, (size_t)offset);
    VECTOR(Type *) modifiers = {0};
    bool is_required = false;
    for (Token token; (token = signature_read_modifier(&cursor, &is_required));) {
        if (is_required == (wants_required != 0))
            VECTOR_PUSH(&modifiers, resolve_type(&scope, token, error));
    }
    reverse(modifiers.items, modifiers.count);
    if (!error_is_set(error))
        handle_set(result, type_array_new((TypeList){modifiers.items, (uint32_t)modifiers.count}, error));
    VECTOR_FREE(&modifiers);
}

const InternalCall signature_calls[] = {
    RUNTIME_CALL("Signature_Init", initialize),
    RUNTIME_CALL("Signature_AreEqual", are_equal),
    LEAF_CALL("System.Signature::GetParameterOffsetInternal", get_parameter_offset),
    LEAF_CALL("System.Signature::GetTypeParameterOffsetInternal", get_type_parameter_offset),
    LEAF_CALL("System.Signature::GetCallingConventionFromFunctionPointerAtOffsetInternal",
              get_function_pointer_convention),
    RUNTIME_CALL("Signature_GetCustomModifiersAtOffset", get_custom_modifiers),
    END_OF_CALLS,
};
