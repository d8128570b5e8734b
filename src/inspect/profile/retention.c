#include "inspect/profile/retention.h"

#include "base/table.h"
#include "base/text.h"
#include "gc/census.h"
#include "gc/statics.h"
#include "inspect/flow/body_flow.h"
#include "inspect/names/spelling.h"
#include "ir/async.h"
#include "types/assembly.h"
#include "vm/frames.h"

#include <string.h>

enum { MOST_CHAINS = 1 << 16, MOST_PATHS = 12, BATCHES = 1024, NO_CHAIN = 0 };

/* A root, or a link from another chain. Its label is its index. */
typedef struct {
    uint32_t holder; /* NO_CHAIN in a root. */
    uint32_t offset;
    Type *type; /* NULL in a root. */
    CensusRoot root;
    void *const *slot;
    Amount held;
    bool is_recursive;
} Chain;

typedef struct {
    uint32_t holder, offset;
    const Type *type;
    uint32_t label;
} ChainStep;

static VECTOR(Chain) chains;
static Arena arena;
static Table steps;

/* Objects of one site that were reached by one step, and have not been added up yet. */
typedef struct {
    ChainStep step;
    PathSite *site;
    Amount amount;
} Batch;

static Batch batches[BATCHES];
static void (*report_reached)(PathSite *site_or_null, Amount amount);

static uint32_t add_chain(Chain chain)
{
    if (chains.count == MOST_CHAINS)
        return NO_CHAIN;
    VECTOR_PUSH(&chains, chain);
    return (uint32_t)chains.count - 1;
}

/* Roots without a name of their own come in runs, and share a chain. */
static uint32_t add_root(CensusRoot kind, void *const *slot_or_null)
{
    const Chain *last = &chains.items[chains.count - 1];
    if (kind != CENSUS_STATIC && kind != CENSUS_STACK && !last->type && last->root == kind)
        return (uint32_t)chains.count - 1;
    return add_chain((Chain){.root = kind, .slot = slot_or_null});
}

static bool is_same_step(const void *item, const void *key)
{
    const ChainStep *step = item, *wanted = key;
    return step->holder == wanted->holder && step->offset == wanted->offset && step->type == wanted->type;
}

/* Arrays and the library's collections serve many ends, so meeting one again is recursion only by the same link. */
static bool repeats(const ChainStep *step, const Chain *earlier)
{
    const Type *type = step->type, *holder = chains.items[step->holder].type;
    if (earlier->type != type)
        return false;
    return holder == type || (!type_is_array(type) && !type->assembly->is_framework) ||
           (earlier->offset == step->offset && chains.items[earlier->holder].type == holder);
}

static uint32_t chain_after(const ChainStep *step)
{
    for (uint32_t label = step->holder; label != NO_CHAIN; label = chains.items[label].holder) {
        if (repeats(step, &chains.items[label])) {
            chains.items[label].is_recursive = true;
            return label;
        }
    }
    return add_chain((Chain){.holder = step->holder, .offset = step->offset, .type = (Type *)step->type});
}

static ChainStep complete_step(ChainStep wanted)
{
    uint32_t hash = hash_mix(hash_mix(wanted.holder, wanted.offset), (uintptr_t)wanted.type);
    ChainStep *step = table_find(&steps, hash, is_same_step, &wanted);
    if (step)
        return *step;
    wanted.label = wanted.holder == NO_CHAIN ? NO_CHAIN : chain_after(&wanted);
    if (wanted.label != NO_CHAIN) {
        *(step = ARENA_NEW(&arena, ChainStep)) = wanted;
        table_insert(&steps, hash, step);
    }
    return wanted;
}

static void close_batch(Batch *batch)
{
    if (batch->amount.count) {
        amount_add(&chains.items[batch->step.label].held, batch->amount);
        report_reached(batch->site, batch->amount);
    }
    *batch = (Batch){0};
}

static __attribute__((noinline)) void replace_batch(Batch *batch, ChainStep step, PathSite *site)
{
    close_batch(batch);
    *batch = (Batch){complete_step(step), site, {0}};
}

static uint32_t reach(Object *object, uint32_t holder, uint32_t offset)
{
    ChainStep step = {holder, offset, object->type, NO_CHAIN};
    PathSite *site = site_of_object(object);
    uint32_t hash = hash_mix(0, ((uint64_t)site << 32) + ((uint64_t)holder << 12) + offset);
    Batch *batch = &batches[hash / (UINT32_MAX / BATCHES + 1)];
    if (batch->site != site || !is_same_step(&batch->step, &step))
        replace_batch(batch, step, site);
    amount_add(&batch->amount, (Amount){1, object_size(object)});
    return batch->step.label;
}

void retention_take_census(void (*reached)(PathSite *site_or_null, Amount amount))
{
    report_reached = reached;
    chains.count = 0;
    VECTOR_PUSH(&chains, (Chain){0});
    gc_take_census(&(CensusTaker){add_root, reach});
    for (Batch *batch = batches; batch < batches + BATCHES; batch++)
        close_batch(batch);
    arena_free(&arena);
    table_free(&steps);
}

/* Naming roots */

typedef struct {
    void *const *slot;
    char *name;
} StackSearch;

