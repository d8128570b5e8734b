/* The map from addresses to code and sites. */
#include "codegen/code.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { THREADS = 4, CODES_EACH = 2000 };

/* Followed by a byte that is no code's. */
static CompiledCode *new_code(uint32_t size)
{
    CompiledCode *code = near_allocate(sizeof(CompiledCode));
    *code = (CompiledCode){.start = near_allocate_code(size + 1, 1), .size = size};
    return code;
}

static bool is_found_exactly(const CompiledCode *code)
{
    return code_find(code->start) == code && code_find(code->start + code->size / 2) == code &&
           code_find(code->start + code->size - 1) == code && !code_find(code->start + code->size);
}

static void code_is_found_in_any_order_of_registering(void **state)
{
    (void)state;
    const CompiledCode *codes[] = {new_code(1), new_code(100000), new_code(30), new_code(1024)};
    for (int index = 3; index >= 0; index--) {
        assert_null(code_find(codes[index]->start));
        code_register(codes[index]);
    }
    for (int index = 0; index < 4; index++)
        assert_true(is_found_exactly(codes[index]));
}

static void other_addresses_have_no_code(void **state)
{
    assert_null(code_find(NULL));
    assert_null(code_find(&state));
    assert_null(code_find((void *)UINTPTR_MAX));
    assert_null(code_find(near_allocate(8)));
}

static void *register_many(void *codes)
{
    uintptr_t missing = 0;
    for (uint32_t index = 0; index < CODES_EACH; index++) {
        const CompiledCode *code = ((CompiledCode **)codes)[index] = new_code(1 + index % 50);
        code_register(code);
        missing += !is_found_exactly(code);
    }
    return (void *)missing;
}

static void threads_register_and_find_at_once(void **state)
{
    (void)state;
    static CompiledCode *codes[THREADS][CODES_EACH];
    pthread_t threads[THREADS];
    for (int thread = 0; thread < THREADS; thread++)
        assert_int_equal(pthread_create(&threads[thread], NULL, register_many, codes[thread]), 0);
    for (int thread = 0; thread < THREADS; thread++) {
        void *missing;
        pthread_join(threads[thread], &missing);
        assert_null(missing);
        for (int index = 0; index < CODES_EACH; index++)
            assert_true(is_found_exactly(codes[thread][index]));
    }
}

static void only_a_return_address_has_a_site(void **state)
{
    (void)state;
    CodeSite sites[9];
    CompiledCode *code = new_code(60);
    code->sites = sites;
    for (uint32_t count = 0; count <= 9; count++) {
        code->site_count = count;
        for (uint32_t index = 0; index < count; index++)
            sites[index] = (CodeSite){.return_offset = 5 * (index + 1)};
        for (uint32_t offset = 0; offset < code->size; offset++) {
            bool has_site = offset % 5 == 0 && offset > 0 && offset <= 5 * count;
            assert_ptr_equal(code_site_at(code, code->start + offset), has_site ? &sites[offset / 5 - 1] : NULL);
        }
    }
}

static int start(void **state)
{
    (void)state;
    Error error = {0};
    return !near_start(&error);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_is_found_in_any_order_of_registering),
        cmocka_unit_test(other_addresses_have_no_code),
        cmocka_unit_test(threads_register_and_find_at_once),
        cmocka_unit_test(only_a_return_address_has_a_site),
    };
    return cmocka_run_group_tests(tests, start, NULL);
}
