/* Calls, returns and jumps. */
#include "codegen/x64/compiler.h"

enum { REGISTER_ARGUMENT_LIMIT = 14, LONGEST_COMPARE_CHAIN = 3 };

/* Operands that must all reach their registers at once. */
typedef struct {
    struct {
        const IrOperand *operand;
        Register source, destination; /* The source is NO_REGISTER unless a move is still to be made. */
    } moves[REGISTER_ARGUMENT_LIMIT];
    uint32_t count;
} Shuffle;

static void shuffle_add(const Compiler *compiler, Shuffle *shuffle, Register destination, const IrOperand *operand)
{
    Register source = operand->kind == OPERAND_VARIABLE ? home_of(compiler, operand->variable)->reg : NO_REGISTER;
    if (source == destination)
        return;
    shuffle->moves[shuffle->count].operand = source == NO_REGISTER ? operand : NULL;
    shuffle->moves[shuffle->count].source = source;
    shuffle->moves[shuffle->count++].destination = destination;
}

/* A bit for each register that a move has yet to read. */
static uint32_t shuffle_sources(const Shuffle *shuffle)
{
    uint64_t sources = 0;
    for (uint32_t index = 0; index < shuffle->count; index++)
        sources |= UINT64_C(1) << shuffle->moves[index].source;
    return (uint32_t)sources;
}

/* Makes the moves that overwrite no source, and says whether there were any. */
static bool shuffle_advance(Compiler *compiler, Shuffle *shuffle, uint32_t sources)
{
    bool has_moved = false;
    for (uint32_t index = 0; index < shuffle->count; index++) {
        if (shuffle->moves[index].source == NO_REGISTER || sources & 1U << shuffle->moves[index].destination)
            continue;
        x64_move(&compiler->assembler, shuffle->moves[index].destination, shuffle->moves[index].source);
        shuffle->moves[index].source = NO_REGISTER;
        has_moved = true;
    }
    return has_moved;
}

static void shuffle_break_cycle(Compiler *compiler, Shuffle *shuffle, Register source)
{
    Register scratch = is_vector_register(source) ? XMM15 : R10;
    x64_move(&compiler->assembler, scratch, source);
    for (uint32_t index = 0; index < shuffle->count; index++)
        if (shuffle->moves[index].source == source)
            shuffle->moves[index].source = scratch;
}

/* Leaves r11 alone, and no variable in a register. */
static void shuffle_emit(Compiler *compiler, Shuffle *shuffle)
{
    for (uint32_t sources = shuffle_sources(shuffle); sources; sources = shuffle_sources(shuffle))
        if (!shuffle_advance(compiler, shuffle, sources))
            shuffle_break_cycle(compiler, shuffle, __builtin_ctz(sources));
    for (uint32_t index = 0; index < shuffle->count; index++)
        if (shuffle->moves[index].operand)
            fetch_into(compiler, shuffle->moves[index].destination, shuffle->moves[index].operand);
    registers_forget(compiler);
}

/* Gives the number of stack words. */
static uint32_t pass_arguments(Compiler *compiler, const IrCall *call)
{
    Shuffle shuffle;
    shuffle.count = 0;
    ArgumentCursor cursor = {0};
    for (uint32_t index = 0; index < call->argument_count; index++) {
        const IrOperand *argument = &call->arguments[index];
        Register reg = next_argument(&cursor, argument->storage);
        if (reg != NO_REGISTER)
            shuffle_add(compiler, &shuffle, reg, argument);
        else
            store_operand(compiler, argument->storage, in_memory(RSP, 8 * ((int32_t)cursor.words - 1)), argument);
    }
    shuffle_emit(compiler, &shuffle);
    if (cursor.words * 8 > compiler->outgoing_size)
        compiler->outgoing_size = cursor.words * 8;
    return cursor.words;
}

static bool is_direct(const IrInstruction *call)
{
    return call->a.kind == OPERAND_SYMBOL && !call->call->through_cell && !call->call->is_tail;
}

/* Gives a place that passing the arguments will not disturb. */
static Place fetch_target(Compiler *compiler, const IrInstruction *instruction)
{
    const IrOperand *target = &instruction->a;
    if (target->kind == OPERAND_SYMBOL && (instruction->call->through_cell || is_direct(instruction)))
        return fetch_address(compiler, target);
    bool is_variable = target->kind == OPERAND_VARIABLE;
    Register reg = is_variable && home_of(compiler, target->variable)->reg == RAX ? RAX : R11;
    fetch_into(compiler, reg, target);
    return instruction->call->through_cell ? in_memory(reg, is_variable ? target->offset : 0) : in_register(reg);
}

static void add_site(Compiler *compiler, const IrBlock *block, IrOrigin origin, uint32_t words, FrameRoots roots)
{
    CodeSite site = {.return_offset = compiler->assembler.size,
                     .region = block->region,
                     .argument_words = (uint16_t)words,
                     .in_filter = block->in_filter,
                     .origin = origin,
                     .roots = roots};
    VECTOR_PUSH_IN(compiler->function->arena, &compiler->sites, site);
}

static Code symbol_code(const IrOperand *symbol)
{
    return (Code)symbol->symbol + symbol->offset;
}

Register emit_call(Compiler *compiler, const IrInstruction *instruction)
{
    const IrCall *call = instruction->call;
    registers_save_for_call(compiler);
    Place target = fetch_target(compiler, instruction);
    uint32_t words = pass_arguments(compiler, call);
    if (call->is_tail)
        frame_emit_epilogue(compiler);
    if (is_direct(instruction))
        x64_call(&compiler->assembler, symbol_code(&instruction->a));
    else
        x64_unary(&compiler->assembler, call->is_tail ? X64_JMP : X64_CALL, target);
    if (!call->is_leaf) {
        FrameRoots roots = frame_roots_of(compiler, compiler->step->survivors, compiler->step->survivor_count);
        add_site(compiler, compiler->block, instruction->origin, words, roots);
    }
    return instruction->result ? result_register(STORAGE_VOID, instruction->result->storage) : NO_REGISTER;
}

