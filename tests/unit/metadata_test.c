/* The readers of files, and everything in an assembly put through the loader: sound ones whole, damaged ones safely. */
#include "types_host.h"

#include "metadata/pdb.h"
#include "types/cast.h"
#include "types/dispatch.h"
#include "types/names.h"
#include "types/resolve.h"

#include <dirent.h>
#include <string.h>

#define BYTES(...) cursor_of((Blob){(const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})})
#define COMPILE_FIXTURE \
    "\"$top/scripts/csc\" -shared -keepalive:20 -target:library -optimize- \"$top/tests/unit/types_test/fixture.cs\" "

static const Token lines_sum = TABLE_METHOD_DEF << 24 | 1;

static int set_up(void **state)
{
    if (start_in_scratch(state))
        return 1;
    shell(COMPILE_FIXTURE "-out:beside.dll && " COMPILE_FIXTURE "-out:embedded.dll -debug:embedded");
    return 0;
}

static Image *open_scratch(const char *file, Error *error)
{
    char *path = scratch_path(file);
    Image *image = image_open(path, error);
    free(path);
    return image;
}

/* The examples of ECMA-335 II.23.2. */
static void compressed_numbers_decode(void **state)
{
    (void)state;
    Cursor cursor = BYTES(0x7F, 0x80, 0x80, 0xAE, 0x57, 0xDF, 0xFF, 0xFF, 0xFF, 0x7B, 0x80, 0x01, 0xC0, 0, 0, 1, 0xC0);
    assert_int_equal(cursor_compressed(&cursor), 0x7F);
    assert_int_equal(cursor_compressed(&cursor), 0x80);
    assert_int_equal(cursor_compressed(&cursor), 0x2E57);
    assert_int_equal(cursor_compressed(&cursor), 0x1FFFFFFF);
    assert_int_equal(cursor_compressed_signed(&cursor), -3);
    assert_int_equal(cursor_compressed_signed(&cursor), -8192);
    assert_int_equal(cursor_compressed_signed(&cursor), -268435456);
    assert_false(cursor.failed);
    assert_int_equal(cursor_compressed(&cursor), 0);
    assert_true(cursor.failed);
}

static void unreadable_files_are_named(void **state)
{
    (void)state;
    shell("touch empty.dll && echo text >text.dll && head -c 700 beside.dll >short.dll && mkdir folder.dll");
    static const struct {
        const char *file;
        ErrorKind kind;
    } cases[] = {{"absent.dll", ERROR_FILE_NOT_FOUND},
                 {"empty.dll", ERROR_BAD_IMAGE},
                 {"text.dll", ERROR_BAD_IMAGE},
                 {"short.dll", ERROR_BAD_IMAGE},
                 {"folder.dll", ERROR_FILE_LOAD}};
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        Error error = {0};
        assert_null(open_scratch(cases[index].file, &error));
        assert_int_equal(error.kind, cases[index].kind);
        assert_non_null(strstr(error.message, cases[index].file));
        error_clear(&error);
    }
}

static void bodies_have_their_clauses(void **state)
{
    (void)state;
    Arena arena = {0};
    MethodBody body;
    Image *image = open_scratch("beside.dll", &(Error){0});
    assert_true(body_read(image, image_number(image, lines_sum, METHOD_DEF_RVA), &arena, &body, &(Error){0}));
    assert_int_equal(body.clause_count, 2);
    assert_int_equal(body.clauses[0].kind, CLAUSE_FILTER);
    assert_int_equal(body.clauses[0].filter_start, body.clauses[0].try_end);
    assert_int_equal(body.clauses[1].kind, CLAUSE_FINALLY);
    arena_free(&arena);
    image_close(image);
}

/* The lines that a method passes through, in order. */
static char *lines_of(const Image *pdb, Token method)
{
    Text lines = {0};
    uint32_t last = UINT32_MAX;
    for (SequencePointReader reader = pdb_read_points(pdb, method); pdb_next_point(&reader); last = reader.point.line) {
        char *file = pdb_document_name(pdb, reader.point.document);
        if (reader.point.line != last && reader.point.line)
            text_format(&lines, "%s%u ", strstr(file, "/elsewhere.cs") ? "elsewhere:" : "", reader.point.line);
        free(file);
    }
    return text_take(&lines);
}

