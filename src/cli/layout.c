/* cli/layout.c: vitro layout. */
#include "cli/commands.h"
#include "cli/reading_options.h"
#include "inspect/names/type_search.h"
#include "report/layout/report.h"
#include "vitro.h"

static const struct argp parser = {
    .args_doc = "layout PROGRAM [TYPE...]",
    .doc =
        "Show the sizes, offsets and padding of types, without running the program. With no TYPE, rank the program's "
        "types by wasted bytes. The formats are text, json and html.\v"
        "Examples:\n"
        "  vitro layout app.dll\n"
        "  vitro layout app.cs Order 'Dictionary<string,int>' '(byte,long)'\n"
        "  vitro layout -o order.html app.dll Shop.Order",
    .children = (const struct argp_child[]){{.argp = &reading_options}, {0}},
};

/* A name that fails does not keep the others from being shown. */
static int add_named(LayoutSet *set, Assembly *assembly, const ReadingOptions *options)
{
    int status = EXIT_SUCCESS;
    for (int index = 0; index < options->name_count; index++) {
        Error error = {0};
        Type *type = type_search(assembly, options->names[index], &error);
        if (type) {
            layouts_add(set, type);
        } else if (error.kind == ERROR_FILE_NOT_FOUND) {
            gaps_note(&set->gaps, &error);
            set->gaps.types++;
            status = VITRO_EXIT_REFUSED;
        } else {
            status = reading_end(&error);
        }
    }
    return status;
}

int command_layout(int count, char **arguments)
{
    ReadingOptions options = {.output.formats = FORMAT_BIT(TEXT) | FORMAT_BIT(JSON) | FORMAT_BIT(HTML),
                              .takes_names = true};
    parse_arguments(&parser, count, arguments, 0, &options);
    Output output;
    Assembly *assembly = reading_begin(&options, NULL, &output);
    LayoutSet set = {0};
    int status = add_named(&set, assembly, &options);
    if (!options.name_count) {
        layouts_add_assembly(&set, assembly);
        layouts_rank(&set);
    }
    reading_explain_gaps(&set.gaps);
    Error error = {0};
    if ((set.listed.count || !options.name_count) &&
        !report_layouts(&set, assembly, !options.name_count, &output, &error))
        status = reading_end(&error);
    layouts_free(&set);
    return status;
}
