#include "store/read.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "store/records.h"
#include "store/store.h"

enum { MAX_STORE_BYTES = 512 << 20, MAX_WARNINGS = 5 };

/* The samples that wait for the record that ends their round. */
typedef struct {
    Series *series;
    int number;
    guint count;
} Pending;

typedef struct {
    Results *results;
    Session *session;
    GHashTable *sessions; /* the latest of each origin, which its records belong to */
    GHashTable *pending;  /* by series id */
    bool after_damage;
} Replay;

static bool replay_sample(Pending *pending, json_t *record)
{
    Series *series = pending->series;
    int number = json_get_int(record, "round", -1);
    const char *variant = json_get_text(record, "variant");
    int position = variant ? strings_index(series->variants, variant) : -1;
    g_auto(Sample) sample = {0};
    if (number < 0 || position < 0 || !sample_from_record(record, &sample))
        return false;
    if (number != pending->number && number < series->next_number)
        return true; /* a second copy, as when a file was appended to itself */
    if (number != pending->number)
        *pending = (Pending){series, number, 0};
    sample.variant = position;
    g_array_append_val(series->samples, sample);
    sample = (Sample){0};
    pending->count++;
    series->next_number = number + 1;
    return true;
}

static bool replay_round(Pending *pending, json_t *record)
{
    Round round;
    if (!round_from_record(record, &round))
        return false;
    round.samples = pending->count;
    Design known = pending->series->design;
    if (round.role == ROLE_MEASURE && round.design != known && known != DESIGN_INTERLEAVED)
        series_set_design(pending->series, round.design, "(the reason is on a damaged line)", 0);
    if (round.samples && json_get_int(record, "round", -1) == pending->number)
        series_add_round(pending->series, round);
    *pending = (Pending){pending->series, -1, 0};
    return true;
}

static bool replay_about_series(Replay *replay, const char *kind, const char *id, json_t *record)
{
    Arena *arena = replay->results->arena;
    Pending *pending = g_hash_table_lookup(replay->pending, id);
    if (!pending && g_str_equal(kind, "series")) {
        pending =
            g_memdup2(&(Pending){results_add_series(replay->results), -1, 0}, sizeof *pending);
        if (!series_from_record(arena, record, pending->series)) {
            g_free(pending);
            return false;
        }
        results_inherit_verdicts(replay->results, pending->series);
        g_hash_table_insert(replay->pending, g_strdup(id), pending);
    }
    if (!pending)
        return false;
    Series *series = pending->series;
    if (g_str_equal(kind, "sample"))
        return replay_sample(pending, record);
    if (g_str_equal(kind, "round"))
        return replay_round(pending, record);
    if (g_str_equal(kind, "design")) {
        int design = index_of(design_names, json_get_text(record, "design"));
        if (design != DESIGN_LOCKSTEP && design != DESIGN_INTERLEAVED)
            return false;
        series_set_design(series, (Design)design,
                          arena_text(arena, json_get_text(record, "reason")),
                          json_get_number(record, "slice"));
    } else if (g_str_equal(kind, "verdict") && series->counted != series->counted_at_verdict) {
        series_note_verdict(series, json_get_bool(record, "sequential"));
    } else if (g_str_equal(kind, "use") && replay->session &&
               !list_has(replay->session->series, series)) {
        list_add(replay->session->series, series);
    }
    return true;
}

static void replay_hosts(Results *results, const json_t *record)
{
    Arena *arena = results->arena;
    Strings *origins = arena_take_list(arena, json_get_strings(record, "origins")),
            *hosts = arena_take_list(arena, json_get_strings(record, "hosts"));
    list_truncate(results->host_runs, 0);
    results->sessions_before_hosts = results->sessions->len;
    for (guint i = 0; i < MIN(origins->len, hosts->len); i++) {
        HostRun *run = arena_make(arena, HostRun);
        *run = (HostRun){.origin = AT(origins, i), .host = AT(hosts, i)};
        list_add(results->host_runs, run);
    }
}

/* Records of several workers lie mixed. */
static void replay_about_hosts(Replay *replay, const char *kind, const json_t *record)
{
    Results *results = replay->results;
    const char *origin = json_get_text(record, "origin"), *store = json_get_text(record, "store");
    HostRun *run = origin && g_str_equal(kind, "host-failure")
                       ? FIND(results->host_runs, origin, origin)
                       : NULL;
    replay->session = g_hash_table_lookup(replay->sessions, origin ? origin : "");
    if (origin && store)
        g_hash_table_replace(results->received, g_strdup(store),
                             g_strdup_printf("%d", json_get_int(record, "line", 0)));
    if (run)
        run->failure =
            arena_take_text(results->arena, json_dup_text(record, "message", "it failed"));
    else if (!origin && g_str_equal(kind, "hosts"))
        replay_hosts(results, record);
    else if (!origin && g_str_equal(kind, "header"))
        results->store_id = arena_text(results->arena, json_get_text(record, "id"));
}

static void replay_session(Replay *replay, json_t *record)
{
    replay->session = results_add_session(replay->results);
    session_from_record(replay->results->arena, record, replay->session);
    table_put(replay->sessions, (replay->session->origin ? replay->session->origin : ""),
              replay->session);
}

