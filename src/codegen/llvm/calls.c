/* Calls, checks and the way from them to pads. link.h says how a safepoint is found again in the machine code. */
#include "codegen/llvm/translator.h"

#include <stdio.h>

enum { THROW_ODDS = 1 << 20 };

/* A call as LLVM takes it. `arguments` has room for one more. */
typedef struct {
    LLVMTypeRef result;
    LLVMValueRef *arguments;
    uint32_t count;
    bool is_cold, never_returns, only_collects;
} Call;

/* The block that the checks with this site branch to. */
typedef struct {
    LinkSite site;
    LLVMBasicBlockRef block;
} Throw;

static LLVMTypeRef type_of_call(Translator *translator, const Call *call)
{
    LLVMTypeRef *parameters = ARENA_ARRAY(translator->source->arena, LLVMTypeRef, call->count);
    for (uint32_t index = 0; index < call->count; index++)
        parameters[index] = llvm.TypeOf(call->arguments[index]);
    return llvm.FunctionType(call->result, parameters, call->count, false);
}

static void add_attribute(Translator *translator, LLVMValueRef call, const char *name)
{
    llvm.AddCallSiteAttribute(call, LLVMAttributeFunctionIndex, translate_attribute(translator, name, 0));
}

static LLVMValueRef declare(Translator *translator, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = llvm.AddFunction(translator->module, name, type);
    llvm.SetVisibility(function, LLVMHiddenVisibility);
    return function;
}

/* LLVM wants a personality routine, but only our own unwinder ever reads the table. */
static LLVMBasicBlockRef landing_for(Translator *translator, int32_t region)
{
    if (translator->landings[region])
        return translator->landings[region];
    LLVMBuilderRef builder = translator->builder;
    LLVMBasicBlockRef current = llvm.GetInsertBlock(builder);
    LLVMValueRef personality = llvm.GetNamedFunction(translator->module, "personality");
    if (!personality)
        personality =
            declare(translator, "personality", llvm.FunctionType(translator->types[STORAGE_I32], NULL, 0, true));
    translator->landings[region] = translate_new_block(translator);
    llvm.PositionBuilderAtEnd(builder, translator->landings[region]);
    LLVMTypeRef unused = translate_result_type(translator, STORAGE_BYREF, STORAGE_I32);
    llvm.SetCleanup(llvm.BuildLandingPad(builder, unused, personality, 0, ""), true);
    keep_alive(translator, NULL, 0);
    llvm.BuildBr(builder, translator->blocks[translator->source->regions[region].pad->index]);
    llvm.PositionBuilderAtEnd(builder, current);
    return translator->landings[region];
}

/* Landing restores no register (C2), so nothing may be kept in one across a call that has a pad. */
static LLVMValueRef invoke(Translator *translator, LLVMTypeRef type, LLVMValueRef callee, const Call *call)
{
    LLVMBasicBlockRef landing = landing_for(translator, translator->block->region);
    LLVMBasicBlockRef next = translate_new_block(translator);
    LLVMValueRef value =
        llvm.BuildInvoke2(translator->builder, type, callee, call->arguments, call->count, next, landing, "");
    llvm.AddCallSiteAttribute(value, LLVMAttributeFunctionIndex,
                              translate_text_attribute(translator, "no_callee_saved_registers", ""));
    translate_annotate(translator, value, "noalias", translate_header_scope(translator));
    llvm.PositionBuilderAtEnd(translator->builder, next);
    return value;
}

static LLVMValueRef call_safepoint(Translator *translator, LinkSite site, const Call *call)
{
    char name[24];
    (void)snprintf(name, sizeof name, "%c%zu", LINK_SITE, translator->linkage.sites.count);
    VECTOR_PUSH_IN(translator->source->arena, &translator->linkage.sites, site);
    LLVMTypeRef type = type_of_call(translator, call);
    LLVMValueRef callee = declare(translator, name, type), value;
    if (site.region == IR_NO_REGION) {
        value = llvm.BuildCall2(translator->builder, type, callee, call->arguments, call->count, "");
        if (call->only_collects)
            keep_memory_across(translator, value);
        else
            translate_alias(translator, value, ALIAS_MUTABLE);
    } else {
        value = invoke(translator, type, callee, call);
    }
    if (site.kind == SITE_INDIRECT)
        llvm.AddCallSiteAttribute(value, call->count, translate_attribute(translator, "nest", 0));
    if (call->is_cold)
        add_attribute(translator, value, "cold");
    if (call->never_returns)
        add_attribute(translator, value, "noreturn");
    else
        keep_alive(translator, NULL, 0);
    return value;
}

static LLVMValueRef target_of(Translator *translator, const IrInstruction *instruction)
{
    LLVMValueRef target = translate_operand(translator, instruction->a, STORAGE_BYREF);
    if (!instruction->call->through_cell)
        return target;
    target = llvm.BuildLoad2(translator->builder, translator->types[STORAGE_BYREF], target, "");
    translate_alias(translator, target, ALIAS_RUNTIME);
    return target;
}

static LLVMValueRef call_leaf(Translator *translator, const IrInstruction *instruction, const Call *call)
{
    LLVMValueRef value = llvm.BuildCall2(translator->builder, type_of_call(translator, call),
                                         target_of(translator, instruction), call->arguments, call->count, "");
    add_attribute(translator, value, "nounwind");
    translate_alias(translator, value, ALIAS_MUTABLE);
    return value;
}

