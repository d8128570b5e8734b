#include "base/cache.h"

#include "base/vector.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const CacheBounds program_bounds = {.entries = 256, .bytes = 256 << 20};

/* Whoever else can write to the cache can run code as this user. */
static bool make_private_folder(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 && ((mkdir(path, 0700) != 0 && errno != EEXIST) || lstat(path, &status) != 0))
        return false;
    return S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)) &&
           access(path, W_OK) == 0;
}

/* PARENT/NAME/PART, or NULL if it cannot be had. */
static char *open_in(const char *parent, const char *name, const char *part)
{
    char *own = text_printf("%s/%s", parent, name), *folder = text_printf("%s/%s", own, part);
    mkdir(parent, 0700);
    if (!make_private_folder(own) || !make_private_folder(folder)) {
        free(folder);
        folder = NULL;
    }
    free(own);
    return folder;
}

/* The XDG Base Directory Specification has a relative path ignored. */
static const char *path_variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

static char *open_in_home(const char *part)
{
    const char *chosen = path_variable("XDG_CACHE_HOME"), *home = path_variable("HOME");
    if (chosen || !home)
        return chosen ? open_in(chosen, "vitro", part) : NULL;
    char *parent = text_printf("%s/.cache", home), *cache = open_in(parent, "vitro", part);
    free(parent);
    return cache;
}

char *cache_open_part(const char *part)
{
    char *cache = open_in_home(part);
    if (cache)
        return cache;
    const char *temporary = path_variable("TMPDIR");
    char *name = text_printf("vitro-%u", geteuid());
    cache = open_in(temporary ? temporary : P_tmpdir, name, part);
    free(name);
    return cache;
}

char *cache_open(Error *error)
{
    char *cache = cache_open_part("programs");
    if (!cache)
        error_set(error, ERROR_FILE_LOAD,
                  "there is no private folder to compile in; set XDG_CACHE_HOME to a folder that you can write to");
    return cache;
}

char *cache_entry_for(const char *cache, const Text *description)
{
    XXH128_hash_t key = XXH3_128bits(description->bytes, description->length);
    return text_printf("%s/%016" PRIx64 "%016" PRIx64, cache, key.high64, key.low64);
}

char *cache_begin_entry(const char *cache, Error *error)
{
    char *draft = text_printf("%s/draft-XXXXXX", cache);
    if (mkdtemp(draft))
        return draft;
    error_set(error, ERROR_FILE_LOAD, "cannot write in '%s': %m", cache);
    free(draft);
    return NULL;
}

static FTS *walk(const char *path)
{
    return fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
}

void cache_remove_draft(const char *draft)
{
    FTS *files = walk(draft);
    if (!files)
        return;
    for (const FTSENT *file; (file = fts_read(files));)
        if (file->fts_info != FTS_D)
            remove(file->fts_path);
    fts_close(files);
}

typedef struct {
    char *path;
    struct timespec used;
    off_t size;
} Entry;

typedef VECTOR(Entry) Entries;

/* Drafts count too, so that those of interrupted compilations go in their turn. */
static void list_entries(const char *cache, Entries *entries)
{
    FTS *files = walk(cache);
    if (!files)
        return;
    for (const FTSENT *file; (file = fts_read(files));) {
        if (file->fts_level == 1 && (file->fts_info == FTS_D || file->fts_info == FTS_F))
            VECTOR_PUSH(entries, (Entry){text_printf("%s", file->fts_path), file->fts_statp->st_mtim, 0});
        if (file->fts_level >= 1 && file->fts_info == FTS_F && entries->count > 0)
            entries->items[entries->count - 1].size += file->fts_statp->st_size;
    }
    fts_close(files);
}

static int compare_newest_first(const void *left, const void *right)
{
    struct timespec first = ((const Entry *)left)->used, second = ((const Entry *)right)->used;
    if (first.tv_sec != second.tv_sec)
        return first.tv_sec > second.tv_sec ? -1 : 1;
    return (int)(second.tv_nsec - first.tv_nsec);
}

void cache_evict(const char *cache, const char *entry)
{
    if (unlink(entry) == 0)
        return;
    Error ignored = {0};
    char *draft = cache_begin_entry(cache, &ignored);
    if (draft) {
        rename(entry, draft);
        cache_remove_draft(draft);
    }
    free(draft);
    error_clear(&ignored);
}

bool cache_use_entry(const char *cache, const char *entry, const char *file)
{
    if (utimensat(AT_FDCWD, entry, NULL, 0) != 0)
        return false;
    if (access(file, R_OK) == 0)
        return true;
    cache_evict(cache, entry);
    return false;
}

void cache_trim(const char *cache, const char *kept, CacheBounds bounds)
{
    Entries entries = {0};
    list_entries(cache, &entries);
    if (entries.count > 0)
        qsort(entries.items, entries.count, sizeof(Entry), compare_newest_first);
    off_t size = 0;
    for (size_t i = 0; i < entries.count; i++) {
        size += entries.items[i].size;
        if ((i >= bounds.entries || (size_t)size > bounds.bytes) && strcmp(entries.items[i].path, kept) != 0)
            cache_evict(cache, entries.items[i].path);
        free(entries.items[i].path);
    }
    VECTOR_FREE(&entries);
}

bool cache_commit_entry(const char *cache, const char *draft, const char *entry, Error *error)
{
    if (rename(draft, entry) != 0 && errno != ENOTEMPTY && errno != EEXIST)
        return error_set(error, ERROR_FILE_LOAD, "cannot make '%s': %m", entry);
    cache_trim(cache, entry, program_bounds);
    return true;
}
