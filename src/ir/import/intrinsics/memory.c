/* Intrinsics that compute addresses and order memory: Unsafe, MemoryMarshal, Interlocked and Volatile. */
#include "ir/import/intrinsics/intrinsics.h"

#include <string.h>

static Place pop_referent(Importer *importer, Method *method)
{
    return (Place){type_argument(importer, method), checked_address(importer, pop(importer)), ALIAS_DATA, false};
}

/* As, AsRef and AsPointer change only how the value is seen. */
static bool expand_reinterpretation(Importer *importer, Method *method)
{
    Value value = pop(importer);
    value.operand = convert_implicitly(importer, value.operand, signature_of(importer, method)->result->storage);
    value.storage = value.operand.storage;
    value.type = value.is_exact ? value.type : NULL;
    push(importer, value);
    return true;
}

static bool expand_bit_cast(Importer *importer, Method *method)
{
    Type *source = type_argument(importer, method), *target = loaded_type(importer, method->arguments.items[1]);
    if (!source->is_value_type || !target->is_value_type || source->size != target->size)
        return false;
    take_arguments(importer, method);
    Value value = pop(importer);
    if (source->storage == STORAGE_STRUCT || target->storage == STORAGE_STRUCT)
        value = load_place(importer, (Place){target, address_of_copy(importer, value, source), ALIAS_DATA, true});
    else if (storage_is_float(source->storage) != storage_is_float(target->storage))
        value = typed_value(target, ir_unary(&importer->builder, IR_REINTERPRET, target->storage, value.operand, 0));
    else
        value = coerce(importer, value, target);
    push(importer, value);
    return true;
}

/* Add, Subtract, AddByteOffset and SubtractByteOffset. */
static bool expand_offset(Importer *importer, Method *method)
{
    int64_t scale = strstr(method->name, "Byte") ? 1 : type_argument(importer, method)->size;
    take_arguments(importer, method);
    IrOperand count = pop_word(importer);
    Value address =
        scalar_value(ir_index(&importer->builder, pop_scalar(importer), count, *method->name == 'S' ? -scale : scale));
    address.is_owned = false;
    push(importer, address);
    return true;
}

static bool expand_byte_offset(Importer *importer, Method *method)
{
    take_arguments(importer, method);
    IrOperand target = pop_scalar(importer), origin = pop_scalar(importer);
    push_operand(importer, ir_binary(&importer->builder, IR_SUBTRACT, target, origin));
    return true;
}

static bool expand_address_comparison(Importer *importer, Method *method)
{
    IrCondition condition = strstr(method->name, "Same")   ? IR_EQUAL
                            : strstr(method->name, "Less") ? IR_BELOW
                                                           : IR_ABOVE;
    take_arguments(importer, method);
    IrOperand right = pop_scalar(importer), left = pop_scalar(importer);
    push(importer, typed_value(core.boolean, ir_compare(&importer->builder, condition, left, right)));
    return true;
}

static bool expand_read(Importer *importer, Method *method)
{
    push(importer, load_place(importer, pop_referent(importer, method)));
    return true;
}

static bool expand_write(Importer *importer, Method *method)
{
    Value value = pop(importer);
    store_place(importer, pop_referent(importer, method), value);
    return true;
}

static bool expand_copy(Importer *importer, Method *method)
{
    return expand_read(importer, method) && expand_write(importer, method);
}

static bool expand_block_operation(Importer *importer, Method *method)
{
    emit_block_operation(importer, *method->name == 'C' ? HELPER_COPY_BYTES : HELPER_FILL_BYTES);
    return true;
}

static bool expand_skip_init(Importer *importer, Method *method)
{
    (void)method;
    drop(importer, 1);
    return true;
}

static bool expand_size_of(Importer *importer, Method *method)
{
    push_operand(importer, ir_int32(type_argument(importer, method)->size));
    return true;
}

static bool expand_unbox(Importer *importer, Method *method)
{
    push_address(importer, unbox(importer, pop(importer), type_argument(importer, method)));
    return true;
}

const Intrinsic unsafe_intrinsics[] = {
    {"As", expand_reinterpretation},
    {"AsRef", expand_reinterpretation},
    {"AsPointer", expand_reinterpretation},
    {"BitCast", expand_bit_cast},
    {"Add", expand_offset},
    {"Subtract", expand_offset},
    {"AddByteOffset", expand_offset},
    {"SubtractByteOffset", expand_offset},
    {"ByteOffset", expand_byte_offset},
    {"AreSame", expand_address_comparison},
    {"IsAddressLessThan", expand_address_comparison},
    {"IsAddressGreaterThan", expand_address_comparison},
    {"Read", expand_read},
    {"ReadUnaligned", expand_read},
    {"Write", expand_write},
    {"WriteUnaligned", expand_write},
    {"Copy", expand_copy},
    {"CopyBlock", expand_block_operation},
    {"CopyBlockUnaligned", expand_block_operation},
    {"InitBlock", expand_block_operation},
    {"InitBlockUnaligned", expand_block_operation},
    {"SkipInit", expand_skip_init},
    {"SizeOf", expand_size_of},
    {"Unbox", expand_unbox},
    {0},
};

