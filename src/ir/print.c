#include "ir/print.h"

#include "base/settings.h"
#include "ir/host.h"
#include "ir/verify.h"
#include "types/names.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>

static const char *const storage_names[] = {
    [STORAGE_VOID] = "void", [STORAGE_I8] = "i8",       [STORAGE_U8] = "u8",         [STORAGE_I16] = "i16",
    [STORAGE_U16] = "u16",   [STORAGE_I32] = "i32",     [STORAGE_I64] = "i64",       [STORAGE_F32] = "f32",
    [STORAGE_F64] = "f64",   [STORAGE_BYREF] = "byref", [STORAGE_STRUCT] = "struct", [STORAGE_REFERENCE] = "ref",
};

static const char *const condition_names[] = {
    [IR_EQUAL] = "==",  [IR_NOT_EQUAL] = "!=",       [IR_LESS] = "<",   [IR_GREATER_OR_EQUAL] = ">=",
    [IR_GREATER] = ">", [IR_LESS_OR_EQUAL] = "<=",   [IR_BELOW] = "<u", [IR_ABOVE_OR_EQUAL] = ">=u",
    [IR_ABOVE] = ">u",  [IR_BELOW_OR_EQUAL] = "<=u",
};

static void print_method(Text *text, const Method *method)
{
    char *name = method_name(method);
    text_append(text, name);
    free(name);
}

static void print_operand(Text *text, IrOperand operand)
{
    switch (operand.kind) {
    case OPERAND_NONE: return;
    case OPERAND_VARIABLE: text_format(text, " v%u", operand.variable->index); break;
    case OPERAND_INTEGER: text_format(text, " %" PRId64, operand.integer); break;
    case OPERAND_FLOAT: text_format(text, " %.17g", operand.real); break;
    case OPERAND_ADDRESS: text_format(text, " &v%u", operand.variable->index); break;
    case OPERAND_THREAD: text_append(text, " thread"); break;
    case OPERAND_SYMBOL:
        if (ir_helper_name(operand.symbol))
            text_format(text, " @%s", ir_helper_name(operand.symbol));
        else
            text_format(text, " @%p", operand.symbol);
    }
    if (operand.offset)
        text_format(text, "%+d", operand.offset);
}

static void print_result(Text *text, const IrVariable *variable)
{
    if (variable)
        text_format(text, "v%u:%s = ", variable->index, storage_names[variable->storage]);
}

static void print_details(Text *text, const IrInstruction *instruction)
{
    IrOp op = instruction->op;
    if (op == IR_CALL && instruction->call->callee) {
        text_append(text, " ");
        print_method(text, instruction->call->callee);
    } else if (op == IR_COPY || op == IR_ZERO || op == IR_NEW_OBJECT || op == IR_NEW_VECTOR ||
               op == IR_INITIALIZE_CLASS) {
        text_append(text, " ");
        type_append_name(text, instruction->type, NAME_NAMESPACE);
    } else if (op == IR_SIMD) {
        IrSimd simd = instruction->simd;
        text_format(text, " %s %u:%u:%u of %s", simd_name(simd), simd.sizes[0], simd.sizes[1], simd.sizes[2],
                    storage_names[lane_storage(simd.lane)]);
        if (simd.immediate)
            text_format(text, " with %u", simd.immediate);
    } else if (op == IR_INDEX && instruction->scale) {
        text_format(text, " * %" PRId64, instruction->scale);
    }
    text_append(text, instruction->flags & IR_UNSIGNED ? " unsigned" : "");
    text_append(text, instruction->flags & IR_VOLATILE ? " volatile" : "");
    text_append(text, instruction->flags & IR_BARRIER ? " barrier" : "");
}

static void print_instruction(Text *text, const IrBlock *block, IrInstruction *instruction)
{
    IrOp op = instruction->op;
    text_format(text, "  %c%04x  ", instruction->origin.frame && instruction->origin.frame->caller ? '+' : ' ',
                instruction->origin.offset);
    print_result(text, instruction->result);
    print_result(text, op == IR_CALL ? instruction->call->second_result : NULL);
    text_append(text, ir_ops[op].name);
    if (instruction->storage != STORAGE_VOID)
        text_format(text, ".%s", storage_names[instruction->storage]);
    for (uint32_t index = 0; index < ir_operand_count(instruction); index++) {
        if (index == 1 && (op == IR_COMPARE || op == IR_BRANCH || op == IR_CHECK))
            text_format(text, " %s", condition_names[instruction->condition]);
        print_operand(text, *ir_operand(instruction, index));
    }
    print_details(text, instruction);
    for (uint32_t index = 0; !instruction->next && index < block->target_count; index++)
        text_format(text, "%s b%u", index ? "," : " ->", block->targets[index]->index);
    text_append(text, "\n");
}

static void print_heading(Text *text, const IrFunction *function)
{
    text_append(text, "parameters:");
    VECTOR_EACH (parameter, &function->parameters)
        text_format(text, " v%u:%s", (*parameter)->index, storage_names[(*parameter)->storage]);
    text_append(text, "\n");
    VECTOR_EACH (variable, &function->variables) {
        if (!(*variable)->in_memory)
            continue;
        text_format(text, "memory v%u: ", (*variable)->index);
        type_append_name(text, (*variable)->type, NAME_NAMESPACE);
        text_append(text, (*variable)->is_pinned ? " pinned\n" : "\n");
    }
    for (uint32_t index = 0; index < function->region_count; index++) {
        const IrRegion *region = &function->regions[index];
        if (region->pad)
            text_format(text, "region %u: parent %d, pad b%u\n", index, region->parent, region->pad->index);
    }
}

void ir_print(Text *text, const IrFunction *function)
{
    print_heading(text, function);
    IR_EACH_BLOCK (block, function) {
        text_format(text, "b%u:%s%s", block->index, block->is_cold ? " cold" : "", block->in_filter ? " filter" : "");
        text_format(text, block->region == IR_NO_REGION ? "\n" : " region %d\n", block->region);
        IR_EACH_INSTRUCTION (instruction, block)
            print_instruction(text, block, instruction);
    }
}

bool ir_method_matches(const char *glob, const Method *method)
{
    if (!glob || !method)
        return false;
    char *name = method_name(method);
    bool matches = fnmatch(glob, name, 0) == 0;
    free(name);
    return matches;
}

static void dump(const IrFunction *function, const char *stage)
{
    Text text = {0};
    text_append(&text, "IR of ");
    print_method(&text, function->method);
    text_format(&text, " (%s%s) after %s\n", function->tier == TIER_BASELINE ? "baseline" : "optimized",
                function->is_loop_entry ? ", loop entry" : "", stage);
    ir_print(&text, function);
    fprintf(stderr, "%s\n", text.bytes);
    free(text.bytes);
}

void ir_inspect(const IrFunction *function, const char *stage)
{
    const IrBlock *block = NULL;
    const char *fault = settings.verify_ir ? ir_verify(function, &block) : NULL;
    if (fault || ir_method_matches(settings.dump_ir, function->method))
        dump(function, stage);
    if (fault)
        fatal("invalid IR in block %u after %s: %s", block->index, stage, fault);
}
