/* Control flow. Labels are imported lowest offset first, so nearly every label has met all its edges by then, and a
 * label with one edge simply continues that edge's block with its stack, constants and known types intact. */
#include "ir/import/importer.h"

#include <math.h>
#include <string.h>

Label label_here(const Importer *importer)
{
    const IrBlock *block = importer->builder.block;
    return (Label){
        .region = block->region, .in_filter = block->in_filter, .is_cold = block->is_cold, .weight = importer->weight};
}

void labels_create(Importer *importer)
{
    Frame *frame = importer->frame;
    frame->exit = label_here(importer);
    frame->labels = ARENA_ARRAY(importer->arena, Label, frame->scan.blocks.count);
    for (uint32_t index = 0, last_head = 0, loops_end = 0; index < frame->scan.blocks.count; index++) {
        ScannedBlock block = frame->scan.blocks.items[index];
        Label *label = &frame->labels[index];
        *label = frame->exit;
        label->has_late_arrivals = block.loop_end != 0;
        label->last_head = block.offset < loops_end ? last_head : 0;
        last_head = block.loop_end ? index + 1 : last_head;
        loops_end = block.loop_end > loops_end ? block.loop_end : loops_end;
    }
    weigh_labels(importer);
}

Label *label_at(Importer *importer, int64_t offset)
{
    Frame *frame = importer->frame;
    uint32_t number = frame->scan.block_numbers[offset];
    require(importer, number != 0);
    return &frame->labels[number - 1];
}

/* Whether a branch from later code to an unread loop head could still lead forwards to the label. */
static bool lies_in_unread_loop(const Frame *frame, uint32_t index)
{
    const ScannedBlock *blocks = frame->scan.blocks.items;
    for (uint32_t head = frame->labels[index].last_head; head; head = frame->labels[head - 1].last_head)
        if (blocks[head - 1].loop_end > blocks[index].offset && !frame->labels[head - 1].is_imported)
            return true;
    return false;
}

Label *flow_next_label(Importer *importer)
{
    Frame *frame = importer->frame;
    while (frame->lowest_pending < frame->scan.blocks.count && !frame->labels[frame->lowest_pending].is_pending)
        frame->lowest_pending++;
    if (frame->lowest_pending == frame->scan.blocks.count)
        return NULL;
    Label *label = &frame->labels[frame->lowest_pending];
    bool could_continue_edge = label->edges && (label->edges->depth || (!label->block && !label->edges->next));
    if (could_continue_edge && !label->has_late_arrivals)
        label->has_late_arrivals = lies_in_unread_loop(frame, frame->lowest_pending);
    return label;
}

static void make_pending(Importer *importer, Label *label)
{
    Frame *frame = importer->frame;
    label->is_pending = !label->is_imported;
    size_t index = ((uintptr_t)label - (uintptr_t)frame->labels) / sizeof(Label);
    if (index < frame->lowest_pending)
        frame->lowest_pending = (uint32_t)index;
}

static IrBlock *block_of(Importer *importer, Label *label)
{
    if (!label->block) {
        label->block = ir_new_block(&importer->builder);
        label->block->region = label->region;
        label->block->in_filter = label->in_filter;
        label->block->is_cold = label->is_cold;
    }
    return label->block;
}

static uint32_t stack_depth(const Importer *importer)
{
    return (uint32_t)importer->stack.count - importer->frame->stack_base;
}

static void assign_entry(Importer *importer, Value entry, Value value)
{
    require(importer, (entry.storage == STORAGE_STRUCT) == (value.storage == STORAGE_STRUCT));
    if (entry.storage == STORAGE_STRUCT)
        store_place(importer, (Place){entry.type, entry.operand, ALIAS_DATA, true}, value);
    else
        ir_move(&importer->builder, entry.operand.variable,
                convert_implicitly(importer, value.operand, entry.operand.storage));
}

/* The values may be the label's own variables in another order, so all are read before any is written. The stack
 * stays as it is, for the other targets of a branch. */
static void arrive_late(Importer *importer, Label *label)
{
    require(importer, stack_depth(importer) == label->entry_depth);
    Value *copies = ARENA_ARRAY(importer->arena, Value, label->entry_depth);
    for (uint32_t index = 0; index < label->entry_depth; index++)
        copies[index] = copy_aside(importer, make_box(importer, *peek(importer, label->entry_depth - 1 - index)));
    for (uint32_t index = 0; index < label->entry_depth; index++)
        assign_entry(importer, label->entry_stack[index], copies[index]);
    ir_jump(&importer->builder, label->block);
}

