#include "explain/steps.h"

#include "base/progress.h"
#include "process/tree_usage.h"
#include "stats/order.h"

#include <math.h>

enum { DEFAULT_ROUNDS = 8, MOST_ROUNDS = 100 };

const MetricInfo usage_info[USAGE_KINDS] = {{"user_cpu", "s", true},
                                            {"system_cpu", "s", true},
                                            {"context_switches", "", true},
                                            {"run_queue_delay", "s", true}};

typedef struct {
    const Setup *setup;
    TreeWatch *watch;
    TreeUsage usage;
} Watching;

static bool begin_watching(void *data, GError **error)
{
    Watching *watching = data;
    watching->watch = tree_watch_start(server_ancestor(watching->setup->server));
    return true;
}

static bool end_watching(void *data, GError **error)
{
    Watching *watching = data;
    watching->usage = tree_watch_stop(watching->watch);
    return true;
}

/* Of the server where there is one. */
static bool measure_usage(Experiment *experiment, const Seat *seat, double *values, GError **error)
{
    Runner *runner = seat->runner;
    Watching watching = {.setup = runner->setup};
    Observer observer = {begin_watching, end_watching, &watching};
    if (!runner_warm_server(runner, experiment->launcher, error))
        return false;
    bool served = runner->setup->workload->server;
    runner->observer = served ? &observer : NULL;
    g_auto(Sample) sample = {0};
    bool ran = seat_run_valid(experiment, seat, runner, &sample, error);
    runner->observer = NULL;
    if (!ran)
        return false;
    TreeUsage usage = served ? watching.usage
                             : (TreeUsage){sample_get(&sample, METRIC_USER_TIME),
                                           sample_get(&sample, METRIC_SYSTEM_TIME),
                                           sample_get(&sample, METRIC_CONTEXT_SWITCHES),
                                           sample_get(&sample, METRIC_QUEUE_TIME) > 0
                                               ? sample_get(&sample, METRIC_QUEUE_TIME)
                                               : (double)NAN};
    const double totals[USAGE_KINDS] = {usage.user, usage.system, usage.switches, usage.queued};
    for (int kind = 0; kind < USAGE_KINDS; kind++)
        values[kind] = totals[kind] / sample_work(&sample, runner);
    return true;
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

bool compare_under_load(Explanation *explanation, Experiment *experiment, const Contest *contest,
                        Entrant *const *entrants, const Comparison *verdict, GError **error)
{
    int asked = experiment->plan->settings.rounds,
        count = asked == AUTOMATIC ? DEFAULT_ROUNDS : MIN(asked, MOST_ROUNDS), order[SIDES];
    RoundUsage rounds[MOST_ROUNDS];
    for (int round = 0; round < count; round++) {
        progress(PROGRESS_STATUS, "watching %s: round %d", contest->label, round + 1);
        balanced_order(experiment->seed, contest->label, round, order, SIDES);
        for (int i = 0; i < SIDES; i++)
            if (!measure_usage(experiment, contest_seat(contest, entrants[order[i]]),
                               rounds[round][order[i]], error))
                return false;
    }
    LoadPoint *point = arena_make(explanation->arena, LoadPoint);
    point->verdict = verdict;
    conclude(point, rounds, count);
    list_add(explanation->load_points, point);
    return true;
}
