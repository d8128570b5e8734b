/* Arguments and locals: where each lives, and how a function, a loop entry or an inlined call fills them. */
#include "ir/import/importer.h"
#include "types/assembly.h"

Type *this_type(Type *owner)
{
    return owner->is_value_type ? type_byref_to(owner) : owner;
}

static uint32_t slot_total(const Frame *frame)
{
    return frame->argument_count + frame->local_count + frame->hidden_types.count;
}

/* A resumer has its method's arguments as variables, and takes its hidden slots instead. */
static bool is_parameter(const Frame *frame, uint32_t index)
{
    return is_resumer(frame) ? index >= frame->argument_count + frame->local_count : index < frame->argument_count;
}

static void declare_slots(Importer *importer, Frame *frame)
{
    LocalVariable *locals = NULL;
    Token token = frame->scan.body.locals;
    uint32_t count = 0;
    if (token && !resolve_locals(&frame->scope, token, importer->arena, &locals, &count, importer->error))
        import_fail(importer);
    frame->local_count = count;
    const BodyScan *scan = &frame->scan;
    Slot *slot = frame->slots = ARENA_ARRAY(importer->arena, Slot, slot_total(frame));
    for (uint32_t index = 0; index < frame->argument_count; index++, slot++) {
        bool has_this = frame->signature->has_this;
        slot->type = has_this && index == 0
                         ? this_type(frame->method->owner)
                         : sized_type(importer, frame->signature->parameters.items[index - has_this]);
        slot->uses = index < scan->argument_uses.count ? scan->argument_uses.items[index] : 0;
        require(importer, slot->type->storage != STORAGE_VOID);
    }
    for (uint32_t index = 0; index < count; index++, slot++) {
        slot->type = sized_type(importer, locals[index].type);
        slot->uses = index < scan->local_uses.count ? scan->local_uses.items[index] : 0;
        slot->is_pinned = locals[index].is_pinned && storage_is_traced(slot->type->storage);
        require(importer, slot->type->storage != STORAGE_VOID);
    }
    for (uint32_t index = 0; index < frame->hidden_types.count; index++)
        slot[index].type = frame->hidden_types.items[index];
}

static bool lives_in_memory(const Slot *slot)
{
    return slot->type->storage == STORAGE_STRUCT || slot->uses & USE_ADDRESS || slot->is_pinned;
}

static void place_in_memory(Slot *slot, IrOperand address)
{
    slot->kind = SLOT_MEMORY;
    slot->value = typed_value(slot->type, address);
    slot->value.is_owned = false;
}

static IrVariable *give_variable(Importer *importer, Slot *slot)
{
    if (lives_in_memory(slot)) {
        IrVariable *variable = ir_new_memory(importer->function, slot->type);
        variable->is_pinned = slot->is_pinned;
        place_in_memory(slot, ir_address_of(variable));
        return variable;
    }
    IrVariable *variable = ir_new_variable(importer->function, storage_widened(slot->type->storage));
    slot->kind = SLOT_REGISTER;
    slot->value = typed_value(slot->type, ir_variable(variable));
    slot->value.is_owned = false;
    return variable;
}

static Place place_of(const Slot *slot)
{
    return (Place){slot->type, slot->value.operand, ALIAS_DATA, true};
}

/* Makes the instruction that has just computed a value put it straight into its variable. */
static bool redirect_result(Importer *importer, Value value, IrVariable *variable)
{
    IrInstruction *last = importer->builder.block->last;
    if (!value.is_owned || value.operand.kind != OPERAND_VARIABLE || value.operand.offset || !last ||
        last->result != value.operand.variable || last->result->storage != variable->storage ||
        ir_ops[last->op].effects & EFFECT_HIGH_LEVEL)
        return false;
    last->result = variable;
    return true;
}

void assign_slot(Importer *importer, Slot *slot, Value value)
{
    value = coerce(importer, value, slot->type);
    if (slot->kind == SLOT_MEMORY) {
        store_place(importer, place_of(slot), value);
        if (slot->is_pinned)
            importer->builder.block->last->flags |= IR_VOLATILE;
    } else if (!redirect_result(importer, value, slot->value.operand.variable)) {
        ir_move(&importer->builder, slot->value.operand.variable, value.operand);
    }
}

static IrVariable *new_parameter(Importer *importer, Storage storage)
{
    IrVariable *parameter = ir_new_variable(importer->function, storage_widened(storage));
    VECTOR_PUSH_IN(importer->arena, &importer->function->parameters, parameter);
    return parameter;
}

static bool arrives_by_address(Importer *importer, const Slot *slot)
{
    return slot->type->storage == STORAGE_STRUCT && pieces_of(importer, slot->type).count == 0;
}

