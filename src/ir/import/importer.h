/* ir/import/importer.h: the importer's state, and what its files offer each other.
 *
 * M1  A failure sets the Error and jumps out of the import. Nothing here owns anything but arena memory.
 * M2  A Value on the stack may name one of the method's variables lazily. A store to that variable first copies such
 *     values aside. A variable whose address is taken is never named lazily.
 * M3  The current block is always open. After code that cannot return, it is one that nothing reaches. */
#pragma once

#include "ir/host.h"
#include "ir/import.h"
#include "ir/import/facts.h"
#include "ir/stubs.h"
#include "metadata/cil.h"
#include "types/core.h"
#include "types/resolve.h"

#include <setjmp.h>

enum { CONVENTION_MANAGED = 0, CONVENTION_VARARG = 5 };

/* An entry of CIL's evaluation stack. */
typedef struct {
    IrOperand operand; /* A scalar, or the address of a struct's bytes. */
    Storage storage;   /* May be narrower than the operand's, which then fits it. */
    /* A box that has not been made yet, and need not be if it is only tested, unboxed or called.
     * The operand is then the value inside, of `type`. */
    bool is_deferred_box;
    bool is_exact; /* A reference is null or of just `type`. */
    bool is_non_null;
    bool is_instance_code; /* A function pointer from `ldvirtftn`. */
    bool is_owned;         /* Nothing else names its temporary. */
    uint8_t element_alias; /* The IrAlias of the array that a byref points into, or 0. */
    uint32_t box_offset;   /* Of the instruction that deferred the box. */
    Type *type;            /* Of a struct; of a reference where known, and then not necessarily loaded. */
    Method *method;        /* That a function pointer or a delegate's _methodPtr is known to point at. */
} Value;

/* An argument or local. */
typedef struct {
    Type *type;
    enum { SLOT_REGISTER, SLOT_MEMORY, SLOT_ALIAS } kind;
    uint8_t uses;
    bool is_pinned;
    Value value; /* The register; the memory's address; or the argument that an inlined method never changes. */
} Slot;

/* A way into a label that has not been imported: an open block, and the stack at its end. */
typedef struct Edge {
    struct Edge *next;
    IrBlock *block;
    Value *stack;
    uint32_t depth;
} Edge;

/* A place where control flow meets. */
typedef struct {
    IrBlock *block; /* Once something must name it. */
    Edge *edges;
    Value *entry_stack; /* The variables in which later arrivals must leave the stack. */
    uint32_t entry_depth;
    uint32_t last_head; /* Within a loop, one more than the index of the nearest loop head before it. Otherwise 0. */
    int32_t region;
    bool is_pending, is_imported;
    bool in_filter, in_handler, is_cold;
    bool has_late_arrivals; /* Control may arrive after it has been imported. */
    float weight;           /* How often it runs for each run of the function, as far as is known. */
    bool is_counted;        /* The weight comes from a profile, and is no guess. */
} Label;

/* A filter that the optimising tier treats as a catch. */
typedef struct {
    Token catch_type;
    CilInstruction take_exception; /* A stloc or pop, which the condition follows. */
} FixedFilter;

/* The method being read: the function's own, or one being inlined. */
typedef struct Frame {
    struct Frame *caller;
    uint32_t depth;
    Method *method;
    const Signature *signature;
    Scope scope;
    BodyScan scan;
    const MethodProfile *profile; /* Where the optimising tier has one. */
    Slot *slots;                  /* Arguments, then locals, then hidden ones. */
    uint32_t argument_count, local_count;
    TypeList hidden_types;
    struct AsyncFrame *async; /* If it may suspend. */
    uint32_t stack_base;

    int32_t first_region, outer_region; /* That of its first clause, and the one around them all. */
    bool *is_idle;                      /* By clause: it does nothing, so it protects no block. */
    const FixedFilter *fixed_filters;   /* By clause, or NULL. */

    Label *labels; /* One for each scanned block. */
    uint32_t lowest_pending;
    Label exit; /* Of an inlined method. */

    CilInstruction instruction;
    struct {
        Type *constrained;
        bool is_volatile, is_readonly, is_tail;
    } prefixes;
} Frame;

typedef struct {
    IrVariable *variable;
    uint32_t statement; /* In which it was last taken. */
} PooledTemporary;

struct Importer {
    IrBuilder builder;
    IrFunction *function;
    Arena *arena;
    Error *error;
    jmp_buf failure;
    const LoopEntry *loop_entry;
    ProfileSnapshot *profiles;
    void *watch; /* The watcher's context, if the function is watched. */

    Frame *frame;
    VECTOR(Value) stack;
    bool is_dead;          /* Nothing reaches the current block. */
    float weight;          /* Of the current label. */
    float greatest_weight; /* Of any counted label so far. */

