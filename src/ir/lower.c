#include "ir/lower.h"

#include "gc/heap.h"
#include "ir/host.h"
#include "ir/rewrite.h"

/* Branches to a new cold block if the condition holds. Leaves the builder in that block, and gives the other. */
static IrBlock *enter_slow_path(IrBuilder *builder, IrCondition condition, IrOperand a, IrOperand b)
{
    IrBlock *slow = ir_new_cold_block(builder), *fast = ir_new_block(builder);
    ir_branch(builder, condition, a, b, slow, fast);
    ir_enter_block(builder, slow);
    return fast;
}

/* Zeroing a buffer would otherwise wait for memory with nothing else to do. A few lines in a row are enough for the
 * processor to fetch those that follow. */
static void prefetch_next_buffer(IrBuilder *builder, IrOperand object, int64_t size)
{
    enum { SECOND_LEVEL_CACHE = 2, LINE_SIZE = 64, MOST_BYTES = 3 * LINE_SIZE };
    for (int64_t offset = 0; offset < size && offset < MOST_BYTES; offset += LINE_SIZE)
        ir_emit(builder, IR_PREFETCH, NULL, ir_displace(builder, object, GC_BUFFER_SIZE + offset),
                ir_int32(SECOND_LEVEL_CACHE));
}

/* The protocol is gc/heap.h's. `length` is none for a plain object. */
static void allocate(IrBuilder *builder, const IrInstruction *instruction, IrOperand size, IrOperand length)
{
    IrOperand type = ir_symbol(instruction->type), cursor = ir_thread_local(&gc_buffer.cursor);
    IrOperand object = ir_load(builder, STORAGE_I64, cursor, ALIAS_COLLECTOR);
    IrOperand next = ir_binary(builder, IR_ADD, object, size);
    IrOperand limit = ir_load(builder, STORAGE_I64, ir_thread_local(&gc_buffer.limit), ALIAS_COLLECTOR);
    IrBlock *done = ir_new_block(builder);
    IrBlock *fast = enter_slow_path(builder, IR_ABOVE, next, limit);
    ir_move(builder, instruction->result,
            length.kind == OPERAND_NONE ? IR_CALL_HELPER(builder, HELPER_NEW_OBJECT, STORAGE_REFERENCE, type)
                                        : IR_CALL_HELPER(builder, HELPER_NEW_VECTOR, STORAGE_REFERENCE, type, length));
    ir_jump(builder, done);

    ir_enter_block(builder, fast);
    ir_store(builder, STORAGE_I64, cursor, next, ALIAS_COLLECTOR);
    if (builder->function->tier == TIER_OPTIMIZED)
        prefetch_next_buffer(builder, object, length.kind == OPERAND_NONE ? instruction->type->base_size : INT64_MAX);
    ir_move(builder, instruction->result, object);
    object = ir_variable(instruction->result);
    ir_store(builder, STORAGE_I64, object, type, ALIAS_HEADER);
    if (length.kind != OPERAND_NONE) {
        /* CoreLib also reads a length as a field. */
        IrOperand narrowed = ir_extend(builder, STORAGE_I32, length, STORAGE_I32, 0);
        ir_store(builder, STORAGE_I32, ir_displace(builder, object, offsetof(Array, length)), narrowed, ALIAS_ANY);
    }
    ir_join(builder, done);
}

static void lower_new_object(IrBuilder *builder, const IrInstruction *instruction)
{
    const Type *type = instruction->type;
    if (type->flags & TYPE_HAS_FINALIZER)
        ir_move(builder, instruction->result,
                IR_CALL_HELPER(builder, HELPER_NEW_OBJECT, STORAGE_REFERENCE, ir_symbol(type)));
    else
        allocate(builder, instruction, ir_int64(type->base_size), ir_none);
}

static void lower_new_vector(IrBuilder *builder, const IrInstruction *instruction)
{
    /* A length that is negative or absurd must not wrap into a small size. Any such has a bit above the 32nd, which
     * is shifted into a size that no buffer holds, so the one test sends it to the runtime. */
    const Type *type = instruction->type;
    IrOperand length = instruction->a;
    IrOperand excess = ir_binary(builder, IR_SHIFT_RIGHT_UNSIGNED, length, ir_int32(32));
    IrOperand count = ir_extend(builder, STORAGE_I64, length, STORAGE_I32, IR_UNSIGNED);
    IrOperand size = ir_binary(builder, IR_MULTIPLY, count, ir_int64(type_component_size(type)));
    size = ir_binary(builder, IR_AND, ir_binary(builder, IR_ADD, size, ir_int64(type->base_size + 7)), ir_int64(-8));
    size = ir_binary(builder, IR_OR, size, ir_binary(builder, IR_SHIFT_LEFT, excess, ir_int32(24)));
    allocate(builder, instruction, size, length);
}

