#include "procfs/procfs.h"

#include <glib.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void test_a_name_cannot_pass_for_fields(void)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_NAME, "a) R 1 (b");
        signal(SIGCHLD, SIG_IGN);
        raise(SIGSTOP);
        _exit(0);
    }
    waitpid(child, NULL, WUNTRACED);
    ProcStat stat;
    bool exists = procfs_process_stat(child, &stat);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    g_assert_true(exists && stat.unexecuted && stat.ignores_children);
    g_assert_cmpint(stat.state, ==, 'T');
    g_assert_cmpint(stat.parent, ==, getpid());
    g_assert_cmpint(stat.threads, ==, 1);

    g_assert_false(procfs_process_stat(child, &stat));
    g_assert_cmpint(procfs_parent(child), ==, 0);
    ProcListing threads = procfs_list_threads(child);
    g_assert_cmpint(procfs_next(&threads), ==, 0);
}

static void *find_own_thread(void *data)
{
    int listed = 0, own = 0;
    ProcListing threads = procfs_list_threads(getpid());
    for (pid_t thread; (thread = procfs_next(&threads)); listed++)
        own += thread == gettid();
    ProcStat stat;
    g_assert_true(procfs_thread_stat(getpid(), gettid(), &stat));
    g_assert_cmpint(stat.state, ==, 'R');
    g_assert_cmpint(stat.threads, ==, listed);
    g_assert_cmpint(own, ==, 1);
    return NULL;
}

static void test_each_thread_is_listed_once(void)
{
    g_thread_join(g_thread_new("second", find_own_thread, NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/procfs/stat", test_a_name_cannot_pass_for_fields);
    g_test_add_func("/procfs/threads", test_each_thread_is_listed_once);
    return g_test_run();
}
