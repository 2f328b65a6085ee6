#include "simulation.h"

#include "schedule/verdicts.h"

#include <math.h>

Simulation *simulation_new(const char *work, int variants, Settings settings)
{
    Store *store = store_open(work, NULL);
    Arena *arena = store->results->arena;
    Session *session = results_add_session(store->results);
    session->version = session->started = session->machine.host = "";
    session->settings = settings;
    for (int i = 0; i < variants; i++)
        list_add(session->variants, variant_result_new(arena, (char[]){(char)('a' + i), 0}));
    store_begin_session(store, session);
    return g_memdup2(
        &(Simulation){
            .arena = arena, .store = store, .cells = arena_list(arena), .log = g_string_new(NULL)},
        sizeof(Simulation));
}

void simulation_free(Simulation *simulation)
{
    store_free(simulation->store);
    g_string_free(simulation->log, true);
    g_free(simulation);
}

ScheduledCell *simulation_add_cell(Simulation *simulation, bool relinked)
{
    Arena *arena = simulation->arena;
    Series *series = series_new(arena);
    series->id = results_new_id(simulation->store->results);
    series->key = series->workload = arena_printf(arena, "%u", simulation->cells->len);
    series->metric = "time";
    series->unit = "s";
    series->params = arena_list(arena);
    series->variants = arena_take_list(arena, TEXTS_OF(simulation->store->session->variants, name));
    series->first_outputs = arena_list(arena);
    series->relinked = relinked ? series->variants : arena_list(arena);
    store_use_series(simulation->store, series);

    FirstLook *looks = arena_keep(arena, g_new0(FirstLook, series->variants->len), g_free);
    for (guint i = 0; i < series->variants->len; i++)
        looks[i].seconds = 1;
    ScheduledCell *cell = scheduled_cell_new(arena, series);
    cell->looks = looks;
    cell->probed = arena_make(arena, Probed);
    list_add(simulation->cells, cell);
    return cell;
}

static bool note(Simulation *simulation, char what, int number)
{
    g_string_append_printf(simulation->log, "%s%c%d", simulation->log->len ? " " : "", what,
                           number);
    return true;
}

static bool run_round(void *data, const ScheduledCell *cell, const RoundPlan *plan, GError **error)
{
    static const MetricId times[] = {METRIC_OWN, METRIC_WALL_TIME, METRIC_CPU_TIME};
    Simulation *simulation = data;
    int index = list_index(simulation->cells, cell);
    for (int i = 0; i < plan->count; i++) {
        g_auto(Sample) sample = {.variant = plan->order[i]};
        if (simulation->run)
            simulation->run(simulation, (guint)index, plan->order[i], plan, &sample);
        for (size_t j = 0; sample.status == RUN_OK && j < G_N_ELEMENTS(times); j++)
            if (isnan(sample_get(&sample, times[j])))
                sample_add(&sample, NULL, times[j], 1);
        if (sample.status == RUN_OK)
            sample_add(&sample, NULL, METRIC_QUEUE_TIME, 0);
        store_add_sample(simulation->store, cell->state.series, &sample);
    }
    store_end_round(simulation->store, cell->state.series,
                    (Round){.kind = plan->kind,
                            .design = plan->design,
                            .layout = plan->layout,
                            .start = plan->start,
                            .closes = plan->closes,
                            .seconds = 1,
                            .idle_cpus = simulation->idle_cpus,
                            .samples = (guint)plan->count});
    return note(simulation, *round_kind_names[plan->kind], index);
}

static bool change_layout(void *data, int layout, GError **error)
{
    return note(data, 'L', layout);
}

static double relink_seconds(void *data)
{
    return ((const Simulation *)data)->relink_seconds;
}

static bool start_servers(void *data, const ScheduledCell *cell, bool is_long, GError **error)
{
    return note(data, '+', list_index(((const Simulation *)data)->cells, cell));
}

static bool stop_servers(void *data, const ScheduledCell *cell, GError **error)
{
    return note(data, '-', list_index(((const Simulation *)data)->cells, cell));
}

static bool try_slices(void *data, const ScheduledCell *cell, Slicing *slicing, GError **error)
{
    slicing->seconds /= 2;
    return true;
}

void simulation_run(Simulation *simulation, Policy policy)
{
    const Settings *settings = &simulation->store->session->settings;
    Schedule schedule = {simulation->store,
                         policy,
                         {simulation, run_round, change_layout, relink_seconds, start_servers,
                          stop_servers, NULL, NULL, try_slices},
                         settings->design,
                         settings->layouts,
                         simulation->cells};
    EACH (ScheduledCell, cell, simulation->cells)
        cell->state.done = false;
    g_string_truncate(simulation->log, 0);
    g_assert_true(schedule_run(&schedule, NULL));
}

const Question *simulation_question(Simulation *simulation)
{
    Question *question = arena_make(simulation->arena, Question);
    question->variants = question->workloads = arena_list(simulation->arena);
    return question;
}

void simulation_run_to_verdicts(Simulation *simulation)
{
    Verdicts verdicts = {.store = simulation->store,
                         .settings = simulation->store->session->settings,
                         .question = simulation_question(simulation)};
    simulation_run(simulation, verdicts_policy(&verdicts));
}

double simulation_normal(GRand *dice)
{
    double radius = sqrt(-2 * log(1 - g_rand_double(dice)));
    return radius * cos(2 * G_PI * g_rand_double(dice));
}
