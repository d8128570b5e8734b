/* Register allocation within a block, as the code is emitted. */
#include "codegen/x64/compiler.h"

#include "base/check.h"

#include <string.h>

static const uint32_t general_registers = 1 << RAX | 1 << RCX | 1 << RDX | 1 << RSI | 1 << RDI | 1 << R8 | 1 << R9;
static const uint32_t vector_registers = (1U << XMM14) - (1U << XMM0);

/* NO_REGISTER has none. */
static uint32_t bit(Register reg)
{
    return (uint32_t)(UINT64_C(1) << reg);
}

static uint32_t class_of(Storage storage)
{
    return storage_is_float(storage) ? vector_registers : general_registers;
}

static void attach(Compiler *compiler, const IrVariable *variable, Register reg)
{
    home_of(compiler, variable)->reg = reg;
    compiler->owners[reg] = variable;
    compiler->occupied |= bit(reg);
}

static void detach(Compiler *compiler, Home *home)
{
    compiler->occupied &= ~bit(home->reg);
    home->reg = NO_REGISTER;
}

/* Gives the register's owner a slot, if it has none and is still read at position `horizon` or later. */
static void save(Compiler *compiler, Register reg, uint32_t horizon)
{
    const IrVariable *owner = compiler->owners[reg];
    Home *home = home_of(compiler, owner);
    if (home->slot || home->last_use < horizon)
        return;
    home->slot = compiler->free_slots.count ? compiler->free_slots.items[--compiler->free_slots.count]
                                            : frame_new_slot(compiler);
    store_scalar(compiler, owner->storage, slot_of(compiler, owner), reg);
}

static Register take(Compiler *compiler, Register reg, uint32_t horizon)
{
    if (compiler->occupied & bit(reg)) {
        save(compiler, reg, horizon);
        detach(compiler, home_of(compiler, compiler->owners[reg]));
    }
    compiler->locked |= bit(reg);
    return reg;
}

static bool is_idle(const Compiler *compiler, Register reg, uint32_t horizon)
{
    return !(compiler->occupied & bit(reg)) || home_of(compiler, compiler->owners[reg])->last_use < horizon;
}

/* The best to lose is a value that this block has finished with, then one that needs no store, then a long-lived one.
 */
static Register choose_victim(const Compiler *compiler, uint32_t candidates, uint32_t horizon)
{
    Register victim = NO_REGISTER;
    uint64_t best = 0;
    for (; candidates; candidates &= candidates - 1) {
        Register reg = __builtin_ctz(candidates);
        if (is_idle(compiler, reg, horizon))
            return reg;
        const Home *home = home_of(compiler, compiler->owners[reg]);
        uint64_t merit = (uint64_t)(home->slot != 0) << 32 | home->last_use;
        if (merit >= best) {
            best = merit;
            victim = reg;
        }
    }
    return victim;
}

static Register allocate(Compiler *compiler, Storage storage, Register hint, uint32_t horizon)
{
    uint32_t candidates = class_of(storage) & ~compiler->locked;
    if (candidates & bit(hint) && is_idle(compiler, hint, horizon))
        return take(compiler, hint, horizon);
    uint32_t empty = candidates & ~compiler->occupied;
    return take(compiler, empty ? __builtin_ctz(empty) : choose_victim(compiler, candidates, horizon), horizon);
}

int64_t float_bits(Storage storage, double value)
{
    float single = (float)value;
    int64_t bits = 0;
    if (storage == STORAGE_F32)
        memcpy(&bits, &single, sizeof(single));
    else
        memcpy(&bits, &value, sizeof(value));
    return bits;
}

void fetch_into(Compiler *compiler, Register reg, const IrOperand *operand)
{
    Assembler *assembler = &compiler->assembler;
    switch (operand->kind) {
    case OPERAND_VARIABLE:
        if (home_of(compiler, operand->variable)->reg != NO_REGISTER)
            x64_move(assembler, reg, home_of(compiler, operand->variable)->reg);
        else
            load_scalar(compiler, operand->variable->storage, reg, slot_of(compiler, operand->variable));
        break;
    case OPERAND_INTEGER:
        x64_set(assembler, reg, operand->storage == STORAGE_I32 ? (uint32_t)operand->integer : operand->integer);
        break;
    case OPERAND_FLOAT: x64_set(assembler, reg, float_bits(operand->storage, operand->real)); break;
    case OPERAND_SYMBOL: x64_set(assembler, reg, (intptr_t)operand->symbol + operand->offset); break;
    case OPERAND_ADDRESS:
        x64_emit(assembler, X64_LEA, reg, in_memory(RBP, home_of(compiler, operand->variable)->slot + operand->offset));
        break;
    default: fatal("an operand of %s has no value", ir_ops[compiler->step->instruction->op].name);
    }
}

