/* base/error.h: a failure that is the input's or the program's fault. A zeroed Error is clear.
 *
 * E1  A function that takes an Error returns NULL or false exactly when it has set it.
 * E2  The first failure stands: setting an Error that is already set changes nothing.
 * E3  Whoever owns the Error clears it. An Error that reaches managed code becomes its kind's exception. */
#pragma once

#include <stdbool.h>

#define ERROR_KINDS(X)                                                               \
    X(ARGUMENT, "System.ArgumentException")                                          \
    X(ARGUMENT_NULL, "System.ArgumentNullException")                                 \
    X(ARGUMENT_OUT_OF_RANGE, "System.ArgumentOutOfRangeException")                   \
    X(AMBIGUOUS_IMPLEMENTATION, "System.Runtime.AmbiguousImplementationException")   \
    X(AMBIGUOUS_MATCH, "System.Reflection.AmbiguousMatchException")                  \
    X(APPLICATION, "System.ApplicationException")                                    \
    X(ARITHMETIC, "System.ArithmeticException")                                      \
    X(ARRAY_TYPE_MISMATCH, "System.ArrayTypeMismatchException")                      \
    X(BAD_IMAGE, "System.BadImageFormatException")                                   \
    X(CUSTOM_ATTRIBUTE_FORMAT, "System.Reflection.CustomAttributeFormatException")   \
    X(DIVIDE_BY_ZERO, "System.DivideByZeroException")                                \
    X(DLL_NOT_FOUND, "System.DllNotFoundException")                                  \
    X(ENTRY_POINT_NOT_FOUND, "System.EntryPointNotFoundException")                   \
    X(FIELD_ACCESS, "System.FieldAccessException")                                   \
    X(FILE_LOAD, "System.IO.FileLoadException")                                      \
    X(FILE_NOT_FOUND, "System.IO.FileNotFoundException")                             \
    X(INDEX_OUT_OF_RANGE, "System.IndexOutOfRangeException")                         \
    X(INVALID_CAST, "System.InvalidCastException")                                   \
    X(INVALID_OPERATION, "System.InvalidOperationException")                         \
    X(INVALID_PROGRAM, "System.InvalidProgramException")                             \
    X(MARSHAL_DIRECTIVE, "System.Runtime.InteropServices.MarshalDirectiveException") \
    X(MEMBER_ACCESS, "System.MemberAccessException")                                 \
    X(MISSING_FIELD, "System.MissingFieldException")                                 \
    X(MISSING_METHOD, "System.MissingMethodException")                               \
    X(NOT_SUPPORTED, "System.NotSupportedException")                                 \
    X(NULL_REFERENCE, "System.NullReferenceException")                               \
    X(OUT_OF_MEMORY, "System.OutOfMemoryException")                                  \
    X(OVERFLOW, "System.OverflowException")                                          \
    X(PLATFORM_NOT_SUPPORTED, "System.PlatformNotSupportedException")                \
    X(STACK_OVERFLOW, "System.StackOverflowException")                               \
    X(THREAD_STATE, "System.Threading.ThreadStateException")                         \
    X(TYPE_LOAD, "System.TypeLoadException")                                         \
    X(VERIFICATION, "System.Security.VerificationException")

typedef enum {
    ERROR_NONE,
    ERROR_THROWN, /* Managed code threw; the exception is the thread's `exception` (vm/thread.h). */
#define ERROR_AS_ENUM(name, exception) ERROR_##name,
    ERROR_KINDS(ERROR_AS_ENUM)
#undef ERROR_AS_ENUM
        ERROR_KIND_COUNT
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char *message; /* Owned. In CoreCLR's words where a program can see it; NULL for the exception's default. */
    char *subject; /* Owned, optional: the exception's FileName or TypeName. */
} Error;

/* These return false, so that `return error_set(...)` ends a failing function. */
bool error_set(Error *error, ErrorKind kind, const char *format, ...) __attribute__((format(printf, 3, 4), cold));
bool error_set_default(Error *error, ErrorKind kind);
bool error_copy(Error *error, const Error *source);

void error_clear(Error *error);
const char *error_exception_name(ErrorKind kind);

static inline bool error_is_set(const Error *error)
{
    return error->kind != ERROR_NONE;
}
