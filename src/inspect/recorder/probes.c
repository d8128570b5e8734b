/* What is added to the user's methods as they are imported: steps, notes, and flags that say which locals are assigned.
 */
#include "base/check.h"
#include "gc/immortal.h"
#include "inspect/names/generated_names.h"
#include "inspect/recorder/recorder.h"
#include "types/core.h"
#include "types/resolve.h"
#include "vm/machine.h"

#include <string.h>

typedef struct {
    IrBuilder *builder;
    UserMethod *user;
    Scope scope;
    Blob code;
    uint32_t argument_count;
    IrVariable **flags, *result; /* A flag for each variable. */
    IrVariable *has_returned;    /* An async method has taken its last step. */
    Noter *noter;
    CilInstruction previous;
} Import;

static uint32_t count_sources(const IrFunction *function)
{
    uint32_t count = 0;
    VECTOR_EACH (variable, &function->variables)
        count += (*variable)->is_source;
    return count;
}

static IrVariable *as_source(IrVariable *variable)
{
    variable->is_source = variable->starts_zeroed = true;
    return variable;
}

/* Threads that compile one method at once give its variables the same places. */
static void add_variables(Import *import)
{
    IrFunction *function = import->builder->function;
    UserMethod *user = import->user;
    uint32_t next = count_sources(function);
    user->serial = next++;
    as_source(ir_new_variable(function, STORAGE_I32));
    import->flags = ARENA_ARRAY(function->arena, IrVariable *, user->variables.count);
    VECTOR_EACH (variable, &user->variables) {
        if (variable->is_argument)
            continue;
        variable->flag = next++;
        import->flags[variable - user->variables.items] = as_source(ir_new_variable(function, STORAGE_I32));
        if (variable->is_result) {
            variable->slot = next++;
            import->result = as_source(ir_new_memory(function, variable->type));
        }
    }
    import->has_returned = as_source(ir_new_variable(function, STORAGE_I32));
}

static void *begin(IrBuilder *builder, const WatchedSlot *slots, uint32_t count)
{
    Method *method = builder->function->method;
    Arena *arena = builder->function->arena;
    MethodBody body = {0};
    const Signature *signature = known_signature(method);
    IGNORING_FAILURE(method_read_body(method, arena, &body, &ignored));
    if (signature->result->is_value_type && !known_loaded(signature->result))
        return NULL;
    Import *import = ARENA_NEW(arena, Import);
    *import = (Import){builder, user_method_make(method, slots, count), scope_of_method(method), body.code,
                       .argument_count = signature->parameters.count + signature->has_this};
    statics_expect(method->owner);
    if (import->user->has_steps) {
        add_variables(import);
        import->noter = recording_options.is_one_moment ? NULL : noter_new(arena, import->user);
    }
    return import;
}

/* Goes on in a block that runs only if the value compares so with zero. The caller ends it with end_guard(). */
static IrBlock *begin_if(IrBuilder *builder, IrCondition condition, IrOperand value)
{
    IrBlock *guarded = ir_new_cold_block(builder), *rest = ir_new_block(builder);
    ir_branch(builder, condition, value, ir_int32(0), guarded, rest);
    ir_enter_block(builder, guarded);
    return rest;
}

/* The same for a block that runs only while recording. */
static IrBlock *begin_guard(IrBuilder *builder)
{
    return begin_if(builder, IR_NOT_EQUAL,
                    ir_load(builder, STORAGE_I32, ir_symbol(&signals->is_recording), ALIAS_RUNTIME));
}

static void end_guard(IrBuilder *builder, IrBlock *rest)
{
    ir_jump(builder, rest);
    ir_enter_block(builder, rest);
}

static void emit_step(IrBuilder *builder, StepKind kind, bool may_begin)
{
    if (!may_begin && recording_options.is_one_moment)
        return;
    Code stub = CORE_CACHED(machine_foreign_stub(probe_step, CALL_RUNTIME, 0));
    IrBlock *rest = may_begin ? NULL : begin_guard(builder);
    ir_call(builder, ir_symbol(stub), STORAGE_VOID, (IrOperand[]){ir_int32(kind | (may_begin ? STEP_BEGINS : 0))}, 1);
    if (rest)
        end_guard(builder, rest);
}

static const SequencePoint *point_at(const UserMethod *user, uint32_t offset)
{
    const SequencePoint *point = user_method_last_point(user, offset);
    return point && point->offset == offset && point->line ? point : NULL;
}

