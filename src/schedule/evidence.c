#include "schedule/evidence.h"

#include "analysis/collect.h"
#include "analysis/paired.h"
#include "schedule/switching.h"

#include <math.h>

/* CPU time over the time that a run could have had one CPU. */
#define LEAST_BUSY 0.95
#define MOST_BUSY 1.04
/* Starting and ending a short run takes a part of its time that no CPU is charged with. */
#define CLEARLY_WAITING 0.7
/* A run that waits, or goes on until the clock says so, costs less when it is sliced. */
#define LEAST_SLICED_SHARE 0.85
/* A probe stops a run for three times as long as it runs, so a clock that sees it gives 4. */
#define MOST_SLICED_SHARE 2.0
/* The same two over many rounds, where noise can be told from them. */
#define LEAST_SHARE_IN_ALL 0.95
#define MOST_SHARE_IN_ALL 1.3
/* Every switch wakes each thread, for about 5 microseconds. This many cost 0.3% of a slice. */
#define MOST_EXTRA_THREADS 16
#define SWITCHING_SIGNIFICANCE 0.0005

#define GETS_TIME_FREE "it does better when sliced, as what waits for a timer does"

typedef struct {
    double least, most;
} Range;

/* What the runs of one variant have shown so far. */
typedef struct {
    bool on_one_cpu, prints_metric;
    double busiest, widest; /* CPU over wall time when alone: less queueing, and as it is */
    Range plain_cpu, sliced_cpu, threads;
    Range plain_cost, sliced_cost;    /* the workload's metric, turned so that less is better */
    int idle_streak;                  /* of the latest sliced runs */
    const Sample *failed_when_sliced; /* the latest; or NULL */
    bool plain_failed, plain_varies, sliced_differs;
} Evidence;

static void range_add(Range *range, double value)
{
    *range = (Range){fmin(range->least, value), fmax(range->most, value)};
}

static double cost_of(const Series *series, const Sample *sample)
{
    double value = sample ? sample_get(sample, METRIC_OWN) : (double)NAN;
    return series->higher_is_better ? 1 / value : value;
}

static double cpus_used(const Sample *sample)
{
    return sample_get(sample, METRIC_CPU_TIME) / sample_get(sample, METRIC_WALL_TIME);
}

/* Only the first plain round counts, so that the answer never changes within a series. */
bool evidence_allows_one_cpu(const ScheduledCell *cell)
{
    const Series *series = cell->state.series;
    const Round *first = series->rounds->len ? ROUND(series, 0) : NULL;
    for (guint i = 0; first && first->design == DESIGN_INTERLEAVED && i < first->samples; i++)
        if (cpus_used(SAMPLE(series, first->first_sample + i)) > MOST_BUSY)
            return false;
    return !cell->needs_own_cpus && !cell->probed->parallel;
}

static void add_sliced(Evidence *evidence, const Series *series, const Sample *sample)
{
    double wall = sample_get(sample, METRIC_WALL_TIME);
    range_add(&evidence->sliced_cpu, sample_get(sample, METRIC_CPU_TIME));
    range_add(&evidence->threads, sample_get(sample, METRIC_THREADS));
    range_add(&evidence->sliced_cost, cost_of(series, sample));
    bool idled = sample_get(sample, METRIC_IDLE_TIME) > (1 - LEAST_BUSY) * wall;
    evidence->idle_streak = idled ? evidence->idle_streak + 1 : 0;
    if (!idled)
        evidence->busiest = fmax(evidence->busiest, cpus_used(sample));
    if (sample->status != RUN_OK)
        evidence->failed_when_sliced = sample;
}

static void add_plain(Evidence *evidence, const Series *series, const Sample *sample)
{
    double cpu = sample_get(sample, METRIC_CPU_TIME),
           offered = sample_get(sample, METRIC_WALL_TIME) - sample_get(sample, METRIC_QUEUE_TIME);
    evidence->busiest = fmax(evidence->busiest, cpu / fmax(offered, cpu / MOST_BUSY));
    evidence->widest = fmax(evidence->widest, cpus_used(sample));
    range_add(&evidence->plain_cpu, cpu);
    range_add(&evidence->plain_cost, cost_of(series, sample));
    evidence->plain_failed |= sample->status != RUN_OK;
}

