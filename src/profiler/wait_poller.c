#include "profiler/wait_poller.h"

#include "base/arena.h"
#include "base/files.h"
#include "process/tree.h"

#include <time.h>

enum { STACK_BYTES = 16384, MOST_BYTES = 128 << 20, LINE_BYTES = 256 };
enum { REST_TRIES = 4, REST_PAUSE_MICROSECONDS = 700 };
/* Looking takes at most about this share of a CPU, and so does finding new threads. */
#define MOST_EFFORT 0.05

struct WaitPoller {
    Arena *arena;
    Ancestors server;
    int client, stopping;
    double seconds;
    GThread *thread;
    GHashTable *at_rest;     /* a PolledWait for a tid */
    GHashTable *connections; /* for the stack pointer of a wait, whether it is on one of its own */
    PortTest is_listening;
    guint server_threads; /* at the start of the list */
    PolledWaitList *taken;
    size_t bytes;
};

static void add_server_threads(const WaitPoller *poller, GArray *threads)
{
    for (int i = 0; i < poller->server.count; i++)
        process_tree_add_threads(threads, poller->server.pids[i]);
}

static bool read_line(const ThreadId *thread, const char *name, char line[LINE_BYTES])
{
    g_autofree char *path = thread_file(*thread, name);
    line[file_peek(path, 0, line, LINE_BYTES - 1)] = '\0';
    return *line;
}

/* The file `syscall` says "running", or ends with the two registers. */
static bool read_place(const ThreadId *thread, Snapshot *snapshot, char line[LINE_BYTES])
{
    const char *pc = read_line(thread, "syscall", line) ? strrchr(line, ' ') : NULL;
    const char *sp = pc ? g_strrstr_len(line, pc - line, " ") : NULL;
    if (sp)
        *snapshot =
            (Snapshot){.pc = g_ascii_strtoull(pc, NULL, 16), .sp = g_ascii_strtoull(sp, NULL, 16)};
    return sp && snapshot->pc;
}

static bool same_place(const Snapshot *one, const Snapshot *other)
{
    return one->pc == other->pc && one->sp == other->sp;
}

static const PolledWait *rest_at(const WaitPoller *poller, int tid, const Snapshot *snapshot)
{
    const PolledWait *rest = g_hash_table_lookup(poller->at_rest, GINT_TO_POINTER(tid));
    return rest && same_place(&rest->snapshot, snapshot) ? rest : NULL;
}

bool wait_poller_saw_rest(const WaitPoller *poller, int tid, const Snapshot *snapshot)
{
    return rest_at(poller, tid, snapshot);
}

static void *place_key(int tid, const Snapshot *snapshot)
{
    return GSIZE_TO_POINTER((snapshot->sp * 31 + snapshot->pc) * 31 + (uint64_t)tid);
}

bool wait_poller_saw_own_connection(const WaitPoller *poller, int tid, const Snapshot *snapshot)
{
    return g_hash_table_lookup(poller->connections, place_key(tid, snapshot));
}

typedef enum { AT_START, IN_SERVER, IN_CLIENT } Occasion;

/* NULL unless the thread is blocked, and stays so meanwhile. */
static PolledWait *poll_thread(WaitPoller *poller, const ThreadId *thread, Occasion occasion)
{
    PolledWait wait = {.pid = thread->pid, .tid = thread->tid};
    Snapshot *snapshot = &wait.snapshot, after;
    char call[LINE_BYTES];
    if (!read_place(thread, snapshot, call))
        return NULL;
    double time = seconds_now();
    const PolledWait *rest = rest_at(poller, thread->tid, snapshot);
    if (rest) {
        wait = *rest;
    } else {
        char name[LINE_BYTES], stack[STACK_BYTES];
        g_autofree char *memory = thread_file(*thread, "mem");
        snapshot->stack_size = file_peek(memory, (off_t)snapshot->sp, stack, sizeof stack);
        /* wchan is 0 until the thread has left the run queue, and again once it is woken. */
        if (!read_line(thread, "wchan", name) || (*name == '0' && occasion != AT_START) ||
            !read_place(thread, &after, call) || !same_place(snapshot, &after))
            return NULL;
        void *key = place_key(thread->tid, snapshot);
        if (occasion == IN_SERVER && !g_hash_table_contains(poller->connections, key))
            g_hash_table_insert(
                poller->connections, key,
                GINT_TO_POINTER(waits_on_own_connection(*thread, call, poller->is_listening)));
        wait.in_kernel = g_intern_string(name);
        snapshot->stack = arena_keep(poller->arena, g_memdup2(stack, snapshot->stack_size), g_free);
        poller->bytes += snapshot->stack_size;
    }
    wait.time = time;
    poller->bytes += sizeof wait;
    return arena_keep(poller->arena, g_memdup2(&wait, sizeof wait), g_free);
}

