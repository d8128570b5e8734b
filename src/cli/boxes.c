/* cli/boxes.c: vitro boxes. */
#include "cli/commands.h"
#include "cli/reading_options.h"
#include "inspect/boxes/counts.h"
#include "inspect/flow/survey.h"
#include "report/boxes/report.h"
#include "report/profile/document.h"
#include "vitro.h"

enum { OPTION_PROFILE = 0x300 };

typedef struct {
    ReadingOptions reading;
    const char *profile;
    bool shows_all;
} Options;

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    Options *options = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &options->reading;
    else if (key == 'a')
        options->shows_all = true;
    else if (key == OPTION_PROFILE)
        options->profile = argument;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"all", 'a', .doc = "Also list the boxes on throw paths, and those that optimised .NET removes"},
            {"profile", OPTION_PROFILE, "FILE", .doc = "Rank by the counts that 'vitro profile -o FILE.json' saved"},
            {0},
        },
    .parser = parse_option,
    .args_doc = "boxes PROGRAM",
    .doc = "List where a program or library boxes, with causes and fixes, without running it. In a solution, name "
           "each project in turn. The formats are text, json and sarif.\v"
           "Examples:\n"
           "  vitro boxes examples/boxing.cs\n"
           "  vitro boxes -o boxes.sarif bin/Release/net11.0/app.dll",
    .children = (const struct argp_child[]){{.argp = &reading_options}, {0}},
};

int command_boxes(int count, char **arguments)
{
    Options options = {.reading.output.formats = FORMAT_BIT(TEXT) | FORMAT_BIT(JSON) | FORMAT_BIT(SARIF)};
    parse_arguments(&parser, count, arguments, 0, &options);
    Output output;
    Assembly *assembly = reading_begin(&options.reading, options.profile, &output);
    Error error = {0};
    json_t *profile = options.profile ? profile_read(options.profile, &error) : NULL;
    if (error_is_set(&error) || !survey_start(&error))
        return reading_end(&error);
    BoxReport report = boxes_find(assembly);
    if (profile && !box_counts_apply(&report, profile))
        vitro_complain("the profile counts no box at any of these places; is it of this program, as it is now?");
    boxes_rank(&report);
    reading_explain_gaps(&report.gaps);
    report_boxes(&report, &(BoxesView){options.reading.program, VITRO_VERSION, options.shows_all}, &output, &error);
    boxes_free(&report);
    json_decref(profile);
    return reading_end(&error);
}
