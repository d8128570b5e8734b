#include "cli/building/directives.h"

#include "base/check.h"
#include "inspect/source_text.h"

#include <stdlib.h>
#include <string.h>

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
static const char *find_effective(const char *text)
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

bool directives_change_build(const Text *source)
{
    char *text = source_text_decode((Blob){(const uint8_t *)source->bytes, source->length});
    bool has_any = find_effective(text);
    free(text);
    return has_any;
}