    IrVariable *iterations;     /* Counts loops in the frame, if the profile is closed. */
    IrVariable *result_address; /* Where the function returns a large struct. */
    struct Handler *handlers;   /* By region. */
    Value lock_object;          /* Of a synchronized instance method. */
    VECTOR(PooledTemporary) temporaries;
    uint32_t statement;
};

/* import.c */
_Noreturn void import_fail(Importer *importer); /* The Error is set. */
_Noreturn void import_fail_invalid(Importer *importer);
void import_frame(Importer *importer); /* Reads every pending label of the current frame. */
Frame *frame_new(Importer *importer, Method *method);
Type *loaded_type(Importer *importer, Type *type_or_null);
Type *sized_type(Importer *importer, Type *type_or_null); /* Loads only a value type. */
Type *token_type(Importer *importer);                     /* The current instruction's, loaded. */
void require_closed(Importer *importer, const Type *type);
Method *token_method(Importer *importer, Token token);
const Signature *signature_of(Importer *importer, Method *method);
bool peek_instruction(Importer *importer, CilInstruction *next); /* False at a label. */
void skip_instruction(Importer *importer, const CilInstruction *next);
void emit_failure(Importer *importer, Error *error); /* Code that throws it. Takes the Error over. */
_Noreturn void import_argument_list(Importer *importer);

static inline void require(Importer *importer, bool is_valid)
{
    if (!is_valid)
        import_fail_invalid(importer);
}

static inline bool is_optimizing(const Importer *importer)
{
    return importer->function->tier == TIER_OPTIMIZED;
}

/* values.c */
Value object_value(Type *exact_type, IrOperand non_null);
void push_operand(Importer *importer, IrOperand operand);
void push_address(Importer *importer, IrOperand non_null);
void push_unreached(Importer *importer, Type *type);          /* The result of what never returns. */
void insert(Importer *importer, uint32_t depth, Value value); /* Beneath `depth` values. */
IrOperand pop_scalar(Importer *importer);
IrOperand pop_word(Importer *importer); /* An index or size, sign-extended. */
IrOperand convert_implicitly(Importer *importer, IrOperand operand, Storage storage);
Value coerce(Importer *importer, Value value, Type *type);
Value new_struct(Importer *importer, Type *type);
Value copy_aside(Importer *importer, Value value);
IrOperand address_of_copy(Importer *importer, Value value, Type *type);
void reserve_temporaries(Importer *importer);

/* memory.c */
typedef struct {
    Type *type;
    IrOperand address;
    uint32_t alias;
    bool is_off_heap;
} Place;

Value load_place(Importer *importer, Place place);
void store_place(Importer *importer, Place place, Value value);
void zero_place(Importer *importer, Place place);
IrOperand checked_address(Importer *importer, Value pointer);
IrOperand checked_object(Importer *importer, Value object);
void check(Importer *importer, IrCondition throws_if, IrOperand a, IrOperand b, Helper thrower);
Type *accessed_type(Importer *importer); /* Of ldind, stelem and their kin. */
void import_load_indirect(Importer *importer);
void import_store_indirect(Importer *importer);
void import_copy_value(Importer *importer);
void import_zero_value(Importer *importer);
void import_block_operation(Importer *importer);
void emit_block_operation(Importer *importer, Helper helper);
void import_stack_allocate(Importer *importer);

/* slots.c */
Type *this_type(Type *owner);
bool holds_pointers(const Type *type);
void slots_enter_function(Importer *importer);
void slots_enter_inlined(Importer *importer, Frame *frame); /* Takes the arguments off the stack. */
void push_slot(Importer *importer, const Slot *slot);
void assign_slot(Importer *importer, Slot *slot, Value value);
void push_arguments(Importer *importer, uint32_t first);
void import_load_slot(Importer *importer);
void import_store_slot(Importer *importer);
void import_slot_address(Importer *importer);

/* fields.c */
Field *token_field(Importer *importer);
Place field_place(Importer *importer, IrOperand object, Field *field);
IrOperand static_address(Importer *importer, Field *field);
Place static_place(Importer *importer, Field *field);
void ensure_initialized(Importer *importer, Type *type);
void initialize_owner_on_entry(Importer *importer);
void import_load_field(Importer *importer);
void import_store_field(Importer *importer);
void import_field_address(Importer *importer);

/* statics.c */
void import_load_static(Importer *importer);
void import_store_static(Importer *importer);
void import_static_address(Importer *importer);

