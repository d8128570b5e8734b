#include "ir/verify.h"

static bool agree(Storage left, Storage right)
{
    return left == right || (storage_is_word(left) && storage_is_word(right));
}

static bool takes_address(const IrInstruction *instruction, uint32_t index)
{
    switch (instruction->op) {
    case IR_INDEX:
    case IR_LOAD:
    case IR_STORE:
    case IR_ZERO:
    case IR_PREFETCH:
    case IR_ATOMIC_EXCHANGE:
    case IR_ATOMIC_ADD:
    case IR_ATOMIC_COMPARE_EXCHANGE:
    case IR_CALL: return index == 0;
    case IR_SIMD: return instruction->simd.sizes[index] != 0;
    default: return instruction->op == IR_COPY;
    }
}

static const char *verify_operand(IrInstruction *instruction, uint32_t index)
{
    IrOperand operand = *ir_operand(instruction, index);
    bool is_address = takes_address(instruction, index);
    if (is_address && !storage_is_word(operand.storage))
        return "an address is not a word";
    switch (operand.kind) {
    case OPERAND_NONE:
        return instruction->op == IR_RETURN || instruction->op == IR_SIMD ? NULL : "an operand is missing";
    case OPERAND_VARIABLE:
        if (operand.variable->in_memory)
            return "a memory variable is named as a register";
        if (!agree(operand.storage, operand.variable->storage))
            return "an operand's storage is not its variable's";
        return operand.offset && !is_address ? "a variable has an offset where no address is taken" : NULL;
    case OPERAND_ADDRESS: return operand.variable->in_memory ? NULL : "a register variable's address is taken";
    case OPERAND_SYMBOL: return (uintptr_t)operand.symbol <= INT32_MAX ? NULL : "a symbol is not near";
    case OPERAND_THREAD: return is_address ? NULL : "thread-local data is used as a value";
    default: return NULL;
    }
}

static bool storages_agree(const IrFunction *function, const IrInstruction *instruction)
{
    Storage a = instruction->a.storage, b = instruction->b.storage;
    Storage result = instruction->result ? instruction->result->storage : STORAGE_VOID;
    IrOp op = instruction->op;
    if (op >= IR_ADD && op <= IR_XOR)
        return agree(result, a) && agree(result, b);
    if (op >= IR_SHIFT_LEFT && op <= IR_SHIFT_RIGHT_UNSIGNED)
        return agree(result, a) && b == STORAGE_I32;
    if (op == IR_MOVE || (op >= IR_NEGATE && op <= IR_BYTE_SWAP) || (op >= IR_SQUARE_ROOT && op <= IR_ROUND))
        return agree(result, a);
    switch (op) {
    case IR_ADD_OVERFLOWS:
    case IR_SUBTRACT_OVERFLOWS:
    case IR_MULTIPLY_OVERFLOWS:
    case IR_COMPARE: return agree(a, b) && result == STORAGE_I32;
    case IR_CHECK:
    case IR_BRANCH: return agree(a, b);
    case IR_INDEX: return storage_is_word(b) && storage_is_word(result);
    case IR_LOAD: return agree(result, storage_widened(instruction->storage));
    case IR_STORE: return agree(b, storage_widened(instruction->storage));
    case IR_SWITCH:
    case IR_END_FILTER: return a == STORAGE_I32;
    case IR_RETURN: return agree(a, function->results[0]) && agree(b, function->results[1]);
    default: return true;
    }
}

static const char *verify_instruction(const IrFunction *function, IrInstruction *instruction)
{
    bool ends_block = ir_ops[instruction->op].effects & EFFECT_ENDS_BLOCK;
    if (ends_block != (instruction->next == NULL))
        return "a block does not end exactly at its last instruction";
    if (instruction->result && instruction->result->in_memory)
        return "a result is a memory variable";
    for (uint32_t index = 0; index < ir_operand_count(instruction); index++) {
        const char *fault = verify_operand(instruction, index);
        if (fault)
            return fault;
    }
    return storages_agree(function, instruction) ? NULL : "operands and result disagree in storage";
}

static const char *verify_block(const IrFunction *function, const IrBlock *block, const bool *is_placed)
{
    if (!block->first)
        return "a block is empty";
    const IrBlock *pad = ir_pad_of(function, block);
    if (block->region != IR_NO_REGION && !pad)
        return "a block's region has no pad";
    for (uint32_t index = 0; index < block->target_count; index++)
        if (!is_placed[block->targets[index]->index] || block->targets[index] == function->first_block)
            return "a target is the entry, or is not in the function";
    IR_EACH_INSTRUCTION (instruction, block) {
        const char *fault = verify_instruction(function, instruction);
        if (fault)
            return fault;
        if (pad && ir_is_safepoint(instruction) && !is_placed[pad->index])
            return "a safepoint's pad is not in the function";
    }
    return NULL;
}

const char *ir_verify(const IrFunction *function, const IrBlock **where)
{
    bool *is_placed = ARENA_ARRAY(function->arena, bool, function->block_count);
    IR_EACH_BLOCK (block, function)
        is_placed[block->index] = true;
    IR_EACH_BLOCK (block, function) {
        *where = block;
        const char *fault = verify_block(function, block, is_placed);
        if (fault)
            return fault;
    }
    return NULL;
}
