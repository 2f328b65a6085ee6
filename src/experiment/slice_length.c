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
static bool measure_slowdown(Experiment *experiment, const Contest *contest, double slice, int turn,
                             double *slowdown, GError **error)
{
    const Seat *seat = AT(contest->seats, turn % contest->seats->len);
    SlicedRun runs[COPIES];
    for (int i = 0; i < COPIES; i++)
        runs[i] = (SlicedRun){.runner = seat->runner,
                              .expected = seat->expected,
                              .slice = i == turn % COPIES ? contest->series->slice : slice};
    if (!runners_run_in_lockstep(runs, COPIES, experiment->launcher, error))
        return false;
    *slowdown = 0;
    for (int i = 0; i < COPIES; i++)
        *slowdown += log(sample_get(&runs[i].sample, METRIC_OWN)) * (i == turn % COPIES ? -1 : 0.5);
    return true;
}

bool slice_length_choose(Experiment *experiment, Contest *contest, GError **error)
{
    static const double slices[] = {0.003, 0.01};
    double shortest = INFINITY, longest = 0;
    EACH (const Seat, seat, contest->seats) {
        if (!seat_writes_nothing(seat))
            return true;
        shortest = fmin(shortest, seat->expected);
        longest = fmax(longest, seat->expected);
    }
    double tolerated = longest < CLOSE_RATIO * shortest ? TOLERATED_WHEN_CLOSE : TOLERATED_SLOWDOWN;
    for (size_t i = 0; i < G_N_ELEMENTS(slices); i++) {
        double slowdowns[PROBES];
        for (int turn = 0; turn < PROBES; turn++)
            if (!measure_slowdown(experiment, contest, slices[i], turn, &slowdowns[turn], error))
                return false;
        if (isnan(estimate_mean(slowdowns, PROBES).value))
            break;
        Estimate slowdown = estimate_trimmed(slowdowns, PROBES);
        if (slowdown.value + slowdown.error < tolerated) {
            store_set_design(experiment->store, contest->series, DESIGN_LOCKSTEP,
                             contest->series->design_reason, slices[i]);
            break;
        }
    }
    return true;
}
