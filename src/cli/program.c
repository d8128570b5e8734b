#include "cli/program.h"

#include "base/check.h"
#include "base/file.h"
#include "cli/cache.h"
#include "cli/csc.h"
#include "cli/directives.h"
#include "host/application.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistr.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    Compilation compilation;
    Text contents;
    char *cache, *entry, *assembly;
} Build;

/* The file's name, with '_' for what the compiler refuses in an assembly's. */
static char *assembly_name(const char *source)
{
    const char *file = basename(source);
    int length = (int)(path_extension(file) - file);
    char *name = length ? text_printf("%.*s", length, file) : text_printf("_");
    for (char *next = name; *next; next++)
        if (strchr(":\\", *next) || (next == name && strchr(" \t\r\n", *next)))
            *next = '_';
    return name;
}

static bool check_source_path(const char *source, Error *error)
{
    if (u8_check((const uint8_t *)source, strlen(source)))
        return error_set(error, ERROR_ARGUMENT, "the C# compiler cannot open '%s', as the path is not UTF-8; rename it",
                         source);
    if (strpbrk(basename(source), "*?"))
        return error_set(error, ERROR_ARGUMENT, "the C# compiler would take the name of '%s' for a pattern; rename it",
                         source);
    return true;
}

static char *entry_path(const Build *build)
{
    Text inputs = {0};
    csc_describe(&build->compilation, &inputs);
    text_append_bytes(&inputs, build->contents.bytes, build->contents.length);
    XXH128_hash_t key = XXH3_128bits(inputs.bytes, inputs.length);
    free(inputs.bytes);
    return text_printf("%s/%016" PRIx64 "%016" PRIx64, build->cache, key.high64, key.low64);
}

/* The compiler reads the file for itself, so an edit meanwhile would be cached under the old text's key. */
static bool check_unchanged(const Build *build, Error *error)
{
    const char *source = build->compilation.source;
    Text now = {0};
    if (!file_read(source, &now, error))
        return false;
    bool is_same = now.length == build->contents.length && memcmp(now.bytes, build->contents.bytes, now.length) == 0;
    free(now.bytes);
    return is_same || error_set(error, ERROR_FILE_LOAD, "'%s' changed while it was compiled; try again", source);
}

static bool compile_entry(const Build *build, Error *error)
{
    const char *source = build->compilation.source;
    if (!check_source_path(source, error) || !directives_check(source, &build->contents, error))
        return false;
    char *draft = cache_begin_entry(build->cache, error);
    if (!draft)
        return false;
    bool succeeded = csc_compile(&build->compilation, draft, error) && check_unchanged(build, error) &&
                     cache_commit_entry(build->cache, draft, build->entry, error);
    cache_remove_draft(draft);
    free(draft);
    return succeeded;
}

static bool ensure_entry(Build *build, Error *error)
{
    if (!file_read(build->compilation.source, &build->contents, error) ||
        !dotnet_find_sdk(&build->compilation.sdk, error) || !(build->cache = cache_open(error)))
        return false;
    build->entry = entry_path(build);
    build->assembly = text_printf("%s/%s.dll", build->entry, build->compilation.name);
    return cache_use_entry(build->cache, build->entry, build->assembly) || compile_entry(build, error);
}

static char *build_source(const char *program, Error *error)
{
    char *source = file_resolve(program, error);
    if (!source)
        return NULL;
    char *name = assembly_name(source);
    Build build = {.compilation = {.source = source, .name = name}};
    char *assembly = ensure_entry(&build, error) ? text_printf("%s", build.assembly) : NULL;
    free(build.assembly);
    free(build.entry);
    free(build.cache);
    free(build.contents.bytes);
    free(name);
    free(source);
    return assembly;
}

static bool is_project(const char *program)
{
    static const char *const extensions[] = {".csproj", ".fsproj", ".vbproj", ".sln", ".slnx"};
    struct stat status;
    if (stat(program, &status) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (strcasecmp(path_extension(program), extensions[i]) == 0)
            return true;
    return S_ISDIR(status.st_mode);
}

char *program_assembly(const char *program, Error *error)
{
    if (is_project(program)) {
        error_set(error, ERROR_NOT_SUPPORTED,
                  "'%s' is a project or a folder, which vitro does not build yet; build it with 'dotnet build' and run "
                  "the .dll",
                  program);
        return NULL;
    }
    bool is_source = strcasecmp(path_extension(program), ".cs") == 0;
    return is_source ? build_source(program, error) : text_printf("%s", program);
}

Assembly *program_load(const char *program, Error *error)
{
    char *path = program_assembly(program, error);
    Assembly *assembly = path ? application_load(path, error) : NULL;
    free(path);
    return assembly;
}
