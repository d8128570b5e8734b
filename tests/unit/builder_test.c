/* An image that grows reads as if each owner's rows were consecutive, in whatever order they were added. */
#include "types_host.h"

#include "metadata/builder.h"

#include <string.h>

enum { TYPE_COUNT = 7, FIELD_COUNT = 3000 };

typedef struct {
    Token token, fields[FIELD_COUNT];
    uint32_t field_count;
} ModelType;

static void assert_lists_fields(const Image *image, const ModelType *type)
{
    TokenRange rows = image_list(image, type->token, TYPE_DEF_FIELDS);
    assert_int_equal(range_count(rows), type->field_count);
    for (uint32_t index = 0; index < type->field_count; index++) {
        Token row = rows.first + index, field = type->fields[index];
        assert_int_equal(image_true_row(image, row), field);
        assert_int_equal(image_index_in(image, rows, field), index);
        assert_int_equal(image_list_owner(image, row, TYPE_DEF_FIELDS), type->token);
        assert_int_equal(strtoul(image_string(image, row, FIELD_NAME), NULL, 10), token_row(field));
        assert_int_equal(image_number(image, image_find(image, FIELD_LAYOUT_FIELD, row), FIELD_LAYOUT_OFFSET), index);
    }
}

static void add_field(Image *image, ModelType *type, uint32_t number)
{
    char *name = text_printf("%u", number);
    Token field = IMAGE_ADD(image, ROW_NEW, {FIELD_NAME, image_add_string(image, name)});
    free(name);
    image_add_to_list(image, type->token, TYPE_DEF_FIELDS, field);
    IMAGE_ADD(image, ROW_SINGLE, {FIELD_LAYOUT_FIELD, field}, {FIELD_LAYOUT_OFFSET, UINT32_MAX});
    IMAGE_ADD(image, ROW_SINGLE, {FIELD_LAYOUT_FIELD, field}, {FIELD_LAYOUT_OFFSET, type->field_count});
    type->fields[type->field_count++] = field;
}

static void interleaved_members_keep_their_owners(void **state)
{
    (void)state;
    static ModelType types[TYPE_COUNT];
    Image *image = image_new("test");
    const char *first_name = image_string(image, token_make(TABLE_TYPE_DEF, 1), TYPE_DEF_NAME);
    for (size_t index = 0; index < TYPE_COUNT; index++)
        types[index].token = IMAGE_ADD(image, ROW_NEW, {TYPE_DEF_FLAGS, 0});
    ModelType *type = types;
    for (uint32_t number = 1; number <= FIELD_COUNT; number++) {
        if (random() % 3 == 0)
            type = &types[random() % TYPE_COUNT];
        add_field(image, type, number);
        if (random() % 50 == 0)
            assert_lists_fields(image, type);
    }
    for (size_t index = 0; index < TYPE_COUNT; index++)
        assert_lists_fields(image, &types[index]);
    TokenRange others = image_list(image, types[1].token, TYPE_DEF_FIELDS);
    assert_int_equal(image_index_in(image, others, types[0].fields[0]), range_count(others));
    assert_string_equal(first_name, "<Module>"); /* The heap that it points into has been outgrown. */
}

static void blobs_of_each_length_come_back_and_are_shared(void **state)
{
    (void)state;
    static const size_t sizes[] = {0, 1, 0x7F, 0x80, 0x3FFF, 0x4000, 70000};
    static uint8_t bytes[70000];
    for (size_t index = 0; index < sizeof bytes; index++)
        bytes[index] = (uint8_t)random();
    Image *image = image_new("test");
    for (size_t index = 0; index < COUNT_OF(sizes); index++) {
        Blob blob = {bytes, sizes[index]};
        Token row = IMAGE_ADD(image, ROW_SHARED, {TYPE_SPEC_SIGNATURE, image_add_blob(image, blob)});
        assert_int_equal(IMAGE_ADD(image, ROW_SHARED, {TYPE_SPEC_SIGNATURE, image_add_blob(image, blob)}), row);
        assert_int_equal(image_blob(image, row, TYPE_SPEC_SIGNATURE).size, blob.size);
        assert_memory_equal(image_blob(image, row, TYPE_SPEC_SIGNATURE).bytes, bytes, blob.size);
    }
}

int main(void)
{
    choose_seed();
    const struct CMUnitTest tests[] = {cmocka_unit_test(interleaved_members_keep_their_owners),
                                       cmocka_unit_test(blobs_of_each_length_come_back_and_are_shared)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
