/* vm/lock_file.h: the file through which one user's processes share a named mutex. The kernel drops its locks with
 * the process, so a crash leaves nothing held. Nothing here waits for long, or touches the heap. */
#pragma once

#include <stdbool.h>

typedef struct {
    char *path;
    int descriptor;
} LockFile;

/* The file for a name, in this session or in all. The caller frees it. NULL, with errno, if there is no safe place. */
char *lock_file_path(const char *name, bool is_global);

/* Takes the path over if it succeeds. `existed` says whether another process has it open; if none has and it may not
 * be created, errno is ENOENT. */
bool lock_file_open(LockFile *file, char *path, bool may_create, bool *existed);
void lock_file_close(LockFile *file);

/* `was_abandoned` says whether the last owner ended without releasing it. */
bool lock_file_try_take(const LockFile *file, bool *was_abandoned);
void lock_file_release(const LockFile *file, bool is_abandoned);
