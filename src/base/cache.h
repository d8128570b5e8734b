/* base/cache.h: the user's private cache. It has a part for programs, whose entries are folders, and one for machine
 * code (codegen/store.h), whose entries are files. An entry is named by its key.
 *
 * C1  An entry appears and disappears by a rename, so it is whole whenever it is there. Processes share no lock.
 * C2  Only entries that have gone unused the longest are evicted, so a running program keeps its files. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct {
    size_t entries, bytes;
} CacheBounds;

/* The part's folder, which this makes if need be and the caller frees. NULL if no private one can be had. */
char *cache_open_part(const char *part);

/* Evicts entries other than `kept` until the folder is within its bounds. */
void cache_trim(const char *cache, const char *kept, CacheBounds bounds);

/* The rest is for the part for programs. The caller frees the paths that these return. */
char *cache_open(Error *error); /* The cache's folder, which this makes if need be. */
char *cache_entry_for(const char *cache, const Text *description); /* The path of the entry with that key. */
char *cache_begin_entry(const char *cache, Error *error);          /* A new, empty folder to fill. */

/* Whether the entry is there. If so, it counts as used now. One that has lost `file`, as to a cleaner of temporary
 * files, is evicted. */
bool cache_use_entry(const char *cache, const char *entry, const char *file);

/* Makes `draft` the entry, unless another process was first, and then brings the cache within its bounds. */
bool cache_commit_entry(const char *cache, const char *draft, const char *entry, Error *error);
void cache_evict(const char *cache, const char *entry);
void cache_remove_draft(const char *draft);
