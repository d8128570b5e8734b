#include "cli/building/directives.h"

#include "base/check.h"
#include "base/file.h"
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

/* What follows the name of a directive of this kind, or NULL. */
static const char *argument_of(const char *directive, const char *kind)
{
    if (!starts_with(directive, kind))
        return NULL;
    directive += strlen(kind);
    return directive + strspn(directive, BLANKS);
}

static bool is_harmless(const char *directive)
{
    const char *text = argument_of(directive, "property");
    if (!text)
        return false;
    size_t length = strcspn(text, "=" BLANKS LINE_ENDS);
    for (size_t i = 0; i < COUNT_OF(harmless_properties); i++)
        if (length == strlen(harmless_properties[i]) && strncasecmp(text, harmless_properties[i], length) == 0)
            return true;
    return false;
}

/* Directives precede the first token, among blank lines, comments and other # lines. Gives the name of the next. */
static const char *find_directive(const char *text)
{
    while (text) {
        text += strspn(text, BLANKS LINE_ENDS);
        if (starts_with(text, "#:"))
            return text + 2 + strspn(text + 2, BLANKS);
        if (starts_with(text, "#") || starts_with(text, "//"))
            text = strpbrk(text, LINE_ENDS);
        else if (starts_with(text, "/*") && (text = strstr(text + 2, "*/")))
            text += 2;
        else
            return NULL;
    }
    return NULL;
}

#define EACH_DIRECTIVE(directive, text)                           \
    for (const char *directive = find_directive(text); directive; \
         directive = find_directive(strpbrk(directive, LINE_ENDS)))

static char *decode(const Text *source)
{
    return source_text_decode((Blob){(const uint8_t *)source->bytes, source->length});
}

bool directives_change_build(const Text *source)
{
    char *text = decode(source);
    bool has_any = false;
    EACH_DIRECTIVE (directive, text)
        has_any |= !is_harmless(directive);
    free(text);
    return has_any;
}

/* The folder above the pattern's first wildcard, if it has one. */
static void add_searched_folder(const char *path, const char *pattern, Paths *folders)
{
    size_t length = strcspn(pattern, "*?" LINE_ENDS);
    if (pattern[length] != '*' && pattern[length] != '?')
        return;
    while (length > 0 && pattern[length - 1] != '/')
        length--;
    int base_length = *pattern == '/' ? 0 : (int)(basename(path) - path);
    VECTOR_PUSH(folders, text_printf("%.*s%.*s", base_length, path, (int)length, pattern));
}

void directives_add_searched_folders(const char *path, Paths *folders)
{
    Text source = {0};
    Error ignored = {0};
    char *text = file_read(path, &source, &ignored) ? decode(&source) : NULL;
    EACH_DIRECTIVE (directive, text)
        if (argument_of(directive, "include"))
            add_searched_folder(path, argument_of(directive, "include"), folders);
    error_clear(&ignored);
    free(text);
    free(source.bytes);
}
