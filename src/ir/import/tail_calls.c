/* Calls marked `tail.`, and `jmp`, in constant stack (ECMA-335 III.2.4).
 *
 * A call whose arguments all travel in registers is a jump. Any other needs a frame to hold them, so the caller leaves
 * them in the thread's tail area and jumps to a stub that makes an ordinary call. A stub that finds itself called
 * straight from another stub only notes that it is due and returns, and the other then jumps to it.
 * No safepoint lies between filling the area and reading it, so the collector need not know of it. */
#include "ir/import/importer.h"
#include "ir/stubs.h"

static bool returns_alike(const Type *callee, const Type *caller)
{
    return callee->storage == caller->storage && (callee->storage != STORAGE_STRUCT || callee == caller);
}

/* An ordinary call serves where the frame is still needed, as on CoreCLR. */
static bool may_be_tail_call(Importer *importer, const Signature *signature)
{
    const Frame *frame = importer->frame;
    if (!frame->prefixes.is_tail || frame->caller || importer->builder.block->region != IR_NO_REGION ||
        importer->stack.count != signature->parameters.count + signature->has_this ||
        !returns_alike(signature->result, frame->signature->result) || frame->scan.allocates_stack)
        return false;
    VECTOR_EACH (argument, &importer->stack)
        if (argument->operand.kind == OPERAND_ADDRESS && argument->storage != STORAGE_STRUCT &&
            !argument->is_deferred_box)
            return false;
    return true;
}

/* Ends the block. `operands` has room for one more. */
static void jump_to(Importer *importer, CallTarget target, IrOperand *operands, uint32_t count)
{
    IrFunction *function = importer->function;
    if (importer->result_address)
        operands[count++] = ir_variable(importer->result_address);
    IrInstruction *call = ir_call(&importer->builder, target.code, function->results[0], operands, count);
    call->call->through_cell = target.through_cell;
    call->call->callee = target.callee;
    if (function->results[1] != STORAGE_VOID)
        call->call->second_result = ir_new_variable(function, function->results[1]);
    call->call->is_tail = call->call->is_leaf = true;
    ir_emit(&importer->builder, IR_UNREACHABLE, NULL, ir_none, ir_none);
}

static bool jump_with_registers(Importer *importer, CallTarget target)
{
    uint32_t count = 0;
    IrOperand *operands = ARENA_ARRAY(importer->arena, IrOperand, 2 * importer->stack.count + 1);
    VECTOR_EACH (argument, &importer->stack) {
        if (argument->storage != STORAGE_STRUCT)
            operands[count++] = argument->operand;
        else if (pieces_of(importer, argument->type).count)
            count += load_pieces(importer, *argument, operands + count);
        else
            return false;
    }
    operands[count] = ir_null();
    if (ir_host.stack_words(operands, count + (importer->result_address != NULL)))
        return false;
    jump_to(importer, target, operands, count);
    return true;
}

/* The area holds the code to call, then each argument. */
static Place next_place(Importer *importer, IrOperand area, size_t *offset, Type *type)
{
    Place place = {sized_type(importer, type), ir_displace(&importer->builder, area, (int64_t)*offset), ALIAS_DATA,
                   true};
    *offset += type->storage == STORAGE_STRUCT ? align_up(type->size, sizeof(void *)) : sizeof(void *);
    return place;
}

static IrOperand tail_area(Importer *importer)
{
    return ir_call_helper(&importer->builder, HELPER_TAIL_AREA, STORAGE_I64, NULL, 0);
}

/* The signature with `this` as a parameter like the others. Permanent. */
static Signature explicit_signature(Importer *importer, const Signature *signature)
{
    uint32_t count = (uint32_t)importer->stack.count;
    Type **types = (Type **)near_allocate(count * sizeof(Type *));
    if (signature->has_this)
        types[0] = importer->stack.items[0].storage == STORAGE_REFERENCE ? core.object : type_byref_to(core.uint8);
    for (uint32_t index = signature->has_this; index < count; index++)
        types[index] = signature->parameters.items[index - signature->has_this];
    return (Signature){.result = signature->result, .parameters = {types, count}};
}

