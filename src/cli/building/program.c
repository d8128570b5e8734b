#include "cli/building/program.h"

#include "base/cache.h"
#include "base/file.h"
#include "cli/building/csc.h"
#include "cli/building/directives.h"
#include "cli/building/project.h"
#include "host/application.h"

#include <stdlib.h>
#include <string.h>
#include <unistr.h>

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
    char *entry = cache_entry_for(build->cache, &inputs);
    free(inputs.bytes);
    return entry;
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
    if (!dotnet_find_sdk(&build->compilation.sdk, error) || !(build->cache = cache_open(error)))
        return false;
    build->entry = entry_path(build);
    build->assembly = text_printf("%s/%s.dll", build->entry, build->compilation.name);
    return cache_use_entry(build->cache, build->entry, build->assembly) || compile_entry(build, error);
}

static char *compile_source(Build *build, Error *error)
{
    const char *source = build->compilation.source;
    if (!check_source_path(source, error) || !file_read(source, &build->contents, error))
        return NULL;
    if (directives_change_build(&build->contents))
        return project_assembly(source, error);
    return ensure_entry(build, error) ? text_printf("%s", build->assembly) : NULL;
}

static char *build_source(const char *program, bool may_be_library, Error *error)
{
    char *source = file_resolve(program, error);
    if (!source)
        return NULL;
    char *name = assembly_name(source);
    Build build = {.compilation = {.source = source, .name = name, .may_be_library = may_be_library}};
    char *assembly = compile_source(&build, error);
    free(build.assembly);
    free(build.entry);
    free(build.cache);
    free(build.contents.bytes);
    free(name);
    free(source);
    return assembly;
}

static char *build_project(const char *program, Error *error)
{
    char *project = project_find(program, error);
    char *assembly = project ? project_assembly(project, error) : NULL;
    free(project);
    return assembly;
}

static char *find_assembly(const char *program, bool may_be_library, Error *error)
{
    if (project_is_named(program))
        return build_project(program, error);
    bool is_source = strcasecmp(path_extension(program), ".cs") == 0;
    return is_source ? build_source(program, may_be_library, error) : text_printf("%s", program);
}

char *program_assembly(const char *program, Error *error)
{
    return find_assembly(program, false, error);
}

Assembly *program_load(const char *program, Error *error)
{
    char *path = find_assembly(program, true, error);
    Assembly *assembly = path ? application_load(path, error) : NULL;
    free(path);
    return assembly;
}