static void receive_argument(Importer *importer, Slot *slot)
{
    if (arrives_by_address(importer, slot)) {
        /* The caller has made a copy for this call. */
        IrVariable *address = new_parameter(importer, STORAGE_BYREF);
        address->is_source = true;
        place_in_memory(slot, ir_variable(address));
        return;
    }
    IrVariable *variable = give_variable(importer, slot);
    variable->is_source = true;
    if (slot->kind == SLOT_REGISTER) {
        VECTOR_PUSH_IN(importer->arena, &importer->function->parameters, variable);
        return;
    }
    Pieces pieces = pieces_of(importer, slot->type);
    for (uint32_t index = 0; index < pieces.count; index++) {
        IrOperand address = ir_displace(&importer->builder, slot->value.operand, pieces.offsets[index]);
        IrOperand piece = ir_variable(new_parameter(importer, pieces.storages[index]));
        ir_store(&importer->builder, pieces.storages[index], address, piece, ALIAS_DATA);
    }
}

bool holds_pointers(const Type *type)
{
    if (type->storage == STORAGE_STRUCT)
        return type->references.count || type->byrefs.count;
    return storage_is_traced(type->storage);
}

/* Moves a variable out of the baseline frame. What is left there would keep its objects alive, so it is cleared. */
static void take_over(Importer *importer, Slot *slot, bool is_argument, IrOperand home)
{
    if (is_argument && arrives_by_address(importer, slot)) {
        place_in_memory(slot, ir_load(&importer->builder, STORAGE_BYREF, home, ALIAS_DATA));
    } else if (slot->is_pinned || slot->uses & USE_IN_FILTER ||
               (lives_in_memory(slot) && importer->loop_entry->keeps_memory_in_place)) {
        place_in_memory(slot, home);
    } else {
        Place old = {slot->type, home, ALIAS_DATA, true};
        give_variable(importer, slot);
        assign_slot(importer, slot, load_place(importer, old));
        if (holds_pointers(slot->type))
            zero_place(importer, old);
    }
}

/* Sets the function's results, and tells whether it returns through an address instead. */
static bool declare_results(Importer *importer)
{
    Type *result = is_resumer(importer->frame) ? core.object : importer->frame->signature->result;
    if (result->storage == STORAGE_VOID)
        return false;
    Pieces pieces = pieces_of(importer, result);
    for (uint32_t index = 0; index < pieces.count; index++)
        importer->function->results[index] = storage_widened(pieces.storages[index]);
    return pieces.count == 0;
}

/* The baseline function made one source variable for each slot, in order, and then one for the result's address. */
static void enter_loop(Importer *importer, Frame *frame)
{
    IrBuilder *builder = &importer->builder;
    IrOperand old_frame = ir_variable(new_parameter(importer, STORAGE_I64));
    const int32_t *offset = importer->loop_entry->variable_offsets;
    for (uint32_t index = 0; index < slot_total(frame); index++)
        take_over(importer, &frame->slots[index], is_parameter(frame, index),
                  ir_displace(builder, old_frame, *offset++));
    if (declare_results(importer))
        importer->result_address =
            ir_load(builder, STORAGE_I64, ir_displace(builder, old_frame, *offset), ALIAS_DATA).variable;
}

static void enter_from_call(Importer *importer, Frame *frame)
{
    for (uint32_t index = 0; index < slot_total(frame); index++) {
        Slot *slot = &frame->slots[index];
        if (is_parameter(frame, index)) {
            receive_argument(importer, slot);
            continue;
        }
        IrVariable *variable = give_variable(importer, slot);
        variable->is_source = true;
        variable->starts_zeroed = frame->scan.body.zeroes_locals || holds_pointers(slot->type);
    }
    if (declare_results(importer)) {
        importer->result_address = new_parameter(importer, STORAGE_I64);
        importer->result_address->is_source = true;
    }
}

void slots_enter_function(Importer *importer)
{
    Frame *frame = importer->frame;
    declare_slots(importer, frame);
    if (importer->loop_entry)
        enter_loop(importer, frame);
    else
        enter_from_call(importer, frame);
    /* Nearly all callers test `this`. Otherwise its use faults, which this frame's own handlers would not see. */
    const Type *owner = frame->method->owner;
    if (frame->signature->has_this && !frame->slots[0].uses && !owner->is_value_type &&
        (!frame->scan.body.clause_count || owner->assembly->is_framework))
        frame->slots[0].value.is_non_null = true;
}

static void pass_to_inlined(Importer *importer, Slot *slot, Value argument)
{
    if (!slot->uses) {
        slot->kind = SLOT_ALIAS;
        slot->value = argument;
        slot->value.is_owned = false;
    } else if (argument.storage == STORAGE_STRUCT) {
        place_in_memory(slot, address_of_copy(importer, argument, slot->type));
    } else {
        give_variable(importer, slot);
        assign_slot(importer, slot, argument);
    }
}

