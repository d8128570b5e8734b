/* A host of Guest.dll that uses vitro.h alone. A process starts one runtime, so the tests share it, in order. */
#include "vitro.h"

#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

#define INTEGER(value) ((VitroValue){VITRO_INTEGER, .integer = (value)})
#define REAL(value) ((VitroValue){VITRO_REAL, .real = (value)})
#define TEXT(value) ((VitroValue){VITRO_TEXT, .text = (value)})
#define OBJECT(value) ((VitroValue){VITRO_OBJECT, .object = (value)})
#define ARGUMENTS(...) (VitroValue[]){__VA_ARGS__}, sizeof((VitroValue[]){__VA_ARGS__}) / sizeof(VitroValue)
#define NO_ARGUMENTS NULL, 0

typedef struct {
    int32_t x, y;
} Point;

static VitroAssembly *guest;

static void succeeds(VitroError *error)
{
    if (error)
        fail_msg("%s", error->details);
}

static void fails(VitroError *error, const char *type, const char *text)
{
    assert_non_null(error);
    if (error && (strcmp(error->type, type) != 0 || !strstr(error->details, text)))
        fail_msg("%s", error->details);
    vitro_error_free(error);
}

static VitroType *type_named(const char *name)
{
    VitroType *type = NULL;
    succeeds(vitro_find_type(guest, name, &type));
    return type;
}

static VitroMethod *method_named(const char *type, const char *name)
{
    VitroMethod *method = NULL;
    succeeds(vitro_find_method(type_named(type), name, &method));
    return method;
}

static VitroValue call_on(const char *type, const char *name, const VitroValue *arguments, size_t count)
{
    VitroValue result;
    succeeds(vitro_call(method_named(type, name), arguments, count, &result));
    return result;
}

static VitroValue call(const char *name, const VitroValue *arguments, size_t count)
{
    return call_on("Guest", name, arguments, count);
}

static VitroError *attempt(const char *name, const VitroValue *arguments, size_t count)
{
    return vitro_call(method_named("Guest", name), arguments, count, NULL);
}

/* Releases the string. */
static void expect_text(VitroValue string, const char *expected)
{
    char *text = NULL;
    succeeds(vitro_read_string(string.object, &text, NULL));
    assert_string_equal(text, expected);
    free(text);
    vitro_release(string.object);
}

static VitroValue box_int(int32_t number)
{
    VitroObject *box = NULL;
    succeeds(vitro_box(type_named("int"), &number, sizeof number, &box));
    return OBJECT(box);
}

static int32_t unbox_int(VitroValue box)
{
    int32_t number = 0;
    succeeds(vitro_unbox(box.object, type_named("int"), &number, sizeof number));
    return number;
}

static sigjmp_buf after_fault;

static void leave_fault(int number)
{
    static int count;
    if (count++)
        abort();
    siglongjmp(after_fault, number);
}

static void starts_once(void)
{
    VitroType *type;
    (void)signal(SIGSEGV, leave_fault);
    fails(vitro_find_type(guest, "Guest", &type), "System.InvalidOperationException", "not started");
    fails(vitro_start("absent.dll", &guest), "System.IO.FileNotFoundException", "absent.dll");
    fails(vitro_exit(), "System.InvalidOperationException", "not started");
    fails(vitro_set_option("speed", "on"), "System.ArgumentException", "no option 'speed'");
    fails(vitro_set_option("verify-ir", "yes"), "System.ArgumentException", "off or on, not 'yes'");
    succeeds(vitro_set_option("verify-ir", "on"));
    succeeds(vitro_start("Guest.dll", &guest));
    fails(vitro_set_option("tier", "baseline"), "System.InvalidOperationException", "before");
    fails(vitro_start("Guest.dll", &guest), "System.InvalidOperationException", "only once");
}

static void leaves_the_hosts_faults_to_it(void)
{
    volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int caught = sigsetjmp(after_fault, 1);
    if (!caught)
        *forbidden = 1;
    assert_int_equal(caught, SIGSEGV);
}