static Evidence gather(const ScheduledCell *cell, int position)
{
    const Series *series = cell->state.series;
    const FirstLook *first = &cell->looks[position];
    const Range none = {NAN, NAN};
    /* Idling in the watched run may have been a cold cache, which later runs can show. */
    Evidence evidence = {.on_one_cpu = evidence_allows_one_cpu(cell),
                         .prints_metric = cell->prints_metric,
                         .busiest = first->idles ? 0 : 1,
                         .plain_cpu = none,
                         .sliced_cpu = none,
                         .threads = none,
                         .plain_cost = none,
                         .sliced_cost = none};
    for (guint i = 0; i < series->rounds->len; i++) {
        const Sample *sample = series_sample(series, ROUND(series, i), position);
        if (!sample)
            continue;
        /* No plain run has been as long, so none can show that slices are to blame for this. */
        if ((ROUND(series, i)->kind == ROUND_LONG || ROUND(series, i)->kind == ROUND_EXTENDED) &&
            (sample->status == RUN_FAILED || sample->status == RUN_TIMED_OUT))
            continue;
        bool sliced = ROUND(series, i)->design == DESIGN_LOCKSTEP;
        (sliced ? add_sliced : add_plain)(&evidence, series, sample);
        *(sliced ? &evidence.sliced_differs : &evidence.plain_varies) |=
            sample->status == RUN_OK && sample->output_hash != first->output_hash;
    }
    return evidence;
}

static const char *find_in_variants(const ScheduledCell *cell,
                                    const char *(*find)(const Evidence *))
{
    const char *found = NULL;
    for (guint i = 0; !found && i < cell->state.series->variants->len; i++) {
        Evidence evidence = gather(cell, (int)i);
        found = find(&evidence);
    }
    return found;
}

/* The text is interned. NULL if the failure is no sign against slicing. */
static const char *describe_failure(const Evidence *evidence)
{
    const Sample *sample = evidence->failed_when_sliced;
    if (!sample)
        return NULL;
    FailureKind kind = sample->failure.kind;
    if (kind == FAILURE_CLOCK_UNSEEN || kind == FAILURE_WAITS || kind == FAILURE_REAL_TIMERS ||
        kind == FAILURE_UNSTOPPABLE)
        return g_intern_string(sample->problem);
    g_autofree char *reason = g_strdup_printf("a sliced run failed where plain runs did not: %.*s",
                                              (int)strcspn(sample->problem, "\n"), sample->problem);
    return evidence->plain_failed ? NULL : g_intern_string(reason);
}

static const char *objection(const Evidence *evidence)
{
    const char *failure = describe_failure(evidence);
    return evidence->on_one_cpu && evidence->widest > MOST_BUSY ? "it uses several CPUs at once"
           : evidence->idle_streak >= PROBE_TRIES               ? WORDS_WAITS
           : failure                                            ? failure
           : evidence->sliced_differs && !evidence->plain_varies && !evidence->prints_metric
               ? "a sliced run printed something else than plain runs"
               : NULL;
}

const char *evidence_objection(const ScheduledCell *cell)
{
    return find_in_variants(cell, objection);
}

static const char *waiting(const Evidence *evidence)
{
    return evidence->on_one_cpu && evidence->busiest < CLEARLY_WAITING ? WORDS_WAITS : NULL;
}

bool evidence_shows_waiting(const ScheduledCell *cell)
{
    return find_in_variants(cell, waiting);
}

static const char *doubt(const Evidence *evidence)
{
    if (evidence->idle_streak || (evidence->on_one_cpu && evidence->busiest < LEAST_BUSY))
        return WORDS_WAITS;
    if (evidence->prints_metric &&
        evidence->sliced_cost.least > MOST_SLICED_SHARE * evidence->plain_cost.most)
        return WORDS_CLOCK_UNSEEN;
    if (evidence->on_one_cpu && !evidence->prints_metric)
        return evidence->sliced_cpu.most < LEAST_SLICED_SHARE * evidence->plain_cpu.least
                   ? "it seems to run for a fixed time"
                   : NULL;
    return evidence->sliced_cost.most < LEAST_SLICED_SHARE * evidence->plain_cost.least
               ? GETS_TIME_FREE
               : NULL;
}

static bool threads_differ(const ScheduledCell *cell)
{
    Range between = {NAN, NAN};
    for (guint i = 0; i < cell->state.series->variants->len; i++) {
        Range own = gather(cell, (int)i).threads;
        between = (Range){fmin(between.least, own.most), fmax(between.most, own.least)};
    }
    return between.most - between.least > MOST_EXTRA_THREADS;
}