/* LLVM makes a jump only of a call that is marked, so stack traces show every other caller. */
static void call_in_tail(Translator *translator, const IrInstruction *instruction, const Call *call)
{
    LLVMValueRef value = llvm.BuildCall2(translator->builder, type_of_call(translator, call),
                                         target_of(translator, instruction), call->arguments, call->count, "");
    llvm.SetTailCall(value, true);
    if (instruction->result)
        llvm.BuildRet(translator->builder, value);
    else
        llvm.BuildRetVoid(translator->builder);
    llvm.PositionBuilderAtEnd(translator->builder, translate_new_block(translator));
}

static LinkSite site_of(const Translator *translator, const IrInstruction *instruction, IrOperand target)
{
    LinkSite site = {.kind = SITE_INDIRECT, .region = translator->block->region, .origin = instruction->origin};
    if (target.kind != OPERAND_SYMBOL)
        return site;
    const Method *method = translator->source->method;
    Code address = (Code)target.symbol + target.offset;
    if (instruction->op == IR_CHECK || !instruction->call->through_cell) {
        site.kind = SITE_DIRECT;
        site.target = address;
    } else if (method && instruction->call->callee == method && address == (Code)&method->entry &&
               !translator->source->is_loop_entry) {
        site.kind = SITE_RECURSIVE;
    }
    return site;
}

static void assign_results(Translator *translator, const IrInstruction *instruction, LLVMValueRef value)
{
    if (instruction->call->second_result) {
        translate_assign(translator, instruction->result, llvm.BuildExtractValue(translator->builder, value, 0, ""));
        translate_assign(translator, instruction->call->second_result,
                         llvm.BuildExtractValue(translator->builder, value, 1, ""));
    } else if (instruction->result) {
        translate_assign(translator, instruction->result, value);
    }
}

static Storage storage_or_void(const IrVariable *variable)
{
    return variable ? variable->storage : STORAGE_VOID;
}

void translate_call(Translator *translator, const IrInstruction *instruction)
{
    const IrCall *source = instruction->call;
    Call call = {
        .result = translate_result_type(translator, storage_or_void(instruction->result),
                                        storage_or_void(source->second_result)),
        .arguments = ARENA_ARRAY(translator->source->arena, LLVMValueRef, source->argument_count + 1),
        .count = source->argument_count,
        .is_cold = translator->block->is_cold || source->never_returns,
        .never_returns = source->never_returns,
        .only_collects = source->only_collects,
    };
    for (uint32_t index = 0; index < call.count; index++)
        call.arguments[index] =
            translate_operand(translator, source->arguments[index], source->arguments[index].storage);
    if (source->is_tail) {
        call_in_tail(translator, instruction, &call);
        return;
    }
    if (source->is_leaf) {
        assign_results(translator, instruction, call_leaf(translator, instruction, &call));
        return;
    }
    LinkSite site = site_of(translator, instruction, instruction->a);
    if (site.kind == SITE_INDIRECT)
        call.arguments[call.count++] = target_of(translator, instruction);
    LLVMValueRef value = call_safepoint(translator, site, &call);
    routine_note(translator, value, source->routine);
    assign_results(translator, instruction, value);
}

static bool throw_matches(const void *item, const void *key)
{
    const LinkSite *a = &((const Throw *)item)->site, *b = key;
    return a->target == b->target && a->region == b->region && a->origin.frame == b->origin.frame &&
           a->origin.offset == b->origin.offset;
}

static LLVMBasicBlockRef throw_block(Translator *translator, LinkSite site)
{
    uint32_t hash = hash_mix(site.origin.offset, (uintptr_t)site.origin.frame);
    Throw *entry = table_find(&translator->throws, hash, throw_matches, &site);
    if (entry)
        return entry->block;
    entry = ARENA_NEW(translator->source->arena, Throw);
    *entry = (Throw){site, translate_new_block(translator)};
    table_insert(&translator->throws, hash, entry);
    LLVMBasicBlockRef current = llvm.GetInsertBlock(translator->builder);
    llvm.PositionBuilderAtEnd(translator->builder, entry->block);
    call_safepoint(translator, site,
                   &(Call){.result = translator->types[STORAGE_VOID], .is_cold = true, .never_returns = true});
    llvm.BuildUnreachable(translator->builder);
    llvm.PositionBuilderAtEnd(translator->builder, current);
    return entry->block;
}

void translate_check(Translator *translator, const IrInstruction *instruction)
{
    LLVMValueRef fails = translate_condition(translator, instruction);
    LLVMBasicBlockRef next = translate_new_block(translator);
    LLVMBasicBlockRef thrower = throw_block(translator, site_of(translator, instruction, instruction->c));
    LLVMValueRef branch = llvm.BuildCondBr(translator->builder, fails, thrower, next);
    translate_weights(translator, branch, (uint32_t[]){1, THROW_ODDS}, 2);
    if (instruction->flags & IR_NULL_TEST)
        translate_annotate(translator, branch, "make.implicit", llvm.MDNodeInContext2(translator->context, NULL, 0));
    llvm.PositionBuilderAtEnd(translator->builder, next);
}
