/* Reading and writing memory through addresses: ldind, stobj, initobj, cpblk, localloc and their kin. */
#include "ir/import/importer.h"

void check(Importer *importer, IrCondition throws_if, IrOperand a, IrOperand b, Helper thrower)
{
    IrBlock *block = importer->builder.block;
    const IrInstruction *previous = block->last;
    ir_check(&importer->builder, throws_if, a, b, ir_host.helpers[thrower]);
    if (thrower == HELPER_THROW_NULL_REFERENCE && block->last != previous && block->last->op == IR_CHECK)
        block->last->flags |= IR_NULL_TEST;
}

IrOperand checked_object(Importer *importer, Value object)
{
    require(importer, storage_is_word(object.storage));
    if (!object.is_non_null)
        check(importer, IR_EQUAL, object.operand, ir_null(), HELPER_THROW_NULL_REFERENCE);
    return object.operand;
}

/* An access through a null byref or pointer faults, and the vm throws from there. That abandons the frame, so only
 * code with a handler of its own to run needs a test. */
IrOperand checked_address(Importer *importer, Value pointer)
{
    require(importer, pointer.storage != STORAGE_STRUCT);
    if (!storage_is_word(pointer.storage))
        pointer = scalar_value(convert_implicitly(importer, pointer.operand, STORAGE_I64));
    const IrBlock *block = importer->builder.block;
    bool needs_test = block->region != IR_NO_REGION || block->in_filter || pointer.operand.kind == OPERAND_INTEGER;
    return needs_test ? checked_object(importer, pointer) : pointer.operand;
}

static IrInstruction *emit_copy(Importer *importer, Type *type, IrOperand destination, IrOperand source)
{
    IrInstruction *copy = ir_emit(&importer->builder, IR_COPY, NULL, destination, source);
    copy->type = type;
    copy->alias = ALIAS_DATA;
    return copy;
}

static void fence_if_volatile(Importer *importer)
{
    if (importer->frame->prefixes.is_volatile)
        ir_emit(&importer->builder, IR_FENCE, NULL, ir_none, ir_none);
}

Value load_place(Importer *importer, Place place)
{
    require(importer, place.type->storage != STORAGE_VOID);
    if (place.type->storage == STORAGE_STRUCT) {
        Value copy = new_struct(importer, place.type);
        emit_copy(importer, place.type, copy.operand, place.address);
        fence_if_volatile(importer);
        return copy;
    }
    IrOperand value = ir_load(&importer->builder, place.type->storage, place.address, place.alias);
    if (importer->frame->prefixes.is_volatile)
        importer->builder.block->last->flags |= IR_VOLATILE;
    return typed_value(place.type, value);
}

static bool may_be_in_heap(Place place)
{
    return !place.is_off_heap && place.address.kind == OPERAND_VARIABLE;
}

/* Where the struct has just been copied to its temporary, it can be copied to its destination instead. */
static IrInstruction *redirect_copy(Importer *importer, Value value, IrOperand destination)
{
    IrInstruction *last = importer->builder.block->last;
    bool fills_temporary = value.is_owned && last && last->op == IR_COPY && last->type == value.type &&
                           last->a.kind == OPERAND_ADDRESS && value.operand.kind == OPERAND_ADDRESS &&
                           last->a.variable == value.operand.variable && last->a.offset == value.operand.offset;
    /* Fields of an explicit layout may overlap in part. */
    bool may_overlap = fills_temporary && last->b.kind == destination.kind && last->b.variable == destination.variable;
    if (!fills_temporary || may_overlap)
        return NULL;
    last->a = destination;
    return last;
}

static void store_struct(Importer *importer, Place place, Value value)
{
    fence_if_volatile(importer);
    IrInstruction *copy = redirect_copy(importer, value, place.address);
    if (!copy)
        copy = emit_copy(importer, place.type, place.address, value.operand);
    if (place.type->references.count && !type_is_byref_like(place.type) && may_be_in_heap(place))
        copy->flags |= IR_BARRIER;
}

void store_place(Importer *importer, Place place, Value value)
{
    Storage storage = place.type->storage;
    if (storage == STORAGE_STRUCT) {
        store_struct(importer, place, coerce(importer, value, place.type));
        return;
    }
    value = make_box(importer, value);
    require(importer, value.storage != STORAGE_STRUCT);
    IrOperand operand = convert_implicitly(importer, value.operand, storage_widened(storage));
    IrInstruction *store = ir_store(&importer->builder, storage, place.address, operand, place.alias);
    if (importer->frame->prefixes.is_volatile)
        store->flags |= IR_VOLATILE;
    /* A constant reference is null or immortal. */
    if (storage == STORAGE_REFERENCE && operand.kind == OPERAND_VARIABLE && may_be_in_heap(place))
        store->flags |= IR_BARRIER;
}

