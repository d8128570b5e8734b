/* Drives an import: one frame's labels in order, and each instruction to its family's file. */
#include "ir/async.h"
#include "ir/import/importer.h"
#include "ir/watch.h"
#include "types/assembly.h"
#include "types/async.h"

void import_fail(Importer *importer)
{
    longjmp(importer->failure, 1);
}

void import_fail_invalid(Importer *importer)
{
    error_set_invalid_program(importer->error);
    import_fail(importer);
}

Type *loaded_type(Importer *importer, Type *type_or_null)
{
    if (!type_or_null || !type_load(type_or_null, importer->error))
        import_fail(importer);
    return type_or_null;
}

Type *sized_type(Importer *importer, Type *type_or_null)
{
    return type_or_null && !type_or_null->is_value_type ? type_or_null : loaded_type(importer, type_or_null);
}

/* Only ldtoken may name what is generic without its arguments, in code that is to run. */
void require_closed(Importer *importer, const Type *type)
{
    if (!type->is_open || importer->frame->instruction.op == CIL_LOAD_TOKEN || watcher.is_passive)
        return;
    error_set(importer->error, ERROR_TYPE_LOAD, "Could not load type '%s' from assembly '%s'.", type->name,
              assembly_full_name(type->assembly));
    import_fail(importer);
}

Type *token_type(Importer *importer)
{
    Frame *frame = importer->frame;
    Type *type = loaded_type(importer, resolve_type(&frame->scope, frame->instruction.token, importer->error));
    require_closed(importer, type);
    return type;
}

/* A caller that cannot suspend would leave a continuation pending. */
static bool may_name_async_helper(const Frame *frame)
{
    CilOp op = frame->instruction.op;
    return op == CIL_LOAD_TOKEN || watcher.is_passive || (frame->async && op != CIL_METHOD_ADDRESS);
}

Method *token_method(Importer *importer, Token token)
{
    Method *method = resolve_method(&importer->frame->scope, token, importer->error);
    if (!method)
        import_fail(importer);
    require(importer, !method_is_async_helper(method) || may_name_async_helper(importer->frame));
    require_closed(importer,
                   method->arguments.count && !method->owner->is_open ? method->arguments.items[0] : method->owner);
    return method;
}

const Signature *signature_of(Importer *importer, Method *method)
{
    const Signature *signature = method_signature(method, importer->error);
    if (!signature)
        import_fail(importer);
    return signature;
}

bool peek_instruction(Importer *importer, CilInstruction *next)
{
    const Frame *frame = importer->frame;
    uint32_t offset = frame->instruction.next;
    return frame->labels && !frame->scan.block_numbers[offset] && cil_decode(frame->scan.body.code, offset, next);
}

void skip_instruction(Importer *importer, const CilInstruction *next)
{
    importer->frame->instruction.next = next->next;
}

void emit_failure(Importer *importer, Error *error)
{
    Error *kept = near_allocate(sizeof(Error));
    *kept = *error;
    *error = (Error){0};
    IR_CALL_HELPER(&importer->builder, HELPER_THROW_ERROR, STORAGE_VOID, ir_symbol(kept));
    flow_after_throw(importer);
}

static void import_nothing(Importer *importer)
{
    (void)importer;
}

static void import_prefix(Importer *importer)
{
    Frame *frame = importer->frame;
    frame->prefixes.is_volatile |= frame->instruction.op == CIL_VOLATILE;
    frame->prefixes.is_readonly |= frame->instruction.op == CIL_READONLY;
    frame->prefixes.is_tail |= frame->instruction.op == CIL_TAIL;
    if (frame->instruction.op == CIL_CONSTRAINED)
        frame->prefixes.constrained = token_type(importer);
}

static void import_duplicate(Importer *importer)
{
    Value value = pop(importer);
    value.is_owned = false;
    push(importer, value);
    push(importer, value);
}

static void import_pop(Importer *importer)
{
    Value value = pop_deferred(importer);
    require(importer, !value.is_deferred_box || !type_is_byref_like(value.type));
    /* A read whose value is dropped is there to test its address. */
    IrInstruction *last = importer->builder.block->last;
    if (last && last->op == IR_LOAD && last->alias == ALIAS_DATA && last->a.kind == OPERAND_VARIABLE &&
        value.operand.kind == OPERAND_VARIABLE && last->result == value.operand.variable)
        last->flags |= IR_VOLATILE;
}

void import_argument_list(Importer *importer)
{
    error_set(importer->error, ERROR_INVALID_PROGRAM, "Vararg calling convention not supported.");
    import_fail(importer);
}

typedef void InstructionImporter(Importer *importer);

