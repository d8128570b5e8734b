#include "ir/rewrite.h"

void ir_append(IrBuilder *builder, IrInstruction *instruction)
{
    IrBlock *block = builder->block;
    instruction->next = NULL;
    *(block->last ? &block->last->next : &block->first) = instruction;
    block->last = instruction;
}

/* The block is emptied and filled again, so its targets pass to whichever block then holds its end. */
IrBlock *ir_rewrite_block(IrFunction *function, IrBlock *block, Rewriter *rewrite, void *context)
{
    IrBlock original = *block;
    block->first = block->last = NULL;
    IrBuilder builder = {.function = function, .block = block};
    for (IrInstruction *instruction = original.first, *next; instruction; instruction = next) {
        next = instruction->next;
        builder.origin = instruction->origin;
        rewrite(context, &builder, instruction);
    }
    builder.block->targets = original.targets;
    builder.block->target_count = original.target_count;
    return original.next;
}

void ir_rewrite(IrFunction *function, Rewriter *rewrite, void *context)
{
    for (IrBlock *block = function->first_block; block;)
        block = ir_rewrite_block(function, block, rewrite, context);
}
