#include "experiment/resuming.h"

#include "analysis/collect.h"
#include "base/digest.h"
#include "base/progress.h"
#include "base/words.h"
#include "experiment/warmup.h"

static void digest_named_variables(GChecksum *digest, const Workload *workload)
{
    const char *const texts[] = {workload->commands.run,
                                 workload->commands.setup,
                                 workload->commands.prepare,
                                 workload->copies,
                                 workload->input,
                                 workload->metric.operations,
                                 workload->server ? workload->server->start : NULL};
    g_autoptr(GHashTable) inherited = environment_inherit();
    g_autoptr(Strings) names = table_sorted_keys(inherited);
    EACH (const char, name, names)
        if (g_regex_match_simple("^(LD_|OMP_|MALLOC_|GLIBC_TUNABLES$)", name, G_REGEX_RAW, 0))
            digest_text(digest, g_getenv(name));
    EACH (const char, name, names)
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            if (is_variable_name(name) && words_mention(texts[i], name) &&
                !g_str_equal(name, "PWD") && !g_strv_contains(reserved_variables, name))
                digest_text(digest, g_getenv(name));
}

/* Everything that could change what a run measures. */
static char *make_key(const Experiment *experiment, const Contest *contest)
{
    g_autoptr(GChecksum) digest = digest_new();
    const Machine *machine = &experiment->store->session->machine;
    const char *const texts[] = {contest->workload->definition, contest->label, machine->host,
                                 machine->cpu, machine->system};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        digest_text(digest, texts[i]);
    digest_number(digest, experiment->plan->settings.design);
    digest_number(digest, experiment->plan->settings.layouts);
    digest_named_variables(digest, contest->workload);
    g_autoptr(GHashTable) inputs = table_new();
    EACH (const Seat, seat, contest->seats) {
        if (!seat->entrant->recipe)
            continue;
        digest_text(digest, seat->entrant->recipe->key);
        digest_number(digest, seat->entrant->layouts != NULL);
        EACH (const OwnFile, file, seat->own)
            digest_text(digest, file->link->code->hash);
        seat_collect_inputs(experiment, seat, inputs);
    }
    digest_table(digest, inputs);
    return digest_key(digest);
}

/* A sign that something has changed which the key does not cover. */
static bool output_has_changed(const Series *series, int position, const Seat *seat)
{
    if ((guint)position >= series->first_outputs->len)
        return false;
    uint64_t hash = g_ascii_strtoull(AT(series->first_outputs, position), NULL, 16);
    bool steady = series->rounds->len > 0;
    for (guint i = 0; i < series->samples->len; i++) {
        const Sample *sample = SAMPLE(series, i);
        steady &=
            sample->variant != position || sample->status != RUN_OK || sample->output_hash == hash;
    }
    return steady && hash != seat->warmup.output_hash;
}

static bool can_go_on(const Experiment *experiment, const Contest *contest, const Series *series)
{
    const Settings *settings = &experiment->plan->settings;
    if (!series || experiment->plan->fresh ||
        (settings->seed >= 0 && settings->seed != series->seed) ||
        (settings->rounds != AUTOMATIC && settings->rounds < series->counted) ||
        series->variants->len != contest->seats->len)
        return false;
    EACH (const Seat, seat, contest->seats) {
        g_autofree char *failure = series_failure(series, (int)seat_index);
        if (failure || output_has_changed(series, (int)seat_index, seat))
            return false;
    }
    return true;
}

static char *describe_conditions(const Workload *workload)
{
    g_autoptr(Strings) parts = strings_new();
    if (workload->server)
        strings_add(parts, workload->server->for_each_run ? "a new server for each run"
                                                          : "servers kept up between runs");
    if (workload->pin_run)
        strings_addf(parts, "run pinned to CPU %s", workload->pin_run);
    if (workload->pin_server)
        strings_addf(parts, "server pinned to CPU %s", workload->pin_server);
    return parts->len ? strings_join(parts, ", ") : NULL;
}

static Series *start_series(const Experiment *experiment, const Contest *contest, const char *key)
{
    Results *results = experiment->store->results;
    Arena *arena = results->arena;
    const Metric *metric = &contest->workload->metric;
    const LoadGenerator *generator = AT(contest->seats, 0)->runner->rules->generator;
    Series *series = series_new(arena);
    series->id = results_new_id(results);
    series->key = arena_text(arena, key);
    series->workload = arena_text(arena, contest->workload->name);
    series->params = contest->params;
    series->metric = arena_text(arena, generator ? generator->metric : metric->name);
    series->unit = arena_text(arena, generator ? generator->unit : metric->unit);
    series->higher_is_better = metric->higher_is_better == YES;
    series->variants = arena_take_list(arena, strings_new());
    series->relinked = arena_take_list(arena, strings_new());
    series->first_outputs = arena_take_list(arena, strings_new());
    series->seed = experiment->seed;
    series->conditions = arena_take_text(arena, describe_conditions(contest->workload));
    EACH (const Seat, seat, contest->seats) {
        strings_add(series->variants, seat->entrant->name);
        strings_addf(series->first_outputs, "%016" G_GINT64_MODIFIER "x", seat->warmup.output_hash);
        if (seat->entrant->layouts)
            strings_add(series->relinked, seat->entrant->name);
    }
    results_add_series(results, series);
    return series;
}

void contests_join_series(Experiment *experiment)
{
    int kept_rounds = 0;
    for (guint i = experiment->contests->len; i-- > 0;) {
        Contest *contest = AT(experiment->contests, i);
        for (guint j = contest->seats->len; j-- > 0;)
            if (AT(contest->seats, j)->entrant->result->error)
                list_remove_at(contest->seats, j);
        if (!contest->seats->len)
            list_remove_at(experiment->contests, i);
    }
    EACH (Contest, contest, experiment->contests) {
        g_autofree char *key = make_key(experiment, contest);
        Series *stored = results_find_series(experiment->store->results, key);
        contest->series = can_go_on(experiment, contest, stored)
                              ? stored
                              : start_series(experiment, contest, key);
        experiment->seed = contest->series->seed;
        kept_rounds += contest->series->counted;
        store_use_series(experiment->store, contest->series);
    }
    if (kept_rounds)
        progress(PROGRESS_STEP, "going on from %d stored rounds; --fresh would measure anew",
                 kept_rounds);
}
