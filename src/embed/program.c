/* embed/program.c: running a whole program. */
#include "base/text.h"
#include "embed/entrance.h"
#include "embed/owner.h"
#include "host/application.h"
#include "host/main_method.h"
#include "types/core.h"
#include "vm/invoke.h"
#include "vm/managed_thread.h"
#include "vm/shutdown.h"

static bool check_arguments(char *const *arguments, int count, Error *error)
{
    if (count < 0)
        return error_set(error, ERROR_ARGUMENT_OUT_OF_RANGE, "The count of arguments is %d.", count);
    for (int index = 0; index < count; index++)
        if (!GIVEN(arguments) || !GIVEN(arguments[index]))
            return false;
    return true;
}

static bool call_main(Assembly *assembly, char *const *arguments, int count, int *status, Error *error)
{
    Method *main = main_method_find(assembly, error);
    if (!main)
        return false;
    Handle array = handle_new(NULL);
    bool is_ready = main_method_make_arguments(assembly, arguments, count, array, error) &&
                    application_run_startup_hooks(error) && module_initialize(assembly, error);
    int32_t result = 0;
    if (vm_host->is_guest) {
        if (!is_ready || !invoke(main, (void *[]){array.slot}, &result, error))
            return false;
    } else {
        if (!is_ready)
            owner_fail(error);
        invoke_outermost(main, (void *[]){array.slot}, &result);
    }
    if (method_signature(main, error)->result != core.void_type)
        shutdown_exit_code = result;
    if (status)
        *status = shutdown_exit_code;
    return true;
}

VitroError *vitro_call_main(VitroAssembly *assembly, char *const *arguments, int count, int *status)
{
    VISIT(GIVEN(assembly) && check_arguments(arguments, count, error) &&
          call_main((Assembly *)assembly, arguments, count, status, error));
}

VitroError *vitro_exit(void)
{
    Visit visit = {0};
    if (!visit_enter(&visit))
        return visit_leave(&visit);
    managed_threads_wait_for_foreground();
    shutdown_exit();
}

char *vitro_run(const VitroProgram *program)
{
    VitroAssembly *assembly = NULL;
    VitroError *error = vitro_start_program(program->assembly, &assembly);
    if (!error)
        error = vitro_call_main(assembly, program->arguments, program->argument_count, NULL);
    if (!error)
        error = vitro_exit();
    char *message = text_printf("%s", error->message);
    vitro_error_free(error);
    return message;
}
