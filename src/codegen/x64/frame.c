/* The frame, from the frame pointer down: saved registers, variables that start undefined, variables that start
 * zeroed, temporaries, whatever STACK_ALLOCATE has taken, and outgoing arguments. */
#include "codegen/x64/compiler.h"

#include "base/check.h"

enum { WORD = 8, STACK_ALIGNMENT = 16, PAGE = 4096, LARGEST_FRAME = 1 << 30, FIRST_STACK_PARAMETER = 16 };

static const Register callee_saved[] = {RBX, R12, R13, R14, R15};

static size_t saved_register_count(const IrFunction *function)
{
    return function->region_count ? COUNT_OF(callee_saved) : 0;
}

static int32_t saved_register_slot(size_t index)
{
    return -WORD * ((int32_t)index + 1);
}

static int32_t reserve(Compiler *compiler, size_t size, size_t alignment)
{
    size_t end = align_up(compiler->frame_size + size, alignment);
    CHECK(end <= LARGEST_FRAME, "a method's variables pass the limit of 1 GB");
    compiler->frame_size = (uint32_t)end;
    return -(int32_t)end;
}

int32_t frame_new_slot(Compiler *compiler)
{
    return reserve(compiler, WORD, WORD);
}

static bool is_struct(const IrVariable *variable)
{
    return variable->storage == STORAGE_STRUCT;
}

static void place_variable(Compiler *compiler, const IrVariable *variable)
{
    Home *home = home_of(compiler, variable);
    if (!is_struct(variable))
        home->slot = frame_new_slot(compiler);
    else
        home->slot = reserve(compiler, variable->type->size, variable->type->alignment > WORD ? STACK_ALIGNMENT : WORD);
    home->is_resident = true;
}

static bool has_own_slot(const IrVariable *variable)
{
    return variable->is_source || variable->in_memory;
}

static uint32_t root_count(const IrVariable *variable)
{
    if (is_struct(variable))
        return variable->type->references.count + variable->type->byrefs.count;
    return storage_is_traced(variable->storage);
}

static FrameRoot *add_roots(FrameRoot *next, int32_t slot, OffsetList list, RootKind kind)
{
    for (uint32_t index = 0; index < list.count; index++)
        *next++ = (FrameRoot){slot + (int32_t)list.offsets[index], kind};
    return next;
}

static FrameRoot *add_roots_of(FrameRoot *next, int32_t slot, const IrVariable *variable)
{
    RootKind reference = variable->is_pinned ? ROOT_PINNED : ROOT_REFERENCE;
    RootKind byref = variable->is_pinned ? ROOT_PINNED : ROOT_BYREF;
    if (is_struct(variable))
        return add_roots(add_roots(next, slot, variable->type->references, reference), slot, variable->type->byrefs,
                         byref);
    if (storage_is_traced(variable->storage))
        *next++ = (FrameRoot){slot, variable->storage == STORAGE_BYREF ? byref : reference};
    return next;
}

FrameRoots frame_roots_of(const Compiler *compiler, IrVariable *const *variables, uint32_t count)
{
    uint32_t total = 0;
    for (uint32_t index = 0; index < count; index++)
        total += root_count(variables[index]);
    if (!total)
        return (FrameRoots){0};
    FrameRoot *roots = near_allocate(total * sizeof(FrameRoot)), *next = roots;
    for (uint32_t index = 0; index < count; index++)
        next = add_roots_of(next, home_of(compiler, variables[index])->slot, variables[index]);
    return (FrameRoots){roots, total};
}

static void describe_frame(const Compiler *compiler, CompiledCode *code, size_t root_total, size_t source_count)
{
    FrameRoot *root = near_allocate(root_total * sizeof(FrameRoot) + source_count * sizeof(int32_t));
    int32_t *offset = (int32_t *)(root + root_total);
    code->roots = (FrameRoots){root, (uint32_t)root_total};
    code->variable_offsets = offset;
    for (size_t index = 0; index < saved_register_count(compiler->function); index++)
        *root++ = (FrameRoot){saved_register_slot(index), ROOT_CONSERVATIVE};
    VECTOR_EACH (variable, &compiler->function->variables) {
        if (has_own_slot(*variable))
            root = add_roots_of(root, home_of(compiler, *variable)->slot, *variable);
        if ((*variable)->is_source)
            *offset++ = home_of(compiler, *variable)->slot;
    }
}

