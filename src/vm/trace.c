#include "vm/trace.h"

#include "ir/async.h"
#include "types/core.h"
#include "types/names.h"
#include "types/source.h"

#include <stdio.h>
#include <string.h>

/* A fault has no site. The nearest one before it most often belongs to the same statement. */
static IrOrigin origin_near(const StackFrame *frame)
{
    const CompiledCode *code = frame->code;
    IrOrigin origin = {0};
    for (uint32_t index = 0; index < code->site_count; index++)
        if (index == 0 || code->start + code->sites[index].return_offset < frame->address)
            origin = code->sites[index].origin;
    while (origin.frame && origin.frame->caller)
        origin = (IrOrigin){origin.frame->caller, origin.frame->caller_offset};
    return origin;
}

static void add_method(Trace *trace, Method *method, uint32_t offset)
{
    if (method->kind == METHOD_DEFINED)
        VECTOR_PUSH(trace, (TraceFrame){method, offset, false});
}

void trace_add(TraceCursor *cursor, const StackFrame *frame)
{
    bool is_skipped = cursor->skips_frame || cursor->skips_taken_over;
    cursor->skips_frame = false;
    cursor->skips_taken_over = frame->code->is_loop_entry;
    if (is_skipped)
        return;
    IrOrigin origin = frame->site ? frame->site->origin : origin_near(frame);
    if (!origin.frame)
        add_method(cursor->trace, async_shown(frame->code->method), 0);
    for (; origin.frame; origin = (IrOrigin){origin.frame->caller, origin.frame->caller_offset})
        add_method(cursor->trace, origin.frame->method, origin.offset);
}

void trace_add_stretch(Trace *trace, FrameLink *callee)
{
    TraceCursor cursor = {.trace = trace};
    StackFrame frame;
    FRAMES_EACH (frame, callee)
        trace_add(&cursor, &frame);
}

void trace_current_thread(Trace *trace)
{
    for (Transition *transition = current_thread.transition; transition; transition = transition->previous)
        trace_add_stretch(trace, &transition->link);
}

void trace_read(const Object *stack_trace_or_null, Trace *trace)
{
    const Array *bytes = (const Array *)stack_trace_or_null;
    for (size_t index = 0; bytes && index < bytes->length / sizeof(TraceFrame); index++)
        VECTOR_PUSH(trace, ((const TraceFrame *)array_data(bytes))[index]);
}

Object *trace_store(const Trace *trace)
{
    Error error = {0};
    Type *type = CORE_CACHED(type_vector_of(core.int8));
    size_t size = trace->count * sizeof(TraceFrame);
    Array *bytes = type_load(type, &error) ? gc_new_vector(type, (int64_t)size, &error) : NULL;
    error_clear(&error);
    if (bytes)
        memcpy(array_data(bytes), trace->items, size);
    return (Object *)bytes;
}

static void print_frames(const TraceFrame *frames, size_t count)
{
    for (const TraceFrame *frame = frames; frame < frames + count; frame++) {
        Text line = {0};
        char *name = method_name(frame->method);
        text_append_printable(&line, name);
        SourcePosition position;
        if (method_source_position(frame->method, frame->offset, &position)) {
            text_append(&line, " in ");
            text_append_printable(&line, position.file);
            text_format(&line, ":line %u", position.line);
        }
        (void)fprintf(stderr, "   at %s\n", line.bytes);
        free(name);
        free(line.bytes);
    }
}

/* How often the first `period` methods come in a row. */
static size_t count_repeats(const TraceFrame *frames, size_t count, size_t period)
{
    size_t end = period;
    while (end < count && frames[end].method == frames[end - period].method)
        end++;
    return end / period;
}

void trace_print(const Trace *trace)
{
    enum { LONGEST_PERIOD = 32, LEAST_REPEATS = 4, MOST_LINES = 500 };
    static const char rule[] = "--------------------------------\n";
    size_t index = 0;
    for (size_t lines = 0; index < trace->count && lines < MOST_LINES; lines++) {
        const TraceFrame *frames = &trace->items[index];
        size_t period = 0, repeats = 0;
        while (repeats < LEAST_REPEATS && ++period <= LONGEST_PERIOD)
            repeats = count_repeats(frames, trace->count - index, period);
        if (repeats < LEAST_REPEATS) {
            print_frames(frames, 1);
            index++;
            continue;
        }
        (void)fprintf(stderr, "Repeated %zu times:\n%s", repeats, rule);
        print_frames(frames, period);
        (void)fputs(rule, stderr);
        index += period * repeats;
    }
    if (index < trace->count)
        (void)fprintf(stderr, "   and %zu more\n", trace->count - index);
}