/* The extreme of each benchmark's cost over the probes, or over the plain rounds. */
static GHashTable *extremes_of_cases(const Series *series, int position, Design design,
                                     double (*extreme)(double, double))
{
    GHashTable *costs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < series->rounds->len; i++) {
        const Sample *sample = series_sample(series, ROUND(series, i), position);
        for (guint j = 0; sample && ROUND(series, i)->design == design && j < sample->count; j++) {
            Value value = sample->values[j];
            if (!value.case_name || value.metric != METRIC_OWN)
                continue;
            const double *known = g_hash_table_lookup(costs, value.case_name);
            double cost = series->higher_is_better ? 1 / value.value : value.value;
            table_put(costs, value.case_name,
                      g_memdup2(&(double){known ? extreme(*known, cost) : cost}, sizeof(double)));
        }
    }
    return costs;
}

/* One benchmark of a suite may time itself with another clock than the rest. */
static bool a_case_sees_stops(const Series *series)
{
    for (int position = 0; position < (int)series->variants->len; position++) {
        g_autoptr(GHashTable) sliced = extremes_of_cases(series, position, DESIGN_LOCKSTEP, fmin),
                              plain = extremes_of_cases(series, position, DESIGN_INTERLEAVED, fmax);
        GHashTableIter cases;
        g_hash_table_iter_init(&cases, sliced);
        for (void *name, *least; g_hash_table_iter_next(&cases, &name, &least);) {
            const double *most = g_hash_table_lookup(plain, name);
            if (most && *(double *)least > MOST_SLICED_SHARE * *most)
                return true;
        }
    }
    return false;
}

const char *evidence_doubt(const ScheduledCell *cell)
{
    const char *found = find_in_variants(cell, doubt);
    Switching switching = switching_estimate(cell->state.series);
    return found                                   ? found
           : a_case_sees_stops(cell->state.series) ? WORDS_CLOCK_UNSEEN
           : threads_differ(cell) ? "one variant has many more threads to stop than another"
           : switching.idles_cpus ? "slices leave CPUs idle that it otherwise uses"
           : switching.gains      ? GETS_TIME_FREE
                                  : NULL;
}

static bool ratios_disagree(const Series *series, double alpha)
{
    g_autoptr(Dataset) dataset = dataset_from_series(series);
    EACH (const CellData, data, dataset->cells)
        EACH (const Column, column, data->columns)
            if (column_index && pair_checks_disagree((Pair){data, AT(data->columns, 0), column},
                                                     alpha / dataset->cells->len))
                return true;
    return false;
}

/* The log of a variant's cost in sliced rounds, over that in the plain round after each. */
static Estimate estimate_slicing_cost(const Series *series, int position)
{
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(double));
    for (guint i = 1; i < series->rounds->len; i++) {
        const Round *sliced = ROUND(series, i - 1), *plain = ROUND(series, i);
        double change = log(cost_of(series, series_sample(series, sliced, position)) /
                            cost_of(series, series_sample(series, plain, position)));
        if (plain->kind == ROUND_CHECK && sliced->design == DESIGN_LOCKSTEP &&
            sliced->kind != ROUND_PROBE && isfinite(change))
            g_array_append_val(changes, change);
    }
    return estimate_trimmed(DOUBLES(changes), changes->len);
}

static bool is_shown_beyond(Estimate estimate, double bound)
{
    double limit = log(bound);
    return estimate.df >= 2 && estimate.value / limit > 1 &&
           estimate_p(estimate) < SWITCHING_SIGNIFICANCE;
}

bool evidence_wants_checks(const ScheduledCell *cell)
{
    return ratios_disagree(cell->state.series, CHECKS_SUSPECT);
}

const char *evidence_contradiction(const ScheduledCell *cell)
{
    const Series *series = cell->state.series;
    if (ratios_disagree(series, SWITCHING_SIGNIFICANCE))
        return "plain rounds contradicted the sliced ones";
    /* CPU time is rightly below wall time on a busy machine. */
    for (guint i = 0; !evidence_allows_one_cpu(cell) && i < series->variants->len; i++) {
        Estimate cost = estimate_slicing_cost(series, (int)i);
        if (is_shown_beyond(cost, LEAST_SHARE_IN_ALL))
            return GETS_TIME_FREE;
        if (is_shown_beyond(cost, MOST_SHARE_IN_ALL))
            return "slicing changes its results too much";
    }
    return NULL;
}
