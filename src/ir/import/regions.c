/* Exception clauses as control flow.
 *
 * The vm has chosen the handler to run before it lands at a pad. Each pad takes its own handler or passes on to its
 * parent's. A finally block exists once: whoever enters it leaves a number that says where it goes on, and number 0
 * gives the exception back to the vm. A synchronized method has one more region, around all the others. */
#include "ir/import/importer.h"

typedef struct Handler {
    IrVariable *exception;
    IrVariable *continuation; /* Of a finally or fault block, as are the following. */
    IrBlock *end;
    VECTOR(IrBlock *) continuations;
} Handler;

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

/* The first clause from `first` on that protects the whole range, or else `outermost`. */
static int32_t enclosing_region(const MethodBody *body, uint32_t first, uint32_t start, uint32_t end, int32_t outermost)
{
    for (uint32_t index = first; index < body->clause_count; index++)
        if (start >= body->clauses[index].try_start && end <= body->clauses[index].try_end)
            return (int32_t)index;
    return outermost;
}

static void locate_label(Label *label, const MethodBody *body, uint32_t offset, int32_t outermost)
{
    for (const BodyClause *clause = body->clauses; clause < body->clauses + body->clause_count; clause++) {
        label->in_filter |= filters(clause, offset);
        label->in_handler |= filters(clause, offset) || handles(clause, offset);
        label->has_late_arrivals |= offset == clause->handler_start && !catches(clause->kind);
    }
    /* The vm swallows what escapes a filter. */
    label->region = label->in_filter ? IR_NO_REGION : enclosing_region(body, 0, offset, offset + 1, outermost);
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
    return is_leave || protects(clause, source) == protects(clause, target) || target == clause->try_start;
}

void regions_check_exits(Importer *importer)
{
    const MethodBody *body = &importer->frame->scan.body;
    const CilInstruction *instruction = &importer->frame->instruction;
    bool returns = instruction->op == CIL_RETURN || instruction->op == CIL_JUMP_TO_METHOD;
    for (const BodyClause *clause = body->clauses; clause < body->clauses + body->clause_count; clause++) {
        require(importer, !returns || may_cross(clause, instruction->offset, -1, false));
        for (uint32_t index = 0; index < instruction->target_count; index++)
            require(importer, may_cross(clause, instruction->offset, cil_target(body->code, instruction, index),
                                        instruction->op == CIL_LEAVE));
    }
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

void regions_create(Importer *importer)
{
    Frame *frame = importer->frame;
    const MethodBody *body = &frame->scan.body;
    IrFunction *function = importer->function;
    bool is_synchronized = frame->method->implementation & METHOD_IMPLEMENTATION_SYNCHRONIZED;
    int32_t outermost = is_synchronized ? (int32_t)body->clause_count : IR_NO_REGION;
    function->region_count = body->clause_count + is_synchronized;
    if (!function->region_count)
        return;
    function->regions = ARENA_ARRAY(importer->arena, IrRegion, function->region_count);
    importer->handlers = ARENA_ARRAY(importer->arena, Handler, function->region_count);
    for (uint32_t index = 0; index < body->clause_count; index++) {
        const BodyClause *clause = &body->clauses[index];
        IrRegion *region = &function->regions[index];
        region->kind = clause->kind;
        region->parent = enclosing_region(body, index + 1, clause->try_start, clause->try_end, outermost);
        if (clause->kind == CLAUSE_CATCH)
            region->catch_type =
                loaded_type(importer, resolve_type(&frame->scope, clause->catch_type, importer->error));
    }
    for (size_t index = 0; index < frame->scan.blocks.count; index++)
        locate_label(&frame->labels[index], body, frame->scan.blocks.items[index].offset, outermost);
    if (is_synchronized) {
        function->regions[outermost] = (IrRegion){.kind = CLAUSE_FAULT, .parent = IR_NO_REGION};
        take_lock(importer);
    }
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
    Label *label = label_at(importer, importer->frame->scan.body.clauses[region].handler_start);
    require(importer, handler->continuation != NULL);
    ir_move(builder, handler->continuation, ir_int32((int64_t)handler->continuations.count));
    IrBlock *continuation = ir_new_block(builder);
    continuation->region = label->region;
    VECTOR_PUSH_IN(importer->arena, &handler->continuations, continuation);
    flow_goto(importer, label);
    ir_enter_block(builder, continuation);
}

static void run_and_resume(Importer *importer, int32_t region, Value exception)
{
    IrBuilder *builder = &importer->builder;
    IrOperand target_frame = ir_load(builder, STORAGE_I64, ir_host.unwind_frame, ALIAS_RUNTIME);
    IrOperand target_region = ir_load(builder, STORAGE_I32, ir_host.unwind_region, ALIAS_RUNTIME);
    if ((uint32_t)region == importer->frame->scan.body.clause_count) {
        emit_monitor_call(importer, "Exit");
    } else {
        importer->handlers[region].continuation = ir_new_variable(importer->function, STORAGE_I32);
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
    const BodyClause *clause = &importer->frame->scan.body.clauses[index];
    exception.type = region->catch_type;
    enter_with_exception(importer, exception, clause->handler_start);
    if (region->kind == CLAUSE_FILTER) {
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
    importer->stack.count = 0;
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
    for (uint32_t index = 0; index < importer->function->region_count; index++) {
        Handler *handler = &importer->handlers[index];
        if (!handler->end)
            continue;
        builder->block = handler->continuations.items[0];
        ir_enter_block(builder, handler->end);
        ir_switch(builder, ir_variable(handler->continuation), handler->continuations.items,
                  (uint32_t)handler->continuations.count);
    }
}

void import_leave(Importer *importer)
{
    const Frame *frame = importer->frame;
    const MethodBody *body = &frame->scan.body;
    int64_t target = cil_target(body->code, &frame->instruction, 0);
    importer->stack.count = frame->stack_base;
    for (uint32_t index = 0; index < body->clause_count; index++) {
        const BodyClause *clause = &body->clauses[index];
        if (clause->kind == CLAUSE_FINALLY && protects(clause, frame->instruction.offset) && !protects(clause, target))
            call_finally(importer, (int32_t)index);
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
            require(importer, importer->handlers[index].exception != NULL);
            return &importer->handlers[index];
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
    require(importer, importer->builder.block->in_filter && !importer->frame->caller);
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