static const char *variable_name(const StackFrame *frame, void *const *slot)
{
    Arena scratch = {0};
    Method *method = frame->code->method;
    const BodyFlow *flow = frame->code->tier == TIER_BASELINE && frame->site ? body_flow_read(method, &scratch) : NULL;
    const char *name = NULL;
    for (const Step *step = flow ? flow->steps : NULL; flow && !name && step < flow->end; step++) {
        bool is_local = step_is(step, CIL_LOAD_LOCAL) || step_is(step, CIL_STORE_LOCAL);
        if (!is_local && !step_is(step, CIL_LOAD_ARGUMENT))
            continue;
        int64_t index = step->instruction.integer;
        uint32_t argument_count = method->signature->parameters.count + method->signature->has_this;
        if (index < (is_local ? flow->local_count : argument_count) &&
            (uint8_t *)frame->base + frame->code->variable_offsets[index + (is_local ? argument_count : 0)] ==
                (const uint8_t *)slot)
            name = step_variable_name(flow, step);
    }
    arena_free(&scratch);
    return name;
}

/* A saved register lies below the frame that it belongs to, so the first frame above the slot is named. */
static void search_stack(Thread *thread, void *context)
{
    StackSearch *search = context;
    if ((const uint8_t *)search->slot < thread->stack_low || (const uint8_t *)search->slot >= thread->stack_high)
        return;
    for (Transition *transition = thread->transition; transition; transition = transition->previous) {
        StackFrame frame;
        FRAMES_EACH (frame, &transition->link) {
            if (search->slot >= (void **)frame.base || async_shown(frame.code->method)->kind != METHOD_DEFINED)
                continue;
            const char *name = variable_name(&frame, search->slot);
            search->name = name ? spell_sentence("variable '%s' of %M", name, frame.code->method)
                                : spell_sentence("a variable of %M", frame.code->method);
            return;
        }
    }
}

static char *name_root(const Chain *root)
{
    static const char *const unnamed[] = {
        [CENSUS_STATIC] = "the runtime",
        [CENSUS_STACK] = "a thread's stack",
        [CENSUS_THREAD] = "a thread-static field, or the runtime",
        [CENSUS_HANDLE] = "a GC handle",
        [CENSUS_DEPENDENT] = "a ConditionalWeakTable or other dependent handle",
        [CENSUS_FINALIZATION] = "the finalizer's queue",
        [CENSUS_NEW] = "the code that had just made it",
    };
    StackSearch search = {root->slot, NULL};
    if (root->root == CENSUS_STACK)
        threads_each(search_stack, &search);
    Field *field = root->root == CENSUS_STATIC ? statics_field_at(root->slot) : NULL;
    if (field)
        return spell_sentence("static %T.%F", field->owner, field);
    return search.name ? search.name : text_printf("%s", unnamed[root->root]);
}

/* Naming links */

/* Reference fields and structs with references never overlap others. */
static const Field *field_at(const Type *type, uint32_t offset)
{
    const Field *found = NULL;
    for (; type; type = type->parent) {
        FieldList fields = type_fields(type);
        for (const Field *field = fields.items; field < fields.items + fields.count; field++)
            if (field->home == FIELD_INSTANCE && field->offset <= offset && (!found || field->offset > found->offset))
                found = field;
    }
    return found;
}

static char *name_link(const Chain *chain)
{
    const Type *holder = chains.items[chain->holder].type;
    if (!holder)
        return NULL;
    const Field *field = chain->offset == CENSUS_ELEMENT ? NULL : field_at(holder, chain->offset);
    char *name = field ? spell_field(field) : NULL;
    return name ? name : text_printf("%s", field ? field->name : "[]");
}

static void add_links(RetentionPath *path, const Chain *chain)
{
    if (!chain->type) {
        path->root = name_root(chain);
        return;
    }
    add_links(path, &chains.items[chain->holder]);
    VECTOR_PUSH(&path->links, (RetentionLink){name_link(chain), chain->type, chain->is_recursive});
}

/* Choosing */

typedef struct {
    const Chain *heaviest;
    uint64_t bytes; /* Of all the type's chains. */
} TypeShare;

static int by_type_then_bytes(const void *first, const void *second)
{
    const Chain *a = ((const TypeShare *)first)->heaviest, *b = ((const TypeShare *)second)->heaviest;
    if (a->type != b->type)
        return a->type < b->type ? -1 : 1;
    return a->held.bytes != b->held.bytes ? (a->held.bytes > b->held.bytes ? -1 : 1) : a < b ? -1 : 1;
}

static int by_bytes(const void *first, const void *second)
{
    const TypeShare *a = first, *b = second;
    return a->bytes != b->bytes ? (a->bytes > b->bytes ? -1 : 1) : a->heaviest < b->heaviest ? -1 : 1;
}

static size_t rank_types(TypeShare *shares)
{
    size_t count = 0, types = 0;
    VECTOR_EACH (chain, &chains)
        if (chain->type)
            shares[count++] = (TypeShare){chain, chain->held.bytes};
    qsort(shares, count, sizeof(TypeShare), by_type_then_bytes);
    for (size_t index = 0; index < count; index++) {
        if (types && shares[types - 1].heaviest->type == shares[index].heaviest->type)
            shares[types - 1].bytes += shares[index].bytes;
        else
            shares[types++] = shares[index];
    }
    qsort(shares, types, sizeof(TypeShare), by_bytes);
    return types;
}

static void free_path(RetentionPath *path)
{
    VECTOR_EACH (link, &path->links)
        free(link->through);
    VECTOR_FREE(&path->links);
    free(path->root);
}

void retention_describe(RetentionPaths *paths)
{
    VECTOR_EACH (path, paths)
        free_path(path);
    paths->count = 0;
    TypeShare *shares = memory_allocate(chains.count * sizeof(TypeShare));
    size_t count = rank_types(shares);
    for (size_t index = 0; index < count && index < MOST_PATHS; index++) {
        RetentionPath path = {.type = shares[index].heaviest->type, .held = shares[index].heaviest->held};
        add_links(&path, shares[index].heaviest);
        VECTOR_PUSH(paths, path);
    }
    free(shares);
}
