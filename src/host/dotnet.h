/* host/dotnet.h: finding an installed .NET 11 by reading folders. Nothing of it is loaded or started here.
 *
 * The first installation that has what is needed is used, and its newest patch. scripts/dotnet-path searches the same
 * places for the build. */
#pragma once

#include "base/error.h"

enum { DOTNET_MAJOR = 11 };
#define DOTNET_BASE_FRAMEWORK "Microsoft.NETCore.App"

typedef struct {
    unsigned long major, minor, patch;
    bool is_preview;
} Version;

bool version_parse(const char *text, Version *version);
int version_compare(Version left, Version right);

/* The paths in these are absolute, and are the caller's. */
typedef struct {
    const char *name;
    char *directory;
    Version version;
} Framework;

typedef struct {
    char *dotnet;   /* The executable. */
    char *compiler; /* The folder of csc.dll. */
    char *pack;     /* The reference pack, with ref/ and analyzers/ in it. */
} Sdk;

bool dotnet_find_framework(const char *name, Framework *framework, Error *error);
bool dotnet_find_sdk(Sdk *sdk, Error *error);
