/* codegen/code.h: compiled code as the vm sees it, from either back end. All of it is permanent.
 *
 * C1  At each safepoint the frame pointer is set up: it points at the caller's frame pointer, with the return
 *     address in the next word.
 * C2  To land, the vm sets the frame pointer, sets the stack pointer to its value at the call, and jumps. No other
 *     register is restored, so code with pads saves and restores every callee-saved register itself.
 * C3  A baseline frame is scanned exactly. An optimised frame is scanned conservatively, whole. */
#pragma once

#include "gc/heap.h"
#include "ir/ir.h"

typedef struct {
    int32_t offset; /* From the frame pointer. */
    RootKind kind;
} FrameRoot;

typedef struct {
    const FrameRoot *items;
    uint32_t count;
} FrameRoots;

/* A safepoint. */
typedef struct {
    uint32_t return_offset; /* From CompiledCode.start, as are the offsets below. */
    uint32_t pad_offset;    /* Where to land, if it is in a region. */
    int32_t region;
    uint16_t argument_words; /* Baseline: the words at the stack pointer that the call passes. */
    bool in_filter;          /* The frame pointer is that of the filter's method, further up the stack. */
    IrOrigin origin;
    FrameRoots roots; /* Baseline: the live temporaries. */
} CodeSite;

typedef struct {
    ClauseKind kind;
    int32_t parent;
    Type *catch_type;
    uint32_t filter_offset; /* Baseline: called with the frame pointer set; returns an int as C does. */
} CodeRegion;

/* An access that stands for a null test: if it faults, the code goes on at `handler_offset`. */
typedef struct {
    uint32_t access_offset, handler_offset;
} NullTest;

typedef struct {
    Method *method;
    Tier tier;
    bool is_loop_entry;
    Code start; /* Also the entry point. */
    uint32_t size;
    const CodeSite *sites; /* By ascending return_offset. */
    uint32_t site_count;
    const CodeRegion *regions; /* As in the IR. */
    uint32_t region_count;

    /* Optimised only. */
    bool is_from_cache;
    const NullTest *null_tests;
    uint32_t null_test_count;

    /* Baseline only. */
    bool is_counting;
    FrameRoots roots;                /* Valid at every safepoint. Saved callee-saved registers are conservative. */
    const int32_t *variable_offsets; /* Of each source variable's slot, in the order of IrFunction.variables. */
} CompiledCode;

/* Makes code findable, names it in the perf map and dumps it, as the settings ask. Thread-safe. */
void code_register(const CompiledCode *code);

/* These take no lock, so a signal handler may call them. NULL where there is none. */
const CompiledCode *code_find(const void *address);
const CodeSite *code_site_at(const CompiledCode *code, Code return_address);
Code code_null_handler(const CompiledCode *code, Code access);
