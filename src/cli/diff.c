/* cli/diff.c: vitro diff. */
#include "report/profile/diff.h"

#include "cli/amounts.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/output_options.h"
#include "report/words.h"
#include "vitro.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

enum { OPTION_FAIL_ON_GROWTH = 0x300, OPTION_MAX_GROWTH, OPTION_TOP, USUAL_TOP = 15 };

static const struct argp_option options[] = {
    {"fail-on-growth", OPTION_FAIL_ON_GROWTH, .doc = "Exit with 3 if your code allocates more bytes than before"},
    {"max-growth", OPTION_MAX_GROWTH, "LIMIT", .doc = "The same, but allow LIMIT more: bytes, or such as 64KB or 5%"},
    {"top", OPTION_TOP, "N", .doc = "In text, list the N sites that changed most (15)"},
    {0},
};

typedef struct {
    OutputOptions output;
    const char *paths[3];
    uint32_t top;
    bool limits_growth;
    uint64_t allowed_bytes;
    double allowed_percent;
} Request;

static void parse_limit(Request *request, const char *limit)
{
    char *end;
    double percent = strtod(limit, &end);
    if (isdigit((unsigned char)*limit) && !strcmp(end, "%"))
        request->allowed_percent = percent;
    else if (!amount_parse(limit, true, &request->allowed_bytes))
        complain_and_exit("--max-growth takes bytes or a percentage, such as 64KB or 5%%, not '%s'", limit);
    request->limits_growth = true;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    Request *request = state->input;
    if ((key == ARGP_KEY_ARG && state->arg_num >= 2) || (key == ARGP_KEY_END && state->arg_num < 2))
        argp_error(state, "name two saved profiles: BEFORE and AFTER");
    switch (key) {
    case ARGP_KEY_INIT: state->child_inputs[0] = &request->output; break;
    case ARGP_KEY_ARG: request->paths[state->arg_num] = argument; break;
    case OPTION_FAIL_ON_GROWTH: request->limits_growth = true; break;
    case OPTION_MAX_GROWTH: parse_limit(request, argument); break;
    case OPTION_TOP: request->top = amount_of_count("--top", argument); break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .args_doc = "diff [OPTION...] BEFORE.json AFTER.json",
    .doc = "Compare two profiles that vitro profile -o NAME.json saved. Sites are matched even where lines have moved. "
           "The report is text or json.\v"
           "Example:\n"
           "  vitro diff --max-growth 5% before.json after.json",
    .children = (const struct argp_child[]){{.argp = &output_options}, {0}},
};

static bool write_report(const json_t *diff, const Output *output, uint32_t top, Error *error)
{
    if (output->format == FORMAT_JSON)
        return output_write_json(output, diff, error);
    Text text = diff_text(diff, output, top);
    bool succeeded = output_write(output, &text, error);
    free(text.bytes);
    return succeeded;
}

static int judge_growth(const Request *request, const json_t *diff)
{
    int64_t before = number_in(json_object_get(diff, "before"), "bytes");
    int64_t growth = number_in(json_object_get(diff, "after"), "bytes") - before;
    double allowed = (double)request->allowed_bytes + (double)before * request->allowed_percent / 100;
    if (!request->limits_growth || (double)growth <= allowed)
        return 0;
    const json_t *worst = NULL;
    EACH_IN (site, diff, "sites")
        worst = number_in(site, "bytes") > number_in(worst, "bytes") ? site : worst;
    complain("allocation grew by %s bytes, and may grow by %s; most at %s:%d, in %s", figure_grouped(growth).text,
             figure_grouped((int64_t)allowed).text, file_name(text_in(worst, "file")), (int)number_in(worst, "line"),
             text_in(worst, "method"));
    return VITRO_EXIT_OVER_BUDGET;
}

int command_diff(int count, char **arguments)
{
    Request request = {.output = {.formats = FORMAT_BIT(TEXT) | FORMAT_BIT(JSON), .descriptor = STDOUT_FILENO},
                       .top = USUAL_TOP};
    parse_arguments(&parser, count, arguments, 0, &request);
    Output output = output_from_options(&request.output, request.paths);
    Error error = {0};
    json_t *before = profile_read(request.paths[0], &error),
           *after = before ? profile_read(request.paths[1], &error) : NULL;
    json_t *diff = after ? diff_document(before, after) : NULL;
    int status =
        diff && write_report(diff, &output, request.top, &error) ? judge_growth(&request, diff) : VITRO_EXIT_REFUSED;
    if (error_is_set(&error))
        vitro_complain(error.message);
    error_clear(&error);
    json_decref(diff);
    json_decref(after);
    json_decref(before);
    return status;
}