/* flow.c */
void labels_create(Importer *importer);
Label *label_at(Importer *importer, int64_t offset);
Label label_here(const Importer *importer); /* For joining paths within one instruction. */
Label *flow_next_label(Importer *importer);
void flow_goto(Importer *importer, Label *label);
void flow_branch(Importer *importer, IrCondition condition, IrOperand a, IrOperand b, Label *taken, Label *other);
/* For paths that part and meet within one instruction, and leave the stack alone. */
void leave_if(Importer *importer, IrCondition condition, IrOperand a, IrOperand b, IrBlock *taken);
void join(Importer *importer, IrBlock *block);
void flow_enter(Importer *importer, Label *label);
void flow_after_throw(Importer *importer); /* The block has just ended. */
void import_branch(Importer *importer);
void import_conditional_branch(Importer *importer);
void import_switch(Importer *importer);
void import_return(Importer *importer);
void make_return(Importer *importer);

/* regions.c */
void regions_create(Importer *importer);
bool regions_have_room(const Importer *importer, uint32_t clause_count); /* For those of an inlined method. */
void regions_open(Importer *importer, int32_t index);
void regions_finish(Importer *importer);
void regions_leave(Importer *importer, int32_t outer); /* Goes on in that region, and runs no handler. */
/* A stub's one region, with an empty stack. What `clean_up` emits runs after it, and when an exception leaves it. */
void regions_begin_stub(Importer *importer);
void regions_end_stub(Importer *importer, void (*clean_up)(void *context), void *context);
void emit_monitor_call(Importer *importer, const char *name);
bool is_in_handler(const Importer *importer); /* Or in a filter. */
void regions_check_exits(Importer *importer); /* That the instruction enters and leaves regions lawfully. */
void regions_check_entry(Importer *importer, uint32_t offset); /* That no value is carried into a try block. */
void import_leave(Importer *importer);
void import_end_finally(Importer *importer);
void import_end_filter(Importer *importer);
void import_throw(Importer *importer);

/* watch.c */
void watch_begin(Importer *importer);
void watch_instruction(Importer *importer);

/* fixed_filters.c */
void fixed_filters_enter(Importer *importer);
void fixed_filter_take_exception(Importer *importer, const FixedFilter *filter, Value exception);

/* counters.c */
void count_entry(Importer *importer);
void count_label(Importer *importer, Label *label);
void count_receiver(Importer *importer, IrOperand receiver);
void weigh_labels(Importer *importer);
float blocks_per_call(Importer *importer, const Frame *frame); /* Zero where the profile does not tell. */

/* arithmetic.c */
void import_constant(Importer *importer);
void import_arithmetic(Importer *importer);
void import_shift(Importer *importer);
void import_unary(Importer *importer);
void import_compare(Importer *importer);
void import_convert(Importer *importer);
void import_check_finite(Importer *importer);
IrCondition pop_comparison(Importer *importer, IrOperand *a, IrOperand *b);
IrOperand float_to_integer(Importer *importer, IrOperand value, const Type *target);
Type *primitive_type(CilPrimitive primitive);

/* arrays.c */
IrOperand new_vector(Importer *importer, Type *type, IrOperand length);
IrOperand load_length(Importer *importer, IrOperand array);
Expander expand_array_accessor, expand_string_indexer;
void import_new_vector(Importer *importer);
void import_length(Importer *importer);
void import_load_element(Importer *importer);
void import_store_element(Importer *importer);
void import_element_address(Importer *importer);

/* boxes.c */
IrOperand new_object(Importer *importer, Type *type);
Value box(Importer *importer, Value value, Type *type); /* Deferred. */
Value make_deferred_box(Importer *importer, Value value);
Value boxed_contents(Value deferred_box);
IrOperand box_is_present(Importer *importer, Value deferred_box);
IrOperand unbox(Importer *importer, Value object, Type *type);
void import_box(Importer *importer);
void import_unbox(Importer *importer);

/* casts.c */
IrOperand load_type_of(Importer *importer, IrOperand object);
Type *exact_type_of(Value value);                                        /* Loaded, or NULL. */
bool may_cast_dynamically(const Importer *importer, const Type *target); /* See types/cast.h. */
/* Ends the block with a branch on whether `type` can be cast to `target`. */
void branch_on_cast(Importer *importer, IrOperand type, Type *target, IrBlock *succeeds, IrBlock *fails);
void leave_if_cast_dynamically(Importer *importer, IrOperand object, IrOperand target, bool throws, IrBlock *succeeds);
void emit_cast(Importer *importer, Type *target, bool throws);
void import_cast(Importer *importer);

/* tokens.c */
Value type_object_value(Type *type);
Type *known_type_object(Value value);
Value literal_value(Importer *importer, Blob utf16);
IrOperand image_data_address(Importer *importer, Field *field);
void import_string(Importer *importer);
void import_load_token(Importer *importer);
void import_size_of(Importer *importer);
void import_method_address(Importer *importer);
void import_typed_reference(Importer *importer);

/* abi.c */
typedef struct {
    uint32_t count; /* Zero if the struct travels by address. */
    Storage storages[2];
    uint32_t offsets[2];
} Pieces;

