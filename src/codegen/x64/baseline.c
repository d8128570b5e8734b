/* The baseline compiler's driver. Each block is read backwards, to learn when its values die, and then emitted. */
#include "codegen/backend.h"

#include "base/check.h"
#include "codegen/x64/compiler.h"

static Register emit_nothing(Compiler *compiler, const IrInstruction *instruction)
{
    (void)compiler, (void)instruction;
    return NO_REGISTER;
}

static Emitter *const emitters[IR_OP_COUNT] = {
    [IR_MOVE] = emit_move,
    [IR_ADD] = emit_arithmetic,
    [IR_SUBTRACT] = emit_arithmetic,
    [IR_MULTIPLY] = emit_arithmetic,
    [IR_DIVIDE] = emit_divide,
    [IR_REMAINDER] = emit_divide,
    [IR_DIVIDE_UNSIGNED] = emit_divide,
    [IR_REMAINDER_UNSIGNED] = emit_divide,
    [IR_MULTIPLY_HIGH_UNSIGNED] = emit_multiply_high,
    [IR_AND] = emit_arithmetic,
    [IR_OR] = emit_arithmetic,
    [IR_XOR] = emit_arithmetic,
    [IR_SHIFT_LEFT] = emit_shift,
    [IR_SHIFT_RIGHT] = emit_shift,
    [IR_SHIFT_RIGHT_UNSIGNED] = emit_shift,
    [IR_NEGATE] = emit_negate,
    [IR_POPULATION_COUNT] = emit_count_bits,
    [IR_LEADING_ZEROS] = emit_count_bits,
    [IR_TRAILING_ZEROS] = emit_count_bits,
    [IR_BYTE_SWAP] = emit_byte_swap,
    [IR_ADD_OVERFLOWS] = emit_overflows,
    [IR_SUBTRACT_OVERFLOWS] = emit_overflows,
    [IR_MULTIPLY_OVERFLOWS] = emit_overflows,
    [IR_SQUARE_ROOT] = emit_square_root,
    [IR_ABSOLUTE] = emit_float_sign,
    [IR_FLOOR] = emit_round,
    [IR_CEILING] = emit_round,
    [IR_TRUNCATE] = emit_round,
    [IR_ROUND] = emit_round,
    [IR_EXTEND] = emit_extend,
    [IR_INTEGER_TO_FLOAT] = emit_integer_to_float,
    [IR_FLOAT_TO_INTEGER] = emit_float_to_integer,
    [IR_FLOAT_TO_FLOAT] = emit_float_to_float,
    [IR_REINTERPRET] = emit_reinterpret,
    [IR_COMPARE] = emit_compare,
    [IR_INDEX] = emit_index,
    [IR_FRAME_ADDRESS] = emit_frame_address,
    [IR_LOAD] = emit_load,
    [IR_STORE] = emit_store,
    [IR_COPY] = emit_copy,
    [IR_ZERO] = emit_zero,
    [IR_SIMD] = emit_simd,
    [IR_ATOMIC_EXCHANGE] = emit_atomic,
    [IR_ATOMIC_ADD] = emit_atomic,
    [IR_ATOMIC_COMPARE_EXCHANGE] = emit_atomic,
    [IR_FENCE] = emit_fence,
    [IR_STACK_ALLOCATE] = emit_stack_allocate,
    [IR_COUNT] = emit_count,
    [IR_KEEP_ALIVE] = emit_nothing,
    [IR_CALL] = emit_call,
    [IR_CHECK] = emit_check,
    [IR_JUMP] = emit_jump,
    [IR_BRANCH] = emit_branch,
    [IR_SWITCH] = emit_switch,
    [IR_RETURN] = emit_return,
    [IR_END_FILTER] = emit_end_filter,
    [IR_UNREACHABLE] = emit_unreachable,
};

typedef VECTOR(Step) Steps;

typedef struct {
    const IrBlock **items;
    uint32_t count;
} BlockList;

static bool is_temporary(const IrVariable *variable)
{
    return !variable->is_source;
}

/* A way in that is not a jump counts twice, so that the block assumes nothing about registers. */
enum { BY_JUMP = 1, FROM_OUTSIDE = 2 };

static void reach(Compiler *compiler, BlockList *pending, const IrBlock *block, uint32_t way)
{
    if (!block)
        return;
    if (!compiler->blocks[block->index].entry_count)
        pending->items[pending->count++] = block;
    compiler->blocks[block->index].entry_count += way;
}

static void find_reachable(Compiler *compiler, BlockList *pending)
{
    const IrFunction *function = compiler->function;
    reach(compiler, pending, function->first_block, FROM_OUTSIDE);
    for (uint32_t index = 0; index < function->region_count; index++)
        reach(compiler, pending, function->regions[index].filter, FROM_OUTSIDE);
    while (pending->count) {
        const IrBlock *block = pending->items[--pending->count];
        reach(compiler, pending, ir_pad_of(function, block), FROM_OUTSIDE);
        for (uint32_t index = 0; index < block->target_count; index++)
            reach(compiler, pending, block->targets[index], BY_JUMP);
    }
}

