#include "analysis/collect.h"

#include "analysis/filtering.h"
#include "base/units.h"
#include "model/judge.h"

#include <math.h>

/* The numbers of one case in a series, or of one service that is reported apart. */
typedef struct {
    const char *name, *service;
    MetricSet present;
    CellData *data[METRIC_COUNT];
} Case;
DEFINE_LIST(CaseList, Case)

static bool is_usable(const Series *series, const Round *round)
{
    if (round->kind == ROUND_LONG)
        return series_is_long(series, round);
    return round->kind == ROUND_CHECK
               ? series->design == DESIGN_LOCKSTEP
               : round->kind != ROUND_PROBE && round->design == series->design;
}

/* Under lockstep a tail comes from the plain rounds alone, which then count as interleaved ones. */
static bool is_from_checks(const Series *series, MetricId metric)
{
    return series->design == DESIGN_LOCKSTEP && metric_info[metric].is_tail;
}

/* A mean rate is all operations over all time, and a mean latency is that of all requests. */
typedef enum { WEIGHS_EQUALLY, WEIGHS_BY_TIME, WEIGHS_BY_OPERATIONS } Weighing;

static Weighing weighing_of(const CellData *cell)
{
    return cell->higher_is_better && unit_is_rate(cell->unit) ? WEIGHS_BY_TIME
           : cell->id == METRIC_SERVER_CPU_PER_OPERATION ||
                   g_str_equal(cell->metric, metric_info[METRIC_LATENCY].name)
               ? WEIGHS_BY_OPERATIONS
               : WEIGHS_EQUALLY;
}

static double weight_of(const CellData *cell, const Sample *sample)
{
    double weight = weighing_of(cell) == WEIGHS_BY_TIME ? sample_get(sample, METRIC_WALL_TIME)
                    : cell->id == METRIC_SERVER_CPU_PER_OPERATION
                        ? sample_get(sample, METRIC_SERVER_CPU_TIME) / sample_get(sample, cell->id)
                        : sample_get(sample, METRIC_OPERATIONS);
    return weight > 0 ? weight : 1;
}

static CellData *add_cell(Dataset *dataset, const Series *series, const Case *owner,
                          MetricId metric, GArray *rows)
{
    bool own = metric == METRIC_OWN;
    CellData *cell = dataset_add_cell(dataset, series->workload, series->params,
                                      own ? series->metric : metric_info[metric].name,
                                      own ? series->unit : metric_info[metric].unit);
    cell->case_name = owner->name;
    cell->service = owner->service;
    g_autofree char *subject = cell_subject(cell);
    cell->label = arena_take_text(dataset->arena, params_label(subject, series->params));
    cell->label = arena_join(dataset->arena, cell->label, ": ", cell->service);
    cell->higher_is_better = own ? series->higher_is_better : unit_is_rate(cell->unit);
    cell->id = metric;
    cell->secondary = owner->service || !series->judged.has[metric];
    cell->design = series->design == DESIGN_LOCKSTEP && !is_from_checks(series, metric)
                       ? DESIGN_LOCKSTEP
                       : DESIGN_INTERLEAVED;
    cell->series = series;
    cell->sequential = series->sequential || (dataset->settings.rounds == AUTOMATIC &&
                                              series->counted != series->counted_at_verdict);
    cell->verdicts = MAX(1, series->verdicts);
    cell->rows = rows;
    EACH (const char, name, series->variants) {
        Column *column = cell_column(dataset, cell, name);
        g_array_set_size(column->values, rows->len);
        if (!owner->name && !owner->service && weighing_of(cell) != WEIGHS_EQUALLY)
            column->weights =
                g_array_set_size(arena_array(dataset->arena, sizeof(double)), rows->len);
        for (guint i = 0; i < rows->len; i++)
            VALUE(column, i) = NAN;
    }
    return cell;
}

/* Cases by their interned names, and services by theirs. */
typedef struct {
    GHashTable *cases, *services;
} Owners;

static Case *owner_of(Owners owners, Value value)
{
    return value.service ? g_hash_table_lookup(owners.services, value.service)
                         : g_hash_table_lookup(owners.cases, value.case_name);
}

/* In the order in which they first appear. */
static CaseList *find_cases(const Series *series, Owners owners)
{
    CaseList *cases = list_new_owning(g_free);
    for (guint i = 0; i < series->samples->len; i++) {
        const Sample *sample = SAMPLE(series, i);
        for (guint j = 0; j < sample->count; j++) {
            Value value = sample->values[j];
            Case *found = owner_of(owners, value);
            if (!found) {
                found = g_memdup2(&(Case){.name = value.case_name, .service = value.service},
                                  sizeof(Case));
                table_put(value.service ? owners.services : owners.cases,
                          value.service ? value.service : value.case_name, found);
                list_add(cases, found);
            }
            found->present.has[value.metric] |= value.value > 0;
        }
    }
    if (!cases->len)
        list_add(cases, g_memdup2(&(Case){.present = series->judged}, sizeof(Case)));
    return cases;
}