typedef struct {
    IrOperand code;
    Method *callee;
    bool through_cell, never_returns;
    bool is_foreign; /* A C function: `callee`, or else the one at `code`. */
} CallTarget;

Pieces pieces_of(Importer *importer, Type *type);
uint32_t load_pieces(Importer *importer, Value value, IrOperand *operands);
void prepare_arguments(Importer *importer, const Signature *signature, Type *owner_or_null);
void check_arguments(Importer *importer, Method *method);
IrInstruction *emit_foreign_call(Importer *importer, CallTarget target, Storage result, const IrOperand *operands,
                                 uint32_t count); /* NULL if it sets the Error. */
void make_call(Importer *importer, const Signature *signature, CallTarget target);

/* calls.c */
void call_method(Importer *importer, Method *method);
void construct(Importer *importer, Method *constructor);
Method *find_overload(Importer *importer, Type *owner, const char *name, TypeList parameters); /* In CoreLib. */
Method *implementation_on(Importer *importer, Type *type, Method *declared);
void import_call(Importer *importer);
void import_call_indirect(Importer *importer);
void import_new_object(Importer *importer);
void import_jump_to_method(Importer *importer);

/* tail_calls.c */
bool try_tail_call(Importer *importer, const Signature *signature, CallTarget target);
void emit_tail_call_stub(Importer *importer, const Signature *called);

/* virtual_calls.c */
Method *find_implementation(Type *type, Method *declared); /* Or NULL. */
void call_virtual(Importer *importer, Method *declared);
void call_unbound(Importer *importer, Method *method); /* As an open delegate does. */
void call_constrained(Importer *importer, Type *type, Method *declared);
void push_virtual_address(Importer *importer, Method *declared);
void import_call_virtual(Importer *importer);
Expander expand_delegate_invoke;

/* delegates.c */
Place delegate_field(Importer *importer, IrOperand delegate, const char *name);
Method *delegate_entry(Importer *importer, Type *delegate_type, Method *method_or_null); /* Value.method */
Expander expand_delegate_constructor;

/* inlining.c */
bool try_inline(Importer *importer, Method *method);

/* bodies.c */
bool import_supplied_body(Importer *importer); /* False if the method's CIL is to be read. */
Expander expand_internal_call;

/* async/ */
void async_start_frame(Importer *importer, Frame *frame);
void async_finish_frame(Importer *importer);
bool async_allows_inlining(const Importer *importer, Method *method);
bool import_async_instruction(Importer *importer); /* False if it means what it does in any method. */
bool restores_contexts(const Frame *frame);
void emit_context_capture(Importer *importer);
void emit_context_restoration(Importer *importer);
bool is_resumer(const Frame *frame);
void async_split_blocks(Importer *importer); /* So that one starts wherever a resumer may. */
void async_resume(Importer *importer);
void emit_task_entry(Importer *importer);
void emit_async_adapter(Importer *importer, const Stub *stub);
Expander expand_is_runtime_async;

/* marshal/pinvoke.c */
void emit_native_call(Importer *importer, const Signature *signature, IrOperand function); /* Of prepared arguments. */
void emit_pinvoke(Importer *importer, Method *method);
void emit_native_delegate(Importer *importer, Method *invoke);
void emit_native_call_stub(Importer *importer, const Signature *called);

/* marshal/callbacks.c and marshal/structures.c */
void emit_callback(Importer *importer, Method *target);
void emit_structure_stub(Importer *importer, const Method *stub);

/* intrinsics/intrinsics.c */
Expander *expander_for(Method *method);

/* The steps that nearly every instruction takes. */

static inline Value scalar_value(IrOperand operand)
{
    return (Value){.operand = operand, .storage = operand.storage, .is_owned = true};
}

static inline Value typed_value(Type *type, IrOperand operand)
{
    return (Value){.operand = operand, .storage = type->storage, .type = type, .is_owned = true};
}

/* Leaves any value but a deferred box as it is. */
static inline Value make_box(Importer *importer, Value value)
{
    return value.is_deferred_box ? make_deferred_box(importer, value) : value;
}

static inline void push(Importer *importer, Value value)
{
    VECTOR_PUSH_IN(importer->arena, &importer->stack, value);
}

/* Stale after a push. */
static inline Value *peek(Importer *importer, uint32_t depth)
{
    require(importer, importer->stack.count > (size_t)importer->frame->stack_base + depth);
    return &importer->stack.items[importer->stack.count - 1 - depth];
}

static inline void drop(Importer *importer, uint32_t count)
{
    require(importer, importer->stack.count >= (size_t)importer->frame->stack_base + count);
    importer->stack.count -= count;
}

static inline Value pop_deferred(Importer *importer)
{
    drop(importer, 1);
    return importer->stack.items[importer->stack.count];
}

static inline Value pop(Importer *importer)
{
    return make_box(importer, pop_deferred(importer));
}