static void finds_by_name(void)
{
    VitroAssembly *again;
    VitroType *type;
    VitroMethod *method;
    succeeds(vitro_load("Guest.dll", &again));
    assert_ptr_equal(again, guest);
    fails(vitro_load("host", &again), "System.BadImageFormatException", "host");
    fails(vitro_find_type(guest, "Dgo", &type), "System.TypeLoadException", "Dgo");
    fails(vitro_find_type(guest, NULL, &type), "System.ArgumentNullException", "'name'");
    type = type_named("Guest");
    fails(vitro_find_method(type, "Add", &method), "System.Reflection.AmbiguousMatchException", "Add(double, float)");
    fails(vitro_find_method(type, "Add(int)", &method), "System.MissingMethodException", "Add(int, int)");
    fails(vitro_find_method(type, "Ad", &method), "System.MissingMethodException", "'Ad'");
}

static void passes_scalars(void)
{
    assert_int_equal(call("Add(int,int)", ARGUMENTS(INTEGER(-5), INTEGER(2))).integer, -3);
    assert_true(call("Add(double, float)", ARGUMENTS(REAL(1.5), REAL(0.25))).real == 1.75);
    assert_int_equal(call("Largest", NO_ARGUMENTS).integer, UINT32_MAX);
    assert_int_equal(call("Negate", ARGUMENTS(INTEGER(100))).integer, -100);
    assert_int_equal(call("Raise", ARGUMENTS(INTEGER(0))).integer, 200);
    assert_true(call("Not", ARGUMENTS({VITRO_BOOLEAN, .boolean = false})).boolean);
    assert_int_equal(call("Collect", NO_ARGUMENTS).kind, VITRO_VOID);
}

static void checks_arguments(void)
{
    fails(attempt("Negate", ARGUMENTS(INTEGER(128))), "System.OverflowException", "128");
    fails(attempt("Negate", ARGUMENTS(REAL(1))), "System.ArgumentException", "takes VITRO_INTEGER, not VITRO_REAL");
    fails(attempt("Negate", NO_ARGUMENTS), "System.ArgumentException", "takes 1 arguments, not 0");
    fails(attempt("Length", ARGUMENTS(box_int(1))), "System.InvalidCastException", "System.Int32");
    fails(attempt("Mirror", ARGUMENTS(OBJECT(NULL))), "System.ArgumentException", "null");
    fails(attempt("Name", ARGUMENTS(TEXT(""))), "System.ArgumentException", "System.String&");
    fails(attempt("Stretch", NO_ARGUMENTS), "System.ArgumentException", "ref struct");
    fails(vitro_call(method_named("Dog", "Sound"), ARGUMENTS(OBJECT(NULL)), NULL), "System.ArgumentException", "null");
    fails(vitro_call(method_named("Animal", ".ctor"), NO_ARGUMENTS, NULL), "System.ArgumentException", "cannot make");
}

static void holds_objects_across_collections(void)
{
    VitroValue dog = call_on("Dog", ".ctor", NO_ARGUMENTS), copy = OBJECT(NULL);
    succeeds(vitro_retain(dog.object, &copy.object));
    call_on("Dog", "set_Legs", ARGUMENTS(dog, INTEGER(3)));
    vitro_release(dog.object);
    call("Collect", NO_ARGUMENTS);
    assert_int_equal(call_on("Dog", "get_Legs", ARGUMENTS(copy)).integer, 3);
    expect_text(call_on("Animal", "Sound", ARGUMENTS(copy)), "woof");
    VitroType *type;
    succeeds(vitro_type_of(copy.object, &type));
    assert_ptr_equal(type, type_named("Dog"));

    VitroValue list = call_on("List<string>", ".ctor()", NO_ARGUMENTS);
    call_on("List<string>", "Add", ARGUMENTS(list, TEXT("α")));
    assert_int_equal(call_on("ICollection<string>", "get_Count", ARGUMENTS(list)).integer, 1);
    expect_text(call_on("string", ".ctor(char, int)", ARGUMENTS(INTEGER('x'), INTEGER(3))), "xxx");
}

static void boxes_and_unboxes(void)
{
    VitroValue number = box_int(41), made = call_on("Point", ".ctor", ARGUMENTS(INTEGER(1), INTEGER(2)));
    call("Bump", ARGUMENTS(number));
    expect_text(call("Join", ARGUMENTS(TEXT("n"), number)), "n|42");
    expect_text(call_on("object", "ToString", ARGUMENTS(number)), "42");
    assert_int_equal(unbox_int(call("Half", ARGUMENTS(number))), 21);
    assert_null(call("Half", ARGUMENTS(OBJECT(NULL))).object);

    Point point;
    call_on("Point", "Shift", ARGUMENTS(made, INTEGER(10)));
    succeeds(vitro_unbox(call("Mirror", ARGUMENTS(made)).object, type_named("Point"), &point, sizeof point));
    assert_true(point.x == 2 && point.y == 11);
    fails(vitro_unbox(number.object, type_named("long"), &point, 8), "System.InvalidCastException", "System.Int64");
    fails(vitro_unbox(number.object, type_named("int"), &point, 8), "System.ArgumentException", "4 bytes, not 8");
    fails(vitro_box(type_named("Label"), &point, 8, &made.object), "System.ArgumentException", "references");
}

