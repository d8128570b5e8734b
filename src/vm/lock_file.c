/* Each process that has the file open shares a lock on one byte, and the owner locks another. The file is not empty
 * while it is owned. flock() guards its making and removal. */
#include "vm/lock_file.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BYTE_OF_USERS, BYTE_OF_OWNER };

static bool is_private_directory(const char *path)
{
    struct stat status;
    if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || lstat(path, &status) != 0)
        return false;
    errno = EACCES;
    return S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & (S_IRWXG | S_IRWXO));
}

char *lock_file_path(const char *name, bool is_global)
{
    Text path = {0};
    text_format(&path, "/tmp/.vitro-mutexes-%u", geteuid());
    if (!is_private_directory(path.bytes)) {
        free(path.bytes);
        return NULL;
    }
    struct sha256_ctx hasher;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&hasher);
    sha256_update(&hasher, strlen(name), (const uint8_t *)name);
    sha256_digest(&hasher, sizeof digest, digest);
    text_format(&path, "/%d-", is_global ? -1 : getsid(0));
    for (size_t index = 0; index < sizeof digest; index++)
        text_format(&path, "%02x", digest[index]);
    return path.bytes;
}

static bool lock_byte(int descriptor, off_t byte, short kind)
{
    return fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = kind, .l_start = byte, .l_len = 1}) == 0;
}

/* Opens and guards the file that has the name now: the last user of an earlier one may be removing it. */
static int open_guarded(const char *path)
{
    for (;;) {
        int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
        struct stat status;
        if (descriptor < 0 || (flock(descriptor, LOCK_EX) == 0 && fstat(descriptor, &status) == 0 && status.st_nlink))
            return descriptor;
        close(descriptor);
    }
}

static bool is_only_user(int descriptor)
{
    return lock_byte(descriptor, BYTE_OF_USERS, F_WRLCK);
}

bool lock_file_open(LockFile *file, char *path, bool may_create, bool *existed)
{
    int descriptor = open_guarded(path);
    if (descriptor < 0)
        return false;
    *existed = !is_only_user(descriptor);
    if (!*existed && (!may_create || ftruncate(descriptor, 0) != 0)) {
        unlink(path);
        close(descriptor);
        errno = ENOENT;
        return false;
    }
    lock_byte(descriptor, BYTE_OF_USERS, F_RDLCK);
    flock(descriptor, LOCK_UN);
    *file = (LockFile){path, descriptor};
    return true;
}

void lock_file_close(LockFile *file)
{
    if (flock(file->descriptor, LOCK_EX) == 0 && is_only_user(file->descriptor))
        unlink(file->path);
    close(file->descriptor);
    free(file->path);
}

bool lock_file_try_take(const LockFile *file, bool *was_abandoned)
{
    if (!lock_byte(file->descriptor, BYTE_OF_OWNER, F_WRLCK))
        return false;
    *was_abandoned = lseek(file->descriptor, 0, SEEK_END) > 0;
    (void)!ftruncate(file->descriptor, 1);
    return true;
}

void lock_file_release(const LockFile *file, bool is_abandoned)
{
    if (!is_abandoned)
        (void)!ftruncate(file->descriptor, 0);
    lock_byte(file->descriptor, BYTE_OF_OWNER, F_UNLCK);
}
