/* cli/show.c: vitro show. */
#include "base/file.h"
#include "cli/amounts.h"
#include "cli/building/csc.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/output_options.h"
#include "cli/runtime_options.h"
#include "inspect/recording/recording.h"
#include "report/page.h"
#include "report/show/moment.h"
#include "report/show/page.h"
#include "vitro.h"

#include <ctype.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <unistd.h>

enum { OPTION_AT = 0x400, OPTION_FROM, OPTION_STEPS, OPTION_NO_OPEN };
enum { USUAL_MOST_STEPS = 200000 };

static struct {
    OutputOptions output_options;
    Output output;
    RecordingOptions recording;
    const char *place;           /* FILE:LINE, as it was given. */
    const char *program, *title; /* The second is the name of the file or folder. */
    int first;                   /* PROGRAM's index among the arguments. */
    bool may_open;
} show = {.recording.most_steps = USUAL_MOST_STEPS, .may_open = true};

static const struct argp_option known_options[] = {
    {"at", OPTION_AT, "FILE:LINE", .doc = "Draw only the moment before that line first runs: as text, json or html"},
    {"from", OPTION_FROM, "FILE:LINE", .doc = "Start recording when that line first runs"},
    {"steps", OPTION_STEPS, "N", .doc = "Stop recording after N steps (200000)"},
    {"no-open", OPTION_NO_OPEN, .doc = "Do not open the page in a browser"},
    {0},
};

static void parse_place(const char *option, const char *argument)
{
    const char *colon = strrchr(argument, ':');
    char *end = NULL;
    unsigned long line = colon && isdigit((unsigned char)colon[1]) ? strtoul(colon + 1, &end, 10) : 0;
    if (show.place)
        complain_and_exit("give only one of --at and --from, once");
    if (!line || line > INT32_MAX || *end || colon == argument)
        complain_and_exit("%s takes FILE:LINE, such as app.cs:12, not '%s'", option, argument);
    show.place = argument;
    show.recording.file = text_printf("%.*s", (int)(colon - argument), argument);
    show.recording.real_file = realpath(show.recording.file, NULL);
    show.recording.line = (uint32_t)line;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    switch (key) {
    case ARGP_KEY_INIT: state->child_inputs[0] = &show.output_options; break;
    case OPTION_AT:
        parse_place("--at", argument);
        show.recording.is_one_moment = true;
        break;
    case OPTION_FROM: parse_place("--from", argument); break;
    case OPTION_STEPS: show.recording.most_steps = amount_of_count("--steps", argument); break;
    case OPTION_NO_OPEN: show.may_open = false; break;
    case ARGP_KEY_NO_ARGS: argp_error(state, "name a PROGRAM to show: a .cs file, a project or a .dll"); break;
    case ARGP_KEY_ARGS: show.first = state->next; break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options = known_options,
    .parser = parse_option,
    .args_doc = "show [OPTION...] PROGRAM [ARGS...]",
    .doc =
        "Run a program and draw its stack and heap. The result is a page, NAME.html, on which to step through the run; "
        "or with --at, one moment on stderr.\v"
        "Examples:\n"
        "  vitro show examples/04-boxing.cs\n"
        "  vitro show --at 04-boxing.cs:7 examples/04-boxing.cs\n"
        "  vitro show --from Report.cs:40 -o report.html app.csproj",
    .children = (const struct argp_child[]){{.argp = &output_options}, {.argp = &runtime_options}, {0}},
};

/* Whether the file is absent, or is a page that vitro wrote. */
static bool may_replace(const char *path)
{
    char head[1024] = {0};
    FILE *file = fopen(path, "re");
    if (!file)
        return true;
    bool is_ours = fread(head, 1, sizeof head - 1, file) && strstr(head, PAGE_MARK);
    (void)fclose(file);
    return is_ours;
}

/* NAME.html in the current folder, or NAME-2.html and so on if that is a file of the user's own. */
static char *usual_page_path(void)
{
    const char *name = show.title;
    int length = (int)(path_extension(name) - name);
    char *path = text_printf("%.*s.html", length, name);
    for (int number = 2; !may_replace(path); number++) {
        free(path);
        path = text_printf("%.*s-%d.html", length, name, number);
    }
    return path;
}

static void choose_output(void)
{
    OutputOptions *options = &show.output_options;
    bool is_moment = show.recording.is_one_moment;
    Format named = format_of_path(options->path ? options->path : "", is_moment ? FORMAT_TEXT : FORMAT_HTML);
    const char *wanted = options->format ? options->format : format_name(named);
    if (!is_moment && (strcmp(wanted, "text") == 0 || strcmp(wanted, "json") == 0))
        complain_and_exit("%s shows one moment, so it needs --at FILE:LINE; a whole run is written as html", wanted);
    options->formats = FORMAT_BIT(TEXT) | FORMAT_BIT(JSON) | FORMAT_BIT(HTML);
    options->usual = is_moment ? FORMAT_TEXT : FORMAT_HTML;
    options->descriptor = STDERR_FILENO;
    if (!options->path && strcmp(wanted, "html") == 0)
        options->path = usual_page_path();
    show.output = output_from_options(options, (const char *const[]){show.program, NULL});
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

/* Only for someone at a terminal on a desktop. The browser outlives vitro, and is not waited for. */
static void open_in_browser(const char *path)
{
    if (!show.may_open || !isatty(STDERR_FILENO) || !(is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")))
        return;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    pid_t child;
    posix_spawnp(&child, "xdg-open", &actions, &attributes, (char *[]){"xdg-open", (char *)path, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
}

static void say(char *message_or_null)
{
    if (message_or_null)
        vitro_complain(message_or_null);
    free(message_or_null);
}

static void explain_emptiness(void)
{
    if (recording.stop == STOP_SIZE)
        complain("at %s the program has more than can be shown: %d objects or %d values; choose an earlier line",
                 show.place, RECORDING_MOST_THINGS, RECORDING_MOST_CHANGES);
    else
        complain("%s never ran, so there is nothing to show", show.place);
}

static bool write_report(void)
{
    if (!recording.step_count) {
        explain_emptiness();
        return false;
    }
    Text report = {0};
    Error error = {0};
    bool is_page = show.output.format == FORMAT_HTML;
    if (is_page)
        report = recording_page(show.title);
    else if (show.output.format == FORMAT_JSON)
        moment_write_json(&report);
    else
        moment_write_text(&show.output, &report);
    bool succeeded = output_write(&show.output, &report, &error);
    free(report.bytes);
    say(error.message);
    if (is_page) {
        say(recording_symbols_notice());
        say(recording_stop_notice());
    }
    if (succeeded && is_page && show.output.path) {
        complain("wrote %u step%s to %s", recording.step_count, recording.step_count == 1 ? "" : "s",
                 show.output_options.path);
        open_in_browser(show.output.path);
    }
    return succeeded;
}

int command_show(int count, char **arguments)
{
    parse_arguments(&parser, count, arguments, ARGP_IN_ORDER, NULL);
    show.program = arguments[show.first];
    char *real = realpath(show.program, NULL);
    show.title = basename(real ? real : show.program);
    choose_output();
    builds_for_debugging = true;
    show.recording.is_one_assembly = strcasecmp(path_extension(show.program), ".cs") == 0;
    show.recording.finish = write_report;
    show.recording.failure_status = VITRO_EXIT_REFUSED;
    show.recording.refuse = complain_and_exit;
    recording_arrange(&show.recording);
    return program_run(count - show.first, arguments + show.first);
}
