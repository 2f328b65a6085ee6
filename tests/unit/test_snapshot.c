/* Folders that are changed at random and put back, against what tar makes of them. */
#include "base/files.h"
#include "measure/snapshot.h"
#include "process/tool.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SET_UP                                                                                     \
    "mkdir -p a/b empty locked; seq 100000 >big; echo small >a/small; : >a/b/nothing; "            \
    "echo x >locked/x; chmod 500 locked; ln -s big link; mkfifo pipe; echo ro >ro; chmod 444 ro; " \
    "echo odd >'-odd name'; truncate -s 1M sparse"

static const char *const changes[] = {
    "printf X | dd of=big bs=1 seek=300001 conv=notrunc",
    "printf XY | dd of=big bs=1 seek=4095 conv=notrunc",
    "seq 5 >>big",
    "truncate -s 5000 big",
    "cp -p a/small t && echo SMALL >a/small && touch -r t a/small && rm t",
    "rm -rf a",
    "rm -rf a && ln -s empty a",
    "rm -f big && mkdir big",
    "mv big other",
    "mkdir -p new/deep && echo >new/deep/file",
    "chmod 600 big; chmod 700 empty .",
    "chmod 700 locked && rm -f locked/x",
    "ln -sf ro link",
    "rm -f pipe ./-odd*",
    "chmod 644 ro && echo rw >ro && chmod 444 ro",
    "echo filled | dd of=sparse bs=1 seek=70000 conv=notrunc",
    "rm -f big && ln ../outside big",
};

static char *shell(const char *folder, const char *script)
{
    g_autofree char *whole = g_strconcat("cd \"$0\" && ", script, NULL);
    return tool_line(command_new("sh", "-c", whole, folder, NULL));
}

static char *digest_of(const char *folder)
{
    char *digest = shell(folder, "tar --sort=name -c . | cksum");
    g_assert_nonnull(digest);
    return digest;
}

typedef struct {
    char *top, *data, *as_set_up;
    Snapshot *snapshot;
} Fixture;

static void set_up(Fixture *fixture, const void *parent)
{
    fixture->top = g_mkdtemp(path_join(parent ? parent : g_get_tmp_dir(), "snapshot-XXXXXX"));
    g_assert_nonnull(fixture->top);
    fixture->data = path_join(fixture->top, "data");
    g_free(shell(fixture->top, "echo mine >outside; mkdir data; cd data; " SET_UP));
    g_autofree char *copy = path_join(fixture->top, "copy");
    fixture->as_set_up = digest_of(fixture->data);
    fixture->snapshot = snapshot_take(fixture->data, copy, NULL);
    g_assert_nonnull(fixture->snapshot);
}

static void tear_down(Fixture *fixture, const void *parent)
{
    snapshot_free(fixture->snapshot);
    g_assert_true(tree_remove(fixture->top, NULL));
    g_free(fixture->top);
    g_free(fixture->data);
    g_free(fixture->as_set_up);
}

static void assert_put_back(const Fixture *fixture)
{
    g_autoptr(GError) error = NULL;
    snapshot_put_back(fixture->snapshot, &error);
    g_assert_no_error(error);
    g_autofree char *digest = digest_of(fixture->data);
    g_assert_cmpstr(digest, ==, fixture->as_set_up);
}

static void test_any_changes_are_undone(Fixture *fixture, const void *parent)
{
    enum { COUNT = G_N_ELEMENTS(changes), MIXES = 15, MIXED = 4 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int try = 0; try < COUNT + MIXES; try++) {
        snapshot_guard(fixture->snapshot);
        /* The last change makes a file of somebody else's, which the others would write to. */
        for (int i = 0; i < (try < COUNT ? 1 : MIXED); i++)
            g_free(shell(fixture->data,
                         changes[try < COUNT ? try : g_rand_int_range(random, 0, COUNT - 1)]));
        assert_put_back(fixture);
    }
    g_autofree char *outside = shell(fixture->top, "cat outside");
    g_assert_cmpstr(outside, ==, "mine");
    snapshot_guard(fixture->snapshot);
    g_assert_true(tree_remove(fixture->data, NULL));
    assert_put_back(fixture);
}

static void test_what_has_not_changed_is_left_alone(Fixture *fixture, const void *parent)
{
    const char *look = "stat -c '%i %z' big sparse | cksum";
    g_autofree char *before = shell(fixture->data, look);
    snapshot_guard(fixture->snapshot);
    g_free(shell(fixture->data, "rm -r a"));
    assert_put_back(fixture);
    g_autofree char *after = shell(fixture->data, look);
    g_assert_cmpstr(before, ==, after);
}

static void test_a_write_through_a_mapping_is_undone(Fixture *fixture, const void *parent)
{
    g_autofree char *path = path_join(fixture->data, "big");
    snapshot_guard(fixture->snapshot);
    g_auto(Descriptor) fd = open(path, O_RDWR | O_CLOEXEC);
    char *mapped = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    g_assert_true(mapped != MAP_FAILED);
    volatile char *first = mapped;
    *first = (char)(*first + 1);
    munmap(mapped, 1);
    assert_put_back(fixture);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/snapshot/changes", Fixture, NULL, set_up, test_any_changes_are_undone, tear_down);
    g_test_add("/snapshot/unchanged", Fixture, NULL, set_up,
               test_what_has_not_changed_is_left_alone, tear_down);
    g_test_add("/snapshot/mapping", Fixture, NULL, set_up, test_a_write_through_a_mapping_is_undone,
               tear_down);
    g_test_add("/snapshot/mapping-in-tmpfs", Fixture, "/dev/shm", set_up,
               test_a_write_through_a_mapping_is_undone, tear_down);
    return g_test_run();
}
