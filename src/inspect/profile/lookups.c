#include "inspect/profile/lookups.h"

#include "vm/machine.h"

static Code enter, count_object, count_own_object;

void lookups_start(void)
{
    enter = machine_foreign_stub((const void *)tally_enter, CALL_LEAF, 0);
    count_object = machine_foreign_stub((const void *)tally_object, CALL_LEAF, 0);
    count_own_object = machine_foreign_stub((const void *)tally_own_object, CALL_LEAF, 0);
}

static bool is_worth_inlining(const IrBuilder *builder)
{
    return builder->function->tier == TIER_OPTIMIZED && !builder->block->is_cold;
}

static IrOperand load_member(IrBuilder *builder, Storage storage, IrOperand entry, size_t offset)
{
    IrOperand value = ir_load(builder, storage, ir_displace(builder, entry, (int64_t)offset), ALIAS_RUNTIME);
    return storage == STORAGE_I32 ? ir_extend(builder, STORAGE_I64, value, STORAGE_I32, IR_UNSIGNED) : value;
}

static void add_to_member(IrBuilder *builder, IrOperand entry, size_t offset, IrOperand more)
{
    IrOperand sum = ir_binary(builder, IR_ADD, load_member(builder, STORAGE_I64, entry, offset), more);
    ir_store(builder, STORAGE_I64, ir_displace(builder, entry, (int64_t)offset), sum, ALIAS_RUNTIME);
}

static void require_member(IrBuilder *builder, Storage storage, IrOperand entry, size_t offset, IrOperand wanted,
                           IrBlock *missed)
{
    IrBlock *equal = ir_new_block(builder);
    ir_branch(builder, IR_NOT_EQUAL, load_member(builder, storage, entry, offset), wanted, missed, equal);
    ir_enter_block(builder, equal);
}

/* Goes on where the key's entry is the first that is looked at, and gives that entry. */
static IrOperand find_entry(IrBuilder *builder, IrOperand context, IrOperand probe, IrBlock *missed)
{
    IrOperand key =
        ir_binary(builder, IR_ADD, context, ir_binary(builder, IR_SHIFT_LEFT, probe, ir_int32(TALLY_PROBE_SHIFT)));
    IrOperand hash = ir_binary(builder, IR_MULTIPLY, key, ir_int64((int64_t)TALLY_MULTIPLIER));
    IrOperand shift = ir_load(builder, STORAGE_I32, ir_thread_local(&tally.shift), ALIAS_RUNTIME);
    IrOperand offset = ir_binary(builder, IR_MULTIPLY, ir_binary(builder, IR_SHIFT_RIGHT_UNSIGNED, hash, shift),
                                 ir_int64(sizeof(TallyEntry)));
    IrOperand entry = ir_binary(builder, IR_ADD,
                                ir_load(builder, STORAGE_I64, ir_thread_local(&tally.entries), ALIAS_RUNTIME), offset);
    require_member(builder, STORAGE_I64, entry, offsetof(TallyEntry, context), context, missed);
    if (!ir_is_integer(probe, TALLY_SHORT))
        require_member(builder, STORAGE_I32, entry, offsetof(TallyEntry, probe), probe, missed);
    return entry;
}

static void pass_to(IrBuilder *builder, IrBlock *target, IrBlock *next)
{
    ir_jump(builder, target);
    ir_enter_block(builder, next);
}

IrOperand emit_entering(IrBuilder *builder, IrOperand context)
{
    if (!is_worth_inlining(builder))
        return ir_call_leaf(builder, enter, STORAGE_I64, &context, 1);
    IrVariable *node = ir_new_variable(builder->function, STORAGE_I64);
    IrBlock *missed = ir_new_cold_block(builder), *done = ir_new_block(builder);
    IrOperand entry = find_entry(builder, ir_binary(builder, IR_ADD, context, ir_int64(TALLY_ENTERING)),
                                 ir_int64(TALLY_SHORT), missed);
    ir_move(builder, node,
            ir_binary(builder, IR_SHIFT_LEFT, load_member(builder, STORAGE_I32, entry, offsetof(TallyEntry, value)),
                      ir_int32(32)));
    pass_to(builder, done, missed);
    ir_move(builder, node, ir_call_leaf(builder, enter, STORAGE_I64, &context, 1));
    pass_to(builder, done, done);
    return ir_variable(node);
}

/* The allocation's operand may have been its result's variable, so the length is read from the object. */
static IrOperand size_of_vector(IrBuilder *builder, const IrInstruction *allocation)
{
    const Type *type = allocation->type;
    IrOperand length =
        ir_load(builder, STORAGE_I32, ir_displace(builder, ir_variable(allocation->result), offsetof(Array, length)),
                ALIAS_HEADER);
    IrOperand size = ir_binary(builder, IR_MULTIPLY, ir_extend(builder, STORAGE_I64, length, STORAGE_I32, IR_UNSIGNED),
                               ir_int64(type_component_size(type)));
    return ir_binary(builder, IR_AND, ir_binary(builder, IR_ADD, size, ir_int64(type->base_size + 7)), ir_int64(-8));
}

/* Only a large object is born with bits in its header. */
static void set_tag(IrBuilder *builder, const IrInstruction *allocation, IrOperand entry)
{
    IrOperand site =
        ir_load(builder, STORAGE_I32, ir_displace(builder, entry, offsetof(TallyEntry, value)), ALIAS_RUNTIME);
    IrOperand bits = ir_binary(builder, IR_MULTIPLY, site, ir_int32((1 << GC_TAG_SHIFT) / SITE_ALIGNMENT));
    IrOperand header = ir_displace(builder, ir_variable(allocation->result),
                                   (int64_t)offsetof(ObjectHeader, collector) - (int64_t)sizeof(ObjectHeader));
    if (allocation->op == IR_NEW_VECTOR || allocation->type->base_size >= GC_LARGE_OBJECT_SIZE)
        bits = ir_binary(builder, IR_OR, bits, ir_load(builder, STORAGE_I32, header, ALIAS_COLLECTOR));
    ir_store(builder, STORAGE_I32, header, bits, ALIAS_COLLECTOR);
}

void emit_counting(IrBuilder *builder, const IrInstruction *allocation, IrOperand context, bool is_node,
                   const Probe *probe)
{
    if (is_node)
        context = ir_binary(builder, IR_ADD, context, ir_symbol(probe));
    IrOperand arguments[] = {ir_variable(allocation->result), context, ir_symbol(probe)};
    IrBlock *done = is_worth_inlining(builder) ? ir_new_block(builder) : NULL;
    if (done) {
        IrBlock *missed = ir_new_cold_block(builder);
        IrOperand entry = find_entry(builder, context, is_node ? ir_int64(TALLY_SHORT) : ir_symbol(probe), missed);
        add_to_member(builder, entry, offsetof(TallyEntry, amount.count), ir_int64(1));
        if (allocation->op == IR_NEW_VECTOR)
            add_to_member(builder, entry, offsetof(TallyEntry, amount.bytes), size_of_vector(builder, allocation));
        set_tag(builder, allocation, entry);
        pass_to(builder, done, missed);
    }
    ir_call_leaf(builder, is_node ? count_own_object : count_object, STORAGE_VOID, arguments, is_node ? 2 : 3);
    if (done)
        pass_to(builder, done, done);
}
