#include "cli/output_options.h"

#include "base/file.h"
#include "cli/messages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPTION_FORMAT = 0x200 };

static const struct argp_option known_options[] = {
    {"output", 'o', "FILE", .doc = "Write the report to FILE, in the format that its extension names"},
    {"format", OPTION_FORMAT, "FORMAT", .doc = "Write the report in this format, whatever the extension"},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    OutputOptions *chosen = state->input;
    if (key == 'o' && chosen->path)
        argp_error(state, "-o may be given only once");
    else if (key == 'o')
        chosen->path = argument;
    else if (key == OPTION_FORMAT)
        chosen->format = argument;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

const struct argp output_options = {.options = known_options, .parser = parse_option};

static Format choose_format(const OutputOptions *chosen)
{
    const char *wanted =
        chosen->format ? chosen->format : format_name(format_of_path(chosen->path ? chosen->path : "", chosen->usual));
    Text choices = {0};
    for (Format format = 0; format < FORMAT_COUNT; format++) {
        if (!(chosen->formats >> format & 1))
            continue;
        if (strcmp(wanted, format_name(format)) == 0) {
            free(choices.bytes);
            return format;
        }
        bool is_last = chosen->formats >> format == 1;
        text_format(&choices, "%s%s", choices.length == 0 ? "" : is_last ? " or " : ", ", format_name(format));
    }
    if (chosen->format)
        complain_and_exit("--format takes %s, not '%s'", choices.bytes, wanted);
    complain_and_exit("'%s' asks for %s, and this command writes %s; choose another extension, or give --format",
                      chosen->path, wanted, choices.bytes);
}

static bool is_same_file(const char *path, const char *other)
{
    struct stat first, second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* `-o main.cs`, with the report's name forgotten, would lose a source file. */
static bool is_part_of_a_program(const char *path)
{
    static const char *const extensions[] = {".cs",     ".csproj", ".fs",  ".fsproj", ".vb",
                                             ".vbproj", ".dll",    ".pdb", NULL};
    for (const char *const *extension = extensions; *extension; extension++)
        if (strcasecmp(path_extension(path), *extension) == 0)
            return access(path, F_OK) == 0;
    return false;
}

Output output_from_options(const OutputOptions *options, const char *const *inputs)
{
    const char *path = options->path;
    bool replaces_input = path && is_part_of_a_program(path);
    for (; path && *inputs; inputs++)
        replaces_input |= is_same_file(path, *inputs);
    if (replaces_input)
        complain_and_exit("the report would replace '%s'; give -o another name", path);

    Output output;
    Error error = {0};
    if (!output_open(&output, path, options->descriptor, choose_format(options), &error))
        complain_and_exit("%s", error.message);
    if (output.format == FORMAT_PPROF && isatty(output.descriptor))
        complain_and_exit("pprof's format is binary; name a file with -o");
    return output;
}
