#include "cli/building/csc.h"

#include "base/check.h"
#include "base/file.h"
#include "cli/building/child.h"

#include <dirent.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

static const char symbols[] =
    "-define:TRACE;DEBUG;NET;NET11_0;NETCOREAPP;NET5_0_OR_GREATER;NET6_0_OR_GREATER;NET7_0_OR_GREATER;"
    "NET8_0_OR_GREATER;NET9_0_OR_GREATER;NET10_0_OR_GREATER;NET11_0_OR_GREATER;"
    "NETCOREAPP1_0_OR_GREATER;NETCOREAPP1_1_OR_GREATER;"
    "NETCOREAPP2_0_OR_GREATER;NETCOREAPP2_1_OR_GREATER;NETCOREAPP2_2_OR_GREATER;NETCOREAPP3_0_OR_GREATER;"
    "NETCOREAPP3_1_OR_GREATER";

/* FileBasedProgram lets a file open with #!. Source generators still run under -skipanalyzers. */
static const char *const options[] = {
    "-nologo",
    "-noconfig",
    "-utf8output",
    "-unsafe",
    "-debug:portable",
    "-deterministic",
    "-nullable:enable",
    "-skipanalyzers",
    "-features:FileBasedProgram",
    symbols,
};

/* Compiled beside the source: what the SDK would generate for it. */
static const char prelude[] = "global using System;\n"
                              "global using System.Collections.Generic;\n"
                              "global using System.IO;\n"
                              "global using System.Linq;\n"
                              "global using System.Net.Http;\n"
                              "global using System.Net.Http.Json;\n"
                              "global using System.Threading;\n"
                              "global using System.Threading.Tasks;\n"
                              "[assembly: System.Reflection.AssemblyVersion(\"1.0.0.0\")]\n"
                              "[assembly: System.Reflection.AssemblyFileVersion(\"1.0.0.0\")]\n"
                              "[assembly: System.Reflection.AssemblyInformationalVersion(\"1.0.0\")]\n"
                              "[assembly: System.Runtime.Versioning.TargetFramework(\".NETCoreApp,Version=v11.0\")]\n";

bool builds_for_debugging;

static const char *optimization(void)
{
    return builds_for_debugging ? "-optimize-" : "-optimize+";
}

void csc_describe(const Compilation *compilation, Text *description)
{
    text_format(description, "%s\n%s\n%s\n%s", compilation->sdk.compiler, compilation->sdk.pack, compilation->source,
                prelude);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        text_format(description, "%s\n", options[i]);
    text_append(description, optimization());
}

/* The compiler unquotes each argument itself, by Windows' rules: backslashes are doubled only before a quote. The "/."
 * keeps it from taking a file in the root folder for an option. */
static void add_path(Paths *command, const char *option, const char *path)
{
    Text argument = {0};
    text_format(&argument, "%s\"%s", option, strchr(path + 1, '/') ? "" : "/.");
    for (; *path; path++)
        text_format(&argument, "%s%c", path[strspn(path, "\\")] == '"' ? "\\" : "", *path);
    text_append(&argument, "\"");
    VECTOR_PUSH(command, text_take(&argument));
}

static int is_assembly(const struct dirent *entry)
{
    return strcmp(path_extension(entry->d_name), ".dll") == 0;
}

static void add_assemblies(Paths *command, const char *option, const char *pack, const char *part)
{
    char *folder = text_printf("%s/%s", pack, part);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_assembly, alphasort);
    for (int i = 0; i < count; i++) {
        char *path = text_printf("%s/%s", folder, entries[i]->d_name);
        add_path(command, option, path);
        free(path);
        free(entries[i]);
    }
    free(entries);
    free(folder);
}

static Paths make_command(const Compilation *compilation, const char *prelude_path, const char *folder)
{
    Paths command = {0};
    VECTOR_PUSH(&command, text_printf("%s", compilation->sdk.dotnet));
    VECTOR_PUSH(&command, text_printf("%s/csc.dll", compilation->sdk.compiler));
    for (size_t i = 0; i < COUNT_OF(options); i++)
        VECTOR_PUSH(&command, text_printf("%s", options[i]));
    VECTOR_PUSH(&command, text_printf("%s", optimization()));
    add_assemblies(&command, "-reference:", compilation->sdk.pack, "ref/net11.0");
    add_assemblies(&command, "-analyzer:", compilation->sdk.pack, "analyzers/dotnet/cs");
    char *output = text_printf("%s/%s.dll", folder, compilation->name);
    add_path(&command, "-out:", output);
    free(output);
    add_path(&command, "", compilation->source);
    add_path(&command, "", prelude_path);
    return command;
}

/* For the errors that a snippet from a web page most often has. */
static void add_advice(const char *output, Error *error)
{
    static const char *const advice[][2] = {
        {"error CS1056", "a copied page may hold curly quotes or invisible characters, so type that place again"},
        {"error CS8803", "move the statements above the first class, struct or other type"},
        {"error CS5001", "it only declares things, so add statements that use them at the top of the file"},
    };
    size_t index = 0;
    while (index < COUNT_OF(advice) && !strstr(output, advice[index][0]))
        index++;
    if (index == COUNT_OF(advice))
        return;
    char *message = text_printf("%s; %s", error->message, advice[index][1]);
    free(error->message);
    error->message = message;
}

static bool run_compiler(const Compilation *compilation, const char *prelude_path, const char *folder, bool as_library,
                         Error *error)
{
    Child compiler = {.arguments = make_command(compilation, prelude_path, folder)};
    if (as_library)
        VECTOR_PUSH(&compiler.arguments, text_printf("-target:library"));
    Text output = {0};
    bool succeeded = child_run(&compiler, folder, compilation->source, &output, error);
    bool lacks_entry_point = !succeeded && output.bytes && strstr(output.bytes, "CS5001");
    if (lacks_entry_point && compilation->may_be_library && !as_library) {
        error_clear(error);
        succeeded = run_compiler(compilation, prelude_path, folder, true, error);
    } else if (!succeeded && output.bytes) {
        fputs(output.bytes, stderr);
        add_advice(output.bytes, error);
    }
    free(output.bytes);
    child_free(&compiler);
    return succeeded;
}

/* The two properties are how a file-based program learns where its source is. */
static bool write_config(const Compilation *compilation, const char *folder, Error *error)
{
    const char *source = compilation->source;
    char *directory = path_directory(source);
    json_t *config = json_pack("{s:{s:{s:s,s:s},s:{s:s,s:s}}}", "runtimeOptions", "framework", "name",
                               "Microsoft.NETCore.App", "version", "11.0.0", "configProperties", "EntryPointFilePath",
                               source, "EntryPointFileDirectoryPath", directory);
    char *text = json_dumps(config, 0), *path = text_printf("%s/%s.runtimeconfig.json", folder, compilation->name);
    bool succeeded = file_write(path, text, error);
    free(path);
    free(text);
    json_decref(config);
    free(directory);
    return succeeded;
}

bool csc_compile(const Compilation *compilation, const char *folder, Error *error)
{
    char *prelude_path = text_printf("%s/prelude.g.cs", folder);
    bool succeeded = file_write(prelude_path, prelude, error) && write_config(compilation, folder, error) &&
                     run_compiler(compilation, prelude_path, folder, false, error);
    free(prelude_path);
    return succeeded;
}
