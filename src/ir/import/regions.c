/* Exception clauses as control flow.
 *
 * The vm has chosen the handler to run before it lands at a pad. Each pad takes its own handler or passes on to its
 * parent's. A finally block exists once: whoever enters it leaves a number that says where it goes on, and number 0
 * gives the exception back to the vm. A synchronized method, and an async one that must restore the thread's
 * contexts, has one more region around all the others. */
#include "ir/import/importer.h"

typedef struct Handler {
    const BodyClause *clause; /* NULL for the region around a whole method. */
    IrVariable *exception;
    IrVariable *continuation;                 /* Of a finally or fault block, as are the following. */
    IrVariable *target_frame, *target_region; /* Where the exception is going. */
    IrBlock *end;
    VECTOR(IrBlock *) continuations;
} Handler;

enum { MOST_INLINED_REGIONS = 16 };

static bool protects(const BodyClause *clause, int64_t offset)
{
    return offset >= clause->try_start && offset < clause->try_end;
}

static bool handles(const BodyClause *clause, uint32_t offset)
{
    return offset >= clause->handler_start && offset < clause->handler_end;
}

static bool filters(const BodyClause *clause, uint32_t offset)
{
    return clause->kind == CLAUSE_FILTER && offset >= clause->filter_start && offset < clause->handler_start;
}

static bool catches(ClauseKind kind)
{
    return kind == CLAUSE_CATCH || kind == CLAUSE_FILTER;
}

/* The region of the first clause from `first` on that protects the whole range, or else the one around the frame. */
static int32_t enclosing_region(const Frame *frame, uint32_t first, uint32_t start, uint32_t end)
{
    const MethodBody *body = &frame->scan.body;
    for (uint32_t index = first; index < body->clause_count; index++)
        if (start >= body->clauses[index].try_start && end <= body->clauses[index].try_end && !frame->is_idle[index])
            return frame->first_region + (int32_t)index;
    return frame->outer_region;
}

static void locate_label(Label *label, const Frame *frame, uint32_t offset)
{
    const MethodBody *body = &frame->scan.body;
    for (const BodyClause *clause = body->clauses; clause < body->clauses + body->clause_count; clause++) {
        label->in_filter |= filters(clause, offset);
        label->in_handler |= filters(clause, offset) || handles(clause, offset);
        label->has_late_arrivals |= offset == clause->handler_start && !catches(clause->kind);
    }
    /* The vm swallows what escapes a filter. */
    label->region = label->in_filter ? IR_NO_REGION : enclosing_region(frame, 0, offset, offset + 1);
}

bool is_in_handler(const Importer *importer)
{
    const MethodBody *body = &importer->frame->scan.body;
    uint32_t offset = importer->frame->instruction.offset;
    for (const BodyClause *clause = body->clauses; clause < body->clauses + body->clause_count; clause++)
        if (filters(clause, offset) || handles(clause, offset))
            return true;
    return false;
}

/* ECMA-335 I.12.4.2.8. A target of -1 is outside the method. */
static bool may_cross(const BodyClause *clause, uint32_t source, int64_t target, bool is_leave)
{
    if (filters(clause, source) != filters(clause, (uint32_t)target))
        return false;
    if (handles(clause, source) != handles(clause, (uint32_t)target))
        return is_leave && handles(clause, source) && catches(clause->kind);
    if (protects(clause, source) == protects(clause, target) || target == clause->try_start)
        return true;
    return is_leave && protects(clause, source);
}

void regions_check_exits(Importer *importer)
{
    const MethodBody *body = &importer->frame->scan.body;
    const CilInstruction *instruction = &importer->frame->instruction;
    bool returns = instruction->op == CIL_RETURN || instruction->op == CIL_JUMP_TO_METHOD;
    for (const BodyClause *clause = body->clauses; clause < body->clauses + body->clause_count; clause++) {
        require(importer, !returns || may_cross(clause, instruction->offset, -1, false));
        require(importer, !cil_falls_through(instruction->op) ||
                              may_cross(clause, instruction->offset, instruction->next, false));
        for (uint32_t index = 0; index < instruction->target_count; index++)
            require(importer, may_cross(clause, instruction->offset, cil_target(body->code, instruction, index),
                                        instruction->op == CIL_LEAVE));
    }
}

void regions_check_entry(Importer *importer, uint32_t offset)
{
    const MethodBody *body = &importer->frame->scan.body;
    if (importer->stack.count == importer->frame->stack_base)
        return;
    for (const BodyClause *clause = body->clauses; clause < body->clauses + body->clause_count; clause++)
        require(importer, offset != clause->try_start);
}

void emit_monitor_call(Importer *importer, const char *name)
{
    Frame *frame = importer->frame;
    if (method_is_static(frame->method))
        push(importer, type_object_value(frame->method->owner));
    else
        push(importer, importer->lock_object);
    call_method(importer, core_method("System.Threading.Monitor", name, 1));
}

