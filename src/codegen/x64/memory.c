/* Moves, addresses and memory accesses. x86-64 gives every load acquire order and every store release order. */
#include "codegen/x64/compiler.h"

enum { VECTOR_SIZE = 16, LARGEST_UNROLLED = 128 };

/* A wide load of what was just stored in narrower pieces stalls, and small structs have usually just been filled. */
enum { SMALLEST_VECTOR_COPY = 32 };

static const Opcode loads[] = {
    [STORAGE_I8] = X64_MOVSX_8,
    [STORAGE_U8] = X64_MOVZX_8,
    [STORAGE_I16] = X64_MOVSX_16,
    [STORAGE_U16] = X64_MOVZX_16,
    [STORAGE_I32] = X64_LOAD,
    [STORAGE_I64] = X64_LOAD | WIDE,
    [STORAGE_F32] = X64_VECTOR_LOAD | SINGLE,
    [STORAGE_F64] = X64_VECTOR_LOAD | DOUBLE,
    [STORAGE_REFERENCE] = X64_LOAD | WIDE,
    [STORAGE_BYREF] = X64_LOAD | WIDE,
};

/* The form of a storing instruction that writes so many bytes. */
static Opcode sized(Opcode opcode, uint32_t size)
{
    switch (size) {
    case 1: return (opcode & ~1U) | BYTE_REGISTERS;
    case 2: return opcode | PREFIX_66;
    case 4: return opcode;
    default: return opcode | WIDE;
    }
}

void load_scalar(Compiler *compiler, Storage storage, Register reg, Place source)
{
    x64_emit(&compiler->assembler, loads[storage], reg, source);
}

void store_scalar(Compiler *compiler, Storage storage, Place destination, Register reg)
{
    Opcode opcode =
        is_vector_register(reg) ? X64_VECTOR_STORE | precision_of(storage) : sized(X64_STORE, storage_size(storage));
    x64_emit(&compiler->assembler, opcode, reg, destination);
}

static void store_immediate(Compiler *compiler, Place destination, uint32_t size, int32_t value)
{
    x64_unary(&compiler->assembler, sized(X64_STORE_IMMEDIATE, size), destination);
    x64_immediate(&compiler->assembler, value, size < 4 ? size : 4);
}

/* Allocates no register, and may change r10. */
void store_operand(Compiler *compiler, Storage storage, Place destination, const IrOperand *operand)
{
    int32_t immediate;
    Register reg = operand->kind == OPERAND_VARIABLE ? home_of(compiler, operand->variable)->reg : NO_REGISTER;
    if (as_immediate(operand, &immediate)) {
        store_immediate(compiler, destination, storage_size(storage), immediate);
        return;
    }
    if (operand->kind == OPERAND_FLOAT) {
        reg = R10;
        x64_set(&compiler->assembler, reg, float_bits(storage, operand->real));
    } else if (reg == NO_REGISTER) {
        reg = storage_is_float(storage) ? XMM15 : R10;
        fetch_into(compiler, reg, operand);
    }
    store_scalar(compiler, storage, destination, reg);
}

Register emit_move(Compiler *compiler, const IrInstruction *instruction)
{
    const IrVariable *result = instruction->result;
    const Future *future = &compiler->step->results[0];
    if (!home_of(compiler, result)->is_resident || future->last_use)
        return fetch_writable(compiler, &instruction->a);
    store_operand(compiler, result->storage, slot_of(compiler, result), &instruction->a);
    return NO_REGISTER;
}

static Register scale_index(Compiler *compiler, const IrInstruction *instruction)
{
    Place index = fetch_place(compiler, &instruction->b);
    x64_set(&compiler->assembler, R11, instruction->scale);
    x64_emit(&compiler->assembler, X64_IMUL | WIDE, R11, index);
    return R11;
}

Register emit_index(Compiler *compiler, const IrInstruction *instruction)
{
    Place address = fetch_address(compiler, &instruction->a);
    int64_t scale = instruction->scale;
    int32_t distance, displacement;
    if (instruction->b.kind == OPERAND_INTEGER && !__builtin_mul_overflow(instruction->b.integer, scale, &distance) &&
        !__builtin_add_overflow(address.displacement, distance, &displacement)) {
        address.displacement = displacement;
    } else if (scale == 1 || scale == 2 || scale == 4 || scale == 8) {
        address.index = fetch_register(compiler, &instruction->b);
        address.index_shift = (uint8_t)__builtin_ctzll(scale);
    } else {
        address.index = scale_index(compiler, instruction);
    }
    Register result = registers_for_result(compiler);
    x64_emit(&compiler->assembler, X64_LEA, result, address);
    return result;
}

Register emit_frame_address(Compiler *compiler, const IrInstruction *instruction)
{
    (void)instruction;
    Register result = registers_for_result(compiler);
    x64_move(&compiler->assembler, result, RBP);
    return result;
}

Register emit_load(Compiler *compiler, const IrInstruction *instruction)
{
    Place source = fetch_address(compiler, &instruction->a);
    Register result = registers_for_result(compiler);
    load_scalar(compiler, instruction->storage, result, source);
    return result;
}

Register emit_store(Compiler *compiler, const IrInstruction *instruction)
{
    store_operand(compiler, instruction->storage, fetch_address(compiler, &instruction->a), &instruction->b);
    return NO_REGISTER;
}

/* A COPY, or without a source a ZERO, which goes upwards so that a null address faults at once. Every piece starts at a
 * multiple of 8 if the size is one, and so holds whole references. */