static bool is_brace(const SequencePoint *point)
{
    return point->line == point->end_line && point->column + 1 == point->end_column;
}

/* A brace does nothing, unless it stands for a constructor's call of its base, say. The last one is where the step
 * before the return is shown. */
static bool is_worth_a_step(const Import *import, const SequencePoint *point, const CilInstruction *instruction)
{
    return !is_brace(point) || (instruction->op != CIL_NOP && point != user_method_point(import->user, UINT32_MAX));
}

static bool is_prefix(CilOp op)
{
    return op == CIL_HINT || op == CIL_VOLATILE || op == CIL_READONLY || op == CIL_CONSTRAINED;
}

static void add_line_step(Import *import, const CilInstruction *instruction)
{
    const SequencePoint *point = point_at(import->user, instruction->offset);
    if (!import->user->points.count && !is_prefix(import->previous.op) && instruction->op != CIL_RETURN)
        emit_step(import->builder, STEP_LINE, false);
    bool is_start = point && point_is_start(import->scope.assembly, point);
    if (is_start || (point && is_worth_a_step(import, point, instruction)))
        emit_step(import->builder, STEP_LINE, is_start);
}

static Field *token_field(const Import *import, Token token)
{
    return IGNORING_FAILURE(resolve_field(&import->scope, token, &ignored));
}

/* An async method marks itself finished, and then clears its locals. This is the last moment to see them. */
static bool finishes_state_machine(const Import *import, const CilInstruction *instruction)
{
    CilInstruction next;
    if (instruction->op != CIL_INT32 || instruction->integer != STATE_FINISHED ||
        !type_is_state_machine(import->user->method->owner) || !cil_decode(import->code, instruction->next, &next) ||
        next.op != CIL_STORE_FIELD)
        return false;
    const Field *field = token_field(import, next.token);
    return field && strcmp(field->name, STATE_FIELD_NAME) == 0;
}

static void keep_result(Import *import, const WatchedStack *stack)
{
    IrBuilder *builder = import->builder;
    Type *type = import->result->type;
    IrOperand home = ir_address_of(import->result);
    if (type->storage == STORAGE_STRUCT && stack->storage == STORAGE_STRUCT && stack->type == type) {
        IrInstruction *copy = ir_emit(builder, IR_COPY, NULL, home, stack->top);
        copy->type = type;
        copy->alias = ALIAS_DATA;
    } else if (type->storage != STORAGE_STRUCT && stack->storage != STORAGE_STRUCT &&
               (stack->top.storage == storage_widened(type->storage) ||
                (storage_is_word(stack->top.storage) && storage_is_word(type->storage)))) {
        ir_store(builder, type->storage, home, ir_plain(builder, stack->top), ALIAS_DATA);
    } else {
        return;
    }
    ir_move(builder, import->flags[import->user->variables.count - 1], ir_int32(FLAG_ASSIGNED));
}

static void add_return_step(Import *import, const CilInstruction *instruction, const WatchedStack *stack)
{
    IrBuilder *builder = import->builder;
    if (recording_options.is_one_moment)
        return;
    if (finishes_state_machine(import, instruction)) {
        ir_move(builder, import->has_returned, ir_int32(true));
        emit_step(builder, STEP_RETURN, false);
    } else if (instruction->op == CIL_RETURN) {
        if (import->result && stack->top.kind != OPERAND_NONE)
            keep_result(import, stack);
        IrBlock *rest = begin_if(builder, IR_EQUAL, ir_variable(import->has_returned));
        emit_step(builder, STEP_RETURN, false);
        end_guard(builder, rest);
    }
}

static void open_scopes(Import *import, uint32_t offset)
{
    VECTOR_EACH (variable, &import->user->variables)
        if (variable->scope_start == offset && offset != 0)
            ir_move(import->builder, import->flags[variable - import->user->variables.items],
                    ir_int32(FLAG_UNASSIGNED));
}

/* A store is flagged before it, as nothing can come between. A local that is lent, as for `out`, gets its value at some
 * time during the statement. */
