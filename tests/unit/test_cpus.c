/* Quotas of CPU time, as containers and batch systems set them. */
#include "base/cpus.h"
#include "base/files.h"

/* `settings` has a file's path, then its text, and so on until NULL. */
static int quota_with(const char *membership, const char *const *settings)
{
    g_autofree char *mount = g_dir_make_tmp("buildoff-test-XXXXXX", NULL);
    for (; *settings; settings += 2) {
        g_autofree char *path = path_join(mount, settings[0]), *folder = g_path_get_dirname(path);
        g_assert_true(folder_make(folder, NULL) && file_write(path, settings[1], -1, NULL));
    }
    int quota = cpus_quota(membership, mount);
    g_assert_true(tree_remove(mount, NULL));
    return quota;
}

static void test_the_tightest_group_above_counts(void)
{
    const char *const settings[] = {"a/b/cpu.max",     "max 100000\n",    "a/cpu.max",
                                    "250000 100000\n", "cpu.max",         "800000 100000\n",
                                    "other/cpu.max",   "100000 100000\n", NULL};
    g_assert_cmpint(quota_with("0::/a/b\n", settings), ==, 3);
    g_assert_cmpint(quota_with("0::/\n", settings), ==, 8);
}

static void test_version_one_in_a_container(void)
{
    const char *const settings[] = {"cpu,cpuacct/cpu.cfs_quota_us", "50000\n",
                                    "cpu,cpuacct/cpu.cfs_period_us", "100000\n", NULL};
    g_assert_cmpint(quota_with("5:memory:/x\n4:cpu,cpuacct:/docker/1:2\n", settings), ==, 1);
}

static void test_no_quota(void)
{
    const char *const settings[] = {
        "cpu/cpu.cfs_quota_us", "-1\n", "cpu/cpu.cfs_period_us", "100000\n", "cpu.max",
        "max 100000\n",         NULL};
    g_assert_cmpint(quota_with("1:cpu:/\n0::/\n\nnonsense", settings), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cpus/the-tightest-group-above-counts", test_the_tightest_group_above_counts);
    g_test_add_func("/cpus/version-one-in-a-container", test_version_one_in_a_container);
    g_test_add_func("/cpus/no-quota", test_no_quota);
    return g_test_run();
}
