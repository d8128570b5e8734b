#include "vm/faults.h"

#include "ir/host.h"
#include "vm/machine.h"
#include "vm/trace.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { NULL_AREA_SIZE = 64 << 10, GUARD_AREA_SIZE = 256 << 10 };

static bool is_stack_overflow(const uint8_t *address, const ucontext_t *context)
{
    const uint8_t *low = current_thread.stack_low;
    return current_thread.is_attached && machine_stack_pointer(context) < low + GUARD_AREA_SIZE &&
           address < low + GUARD_AREA_SIZE && address > low - GUARD_AREA_SIZE;
}

static void print_cause(const siginfo_t *signal, const ucontext_t *context, bool is_in_managed_code)
{
    if (signal->si_signo == SIGABRT)
        return;
    if (signal->si_signo == SIGSEGV && is_stack_overflow(signal->si_addr, context))
        (void)fputs("Stack overflow.\n", stderr);
    else if (signal->si_signo == SIGSEGV && is_in_managed_code)
        (void)fputs("Fatal error.\nSystem.AccessViolationException: Attempted to read or write protected memory. This "
                    "is often an indication that other memory is corrupt.\n",
                    stderr);
    else
        (void)fprintf(stderr, "vitro: %s at %p, in %s code\n", strsignal(signal->si_signo), signal->si_addr,
                      is_in_managed_code ? "managed" : "native");
}

/* The process is ending, so this calls more than a signal handler may. */
static _Noreturn void die(const siginfo_t *signal, const ucontext_t *context, FrameLink *interrupted_or_null)
{
    /* Printing the trace can fail in turn, as when near memory has run out. */
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    print_cause(signal, context, interrupted_or_null);
    Trace trace = {0};
    if (interrupted_or_null)
        trace_add_stretch(&trace, interrupted_or_null);
    trace_current_thread(&trace);
    trace_print(&trace);
    abort();
}

static void handle_fault(int number, siginfo_t *signal, void *context)
{
    FrameLink interrupted = machine_interrupted_call(context);
    const CompiledCode *code = code_find(interrupted.return_address - 1);
    /* The kernel gives no address for one that is not canonical. */
    bool is_near_null =
        number == SIGSEGV && signal->si_code == SEGV_MAPERR && (uintptr_t)signal->si_addr < NULL_AREA_SIZE;
    if (!code || !is_near_null)
        die(signal, context, code ? &interrupted : NULL);
    Code handler = code_null_handler(code, interrupted.return_address - 1);
    if (handler)
        machine_resume_at(context, handler);
    else
        machine_redirect(context, ir_host.helpers[HELPER_THROW_NULL_REFERENCE]);
}

void faults_start(void)
{
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t index = 0; index < COUNT_OF(numbers); index++)
        sigaction(numbers[index], &action, NULL);
    /* The class library expects EPIPE instead. */
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    /* A cache entry or a report that passes `ulimit -f` must not end the program. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}
