/* base/settings.h: how this process runs programs. Written once, before the runtime starts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { TIERING_TIERED, TIERING_BASELINE, TIERING_OPTIMIZED } Tiering;

/* Each optimisation that can be switched off: its constant, and its name on the command line. */
#define PASSES(X)                   \
    X(INLINE, "inline")             \
    X(DEVIRTUALIZE, "devirtualize") \
    X(READONLY, "readonly")         \
    X(DEAD_CODE, "dead-code")       \
    X(BARRIERS, "barriers")         \
    X(ESCAPE, "escape")             \
    X(POLLS, "polls")               \
    X(RANGE_CHECKS, "range-checks") \
    X(VECTORS, "vectors")           \
    X(LOOP_ENTRY, "loop-entry")

#define PASS_AS_ENUM(name, text) PASS_##name,
typedef enum { PASSES(PASS_AS_ENUM) PASS_COUNT } Pass;
#undef PASS_AS_ENUM

typedef struct {
    Tiering tiering;
    bool uses_code_cache;
    uint32_t gc_stress; /* Collect at every Nth allocation; 0 is off. */
    bool verify_heap;

    bool verify_ir;
    const char *dump_ir, *dump_code; /* Globs over "Namespace.Type::Method"; NULL is off. */
    uint32_t disabled_passes;        /* A bit per Pass. */
    int64_t optimize_limit;          /* Only the first N methods are optimised; negative is no limit. */
    bool log_compiles;               /* A line on stderr for each method compiled or declined. */
    bool perf_map;
} Settings;

extern Settings settings;

static inline bool pass_is_enabled(Pass pass)
{
    return !(settings.disabled_passes & (1U << pass));
}