static void lower_poll(IrBuilder *builder, const IrInstruction *instruction)
{
    if (builder->function->tier == TIER_OPTIMIZED && !(instruction->flags & IR_VOLATILE)) {
        ir_emit(builder, IR_TOUCH_POLL_PAGE, NULL, ir_symbol(ir_host.poll_page), ir_none);
        return;
    }
    IrOperand requested = ir_load(builder, STORAGE_I32, ir_symbol(ir_host.safepoint_requested), ALIAS_RUNTIME);
    builder->block->last->flags = IR_VOLATILE;
    IrBlock *done = enter_slow_path(builder, IR_NOT_EQUAL, requested, ir_int32(0));
    builder->block->region = IR_NO_REGION; /* It never throws. */
    ir_call_helper(builder, HELPER_POLL, STORAGE_VOID, NULL, 0);
    ir_join(builder, done);
}

static void lower_initialize_class(IrBuilder *builder, const Type *type)
{
    IrOperand flag = ir_displace(builder, ir_symbol(type), offsetof(Type, initialized));
    IrOperand initialized = ir_load(builder, STORAGE_U8, flag, ALIAS_RUNTIME);
    builder->block->last->flags = IR_VOLATILE;
    IrBlock *done = enter_slow_path(builder, IR_EQUAL, initialized, ir_int32(0));
    IR_CALL_HELPER(builder, HELPER_INITIALIZE_CLASS, STORAGE_VOID, ir_symbol(type));
    ir_join(builder, done);
}

static void mark_card(IrBuilder *builder, IrOperand slot)
{
    IrOperand card = ir_binary(builder, IR_SHIFT_RIGHT_UNSIGNED, slot, ir_int32(GC_CARD_SHIFT));
    card = ir_binary(builder, IR_AND, card, ir_int64(GC_CARD_MASK));
    ir_store(builder, STORAGE_U8, ir_index(builder, ir_symbol(gc_cards), card, 1), ir_int32(1), ALIAS_COLLECTOR);
}

/* Marks a reference's card only if the next reference could lie more than a card beyond the last one marked. */
static void mark_cards_of_struct(IrBuilder *builder, IrOperand address, OffsetList references)
{
    uint32_t marked = 0;
    for (uint32_t index = 0; index < references.count; index++) {
        bool is_end = index == 0 || index == references.count - 1;
        if (!is_end && references.offsets[index + 1] - marked <= 1U << GC_CARD_SHIFT)
            continue;
        marked = references.offsets[index];
        mark_card(builder, ir_displace(builder, address, marked));
    }
}

static void lower_barrier(IrBuilder *builder, IrInstruction *instruction)
{
    instruction->flags &= (uint8_t)~IR_BARRIER;
    ir_append(builder, instruction);
    if (instruction->op == IR_COPY)
        mark_cards_of_struct(builder, instruction->a, instruction->type->references);
    else
        mark_card(builder, instruction->a);
}

static void lower_instruction(void *unused, IrBuilder *builder, IrInstruction *instruction)
{
    (void)unused;
    switch (instruction->op) {
    case IR_NEW_OBJECT: lower_new_object(builder, instruction); break;
    case IR_NEW_VECTOR: lower_new_vector(builder, instruction); break;
    case IR_POLL: lower_poll(builder, instruction); break;
    case IR_INITIALIZE_CLASS: lower_initialize_class(builder, instruction->type); break;
    default:
        if (instruction->flags & IR_BARRIER)
            lower_barrier(builder, instruction);
        else
            ir_append(builder, instruction);
    }
}

static bool is_high_level(const IrBlock *block)
{
    IR_EACH_INSTRUCTION (instruction, block)
        if (ir_ops[instruction->op].effects & EFFECT_HIGH_LEVEL || instruction->flags & IR_BARRIER)
            return true;
    return false;
}

void ir_lower(IrFunction *function)
{
    for (IrBlock *block = function->first_block; block;)
        block = is_high_level(block) ? ir_rewrite_block(function, block, lower_instruction, NULL) : block->next;
}