/* A deferred box may cross a branch within one instruction, since nothing there can touch it. */
static bool is_cil_label(const Importer *importer, const Label *label)
{
    const Frame *frame = importer->frame;
    return label == &frame->exit ||
           (uintptr_t)label - (uintptr_t)frame->labels < frame->scan.blocks.count * sizeof(Label);
}

static void make_boxes(Importer *importer)
{
    for (size_t index = importer->frame->stack_base; index < importer->stack.count; index++) {
        Value value = make_box(importer, importer->stack.items[index]);
        importer->stack.items[index] = value;
    }
}

/* Ends the current block. The label is not needed if nothing reaches that block. */
void flow_goto(Importer *importer, Label *label)
{
    if (importer->is_dead) {
        ir_emit(&importer->builder, IR_UNREACHABLE, NULL, ir_none, ir_none);
        return;
    }
    if (label->is_imported) {
        arrive_late(importer, label);
        return;
    }
    if (is_cil_label(importer, label))
        make_boxes(importer);
    Edge *edge = ARENA_NEW(importer->arena, Edge);
    *edge = (Edge){label->edges, importer->builder.block, NULL, stack_depth(importer)};
    if (edge->depth) {
        edge->stack = ARENA_ARRAY(importer->arena, Value, edge->depth);
        memcpy(edge->stack, peek(importer, edge->depth - 1), edge->depth * sizeof(Value));
    }
    label->edges = edge;
    make_pending(importer, label);
}

/* The block for one target of a branch: the label's own, or a new one in which to hand over the stack. */
static IrBlock *branch_target(Importer *importer, Label *label)
{
    IrBuilder *builder = &importer->builder;
    if (stack_depth(importer) == 0 && !importer->is_dead) {
        require(importer, label->entry_depth == 0);
        make_pending(importer, label);
        return block_of(importer, label);
    }
    IrBlock *source = builder->block, *target = ir_new_block(builder);
    target->is_cold = label->is_cold;
    ir_enter_block(builder, target);
    flow_goto(importer, label);
    builder->block = source;
    return target;
}

/* Branches on the comparison itself where its result is only being tested. */
static void fuse_comparison(Importer *importer, IrCondition *condition, IrOperand *a, IrOperand *b)
{
    const IrInstruction *last = importer->builder.block->last;
    if (!last || last->op != IR_COMPARE || a->kind != OPERAND_VARIABLE || last->result != a->variable ||
        !ir_is_integer(*b, 0) || *condition > IR_NOT_EQUAL)
        return;
    bool overwrites_operand = (last->a.kind == OPERAND_VARIABLE && last->a.variable == last->result) ||
                              (last->b.kind == OPERAND_VARIABLE && last->b.variable == last->result);
    if (overwrites_operand)
        return;
    *condition = *condition == IR_NOT_EQUAL ? last->condition : ir_opposite(last->condition, last->a.storage);
    *a = last->a;
    *b = last->b;
}

/* A label may have other ways in, so none is taken more often than the branch runs. Of two, the rarer says more. */
static void note_odds(Importer *importer, Label *const *labels, uint32_t count)
{
    enum { GREATEST_ODDS = 10 };
    if (!importer->frame->profile || importer->weight <= 0)
        return;
    for (uint32_t index = 0; index < count; index++)
        if (!labels[index]->is_counted && !labels[index]->is_cold)
            return;
    uint8_t *odds = ARENA_ARRAY(importer->arena, uint8_t, count);
    for (uint32_t index = 0; index < count; index++) {
        float weight = labels[index]->weight;
        if (count == 2 && weight > labels[!index]->weight)
            weight = fmaxf(importer->weight - labels[!index]->weight, labels[!index]->weight / 2);
        float share = fminf(weight / importer->weight, 1);
        odds[index] = (uint8_t)fmaxf(0, roundf(log2f(share)) + GREATEST_ODDS);
    }
    importer->builder.block->last->odds = odds;
}

