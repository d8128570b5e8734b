/* ir/host.h: what compiled code needs from the vm, which fills `ir_host` in before anything is imported. */
#pragma once

#include "base/check.h"
#include "ir/builder.h"
#include "ir/c_call.h"
#include "types/object.h"

enum {
    HELPER_LEAF = 1,     /* It neither collects nor throws. */
    HELPER_THROWS = 2,   /* It never returns. */
    HELPER_COLLECTS = 4, /* IrCall.only_collects. */
};

/* The runtime functions that compiled code calls. vm/helpers.c has each as `helper_name`. */
/* clang-format off */
#define IR_HELPERS(X) \
    X(NEW_OBJECT,             new_object,             HELPER_COLLECTS) /* (type) -> object */ \
    X(NEW_INSTANCE,           new_instance,           0)             /* The same, called by CoreLib itself. */ \
    X(NEW_VECTOR,             new_vector,             HELPER_COLLECTS) /* (vector or string type, length) -> object */ \
    X(NEW_ARRAY,              new_array,              0)             /* (type, count, int32 *bounds) -> object */ \
    X(POLL,                   poll,                   HELPER_COLLECTS) \
    X(INITIALIZE_CLASS,       initialize_class,       0)             /* (type) */ \
    X(THREAD_STATICS,         thread_statics,         HELPER_LEAF)   /* (type) -> address */ \
    X(IS_INSTANCE,            is_instance,            HELPER_LEAF)   /* (source type, target type) -> int32 */ \
    X(CAST_DYNAMICALLY,       cast_dynamically,       0)             /* (object, interface, must fit) -> int32 */ \
    X(CHECK_UNBOX,            check_unbox,            0)             /* (boxed type, target type) */ \
    X(RESOLVE_INTERFACE,      resolve_interface,      0)             /* (object, method) -> code */ \
    X(VIRTUAL_ADDRESS,        virtual_address,        0)             /* (object, method) -> code */ \
    X(CONSTRUCT_DELEGATE,     construct_delegate,     0)             /* (delegate, target, code) */ \
    X(COPY_BYTES,             copy_bytes,             HELPER_LEAF)   /* (destination, source, size) */ \
    X(FILL_BYTES,             fill_bytes,             HELPER_LEAF)   /* (destination, byte, size) */ \
    X(REMAINDER_F32,          remainder_f32,          HELPER_LEAF) \
    X(REMAINDER_F64,          remainder_f64,          HELPER_LEAF) \
    X(DIVIDE_WIDE,            divide_wide,            HELPER_LEAF)   /* (lower, upper, divisor) -> quotient */ \
    X(DIVIDE_WIDE_SIGNED,     divide_wide_signed,     0)             /* (lower, upper, divisor, bits) -> quotient */ \
    X(PAUSE,                  pause,                  HELPER_LEAF) \
    X(COUNT_RECEIVER,         count_receiver,         HELPER_LEAF)   /* (ReceiverCounts *, type or code) */ \
    X(TAIL_AREA,              tail_area,              HELPER_LEAF)   /* () -> the thread's TAIL_AREA_SIZE bytes */ \
    X(DEFER_TAIL_CALL,        defer_tail_call,        HELPER_LEAF)   /* (a stub's frame, the stub) -> int32 */ \
    X(LOOP_IS_HOT,            loop_is_hot,            0)             /* (LoopCounter *, shares variables) -> code or null */ \
    X(THROW,                  throw,                  HELPER_THROWS) /* (exception) */ \
    X(RETHROW,                rethrow,                HELPER_THROWS) /* (exception) */ \
    X(RESUME_UNWINDING,       resume_unwinding,       HELPER_THROWS) /* (exception, target frame, target region) */ \
    X(THROW_ERROR,            throw_error,            HELPER_THROWS) /* (const Error *) */ \
    X(THROW_INVALID_CAST,     throw_invalid_cast,     HELPER_THROWS) /* (source type, target type) */ \
    X(THROW_NULL_REFERENCE,   throw_null_reference,   HELPER_THROWS) \
    X(THROW_OUT_OF_RANGE,     throw_out_of_range,     HELPER_THROWS) \
    X(THROW_OVERFLOW,         throw_overflow,         HELPER_THROWS) \
    X(THROW_DIVIDE_BY_ZERO,   throw_divide_by_zero,   HELPER_THROWS) \
    X(THROW_NULL_TARGET,      throw_null_target,      HELPER_THROWS) \
    X(THROW_WRONG_TYPE,       throw_wrong_type,       HELPER_THROWS) \
    X(THROW_TYPE_MISMATCH,    throw_type_mismatch,    HELPER_THROWS)
