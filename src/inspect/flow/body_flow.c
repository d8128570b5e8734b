#include "inspect/flow/body_flow.h"

#include "ir/async.h"
#include "metadata/pdb.h"
#include "types/assembly.h"
#include "types/cast.h"
#include "types/core.h"
#include "types/source.h"

enum { LONGEST_REACH = 64 };

typedef struct {
    uint32_t pops;
    bool pushes;
} StackEffect;

/* Calls and `ret` depend on a signature. */
/* clang-format off */
static const StackEffect stack_effects[CIL_OP_COUNT] = {
    [CIL_LOAD_ARGUMENT] = {0, true}, [CIL_LOAD_LOCAL] = {0, true}, [CIL_ARGUMENT_ADDRESS] = {0, true},
    [CIL_LOCAL_ADDRESS] = {0, true}, [CIL_NULL] = {0, true}, [CIL_INT32] = {0, true}, [CIL_INT64] = {0, true},
    [CIL_FLOAT32] = {0, true}, [CIL_FLOAT64] = {0, true}, [CIL_DUPLICATE] = {0, true}, [CIL_STRING] = {0, true},
    [CIL_LOAD_STATIC] = {0, true}, [CIL_STATIC_ADDRESS] = {0, true}, [CIL_LOAD_TOKEN] = {0, true},
    [CIL_ARGUMENT_LIST] = {0, true}, [CIL_METHOD_ADDRESS] = {0, true}, [CIL_SIZE_OF] = {0, true},

    [CIL_STORE_LOCAL] = {1, false}, [CIL_STORE_ARGUMENT] = {1, false}, [CIL_POP] = {1, false},
    [CIL_BRANCH_ON_ZERO] = {1, false}, [CIL_SWITCH] = {1, false}, [CIL_THROW] = {1, false},
    [CIL_STORE_STATIC] = {1, false}, [CIL_END_FILTER] = {1, false}, [CIL_ZERO_VALUE] = {1, false},

    [CIL_LOAD_INDIRECT] = {1, true}, [CIL_NEGATE] = {1, true}, [CIL_NOT] = {1, true}, [CIL_CONVERT] = {1, true},
    [CIL_CAST] = {1, true}, [CIL_TEST_TYPE] = {1, true}, [CIL_UNBOX] = {1, true}, [CIL_LOAD_FIELD] = {1, true},
    [CIL_FIELD_ADDRESS] = {1, true}, [CIL_BOX] = {1, true}, [CIL_NEW_VECTOR] = {1, true}, [CIL_LENGTH] = {1, true},
    [CIL_UNBOX_VALUE] = {1, true}, [CIL_TYPED_REFERENCE_VALUE] = {1, true}, [CIL_CHECK_FINITE] = {1, true},
    [CIL_TYPED_REFERENCE] = {1, true}, [CIL_VIRTUAL_METHOD_ADDRESS] = {1, true}, [CIL_STACK_ALLOCATE] = {1, true},
    [CIL_TYPED_REFERENCE_TYPE] = {1, true},

    [CIL_BRANCH_ON_COMPARE] = {2, false}, [CIL_STORE_INDIRECT] = {2, false}, [CIL_COPY_VALUE] = {2, false},
    [CIL_STORE_FIELD] = {2, false},

    [CIL_ADD] = {2, true}, [CIL_SUBTRACT] = {2, true}, [CIL_MULTIPLY] = {2, true}, [CIL_DIVIDE] = {2, true},
    [CIL_REMAINDER] = {2, true}, [CIL_AND] = {2, true}, [CIL_OR] = {2, true}, [CIL_XOR] = {2, true},
    [CIL_SHIFT_LEFT] = {2, true}, [CIL_SHIFT_RIGHT] = {2, true}, [CIL_ELEMENT_ADDRESS] = {2, true},
    [CIL_LOAD_ELEMENT] = {2, true}, [CIL_COMPARE] = {2, true},

    [CIL_STORE_ELEMENT] = {3, false}, [CIL_COPY_BYTES] = {3, false}, [CIL_FILL_BYTES] = {3, false},
};
/* clang-format on */

static const Step no_maker;

