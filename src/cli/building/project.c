/* The cache holds a record of each project's last build: its files, their fingerprint and its assembly. */
#include "cli/building/project.h"

#include "base/cache.h"
#include "base/check.h"
#include "base/file.h"
#include "cli/building/directives.h"
#include "cli/building/fingerprint.h"
#include "cli/building/msbuild.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Finding the project */

static bool is_project_file(const char *path)
{
    const char *extension = path_extension(path);
    return !strcasecmp(extension, ".csproj") || !strcasecmp(extension, ".fsproj") || !strcasecmp(extension, ".vbproj");
}

static bool is_solution(const char *path)
{
    return !strcasecmp(path_extension(path), ".sln") || !strcasecmp(path_extension(path), ".slnx");
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool project_is_named(const char *program)
{
    return is_project_file(program) || is_solution(program) || is_folder(program);
}

static int names_project(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && is_project_file(entry->d_name);
}

static int names_solution(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && is_solution(entry->d_name);
}

static Paths list_folder(const char *folder, int (*is_wanted)(const struct dirent *), Error *error)
{
    Paths paths = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_wanted, alphasort);
    if (count < 0)
        error_set(error, ERROR_FILE_LOAD, "cannot read '%s': %m", folder);
    for (int i = 0; i < count; i++) {
        VECTOR_PUSH(&paths, text_printf("%s/%s", folder, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return paths;
}

/* Both formats of solution put each project's path in quotes. */
static void refuse_solution(const char *solution, Error *error)
{
    enum { MOST_NAMED = 8 };
    Text contents = {0}, projects = {0};
    int count = 0;
    file_read(solution, &contents, error);
    for (char *rest = contents.bytes, *piece; (piece = strsep(&rest, "\""));) {
        for (char *separator = piece; (separator = strchr(separator, '\\'));)
            *separator = '/';
        if (is_project_file(piece) && count++ <= MOST_NAMED)
            text_format(&projects, "%s %s", count > 1 ? "," : ":", count > MOST_NAMED ? "..." : piece);
    }
    error_set(error, ERROR_ARGUMENT, "'%s' is a solution; name one of its projects%s", solution,
              count ? projects.bytes : "");
    free(contents.bytes);
    free(projects.bytes);
}

static char *find_in_folder(const char *folder, Error *error)
{
    Paths projects = list_folder(folder, names_project, error), solutions = list_folder(folder, names_solution, error);
    char *project = projects.count == 1 ? file_resolve(projects.items[0], error) : NULL;
    if (projects.count > 1)
        error_set(error, ERROR_ARGUMENT, "the folder '%s' has several projects, such as %s and %s; name one", folder,
                  basename(projects.items[0]), basename(projects.items[1]));
    else if (!projects.count && solutions.count)
        refuse_solution(solutions.items[0], error);
    else if (!projects.count)
        error_set(error, ERROR_FILE_NOT_FOUND,
                  "the folder '%s' has no project file; name a project, its folder, a .cs file or a .dll", folder);
    paths_free(&projects);
    paths_free(&solutions);
    return project;
}

char *project_find(const char *program, Error *error)
{
    if (is_folder(program))
        return find_in_folder(program, error);
    if (!is_solution(program))
        return file_resolve(program, error);
    refuse_solution(program, error);
    return NULL;
}

/* The record. Its lines are the fingerprint, the assembly, and then the files. */

typedef struct {
    const char *project;
    Sdk sdk;
    char *cache, *entry, *record;
} Build;

static char *recall(const Build *build)
{
    Text record = {0};
    Error ignored = {0};
    if (!cache_use_entry(build->cache, build->entry, build->record) || !file_read(build->record, &record, &ignored)) {
        error_clear(&ignored);
        return NULL;
    }
    char *rest = record.bytes;
    uint64_t fingerprint = strtoull(strsep(&rest, "\n"), NULL, 16);
    const char *assembly = strsep(&rest, "\n");
    Paths files = {0};
    while (rest && *rest)
        VECTOR_PUSH(&files, strsep(&rest, "\n"));
    char *result =
        assembly && fingerprint && fingerprint == fingerprint_of(&files) ? text_printf("%s", assembly) : NULL;
    VECTOR_FREE(&files);
    free(record.bytes);
    return result;
}

/* The build would take these from any folder above a project, if they were there. */
static void add_settings_files(const char *inside, Paths *files)
{
    static const char *const names[] = {
        "Directory.Build.props", "Directory.Build.targets",
        "Directory.Build.rsp",   "Directory.Packages.props",
        "global.json",           "nuget.config",
        "NuGet.config",          "NuGet.Config",
    };
    for (const char *slash = inside; (slash = strchr(slash, '/')); slash++)
        for (size_t i = 0; i < COUNT_OF(names); i++)
            VECTOR_PUSH(files, text_printf("%.*s/%s", (int)(slash - inside), inside, names[i]));
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Sorts them, and drops repeats. */
static Paths files_to_watch(const Build *build, Paths *files)
{
    VECTOR_PUSH(files, text_printf("%s", build->project));
    if (!is_project_file(build->project))
        directives_add_searched_folders(build->project, files);
    for (size_t i = files->count; i-- > 0;)
        if (is_project_file(files->items[i]) || strcmp(files->items[i], build->project) == 0)
            add_settings_files(files->items[i], files);
    qsort(files->items, files->count, sizeof(char *), compare_paths);
    Paths watched = {0};
    VECTOR_EACH (file, files)
        if (file == files->items || strcmp(file[-1], *file) != 0)
            VECTOR_PUSH(&watched, *file);
    return watched;
}

static bool remember(const Build *build, BuildResult *result, Error *error)
{
    char *draft = cache_begin_entry(build->cache, error);
    if (!draft)
        return false;
    Paths watched = files_to_watch(build, &result->files);
    char *list = paths_join(&watched, "\n"), *path = text_printf("%s/%s", draft, basename(build->record));
    char *record = text_printf("%" PRIx64 "\n%s\n%s", fingerprint_of(&watched), result->assembly, list);
    cache_evict(build->cache, build->entry);
    bool succeeded = file_write(path, record, error) && cache_commit_entry(build->cache, draft, build->entry, error);
    cache_remove_draft(draft);
    VECTOR_FREE(&watched);
    free(record);
    free(path);
    free(list);
    free(draft);
    return succeeded;
}

/* Building */

static void show_progress(const char *text)
{
    if (isatty(STDERR_FILENO))
        fputs(text, stderr);
}

static char *rebuild(const Build *build, Error *error)
{
    char *scratch = cache_begin_entry(build->cache, error);
    if (!scratch)
        return NULL;
    BuildResult result = {0};
    show_progress("Building...\r");
    bool succeeded = msbuild_run(&build->sdk, build->project, scratch, &result, error) &&
                     (result.was_overtaken || remember(build, &result, error));
    show_progress("\033[K");
    char *assembly = succeeded ? text_printf("%s", result.assembly) : NULL;
    cache_remove_draft(scratch);
    paths_free(&result.files);
    free(result.assembly);
    free(scratch);
    return assembly;
}

/* Two builds of a project at once would write the same files, so runs take turns. The lock is on its folder, since
 * .NET refuses to read a locked file. */
static char *ensure_built(const Build *build, Error *error)
{
    char *folder = path_directory(build->project);
    int lock = open(folder, O_DIRECTORY | O_CLOEXEC);
    free(folder);
    flock(lock, LOCK_EX);
    char *assembly = recall(build);
    if (!assembly)
        assembly = rebuild(build, error);
    close(lock);
    return assembly;
}

char *project_assembly(const char *project, Error *error)
{
    Build build = {.project = project};
    if (!dotnet_find_sdk(&build.sdk, error) || !(build.cache = cache_open(error)))
        return NULL;
    Text description = {0};
    msbuild_describe(&build.sdk, project, &description);
    build.entry = cache_entry_for(build.cache, &description);
    build.record = text_printf("%s/record", build.entry);
    char *assembly = ensure_built(&build, error);
    free(description.bytes);
    free(build.record);
    free(build.entry);
    free(build.cache);
    return assembly;
}
