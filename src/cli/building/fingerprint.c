#include "cli/building/fingerprint.h"

#include "base/check.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_NAMES = 100000 };

static uint64_t hash_file(const char *path, uint64_t hash)
{
    struct stat status = {0};
    stat(path, &status);
    int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec, (int64_t)status.st_ino};
    return XXH3_64bits_withSeed(facts, sizeof(facts), hash);
}

/* What the SDK's own patterns leave out. */
static bool is_ignored(const FTSENT *folder)
{
    const char *name = folder->fts_name;
    return (folder->fts_level > 0 && name[0] == '.') || strcmp(name, "node_modules") == 0 ||
           (folder->fts_level == 1 && (strcmp(name, "bin") == 0 || strcmp(name, "obj") == 0));
}

/* A sum does not depend on the order of a listing. */
static uint64_t hash_names(const char *path, size_t *count)
{
    FTS *files = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!files)
        return 0;
    uint64_t sum = 0;
    for (FTSENT *file; *count < MOST_NAMES && (file = fts_read(files)); ++*count) {
        if (file->fts_info == FTS_D && is_ignored(file))
            fts_set(files, file, FTS_SKIP);
        else if (file->fts_info == FTS_F)
            sum += XXH3_64bits(file->fts_path, file->fts_pathlen);
    }
    fts_close(files);
    return sum;
}

uint64_t fingerprint_of(const Paths *paths)
{
    uint64_t hash = 0;
    size_t name_count = 0;
    VECTOR_EACH (path, paths)
        hash = *basename(*path) ? hash_file(*path, hash) : hash + hash_names(*path, &name_count);
    return name_count < MOST_NAMES ? hash : 0;
}