static StackEffect effect_of_signature(const Image *image, Token token)
{
    if (token_table(token) == TABLE_METHOD_SPEC)
        token = image_token(image, token, METHOD_SPEC_METHOD);
    Column column = token_table(token) == TABLE_METHOD_DEF   ? METHOD_DEF_SIGNATURE
                    : token_table(token) == TABLE_MEMBER_REF ? MEMBER_REF_SIGNATURE
                                                             : STANDALONE_SIG_SIGNATURE;
    Cursor cursor = cursor_of(image_blob(image, token, column));
    SignatureHeader header = signature_read_header(&cursor);
    signature_skip_modifiers(&cursor);
    bool adds_this = (header.flags & (SIGNATURE_HAS_THIS | SIGNATURE_EXPLICIT_THIS)) == SIGNATURE_HAS_THIS;
    return (StackEffect){header.parameter_count + adds_this, cursor_peek(&cursor) != ELEMENT_VOID};
}

static StackEffect effect_of(const BodyFlow *flow, const Step *step)
{
    CilOp op = step->instruction.op;
    if (op == CIL_RETURN)
        return (StackEffect){step->top != NULL, false};
    if (!step_is_call(step) && op != CIL_CALL_INDIRECT)
        return stack_effects[op];
    StackEffect effect = effect_of_signature(flow->scope.assembly->image, step->instruction.token);
    if (op == CIL_NEW_OBJECT)
        return (StackEffect){effect.pops ? effect.pops - 1 : 0, true};
    return (StackEffect){effect.pops + (op == CIL_CALL_INDIRECT), effect.pushes};
}

static Step *representative(Step *value)
{
    while (value->merged_into)
        value = value->merged_into;
    return value;
}

/* A stack is the list of its values' makers, so two that meet share all but their first few. The earliest maker stands
 * for the others, so that a step's operands always lie before it. */
static void arrive(Step *label, Step *stack)
{
    if (!label->top)
        label->top = stack;
    for (Step *own = label->top; own && stack && own != stack; own = own->below, stack = stack->below) {
        Step *one = representative(own), *other = representative(stack);
        if (one == other)
            continue;
        Step *kept = one < other ? one : other, *merged = one < other ? other : one, *last = merged;
        while (last->alternative)
            last = last->alternative;
        last->alternative = kept->alternative;
        kept->alternative = merged;
        merged->merged_into = kept;
    }
}

static Step *take_operands(Step *step)
{
    Step *stack = step->top;
    for (uint32_t position = step->operand_count; stack && position-- > 0; stack = stack->below)
        for (Step *value = representative(stack); value; value = value->alternative)
            if (!value->consumer || !step_is(step, CIL_POP)) {
                value->consumer = step;
                value->position = position;
            }
    return stack;
}

/* One forward pass finds every stack (ECMA-335 III.1.7.5). */
static bool link_steps(BodyFlow *flow)
{
    Step *stack = NULL;
    for (Step *step = flow->steps; step < flow->end; step++) {
        arrive(step, stack);
        StackEffect effect = effect_of(flow, step);
        step->operand_count = effect.pops;
        step->below = take_operands(step);
        stack = effect.pushes ? step : step_is(step, CIL_LEAVE) ? NULL : step->below;
        for (uint32_t index = 0; index < step->instruction.target_count; index++) {
            Step *target = (Step *)step_at(flow, cil_target(flow->body.code, &step->instruction, index));
            if (!target)
                return false;
            target->is_label = true;
            if (target > step)
                arrive(target, stack);
        }
        if (!cil_falls_through(step->instruction.op))
            stack = NULL;
    }
    return true;
}

static bool decode_steps(BodyFlow *flow, Arena *arena)
{
    uint32_t count = 0;
    for (CilInstruction instruction = {0}; instruction.next < flow->body.code.size; count++)
        if (!cil_decode(flow->body.code, instruction.next, &instruction))
            return false;
    flow->steps = ARENA_ARRAY(arena, Step, count);
    flow->end = flow->steps + count;
    for (Step *step = flow->steps; step < flow->end; step++)
        cil_decode(flow->body.code, step > flow->steps ? step[-1].instruction.next : 0, &step->instruction);
    return count != 0;
}

static bool names_local(const Step *step)
{
    return step_is(step, CIL_LOAD_LOCAL) || step_is(step, CIL_STORE_LOCAL) || step_is(step, CIL_LOCAL_ADDRESS);
}

