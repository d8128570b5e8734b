/* Filters whose verdict is known when the method is entered, as in `catch (Exception e) when (wraps)`. Reflection makes
 * every call under one.
 *
 * The optimising tier cannot run a filter. It tests these on entry instead: where all hold, each is a plain catch, and
 * otherwise the call is passed on to baseline code. */
#include "ir/import/importer.h"

static bool read_next(const Frame *frame, CilInstruction *instruction, CilOp op)
{
    return cil_decode(frame->scan.body.code, instruction->next, instruction) && instruction->op == op;
}

static bool is_never_changed(const Frame *frame, int64_t argument)
{
    return (size_t)argument >= frame->scan.argument_uses.count ||
           !(frame->scan.argument_uses.items[argument] & (USE_STORE | USE_ADDRESS));
}

/* Whether it has no effect, cannot throw, and gives the same result throughout the call. */
static bool is_fixed(const Frame *frame, const CilInstruction *instruction)
{
    CilOp op = instruction->op;
    return op == CIL_INT32 || op == CIL_NULL || op == CIL_AND || op == CIL_COMPARE ||
           (op == CIL_LOAD_ARGUMENT && is_never_changed(frame, instruction->integer));
}

/* Filter ::= isinst dup brtrue.TEST pop ldc.i4.0 br.END  TEST: (stloc | pop) Condition  END: endfilter */
static bool read_filter(const Frame *frame, const BodyClause *clause, FixedFilter *filter)
{
    Blob code = frame->scan.body.code;
    CilInstruction at = {.next = clause->filter_start};
    if (clause->kind != CLAUSE_FILTER || !read_next(frame, &at, CIL_TEST_TYPE))
        return false;
    filter->catch_type = at.token;
    if (!read_next(frame, &at, CIL_DUPLICATE) || !read_next(frame, &at, CIL_BRANCH_ON_ZERO) ||
        (at.detail & CIL_DETAIL_MASK) != CIL_NOT_EQUAL)
        return false;
    int64_t test = cil_target(code, &at, 0);
    if (!read_next(frame, &at, CIL_POP) || !read_next(frame, &at, CIL_INT32) || at.integer != 0 ||
        !read_next(frame, &at, CIL_BRANCH) || at.next != test)
        return false;
    int64_t end = cil_target(code, &at, 0);
    if (!cil_decode(code, at.next, &at) || (at.op != CIL_STORE_LOCAL && at.op != CIL_POP))
        return false;
    filter->take_exception = at;
    while (cil_decode(code, at.next, &at) && is_fixed(frame, &at))
        continue;
    return at.op == CIL_END_FILTER && at.offset == end;
}

/* Leaves the verdict on the stack. */
static void import_condition(Importer *importer, const FixedFilter *filter)
{
    Frame *frame = importer->frame;
    CilInstruction *at = &frame->instruction;
    for (*at = filter->take_exception; !read_next(frame, at, CIL_END_FILTER);)
        (at->op == CIL_LOAD_ARGUMENT ? import_load_slot
         : at->op == CIL_AND         ? import_arithmetic
         : at->op == CIL_COMPARE     ? import_compare
                                     : import_constant)(importer);
    require(importer, importer->stack.count == 1);
}

static void pass_to_baseline(Importer *importer)
{
    Frame *frame = importer->frame;
    push_arguments(importer, 0);
    frame->prefixes.is_tail = true;
    CallTarget target = {.code = ir_symbol(ir_host.baseline_cell(frame->method)), .through_cell = true};
    require(importer, try_tail_call(importer, frame->signature, target));
    frame->prefixes.is_tail = false;
    make_return(importer);
    importer->is_dead = false;
}

/* All of the clauses must be such filters. A finally block could see that the exception is stored later than it was. */
void fixed_filters_enter(Importer *importer)
{
    Frame *frame = importer->frame;
    const MethodBody *body = &frame->scan.body;
    if (!is_optimizing(importer) || !body->clause_count || frame->scan.allocates_stack || frame->async)
        return;
    FixedFilter *filters = ARENA_ARRAY(importer->arena, FixedFilter, body->clause_count);
    for (uint32_t index = 0; index < body->clause_count; index++)
        if (!read_filter(frame, &body->clauses[index], &filters[index]))
            return;
    IrBuilder *builder = &importer->builder;
    IrBlock *refused = ir_new_cold_block(builder), *accepted = ir_new_block(builder);
    for (uint32_t index = 0; index < body->clause_count; index++) {
        import_condition(importer, &filters[index]);
        leave_if(importer, IR_EQUAL, convert_implicitly(importer, pop_scalar(importer), STORAGE_I32), ir_int32(0),
                 refused);
    }
    ir_jump(builder, accepted);
    ir_enter_block(builder, refused);
    pass_to_baseline(importer);
    ir_enter_block(builder, accepted);
    frame->fixed_filters = filters;
}

void fixed_filter_take_exception(Importer *importer, const FixedFilter *filter, Value exception)
{
    if (filter->take_exception.op != CIL_STORE_LOCAL)
        return;
    CilInstruction current = importer->frame->instruction;
    importer->frame->instruction = filter->take_exception;
    push(importer, exception);
    import_store_slot(importer);
    importer->frame->instruction = current;
}
