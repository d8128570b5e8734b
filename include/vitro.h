/* vitro.h: .NET in a C or C++ program. docs/embedding.md has an example and the limits.
 *
 * - A process has one runtime, and starts it once.
 * - A function that can fail returns NULL, or an error that the caller frees with vitro_error_free().
 * - Any thread may call any function. Between calls a thread never delays the collector.
 * - Objects move, so C holds them by handle. Each VitroObject that C is given is C's to release; NULL is null.
 * - Assemblies, types and methods last as long as the process. Text is UTF-8. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct VitroAssembly VitroAssembly;
typedef struct VitroType VitroType;
typedef struct VitroMethod VitroMethod;
typedef struct VitroObject VitroObject;
typedef void (*VitroFunction)(void);

/* Errors */

typedef struct {
    const char *type;       /* The exception's class, such as "System.FormatException". */
    const char *message;    /* Its Message. */
    const char *details;    /* Its ToString(): the message, inner exceptions and stack trace. */
    VitroObject *exception; /* Released with the error. NULL unless managed code threw it. */
} VitroError;

void vitro_error_free(VitroError *error);

/* An exception that no call can return, such as one on a thread of the pool, goes to this function, on the thread
 * that threw. The error is only lent. By default, or given NULL, it is printed on stderr. */
void vitro_on_unhandled(void (*handler)(const VitroError *error));

/* The runtime */

/* Before the start, sets an option of the command line: "tier" to "baseline", say. A switch is "on" or "off". The
 * switch "code-cache" is off unless it is set here. */
VitroError *vitro_set_option(const char *name, const char *value);

/* Starts the runtime with the frameworks and dependencies of the .dll at `path`, which may be a library, and loads it.
 * After a failure the runtime cannot be started, unless there was no such file. */
VitroError *vitro_start(const char *path, VitroAssembly **assembly);

/* Raises AppDomain.ProcessExit and stops the compiler. Later calls fail, except those that release and free. */
VitroError *vitro_shut_down(void);

/* A thread is attached by its first call, and detached when it ends; these choose the moments. A thread may not detach
 * while managed code is calling it. */
VitroError *vitro_attach_thread(void);
VitroError *vitro_detach_thread(void);

/* Makes `function` the C side of `[DllImport("__Internal")] static extern ... name(...)`. It may precede the start. */
VitroError *vitro_expose(const char *name, VitroFunction function);

/* Finding code */

VitroError *vitro_load(const char *path, VitroAssembly **assembly);

/* `name` is as in C#: "Shop.Cart", "int", "Dictionary<string, Cart>". The class library's types are found too. */
VitroError *vitro_find_type(VitroAssembly *assembly, const char *name, VitroType **type);

/* `name` is "Add", or "Add(string, int)" to choose among overloads. Inherited methods are found too. A constructor is
 * ".ctor", and a property's getter "get_Total". */
VitroError *vitro_find_method(VitroType *type, const char *name, VitroMethod **method);

/* Calls */

typedef enum {
    VITRO_VOID,
    VITRO_BOOLEAN,
    VITRO_INTEGER, /* Any integer, char, enum or pointer. A ulong has the same bits. */
    VITRO_REAL,
    VITRO_OBJECT, /* A reference, or a box that stands for a struct or a Nullable. */
    VITRO_TEXT,   /* Only from C, where it becomes a new string. */
} VitroKind;

typedef struct {
    VitroKind kind;
    union {
        bool boolean;
        int64_t integer;
        double real;
        VitroObject *object;
        const char *text;
    };
} VitroValue;

/* `this` is the first argument, and chooses the override. A constructor takes none, and gives the new object. A `ref`,
 * `out` or `in` parameter of a value type takes a box, which the call may change. `result` may be NULL. */
VitroError *vitro_call(VitroMethod *method, const VitroValue *arguments, size_t count, VitroValue *result);

/* A static method as a C function: the fastest way to call it. Its arguments are marshalled as a delegate's are. If it
 * throws, the exception is unhandled and the function returns zero. Do not call it after vitro_shut_down(). */
VitroError *vitro_function(VitroMethod *method, VitroFunction *function);

/* Objects */

VitroError *vitro_retain(VitroObject *object, VitroObject **copy); /* Another handle to the same object. */
void vitro_release(VitroObject *object);

VitroError *vitro_type_of(VitroObject *object, VitroType **type);

/* These copy the bytes of a value that holds no references. `size` must be the type's. */
VitroError *vitro_box(VitroType *type, const void *value, size_t size, VitroObject **box);
VitroError *vitro_unbox(VitroObject *box, VitroType *type, void *value, size_t size);

VitroError *vitro_new_string(const char *text, size_t size, VitroObject **string);

/* The caller frees `*text` with free(). It ends with a zero, which `*size` does not count. `size` may be NULL. */
VitroError *vitro_read_string(VitroObject *string, char **text, size_t *size);

/* An array of several dimensions is taken as one row. */
VitroError *vitro_new_array(VitroType *element, size_t length, VitroObject **array);
VitroError *vitro_array_length(VitroObject *array, size_t *length);
VitroError *vitro_array_get(VitroObject *array, size_t index, VitroValue *element);
VitroError *vitro_array_set(VitroObject *array, size_t index, VitroValue element);

/* These copy `size` bytes, from or to the elements that begin at `index`. The elements hold no references. */
VitroError *vitro_array_read(VitroObject *array, size_t index, void *bytes, size_t size);
VitroError *vitro_array_write(VitroObject *array, size_t index, const void *bytes, size_t size);

/* Whole programs */

/* In place of vitro_start(), for a process that exists to run the program at `path`. As on `dotnet`, Environment.Exit,
 * a stack overflow and an unhandled exception then end the process. */
VitroError *vitro_start_program(const char *path, VitroAssembly **assembly);

/* Calls the assembly's Main. `status` may be NULL, and receives Environment.ExitCode, which a result of Main sets.
 * What Main throws is an error after vitro_start(), and unhandled after vitro_start_program(). */
VitroError *vitro_call_main(VitroAssembly *assembly, char *const *arguments, int count, int *status);

/* Waits for the foreground threads, raises AppDomain.ProcessExit, flushes C's streams and ends the process with
 * Environment.ExitCode. No atexit() function runs. Returns only if the runtime is not running. */
VitroError *vitro_exit(void);

enum {
    VITRO_EXIT_REFUSED = 2,     /* Vitro cannot do what was asked. */
    VITRO_EXIT_OVER_BUDGET = 3, /* A program has allocated more than it was allowed. */
};

typedef struct {
    const char *assembly; /* The path of a .dll. NAME.runtimeconfig.json and the libraries it needs lie beside it. */
    char *const *arguments;
    int argument_count;
} VitroProgram;

/* vitro_start_program(), vitro_call_main() and vitro_exit(). Returns only if the program cannot start, with a message
 * for the user that the caller frees. */
char *vitro_run(const VitroProgram *program);

/* Writes a message for the user on stderr, as one line. Control characters, which names of files may hold, are
 * spelled out. */
void vitro_complain(const char *message);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