static void list_blocks(const Compiler *compiler, BlockList *list, bool in_filter, bool is_cold)
{
    IR_EACH_BLOCK (block, compiler->function) {
        bool goes_last = block->is_cold && block != compiler->function->first_block;
        if (compiler->blocks[block->index].entry_count && block->in_filter == in_filter && goes_last == is_cold)
            list->items[list->count++] = block;
    }
}

/* Going backwards, an assignment ends what is known about a value. `start` is the position before the block. */
static inline Future take_future(Compiler *compiler, const IrVariable *result, const LiveSet *live, uint32_t start)
{
    if (!result)
        return (Future){.hint = NO_REGISTER};
    Home *home = home_of(compiler, result);
    Future future = {home->last_use > start ? home->last_use : 0, home->hint,
                     result->is_source || live_set_contains(live, result)};
    home->last_use = 0;
    home->hint = NO_REGISTER;
    return future;
}

static void note_use(Compiler *compiler, const IrOperand *operand, uint32_t position, uint32_t start, Register hint)
{
    if (operand->kind != OPERAND_VARIABLE)
        return;
    Home *home = home_of(compiler, operand->variable);
    if (home->last_use <= start)
        home->last_use = position;
    if (hint != NO_REGISTER)
        home->hint = hint;
}

static void note_uses(Compiler *compiler, const IrInstruction *instruction, uint32_t position, uint32_t start)
{
    uint32_t count = ir_ops[instruction->op].operand_count;
    Register hint = instruction->op == IR_RETURN ? result_register(STORAGE_VOID, instruction->a.storage) : NO_REGISTER;
    if (count > 0)
        note_use(compiler, &instruction->a, position, start, hint);
    if (count > 1)
        note_use(compiler, &instruction->b, position, start, NO_REGISTER);
    if (count > 2)
        note_use(compiler, &instruction->c, position, start, NO_REGISTER);
    if (instruction->op != IR_CALL)
        return;
    ArgumentCursor cursor = {0};
    for (uint32_t index = 0; index < instruction->call->argument_count; index++) {
        const IrOperand *argument = &instruction->call->arguments[index];
        note_use(compiler, argument, position, start, next_argument(&cursor, argument->storage));
    }
}

static void note_survivors(Compiler *compiler, Step *step, const LiveSet *live)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < live->count; index++)
        count += storage_is_traced(live->members[index]->storage);
    step->survivors = ARENA_ARRAY(compiler->function->arena, IrVariable *, count);
    for (uint32_t index = 0; index < live->count; index++)
        if (storage_is_traced(live->members[index]->storage))
            step->survivors[step->survivor_count++] = live->members[index];
}

static void study_step(Compiler *compiler, Step *step, const LiveSet *live, uint32_t position)
{
    IrInstruction *instruction = step->instruction;
    uint32_t start = compiler->position;
    if (instruction->op == IR_CALL)
        step->results[1] = take_future(compiler, instruction->call->second_result, live, start);
    step->results[0] = take_future(compiler, instruction->result, live, start);
    if (ir_ops[instruction->op].effects == EFFECT_NONE && !step->results[0].is_needed) {
        step->instruction = NULL;
        return;
    }
    liveness_step_into(compiler->liveness, compiler->block, instruction);
    if (instruction->op == IR_CALL && !instruction->call->is_leaf)
        note_survivors(compiler, step, live);
    liveness_step_back(compiler->liveness, instruction);
    note_uses(compiler, instruction, position, start);
}

/* Gives the temporaries that are live at its start. */
static const LiveSet *study_block(Compiler *compiler, Steps *steps)
{
    steps->count = 0;
    IR_EACH_INSTRUCTION (instruction, compiler->block)
        VECTOR_PUSH_IN(compiler->function->arena, steps, (Step){.instruction = instruction});
    const LiveSet *live = liveness_at_end(compiler->liveness, compiler->block);
    for (size_t index = steps->count; index-- > 0;)
        study_step(compiler, &steps->items[index], live, compiler->position + 1 + (uint32_t)index);
    return live;
}

static void emit_step(Compiler *compiler, const Step *step)
{
    const IrInstruction *instruction = step->instruction;
    CHECK(emitters[instruction->op], "a high-level instruction reached the baseline compiler");
    compiler->step = step;
    Register reg = emitters[instruction->op](compiler, instruction);
    registers_retire_operands(compiler);
    if (!instruction->result)
        return;
    registers_assign(compiler, instruction->result, reg, step->results[0]);
    const IrVariable *second = instruction->op == IR_CALL ? instruction->call->second_result : NULL;
    if (second)
        registers_assign(compiler, second, result_register(instruction->result->storage, second->storage),
                         step->results[1]);
}

