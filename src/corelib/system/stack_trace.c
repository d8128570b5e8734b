/* corelib/system/stack_trace.c: the native methods of StackTrace and StackFrame, and MethodBase.GetCurrentMethod.
 *
 * Files and lines are filled in here, and every method token is left zero. That keeps CoreLib from reading the PDB
 * itself, for which it would load and compile much of System.Reflection.Metadata. */
#include "codegen/code.h"
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "gc/immortal.h"
#include "types/core.h"
#include "types/source.h"
#include "vm/thread.h"
#include "vm/trace.h"

#define HELPER "System.Diagnostics.StackFrameHelper"

/* The arrays of StackFrameHelper, each with an element per frame. Those from FRAME_TOKENS need source positions. */
#define HELPER_ARRAYS(X)                                           \
    X(METHODS, "rgMethodHandle")                                   \
    X(NATIVE_OFFSETS, "rgiOffset")                                 \
    X(OFFSETS, "rgiILOffset")                                      \
    X(ENDS_PREVIOUS, "rgiLastFrameFromForeignExceptionStackTrace") \
    X(TOKENS, "rgiMethodToken")                                    \
    X(FILES, "rgFilename")                                         \
    X(LINES, "rgiLineNumber")                                      \
    X(COLUMNS, "rgiColumnNumber")

#define AS_ENUM(name, field) FRAME_##name,
typedef enum { HELPER_ARRAYS(AS_ENUM) FRAME_COLUMN_COUNT } FrameColumn;
#undef AS_ENUM

static Field *column_field(FrameColumn column)
{
#define AS_CASE(name, field) \
    case FRAME_##name: return CORE_CACHED(core_field(HELPER, field));
    switch (column) {
        HELPER_ARRAYS(AS_CASE)
    default: return NULL;
    }
#undef AS_CASE
}

static Object **column_slot(Handle helper, FrameColumn column)
{
    return (Object **)(object_data(handle_get(helper)) + column_field(column)->offset);
}

static void *column_data(Handle helper, FrameColumn column)
{
    return array_data((Array *)*column_slot(helper, column));
}

static bool make_columns(Handle helper, FrameColumn end, size_t frame_count, Error *error)
{
    for (FrameColumn column = 0; column < end; column++) {
        const Type *type = field_type(column_field(column), error);
        Array *array = type ? vector_new(type->element, (int64_t)frame_count, error) : NULL;
        if (!array)
            return false;
        gc_write(column_slot(helper, column), (Object *)array);
    }
    return true;
}

/* A trace keeps no native offsets. The one in the CIL stands in, and also tells call sites apart. */
static void fill_frames(Handle helper, const Trace *trace)
{
    for (size_t i = 0; i < trace->count; i++) {
        const TraceFrame *frame = &trace->items[i];
        ((Method **)column_data(helper, FRAME_METHODS))[i] = frame->method;
        ((uint32_t *)column_data(helper, FRAME_NATIVE_OFFSETS))[i] = frame->offset;
        ((uint32_t *)column_data(helper, FRAME_OFFSETS))[i] = frame->offset;
        ((bool *)column_data(helper, FRAME_ENDS_PREVIOUS))[i] = frame->ends_previous;
    }
    *CORE_FIELD(int32_t, handle_get(helper), HELPER, "iFrameCount") = (int32_t)trace->count;
}

static void fill_positions(Handle helper, const Trace *trace, Error *error)
{
    for (size_t i = 0; i < trace->count && !error_is_set(error); i++) {
        SourcePosition position;
        if (!method_source_position(trace->items[i].method, trace->items[i].offset, &position))
            continue;
        String *file = string_from_utf8(position.file, error);
        vector_set((Array *)*column_slot(helper, FRAME_FILES), i, file);
        ((uint32_t *)column_data(helper, FRAME_LINES))[i] = position.line;
        ((uint32_t *)column_data(helper, FRAME_COLUMNS))[i] = position.column;
    }
}

/* CoreLib makes its symbol reader unless it has one, though with no tokens it never uses it. Any object will do. */
static void forestall_symbol_reader(Error *error)
{
    const Field *reader = CORE_CACHED(core_field(HELPER, "s_stackTraceSymbolsCache"));
    Object **slot = core_static_slot(reader, error);
    if (slot)
        *slot = immortal_type_object(reader->owner);
}

static void get_frames(Handle helper, Bool32 wants_positions, Handle exception)
{
    Error *error = thread_error();
    Trace trace = {0};
    if (handle_get(exception))
        trace_read(*CORE_FIELD(Object *, handle_get(exception), "System.Exception", "_stackTrace"), &trace);
    else
        trace_current_thread(&trace);
    if (make_columns(helper, wants_positions ? FRAME_COLUMN_COUNT : FRAME_TOKENS, trace.count, error))
        fill_frames(helper, &trace);
    if (wants_positions) {
        fill_positions(helper, &trace, error);
        forestall_symbol_reader(error);
    }
    VECTOR_FREE(&trace);
}

static Method *get_method_at_address(const void *address)
{
    const CompiledCode *code = code_find(address);
    return code && code->method->kind == METHOD_DEFINED ? code->method : NULL;
}

/* The caller of the innermost method that asks for its caller. */
static Method *get_current_method(void)
{
    Trace trace = {0};
    trace_current_thread(&trace);
    size_t asker = 0;
    while (asker + 1 < trace.count && !(trace.items[asker].method->attributes & METHOD_ATTRIBUTE_NEEDS_CALLER))
        asker++;
    Method *caller = asker + 1 < trace.count ? trace.items[asker + 1].method : NULL;
    VECTOR_FREE(&trace);
    return caller ? method_typical_definition(caller, thread_error()) : NULL;
}

const InternalCall stack_trace_calls[] = {
    RUNTIME_CALL("StackTrace_GetStackFramesInternal", get_frames),
    RUNTIME_CALL("StackFrame_GetMethodDescFromNativeIP", get_method_at_address),
    RUNTIME_CALL("MethodBase_GetCurrentMethod", get_current_method),
    END_OF_CALLS,
};
