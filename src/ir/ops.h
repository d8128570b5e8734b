/* ir/ops.h: every IR operation. `a`, `b` and `c` are the operands; "the width" is the result's storage.
 *
 * The three word storages (I64, REFERENCE, BYREF) may stand for each other as operands; only a variable's own storage
 * tells the collector anything. Otherwise operands of arithmetic have the result's storage. */
#pragma once

enum {
    EFFECT_NONE = 0,       /* May be dropped if its result is unused. */
    EFFECT_MEMORY = 1,     /* Reads or writes memory, or orders accesses. */
    EFFECT_CALLS = 2,      /* Calls out. See ir_is_safepoint(). */
    EFFECT_ENDS_BLOCK = 4, /* Is the last instruction of a block, as one always is. */
    EFFECT_HIGH_LEVEL = 8, /* Replaced by ir_lower(): no back end sees it. */
};

/* clang-format off */
#define IR_OPS(X) \
    /* name                operands effects */ \
    X(MOVE,                    1, EFFECT_NONE) \
    /* Integers wrap. These four take floats too. DIVIDE and REMAINDER have been checked and cannot trap. */ \
    X(ADD,                     2, EFFECT_NONE) \
    X(SUBTRACT,                2, EFFECT_NONE) \
    X(MULTIPLY,                2, EFFECT_NONE) \
    X(DIVIDE,                  2, EFFECT_NONE) \
    X(REMAINDER,               2, EFFECT_NONE) \
    X(DIVIDE_UNSIGNED,         2, EFFECT_NONE) \
    X(REMAINDER_UNSIGNED,      2, EFFECT_NONE) \
    X(MULTIPLY_HIGH_UNSIGNED,  2, EFFECT_NONE) /* I64 only. */ \
    X(AND,                     2, EFFECT_NONE) \
    X(OR,                      2, EFFECT_NONE) \
    X(XOR,                     2, EFFECT_NONE) \
    /* b is an I32, taken modulo the width. */ \
    X(SHIFT_LEFT,              2, EFFECT_NONE) \
    X(SHIFT_RIGHT,             2, EFFECT_NONE) \
    X(SHIFT_RIGHT_UNSIGNED,    2, EFFECT_NONE) \
    X(NEGATE,                  1, EFFECT_NONE) /* Floats too. */ \
    X(POPULATION_COUNT,        1, EFFECT_NONE) \
    X(LEADING_ZEROS,           1, EFFECT_NONE) /* Of zero, the width. */ \
    X(TRAILING_ZEROS,          1, EFFECT_NONE) /* Of zero, the width. */ \
    X(BYTE_SWAP,               1, EFFECT_NONE) \
    /* An I32: 1 if the operation would overflow in a's width, as unsigned numbers with IR_UNSIGNED. */ \
    X(ADD_OVERFLOWS,           2, EFFECT_NONE) \
    X(SUBTRACT_OVERFLOWS,      2, EFFECT_NONE) \
    X(MULTIPLY_OVERFLOWS,      2, EFFECT_NONE) \
    /* Floats only. ROUND takes ties to even. */ \
    X(SQUARE_ROOT,             1, EFFECT_NONE) \
    X(ABSOLUTE,                1, EFFECT_NONE) \
    X(FLOOR,                   1, EFFECT_NONE) \
    X(CEILING,                 1, EFFECT_NONE) \
    X(TRUNCATE,                1, EFFECT_NONE) \
    X(ROUND,                   1, EFFECT_NONE) \
    /* The low `storage` (I8 to I32) bits of integer a, extended to the width. I32 is unsigned with IR_UNSIGNED. */ \
    X(EXTEND,                  1, EFFECT_NONE) \
    X(INTEGER_TO_FLOAT,        1, EFFECT_NONE) /* From I32 or I64, unsigned with IR_UNSIGNED. */ \
    X(FLOAT_TO_INTEGER,        1, EFFECT_NONE) /* Saturates, unsigned with IR_UNSIGNED. NaN gives 0. */ \
    X(FLOAT_TO_FLOAT,          1, EFFECT_NONE) \
    X(REINTERPRET,             1, EFFECT_NONE) /* Between an integer and a float of one size. */ \
    X(COMPARE,                 2, EFFECT_NONE) /* An I32: 1 if `a condition b`. */ \
    X(INDEX,                   2, EFFECT_NONE) /* Address a plus the I64 b times `scale`. */ \
    X(FRAME_ADDRESS,           0, EFFECT_NONE) /* Baseline only. What CompiledCode's offsets count from. */ \
    /* a is an address, of any alignment unless the access is atomic. `storage` is what lies there. */ \
    X(LOAD,                    1, EFFECT_MEMORY) \
    X(STORE,                   2, EFFECT_MEMORY) \
    X(COPY,                    2, EFFECT_MEMORY) /* A struct `type` to a from address b, equal or disjoint. */ \
    X(ZERO,                    1, EFFECT_MEMORY) /* A struct `type`. Neither this nor COPY tears a reference. */ \
    X(SIMD,                    3, EFFECT_MEMORY) /* An operation on vectors. See ir/simd.h. */ \
    /* Sequentially consistent. They give the old value. */ \
    X(ATOMIC_EXCHANGE,         2, EFFECT_MEMORY) \
    X(ATOMIC_ADD,              2, EFFECT_MEMORY) \
    X(ATOMIC_COMPARE_EXCHANGE, 3, EFFECT_MEMORY) /* Stores b where c is found. */ \
    X(FENCE,                   0, EFFECT_MEMORY) /* Acquire and release; sequentially consistent with IR_VOLATILE. */ \
    X(STACK_ALLOCATE,          1, EFFECT_MEMORY) /* a (I64) bytes, 16-aligned, probed and not zeroed. */ \
    X(COUNT,                   1, EFFECT_MEMORY) /* Baseline only. Adds 1 to the I32 at a, not atomically. */ \
    X(TOUCH_POLL_PAGE,         1, EFFECT_MEMORY) /* Optimised only. Faults on page a if a collection is waiting. */ \
    X(PREFETCH,                2, EFFECT_MEMORY) /* Optimised only. Address a, with constant locality b: 0 to 3. */ \
    X(KEEP_ALIVE,              1, EFFECT_MEMORY) \
    X(CALL,                    1, EFFECT_CALLS)  /* The code at a, or at the address stored at a. See IrCall. */ \
    X(CHECK,                   3, EFFECT_CALLS)  /* If `a condition b`, calls the symbol c, which throws. */ \
    X(NEW_OBJECT,              0, EFFECT_CALLS | EFFECT_HIGH_LEVEL) /* An instance or zeroed box of `type`. */ \
    X(NEW_VECTOR,              1, EFFECT_CALLS | EFFECT_HIGH_LEVEL) /* A vector or string `type` of length a (I64). */ \
    X(POLL,                    0, EFFECT_CALLS | EFFECT_HIGH_LEVEL) /* Stops here if a collection is waiting. */ \
    X(INITIALIZE_CLASS,        0, EFFECT_CALLS | EFFECT_HIGH_LEVEL) /* Runs `type`'s class constructor if need be. */ \
    X(JUMP,                    0, EFFECT_ENDS_BLOCK) \
    X(BRANCH,                  2, EFFECT_ENDS_BLOCK) /* To the first target if `a condition b`, else the second. */ \
    X(SWITCH,                  1, EFFECT_ENDS_BLOCK) /* To target a (I32), or to the last if a is not below it. */ \
    X(RETURN,                  2, EFFECT_ENDS_BLOCK) /* As many operands as the function has results. */ \
    X(END_FILTER,              1, EFFECT_ENDS_BLOCK) /* Returns the I32 a from a filter. */ \
    X(UNREACHABLE,             0, EFFECT_ENDS_BLOCK)
/* clang-format on */

#define IR_AS_ENUM(name, operands, effects) IR_##name,
typedef enum __attribute__((packed)) { IR_OPS(IR_AS_ENUM) IR_OP_COUNT } IrOp;
#undef IR_AS_ENUM

/* A condition and its opposite differ in the lowest bit. On floats, NOT_EQUAL and the four "unsigned" conditions hold
 * when an operand is NaN, and the rest do not; so their opposite is given by ir_opposite(). */
typedef enum __attribute__((packed)) {
    IR_EQUAL,
    IR_NOT_EQUAL,
    IR_LESS,
    IR_GREATER_OR_EQUAL,
    IR_GREATER,
    IR_LESS_OR_EQUAL,
    IR_BELOW,
    IR_ABOVE_OR_EQUAL,
    IR_ABOVE,
    IR_BELOW_OR_EQUAL,
} IrCondition;
