#include "cli/building/child.h"

#include "base/container.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool sets_variable(const Paths *variables, const char *setting)
{
    VECTOR_EACH (variable, variables)
        if (strncmp(*variable, setting, strcspn(*variable, "=") + 1) == 0)
            return true;
    return false;
}

/* Under `ulimit -v`, CoreCLR's heap and malloc's arenas would reserve what the tool's assemblies and threads need. */
static void fit_address_space(Paths *variables)
{
    size_t limit = address_space_limit();
    if (limit == SIZE_MAX)
        return;
    VECTOR_PUSH(variables, text_printf("DOTNET_GCHeapHardLimit=%zx", limit / 8));
    VECTOR_PUSH(variables, text_printf("MALLOC_ARENA_MAX=1"));
}

static void complete_lists(Child *child)
{
    fit_address_space(&child->variables);
    for (char **setting = environ; *setting; setting++)
        if (!sets_variable(&child->variables, *setting))
            VECTOR_PUSH(&child->variables, text_printf("%s", *setting));
    VECTOR_PUSH(&child->variables, NULL);
    VECTOR_PUSH(&child->arguments, NULL);
}

/* Returns an errno value. */
static int run_logged(const Child *child, const char *log, int *status)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (child->directory)
        posix_spawn_file_actions_addchdir_np(&actions, child->directory);
    /* An ignored SIGCHLD, which a parent can pass down, would lose the status. */
    sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
    pid_t process;
    char *const *arguments = child->arguments.items;
    int failure = posix_spawn(&process, arguments[0], &actions, NULL, arguments, child->variables.items);
    if (!failure && TEMP_FAILURE_RETRY(waitpid(process, status, 0)) < 0)
        failure = errno;
    signal(SIGCHLD, inherited);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

bool child_run(Child *child, const char *folder, const char *subject, Text *output, Error *error)
{
    complete_lists(child);
    char *log = text_printf("%s/output.log", folder);
    int status = 0, failure = run_logged(child, log, &status);
    if (failure)
        error_set(error, ERROR_FILE_LOAD, "cannot start '%s': %s", child->arguments.items[0], strerror(failure));
    else if (file_read(log, output, error) && status != 0)
        error_set(error, ERROR_INVALID_PROGRAM, "'%s' did not compile", subject);
    free(log);
    return !error_is_set(error);
}

void child_free(Child *child)
{
    paths_free(&child->arguments);
    paths_free(&child->variables);
}
