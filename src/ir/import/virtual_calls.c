/* Calls whose target depends on an object: callvirt with or without constrained., and delegates. */
#include "base/settings.h"
#include "ir/async.h"
#include "ir/import/importer.h"
#include "ir/stubs.h"
#include "types/dispatch.h"

#include <string.h>

static Value *receiver_of(Importer *importer, Method *method)
{
    return peek(importer, signature_of(importer, method)->parameters.count);
}

/* Failing here is no fault: the call will throw if it is ever made. */
Method *find_implementation(Type *type, Method *declared)
{
    Error error = {0};
    Method *method = async_dispatch(type, declared, &error);
    error_clear(&error);
    return method && !(method->attributes & METHOD_ATTRIBUTE_ABSTRACT) ? method : NULL;
}

/* The receiver is an object, though the method may be a value type's. */
static void call_on_object(Importer *importer, Method *method)
{
    const Stub *stub = stub_of(method);
    if (stub && stub->kind == STUB_OPEN_DELEGATE) {
        Value *receiver = receiver_of(importer, method);
        memmove(receiver, receiver + 1, stub->signature.parameters.count * sizeof(Value));
        drop(importer, 1);
        call_unbound(importer, stub->target);
        return;
    }
    if (!method_is_static(method) && method->owner->is_value_type) {
        Value *receiver = receiver_of(importer, method);
        *receiver = scalar_value(ir_displace(&importer->builder, receiver->operand, sizeof(Object)));
        receiver->is_non_null = true;
    }
    call_method(importer, method);
}

/* Whether a method could hand out a byref to its receiver, which a box would outlive the frame for. */
static bool may_give_byref(Importer *importer, const Signature *signature)
{
    for (uint32_t index = 0; index < signature->parameters.count; index++) {
        Type *parameter = signature->parameters.items[index];
        if (parameter->kind == ELEMENT_BYREF && type_is_byref_like(sized_type(importer, parameter->element)))
            return true;
    }
    return signature->result->kind == ELEMENT_BYREF || type_is_byref_like(sized_type(importer, signature->result));
}

static bool call_on_unmade_box(Importer *importer, Method *declared)
{
    Value receiver = *receiver_of(importer, declared);
    if (!receiver.is_deferred_box || type_nullable_underlying(receiver.type))
        return false;
    Method *method = find_implementation(receiver.type, declared);
    if (!method || method->owner != receiver.type || may_give_byref(importer, signature_of(importer, declared)))
        return false;
    Value address = scalar_value(address_of_copy(importer, boxed_contents(receiver), receiver.type));
    address.is_non_null = true;
    *receiver_of(importer, declared) = address;
    call_method(importer, method);
    return true;
}

static IrOperand load_vtable(Importer *importer, IrOperand type)
{
    IrBuilder *builder = &importer->builder;
    return ir_load(builder, STORAGE_I64, ir_displace(builder, type, offsetof(Type, vtable)), ALIAS_RUNTIME);
}

/* `tag` is 0 or DISPATCH_ADDRESS. */
static IrOperand look_up_in_cache(Importer *importer, IrOperand object, IrOperand vtable, Method *declared,
                                  uint32_t tag)
{
    IrBuilder *builder = &importer->builder;
    IrVariable *code = ir_new_variable(importer->function, STORAGE_I64);
    IrBlock *found = ir_new_block(builder);
    for (uint32_t choice = 0; choice < (is_optimizing(importer) ? CACHE_CHOICES : 1); choice++) {
        int64_t offset = -(int64_t)sizeof(uint64_t) * (1 + dispatch_cache_index(declared, tag, choice));
        IrOperand entry = ir_load(builder, STORAGE_I64, ir_displace(builder, vtable, offset), ALIAS_RUNTIME);
        ir_move(builder, code, ir_extend(builder, STORAGE_I64, entry, STORAGE_I32, IR_UNSIGNED));
        leave_if(importer, IR_EQUAL, ir_binary(builder, IR_SHIFT_RIGHT_UNSIGNED, entry, ir_int32(32)),
                 ir_displace(builder, ir_symbol(declared), tag), found);
        builder->block->is_cold = true;
    }
    Helper helper = tag ? HELPER_VIRTUAL_ADDRESS : HELPER_RESOLVE_INTERFACE;
    ir_move(builder, code, IR_CALL_HELPER(builder, helper, STORAGE_I64, object, ir_symbol(declared)));
    join(importer, found);
    return ir_variable(code);
}

