#include "vm/exception.h"

#include "base/check.h"
#include "base/reserve.h"
#include "gc/gc_handle.h"
#include "gc/statics.h"
#include "gc/strings.h"
#include "metadata/attribute.h"
#include "types/assembly.h"
#include "types/core.h"
#include "types/dispatch.h"
#include "types/names.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <inttypes.h>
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

/* No constructor runs, as on CoreCLR. There may be no memory to compile one. */
static Object *new_out_of_memory(void)
{
    const uint32_t code = 0x8007000E;
    Error ignored = {0};
    Object *exception = gc_new_object(CORE_CACHED(core_type(error_exception_name(ERROR_OUT_OF_MEMORY))), &ignored);
    error_clear(&ignored);
    if (exception)
        *CORE_FIELD(uint32_t, exception, "System.Exception", "_HResult") = code;
    return exception;
}

/* The heap has a little room past its limit for this, which a program can fill too. So the first time also puts an
 * exception aside, which all threads share whenever there is no room for another. */
static Object *make_out_of_memory(void)
{
    static Object **_Atomic spare;
    Object *exception = new_out_of_memory();
    if (exception && !spare) {
        Object **cell = statics_new_cell();
        *cell = exception;
        spare = cell;
        exception = new_out_of_memory();
    }
    if (exception)
        return exception;
    if (!spare)
        out_of_memory("an exception");
    *CORE_FIELD(Object *, *spare, "System.Exception", "_stackTrace") = NULL;
    return *spare;
}

static Object *take_thrown(void)
{
    Object *exception = current_thread.exception;
    current_thread.exception = NULL;
    return exception;
}

static Object *exception_for(const Error *cause, Error *error)
{
    if (cause->kind == ERROR_THROWN)
        return take_thrown();
    return cause->kind == ERROR_OUT_OF_MEMORY && !cause->message ? make_out_of_memory() : make_exception(cause, error);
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
    Object *exception = exception_for(&cause, &failure);
    handle_top = scope;
    if (!exception)
        exception = exception_from_error(&failure);
    nesting--;
    error_clear(&cause);
    return exception;
}

/* As AssemblyLoadContext.ToString() has it. */
static void append_context(Text *text, uintptr_t context)
{
#define CONTEXT_FIELD(T, object, name) (*CORE_FIELD(T, object, "System.Runtime.Loader.AssemblyLoadContext", name))
    if (context == DEFAULT_CONTEXT) {
        text_append(text, "Default");
        return;
    }
    const Object *object = ((const GcHandle *)context)->target;
    char *name = string_to_utf8(CONTEXT_FIELD(String *, object, "_name")), *type = type_name(object->type);
    text_format(text, "\"%s\" %s #%" PRId64, name ? name : "", type, CONTEXT_FIELD(int64_t, object, "_id"));
    free(name);
    free(type);
#undef CONTEXT_FIELD
}

static void append_origin(Text *text, char letter, Assembly *assembly)
{
    text_format(text, " Type %c originates from '%s' in the context '", letter, assembly_full_name(assembly));
    append_context(text, assembly->context);
    if (*assembly->path)
        text_format(text, "' at location '%s'.", assembly->path);
    else
        text_append(text, "' in a byte array.");
}

void exception_set_invalid_cast(Error *error, const Type *source, const Type *target)
{
    char *source_name = type_short_name(source), *target_name = type_short_name(target);
    if (strcmp(source_name, target_name) != 0) {
        error_set(error, ERROR_INVALID_CAST, "Unable to cast object of type '%s' to type '%s'.", source_name,
                  target_name);
    } else {
        Text origins = {0};
        append_origin(&origins, 'A', source->assembly);
        append_origin(&origins, 'B', target->assembly);
        error_set(error, ERROR_INVALID_CAST, "[A]%s cannot be cast to [B]%s.%s", source_name, target_name,
                  origins.bytes);
        free(origins.bytes);
    }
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

#define WRAPPER "System.Runtime.CompilerServices.RuntimeWrappedException"

Object *exception_wrap(Object *thrown)
{
    if (thrown->type->display[core.exception->depth] == near_address(core.exception))
        return thrown;
    Error error = {0};
    throw_new(WRAPPER, (TypeList){&core.object, 1}, (void *[]){handle_new(thrown).slot}, &error);
    return exception_from_error(&error);
}

static bool asks_for_wrappers(const Image *image)
{
    static const char setting[] = "WrapNonExceptionThrows\1";
    Token attribute = attribute_find(image, token_make(TABLE_ASSEMBLY, 1), "System.Runtime.CompilerServices",
                                     "RuntimeCompatibilityAttribute");
    Blob arguments = attribute_arguments(image, attribute);
    return arguments.size && memmem(arguments.bytes, arguments.size, setting, strlen(setting));
}

Object *exception_as_seen_by(const Method *handling, Object *exception)
{
    if (exception->type != CORE_CACHED(core_type(WRAPPER)) || asks_for_wrappers(handling->owner->assembly->image))
        return exception;
    Object *thrown = *CORE_FIELD(Object *, exception, WRAPPER, "_wrappedException");
    return thrown ? thrown : exception;
}

atomic_bool exception_is_awaited;

void exception_announce(Handle exception)
{
    Error ignored = {0};
    invoke_catching(
        CORE_CACHED(core_overload("System.AppContext", "OnFirstChanceException", type_pointer_to(core.exception))),
        (void *[]){&exception.slot}, NULL, &ignored);
    error_clear(&ignored);
    current_thread.exception = NULL;
}

void exception_announce_unhandled(Handle exception)
{
    Error ignored = {0};
    invoke(core_method("System.AppContext", "OnUnhandledException", 1), (void *[]){exception.slot}, NULL, &ignored);
    error_clear(&ignored);
}

bool exception_ask(Handle exception, Method *declared, char **text)
{
    Error error = {0};
    String *answer = NULL;
    Method *method = dispatch_resolve(((Object *)handle_get(exception))->type, declared, &error);
    bool has_answered = method && invoke(method, (void *[]){exception.slot}, (void *)&answer, &error);
    error_clear(&error);
    current_thread.exception = NULL;
    *text = has_answered ? string_to_utf8(answer) : NULL;
    return has_answered;
}
