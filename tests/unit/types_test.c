/* Loading, names, casts and dispatch, on CoreLib and types_test/fixture.cs. */
#include "types_host.h"

#include "types/cast.h"
#include "types/core.h"
#include "types/dispatch.h"
#include "types/generics.h"
#include "types/names.h"
#include "types/source.h"

#include <pthread.h>
#include <string.h>

static Assembly *fixture;

static int set_up(void **state)
{
    if (start_in_scratch(state))
        return 1;
    shell("\"$top/scripts/csc\" -shared -keepalive:20 -target:library -out:Fixture.dll "
          "\"$top/tests/unit/types_test/fixture.cs\"");
    fixture = load_assembly("Fixture");
    return 0;
}

static Type *loaded(Type *type)
{
    assert_true(type_load(type, &(Error){0}));
    return type;
}

static Type *named(const char *name)
{
    Type *type = assembly_find_type(strchr(name, '.') ? core.assembly : fixture, name, &(Error){0});
    assert_non_null(type);
    return type;
}

static Type *generic(const char *name, Type *argument)
{
    return loaded(type_instantiate(named(name), (TypeList){&argument, 1}));
}

static void assert_text(char *actual, const char *expected)
{
    assert_string_equal(actual, expected);
    free(actual);
}

static void assert_error(Error *error, ErrorKind kind, const char *part)
{
    assert_int_equal(error->kind, kind);
    if (!strstr(error->message, part))
        fail_msg("'%s' lacks '%s'", error->message, part);
    error_clear(error);
}

static Method *reached(Type *type, Method *declared)
{
    Method *method = dispatch_resolve(loaded(type), declared, &(Error){0});
    assert_non_null(method);
    return method;
}

static void assert_reaches(Type *type, Type *declarer, const char *name, const char *expected)
{
    assert_text(method_name(reached(type, type_find_method(declarer, name, -1))), expected);
}

static void flags_are_as_corelib_reads_them(void **state)
{
    (void)state;
    assert_int_equal(core.string->flags, 0x80000002);
    assert_int_equal(core.string->base_size, 22);
    assert_int_equal(loaded(type_vector_of(core.int32))->flags, 0x800A0004);
    assert_int_equal(loaded(type_vector_of(core.object))->flags, 0x810A0008);
    assert_int_equal(loaded(type_array_of(core.int32, 2))->flags, 0x80080004);
    assert_int_equal(loaded(type_array_of(core.int32, 2))->base_size, 40);
    assert_int_equal(generic("System.Collections.Generic.List`1", core.int32)->flags, 0x01000210);
    assert_int_equal(named("System.Collections.Generic.List`1")->flags, 0x21000230);
    assert_true(named("InheritsFinalizer")->flags & TYPE_HAS_FINALIZER);
    assert_false(named("Animal")->flags & TYPE_HAS_FINALIZER);

    const Type *nullable = generic("System.Nullable`1", core.float64);
    assert_ptr_equal(**nullable->nullable_arguments, core.float64);
    assert_int_equal(nullable->nullable_value_offset, 8);

    Type *pointer = type_pointer_to(core.int32);
    assert_ptr_equal(type_handle(pointer) - 2 + 8, &pointer->auxiliary->runtime_type);
    assert_ptr_equal(type_from_handle(type_handle(pointer)), pointer);
}

static void assemblies_are_found_by_name(void **state)
{
    (void)state;
    Error error = {0};
    assert_ptr_equal(load_assembly("FIXTURE"), fixture);
    assert_string_equal(assembly_full_name(core.assembly),
                        "System.Private.CoreLib, Version=11.0.0.0, Culture=neutral, PublicKeyToken=7cec85d7bea7798e");
    assert_ptr_equal(assembly_find_type(load_assembly("netstandard"), "System.Environment+SpecialFolder", &error),
                     core_type("System.Environment+SpecialFolder"));
    assert_null(assembly_load_name("Absent", &error));
    assert_error(&error, ERROR_FILE_NOT_FOUND,
                 "Could not load file or assembly 'Absent, Culture=neutral, PublicKeyToken=null'.");
    assert_null(assembly_find_type(fixture, "No.Such", &error));
    assert_error(&error, ERROR_TYPE_LOAD, "Could not load type 'No.Such' from assembly 'Fixture, Version=0.0.0.0");
}