/* What opens a session must not be taken for part of the one before, if its own line is damaged. */
static void stand_in_for_session(Replay *replay, const char *kind, json_t *record)
{
    bool opens = g_str_equal(kind, "warmup") ||
                 (g_str_equal(kind, "variant") && json_get_text(record, "error"));
    if (!replay->after_damage || !opens || (replay->session && !replay->session->series->len))
        return;
    g_autoptr(json_t) bare =
        json_pack("{so}", "origin", json_text(json_get_text(record, "origin")));
    replay_session(replay, bare);
    notes_add(
        replay->results->arena, replay->session->notes, "damaged-store",
        "The record of this run's machine and settings is damaged, so the margin is the default.");
}

static bool replay_variant(Replay *replay, json_t *record)
{
    Arena *arena = replay->results->arena;
    const char *name = json_get_text(record, "name");
    if (!replay->session || !name)
        return false;
    VariantResult *variant = FIND(replay->session->variants, name, name);
    if (!variant && !*replay->session->started) /* a stand-in, which lists none */
        list_add(replay->session->variants, variant = variant_result_new(arena, name));
    if (variant)
        variant_from_record(arena, record, variant);
    return variant;
}

/* Kinds of record that this version does not know are passed over. */
static bool replay_record(Replay *replay, json_t *record)
{
    Arena *arena = replay->results->arena;
    const char *kind = json_get_text(record, "record"), *series = json_get_text(record, "series");
    if (!kind)
        return false;
    replay_about_hosts(replay, kind, record);
    stand_in_for_session(replay, kind, record);
    if (series)
        return replay_about_series(replay, kind, series, record);
    if (g_str_equal(kind, "session")) {
        replay_session(replay, record);
    } else if (g_str_equal(kind, "variant")) {
        return replay_variant(replay, record);
    } else if (g_str_equal(kind, "note")) {
        const char *note_kind = json_get_text(record, "kind"),
                   *message = json_get_text(record, "message");
        if (!replay->session || !note_kind || !message)
            return false;
        notes_add(arena, replay->session->notes, note_kind, "%s", message);
    }
    return true;
}

static bool check_header(const json_t *record, const char *path, int line, GError **error)
{
    int version = json_get_int(record, "version", 0);
    return g_strcmp0(json_get_text(record, "format"), STORE_FORMAT) != 0 ||
           version <= STORE_VERSION ||
           fail(error, "%s:%d: these results have format version %d, and need a newer buildoff",
                path, line, version);
}

/* A crash can leave NULs in the file, so it is decoded as text only if it says that it is UTF-16.
 */
static GString *read_lines(const char *path, GError **error)
{
    g_autoptr(GString) content = file_read(path, MAX_STORE_BYTES, error);
    if (content && (g_str_has_prefix(content->str, "\xff\xfe") ||
                    g_str_has_prefix(content->str, "\xfe\xff"))) {
        g_autofree char *text =
            g_convert(content->str, (gssize)content->len, "UTF-8", "UTF-16", NULL, NULL, NULL);
        g_string_assign(content, text ? text : "");
    }
    if (content && g_str_has_prefix(content->str, "\xef\xbb\xbf"))
        g_string_erase(content, 0, 3);
    for (size_t i = 0; content && i < content->len; i++)
        if (content->str[i] == '\r' && content->str[i + 1] != '\n')
            content->str[i] = '\n';
    return g_steal_pointer(&content);
}

bool results_read(Results *results, const char *path, GError **error)
{
    g_autoptr(GString) content = read_lines(path, error);
    if (!content)
        return false;
    g_autoptr(GHashTable) pending = table_new();
    g_autoptr(GHashTable) sessions = g_hash_table_new(g_str_hash, g_str_equal);
    Replay replay = {.results = results, .sessions = sessions, .pending = pending};
    g_autoptr(Strings) warnings = strings_new();
    int line = 1, sound = 0, damaged = 0;
    for (const char *start = content->str, *limit = start + content->len, *end; start < limit;
         start = end + 1, line++) {
        end = memchr(start, '\n', (size_t)(limit - start));
        end = end ? end : limit;
        if (start + strspn(start, " \t\r") >= end)
            continue;
        g_autoptr(json_t) record = json_loadb(start, (size_t)(end - start), 0, NULL);
        if (!check_header(record, path, line, error))
            return false;
        replay.after_damage = !replay_record(&replay, record);
        if (!replay.after_damage)
            sound++;
        else if (++damaged <= MAX_WARNINGS)
            strings_addf(warnings, "%s:%d: skipped a damaged line", path, line);
    }
    if (!sound)
        return fail(error, "%s:1: this is not a buildoff results file", path);
    if (damaged > MAX_WARNINGS)
        strings_addf(warnings, "%s: skipped %d more damaged line%s", path, damaged - MAX_WARNINGS,
                     plural(damaged - MAX_WARNINGS));
    EACH (const char, warning, warnings)
        progress(PROGRESS_WARNING, "%s", warning);
    return true;
}
