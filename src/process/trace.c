#include "process/trace.h"

#include "base/disk.h"
#include "base/files.h"
#include "base/records.h"
#include "helper/protocol.h"

#include <time.h>

#define SETS_OF(trace)                                                                    \
    {                                                                                     \
        (trace)->code, (trace)->read, (trace)->written, (trace)->listed, (trace)->opened, \
            (trace)->looked_at, (trace)->bound, (trace)->connected, (trace)->ends,        \
            (trace)->executed, (trace)->starts, (trace)->amended                          \
    }

Trace *trace_new(void)
{

    Trace *trace = g_new(Trace, 1);
    *trace = (Trace){.code = table_new(),
                     .read = table_new(),
                     .written = table_new(),
                     .amended = table_new(),
                     .listed = table_new(),
                     .opened = table_new(),
                     .looked_at = table_new(),
                     .bound = table_new(),
                     .connected = table_new(),
                     .executed = table_new(),
                     .starts = table_new(),
                     .ends = table_new(),
                     .began = file_time_now()};
    return trace;
}

Trace *trace_in(Arena *arena)
{
    return arena_keep(arena, trace_new(), (GDestroyNotify)trace_free);
}

void trace_free(Trace *trace)
{
    if (!trace)
        return;
    GHashTable *const sets[] = SETS_OF(trace);
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        g_hash_table_unref(sets[i]);
    g_free(trace);
}

char *trace_resolve(const char *path)
{
    /* Links there would lead to buildoff's own descriptors. */
    bool special =
        path_inside(path, "/proc") || (path_inside(path, "/dev") && !path_inside(path, "/dev/shm"));
    return special ? g_strdup(path) : path_resolve(path, NULL);
}

static void add_path(Trace *trace, TraceEvent event, const char *path)
{
    GHashTable *set = event == TRACE_CODE    ? trace->code
                      : event == TRACE_WRITE ? trace->written
                      : event == TRACE_AMEND ? trace->amended
                      : event == TRACE_LIST  ? trace->listed
                                             : trace->read;
    if (event == TRACE_BIND || event == TRACE_CONNECT)
        g_hash_table_insert(event == TRACE_BIND ? trace->bound : trace->connected,
                            *path == '/' ? trace_resolve(path) : g_strdup(path), NULL);
    else if (event == TRACE_CRASH || event == TRACE_SHELL_CRASH)
        *(event == TRACE_CRASH ? &trace->crash : &trace->shell_crash) =
            (int)g_ascii_strtoll(path, NULL, 10);
    else if (event == TRACE_FULL)
        disk_note_full_at(path);
    else if (event == TRACE_END)
        table_set(trace->ends, path, NULL);
    else if (event == TRACE_START && *path == '\n')
        table_set(trace->executed, path + 1, NULL);
    else if (event == TRACE_START)
        table_set(trace->starts, path, NULL);
    else if (event == TRACE_LOOK)
        table_set(trace->looked_at, path, NULL);
    else if (event != TRACE_READ || g_hash_table_insert(trace->opened, g_strdup(path), NULL))
        g_hash_table_insert(set, trace_resolve(path), NULL);
}

void trace_read(Trace *trace, int fd)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_auto(Records) records = records_open(path, '\0');
    for (const char *record; (record = records_next(&records));) {
        TraceEvent event = (TraceEvent)record[0];
        if (event && record[1])
            add_path(trace, event, record + 1);
        trace->forks |= event == TRACE_FORK;
        trace->sockets |= event == TRACE_SOCKET;
        trace->threads |= event == TRACE_THREAD;
        trace->sleeps |= event == TRACE_SLEEP;
        trace->syncs |= event == TRACE_SYNC;
        trace->escapes |= event == TRACE_ESCAPE;
        trace->pins |= event == TRACE_PIN;
        trace->parallel |= event == TRACE_PARALLEL;
        trace->idles |= event == TRACE_IDLE;
        trace->overflowed |= event == TRACE_OVERFLOW;
        trace->blind |= event == TRACE_BLIND;
        trace->foreign |= event == TRACE_FOREIGN;
        trace->hindered |= event == TRACE_HINDERED;
        trace->killed |= event == TRACE_KILLED || event == TRACE_COMPILER_KILLED;
        trace->compiler_killed |= event == TRACE_COMPILER_KILLED;
    }
}

bool trace_started(const Trace *trace, const char *starter, const char *program)
{
    g_autofree char *pair = g_strconcat(starter, "\n", program, NULL);
    return g_hash_table_contains(trace->starts, pair);
}

void trace_forget(Trace *trace, const char *path)
{
    g_autofree char *real = trace_resolve(path);
    GHashTable *const sets[] = {trace->code, trace->read, trace->opened, trace->looked_at};
    for (size_t i = 0; real && i < G_N_ELEMENTS(sets); i++) {
        g_hash_table_remove(sets[i], path);
        g_hash_table_remove(sets[i], real);
    }
}

void trace_merge(Trace *trace, const Trace *more)
{
    GHashTable *const sets[] = SETS_OF(trace), *const others[] = SETS_OF(more);
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, others[i]);
        for (void *path; g_hash_table_iter_next(&iterator, &path, NULL);)
            table_set(sets[i], path, NULL);
    }
    trace->forks |= more->forks;
    trace->sockets |= more->sockets;
    trace->threads |= more->threads;
    trace->sleeps |= more->sleeps;
    trace->syncs |= more->syncs;
    trace->escapes |= more->escapes;
    trace->pins |= more->pins;
    trace->parallel |= more->parallel;
    trace->idles |= more->idles;
    trace->overflowed |= more->overflowed;
    trace->blind |= more->blind;
    trace->foreign |= more->foreign;
    trace->by_opening |= more->by_opening;
    trace->hindered |= more->hindered;
    trace->killed |= more->killed;
    trace->compiler_killed |= more->compiler_killed;
    trace->skipped |= more->skipped;
    trace->began = MIN(trace->began, more->began);
    trace->refused |= more->refused;
}

const char *trace_gap(const Trace *trace)
{
    return trace->refused      ? "this system forbids ptrace or seccomp"
           : trace->foreign    ? "it runs a 32-bit program, or a setuid one such as sudo"
           : trace->skipped    ? "it fails under ptrace, as sudo and leak checkers do"
           : trace->blind      ? "ptrace could not read all of its calls"
           : trace->overflowed ? "it uses too many files to list"
                               : NULL;
}

void trace_count_emulated_code(Trace *trace)
{
    g_autoptr(Strings) loaded = table_sorted_keys(trace->code),
                       read = table_sorted_keys(trace->read);
    bool emulated = false;
    EACH (const char, path, loaded)
        emulated |= g_str_has_prefix(path_name(path), "qemu-");
    EACH (const char, path, read) {
        char magic[4] = "";
        if (emulated && is_file(path) && file_peek(path, 0, magic, sizeof magic) &&
            memcmp(magic, "\177ELF", sizeof magic) == 0)
            table_set(trace->code, path, NULL);
    }
}
