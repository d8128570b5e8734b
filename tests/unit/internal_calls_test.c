/* Every internal call of the installed CoreLib is implemented, or is listed here with the reason why not. */
#include "types_host.h"

#include "base/check.h"
#include "corelib/internal_calls.h"
#include "ir/import/importer.h"
#include "types/names.h"

#include <fnmatch.h>
#include <string.h>

/* Globs over "Namespace.Type::Method", or over a QCall's entry point. */
static const struct {
    const char *reason, *patterns[24];
} absences[] = {
    {"COM, and Windows's structured exceptions",
     {"ComWrappers_*", "TrackerObjectManager_*", "*.Marshal::GetExceptionCode", "*.Marshal::GetExceptionPointers"}},
    {"EventPipe sessions and LTTng, which never start",
     {"EventPipeInternal_*", "AssemblyNative_Trace*", "EventSource_GetClrConfig", "LogEventSource"}},
    {"hot reload", {"AssemblyNative_ApplyUpdate", "RuntimeFieldHandle_GetEnCFieldAddr"}},
    {"aborting a thread, for the obsolete ControlledExecution.Run", {"ThreadNative_Abort", "ThreadNative_ResetAbort"}},
    {"called only by code that CoreCLR's compiler or its marshalling stubs generate",
     {"Array_CreateInstanceMDArray", "Delegate_Construct", "Delegate_AdjustTarget",
      "Delegate_InitializeVirtualCallStub", "String_StrCns", "GenericHandleWorker", "InitClassHelper",
      "GetThreadStaticsBy*", "ResolveVirtualFunctionPointer", "*TailCall*", "*.CastHelpers::WriteBarrier",
      "*.MethodTable::GetMethodTableMatchingParentClass", "ExceptionNative_Throw*", "*::CatchAtSafePoint",
      "ThreadNative_PollGC", "StubHelpers_*", "System.StubHelpers.*", "Mngd*Marshaler_*"}},
    {"called only by CoreCLR's own unwinder and binder",
     {"Sfi*", "EHEnum*", "CallFilterFunclet", "AppendExceptionStackFrame", "AssemblyName_InitializeAssemblySpec"}},
    {"called only for unloadable types, for frozen segments, or when a fast path fails, as none does here",
     {"LoaderAllocator_Destroy", "*::GetLoaderAllocatorHandle", "GCInterface_*FrozenSegment", "*WithGCTransition",
      "Delegate_GetMulticastInvokeSlow"}},
};

static bool is_used[COUNT_OF(absences)][COUNT_OF(absences->patterns)];

/* NULL for any other method. The caller frees it. */
static char *name_of_call(const Method *method)
{
    NativeImport import;
    if (method_native_import(method, &import))
        return strcmp(import.library, "QCall") ? NULL : text_printf("%s", import.entry);
    return method->implementation & METHOD_IMPLEMENTATION_INTERNAL_CALL ? method_name(method) : NULL;
}

static bool is_implemented(Method *method)
{
    bool is_string_constructor = method->owner == core.string && !strcmp(method->name, ".ctor"); /* See construct(). */
    return is_string_constructor || corelib_find_call(method) || expander_for(method) != expand_internal_call;
}

static const char *reason_for_absence(const char *name)
{
    for (size_t group = 0; group < COUNT_OF(absences); group++) {
        for (size_t index = 0; absences[group].patterns[index]; index++) {
            if (!fnmatch(absences[group].patterns[index], name, 0)) {
                is_used[group][index] = true;
                return absences[group].reason;
            }
        }
    }
    return NULL;
}

typedef struct {
    int implemented, listed, forgotten;
} Tally;

static void tally_type(Type *type, Tally *tally)
{
    for (uint32_t index = 0; index < type_method_count(type); index++) {
        Method *method = type_method_at(type, index);
        char *name = name_of_call(method);
        if (name && is_implemented(method)) {
            tally->implemented++;
        } else if (name && reason_for_absence(name)) {
            tally->listed++;
        } else if (name) {
            tally->forgotten++;
            print_error("neither implemented nor listed: %s\n", name);
        }
        free(name);
    }
}

static void each_call_is_implemented_or_listed(void **state)
{
    (void)state;
    Tally tally = {0};
    TokenRange rows = image_rows(core.assembly->image, TABLE_TYPE_DEF);
    for (Token row = rows.first; row < rows.end; row++) {
        Error error = {0};
        Type *type = type_definition(core.assembly, row, &error);
        assert_true(type && type_load(type, &error));
        tally_type(type, &tally);
    }
    print_message("%d internal calls are implemented, and %d are listed\n", tally.implemented, tally.listed);
    assert_int_equal(tally.forgotten, 0);
    for (size_t group = 0; group < COUNT_OF(absences); group++)
        for (size_t index = 0; absences[group].patterns[index]; index++)
            if (!is_used[group][index])
                fail_msg("nothing that is missing matches %s", absences[group].patterns[index]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_call_is_implemented_or_listed)};
    return cmocka_run_group_tests(tests, start_in_scratch, remove_scratch);
}