static void symbols_are_read_beside_or_embedded(void **state)
{
    (void)state;
    for (int is_embedded = 0; is_embedded < 2; is_embedded++) {
        Image *image = open_scratch(is_embedded ? "embedded.dll" : "beside.dll", &(Error){0}), *pdb = pdb_open(image);
        assert_non_null(pdb);
        char *lines = lines_of(pdb, lines_sum);
        assert_non_null(strstr(lines, "9 10 11 12 11 "));
        assert_non_null(strstr(lines, " elsewhere:700 16 "));
        assert_string_equal(pdb_local_name(pdb, lines_sum, 0, 0), "total");
        assert_null(pdb_local_name(pdb, lines_sum, 1, 0));
        free(lines);
        image_close(pdb);
        image_close(image);
    }
}

static void symbols_of_another_build_are_ignored(void **state)
{
    (void)state;
    shell(COMPILE_FIXTURE "-out:stale.dll -optimize+ && cp beside.pdb stale.pdb");
    Image *image = open_scratch("stale.dll", &(Error){0});
    assert_null(pdb_open(image));
    image_close(image);
}

/* Walking an assembly */

typedef struct {
    Error error;
    size_t failures;
    bool is_quiet;
} Walk;

static bool note(Walk *walk, bool has_succeeded)
{
    assert_true(has_succeeded != error_is_set(&walk->error));
    if (!has_succeeded && !walk->is_quiet)
        print_error("%s\n", walk->error.message);
    walk->failures += !has_succeeded;
    error_clear(&walk->error);
    return has_succeeded;
}

static void walk_method(Walk *walk, Method *method)
{
    Arena arena = {0};
    MethodBody body;
    LocalVariable *locals;
    uint32_t count;
    Scope scope = scope_of_method(method);
    free(method_name(method));
    note(walk, method_signature(method, &walk->error));
    if (method->rva && note(walk, method_read_body(method, &arena, &body, &walk->error)))
        note(walk, resolve_locals(&scope, body.locals, &arena, &locals, &count, &walk->error));
    arena_free(&arena);
}

/* Every virtual method of `declarer` must have a body in a class that can have instances. */
static void walk_dispatch(Walk *walk, Type *type, Type *declarer)
{
    assert_true(type_can_cast(type, declarer));
    for (uint32_t index = 0; index < type_method_count(declarer); index++) {
        const Method *found = dispatch_resolve(type, type_method_at(declarer, index), &walk->error);
        if (note(walk, found) && found->attributes & METHOD_ATTRIBUTE_ABSTRACT)
            note(walk, error_set(&walk->error, ERROR_TYPE_LOAD, "%s lacks %s", type->name, found->name));
    }
}

static void walk_type(Walk *walk, Type *type)
{
    FieldList fields = type_fields(type);
    for (Field *field = fields.items; field < fields.items + fields.count; field++)
        note(walk, field->home == FIELD_IN_IMAGE ? field_image_data(field, &(Blob){0}, &walk->error)
                                                 : !!field_type(field, &walk->error));
    note(walk, type_statics_layout(type, FIELD_STATIC, &walk->error));
    for (uint32_t index = 0; index < type_method_count(type); index++)
        walk_method(walk, type_method_at(type, index));
    TypeList interfaces;
    if (!note(walk, type_interfaces(type, &interfaces, &walk->error)) || type->attributes & TYPE_ATTRIBUTE_ABSTRACT)
        return;
    for (uint32_t index = 0; index < interfaces.count; index++)
        walk_dispatch(walk, type, interfaces.items[index]);
    for (Type *ancestor = type->parent; ancestor; ancestor = ancestor->parent)
        walk_dispatch(walk, type, ancestor);
}