static InstructionImporter *const importers[CIL_OP_COUNT] = {
    [CIL_NOP] = import_nothing,
    [CIL_HINT] = import_prefix,
    [CIL_TAIL] = import_prefix,
    [CIL_VOLATILE] = import_prefix,
    [CIL_READONLY] = import_prefix,
    [CIL_CONSTRAINED] = import_prefix,
    [CIL_DUPLICATE] = import_duplicate,
    [CIL_POP] = import_pop,
    [CIL_ARGUMENT_LIST] = import_argument_list,

    [CIL_LOAD_ARGUMENT] = import_load_slot,
    [CIL_LOAD_LOCAL] = import_load_slot,
    [CIL_STORE_ARGUMENT] = import_store_slot,
    [CIL_STORE_LOCAL] = import_store_slot,
    [CIL_ARGUMENT_ADDRESS] = import_slot_address,
    [CIL_LOCAL_ADDRESS] = import_slot_address,

    [CIL_NULL] = import_constant,
    [CIL_INT32] = import_constant,
    [CIL_INT64] = import_constant,
    [CIL_FLOAT32] = import_constant,
    [CIL_FLOAT64] = import_constant,
    [CIL_ADD] = import_arithmetic,
    [CIL_SUBTRACT] = import_arithmetic,
    [CIL_MULTIPLY] = import_arithmetic,
    [CIL_DIVIDE] = import_arithmetic,
    [CIL_REMAINDER] = import_arithmetic,
    [CIL_AND] = import_arithmetic,
    [CIL_OR] = import_arithmetic,
    [CIL_XOR] = import_arithmetic,
    [CIL_SHIFT_LEFT] = import_shift,
    [CIL_SHIFT_RIGHT] = import_shift,
    [CIL_NEGATE] = import_unary,
    [CIL_NOT] = import_unary,
    [CIL_COMPARE] = import_compare,
    [CIL_CONVERT] = import_convert,
    [CIL_CHECK_FINITE] = import_check_finite,

    [CIL_BRANCH] = import_branch,
    [CIL_BRANCH_ON_ZERO] = import_conditional_branch,
    [CIL_BRANCH_ON_COMPARE] = import_conditional_branch,
    [CIL_SWITCH] = import_switch,
    [CIL_RETURN] = import_return,
    [CIL_LEAVE] = import_leave,
    [CIL_END_FINALLY] = import_end_finally,
    [CIL_END_FILTER] = import_end_filter,
    [CIL_THROW] = import_throw,
    [CIL_RETHROW] = import_throw,

    [CIL_CALL] = import_call,
    [CIL_CALL_VIRTUAL] = import_call_virtual,
    [CIL_CALL_INDIRECT] = import_call_indirect,
    [CIL_JUMP_TO_METHOD] = import_jump_to_method,
    [CIL_NEW_OBJECT] = import_new_object,

    [CIL_LOAD_INDIRECT] = import_load_indirect,
    [CIL_STORE_INDIRECT] = import_store_indirect,
    [CIL_COPY_VALUE] = import_copy_value,
    [CIL_ZERO_VALUE] = import_zero_value,
    [CIL_COPY_BYTES] = import_block_operation,
    [CIL_FILL_BYTES] = import_block_operation,
    [CIL_STACK_ALLOCATE] = import_stack_allocate,

    [CIL_LOAD_FIELD] = import_load_field,
    [CIL_STORE_FIELD] = import_store_field,
    [CIL_FIELD_ADDRESS] = import_field_address,
    [CIL_LOAD_STATIC] = import_load_static,
    [CIL_STORE_STATIC] = import_store_static,
    [CIL_STATIC_ADDRESS] = import_static_address,

    [CIL_NEW_VECTOR] = import_new_vector,
    [CIL_LENGTH] = import_length,
    [CIL_LOAD_ELEMENT] = import_load_element,
    [CIL_STORE_ELEMENT] = import_store_element,
    [CIL_ELEMENT_ADDRESS] = import_element_address,

    [CIL_BOX] = import_box,
    [CIL_UNBOX] = import_unbox,
    [CIL_UNBOX_VALUE] = import_unbox,
    [CIL_CAST] = import_cast,
    [CIL_TEST_TYPE] = import_cast,

    [CIL_STRING] = import_string,
    [CIL_LOAD_TOKEN] = import_load_token,
    [CIL_SIZE_OF] = import_size_of,
    [CIL_METHOD_ADDRESS] = import_method_address,
    [CIL_VIRTUAL_METHOD_ADDRESS] = import_method_address,
    [CIL_TYPED_REFERENCE] = import_typed_reference,
    [CIL_TYPED_REFERENCE_VALUE] = import_typed_reference,
    [CIL_TYPED_REFERENCE_TYPE] = import_typed_reference,
};

/* Reads instructions from `offset` to the next label. */
static void import_block(Importer *importer, uint32_t offset)
{
    Frame *frame = importer->frame;
    do {
        require(importer, cil_decode(frame->scan.body.code, offset, &frame->instruction));
        CilOp op = frame->instruction.op;
        importer->builder.origin.offset = offset;
        if (importer->watch)
            watch_instruction(importer);
        if (frame->scan.body.clause_count && (frame->scan.block_numbers[frame->instruction.next] ||
                                              frame->instruction.target_count || !cil_falls_through(op)))
            regions_check_exits(importer);
        if (watcher.mark)
            watcher.mark(&importer->builder);
        if (!frame->async || !import_async_instruction(importer))
            importers[op](importer);
        if (importers[op] != import_prefix)
            frame->prefixes = (__typeof__(frame->prefixes)){0};
        if (frame->instruction.target_count || op == CIL_SWITCH || !cil_falls_through(op))
            return;
        importer->statement += !frame->caller && importer->stack.count == 0;
        offset = frame->instruction.next;
    } while (!importer->is_dead && !frame->scan.block_numbers[offset]);
    flow_goto(importer, importer->is_dead ? NULL : label_at(importer, offset));
}