void flow_branch(Importer *importer, IrCondition condition, IrOperand a, IrOperand b, Label *taken, Label *other)
{
    bool holds;
    if (ir_decide(condition, a, b, &holds)) {
        flow_goto(importer, holds ? taken : other);
        return;
    }
    if (is_cil_label(importer, taken))
        make_boxes(importer);
    fuse_comparison(importer, &condition, &a, &b);
    IrBlock *taken_block = branch_target(importer, taken);
    ir_branch(&importer->builder, condition, a, b, taken_block, branch_target(importer, other));
    note_odds(importer, (Label *[]){taken, other}, 2);
}

void leave_if(Importer *importer, IrCondition condition, IrOperand a, IrOperand b, IrBlock *taken)
{
    IrBlock *other = ir_new_block(&importer->builder);
    ir_branch(&importer->builder, condition, a, b, taken, other);
    ir_enter_block(&importer->builder, other);
}

void join(Importer *importer, IrBlock *block)
{
    ir_join(&importer->builder, block);
}

static bool same_operand(IrOperand a, IrOperand b)
{
    return a.kind == b.kind && a.storage == b.storage && a.offset == b.offset && a.integer == b.integer;
}

static Storage merged_storage(Storage a, Storage b)
{
    if (a == b)
        return a;
    a = storage_widened(a);
    b = storage_widened(b);
    /* Storages are declared so that the later of two that can meet holds both. */
    return a > b ? a : b;
}

/* What is known of a stack entry whichever way control arrives. */
static Value merge_knowledge(Value merged, Value value)
{
    if (ir_is_integer(merged.operand, 0) && merged.storage == STORAGE_REFERENCE) {
        merged.operand = ir_none;
        merged.type = value.type;
        merged.is_exact = value.is_exact;
    } else if (merged.type != value.type && merged.storage != STORAGE_STRUCT && !ir_is_integer(value.operand, 0)) {
        merged.type = NULL;
        merged.is_exact = false;
    } else if (!ir_is_integer(value.operand, 0)) {
        merged.is_exact &= value.is_exact;
    }
    merged.storage = merged_storage(merged.storage, value.storage);
    merged.is_non_null &= value.is_non_null;
    merged.is_instance_code &= value.is_instance_code;
    merged.is_owned &= value.is_owned;
    merged.element_alias = merged.element_alias == value.element_alias ? value.element_alias : 0;
    merged.method = merged.method == value.method ? value.method : NULL;
    return merged;
}

/* Gives a stack position one home, which each edge fills unless they all agree already. */
static Value merge_position(Importer *importer, const Label *label, uint32_t index)
{
    Value first = label->edges->stack[index], merged = first;
    bool agree = !label->has_late_arrivals;
    for (const Edge *edge = label->edges->next; edge; edge = edge->next) {
        agree &= same_operand(first.operand, edge->stack[index].operand);
        merged = merge_knowledge(merged, edge->stack[index]);
    }
    if (agree) {
        merged.operand = first.operand;
        return merged;
    }
    if (merged.storage == STORAGE_STRUCT) {
        require(importer, first.storage == STORAGE_STRUCT);
        merged = new_struct(importer, first.type);
    } else {
        merged.operand = ir_variable(ir_new_variable(importer->function, storage_widened(merged.storage)));
        merged = label->has_late_arrivals ? scalar_value(merged.operand) : merged;
        merged.is_owned = true;
    }
    for (const Edge *edge = label->edges; edge; edge = edge->next) {
        importer->builder.block = edge->block;
        assign_entry(importer, merged, edge->stack[index]);
    }
    return merged;
}

static void merge_stacks(Importer *importer, Label *label)
{
    uint32_t depth = label->edges ? label->edges->depth : 0;
    for (const Edge *edge = label->edges; edge; edge = edge->next)
        require(importer, edge->depth == depth);
    /* A branch names a label's block directly only with an empty stack. */
    require(importer, depth == 0 || !label->block);
    importer->stack.count = importer->frame->stack_base;
    if (depth && !importer->frame->caller && label != &importer->frame->exit && is_cil_label(importer, label))
        reserve_temporaries(importer);
    label->entry_depth = depth;
    label->entry_stack = ARENA_ARRAY(importer->arena, Value, depth);
    for (uint32_t index = 0; index < depth; index++) {
        label->entry_stack[index] = merge_position(importer, label, index);
        push(importer, label->entry_stack[index]);
    }
}

static bool continues_edge(const Label *label)
{
    const Edge *edge = label->edges;
    return !label->block && !edge->next && !label->has_late_arrivals && edge->block->region == label->region &&
           edge->block->in_filter == label->in_filter && edge->block->is_cold == label->is_cold;
}

