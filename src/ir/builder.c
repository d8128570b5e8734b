#include "ir/builder.h"

#include "ir/fold.h"

#include <string.h>

IrBuilder ir_start_function(Arena *arena, Method *method, Tier tier)
{
    IrFunction *function = ARENA_NEW(arena, IrFunction);
    *function = (IrFunction){.arena = arena, .method = method, .tier = tier, .block_count = 1};
    function->first_block = ARENA_NEW(arena, IrBlock);
    function->first_block->region = IR_NO_REGION;
    return (IrBuilder){.function = function, .block = function->first_block};
}

IrVariable *ir_new_variable(IrFunction *function, Storage storage)
{
    IrVariable *variable = ARENA_NEW(function->arena, IrVariable);
    variable->index = (uint32_t)function->variables.count;
    variable->storage = storage;
    VECTOR_PUSH_IN(function->arena, &function->variables, variable);
    return variable;
}

IrVariable *ir_new_memory(IrFunction *function, Type *type)
{
    IrVariable *variable = ir_new_variable(function, type->storage);
    variable->in_memory = true;
    variable->type = type;
    return variable;
}

Type *ir_block_type(IrFunction *function, uint32_t size, OffsetList references)
{
    Type *type = ARENA_NEW(function->arena, Type);
    *type = (Type){.references = references,
                   .size = size,
                   .alignment = sizeof(void *),
                   .kind = ELEMENT_VALUE_TYPE,
                   .storage = STORAGE_STRUCT,
                   .is_value_type = true,
                   .name = "bytes",
                   .namespace = "",
                   .definition = type};
    return type;
}

IrBlock *ir_new_block(IrBuilder *builder)
{
    IrBlock *block = ARENA_NEW(builder->function->arena, IrBlock);
    block->index = builder->function->block_count++;
    block->region = builder->block->region;
    block->is_cold = builder->block->is_cold;
    block->in_filter = builder->block->in_filter;
    return block;
}

IrBlock *ir_new_cold_block(IrBuilder *builder)
{
    IrBlock *block = ir_new_block(builder);
    block->is_cold = true;
    return block;
}

void ir_enter_block(IrBuilder *builder, IrBlock *block)
{
    block->next = builder->block->next;
    builder->block->next = block;
    builder->block = block;
}

IrInstruction *ir_emit(IrBuilder *builder, IrOp op, IrVariable *result, IrOperand a, IrOperand b)
{
    IrInstruction *instruction = ARENA_NEW(builder->function->arena, IrInstruction);
    instruction->op = op;
    instruction->result = result;
    instruction->a = a;
    instruction->b = b;
    instruction->origin = builder->origin;
    IrBlock *block = builder->block;
    *(block->last ? &block->last->next : &block->first) = instruction;
    block->last = instruction;
    return instruction;
}

/* Emits an instruction into a new variable. It is then builder->block->last. */
static IrOperand compute(IrBuilder *builder, IrOp op, Storage storage, IrOperand a, IrOperand b)
{
    return ir_variable(ir_emit(builder, op, ir_new_variable(builder->function, storage), a, b)->result);
}

/* A pointer into an object is a byref; one into native memory stays a number. */
static Storage derived_storage(IrOperand address)
{
    return address.storage == STORAGE_I64 ? STORAGE_I64 : STORAGE_BYREF;
}

IrOperand ir_add_offset(IrBuilder *builder, IrOperand operand)
{
    return compute(builder, IR_INDEX, operand.storage, operand, ir_int64(0));
}

void ir_move(IrBuilder *builder, IrVariable *destination, IrOperand value)
{
    ir_emit(builder, IR_MOVE, destination, ir_plain(builder, value), ir_none);
}

IrOperand ir_unary(IrBuilder *builder, IrOp op, Storage result, IrOperand a, uint8_t flags)
{
    IrOperand value = fold_unary(op, result, a, flags);
    if (value.kind != OPERAND_NONE)
        return value;
    value = compute(builder, op, result, ir_plain(builder, a), ir_none);
    builder->block->last->flags = flags;
    return value;
}

IrOperand ir_binary(IrBuilder *builder, IrOp op, IrOperand a, IrOperand b)
{
    Storage storage = storage_is_word(a.storage) ? STORAGE_I64 : a.storage;
    IrOperand value = fold_binary(op, storage, a, b);
    if (value.kind != OPERAND_NONE)
        return value;
    a = ir_plain(builder, a);
    return compute(builder, op, storage, a, ir_plain(builder, b));
}

IrOperand ir_compare(IrBuilder *builder, IrCondition condition, IrOperand a, IrOperand b)
{
    bool holds;
    if (ir_decide(condition, a, b, &holds))
        return ir_int32(holds);
    a = ir_plain(builder, a);
    IrOperand value = compute(builder, IR_COMPARE, STORAGE_I32, a, ir_plain(builder, b));
    builder->block->last->condition = condition;
    return value;
}