static void describe_locals(BodyFlow *flow, Arena *arena)
{
    LocalVariable *declared;
    uint32_t declared_count;
    if (!IGNORING_FAILURE(resolve_locals(&flow->scope, flow->body.locals, arena, &declared, &declared_count, &ignored)))
        declared_count = 0;
    int64_t count = 0;
    EACH_STEP (step, flow)
        count = names_local(step) && step->instruction.integer >= count ? step->instruction.integer + 1 : count;
    flow->local_count = count > declared_count ? (uint32_t)count : declared_count;
    flow->locals = ARENA_ARRAY(arena, FlowLocal, flow->local_count);
    for (uint32_t index = 0; index < declared_count; index++)
        flow->locals[index].type = declared[index].type;
    EACH_STEP (step, flow) {
        if (!names_local(step))
            continue;
        FlowLocal *local = &flow->locals[step->instruction.integer];
        local->store = step_is(step, CIL_STORE_LOCAL) ? step : local->store;
        local->store_count += step_is(step, CIL_STORE_LOCAL);
        local->is_addressed |= step_is(step, CIL_LOCAL_ADDRESS);
    }
}

BodyFlow *body_flow_read(Method *method, Arena *arena)
{
    if (!method->token || !method->rva)
        return NULL;
    BodyFlow *flow = ARENA_NEW(arena, BodyFlow);
    *flow = (BodyFlow){.method = method, .scope = scope_of_method(method)};
    if (!IGNORING_FAILURE(method_read_body(method, arena, &flow->body, &ignored)) || !decode_steps(flow, arena) ||
        !link_steps(flow))
        return NULL;
    describe_locals(flow, arena);
    return flow;
}

