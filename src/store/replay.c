#include "store/replay.h"

#include "store/records.h"

typedef struct {
    Series *series;
    int number;             /* of the round whose samples wait for the record that ends it */
    guint count;            /* of those samples */
    const Session *used_by; /* the latest */
} OpenSeries;

struct Replay {
    Results *results;
    const StoreIndex *index;
    bool in_the_past;     /* the present record is an earlier run's */
    Session *session;     /* that the present record belongs to; may be NULL */
    GHashTable *sessions; /* the latest of each origin */
    GHashTable *series;   /* OpenSeries by id */
    int damaged;          /* lines so far */
    /* That count at each origin's latest record, since the records of origins lie mixed. */
    GHashTable *damaged_before;
    bool after_damage;      /* a line was damaged since this origin's previous record */
    bool hosts_are_current; /* no run of this machine's own has followed `host_runs` */
    int orphans;
};

Replay *replay_new(Results *results, const StoreIndex *index)
{
    Replay *replay = g_new(Replay, 1);
    *replay =
        (Replay){.results = results,
                 .index = index,
                 .sessions = g_hash_table_new(g_str_hash, g_str_equal),
                 .series = table_new(),
                 .damaged_before = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return replay;
}

void replay_free(Replay *replay)
{
    if (!replay)
        return;
    g_hash_table_unref(replay->sessions);
    g_hash_table_unref(replay->series);
    g_hash_table_unref(replay->damaged_before);
    g_free(replay);
}

int replay_orphans(const Replay *replay)
{
    return replay->orphans;
}

static void begin_hosts(Replay *replay)
{
    list_truncate(replay->results->host_runs, 0);
    replay->results->sessions_before_hosts = replay->results->sessions->len;
    replay->hosts_are_current = true;
}

/* Makes it if the record that lists the hosts was damaged. */
static HostRun *host_run_of(Replay *replay, const char *origin)
{
    Results *results = replay->results;
    if (!replay->hosts_are_current)
        begin_hosts(replay);
    HostRun *run = FIND(results->host_runs, origin, origin);
    if (!run) {
        run = arena_make(results->arena, HostRun);
        run->origin = run->host = arena_text(results->arena, origin);
        list_add(results->host_runs, run);
    }
    return run;
}

static bool replay_hosts(Replay *replay, json_t *record)
{
    if (json_get_text(record, "origin"))
        return true;
    g_autoptr(Strings) origins = json_get_strings(record, "origins"),
                       hosts = json_get_strings(record, "hosts");
    begin_hosts(replay);
    for (guint i = 0; i < MIN(origins->len, hosts->len); i++)
        host_run_of(replay, AT(origins, i))->host =
            arena_text(replay->results->arena, AT(hosts, i));
    return true;
}

static bool replay_host_failure(Replay *replay, json_t *record)
{
    const char *origin = json_get_text(record, "origin");
    if (origin)
        host_run_of(replay, origin)->failure =
            arena_take_text(replay->results->arena, json_dup_text(record, "message", "it failed"));
    return origin;
}

static bool replay_session(Replay *replay, json_t *record)
{
    const char *origin = json_get_text(record, "origin");
    if (origin)
        host_run_of(replay, origin);
    else
        replay->hosts_are_current = false;
    replay->session = results_add_session(replay->results);
    session_from_record(replay->results->arena, record, replay->session);
    table_put(replay->sessions, origin ? replay->session->origin : "", replay->session);
    return true;
}

static bool replay_session_copy(Replay *replay, json_t *record)
{
    return (replay->session && g_strcmp0(replay->session->id, json_get_text(record, "id")) == 0) ||
           replay_session(replay, record);
}

/* A session's record and its copy are neighbours, so one stretch of damage can take both. The
 * records that follow must then not be added to the session before, or a report would mix two
 * runs. They get a session with default settings. */
static void stand_in_for_session(Replay *replay, const json_t *record)
{
    if (!replay->after_damage || (replay->session && !replay->session->series->len))
        return;
    g_autoptr(json_t) bare =
        json_pack("{so}", "origin", json_text(json_get_text(record, "origin")));
    replay_session(replay, bare);
    notes_add(
        replay->results->arena, replay->session->notes, "damaged-store",
        "The record of this run's machine and settings is damaged, so the margin is the default.");
}

/* Reports do not use a warm-up, but one shows that a session has begun. */
static bool replay_warmup(Replay *replay, json_t *record)
{
    stand_in_for_session(replay, record);
    return true;
}

static bool replay_variant(Replay *replay, json_t *record)
{
    Arena *arena = replay->results->arena;
    const char *name = json_get_text(record, "name");
    if (json_get_text(record, "error"))
        stand_in_for_session(replay, record);
    if (!replay->session || !name)
        return false;
    VariantResult *variant = FIND(replay->session->variants, name, name);
    if (!variant && !*replay->session->started) /* a stand-in, which lists none */
        list_add(replay->session->variants, variant = variant_result_new(arena, name));
    if (variant) /* else a candidate, which no report shows */
        variant_from_record(arena, record, variant);
    return true;
}

static bool replay_file(Replay *replay, json_t *record)
{
    const char *path = json_get_text(record, "path"), *text = json_get_text(record, "text");
    if (!replay->session || !path || !text)
        return false;
    table_set(replay->session->files, path, text);
    return true;
}

static bool replay_note(Replay *replay, json_t *record)
{
    const char *kind = json_get_text(record, "kind"), *message = json_get_text(record, "message");
    if (!replay->session || !kind || !message)
        return false;
    notes_append(replay->results->arena, replay->session->notes, kind, message);
    return true;
}

static bool replay_timeline(Replay *replay, json_t *record)
{
    if (replay->session)
        replay->session->timeline = timeline_from_json(replay->results->arena, record);
    return replay->session;
}

/* Both `series` and `use` define a series and use it, so that either makes up for the other. */
static OpenSeries *define_series(Replay *replay, json_t *record)
{
    Arena *arena = replay->results->arena;
    Series *series = series_new(arena);
    if (!series_from_record(arena, record, series))
        return NULL;
    series->stored = true;
    results_add_series(replay->results, series);
    const IndexedSeries *indexed = g_hash_table_lookup(replay->index->by_id, series->id);
    series->verdicts = indexed ? indexed->earlier_verdicts : 0;
    OpenSeries *open = g_memdup2(&(OpenSeries){.series = series, .number = -1}, sizeof *open);
    g_hash_table_insert(replay->series, g_strdup(series->id), open);
    return open;
}

static bool replay_use(Replay *replay, OpenSeries *open, json_t *record)
{
    if (replay->session && open->used_by != replay->session)
        list_add(replay->session->series, open->series);
    open->used_by = replay->session;
    return true;
}

static bool replay_sample(Replay *replay, OpenSeries *open, json_t *record)
{
    Series *series = open->series;
    int number = json_get_int(record, "round", -1);
    const char *variant = json_get_text(record, "variant");
    g_auto(Sample) sample = {.variant = variant ? strings_index(series->variants, variant) : -1};
    if (number < 0 || sample.variant < 0 || !sample_from_record(record, &sample))
        return false;
    if (number != open->number && number < series->next_number)
        return true; /* a second copy, as when a file was appended to itself */
    open->count = number == open->number ? open->count + 1 : 1;
    open->number = number;
    g_array_append_val(series->samples, sample);
    sample = (Sample){0};
    series->next_number = number + 1;
    return true;
}

static bool replay_round(Replay *replay, OpenSeries *open, json_t *record)
{
    Round round;
    if (!round_from_record(record, &round))
        return false;
    round.samples = open->count;
    Design known = open->series->design;
    if (round.kind == ROUND_MEASURE && round.design != known && known != DESIGN_INTERLEAVED)
        series_set_design(open->series, round.design, "(the reason is on a damaged line)", 0);
    if (round.samples && round.number == open->number)
        series_add_round(open->series, round);
    open->number = -1;
    open->count = 0;
    return true;
}

static bool replay_design(Replay *replay, OpenSeries *open, json_t *record)
{
    int design = index_of(design_names, json_get_text(record, "design"));
    double slice = json_get_number(record, "slice");
    if (design != DESIGN_LOCKSTEP && design != DESIGN_INTERLEAVED)
        return false;
    series_set_design(open->series, (Design)design,
                      arena_take_text(replay->results->arena, json_dup_text(record, "reason", "")),
                      slice > 0 && slice < 1e6 ? slice : 0);
    return true;
}

static bool replay_verdict(Replay *replay, OpenSeries *open, json_t *record)
{
    if (open->series->counted != open->series->counted_at_verdict)
        series_note_verdict(open->series, json_get_bool(record, "sequential"));
    return true;
}

typedef struct {
    const char *name;
    bool (*replay)(Replay *replay, json_t *record);
    bool (*replay_in_series)(Replay *replay, OpenSeries *open, json_t *record);
} Kind;

static const Kind kinds[] = {
    {"sample", NULL, replay_sample},
    {"round", NULL, replay_round},
    {"series", NULL, replay_use},
    {"use", NULL, replay_use},
    {"design", NULL, replay_design},
    {"verdict", NULL, replay_verdict},

    {"session", replay_session, NULL},
    {"session-copy", replay_session_copy, NULL},
    {"warmup", replay_warmup, NULL},
    {"variant", replay_variant, NULL},
    {"note", replay_note, NULL},
    {"timeline", replay_timeline, NULL},
    {"file", replay_file, NULL},
    {"hosts", replay_hosts, NULL},
    {"host-failure", replay_host_failure, NULL},
};

static bool replay_known(Replay *replay, const Kind *kind, json_t *record)
{
    const char *origin = json_get_text(record, "origin"), *id = json_get_text(record, "series");
    origin = origin ? origin : "";
    replay->session = replay->in_the_past ? NULL : g_hash_table_lookup(replay->sessions, origin);
    replay->after_damage =
        !replay->in_the_past &&
        replay->damaged > GPOINTER_TO_INT(g_hash_table_lookup(replay->damaged_before, origin));
    if (replay->after_damage)
        g_hash_table_replace(replay->damaged_before, g_strdup(origin),
                             GINT_TO_POINTER(replay->damaged));
    /* A host first sends what is left of a run whose connection broke. */
    if (kind->replay)
        return replay->in_the_past || kind->replay(replay, record) || (*origin && !replay->session);
    if (!id)
        return false;
    OpenSeries *open = g_hash_table_lookup(replay->series, id);
    /* In the files of early releases, `use` has no key and only refers to the series. */
    bool defines = !open && kind->replay_in_series == replay_use && json_object_get(record, "key");
    if (defines && !(open = define_series(replay, record)))
        return false;
    replay->orphans += !open;
    return !open || kind->replay_in_series(replay, open, record);
}

bool replay_record(Replay *replay, json_t *record)
{
    const char *name = json_get_text(record, "record");
    bool sound = name;
    for (size_t i = 0; name && i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(kinds[i].name, name))
            sound = replay_known(replay, &kinds[i], record);
    replay->damaged += !sound;
    return sound;
}

bool replay_earlier_record(Replay *replay, json_t *record)
{
    int damaged = replay->damaged;
    replay->in_the_past = true;
    bool sound = replay_record(replay, record);
    replay->in_the_past = false;
    replay->damaged = damaged;
    return sound;
}
