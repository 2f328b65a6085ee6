#include "history/history.h"

#include "analysis/differing_input.h"
#include "base/digest.h"
#include "base/files.h"
#include "base/mark.h"
#include "experiment/experiment.h"
#include "history/span_test_policy.h"
#include "history/steps.h"
#include "store/records.h"

/* A round has checks and repeats beside the runs that count, and a relink for each commit. */
#define ROUND_FACTOR 1.6
#define RELINK_SECONDS 0.03
#define MOST_BUILD_BYTES 5e9

enum { MOST_AT_ONCE = 10, MOST_SERVERS_AT_ONCE = 6 };

typedef struct {
    const char *name;
    const Commit *commit;
    double bytes;
} Built;
DEFINE_LIST(BuiltList, Built)

typedef struct {
    Arena *arena;
    const Plan *plan;
    const Variant *like;
    Store *rounds; /* so that a test which was cut short goes on */
    Experiment *experiment;
    BuiltList *built; /* the commit that it started with, and then the latest used last */
    SearchBackend backend;
    LongNeed long_need;
} History;

static char *journal_key(const History *history, const char *first)
{
    const Plan *plan = history->plan;
    const Settings *settings = &plan->settings;
    const Machine *machine = &history->rounds->session->machine;
    g_autoptr(GChecksum) digest = digest_new();
    g_autofree char *start = experiment_key(history->experiment, first);
    const char *const texts[] = {start, machine->host, machine->cpu, machine->system};
    const double numbers[] = {settings->rounds, settings->layouts, settings->precision,
                              settings->margin, settings->design,  (double)settings->seed};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        digest_text(digest, texts[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        digest_number(digest, numbers[i]);
    const CellList *cells = experiment_cells(history->experiment);
    EACH (const Cell, cell, cells) {
        digest_text(digest, cell->label);
        digest_text(digest, cell->workload->definition);
        digest_strings(digest, question_judged(plan->question, cell->workload));
    }
    return digest_key(digest);
}

static bool prepare_backend(History *history, const char *first, GError **error)
{
    SearchBackend *backend = &history->backend;
    const CellList *cells = experiment_cells(history->experiment);
    backend->run_seconds =
        ROUND_FACTOR * experiment_run_seconds(history->experiment, first) + RELINK_SECONDS;
    backend->most_at_once = MOST_AT_ONCE;
    EACH (const Cell, cell, cells)
        backend->most_at_once =
            cell->workload->services->len ? MOST_SERVERS_AT_ONCE : backend->most_at_once;
    g_autofree char *key = journal_key(history, first),
                    *path = path_join(history->plan->work, WORK_HISTORY_JOURNAL);
    backend->journal =
        arena_keep(history->arena, journal_open(path, key, history->plan->fresh, error),
                   (GDestroyNotify)journal_free);
    return backend->journal;
}

/* The first commit that works is the baseline, whose client and output the others may rely on. */
static const VariantResult *add_variant(History *history, const Variant *variant, GError **error)
{
    if (history->backend.journal)
        return experiment_add(history->experiment, variant, NULL, error);
    list_truncate(history->plan->study->variants, 0);
    list_add(history->plan->study->variants, variant);
    list_truncate(history->built, 0);
    experiment_free(history->experiment);
    if (!(history->experiment = experiment_start(history->plan, history->rounds, error)))
        return NULL;
    const VariantResult *result = experiment_result(history->experiment, variant->name);
    return result->error || prepare_backend(history, variant->name, error) ? result : NULL;
}

static bool free_some_disk(History *history, GError **error)
{
    double bytes = 0;
    EACH (const Built, built, history->built)
        bytes += built->bytes;
    while (bytes > MOST_BUILD_BYTES && history->built->len > 1 + history->backend.most_at_once) {
        const Built *oldest = list_remove_at(history->built, 1);
        bytes -= oldest->bytes;
        if (!experiment_discard(history->experiment, oldest->name, error))
            return false;
    }
    return true;
}

static const char *name_of(const History *history, const Commit *commit)
{
    return arena_printf(history->arena, "%.*s", SHORT_HASH, commit->id);
}

static bool examine(void *data, Commit *commit, GError **error)
{
    History *history = data;
    Arena *arena = history->arena;
    double started = seconds_now();
    const char *name = name_of(history, commit);
    const VariantResult *result = add_variant(
        history, study_derive_revision(history->plan->study, history->like, name, commit->id),
        error);
    if (!result)
        return false;
    history->backend.build_seconds = seconds_now() - started;
    Built *built = arena_make(arena, Built);
    *built = (Built){name, commit, (double)experiment_build_bytes(history->experiment, name)};
    list_add(history->built, built);
    commit->problem = arena_text(arena, result->error);
    /* A build that differs each time must not give the commit another place in the search. */
    if (!commit->problem && !commit->code &&
        !(commit->code = arena_take_text(arena, variant_identity(result))))
        commit->code = commit->id;
    return free_some_disk(history, error);
}

/* Any commit with the same code will do. */
static bool take_part(History *history, Commit *commit, SpanTestRounds *rounds, Strings *names,
                      GError **error)
{
    if (g_hash_table_contains(rounds->names, commit->code))
        return true;
    Built *found = NULL;
    EACH (Built, built, history->built)
        if (!found && !built->commit->problem && commits_are_the_same(built->commit, commit))
            found = built;
    if (!found && !examine(history, commit, error))
        return false;
    found = found ? found : AT(history->built, history->built->len - 1);
    if (found != AT(history->built, 0))
        list_add(history->built, list_remove(history->built, found));
    table_set(rounds->names, commit->code, found->name);
    list_add(names, found->name);
    return true;
}

static const char *describe_test(const History *history, const SpanTest *test, guint commits)
{
    const Span *first = AT(test->spans, 0);
    static const char *const verbs[] = {
        [AIM_RETRY] = "looking again at", [AIM_HALVE] = "halving at", [AIM_CONFIRM] = "confirming"};
    return verbs[first->aim] && test->attempt != PILOT
               ? arena_printf(history->arena, "%s %s", verbs[first->aim],
                              name_of(history, first->to))
               : arena_printf(history->arena, "measuring %u commits up to %s", commits,
                              name_of(history, AT(test->spans, test->spans->len - 1)->to));
}

/* The first of each kind, since most would be said of every commit. They go through the journal,
 * because they bear on results that a later command takes from there. */
static bool keep_notes(const History *history, GError **error)
{
    Journal *journal = history->backend.journal;
    g_autoptr(GHashTable) notes = json_get_table(journal_find(journal, "notes"), "notes");
    guint before = g_hash_table_size(notes);
    EACH (const Note, note, history->rounds->session->notes)
        if (!g_hash_table_contains(notes, note->kind))
            table_set(notes, note->kind, note->message);
    return g_hash_table_size(notes) == before ||
           journal_add(journal, "notes", json_pack("{so}", "notes", json_table(notes)), error);
}

static void note_input(const History *history, const SpanTestRounds *rounds)
{
    const Span *span = AT(rounds->test->spans, 0);
    const VariantResult *from =
                            experiment_result(history->experiment,
                                              g_hash_table_lookup(rounds->names, span->from->code)),
                        *to = experiment_result(history->experiment,
                                                g_hash_table_lookup(rounds->names, span->to->code));
    g_autofree char *files =
        span->aim == AIM_CONFIRM && from && to ? differing_input(from, to) : NULL;
    if (files)
        store_add_note(history->rounds, NOTE_INPUT_DIFFERS,
                       "The workloads' input changes at %.*s too: %s.", SHORT_HASH, span->to->id,
                       files);
}

static bool measure(void *data, const SpanTest *test, const char *name, bool *settled,
                    GError **error)
{
    History *history = data;
    g_autoptr(GHashTable) by_code = table_new();
    g_autoptr(Strings) names = list_new();
    SpanTestRounds rounds = {test, history->plan->settings, by_code,
                             NULL, &history->long_need,     false};
    EACH (const Span, span, test->spans) {
        if (!take_part(history, span->from, &rounds, names, error) ||
            !take_part(history, span->to, &rounds, names, error))
            return false;
        if (span->from->problem || span->to->problem)
            return true;
    }
    rounds.doing = describe_test(history, test, names->len);
    const CellList *cells = experiment_cells(history->experiment);
    Task task = {.policy = span_test_policy(&rounds),
                 .purpose = name,
                 .variants = names,
                 .cell = test->lead ? FIND(cells, label, test->lead->track->cell) : NULL};
    double started = seconds_now();
    const SeriesList *measured = experiment_measure_judged(history->experiment, &task, error);
    if (!measured)
        return false;
    history->backend.spent += seconds_now() - started;
    EACH (const Series, series, measured)
        span_test_read(&rounds, series, history->backend.timeline);
    note_input(history, &rounds);
    *settled = !rounds.ran_out;
    return keep_notes(history, error);
}

static void list_tracks(void *data)
{
    const History *history = data;
    const CellList *cells = experiment_cells(history->experiment);
    EACH (const Cell, cell, cells) {
        const Metric *metric = &cell->workload->metric;
        timeline_track(history->backend.timeline,
                       (Track){cell->label, NULL, cell->workload->name, cell->params, NULL,
                               metric->name, metric->unit, metric->higher_is_better == YES});
    }
}

static bool store_findings(const History *history, Store *store, GError **error)
{
    const Session *own = history->rounds->session;
    Journal *journal = history->backend.journal;
    if (journal && !keep_notes(history, error))
        return false;
    Session *session = results_add_session(store->results);
    g_autoptr(json_t) record = session_to_record(own);
    session_from_record(store->results->arena, record, session);
    store_begin_session(store, session);
    store_put_variant(store, AT(own->variants, 0));
    g_autoptr(Strings) paths = table_sorted_keys(own->files);
    EACH (const char, path, paths)
        store_add_file(store, path, g_hash_table_lookup(own->files, path));
    g_autoptr(GHashTable) notes =
        json_get_table(journal ? journal_find(journal, "notes") : NULL, "notes");
    g_autoptr(Strings) kinds = table_sorted_keys(notes);
    EACH (const char, kind, kinds)
        store_add_note(store, kind, "%s", (const char *)g_hash_table_lookup(notes, kind));
    store_put_timeline(store, history->backend.timeline);
    return store_check(store, error);
}

bool history_run(const Plan *plan, const Variant *like, const Range *range, Store *store,
                 GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *scratch = work_scratch(plan->work, "history", error);
    g_autoptr(Store) rounds = scratch ? store_open(scratch, error) : NULL;
    if (!rounds)
        return false;
    Timeline *timeline = timeline_new(arena);
    timeline->is_history = range->text.is_history;
    timeline->range = range->text.typed;
    timeline->length = range->length;
    History history = {arena,
                       plan,
                       like,
                       rounds,
                       NULL,
                       arena_list(arena),
                       {.data = &history,
                        .examine = examine,
                        .measure = measure,
                        .list_tracks = list_tracks,
                        .timeline = timeline,
                        .settings = plan->settings},
                       {0}};
    bool done =
        steps_find(&history.backend, range, error) && store_findings(&history, store, error);
    experiment_free(history.experiment);
    return done && marked_folder_remove(scratch, error);
}
