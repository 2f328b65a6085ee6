#include "explain/usage.h"

#include <math.h>

const MetricInfo usage_info[USAGE_KINDS] = {{.name = "user_cpu", .unit = "s"},
                                            {.name = "system_cpu", .unit = "s"},
                                            {.name = "context_switches", .unit = ""},
                                            {.name = "run_queue_delay", .unit = "s"}};

static const MetricId of_all[USAGE_KINDS] = {METRIC_STUDIED_USER_TIME, METRIC_STUDIED_SYSTEM_TIME,
                                             METRIC_STUDIED_CONTEXT_SWITCHES,
                                             METRIC_STUDIED_QUEUE_TIME},
                      of_run[USAGE_KINDS] = {METRIC_USER_TIME, METRIC_SYSTEM_TIME,
                                             METRIC_CONTEXT_SWITCHES, METRIC_QUEUE_TIME};

bool usage_begin(void *watch, const Observed *run, GError **error)
{
    *(UsageWatch *)watch = (UsageWatch){
        .observed = *run, .watch = run->server.count ? tree_watch_start(&run->server) : NULL};
    return true;
}

bool usage_end(void *watch, GError **error)
{
    UsageWatch *own = watch;
    if (own->watch)
        own->usage = tree_watch_stop(g_steal_pointer(&own->watch));
    return true;
}

/* A run too short for its queue to be read has 0 there. */
bool usage_collect(void *watch, const Observation *run, Sample *sample, GError **error)
{
    const Observed *observed = &((const UsageWatch *)watch)->observed;
    TreeUsage usage = ((const UsageWatch *)watch)->usage;
    const double of_server[USAGE_KINDS] = {usage.user, usage.system, usage.switches, usage.queued};
    for (int kind = 0; kind < USAGE_KINDS; kind++) {
        double total = of_server[kind] + (observed->client ? sample_get(sample, of_run[kind]) : 0);
        if (observed->server.count || kind != USAGE_QUEUE || total > 0)
            sample_add(sample, NULL, of_all[kind], total);
    }
    return true;
}

Instrument usage_instrument(UsageWatch *watch)
{
    return (Instrument){.observer = {watch, usage_begin, usage_end},
                        .collect = usage_collect,
                        .least_seconds = LEAST_RUN_SECONDS};
}

Usage usage_of(const Selection *selection, const Series *series, const Round *round, int side)
{
    const Sample *sample = series_sample(series, round, selection_position(selection, side));
    Usage usage = {.wall = sample_get(sample, METRIC_WALL_TIME),
                   .work = selection_work(selection, series, sample)};
    for (int kind = 0; kind < USAGE_KINDS; kind++)
        usage.of[kind] = sample_get(sample, of_all[kind]);
    return usage;
}

Usage usage_mean(const Selection *selection, const Series *series, int side)
{
    Usage mean = {0};
    int count = rounds_valid(series);
    for (guint i = 0; i < series->rounds->len; i++) {
        if (!round_is_valid(series, ROUND(series, i)))
            continue;
        Usage usage = usage_of(selection, series, ROUND(series, i), side);
        mean.wall += usage.wall / count;
        mean.work += usage.work / count;
        for (int kind = 0; kind < USAGE_KINDS; kind++)
            mean.of[kind] += usage.of[kind] / count;
    }
    return mean;
}

double usage_standstill(const Usage *usage)
{
    return fmax(0, usage->wall - usage->of[USAGE_USER] - usage->of[USAGE_SYSTEM] -
                       fmax(0, usage->of[USAGE_QUEUE]));
}