IrOperand ir_extend(IrBuilder *builder, Storage result, IrOperand a, Storage from, uint8_t flags)
{
    if (a.kind == OPERAND_INTEGER)
        return ir_integer(result, fold_extend(a.integer, from, flags));
    if (from == STORAGE_I32 && result == STORAGE_I32 && a.storage == STORAGE_I32)
        return a;
    IrOperand value = compute(builder, IR_EXTEND, result, ir_plain(builder, a), ir_none);
    builder->block->last->storage = from;
    builder->block->last->flags = flags;
    return value;
}

IrOperand ir_displace(IrBuilder *builder, IrOperand address, int64_t offset)
{
    /* Small enough that a symbol plus its offset is still a near address. */
    enum { MOST_FOLDED = 1 << 20 };
    if (address.kind == OPERAND_INTEGER)
        return ir_integer(derived_storage(address), (int64_t)((uint64_t)address.integer + (uint64_t)offset));
    if (offset <= -MOST_FOLDED || offset >= MOST_FOLDED || llabs(address.offset + offset) >= MOST_FOLDED) {
        IrOperand value = compute(builder, IR_INDEX, derived_storage(address), address, ir_int64(offset));
        builder->block->last->scale = 1;
        return value;
    }
    address.storage = derived_storage(address);
    address.offset += (int32_t)offset;
    return address;
}

IrOperand ir_index(IrBuilder *builder, IrOperand address, IrOperand index, int64_t scale)
{
    if (index.kind == OPERAND_INTEGER)
        return ir_displace(builder, address, (int64_t)((uint64_t)index.integer * (uint64_t)scale));
    IrOperand value = compute(builder, IR_INDEX, derived_storage(address), address, ir_plain(builder, index));
    builder->block->last->scale = scale;
    return value;
}

IrOperand ir_load(IrBuilder *builder, Storage storage, IrOperand address, uint32_t alias)
{
    IrOperand value = compute(builder, IR_LOAD, storage_widened(storage), address, ir_none);
    builder->block->last->storage = storage;
    builder->block->last->alias = alias;
    return value;
}

IrInstruction *ir_store(IrBuilder *builder, Storage storage, IrOperand address, IrOperand value, uint32_t alias)
{
    IrInstruction *store = ir_emit(builder, IR_STORE, NULL, address, ir_plain(builder, value));
    store->storage = storage;
    store->alias = alias;
    return store;
}

IrInstruction *ir_call(IrBuilder *builder, IrOperand target, Storage result, const IrOperand *arguments, uint32_t count)
{
    IrCall *call = ARENA_NEW(builder->function->arena, IrCall);
    call->arguments = ARENA_ARRAY(builder->function->arena, IrOperand, count);
    call->argument_count = count;
    for (uint32_t index = 0; index < count; index++)
        call->arguments[index] = ir_plain(builder, arguments[index]);
    IrVariable *variable = result == STORAGE_VOID ? NULL : ir_new_variable(builder->function, result);
    IrInstruction *instruction = ir_emit(builder, IR_CALL, variable, target, ir_none);
    instruction->call = call;
    return instruction;
}

IrOperand ir_call_leaf(IrBuilder *builder, Code leaf, Storage result, const IrOperand *arguments, uint32_t count)
{
    IrInstruction *call = ir_call(builder, ir_symbol(leaf), result, arguments, count);
    call->call->is_leaf = true;
    return call->result ? ir_variable(call->result) : ir_none;
}

void ir_check(IrBuilder *builder, IrCondition throws_if, IrOperand a, IrOperand b, Code thrower)
{
    bool holds;
    if (ir_decide(throws_if, a, b, &holds) && !holds)
        return;
    a = ir_plain(builder, a);
    IrInstruction *check = ir_emit(builder, IR_CHECK, NULL, a, ir_plain(builder, b));
    check->condition = throws_if;
    check->c = ir_symbol(thrower);
}

static void set_targets(IrBuilder *builder, IrBlock *const *targets, uint32_t count)
{
    builder->block->targets = ARENA_ARRAY(builder->function->arena, IrBlock *, count);
    builder->block->target_count = count;
    memcpy(builder->block->targets, targets, count * sizeof(IrBlock *));
}

void ir_jump(IrBuilder *builder, IrBlock *target)
{
    ir_emit(builder, IR_JUMP, NULL, ir_none, ir_none);
    set_targets(builder, &target, 1);
}

void ir_join(IrBuilder *builder, IrBlock *block)
{
    ir_jump(builder, block);
    ir_enter_block(builder, block);
}

void ir_branch(IrBuilder *builder, IrCondition condition, IrOperand a, IrOperand b, IrBlock *taken, IrBlock *other)
{
    a = ir_plain(builder, a);
    ir_emit(builder, IR_BRANCH, NULL, a, ir_plain(builder, b))->condition = condition;
    set_targets(builder, (IrBlock *[]){taken, other}, 2);
}

void ir_switch(IrBuilder *builder, IrOperand index, IrBlock *const *targets, uint32_t count)
{
    ir_emit(builder, IR_SWITCH, NULL, index, ir_none);
    set_targets(builder, targets, count);
}