static void reads_strings_and_arrays(void)
{
    char *text;
    size_t size;
    succeeds(vitro_read_string(call("Zeros", NO_ARGUMENTS).object, &text, &size));
    assert_int_equal(size, 6);
    assert_memory_equal(text, "é\0\0z\0", 7);
    VitroValue string = OBJECT(NULL), numbers = OBJECT(NULL), labels = call("Labels", NO_ARGUMENTS), element;
    succeeds(vitro_new_string(text, size, &string.object));
    free(text);
    assert_int_equal(call("Length", ARGUMENTS(string)).integer, 5);

    int32_t copied[3] = {1, 2, 3};
    succeeds(vitro_new_array(type_named("int"), 4, &numbers.object));
    succeeds(vitro_array_write(numbers.object, 1, copied, sizeof copied));
    succeeds(vitro_array_set(numbers.object, 0, INTEGER(10)));
    assert_int_equal(call("Sum", ARGUMENTS(numbers)).integer, 16);
    succeeds(vitro_array_read(numbers.object, 0, copied, sizeof copied));
    assert_true(copied[0] == 10 && copied[2] == 2);
    fails(vitro_array_read(numbers.object, 2, copied, sizeof copied), "System.IndexOutOfRangeException", "");
    fails(vitro_array_get(numbers.object, SIZE_MAX, &element), "System.IndexOutOfRangeException", "");
    fails(vitro_array_length(string.object, &size), "System.InvalidCastException", "System.Array");

    succeeds(vitro_array_get(labels.object, 1, &element));
    succeeds(vitro_array_set(labels.object, 0, element));
    succeeds(vitro_array_get(labels.object, 0, &element));
    expect_text(call_on("Label", "get_Text", ARGUMENTS(element)), "b");
    succeeds(vitro_array_length(labels.object, &size));
    assert_int_equal(size, 2);
    fails(vitro_array_read(labels.object, 0, copied, 8), "System.ArgumentException", "references");
}

/* It calls back in, beneath managed frames. */
static int32_t host_twice(int32_t number)
{
    call("Collect", NO_ARGUMENTS);
    fails(vitro_detach_thread(), "System.InvalidOperationException", "cannot detach");
    return (int32_t)call("Add(int, int)", ARGUMENTS(INTEGER(number), INTEGER(number))).integer;
}

static void exposes_functions(void)
{
    succeeds(vitro_expose("host_twice", (VitroFunction)host_twice));
    fails(vitro_expose("host_twice", (VitroFunction)abort), "System.ArgumentException", "already");
    assert_int_equal(call("Twice", ARGUMENTS(INTEGER(21))).integer, 42);
    fails(attempt("Absent", NO_ARGUMENTS), "System.EntryPointNotFoundException", "host_absent");
}

static void returns_exceptions(void)
{
    VitroError *error = attempt("Parse", ARGUMENTS(TEXT("x")));
    assert_string_equal(error->message, "The input string 'x' was not in a correct format.");
    expect_text(call_on("Exception", "get_Message", ARGUMENTS(OBJECT(error->exception))), error->message);
    fails(error, "System.FormatException", "at Guest.Parse(String text)");
    fails(attempt("Length", ARGUMENTS(TEXT(NULL))), "System.NullReferenceException", "");
    fails(attempt("Lie", NO_ARGUMENTS), "Liar", "Liar");
    fails(vitro_call(method_named("Unready", "Touch"), NO_ARGUMENTS, NULL), "System.TypeInitializationException",
          "class");
    fails(attempt("Exit", NO_ARGUMENTS), "System.InvalidOperationException", "Environment.Exit(7)");
    fails(attempt("Fail", NO_ARGUMENTS), "System.InvalidOperationException", "no way on");
    for (int round = 0; round < 10; round++) {
        fails(attempt("Recurse", ARGUMENTS(INTEGER(0))), "System.StackOverflowException", "");
        fails(attempt("Hoard", ARGUMENTS(OBJECT(NULL))), "System.StackOverflowException", "");
    }
}

