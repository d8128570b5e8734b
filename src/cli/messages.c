#include "cli/messages.h"

#include "base/text.h"
#include "vitro.h"

#include <stdlib.h>

static void complain_list(const char *format, va_list arguments)
{
    Text message = {0};
    text_format_list(&message, format, arguments);
    vitro_complain(message.bytes);
    free(message.bytes);
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain_list(format, arguments);
    va_end(arguments);
}

void complain_and_exit(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain_list(format, arguments);
    va_end(arguments);
    exit(VITRO_EXIT_REFUSED);
}
