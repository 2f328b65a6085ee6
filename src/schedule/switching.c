#include "schedule/switching.h"

#include "model/dataset.h"
#include "stats/estimate.h"

#include <math.h>

#define LONG_STRETCH 4.0
#define SHORTEST_SECONDS 0.025
#define LONGEST_SECONDS 0.1
/* A slowdown distorts a difference in proportion, so variants that are close can bear more. */
#define TOLERATED_SLOWDOWN 0.015
#define TOLERATED_WHEN_CLOSE 0.04
#define CLOSE_LOG_RATIO 0.08
#define NOTABLE_GAIN 0.08
#define NOTABLY_BUSIER 1.25
#define NOTABLY_IDLE 0.1

double switching_stretch(int number, int position)
{
    return (number + position) % 2 ? LONG_STRETCH : 1;
}

static bool ends_pair_of_probes(const Series *series, guint round)
{
    return round && ROUND(series, round - 1)->kind == ROUND_PROBE &&
           ROUND(series, round)->kind == ROUND_PROBE;
}

/* The log of the cost of the variant at `position`, over that of the one before it. */
static double step_in(const Series *series, const Round *round, int position)
{
    const Sample *before = series_sample(series, round, position - 1),
                 *sample = series_sample(series, round, position);
    double step = before && sample
                      ? log(sample_get(sample, METRIC_OWN) / sample_get(before, METRIC_OWN))
                      : (double)NAN;
    return series->higher_is_better ? -step : step;
}

typedef struct {
    double cpu, wall;
} Usage;

static void usage_add(Usage *usage, const Sample *sample)
{
    if (!sample)
        return;
    usage->cpu += sample_get(sample, METRIC_CPU_TIME) +
                  fmax(0, sample_get(sample, METRIC_SERVER_CPU_TIME)) +
                  sample_sum_of_services(sample, METRIC_CPU_TIME);
    usage->wall += sample_get(sample, METRIC_WALL_TIME);
}

static double busy_cpus_in_probes(const Series *series, int position)
{
    Usage usage = {0};
    for (guint i = 0; i < series->rounds->len; i++)
        if (ROUND(series, i)->kind == ROUND_PROBE)
            usage_add(&usage, series_sample(series, ROUND(series, i), position));
    return usage.cpu / usage.wall;
}

static double busy_cpus_in_round(const Series *series, const Round *round)
{
    Usage usage = {0};
    for (int position = 0; position < (int)series->variants->len; position++)
        usage_add(&usage, series_sample(series, round, position));
    return usage.cpu / usage.wall;
}

/* Then one variant alone pays for waking the CPUs that another left idle. That cost does not cancel
 * at all, and two probes are too few to show that it is small. */
static bool busy_cpus_differ(const Series *series)
{
    double least = NAN, most = NAN;
    for (int position = 0; position < (int)series->variants->len; position++) {
        double busy = busy_cpus_in_probes(series, position);
        least = fmin(least, busy);
        most = fmax(most, busy);
    }
    return most > NOTABLY_BUSIER * least;
}

/* The largest share of its busy CPUs that any round has lost in `probe`. What other programs took
 * does not count, so at least half of the loss must have been seen to go idle. */
static double share_gone_idle(const Series *series, const Round *probe)
{
    double largest = 0, left = busy_cpus_in_round(series, probe);
    for (guint i = 0; i < series->rounds->len; i++) {
        double busy = busy_cpus_in_round(series, ROUND(series, i)),
               idled = probe->idle_cpus - ROUND(series, i)->idle_cpus;
        if (busy > left)
            largest = fmax(largest, fmin(busy - left, 2 * idled) / busy);
    }
    return largest;
}

/* Frequent stops can lead the kernel to crowd threads onto one CPU while another idles, and the
 * variants may then compare quite differently. This hits all variants at once, so the ratios of the
 * probes do not show it. It also outlasts the slices, so later plain rounds do not either. It takes
 * a while to set in, so only the second probe of each pair is looked at. `extreme` is fmax to ask
 * about any pair, and fmin about all. */
static bool probes_idle_cpus(const Series *series, double (*extreme)(double, double))
{
    double share = NAN;
    for (guint i = 0; i < series->rounds->len; i++)
        if (ends_pair_of_probes(series, i))
            share = extreme(share, share_gone_idle(series, ROUND(series, i)));
    return share > NOTABLY_IDLE;
}

/* In a pair of probes, the variants' own difference and the luck of their starts stay, and the
 * effect of the slices changes sign. */
Switching switching_estimate(const Series *series)
{
    g_autoptr(GArray) slowdowns = g_array_new(false, false, sizeof(double));
    double widest = 0;
    for (guint i = 1; i < series->rounds->len; i++) {
        if (!ends_pair_of_probes(series, i))
            continue;
        double difference = 0;
        for (int position = 1; position < (int)series->variants->len; position++) {
            double first = step_in(series, ROUND(series, i - 1), position),
                   second = step_in(series, ROUND(series, i), position),
                   slowdown =
                       (switching_stretch(0, position) > 1 ? second - first : first - second) / 2;
            if (!isfinite(slowdown))
                continue;
            g_array_append_val(slowdowns, slowdown);
            difference += (first + second) / 2;
            widest = fmax(widest, fabs(difference));
        }
    }
    double slowdown = summarize(DOUBLES(slowdowns), slowdowns->len).mean,
           cost = slowdown * SWITCHING_SLICE_SECONDS / (1 - 1 / LONG_STRETCH),
           needed = cost / (widest < CLOSE_LOG_RATIO ? TOLERATED_WHEN_CLOSE : TOLERATED_SLOWDOWN);
    if (busy_cpus_differ(series) || probes_idle_cpus(series, fmax))
        needed = LONGEST_SECONDS;
    return (Switching){fmin(fmax(round(needed * 200) / 200, SHORTEST_SECONDS), LONGEST_SECONDS),
                       slowdown < -NOTABLE_GAIN, probes_idle_cpus(series, fmin)};
}