static void take_lock(Importer *importer)
{
    if (!method_is_static(importer->frame->method)) {
        push_arguments(importer, 0);
        drop(importer, importer->frame->argument_count - 1);
        require(importer, peek(importer, 0)->storage == STORAGE_REFERENCE);
        importer->lock_object = copy_aside(importer, pop(importer));
        importer->lock_object.is_owned = false;
    }
    emit_monitor_call(importer, "Enter");
}

/* Whether the clause only calls an empty method on a local struct, as foreach over most collections does. */
static bool does_nothing(Importer *importer, const BodyClause *clause)
{
    static const CilOp pattern[] = {CIL_LOCAL_ADDRESS, CIL_CONSTRAINED, CIL_CALL_VIRTUAL, CIL_END_FINALLY};
    const Frame *frame = importer->frame;
    CilInstruction found[COUNT_OF(pattern)];
    for (uint32_t index = 0, offset = clause->handler_start; index < COUNT_OF(pattern); offset = found[index++].next)
        if (!cil_decode(frame->scan.body.code, offset, &found[index]) || found[index].op != pattern[index])
            return false;
    Type *type = loaded_type(importer, resolve_type(&frame->scope, found[1].token, importer->error));
    Method *method = type->is_value_type ? find_implementation(type, token_method(importer, found[2].token)) : NULL;
    return method && method->owner == type && facts_of(method)->code_size == 1 && !type_class_constructor(type);
}

static void create_clause_regions(Importer *importer)
{
    Frame *frame = importer->frame;
    const MethodBody *body = &frame->scan.body;
    frame->is_idle = ARENA_ARRAY(importer->arena, bool, body->clause_count);
    for (uint32_t index = 0; is_optimizing(importer) && index < body->clause_count; index++)
        frame->is_idle[index] =
            body->clauses[index].kind == CLAUSE_FINALLY && does_nothing(importer, &body->clauses[index]);
    for (uint32_t index = 0; index < body->clause_count; index++) {
        const BodyClause *clause = &body->clauses[index];
        IrRegion *region = &importer->function->regions[frame->first_region + index];
        region->kind = frame->fixed_filters ? CLAUSE_CATCH : clause->kind;
        region->parent = enclosing_region(frame, index + 1, clause->try_start, clause->try_end);
        Token caught = frame->fixed_filters ? frame->fixed_filters[index].catch_type : clause->catch_type;
        if (region->kind == CLAUSE_CATCH)
            region->catch_type = loaded_type(importer, resolve_type(&frame->scope, caught, importer->error));
        importer->handlers[frame->first_region + index].clause = clause;
    }
    for (size_t index = 0; index < frame->scan.blocks.count; index++)
        locate_label(&frame->labels[index], frame, frame->scan.blocks.items[index].offset);
}

bool regions_have_room(const Importer *importer, uint32_t clause_count)
{
    const Frame *root = importer->frame;
    while (root->caller)
        root = root->caller;
    return !importer->builder.block->in_filter &&
           importer->function->region_count + clause_count <= root->scan.body.clause_count + MOST_INLINED_REGIONS;
}

static void make_room(Importer *importer, uint32_t clause_count)
{
    if (importer->function->regions)
        return;
    importer->function->regions = ARENA_ARRAY(importer->arena, IrRegion, clause_count + MOST_INLINED_REGIONS);
    importer->handlers = ARENA_ARRAY(importer->arena, Handler, clause_count + MOST_INLINED_REGIONS);
}

/* The function's own clauses come first, so they have the same numbers in both tiers. */
void regions_create(Importer *importer)
{
    Frame *frame = importer->frame;
    IrFunction *function = importer->function;
    uint32_t clause_count = frame->scan.body.clause_count;
    bool is_synchronized = frame->method->implementation & METHOD_IMPLEMENTATION_SYNCHRONIZED;
    bool has_own_region = is_synchronized || restores_contexts(frame);
    if (!clause_count && !has_own_region)
        return;
    make_room(importer, clause_count);
    frame->first_region = (int32_t)function->region_count;
    int32_t around = importer->builder.block->region;
    frame->outer_region = has_own_region ? frame->first_region + (int32_t)clause_count : around;
    function->region_count += clause_count + has_own_region;
    create_clause_regions(importer);
    if (has_own_region)
        function->regions[frame->outer_region] = (IrRegion){.kind = CLAUSE_FAULT, .parent = around};
    if (is_synchronized)
        take_lock(importer);
    else if (has_own_region && (frame->caller || !importer->loop_entry))
        emit_context_capture(importer);
}

void regions_leave(Importer *importer, int32_t outer)
{
    IrBlock *outside = ir_new_block(&importer->builder);
    outside->region = outer;
    join(importer, outside);
}

