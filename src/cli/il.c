/* cli/il.c: vitro il. */
#include "report/il.h"
#include "cli/commands.h"
#include "cli/reading_options.h"
#include "inspect/flow/survey.h"
#include "inspect/names/method_search.h"

static const struct argp parser = {
    .args_doc = "il PROGRAM [METHOD...]",
    .doc = "Print methods' CIL between their source lines, and mark what boxes, unboxes and allocates. A method brings "
           "its lambdas, local functions and state machine along. With no METHOD, print all.\v"
           "Examples:\n"
           "  vitro il examples/boxing.cs\n"
           "  vitro il app.dll Order.Total 'Parser.Read*'",
    .children = (const struct argp_child[]){{.argp = &reading_options}, {0}},
};

int command_il(int count, char **arguments)
{
    ReadingOptions options = {.output.formats = FORMAT_BIT(TEXT), .takes_names = true};
    parse_arguments(&parser, count, arguments, 0, &options);
    Output output;
    Assembly *assembly = reading_begin(&options, NULL, &output);
    Error error = {0};
    if (!survey_start(&error))
        return reading_end(&error);

    int status = EXIT_SUCCESS;
    TokenRange methods = image_rows(assembly->image, TABLE_METHOD_DEF);
    bool *chosen = memory_allocate(range_count(methods) + 1);
    for (int index = 0; index < options.name_count; index++)
        if (!method_search(assembly->image, options.names[index], chosen, &error))
            status = reading_end(&error);

    Text text = {0};
    Gaps gaps = {0};
    for (Token method = methods.first; method < methods.end; method++)
        if (!options.name_count || chosen[token_row(method)])
            il_append_method(&text, &output, assembly, method, &gaps);
    reading_explain_gaps(&gaps);
    if ((text.length || !options.name_count) && !output_write(&output, &text, &error))
        status = reading_end(&error);
    gaps_free(&gaps);
    free(text.bytes);
    free(chosen);
    return status;
}
