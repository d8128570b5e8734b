#include "report/output.h"

#include "base/check.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ENDINGS = 3, NEW_FILE_MODE = 0666 };

#define FORMAT_AS_ROW(name, text, ...) {text, {__VA_ARGS__}},
static const struct {
    const char *name, *endings[MOST_ENDINGS + 1];
} formats[] = {FORMATS(FORMAT_AS_ROW)};
#undef FORMAT_AS_ROW

const char *format_name(Format format)
{
    return formats[format].name;
}

Format format_of_path(const char *path, Format otherwise)
{
    size_t length = strlen(path);
    for (Format format = 0; format < FORMAT_COUNT; format++)
        for (const char *const *ending = formats[format].endings; *ending; ending++)
            if (length >= strlen(*ending) && strcasecmp(path + length - strlen(*ending), *ending) == 0)
                return format;
    return otherwise;
}

/* Terminals */

bool is_terminal(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

int terminal_width(int descriptor)
{
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void output_paint(const Output *output, Text *text, Colour colour, const char *content)
{
    bool is_coloured = output->has_colour && colour != COLOUR_NONE;
    if (is_coloured)
        text_format(text, "\033[%dm", colour);
    text_append_printable(text, content);
    if (is_coloured)
        text_append(text, "\033[0m");
}

/* Choosing */

static bool cannot_write(const char *path, Error *error)
{
    return error_set(error, ERROR_FILE_LOAD, "cannot write '%s': %m", path);
}

/* Beside the target, since a rename cannot cross file systems. */
static int create_temporary(const char *target, char **temporary)
{
    char *directory = path_directory(target);
    *temporary = text_printf("%s/.vitro-XXXXXX", directory);
    free(directory);
    return mkostemp(*temporary, O_CLOEXEC);
}

static bool can_replace(const char *target)
{
    if (access(target, W_OK) != 0 && errno != ENOENT)
        return false;
    char *temporary;
    int descriptor = create_temporary(target, &temporary);
    if (descriptor >= 0) {
        close(descriptor);
        unlink(temporary);
    }
    free(temporary);
    return descriptor >= 0;
}

/* A link is followed, so that it survives. */
static char *absolute_path(const char *path)
{
    char *resolved = realpath(path, NULL);
    if (resolved || errno != ENOENT || !*path)
        return resolved;
    char *directory = path[0] == '/' ? NULL : realpath(".", NULL);
    resolved = directory ? text_printf("%s/%s", directory, path) : path[0] == '/' ? text_printf("%s", path) : NULL;
    free(directory);
    return resolved;
}

/* /dev/stdout may lead to a file that the shell has opened, and replacing that would lose the program's output. */
static int standard_stream_at(const struct stat *file)
{
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        struct stat stream;
        if (fstat(descriptor, &stream) == 0 && stream.st_dev == file->st_dev && stream.st_ino == file->st_ino)
            return descriptor;
    }
    return -1;
}

static bool choose_file(Output *output, const char *path)
{
    struct stat file;
    bool exists = stat(path, &file) == 0;
    output->descriptor = exists ? standard_stream_at(&file) : -1;
    if (output->descriptor >= 0)
        return true;
    if (exists && !S_ISREG(file.st_mode)) {
        output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
        return output->descriptor >= 0;
    }
    output->path = absolute_path(path);
    return output->path && can_replace(output->path);
}

bool output_open(Output *output, const char *path_or_null, int descriptor, Format format, Error *error)
{
    *output = (Output){.format = format, .descriptor = path_or_null ? STDOUT_FILENO : descriptor};
    if (path_or_null && strcmp(path_or_null, "-") != 0 && !choose_file(output, path_or_null))
        return cannot_write(path_or_null, error);
    const char *no_colour = getenv("NO_COLOR");
    output->has_colour = output->descriptor >= 0 && is_terminal(output->descriptor) && !(no_colour && *no_colour);
    return true;
}

/* Writing */

/* Whoever shares a pipe or a terminal may have made it non-blocking. */
static bool write_all(int descriptor, const Text *contents)
{
    for (size_t done = 0; done < contents->length;) {
        ssize_t written = write(descriptor, contents->bytes + done, contents->length - done);
        if (written < 0 && errno == EAGAIN)
            (void)poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1);
        else if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

static mode_t mode_for(const char *target)
{
    struct stat older;
    if (stat(target, &older) == 0)
        return older.st_mode & ACCESSPERMS;
    mode_t mask = umask(S_IRWXG | S_IRWXO);
    umask(mask);
    return NEW_FILE_MODE & ~mask;
}

static bool replace(const char *target, const Text *contents, Error *error)
{
    char *temporary;
    int descriptor = create_temporary(target, &temporary);
    bool succeeded = (descriptor >= 0 && write_all(descriptor, contents) && fchmod(descriptor, mode_for(target)) == 0 &&
                      fsync(descriptor) == 0 && rename(temporary, target) == 0) ||
                     cannot_write(target, error);
    if (descriptor >= 0) {
        close(descriptor);
        if (!succeeded)
            unlink(temporary);
    }
    free(temporary);
    return succeeded;
}

bool output_write(const Output *output, const Text *contents, Error *error)
{
    if (output->path)
        return replace(output->path, contents, error);
    /* A reader such as `head` has seen all that it wants. */
    return write_all(output->descriptor, contents) || errno == EPIPE ||
           error_set(error, ERROR_FILE_LOAD, "cannot write the report: %m");
}

static int append_json(const char *bytes, size_t size, void *text)
{
    text_append_bytes(text, bytes, size);
    return 0;
}

bool output_write_json(const Output *output, const json_t *document, Error *error)
{
    Text text = {0};
    CHECK(json_dump_callback(document, append_json, &text, JSON_INDENT(1)) == 0, "a document is not JSON");
    text_append(&text, "\n");
    bool succeeded = output_write(output, &text, error);
    free(text.bytes);
    return succeeded;
}

json_t *json_from_owned(char *text_or_null)
{
    json_t *string = json_from_text(text_or_null);
    free(text_or_null);
    return string;
}

void json_append(Text *text, json_t *value, size_t flags)
{
    json_dump_callback(value, append_json, text, flags | JSON_ENCODE_ANY);
    json_decref(value);
}

json_t *json_from_text(const char *text_or_null)
{
    if (!text_or_null)
        return json_null();
    json_t *string = json_string(text_or_null);
    if (string)
        return string;
    uint16_t *units = text_to_utf16(text_or_null, strlen(text_or_null), NULL);
    char *repaired = text_from_terminated_utf16(units);
    string = json_string(repaired);
    free(repaired);
    free(units);
    return string;
}
