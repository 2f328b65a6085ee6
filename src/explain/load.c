#include "explain/steps.h"

#include "explain/observing.h"
#include "process/tree_usage.h"

#include <math.h>

enum { DEFAULT_ROUNDS = 8, MOST_ROUNDS = 100 };

const MetricInfo usage_info[USAGE_KINDS] = {{"user_cpu", "s", true},
                                            {"system_cpu", "s", true},
                                            {"context_switches", "", true},
                                            {"run_queue_delay", "s", true}};

typedef struct {
    TreeWatch *watch;
    TreeUsage usage;
} Watching;

static bool begin_watching(void *data, const Observation *run, GError **error)
{
    Watching *watching = data;
    watching->watch = tree_watch_start(run->server);
    return true;
}

static bool end_watching(void *data, GError **error)
{
    Watching *watching = data;
    watching->usage = tree_watch_stop(watching->watch);
    return true;
}

static const MetricId of_server[USAGE_KINDS] = {METRIC_SERVER_USER_TIME, METRIC_SERVER_SYSTEM_TIME,
                                                METRIC_SERVER_CONTEXT_SWITCHES,
                                                METRIC_SERVER_QUEUE_TIME},
                      of_run[USAGE_KINDS] = {METRIC_USER_TIME, METRIC_SYSTEM_TIME,
                                             METRIC_CONTEXT_SWITCHES, METRIC_QUEUE_TIME};

static bool add_usage(void *data, const Observation *run, Sample *sample, GError **error)
{
    TreeUsage usage = ((const Watching *)data)->usage;
    const double totals[USAGE_KINDS] = {usage.user, usage.system, usage.switches, usage.queued};
    for (int kind = 0; kind < USAGE_KINDS; kind++)
        sample_add(sample, NULL, of_server[kind], totals[kind]);
    return true;
}

/* Of the server where there is one. A run too short for its queue to be read has 0 there. */
static double usage_of(const Sample *sample, bool served, int kind)
{
    double total = sample_get(sample, served ? of_server[kind] : of_run[kind]);
    return !served && kind == USAGE_QUEUE && total == 0 ? (double)NAN
                                                        : total / sample_get(sample, METRIC_WORK);
}

typedef double RoundUsage[SIDES][USAGE_KINDS];

static void conclude(LoadPoint *point, RoundUsage *rounds, int count)
{
    double p[USAGE_KINDS], adjusted[USAGE_KINDS];
    for (int kind = 0; kind < USAGE_KINDS; kind++) {
        double logs[MOST_ROUNDS];
        for (int round = 0; round < count; round++) {
            logs[round] = log(rounds[round][AFTER][kind] / rounds[round][BEFORE][kind]);
            for (int side = 0; side < SIDES; side++)
                point->values[kind][side] += rounds[round][side][kind] / count;
        }
        point->ratios[kind] = ratio_from_log(estimate_mean(logs, (size_t)count), CONFIDENCE);
        p[kind] = 2 * point->ratios[kind].p; /* for the two sides of the crossover */
    }
    holm_adjust(p, adjusted, USAGE_KINDS);
    for (int kind = 0; kind < USAGE_KINDS; kind++)
        point->clear[kind] = adjusted[kind] < SIGNIFICANCE;
}

bool compare_under_load(Explanation *explanation, Experiment *experiment, const Cell *cell,
                        const Strings *pair, const Comparison *verdict, GError **error)
{
    int asked = experiment_plan(experiment)->settings.rounds,
        wanted = asked == AUTOMATIC ? DEFAULT_ROUNDS : MIN(asked, MOST_ROUNDS), count = 0;
    bool served = cell->workload->server;
    Instrument watcher = {
        .data = &(Watching){0}, .begin = begin_watching, .end = end_watching, .collect = add_usage};
    const Series *series = observe(experiment, cell, pair, served ? &watcher : &(Instrument){0},
                                   (Observing){"watching", wanted, wanted, 0, USUAL_TRIES}, error);
    if (!series)
        return false;
    RoundUsage rounds[MOST_ROUNDS];
    for (guint i = 0; i < series->rounds->len && count < wanted; i++) {
        if (!round_is_valid(series, ROUND(series, i)))
            continue;
        for (int side = 0; side < SIDES; side++)
            for (int kind = 0; kind < USAGE_KINDS; kind++)
                rounds[count][side][kind] =
                    usage_of(series_sample(series, ROUND(series, i), side), served, kind);
        count++;
    }
    LoadPoint *point = arena_make(explanation->arena, LoadPoint);
    point->verdict = verdict;
    conclude(point, rounds, count);
    list_add(explanation->load_points, point);
    return true;
}
