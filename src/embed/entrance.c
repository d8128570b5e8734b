#include "embed/entrance.h"

#include "base/text.h"
#include "gc/strings.h"
#include "types/core.h"
#include "types/dispatch.h"
#include "types/names.h"
#include "vm/exception.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <stdlib.h>

_Atomic RuntimeStage runtime_stage;

static void turn_running(void)
{
    if (current_thread.is_attached)
        thread_turn_running();
    else
        thread_attach();
}

bool visit_enter(Visit *visit)
{
    RuntimeStage stage = runtime_stage;
    if (stage != RUNTIME_STARTED)
        return error_set(&visit->error, ERROR_INVALID_OPERATION, "The runtime %s.",
                         stage == RUNTIME_SHUT_DOWN ? "has been shut down" : "is not started; call vitro_start");
    turn_running();
    visit->scope = handle_top;
    visit->has_entered = true;
    return true;
}

/* NULL if the exception's own method fails. */
static char *ask_exception(Handle exception, const char *method_name)
{
    Error error = {0};
    String *answer = NULL;
    Type *type = ((Object *)handle_get(exception))->type;
    Method *method = dispatch_resolve(type, core_method("System.Exception", method_name, 0), &error);
    bool has_answered = method && invoke(method, (void *[]){exception.slot}, (void *)&answer, &error);
    error_clear(&error);
    current_thread.exception = NULL;
    return has_answered ? string_to_utf8(answer) : NULL;
}

/* Takes the texts. */
static VitroError *make_error(char *type, char *message_or_null, char *details_or_null, VitroObject *exception)
{
    char *message = message_or_null ? message_or_null : text_printf("Exception of type '%s' was thrown.", type);
    char *details = details_or_null ? details_or_null : text_printf("%s: %s", type, message);
    return memory_duplicate(&(VitroError){type, message, details, exception}, sizeof(VitroError));
}

VitroError *error_of_exception(Handle exception)
{
    char *message = ask_exception(exception, "get_Message"), *details = ask_exception(exception, "ToString");
    Object *object = handle_get(exception);
    return make_error(type_name(object->type), message, details, hold(object));
}

static VitroError *convert_error(Error *error)
{
    if (error->kind == ERROR_THROWN)
        return error_of_exception(handle_new(exception_from_error(error)));
    char *message = error->message ? text_printf("%s", error->message) : NULL;
    VitroError *converted = make_error(text_printf("%s", error_exception_name(error->kind)), message, NULL, NULL);
    error_clear(error);
    return converted;
}

VitroError *visit_leave(Visit *visit)
{
    VitroError *error = error_is_set(&visit->error) ? convert_error(&visit->error) : NULL;
    if (visit->has_entered) {
        handle_top = visit->scope;
        thread_turn_native();
    }
    return error;
}

bool is_given(const void *argument, const char *name, Error *error)
{
    return argument || error_set(error, ERROR_ARGUMENT_NULL, "Value cannot be null. (Parameter '%s')", name);
}

void vitro_release(VitroObject *object)
{
    if (!object)
        return;
    turn_running();
    gc_handle_free((GcHandle *)object);
    thread_turn_native();
}

void vitro_error_free(VitroError *error)
{
    if (!error)
        return;
    vitro_release(error->exception);
    free((char *)error->type);
    free((char *)error->message);
    free((char *)error->details);
    free(error);
}
