#include "cli/building/msbuild.h"

#include "base/check.h"
#include "base/file.h"
#include "cli/building/child.h"
#include "cli/building/csc.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define HOOK_NAME "vitro-hook.targets"

/* Every project of the build imports this. It has a source file built as csc.c builds one, and logs what vitro needs
 * to know. An item with a Link lies outside its project's folder. */
static const char hook[] =
    "<Project>\n"
    "  <PropertyGroup Condition=\"'$(FileBasedProgram)' == 'true'\">\n"
    "    <AllowUnsafeBlocks>true</AllowUnsafeBlocks>\n"
    "    <DefineConstants>$(DefineConstants);DEBUG</DefineConstants>\n"
    "  </PropertyGroup>\n"
    "  <Target Name=\"VitroReport\" AfterTargets=\"Build\" Condition=\"'$(TargetPath)' != ''\">\n"
    "    <ItemGroup>\n"
    "      <VitroSource Include=\"@(Compile);@(EmbeddedResource);@(AdditionalFiles);@(Content)\" />\n"
    "      <VitroSource Include=\"@(None->HasMetadata('CopyToOutputDirectory'))\" />\n"
    "      <VitroSource Include=\"$([MSBuild]::Escape($(MSBuildProjectFullPath)))\" />\n"
    "      <VitroSource Remove=\"@(FileWrites);$(IntermediateOutputPath)**\" />\n"
    "      <VitroFile Include=\"@(VitroSource->HasMetadata('Link')->'%(RootDir)%(Directory)')\" />\n"
    "      <VitroFile Include=\"@(ReferencePath->WithoutMetadataValue('ExternallyResolved', 'true'))\" />\n"
    "      <VitroFile Include=\"@(UpToDateCheckInput);@(EditorConfigFiles);@(FileWrites);$(TargetPath)\" />\n"
    "      <VitroFile Include=\"$(MSBuildProjectDirectory)/\" Condition=\"'$(FileBasedProgram)' != 'true'\" />\n"
    "    </ItemGroup>\n"
    "    <Message Importance=\"low\" Text=\"@(VitroSource->'vitro-source %(FullPath)', '%0A')\" />\n"
    "    <Message Importance=\"low\" Text=\"@(VitroFile->'vitro-file %(FullPath)', '%0A')\" />\n"
    "    <Message Importance=\"low\" Condition=\"'$(TargetFrameworkIdentifier)' != '.NETFramework'\"\n"
    "             Text=\"vitro-project $(MSBuildProjectFullPath)%0Avitro-target $(TargetFrameworkVersion) "
    "$(TargetPath)\" />\n"
    "  </Target>\n"
    "</Project>\n";

/* A file-based program is otherwise prepared for native compilation, which fetches a compiler and trims features. */
static const char *const options[] = {"-v:detailed", "-p:PublishAot=false"};

static const char *configuration(void)
{
    return builds_for_debugging ? "-c:Debug" : "-c:Release";
}

/* Only the log tells which files a project imports, and it must be plain and in English for that. */
static const char *const variables[] = {"MSBUILDLOGIMPORTS=1", "MSBUILDTERMINALLOGGER=off", "DOTNET_CLI_UI_LANGUAGE=en",
                                        "MSBUILDDISABLENODEREUSE=1"};

void msbuild_describe(const Sdk *sdk, const char *project, Text *description)
{
    text_format(description, "%s\n%s\n%s\n%s", sdk->compiler, project, configuration(), hook);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        text_format(description, "%s\n", options[i]);
}

/* Reading the log */

typedef struct {
    const char *project;
    BuildResult *result;
    struct timespec start; /* Of the build. */
    bool is_about_project; /* The next target is the project's own, not that of one it refers to. */
    unsigned long merit;   /* Of the result's target framework. */
} LogReader;

/* What follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* The SDK makes up a project for a source file, in the same folder. */
static bool is_project(const char *project, const char *logged)
{
    if (strcasecmp(path_extension(project), ".cs") != 0)
        return strcmp(project, logged) == 0;
    return strncmp(project, logged, (size_t)(path_extension(project) - project)) == 0 && access(logged, F_OK) != 0;
}

/* vMAJOR.MINOR PATH. Of several target frameworks, the newest that vitro runs is chosen. */
static void read_target(LogReader *reader, const char *text)
{
    unsigned long major = strtoul(text + 1, NULL, 10), merit = 1 + (major > DOTNET_MAJOR ? 0 : major);
    const char *path = strchr(text, '/');
    if (!reader->is_about_project || !path || merit <= reader->merit)
        return;
    free(reader->result->assembly);
    reader->result->assembly = text_printf("%s", path);
    reader->merit = merit;
}

