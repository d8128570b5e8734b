#include "host/catalog.h"

#include "base/check.h"
#include "base/file.h"
#include "base/table.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    char *path;
} Entry;

/* A simple name, in which case does not count. */
typedef struct {
    const char *start;
    size_t length;
} Name;

static Table entries;
static Paths resource_roots;

static Name name_of_file(const char *path)
{
    const char *file = basename(path);
    return (Name){file, (size_t)(path_extension(file) - file)};
}

static uint32_t hash_name(Name name)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < name.length; i++)
        hash = hash_mix(hash, (uint64_t)tolower((unsigned char)name.start[i]));
    return hash;
}

static bool entry_matches(const void *item, const void *key)
{
    Name own = name_of_file(((const Entry *)item)->path), wanted = *(const Name *)key;
    return own.length == wanted.length && strncasecmp(own.start, wanted.start, own.length) == 0;
}

/* As one number that orders versions; 0 for a file that is no assembly. */
static uint64_t version_of_file(const char *path)
{
    Error ignored = {0};
    Image *image = image_open(path, &ignored);
    error_clear(&ignored);
    if (!image)
        return 0;
    AssemblyIdentity identity = identity_of_image(image);
    uint64_t version = 0;
    for (size_t i = 0; i < COUNT_OF(identity.version); i++)
        version = version << 16 | identity.version[i];
    image_close(image);
    return version;
}

static void add(char *path)
{
    Name name = name_of_file(path);
    uint32_t hash = hash_name(name);
    Entry *known = table_find(&entries, hash, entry_matches, &name);
    if (!known) {
        table_insert(&entries, hash, memory_duplicate(&(Entry){path}, sizeof(Entry)));
    } else if (version_of_file(path) > version_of_file(known->path)) {
        free(known->path);
        known->path = path;
    } else {
        free(path);
    }
}

void catalog_add(Paths *assemblies)
{
    VECTOR_EACH (path, assemblies)
        add(*path);
    VECTOR_FREE(assemblies);
}

void catalog_add_resource_root(const char *folder)
{
    paths_add_new(&resource_roots, text_printf("%s", folder));
}

static char *locate_satellite(const AssemblyIdentity *wanted)
{
    if (strchr(wanted->name, '/') || strchr(wanted->culture, '/'))
        return NULL;
    VECTOR_EACH (root, &resource_roots) {
        char *path = text_printf("%s%s/%s.dll", *root, wanted->culture, wanted->name);
        if (access(path, F_OK) == 0)
            return path;
        free(path);
    }
    return NULL;
}

char *catalog_locate(const AssemblyIdentity *wanted)
{
    if (*wanted->culture)
        return locate_satellite(wanted);
    Name name = {wanted->name, strlen(wanted->name)};
    const Entry *entry = table_find(&entries, hash_name(name), entry_matches, &name);
    return entry ? text_printf("%s", entry->path) : NULL;
}

char *catalog_list(void)
{
    Text list = {0};
    for (size_t i = 0; i < entries.capacity; i++) {
        const Entry *entry = entries.slots[i].item;
        if (!entry)
            continue;
        text_append(&list, list.length ? ":" : "");
        text_append(&list, entry->path);
    }
    return text_take(&list);
}
