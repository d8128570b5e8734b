#include "embed/entrance.h"

#include "base/text.h"
#include "types/core.h"
#include "types/names.h"
#include "vm/exception.h"
#include "vm/thread.h"

#include <stdlib.h>

_Atomic RuntimeStage runtime_stage;

bool visit_enter(Visit *visit)
{
    RuntimeStage stage = runtime_stage;
    if (stage != RUNTIME_STARTED)
        return error_set(&visit->error, ERROR_INVALID_OPERATION, "The runtime %s.",
                         stage == RUNTIME_SHUT_DOWN ? "has been shut down" : "is not started; call vitro_start");
    thread_enter();
    visit->scope = handle_top;
    visit->has_entered = true;
    return true;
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
    char *message, *details;
    exception_ask(exception, core_method("System.Exception", "get_Message", 0), &message);
    exception_ask(exception, core_method("System.Exception", "ToString", 0), &details);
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

bool refuse(Error *error, char *name, const char *reason_format, ...)
{
    Text reason = {0};
    va_list arguments;
    va_start(arguments, reason_format);
    text_format_list(&reason, reason_format, arguments);
    va_end(arguments);
    error_set(error, ERROR_ARGUMENT, "'%s' %s.", name, reason.bytes);
    free(reason.bytes);
    free(name);
    return false;
}

void vitro_release(VitroObject *object)
{
    if (!object)
        return;
    thread_enter();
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
