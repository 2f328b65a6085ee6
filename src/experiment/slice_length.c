#include "experiment/slice_length.h"

#include "experiment/slicing_safety.h"
#include "stats/estimate.h"

#include <math.h>

/* A slowdown shrinks a difference in proportion, so variants that are close can bear more. */
#define TOLERATED_SLOWDOWN 0.01
#define TOLERATED_WHEN_CLOSE 0.03
#define CLOSE_RATIO 1.05

enum { PROBES = 6, COPIES = 3 };

/* One copy of the program in long slices beside two in short ones, so that all meet the same
 * noise. A run that fails gives NaN. */
static bool measure_slowdown(const CellVariant *entry, Launcher *launcher, Slicing usual,
                             double slice, int turn, double *slowdown, GError **error)
{
    Run runs[COPIES];
    for (int i = 0; i < COPIES; i++)
        runs[i] = (Run){.deployment = entry->first->deployment,
                        .expected = entry->expected,
                        .stretch = i == turn % COPIES ? 1 : slice / usual.seconds};
    bool ran = run_sliced(usual, NULL, runs, COPIES, launcher, error);
    *slowdown = 0;
    for (int i = 0; i < COPIES; i++) {
        g_auto(Sample) sample = runs[i].sample;
        *slowdown += log(sample_get(&sample, METRIC_OWN)) * (i == turn % COPIES ? -1 : 0.5);
    }
    return ran;
}

bool slice_length_choose(const CellVariantList *variants, Launcher *launcher, Slicing *slicing,
                         GError **error)
{
    static const double slices[] = {0.003, 0.01};
    double shortest = INFINITY, longest = 0;
    EACH (const CellVariant, entry, variants) {
        if (!writes_nothing(entry->first) || entry->expected < slicing->seconds)
            return true;
        shortest = fmin(shortest, entry->expected);
        longest = fmax(longest, entry->expected);
    }
    double tolerated = longest < CLOSE_RATIO * shortest ? TOLERATED_WHEN_CLOSE : TOLERATED_SLOWDOWN;
    for (size_t i = 0; i < G_N_ELEMENTS(slices); i++) {
        double slowdowns[PROBES];
        for (int turn = 0; turn < PROBES; turn++)
            if (!measure_slowdown(AT(variants, turn % variants->len), launcher, *slicing, slices[i],
                                  turn, &slowdowns[turn], error))
                return false;
        if (isnan(estimate_mean(slowdowns, PROBES).value))
            break;
        Estimate slowdown = estimate_trimmed(slowdowns, PROBES);
        if (slowdown.value + slowdown.error < tolerated) {
            slicing->seconds = slices[i];
            break;
        }
    }
    return true;
}
