/* An entry is a file: the contents, then their checksum, which is seeded by the key. The files are spread over several
 * folders, each bounded on its own, so that a write looks at few of them. */
#include "codegen/store.h"

#include "base/cache.h"
#include "base/check.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/settings.h"

#include <cpuid.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <llvm/Config/llvm-config.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FOLDER_COUNT = 64 };

static const CacheBounds folder_bounds = {.entries = 256, .bytes = 2 << 20};

static char *root; /* NULL if there is no cache. */
static Text circumstances;

static bool holds_runtime(const struct dl_phdr_info *program)
{
    for (int index = 0; index < program->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[index];
        if (segment->p_type == PT_LOAD && (uintptr_t)&root - program->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

/* The linker's build id, a hash of the whole executable or library, is one of its notes. */
static int describe_build(struct dl_phdr_info *program, size_t size, void *is_found)
{
    (void)size;
    if (!holds_runtime(program))
        return 0;
    for (int index = 0; index < program->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[index];
        const char *note = (const char *)(program->dlpi_addr + segment->p_vaddr), *end = note + segment->p_memsz;
        while (segment->p_type == PT_NOTE && note < end) {
            const ElfW(Nhdr) *header = (const ElfW(Nhdr) *)note;
            const char *contents = note + align_up(sizeof *header + header->n_namesz, segment->p_align);
            if (header->n_type == NT_GNU_BUILD_ID) {
                text_append_bytes(&circumstances, contents, header->n_descsz);
                *(bool *)is_found = true;
            }
            note = contents + align_up(header->n_descsz, segment->p_align);
        }
    }
    return 1;
}

/* The leaves of CPUID that give the model, the instruction sets and the registers that the system saves. */
static void describe_processor(void)
{
    static const uint32_t leaves[][2] = {{0, 0},    {1, 0},    {7, 0},    {7, 1},          {0xD, 0},       {0xD, 1},
                                         {0x14, 0}, {0x19, 0}, {0x24, 0}, {0x80000001, 0}, {0x80000008, 0}};
    for (size_t index = 0; index < COUNT_OF(leaves); index++) {
        uint32_t a = 0, b = 0, c = 0, d = 0;
        __get_cpuid_count(leaves[index][0], leaves[index][1], &a, &b, &c, &d);
        if (leaves[index][0] == 1)
            b = 0; /* It tells which core was asked. */
        text_append_bytes(&circumstances, (const char *)(uint32_t[]){a, b, c, d}, 4 * sizeof(uint32_t));
    }
}

static void open_root(void)
{
    describe_processor();
    text_append(&circumstances, LLVM_VERSION_STRING);
    bool has_build_id = false;
    dl_iterate_phdr(describe_build, &has_build_id);
    root = has_build_id ? cache_open_part("code") : NULL;
}

static bool is_open(void)
{
    static pthread_once_t opened = PTHREAD_ONCE_INIT;
    if (settings.uses_code_cache)
        pthread_once(&opened, open_root);
    return root != NULL;
}

static XXH128_hash_t key_of(const Text *description)
{
    XXH128_hash_t parts[] = {XXH3_128bits(circumstances.bytes, circumstances.length),
                             XXH3_128bits(description->bytes, description->length)};
    return XXH3_128bits(parts, sizeof parts);
}

static char *path_of(XXH128_hash_t key)
{
    return text_printf("%s/%02" PRIu64 "/%016" PRIx64 "%016" PRIx64, root, key.high64 % FOLDER_COUNT, key.high64,
                       key.low64);
}

static uint64_t checksum_of(XXH128_hash_t key, const Text *contents)
{
    return XXH3_64bits_withSeed(contents->bytes, contents->length, key.low64);
}

static bool take_checksum(XXH128_hash_t key, Text *contents)
{
    uint64_t checksum;
    if (contents->length < sizeof checksum)
        return false;
    contents->length -= sizeof checksum;
    memcpy(&checksum, contents->bytes + contents->length, sizeof checksum);
    return checksum == checksum_of(key, contents);
}

bool store_read(const Text *description, Text *contents)
{
    if (!is_open())
        return false;
    XXH128_hash_t key = key_of(description);
    char *path = path_of(key);
    Error ignored = {0};
    bool is_found = file_read(path, contents, &ignored) && take_checksum(key, contents);
    if (is_found)
        utimensat(AT_FDCWD, path, NULL, 0);
    else
        free(text_take(contents));
    error_clear(&ignored);
    free(path);
    return is_found;
}

static bool write_draft(char *draft, const Text *contents, uint64_t checksum)
{
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_whole = write(file, contents->bytes, contents->length) == (ssize_t)contents->length &&
                    write(file, &checksum, sizeof checksum) == sizeof checksum;
    return close(file) == 0 && is_whole;
}

void store_write(const Text *description, const Text *contents)
{
    if (!is_open())
        return;
    XXH128_hash_t key = key_of(description);
    char *path = path_of(key), *folder = path_directory(path), *draft = text_printf("%s/draft-XXXXXX", folder);
    mkdir(folder, 0700);
    if (write_draft(draft, contents, checksum_of(key, contents)) && rename(draft, path) == 0)
        cache_trim(folder, path, folder_bounds);
    else
        unlink(draft);
    free(draft);
    free(folder);
    free(path);
}
