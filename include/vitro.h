/* vitro.h: running a .NET program in this process. A process runs one program, and ends with it. */
#pragma once

/* The status with which vitro ends when it cannot do what was asked. */
enum { VITRO_EXIT_REFUSED = 2 };

/* And when a program has allocated more than it was allowed. */
enum { VITRO_EXIT_OVER_BUDGET = 3 };

typedef struct {
    const char *assembly; /* The path of a .dll. NAME.runtimeconfig.json and the libraries it needs lie beside it. */
    char *const *arguments;
    int argument_count;
} VitroProgram;

/* Runs the program and ends the process with its status. Returns only if the program cannot start, with a message for
 * the user that the caller frees. */
char *vitro_run(const VitroProgram *program);

/* Writes a message for the user on stderr, as one line. Control characters, which names of files may hold, are
 * spelled out. */
void vitro_complain(const char *message);
