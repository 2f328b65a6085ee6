#include "remote/worker.h"

#include "base/files.h"
#include "base/progress.h"
#include "process/interrupt.h"
#include "remote/pack.h"
#include "remote/protocol.h"
#include "store/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATUS_SECONDS 1.0
#define LOCK_PATIENCE_SECONDS 30.0

/* Takes `message`. A closed connection shows at the input too. */
static void say(json_t *message)
{
    g_autoptr(GString) line = g_string_new("");
    json_append_to(line, message, JSON_COMPACT);
    json_decref(message);
    if (!fd_write(STDOUT_FILENO, line->str, line->len))
        kill(getpid(), SIGTERM);
}

static void send_progress(ProgressKind kind, const char *message)
{
    static double sent_at;
    if (kind == PROGRESS_STATUS && seconds_now() - sent_at < STATUS_SECONDS)
        return;
    sent_at = seconds_now();
    say(json_pack("{ss si so}", "record", "progress", "kind", kind, "message", json_text(message)));
}

static void *wait_for_end_of_input(void *unused)
{
    char byte = 0;
    for (ssize_t got; (got = read(STDIN_FILENO, &byte, 1)) > 0 || (got < 0 && errno == EINTR);)
        continue;
    kill(getpid(), SIGTERM);
    return NULL;
}

static json_t *read_job(GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (char byte = 0;
         line->len < LONGEST_MESSAGE && read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n';)
        g_string_append_c(line, byte);
    g_autoptr(json_t) job = json_loads(line->str, 0, NULL);
    const char *id = json_get_text(job, "id");
    int protocol = json_get_int(job, "protocol", 0);
    if (!id || !g_regex_match_simple("\\A\\w+\\z", id, G_REGEX_RAW, 0) ||
        (protocol != PROTOCOL_VERSION && protocol != PROTOCOL_WITH_REVISIONS)) {
        fail(error, "the worker got no job that it understands");
        return NULL;
    }
    return g_steal_pointer(&job);
}

static bool receive_file(const char *path, double size, GError **error)
{
    g_auto(Descriptor) fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    char buffer[1 << 16];
    for (int64_t left = size > 0 && size < 1e15 ? (int64_t)size : 0; left > 0;) {
        ssize_t got = read(STDIN_FILENO, buffer, (size_t)MIN(left, (int64_t)sizeof buffer));
        if (got <= 0)
            return fail(error, "the connection closed while the study was being sent");
        if (fd < 0 || !fd_write(fd, buffer, (size_t)got))
            return fail_errno(error, "cannot write %s", path);
        left -= got;
    }
    return true;
}

static void close_lock(void *fd)
{
    descriptor_close(fd);
    g_free(fd);
}

/* The worker of a dropped connection may still be cleaning up. */
static bool lock_folder(Arena *arena, const char *folder, GError **error)
{
    g_autofree char *path = path_join(folder, "lock");
    int *fd = arena_keep(arena, g_new(int, 1), close_lock);
    if ((*fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) < 0)
        return fail_errno(error, "cannot write %s", path);
    for (double started = seconds_now(); flock(*fd, LOCK_EX | LOCK_NB) != 0;
         g_usleep(G_USEC_PER_SEC / 10))
        if (!interrupt_check(error) || (seconds_now() - started > LOCK_PATIENCE_SECONDS &&
                                        !fail(error, "another worker is still using %s", folder)))
            return false;
    return true;
}

static char *choose_folder(const json_t *job)
{
    const char *base = json_get_text(job, "work"), *id = json_get_text(job, "id");
    if (base) {
        g_autofree char *resolved =
            path_resolve(base + (g_str_has_prefix(base, "~/") ? 2 : 0), g_get_home_dir());
        return path_join(resolved, id);
    }
    /* Other users cannot enter root's home. */
    bool for_others = json_get_bool(job, "changes_user") && geteuid() == 0;
    return path_join(for_others ? "/var/cache" : g_get_user_cache_dir(), "buildoff", id);
}

Job *worker_receive(Arena *arena, GError **error)
{
    signal(SIGPIPE, SIG_IGN);
    fd_write(STDOUT_FILENO, "\n", 1);
    say(json_pack("{ss si ss}", "record", "hello", "protocol", PROTOCOL_VERSION, "buildoff",
                  VERSION));
    progress_set_sink(send_progress);
    g_autoptr(json_t) message = read_job(error);
    if (!message)
        return NULL;
    if (json_get_bool(message, "changes_user") && geteuid() == 0)
        umask(022);
    g_autofree char *folder = choose_folder(message), *pack = path_join(folder, "pack"),
                    *unpacked = path_join(folder, "study");
    if (!folder_make(folder, error) || !lock_folder(arena, folder, error) ||
        !tree_remove(unpacked, error) ||
        !receive_file(pack, json_get_number(message, "bytes"), error))
        return NULL;
    g_thread_unref(g_thread_new("input", wait_for_end_of_input, NULL));
    Job *job = arena_make(arena, Job);
    *job = (Job){.study = arena_take_text(arena, pack_open(pack, unpacked, error)),
                 .work = arena_take_text(arena, path_join(folder, "work")),
                 .question = {arena_text(arena, json_get_text(message, "baseline")),
                              json_get_bool(message, "all_pairs"),
                              arena_take_list(arena, json_get_strings(message, "variants")),
                              arena_take_list(arena, json_get_strings(message, "workloads")),
                              arena_take_list(arena, json_get_strings(message, "judged"))},
                 .settings = arena_take_table(arena, json_get_table(message, "settings")),
                 .fresh = json_get_bool(message, "fresh"),
                 .command = arena_take_list(arena, json_get_strings(message, "command")),
                 .received = arena_take_table(arena, json_get_table(message, "received"))};
    Strings *refs = arena_take_list(arena, json_get_strings(message, "refs"));
    job->revisions = (Revisions){.like = arena_text(arena, json_get_text(message, "like")),
                                 .refs = refs->len ? refs : NULL,
                                 .fork = arena_text(arena, json_get_text(message, "fork")),
                                 .remark = arena_text(arena, json_get_text(message, "remark"))};
    const json_t *range = json_object_get(message, "range");
    RangeText text = {json_get_bool(range, "history"),
                      arena_take_text(arena, json_dup_text(range, "typed", "")),
                      arena_text(arena, json_get_text(range, "start")),
                      arena_take_text(arena, json_dup_text(range, "log", ""))};
    return job->study && (!range || (job->range = range_parse(arena, text, error))) &&
                   tree_remove(pack, error)
               ? job
               : NULL;
}

static void send_record(const Store *store, json_t *record)
{
    json_set(record, "store", json_text(store->results->store_id));
    json_set(record, "line", json_integer(store->lines));
    say(json_incref(record));
}

void worker_relay(const Job *job, Store *store)
{
    const char *last = store->results->store_id
                           ? g_hash_table_lookup(job->received, store->results->store_id)
                           : NULL;
    int64_t known = last ? g_ascii_strtoll(last, NULL, 10) : 0;
    g_auto(StoreLines) lines =
        store_lines_open(store_file_descriptor(store->file), (Position){0, 1}, INT64_MAX);
    for (StoreLine line; store_lines_next(&lines, &line);) {
        g_autoptr(json_t) record = (store->lines = line.at.line) > known
                                       ? json_loadb(line.text, line.size, 0, NULL)
                                       : NULL;
        if (json_is_object(record))
            send_record(store, record);
    }
    store->on_record = send_record;
}

void worker_say_goodbye(const GError *problem)
{
    say(json_pack("{ss so}", "record", "goodbye", "problem",
                  json_text(problem ? problem->message : NULL)));
}