/* Places the source and memory variables, and emits the part of the prologue that does not need the frame's size. */
void frame_start(Compiler *compiler, CompiledCode *code)
{
    const IrFunction *function = compiler->function;
    size_t root_total = saved_register_count(function), source_count = 0;
    for (size_t index = 0; index < saved_register_count(function); index++)
        store_scalar(compiler, STORAGE_I64, in_memory(RBP, frame_new_slot(compiler)), callee_saved[index]);
    VECTOR_EACH (parameter, &function->parameters)
        if ((*parameter)->is_source)
            place_variable(compiler, *parameter);
    VECTOR_EACH (variable, &function->variables) {
        Home *home = home_of(compiler, *variable);
        home->reg = home->hint = NO_REGISTER;
        if (!has_own_slot(*variable))
            continue;
        root_total += root_count(*variable);
        source_count += (*variable)->is_source;
        if (!home->is_resident && !(*variable)->starts_zeroed && !root_count(*variable))
            place_variable(compiler, *variable);
    }
    uint32_t undefined_size = compiler->frame_size;
    VECTOR_EACH (variable, &function->variables)
        if (has_own_slot(*variable) && !home_of(compiler, *variable)->is_resident)
            place_variable(compiler, *variable);
    clear_bytes(compiler, in_memory(RBP, -(int32_t)compiler->frame_size), compiler->frame_size - undefined_size);
    describe_frame(compiler, code, root_total, source_count);
}

/* The stretch of the block list that takes in every block where a crossing temporary is live or assigned. */
typedef struct Span {
    const IrVariable *variable;
    uint32_t first, last;
    struct Span *next_starting, *next_ending;
} Span;

typedef VECTOR(Span) Spans;

static bool is_in_part(const Compiler *compiler, const IrBlock *block, bool in_filter)
{
    return block->in_filter == in_filter && compiler->blocks[block->index].entry_count;
}

/* Until it is placed, a crossing temporary's `slot` is the index of its span. */
static void open_span(Compiler *compiler, Spans *spans, const IrVariable *variable)
{
    Home *home = home_of(compiler, variable);
    if (home->is_resident)
        return;
    home->is_resident = true;
    home->slot = (int32_t)spans->count;
    VECTOR_PUSH_IN(compiler->function->arena, spans, (Span){.variable = variable, .first = UINT32_MAX});
}

static void open_spans(Compiler *compiler, Spans *spans, const IrBlock *block)
{
    const LiveSet *live = liveness_at_start(compiler->liveness, block);
    for (uint32_t index = 0; index < live->count; index++)
        if (home_of(compiler, live->members[index])->reg == NO_REGISTER || block != compiler->function->first_block)
            open_span(compiler, spans, live->members[index]);
}

static void widen_span(const Compiler *compiler, const Spans *spans, const IrVariable *variable, uint32_t rank)
{
    if (!variable || variable->is_source || !home_of(compiler, variable)->is_resident)
        return;
    Span *span = &spans->items[home_of(compiler, variable)->slot];
    span->first = span->first < rank ? span->first : rank;
    span->last = rank;
}

static void widen_spans(const Compiler *compiler, const Spans *spans, const IrBlock *block, uint32_t rank)
{
    const LiveSet *live = liveness_at_start(compiler->liveness, block);
    for (uint32_t index = 0; index < live->count; index++)
        widen_span(compiler, spans, live->members[index], rank);
    IR_EACH_INSTRUCTION (instruction, block) {
        widen_span(compiler, spans, instruction->result, rank);
        if (instruction->op == IR_CALL)
            widen_span(compiler, spans, instruction->call->second_result, rank);
    }
}

/* A linear scan: spans that do not overlap share a slot. */
static void place_spans(Compiler *compiler, const Spans *spans, uint32_t rank_count)
{
    Arena *arena = compiler->function->arena;
    Span **starting = ARENA_ARRAY(arena, Span *, rank_count), **ending = ARENA_ARRAY(arena, Span *, rank_count);
    int32_t *vacant = ARENA_ARRAY(arena, int32_t, spans->count);
    size_t vacant_count = 0;
    VECTOR_EACH (span, spans) {
        span->next_starting = starting[span->first];
        span->next_ending = ending[span->last];
        starting[span->first] = ending[span->last] = span;
    }
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        for (const Span *span = starting[rank]; span; span = span->next_starting)
            home_of(compiler, span->variable)->slot = vacant_count ? vacant[--vacant_count] : frame_new_slot(compiler);
        for (const Span *span = ending[rank]; span; span = span->next_ending)
            vacant[vacant_count++] = home_of(compiler, span->variable)->slot;
    }
}

/* Filters run while the rest of the function waits in a call, so they share none of its temporaries' slots. */
static void start_filters(Compiler *compiler)
{
    registers_forget(compiler);
    compiler->free_slots.count = 0;
    compiler->filter_stack_slot = frame_new_slot(compiler);
    VECTOR_EACH (variable, &compiler->function->variables)
        if (!has_own_slot(*variable))
            *home_of(compiler, *variable) = (Home){.reg = NO_REGISTER, .hint = NO_REGISTER};
}

/* Notes the register that each parameter arrives in, which is enough for one that only the entry block reads. */
static void expect_parameters(Compiler *compiler)
{
    ArgumentCursor cursor = {0};
    VECTOR_EACH (parameter, &compiler->function->parameters)
        home_of(compiler, *parameter)->reg = next_argument(&cursor, (*parameter)->storage);
}