static IrBlock *enter_cold_block(Importer *importer, int32_t region, bool in_filter)
{
    IrBlock *block = ir_new_cold_block(&importer->builder);
    block->region = region;
    block->in_filter = in_filter;
    ir_enter_block(&importer->builder, block);
    return block;
}

static Value load_exception(Importer *importer)
{
    Value exception = scalar_value(ir_load(&importer->builder, STORAGE_REFERENCE, ir_host.exception, ALIAS_RUNTIME));
    exception.is_non_null = true;
    exception.is_owned = false;
    return exception;
}

static void enter_with_exception(Importer *importer, Value exception, uint32_t offset)
{
    push(importer, exception);
    flow_goto(importer, label_at(importer, offset));
    drop(importer, 1);
}

/* Enters a finally block, and goes on in a new block that it returns to. */
static void call_finally(Importer *importer, int32_t region)
{
    IrBuilder *builder = &importer->builder;
    Handler *handler = &importer->handlers[region];
    Label *label = label_at(importer, handler->clause->handler_start);
    ir_move(builder, handler->continuation, ir_int32((int64_t)handler->continuations.count));
    IrBlock *continuation = ir_new_block(builder);
    continuation->region = label->region;
    VECTOR_PUSH_IN(importer->arena, &handler->continuations, continuation);
    flow_goto(importer, label);
    ir_enter_block(builder, continuation);
}

/* Unassigned, what an exception brings would be live all the way back to the method's entry. */
static void call_finally_without_exception(Importer *importer, int32_t region)
{
    const Handler *handler = &importer->handlers[region];
    require(importer, handler->continuation != NULL);
    ir_move(&importer->builder, handler->exception, ir_null());
    ir_move(&importer->builder, handler->target_frame, ir_int64(0));
    ir_move(&importer->builder, handler->target_region, ir_int32(0));
    call_finally(importer, region);
}

static void run_and_resume(Importer *importer, int32_t region, Value exception)
{
    IrBuilder *builder = &importer->builder;
    IrOperand target_frame = ir_load(builder, STORAGE_I64, ir_host.unwind_frame, ALIAS_RUNTIME);
    IrOperand target_region = ir_load(builder, STORAGE_I32, ir_host.unwind_region, ALIAS_RUNTIME);
    if (!importer->handlers[region].clause && restores_contexts(importer->frame)) {
        regions_leave(importer, importer->function->regions[region].parent);
        emit_context_restoration(importer);
    } else if (!importer->handlers[region].clause) {
        emit_monitor_call(importer, "Exit");
    } else {
        Handler *handler = &importer->handlers[region];
        handler->continuation = ir_new_variable(importer->function, STORAGE_I32);
        handler->target_frame = target_frame.variable;
        handler->target_region = target_region.variable;
        call_finally(importer, region);
    }
    IR_CALL_HELPER(builder, HELPER_RESUME_UNWINDING, STORAGE_VOID, exception.operand, target_frame, target_region);
}

static void enter_handler(Importer *importer, int32_t index)
{
    IrRegion *region = &importer->function->regions[index];
    Value exception = load_exception(importer);
    ir_store(&importer->builder, STORAGE_REFERENCE, ir_host.exception, ir_null(), ALIAS_RUNTIME);
    importer->handlers[index].exception = exception.operand.variable;
    if (!catches(region->kind)) {
        run_and_resume(importer, index, exception);
        return;
    }
    const BodyClause *clause = importer->handlers[index].clause;
    exception.type = region->catch_type;
    const Frame *frame = importer->frame;
    if (frame->fixed_filters)
        fixed_filter_take_exception(importer, &frame->fixed_filters[clause - frame->scan.body.clauses], exception);
    enter_with_exception(importer, exception, clause->handler_start);
    /* For a loop entry, the vm runs the filters of the baseline frame beneath. */
    if (region->kind == CLAUSE_FILTER && !importer->loop_entry) {
        region->filter = enter_cold_block(importer, IR_NO_REGION, true);
        enter_with_exception(importer, load_exception(importer), clause->filter_start);
    }
}

/* Makes a region's pad when its first block is read. No block is open. */
void regions_open(Importer *importer, int32_t index)
{
    if (index == IR_NO_REGION || importer->function->regions[index].pad)
        return;
    IrBuilder *builder = &importer->builder;
    IrRegion *region = &importer->function->regions[index];
    regions_open(importer, region->parent);
    importer->stack.count = importer->frame->stack_base;
    importer->is_dead = false;
    region->pad = enter_cold_block(importer, IR_NO_REGION, false);
    if (region->parent != IR_NO_REGION) {
        IrBlock *own = ir_new_block(builder);
        IrOperand landing = ir_load(builder, STORAGE_I32, ir_host.unwind_landing, ALIAS_RUNTIME);
        ir_branch(builder, IR_EQUAL, landing, ir_int32(index), own, importer->function->regions[region->parent].pad);
        ir_enter_block(builder, own);
    }
    enter_handler(importer, index);
}