static void flag_local(Import *import, const CilInstruction *instruction)
{
    IrBuilder *builder = import->builder;
    const UserMethod *user = import->user;
    const Variable *variable =
        user_method_variable(user, import->argument_count + (uint32_t)instruction->integer, instruction->offset);
    if (!variable)
        return;
    IrVariable *flag = import->flags[variable - user->variables.items];
    const SequencePoint *point = user_method_point(user, instruction->offset);
    CilInstruction next;
    if (instruction->op == CIL_STORE_LOCAL || !point ||
        (cil_decode(import->code, instruction->next, &next) && next.op == CIL_ZERO_VALUE)) {
        ir_move(builder, flag, ir_int32(FLAG_ASSIGNED));
        return;
    }
    IrOperand is_first = ir_compare(builder, IR_EQUAL, ir_variable(flag), ir_int32(FLAG_UNASSIGNED));
    IrOperand lent = ir_binary(builder, IR_MULTIPLY, is_first, ir_int32(FLAG_LENT + point->offset));
    ir_move(builder, flag, ir_binary(builder, IR_OR, ir_variable(flag), lent));
}

static void add_note(Import *import, const CilInstruction *instruction, const WatchedStack *stack)
{
    const NoteSite *site = noter_next(import->noter, instruction, stack);
    if (!site)
        return;
    IrBlock *rest = begin_guard(import->builder);
    IrOperand arguments[] = {ir_symbol(site), stack->storage == STORAGE_REFERENCE ? stack->top : ir_null()};
    emit_probe_call(import->builder, probe_note, arguments, COUNT_OF(arguments));
    end_guard(import->builder, rest);
}

/* The library makes strings and arrays for the user's code. One that a variable holds counts as the user's, even if it
 * is garbage by the time recording begins. */
static void claim_result(Import *import, const WatchedStack *stack)
{
    CilOp previous = import->previous.op;
    if (recording_options.file && stack->top.kind == OPERAND_VARIABLE && stack->type &&
        (stack->type == core.string || type_is_array(stack->type)) &&
        (previous == CIL_CALL || previous == CIL_CALL_VIRTUAL || previous == CIL_NEW_OBJECT))
        emit_probe_call(import->builder, probe_claim, &stack->top, 1);
}

static void expect_literal(const Import *import, Token token)
{
    Blob units;
    if (IGNORING_FAILURE(resolve_string(&import->scope, token, &units, &ignored)))
        literal_expect(*immortal_literal(units.bytes, units.size / sizeof(uint16_t)));
}

static void expect_operand(Import *import, const CilInstruction *instruction)
{
    CilOp op = instruction->op;
    bool is_static = op == CIL_LOAD_STATIC || op == CIL_STORE_STATIC || op == CIL_STATIC_ADDRESS;
    const Field *field = is_static ? token_field(import, instruction->token) : NULL;
    if (field && !field->owner->assembly->is_framework)
        statics_expect(field->owner);
    if (op == CIL_STRING)
        expect_literal(import, instruction->token);
}

static void before(void *context, const CilInstruction *instruction, const WatchedStack *stack)
{
    Import *import = context;
    expect_operand(import, instruction);
    if (!import->user->has_steps)
        return;
    open_scopes(import, instruction->offset);
    /* A filter runs above the frame that threw, with its own method's variables. */
    if (!import->builder->block->in_filter) {
        add_line_step(import, instruction);
        add_return_step(import, instruction, stack);
    }
    if (instruction->op == CIL_STORE_LOCAL || instruction->op == CIL_LOCAL_ADDRESS)
        flag_local(import, instruction);
    if (instruction->op == CIL_STORE_LOCAL)
        claim_result(import, stack);
    if (import->noter)
        add_note(import, instruction, stack);
    import->previous = *instruction;
}

/* A continuation keeps no flags, so a local counts as assigned if the code before the await may have done that. */
static void resume(void *context, uint32_t offset)
{
    Import *import = context;
    const UserMethod *user = import->user;
    for (CilInstruction at = {0}; user->has_steps && at.next < offset && cil_decode(import->code, at.next, &at);) {
        const Variable *variable =
            at.op == CIL_STORE_LOCAL || at.op == CIL_LOCAL_ADDRESS
                ? user_method_variable(user, import->argument_count + (uint32_t)at.integer, at.offset)
                : NULL;
        if (variable)
            ir_move(import->builder, import->flags[variable - user->variables.items], ir_int32(FLAG_ASSIGNED));
    }
}

const Watcher probe_watcher = {.is_watched = is_users_method, .begin = begin, .before = before, .resume = resume};
