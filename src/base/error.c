#include "base/error.h"

#include "base/text.h"

#include <stdlib.h>

bool error_set(Error *error, ErrorKind kind, const char *format, ...)
{
    if (error_is_set(error))
        return false;
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&message, format, arguments);
    va_end(arguments);
    *error = (Error){.kind = kind, .message = text_take(&message)};
    return false;
}

bool error_set_default(Error *error, ErrorKind kind)
{
    return error_copy(error, &(Error){.kind = kind});
}

bool error_copy(Error *error, const Error *source)
{
    if (error_is_set(error))
        return false;
    error->kind = source->kind;
    error->message = source->message ? text_printf("%s", source->message) : NULL;
    error->subject = source->subject ? text_printf("%s", source->subject) : NULL;
    return false;
}

void error_clear(Error *error)
{
    free(error->message);
    free(error->subject);
    *error = (Error){0};
}

const char *error_exception_name(ErrorKind kind)
{
#define ERROR_AS_NAME(name, exception) [ERROR_##name] = (exception),
    static const char *const names[ERROR_KIND_COUNT] = {ERROR_KINDS(ERROR_AS_NAME)};
#undef ERROR_AS_NAME
    return names[kind];
}
