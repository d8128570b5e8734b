/* codegen/x64/compiler.h: the state that the parts of the baseline compiler share. See docs/baseline.md.
 *
 * B1  A resident variable's slot always holds its value, and a register is only a copy. Source variables are
 *     resident, and so are the temporaries that cross a block boundary. The rest, the locals, live in a register
 *     until a call or a shortage saves them.
 * B2  r10, r11, xmm14 and xmm15 hold nothing between instructions. rbx and r12 to r15 are never touched.
 * B3  The upper half of a register or slot that holds an I32 is undefined.
 * B4  Fetching an operand may change the flags, r10 and any register that is not locked. */
#pragma once

#include "codegen/code.h"
#include "codegen/x64/convention.h"
#include "ir/liveness.h"

/* Where a variable is. */
typedef struct {
    int32_t slot;      /* From the frame pointer, or 0 for none. */
    uint32_t last_use; /* The position of the last instruction in this block that reads its present value. */
    Register reg;
    Register hint; /* Where a call or return will want it. */
    bool is_resident;
} Home;

/* What the rest of the block does with an instruction's result. */
typedef struct {
    uint32_t last_use;
    Register hint;
    bool is_needed;
} Future;

/* An instruction with what the backward pass over its block found out. */
typedef struct {
    IrInstruction *instruction; /* NULL if it was dropped. */
    Future results[2];
    IrVariable **survivors; /* The traced temporaries that are live across a call. */
    uint32_t survivor_count;
} Step;

typedef struct {
    Label label;
    uint32_t entry_count; /* 0 if it is unreachable, and 1 only if a single jump is the way in. */
} BlockState;

/* The call of a CHECK, which waits for the end of the code. */
typedef struct FailedCheck {
    struct FailedCheck *next;
    const IrInstruction *check;
    const IrBlock *block;
    Label label;
} FailedCheck;

typedef struct JumpTable {
    struct JumpTable *next;
    const IrBlock *block;
    Code *entries;
} JumpTable;

typedef struct {
    Assembler assembler;
    IrFunction *function;
    Liveness *liveness;
    Home *homes;        /* By IrVariable.index. */
    BlockState *blocks; /* By IrBlock.index. */

    const IrBlock *block, *next_block; /* In the order of the code. */
    const Step *step;
    uint32_t position; /* Of the instruction. Positions only grow, from one block to the next too. */

    const IrVariable *owners[REGISTER_COUNT];
    uint32_t occupied, locked; /* A bit for each Register. Locks last until the end of the instruction. */

    uint32_t frame_size;    /* Below the frame pointer so far, without the outgoing arguments. */
    uint32_t outgoing_size; /* The room for arguments at the stack pointer. */
    bool knows_outgoing_size;
    VECTOR(int32_t) free_slots;
    int32_t filter_stack_slot; /* Holds the stack pointer that a filter was called with. */

    VECTOR(CodeSite) sites; /* Their offsets still lack the prologue's head. */
    FailedCheck *failed_checks;
    JumpTable *jump_tables;
} Compiler;

static inline Home *home_of(const Compiler *compiler, const IrVariable *variable)
{
    return &compiler->homes[variable->index];
}

static inline Place slot_of(const Compiler *compiler, const IrVariable *variable)
{
    return in_memory(RBP, home_of(compiler, variable)->slot);
}

static inline Label *label_of(const Compiler *compiler, const IrBlock *block)
{
    return &compiler->blocks[block->index].label;
}

static inline Opcode width_of(Storage storage)
{
    return storage_is_word(storage) || storage == STORAGE_F64 ? WIDE : 0;
}

static inline Opcode precision_of(Storage storage)
{
    return storage == STORAGE_F32 ? SINGLE : DOUBLE;
}

/* Whether the operand fits a sign-extended 32-bit immediate. */
static inline bool as_immediate(const IrOperand *operand, int32_t *value)
{
    if (operand->kind == OPERAND_SYMBOL)
        *value = (int32_t)(near_address(operand->symbol) + operand->offset);
    else if (operand->kind == OPERAND_INTEGER && fits_int32(operand->integer))
        *value = (int32_t)operand->integer;
    else
        return false;
    return true;
}

/* frame.c */
int32_t frame_new_slot(Compiler *compiler);
void frame_start(Compiler *compiler, CompiledCode *code);
void frame_place_crossing(Compiler *compiler, bool in_filter);
void frame_receive_parameters(Compiler *compiler, const LiveSet *live);
void frame_clear_unassigned(Compiler *compiler, const LiveSet *live);
FrameRoots frame_roots_of(const Compiler *compiler, IrVariable *const *variables, uint32_t count);
uint32_t frame_outgoing_size(Compiler *compiler); /* Of the whole function. */
void frame_lower_stack(Compiler *compiler);       /* By r11 bytes, rounded up to 16. */
void frame_emit_head(Compiler *compiler);
void frame_emit_epilogue(Compiler *compiler);

/* registers.c. The fetch_ functions lock the registers that they give. */
Register fetch_register(Compiler *compiler, const IrOperand *operand);
Place fetch_place(Compiler *compiler, const IrOperand *operand);
Place fetch_address(Compiler *compiler, const IrOperand *operand);
Register fetch_writable(Compiler *compiler, const IrOperand *operand);       /* Fetch the other operands first. */
void fetch_into(Compiler *compiler, Register reg, const IrOperand *operand); /* Neither locks nor evicts. */
void registers_claim(Compiler *compiler, Register reg); /* Empties and locks it. Comes before any fetch. */
Register registers_for_result(Compiler *compiler);      /* May be one that an operand was fetched in. */
void registers_save_for_call(Compiler *compiler);
void registers_forget(Compiler *compiler);
void registers_retire_operands(Compiler *compiler);
/* NO_REGISTER says that the value is already in the variable's slot. */
void registers_assign(Compiler *compiler, const IrVariable *variable, Register reg, Future future);
int64_t float_bits(Storage storage, double value);

/* An emitter gives the register in which it left the instruction's result, if any. */
typedef Register Emitter(Compiler *compiler, const IrInstruction *instruction);

/* integers.c */
Emitter emit_arithmetic, emit_divide, emit_multiply_high, emit_shift, emit_negate, emit_count_bits, emit_byte_swap,
    emit_overflows, emit_extend, emit_compare;
Condition emit_comparison(Compiler *compiler, const IrInstruction *instruction);

/* floats.c */
Emitter emit_float_arithmetic, emit_float_sign, emit_square_root, emit_round, emit_integer_to_float,
    emit_float_to_integer, emit_float_to_float, emit_reinterpret;
Condition emit_float_comparison(Compiler *compiler, const IrInstruction *instruction);

/* memory.c */
Emitter emit_move, emit_index, emit_frame_address, emit_load, emit_store, emit_copy, emit_zero, emit_atomic, emit_count,
    emit_fence, emit_stack_allocate;
void load_scalar(Compiler *compiler, Storage storage, Register reg, Place source);
void store_scalar(Compiler *compiler, Storage storage, Place destination, Register reg);
void store_operand(Compiler *compiler, Storage storage, Place destination, const IrOperand *operand);
void clear_bytes(Compiler *compiler, Place destination, uint32_t size);

/* simd.c */
Emitter emit_simd;
bool copy_vector(Compiler *compiler, const Type *type, Place destination, Place source); /* False for other types. */

/* control.c */
Emitter emit_call, emit_check, emit_jump, emit_branch, emit_switch, emit_return, emit_end_filter, emit_unreachable;
void emit_failed_checks(Compiler *compiler);
uint32_t emit_filter_entry(Compiler *compiler, const IrBlock *filter); /* Gives its offset. */
