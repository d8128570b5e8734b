/* base/file.h: small files, read and written whole. Messages name the path and the system's reason. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <dirent.h>

/* realpath() and opendir(), which do not take a lack of memory for a missing file (base/reserve.h). */
char *path_real(const char *path);
DIR *folder_open(const char *path);

/* The real, absolute path of a regular file that may be read. The caller frees it. */
char *file_resolve(const char *path, Error *error);

/* `contents` is empty before, and has bytes after a success even if the file is empty. */
bool file_read(const char *path, Text *contents, Error *error);
bool file_write(const char *path, const char *contents, Error *error);

/* The last dot of the file's name and what follows it, or the end of `path`. */
const char *path_extension(const char *path);

/* The folder of the file at an absolute path. The caller frees it. */
char *path_directory(const char *path);
