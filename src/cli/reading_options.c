#include "cli/reading_options.h"

#include "base/file.h"
#include "cli/building/program.h"
#include "cli/messages.h"
#include "host/application.h"
#include "vitro.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    ReadingOptions *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        options->output.descriptor = STDOUT_FILENO;
        state->child_inputs[0] = &options->output;
        return 0;
    case 'r': VECTOR_PUSH(&options->references, argument); return 0;
    case ARGP_KEY_NO_ARGS: argp_error(state, "name a PROGRAM to read: a .dll, a .cs file or a project"); return 0;
    case ARGP_KEY_ARGS:
        options->program = state->argv[state->next];
        options->names = state->argv + state->next + 1;
        options->name_count = state->argc - state->next - 1;
        if (options->name_count && !options->takes_names)
            argp_error(state, "name one PROGRAM; '%s' is a second", options->names[0]);
        return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

const struct argp reading_options = {
    .options =
        (const struct argp_option[]){
            {"reference", 'r', "PATH", .doc = "Take dependencies from this .dll or folder too"}, {0}},
    .parser = parse_option,
    .children = (const struct argp_child[]){{.argp = &output_options}, {0}},
};

/* The framework's own build of a name stays in force, as it does for the program's folder. */
static bool load_reference(const char *path, Error *error)
{
    Image *image = image_open(path, error);
    if (!image)
        return false;
    AssemblyIdentity identity = identity_of_image(image);
    Error absence = {0};
    bool is_wanted = application_check_has_code(image, path, error) && !assembly_load_identity(&identity, &absence) &&
                     !assembly_find_loaded(&identity, DEFAULT_CONTEXT);
    error_clear(&absence);
    if (is_wanted)
        return assembly_load_image(image, DEFAULT_CONTEXT, error);
    image_close(image);
    return !error_is_set(error);
}

/* A folder may hold native libraries too, which are passed over. */
static bool load_references(const char *path, Error *error)
{
    DIR *folder = opendir(path);
    if (!folder) {
        char *file = file_resolve(path, error);
        bool is_loaded = file && load_reference(file, error);
        free(file);
        return is_loaded;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        Error ignored = {0};
        char *file = text_printf("%s/%s", path, entry->d_name);
        if (!strcasecmp(path_extension(file), ".dll"))
            load_reference(file, &ignored);
        error_clear(&ignored);
        free(file);
    }
    closedir(folder);
    return true;
}

Assembly *reading_begin(ReadingOptions *options, const char *other_input, Output *output)
{
    *output = output_from_options(&options->output, (const char *const[]){options->program, other_input, NULL});
    Error error = {0};
    Assembly *assembly = program_load(options->program, &error);
    bool is_ready = assembly;
    VECTOR_EACH (path, &options->references)
        is_ready = is_ready && load_references(*path, &error);
    VECTOR_FREE(&options->references);
    if (!is_ready)
        exit(reading_end(&error));
    return assembly;
}

void reading_explain_gaps(const Gaps *gaps)
{
    VECTOR_EACH (name, &gaps->missing)
        complain("the assembly '%s' was not found; put it beside the program, or name it with -r", *name);
    VECTOR_EACH (fault, &gaps->faults)
        vitro_complain(*fault);
    if (gaps->types)
        complain("%u type%s left out", gaps->types, gaps->types == 1 ? " was" : "s were");
    if (gaps->methods)
        complain("%u method%s read only in part", gaps->methods, gaps->methods == 1 ? " was" : "s were");
}

int reading_end(Error *error)
{
    if (!error_is_set(error))
        return EXIT_SUCCESS;
    vitro_complain(error->message ? error->message : error_exception_name(error->kind));
    error_clear(error);
    return VITRO_EXIT_REFUSED;
}