static void types_are_named_as_reflection_does(void **state)
{
    (void)state;
    Type *inner = generic("Outer+Inner`1", type_array_of(core.string, 1));
    assert_text(type_name(inner), "Outer+Inner`1[System.String[*]]");
    assert_text(type_name(type_byref_to(inner->definition)), "Outer+Inner`1[T]&");
    assert_text(type_name(field_type(type_find_field(inner, "Grid"), &(Error){0})), "System.String[*][,]");
    Text text = {0};
    type_append_name(&text, generic("Outer+Inner`1", named("Dog")), NAME_NAMESPACE | NAME_FULL_INSTANTIATION);
    assert_text(text_take(&text),
                "Outer+Inner`1[[Dog, Fixture, Version=0.0.0.0, Culture=neutral, PublicKeyToken=null]]");
}

static void fields_are_laid_out_lazily_and_checked(void **state)
{
    (void)state;
    Error error = {0};
    Type *holder = named("Holder");
    assert_null(type_find_field(holder, "Others")->type);
    assert_int_equal(holder->reference_bits, 0x3);
    assert_int_equal(type_statics_layout(holder, FIELD_STATIC, &error)->references.count, 1);
    assert_int_equal(type_statics_layout(holder, FIELD_THREAD_STATIC, &error)->size, 8);
    assert_int_equal(named("Shared")->references.count, 1);
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_null(assembly_find_type(fixture, "Overlapped", &error));
        assert_error(&error, ERROR_TYPE_LOAD, "object field at offset 0 that is incorrectly aligned or overlapped");
    }
    assert_null(assembly_find_type(fixture, "Misaligned", &error));
    assert_error(&error, ERROR_TYPE_LOAD, "object field at offset 4");
}

static void overrides_follow_slots(void **state)
{
    (void)state;
    assert_reaches(named("Runt"), named("Animal"), "Speak", "Dog::Speak");
    assert_reaches(named("Runt"), named("Puppy"), "Speak", "Runt::Speak");
    assert_reaches(named("Runt"), named("Animal"), "Clone", "Puppy::Clone");
    assert_reaches(type_vector_of(core.int32), core.object, "ToString", "System.Object::ToString");

    uint32_t slot;
    assert_true(dispatch_slot(type_find_method(named("Dog"), "Speak", 0), &slot, &(Error){0}));
    assert_text(method_name(dispatch_slot_declaration(named("Runt"), slot)), "Animal::Speak");

    Type *overloads = generic("Overloads`1", core.int32);
    assert_ptr_equal(reached(named("Closed"), type_method_at(overloads, 0))->owner, named("Closed")->parent);
    assert_ptr_equal(reached(named("Closed"), type_method_at(overloads, 1))->owner, overloads);
}

static void interfaces_find_their_implementations(void **state)
{
    (void)state;
    Type *greet = named("IGreet");
    assert_reaches(named("Polite"), greet, "Greet", "IPolite::IGreet.Greet");
    assert_reaches(named("Hides"), greet, "Greet", "Explicit::IGreet.Greet");
    assert_reaches(named("Refines"), greet, "Greet", "Refines::Greet");
    assert_reaches(named("Borrows"), greet, "Greet", "Supplies::Greet");
    assert_reaches(named("MakesDogs"), generic("IMake`1", core.object), "Make", "MakesDogs::Make");
    assert_reaches(named("Number"), generic("IZero`1", named("Number")), "Zero", "Number::Zero");
    assert_reaches(type_vector_of(core.int32), generic("System.Collections.Generic.IList`1", core.uint32), "get_Item",
                   "System.SZArrayHelper::get_Item[System.UInt32]");
    Error error = {0};
    assert_null(dispatch_resolve(named("ISilent"), type_find_method(greet, "Greet", 0), &error));
    assert_error(&error, ERROR_ENTRY_POINT_NOT_FOUND, "there is no implementation");
}

