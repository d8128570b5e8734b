#include "vm/exception.h"

#include "base/check.h"
#include "gc/strings.h"
#include "types/core.h"
#include "types/names.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <stdlib.h>
#include <string.h>

static bool set_text(Handle exception, const char *field_name, const char *text_or_null, Error *error)
{
    const Field *field = type_find_field(((Object *)handle_get(exception))->type, field_name);
    if (!text_or_null || !field)
        return true;
    String *string = string_from_utf8(text_or_null, error);
    if (string)
        gc_write((Object **)(object_data(handle_get(exception)) + field->offset), (Object *)string);
    return string;
}

/* Constructors disagree on what a string parameter means, so the message replaces the default one afterwards. */
static Object *make_exception(const Error *cause, Error *error)
{
    Type *type = core_type(error_exception_name(cause->kind));
    Handle exception = handle_new(gc_new_object(type, error));
    bool is_made = handle_get(exception) &&
                   invoke(type_find_method(type, ".ctor", 0), (void *[]){exception.slot}, NULL, error) &&
                   set_text(exception, "_message", cause->message, error) &&
                   set_text(exception, "<FileName>k__BackingField", cause->subject, error) &&
                   set_text(exception, "_fileName", cause->subject, error) &&
                   set_text(exception, "_className", cause->subject, error);
    return is_made ? handle_get(exception) : NULL;
}

static Object *take_thrown(void)
{
    Object *exception = current_thread.exception;
    current_thread.exception = NULL;
    return exception;
}

Object *exception_from_error(Error *error)
{
    /* Making an exception runs managed code, which may fail in turn, but not for ever. */
    enum { MOST_NESTING = 8 };
    static __thread int nesting;
    Error cause = *error, failure = {0};
    *error = (Error){0};
    if (++nesting > MOST_NESTING)
        fatal("cannot make the exception %s: %s", error_exception_name(cause.kind), cause.message ? cause.message : "");
    Object **scope = handle_top;
    Object *exception = cause.kind == ERROR_THROWN ? take_thrown() : make_exception(&cause, &failure);
    handle_top = scope;
    if (!exception)
        exception = exception_from_error(&failure);
    nesting--;
    error_clear(&cause);
    return exception;
}

void exception_set_invalid_cast(Error *error, const Type *source, const Type *target)
{
    char *source_name = type_name(source), *target_name = type_name(target);
    error_set(error, ERROR_INVALID_CAST, "Unable to cast object of type '%s' to type '%s'.", source_name, target_name);
    free(source_name);
    free(target_name);
}

bool throw_new(const char *type_name, TypeList parameters, void *const *arguments, Error *error)
{
    enum { MOST_ARGUMENTS = 4 };
    CHECK(parameters.count <= MOST_ARGUMENTS, "too many arguments for an exception");
    Type *type = core_type(type_name);
    Method *constructor = core_constructor(type, parameters, error);
    Handle exception = handle_new(constructor ? gc_new_object(type, error) : NULL);
    if (!handle_get(exception))
        return false;
    void *all_arguments[MOST_ARGUMENTS + 1] = {exception.slot};
    for (uint32_t i = 0; i < parameters.count; i++)
        all_arguments[i + 1] = arguments[i];
    if (!invoke(constructor, all_arguments, NULL, error))
        return false;
    current_thread.exception = handle_get(exception);
    return error_set_default(error, ERROR_THROWN);
}
