/* corelib/system/environment.c: System.Environment, and what RuntimeHelpers and X86Base ask about the thread's
 * surroundings. */
#include "corelib/internal_calls.h"
#include "corelib/support.h"
#include "types/core.h"
#include "types/names.h"
#include "vm/observer.h"
#include "vm/processor.h"
#include "vm/shutdown.h"
#include "vm/thread.h"
#include "vm/trace.h"

#include <signal.h>
#include <stdio.h>

static int32_t get_exit_code(void)
{
    return shutdown_exit_code;
}

static void set_exit_code(int32_t code)
{
    shutdown_exit_code = code;
}

static void exit_with(int32_t code)
{
    shutdown_exit_code = code;
    shutdown_exit();
}

/* Takes the text. */
static void print_line(const char *prefix, char *text)
{
    if (text)
        fprintf(stderr, "%s%s\n", prefix, text);
    free(text);
}

static void print_current_trace(void)
{
    Trace trace = {0};
    trace_current_thread(&trace);
    VECTOR_EACH (frame, &trace)
        print_line("   at ", method_name(frame->method));
    VECTOR_FREE(&trace);
}

static void print_exception(Handle exception)
{
    char *text;
    exception_ask(exception, core_method("System.Object", "ToString", 0), &text);
    print_line("", text);
}

/* Debug.Assert and its kin give a `source`, such as "Assertion failed.". */
static void fail_fast(void *mark, const uint16_t *message, Handle exception, const uint16_t *source)
{
    (void)mark;
    fputs("Process terminated.\n", stderr);
    print_line("", text_from_terminated_utf16(source));
    print_line("", text_from_terminated_utf16(message));
    print_current_trace();
    if (handle_get(exception))
        print_exception(exception);
    observer_end(ENDING_UNHANDLED, SIGABRT);
    signal(SIGABRT, SIG_DFL);
    abort();
}

/* CoreCLR's margin, and the compiler's: a method's first call compiles it on this stack. */
static bool has_stack_room(void)
{
    enum { MARGIN = (128 + 64) << 10 };
    return (uint8_t *)__builtin_frame_address(0) - current_thread.stack_low >= MARGIN;
}

const InternalCall environment_calls[] = {
    LEAF_CALL("System.Environment::get_ExitCode", get_exit_code),
    LEAF_CALL("System.Environment::set_ExitCode", set_exit_code),
    NATIVE_CALL("Environment_GetProcessorCount", processor_count),
    RUNTIME_CALL("Environment_Exit", exit_with),
    RUNTIME_CALL("Environment_FailFast", fail_fast),
    LEAF_CALL("System.Runtime.CompilerServices.RuntimeHelpers::TryEnsureSufficientExecutionStack", has_stack_room),
    LEAF_CALL("X86Base_CpuId", processor_identify),
    END_OF_CALLS,
};
