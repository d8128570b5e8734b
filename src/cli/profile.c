/* cli/profile.c: vitro profile. */
#include "base/file.h"
#include "cli/amounts.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/output_options.h"
#include "cli/runtime_options.h"
#include "inspect/profile/profiler.h"
#include "report/profile/progress.h"
#include "report/profile/reports.h"
#include "vitro.h"

#include <string.h>
#include <unistd.h>

enum { OPTION_COPIES = 0x300, OPTION_TOP, OPTION_USER, OPTION_LIBRARY, OPTION_MAX_BYTES, OPTION_MAX_BOXES };

static const struct argp_option options[] = {
    {"copies", OPTION_COPIES, .doc = "Also count the copies of structs"},
    {"top", OPTION_TOP, "N", .doc = "In text, explain the first N lines, rather than fill one screen"},
    {"user", OPTION_USER, "ASSEMBLY", .doc = "Count this assembly as your code, with a PDB or without; a glob"},
    {"library", OPTION_LIBRARY, "ASSEMBLY", .doc = "Charge what this assembly allocates to its callers; a glob"},
    {"max-bytes", OPTION_MAX_BYTES, "METHOD=N",
     .doc = "Exit with 3 if METHOD and its callees allocate more than N bytes (or KB, MB, GB) in the run"},
    {"max-boxes", OPTION_MAX_BOXES, "METHOD=N", .doc = "Exit with 3 if they make more than N boxes"},
    {0},
};

static struct {
    ProfilerOptions profiler;
    OutputOptions output_options;
    Output output;
    uint32_t top;
    int first_operand;
    const char *program;
} request = {.output_options = {.formats = FORMAT_BIT(TEXT) | FORMAT_BIT(JSON) | FORMAT_BIT(HTML) | FORMAT_BIT(PPROF)}};

/* Options */