/* Whether the block can only be entered from the end of `previous`, and so finds its registers as they were there. */
static bool continues(const Compiler *compiler, const IrBlock *previous, const IrBlock *block)
{
    if (!previous || compiler->blocks[block->index].entry_count != BY_JUMP || previous->target_count > 2)
        return false;
    return previous->target_count &&
           (previous->targets[0] == block || previous->targets[previous->target_count - 1] == block);
}

static void emit_block(Compiler *compiler, const IrBlock *block, Steps *steps)
{
    if (!continues(compiler, compiler->block, block))
        registers_forget(compiler);
    compiler->block = block;
    x64_bind(&compiler->assembler, label_of(compiler, block));
    const LiveSet *live = study_block(compiler, steps);
    if (block == compiler->function->first_block) {
        frame_clear_unassigned(compiler, live);
        frame_receive_parameters(compiler, live);
    }
    VECTOR_EACH (step, steps) {
        compiler->position++;
        if (step->instruction)
            emit_step(compiler, step);
    }
}

/* Emits the filters, or else the rest. */
static void emit_part(Compiler *compiler, BlockList *list, bool in_filter)
{
    Steps steps = {0};
    list->count = 0;
    list_blocks(compiler, list, in_filter, false);
    list_blocks(compiler, list, in_filter, true);
    for (uint32_t index = 0; index < list->count; index++) {
        compiler->next_block = index + 1 < list->count ? list->items[index + 1] : NULL;
        emit_block(compiler, list->items[index], &steps);
    }
    emit_failed_checks(compiler);
}

static CodeRegion *emit_filters(Compiler *compiler, BlockList *list)
{
    const IrFunction *function = compiler->function;
    CodeRegion *regions = near_allocate(function->region_count * sizeof(CodeRegion));
    for (uint32_t index = 0; index < function->region_count; index++) {
        const IrRegion *region = &function->regions[index];
        regions[index] = (CodeRegion){.kind = region->kind, .parent = region->parent, .catch_type = region->catch_type};
        if (region->filter && !compiler->filter_stack_slot)
            frame_place_crossing(compiler, true);
        if (region->filter)
            regions[index].filter_offset = emit_filter_entry(compiler, region->filter);
    }
    if (compiler->filter_stack_slot)
        emit_part(compiler, list, true);
    return regions;
}

static const CodeSite *finish_sites(const Compiler *compiler, uint32_t head_size)
{
    CodeSite *sites = near_allocate(compiler->sites.count * sizeof(CodeSite)), *next = sites;
    VECTOR_EACH (site, &compiler->sites) {
        const IrBlock *pad = site->region == IR_NO_REGION ? NULL : compiler->function->regions[site->region].pad;
        *next = *site;
        next->return_offset += head_size;
        next++->pad_offset = pad ? head_size + label_of(compiler, pad)->offset : 0;
    }
    return sites;
}

/* The head of the prologue comes last, when the frame's size is known. */
static void finish(Compiler *compiler, CompiledCode *code, CodeRegion *regions)
{
    x64_plain(&compiler->assembler, X64_INT3, RAX); /* Keeps the return address of a last call inside the code. */
    uint32_t body_size = compiler->assembler.size;
    frame_emit_head(compiler);
    uint32_t head_size = compiler->assembler.size - body_size;
    code->start = x64_install(&compiler->assembler, body_size);
    code->size = compiler->assembler.size;
    code->sites = finish_sites(compiler, head_size);
    code->site_count = (uint32_t)compiler->sites.count;
    code->regions = regions;
    for (uint32_t index = 0; index < code->region_count; index++)
        regions[index].filter_offset += compiler->function->regions[index].filter ? head_size : 0;
    for (const JumpTable *table = compiler->jump_tables; table; table = table->next)
        for (uint32_t index = 0; index + 1 < table->block->target_count; index++)
            table->entries[index] = code->start + head_size + label_of(compiler, table->block->targets[index])->offset;
}

CompiledCode *baseline_compile(IrFunction *function)
{
    Arena *arena = function->arena;
    uint8_t first_buffer[2048];
    Compiler compiler = {
        .assembler = {.arena = arena, .bytes = first_buffer, .capacity = sizeof(first_buffer)},
        .function = function,
        .liveness = liveness_compute(function, is_temporary),
        .homes = ARENA_ARRAY(arena, Home, function->variables.count),
        .blocks = ARENA_ARRAY(arena, BlockState, function->block_count),
    };
    CompiledCode *code = near_allocate(sizeof(CompiledCode));
    *code = (CompiledCode){.method = function->method,
                           .tier = TIER_BASELINE,
                           .is_loop_entry = function->is_loop_entry,
                           .is_counting = function->calls_left != NULL,
                           .region_count = function->region_count};
    BlockList blocks = {.items = ARENA_ARRAY(arena, const IrBlock *, function->block_count)};
    find_reachable(&compiler, &blocks);
    frame_start(&compiler, code);
    frame_place_crossing(&compiler, false);
    emit_part(&compiler, &blocks, false);
    finish(&compiler, code, emit_filters(&compiler, &blocks));
    return code;
}
