#include "vm/helpers.h"

#include "gc/statics.h"
#include "ir/profile.h"
#include "ir/stubs.h"
#include "types/cast.h"
#include "types/core.h"
#include "vm/cache_choice.h"
#include "vm/delegate.h"
#include "vm/dynamic_interfaces.h"
#include "vm/entry_points.h"
#include "vm/exception.h"
#include "vm/invoke.h"
#include "vm/machine.h"
#include "vm/processor.h"
#include "vm/tiering.h"
#include "vm/unwind.h"
#include "vm/vtables.h"

#include <math.h>
#include <string.h>

/* Allocation */

static Object *helper_new_object(Type *type)
{
    return gc_new_object_for_code(type, thread_error());
}

static Object *helper_new_instance(Type *type)
{
    return gc_new_object(type, thread_error());
}

static void *helper_new_vector(Type *type, int64_t length)
{
    return gc_new_vector_for_code(type, length, thread_error());
}

/* A vector's constructor with several lengths makes a vector of vectors (ECMA-335 II.14.2). */
static Array *new_jagged(Type *type, int32_t count, const int32_t *lengths)
{
    Handle outer = handle_new(type_load(type, thread_error()) ? gc_new_vector(type, lengths[0], thread_error()) : NULL);
    for (int32_t index = 0; count > 1 && index < lengths[0] && !error_is_set(thread_error()); index++) {
        Array *inner = new_jagged(type->element, count - 1, lengths + 1);
        gc_write((Object **)array_data(handle_get(outer)) + index, (Object *)inner);
    }
    handle_top = outer.slot;
    return handle_get(outer);
}

/* With twice as many numbers as dimensions, each lower bound comes before its length. */
static Array *helper_new_array(Type *type, int32_t count, const int32_t *bounds)
{
    enum { MOST_DIMENSIONS = 32 };
    if (type->kind == ELEMENT_VECTOR)
        return new_jagged(type, count, bounds);
    if (count == type->rank)
        return gc_new_array(type, bounds, NULL, thread_error());
    int32_t lengths[MOST_DIMENSIONS], lower_bounds[MOST_DIMENSIONS];
    for (size_t dimension = 0; dimension < type->rank; dimension++) {
        lower_bounds[dimension] = bounds[2 * dimension];
        lengths[dimension] = bounds[2 * dimension + 1];
    }
    return gc_new_array(type, lengths, lower_bounds, thread_error());
}

/* Types and dispatch */

static void helper_initialize_class(Type *type)
{
    class_initialize(type, thread_error());
}

static int32_t helper_is_instance(Type *source, Type *target)
{
    _Atomic uint32_t *entries[CACHE_CHOICES];
    for (uint32_t choice = 0; choice < CACHE_CHOICES; choice++) {
        entries[choice] = &source->cast_cache[cast_cache_index(target, choice)];
        uint32_t cached = atomic_load_explicit(entries[choice], memory_order_relaxed);
        if ((cached & ~(uint32_t)CAST_FAILS) == near_address(target))
            return !(cached & CAST_FAILS);
    }
    bool fits = type_can_cast(source, target);
    CACHE_EACH_CHOSEN (choice, cache_choose(*entries[0], *entries[1]))
        atomic_store_explicit(entries[choice], near_address(target) + (fits ? 0 : CAST_FAILS), memory_order_relaxed);
    return fits;
}

static void helper_check_unbox(const Type *boxed, const Type *target)
{
    if (!type_can_unbox(boxed, target))
        exception_set_invalid_cast(thread_error(), boxed, target);
}

static int32_t helper_cast_dynamically(Object *object, Type *target, int32_t must_fit)
{
    Handle held = handle_new(object);
    bool fits = dynamic_interface_is_implemented(held, target, must_fit, thread_error());
    handle_top = held.slot;
    return fits;
}

static Code helper_virtual_address(Object *receiver, Method *declared)
{
    Type *type = receiver->type;
    Handle held = handle_new(receiver);
    Method *method = dynamic_interface_dispatch(held, declared, thread_error());
    handle_top = held.slot;
    Code address = method ? method_boxed_address(method) : NULL;
    if (address && type_can_cast(type, declared->owner)) /* Otherwise it was the object's own choice. */
        vtable_remember_address(type, declared, address);
    return address;
}

