#include "base/file.h"

#include "base/reserve.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_read(const char *path, Error *error)
{
    return error_set(error, ERROR_FILE_NOT_FOUND, "cannot read '%s': %m", path);
}

/* Opening a pipe would block, and a device may have no end. */
static bool check_readable(const char *path, Error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return cannot_read(path, error);
    return S_ISREG(status.st_mode) || error_set(error, ERROR_FILE_LOAD, "'%s' is not a regular file", path);
}

static bool may_try_again(void)
{
    return errno == ENOMEM && reserve_lend(0);
}

char *path_real(const char *path)
{
    char *real;
    while (!(real = realpath(path, NULL)) && may_try_again())
        continue;
    return real;
}

DIR *folder_open(const char *path)
{
    DIR *folder;
    while (!(folder = opendir(path)) && may_try_again())
        continue;
    return folder;
}

char *file_resolve(const char *path, Error *error)
{
    char *resolved = check_readable(path, error) ? path_real(path) : NULL;
    if (!resolved)
        cannot_read(path, error);
    return resolved;
}

bool file_read(const char *path, Text *contents, Error *error)
{
    if (!check_readable(path, error))
        return false;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return cannot_read(path, error);
    char block[BUFSIZ];
    do
        text_append_bytes(contents, block, fread(block, 1, sizeof(block), file));
    while (!feof(file) && !ferror(file));
    bool succeeded = !ferror(file) || cannot_read(path, error);
    fclose(file);
    if (!succeeded)
        free(text_take(contents));
    return succeeded;
}

bool file_write(const char *path, const char *contents, Error *error)
{
    FILE *file = fopen(path, "wbe");
    if (file) {
        bool is_written = fputs(contents, file) >= 0;
        if (fclose(file) == 0 && is_written)
            return true;
    }
    return error_set(error, ERROR_FILE_LOAD, "cannot write '%s': %m", path);
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(basename(path), '.');
    return dot ? dot : path + strlen(path);
}

char *path_directory(const char *path)
{
    int length = (int)(basename(path) - path) - 1;
    return text_printf("%.*s", length > 0 ? length : 1, path);
}
