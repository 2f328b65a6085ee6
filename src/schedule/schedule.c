#include "schedule/schedule.h"

#include "base/progress.h"
#include "schedule/design.h"
#include "schedule/long_start.h"
#include "schedule/visits.h"

enum { EARLY_CHECKS = 2, EARLY_REPEATS = 10 };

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

/* Whether something that comes after about every tenth round is due. The gaps are uneven. If they
 * were not, a program that is slow in every twelfth run could be so only in rounds that do not
 * count. `gap` is far from any simple fraction. */
static bool falls_due(int counted, double gap)
{
    return (int)(counted / gap) > (int)((counted - 1) / gap);
}

/* The benchmarks of a suite all show the luck of one repeat, so it needs fewer. */
static bool is_repeat_due(const Schedule *schedule, const ScheduledCell *cell)
{
    const Series *series = cell->state.series;
    int counted = series->counted;
    return counted && series->relinked->len > 1 && schedule->layouts == AUTOMATIC &&
           (counted <= 3 * EARLY_REPEATS && !cell->is_suite ? counted % 3 == 0
                                                            : falls_due(counted, 9.618));
}

static bool is_check_due(const ScheduledCell *cell)
{
    int counted = cell->state.series->counted;
    return cell->wants_checks ||
           (counted <= EARLY_CHECKS * 4 ? counted % 4 == 0 : falls_due(counted, 10.414));
}

/* Only a cell that will go on for long repays the trial. A suite's mean would hide what short
 * slices do to one of its benchmarks. */
static bool try_slices_if_due(const Loop *loop, const ScheduledCell *cell, GError **error)
{
    const Schedule *schedule = loop->schedule;
    const Policy *policy = &schedule->policy;
    Series *series = cell->state.series;
    if (cell->state.done || cell->is_suite || series->design != DESIGN_LOCKSTEP ||
        series->counted != FAIR_ROUNDS || !design_slicing(schedule, cell).on_one_cpu ||
        !policy->rounds_left ||
        policy->rounds_left(policy->data, loop->states, &cell->state) * series->variants->len / 2 <
            3 * SLICE_TRIAL_ROUNDS)
        return true;
    Slicing slicing = design_slicing(schedule, cell);
    double before = slicing.seconds;
    if (!schedule->backend.try_slices(schedule->backend.data, cell, &slicing, error))
        return false;
    if (slicing.seconds < before)
        store_set_design(schedule->store, series, DESIGN_LOCKSTEP, series->design_reason,
                         slicing.seconds);
    return true;
}

/* One round that counts, and those that go with it. */
static bool advance(const Loop *loop, ScheduledCell *cell, bool may_repeat, GError **error)
{
    const Schedule *schedule = loop->schedule;
    const Policy *policy = &schedule->policy;
    const Series *series = cell->state.series;
    policy->announce(policy->data, loop->states, &cell->state);
    if (!design_run(schedule, cell, ROUND_MEASURE, loop->layout, error))
        return false;
    if (!policy->screens && may_repeat && is_repeat_due(schedule, cell) &&
        !design_run(schedule, cell, ROUND_REPEAT, loop->layout, error))
        return false;
    if (!policy->screens && series->design == DESIGN_LOCKSTEP && is_check_due(cell) &&
        !design_run(schedule, cell, ROUND_CHECK, loop->layout, error))
        return false;
    review(loop, cell);
    return try_slices_if_due(loop, cell, error);
}

