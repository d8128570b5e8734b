/* The CIL of some intrinsics is a placeholder, which calls itself or only throws. Each of the installed CoreLib's is
 * expanded, or is listed here with the reason why not. */
#include "base/check.h"
#include "corelib/internal_calls.h"
#include "ir/import/importer.h"
#include "metadata/attribute.h"
#include "types/names.h"
#include "types_host.h"
#include "vm/vm.h"

#include <fnmatch.h>

enum { MOST_ARGUMENTS = 4 };

/* Globs over "Namespace.Type::Method". */
static const struct {
    const char *reason, *patterns[8];
} absences[] = {
    {"no processor here has them, so throwing is their meaning",
     {"System.Runtime.Intrinsics.Arm.*", "System.Runtime.Intrinsics.Wasm.*"}},
    {"virtual, and RuntimeType overrides them",
     {"System.Type::GetGenericTypeDefinition", "System.Type::get_TypeHandle"}},
    {"called only by code that CoreCLR's compiler or its stubs generate",
     {"*.StaticsHelpers::VolatileReadAsByref", "*.StubHelpers::GetStubContext", "*.RuntimeHelpers::SetNextCall*"}},
    {"C# only declares extension members there, and calls others", {"*+<G>$*"}},
    {"ir/import/async/ finds awaits by their patterns, and needs no stub's", {"*.AsyncHelpers::*"}},
};

static bool is_listed(const char *name)
{
    for (size_t group = 0; group < COUNT_OF(absences); group++)
        for (const char *const *pattern = absences[group].patterns; *pattern; pattern++)
            if (!fnmatch(*pattern, name, 0))
                return true;
    return false;
}

static bool is_marked(Token token)
{
    return attribute_find(core.assembly->image, token, "System.Runtime.CompilerServices", "IntrinsicAttribute");
}

static bool calls_itself(const IrFunction *function)
{
    IR_EACH_BLOCK (block, function)
        IR_EACH_INSTRUCTION (instruction, block)
            if (instruction->op == IR_CALL && instruction->call->callee == function->method)
                return true;
    return false;
}

static TypeList all_of(Type *type, uint32_t count, Type *items[MOST_ARGUMENTS])
{
    assert_true(count <= MOST_ARGUMENTS);
    for (uint32_t index = 0; index < count; index++)
        items[index] = type;
    return (TypeList){items, count};
}

/* An expander may leave an overload to its CIL, so the method is imported. */
static bool is_left_a_placeholder(Method *method)
{
    Arena arena = {0};
    Error error = {0};
    Type *items[MOST_ARGUMENTS];
    bool only_throws = !facts_of(method)->expander && facts_shape(method, &arena) == SHAPE_NEVER_RETURNS;
    if (method->arguments.count)
        method = method_instantiate(method, all_of(core.int32, method->arguments.count, items));
    const IrFunction *function = ir_import(&arena, method, NULL, &error); /* NULL if int breaks a constraint. */
    bool is_left = only_throws || (function && calls_itself(function));
    error_clear(&error);
    arena_free(&arena);
    return is_left;
}

typedef struct {
    int tried, forgotten;
} Tally;

static void tally_type(Type *type, Tally *tally)
{
    /* The classes of instructions are marked as a whole. */
    bool marks_all = is_marked(type->token) && type->attributes & TYPE_ATTRIBUTE_ABSTRACT;
    for (uint32_t index = 0; index < type_method_count(type); index++) {
        Method *method = type_method_at(type, index);
        if (!method_has_body(method) || !(marks_all || is_marked(method->token)))
            continue;
        char *name = method_name(method);
        if (!is_listed(name)) {
            tally->tried++;
            if (is_left_a_placeholder(method)) {
                tally->forgotten++;
                print_error("neither expanded nor listed: %s\n", name);
            }
        }
        free(name);
    }
}

static void each_placeholder_is_expanded_or_listed(void **state)
{
    (void)state;
    Tally tally = {0};
    TokenRange rows = image_rows(core.assembly->image, TABLE_TYPE_DEF);
    for (Token row = rows.first; row < rows.end; row++) {
        Error error = {0};
        Type *type = type_definition(core.assembly, row, &error), *items[MOST_ARGUMENTS];
        if (type->arguments.count == 1)
            type = type_instantiate(type, all_of(core.int32, 1, items));
        if (type_load(type, &error))
            tally_type(type, &tally);
        error_clear(&error);
    }
    print_message("%d intrinsics were imported\n", tally.tried);
    assert_true(tally.tried > 0);
    assert_int_equal(tally.forgotten, 0);
}

static int start_runtime(void **state)
{
    Error error = {0};
    static const VmHost host = {.find_internal_call = corelib_find_call};
    return start_in_scratch(state) || !vm_start(&host, &error);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_placeholder_is_expanded_or_listed)};
    return cmocka_run_group_tests(tests, start_runtime, remove_scratch);
}