Register emit_check(Compiler *compiler, const IrInstruction *instruction)
{
    FailedCheck *failed = ARENA_NEW(compiler->function->arena, FailedCheck);
    *failed = (FailedCheck){.next = compiler->failed_checks, .check = instruction, .block = compiler->block};
    compiler->failed_checks = failed;
    x64_jump(&compiler->assembler, emit_comparison(compiler, instruction), &failed->label);
    return NO_REGISTER;
}

/* The call does not return, so only what the pad needs survives it, and all of that is resident. */
void emit_failed_checks(Compiler *compiler)
{
    for (FailedCheck *failed = compiler->failed_checks; failed; failed = failed->next) {
        const IrBlock *pad = ir_pad_of(compiler->function, failed->block);
        const LiveSet *live = pad ? liveness_at_start(compiler->liveness, pad) : &(LiveSet){0};
        x64_bind(&compiler->assembler, &failed->label);
        x64_call(&compiler->assembler, symbol_code(&failed->check->c));
        add_site(compiler, failed->block, failed->check->origin, 0,
                 frame_roots_of(compiler, live->members, live->count));
    }
    compiler->failed_checks = NULL;
}

static void jump_to(Compiler *compiler, const IrBlock *target)
{
    if (target != compiler->next_block)
        x64_jump(&compiler->assembler, ALWAYS, label_of(compiler, target));
}

Register emit_jump(Compiler *compiler, const IrInstruction *instruction)
{
    (void)instruction;
    jump_to(compiler, compiler->block->targets[0]);
    return NO_REGISTER;
}

Register emit_branch(Compiler *compiler, const IrInstruction *instruction)
{
    IrBlock *const *targets = compiler->block->targets;
    Condition condition = emit_comparison(compiler, instruction);
    bool inverts = targets[0] == compiler->next_block;
    x64_jump(&compiler->assembler, condition ^ inverts, label_of(compiler, targets[inverts]));
    jump_to(compiler, targets[!inverts]);
    return NO_REGISTER;
}

/* The table is data, filled in once the code has its address. */
static void jump_through_table(Compiler *compiler, Register selector, uint32_t case_count)
{
    Assembler *assembler = &compiler->assembler;
    JumpTable *table = ARENA_NEW(compiler->function->arena, JumpTable);
    *table = (JumpTable){compiler->jump_tables, compiler->block, near_allocate(case_count * sizeof(Code))};
    compiler->jump_tables = table;
    x64_with_immediate(assembler, X64_CMP, in_register(selector), (int32_t)case_count);
    x64_jump(assembler, IF_ABOVE_OR_EQUAL, label_of(compiler, compiler->block->targets[case_count]));
    x64_between(assembler, X64_LOAD, R11, selector);
    x64_unary(assembler, X64_JMP, (Place){(int32_t)near_address(table->entries), PLACE_MEMORY, NO_REGISTER, R11, 3});
}

Register emit_switch(Compiler *compiler, const IrInstruction *instruction)
{
    IrBlock *const *targets = compiler->block->targets;
    uint32_t case_count = compiler->block->target_count - 1;
    Register selector = fetch_register(compiler, &instruction->a);
    if (case_count > LONGEST_COMPARE_CHAIN) {
        jump_through_table(compiler, selector, case_count);
        return NO_REGISTER;
    }
    for (uint32_t index = 0; index < case_count; index++) {
        x64_with_immediate(&compiler->assembler, X64_CMP, in_register(selector), (int32_t)index);
        x64_jump(&compiler->assembler, IF_EQUAL, label_of(compiler, targets[index]));
    }
    jump_to(compiler, targets[case_count]);
    return NO_REGISTER;
}

Register emit_return(Compiler *compiler, const IrInstruction *instruction)
{
    const Storage *results = compiler->function->results;
    Shuffle shuffle;
    shuffle.count = 0;
    if (results[0] != STORAGE_VOID)
        shuffle_add(compiler, &shuffle, result_register(STORAGE_VOID, results[0]), &instruction->a);
    if (results[1] != STORAGE_VOID)
        shuffle_add(compiler, &shuffle, result_register(results[0], results[1]), &instruction->b);
    shuffle_emit(compiler, &shuffle);
    frame_emit_epilogue(compiler);
    x64_plain(&compiler->assembler, X64_RET, RAX);
    return NO_REGISTER;
}

uint32_t emit_filter_entry(Compiler *compiler, const IrBlock *filter)
{
    uint32_t offset = compiler->assembler.size;
    store_scalar(compiler, STORAGE_I64, in_memory(RBP, compiler->filter_stack_slot), RSP);
    x64_set(&compiler->assembler, R11, frame_outgoing_size(compiler));
    frame_lower_stack(compiler);
    frame_clear_unassigned(compiler, liveness_at_start(compiler->liveness, filter));
    x64_jump(&compiler->assembler, ALWAYS, label_of(compiler, filter));
    return offset;
}

Register emit_end_filter(Compiler *compiler, const IrInstruction *instruction)
{
    fetch_into(compiler, RAX, &instruction->a);
    load_scalar(compiler, STORAGE_I64, RSP, in_memory(RBP, compiler->filter_stack_slot));
    x64_plain(&compiler->assembler, X64_RET, RAX);
    return NO_REGISTER;
}

Register emit_unreachable(Compiler *compiler, const IrInstruction *instruction)
{
    (void)instruction;
    x64_plain(&compiler->assembler, X64_UD2, RAX);
    return NO_REGISTER;
}
