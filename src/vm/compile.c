#include "vm/compile.h"

#include "base/reserve.h"
#include "base/settings.h"
#include "codegen/backend.h"
#include "codegen/store.h"
#include "gc/control.h"
#include "ir/lower.h"
#include "ir/passes/passes.h"
#include "ir/print.h"
#include "ir/stubs.h"
#include "ir/watch.h"
#include "types/assembly.h"
#include "types/names.h"
#include "vm/entry_points.h"
#include "vm/forecast.h"
#include "vm/foreign.h"
#include "vm/invoke.h"
#include "vm/lookahead.h"
#include "vm/method_state.h"
#include "vm/observer.h"
#include "vm/thread.h"
#include "vm/vm.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

/* What the optimising tier leaves to the program. It is several times what it needs for a large method. */
enum { ROOM_TO_OPTIMIZE = 64 << 20 };

static CompileTotals totals;
static __thread CompileTotals thread_totals;

const CompileTotals *compile_totals(bool of_this_thread)
{
    return of_this_thread ? &thread_totals : &totals;
}

static void add_to_totals(CompileTotals *sum, uint32_t cil_bytes, uint64_t nanoseconds)
{
    sum->methods++;
    sum->cil_bytes += cil_bytes;
    sum->nanoseconds += (int64_t)nanoseconds;
}

/* `what` is the tier, and `outcome` the code, or else the reason why there is none. */
static void note_compile(Method *method, const char *what, const CompiledCode *code, const char *reason, uint64_t start)
{
    uint64_t elapsed = gc_nanoseconds() - start;
    if (code) {
        add_to_totals(&totals, ir_code_size(method), elapsed);
        add_to_totals(&thread_totals, ir_code_size(method), elapsed);
    }
    if (!settings.log_compiles)
        return;
    char *name = method_name(method);
    if (code)
        (void)fprintf(stderr, "%s %s: %u bytes in %" PRIu64 " us%s\n", what, name, code->size, elapsed / 1000,
                      code->is_from_cache ? ", from the cache" : "");
    else
        (void)fprintf(stderr, "%s %s: declined, since %s\n", what, name, reason);
    free(name);
}

/* A generous estimate of the memory that compiling it takes, outside LLVM. */
static size_t room_to_compile(Method *method)
{
    enum { BYTES_PER_CIL_BYTE = 256 };
    return (size_t)ir_code_size(method) * BYTES_PER_CIL_BYTE;
}

static IrFunction *make_ir(Arena *arena, Method *method, OptimizingImport *optimizing, Error *error)
{
    IrFunction *function = ir_import(arena, method, optimizing, error);
    if (!function)
        return NULL;
    if (observer.instrument)
        observer.instrument(function);
    ir_inspect(function, "import");
    if (optimizing)
        ir_optimize(function);
    else if (lookahead_is_guessing())
        state_of(method)->forecast = forecast_make(function);
    ir_lower(function);
    ir_inspect(function, "lowering");
    return function;
}

static const CompiledCode *make_baseline(Method *method, const char *what, Error *error)
{
    uint64_t start = gc_nanoseconds();
    Arena arena = {0};
    state_of(method)->is_taken = true;
    IrFunction *function = make_ir(&arena, method, NULL, error);
    const CompiledCode *code = function ? baseline_compile(function) : NULL;
    arena_free(&arena);
    if (code) {
        code_register(code);
        note_compile(method, what, code, NULL, start);
    }
    return code;
}

Code compile_baseline(Method *method, Error *error)
{
    MethodState *state = state_of(method);
    if (state->code)
        return method->entry;
    const CompiledCode *code = state->code_ahead ? state->code_ahead : make_baseline(method, "baseline", error);
    if (!code)
        return NULL;
    method_install(code);
    lookahead_note_first_call(method);
    return method->entry;
}

Code compile_spare_baseline(Method *method, Error *error)
{
    int saved = errno;
    const CompiledCode *code = make_baseline(method, "baseline spare", error);
    errno = saved;
    return code ? code->start : NULL;
}

/* A background thread cannot ask the program for an assembly, and code made without one would throw. */
static const CompiledCode *make_baseline_unaided(Method *method, const char *what)
{
    if (!reserve_can_spare(room_to_compile(method)))
        return NULL;
    Error error = {0};
    uint32_t refusals = loader_refusal_count();
    const CompiledCode *code = make_baseline(method, what, &error);
    error_clear(&error);
    return loader_refusal_count() == refusals ? code : NULL;
}

void compile_ahead(Method *method)
{
    MethodState *state = state_of(method);
    if (!state->is_taken && (method->rva || method->kind == METHOD_STUB))
        state->code_ahead = make_baseline_unaided(method, "baseline ahead");
}