/* Goes on at the label, after a block has ended. If nothing reaches the label, the stack stays as it is. */
void flow_enter(Importer *importer, Label *label)
{
    IrBuilder *builder = &importer->builder;
    IrBlock *previous = builder->block;
    importer->weight = label->weight;
    importer->is_dead = !label->is_pending;
    label->is_pending = false;
    label->is_imported = true;
    if (!importer->is_dead)
        merge_stacks(importer, label);
    if (label->edges && continues_edge(label)) {
        builder->block = label->edges->block;
        return;
    }
    for (const Edge *edge = label->edges; edge; edge = edge->next) {
        builder->block = edge->block;
        ir_jump(builder, block_of(importer, label));
    }
    builder->block = previous;
    ir_enter_block(builder, block_of(importer, label));
}

void flow_after_throw(Importer *importer)
{
    ir_enter_block(&importer->builder, ir_new_cold_block(&importer->builder));
    importer->is_dead = true;
}

static Label *instruction_target(Importer *importer, uint32_t index)
{
    const Frame *frame = importer->frame;
    return label_at(importer, cil_target(frame->scan.body.code, &frame->instruction, index));
}

void import_branch(Importer *importer)
{
    flow_goto(importer, instruction_target(importer, 0));
}

void import_conditional_branch(Importer *importer)
{
    if (importer->frame->instruction.op == CIL_BRANCH_ON_ZERO) {
        Storage storage = peek(importer, 0)->storage;
        push_operand(importer, ir_integer(storage_is_word(storage) ? storage : STORAGE_I32, 0));
    }
    IrOperand a, b;
    IrCondition condition = pop_comparison(importer, &a, &b);
    Label *next = label_at(importer, importer->frame->instruction.next);
    flow_branch(importer, condition, a, b, instruction_target(importer, 0), next);
}

void import_switch(Importer *importer)
{
    IrOperand index = convert_implicitly(importer, pop_scalar(importer), STORAGE_I32);
    uint32_t count = importer->frame->instruction.target_count;
    Label *next = label_at(importer, importer->frame->instruction.next);
    if (index.kind == OPERAND_INTEGER) {
        flow_goto(importer,
                  (uint32_t)index.integer < count ? instruction_target(importer, (uint32_t)index.integer) : next);
        return;
    }
    make_boxes(importer);
    IrBlock **targets = ARENA_ARRAY(importer->arena, IrBlock *, count + 1);
    Label **labels = ARENA_ARRAY(importer->arena, Label *, count + 1);
    for (uint32_t target = 0; target <= count; target++) {
        labels[target] = target < count ? instruction_target(importer, target) : next;
        targets[target] = branch_target(importer, labels[target]);
    }
    ir_switch(&importer->builder, index, targets, count + 1);
    note_odds(importer, labels, count + 1);
}

/* Returns the top of the stack from the function itself. */
void make_return(Importer *importer)
{
    IrBuilder *builder = &importer->builder;
    Type *type = importer->frame->signature->result;
    IrOperand results[2] = {ir_none, ir_none};
    Value value = type->storage == STORAGE_VOID ? (Value){0} : coerce(importer, pop(importer), type);
    if (importer->result_address) {
        store_place(importer, (Place){type, ir_variable(importer->result_address), ALIAS_DATA, true}, value);
    } else if (type->storage == STORAGE_STRUCT) {
        load_pieces(importer, value, results);
    } else if (type->storage != STORAGE_VOID) {
        results[0] = ir_plain(builder, value.operand);
    }
    if (importer->frame->method->implementation & METHOD_IMPLEMENTATION_SYNCHRONIZED && importer->frame->labels) {
        Label outside = label_here(importer);
        outside.region = IR_NO_REGION;
        flow_goto(importer, &outside);
        flow_enter(importer, &outside);
        emit_monitor_call(importer, "Exit");
    }
    ir_emit(builder, IR_RETURN, NULL, results[0], results[1]);
}

void import_return(Importer *importer)
{
    Frame *frame = importer->frame;
    Type *type = frame->signature->result;
    require(importer, stack_depth(importer) == (type->storage != STORAGE_VOID));
    if (!frame->caller) {
        make_return(importer);
        return;
    }
    if (type->storage != STORAGE_VOID)
        push(importer, coerce(importer, pop(importer), type));
    flow_goto(importer, &frame->exit);
}
