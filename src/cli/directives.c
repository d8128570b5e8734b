#include "cli/directives.h"

#include "base/check.h"

#include <stdlib.h>
#include <string.h>
#include <uniconv.h>

#define BLANKS " \t"
#define LINE_ENDS "\r\n"

/* These make no difference to how vitro builds a file. */
static const char *const harmless_properties[] = {"AllowUnsafeBlocks", "PublishAot"};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* `text` follows the "#:". */
static bool is_harmless(const char *text)
{
    text += strspn(text, BLANKS);
    if (!starts_with(text, "property"))
        return false;
    text += strlen("property");
    text += strspn(text, BLANKS);
    size_t length = strcspn(text, "=" BLANKS LINE_ENDS);
    for (size_t i = 0; i < COUNT_OF(harmless_properties); i++)
        if (length == strlen(harmless_properties[i]) && strncasecmp(text, harmless_properties[i], length) == 0)
            return true;
    return false;
}

/* Directives precede the first token, among blank lines, comments and other # lines. */
static const char *find_unsupported(const char *text)
{
    while (text) {
        text += strspn(text, BLANKS LINE_ENDS);
        if (starts_with(text, "#:") && !is_harmless(text + 2))
            return text;
        if (starts_with(text, "#") || starts_with(text, "//"))
            text = strpbrk(text, LINE_ENDS);
        else if (starts_with(text, "/*") && (text = strstr(text + 2, "*/")))
            text += 2;
        else
            return NULL;
    }
    return NULL;
}

/* Like the compiler, this knows UTF-16 by its byte order mark. */
static char *decode(const Text *source)
{
    static const char utf8_mark[] = "\xEF\xBB\xBF";
    if (!starts_with(source->bytes, "\xFF\xFE") && !starts_with(source->bytes, "\xFE\xFF"))
        return text_printf("%s", source->bytes + (starts_with(source->bytes, utf8_mark) ? strlen(utf8_mark) : 0));
    size_t length = 0;
    uint8_t *bytes =
        u8_conv_from_encoding("UTF-16", iconveh_question_mark, source->bytes, source->length, NULL, NULL, &length);
    char *text = text_printf("%.*s", (int)length, bytes ? (char *)bytes : "");
    free(bytes);
    return text;
}

bool directives_check(const char *path, const Text *source, Error *error)
{
    char *text = decode(source);
    const char *directive = find_unsupported(text);
    if (directive)
        error_set(error, ERROR_NOT_SUPPORTED,
                  "'%s' has '%.*s', which vitro does not support yet; build it with 'dotnet build' and run the .dll",
                  path, (int)strcspn(directive, LINE_ENDS), directive);
    free(text);
    return !directive;
}
