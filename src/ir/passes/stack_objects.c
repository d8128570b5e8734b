/* An object that does not escape becomes a memory variable, which LLVM can split into registers. It has no header, as
 * locking and hashing are calls. What it refers to is found by the conservative scan of the frame. */
#include "ir/passes/escape.h"
#include "ir/passes/passes.h"
#include "ir/rewrite.h"
#include "types/object.h"

/* A byref may point just past an array, and must not then seem to point at the next variable. */
enum { PAST_THE_END = 8 };

typedef struct {
    Type *type;
    IrOperand length;  /* Of a vector. */
    IrOperand address; /* Of its type pointer. */
    Type *body;        /* Its fields or elements. */
    uint32_t body_offset;
} StackObject;

typedef struct {
    Escapes escapes;
    StackObject objects[MOST_CANDIDATES];
} Placement;

static OffsetList references_of_elements(Arena *arena, const Type *vector, uint32_t length)
{
    OffsetList one = vector->references;
    uint32_t *offsets = ARENA_ARRAY(arena, uint32_t, (size_t)one.count *length);
    for (uint32_t index = 0; index < one.count * length; index++)
        offsets[index] = index / one.count * type_component_size(vector) + one.offsets[index % one.count];
    return (OffsetList){offsets, one.count * length};
}

static StackObject place(IrFunction *function, const IrInstruction *allocation)
{
    Type *type = allocation->type;
    StackObject object = {.type = type, .body_offset = sizeof(Object)};
    if (allocation->op == IR_NEW_OBJECT) {
        object.body =
            ir_block_type(function, type->base_size - sizeof(ObjectHeader) - sizeof(Object), type->references);
    } else {
        uint32_t length = (uint32_t)allocation->a.integer;
        object.length = allocation->a;
        object.body_offset = sizeof(Array);
        object.body = ir_block_type(function, length * type_component_size(type),
                                    references_of_elements(function->arena, type, length));
    }
    object.address = ir_address_of(ir_new_memory(
        function, ir_block_type(function, object.body_offset + object.body->size + PAST_THE_END, (OffsetList){0})));
    return object;
}

static void emit_on_body(IrBuilder *builder, IrOp op, const StackObject *object, IrOperand destination)
{
    IrOperand source = op == IR_COPY ? ir_displace(builder, object->address, object->body_offset) : ir_none;
    IrInstruction *instruction =
        ir_emit(builder, op, NULL, ir_displace(builder, destination, object->body_offset), source);
    instruction->type = object->body;
    instruction->alias = ALIAS_DATA;
}

static void initialize(IrBuilder *builder, const StackObject *object, IrVariable *result)
{
    ir_store(builder, STORAGE_I64, object->address, ir_symbol(object->type), ALIAS_HEADER);
    if (object->length.kind != OPERAND_NONE)
        ir_store(builder, STORAGE_I32, ir_displace(builder, object->address, offsetof(Array, length)),
                 ir_int32(object->length.integer), ALIAS_ANY);
    emit_on_body(builder, IR_ZERO, object, object->address);
    ir_move(builder, result, object->address);
}

/* Goes to `outside` unless the variable points into the object, and gives the offset. */
static IrOperand offset_within(IrBuilder *builder, const StackObject *object, IrVariable *variable, IrBlock *outside)
{
    IrOperand offset = ir_binary(builder, IR_SUBTRACT, ir_variable(variable), object->address);
    IrBlock *inside = ir_new_block(builder);
    ir_branch(builder, IR_BELOW, offset, ir_int64(object->address.variable->type->size), inside, outside);
    ir_enter_block(builder, inside);
    return offset;
}

/* Copies the object to the heap unless `copy` already holds it, and points the variable there. */
static void redirect(IrBuilder *builder, const StackObject *object, IrVariable *variable, IrVariable *copy)
{
    IrBlock *done = ir_new_block(builder), *copies = ir_new_block(builder), *copied = ir_new_block(builder);
    IrOperand offset = offset_within(builder, object, variable, done);
    ir_branch(builder, IR_EQUAL, ir_variable(copy), ir_null(), copies, copied);
    ir_enter_block(builder, copies);
    IrVariable *made = ir_new_variable(builder->function, STORAGE_REFERENCE);
    ir_emit(builder, object->length.kind == OPERAND_NONE ? IR_NEW_OBJECT : IR_NEW_VECTOR, made, object->length, ir_none)
        ->type = object->type;
    emit_on_body(builder, IR_COPY, object, ir_variable(made));
    ir_move(builder, copy, ir_variable(made));
    ir_join(builder, copied);
    ir_move(builder, variable, ir_index(builder, ir_variable(copy), offset, 1));
    ir_join(builder, done);
}

static void hand_over(Placement *placement, IrBuilder *builder, const Handover *handover)
{
    const Escapes *escapes = &placement->escapes;
    EACH_OBJECT (index, handover->objects & ~escapes->escaped) {
        IrVariable *copy = ir_new_variable(builder->function, STORAGE_REFERENCE);
        ir_move(builder, copy, ir_null());
        VECTOR_EACH (variable, &handover->live)
            if (escapes->targets[(*variable)->index] >> index & 1)
                redirect(builder, &placement->objects[index], *variable, copy);
    }
}

static void rewrite(void *context, IrBuilder *builder, IrInstruction *instruction)
{
    Placement *placement = context;
    const Escapes *escapes = &placement->escapes;
    EACH_OBJECT (index, escapes_kept(escapes)) {
        if (escapes->candidates.items[index].allocation == instruction) {
            initialize(builder, &placement->objects[index], instruction->result);
            return;
        }
    }
    VECTOR_EACH (handover, &escapes->handovers)
        if (handover->call == instruction)
            hand_over(placement, builder, handover);
    if (instruction->flags & IR_BARRIER &&
        !(escapes_targets(escapes, instruction->a) & (escapes->escaped | escapes->handed_over)))
        instruction->flags &= (uint8_t)~IR_BARRIER;
    ir_append(builder, instruction);
}

void pass_place_on_stack(IrFunction *function)
{
    Placement placement = {.escapes = escapes_find(function)};
    if (!escapes_kept(&placement.escapes))
        return;
    EACH_OBJECT (index, escapes_kept(&placement.escapes))
        placement.objects[index] = place(function, placement.escapes.candidates.items[index].allocation);
    ir_rewrite(function, rewrite, &placement);
}