static void call_through_type(Importer *importer, IrOperand type, Method *declared)
{
    IrBuilder *builder = &importer->builder;
    IrOperand vtable = load_vtable(importer, type);
    CallTarget target = {0};
    uint32_t slot;
    if (type_is_interface(declared->owner) || declared->arguments.count || stub_of(declared))
        target.code = look_up_in_cache(importer, receiver_of(importer, declared)->operand, vtable, declared, 0);
    else if (dispatch_slot(declared, &slot, importer->error))
        target = (CallTarget){ir_displace(builder, vtable, (int64_t)sizeof(Code) * slot), .through_cell = true};
    else
        import_fail(importer);
    make_call(importer, signature_of(importer, declared), target);
}

/* The receivers that a call has met so often that testing for them pays, commonest first. */
typedef struct {
    const void *receivers[RECEIVERS_KEPT];
    float shares[RECEIVERS_KEPT];
    uint32_t count;
    bool are_all; /* It has met no others. */
} Guesses;

static Guesses guess_receivers(Importer *importer)
{
    enum { TELLING_TOTAL = 20, LEAST_PERCENT = 10 };
    Guesses guesses = {0};
    const Frame *frame = importer->frame;
    ReceiverCounts *live = frame->profile ? profile_receivers(frame->profile, frame->instruction.offset) : NULL;
    if (!live || live->total < TELLING_TOTAL || importer->builder.block->is_cold || !pass_is_enabled(PASS_DEVIRTUALIZE))
        return guesses;
    ReceiverCounts counts = *live;
    for (;;) {
        int best = 0;
        for (int index = 1; index < RECEIVERS_KEPT; index++)
            best = counts.counts[index] > counts.counts[best] ? index : best;
        float share = (float)counts.counts[best] / (float)counts.total;
        if (share * 100 < LEAST_PERCENT) {
            guesses.are_all = counts.counts[best] == 0;
            return guesses;
        }
        guesses.receivers[guesses.count] = (const void *)(uintptr_t)counts.receivers[best];
        guesses.shares[guesses.count++] = share;
        counts.counts[best] = 0;
    }
}

/* Calls `method` and goes to `done` if `actual` is the guessed receiver; goes on with the same stack if it is not. */
static void call_if_guessed(Importer *importer, IrOperand actual, const Guesses *guesses, uint32_t index,
                            Method *method, Type *type, Label *done)
{
    Label hit = label_here(importer), miss = hit;
    hit.weight = done->weight * guesses->shares[index];
    miss.weight = importer->weight - hit.weight;
    hit.is_counted = miss.is_counted = true;
    miss.is_cold = guesses->are_all && index == guesses->count - 1;
    flow_branch(importer, IR_EQUAL, actual, ir_symbol(guesses->receivers[index]), &hit, &miss);
    flow_enter(importer, &hit);
    if (type) {
        receiver_of(importer, method)->type = type;
        receiver_of(importer, method)->is_exact = true;
    }
    call_on_object(importer, method);
    flow_goto(importer, done);
    flow_enter(importer, &miss);
}

static void finish_guesses(Importer *importer, Label *done)
{
    if (!done->is_pending)
        return;
    flow_goto(importer, done);
    flow_enter(importer, done);
}

static void call_dynamically(Importer *importer, IrOperand object, Method *declared)
{
    IrOperand type = load_type_of(importer, object);
    count_receiver(importer, type);
    Guesses guesses = guess_receivers(importer);
    Label done = label_here(importer);
    for (uint32_t index = 0; index < guesses.count; index++) {
        Type *guess = (Type *)guesses.receivers[index];
        Method *method = find_implementation(guess, declared);
        if (method)
            call_if_guessed(importer, type, &guesses, index, method, guess, &done);
    }
    call_through_type(importer, type, declared);
    finish_guesses(importer, &done);
}

static bool is_overridable(const Method *method)
{
    if (!method_is_virtual(method))
        return false;
    return type_is_interface(method->owner) ||
           (!(method->attributes & METHOD_ATTRIBUTE_FINAL) && !(method->owner->attributes & TYPE_ATTRIBUTE_SEALED));
}

static bool function_has_loop(const Importer *importer)
{
    const Frame *frame = importer->frame;
    while (frame->caller)
        frame = frame->caller;
    return frame->scan.loop_count > 0;
}

