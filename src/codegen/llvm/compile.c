/* LLVM's part of the optimising back end: translate, optimise and emit. */
#include "codegen/llvm/object.h"

#include "base/check.h"
#include "base/reserve.h"
#include "base/settings.h"
#include "codegen/llvm/translator.h"
#include "ir/passes/graph.h"
#include "ir/print.h"
#include "types/names.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

static const char triple[] = "x86_64-pc-linux-gnu";

enum { ERRATUM_OPTIONS = 2 };

static const char *const options[] = {
    "vitro",
    /* Pushing arguments would move the stack pointer between calls, and a pad could not restore it (C2). */
    "-no-x86-call-frame-opt",
    /* Stores through different pointers stay in order, so another thread never finds an object before its contents. */
    "-combiner-global-alias-analysis=false",
    "-enable-aa-sched-mi=false",
    "-enable-implicit-null-checks",
    /* What is left over after the vector loop runs one by one, and most loops are short. */
    "-force-target-max-vector-interleave=2",
    "-unswitch-threshold=150",
    /* For the functions of lay_out_for_dispatch() alone. Others gain nothing. */
    "-enable-ext-tsp-block-placement",
    "-ext-tsp-apply-without-profile=false",
    /* These take a tenth of the time, for nothing that a processor does not do itself. */
    "-disable-post-ra",
    "-disable-x86-domain-reassignment",
    /* The last ERRATUM_OPTIONS, which most processors go without. A prefix pads more cheaply than a `nop`. */
    "-x86-branches-within-32B-boundaries",
    "-x86-pad-max-prefix-size=5",
};

/* No inliner, since the importer has inlined. A bare `instcombine` aborts where one round reaches no fixed point. */
#define COMBINE "instcombine<no-verify-fixpoint>"
/* An object in the frame can be split only once the tests of its type have folded. */
static const char splitting_pipeline[] = "function(sroa,early-cse<memssa>,simplifycfg,sroa)";
#define SIMPLIFY COMBINE ",jump-threading,correlated-propagation,simplifycfg,"
static const char straight_pipeline[] =
    "function(" SIMPLIFY "constraint-elimination,gvn,dse," COMBINE ",simplifycfg,adce)";
/* Hoisting a null test frees the loads behind it, and those may free more tests, so loops get two rounds. */
static const char hoisting_pipeline[] =
    "function(" SIMPLIFY "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm,simple-loop-unswitch<nontrivial>),"
    "simplifycfg,gvn," COMBINE ",loop-mssa(loop-rotate,licm,simple-loop-unswitch),constraint-elimination,"
    "loop(loop-unroll-full),simplifycfg,loop-simplify,lcssa)";
static const char unchecked_pipeline[] = "function(simplifycfg,early-cse," COMBINE ",loop-mssa(licm))";
static const char vectorizing_pipeline[] =
    "function(loop(indvars,loop-deletion,loop-unroll-full),simplifycfg,early-cse<memssa>,dse," COMBINE
    ",loop-vectorize," COMBINE ",loop-mssa(licm),simplifycfg,adce,loop-simplify)";
static const char unrolling_pipeline[] =
    "function(loop-unroll<no-partial;no-peeling;no-runtime;no-upperbound>," COMBINE ",simplifycfg)";
static const char tidying_pipeline[] = "function(early-cse," COMBINE ",simplifycfg)";
/* For the components of points and vectors. On other code it costs more time than it wins. */
static const char packing_pipeline[] = "function(slp-vectorizer," COMBINE ")";

/* The lock guards everything below it. Its holder never waits for a collection. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *unavailable; /* Why the tier is off for good. */
static LLVMTargetMachineRef machine;
static LLVMTargetDataRef data_layout;
static LLVMPassBuilderOptionsRef pass_options;
static jmp_buf on_fatal_error;

/* LLVM would end the process if this returned. Its state is abandoned, and methods stay in the baseline tier. */
static _Noreturn void abandon_llvm(const char *message)
{
    (void)fprintf(stderr, "vitro: the optimising tier is now off, because LLVM failed: %s\n", message);
    unavailable = "LLVM has failed";
    longjmp(on_fatal_error, 1);
}