static bool jump_through_stub(Importer *importer, const Signature *signature, CallTarget target)
{
    size_t size = sizeof(Code), offset = 0;
    VECTOR_EACH (argument, &importer->stack)
        size += sizeof(void *) + (argument->storage == STORAGE_STRUCT ? argument->type->size : 0);
    if (size > TAIL_AREA_SIZE)
        return false;
    Signature called = explicit_signature(importer, signature);
    IrOperand area = tail_area(importer);
    IrOperand code =
        target.through_cell ? ir_load(&importer->builder, STORAGE_I64, target.code, ALIAS_RUNTIME) : target.code;
    store_place(importer, next_place(importer, area, &offset, core.native_int), scalar_value(code));
    for (uint32_t index = 0; index < called.parameters.count; index++)
        store_place(importer, next_place(importer, area, &offset, called.parameters.items[index]),
                    importer->stack.items[index]);
    Method *stub = stub_for_tail_call(called);
    ir_host.prepare_entry(stub);
    jump_to(importer, (CallTarget){.code = ir_symbol(&stub->entry), .through_cell = true}, (IrOperand[1]){0}, 0);
    return true;
}

/* The arguments have been prepared. */
bool try_tail_call(Importer *importer, const Signature *signature, CallTarget target)
{
    if (target.is_foreign || !may_be_tail_call(importer, signature))
        return false;
    /* Tail calls can loop for ever. */
    ir_emit(&importer->builder, IR_POLL, NULL, ir_none, ir_none)->flags = IR_VOLATILE;
    if (!jump_with_registers(importer, target) && !jump_through_stub(importer, signature, target))
        return false;
    flow_after_throw(importer);
    importer->stack.count = 0;
    push_unreached(importer, signature->result);
    return true;
}

/* What it returns is never read. */
static void return_if_deferred(Importer *importer)
{
    IrBuilder *builder = &importer->builder;
    IrBlock *outermost = ir_new_block(builder);
    IrOperand frame = ir_unary(builder, IR_FRAME_ADDRESS, STORAGE_I64, ir_none, 0);
    IrOperand is_deferred =
        IR_CALL_HELPER(builder, HELPER_DEFER_TAIL_CALL, STORAGE_I32, frame, ir_symbol(importer->frame->method));
    leave_if(importer, IR_EQUAL, is_deferred, ir_int32(0), outermost);
    IrOperand results[2] = {ir_none, ir_none};
    for (size_t index = 0; index < COUNT_OF(results); index++) {
        Storage storage = importer->function->results[index];
        if (storage != STORAGE_VOID)
            results[index] = storage_is_float(storage) ? ir_float(storage, 0) : ir_integer(storage, 0);
    }
    ir_emit(builder, IR_RETURN, NULL, results[0], results[1]);
    ir_enter_block(builder, outermost);
}

void emit_tail_call_stub(Importer *importer, const Signature *called)
{
    IrBuilder *builder = &importer->builder;
    return_if_deferred(importer);
    size_t offset = 0;
    IrOperand area = tail_area(importer);
    IrOperand code = load_place(importer, next_place(importer, area, &offset, core.native_int)).operand;
    for (uint32_t index = 0; index < called->parameters.count; index++)
        push(importer, load_place(importer, next_place(importer, area, &offset, called->parameters.items[index])));
    make_call(importer, called, (CallTarget){.code = code});

    IrBlock *done = ir_new_block(builder);
    IrOperand due = ir_load(builder, STORAGE_I64, ir_host.deferred_call, ALIAS_RUNTIME);
    leave_if(importer, IR_EQUAL, due, ir_int64(0), done);
    ir_store(builder, STORAGE_I64, ir_host.deferred_call, ir_int64(0), ALIAS_RUNTIME);
    jump_to(importer, (CallTarget){.code = due}, (IrOperand[1]){0}, 0);
    ir_enter_block(builder, done);
}
