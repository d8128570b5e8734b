#include "vm/faults.h"

#include "base/container.h"
#include "base/reserve.h"
#include "gc/handle.h"
#include "ir/host.h"
#include "vm/machine.h"
#include "vm/observer.h"
#include "vm/trace.h"
#include "vm/unwind.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { NULL_AREA_SIZE = 64 << 10, GUARD_AREA_SIZE = 256 << 10 };

static const char overflow_message[] = "Stack overflow.\n";
static struct sigaction host_actions[SIGSEGV + 1];

static bool is_stack_overflow(const uint8_t *address, const ucontext_t *context)
{
    const uint8_t *low = current_thread.stack_low;
    return current_thread.is_attached && machine_stack_pointer(context) < low + GUARD_AREA_SIZE &&
           address < low + GUARD_AREA_SIZE && address > low - GUARD_AREA_SIZE;
}

/* The main thread's stack is mapped as it is used, which fails once the address space has run out. */
static bool is_refused_stack(const siginfo_t *signal)
{
    const uint8_t *address = signal->si_addr;
    return signal->si_signo == SIGSEGV && signal->si_code == SEGV_MAPERR && current_thread.is_attached &&
           address >= current_thread.stack_low + GUARD_AREA_SIZE && address < current_thread.stack_high &&
           address_space_limit() != SIZE_MAX;
}

static void print_cause(const siginfo_t *signal, const ucontext_t *context, bool is_in_managed_code)
{
    if (signal->si_signo == SIGABRT)
        return;
    if (signal->si_signo == SIGSEGV && is_stack_overflow(signal->si_addr, context))
        (void)fputs(overflow_message, stderr);
    else if (signal->si_signo == SIGSEGV && is_in_managed_code)
        (void)fputs("Fatal error.\nSystem.AccessViolationException: Attempted to read or write protected memory. This "
                    "is often an indication that other memory is corrupt.\n",
                    stderr);
    else
        (void)fprintf(stderr, "vitro: %s at %p, in %s code\n", strsignal(signal->si_signo), signal->si_addr,
                      is_in_managed_code ? "managed" : "native");
}

/* The process is ending, so this calls more than a signal handler may. */
static void print_trace(FrameLink *interrupted_or_null)
{
    /* Printing the trace can fail in turn, as when near memory has run out. */
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    Trace trace = {0};
    if (interrupted_or_null)
        trace_add_stretch(&trace, interrupted_or_null);
    trace_current_thread(&trace);
    trace_print(&trace);
}

static _Noreturn void die(const siginfo_t *signal, const ucontext_t *context, FrameLink *interrupted_or_null)
{
    print_cause(signal, context, interrupted_or_null);
    print_trace(interrupted_or_null);
    abort();
}

/* Follows frame pointers out of a stub or a leaf call. One that has made no frame yet hides its caller. */
static FrameLink *innermost_managed_call(FrameLink *link)
{
    uintptr_t floor = (uintptr_t)current_thread.stack_low;
    while (!code_find(link->return_address - 1) && (uintptr_t)link->caller > floor &&
           (uintptr_t)link->caller < (uintptr_t)current_thread.entry) {
        link = link->caller;
        floor = (uintptr_t)link;
    }
    return link;
}

/* Of several threads that overflow at once, the first speaks. */
void faults_end_by_overflow(FrameLink *interrupted)
{
    static atomic_bool has_begun;
    if (atomic_exchange(&has_begun, true))
        thread_wait_for_end();
    (void)fputs(overflow_message, stderr);
    print_trace(innermost_managed_call(interrupted));
    observer_abort();
}

/* Does what would have happened without the runtime. */
static void pass_to_host(int number, siginfo_t *signal, void *context)
{
    const struct sigaction *action = &host_actions[number];
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) {
        sigaction(number, action, NULL);
        if (signal->si_code <= 0) /* It was sent, so it will not come again by itself. */
            (void)raise(number);
    } else if (action->sa_flags & SA_SIGINFO) {
        action->sa_sigaction(number, signal, context);
    } else {
        action->sa_handler(number);
    }
}

static void throw_null_reference(const CompiledCode *code, Code instruction, ucontext_t *context)
{
    Code handler = code_null_handler(code, instruction);
    if (handler)
        machine_resume_at(context, handler);
    else
        machine_redirect(context, ir_host.helpers[HELPER_THROW_NULL_REFERENCE]);
}

/* In a stub, or in a C function that compiled code calls without one. Neither holds a lock. */
static bool is_beneath_managed_code(void)
{
    const Thread *thread = &current_thread;
    return thread->mode == THREAD_RUNNING && thread->entry &&
           (!thread->transition || (uintptr_t)thread->transition > (uintptr_t)thread->entry);
}

/* The Transition lies in the red zone, which the kernel has skipped and a function that polls leaves unused, so the
 * stack looks as it does after a call. The registers lie further up the handler's stack. */
static void stop_at_poll(ucontext_t *context)
{
    _Static_assert(sizeof(Transition) <= MACHINE_RED_ZONE_SIZE, "the signal's frame may lie just below");
    int saved = errno;
    Thread *thread = &current_thread;
    Transition *transition = (Transition *)machine_stack_pointer(context) - 1;
    *transition = (Transition){thread->transition, handle_top, .link = machine_interrupted_call(context)};
    PinnedFrames registers = {thread->pinned, machine_end_of_registers(context)};
    thread->transition = transition;
    thread->pinned = &registers;
    safepoint_block();
    thread->pinned = registers.previous;
    thread->transition = transition->previous;
    errno = saved;
}

static void handle_fault(int number, siginfo_t *signal, void *context)
{
    FrameLink interrupted = machine_interrupted_call(context);
    const CompiledCode *code = code_find(interrupted.return_address - 1);
    /* The kernel gives no address for one that is not canonical. */
    bool is_near_null =
        number == SIGSEGV && signal->si_code == SEGV_MAPERR && (uintptr_t)signal->si_addr < NULL_AREA_SIZE;
    bool is_managed_overflow =
        (code || is_beneath_managed_code()) && number == SIGSEGV && is_stack_overflow(signal->si_addr, context);
    if (code && number == SIGSEGV && signal->si_addr == poll_page)
        stop_at_poll(context);
    else if (code && is_near_null)
        throw_null_reference(code, interrupted.return_address - 1, context);
    else if (is_refused_stack(signal))
        reserve_draw("the main thread's stack");
    else if (is_managed_overflow && vm_host->is_guest)
        machine_redirect_above(context, current_thread.entry, (Code)unwind_abandon_overflow);
    else if (is_managed_overflow)
        faults_end_by_overflow(&interrupted);
    else if (!code && vm_host->is_guest)
        pass_to_host(number, signal, context);
    else
        die(signal, context, code ? &interrupted : NULL);
}

static void ignore_unless_handled(int number)
{
    struct sigaction inherited;
    sigaction(number, NULL, &inherited);
    if (inherited.sa_handler == SIG_DFL)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

void faults_start(void)
{
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t index = 0; index < COUNT_OF(numbers); index++)
        sigaction(numbers[index], &action, &host_actions[numbers[index]]);
    /* The class library expects EPIPE instead. */
    ignore_unless_handled(SIGPIPE);
    /* A cache entry or a report that passes `ulimit -f` must not end the program. */
    ignore_unless_handled(SIGXFSZ);
}
