/* ir/ir.h: the one intermediate representation. A function is a list of blocks of three-address instructions.
 *
 * I1  It is not SSA: a variable may be assigned many times. One that is read before any assignment may hold anything,
 *     except that a reference or byref then holds null.
 * I2  A register variable is an I32, I64, F32, F64, REFERENCE or BYREF, named by OPERAND_VARIABLE.
 *     A memory variable has a Type, and is named only by OPERAND_ADDRESS. Its size is rounded up to 8.
 * I3  Calls pass and return scalars only, as the C ABI does. Two results travel as a C struct of two 8-byte members.
 * I4  Control goes from a safepoint to the pad of its block's region when an exception must run a handler of that
 *     region or an enclosing one. Variables keep their values; the safepoint's results are not assigned.
 * I5  Addresses of the running process appear only in OPERAND_SYMBOL, so equal IR means equal code in another run.
 * ir_verify() checks what it can of these. */
#pragma once

#include "base/vector.h"
#include "ir/ops.h"
#include "ir/simd.h"
#include "types/method.h"

typedef struct IrBlock IrBlock;

typedef struct {
    uint32_t index; /* In IrFunction.variables. */
    Storage storage;
    bool in_memory;
    /* The method's own argument or local. The baseline tier keeps it in one frame slot, which is a root throughout. */
    bool is_source;
    bool is_pinned;     /* A memory variable whose referent must not move. */
    bool starts_zeroed; /* The back end zeroes it on entry. */
    Type *type;         /* Of a memory variable. */
} IrVariable;

typedef enum __attribute__((packed)) {
    OPERAND_NONE,
    OPERAND_VARIABLE,
    OPERAND_INTEGER, /* An I32 is kept sign-extended. A null reference is an integer too. */
    OPERAND_FLOAT,
    OPERAND_SYMBOL,  /* A near address. */
    OPERAND_ADDRESS, /* Of a memory variable. */
    OPERAND_THREAD,  /* Thread-local data at `offset` from the thread pointer. Only as the address of LOAD and STORE. */
} OperandKind;

/* `offset` adds to a symbol or an address anywhere. It adds to a variable only where the operation takes an address. */
typedef struct {
    OperandKind kind;
    Storage storage;
    int32_t offset;
    union {
        IrVariable *variable;
        int64_t integer;
        double real;
        const void *symbol;
    };
} IrOperand;

/* A method being run, perhaps inlined in another. Permanent. */
typedef struct InlineFrame {
    Method *method;
    const struct InlineFrame *caller;
    uint32_t caller_offset;
} InlineFrame;

/* The CIL instruction that an IR instruction came from. */
typedef struct {
    const InlineFrame *frame;
    uint32_t offset;
} IrOrigin;

/* In the CIL of the method that the others were inlined in. */
static inline uint32_t outermost_offset(IrOrigin origin)
{
    for (; origin.frame && origin.frame->caller; origin.frame = origin.frame->caller)
        origin.offset = origin.frame->caller_offset;
    return origin.offset;
}

/* Callees that a back end may replace. Their arguments are two byrefs and a number of bytes. */
typedef enum __attribute__((packed)) {
    ROUTINE_NONE,
    ROUTINE_MOVE,    /* To the first from the second, which may overlap. */
    ROUTINE_COMPARE, /* Gives 1 if they are equal. */
} IrRoutine;

typedef struct {
    IrOperand *arguments;
    uint32_t argument_count;
    IrVariable *second_result;
    bool through_cell;  /* Operand a is the address of a Code, not the code. */
    bool is_leaf;       /* It neither collects nor throws. */
    bool only_collects; /* If it returns, it has changed nothing but where objects lie, and ALIAS_COLLECTOR. */
    bool never_returns;
    /* A jump, once the frame is gone. It has the function's results and no stack arguments, counts as a leaf, and is
     * followed by UNREACHABLE. */
    bool is_tail;
    IrRoutine routine;
    Method *callee; /* If known. */
} IrCall;

enum {
    IR_UNSIGNED = 1,
    IR_VOLATILE = 2,  /* An acquiring load or releasing store, or a poll, that is never dropped or merged. */
    IR_NULL_TEST = 8, /* A CHECK that the access after it may stand in for, by faulting. */
    IR_BARRIER = 4,   /* A STORE, COPY or atomic that needs card marks. High-level. */
};

/* Which accesses may touch the same bytes: ALIAS_ANY overlaps all, ALIAS_DATA overlaps every class above it, and
 * otherwise only equal classes overlap. */
typedef enum {
    ALIAS_ANY,
    ALIAS_HEADER,    /* A type pointer, or an array's or string's length. */
    ALIAS_RUNTIME,   /* The runtime's records, thread-local ones included. */
    ALIAS_COLLECTOR, /* The cards, the allocation buffer and the targets of handles. */
    ALIAS_DATA,
    ALIAS_REFERENCE_ELEMENT,
    ALIAS_FIRST_ELEMENT,                    /* Plus the size of any other scalar element, up to 8. */
    ALIAS_STATIC = ALIAS_FIRST_ELEMENT + 9, /* Plus one for a reference. */
    ALIAS_FIRST_FIELD = ALIAS_STATIC + 2,   /* Plus twice a class field's offset, and one for a reference. */
} IrAlias;