static void handle_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *context)
{
    (void)context;
    if (llvm.GetDiagInfoSeverity(diagnostic) == LLVMDSError)
        abandon_llvm(llvm.GetDiagInfoDescription(diagnostic));
}

/* These processors cannot cache the decoding of a jump that touches a multiple of 32 bytes, which can halve the speed
 * of a loop. */
static bool has_jump_erratum(const char *processor)
{
    return strncmp(processor, "skylake", strlen("skylake")) == 0 || strcmp(processor, "cascadelake") == 0 ||
           strcmp(processor, "cooperlake") == 0;
}

static void set_options(const char *processor)
{
    llvm.ParseCommandLineOptions((int)COUNT_OF(options) - (has_jump_erratum(processor) ? 0 : ERRATUM_OPTIONS), options,
                                 "");
}

static void start_llvm(void)
{
    if (!llvm_load()) {
        unavailable = "cannot load " LLVM_LIBRARY;
        (void)fprintf(stderr, "vitro: %s, so hot code is not optimised; install LLVM, or pass --tier baseline\n",
                      unavailable);
        return;
    }
    llvm.InstallFatalErrorHandler(abandon_llvm);
    llvm.InitializeX86TargetInfo();
    llvm.InitializeX86Target();
    llvm.InitializeX86TargetMC();
    llvm.InitializeX86AsmPrinter();
    llvm.InitializeX86AsmParser();
    LLVMTargetRef target;
    char *message;
    if (llvm.GetTargetFromTriple(triple, &target, &message))
        abandon_llvm(message);
    char *processor = llvm.GetHostCPUName(), *host_features = llvm.GetHostCPUFeatures();
    /* Vector loads from scattered places are seldom quicker than scalar ones, and far slower under some microcode. */
    char *features = text_printf("%s,+prefer-no-gather,+prefer-no-scatter", host_features);
    set_options(processor);
    /* Every symbol is near (N1), which is just what the small static model assumes. */
    machine = llvm.CreateTargetMachine(target, triple, processor, features, LLVMCodeGenLevelDefault, LLVMRelocStatic,
                                       LLVMCodeModelSmall);
    llvm.DisposeMessage(processor);
    llvm.DisposeMessage(host_features);
    free(features);
    data_layout = llvm.CreateTargetDataLayout(machine);
    pass_options = llvm.CreatePassBuilderOptions();
    llvm_release_pages();
}

static void verify(const Translator *translator)
{
    char *message;
    if (!settings.verify_ir)
        return;
    if (llvm.VerifyModule(translator->module, LLVMReturnStatusAction, &message))
        fatal("invalid LLVM IR: %s\n%s", message, llvm.PrintValueToString(translator->function));
    llvm.DisposeMessage(message);
}

static void run_passes(const Translator *translator, const char *pipeline)
{
    verify(translator);
    LLVMErrorRef error = llvm.RunPasses(translator->module, pipeline, machine, pass_options);
    if (error)
        abandon_llvm(llvm.GetErrorMessage(error));
}

static void dump(const Translator *translator)
{
    if (!ir_method_matches(settings.dump_ir, translator->source->method))
        return;
    char *name = method_name(translator->source->method), *text = llvm.PrintValueToString(translator->function);
    (void)fprintf(stderr, "%s after LLVM's passes\n%s\n", name, text);
    llvm.DisposeMessage(text);
    free(name);
}

/* LLVM sets up the frame only on the paths that call, but the vm unwinds a fault by the frame pointer too. The one
 * switch for a single function is a sanitizer's attribute, which does nothing else once the passes have run. */
static void keep_frame_throughout(Translator *translator)
{
    llvm.AddAttributeAtIndex(translator->function, LLVMAttributeFunctionIndex,
                             translate_attribute(translator, "sanitize_thread", 0));
}

static bool has_loop(IrFunction *function)
{
    Graph graph = graph_of(function);
    VECTOR_EACH (block, &graph.order)
        for (uint32_t index = 0; index < (*block)->target_count; index++)
            if (graph_goes_back(&graph, *block, (*block)->targets[index]))
                return true;
    return false;
}