Register fetch_register(Compiler *compiler, const IrOperand *operand)
{
    const Home *home = operand->kind == OPERAND_VARIABLE ? home_of(compiler, operand->variable) : NULL;
    if (home && home->reg != NO_REGISTER) {
        compiler->locked |= bit(home->reg);
        return home->reg;
    }
    Register reg = allocate(compiler, operand->storage, home ? home->hint : NO_REGISTER, compiler->position);
    fetch_into(compiler, reg, operand);
    if (home)
        attach(compiler, operand->variable, reg);
    return reg;
}

Place fetch_place(Compiler *compiler, const IrOperand *operand)
{
    if (operand->kind == OPERAND_VARIABLE && home_of(compiler, operand->variable)->reg == NO_REGISTER)
        return slot_of(compiler, operand->variable);
    return in_register(fetch_register(compiler, operand));
}

Place fetch_address(Compiler *compiler, const IrOperand *operand)
{
    int32_t absolute;
    if (as_immediate(operand, &absolute))
        return in_memory(NO_REGISTER, absolute);
    if (operand->kind == OPERAND_ADDRESS)
        return in_memory(RBP, home_of(compiler, operand->variable)->slot + operand->offset);
    if (operand->kind == OPERAND_THREAD)
        return (Place){operand->offset, PLACE_THREAD, NO_REGISTER, NO_REGISTER, 0};
    return in_memory(fetch_register(compiler, operand), operand->offset);
}

Register fetch_writable(Compiler *compiler, const IrOperand *operand)
{
    if (operand->kind == OPERAND_VARIABLE) {
        const Home *home = home_of(compiler, operand->variable);
        if (home->reg != NO_REGISTER && home->last_use == compiler->position)
            return take(compiler, home->reg, compiler->position + 1);
        if (home->reg != NO_REGISTER)
            compiler->locked |= bit(home->reg);
    }
    Register reg = allocate(compiler, operand->storage, compiler->step->results[0].hint, compiler->position);
    fetch_into(compiler, reg, operand);
    return reg;
}

void registers_claim(Compiler *compiler, Register reg)
{
    /* Not rax, rcx or rdx, which the instruction may claim next. */
    uint32_t refuges = general_registers & ~(bit(RAX) | bit(RCX) | bit(RDX) | compiler->occupied | compiler->locked);
    if (refuges && !is_idle(compiler, reg, compiler->position)) {
        const IrVariable *owner = compiler->owners[reg];
        x64_move(&compiler->assembler, __builtin_ctz(refuges), reg);
        detach(compiler, home_of(compiler, owner));
        attach(compiler, owner, __builtin_ctz(refuges));
    }
    take(compiler, reg, compiler->position);
}

Register registers_for_result(Compiler *compiler)
{
    const Step *step = compiler->step;
    compiler->locked = 0;
    return allocate(compiler, step->instruction->result->storage, step->results[0].hint, compiler->position + 1);
}

void registers_save_for_call(Compiler *compiler)
{
    for (uint32_t rest = compiler->occupied; rest; rest &= rest - 1)
        save(compiler, __builtin_ctz(rest), compiler->position + 1);
}

void registers_forget(Compiler *compiler)
{
    for (uint32_t rest = compiler->occupied; rest; rest &= rest - 1)
        home_of(compiler, compiler->owners[__builtin_ctz(rest)])->reg = NO_REGISTER;
    compiler->occupied = 0;
}

static inline void retire(void *context, IrVariable *variable)
{
    Compiler *compiler = context;
    Home *home = home_of(compiler, variable);
    if (home->is_resident || home->last_use != compiler->position)
        return;
    detach(compiler, home);
    if (home->slot)
        VECTOR_PUSH_IN(compiler->function->arena, &compiler->free_slots, home->slot);
    home->slot = 0;
}

void registers_retire_operands(Compiler *compiler)
{
    ir_visit_reads(compiler->step->instruction, retire, compiler);
    compiler->locked = 0;
}

void registers_assign(Compiler *compiler, const IrVariable *variable, Register reg, Future future)
{
    Home *home = home_of(compiler, variable);
    detach(compiler, home);
    home->last_use = future.last_use;
    if (reg == NO_REGISTER || !future.is_needed)
        return;
    if (home->is_resident)
        store_scalar(compiler, variable->storage, slot_of(compiler, variable), reg);
    attach(compiler, variable, reg);
}
