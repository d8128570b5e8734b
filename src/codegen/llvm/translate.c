/* The function, its blocks and the branches between them. */
#include "codegen/llvm/translator.h"

#include "base/check.h"

enum { COLD_WEIGHT = 1, USUAL_WEIGHT = 4000 };

static const struct {
    const char *name, *value;
} function_attributes[] = {
    {"frame-pointer", "all"},      /* C1. */
    {"no-realign-stack", ""},      /* A pad is entered with only the frame and stack pointers (C2). */
    {"probe-stack", "inline-asm"}, /* A large frame must not step over the guard page. */
    {"prefer-vector-width", "256"}, {"no-builtins", ""},
};

static void make_types(Translator *translator)
{
    LLVMContextRef context = translator->context;
    translator->types[STORAGE_VOID] = llvm.VoidTypeInContext(context);
    for (int storage = STORAGE_I8; storage <= STORAGE_I64; storage++)
        translator->types[storage] = llvm.IntTypeInContext(context, storage_size(storage) * 8);
    translator->types[STORAGE_F32] = llvm.FloatTypeInContext(context);
    translator->types[STORAGE_F64] = llvm.DoubleTypeInContext(context);
    translator->types[STORAGE_REFERENCE] = translator->types[STORAGE_BYREF] = llvm.PointerTypeInContext(context, 0);
}

void translator_start(Translator *translator, IrFunction *source, LLVMContextRef context)
{
    *translator = (Translator){
        .source = source,
        .context = context,
        .module = llvm.ModuleCreateWithNameInContext("", context),
        .builder = llvm.CreateBuilderInContext(context),
        .variables = ARENA_ARRAY(source->arena, VariableState, source->variables.count),
        .blocks = ARENA_ARRAY(source->arena, LLVMBasicBlockRef, source->block_count),
        .landings = ARENA_ARRAY(source->arena, LLVMBasicBlockRef, source->region_count),
    };
    make_types(translator);
}

void translator_free(Translator *translator)
{
    llvm.DisposeBuilder(translator->builder);
    table_free(&translator->symbols);
    table_free(&translator->throws);
    table_free(&translator->alias_tags);
}

LLVMBasicBlockRef translate_new_block(Translator *translator)
{
    return llvm.AppendBasicBlockInContext(translator->context, translator->function, "");
}

LLVMTypeRef translate_result_type(Translator *translator, Storage first, Storage second)
{
    if (second == STORAGE_VOID)
        return translator->types[first];
    LLVMTypeRef members[] = {translator->types[first], translator->types[second]};
    return llvm.StructTypeInContext(translator->context, members, COUNT_OF(members), false);
}

void translate_weights(Translator *translator, LLVMValueRef branch, const uint32_t *weights, uint32_t count)
{
    LLVMMetadataRef *members = ARENA_ARRAY(translator->source->arena, LLVMMetadataRef, count + 1);
    members[0] = translate_text_node(translator, "branch_weights");
    for (uint32_t index = 0; index < count; index++)
        members[index + 1] = translate_number_node(translator, STORAGE_I32, weights[index]);
    translate_annotate(translator, branch, "prof", llvm.MDNodeInContext2(translator->context, members, count + 1));
}

static uint32_t weight_of(const IrBlock *block, uint32_t target)
{
    if (block->targets[target]->is_cold)
        return COLD_WEIGHT;
    return USUAL_WEIGHT << (block->last->odds ? block->last->odds[target] : 0);
}

/* Where nothing is known, LLVM's own guesses are better than even odds. */
static void weigh_targets(Translator *translator, LLVMValueRef branch, const uint32_t *weights)
{
    const IrBlock *block = translator->block;
    bool is_known = block->last->odds;
    for (uint32_t index = 0; index < block->target_count; index++)
        is_known |= block->targets[index]->is_cold;
    if (is_known)
        translate_weights(translator, branch, weights, block->target_count);
}

static LLVMBasicBlockRef target(const Translator *translator, uint32_t index)
{
    return translator->blocks[translator->block->targets[index]->index];
}

/* A conditional move is then the safer bet, and LLVM must not turn it back into a branch. */
static bool goes_both_ways(const IrBlock *block)
{
    enum { GREATEST_RATIO = 4 };
    uint32_t taken = weight_of(block, 0), other = weight_of(block, 1);
    return block->last->odds && taken <= GREATEST_RATIO * other && other <= GREATEST_RATIO * taken;
}

static void translate_branch(Translator *translator, const IrInstruction *instruction)
{
    const IrBlock *block = translator->block;
    LLVMValueRef branch = llvm.BuildCondBr(translator->builder, translate_condition(translator, instruction),
                                           target(translator, 0), target(translator, 1));
    weigh_targets(translator, branch, (uint32_t[]){weight_of(block, 0), weight_of(block, 1)});
    if (goes_both_ways(block))
        translate_annotate(translator, branch, "unpredictable", llvm.MDNodeInContext2(translator->context, NULL, 0));
}

