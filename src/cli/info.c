/* cli/info.c: vitro --info. */
#include "base/cache.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "host/dotnet.h"
#include "vitro.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

static void print_row(const char *label, const char *found_or_null, const char *if_missing)
{
    Text text = {0};
    text_append(&text, found_or_null ? "" : "missing: ");
    text_append_printable(&text, found_or_null ? found_or_null : if_missing);
    printf("%-15s%s\n", label, text.bytes);
    free(text.bytes);
}

static bool print_framework(const char *label, const char *name, const char *if_missing_or_null)
{
    Error error = {0};
    Framework framework;
    bool is_found = dotnet_find_framework(name, &framework, &error);
    print_row(label, framework.directory, if_missing_or_null ? if_missing_or_null : error.message);
    free(framework.directory);
    error_clear(&error);
    return is_found;
}

static void print_sdk(void)
{
    Error error = {0};
    Sdk sdk = {0};
    dotnet_find_sdk(&sdk, &error);
    print_row("C# compiler", sdk.compiler, "install the .NET 11 SDK to run .cs files and projects");
    free(sdk.dotnet);
    free(sdk.compiler);
    free(sdk.pack);
    error_clear(&error);
}

static void print_llvm(void)
{
    void *library = dlopen(LLVM_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    const struct link_map *map = NULL;
    if (library)
        dlinfo(library, RTLD_DI_LINKMAP, (void *)&map);
    print_row("LLVM", map ? map->l_name : NULL, "install " LLVM_LIBRARY " (libllvm19), or hot code is not optimised");
}

static void print_cache(void)
{
    char *folder = cache_open_part("code");
    char *parent = folder ? path_directory(folder) : NULL;
    print_row("Cache", parent, "no private folder can be written, so each run compiles afresh");
    free(parent);
    free(folder);
}

int print_info(void)
{
    puts("vitro " VITRO_VERSION);
    bool can_run = print_framework("Class library", DOTNET_BASE_FRAMEWORK, NULL);
    print_framework("ASP.NET Core", "Microsoft.AspNetCore.App", "only web programs need it");
    print_sdk();
    print_llvm();
    print_cache();
    return can_run ? 0 : VITRO_EXIT_REFUSED;
}
