/* codegen/llvm/translator.h: turns one lowered IrFunction into an LLVM module. Private to this folder.
 *
 * The collector scans these frames conservatively and pins what it finds, which is sound under three rules:
 * R1  A reference or byref is a `ptr`, and one that is live across a safepoint is used just after it (keep_alive.c).
 *     Otherwise LLVM might keep only a pointer derived from it that lies outside the object.
 * R2  A safepoint may change any memory but an object's type and length, so no load of a reference moves across one.
 *     Loads may cross a poll or a call that only collects, and R1 is applied to it again once they have.
 * R3  A reference is copied as a word of its own, never inside a block of bytes, which LLVM might misalign. */
#pragma once

#include "base/table.h"
#include "codegen/llvm/api.h"
#include "codegen/llvm/link.h"

/* Reading this far from any object cannot fault, even past its end, so LLVM may load a field before it is needed. */
enum { READABLE_BYTES = 512 };

typedef struct {
    LLVMValueRef slot;    /* Its alloca. A register variable has one only if it lives across blocks. */
    LLVMValueRef value;   /* A register variable's, while `block` is being translated. */
    const IrBlock *block; /* Where it was last assigned or read. */
} VariableState;

typedef struct {
    LLVMValueRef callee;
    IrRoutine routine;
} RoutineSite;

typedef struct {
    IrFunction *source;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMValueRef function;
    LLVMTypeRef types[STORAGE_STRUCT]; /* By Storage. */
    Linkage linkage;

    const IrBlock *block;        /* The one being translated. */
    VariableState *variables;    /* By index. */
    LLVMBasicBlockRef *blocks;   /* By index. */
    LLVMBasicBlockRef *landings; /* By region, once needed. */
    Table symbols, throws, alias_tags;
    VECTOR(LLVMValueRef) collectors; /* The callees of keep_memory_across(). */
    VECTOR(RoutineSite) routines;
    bool *unfenced; /* By block: a poll may have come since the last access to the collector's memory. */
    LLVMValueRef poll_page;
    VECTOR(LLVMValueRef) polls; /* Once they are placed. */
    bool may_fault;             /* It goes through a byref or pointer that nothing has checked for null. */
} Translator;

/* translate.c */
void translator_start(Translator *translator, IrFunction *source, LLVMContextRef context);
void translator_free(Translator *translator); /* The module stays with its context. */
void translate_function(Translator *translator);
LLVMBasicBlockRef translate_new_block(Translator *translator);
LLVMTypeRef translate_result_type(Translator *translator, Storage first, Storage second);
void translate_weights(Translator *translator, LLVMValueRef branch, const uint32_t *weights, uint32_t count);

/* values.c */
void translate_variables(Translator *translator);
/* With its offset. `storage` chooses between the forms of a word. */
LLVMValueRef translate_operand(Translator *translator, IrOperand operand, Storage storage);
void translate_assign(Translator *translator, const IrVariable *variable, LLVMValueRef value);
LLVMValueRef translate_constant(Translator *translator, Storage storage, int64_t value);
LLVMValueRef translate_displace(Translator *translator, LLVMValueRef pointer, int64_t offset);
/* `overloads` are the types that complete the intrinsic's name. */
LLVMValueRef translate_intrinsic(Translator *translator, const char *name, LLVMTypeRef *overloads,
                                 uint32_t overload_count, LLVMValueRef *arguments, uint32_t count);
/* A statement with side effects, and with one operand or none. */
LLVMValueRef translate_assembly(Translator *translator, const char *text, const char *constraints,
                                LLVMValueRef operand_or_null);
LLVMAttributeRef translate_attribute(Translator *translator, const char *name, uint64_t value);
LLVMAttributeRef translate_text_attribute(Translator *translator, const char *name, const char *value);
LLVMMetadataRef translate_number_node(Translator *translator, Storage storage, int64_t value);
LLVMMetadataRef translate_text_node(Translator *translator, const char *text);
LLVMValueRef translate_annotation(Translator *translator, LLVMValueRef instruction, const char *kind); /* Or NULL. */
void translate_annotate(Translator *translator, LLVMValueRef instruction, const char *kind, LLVMMetadataRef node);

