#include "inspect/profile/summary.h"

#include "base/table.h"
#include "base/text.h"
#include "inspect/flow/body_flow.h"
#include "inspect/names/spelling.h"
#include "inspect/profile/escapes.h"
#include "inspect/profile/tally.h"
#include "inspect/profile/user_code.h"
#include "types/names.h"

#include <string.h>

/* What is being added up, under a key of three words. */
typedef struct {
    uintptr_t key[3];
    void *value;
} Entry;

static Arena arena;
static ProfileSummary summary;
static Table locations, locations_by_place, sites, types, calls, calls_by_node, paths, copies;

static bool has_key(const void *entry, const void *key)
{
    return memcmp(entry, key, sizeof(((Entry *)0)->key)) == 0;
}

/* Where the key's value is kept. It is NULL at first. */
static void *slot_in(Table *table, const void *first, const void *second, uintptr_t third)
{
    Entry wanted = {{(uintptr_t)first, (uintptr_t)second, third}, NULL};
    uint32_t hash = hash_mix(hash_mix(hash_mix(0, wanted.key[0]), wanted.key[1]), third);
    Entry *entry = table_find(table, hash, has_key, wanted.key);
    if (!entry) {
        *(entry = ARENA_NEW(&arena, Entry)) = wanted;
        table_insert(table, hash, entry);
    }
    return &entry->value;
}

/* Locations and calls */

static int compare_numbers(uint64_t first, uint64_t second)
{
    return (first > second) - (first < second);
}

static int compare_locations(const Location *first, const Location *second)
{
    if (!first || !second)
        return !first - !second;
    int order = strcmp(first->file, second->file);
    order = order ? order : compare_numbers(first->line, second->line);
    return order ? order : strcmp(first->method, second->method);
}

static bool is_same_location(const void *item, const void *key)
{
    return compare_locations(item, key) == 0;
}

static Location *intern_location(Location wanted)
{
    uint32_t hash = hash_mix(hash_text(wanted.method), wanted.line);
    Location *location = table_find(&locations, hash, is_same_location, &wanted);
    if (location) {
        free(wanted.method);
        return location;
    }
    *(location = ARENA_NEW(&arena, Location)) = wanted;
    location->index = (uint32_t)summary.locations.count;
    table_insert(&locations, hash, location);
    VECTOR_PUSH(&summary.locations, location);
    return location;
}

static const Location *location_of(CodePlace place)
{
    Location **slot = slot_in(&locations_by_place, place.method, NULL, place.offset);
    if (*slot)
        return *slot;
    SourcePosition position = {.file = ""};
    if (!place.method)
        return *slot = intern_location((Location){.file = "", .method = text_printf("(calls left out)")});
    place_position(place, &position);
    return *slot = intern_location(
               (Location){0, position.file, position.line, spell_method(place.method), place.method->owner->assembly});
}

static const LineCall *call_of(const CallNode *node)
{
    if (!node)
        return NULL;
    LineCall **known = slot_in(&calls_by_node, node, NULL, 0);
    if (*known)
        return *known;
    /* A method without lines is on the path only for a budget's sake. */
    const CallNode *caller = node->parent;
    while (caller && !caller->frame.is_located && caller->frame.place.method)
        caller = caller->parent;
    LineCall wanted = {0, call_of(caller), location_of(node->frame.place)};
    LineCall **slot = slot_in(&calls, wanted.parent, wanted.location, 0);
    if (!*slot) {
        wanted.index = (uint32_t)summary.calls.count;
        *(*slot = ARENA_NEW(&arena, LineCall)) = wanted;
        VECTOR_PUSH(&summary.calls, *slot);
    }
    return *known = *slot;
}

/* Adding up */

static LineSite *line_site_of(const PathSite *site)
{
    const CallNode *node = call_node_charged(site->node);
    const Location *location = node ? location_of(node->frame.place) : NULL;
    bool is_in_library = !node || (site->maker.method && site->maker.method != node->frame.place.method);
    LineSite **slot = slot_in(&sites, location, site->type, is_in_library);
    if (!*slot) {
        *slot = ARENA_NEW(&arena, LineSite);
        **slot = (LineSite){.location = location, .type = site->type, .is_in_library = is_in_library};
        VECTOR_PUSH(&summary.sites, *slot);
    }
    return *slot;
}

static void add_origin(LineSite *line, const PathSite *site, CodePlace user)
{
    VECTOR_EACH (origin, &line->origins) {
        if (is_same_place(origin->user, user) && is_same_place(origin->example->maker, site->maker)) {
            amount_add(&origin->made, site->amounts.made);
            if (site->amounts.made.bytes > origin->example->amounts.made.bytes)
                origin->example = site;
            return;
        }
    }
    VECTOR_PUSH(&line->origins, (SiteOrigin){site, user, site->amounts.made});
}

static TypeSummary *summary_of_type(Type *type)
{
    TypeSummary **slot = slot_in(&types, type, NULL, 0);
    if (!*slot) {
        (*slot = ARENA_NEW(&arena, TypeSummary))->type = type;
        VECTOR_PUSH(&summary.types, *slot);
    }
    return *slot;
}

static void add_site(const PathSite *site)
{
    const CallNode *node = call_node_charged(site->node);
    LineSite *line = line_site_of(site);
    amounts_add(&line->amounts, &site->amounts);
    add_origin(line, site, node ? node->frame.place : (CodePlace){0});
    amounts_add(&summary_of_type(site->type)->amounts, &site->amounts);

    const LineCall *call = call_of(node);
    PathSummary **path = slot_in(&paths, call, line, 0);
    if (!*path) {
        *(*path = ARENA_NEW(&arena, PathSummary)) = (PathSummary){.call = call, .site = line};
        VECTOR_PUSH(&summary.paths, *path);
    }
    amounts_add(&(*path)->amounts, &site->amounts);
}