/* Makes residents of the temporaries that cross a block boundary, in the filters or else in the rest. */
void frame_place_crossing(Compiler *compiler, bool in_filter)
{
    if (in_filter)
        start_filters(compiler);
    else
        expect_parameters(compiler);
    Spans spans = {0};
    IR_EACH_BLOCK (block, compiler->function)
        if (is_in_part(compiler, block, in_filter))
            open_spans(compiler, &spans, block);
    if (!spans.count)
        return;
    uint32_t rank = 0;
    IR_EACH_BLOCK (block, compiler->function)
        if (is_in_part(compiler, block, in_filter))
            widen_spans(compiler, &spans, block, rank++);
    place_spans(compiler, &spans, rank);
}

/* Zeroes those of the temporaries live at an entry that must not start with what the stack held. */
void frame_clear_unassigned(Compiler *compiler, const LiveSet *live)
{
    for (uint32_t index = 0; index < live->count; index++) {
        const IrVariable *variable = live->members[index];
        bool is_in_register = home_of(compiler, variable)->reg != NO_REGISTER;
        if (!is_in_register && (variable->starts_zeroed || storage_is_traced(variable->storage)))
            clear_bytes(compiler, slot_of(compiler, variable), WORD);
    }
}

/* A stack parameter is copied, because the caller reports its own argument words, and no root may be reported twice. */
void frame_receive_parameters(Compiler *compiler, const LiveSet *live)
{
    ArgumentCursor cursor = {0};
    VECTOR_EACH (parameter, &compiler->function->parameters) {
        Register reg = next_argument(&cursor, (*parameter)->storage);
        bool is_needed = (*parameter)->is_source || live_set_contains(live, *parameter);
        if (reg != NO_REGISTER) {
            Future future = {.last_use = home_of(compiler, *parameter)->last_use, .is_needed = is_needed};
            registers_assign(compiler, *parameter, reg, future);
        } else if (is_needed) {
            Place word = in_memory(RBP, FIRST_STACK_PARAMETER + WORD * ((int32_t)cursor.words - 1));
            load_scalar(compiler, STORAGE_I64, R11, word);
            store_scalar(compiler, STORAGE_I64, slot_of(compiler, *parameter), R11);
        }
    }
}

static uint32_t argument_size(const IrCall *call)
{
    ArgumentCursor cursor = {0};
    for (uint32_t index = 0; index < call->argument_count; index++)
        next_argument(&cursor, call->arguments[index].storage);
    return cursor.words * WORD;
}

/* Most functions learn this as their calls are emitted. Those that move the stack pointer must look ahead. */
uint32_t frame_outgoing_size(Compiler *compiler)
{
    if (!compiler->knows_outgoing_size) {
        IR_EACH_BLOCK (block, compiler->function)
            IR_EACH_INSTRUCTION (instruction, block)
                if (instruction->op == IR_CALL && argument_size(instruction->call) > compiler->outgoing_size)
                    compiler->outgoing_size = argument_size(instruction->call);
        compiler->knows_outgoing_size = true;
    }
    return (uint32_t)align_up(compiler->outgoing_size, STACK_ALIGNMENT);
}

/* Touches every page on the way down, so that the guard page cannot be jumped. The last round overshoots, and leaves
 * minus the excess in r11. */
void frame_lower_stack(Compiler *compiler)
{
    Assembler *assembler = &compiler->assembler;
    Label next_page = {0};
    x64_bind(assembler, &next_page);
    x64_emit(assembler, X64_TEST, RAX, in_memory(RSP, 0));
    x64_with_immediate(assembler, X64_SUB | WIDE, in_register(RSP), PAGE);
    x64_with_immediate(assembler, X64_SUB | WIDE, in_register(R11), PAGE);
    x64_jump(assembler, IF_ABOVE, &next_page);
    x64_between(assembler, X64_SUB | WIDE, RSP, R11);
    x64_with_immediate(assembler, X64_AND | WIDE, in_register(RSP), -STACK_ALIGNMENT);
    x64_emit(assembler, X64_TEST, RAX, in_memory(RSP, 0));
}

void frame_emit_head(Compiler *compiler)
{
    Assembler *assembler = &compiler->assembler;
    size_t size = align_up(compiler->frame_size + align_up(compiler->outgoing_size, STACK_ALIGNMENT), STACK_ALIGNMENT);
    if (compiler->function->calls_left) {
        x64_unary(assembler, X64_DEC, in_memory(NO_REGISTER, (int32_t)near_address(compiler->function->calls_left)));
        x64_leave_if(assembler, IF_SIGN, compiler->function->when_hot);
    }
    x64_plain(assembler, X64_PUSH, RBP);
    x64_between(assembler, X64_STORE | WIDE, RSP, RBP);
    if (size >= PAGE) {
        x64_set(assembler, R11, (int64_t)size);
        frame_lower_stack(compiler);
    } else if (size) {
        x64_with_immediate(assembler, X64_SUB | WIDE, in_register(RSP), (int32_t)size);
    }
}

void frame_emit_epilogue(Compiler *compiler)
{
    for (size_t index = 0; index < saved_register_count(compiler->function); index++)
        load_scalar(compiler, STORAGE_I64, callee_saved[index], in_memory(RBP, saved_register_slot(index)));
    x64_plain(&compiler->assembler, X64_LEAVE, RAX);
}
