#include "process/trace.h"

#include "base/digest.h"
#include "base/files.h"
#include "helper/protocol.h"

Trace *trace_new(void)
{
    Trace *trace = g_new(Trace, 1);
    *trace = (Trace){.code = table_new(), .read = table_new(), .written = table_new()};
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
    g_hash_table_unref(trace->code);
    g_hash_table_unref(trace->read);
    g_hash_table_unref(trace->written);
    g_free(trace);
}

static bool is_in_any(const char *path, const char *const *folders)
{
    for (; *folders; folders++)
        if (path_inside(path, *folders))
            return true;
    return false;
}

static void add_path(GHashTable *set, const char *path)
{
    /* Links there would lead to buildoff's own descriptors. */
    static const char *const unresolved[] = {"/dev", "/proc", NULL};
    g_hash_table_insert(
        set, is_in_any(path, unresolved) ? g_strdup(path) : path_resolve(path, NULL), NULL);
}

void trace_read(Trace *trace, int fd)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(Strings) records = file_records(path);
    EACH (const char, record, records) {
        TraceEvent event = (TraceEvent)record[0];
        if (event == TRACE_CODE || event == TRACE_READ || event == TRACE_WRITE)
            add_path(event == TRACE_CODE   ? trace->code
                     : event == TRACE_READ ? trace->read
                                           : trace->written,
                     record + 1);
        trace->sockets |= event == TRACE_SOCKET;
        trace->threads |= event == TRACE_THREAD;
        trace->sleeps |= event == TRACE_SLEEP;
        trace->escapes |= event == TRACE_ESCAPE;
        trace->parallel |= event == TRACE_PARALLEL;
        trace->idles |= event == TRACE_IDLE;
        trace->incomplete |= event == TRACE_OVERFLOW;
    }
}

void trace_merge(Trace *trace, const Trace *more)
{
    GHashTable *const sets[][2] = {
        {trace->code, more->code}, {trace->read, more->read}, {trace->written, more->written}};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, sets[i][1]);
        for (void *path; g_hash_table_iter_next(&iterator, &path, NULL);)
            table_set(sets[i][0], path, NULL);
    }
    trace->sockets |= more->sockets;
    trace->threads |= more->threads;
    trace->sleeps |= more->sleeps;
    trace->escapes |= more->escapes;
    trace->parallel |= more->parallel;
    trace->idles |= more->idles;
    trace->incomplete |= more->incomplete;
    trace->refused |= more->refused;
}

void trace_collect_inputs(const Trace *trace, const char *work, const char *study,
                          GHashTable *inputs)
{
    static const char *const system_folders[] = {
        "/bin",  "/dev", "/etc", "/lib",       "/lib64",   "/proc", "/run",
        "/sbin", "/sys", "/usr", "/var/cache", "/var/run", NULL};
    GHashTable *const sets[] = {trace->read, trace->code};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
        g_autoptr(Strings) paths = table_sorted_keys(sets[i]);
        EACH (const char, path, paths) {
            const char *in_study = path_inside(path, study);
            bool input = is_file(path) ? in_study || !is_in_any(path, system_folders)
                                       : in_study && *in_study && is_folder(path);
            if (input && !path_inside(path, work) && !g_hash_table_contains(trace->written, path) &&
                !g_hash_table_contains(inputs, path))
                g_hash_table_insert(inputs, g_strdup(path), fingerprint_of(path));
        }
    }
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