typedef struct {
    Place destination, source;
    bool has_source;
} Transfer;

static Place piece_at(Place place, uint32_t offset, Register index)
{
    place.displacement += (int32_t)offset;
    place.index = index;
    return place;
}

static void transfer_piece(Compiler *compiler, const Transfer *transfer, uint32_t offset, uint32_t size, Register index)
{
    static const Storage storages[] = {[1] = STORAGE_U8, [2] = STORAGE_U16, [4] = STORAGE_I32, [8] = STORAGE_I64};
    Place destination = piece_at(transfer->destination, offset, index);
    Place source = piece_at(transfer->source, offset, index);
    if (size == VECTOR_SIZE) {
        if (transfer->has_source)
            x64_emit(&compiler->assembler, X64_VECTOR_LOAD, XMM15, source);
        x64_emit(&compiler->assembler, X64_VECTOR_STORE, XMM15, destination);
    } else if (transfer->has_source) {
        load_scalar(compiler, storages[size], R10, source);
        store_scalar(compiler, storages[size], destination, R10);
    } else {
        store_immediate(compiler, destination, size, 0);
    }
}

/* Gives the number of bytes that the loop covers. */
static uint32_t transfer_in_loop(Compiler *compiler, const Transfer *transfer, uint32_t size)
{
    Assembler *assembler = &compiler->assembler;
    uint32_t covered = size - size % (2 * VECTOR_SIZE);
    Label again = {0};
    x64_set(assembler, R11, 0);
    x64_bind(assembler, &again);
    transfer_piece(compiler, transfer, 0, VECTOR_SIZE, R11);
    transfer_piece(compiler, transfer, VECTOR_SIZE, VECTOR_SIZE, R11);
    x64_with_immediate(assembler, X64_ADD, in_register(R11), 2 * VECTOR_SIZE);
    x64_with_immediate(assembler, X64_CMP, in_register(R11), (int32_t)covered);
    x64_jump(assembler, IF_BELOW, &again);
    return covered;
}

static void transfer_bytes(Compiler *compiler, const Transfer *transfer, uint32_t size)
{
    uint32_t piece = size >= (transfer->has_source ? SMALLEST_VECTOR_COPY : VECTOR_SIZE) ? VECTOR_SIZE : 8;
    if (piece == VECTOR_SIZE && !transfer->has_source)
        x64_set(&compiler->assembler, XMM15, 0);
    uint32_t offset = size > LARGEST_UNROLLED ? transfer_in_loop(compiler, transfer, size) : 0;
    for (; offset < size; offset += piece) {
        while (piece > size - offset)
            piece /= 2;
        transfer_piece(compiler, transfer, offset, piece, NO_REGISTER);
    }
}

void clear_bytes(Compiler *compiler, Place destination, uint32_t size)
{
    transfer_bytes(compiler, &(Transfer){.destination = destination}, size);
}

Register emit_copy(Compiler *compiler, const IrInstruction *instruction)
{
    Transfer transfer = {.destination = fetch_address(compiler, &instruction->a), .has_source = true};
    transfer.source = fetch_address(compiler, &instruction->b);
    if (!copy_vector(compiler, instruction->type, transfer.destination, transfer.source))
        transfer_bytes(compiler, &transfer, value_size(instruction->type));
    return NO_REGISTER;
}

Register emit_zero(Compiler *compiler, const IrInstruction *instruction)
{
    clear_bytes(compiler, fetch_address(compiler, &instruction->a), value_size(instruction->type));
    return NO_REGISTER;
}

Register emit_atomic(Compiler *compiler, const IrInstruction *instruction)
{
    static const Opcode opcodes[] = {
        [IR_ATOMIC_EXCHANGE] = X64_XCHG,
        [IR_ATOMIC_ADD] = LOCK | X64_XADD,
        [IR_ATOMIC_COMPARE_EXCHANGE] = LOCK | X64_CMPXCHG,
    };
    bool compares = instruction->op == IR_ATOMIC_COMPARE_EXCHANGE;
    if (compares) {
        registers_claim(compiler, RAX);
        fetch_into(compiler, RAX, &instruction->c);
    }
    Place address = fetch_address(compiler, &instruction->a);
    Register value = fetch_writable(compiler, &instruction->b), old = compares ? RAX : value;
    uint32_t size = storage_size(instruction->storage);
    x64_emit(&compiler->assembler, sized(opcodes[instruction->op], size), value, address);
    if (size < 4)
        load_scalar(compiler, instruction->storage, old, in_register(old));
    return old;
}

Register emit_count(Compiler *compiler, const IrInstruction *instruction)
{
    x64_unary(&compiler->assembler, X64_INC, fetch_address(compiler, &instruction->a));
    return NO_REGISTER;
}

Register emit_fence(Compiler *compiler, const IrInstruction *instruction)
{
    if (instruction->flags & IR_VOLATILE)
        x64_with_immediate(&compiler->assembler, LOCK | X64_OR, in_memory(RSP, 0), 0);
    return NO_REGISTER;
}

/* The outgoing arguments move down with the stack pointer, so the new memory lies just above them. */
Register emit_stack_allocate(Compiler *compiler, const IrInstruction *instruction)
{
    fetch_into(compiler, R11, &instruction->a);
    frame_lower_stack(compiler);
    Register result = registers_for_result(compiler);
    x64_emit(&compiler->assembler, X64_LEA, result, in_memory(RSP, (int32_t)frame_outgoing_size(compiler)));
    return result;
}
