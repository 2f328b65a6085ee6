/* Which waits count, from made-up scheduling events. */
#include "profiler/wait_cause.h"
#include "profiler/waits.h"

enum { MAIN = 1, WORKER, OTHER };

static Stack *stack_at(Stacks *stacks, guint depth, const char *in_kernel, const char *outside)
{
    g_autoptr(GArray) frames = g_array_new(false, true, sizeof(Place));
    Stack wanted = {.frames = g_array_set_size(frames, depth)};
    wait_cause_find(in_kernel, outside, &wanted);
    return stacks_find(stacks, wanted);
}

static void start(Waits *waits, int tid)
{
    waits_fork(waits, tid, 0, tid == MAIN);
    waits_resume(waits, tid, 0, tid);
}

/* `stack` may be NULL. */
static void block(Waits *waits, int tid, double time, Stack *stack)
{
    if (stack)
        waits_add_stack(waits, tid, stack, true);
    waits_leave_cpu(waits, tid, time, false);
}

static double unknown_seconds(Stacks *stacks, Activity activity)
{
    return stacks_find(stacks, (Stack){.activity = activity})->seconds;
}

static void test_causes_go_by_the_innermost_names(void)
{
    static const struct {
        const char *in_kernel, *outside;
        Activity activity;
    } cases[] = {{"schedule futex_wait ", "pthread_mutex_lock ", FOR_LOCK},
                 {"schedule do_nanosleep ", "usleep accept_loop ", FOR_SLEEP},
                 {"schedule do_select ", "select pg_usleep ", FOR_SLEEP},
                 {"schedule do_select ", "select serve ", FOR_NETWORK},
                 {"io_schedule folio_wait_bit vfs_read ", "read ", FOR_DISK},
                 {"sk_wait_data tcp_recvmsg vfs_read ", "read ", FOR_NETWORK},
                 {"pipe_read vfs_read ", "read ", FOR_PIPE},
                 {"", "", FOR_UNKNOWN}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Stack stack = {0};
        wait_cause_find(cases[i].in_kernel, cases[i].outside, &stack);
        g_assert_cmpstr(activity_names[stack.activity], ==, activity_names[cases[i].activity]);
    }
}

static void test_a_join_counts_as_the_waits_of_the_thread_that_it_is_for(void)
{
    g_autoptr(Stacks) stacks = stacks_new();
    Stack *join = stack_at(stacks, 1, "futex", ""), *nap = stack_at(stacks, 2, "nanosleep", ""),
          *tick = stack_at(stacks, 3, "nanosleep", "");
    Waits *waits = waits_new(stacks, false);
    for (int tid = MAIN; tid <= OTHER; tid++)
        start(waits, tid);
    block(waits, MAIN, 0, join);
    block(waits, OTHER, 0, tick);
    block(waits, WORKER, 1, nap);
    waits_resume(waits, WORKER, 4, WORKER);
    waits_exit(waits, WORKER, 4);
    waits_resume(waits, MAIN, 4.001, MAIN);
    waits_resume(waits, OTHER, 5, OTHER);
    waits_finish(waits);
    g_assert_true(join->seconds == 0 && tick->seconds == 0);
    g_assert_cmpfloat_with_epsilon(nap->seconds, 3, 1e-9);
}

static void test_polling_for_a_thread_that_works_does_not_count(void)
{
    g_autoptr(Stacks) stacks = stacks_new();
    Stack *nap = stack_at(stacks, 1, "nanosleep", "");
    Waits *waits = waits_new(stacks, false);
    start(waits, MAIN);
    start(waits, WORKER);
    block(waits, MAIN, 0, nap);
    waits_exit(waits, WORKER, 4);
    waits_resume(waits, MAIN, 5, MAIN);
    waits_finish(waits);
    g_assert_true(nap->seconds == 1 && nap->idle_seconds == 4);
}

static void test_short_waits_do_not_stand_for_a_long_one(void)
{
    g_autoptr(Stacks) stacks = stacks_new();
    Stack *lock = stack_at(stacks, 1, "futex", "pthread_mutex_lock");
    Waits *waits = waits_new(stacks, false);
    start(waits, MAIN);
    for (int i = 0; i < 10; i++) {
        block(waits, MAIN, i, i ? NULL : lock);
        waits_resume(waits, MAIN, i + 0.002, MAIN);
    }
    block(waits, MAIN, 10, NULL);
    waits_resume(waits, MAIN, 15, MAIN);
    waits_finish(waits);
    g_assert_cmpfloat_with_epsilon(lock->seconds, 0.02, 1e-9);
    g_assert_cmpfloat_with_epsilon(unknown_seconds(stacks, FOR_UNKNOWN), 5, 1e-9);
}

static void test_a_server_waits_for_requests_at_its_outermost_socket(void)
{
    g_autoptr(Stacks) stacks = stacks_new();
    Stack *request = stack_at(stacks, 2, "tcp_recvmsg", ""),
          *backend = stack_at(stacks, 4, "tcp_recvmsg", "");
    Waits *waits = waits_new(stacks, true);
    start(waits, WORKER);
    block(waits, WORKER, 0, backend);
    waits_resume(waits, WORKER, 1, WORKER);
    block(waits, WORKER, 1, request);
    waits_resume(waits, WORKER, 9, WORKER);
    waits_finish(waits);
    g_assert_true(request->seconds == 0 && request->idle_seconds == 8);
    g_assert_cmpfloat_with_epsilon(backend->seconds, 1, 1e-9);
}

static void test_queueing_counts_only_behind_other_programs(void)
{
    g_autoptr(Stacks) stacks = stacks_new();
    Waits *waits = waits_new(stacks, true);
    waits_resume(waits, MAIN, 0, 0);
    waits_leave_cpu(waits, MAIN, 1, true);
    waits_resume(waits, WORKER, 1, 0);
    waits_leave_cpu(waits, WORKER, 5, true);
    waits_resume(waits, MAIN, 7, 0);
    waits_exit(waits, MAIN, 8);
    waits_resume(waits, WORKER, 8, 0);
    waits_finish(waits);
    g_assert_cmpfloat_with_epsilon(unknown_seconds(stacks, FOR_RUN_QUEUE), 2, 1e-9);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/waits/causes", test_causes_go_by_the_innermost_names);
    g_test_add_func("/waits/join", test_a_join_counts_as_the_waits_of_the_thread_that_it_is_for);
    g_test_add_func("/waits/polling", test_polling_for_a_thread_that_works_does_not_count);
    g_test_add_func("/waits/classes", test_short_waits_do_not_stand_for_a_long_one);
    g_test_add_func("/waits/requests", test_a_server_waits_for_requests_at_its_outermost_socket);
    g_test_add_func("/waits/queue", test_queueing_counts_only_behind_other_programs);
    return g_test_run();
}