static bool expand_array_data(Importer *importer, Method *method)
{
    if (!method->arguments.count)
        return false;
    push_address(importer, ir_displace(&importer->builder, checked_object(importer, pop(importer)), sizeof(Array)));
    return true;
}

const Intrinsic memory_marshal_intrinsics[] = {{"GetArrayDataReference", expand_array_data}, {0}};

static bool expand_atomic(Importer *importer, Method *method, IrOp op)
{
    IrBuilder *builder = &importer->builder;
    Type *type = signature_of(importer, method)->result;
    if (storage_is_float(type->storage) || type->storage == STORAGE_STRUCT)
        return false;
    take_arguments(importer, method);
    IrOperand expected = op == IR_ATOMIC_COMPARE_EXCHANGE ? ir_plain(builder, pop_scalar(importer)) : ir_none;
    IrOperand value = ir_plain(builder, pop_scalar(importer)), address = checked_object(importer, pop(importer));
    IrVariable *old = ir_new_variable(importer->function, storage_widened(type->storage));
    IrInstruction *atomic = ir_emit(builder, op, old, address, value);
    atomic->c = expected;
    atomic->storage = type->storage;
    atomic->flags = type->storage == STORAGE_REFERENCE ? IR_BARRIER : 0;
    /* The barrier reads the address after the result is written, so that must not become the address's variable. */
    Value result = typed_value(type, ir_variable(old));
    result.is_owned = false;
    push(importer, result);
    return true;
}

static bool expand_exchange(Importer *importer, Method *method)
{
    return expand_atomic(importer, method, IR_ATOMIC_EXCHANGE);
}

static bool expand_compare_exchange(Importer *importer, Method *method)
{
    return expand_atomic(importer, method, IR_ATOMIC_COMPARE_EXCHANGE);
}

static bool expand_exchange_add(Importer *importer, Method *method)
{
    return expand_atomic(importer, method, IR_ATOMIC_ADD);
}

static bool expand_fence(Importer *importer, Method *method)
{
    bool is_full = !strcmp(method->name, "MemoryBarrier");
    ir_emit(&importer->builder, IR_FENCE, NULL, ir_none, ir_none)->flags = is_full ? IR_VOLATILE : 0;
    return true;
}

const Intrinsic interlocked_intrinsics[] = {
    {"Exchange", expand_exchange},
    {"ExchangeObject", expand_exchange},
    {"CompareExchange", expand_compare_exchange},
    {"CompareExchangeObject", expand_compare_exchange},
    {"ExchangeAdd", expand_exchange_add},
    {"MemoryBarrier", expand_fence},
    {0},
};

const Intrinsic volatile_intrinsics[] = {{"ReadBarrier", expand_fence}, {"WriteBarrier", expand_fence}, {0}};

static bool expand_poll(Importer *importer, Method *method)
{
    (void)method;
    ir_emit(&importer->builder, IR_POLL, NULL, ir_none, ir_none);
    return true;
}

const Intrinsic thread_intrinsics[] = {{"FastPollGC", expand_poll}, {0}};

static bool expand_keep_alive(Importer *importer, Method *method)
{
    const Value *kept = peek(importer, 0);
    if (kept->is_deferred_box && !holds_pointers(kept->type)) {
        drop(importer, 1);
        return true;
    }
    take_arguments(importer, method);
    ir_emit(&importer->builder, IR_KEEP_ALIVE, NULL, pop_scalar(importer), ir_none);
    return true;
}

const Intrinsic gc_intrinsics[] = {{"KeepAlive", expand_keep_alive}, {0}};

/* A collection clears a weak handle, so the load must not move across one. */
static bool expand_handle_target(Importer *importer, Method *method)
{
    take_arguments(importer, method);
    push(importer,
         load_place(importer, (Place){core.object, checked_object(importer, pop(importer)), ALIAS_COLLECTOR, true}));
    return true;
}

const Intrinsic handle_intrinsics[] = {
    {"InternalGet", expand_handle_target}, {"InternalGetTarget", expand_handle_target}, {0}};