static void add_budget(const char *argument, BudgetUnit unit)
{
    const char *equals = strrchr(argument, '=');
    uint64_t limit;
    bool is_in_bytes = unit == BUDGET_BYTES;
    if (!equals || equals == argument || !amount_parse(equals + 1, is_in_bytes, &limit))
        complain_and_exit("--max-%s takes METHOD=N, such as Parser.Parse=%s, not '%s'", is_in_bytes ? "bytes" : "boxes",
                          is_in_bytes ? "64KB" : "0", argument);
    VECTOR_PUSH(&request.profiler.budgets,
                (Budget){text_printf("%.*s", (int)(equals - argument), argument), unit, limit, false});
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    switch (key) {
    case ARGP_KEY_INIT: state->child_inputs[0] = &request.output_options; break;
    case ARGP_KEY_NO_ARGS: argp_error(state, "name a PROGRAM to profile: a .cs file, a .dll or a project"); break;
    case ARGP_KEY_ARGS: request.first_operand = state->next; break;
    case OPTION_COPIES: request.profiler.counts_copies = true; break;
    case OPTION_TOP: request.top = amount_of_count("--top", argument); break;
    case OPTION_USER: VECTOR_PUSH(&request.profiler.user_code.included, argument); break;
    case OPTION_LIBRARY: VECTOR_PUSH(&request.profiler.user_code.excluded, argument); break;
    case OPTION_MAX_BYTES: add_budget(argument, BUDGET_BYTES); break;
    case OPTION_MAX_BOXES: add_budget(argument, BUDGET_BOXES); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .args_doc = "profile [OPTION...] PROGRAM [ARGS...]\nprofile [OPTION...] SAVED.json",
    .doc = "Run a program and count every object that each of its lines allocates, or report on a saved profile. The "
           "report goes to stderr, or to -o as text, json, html or pprof (.pb.gz).\v"
           "Examples:\n"
           "  vitro profile examples/orders.cs\n"
           "  vitro profile -o profile.html bin/Release/net11.0/app.dll input.txt\n"
           "  vitro profile --max-boxes Parser.Parse=0 -o after.json app.csproj",
    .children = (const struct argp_child[]){{.argp = &output_options}, {.argp = &runtime_options}, {0}},
};

/* Reporting */

static bool write_text(const Output *output, Text text, Error *error)
{
    bool succeeded = output_write(output, &text, error);
    free(text.bytes);
    return succeeded;
}

static bool write_report(const json_t *document, const ProfileSummary *summary_or_null, Error *error)
{
    const Output *output = &request.output;
    switch (output->format) {
    case FORMAT_JSON: return output_write_json(output, document, error);
    case FORMAT_HTML:
        return write_text(
            output, profile_page(document, summary_or_null ? profile_sources(summary_or_null) : json_object()), error);
    case FORMAT_PPROF: return write_text(output, profile_pprof(document), error);
    default: return write_text(output, profile_text(document, output, request.top), error);
    }
}

/* Gives the status that the budgets ask for, or 0. */
static int judge_budgets(const json_t *document, const Output *terminal)
{
    bool is_untested = false, is_broken = false;
    Error ignored = {0};
    write_text(terminal, profile_broken_budgets(document, terminal), &ignored);
    error_clear(&ignored);
    EACH_IN (budget, document, "budgets") {
        const char *verdict = text_in(budget, "verdict"), *method = text_in(budget, "method");
        bool is_unmatched = !strcmp(verdict, "unmatched"), never_ran = !strcmp(verdict, "never-ran");
        if (is_unmatched)
            complain("the budget's '%s' matches no method of your code; write it as Type.Method", method);
        if (never_ran)
            complain("'%s' never ran, so its budget was not tested", method);
        is_untested |= is_unmatched || never_ran;
        is_broken |= !strcmp(verdict, "broken");
    }
    return is_untested ? VITRO_EXIT_REFUSED : is_broken ? VITRO_EXIT_OVER_BUDGET : 0;
}

/* If the file cannot be written after all, the run is not lost: its text goes to stderr. */
static int end_run(Ending ending, int status)
{
    progress_stop();
    const ProfileSummary *summary = profiler_finish();
    json_t *document =
        profile_document(summary, &(ProfiledRun){request.program, ending, status, request.profiler.counts_copies});
    Error error = {0};
    Output terminal;
    output_open(&terminal, NULL, STDERR_FILENO, FORMAT_TEXT, &error);
    bool is_written = write_report(document, summary, &error);
    if (!is_written) {
        write_text(&terminal, profile_text(document, &terminal, request.top), &error);
        vitro_complain(error.message);
    }
    int verdict = judge_budgets(document, &terminal);
    return !is_written ? VITRO_EXIT_REFUSED : verdict ? verdict : status;
}

static int report_saved_profile(bool has_arguments)
{
    const ProfilerOptions *given = &request.profiler;
    Error error = {0};
    if (has_arguments || given->budgets.count || given->counts_copies || given->user_code.included.count ||
        given->user_code.excluded.count)
        error_set(&error, ERROR_ARGUMENT,
                  "'%s' is a saved profile, which takes only -o, --format and --top, before its name", request.program);
    json_t *document = error_is_set(&error) ? NULL : profile_read(request.program, &error);
    if (document && write_report(document, NULL, &error))
        return 0;
    vitro_complain(error.message);
    return VITRO_EXIT_REFUSED;
}

int command_profile(int count, char **arguments)
{
    parse_arguments(&parser, count, arguments, ARGP_IN_ORDER, NULL);
    request.program = arguments[request.first_operand];
    bool is_saved = !strcasecmp(path_extension(request.program), ".json");
    request.output_options.descriptor = is_saved ? STDOUT_FILENO : STDERR_FILENO;
    request.output = output_from_options(&request.output_options, (const char *[]){request.program, NULL});
    if (is_saved)
        return report_saved_profile(request.first_operand + 1 < count);
    if (is_terminal(STDERR_FILENO)) {
        request.profiler.started = progress_start;
        request.profiler.before_console_write = progress_hide;
    }
    profiler_install(&request.profiler);
    observer.end = end_run;
    return program_run(count - request.first_operand, arguments + request.first_operand);
}
