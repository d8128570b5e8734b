/* inspect/profile/retention.h: what keeps the objects of each type alive.
 *
 * A census sorts objects by the chain of fields and types that leads to them from a root. A chain that meets a type
 * again goes on from its first meeting, so a list or a tree of any size is one link. */
#pragma once

#include "inspect/profile/call_tree.h"

typedef struct {
    char *through; /* The field's name, or "[]" for an element. NULL in the first link. */
    Type *type;
    bool is_recursive; /* Objects of the type lead to more of it. */
} RetentionLink;

/* The chain that holds most of a type's bytes. */
typedef struct {
    Type *type;
    Amount held; /* By this chain. */
    char *root;  /* "static Cache.entries", "local 'orders' of Program.Main" */
    VECTOR(RetentionLink) links;
} RetentionPath;

typedef VECTOR(RetentionPath) RetentionPaths;

/* Tells `reached` of all that can be reached, in batches. The world is stopped. */
void retention_take_census(void (*reached)(PathSite *site_or_null, Amount amount));

/* Replaces `paths` with those of the types that have most bytes. The world has stayed stopped since the census. */
void retention_describe(RetentionPaths *paths);