typedef struct IrInstruction {
    struct IrInstruction *next;
    IrOp op;
    Storage storage;
    IrCondition condition;
    uint8_t flags;
    uint32_t alias; /* An IrAlias. */
    IrVariable *result;
    IrOperand a, b, c;
    union {
        IrCall *call;
        Type *type;
        int64_t scale;
        IrSimd simd;
        const uint8_t *odds; /* A branch or switch, or NULL: for each target, the logarithm of how often it is taken. */
    };
    IrOrigin origin;
} IrInstruction;

enum { IR_NO_REGION = -1 };

struct IrBlock {
    IrBlock *next;
    IrInstruction *first, *last;
    IrBlock **targets; /* Of its last instruction. */
    uint32_t target_count;
    uint32_t index; /* Unique, and below IrFunction.block_count. */
    int32_t region; /* The innermost region that protects it. */
    bool is_cold;   /* Seldom or never run. */
    bool in_filter;
};

/* One exception clause. A pad is an ordinary block, which other pads may jump to. A filter is entered like a function
 * without parameters, runs on its method's frame further up the stack, and shares only source and memory variables. */
typedef struct {
    ClauseKind kind;
    int32_t parent;
    Type *catch_type;
    IrBlock *pad; /* NULL, like `filter`, where no block is in the region. */
    IrBlock *filter;
} IrRegion;

typedef enum { TIER_BASELINE, TIER_OPTIMIZED } Tier;

typedef struct {
    Arena *arena; /* Holds the function and all its parts. */
    Method *method;
    Tier tier;
    bool is_loop_entry; /* It takes over a baseline frame of `method`, whose address is its parameter. */
    VECTOR(IrVariable *) variables;
    VECTOR(IrVariable *) parameters; /* Register variables. */
    Storage results[2];              /* STORAGE_VOID where absent. */
    IrBlock *first_block;            /* The entry, which nothing jumps to. */
    uint32_t block_count;
    IrRegion *regions;
    uint32_t region_count;

    /* Baseline only, and may be NULL. A call counts down the first, and if that turns negative jumps to the second. */
    int32_t *calls_left;
    Code when_hot;
} IrFunction;

typedef struct {
    const char *name;
    uint8_t operand_count, effects;
} IrOpInfo;

extern const IrOpInfo ir_ops[IR_OP_COUNT];

#define IR_EACH_BLOCK(block, function) for (IrBlock *block = (function)->first_block; block; block = block->next)
#define IR_EACH_INSTRUCTION(instruction, block) \
    for (IrInstruction *instruction = (block)->first; instruction; instruction = instruction->next)

/* An instruction's operands are numbered: its own, then a call's arguments. */
static inline uint32_t ir_operand_count(const IrInstruction *instruction)
{
    return ir_ops[instruction->op].operand_count + (instruction->op == IR_CALL ? instruction->call->argument_count : 0);
}

static inline IrOperand *ir_operand(IrInstruction *instruction, uint32_t index)
{
    if (index == 0)
        return &instruction->a;
    if (instruction->op == IR_CALL)
        return &instruction->call->arguments[index - 1];
    return index == 1 ? &instruction->b : &instruction->c;
}

/* Shows `visit` each register variable that the instruction reads. Inlined, this is much faster than ir_operand(). */
__attribute__((always_inline)) static inline void
ir_visit_reads(const IrInstruction *instruction, void visit(void *context, IrVariable *variable), void *context)
{
    uint32_t count = ir_ops[instruction->op].operand_count;
    if (instruction->a.kind == OPERAND_VARIABLE && count > 0)
        visit(context, instruction->a.variable);
    if (instruction->b.kind == OPERAND_VARIABLE && count > 1)
        visit(context, instruction->b.variable);
    if (instruction->c.kind == OPERAND_VARIABLE && count > 2)
        visit(context, instruction->c.variable);
    for (uint32_t index = 0; instruction->op == IR_CALL && index < instruction->call->argument_count; index++)
        if (instruction->call->arguments[index].kind == OPERAND_VARIABLE)
            visit(context, instruction->call->arguments[index].variable);
}

/* Whether the stack may be walked during it, for a collection or an exception. */
static inline bool ir_is_safepoint(const IrInstruction *instruction)
{
    return ir_ops[instruction->op].effects & EFFECT_CALLS &&
           !(instruction->op == IR_CALL && instruction->call->is_leaf);
}

static inline IrBlock *ir_pad_of(const IrFunction *function, const IrBlock *block)
{
    return block->region == IR_NO_REGION ? NULL : function->regions[block->region].pad;
}

static inline bool storage_is_float(Storage storage)
{
    return storage == STORAGE_F32 || storage == STORAGE_F64;
}

static inline bool storage_is_traced(Storage storage)
{
    return storage == STORAGE_REFERENCE || storage == STORAGE_BYREF;
}

static inline bool storage_is_word(Storage storage)
{
    return storage == STORAGE_I64 || storage_is_traced(storage);
}

/* The storage of a register variable that holds such a value. */
static inline Storage storage_widened(Storage storage)
{
    return storage >= STORAGE_I8 && storage <= STORAGE_U16 ? STORAGE_I32 : storage;
}

uint32_t storage_size(Storage storage); /* Of a scalar. */
uint32_t value_size(const Type *type);  /* Which need not be loaded, unless it is a struct. */
IrCondition ir_opposite(IrCondition condition, Storage operands);
