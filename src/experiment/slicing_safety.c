#include "experiment/slicing_safety.h"

#include "base/files.h"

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

static const char *study_objection(const Workload *workload, const CellVariantList *variants)
{
    return workload->server                             ? "it has a server"
           : workload->metric.kind != BY_TIME           ? "its metric is not the time of a run"
           : AT(variants, 0)->first->runner->copies > 1 ? "it runs several copies at once"
           : variants->len < 2                          ? "there is nothing to compare"
                                                        : NULL;
}

static const char *behaviour_objection(const FirstRun *first)
{
    const Trace *run = first->watch.run;
    return !first->watched || trace_gap(run)               ? "what it does could not be watched"
           : run->threads                                  ? "it uses threads"
           : run->parallel                                 ? "it uses several CPUs at once"
           : run->sleeps                                   ? "it sleeps, or waits for the disk"
           : run->sockets || first->watch.prepare->sockets ? "it uses sockets"
           : run->escapes ? "it chooses its own CPUs or process group"
                          : NULL;
}

char *slicing_obstacle(const Workload *workload, const CellVariantList *variants)
{
    if (study_objection(workload, variants))
        return g_strdup(study_objection(workload, variants));
    g_autoptr(TraceList) traces = list_new_owning((GDestroyNotify)trace_free);
    EACH (const CellVariant, entry, variants) {
        if (behaviour_objection(entry->first))
            return g_strdup(behaviour_objection(entry->first));
        list_add(traces, first_run_trace(entry->first));
    }
    EACH (const Trace, writer, traces) {
        EACH (const Trace, other, traces) {
            g_autofree char *path = writer != other ? find_shared_file(writer, other) : NULL;
            if (path)
                return g_strdup_printf("the variants share the file %s", path);
        }
    }
    return NULL;
}
