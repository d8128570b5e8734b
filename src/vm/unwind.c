#include "vm/unwind.h"

#include "types/cast.h"
#include "types/core.h"
#include "vm/callbacks.h"
#include "vm/exception.h"
#include "vm/machine.h"
#include "vm/observer.h"
#include "vm/trace.h"

typedef enum {
    THROW_ANEW,
    THROW_AGAIN,      /* `rethrow`: the trace already ends with the throwing method. */
    THROW_FROM_C,     /* The trace goes on. */
    THROW_DISPATCHED, /* ExceptionDispatchInfo: the trace goes on after a dividing line. */
} ThrowKind;

static _Atomic uint32_t thrown_count;

uint32_t unwind_thrown_count(void)
{
    return thrown_count;
}

int64_t unwind_enter(Code code, const void *a, void *b, FrameLink *frame_or_null, bool is_outermost)
{
    Entry entry = {current_thread.entry, is_outermost, 0};
    current_thread.entry = &entry;
    int64_t result = machine_enter(&entry, code, a, b, frame_or_null);
    current_thread.entry = entry.previous;
    return result;
}

static int32_t region_of(const StackFrame *frame)
{
    return frame->site ? frame->site->region : IR_NO_REGION;
}

/* The second pass */

static void leave_transition(Object *exception)
{
    const Transition *transition = current_thread.transition;
    current_thread.exception = exception;
    current_thread.transition = transition->previous;
    handle_top = transition->handle_top;
}

/* The innermost region of the frame whose handler must run, or IR_NO_REGION. */
static int32_t find_landing(const StackFrame *frame, UnwindTarget target)
{
    int32_t index = region_of(frame);
    for (; index != IR_NO_REGION; index = frame->code->regions[index].parent) {
        ClauseKind kind = frame->code->regions[index].kind;
        if (kind == CLAUSE_FINALLY || kind == CLAUSE_FAULT ||
            ((uintptr_t)frame->base == target.frame && index == target.region))
            break;
    }
    return index;
}

static _Noreturn void leave_entry(void)
{
    if (!current_thread.entry->stack_pointer)
        callback_abandon();
    machine_leave_entry(current_thread.entry);
}

void unwind_abandon_overflow(void)
{
    Object **scope = handle_top;
    Handle exception = handle_new(exception_from_error(&(Error){.kind = ERROR_STACK_OVERFLOW}));
    if (current_thread.entry->is_outermost)
        vm_host->report_unhandled(handle_get(exception));
    current_thread.exception = handle_get(exception);
    handle_top = scope;
    leave_entry();
}

void unwind_resume(Object *exception, uintptr_t target_frame, int32_t target_region)
{
    UnwindTarget target = {target_frame, target_region, IR_NO_REGION};
    StackFrame frame;
    FRAMES_EACH (frame, &current_thread.transition->link) {
        target.landing = find_landing(&frame, target);
        if (target.landing == IR_NO_REGION)
            continue;
        current_thread.unwind = target;
        bool is_caught = (uintptr_t)frame.base == target.frame && target.landing == target.region;
        leave_transition(is_caught ? exception_as_seen_by(frame.code->method, exception) : exception);
        machine_land(&frame, frame.code->start + frame.site->pad_offset);
    }
    if (current_thread.entry->is_outermost)
        vm_host->exit_unhandled();
    leave_transition(exception);
    leave_entry();
}

/* The first pass */

typedef struct {
    Handle exception;
    Trace trace;
    size_t stored_count; /* How much of the trace the exception holds. */
} Search;

static Object **trace_slot(const Search *search)
{
    return CORE_FIELD(Object *, handle_get(search->exception), "System.Exception", "_stackTrace");
}

static void start_trace(Search *search, ThrowKind kind)
{
    Object **slot = trace_slot(search);
    if (kind == THROW_ANEW) {
        *slot = NULL;
        *CORE_FIELD(Object *, handle_get(search->exception), "System.Exception", "_stackTraceString") = NULL;
    }
    trace_read(*slot, &search->trace);
    search->stored_count = search->trace.count;
    if (kind == THROW_DISPATCHED && search->trace.count)
        search->trace.items[search->trace.count - 1].ends_previous = true;
}

/* Collects. Without memory for it, the exception goes on with the trace that it has. */
static void store_trace(Search *search)
{
    if (search->stored_count == search->trace.count)
        return;
    Object *stored = trace_store(&search->trace);
    if (stored)
        gc_write(trace_slot(search), stored);
    search->stored_count = search->trace.count;
}

/* A loop entry leaves its filters, and the variables that they use, in the baseline frame beneath it. */
static bool passes_filter(Search *search, StackFrame frame, int32_t region)
{
    if (frame.code->is_loop_entry)
        frames_next(&frame);
    Code filter = frame.code->start + frame.code->regions[region].filter_offset;
    store_trace(search);
    current_thread.exception = exception_as_seen_by(frame.code->method, handle_get(search->exception));
    int64_t verdict = unwind_enter(filter, NULL, NULL, frame.base, false);
    current_thread.exception = NULL;
    return verdict != 0 && verdict != MACHINE_LEFT;
}

static int32_t find_catch(Search *search, const StackFrame *frame)
{
    int32_t index = region_of(frame);
    for (; index != IR_NO_REGION; index = frame->code->regions[index].parent) {
        const CodeRegion *region = &frame->code->regions[index];
        Type *type = exception_as_seen_by(frame->code->method, handle_get(search->exception))->type;
        if ((region->kind == CLAUSE_CATCH && type_can_cast(type, region->catch_type)) ||
            (region->kind == CLAUSE_FILTER && passes_filter(search, *frame, index)))
            break;
    }
    return index;
}

/* Gives a target in no frame if nothing in the stretch catches. */
static UnwindTarget find_handler(Search *search, ThrowKind kind)
{
    TraceCursor cursor = {&search->trace, .skips_frame = kind == THROW_AGAIN};
    bool is_awaited = exception_is_awaited;
    StackFrame frame;
    FRAMES_EACH (frame, &current_thread.transition->link) {
        trace_add(&cursor, &frame);
        if (is_awaited) {
            store_trace(search);
            exception_announce(search->exception);
            is_awaited = false;
        }
        int32_t region = find_catch(search, &frame);
        if (region != IR_NO_REGION)
            return (UnwindTarget){.frame = (uintptr_t)frame.base, .region = region};
    }
    return (UnwindTarget){.region = IR_NO_REGION};
}

static _Noreturn void throw_as(ThrowKind kind, Object *exception)
{
    thrown_count++;
    Search search = {.exception = handle_new(exception_wrap(exception))};
    start_trace(&search, kind);
    UnwindTarget target = find_handler(&search, kind);
    store_trace(&search);
    VECTOR_FREE(&search.trace);
    if (observer.thrown)
        observer.thrown(search.exception, target.frame);
    if (!target.frame && current_thread.entry->is_outermost)
        vm_host->report_unhandled(handle_get(search.exception));
    unwind_resume(handle_get(search.exception), target.frame, target.region);
}

void unwind_throw(Object *exception)
{
    ThrowKind kind = current_thread.keeps_trace ? THROW_DISPATCHED : THROW_ANEW;
    current_thread.keeps_trace = false;
    throw_as(kind, exception);
}

void unwind_rethrow(Object *exception)
{
    throw_as(THROW_AGAIN, exception);
}

void unwind_throw_thread_error(void)
{
    throw_as(THROW_FROM_C, exception_from_error(thread_error()));
}
