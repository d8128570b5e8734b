/* cli/run.c: vitro run. */
#include "cli/building/program.h"
#include "cli/commands.h"
#include "cli/runtime_options.h"
#include "vitro.h"

#include <stdlib.h>

enum { OPTION_INFO = 0x200 };

/* Takes PROGRAM and everything after it, options or not. */
static error_t parse_program(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    if (key == OPTION_INFO)
        exit(print_info());
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a PROGRAM to run: a .cs file, a .dll or a project");
    if (key != ARGP_KEY_ARGS)
        return ARGP_ERR_UNKNOWN;
    *(int *)state->input = state->next;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"info", OPTION_INFO, .doc = "Say what vitro has found, and what is missing", .group = -1}, {0}},
    .parser = parse_program,
    .args_doc = "PROGRAM [ARGS...]\nrun [OPTION...] PROGRAM [ARGS...]",
    .doc = "Run a .NET 11 program: a C# file, a .dll or a project. What follows PROGRAM is the program's, as are "
           "stdin, stdout and the exit status. If vitro cannot run it, the status is 2.\v"
           "Other commands, each with its own --help:\n"
           "  show     run it, and draw its stack and heap\n"
           "  profile  run it, and count what each line allocates\n"
           "  diff     compare two saved profiles\n"
           "  boxes    list where it boxes, without running it\n"
           "  layout   sizes, offsets and padding of its types\n"
           "  il       its CIL beside its source\n\n"
           "Examples:\n"
           "  vitro run examples/boxing.cs\n"
           "  vitro run --tier baseline bin/Release/net11.0/app.dll input.txt",
    .children = (const struct argp_child[]){{.argp = &runtime_options}, {0}},
};

int program_run(int count, char **operands)
{
    Error error = {0};
    char *assembly = program_assembly(operands[0], &error);
    if (assembly)
        error.message = vitro_run(&(VitroProgram){assembly, operands + 1, count - 1});
    vitro_complain(error.message);
    error_clear(&error);
    free(assembly);
    return VITRO_EXIT_REFUSED;
}

int command_run(int count, char **arguments)
{
    int first = 0;
    parse_arguments(&parser, count, arguments, ARGP_IN_ORDER, &first);
    return program_run(count - first, arguments + first);
}
