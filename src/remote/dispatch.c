#include "remote/dispatch.h"

#include "base/digest.h"
#include "base/mark.h"
#include "base/progress.h"
#include "building/work_folder.h"
#include "process/interrupt.h"
#include "remote/connection.h"
#include "remote/pack.h"
#include "remote/protocol.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>

#define PARTING_SECONDS 5.0

/* What one worker is to do. */
typedef struct {
    const char *origin, *host;
    Strings *workloads;
} Share;
DEFINE_LIST(ShareList, Share)

bool dispatch_check(const Dispatch *dispatch, GError **error)
{
    EACH (const char, host, dispatch->hosts) {
        g_autoptr(Strings) command = engine_command(host, dispatch->reach, error);
        if (!command)
            return false;
    }
    return true;
}

/* Whole workloads, so that a sweep stays on one node as its rounds do. */
static void add_shares(Arena *arena, const Dispatch *dispatch, const Plan *plan, const char *host,
                       ShareList *shares)
{
    const Engine *engine = engine_of(host);
    g_autoptr(Strings) names = list_new();
    EACH (const Workload, workload, plan->study->workloads)
        if (plan_measures(plan, workload))
            list_add(names, workload->name);
    guint count = engine && engine->has_like_nodes ? MIN((guint)dispatch->nodes, names->len) : 1;
    for (guint node = 0; node < count; node++) {
        Share *share = arena_make(arena, Share);
        *share = (Share){count > 1 ? arena_printf(arena, "%s #%u", host, node + 1) : host, host,
                         arena_list(arena)};
        for (guint i = node; i < names->len; i += count)
            list_add(share->workloads, AT(names, i));
        if (!FIND(shares, origin, share->origin))
            list_add(shares, share);
    }
}

static json_t *describe_job(const Dispatch *dispatch, const Plan *plan, const Store *store,
                            const Share *share, const char *pack)
{
    g_autoptr(GChecksum) digest = digest_new();
    const char *const texts[] = {g_get_host_name(), plan->work, share->origin};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        digest_text(digest, texts[i]);
    g_autofree char *id = digest_key(digest), *own_work = path_join(plan->work, WORK_LOCAL_HOST);
    struct stat status = {0};
    stat(pack, &status);
    bool changes_user = false;
    EACH (const Workload, workload, plan->study->workloads)
        changes_user |= workload->user != NULL;
    g_autoptr(json_t) job = json_pack(
        "{ss si ss so sI so sb so so so so sb sb so}", "record", "job", "protocol",
        PROTOCOL_VERSION, "id", id, "work",
        json_text(engine_of(share->host) ? dispatch->reach->work : own_work), "bytes",
        (json_int_t)status.st_size, "baseline", json_text(plan->question->baseline), "all_pairs",
        plan->question->all_pairs, "variants", json_strings(plan->question->variants), "workloads",
        json_strings(share->workloads), "judged", json_strings(plan->question->judged), "settings",
        json_table(dispatch->settings), "fresh", plan->fresh, "changes_user", changes_user,
        "received", json_table(store->results->received));
    json_set(job, "command", json_strings(plan->command));
    if (plan->revisions->refs || dispatch->range) {
        json_set(job, "protocol", json_integer(PROTOCOL_WITH_REVISIONS));
        json_set(job, "like", json_text(plan->revisions->like));
    }
    if (plan->revisions->refs) {
        json_set(job, "refs", json_strings(plan->revisions->refs));
        json_set(job, "fork", json_text(plan->revisions->fork));
        json_set(job, "remark", json_text(plan->revisions->remark));
    }
    if (dispatch->range) {
        const RangeText *text = &dispatch->range->text;
        json_set(job, "range",
                 json_pack("{sb so so so}", "history", text->is_history, "typed",
                           json_text(text->typed), "start", json_text(text->start), "log",
                           json_text(text->log)));
    }
    return g_steal_pointer(&job);
}

static void wait_for_any(const ConnectionList *connections, bool parting)
{
    g_autoptr(GArray) sources = g_array_new(false, false, sizeof(struct pollfd));
    g_array_append_val(sources, ((struct pollfd){parting ? -1 : interrupt_fd(), POLLIN, 0}));
    EACH (const Connection, connection, connections) {
        const Peer *peer = &connection->peer;
        const struct pollfd own[] = {
            {peer->out, POLLIN, 0},
            {peer->err, POLLIN, 0},
            {connection_wants_to_write(connection) ? peer->in : -1, POLLOUT, 0}};
        g_array_append_vals(sources, own, G_N_ELEMENTS(own));
    }
    poll(&g_array_index(sources, struct pollfd, 0), sources->len, 500);
}

static void end_connection(Store *store, Connection *connection, bool parting)
{
    const char *origin = connection->origin;
    g_autofree char *problem = connection_finish(connection);
    if (problem && !parting) {
        progress(PROGRESS_WARNING, "%s failed: %s", origin, problem);
        store_note_host_failure(store, origin, problem);
    } else if (!problem) {
        progress(PROGRESS_STEP, "%s: done", origin);
    }
}

/* When it must stop, the workers get a moment to clean up and to send their last records. */
static void converse(Store *store, ConnectionList *connections)
{
    for (double deadline = INFINITY; connections->len;) {
        bool parting = interrupt_signal() || !store_check(store, NULL);
        deadline = parting ? fmin(deadline, seconds_now() + PARTING_SECONDS) : deadline;
        for (guint i = connections->len; i-- > 0;) {
            Connection *connection = AT(connections, i);
            if (parting)
                descriptor_close(&connection->peer.in);
            if (!connection_pump(connection) || seconds_now() > deadline)
                end_connection(store, list_remove_at(connections, i),
                               parting || interrupt_signal());
        }
        if (connections->len)
            wait_for_any(connections, parting);
    }
}

bool dispatch_run(const Dispatch *dispatch, const Plan *plan, Store *store, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *scratch = work_scratch(plan->work, "hosts", error),
                    *pack = scratch ? path_join(scratch, "pack.tar.gz") : NULL,
                    *own_work = path_join(plan->work, WORK_LOCAL_HOST);
    g_autoptr(Strings) commits = dispatch->range ? TEXTS_OF(dispatch->range->commits, id) : NULL;
    if (!pack || !tree_remove(pack, error) ||
        (strings_have(dispatch->hosts, "local") && !marked_folder_use(own_work, error)) ||
        !pack_write(plan->study, FOR_OWN_HOSTS, commits, plan->work, pack, error))
        return false;
    ShareList *shares = arena_list(arena);
    ConnectionList *connections = arena_list(arena);
    Strings *hosts = arena_list(arena);
    EACH (const char, host, dispatch->hosts)
        add_shares(arena, dispatch, plan, host, shares);
    EACH (const Share, share, shares)
        list_add(hosts, (engine_of(share->host) ? share->host : g_get_host_name()));
    store_begin_hosts(store, plan->study->path, arena_take_list(arena, TEXTS_OF(shares, origin)),
                      hosts);
    void (*usual)(int) = signal(SIGPIPE, SIG_IGN);
    EACH (const Share, share, shares) {
        g_autoptr(Strings) command = engine_command(share->host, dispatch->reach, NULL);
        progress(PROGRESS_STEP, "%s: connecting", share->origin);
        list_add(connections,
                 connection_start(share->origin, command,
                                  describe_job(dispatch, plan, store, share, pack), pack, store));
    }
    converse(store, connections);
    signal(SIGPIPE, usual);
    return marked_folder_remove(scratch, error) && interrupt_check(error) &&
           store_check(store, error);
}