static void walk_assembly(Walk *walk, Assembly *assembly)
{
    TokenRange rows = image_rows(assembly->image, TABLE_TYPE_DEF);
    for (Token row = rows.first; row < rows.end; row++) {
        Type *type = type_definition(assembly, row, &walk->error);
        if (note(walk, type && type_load(type, &walk->error)))
            walk_type(walk, type);
    }
    /* Any row of these tables may be used in generic code, so every variable is given a meaning. */
    Type *arguments[32];
    for (size_t index = 0; index < sizeof arguments / sizeof *arguments; index++)
        arguments[index] = type_of_element(ELEMENT_I4);
    Scope scope = {assembly, {arguments, 32}, {arguments, 32}, NULL};
    for (rows = image_rows(assembly->image, TABLE_MEMBER_REF); rows.first < rows.end; rows.first++)
        note(walk, resolve_meaning(&scope, rows.first) == TOKEN_NAMES_FIELD
                       ? !!resolve_field(&scope, rows.first, &walk->error)
                       : !!resolve_method(&scope, rows.first, &walk->error));
    for (rows = image_rows(assembly->image, TABLE_METHOD_SPEC); rows.first < rows.end; rows.first++)
        note(walk, resolve_method(&scope, rows.first, &walk->error));
}

static void all_of_the_framework_resolves(void **state)
{
    (void)state;
    Walk walk = {0};
    size_t count = 0;
    DIR *listing = opendir(FRAMEWORK_DIRECTORY);
    assert_non_null(listing);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char *path = text_printf("%s/%s", FRAMEWORK_DIRECTORY, entry->d_name);
        Assembly *assembly = strstr(entry->d_name, ".dll") ? assembly_load_path(path, &walk.error) : NULL;
        free(path);
        if (assembly)
            walk_assembly(&walk, assembly);
        count += assembly != NULL;
    }
    if (listing)
        closedir(listing);
    assert_true(count > 100);
    assert_int_equal(walk.failures, 0);
}

/* Most damage goes into the metadata, where it reaches furthest. Small values make likely rows, and so cycles. */
static Image *damaged_copy(const Image *sound, Error *error)
{
    uint8_t *bytes = memory_duplicate(sound->file.bytes, sound->file.size);
    for (uint32_t count = 1 + random_below(8); count; count--) {
        Blob part = random_below(8) ? sound->metadata : sound->file;
        bytes[(size_t)(part.bytes - sound->file.bytes) + random_below(part.size)] =
            random_below(random_below(2) ? 256 : 32);
    }
    size_t size = random_below(50) ? sound->file.size : random_below(sound->file.size);
    Image *image = image_from_bytes((Blob){bytes, size}, "damaged", error);
    free(bytes);
    return image;
}

static void damaged_assemblies_give_errors(void **state)
{
    (void)state;
    choose_seed();
    Walk walk = {.is_quiet = true};
    Image *sound = open_scratch("embedded.dll", &walk.error);
    for (uintptr_t context = 1; context <= 3000; context++) {
        Image *image = damaged_copy(sound, &walk.error);
        Assembly *assembly = image ? assembly_load_image(image, context, &walk.error) : NULL;
        if (!note(&walk, assembly))
            continue;
        walk_assembly(&walk, assembly);
        Image *pdb = pdb_open(image);
        if (pdb)
            image_close(pdb);
    }
    image_close(sound);
    assert_true(walk.failures > 0);
}

static void damaged_symbols_give_errors(void **state)
{
    (void)state;
    choose_seed();
    Walk walk = {.is_quiet = true};
    Image *sound = open_scratch("beside.pdb", &walk.error);
    for (int round = 0; round < 3000; round++) {
        Image *pdb = damaged_copy(sound, &walk.error);
        if (!note(&walk, pdb))
            continue;
        for (Token method = lines_sum; method < lines_sum + 50; method++) {
            free(lines_of(pdb, method));
            pdb_local_name(pdb, method, 0, 0);
        }
        image_close(pdb);
    }
    image_close(sound);
    assert_true(walk.failures > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compressed_numbers_decode),
        cmocka_unit_test(unreadable_files_are_named),
        cmocka_unit_test(bodies_have_their_clauses),
        cmocka_unit_test(symbols_are_read_beside_or_embedded),
        cmocka_unit_test(symbols_of_another_build_are_ignored),
        cmocka_unit_test(all_of_the_framework_resolves),
        cmocka_unit_test(damaged_assemblies_give_errors),
        cmocka_unit_test(damaged_symbols_give_errors),
    };
    return cmocka_run_group_tests(tests, set_up, remove_scratch);
}
