#include "explain/steps.h"

enum { DEFAULT_ROUNDS = 8, MOST_ROUNDS = 100 };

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

bool compare_usage(LoadPoint *point, const Selection *selection, GError **error)
{
    int asked = experiment_plan(selection->experiment)->settings.rounds,
        wanted = asked == AUTOMATIC ? DEFAULT_ROUNDS : MIN(asked, MOST_ROUNDS), count = 0;
    Instrument watcher = usage_instrument(&(UsageWatch){0});
    watcher.changes_layouts = true;
    const Series *series = observe(selection, &watcher,
                                   (Observing){"watching", wanted, wanted, 0, USUAL_TRIES}, error);
    if (!series)
        return false;
    RoundUsage rounds[MOST_ROUNDS];
    for (guint i = 0; i < series->rounds->len && count < wanted; i++) {
        if (!round_is_valid(series, ROUND(series, i)))
            continue;
        for (int side = 0; side < SIDES; side++) {
            Usage usage = usage_of(selection, series, ROUND(series, i), side);
            for (int kind = 0; kind < USAGE_KINDS; kind++)
                rounds[count][side][kind] = usage.of[kind] / usage.work;
        }
        count++;
    }
    conclude(point, rounds, count);
    return true;
}