static bool has_counted_switch(const IrFunction *function)
{
    IR_EACH_BLOCK (block, function)
        if (block->last->op == IR_SWITCH && block->last->odds)
            return true;
    return false;
}

/* LLVM's usual order of blocks suits an interpreter's loop badly. It chooses the other for a function with a count. */
static void lay_out_for_dispatch(Translator *translator)
{
    LLVMMetadataRef count[] = {translate_text_node(translator, "function_entry_count"),
                               translate_number_node(translator, STORAGE_I64, 1)};
    llvm.GlobalSetMetadata(translator->function, llvm.GetMDKindIDInContext(translator->context, "prof", strlen("prof")),
                           llvm.MDNodeInContext2(translator->context, count, COUNT_OF(count)));
}

static bool computes_floats(const IrFunction *function)
{
    enum { TELLING_COUNT = 6 };
    int count = 0;
    IR_EACH_BLOCK (block, function)
        IR_EACH_INSTRUCTION (instruction, block)
            count +=
                instruction->op >= IR_ADD && instruction->op <= IR_DIVIDE && storage_is_float(instruction->a.storage);
    return count >= TELLING_COUNT;
}

static void optimize_loops(Translator *translator)
{
    run_passes(translator, hoisting_pipeline);
    if (pass_is_enabled(PASS_RANGE_CHECKS) && range_checks_hoist(translator))
        run_passes(translator, unchecked_pipeline);
    run_passes(translator, vectorizing_pipeline);
    if (unrolling_choose(translator))
        run_passes(translator, unrolling_pipeline);
    if (has_counted_switch(translator->source))
        lay_out_for_dispatch(translator);
}

static LLVMMemoryBufferRef make_object(Translator *translator)
{
    llvm.SetTarget(translator->module, triple);
    llvm.SetModuleDataLayout(translator->module, data_layout);
    translate_function(translator);
    run_passes(translator, splitting_pipeline);
    keep_alive_complete(translator);
    if (has_loop(translator->source))
        optimize_loops(translator);
    else
        run_passes(translator, straight_pipeline);
    if (routines_unroll(translator))
        run_passes(translator, tidying_pipeline);
    polls_place(translator);
    if (computes_floats(translator->source))
        run_passes(translator, packing_pipeline);
    addresses_localize(translator);
    keep_alive_after_passes(translator);
    bit_clearing_rewrite(translator);
    if (translator->may_fault || translator->polls.count)
        keep_frame_throughout(translator);
    dump(translator);
    LLVMMemoryBufferRef object;
    char *message;
    if (llvm.TargetMachineEmitToMemoryBuffer(machine, translator->module, LLVMObjectFile, &message, &object))
        abandon_llvm(message);
    return object;
}

/* A context never frees its constants and metadata, so each function gets its own. */
static void compile(PortableFunction *portable, Text *packed)
{
    LLVMContextRef context = llvm.ContextCreate();
    llvm.ContextSetDiagnosticHandler(context, handle_diagnostic, NULL);
    llvm.ContextSetDiscardValueNames(context, true);
    Translator translator;
    translator_start(&translator, portable->function, context);
    LLVMMemoryBufferRef object = make_object(&translator);
    portable_pack(portable, &translator.linkage, llvm.GetBufferStart(object), llvm.GetBufferSize(object), packed);
    llvm.DisposeMemoryBuffer(object);
    translator_free(&translator);
    llvm.ContextDispose(context);
}

static void compile_if_available(PortableFunction *portable, Text *packed)
{
    enum { ROOM_TO_LOAD = 256 << 20 };
    if (setjmp(on_fatal_error) != 0)
        return;
    if (!machine && !unavailable && reserve_can_spare(ROOM_TO_LOAD))
        start_llvm();
    if (machine && !unavailable)
        compile(portable, packed);
}

bool llvm_make_object(PortableFunction *portable, Text *packed, const char **reason)
{
    pthread_mutex_lock(&lock);
    llvm_catch_exhaustion(abandon_llvm);
    compile_if_available(portable, packed);
    llvm_catch_exhaustion(NULL);
    *reason = unavailable || machine ? unavailable : "there is no room to load LLVM";
    pthread_mutex_unlock(&lock);
    return !*reason;
}