static int last_layout(const Series *series)
{
    for (guint i = series->rounds->len; i-- > 0;)
        if (ROUND(series, i)->layout)
            return ROUND(series, i)->layout;
    return 0;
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
        last = loop->layout ? last : MAX(last, last_layout(series));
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

/* A resumed series goes on counting where it stopped. */
static void count_start(ScheduledCell *cell)
{
    const Series *series = cell->state.series;
    for (guint i = 0; i < series->rounds->len; i++)
        cell->start = MAX(cell->start, ROUND(series, i)->start);
    cell->start++;
}

/* The cells that share the setup of `first` go together, so that only their servers need be up. */
static bool visit_setup(const Loop *loop, const ScheduledCell *first, RoundKind kind, int rounds,
                        GError **error)
{
    const Backend *backend = &loop->schedule->backend;
    g_autoptr(ScheduledCellList) cells = list_new();
    EACH (ScheduledCell, cell, loop->cells)
        if (!cell->state.done && cell->setup == first->setup)
            list_add(cells, cell);
    if (first->keeps_servers && !backend->start_servers(backend->data, first, false, error))
        return false;
    EACH (ScheduledCell, cell, cells) {
        if (cell->keeps_servers)
            count_start(cell);
        if (!design_choose(loop->schedule, cell, loop->layout, error))
            return false;
    }
    for (int round = 0; round < rounds; round++)
        EACH (ScheduledCell, cell, cells)
            if (!cell->state.done &&
                !(kind == ROUND_REPEAT
                      ? design_run(loop->schedule, cell, kind, loop->layout, error)
                      : advance(loop, cell, rounds == 1 && !cell->has_server, error)))
                return false;
    EACH (ScheduledCell, cell, cells)
        if (!extend_start_if_due(loop->schedule, loop->states, cell, loop->layout, error))
            return false;
    return !first->keeps_servers || backend->stop_servers(backend->data, first, error);
}

/* Only a second start on one layout tells the luck of starts from that of layouts. Where the number
 * of rounds is given, they are kept for new layouts. */
static bool restart_if_due(const Loop *loop, const ScheduledCell *cell, int rounds, GError **error)
{
    const Policy *policy = &loop->schedule->policy;
    if (!cell->keeps_servers || policy->screens || !count_open(loop, cell->setup) ||
        !visit_restarts(loop->layout) || loop->schedule->layouts != AUTOMATIC)
        return true;
    return visit_setup(loop, cell, policy->rounds == AUTOMATIC ? ROUND_MEASURE : ROUND_REPEAT,
                       rounds, error);
}

static bool visit_layout(Loop *loop, GError **error)
{
    if (!change_layout(loop, error))
        return false;
    int rounds = visit_rounds(loop->schedule, loop->states, loop->layout);
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    EACH (const ScheduledCell, cell, loop->cells)
        if (!cell->state.done && table_put(visited, cell->setup, NULL) &&
            !(visit_setup(loop, cell, ROUND_MEASURE, rounds, error) &&
              restart_if_due(loop, cell, rounds, error)))
            return false;
    return true;
}

static bool restore_layout(Loop *loop, const ScheduledCell *cell, GError **error)
{
    const Backend *backend = &loop->schedule->backend;
    if (!cell->state.series->relinked->len)
        return true;
    loop->layout = 0;
    return backend->change_layout(backend->data, 0, error);
}

static bool run_as_built(Loop *loop, ScheduledCell *cell, GError **error)
{
    const Schedule *schedule = loop->schedule;
    Design design = cell->state.series->design;
    /* A server's long start is on that layout anyway. */
    while (cell->state.series->design == design && cell->state.long_run != LONG_STARTS_IN_TURN &&
           !cell->keeps_servers && schedule->layouts == AUTOMATIC && !schedule->policy.screens &&
           as_built_is_due(&cell->state, schedule->policy.settings))
        if (!restore_layout(loop, cell, error) ||
            !design_run(schedule, cell, ROUND_AS_BUILT, 0, error))
            return false;
    return true;
}

static bool run_as_written(Loop *loop, ScheduledCell *cell, GError **error)
{
    const Schedule *schedule = loop->schedule;
    Design design = cell->state.series->design;
    cell->start = 0; /* each of these rounds has a start of its own */
    while (cell->state.series->design == design &&
           long_run_plan(loop->states, &cell->state, schedule->policy.settings).is_due) {
        progress(PROGRESS_STATUS, "running %s as it is written", cell->state.label);
        if (!change_layout(loop, error) ||
            !design_run(schedule, cell, ROUND_LONG, loop->layout, error) ||
            (cell->keeps_servers &&
             !schedule->backend.stop_servers(schedule->backend.data, cell, error)))
            return false;
    }
    return true;
}

static bool run_long_if_due(Loop *loop, ScheduledCell *cell, GError **error)
{
    const Settings *settings = loop->schedule->policy.settings;
    LongPlan plan = settings ? long_run_plan(loop->states, &cell->state, settings) : (LongPlan){0};
    if (!plan.is_due || cell->state.series->design == DESIGN_AUTO)
        return true;
    if (cell->state.long_run == LONG_AS_WRITTEN)
        return run_as_written(loop, cell, error);
    count_start(cell);
    if (!restore_layout(loop, cell, error))
        return false;
    return cell->state.long_run == LONG_START
               ? long_start_run(loop->schedule, cell, plan, error)
               : long_starts_run_in_turn(loop->schedule, cell, plan, error);
}

/* A long run may show that slices do not suit a cell, which then has to begin again. */
static bool run_long(Loop *loop, GError **error)
{
    EACH (ScheduledCell, cell, loop->cells) {
        Design design = cell->state.series->design;
        if (!run_long_if_due(loop, cell, error) || !run_as_built(loop, cell, error))
            return false;
        cell->state.done = cell->state.series->design == design;
        cell->start = 0;
    }
    return true;
}

bool schedule_run(const Schedule *schedule, GError **error)
{
    g_autoptr(CellStateList) states = list_new();
    Loop loop = {schedule, schedule->cells, states, 0};
    EACH (ScheduledCell, cell, schedule->cells) {
        list_add(states, &cell->state);
        /* Kept servers are probed once they are up anyway. */
        if (!cell->keeps_servers && !design_choose(schedule, cell, 0, error))
            return false;
    }
    EACH (ScheduledCell, cell, schedule->cells)
        review(&loop, cell);
    do {
        while (count_open(&loop, NULL))
            if (!visit_layout(&loop, error))
                return false;
        if (!run_long(&loop, error))
            return false;
    } while (count_open(&loop, NULL));
    return true;
}