static void add_copy(const StructCopy *copy)
{
    const Location *location = location_of(copy->place);
    CopySummary **slot = slot_in(&copies, location, copy->type, copy->reason);
    if (!*slot) {
        *(*slot = ARENA_NEW(&arena, CopySummary)) = (CopySummary){.location = location, .example = copy};
        VECTOR_PUSH(&summary.copies, *slot);
    }
    amount_add(&(*slot)->copied, (Amount){copy->executed.count, copy->executed.count * copy->type->size});
}

/* Ordering */

static int compare_types(const Type *first, const Type *second)
{
    return compare_numbers(first->stable_hash, second->stable_hash);
}

static int order_sites(const void *first, const void *second)
{
    const LineSite *a = *(LineSite *const *)first, *b = *(LineSite *const *)second;
    int order = compare_numbers(b->amounts.made.bytes, a->amounts.made.bytes);
    order = order ? order : compare_locations(a->location, b->location);
    order = order ? order : compare_types(a->type, b->type);
    return order ? order : a->is_in_library - b->is_in_library;
}

static uint64_t rank_of(CodePlace place)
{
    return (uint64_t)(place.method ? place.method->stable_hash : 0) << 32 | place.offset;
}

static int order_origins(const void *first, const void *second)
{
    const SiteOrigin *a = first, *b = second;
    int order = compare_numbers(b->made.bytes, a->made.bytes);
    order = order ? order : compare_numbers(rank_of(a->user), rank_of(b->user));
    return order ? order : compare_numbers(rank_of(a->example->maker), rank_of(b->example->maker));
}

static int order_types(const void *first, const void *second)
{
    const TypeSummary *a = *(TypeSummary *const *)first, *b = *(TypeSummary *const *)second;
    int order = compare_numbers(b->amounts.made.bytes, a->amounts.made.bytes);
    return order ? order : compare_types(a->type, b->type);
}

static int order_copies(const void *first, const void *second)
{
    const CopySummary *a = *(CopySummary *const *)first, *b = *(CopySummary *const *)second;
    int order = compare_numbers(b->copied.bytes, a->copied.bytes);
    order = order ? order : compare_locations(a->location, b->location);
    order = order ? order : compare_types(a->example->type, b->example->type);
    return order ? order : (int)a->example->reason - (int)b->example->reason;
}

static int order_shares(const void *first, const void *second)
{
    const BudgetShare *a = first, *b = second;
    return a->used != b->used ? compare_numbers(b->used, a->used) : compare_numbers(a->site->index, b->site->index);
}

/* Explaining */

static void explain(LineSite *site)
{
    VECTOR_SORT(&site->origins, order_origins);
    const SiteOrigin *first = site->origins.items;
    if (!site->location) {
        site->explanation = (Explanation){
            spell_sentence("The runtime or a library makes a %T while none of your code is running.", site->type),
            spell_sentence("To see into a library that has no PDB, name it with --user.")};
        return;
    }
    CodePlace maker = first->example->maker;
    site->explanation =
        explain_allocation(&(AllocationPlace){site->type, first->user, maker.method ? maker : first->user});
    Arena scratch = {0};
    const BodyFlow *flow = site->is_in_library ? body_flow_read(first->user.method, &scratch) : NULL;
    const Step *step = flow ? step_at(flow, first->user.offset) : NULL;
    site->called = step && step_is_call(step) ? step_method(flow, step) : NULL;
    arena_free(&scratch);
    site->stays_local = true;
    VECTOR_EACH (origin, &site->origins)
        site->stays_local = site->stays_local && site_stays_local(origin->example);
}

static BudgetSummary judge(const Budget *budget)
{
    BudgetSummary judged = {.budget = budget};
    uint64_t *used = memory_allocate((summary.sites.count + 1) * sizeof(uint64_t));
    VECTOR_EACH (site, call_tree_sites())
        used[line_site_of(*site)->index] += budget_share(budget, *site);
    for (size_t index = 0; index < summary.sites.count; index++) {
        judged.used += used[index];
        if (used[index])
            VECTOR_PUSH(&judged.shares, (BudgetShare){summary.sites.items[index], used[index]});
    }
    free(used);
    VECTOR_SORT(&judged.shares, order_shares);
    judged.verdict = budget_verdict(budget, judged.used);
    return judged;
}

const ProfileSummary *profile_summarize(const Budgets *budgets)
{
    summary.heap = heap_history_finish();
    summary.collector_bytes = gc_total_allocated_bytes();
    summary.collector = gc_statistics();
    summary.has_elided_calls = call_tree_is_full();
    tally_gather();
    VECTOR_EACH (site, call_tree_sites())
        add_site(*site);
    VECTOR_EACH (path, &summary.heap->paths)
        summary_of_type(path->type)->path = path;
    StructCopies executed = copies_executed();
    VECTOR_EACH (copy, &executed)
        add_copy(*copy);
    VECTOR_FREE(&executed);

    VECTOR_SORT(&summary.sites, order_sites);
    VECTOR_SORT(&summary.types, order_types);
    VECTOR_SORT(&summary.copies, order_copies);
    for (size_t index = 0; index < summary.sites.count; index++) {
        summary.sites.items[index]->index = (uint32_t)index;
        explain(summary.sites.items[index]);
    }
    VECTOR_EACH (budget, budgets)
        VECTOR_PUSH(&summary.budgets, judge(budget));
    return &summary;
}