/* Starts at a random thread, so as not to keep step with the program, and stops at the first that
 * is blocked in its work. Threads at rest do not stop it, since polling them costs little. */
static void poll_some_threads(WaitPoller *poller, const GArray *threads, GRand *random)
{
    guint first = g_rand_int(random) >> 1;
    for (guint i = 0; i < threads->len; i++) {
        guint next = (first + i) % threads->len;
        const PolledWait *wait = poll_thread(poller, &g_array_index(threads, ThreadId, next),
                                             next < poller->server_threads ? IN_SERVER : IN_CLIENT);
        if (wait)
            list_add(poller->taken, wait);
        if (wait && !rest_at(poller, wait->tid, &wait->snapshot))
            return;
    }
}

/* Effort is CPU time. By the wall clock, each wait for a CPU would be followed by a pause twenty
 * times as long, in which a whole run could go unseen. */
static double effort_so_far(void)
{
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)nanoseconds(used) / 1e9;
}

static void *keep_looking(void *data)
{
    WaitPoller *poller = data;
    g_autoptr(GArray) threads = g_array_new(false, false, sizeof(ThreadId));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double next_search = 0;
    while (!g_atomic_int_get(&poller->stopping) && poller->bytes < MOST_BYTES) {
        double effort = effort_so_far();
        if (seconds_now() >= next_search) {
            g_array_set_size(threads, 0);
            add_server_threads(poller, threads);
            poller->server_threads = threads->len;
            process_tree_add_threads(threads, poller->client);
            next_search = seconds_now() + (effort_so_far() - effort) / MOST_EFFORT;
            effort = effort_so_far();
        }
        poll_some_threads(poller, threads, random);
        double pause = MAX(poller->seconds, (effort_so_far() - effort) / MOST_EFFORT);
        g_usleep((gulong)(1e6 * pause * g_rand_double_range(random, 0.5, 1.5)));
    }
    return NULL;
}

WaitPoller *wait_poller_start(const Ancestors *server, int client, double seconds,
                              PortTest is_listening)
{
    Arena *arena = arena_new();
    WaitPoller *poller = arena_make(arena, WaitPoller);
    *poller = (WaitPoller){.arena = arena,
                           .server = *server,
                           .client = client,
                           .seconds = seconds,
                           .at_rest = arena_take_table(arena, g_hash_table_new(NULL, NULL)),
                           .connections = arena_take_table(arena, g_hash_table_new(NULL, NULL)),
                           .is_listening = is_listening,
                           .taken = arena_list(arena)};
    g_autoptr(GArray) threads = g_array_new(false, false, sizeof(ThreadId));
    add_server_threads(poller, threads);
    for (guint i = 0; i < threads->len; i++) {
        const ThreadId *thread = &g_array_index(threads, ThreadId, i);
        PolledWait *rest = NULL;
        /* A background thread may happen to be awake, so it gets several tries. */
        for (int try = 0; try < REST_TRIES && !(rest = poll_thread(poller, thread, AT_START));
             try++)
            g_usleep(REST_PAUSE_MICROSECONDS);
        g_hash_table_insert(poller->at_rest, GINT_TO_POINTER(thread->tid), rest);
    }
    if (seconds > 0)
        poller->thread = g_thread_new("poller", keep_looking, poller);
    return poller;
}

const PolledWaitList *wait_poller_stop(WaitPoller *poller)
{
    g_atomic_int_set(&poller->stopping, 1);
    g_clear_pointer(&poller->thread, g_thread_join);
    return poller->taken;
}

void wait_poller_free(WaitPoller *poller)
{
    wait_poller_stop(poller);
    arena_free(poller->arena);
}
