#include "schedule/schedule.h"

#include "schedule/design.h"

#define SLOW_RELINK_SECONDS 2.0

enum { ROUNDS_PER_CHECK = 5, EARLY_REPEATS = 10, MOST_ROUNDS_PER_LAYOUT = 3 };

typedef struct {
    const Schedule *schedule;
    const ScheduledCellList *cells;
    CellStateList *states; /* the policy's view of them */
    int layout;            /* 0 until the first relink */
} Loop;

ScheduledCell *scheduled_cell_new(Arena *arena, Series *series)
{
    guint count = series->variants->len;
    ScheduledCell *cell = arena_make(arena, ScheduledCell);
    *cell = (ScheduledCell){
        .state = {.series = series,
                  .label = arena_take_text(arena, params_label(series->workload, series->params)),
                  .out = arena_keep(arena, g_new0(bool, count), g_free)},
        .setup = cell,
        .bad_streaks = arena_keep(arena, g_new0(int, count), g_free)};
    return cell;
}

static void review(const Loop *loop, ScheduledCell *cell)
{
    const Policy *policy = &loop->schedule->policy;
    if (!cell->state.done)
        policy->review(policy->data, loop->states, &cell->state);
}

static bool is_repeat_due(const Schedule *schedule, const Series *series)
{
    int counted = series->counted;
    return counted && series->relinked->len > 1 && schedule->layouts == AUTOMATIC &&
           counted % (counted <= 3 * EARLY_REPEATS ? 3 : 10) == 0;
}

/* Only a cell that will go on for long repays the trial. */
static bool try_slices_if_due(const Loop *loop, const ScheduledCell *cell, GError **error)
{
    const Schedule *schedule = loop->schedule;
    const Policy *policy = &schedule->policy;
    Series *series = cell->state.series;
    if (cell->state.done || series->design != DESIGN_LOCKSTEP || series->counted != FAIR_ROUNDS ||
        !policy->rounds_left ||
        policy->rounds_left(policy->data, loop->states, &cell->state) * series->variants->len / 2 <
            3 * SLICE_TRIAL_ROUNDS)
        return true;
    double slice = design_slice(schedule, series), before = slice;
    if (!schedule->backend.try_slices(schedule->backend.data, cell, &slice, error))
        return false;
    if (slice < before)
        store_set_design(schedule->store, series, DESIGN_LOCKSTEP, series->design_reason, slice);
    return true;
}

/* One round that counts, and those that go with it. */
static bool advance(const Loop *loop, ScheduledCell *cell, bool may_repeat, GError **error)
{
    const Schedule *schedule = loop->schedule;
    const Policy *policy = &schedule->policy;
    const Series *series = cell->state.series;
    policy->announce(policy->data, loop->states, &cell->state);
    if (!design_run(schedule, cell, ROLE_MEASURE, loop->layout, error))
        return false;
    if (!policy->screens && may_repeat && is_repeat_due(schedule, series) &&
        !design_run(schedule, cell, ROLE_REPEAT, loop->layout, error))
        return false;
    if (!policy->screens && series->design == DESIGN_LOCKSTEP &&
        series->counted % (ROUNDS_PER_CHECK - 1) == 0 &&
        !design_run(schedule, cell, ROLE_CHECK, loop->layout, error))
        return false;
    review(loop, cell);
    return try_slices_if_due(loop, cell, error);
}

/* Servers and slow links cost too much to change for every round. */
static int rounds_per_layout(const Loop *loop)
{
    const Backend *backend = &loop->schedule->backend;
    double relinking = loop->layout ? backend->relink_seconds(backend->data) : 0, measuring = 0;
    bool servers = false;
    EACH (const ScheduledCell, cell, loop->cells) {
        servers |= !cell->state.done && cell->keeps_servers;
        for (guint i = 0; !cell->state.done && i < cell->state.series->variants->len; i++)
            measuring += cell->looks[i].seconds;
    }
    if (!servers && (relinking < SLOW_RELINK_SECONDS || relinking < measuring))
        return 1;
    int rounds = loop->schedule->policy.rounds;
    if (rounds == AUTOMATIC)
        return loop->cells->len > 2 ? 2 : MOST_ROUNDS_PER_LAYOUT;
    return rounds >= 18 ? MOST_ROUNDS_PER_LAYOUT : rounds >= 6 ? 2 : 1;
}

/* A resumed series goes on from the layout where it stopped. */
static bool change_layout(Loop *loop, GError **error)
{
    const Schedule *schedule = loop->schedule;
    int last = loop->layout, cycle = schedule->layouts;
    bool relinked = false;
    EACH (const ScheduledCell, cell, loop->cells) {
        const Series *series = cell->state.series;
        relinked |= series->relinked->len > 0;
        if (!loop->layout && !cell->state.done && series->rounds->len)
            last = MAX(last, ROUND(series, series->rounds->len - 1)->layout);
    }
    if (!relinked)
        return true;
    loop->layout = cycle == AUTOMATIC ? last + 1 : last % cycle + 1;
    return schedule->backend.change_layout(schedule->backend.data, loop->layout, error);
}

/* How many cells are open; only those with `setup`, unless that is NULL. */
static guint count_open(const Loop *loop, const void *setup)
{
    guint open = 0;
    EACH (const ScheduledCell, cell, loop->cells)
        open += !cell->state.done && (!setup || cell->setup == setup);
    return open;
}

/* The cells that share the setup of `first` go together, so that only their servers need be up. */
static bool visit_setup(const Loop *loop, const ScheduledCell *first, int rounds, GError **error)
{
    const Backend *backend = &loop->schedule->backend;
    if (first->keeps_servers && !backend->start_servers(backend->data, first, error))
        return false;
    for (int round = 0; round < rounds; round++)
        EACH (ScheduledCell, cell, loop->cells)
            if (!cell->state.done && cell->setup == first->setup &&
                !advance(loop, cell, rounds == 1 && !cell->has_server, error))
                return false;
    if (!first->keeps_servers)
        return true;
    guint open = count_open(loop, first->setup);
    bool may_stay_up = !loop->layout && open && open == count_open(loop, NULL);
    return may_stay_up || backend->stop_servers(backend->data, first, error);
}

static bool visit_layout(Loop *loop, GError **error)
{
    if (!change_layout(loop, error))
        return false;
    int rounds = rounds_per_layout(loop);
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    EACH (const ScheduledCell, cell, loop->cells)
        if (!cell->state.done && table_put(visited, cell->setup, NULL) &&
            !visit_setup(loop, cell, rounds, error))
            return false;
    return true;
}

bool schedule_run(const Schedule *schedule, GError **error)
{
    g_autoptr(CellStateList) states = list_new();
    Loop loop = {schedule, schedule->cells, states, 0};
    EACH (ScheduledCell, cell, schedule->cells) {
        list_add(states, &cell->state);
        if (!design_choose(schedule, cell, error))
            return false;
    }
    EACH (ScheduledCell, cell, schedule->cells)
        review(&loop, cell);
    while (count_open(&loop, NULL))
        if (!visit_layout(&loop, error))
            return false;
    return true;
}
