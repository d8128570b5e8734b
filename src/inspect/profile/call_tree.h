/* inspect/profile/call_tree.h: the paths of calls through the user's code, and what was allocated at the end of each.
 * All threads share one tree. It is permanent, and lies in near memory. Thread-safe.
 *
 * T1  A path holds every method of the user's that is on the stack, each first with the place that called it.
 * T2  Recursion adds no depth: of a run of calls among methods that are on the path already, only the last is kept.
 * T3  Past CALL_TREE_MOST_NODES, a new path keeps only its watched methods and its last line, under an elided root. */
#pragma once

#include "base/vector.h"
#include "gc/watch.h"
#include "inspect/causes/causes.h"

enum { CALL_TREE_MOST_NODES = 200000 };

typedef struct {
    uint64_t count, bytes;
} Amount;

typedef struct {
    Amount made, survived, alive; /* The last at the heap's peak. */
} Amounts;

typedef struct {
    CodePlace place;
    bool is_located; /* It has a line, or its whole assembly has none. */
    bool is_watched; /* A budget names its method. */
} CallFrame;

/* The empty path is NULL. */
typedef struct CallNode {
    const struct CallNode *parent;
    CallFrame frame; /* Without a method in the elided root. */
    bool is_repeat;  /* Its method is further up too. */
} CallNode;

/* The objects of one type that one instruction made on one path. */
typedef struct {
    Amounts amounts;
    Amount reached; /* By the census in progress. */
    const CallNode *node;
    Type *type;
    CodePlace maker; /* Without a method if no managed code was running. */
} PathSite;

typedef VECTOR(PathSite *) PathSites;

const CallNode *call_tree_descend(const CallNode *node, const CallFrame *frames, uint32_t count);
PathSite *call_tree_site(const CallNode *node, Type *type, CodePlace maker);

/* The world is stopped. */
const PathSites *call_tree_sites(void);
bool call_tree_is_full(void);

/* The node whose line is charged for what a path allocates, or NULL. */
const CallNode *call_node_charged(const CallNode *node);

/* An object's tag is its site's address. */
enum { SITE_ALIGNMENT = 16 };

static inline PathSite *site_of_object(const Object *object)
{
    return (PathSite *)((uintptr_t)gc_tag(object) * SITE_ALIGNMENT);
}

static inline void amount_add(Amount *sum, Amount more)
{
    sum->count += more.count;
    sum->bytes += more.bytes;
}

static inline void amounts_add(Amounts *sum, const Amounts *more)
{
    amount_add(&sum->made, more->made);
    amount_add(&sum->survived, more->survived);
    amount_add(&sum->alive, more->alive);
}