void compile_without_counters(Method *method)
{
    profile_of(method)->is_closed = true;
    const CompiledCode *code = make_baseline_unaided(method, "baseline again");
    if (code)
        method_install(code);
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

static const char *program_name = "";

void compile_name_program(const char *name)
{
    program_name = name;
}

/* Under which the code cache keeps the profiles. Equal names are no fault, since a profile only guides. */
static Text name_of_profiles(const Optimization *optimization)
{
    const LoopEntry *loop = optimization->loop_entry;
    Text name = {0};
    text_format(&name, "profiles of %s %u %d %u", program_name, optimization->method->stable_hash,
                observer.instrument != NULL, settings.disabled_passes);
    if (loop)
        text_format(&name, " at %u %d", loop->extent.test, loop->keeps_memory_in_place);
    return name;
}

static void save_profiles(const Optimization *optimization, const ProfileSnapshot *profiles)
{
    Text name = name_of_profiles(optimization), saved = {0};
    snapshot_save(profiles, &saved);
    if (saved.length)
        store_write(&name, &saved);
    free(saved.bytes);
    free(name.bytes);
}

static void accept(const Optimization *optimization, const ProfileSnapshot *profiles, const CompiledCode *code)
{
    code_register(code);
    VECTOR_EACH (held, &profiles->held)
        if ((*held)->method != optimization->method && optimization->was_inlined)
            optimization->was_inlined((*held)->method);
}

static const CompiledCode *replay(const Optimization *optimization, const Text *saved)
{
    Arena arena = {0};
    Error error = {0};
    OptimizingImport import = {optimization->loop_entry, {.arena = &arena, .replayed = saved}};
    IrFunction *function = make_ir(&arena, optimization->method, &import, &error);
    const CompiledCode *code = function && !import.profiles.is_stale ? optimized_find(function) : NULL;
    if (code)
        accept(optimization, &import.profiles, code);
    snapshot_free(&import.profiles);
    error_clear(&error);
    arena_free(&arena);
    return code;
}

const CompiledCode *compile_recall(const Optimization *optimization)
{
    uint64_t start = gc_nanoseconds();
    Text name = name_of_profiles(optimization), saved = {0};
    bool is_known = settings.optimize_limit < 0 && reserve_can_spare(ROOM_TO_OPTIMIZE) && store_read(&name, &saved);
    const CompiledCode *code = is_known ? replay(optimization, &saved) : NULL;
    if (is_known)
        note_compile(optimization->method, optimization->loop_entry ? "recalled loop" : "recalled", code,
                     "it has changed", start);
    free(saved.bytes);
    free(name.bytes);
    return code;
}

const CompiledCode *compile_optimized(const Optimization *optimization)
{
    static _Atomic int64_t attempts;
    int64_t number = ++attempts;
    if (settings.optimize_limit >= 0 && number > settings.optimize_limit)
        return NULL;
    uint64_t start = gc_nanoseconds();
    Arena arena = {0};
    Error error = {0};
    bool has_room = reserve_can_spare(ROOM_TO_OPTIMIZE + room_to_compile(optimization->method));
    const char *reason = has_room ? "it cannot be imported" : "memory is short";
    OptimizingImport import = {optimization->loop_entry, {.arena = &arena}};
    IrFunction *function = has_room ? make_ir(&arena, optimization->method, &import, &error) : NULL;
    const CompiledCode *code = function ? run_llvm(function, &reason) : NULL;
    if (code)
        accept(optimization, &import.profiles, code);
    if (code && profile_of(optimization->method))
        save_profiles(optimization, &import.profiles);
    char what[sizeof("optimized loop 9223372036854775807")];
    (void)snprintf(what, sizeof(what), "optimized%s %" PRId64, optimization->loop_entry ? " loop" : "", number);
    note_compile(optimization->method, what, code, reason, start);
    snapshot_free(&import.profiles);
    error_clear(&error);
    arena_free(&arena);
    return code;
}

/* Sending all of the class library through LLVM would take minutes, so it is tiered even in this mode. */
static bool is_optimized_at_once(Method *method)
{
    return settings.tiering == TIERING_OPTIMIZED && !method->owner->assembly->is_framework &&
           (method->kind == METHOD_DEFINED || stub_borrows_cil(method)) &&
           !(method->implementation & METHOD_IMPLEMENTATION_NO_OPTIMIZATION) && !state_of(method)->code &&
           !is_watched(method);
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
    if (!state_of(method)->code && !state_of(method)->code_ahead && !reserve_admit(room_to_compile(method), error))
        return NULL;
    const CompiledCode *code =
        is_optimized_at_once(method) ? compile_optimized(&(Optimization){.method = method}) : NULL;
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

static void *run_thread(void *description)
{
    const CompilerThread *thread = description;
    (void)pthread_setname_np(pthread_self(), thread->name);
    thread->work();
    return NULL;
}

void compile_start_thread(const CompilerThread *description)
{
    enum { STACK_SIZE = 64 << 20 };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread;
    (void)pthread_create(&thread, &attributes, run_thread, (void *)description);
    pthread_attr_destroy(&attributes);
}