static void calls_main(void)
{
    VitroAssembly *program;
    int status = 0;
    fails(vitro_call_main(guest, NULL, 0, &status), "System.MissingMethodException", "no entry point");
    succeeds(vitro_load("program.dll", &program));
    succeeds(vitro_call_main(program, (char *[]){"300"}, 1, &status));
    assert_int_equal(status, 300);
    fails(vitro_call_main(program, (char *[]){"x"}, 1, NULL), "System.FormatException", "'x'");
    fails(vitro_call_main(program, NULL, 1, NULL), "System.ArgumentNullException", "arguments");
}

static sem_t was_told;
static char told[200];

static void note_unhandled(const VitroError *error)
{
    (void)snprintf(told, sizeof told, "%s: %s", error->type, error->message);
    sem_post(&was_told);
}

static void expect_unhandled(const char *text)
{
    sem_wait(&was_told);
    assert_non_null(strstr(told, text));
    assert_int_not_equal(sem_trywait(&was_told), 0);
}

static void survives_unhandled_exceptions(void)
{
    sem_init(&was_told, 0, 0);
    vitro_on_unhandled(note_unhandled);
    for (int round = 0; round < 3; round++) {
        call("ThrowOnThread", NO_ARGUMENTS);
        expect_unhandled("FormatException: thread");
        call("ThrowInPool", NO_ARGUMENTS);
        expect_unhandled("FormatException: pool");
        call("MakeFaulty", NO_ARGUMENTS);
        call("Collect", NO_ARGUMENTS);
        expect_unhandled("FormatException: finalizer");
        call("OverflowOnThread", NO_ARGUMENTS);
        expect_unhandled("StackOverflowException");
    }
}

static void gives_c_functions(void)
{
    double (*divide)(int32_t, int32_t);
    int32_t (*parse)(const char *);
    succeeds(vitro_function(method_named("Guest", "Divide"), (VitroFunction *)&divide));
    succeeds(vitro_function(method_named("Guest", "Parse"), (VitroFunction *)&parse));
    assert_true(divide(1, 0) == 0);
    expect_unhandled("DivideByZeroException");
    assert_true(divide(7, 2) == 3);
    assert_int_equal(parse("12"), 12);
    fails(vitro_function(method_named("Dog", "Sound"), (VitroFunction *)&parse), "System.ArgumentException", "static");
}

static void *churn(void *detaches)
{
    VitroValue number = box_int(0);
    for (int round = 0; round < 200; round++) {
        call("Churn", ARGUMENTS(INTEGER(5000)));
        call("Bump", ARGUMENTS(number));
        if (detaches)
            succeeds(vitro_detach_thread());
    }
    return (void *)(intptr_t)unbox_int(number);
}

static void serves_many_threads(void)
{
    pthread_t threads[4];
    for (intptr_t index = 0; index < 4; index++)
        pthread_create(&threads[index], NULL, churn, (void *)(index % 2));
    for (int index = 0; index < 4; index++) {
        void *count;
        pthread_join(threads[index], &count);
        assert_int_equal((intptr_t)count, 200);
    }
}

static int exit_count;

static void host_at_exit(void)
{
    exit_count++;
}

static void shuts_down(void)
{
    VitroValue number = box_int(1);
    succeeds(vitro_expose("host_at_exit", host_at_exit));
    call("WatchExit", NO_ARGUMENTS);
    succeeds(vitro_shut_down());
    assert_int_equal(exit_count, 1);
    expect_unhandled("FormatException: exit");
    fails(vitro_attach_thread(), "System.InvalidOperationException", "shut down");
    vitro_release(number.object);
}

/* Not cmocka's runner, which puts its own handler in place of the runtime's for each test. */
int main(void)
{
    static void (*const tests[])(void) = {
        starts_once,       leaves_the_hosts_faults_to_it,
        finds_by_name,     passes_scalars,
        checks_arguments,  holds_objects_across_collections,
        boxes_and_unboxes, reads_strings_and_arrays,
        exposes_functions, returns_exceptions,
        calls_main,        survives_unhandled_exceptions,
        gives_c_functions, serves_many_threads,
        shuts_down,
    };
    for (size_t index = 0; index < sizeof tests / sizeof *tests; index++)
        tests[index]();
    puts("passed");
}
