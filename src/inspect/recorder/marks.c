/* What is added to functions once they are imported. Every store marks a card, the user's allocations are reported, and
 * so is what the console is sent. */
#include "base/check.h"
#include "inspect/recorder/recorder.h"
#include "ir/host.h"
#include "ir/rewrite.h"
#include "types/assembly.h"
#include "types/core.h"
#include "vm/machine.h"

#include <string.h>

enum { MOST_MARKED_ARGUMENTS = 16 };

void emit_probe_call(IrBuilder *builder, const void *probe, const IrOperand *arguments, uint32_t count)
{
    Code stub = probe == probe_allocation ? CORE_CACHED(machine_foreign_stub(probe_allocation, CALL_LEAF, 0))
                : probe == probe_claim    ? CORE_CACHED(machine_foreign_stub(probe_claim, CALL_LEAF, 0))
                : probe == probe_note     ? CORE_CACHED(machine_foreign_stub(probe_note, CALL_LEAF, 0))
                                          : CORE_CACHED(machine_foreign_stub(probe_output, CALL_LEAF, 0));
    ir_call(builder, ir_symbol(stub), STORAGE_VOID, arguments, count)->call->is_leaf = true;
}

/* A plain number, which neither keeps an object alive nor changes with its variable. */
static IrOperand as_number(IrBuilder *builder, IrOperand address)
{
    IrVariable *number = ir_new_variable(builder->function, STORAGE_I64);
    ir_move(builder, number, ir_plain(builder, address));
    return ir_variable(number);
}

static void mark(IrBuilder *builder, IrOperand address, bool is_wide)
{
    IrOperand card = ir_binary(builder, IR_SHIFT_RIGHT_UNSIGNED, as_number(builder, address), ir_int32(CARD_SHIFT));
    card = ir_binary(builder, IR_ADD, card, ir_binary(builder, IR_SHIFT_RIGHT_UNSIGNED, card, ir_int32(CARD_SKEW)));
    card = ir_binary(builder, IR_AND, card, ir_int64(CARD_COUNT - 1));
    ir_store(builder, STORAGE_U8, ir_index(builder, ir_symbol(signals->cards[is_wide]), card, 1), ir_int32(1),
             ALIAS_COLLECTOR);
}

/* A function's stores to its own variables need no mark: its frame is read whenever it has run. */
static bool is_visible_store(const IrInstruction *instruction)
{
    IrOp op = instruction->op;
    bool writes = op == IR_STORE || op == IR_COPY || op == IR_ZERO || op == IR_SIMD || op == IR_ATOMIC_EXCHANGE ||
                  op == IR_ATOMIC_ADD || op == IR_ATOMIC_COMPARE_EXCHANGE;
    return writes && instruction->alias != ALIAS_RUNTIME && instruction->alias != ALIAS_COLLECTOR &&
           (instruction->a.kind == OPERAND_VARIABLE || instruction->a.kind == OPERAND_SYMBOL);
}

static bool calls_c_that_writes(const IrInstruction *instruction)
{
    const IrCall *call = instruction->call;
    const void *target = instruction->a.symbol;
    if (instruction->a.kind != OPERAND_SYMBOL || call->through_cell || call->never_returns || call->is_tail)
        return false;
    return call->callee || target == ir_host.helpers[HELPER_COPY_BYTES] || target == ir_host.helpers[HELPER_FILL_BYTES];
}

/* SystemNative_Write(descriptor, bytes, count) gives the number written. */
static bool writes_to_console(const IrInstruction *instruction)
{
    const Method *callee = instruction->call->callee;
    NativeImport import;
    return callee && strcmp(callee->owner->assembly->name, "System.Console") == 0 &&
           method_native_import(callee, &import) && strcmp(import.entry, "SystemNative_Write") == 0 &&
           instruction->call->argument_count == 3 && instruction->result;
}

/* A QCall is given an object as the address of a variable that holds it. Each of its parameters is one argument. */
static bool is_object_handle(const IrCall *call, uint32_t index)
{
    const Signature *signature = call->callee ? call->callee->signature : NULL;
    return signature && signature->parameters.count == call->argument_count &&
           signature->parameters.items[index] ==
               CORE_CACHED(core_type("System.Runtime.CompilerServices.ObjectHandleOnStack"));
}

static IrOperand load_handled(IrBuilder *builder, IrOperand handle)
{
    IrOperand object = as_number(builder, handle);
    IrBlock *present = ir_new_block(builder), *rest = ir_new_block(builder);
    ir_branch(builder, IR_NOT_EQUAL, object, ir_int64(0), present, rest);
    ir_enter_block(builder, present);
    ir_move(builder, object.variable, ir_load(builder, STORAGE_I64, handle, ALIAS_ANY));
    ir_jump(builder, rest);
    ir_enter_block(builder, rest);
    return object;
}

/* C marks nothing itself, so it is taken to change whatever its arguments point into. */
static void add_foreign_call(IrBuilder *builder, IrInstruction *instruction)
{
    const IrCall *call = instruction->call;
    IrOperand pointers[MOST_MARKED_ARGUMENTS];
    uint32_t count = 0;
    for (uint32_t index = 0; index < call->argument_count && count < COUNT_OF(pointers); index++) {
        IrOperand argument = call->arguments[index];
        if (is_object_handle(call, index))
            pointers[count++] = load_handled(builder, argument);
        else if (argument.kind == OPERAND_VARIABLE && storage_is_word(argument.storage))
            pointers[count++] = as_number(builder, argument);
    }
    ir_append(builder, instruction);
    if (writes_to_console(instruction))
        emit_probe_call(builder, probe_output, (IrOperand[]){call->arguments[1], ir_variable(instruction->result)}, 2);
    while (count)
        mark(builder, pointers[--count], true);
}

static void add(void *is_users, IrBuilder *builder, IrInstruction *instruction)
{
    IrOp op = instruction->op;
    if (op == IR_CALL && calls_c_that_writes(instruction)) {
        add_foreign_call(builder, instruction);
        return;
    }
    if (is_visible_store(instruction) && !recording_options.is_one_moment)
        mark(builder, instruction->a, (op == IR_COPY || op == IR_ZERO) && instruction->type->size > CARD_REACH);
    ir_append(builder, instruction);
    if (*(bool *)is_users && (op == IR_NEW_OBJECT || op == IR_NEW_VECTOR) && !instruction->origin.frame->caller)
        emit_probe_call(builder, probe_allocation, (IrOperand[]){ir_variable(instruction->result)}, 1);
}

/* What the ToString of a record or an anonymous type makes on the way is as little the user's as the library's is. */
static bool allocates_for_user(const Method *method)
{
    const UserMethod *user = is_users_method(method) ? user_method_find(method) : NULL;
    return user &&
           (user->has_steps || (strcmp(method->name, "ToString") != 0 && strcmp(method->name, "PrintMembers") != 0));
}

void marks_add(IrFunction *function)
{
    bool is_users = allocates_for_user(function->method);
    ir_rewrite(function, add, &is_users);
}
