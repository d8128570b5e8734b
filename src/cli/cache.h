/* cli/cache.h: the user's private cache of compiled sources and records of builds. An entry is a folder, named by its
 * key.
 *
 * C1  An entry appears and disappears by a rename, so it is whole whenever it is there. Processes share no lock.
 * C2  Only entries that have gone unused the longest are evicted, so a running program keeps its files. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* The caller frees the paths that these return. */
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
