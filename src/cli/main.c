/* cli/main.c: chooses the command. Without one, it is run. */
#include "base/check.h"
#include "base/memory.h"
#include "base/reserve.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "vitro.h"

#include <argp.h>
#include <jansson.h>
#include <malloc.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    int (*function)(int count, char **arguments);
} commands[] = {
    {"run", command_run},   {"show", command_show},     {"boxes", command_boxes}, {"profile", command_profile},
    {"diff", command_diff}, {"layout", command_layout}, {"il", command_il},
};

void parse_arguments(const struct argp *parser, int count, char **arguments, unsigned flags, void *input)
{
    if (argp_parse(parser, count, arguments, flags, NULL, input) != 0)
        out_of_memory("the command line");
}

int main(int count, char **arguments)
{
    /* Else the heap shrinks after each large method is compiled, and is faulted in again for the next. */
    mallopt(M_TRIM_THRESHOLD, 1 << 20);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    json_set_alloc_funcs(memory_allocate, free); /* Jansson would leave out what it has no memory for. */
    argp_program_version = "vitro " VITRO_VERSION;
    argp_err_exit_status = VITRO_EXIT_REFUSED;
    arguments[0] = "vitro";
    for (size_t i = 0; count > 1 && i < COUNT_OF(commands); i++) {
        if (strcmp(arguments[1], commands[i].name) == 0) {
            arguments[1] = arguments[0];
            return commands[i].function(count - 1, arguments + 1);
        }
    }
    if (count > 1 && !strpbrk(arguments[1], "-./") && access(arguments[1], F_OK) != 0)
        complain_and_exit("'%s' is neither a command nor a file; vitro --help lists the commands", arguments[1]);
    return command_run(count, arguments);
}
