#include "inspect/profile/tally.h"

#include "base/check.h"
#include "inspect/profile/probes.h"
#include "types/cast.h"
#include "types/core.h"
#include "vm/trace.h"

#include <errno.h>
#include <pthread.h>

/* A small table is kept sparse, so that nearly every key lies where its search starts. */
enum { FIRST_CAPACITY = 256, SMALL_CAPACITY = 1 << 14, SMALL_SPARSENESS = 16, SPARSENESS = 2 };
enum { NO_CALLER = 4 };

static TallyEntry no_entries[2];
__thread Tally tally = {.entries = no_entries, .shift = 63};

/* A leaf lock. It guards the list of tables, and the totals that they are added to. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Tally *tallies;
static pthread_key_t exit_hook;

/* Tables */

static size_t capacity_of(const Tally *table)
{
    return (size_t)1 << (64 - table->shift);
}

static inline bool has_key(const TallyEntry *entry, Context context, uint32_t probe)
{
    return entry->context == context && entry->probe == probe;
}

/* A key that is found further on changes places with the first, since optimised code looks only there. */
static __attribute__((noinline)) TallyEntry *search(uint64_t start, Context context, uint32_t probe)
{
    TallyEntry *first = &tally.entries[start], *entry = first;
    while (entry->probe && !has_key(entry, context, probe))
        entry = &tally.entries[++start & (capacity_of(&tally) - 1)];
    if (!entry->probe)
        return entry;
    TallyEntry found = *entry;
    *entry = *first;
    *first = found;
    return first;
}

/* The key's entry, or the free one where it belongs. It is good until the next search. */
static inline TallyEntry *find(Context context, uint32_t probe)
{
    uint64_t start = (context + ((uint64_t)probe << TALLY_PROBE_SHIFT)) * TALLY_MULTIPLIER >> tally.shift;
    return has_key(&tally.entries[start], context, probe) ? &tally.entries[start] : search(start, context, probe);
}

static void hand_over(Tally *table)
{
    for (TallyEntry *entry = table->entries; entry < table->entries + capacity_of(table); entry++) {
        if (entry->amount.count)
            amount_add((Amount *)(uintptr_t)entry->value, entry->amount);
        entry->amount = (Amount){0};
    }
}

static void join_list(void)
{
    pthread_mutex_lock(&lock);
    tally.next = tallies;
    tally.link = &tallies;
    if (tallies)
        tallies->link = &tally.next;
    tallies = &tally;
    pthread_mutex_unlock(&lock);
    pthread_setspecific(exit_hook, &tally);
}

static void leave_list(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    hand_over(&tally);
    *tally.link = tally.next;
    if (tally.next)
        tally.next->link = tally.link;
    pthread_mutex_unlock(&lock);
    free(tally.entries);
    tally = (Tally){.entries = no_entries, .shift = 63};
}

static void grow(void)
{
    Tally old = tally;
    size_t capacity = old.used ? 2 * capacity_of(&old) : FIRST_CAPACITY;
    tally.entries = memory_allocate(capacity * sizeof(TallyEntry));
    tally.shift = 64 - (uint32_t)__builtin_ctzll(capacity);
    if (!old.used) {
        join_list();
        return;
    }
    for (const TallyEntry *entry = old.entries; entry < old.entries + capacity_of(&old); entry++)
        if (entry->probe)
            *find(entry->context, entry->probe) = *entry;
    free(old.entries);
}

static TallyEntry *insert(Context context, uint32_t probe, const void *value)
{
    size_t capacity = capacity_of(&tally);
    if ((tally.used + 1) * (capacity < SMALL_CAPACITY ? SMALL_SPARSENESS : SPARSENESS) > capacity)
        grow();
    tally.used++;
    TallyEntry *entry = find(context, probe);
    *entry = (TallyEntry){context, probe, near_address(value), {0}};
    return entry;
}

void tally_start(void)
{
    CHECK(pthread_key_create(&exit_hook, leave_list) == 0, "no thread-specific key is left");
}

void tally_gather(void)
{
    pthread_mutex_lock(&lock);
    for (Tally *table = tallies; table; table = table->next)
        hand_over(table);
    VECTOR_EACH (site, call_tree_sites())
        if (!((*site)->type->flags & TYPE_HAS_COMPONENTS))
            (*site)->amounts.made.bytes = (*site)->amounts.made.count * (*site)->type->base_size;
    pthread_mutex_unlock(&lock);
}

/* Contexts */

static Context context_of(const CallNode *node)
{
    return (Context)near_address(node) << 32;
}

static const CallNode *outer_node(Context context)
{
    return (const CallNode *)(uintptr_t)(context >> 32);
}

