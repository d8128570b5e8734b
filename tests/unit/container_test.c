/* Reads cgroup limits from hierarchies laid out in a temporary directory. */
#include "base/container.h"
#include "base/file.h"
#include "base/text.h"

#include <ftw.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

static int make_root(void **state)
{
    *state = mkdtemp(text_printf("%s/vitro-cgroup-XXXXXX", P_tmpdir));
    return !*state;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

static int remove_root(void **state)
{
    int failure = nftw(*state, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failure;
}

static void write_setting(const char *root, const char *name, const char *value)
{
    char *path = text_printf("%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    assert_true(file_write(path, value, &(Error){0}));
    free(path);
}

static void version_2_quota_is_rounded_up(void **state)
{
    static const struct {
        const char *limit;
        int32_t processors;
    } cases[] = {
        {"max 100000\n", 0},    {"1000 100000\n", 1}, {"200000 100000\n", 2},
        {"200001 100000\n", 3}, {"100000 0\n", 0},    {"100000", 0},
    };
    for (size_t index = 0; index < sizeof cases / sizeof cases[0]; index++) {
        write_setting(*state, "a slice/job:1/cpu.max", cases[index].limit);
        assert_int_equal(container_limit_under(CONTAINER_PROCESSORS, "0::/a slice/job:1\n", *state),
                         cases[index].processors);
    }
}

static void version_1_quota_belongs_to_the_cpu_controller(void **state)
{
    write_setting(*state, "cpu/job/cpu.cfs_quota_us", "150000\n");
    write_setting(*state, "cpu/job/cpu.cfs_period_us", "50000\n");
    assert_int_equal(container_limit_under(CONTAINER_PROCESSORS, "3:cpuset:/other\n2:cpuacct,cpu:/job\n0::/\n", *state),
                     3);
    assert_int_equal(container_limit_under(CONTAINER_PROCESSORS, "3:cpuset:/job\n", *state), 0);
    write_setting(*state, "cpu/job/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(container_limit_under(CONTAINER_PROCESSORS, "2:cpu:/job\n", *state), 0);
}

static void a_container_finds_its_group_at_the_root(void **state)
{
    assert_int_equal(container_limit_under(CONTAINER_PROCESSORS, "0::/docker/1234\n", *state), 0);
    write_setting(*state, "cpu.max", "400000 100000\n");
    assert_int_equal(container_limit_under(CONTAINER_PROCESSORS, "0::/docker/1234\n", *state), 4);
    assert_int_equal(container_limit_under(CONTAINER_PROCESSORS, "nonsense\n\n1:\n", *state), 0);
}

static void memory_is_the_least_that_any_ancestor_allows(void **state)
{
    write_setting(*state, "slice/job/memory.max", "max\n");
    assert_int_equal(container_limit_under(CONTAINER_BYTES, "0::/slice/job\n", *state), 0);
    write_setting(*state, "slice/memory.max", "5000000000\n");
    write_setting(*state, "memory.max", "6000000000\n");
    assert_int_equal(container_limit_under(CONTAINER_BYTES, "0::/slice/job\n", *state), 5000000000);
    write_setting(*state, "memory/job/memory.limit_in_bytes", "4096\n");
    assert_int_equal(container_limit_under(CONTAINER_BYTES, "5:cpu:/job\n4:memory:/job\n", *state), 4096);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(version_2_quota_is_rounded_up, make_root, remove_root),
        cmocka_unit_test_setup_teardown(version_1_quota_belongs_to_the_cpu_controller, make_root, remove_root),
        cmocka_unit_test_setup_teardown(a_container_finds_its_group_at_the_root, make_root, remove_root),
        cmocka_unit_test_setup_teardown(memory_is_the_least_that_any_ancestor_allows, make_root, remove_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
