/* What the targets share: the loader, the seed programs, and the work of the commands. */
#include "base/check.h"
#include "base/file.h"
#include "base/settings.h"
#include "inspect/flow/survey.h"
#include "ir/watch.h"
#include "report/boxes/report.h"
#include "report/il.h"
#include "report/layout/report.h"
#include "target.h"
#include "types/dispatch.h"
#include "types/names.h"
#include "types/resolve.h"
#include "types/source.h"
#include "vm/compile.h"

#include <fcntl.h>

Program programs[PROGRAM_COUNT];
static int nowhere;

/* Only what the seeds refer to, which keeps a search for a name short. */
static char *locate(const AssemblyIdentity *wanted)
{
    static const char *const names[] = {"System.Runtime", "System.Collections", "System.Runtime.InteropServices",
                                        "System.Threading"};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (!strcmp(wanted->name, names[index]))
            return text_printf("%s/%s.dll", FRAMEWORK_DIRECTORY, wanted->name);
    return NULL;
}

Blob read_seed_file(const char *path)
{
    Text contents = {0};
    Error error = {0};
    if (!file_read(path, &contents, &error))
        fatal("%s", error.message);
    return (Blob){(const uint8_t *)contents.bytes, contents.length};
}

static void load_program(Program *program, const char *name)
{
    Error error = {0};
    char *file = text_printf("%s.dll", name), *symbols = text_printf("%s.pdb", name);
    *program = (Program){read_seed_file(file), read_seed_file(symbols), assembly_load_path(file, &error)};
    if (!program->assembly)
        fatal("%s", error.message);
    free(file);
    free(symbols);
}

const Target *stage_start(const char *name, Seeds *seeds)
{
    static const Target *const targets[] = {&fuzz_pe,  &fuzz_metadata, &fuzz_signature,
                                            &fuzz_cil, &fuzz_pdb,      &fuzz_names};
    static const char *const program_names[PROGRAM_COUNT] = {"types", "code", "boxing"};
    static char *framework = FRAMEWORK_DIRECTORY;
    Error error = {0};
    settings.tiering = TIERING_BASELINE;
    settings.verify_ir = true;
    nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (!near_start(&error) || !loader_start(&(LoaderPaths){{&framework, 1, 1}, locate}, &error) ||
        !survey_start(&error))
        fatal("%s", error.message);
    for (size_t index = 0; index < PROGRAM_COUNT; index++)
        load_program(&programs[index], program_names[index]);
    for (size_t index = 0; index < COUNT_OF(targets); index++)
        if (name && !strcmp(name, targets[index]->name)) {
            targets[index]->gather(seeds);
            return targets[index];
        }
    fatal("there is no such target");
}

/* Nothing is ever unloaded, so each input ends in a load context of its own, where no later one finds it. */
Assembly *stage_load(Blob file, Blob symbols)
{
    static Assembly *latest;
    static uintptr_t context;
    if (latest)
        latest->context = context;
    Error error = {0};
    Image *image = image_from_bytes(file, "input.dll", &error);
    latest = image ? assembly_load_image(image, ++context, &error) : NULL;
    error_clear(&error);
    if (latest) {
        latest->context = DEFAULT_CONTEXT;
        assembly_give_pdb(latest, symbols);
    }
    return latest;
}

static Output discarded(Format format)
{
    return (Output){.format = format, .descriptor = nowhere};
}

/* Each format takes its turn, since most inputs resemble the one before. */
static Output next_format(Format third)
{
    static unsigned turn;
    turn = (turn + 1) % 7;
    return discarded(turn == 1 ? FORMAT_JSON : turn == 4 ? third : FORMAT_TEXT);
}

void try_boxes(Assembly *assembly)
{
    Error error = {0};
    Output output = next_format(FORMAT_SARIF);
    BoxReport report = boxes_find(assembly);
    boxes_rank(&report);
    CHECK(report_boxes(&report, &(BoxesView){"input.dll", "0", true}, &output, &error), "boxes gave no report");
    boxes_free(&report);
}

void try_layout(Assembly *assembly, Type *type_or_null)
{
    Error error = {0};
    Output output = next_format(FORMAT_HTML);
    LayoutSet set = {0};
    if (type_or_null)
        layouts_add(&set, type_or_null);
    else
        layouts_add_assembly(&set, assembly);
    layouts_rank(&set);
    bool is_survey = !type_or_null && set.listed.count % 2;
    CHECK(report_layouts(&set, assembly, is_survey, &output, &error), "layout gave no report");
    layouts_free(&set);
}

void try_il(Assembly *assembly, TokenRange methods)
{
    Output output = discarded(FORMAT_TEXT);
    Text text = {0};
    Gaps gaps = {0};
    for (Token method = methods.first; method < methods.end; method++)
        il_append_method(&text, &output, assembly, method, &gaps);
    gaps_free(&gaps);
    free(text.bytes);
}

static void try_compiling_one(Assembly *assembly, Token token)
{
    Error error = {0};
    Method *method = resolve_method(&(Scope){.assembly = assembly}, token, &error);
    if (method)
        free(method_name(method));
    if (method && method_signature(method, &error) && dispatch_resolve(method->owner, method, &error) &&
        !method->owner->is_open && !method->arguments.count && method_has_body(method))
        CHECK(!compile_baseline(method, &error) == error_is_set(&error), "a failure and its error do not agree");
    error_clear(&error);
}

void try_compiling(Assembly *assembly, TokenRange methods)
{
    Watcher surveyor = watcher;
    watcher = (Watcher){0};
    for (Token method = methods.first; method < methods.end; method++)
        try_compiling_one(assembly, method);
    watcher = surveyor;
}