static void casts_follow_variance(void **state)
{
    (void)state;
    Type *animal = named("Animal"), *dog = named("Dog");
    const struct {
        Type *source, *target;
        bool can_cast;
    } cases[] = {
        {dog, animal, true},
        {animal, dog, false},
        {named("IGreet"), core.object, true},
        {named("MakesDogs"), generic("IMake`1", animal), true},
        {generic("IMake`1", core.int32), generic("IMake`1", core.object), false},
        {generic("System.Action`1", animal), generic("System.Action`1", dog), true},
        {named("Circular"), generic("IIn`1", named("Circular")), false},
        {core.int32, generic("System.Nullable`1", core.int32), false},
        {type_vector_of(dog), type_vector_of(animal), true},
        {type_vector_of(dog), generic("System.Collections.Generic.IList`1", animal), true},
        {type_vector_of(core.int32), type_vector_of(core.uint32), true},
        {type_vector_of(core.int32), type_vector_of(core.object), false},
        {type_vector_of(named("Small")), type_vector_of(core.int8), true},
        {type_vector_of(core.boolean), type_vector_of(core.uint8), false},
        {type_vector_of(core.character), type_vector_of(core.uint16), false},
        {type_vector_of(dog), type_array_of(dog, 1), true},
        {type_array_of(dog, 1), type_vector_of(dog), false},
        {type_array_of(dog, 2), generic("System.Collections.Generic.IEnumerable`1", dog), false},
        {named("Needs`1")->arguments.items[0], animal, true},
    };
    for (size_t index = 0; index < 2 * (sizeof cases / sizeof *cases); index++) /* The second answer is remembered. */
        if (type_can_cast(cases[index / 2].source, cases[index / 2].target) != cases[index / 2].can_cast)
            fail_msg("case %zu", index / 2);
    assert_true(type_can_unbox(named("Small"), core.uint8));
    assert_false(type_can_unbox(named("Small"), core.int8));
}

static void constraints_are_checked(void **state)
{
    (void)state;
    Error error = {0};
    assert_true(type_check_constraints(generic("Needs`1", named("Dog")), &error));
    assert_false(type_load(type_instantiate(named("Needs`1"), (TypeList){&core.string, 1}), &error));
    assert_error(
        &error, ERROR_TYPE_LOAD,
        "GenericArguments[0], 'System.String', on 'Needs`1[T]' violates the constraint of type parameter 'T'.");
}

static void methods_have_source_positions(void **state)
{
    (void)state;
    SourcePosition position;
    assert_true(method_source_position(type_find_method(named("Lines"), "Sum", 1), 0, &position));
    assert_string_equal(position.file, SOURCE_DIRECTORY "/tests/unit/types_test/fixture.cs");
    assert_int_equal(position.line, 10);
    assert_int_equal(position.column, 9);
    assert_false(method_source_position(type_find_method(core.object, "ToString", 0), 0, &position));
}

/* Gives a sum of addresses, which is the same for two threads only if they were given the same things. */
static void *load_all_of_corelib(void *unused)
{
    uintptr_t sum = (uintptr_t)unused;
    Error error = {0};
    TokenRange rows = image_rows(core.assembly->image, TABLE_TYPE_DEF);
    for (Token row = rows.first; row < rows.end; row++) {
        Type *type = type_definition(core.assembly, row, &error);
        TypeList interfaces;
        if (!type || !type_load(type, &error) || !type_interfaces(type, &interfaces, &error))
            return NULL;
        sum += (uintptr_t)type_vector_of(type) + (uintptr_t)interfaces.items;
        for (uint32_t index = 0; index < type_method_count(type); index++)
            sum += (uintptr_t)method_signature(type_method_at(type, index), &error);
    }
    return error_is_set(&error) ? NULL : (void *)sum;
}

static void threads_agree(void **state)
{
    (void)state;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, load_all_of_corelib, NULL), 0);
    void *ours = load_all_of_corelib(NULL), *theirs;
    assert_int_equal(pthread_join(thread, &theirs), 0);
    assert_non_null(ours);
    assert_ptr_equal(ours, theirs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_are_as_corelib_reads_them),
        cmocka_unit_test(assemblies_are_found_by_name),
        cmocka_unit_test(types_are_named_as_reflection_does),
        cmocka_unit_test(fields_are_laid_out_lazily_and_checked),
        cmocka_unit_test(overrides_follow_slots),
        cmocka_unit_test(interfaces_find_their_implementations),
        cmocka_unit_test(casts_follow_variance),
        cmocka_unit_test(constraints_are_checked),
        cmocka_unit_test(methods_have_source_positions),
        cmocka_unit_test(threads_agree),
    };
    return cmocka_run_group_tests(tests, set_up, remove_scratch);
}
