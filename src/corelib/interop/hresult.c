/* corelib/interop/hresult.c: Marshal.GetExceptionForHR. The exception has its class's own message, where CoreCLR has
 * one for some codes. */
#include "base/check.h"
#include "base/text.h"
#include "corelib/internal_calls.h"
#include "corelib/support.h"

#include <stdlib.h>

static const struct {
    uint32_t code;
    const char *name; /* Within System. */
} exceptions[] = {
    {0x80004001, "NotImplemented"},
    {0x80004002, "InvalidCast"},
    {0x80004003, "NullReference"},
    {0x8002000E, "Reflection.TargetParameterCount"},
    {0x80020012, "DivideByZero"},
    {0x80070002, "IO.FileNotFound"},
    {0x80070003, "IO.DirectoryNotFound"},
    {0x80070005, "UnauthorizedAccess"},
    {0x8007000B, "BadImageFormat"},
    {0x8007000E, "OutOfMemory"},
    {0x80070020, "IO.FileLoad"},
    {0x80070026, "IO.EndOfStream"},
    {0x80070057, "Argument"},
    {0x8007007E, "IO.FileNotFound"},
    {0x800700CE, "IO.PathTooLong"},
    {0x80070216, "Arithmetic"},
    {0x800703E9, "StackOverflow"},
    {0x80131430, "Security.Cryptography.Cryptographic"},
    {0x80131500, ""},
    {0x80131501, "System"},
    {0x80131502, "ArgumentOutOfRange"},
    {0x80131503, "ArrayTypeMismatch"},
    {0x80131507, "FieldAccess"},
    {0x80131508, "IndexOutOfRange"},
    {0x80131509, "InvalidOperation"},
    {0x8013150A, "Security.Security"},
    {0x8013150C, "Runtime.Serialization.Serialization"},
    {0x80131510, "MethodAccess"},
    {0x80131511, "MissingField"},
    {0x80131512, "MissingMember"},
    {0x80131513, "MissingMethod"},
    {0x80131515, "NotSupported"},
    {0x80131516, "Overflow"},
    {0x80131517, "Rank"},
    {0x80131518, "Threading.SynchronizationLock"},
    {0x80131519, "Threading.ThreadInterrupted"},
    {0x8013151A, "MemberAccess"},
    {0x80131520, "Threading.ThreadState"},
    {0x80131522, "TypeLoad"},
    {0x80131523, "EntryPointNotFound"},
    {0x80131524, "DllNotFound"},
    {0x80131528, "NotFiniteNumber"},
    {0x80131535, "Runtime.InteropServices.MarshalDirective"},
    {0x80131537, "Format"},
    {0x80131539, "PlatformNotSupported"},
    {0x8013153A, "InvalidProgram"},
    {0x8013153B, "OperationCanceled"},
    {0x80131600, "Application"},
    {0x80131620, "IO.IO"},
    {0x80131621, "IO.FileLoad"},
    {0x80131622, "ObjectDisposed"},
};

static void get_exception(uint32_t code, void *error_information, Handle result)
{
    (void)error_information;
    const char *name = "Runtime.InteropServices.COM";
    for (size_t index = 0; index < COUNT_OF(exceptions); index++)
        if (exceptions[index].code == code)
            name = exceptions[index].name;
    char *full_name = text_printf("System.%sException", name);
    Error error = {0};
    throw_new(full_name, (TypeList){0}, NULL, &error);
    free(full_name);
    handle_set(result, exception_from_error(&error));
    *CORE_FIELD(uint32_t, handle_get(result), "System.Exception", "_HResult") = code;
}

const InternalCall hresult_calls[] = {
    RUNTIME_CALL("MarshalNative_GetExceptionForHR", get_exception),
    END_OF_CALLS,
};
