#include "report/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *file_name(const char *path)
{
    const char *name = basename(path), *backslash = strrchr(name, '\\');
    return backslash ? backslash + 1 : name;
}

const char *path_as_shown(const char *path)
{
    static char *directory;
    if (!directory && !(directory = realpath(".", NULL)))
        return path;
    size_t length = strlen(directory);
    return !strncmp(path, directory, length) && path[length] == '/' ? path + length + 1 : path;
}

const char *ending_name(Ending ending)
{
    static const char *const names[] = {
        [ENDING_EXIT] = "exit", [ENDING_UNHANDLED] = "unhandled", [ENDING_SIGNAL] = "signal"};
    return names[ending];
}

char *without_tabs(char *text)
{
    for (char *tab = text; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return text;
}

static Figure with_sign(int64_t number, const char *sign)
{
    char digits[sizeof(Figure)];
    int count = snprintf(digits, sizeof(digits), "%" PRIu64, number < 0 ? -(uint64_t)number : (uint64_t)number);
    Figure figure;
    char *end = stpcpy(figure.text, number < 0 ? "-" : sign);
    for (int index = 0; index < count; index++) {
        if (index && (count - index) % 3 == 0)
            *end++ = ',';
        *end++ = digits[index];
    }
    *end = '\0';
    return figure;
}

Figure figure_grouped(int64_t number)
{
    return with_sign(number, "");
}

Figure figure_signed(int64_t number)
{
    return with_sign(number, number ? "+" : "");
}

Figure figure_size(int64_t bytes)
{
    static const char units[] = "KMGTPE";
    Figure figure;
    double size = (double)bytes / 1024;
    const char *unit = units;
    for (; size >= 1000; unit++)
        size /= 1024;
    if (bytes < 1000)
        (void)snprintf(figure.text, sizeof(figure.text), "%" PRId64 " byte%s", bytes, plural(bytes, "s"));
    else
        (void)snprintf(figure.text, sizeof(figure.text), "%.*f %cB", size < 10 ? 2 : size < 100, size, *unit);
    return figure;
}