static const Probe *inner_probe(Context context)
{
    return (const Probe *)(uintptr_t)(uint32_t)context;
}

static const CallNode *node_after(const CallNode *node, const Probe *probe_or_null)
{
    return probe_or_null ? call_tree_descend(node, probe_or_null->frames, probe_or_null->frame_count) : node;
}

static const CallNode *node_of(Context context)
{
    return node_after(outer_node(context), inner_probe(context));
}

static __attribute__((noinline)) TallyEntry *insert_node(Context context)
{
    int saved = errno;
    TallyEntry *entry = insert(context + TALLY_ENTERING, TALLY_SHORT, node_of(context));
    errno = saved;
    return entry;
}

Context tally_enter(Context context)
{
    const TallyEntry *entry = find(context + TALLY_ENTERING, TALLY_SHORT);
    return (Context)(entry->probe ? entry : insert_node(context))->value << 32;
}

Context tally_resume(const Object *work, Context context)
{
    const PathSite *site = site_of_object(work);
    return site && site->node ? context_of(site->node) : context;
}

Context tally_resume_thread(const Object *const *thread, Context context)
{
    const PathSite *site = site_of_object(*thread);
    return site && site->node && site->node->frame.place.method == site->maker.method ? context_of(site->node)
                                                                                      : context;
}

/* Counting */

static __attribute__((noinline)) TallyEntry *insert_site(Context context, uint32_t key, const Probe *probe)
{
    int saved = errno;
    const CallNode *node = key == TALLY_SHORT ? outer_node(context) : node_of(context);
    TallyEntry *entry = insert(context, key, call_tree_site(node_after(node, probe), probe->type, probe->place));
    errno = saved;
    return entry;
}

static inline void count_object(Object *object, Context context, uint32_t key, const Probe *probe)
{
    TallyEntry *entry = find(context, key);
    if (!entry->probe)
        entry = insert_site(context, key, probe);
    amount_add(&entry->amount, (Amount){1, object_size(object)});
    gc_set_tag(object, entry->value / SITE_ALIGNMENT);
}

void tally_object(Object *object, Context context, const Probe *probe)
{
    count_object(object, context, near_address(probe), probe);
}

void tally_own_object(Object *object, Context node_and_probe)
{
    count_object(object, node_and_probe, TALLY_SHORT, inner_probe(node_and_probe));
}

void tally_event(Amount *near_total)
{
    TallyEntry *entry = find(0, near_address(near_total));
    if (!entry->probe) {
        int saved = errno;
        entry = insert(0, near_address(near_total), near_total);
        errno = saved;
    }
    entry->amount.count++;
}

/* What the runtime allocates */

/* Of the instruction that has called into C. */
static Probe *probe_of_caller(Type *type)
{
    Trace trace = {0};
    StackFrame frame;
    bool is_managed = current_thread.transition && frames_start(&current_thread.transition->link, &frame);
    if (is_managed)
        trace_add(&(TraceCursor){.trace = &trace}, &frame);
    Probe *probe = probe_of_trace(is_managed ? frame.code->method : NULL, &trace, type);
    VECTOR_FREE(&trace);
    return probe;
}

/* The first of the pair has the caller's frames, and the second, for when the context has them, none. */
static const Probe *const *probes_of_caller(Type *type)
{
    const Transition *transition = current_thread.transition;
    uint32_t address = transition ? near_address(transition->link.return_address) : NO_CALLER;
    const TallyEntry *entry = find((uintptr_t)type, address);
    if (!entry->probe) {
        int saved = errno;
        Probe **pair = near_allocate(2 * sizeof(Probe *));
        pair[0] = probe_of_caller(type);
        pair[1] = near_allocate(sizeof(Probe));
        *pair[1] = (Probe){pair[0]->function, pair[0]->place, type, 0};
        entry = insert((uintptr_t)type, address, pair);
        errno = saved;
    }
    return (const Probe *const *)(uintptr_t)entry->value;
}

/* A failed check or a fault is no call, so the context is still that of some earlier instruction. It must be right for
 * the exception's constructor too. */
static void move_context_to(const Probe *thrower)
{
    const Probe *stale = inner_probe(tally.context);
    const CallNode *node =
        stale && stale->function == thrower->function ? outer_node(tally.context) : node_of(tally.context);
    tally.context = context_of(node) | near_address(thrower);
}

void tally_runtime_object(Object *object)
{
    const Probe *const *probes = probes_of_caller(object->type);
    if (probes[0]->frame_count && type_can_cast(object->type, core.exception))
        move_context_to(probes[0]);
    tally_object(object, tally.context, probes[1]);
}
