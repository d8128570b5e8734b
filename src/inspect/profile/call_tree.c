#include "inspect/profile/call_tree.h"

#include "base/table.h"

#include <pthread.h>

_Static_assert((1ULL << 31) / SITE_ALIGNMENT <= GC_MOST_TAGS, "a near address must fit a tag");

/* A leaf lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Table nodes, sites_by_key;
static PathSites sites;

static uint32_t hash_place(const void *owner, CodePlace place)
{
    return hash_mix(hash_mix(hash_mix(0, (uintptr_t)owner), (uintptr_t)place.method), place.offset);
}

static bool is_same_node(const void *item, const void *key)
{
    const CallNode *node = item, *wanted = key;
    return node->parent == wanted->parent && is_same_place(node->frame.place, wanted->frame.place);
}

static bool has_method(const CallNode *node, const Method *method)
{
    while (node && node->frame.place.method != method)
        node = node->parent;
    return node;
}

static const CallNode *find_child(const CallNode *parent, CallFrame frame)
{
    return table_find(&nodes, hash_place(parent, frame.place), is_same_node, &(CallNode){parent, frame, false});
}

static const CallNode *make_child(const CallNode *parent, CallFrame frame)
{
    const CallNode *found = find_child(parent, frame);
    if (found)
        return found;
    CallNode *node = near_allocate(sizeof(CallNode));
    *node = (CallNode){parent, frame, has_method(parent, frame.place.method)};
    table_insert(&nodes, hash_place(parent, frame.place), node);
    return node;
}

/* T3 */
static const CallNode *watched_part(const CallNode *node)
{
    while (node && (!node->frame.is_watched || node->is_repeat))
        node = node->parent;
    return node ? make_child(watched_part(node->parent), node->frame) : make_child(NULL, (CallFrame){0});
}

bool call_tree_is_full(void)
{
    return nodes.count >= CALL_TREE_MOST_NODES;
}

static const CallNode *descend(const CallNode *node, CallFrame frame)
{
    bool is_repeat = has_method(node, frame.place.method);
    if (!frame.is_located)
        return is_repeat ? node : make_child(node, frame);
    if (is_repeat && node->is_repeat)
        node = node->parent;
    if (is_repeat && node->frame.place.method == frame.place.method)
        node = node->parent;
    if (call_tree_is_full() && !find_child(node, frame))
        node = watched_part(node);
    return make_child(node, frame);
}

const CallNode *call_tree_descend(const CallNode *node, const CallFrame *frames, uint32_t count)
{
    pthread_mutex_lock(&lock);
    for (uint32_t index = 0; index < count; index++)
        node = descend(node, frames[index]);
    pthread_mutex_unlock(&lock);
    return node;
}

const CallNode *call_node_charged(const CallNode *node)
{
    const CallNode *located = node;
    while (located && !located->frame.is_located)
        located = located->parent;
    return located ? located : node;
}

static bool is_same_site(const void *item, const void *key)
{
    const PathSite *site = item, *wanted = key;
    return site->node == wanted->node && site->type == wanted->type && is_same_place(site->maker, wanted->maker);
}

PathSite *call_tree_site(const CallNode *node, Type *type, CodePlace maker)
{
    PathSite wanted = {.node = node, .type = type, .maker = maker};
    uint32_t hash = hash_mix(hash_place(node, maker), (uintptr_t)type);
    pthread_mutex_lock(&lock);
    PathSite *site = table_find(&sites_by_key, hash, is_same_site, &wanted);
    if (!site) {
        site = near_allocate_aligned(sizeof(PathSite), SITE_ALIGNMENT);
        *site = wanted;
        table_insert(&sites_by_key, hash, site);
        VECTOR_PUSH(&sites, site);
    }
    pthread_mutex_unlock(&lock);
    return site;
}

const PathSites *call_tree_sites(void)
{
    return &sites;
}
