#include "schedule/visits.h"

#include "analysis/collect.h"
#include "analysis/paired.h"

#include <math.h>

#define SLOW_RELINK_SECONDS 2.0
/* Rounds are to have this many times as long as putting data back takes. */
#define RUNNING_FOR_A_RESET 3.0

enum {
    EARLY_VISITS = 4, /* so many with two rounds each show the noise within a visit */
    FAIR_VISITS = 15, /* fewer leave the size of the luck itself in doubt */
    MOST_ROUNDS = 8,
    MOST_FIXED_ROUNDS = 3,
    FEWEST_VISITS = 5, /* however much each costs */
};

/* Summed over the cells that are open. */
typedef struct {
    double chores, running; /* seconds for a visit, and for a round */
    double resets;          /* the part of the first that puts data back */
    double noise, luck;     /* variances of a log ratio: within a visit, and between visits */
    double visits, rounds;  /* the fewest so far; and those with the rounds still to come */
    double further;         /* the fewest rounds so far that were not the first of their visit */
} Experience;

static void add_spread(Experience *experience, const Series *series)
{
    g_autoptr(Dataset) dataset = dataset_from_series(series);
    int visits = 0;
    EACH (const CellData, data, dataset->cells) {
        for (guint i = 1; i < data->columns->len; i++) {
            Pair pair = {data, AT(data->columns, 0), AT(data->columns, i)};
            Spread spread = pair_unit_spread(pair);
            visits = MAX(visits, pair_estimate(pair, ROUND_MEASURE).units);
            experience->noise += spread.repeats ? pow(spread.within_sd, 2) : 0;
            experience->luck += spread.repeats ? pow(spread.between_sd, 2) : 0;
        }
    }
    experience->visits = fmin(experience->visits, visits);
    experience->further = fmin(experience->further, series->counted - visits);
    double chores = 0, resets = 0;
    for (guint i = 0; i < series->rounds->len; i++) {
        for (Chore chore = 0; chore < CHORE_COUNT; chore++)
            chores += ROUND(series, i)->chore_seconds[chore];
        resets += ROUND(series, i)->chore_seconds[CHORE_RESET];
    }
    /* Data is put back after a visit, and is charged to the next. */
    experience->resets += resets / MAX(1, visits - 1);
    experience->chores += chores / MAX(1, visits);
    experience->running += (series->seconds - chores) / MAX(1, series->rounds->len);
}

/* Sliced rounds have little noise. So where time is short and a start costs less than two of them,
 * second rounds would only take away starts that the interval needs. */
static int early_rounds(Experience experience, bool slices_servers)
{
    bool is_cheap = experience.chores < 2 * experience.running;
    return slices_servers && is_cheap && experience.rounds < 2 * FAIR_VISITS ? 1 : 2;
}

/* The variance that a budget buys is least at sqrt(cost of a visit / cost of a round) times the
 * ratio of noise to luck. */
static int best_rounds(const Schedule *schedule, const CellStateList *states, bool slices_servers)
{
    const Policy *policy = &schedule->policy;
    Experience experience = {.visits = INFINITY, .rounds = INFINITY, .further = INFINITY};
    EACH (const CellState, cell, states) {
        if (cell->done)
            continue;
        add_spread(&experience, cell->series);
        experience.rounds =
            fmin(experience.rounds,
                 cell->series->counted + policy->rounds_left(policy->data, states, cell));
    }
    double best = sqrt(experience.chores / experience.running * experience.noise / experience.luck);
    /* Where nothing varies, there is no telling. */
    double usual = fmin(experience.visits, experience.further) < EARLY_VISITS
                       ? early_rounds(experience, slices_servers)
                   : isnan(best)
                       ? 1
                       : fmin(round(best), fmin(experience.rounds / FAIR_VISITS, MOST_ROUNDS));
    double for_resets = experience.resets > 0
                            ? fmin(RUNNING_FOR_A_RESET * experience.resets / experience.running,
                                   experience.rounds / FEWEST_VISITS)
                            : 0;
    return (int)fmax(1, fmax(usual, for_resets));
}

int visit_rounds(const Schedule *schedule, const CellStateList *states, int layout)
{
    const Backend *backend = &schedule->backend;
    double relinking = layout ? backend->relink_seconds(backend->data) : 0, measuring = 0;
    bool servers = false, sliced = true;
    EACH (const ScheduledCell, cell, schedule->cells) {
        servers |= !cell->state.done && cell->keeps_servers;
        sliced &= cell->state.done || cell->state.series->design == DESIGN_LOCKSTEP;
        for (guint i = 0; !cell->state.done && i < cell->state.series->variants->len; i++)
            measuring += cell->looks[i].seconds;
    }
    int rounds = schedule->policy.rounds;
    bool learns = rounds == AUTOMATIC && schedule->policy.rounds_left;
    if (!servers &&
        (relinking < measuring || (relinking < SLOW_RELINK_SECONDS && !(learns && sliced))))
        return 1;
    if (rounds == AUTOMATIC)
        return learns ? best_rounds(schedule, states, servers && sliced) : 2;
    return rounds >= 18 ? MOST_FIXED_ROUNDS : rounds >= 6 ? 2 : 1;
}

bool visit_restarts(int layout)
{
    return layout && layout % (layout <= EARLY_VISITS ? 2 : 8) == 0;
}
