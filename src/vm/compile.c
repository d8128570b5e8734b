#include "vm/compile.h"

#include "base/settings.h"
#include "codegen/backend.h"
#include "gc/control.h"
#include "ir/lower.h"
#include "ir/passes/passes.h"
#include "ir/print.h"
#include "ir/watch.h"
#include "types/assembly.h"
#include "types/names.h"
#include "vm/entry_points.h"
#include "vm/foreign.h"
#include "vm/invoke.h"
#include "vm/method_state.h"
#include "vm/observer.h"
#include "vm/thread.h"
#include "vm/vm.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

static uint64_t log_clock(void)
{
    return settings.log_compiles ? gc_nanoseconds() : 0;
}

/* `what` is the tier, and `outcome` the code, or else the reason why there is none. */
static void log_compile(const Method *method, const char *what, const CompiledCode *code, const char *reason,
                        uint64_t start)
{
    if (!settings.log_compiles)
        return;
    char *name = method_name(method);
    if (code)
        (void)fprintf(stderr, "%s %s: %u bytes in %" PRIu64 " us\n", what, name, code->size,
                      (log_clock() - start) / 1000);
    else
        (void)fprintf(stderr, "%s %s: declined, since %s\n", what, name, reason);
    free(name);
}

static IrFunction *make_ir(Arena *arena, Method *method, Tier tier, const LoopEntry *loop_entry, Error *error)
{
    IrFunction *function = ir_import(arena, method, tier, loop_entry, error);
    if (!function)
        return NULL;
    if (observer.instrument)
        observer.instrument(function);
    ir_inspect(function, "import");
    if (tier == TIER_OPTIMIZED)
        ir_optimize(function);
    ir_lower(function);
    ir_inspect(function, "lowering");
    return function;
}

Code compile_baseline(Method *method, Error *error)
{
    if (state_of(method)->code)
        return method->entry;
    uint64_t start = log_clock();
    Arena arena = {0};
    IrFunction *function = make_ir(&arena, method, TIER_BASELINE, NULL, error);
    const CompiledCode *code = function ? baseline_compile(function) : NULL;
    arena_free(&arena);
    if (!code)
        return NULL;
    code_register(code);
    method_install(code);
    log_compile(method, "baseline", code, NULL, start);
    return method->entry;
}

static const CompiledCode *run_llvm(IrFunction *function, const char **reason)
{
    if (current_thread.is_attached)
        thread_turn_native();
    const CompiledCode *code = optimized_compile(function, reason);
    if (current_thread.is_attached)
        thread_turn_running();
    return code;
}

const CompiledCode *compile_optimized(Method *method, const LoopEntry *loop_entry_or_null)
{
    static _Atomic int64_t attempts;
    int64_t number = ++attempts;
    if (settings.optimize_limit >= 0 && number > settings.optimize_limit)
        return NULL;
    uint64_t start = log_clock();
    Arena arena = {0};
    Error error = {0};
    const char *reason = "it cannot be imported";
    IrFunction *function = make_ir(&arena, method, TIER_OPTIMIZED, loop_entry_or_null, &error);
    const CompiledCode *code = function ? run_llvm(function, &reason) : NULL;
    if (code)
        code_register(code);
    char what[sizeof("optimized loop 9223372036854775807")];
    (void)snprintf(what, sizeof(what), "optimized%s %" PRId64, loop_entry_or_null ? " loop" : "", number);
    log_compile(method, what, code, reason, start);
    error_clear(&error);
    arena_free(&arena);
    return code;
}

/* Sending all of the class library through LLVM would take minutes, so it is tiered even in this mode. */
static bool is_optimized_at_once(Method *method)
{
    return settings.tiering == TIERING_OPTIMIZED && !method->owner->assembly->is_framework &&
           method->kind == METHOD_DEFINED && !(method->implementation & METHOD_IMPLEMENTATION_NO_OPTIMIZATION) &&
           !state_of(method)->code && !is_watched(method);
}

static Code compile_in_chosen_tier(Method *method, Error *error)
{
    Assembly *assembly = method->owner->assembly;
    if (!assembly->is_framework && !module_initialize(assembly, error))
        return NULL;
    if (!foreign_link(method, error))
        return NULL;
    if (!method_has_body(method) && method->kind == METHOD_DEFINED && !vm_host->write_body(method, error))
        return NULL;
    const CompiledCode *code = is_optimized_at_once(method) ? compile_optimized(method, NULL) : NULL;
    if (code)
        method_install(code);
    return compile_baseline(method, error);
}

/* CoreLib reads errno through a method that may not have been called before. */
Code compile_for_call(Method *method, Error *error)
{
    int saved = errno;
    Code code = compile_in_chosen_tier(method, error);
    errno = saved;
    return code;
}