/* clang-format on */

#define HELPER_AS_ENUM(name, function, flags) HELPER_##name,
typedef enum { IR_HELPERS(HELPER_AS_ENUM) HELPER_COUNT } Helper;
#undef HELPER_AS_ENUM

/* Both caches below give a key two entries to choose from. Baseline code leaves the second to the runtime. */
enum { CACHE_CHOICES = 2 };

/* `size` is a power of two. */
static inline uint32_t cache_index(uint32_t hash, uint32_t choice, uint32_t size)
{
    return (hash ^ choice * (hash / size | 1)) % size;
}

/* Interface and generic virtual calls look in a cache of this many words just below a vtable, indexed downwards. A word
 * is a key in its high half and code in its low. The key is the declared method's near address; plus DISPATCH_ADDRESS
 * if the code is what `ldvirtftn` gives. */
enum { DISPATCH_CACHE_SIZE = 32, DISPATCH_ADDRESS = 1 };

static inline uint32_t dispatch_cache_index(const Method *declared, uint32_t tag, uint32_t choice)
{
    return cache_index(declared->stable_hash + tag, choice, DISPATCH_CACHE_SIZE);
}

/* An entry of Type.cast_cache is a target's near address, plus CAST_FAILS if the cast to it fails. */
enum { CAST_FAILS = 1 };

static inline uint32_t cast_cache_index(const Type *target, uint32_t choice)
{
    return cache_index(target->stable_hash, choice, TYPE_CAST_CACHE_SIZE);
}

/* A tail call with more bytes of arguments is an ordinary call. */
enum { TAIL_AREA_SIZE = 4096 };

/* How to call a C function from compiled code. */
typedef struct {
    Code code;
    bool is_leaf;
} ForeignCall;

/* The values of a delegate's _methodPtr and _methodPtrAux. The second is NULL in a closed delegate. */
typedef struct {
    Code pointer, auxiliary;
} DelegateForm;

typedef struct {
    Code helpers[HELPER_COUNT];
    const void *safepoint_requested; /* A near 32-bit flag. */
    const void *poll_page;
    IrOperand exception, unwind_frame, unwind_region, unwind_landing, native_target, deferred_call; /* Thread-local. */

    void (*prepare_type)(Type *type);        /* Gives it a vtable. */
    void (*prepare_entry)(Method *method);   /* Makes Method.entry callable. */
    Code (*method_address)(Method *method);  /* What ldftn gives. */
    Code (*hot_method_stub)(Method *method); /* Tells the vm that the method is hot, and calls it again. */
    Method *(*method_at_address)(Code address);
    const void *(*baseline_cell)(Method *method); /* A near cell that leads to baseline code, whatever is installed. */
    bool (*delegate_form)(Type *delegate_type, Method *method, DelegateForm *form, Error *error);

    /* The way to an internal call or P/Invoke that is given these arguments, and to the C function at `native_target`.
     */
    bool (*bind_foreign)(Method *method, const IrOperand *arguments, uint32_t count, ForeignCall *call, Error *error);
    Code (*bind_native_target)(const IrOperand *arguments, uint32_t count);
    CCallPlanner *plan_c_call;
    uint32_t (*stack_words)(const IrOperand *arguments, uint32_t count); /* How many do not fit in registers. */

    /* The type of the object that a root holds, or NULL. */
    Type *(*type_in_root)(Object *const *root);
} IrHost;

extern IrHost ir_host;

/* Gives the result, if `result` is not STORAGE_VOID. After a helper that never returns, it ends the block. */
IrOperand ir_call_helper(IrBuilder *builder, Helper helper, Storage result, const IrOperand *arguments, uint32_t count);

#define IR_CALL_HELPER(builder, helper, result, ...) \
    ir_call_helper(builder, helper, result, (IrOperand[]){__VA_ARGS__}, COUNT_OF(((IrOperand[]){__VA_ARGS__})))

const char *ir_helper_name(const void *code); /* Or NULL. */