void import_frame(Importer *importer)
{
    Frame *frame = importer->frame;
    for (Label *label; (label = flow_next_label(importer));) {
        uint32_t offset = frame->scan.blocks.items[label - frame->labels].offset;
        importer->builder.origin.offset = offset;
        regions_open(importer, label->region);
        flow_enter(importer, label);
        regions_check_entry(importer, offset);
        count_label(importer, label);
        import_block(importer, offset);
    }
}

Frame *frame_new(Importer *importer, Method *method)
{
    Frame *frame = ARENA_NEW(importer->arena, Frame);
    frame->caller = importer->frame;
    frame->depth = frame->caller ? frame->caller->depth + 1 : 0;
    frame->method = method;
    frame->signature = signature_of(importer, method);
    frame->scope = scope_of_method(method);
    frame->argument_count = frame->signature->parameters.count + frame->signature->has_this;
    InlineFrame *inline_frame = near_allocate(sizeof(InlineFrame));
    async_start_frame(importer, frame);
    *inline_frame = (InlineFrame){async_shown(method), importer->builder.origin.frame, importer->builder.origin.offset};
    importer->builder.origin = (IrOrigin){inline_frame, 0};
    return frame;
}

/* The code before the loop, which an outer loop leads back to, goes in by the same block as the entry does. The two
 * loops would otherwise share one header, and nothing could be hoisted out of the inner one alone. */
static void import_from_loop(Importer *importer, LoopExtent loop)
{
    IrBlock *way_in = ir_new_block(&importer->builder);
    Label *test = label_at(importer, loop.test);
    ir_join(&importer->builder, way_in);
    flow_goto(importer, test);
    import_frame(importer);
    IR_EACH_BLOCK (block, importer->function) {
        IrOrigin origin = block->last ? block->last->origin : (IrOrigin){0};
        if (block == way_in || !origin.frame || origin.frame->caller || origin.offset >= loop.start)
            continue;
        for (IrBlock **target = block->targets; target < block->targets + block->target_count; target++)
            *target = *target == test->block ? way_in : *target;
    }
}

static void import_function(Importer *importer)
{
    Method *method = importer->function->method;
    Frame *frame = importer->frame = frame_new(importer, method);
    if (reads_own_cil(method) && !scan_body(method, importer->arena, &frame->scan, importer->error))
        import_fail(importer);
    if (is_resumer(frame))
        async_split_blocks(importer);
    slots_enter_function(importer);
    watch_begin(importer);
    if (!importer->loop_entry) {
        count_entry(importer);
        if (import_supplied_body(importer))
            return;
        fixed_filters_enter(importer);
        initialize_owner_on_entry(importer);
    }
    labels_create(importer);
    regions_create(importer);
    if (importer->loop_entry) {
        import_from_loop(importer, importer->loop_entry->extent);
    } else {
        if (is_resumer(frame))
            async_resume(importer);
        else
            flow_goto(importer, label_at(importer, 0));
        import_frame(importer);
    }
    async_finish_frame(importer);
    regions_finish(importer);
}

static bool try_import(Importer *importer)
{
    if (setjmp(importer->failure))
        return false;
    import_function(importer);
    return true;
}

IrFunction *ir_import(Arena *arena, Method *method, OptimizingImport *optimizing, Error *error)
{
    const LoopEntry *loop_entry_or_null = optimizing ? optimizing->loop_entry : NULL;
    uint32_t refusals = loader_refusal_count();
    for (;;) {
        Importer *importer = ARENA_NEW(arena, Importer);
        importer->builder = ir_start_function(arena, method, optimizing ? TIER_OPTIMIZED : TIER_BASELINE);
        importer->function = importer->builder.function;
        importer->function->is_loop_entry = loop_entry_or_null != NULL;
        importer->arena = arena;
        importer->error = error;
        importer->loop_entry = loop_entry_or_null;
        importer->profiles = optimizing ? &optimizing->profiles : NULL;
        importer->weight = 1;
        if (try_import(importer))
            return importer->function;
        /* A callee that needs the program's say may be sound. */
        if (!importer->frame || !importer->frame->caller ||
            (assembly_loading_is_barred && loader_refusal_count() != refusals))
            return NULL;
        /* What is wrong with a callee must be thrown only if it is called, so start again without inlining it. */
        facts_of(importer->frame->method)->shape = SHAPE_NOT_INLINABLE;
        error_clear(error);
    }
}