/* arithmetic.c: the operations without effects. */
LLVMValueRef translate_arithmetic(Translator *translator, const IrInstruction *instruction);
/* FLOAT_TO_INTEGER of a scalar or a vector, to integers of `size` bytes. */
LLVMValueRef translate_saturation(Translator *translator, LLVMValueRef real, LLVMTypeRef integer, uint32_t size,
                                  bool is_unsigned);
LLVMValueRef translate_condition(Translator *translator, const IrInstruction *instruction);

/* access.c: the operations with EFFECT_MEMORY. */
LLVMValueRef translate_access(Translator *translator, const IrInstruction *instruction); /* NULL without a result. */
void translate_zero(Translator *translator, LLVMValueRef address, const Type *type, uint32_t size);
void translate_alias(Translator *translator, LLVMValueRef access, uint32_t alias);
bool translate_may_overlap(Translator *translator, LLVMValueRef access, LLVMValueRef other);
/* Says of a call with a pad, which cannot have an alias class, that it leaves ALIAS_HEADER alone. */
LLVMMetadataRef translate_header_scope(Translator *translator);
enum {
    ALIAS_MUTABLE = INT32_MAX,        /* Overlaps every class but ALIAS_HEADER. */
    ALIAS_REFERENCES = INT32_MAX - 1, /* These two divide ALIAS_DATA. */
    ALIAS_NUMBERS = INT32_MAX - 2,
};

/* routines.c */
void routine_note(Translator *translator, LLVMValueRef call, IrRoutine routine);
bool routines_unroll(Translator *translator); /* Whether it has replaced any call. */

/* simd.c */
LLVMValueRef translate_load_bytes(Translator *translator, LLVMTypeRef type, LLVMValueRef address); /* Unaligned data. */
void translate_store_bytes(Translator *translator, LLVMValueRef address, LLVMValueRef value);
LLVMValueRef translate_simd(Translator *translator, const IrInstruction *instruction);
/* A COPY, or without a source a ZERO, of a type with lanes. */
void translate_vector_copy(Translator *translator, const IrInstruction *instruction, LLVMValueRef destination,
                           LLVMValueRef source);

/* calls.c */
void translate_call(Translator *translator, const IrInstruction *instruction);
void translate_check(Translator *translator, const IrInstruction *instruction);

/* polls.c */
void polls_plan_fences(Translator *translator);
void polls_mark(Translator *translator, const IrInstruction *instruction);
void polls_fence(Translator *translator, const IrInstruction *instruction); /* Before each access to memory. */
void polls_place(Translator *translator);                                   /* Once the loops have their last shape. */
bool polls_is_marker(LLVMValueRef call);

/* range_checks.c */
bool range_checks_hoist(Translator *translator); /* Whether it has changed any loop. */

/* unrolling.c */
bool unrolling_choose(Translator *translator); /* Whether it has marked any loop for LLVM to unroll. */

/* addresses.c */
bool address_is_displaced(LLVMValueRef value);   /* Whether it is its first operand plus a constant. */
void addresses_localize(Translator *translator); /* After the last pass: computes each in the block that uses it. */

/* bit_clearing.c */
void bit_clearing_rewrite(Translator *translator); /* After the last pass. */

/* keep_alive.c */
LLVMValueRef keep_alive(Translator *translator, LLVMValueRef *values, size_t count);
/* Gives each empty keep_alive() the pointers that are live there. No pass has yet made new pointers. */
void keep_alive_complete(Translator *translator);
/* Has a call just built read all memory, and write only the collector's. */
void translate_collector_effects(Translator *translator, LLVMValueRef call);
/* For a call just built that only collects: lets LLVM keep what it has loaded, which the collector then pins. */
void keep_memory_across(Translator *translator, LLVMValueRef call);
/* After the last pass: gives those calls, and the polls, the objects of the pointers that are live there now. */
void keep_alive_after_passes(Translator *translator);
