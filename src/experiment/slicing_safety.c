#include "experiment/slicing_safety.h"

#include "base/files.h"

/* The lowest port that the kernel picks for a program that binds to port 0. */
enum { FIRST_EPHEMERAL_PORT = 32768 };

static bool is_own_stream(const char *path)
{
    static const char *const streams[] = {"/dev/null",   "/dev/zero", "/dev/tty",  "/dev/stdout",
                                          "/dev/stderr", "/dev/fd",   "/proc/self"};
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
        if (path_inside(path, streams[i]))
            return true;
    return false;
}

/* A file that `writer` writes and `other` uses. */
static char *find_shared_file(const Trace *writer, const Trace *other)
{
    g_autoptr(Strings) written = table_sorted_keys(writer->written);
    EACH (const char, path, written)
        if (!is_own_stream(path) && !is_folder(path) &&
            (g_hash_table_contains(other->written, path) ||
             g_hash_table_contains(other->read, path) || g_hash_table_contains(other->code, path)))
            return path_for_people(path);
    return NULL;
}

bool writes_nothing(const FirstRun *first)
{
    g_autoptr(Trace) trace = first_run_trace(first);
    g_autofree char *path = find_shared_file(trace, trace);
    return !path;
}

bool needs_own_cpus(const CellVariantList *variants)
{
    EACH (const CellVariant, entry, variants) {
        const Trace *run = entry->first->watch.client;
        if (entry->first->workload->services->len || entry->first->copies > 1 || run->threads ||
            run->parallel || run->escapes || run->pins)
            return true;
    }
    return false;
}

static const char *behaviour_objection(const FirstRun *first)
{
    bool has_services = first->workload->services->len;
    const Trace *run = first->watch.client;
    /* Its own clock makes up for a sleep. A client's timers are mostly time limits, and a pair that
     * waits for one is seen to idle. */
    bool may_sleep = has_services || metric_is_printed(&first->workload->metric);
    return !first->watched || trace_gap(run) || trace_gap(first->watch.server) ||
                   trace_gap(first->watch.apart)
               ? "what it does could not be watched"
           : run->syncs || (run->sleeps && !may_sleep) ? "it sleeps, or waits for the disk"
           : has_services ? (deployment_setup_has_processes(first->deployment)
                                 ? "its setup left processes running"
                                 : NULL)
           : run->sockets || first->watch.steps->sockets ? "it uses sockets"
                                                         : NULL;
}

static char *find_unstoppable_clock(const FirstRun *first)
{
    if (!metric_is_printed(&first->workload->metric))
        return NULL;
    g_autofree char *path = find_code_that_bypasses_libc(first->watch.client);
    return path ? g_strdup_printf(
                      "%s is statically linked or written in Go, so its clock cannot be stopped",
                      path_name(path))
                : NULL;
}

/* Whatever listens there goes on while the variant is stopped. */
static char *find_outside_port(const Trace *trace)
{
    g_autoptr(Strings) ports = table_sorted_keys(trace->connected);
    EACH (const char, port, ports)
        if (*port != '/' && !g_hash_table_contains(trace->bound, port) &&
            !(g_hash_table_contains(trace->bound, "0") &&
              g_ascii_strtoll(port, NULL, 10) >= FIRST_EPHEMERAL_PORT))
            return g_strdup_printf("it connects to port %s, which is not its own server's", port);
    return NULL;
}

static char *find_shared(const Trace *trace, const Trace *other)
{
    g_autofree char *path = find_shared_file(trace, other);
    if (path)
        return g_strdup_printf("the variants share the file %s", path);
    g_autoptr(Strings) addresses = table_sorted_keys(trace->bound);
    EACH (const char, address, addresses)
        if (!g_str_equal(address, "0") && g_hash_table_contains(other->bound, address))
            return g_strdup_printf("the variants share the %s %s",
                                   *address == '/' ? "socket" : "port", address);
    return NULL;
}

char *slicing_obstacle(const CellVariantList *variants)
{
    if (variants->len < 2)
        return g_strdup("there is nothing to compare");
    g_autoptr(TraceList) traces = list_new_owning((GDestroyNotify)trace_free);
    char *found = NULL;
    EACH (const CellVariant, entry, variants) {
        list_add(traces, first_run_trace(entry->first));
        if ((found = g_strdup(behaviour_objection(entry->first))) ||
            (found = find_unstoppable_clock(entry->first)) ||
            (found = find_outside_port(AT(traces, entry_index))))
            return found;
    }
    EACH (const Trace, trace, traces)
        EACH (const Trace, other, traces)
            if (trace != other && (found = find_shared(trace, other)))
                return found;
    return NULL;
}