static void fill_row(const Series *series, const Round *round, guint row, Owners owners)
{
    for (guint i = 0; i < round->samples; i++) {
        const Sample *sample = SAMPLE(series, round->first_sample + i);
        for (guint j = 0; j < sample->count; j++) {
            Value value = sample->values[j];
            const CellData *cell = owner_of(owners, value)->data[value.metric];
            if (!cell || (round->kind != ROUND_CHECK && is_from_checks(series, value.metric)))
                continue;
            const Column *column = AT(cell->columns, sample->variant);
            VALUE(column, row) = value.value;
            if (column->weights)
                DOUBLES(column->weights)[row] = weight_of(cell, sample);
        }
    }
}

static GArray *make_rows(Dataset *dataset, const Series *series, bool from_checks)
{
    GArray *rows = arena_array(dataset->arena, sizeof(Row));
    for (guint i = 0; i < series->rounds->len; i++) {
        const Round *round = ROUND(series, i);
        RoundKind kind = !from_checks                 ? round->kind
                         : round->kind == ROUND_CHECK ? ROUND_MEASURE
                                                      : ROUND_PROBE;
        if (is_usable(series, round))
            g_array_append_val(rows, ((Row){kind, round->layout, round->start, i}));
    }
    return rows;
}

/* What a suite does as a whole depends on the benchmarks that were run, and on how often it chose
 * to repeat them. So that is compared only where it was asked for. */
static MetricSet choose_metrics(const Series *series, const CaseList *cases, const Case *one,
                                bool with_secondary)
{
    MetricSet wanted = series->judged;
    for (MetricId metric = 0; with_secondary && !series->simulated && metric < METRIC_COUNT;
         metric++)
        wanted.has[metric] |= metric == METRIC_OWN || metric_info[metric].reported;
    if (one->service && !with_secondary)
        return (MetricSet){0};
    for (guint i = 0; !one->name && !one->service && i < cases->len; i++)
        if (AT(cases, i)->name)
            wanted =
                metrics_without(metrics_in_both(wanted, series->judged), AT(cases, i)->present);
    return metrics_in_both(one->present, wanted);
}

static void add_series(Dataset *dataset, const Series *series, bool with_secondary)
{
    GArray *rows = make_rows(dataset, series, false), *checks = make_rows(dataset, series, true);
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL),
                          by_service = g_hash_table_new(NULL, NULL);
    Owners owners = {by_name, by_service};
    g_autoptr(CaseList) cases = find_cases(series, owners);
    EACH (Case, each, cases) {
        MetricSet metrics = choose_metrics(series, cases, each, with_secondary);
        for (MetricId metric = 0; metric < METRIC_COUNT; metric++) {
            if (!metrics.has[metric])
                continue;
            each->data[metric] = add_cell(dataset, series, each, metric,
                                          is_from_checks(series, metric) ? checks : rows);
            each->data[metric]->cases = (int)MAX(1, g_hash_table_size(by_name) - 1);
            if (!each->data[metric]->secondary &&
                metric != metrics_first(metrics_in_both(metrics, series->judged)))
                cell_make_further(dataset, each->data[metric]);
        }
    }
    for (guint i = 0, row = 0; i < series->rounds->len; i++)
        if (is_usable(series, ROUND(series, i)))
            fill_row(series, ROUND(series, i), row++, owners);
    EACH (const Case, each, cases)
        for (MetricId metric = 0; each->name && metric < METRIC_COUNT; metric++)
            if (each->data[metric])
                filtering_check(each->data[metric]);
}

Dataset *dataset_from_series(const Series *series)
{
    Dataset *dataset = dataset_new();
    add_series(dataset, series, false);
    return dataset;
}

char *series_failure(const Series *series, int position)
{
    const Sample *culprit = NULL;
    bool any_valid = false;
    int streak = 0;
    for (guint i = 0; i < series->rounds->len && streak < HOPELESS_STREAK; i++) {
        const Round *round = ROUND(series, i);
        const Sample *sample = series_sample(series, round, position);
        if (!sample)
            continue;
        streak = streak_after(streak, sample->status);
        any_valid |= sample->status == RUN_OK && series_counts(series, round);
        if (sample->status != RUN_OK && (series_counts(series, round) || streak >= HOPELESS_STREAK))
            culprit = sample;
    }
    if (!culprit || (any_valid && streak < HOPELESS_STREAK))
        return NULL;
    g_autofree char *label = params_label(series->workload, series->params);
    return g_strdup_printf("%s: %s", label, culprit->problem);
}