/* Only a failure is looked at twice. */
static Code helper_resolve_interface(Object *receiver, Method *declared)
{
    Handle held = handle_new(receiver);
    Code code = vtable_resolve(receiver->type, declared, thread_error());
    receiver = handle_get(held);
    handle_top = held.slot;
    if (thread_error()->kind != ERROR_ENTRY_POINT_NOT_FOUND)
        return code;
    error_clear(thread_error());
    return helper_virtual_address(receiver, declared);
}

static void helper_construct_delegate(Object *delegate, Object *target, Code address)
{
    delegate_construct(delegate, target, address, thread_error());
}

/* Tail calls */

static void *helper_tail_area(void)
{
    if (!current_thread.tail_area)
        current_thread.tail_area = memory_allocate(TAIL_AREA_SIZE);
    return current_thread.tail_area;
}

static int32_t helper_defer_tail_call(const FrameLink *frame, const Method *stub)
{
    const CompiledCode *code = code_find(frame->return_address - 1);
    const Stub *caller = code ? stub_of(code->method) : NULL;
    if (!caller || caller->kind != STUB_TAIL_CALL)
        return false;
    current_thread.deferred_call = stub->entry;
    return true;
}

/* Tiers */

static Code helper_loop_is_hot(LoopCounter *loop, int32_t shares_variables)
{
    StackFrame frame;
    CHECK(frames_start(&current_thread.transition->link, &frame), "a helper was not called by managed code");
    return tiering_loop_is_hot(&frame, loop, shares_variables);
}

/* Exceptions. The stub throws the error that a helper sets. */

static void helper_throw(Object *exception)
{
    if (exception)
        unwind_throw(exception);
    error_set_default(thread_error(), ERROR_NULL_REFERENCE);
}

static void helper_throw_error(const Error *error)
{
    error_copy(thread_error(), error);
}

static void helper_throw_invalid_cast(const Type *source, const Type *target)
{
    exception_set_invalid_cast(thread_error(), source, target);
}

static void helper_throw_null_target(void)
{
    delegate_refuse_null_target(thread_error());
}

#define THROWER(name, kind)                      \
    static void helper_throw_##name(void)        \
    {                                            \
        error_set_default(thread_error(), kind); \
    }
THROWER(null_reference, ERROR_NULL_REFERENCE)
THROWER(out_of_range, ERROR_INDEX_OUT_OF_RANGE)
THROWER(overflow, ERROR_OVERFLOW)
THROWER(divide_by_zero, ERROR_DIVIDE_BY_ZERO)
THROWER(wrong_type, ERROR_INVALID_CAST)
THROWER(type_mismatch, ERROR_ARRAY_TYPE_MISMATCH)
#undef THROWER

static uint64_t helper_divide_wide(uint64_t lower, uint64_t upper, uint64_t divisor)
{
    return (uint64_t)(((unsigned __int128)upper << 64 | lower) / divisor);
}

/* The halves and the divisor, which is not 0, have been extended from `bits`. */
static int64_t helper_divide_wide_signed(uint64_t lower, int64_t upper, int64_t divisor, int32_t bits)
{
    unsigned __int128 dividend = (unsigned __int128)upper << bits | lower;
    __int128 quotient = divisor == -1 ? (__int128)-dividend : (__int128)dividend / divisor;
    if (quotient >> (bits - 1) != 0 && quotient >> (bits - 1) != -1)
        error_set_default(thread_error(), ERROR_OVERFLOW);
    return (int64_t)quotient;
}

/* These are other parts' functions as they are. */
#define helper_poll safepoint_block
#define helper_thread_statics thread_statics_of
#define helper_copy_bytes memmove
#define helper_fill_bytes memset
#define helper_remainder_f32 fmodf
#define helper_remainder_f64 fmod
#define helper_pause processor_relax
#define helper_count_receiver profile_count_receiver
#define helper_rethrow unwind_rethrow
#define helper_resume_unwinding unwind_resume

void helpers_start(void)
{
#define HELPER_AS_STUB(name, function, flags) \
    ir_host.helpers[HELPER_##name] =          \
        machine_foreign_stub((const void *)helper_##function, (flags) & HELPER_LEAF ? CALL_LEAF : CALL_RUNTIME, 0);
    IR_HELPERS(HELPER_AS_STUB)
#undef HELPER_AS_STUB
}