void zero_place(Importer *importer, Place place)
{
    Storage storage = place.type->storage, widened = storage_widened(storage);
    require(importer, storage != STORAGE_VOID);
    if (storage != STORAGE_STRUCT) {
        IrOperand zero = storage_is_float(storage) ? ir_float(storage, 0) : ir_integer(widened, 0);
        ir_store(&importer->builder, storage, place.address, zero, place.alias);
        return;
    }
    IrInstruction *zero = ir_emit(&importer->builder, IR_ZERO, NULL, place.address, ir_none);
    zero->type = place.type;
    zero->alias = ALIAS_DATA;
}

Type *accessed_type(Importer *importer)
{
    CilPrimitive primitive = importer->frame->instruction.detail & CIL_DETAIL_MASK;
    return primitive == CIL_BY_TOKEN ? token_type(importer) : primitive_type(primitive);
}

static Place pop_place(Importer *importer, Type *type)
{
    Value address = pop(importer);
    return (Place){type, checked_address(importer, address), address.element_alias ? address.element_alias : ALIAS_DATA,
                   false};
}

void import_load_indirect(Importer *importer)
{
    push(importer, load_place(importer, pop_place(importer, accessed_type(importer))));
}

void import_store_indirect(Importer *importer)
{
    Value value = pop(importer);
    store_place(importer, pop_place(importer, accessed_type(importer)), value);
}

void import_copy_value(Importer *importer)
{
    import_load_indirect(importer);
    import_store_indirect(importer);
}

void import_zero_value(Importer *importer)
{
    zero_place(importer, pop_place(importer, token_type(importer)));
}

static IrOperand pop_size(Importer *importer)
{
    IrOperand size = pop_scalar(importer);
    if (size.storage == STORAGE_I32)
        return ir_extend(&importer->builder, STORAGE_I64, size, STORAGE_I32, IR_UNSIGNED);
    return convert_implicitly(importer, size, STORAGE_I64);
}

void emit_block_operation(Importer *importer, Helper helper)
{
    IrOperand size = pop_size(importer);
    IrOperand source = pop_scalar(importer), destination = pop_scalar(importer);
    require(importer, storage_is_word(destination.storage) && !storage_is_float(source.storage));
    /* The vm turns only compiled code's faults into exceptions. No bytes at a null address are no fault. */
    IrBlock *done = ir_new_block(&importer->builder);
    leave_if(importer, IR_EQUAL, size, ir_int64(0), done);
    checked_object(importer, scalar_value(destination));
    if (helper == HELPER_COPY_BYTES)
        checked_object(importer, scalar_value(source));
    IR_CALL_HELPER(&importer->builder, helper, STORAGE_VOID, destination, source, size);
    join(importer, done);
}

void import_block_operation(Importer *importer)
{
    emit_block_operation(importer,
                         importer->frame->instruction.op == CIL_COPY_BYTES ? HELPER_COPY_BYTES : HELPER_FILL_BYTES);
}

static bool is_in_loop(const Frame *frame)
{
    VECTOR_EACH (block, &frame->scan.blocks)
        if (block->offset <= frame->instruction.offset && frame->instruction.offset < block->loop_end)
            return true;
    return false;
}

/* LLVM takes no function that has both handlers and a frame of changing size. */
static bool allocate_in_frame(Importer *importer, IrOperand size)
{
    enum { LARGEST = 4096, ALIGNMENT = 16 };
    if (!is_optimizing(importer) || size.kind != OPERAND_INTEGER || size.integer <= 0 || size.integer > LARGEST ||
        is_in_loop(importer->frame))
        return false;
    Type *type = ir_block_type(importer->function, (uint32_t)size.integer, (OffsetList){0});
    type->alignment = ALIGNMENT;
    IrOperand address = ir_address_of(ir_new_memory(importer->function, type));
    if (importer->frame->scan.body.zeroes_locals)
        zero_place(importer, (Place){type, address, ALIAS_DATA, true});
    push_address(importer, convert_implicitly(importer, address, STORAGE_I64));
    return true;
}

void import_stack_allocate(Importer *importer)
{
    IrOperand size = pop_size(importer);
    require(importer, importer->stack.count == importer->frame->stack_base && !is_in_handler(importer));
    if (allocate_in_frame(importer, size))
        return;
    IrOperand address = ir_unary(&importer->builder, IR_STACK_ALLOCATE, STORAGE_I64, size, 0);
    if (importer->frame->scan.body.zeroes_locals)
        IR_CALL_HELPER(&importer->builder, HELPER_FILL_BYTES, STORAGE_VOID, address, ir_int32(0), size);
    if (size.kind == OPERAND_INTEGER && size.integer) {
        push_address(importer, address);
        return;
    }
    /* As on CoreCLR, no bytes lie at null. */
    IrBuilder *builder = &importer->builder;
    IrOperand has_bytes =
        convert_implicitly(importer, ir_compare(builder, IR_NOT_EQUAL, size, ir_int64(0)), STORAGE_I64);
    push_operand(importer, ir_binary(builder, IR_MULTIPLY, address, has_bytes));
}