/* Of a server, or of a suite that is no `match`, these would be the wrong process's or mean
 * nothing. Only a run that was told to judge them has seen to that. */
static MetricSet metrics_on_offer(const Series *series)
{
    MetricSet of_process = {{[METRIC_CPU_TIME] = true,
                             [METRIC_USER_TIME] = true,
                             [METRIC_PEAK_MEMORY] = true,
                             [METRIC_INSTRUCTIONS] = true,
                             [METRIC_CYCLES] = true}};
    MetricSet of_runs = {0}, of_cases = {0};
    for (guint i = 0; i < series->samples->len; i++) {
        of_runs = metrics_in_either(of_runs, sample_metrics(SAMPLE(series, i), false));
        of_cases = metrics_in_either(of_cases, sample_metrics(SAMPLE(series, i), true));
    }
    MetricSet metrics = metrics_in_either(of_runs, of_cases);
    if (series->simulated)
        metrics = metrics_in_both(metrics, metrics_only(METRIC_INSTRUCTIONS));
    if (!metrics_any(of_cases) && !metrics.has[METRIC_SERVER_CPU_TIME])
        return metrics;
    return metrics_without(
        metrics, metrics_without(of_process, metrics_in_either(of_cases, series->judged)));
}

bool session_rejudge(const Session *session, const Question *question, GError **error)
{
    g_autofree MetricSet *offers = g_new0(MetricSet, session->series->len + 1);
    EACH (const Series, series, session->series)
        offers[series_index] = metrics_on_offer(series);
    EACH (Series, series, session->series) {
        MetricSet wanted = {0}, offered = {0};
        if (!question->judged->len || !question_wants_workload(question, series->workload))
            continue;
        if (!judge_parse(question->judged, series->metric, &wanted, error))
            return false;
        EACH (const Series, other, session->series)
            if (g_str_equal(other->workload, series->workload))
                offered = metrics_in_either(offered, offers[other_index]);
        MetricSet lacking = metrics_without(wanted, offered);
        if (metrics_any(offered) && metrics_any(lacking))
            return fail(error,
                        "the stored runs of %s cannot be judged by %s; measure with 'buildoff run "
                        "--judge', or choose another --workload",
                        series->workload, metric_info[metrics_first(lacking)].name);
        series->judged = metrics_in_both(wanted, offers[series_index]);
    }
    return true;
}

Dataset *dataset_from_session(const Session *session)
{
    Dataset *dataset = dataset_new();
    Arena *arena = dataset->arena;
    dataset->session = session;
    dataset->host = session->machine.host;
    dataset->command = session->command;
    dataset->settings = session->settings;
    list_extend(dataset->notes, session->notes);
    EACH (const VariantResult, variant, session->variants)
        list_add(dataset->variants, arena_keep(arena, g_memdup2(variant, sizeof *variant), g_free));
    EACH (const Series, series, session->series) {
        EACH (const char, name, series->variants) {
            VariantResult *variant = FIND(dataset->variants, name, name);
            if (variant && !variant->error)
                variant->error = arena_take_text(arena, series_failure(series, (int)name_index));
        }
        add_series(dataset, series, true);
    }
    /* Counts by valgrind have a series of their own, beside the timed one. */
    EACH (CellData, counts, dataset->cells)
        for (guint i = 0; counts->series->simulated && !counts->further && i < dataset->cells->len;
             i++)
            if (i != counts_index && !AT(dataset->cells, i)->secondary &&
                g_str_equal(AT(dataset->cells, i)->label, counts->label))
                cell_make_further(dataset, counts);
    return dataset;
}

BadRuns series_bad_runs(const Series *series, const char *variant)
{
    int position = strings_index(series->variants, variant);
    BadRuns bad = {0};
    for (guint i = 0; position >= 0 && i < series->rounds->len; i++) {
        const Sample *sample = series_sample(series, ROUND(series, i), position);
        /* What went wrong only under slicing is not the variant's fault. But a crash that the
         * probes did not bring about may be a rare one of its own. */
        if (!sample ||
            (ROUND(series, i)->design == DESIGN_LOCKSTEP && series->design != DESIGN_LOCKSTEP &&
             (ROUND(series, i)->kind == ROUND_PROBE || !failure_is_crash(sample->failure))))
            continue;
        bad.runs++;
        bad.count += sample->status != RUN_OK;
        bad.timeouts += sample->status == RUN_TIMED_OUT;
        bad.problem = sample->status != RUN_OK ? sample->problem : bad.problem;
    }
    return bad;
}

bool series_fails_alone(const Series *series, const char *variant, const char *other)
{
    return series_bad_runs(series, variant).count && !series_bad_runs(series, other).count;
}