const Step *step_at(const BodyFlow *flow, int64_t offset)
{
    for (const Step *low = flow->steps, *high = flow->end; low < high;) {
        const Step *middle = low + (high - low) / 2;
        if (middle->instruction.offset == offset)
            return middle;
        if (middle->instruction.offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const Step *step_operand(const Step *step, uint32_t position)
{
    Step *value = step->top;
    for (uint32_t above = position + 1; value && above < step->operand_count; above++)
        value = value->below;
    return value ? representative(value) : &no_maker;
}

/* NULL if the local has several, or may be written through its address. */
static const Step *only_store(const BodyFlow *flow, int64_t number)
{
    const FlowLocal *local = &flow->locals[number];
    return local->store_count == 1 && !local->is_addressed ? local->store : NULL;
}

const Step *step_source(const BodyFlow *flow, const Step *value)
{
    while (!value->alternative) {
        const Step *copy = step_is(value, CIL_DUPLICATE)    ? value
                           : step_is(value, CIL_LOAD_LOCAL) ? only_store(flow, value->instruction.integer)
                                                            : NULL;
        if (!copy || copy > value)
            break;
        value = step_operand(copy, 0);
    }
    return value;
}

const Step *final_consumer(const Step **value)
{
    while (step_is((*value)->consumer, CIL_CAST) || step_is((*value)->consumer, CIL_TEST_TYPE))
        *value = (*value)->consumer;
    return (*value)->consumer;
}

Method *step_method(const BodyFlow *flow, const Step *step)
{
    bool names_one =
        step_is_call(step) || step_is(step, CIL_METHOD_ADDRESS) || step_is(step, CIL_VIRTUAL_METHOD_ADDRESS);
    return names_one ? IGNORING_FAILURE(resolve_method(&flow->scope, step->instruction.token, &ignored)) : NULL;
}

Method *step_reached_method(const BodyFlow *flow, const Step *call)
{
    Method *declared = step_method(flow, call);
    if (!declared || !step_is(call, CIL_CALL_VIRTUAL))
        return declared;
    Type *type = step_constraint(flow, call) ? step_constraint(flow, call) : step_type(flow, step_operand(call, 0));
    Method *method = type && !type_is_interface(type) && type_can_cast(type, declared->owner)
                         ? known_implementation(type, declared)
                         : NULL;
    return method ? method : declared;
}

Field *step_field(const BodyFlow *flow, const Step *step)
{
    bool names_one = step && step->instruction.op >= CIL_LOAD_FIELD && step->instruction.op <= CIL_STORE_STATIC;
    return names_one ? IGNORING_FAILURE(resolve_field(&flow->scope, step->instruction.token, &ignored)) : NULL;
}

Type *step_named_type(const BodyFlow *flow, const Step *step)
{
    if (!step->instruction.opcode || step->instruction.opcode->operand != CIL_OPERAND_TOKEN)
        return NULL;
    return known_loaded(IGNORING_FAILURE(resolve_type(&flow->scope, step->instruction.token, &ignored)));
}

Type *step_constraint(const BodyFlow *flow, const Step *call)
{
    return call > flow->steps && call < flow->end && step_is(call - 1, CIL_CONSTRAINED)
               ? step_named_type(flow, call - 1)
               : NULL;
}

static Type *argument_type(Method *method, int64_t number, bool counts_this)
{
    const Signature *signature = known_signature(method);
    if (!signature)
        return NULL;
    if (signature->has_this && counts_this && number-- == 0)
        return method->owner->is_value_type ? type_byref_to(method->owner) : method->owner;
    return number < signature->parameters.count ? signature->parameters.items[number] : NULL;
}

/* Of the variable or field that it names. */
static Type *place_type(const BodyFlow *flow, const Step *step)
{
    CilOp op = step->instruction.op;
    if (op == CIL_LOAD_ARGUMENT || op == CIL_STORE_ARGUMENT || op == CIL_ARGUMENT_ADDRESS)
        return argument_type(flow->method, step->instruction.integer, true);
    if (names_local(step))
        return flow->locals[step->instruction.integer].type;
    return known_field_type(step_field(flow, step));
}

static Type *type_within(const BodyFlow *flow, const Step *value, int reach);

/* What the first operand, an array or an address, holds. */
static Type *referent_type(const BodyFlow *flow, const Step *step, int reach)
{
    const Type *holder = type_within(flow, step_operand(step, 0), reach - 1);
    return holder && !holder->is_enum ? holder->element : NULL;
}

static Type *made_from(Type *(*construct)(Type *), Type *element_or_null)
{
    return element_or_null ? construct(element_or_null) : NULL;
}

/* Looks back through at most `reach` copies and loads. */
static Type *type_within(const BodyFlow *flow, const Step *value, int reach)
{
    if (!reach)
        return NULL;
    if (step_is(value, CIL_DUPLICATE))
        return type_within(flow, step_operand(value, 0), reach - 1);
    Method *method = step_is_call(value) ? step_method(flow, value) : NULL;
    if (method)
        return step_is(value, CIL_NEW_OBJECT) ? method->owner
               : known_signature(method)      ? known_signature(method)->result
                                              : NULL;
    switch (value->instruction.op) {
    case CIL_STRING: return core.string;
    case CIL_BOX:
    case CIL_CAST:
    case CIL_TEST_TYPE:
    case CIL_UNBOX_VALUE: return step_named_type(flow, value);
    case CIL_NEW_VECTOR: return made_from(type_vector_of, step_named_type(flow, value));
    case CIL_UNBOX:
    case CIL_ELEMENT_ADDRESS: return made_from(type_byref_to, step_named_type(flow, value));
    case CIL_ARGUMENT_ADDRESS:
    case CIL_LOCAL_ADDRESS:
    case CIL_FIELD_ADDRESS:
    case CIL_STATIC_ADDRESS: return made_from(type_byref_to, place_type(flow, value));
    case CIL_LOAD_ELEMENT:
    case CIL_LOAD_INDIRECT: return referent_type(flow, value, reach);
    default: return place_type(flow, value);
    }
}

Type *step_type(const BodyFlow *flow, const Step *value)
{
    return type_within(flow, value, LONGEST_REACH);
}

Type *step_destination_type(const BodyFlow *flow, const Step *value)
{
    const Step *consumer = value->consumer;
    if (!consumer)
        return NULL;
    if (step_is_call(consumer))
        return argument_type(step_method(flow, consumer), value->position, !step_is(consumer, CIL_NEW_OBJECT));
    switch (consumer->instruction.op) {
    case CIL_RETURN: return known_signature(flow->method) ? async_body(flow->method)->signature->result : NULL;
    case CIL_CAST:
    case CIL_TEST_TYPE: return step_named_type(flow, consumer);
    case CIL_STORE_ELEMENT:
    case CIL_STORE_INDIRECT: return referent_type(flow, consumer, LONGEST_REACH);
    default: return place_type(flow, consumer);
    }
}

const char *step_variable_name(const BodyFlow *flow, const Step *step)
{
    CilOp op = step->instruction.op;
    uint32_t number = (uint32_t)step->instruction.integer;
    if (op == CIL_LOAD_ARGUMENT || op == CIL_STORE_ARGUMENT || op == CIL_ARGUMENT_ADDRESS)
        return method_is_static(flow->method) ? parameter_name(flow->method, number)
               : number                       ? parameter_name(flow->method, number - 1)
                                              : "this";
    const Image *pdb = names_local(step) ? assembly_pdb(flow->scope.assembly) : NULL;
    return pdb ? pdb_local_name(pdb, flow->method->token, number, step->instruction.offset) : NULL;
}
