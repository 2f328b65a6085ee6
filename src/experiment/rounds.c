#include "experiment/rounds.h"

#include "experiment/warmup.h"
#include "process/interrupt.h"
#include "stats/order.h"

#include <math.h>

bool seat_is_retired(const Seat *seat)
{
    return seat->bad_streak >= HOPELESS_STREAK;
}

static void record(Experiment *experiment, Contest *contest, int position, Design design,
                   Sample *sample)
{
    Seat *seat = AT(contest->seats, position);
    sample->variant = position;
    contest_check_output(contest, seat, sample);
    /* Slicing may be to blame, and a plain round will tell. */
    if (design == DESIGN_LOCKSTEP && sample->status == RUN_WRONG_OUTPUT)
        sample->status = RUN_INVALID;
    seat->bad_streak = streak_after(seat->bad_streak, sample->status);
    store_add_sample(experiment->store, contest->series, sample);
}

static bool run_in_turn(Experiment *experiment, Contest *contest, const int *order, int count,
                        GError **error)
{
    for (int i = 0; i < count; i++) {
        const Seat *seat = AT(contest->seats, order[i]);
        g_auto(Sample) sample = {0};
        if (!runner_run(seat->runner, experiment->launcher, NULL, &sample, error))
            return false;
        record(experiment, contest, order[i], DESIGN_INTERLEAVED, &sample);
    }
    return true;
}

static bool run_sliced(Experiment *experiment, Contest *contest, const int *order, int count,
                       GError **error)
{
    const double longest_stretch = 2, learning_rate = 0.3;
    double shortest = INFINITY;
    EACH (const Seat, seat, contest->seats)
        shortest = fmin(shortest, seat->expected);
    g_autofree SlicedRun *runs = g_new0(SlicedRun, count + 1);
    for (int i = 0; i < count; i++) {
        const Seat *seat = AT(contest->seats, order[i]);
        runs[i] = (SlicedRun){.runner = seat->runner,
                              .expected = seat->expected,
                              .slice = contest->series->slice *
                                       fmin(seat->expected / shortest, longest_stretch)};
    }
    if (count && !runners_run_in_lockstep(runs, count, experiment->launcher, error))
        return false;
    for (int i = 0; i < count; i++) {
        Seat *seat = AT(contest->seats, order[i]);
        record(experiment, contest, order[i], DESIGN_LOCKSTEP, &runs[i].sample);
        if (sample_get(&runs[i].sample, METRIC_OWN) > 0)
            seat->expected +=
                learning_rate * (sample_get(&runs[i].sample, METRIC_OWN) - seat->expected);
    }
    return true;
}

static int choose_order(const Contest *contest, Role role, int *order)
{
    const Series *series = contest->series;
    int seats = (int)contest->seats->len, count = 0;
    /* The rounds that count are balanced among themselves. */
    int number = role == ROLE_MEASURE ? series->counted : (int)series->rounds->len;
    balanced_order(series->seed, contest->label, number, order, seats);
    for (int i = 0; i < seats; i++)
        if (!seat_is_retired(AT(contest->seats, order[i])))
            order[count++] = order[i];
    return count;
}

static void end_round(Experiment *experiment, Contest *contest, Role role, Design design,
                      guint samples)
{
    double now = seconds_now();
    store_end_round(experiment->store, contest->series,
                    (Round){.role = role,
                            .design = design,
                            .layout = experiment->layout,
                            .seconds = now - experiment->charged_until,
                            .samples = samples});
    experiment->charged_until = now;
}

bool round_run(Experiment *experiment, Contest *contest, Role role, Design design, GError **error)
{
    g_autofree int *order = g_new(int, contest->seats->len);
    for (;;) {
        int resumes = interrupt_resume_count(), count = choose_order(contest, role, order);
        if (!(design == DESIGN_LOCKSTEP ? run_sliced : run_in_turn)(experiment, contest, order,
                                                                    count, error))
            return false;
        if (resumes == interrupt_resume_count()) {
            end_round(experiment, contest, role, design, (guint)count);
            return store_check(experiment->store, error);
        }
        store_abandon_round(contest->series);
        experiment->charged_until = seconds_now();
    }
}
