/* corelib/win32.h: CoreLib expects the calls that stand in for Win32's to leave Win32's error codes in errno. */
#pragma once

#include <errno.h>

typedef enum {
    WIN32_SUCCESS = 0,
    WIN32_FILE_NOT_FOUND = 2,
    WIN32_ACCESS_DENIED = 5,
    WIN32_INVALID_HANDLE = 6,
    WIN32_INVALID_PARAMETER = 87,
    WIN32_INVALID_NAME = 123,
    WIN32_ALREADY_EXISTS = 183,
    WIN32_VARIABLE_NOT_FOUND = 203,
    WIN32_NAME_TOO_LONG = 206,
    WIN32_NOT_OWNER = 288,
    WIN32_TOO_MANY_POSTS = 298,
} Win32Error;

/* Returns 0, which is how most of those calls fail. */
static inline int win32_fail(Win32Error code)
{
    errno = code;
    return 0;
}
