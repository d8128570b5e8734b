/* cli/commands.h: the commands, a file each. One gets the arguments that follow its name, and returns a status. */
#pragma once

/* `arguments[0]` is "vitro", for argp's messages. */
int command_run(int count, char **arguments);
int command_show(int count, char **arguments);
int command_boxes(int count, char **arguments);
int command_layout(int count, char **arguments);
int command_il(int count, char **arguments);
int command_profile(int count, char **arguments);
int command_diff(int count, char **arguments);

/* argp_parse(), which ends the process for bad arguments. Without memory, that would return having parsed nothing. */
struct argp;
void parse_arguments(const struct argp *parser, int count, char **arguments, unsigned flags, void *input);

int print_info(void); /* What vitro has found, and what is missing. Gives a status. */

/* Builds and runs PROGRAM, the first operand. Returns only if it cannot, having said why. */
int program_run(int count, char **operands);