static void read_source(LogReader *reader, const char *path)
{
    struct stat status;
    struct timespec start = reader->start;
    if (stat(path, &status) == 0 && (status.st_mtim.tv_sec != start.tv_sec ? status.st_mtim.tv_sec > start.tv_sec
                                                                           : status.st_mtim.tv_nsec > start.tv_nsec))
        reader->result->was_overtaken = true;
    VECTOR_PUSH(&reader->result->files, text_printf("%s", path));
}

/* Cuts off the next line, less its indentation and the "3:2>" that says which project wrote it. */
static char *next_line(char **rest)
{
    char *line = strsep(rest, "\n");
    if (!line)
        return NULL;
    line += strspn(line, " ");
    char *mark = line + strspn(line, "0123456789:");
    return *mark == '>' ? mark + 1 : line;
}

static void read_line(LogReader *reader, const char *line)
{
    const char *text, *end;
    if ((text = after(line, "vitro-source ")))
        read_source(reader, text);
    else if ((text = after(line, "vitro-file ")))
        VECTOR_PUSH(&reader->result->files, text_printf("%s", text));
    else if ((text = after(line, "Importing project \"")) && !strstr(text, HOOK_NAME) &&
             (end = strstr(text, "\" into project")))
        VECTOR_PUSH(&reader->result->files, text_printf("%.*s", (int)(end - text), text));
    else if ((text = after(line, "vitro-project ")))
        reader->is_about_project = is_project(reader->project, text);
    else if ((text = after(line, "vitro-target ")))
        read_target(reader, text);
}

static bool read_log(LogReader *reader, char *log, Error *error)
{
    for (const char *line; (line = next_line(&log));)
        read_line(reader, line);
    return reader->result->assembly ||
           error_set(error, ERROR_NOT_SUPPORTED,
                     "building '%s' gave no assembly for .NET; build it with 'dotnet build' and run the .dll",
                     reader->project);
}

/* The log has each error twice. One with none says why the build did not begin, or ends with why it broke off. */
static void show_errors(char *log)
{
    if (!strstr(log, ": error ")) {
        const char *end_before_last = strstr(log, "Build started") ? memrchr(log, '\n', strlen(log) - 1) : NULL;
        fputs(end_before_last ? end_before_last + 1 : log, stderr);
        return;
    }
    Paths errors = {0};
    for (const char *line; (line = next_line(&log));)
        if (strstr(line, ": error "))
            paths_add_new(&errors, text_printf("%s", line));
    VECTOR_EACH (line, &errors)
        fprintf(stderr, "%s\n", *line);
    paths_free(&errors);
}

/* Building */

/* MSBuild compiles again whatever is older than a file that it imports. */
static bool write_hook(const char *path, Error *error)
{
    bool succeeded = file_write(path, hook, error);
    utimensat(AT_FDCWD, path, (struct timespec[2]){0}, 0);
    return succeeded;
}

/* NAME=VALUE, with MSBuild's special characters escaped. */
static char *make_property(const char *name, const char *value)
{
    Text setting = {0};
    text_format(&setting, "%s=", name);
    for (; *value; value++)
        text_format(&setting, strchr("%$@';?*", *value) ? "%%%02X" : "%c", *value);
    return text_take(&setting);
}

/* The project's folder is the current one, since that is where dotnet looks for global.json. */
static bool run_build(const Sdk *sdk, const char *project, const char *scratch, Text *log, Error *error)
{
    char *directory = path_directory(project), *hook_path = text_printf("%s/" HOOK_NAME, scratch);
    Child child = {.directory = directory};
    VECTOR_PUSH(&child.arguments, text_printf("%s", sdk->dotnet));
    VECTOR_PUSH(&child.arguments, text_printf("build"));
    VECTOR_PUSH(&child.arguments, text_printf("./%s", basename(project)));
    VECTOR_PUSH(&child.arguments, text_printf("%s", configuration()));
    for (size_t i = 0; i < COUNT_OF(options); i++)
        VECTOR_PUSH(&child.arguments, text_printf("%s", options[i]));
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        VECTOR_PUSH(&child.variables, text_printf("%s", variables[i]));
    VECTOR_PUSH(&child.variables, make_property("CustomAfterDirectoryBuildTargets", hook_path));
    bool succeeded = write_hook(hook_path, error) && child_run(&child, scratch, project, log, error);
    child_free(&child);
    free(hook_path);
    free(directory);
    return succeeded;
}

bool msbuild_run(const Sdk *sdk, const char *project, const char *scratch, BuildResult *result, Error *error)
{
    LogReader reader = {.project = project, .result = result};
    clock_gettime(CLOCK_REALTIME, &reader.start);
    Text log = {0};
    if (run_build(sdk, project, scratch, &log, error))
        read_log(&reader, log.bytes, error);
    else if (log.bytes)
        show_errors(log.bytes);
    free(log.bytes);
    return !error_is_set(error);
}
