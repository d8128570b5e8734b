/* Imports every form of every method of some libraries that returns a task, in both tiers, and checks the IR. */
#include "base/check.h"
#include "corelib/internal_calls.h"
#include "ir/async.h"
#include "ir/import.h"
#include "ir/import/facts.h"
#include "ir/stubs.h"
#include "ir/verify.h"
#include "types/core.h"
#include "types/names.h"
#include "types_host.h"

static const char *const libraries[] = {"System.Private.CoreLib", "System.Net.Http",           "System.Net.Security",
                                        "System.Private.Xml",     "System.IO.Compression",     "System.Text.Json",
                                        "System.Formats.Tar",     "System.Threading.Channels", "System.IO.Pipelines"};

static size_t variant_count, resumer_count;

static void check_import(Method *method, bool optimizes)
{
    Arena arena = {0};
    Error error = {0};
    OptimizingImport optimizing = {.profiles = {.arena = &arena}};
    const IrFunction *function = ir_import(&arena, method, optimizes ? &optimizing : NULL, &error);
    const IrBlock *where;
    const char *fault = function ? ir_verify(function, &where) : error_exception_name(error.kind);
    if (fault)
        fail_msg("%s: %s", method_name(method), fault);
    snapshot_free(&optimizing.profiles);
    arena_free(&arena);
}

static void check_both_tiers(Method *method)
{
    check_import(method, false);
    check_import(method, true);
}

static void check_forms(Method *method)
{
    Method *variant = method->rva ? async_variant(method) : NULL;
    if (!variant)
        return;
    variant_count++;
    check_both_tiers(variant);
    if (async_role(method) == ASYNC_TASK_ENTRY)
        check_both_tiers(method);
    Method *resumer = stub_for(STUB_RESUMER, method);
    if (facts_of(resumer)->plan) {
        resumer_count++;
        check_both_tiers(resumer);
    }
}

/* Arguments that suit their constraints cannot be guessed, so generic code is left to the programs. */
static void check_library(const char *name)
{
    Error error = {0};
    Assembly *assembly = assembly_load_name(name, &error);
    assert_non_null(assembly);
    TokenRange rows = image_rows(assembly->image, TABLE_TYPE_DEF);
    for (Token row = rows.first; row < rows.end; row++) {
        Type *type = type_definition(assembly, row, &error);
        assert_true(type && type_load(type, &error));
        for (uint32_t index = 0; !type->is_open && index < type_method_count(type); index++)
            if (!type_method_at(type, index)->arguments.count)
                check_forms(type_method_at(type, index));
    }
}

static void every_form_is_imported(void **state)
{
    (void)state;
    for (size_t index = 0; index < COUNT_OF(libraries); index++)
        check_library(libraries[index]);
    print_message("%zu variants, %zu resumers\n", variant_count, resumer_count);
    assert_true(variant_count > 1000 && resumer_count > 300);
}

static int start_runtime(void **state)
{
    Error error = {0};
    static const VmHost host = {.find_internal_call = corelib_find_call};
    return start_in_scratch(state) || !vm_start(&host, &error);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_form_is_imported)};
    return cmocka_run_group_tests(tests, start_runtime, remove_scratch);
}