static void translate_switch(Translator *translator, const IrInstruction *instruction)
{
    const IrBlock *block = translator->block;
    uint32_t cases = block->target_count - 1;
    LLVMValueRef index = translate_operand(translator, instruction->a, STORAGE_I32);
    LLVMValueRef branch = llvm.BuildSwitch(translator->builder, index, target(translator, cases), cases);
    uint32_t *weights = ARENA_ARRAY(translator->source->arena, uint32_t, block->target_count);
    weights[0] = weight_of(block, cases);
    for (uint32_t value = 0; value < cases; value++) {
        llvm.AddCase(branch, translate_constant(translator, STORAGE_I32, value), target(translator, value));
        weights[value + 1] = weight_of(block, value);
    }
    weigh_targets(translator, branch, weights);
}

static void translate_return(Translator *translator, const IrInstruction *instruction)
{
    const Storage *results = translator->source->results;
    if (results[0] == STORAGE_VOID) {
        llvm.BuildRetVoid(translator->builder);
        return;
    }
    LLVMValueRef first = translate_operand(translator, instruction->a, results[0]);
    if (results[1] == STORAGE_VOID)
        llvm.BuildRet(translator->builder, first);
    else
        llvm.BuildAggregateRet(translator->builder,
                               (LLVMValueRef[]){first, translate_operand(translator, instruction->b, results[1])}, 2);
}

static void translate_instruction(Translator *translator, const IrInstruction *instruction)
{
    switch (instruction->op) {
    case IR_CALL: translate_call(translator, instruction); return;
    case IR_CHECK: translate_check(translator, instruction); return;
    case IR_JUMP: llvm.BuildBr(translator->builder, target(translator, 0)); return;
    case IR_BRANCH: translate_branch(translator, instruction); return;
    case IR_SWITCH: translate_switch(translator, instruction); return;
    case IR_RETURN: translate_return(translator, instruction); return;
    case IR_UNREACHABLE: llvm.BuildUnreachable(translator->builder); return;
    default: break;
    }
    uint8_t effects = ir_ops[instruction->op].effects;
    CHECK(effects == EFFECT_NONE || effects == EFFECT_MEMORY, "the optimising tier takes only lowered IR");
    LLVMValueRef value = effects == EFFECT_NONE ? translate_arithmetic(translator, instruction)
                                                : translate_access(translator, instruction);
    if (instruction->result)
        translate_assign(translator, instruction->result, value);
}

static void declare_function(Translator *translator)
{
    const IrFunction *source = translator->source;
    LLVMTypeRef *parameters = ARENA_ARRAY(source->arena, LLVMTypeRef, source->parameters.count);
    for (size_t index = 0; index < source->parameters.count; index++)
        parameters[index] = translator->types[source->parameters.items[index]->storage];
    LLVMTypeRef result = translate_result_type(translator, source->results[0], source->results[1]);
    LLVMValueRef function = llvm.AddFunction(translator->module, "method",
                                             llvm.FunctionType(result, parameters, source->parameters.count, false));
    for (size_t index = 0; index < COUNT_OF(function_attributes); index++)
        llvm.AddAttributeAtIndex(
            function, LLVMAttributeFunctionIndex,
            translate_text_attribute(translator, function_attributes[index].name, function_attributes[index].value));
    for (size_t index = 0; index < source->parameters.count; index++)
        if (source->parameters.items[index]->storage == STORAGE_REFERENCE)
            llvm.AddAttributeAtIndex(function, index + 1,
                                     translate_attribute(translator, "dereferenceable_or_null", READABLE_BYTES));
    /* An access through null is no licence to drop code: it faults, and the vm throws. */
    llvm.AddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                             translate_attribute(translator, "null_pointer_is_valid", 0));
    /* This only spares LLVM the unwinding tables, which nothing reads. */
    llvm.AddAttributeAtIndex(function, LLVMAttributeFunctionIndex, translate_attribute(translator, "nounwind", 0));
    translator->function = function;
}

void translate_function(Translator *translator)
{
    declare_function(translator);
    llvm.PositionBuilderAtEnd(translator->builder, translate_new_block(translator));
    IR_EACH_BLOCK (block, translator->source)
        translator->blocks[block->index] = translate_new_block(translator);
    translate_variables(translator);
    polls_plan_fences(translator);
    llvm.BuildBr(translator->builder, translator->blocks[translator->source->first_block->index]);
    IR_EACH_BLOCK (block, translator->source) {
        translator->block = block;
        llvm.PositionBuilderAtEnd(translator->builder, translator->blocks[block->index]);
        IR_EACH_INSTRUCTION (instruction, block)
            translate_instruction(translator, instruction);
    }
}