static void start_inlined_local(Importer *importer, Slot *slot, bool zeroes_locals)
{
    Storage storage = storage_widened(slot->type->storage);
    /* An inlined frame has no end at which to drop a pin. */
    require(importer, !slot->is_pinned);
    if (storage == STORAGE_STRUCT)
        place_in_memory(slot, new_struct(importer, slot->type).operand);
    else
        give_variable(importer, slot);
    if (!zeroes_locals && !holds_pointers(slot->type))
        return;
    if (slot->kind == SLOT_MEMORY)
        zero_place(importer, place_of(slot));
    else
        assign_slot(importer, slot,
                    scalar_value(storage_is_float(storage) ? ir_float(storage, 0) : ir_integer(storage, 0)));
}

void slots_enter_inlined(Importer *importer, Frame *frame)
{
    declare_slots(importer, frame);
    frame->stack_base = (uint32_t)importer->stack.count - frame->argument_count;
    importer->stack.count = frame->stack_base;
    for (uint32_t index = 0; index < frame->argument_count; index++)
        pass_to_inlined(importer, &frame->slots[index], importer->stack.items[frame->stack_base + index]);
    for (uint32_t index = frame->argument_count; index < slot_total(frame); index++)
        start_inlined_local(importer, &frame->slots[index], frame->scan.body.zeroes_locals);
}

static Slot *instruction_slot(Importer *importer)
{
    Frame *frame = importer->frame;
    CilOp op = frame->instruction.op;
    bool is_argument = op == CIL_LOAD_ARGUMENT || op == CIL_STORE_ARGUMENT || op == CIL_ARGUMENT_ADDRESS;
    require(importer, frame->instruction.integer < (is_argument ? frame->argument_count : frame->local_count));
    return &frame->slots[frame->instruction.integer + (is_argument ? 0 : frame->argument_count)];
}

/* Whether the next instruction reads a scalar field, which then needs no copy of the whole struct. */
static bool next_reads_scalar_field(Importer *importer)
{
    CilInstruction next;
    if (!peek_instruction(importer, &next) || next.op != CIL_LOAD_FIELD)
        return false;
    Field *field = resolve_field(&importer->frame->scope, next.token, importer->error);
    if (!field)
        import_fail(importer);
    return sized_type(importer, field_type(field, importer->error))->storage != STORAGE_STRUCT;
}

void push_slot(Importer *importer, const Slot *slot)
{
    bool is_lazy = slot->kind != SLOT_MEMORY || (slot->type->storage == STORAGE_STRUCT &&
                                                 (!(slot->uses & USE_ADDRESS) || next_reads_scalar_field(importer)));
    push(importer, is_lazy ? slot->value : load_place(importer, place_of(slot)));
}

void push_arguments(Importer *importer, uint32_t first)
{
    for (uint32_t index = first; index < importer->frame->argument_count; index++)
        push_slot(importer, &importer->frame->slots[index]);
}

void import_load_slot(Importer *importer)
{
    push_slot(importer, instruction_slot(importer));
}

static bool names_variable(IrOperand operand, const IrVariable *variable)
{
    return (operand.kind == OPERAND_VARIABLE || operand.kind == OPERAND_ADDRESS) && operand.variable == variable;
}

/* M2. A byref to a variable in memory must see the store; only a lazily read value must not. */
static void set_aside_readers(Importer *importer, const Slot *slot)
{
    for (size_t index = importer->frame->stack_base; index < importer->stack.count; index++) {
        Value value = importer->stack.items[index];
        bool is_struct = (value.is_deferred_box ? value.type->storage : value.storage) == STORAGE_STRUCT;
        if (names_variable(value.operand, slot->value.operand.variable) && (is_struct || slot->kind == SLOT_REGISTER))
            importer->stack.items[index] = copy_aside(importer, value);
    }
}

void import_store_slot(Importer *importer)
{
    Slot *slot = instruction_slot(importer);
    Value value = pop(importer);
    set_aside_readers(importer, slot);
    assign_slot(importer, slot, value);
    /* A local with one store holds null or what that stores. */
    bool has_one_store = importer->frame->instruction.op == CIL_STORE_LOCAL && slot->uses == USE_STORE;
    if (has_one_store && slot->kind == SLOT_REGISTER && value.storage == STORAGE_REFERENCE && value.is_exact) {
        slot->value.type = value.type;
        slot->value.is_exact = true;
        slot->value.method = value.method;
    }
}

void import_slot_address(Importer *importer)
{
    IrOperand address = instruction_slot(importer)->value.operand;
    push_address(importer, convert_implicitly(importer, address, STORAGE_BYREF));
}
