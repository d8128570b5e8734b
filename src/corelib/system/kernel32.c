/* corelib/system/kernel32.c: Interop.Kernel32: environment variables.
 *
 * As on CoreCLR, managed code has its own copy of the environment, because setenv() is unsafe beside other threads. */
#include "base/check.h"
#include "base/text.h"
#include "base/vector.h"
#include "corelib/internal_calls.h"
#include "corelib/support.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* CoreLib expects Win32's error code in errno. */
enum { WIN32_VARIABLE_NOT_FOUND = 203 };

static pthread_mutex_t variables_lock = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(char *) variables; /* Each is "name=value". */

static void lock_variables(void)
{
    static bool is_copied;
    pthread_mutex_lock(&variables_lock);
    for (char **entry = environ; !is_copied && entry && *entry; entry++)
        VECTOR_PUSH(&variables, memory_duplicate(*entry, strlen(*entry) + 1));
    is_copied = true;
}

static void unlock_variables(void)
{
    pthread_mutex_unlock(&variables_lock);
}

static char **find_variable(const char *name)
{
    size_t length = strlen(name);
    if (length == 0 || strchr(name, '='))
        return NULL;
    VECTOR_EACH (entry, &variables) {
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return entry;
    }
    return NULL;
}

/* Win32's way to return text: its length if it fits with its terminator, and otherwise the room that it needs. */
static uint32_t copy_out(const char *text, uint16_t *buffer, uint32_t capacity)
{
    size_t length;
    uint16_t *units = text_to_utf16(text, strlen(text), &length);
    bool fits = length < capacity;
    if (fits)
        memcpy(buffer, units, (length + 1) * sizeof *units);
    free(units);
    return (uint32_t)(fits ? length : length + 1);
}

static uint32_t get_variable(const uint16_t *name_units, uint16_t *buffer, uint32_t capacity)
{
    char *name = text_from_terminated_utf16(name_units);
    lock_variables();
    char **entry = find_variable(name);
    uint32_t length = entry ? copy_out(*entry + strlen(name) + 1, buffer, capacity) : 0;
    unlock_variables();
    free(name);
    errno = entry ? 0 : WIN32_VARIABLE_NOT_FOUND;
    return length;
}

/* A null value removes the variable. CoreLib has checked the name. */
static Bool32 set_variable(const uint16_t *name_units, const uint16_t *value_units)
{
    char *name = text_from_terminated_utf16(name_units), *value = text_from_terminated_utf16(value_units);
    lock_variables();
    for (char **entry; (entry = find_variable(name));) {
        free(*entry);
        *entry = variables.items[--variables.count];
    }
    if (value)
        VECTOR_PUSH(&variables, text_printf("%s=%s", name, value));
    unlock_variables();
    free(name);
    free(value);
    return true;
}

/* Each entry is zero-terminated, and an empty one ends the block. */
static uint16_t *get_all_variables(void)
{
    Text block = {0};
    lock_variables();
    VECTOR_EACH (entry, &variables) {
        if (**entry)
            text_append_bytes(&block, *entry, strlen(*entry) + 1);
    }
    unlock_variables();
    uint16_t *units = text_to_utf16(block.bytes ? block.bytes : "", block.length, NULL);
    free(block.bytes);
    return units;
}

static Bool32 free_all_variables(uint16_t *block)
{
    free(block);
    return true;
}

const InternalCall kernel32_calls[] = {
    NATIVE_CALL("GetEnvironmentVariableW", get_variable),
    NATIVE_CALL("SetEnvironmentVariableW", set_variable),
    NATIVE_CALL("GetEnvironmentStringsW", get_all_variables),
    NATIVE_CALL("FreeEnvironmentStringsW", free_all_variables),
    END_OF_CALLS,
};