void call_virtual(Importer *importer, Method *declared)
{
    const Signature *signature = signature_of(importer, declared);
    require(importer, signature->has_this);
    Value receiver = *receiver_of(importer, declared);
    Expander *expander = facts_of(declared)->expander;
    if (expander && (receiver.is_deferred_box || known_type_object(receiver)) && expander(importer, declared))
        return;
    if (!importer->frame->prefixes.is_tail && call_on_unmade_box(importer, declared))
        return;
    prepare_arguments(importer, signature, NULL);
    receiver = *receiver_of(importer, declared);
    checked_object(importer, receiver);
    receiver_of(importer, declared)->is_non_null = true;
    Type *exact = exact_type_of(receiver);
    Method *method = !is_overridable(declared) ? declared : exact ? find_implementation(exact, declared) : NULL;
    /* A loop entry does not see where the receiver was made, so it needs the count. */
    if (method && is_overridable(declared) && receiver.is_exact && function_has_loop(importer))
        count_receiver(importer, ir_symbol(exact));
    if (!method)
        call_dynamically(importer, receiver.operand, declared);
    else if (receiver.storage == STORAGE_REFERENCE)
        call_on_object(importer, method);
    else
        call_method(importer, method);
}

void call_unbound(Importer *importer, Method *method)
{
    bool looks_up = method_is_virtual(method) && !method_is_static(method) && !method->owner->is_value_type;
    (looks_up ? call_virtual : call_method)(importer, method);
}

/* ECMA-335 III.2.1. The receiver is the address of a `type`. */
void call_constrained(Importer *importer, Type *type, Method *declared)
{
    /* As on CoreCLR, an enum is hashed as its number, without a box. */
    if (type->is_enum && declared->owner == core.object && !strcmp(declared->name, "GetHashCode"))
        type = loaded_type(importer, type->element);
    Method *method = type->is_value_type ? find_implementation(type, declared) : NULL;
    if (method && method->owner == type) {
        call_method(importer, method);
        return;
    }
    Place place = {type, checked_address(importer, *receiver_of(importer, declared)), ALIAS_DATA, false};
    Value receiver = box(importer, load_place(importer, place), type);
    *receiver_of(importer, declared) = receiver;
    call_virtual(importer, declared);
}

static void require_instance_method(Importer *importer, const Method *method)
{
    if (!method_is_static(method))
        return;
    error_set(importer->error, ERROR_MISSING_METHOD, "Method not found: '?'.");
    import_fail(importer);
}

void import_call_virtual(Importer *importer)
{
    const Frame *frame = importer->frame;
    Method *declared = token_method(importer, frame->instruction.token);
    require_instance_method(importer, declared);
    check_arguments(importer, declared);
    if (frame->prefixes.constrained)
        call_constrained(importer, frame->prefixes.constrained, declared);
    else
        call_virtual(importer, declared);
}

void push_virtual_address(Importer *importer, Method *declared)
{
    require_instance_method(importer, declared);
    IrOperand object = checked_object(importer, pop(importer));
    IrOperand vtable = load_vtable(importer, load_type_of(importer, object));
    Value address = scalar_value(look_up_in_cache(importer, object, vtable, declared, DISPATCH_ADDRESS));
    address.is_instance_code = true;
    push(importer, address);
}

/* Every form of delegate is invoked as _methodPtr(_target, arguments). */
bool expand_delegate_invoke(Importer *importer, Method *invoke)
{
    const Signature *signature = signature_of(importer, invoke);
    prepare_arguments(importer, signature, NULL);
    IrOperand delegate = checked_object(importer, *receiver_of(importer, invoke));
    Method *known = receiver_of(importer, invoke)->method;
    *receiver_of(importer, invoke) = load_place(importer, delegate_field(importer, delegate, "_target"));
    if (known && is_optimizing(importer)) {
        call_on_object(importer, known);
        return true;
    }
    IrOperand code = load_place(importer, delegate_field(importer, delegate, "_methodPtr")).operand;
    count_receiver(importer, code);
    Guesses guesses = guess_receivers(importer);
    Label done = label_here(importer);
    for (uint32_t index = 0; index < guesses.count; index++) {
        Method *method = ir_host.method_at_address(guesses.receivers[index]);
        if (method)
            call_if_guessed(importer, code, &guesses, index, method, NULL, &done);
    }
    make_call(importer, signature, (CallTarget){.code = code});
    finish_guesses(importer, &done);
    return true;
}
