#include "profiler/glimpses.h"

#include "base/arena.h"
#include "base/files.h"
#include "process/tree.h"

enum { STACK_BYTES = 16384, MOST_BYTES = 128 << 20, LINE_BYTES = 256 };
enum { REST_TRIES = 4, REST_PAUSE_MICROSECONDS = 700 };
/* Looking takes at most about this share of a CPU, and so does finding new threads. */
#define MOST_EFFORT 0.05

struct Glimpses {
    Arena *arena;
    int server, client, stopping;
    double seconds;
    GThread *thread;
    GHashTable *at_rest;     /* a Glimpse for a tid */
    GHashTable *connections; /* for the stack pointer of a wait, whether it is on one of its own */
    PortTest is_listening;
    guint server_threads; /* at the start of the list */
    GlimpseList *taken;
    size_t bytes;
};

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

static const Glimpse *rest_at(const Glimpses *glimpses, int tid, const Snapshot *snapshot)
{
    const Glimpse *rest = g_hash_table_lookup(glimpses->at_rest, GINT_TO_POINTER(tid));
    return rest && same_place(&rest->snapshot, snapshot) ? rest : NULL;
}

bool glimpses_show_rest(const Glimpses *glimpses, int tid, const Snapshot *snapshot)
{
    return rest_at(glimpses, tid, snapshot);
}

static void *place_key(int tid, const Snapshot *snapshot)
{
    return GSIZE_TO_POINTER((snapshot->sp * 31 + snapshot->pc) * 31 + (uint64_t)tid);
}

bool glimpses_show_own_connection(const Glimpses *glimpses, int tid, const Snapshot *snapshot)
{
    return g_hash_table_lookup(glimpses->connections, place_key(tid, snapshot));
}

typedef enum { AT_START, IN_SERVER, IN_CLIENT } Occasion;

/* NULL unless the thread is blocked, and stays so meanwhile. */
static Glimpse *glimpse_at(Glimpses *glimpses, const ThreadId *thread, Occasion occasion)
{
    Glimpse glimpse = {.pid = thread->pid, .tid = thread->tid};
    Snapshot *snapshot = &glimpse.snapshot, after;
    char call[LINE_BYTES];
    if (!read_place(thread, snapshot, call))
        return NULL;
    double time = seconds_now();
    const Glimpse *rest = rest_at(glimpses, thread->tid, snapshot);
    if (rest) {
        glimpse = *rest;
    } else {
        char name[LINE_BYTES], stack[STACK_BYTES];
        g_autofree char *memory = thread_file(*thread, "mem");
        snapshot->stack_size = file_peek(memory, (off_t)snapshot->sp, stack, sizeof stack);
        /* It has 0 there until it has left the run queue, and once it has been woken. */
        if (!read_line(thread, "wchan", name) || (*name == '0' && occasion != AT_START) ||
            !read_place(thread, &after, call) || !same_place(snapshot, &after))
            return NULL;
        void *key = place_key(thread->tid, snapshot);
        if (occasion == IN_SERVER && !g_hash_table_contains(glimpses->connections, key))
            g_hash_table_insert(
                glimpses->connections, key,
                GINT_TO_POINTER(waits_on_own_connection(*thread, call, glimpses->is_listening)));
        glimpse.in_kernel = g_intern_string(name);
        snapshot->stack =
            arena_keep(glimpses->arena, g_memdup2(stack, snapshot->stack_size), g_free);
        glimpses->bytes += snapshot->stack_size;
    }
    glimpse.time = time;
    glimpses->bytes += sizeof glimpse;
    return arena_keep(glimpses->arena, g_memdup2(&glimpse, sizeof glimpse), g_free);
}

/* At random, so as not to keep step with the program. Threads at rest cost little. */
static void glimpse_at_some(Glimpses *glimpses, const GArray *threads, GRand *random)
{
    guint first = g_rand_int(random) >> 1;
    for (guint i = 0; i < threads->len; i++) {
        guint next = (first + i) % threads->len;
        const Glimpse *glimpse =
            glimpse_at(glimpses, &g_array_index(threads, ThreadId, next),
                       next < glimpses->server_threads ? IN_SERVER : IN_CLIENT);
        if (glimpse)
            list_add(glimpses->taken, glimpse);
        if (glimpse && !rest_at(glimpses, glimpse->tid, &glimpse->snapshot))
            return;
    }
}

static void *keep_looking(void *data)
{
    Glimpses *glimpses = data;
    g_autoptr(GArray) threads = g_array_new(false, false, sizeof(ThreadId));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double next_search = 0;
    while (!g_atomic_int_get(&glimpses->stopping) && glimpses->bytes < MOST_BYTES) {
        double started = seconds_now();
        if (started >= next_search) {
            g_array_set_size(threads, 0);
            process_tree_add_threads(threads, glimpses->server);
            glimpses->server_threads = threads->len;
            process_tree_add_threads(threads, glimpses->client);
            next_search = started + (seconds_now() - started) / MOST_EFFORT;
            started = seconds_now();
        }
        glimpse_at_some(glimpses, threads, random);
        double pause = MAX(glimpses->seconds, (seconds_now() - started) / MOST_EFFORT);
        g_usleep((gulong)(1e6 * pause * g_rand_double_range(random, 0.5, 1.5)));
    }
    return NULL;
}

Glimpses *glimpses_start(int server, int client, double seconds, PortTest is_listening)
{
    Arena *arena = arena_new();
    Glimpses *glimpses = arena_make(arena, Glimpses);
    *glimpses = (Glimpses){.arena = arena,
                           .server = server,
                           .client = client,
                           .seconds = seconds,
                           .at_rest = arena_take_table(arena, g_hash_table_new(NULL, NULL)),
                           .connections = arena_take_table(arena, g_hash_table_new(NULL, NULL)),
                           .is_listening = is_listening,
                           .taken = arena_list(arena)};
    g_autoptr(GArray) threads = g_array_new(false, false, sizeof(ThreadId));
    process_tree_add_threads(threads, server);
    for (guint i = 0; i < threads->len; i++) {
        const ThreadId *thread = &g_array_index(threads, ThreadId, i);
        Glimpse *rest = NULL;
        /* One that keeps house may be awake just now. */
        for (int try = 0; try < REST_TRIES && !(rest = glimpse_at(glimpses, thread, AT_START));
             try++)
            g_usleep(REST_PAUSE_MICROSECONDS);
        g_hash_table_insert(glimpses->at_rest, GINT_TO_POINTER(thread->tid), rest);
    }
    if (seconds > 0)
        glimpses->thread = g_thread_new("glimpses", keep_looking, glimpses);
    return glimpses;
}

const GlimpseList *glimpses_stop(Glimpses *glimpses)
{
    g_atomic_int_set(&glimpses->stopping, 1);
    g_clear_pointer(&glimpses->thread, g_thread_join);
    return glimpses->taken;
}

void glimpses_free(Glimpses *glimpses)
{
    glimpses_stop(glimpses);
    arena_free(glimpses->arena);
}