void regions_finish(Importer *importer)
{
    IrBuilder *builder = &importer->builder;
    for (uint32_t index = 0; index < importer->frame->scan.body.clause_count; index++) {
        Handler *handler = &importer->handlers[importer->frame->first_region + index];
        if (!handler->end)
            continue;
        builder->block = handler->continuations.items[0];
        ir_enter_block(builder, handler->end);
        ir_switch(builder, ir_variable(handler->continuation), handler->continuations.items,
                  (uint32_t)handler->continuations.count);
    }
}

/* The pad exists from the start, for the regions of inlined methods to pass on to. */
void regions_begin_stub(Importer *importer)
{
    IrFunction *function = importer->function;
    CHECK(function->region_count == 0, "a stub's region is not its first");
    make_room(importer, 0);
    function->region_count = 1;
    *function->regions = (IrRegion){CLAUSE_FAULT, IR_NO_REGION, .pad = ir_new_cold_block(&importer->builder)};
    IrBlock *first = ir_new_block(&importer->builder);
    first->region = 0;
    join(importer, first);
}

void regions_end_stub(Importer *importer, void (*clean_up)(void *context), void *context)
{
    IrBuilder *builder = &importer->builder;
    IrBlock *rest = ir_new_block(builder);
    rest->region = IR_NO_REGION;
    ir_jump(builder, rest);
    ir_enter_block(builder, importer->function->regions->pad);
    Value exception = load_exception(importer);
    ir_store(builder, STORAGE_REFERENCE, ir_host.exception, ir_null(), ALIAS_RUNTIME);
    IrOperand target_frame = ir_load(builder, STORAGE_I64, ir_host.unwind_frame, ALIAS_RUNTIME);
    IrOperand target_region = ir_load(builder, STORAGE_I32, ir_host.unwind_region, ALIAS_RUNTIME);
    clean_up(context);
    IR_CALL_HELPER(builder, HELPER_RESUME_UNWINDING, STORAGE_VOID, exception.operand, target_frame, target_region);
    ir_enter_block(builder, rest);
    clean_up(context);
}

void import_leave(Importer *importer)
{
    const Frame *frame = importer->frame;
    const MethodBody *body = &frame->scan.body;
    int64_t target = cil_target(body->code, &frame->instruction, 0);
    importer->stack.count = frame->stack_base;
    for (uint32_t index = 0; index < body->clause_count; index++) {
        const BodyClause *clause = &body->clauses[index];
        if (clause->kind == CLAUSE_FINALLY && protects(clause, frame->instruction.offset) &&
            !protects(clause, target) && !frame->is_idle[index])
            call_finally_without_exception(importer, frame->first_region + (int32_t)index);
    }
    flow_goto(importer, label_at(importer, target));
}

/* The innermost handler of that family around the current instruction. */
static Handler *enclosing_handler(Importer *importer, bool is_catch)
{
    const MethodBody *body = &importer->frame->scan.body;
    for (uint32_t index = 0; index < body->clause_count; index++) {
        const BodyClause *clause = &body->clauses[index];
        if (catches(clause->kind) == is_catch && handles(clause, importer->frame->instruction.offset)) {
            Handler *handler = &importer->handlers[importer->frame->first_region + index];
            require(importer, handler->exception != NULL);
            return handler;
        }
    }
    import_fail_invalid(importer);
}

void import_end_finally(Importer *importer)
{
    Handler *handler = enclosing_handler(importer, false);
    if (!handler->end)
        handler->end = ir_new_block(&importer->builder);
    handler->end->is_cold &= importer->builder.block->is_cold;
    ir_jump(&importer->builder, handler->end);
}

void import_end_filter(Importer *importer)
{
    require(importer, importer->builder.block->in_filter && !importer->frame->caller && importer->stack.count == 1);
    ir_emit(&importer->builder, IR_END_FILTER, NULL, convert_implicitly(importer, pop_scalar(importer), STORAGE_I32),
            ir_none);
}

void import_throw(Importer *importer)
{
    if (importer->frame->instruction.op == CIL_RETHROW) {
        IrOperand exception = ir_variable(enclosing_handler(importer, true)->exception);
        IR_CALL_HELPER(&importer->builder, HELPER_RETHROW, STORAGE_VOID, exception);
        return;
    }
    IrOperand exception = pop_scalar(importer);
    require(importer, exception.storage == STORAGE_REFERENCE);
    IR_CALL_HELPER(&importer->builder, HELPER_THROW, STORAGE_VOID, exception);
}
