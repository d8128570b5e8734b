/* Sizes and field offsets, against what tests/layout/oracle.cs measures on CoreCLR. */
#include "types_host.h"

#include "base/check.h"
#include "base/file.h"
#include "types/field.h"

#include <stdio.h>
#include <string.h>

static int set_up(void **state)
{
    if (start_in_scratch(state))
        return 1;
    shell("\"$top/scripts/csc\" -shared -keepalive:20 -out:oracle.dll \"$top/tests/layout/oracle.cs\" && echo "
          "'{\"runtimeOptions\":"
          "{\"framework\":{\"name\":\"Microsoft.NETCore.App\",\"version\":\"11.0.0\"}}}' >oracle.runtimeconfig.json");
    return 0;
}

/* In the oracle's form: "Name Size Field=Offset...". */
static char *describe(Assembly *assembly, const char *name)
{
    Error error = {0};
    const Type *type = assembly_find_type(assembly, name, &error);
    if (!type)
        return error.message;
    Text text = {0};
    text_format(&text, "%s %u", name, type->is_value_type ? type->size : type->base_size);
    FieldList fields = type_fields(type);
    for (const Field *field = fields.items; field < fields.items + fields.count; field++)
        if (field->home == FIELD_INSTANCE)
            text_format(&text, " %s=%u", field->name, field->offset);
    return text_take(&text);
}

static bool agrees(Assembly *assembly, const char *line)
{
    char *name = strndup(line, strcspn(line, " "));
    char *kept = name;
    for (const char *next = name; *next; next++) /* Reflection escapes some characters of a name. */
        if (*next != '\\')
            *kept++ = *next;
    *kept = '\0';
    char *ours = describe(assembly, name);
    bool is_same = !strcmp(strchr(ours, ' '), strchr(line, ' '));
    if (!is_same)
        print_error("CoreCLR: %s\n  vitro: %s\n", line, ours);
    free(ours);
    free(name);
    return is_same;
}

static void compare_with_oracle(const char *name)
{
    Assembly *assembly = load_assembly(name);
    /* Vector<T> has 16 bytes here, whatever the processor. */
    char *command = text_printf(
        "DOTNET_MaxVectorTBitWidth=128 \"$(\"$top/scripts/dotnet-path\" root)/dotnet\" oracle.dll %s%s >expected", name,
        assembly->is_framework ? "" : ".dll");
    shell(command);
    char *path = scratch_path("expected");
    Text expected = {0};
    assert_true(file_read(path, &expected, &(Error){0}));
    size_t count = 0, wrong = 0;
    for (char *rest = expected.bytes; *rest; count++)
        wrong += !agrees(assembly, strsep(&rest, "\n"));
    print_message("%s: %zu types\n", name, count);
    free(expected.bytes);
    free(path);
    free(command);
    assert_true(count > 0);
    assert_int_equal(wrong, 0);
}

static void awkward_types_match(void **state)
{
    (void)state;
    shell("\"$top/scripts/csc\" -shared -keepalive:20 -target:library -out:types.dll \"$top/tests/layout/types.cs\"");
    compare_with_oracle("types");
}

static void framework_types_match(void **state)
{
    (void)state;
    static const char *const names[] = {"System.Private.CoreLib", "System.Net.Http",         "System.Text.Json",
                                        "System.Private.Xml",     "System.Linq.Expressions", "System.Data.Common"};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        compare_with_oracle(names[index]);
}

enum { RANDOM_TYPE_COUNT = 300 };

static void append_random_fields(Text *text, uint32_t struct_count)
{
    static const char *const types[] = {"byte",   "byte",     "short",         "int",      "long",
                                        "double", "char",     "object",        "decimal",  "Int128",
                                        "bool?",  "DateTime", "(byte, short)", "DayOfWeek"};
    for (uint32_t count = random_below(5); count; count--) {
        if (struct_count && !random_below(4))
            text_format(text, " public S%u F%u;", random_below(struct_count), count);
        else
            text_format(text, " public %s F%u;", types[random_below(COUNT_OF(types))], count);
    }
}

static void append_random_layout(Text *text, const char *kind)
{
    text_format(text, "[StructLayout(LayoutKind.%s, Pack = %u, Size = %u)] ", kind,
                random_below(3) ? 0 : 1U << random_below(5), random_below(6) ? 0 : random_below(40));
}

/* Structs S0, S1... hold earlier ones. Classes A0, A1... are automatic and Q0, Q1... sequential, with earlier bases. */
static void append_random_types(Text *text, uint32_t index)
{
    append_random_layout(text, random_below(3) ? "Sequential" : "Auto");
    text_format(text, "struct S%u {", index);
    append_random_fields(text, index);
    text_format(text, " }\nclass A%u", index);
    if (index && random_below(3))
        text_format(text, " : %c%u", "AQ"[random_below(2)], random_below(index));
    text_append(text, " {");
    append_random_fields(text, index);
    text_append(text, " }\n");
    append_random_layout(text, "Sequential");
    text_format(text, "class Q%u", index);
    if (index && random_below(2))
        text_format(text, " : Q%u", random_below(index));
    text_append(text, " {");
    append_random_fields(text, index);
    text_append(text, " }\n");
}

static void random_types_match(void **state)
{
    (void)state;
    choose_seed();
    Text source = {0};
    text_append(&source, "using System; using System.Runtime.InteropServices;\n");
    for (uint32_t index = 0; index < RANDOM_TYPE_COUNT; index++)
        append_random_types(&source, index);
    char *path = scratch_path("random.cs");
    assert_true(file_write(path, source.bytes, &(Error){0}));
    free(path);
    free(source.bytes);
    shell("\"$top/scripts/csc\" -shared -keepalive:20 -warn:0 -target:library -out:random.dll random.cs");
    compare_with_oracle("random");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(awkward_types_match),
        cmocka_unit_test(framework_types_match),
        cmocka_unit_test(random_types_match),
    };
    return cmocka_run_group_tests(tests, set_up, remove_scratch);
}
