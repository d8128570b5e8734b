/* inspect/boxes/finder.h: every place where an assembly boxes, found without running it. docs/boxes.md has the rules.
 */
#pragma once

#include "inspect/causes/box_causes.h"
#include "inspect/gaps.h"
#include "types/source.h"

typedef enum { CERTAINTY_ALWAYS, CERTAINTY_SOMETIMES, CERTAINTY_UNOPTIMIZED } Certainty;

/* One type boxed for one reason by one statement, or a mistake. */
typedef struct {
    CodePlace place;         /* The method may be an instantiation. */
    SourcePosition position; /* `file` is NULL without symbols. */
    Type *type;
    Diagnosis diagnosis;
    Certainty certainty;
    uint32_t boxes; /* How many instructions of the statement do so. */
    bool is_in_callee, is_in_loop, is_on_throw_path;
    bool runs_once;    /* In a class constructor. */
    uint64_t measured; /* How many such boxes a profile counted. */
} BoxSite;

typedef struct {
    Assembly *assembly;
    VECTOR(BoxSite) sites; /* In the order of the source. */
    uint32_t method_count;
    bool is_measured;
    Gaps gaps;
} BoxReport;

/* Needs survey_start(). */
BoxReport boxes_find(Assembly *assembly);
void boxes_free(BoxReport *report);

/* Puts first what most deserves a look. */
void boxes_rank(BoxReport *report);

static inline bool site_is_mistake(const BoxSite *site)
{
    return site->diagnosis.rule == RULE_FAILING_UNBOX || site->diagnosis.rule == RULE_LOST_MUTATION;
}

/* Whether it is left out unless all are asked for. */
static inline bool site_is_hidden(const BoxSite *site)
{
    return !site_is_mistake(site) && !site->measured &&
           (site->is_on_throw_path || site->certainty == CERTAINTY_UNOPTIMIZED);
}
