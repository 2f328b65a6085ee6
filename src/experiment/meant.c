#include "experiment/meant.h"

#include "base/files.h"
#include "base/text.h"

/* Of the run's time. A server that uses less CPU than this has only kept house. */
#define IDLE_SHARE 0.02

static int crash_in(const CellVariant *entry, bool of_client)
{
    const Watch *watch = &entry->first->watch;
    return of_client ? watch->client->crash
                     : MAX(MAX(watch->server->crash, watch->server->shell_crash),
                           MAX(watch->apart->crash, watch->apart->shell_crash));
}

static bool all_crash(const ActiveCell *cell, bool of_client)
{
    EACH (const CellVariant, entry, cell->variants)
        if (!crash_in(entry, of_client))
            return false;
    return true;
}

CrashWatch meant_crash_watch(const ActiveCell *cell)
{
    /* All variants get the library or none does, so that it costs them alike. */
    bool forks = false, is_seen = true;
    EACH (const CellVariant, each, cell->variants) {
        forks |= each->first->watch.client->forks;
        is_seen &= each->first->watched && !trace_gap(each->first->watch.client);
    }
    return (CrashWatch){forks && is_seen && !all_crash(cell, true),
                        is_seen && !all_crash(cell, false)};
}

static char *find_crash(const ActiveCell *cell, const CellVariant *entry, bool of_client)
{
    Failure failure = {.kind = FAILURE_CHILD_CRASHED, .signal = crash_in(entry, of_client)};
    g_autofree char *words = failure_words(failure);
    return failure.signal && !all_crash(cell, of_client)
               ? g_strdup_printf("%s %s", of_client ? "it" : "a service", words)
               : NULL;
}

static bool connects_to(const Trace *trace, const Trace *server)
{
    g_autoptr(Strings) addresses = table_sorted_keys(trace->connected);
    EACH (const char, address, addresses)
        if (g_hash_table_contains(server->bound, address))
            return true;
    return false;
}

/* Whether the server listens only where nothing but this workload's own commands would look for it.
 */
static bool has_only_own_addresses(const CellVariant *entry)
{
    const FirstRun *first = entry->first;
    const char *port = deployment_variable(first->deployment, "PORT");
    g_autoptr(Strings) addresses = table_sorted_keys(first->watch.server->bound);
    EACH (const char, address, addresses)
        if (g_strcmp0(address, port) != 0 &&
            !path_inside(address, entry->variant->build->recipe->folder))
            return false;
    return addresses->len;
}

/* Requests may also reach a server through a process that the watch did not see, such as a proxy.
 * But only a step or another service could tell that process the server's own address. */
static char *find_other_server(const CellVariant *entry)
{
    const FirstRun *first = entry->first;
    const Watch *watch = &first->watch;
    g_autoptr(Strings) addresses = table_sorted_keys(watch->client->connected);
    if (!workload_has_server(first->workload) || !first->watched || trace_gap(watch->server) ||
        !addresses->len || connects_to(watch->client, watch->server) ||
        connects_to(watch->apart, watch->server))
        return NULL;
    const Sample *sample = first_run_sample(first);
    const char *other = AT(addresses, 0);
    bool is_idle = sample_get(sample, METRIC_SERVER_CPU_TIME) <
                   IDLE_SHARE * sample_get(sample, METRIC_WALL_TIME),
         is_alone = first->workload->processes->len == 2, /* the server and the client */
        is_hidden = is_alone && has_only_own_addresses(entry);
    return is_idle || is_hidden
               ? g_strdup_printf(
                     "its requests did not reach its own server: it connected to %s %s, where "
                     "another program answers. Have 'run' connect to $PORT, or to a socket in "
                     "$DATA",
                     *other == '/' ? "the socket" : "port", other)
               : NULL;
}

bool meant_check(Store *store, const ActiveCellList *cells, ActiveVariant *variant, GError **error)
{
    EACH (const ActiveCell, cell, cells) {
        const CellVariant *entry = cell_variant(cell, variant);
        if (!entry || variant->result->error)
            continue;
        g_autofree char *problem = find_other_server(entry);
        if (problem || (problem = find_crash(cell, entry, true)) ||
            (problem = find_crash(cell, entry, false)))
            return variant_fail(store, variant, cell->cell.label, problem, error);
    }
    return true;
}
