/* inspect/profile/summary.h: the counts of a finished run, added up by line, by type and by path. */
#pragma once

#include "inspect/profile/budgets.h"
#include "inspect/profile/copies.h"
#include "inspect/profile/heap_history.h"

/* A line of a method. Instantiations of a generic method are told apart, as their names are. */
typedef struct {
    uint32_t index;
    const char *file; /* "" and 0 without a PDB. */
    uint32_t line;
    char *method;
    Assembly *assembly; /* NULL where it stands for elided calls. */
} Location;

/* One of the user's instructions, and one instruction that allocates for it. */
typedef struct {
    const PathSite *example;
    CodePlace user;
    Amount made;
} SiteOrigin;

/* The objects of one type that a line makes itself, or that libraries make for it. */
typedef struct {
    uint32_t index;
    const Location *location; /* NULL if none of the user's code was running. */
    Type *type;
    bool is_in_library;
    Amounts amounts;
    VECTOR(SiteOrigin) origins; /* Most bytes first. */

    /* These concern the first origin, but for the last, which holds of all. */
    Explanation explanation;
    Method *called; /* By the user's instruction, or NULL. */
    bool stays_local;
} LineSite;

typedef struct {
    Type *type;
    Amounts amounts;
    const RetentionPath *path; /* Or NULL. */
} TypeSummary;

/* A node of the call tree, by lines. A parent comes before its children. */
typedef struct LineCall {
    uint32_t index;
    const struct LineCall *parent;
    const Location *location;
} LineCall;

typedef struct {
    const LineCall *call; /* Or NULL. */
    const LineSite *site;
    Amounts amounts;
} PathSummary;

typedef struct {
    const Location *location;
    const StructCopy *example;
    Amount copied;
} CopySummary;

typedef struct {
    const LineSite *site;
    uint64_t used;
} BudgetShare;

typedef struct {
    const Budget *budget;
    BudgetVerdict verdict;
    uint64_t used;
    VECTOR(BudgetShare) shares; /* Largest first. */
} BudgetSummary;

/* Lists of sites, types and copies have most bytes first. Their order does not depend on addresses or timing. */
typedef struct {
    VECTOR(Location *) locations;
    VECTOR(LineSite *) sites;
    VECTOR(TypeSummary *) types;
    VECTOR(LineCall *) calls;
    VECTOR(PathSummary *) paths;
    VECTOR(CopySummary *) copies;
    VECTOR(BudgetSummary) budgets;
    const HeapHistory *heap;
    uint64_t collector_bytes; /* The collector's own count, which the sites add up to. */
    GcStatistics collector;
    bool has_elided_calls;
} ProfileSummary;

/* The world is stopped, and stays so. It is made once, and never freed. */
const ProfileSummary *profile_summarize(const Budgets *budgets);
