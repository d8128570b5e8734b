#include "corelib/loading/load_errors.h"

#include "base/check.h"
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "vm/thread.h"

#include <stdlib.h>

/* CoreCLR's words for an HRESULT. */
static void append_reason(Text *text, uint32_t code)
{
    static const struct {
        uint32_t code;
        const char *text;
    } reasons[] = {
        {0x80070002, "The system cannot find the file specified.\n"},
        {0x8007000B, "An attempt was made to load a program with an incorrect format.\n (0x8007000B)"},
        {0x80131500, "General Exception (0x80131500)"},
        {0x80131509, "An operation is not legal in the current state. (0x80131509)"},
        {0x80131621, "Could not find or load a specific file. (0x80131621)"},
    };
    for (size_t index = 0; index < COUNT_OF(reasons); index++) {
        if (reasons[index].code == code) {
            text_append(text, reasons[index].text);
            return;
        }
    }
    text_format(text, "(0x%08X)", code);
}

void load_error_wrap(const char *name, Error *error)
{
    Handle cause = handle_new(exception_from_error(error));
    Type *type = ((Object *)handle_get(cause))->type;
    if (type == core_type("System.IO.FileNotFoundException") || type == core_type("System.IO.FileLoadException") ||
        type == core_type("System.BadImageFormatException")) {
        current_thread.exception = handle_get(cause);
        error_set_default(error, ERROR_THROWN);
        return;
    }
    Text reason = {0};
    append_reason(&reason, *CORE_FIELD(uint32_t, handle_get(cause), "System.Exception", "_HResult"));
    char *text = text_printf("Could not load file or assembly '%s'. %s", name, reason.bytes);
    Handle message = handle_new(string_from_utf8(text, error)), file = handle_new(string_from_utf8(name, error));
    free(text);
    free(reason.bytes);
    throw_new("System.IO.FileLoadException", (TypeList){(Type *[]){core.string, core.string, core.exception}, 3},
              (void *[]){message.slot, file.slot, cause.slot}, error);
}

/* The messages of exceptions that a program makes itself. Those that the loader raises carry their own. */

static void get_file_load_format(int32_t code, Handle result)
{
    (void)code;
    return_string(result, "Could not load file or assembly '{0}'. {1}");
}

static void get_reason(uint32_t code, Handle result)
{
    Text text = {0};
    append_reason(&text, code);
    return_text(result, &text);
}

static void get_type_load_format(int32_t resource, Handle result)
{
    (void)resource;
    return_string(result, "Could not load type '{0}' from assembly '{1}'.");
}

const InternalCall load_errors_calls[] = {
    RUNTIME_CALL("FileLoadException_GetMessageForHR", get_reason),
    RUNTIME_CALL("GetFileLoadExceptionMessage", get_file_load_format),
    RUNTIME_CALL("GetTypeLoadExceptionMessage", get_type_load_format),
    END_OF_CALLS,
};
