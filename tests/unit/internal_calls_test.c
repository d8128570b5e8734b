/* Every internal call of the installed CoreLib is implemented, or is listed here with the reason why not; and vitro has
 * no call that CoreLib lacks. */
#include "types_host.h"

#include "base/check.h"
#include "base/vector.h"
#include "corelib/internal_calls.h"
#include "host/component.h"
#include "ir/import/importer.h"
#include "types/names.h"

#include <fnmatch.h>
#include <string.h>

/* Globs over "Namespace.Type::Method", or over a QCall's entry point. */
static const struct {
    const char *reason, *patterns[24];
} absences[] = {
    {"WinUI's reference trackers, and Windows's structured exceptions",
     {"TrackerObjectManager_*", "*.Marshal::GetExceptionCode", "*.Marshal::GetExceptionPointers"}},
    {"EventPipe sessions and LTTng, which never start",
     {"EventPipeInternal_*", "AssemblyNative_Trace*", "EventSource_GetClrConfig", "LogEventSource"}},
    {"hot reload", {"AssemblyNative_ApplyUpdate", "RuntimeFieldHandle_GetEnCFieldAddr"}},
    {"aborting a thread, for the obsolete ControlledExecution.Run", {"ThreadNative_Abort", "ThreadNative_ResetAbort"}},
    {"called only by code that CoreCLR's compiler or its marshalling stubs generate",
     {"Array_Ctor", "Delegate_Construct", "Delegate_AdjustTarget", "Delegate_InitializeVirtualCallStub",
      "GenericHandleWorker", "InitClassHelper", "GetThreadStaticsBy*", "ResolveVirtualFunctionPointer", "*TailCall*",
      "*.MethodTable::GetMethodTableMatchingParentClass", "ExceptionNative_Throw*", "*::CatchAtSafePoint",
      "ThreadNative_PollGC", "StubHelpers_*", "System.StubHelpers.*"}},
    {"called only by CoreCLR's own unwinder and binder",
     {"Sfi*", "EHEnum*", "CallFilterFunclet", "AppendExceptionStackFrame", "AssemblyName_InitializeAssemblySpec"}},
    {"called only for ReadyToRun code, which is ignored", {"TypeMapLazyDictionary_FindPrecached*"}},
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
    return is_string_constructor || corelib_find_call(method) || component_find_call(method) ||
           expander_for(method) != expand_internal_call;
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

static VECTOR(Method *) calls;

static int find_calls(void **state)
{
    int status = start_in_scratch(state);
    TokenRange rows = image_rows(core.assembly->image, TABLE_TYPE_DEF);
    for (Token row = rows.first; row < rows.end; row++) {
        Error error = {0};
        Type *type = type_definition(core.assembly, row, &error);
        assert_true(type && type_load(type, &error));
        for (uint32_t index = 0; index < type_method_count(type); index++) {
            char *name = name_of_call(type_method_at(type, index));
            if (name)
                VECTOR_PUSH(&calls, type_method_at(type, index));
            free(name);
        }
    }
    return status;
}

static void each_call_is_implemented_or_listed(void **state)
{
    (void)state;
    int faults = 0;
    VECTOR_EACH (call, &calls) {
        char *name = name_of_call(*call);
        if (!is_implemented(*call) && !reason_for_absence(name)) {
            faults++;
            print_error("neither implemented nor listed: %s\n", name);
        }
        free(name);
    }
    for (size_t group = 0; group < COUNT_OF(absences); group++) {
        for (size_t index = 0; absences[group].patterns[index]; index++) {
            if (!is_used[group][index]) {
                faults++;
                print_error("nothing that is missing matches %s\n", absences[group].patterns[index]);
            }
        }
    }
    assert_int_equal(faults, 0);
}

static bool is_bound(const InternalCall *entry)
{
    VECTOR_EACH (call, &calls)
        if (corelib_find_call(*call) == entry)
            return true;
    return false;
}

/* An entry that repeats an earlier one's name is not bound either. */
static void each_entry_has_a_call(void **state)
{
    (void)state;
    int faults = 0;
    for (const InternalCall *const *table = corelib_tables; *table; table++) {
        for (const InternalCall *entry = *table; entry->name; entry++) {
            if (!is_bound(entry)) {
                faults++;
                print_error("CoreLib has no such call: %s\n", entry->name);
            }
        }
    }
    assert_int_equal(faults, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_is_implemented_or_listed),
        cmocka_unit_test(each_entry_has_a_call),
    };
    return cmocka_run_group_tests(tests, find_calls, remove_scratch);
}
