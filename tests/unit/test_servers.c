/* Slices, starts and their luck for servers, with no process. */
#include "simulation.h"

#include "analysis/analysis.h"
#include "analysis/collect.h"

#include <math.h>

/* How the second variant differs from the first. The SDs are of the logarithm. */
typedef struct {
    double cost, noise_sd, start_sd, layout_sd;
    double switching_seconds; /* what each slice costs either variant */
    double sliced_share;      /* of either's cost, in a sliced run; 0 for all */
    double hidden_cost;       /* the share that the second pays more in plain runs only */
    double more_cpus;         /* that the second keeps busy */
    double idled_share;       /* of either's CPUs, from the second probe on */
    bool recovers;            /* from that, after one round */
    bool has_neighbour;       /* which takes those CPUs */
    guint32 seed;
} Server;

/* The same for the same three numbers. */
static double normal(const Server *server, guint32 kind, int number)
{
    g_autoptr(GRand) dice =
        g_rand_new_with_seed_array((guint32[]){server->seed, kind, (guint32)number}, 3);
    return simulation_normal(dice);
}

static void serve(Simulation *simulation, guint cell, int variant, const RoundPlan *plan,
                  Sample *sample)
{
    const Server *server = simulation->data;
    int round = (int)AT(simulation->cells, cell)->state.series->rounds->len;
    double cost = !variant
                      ? 1
                      : server->cost * exp(server->noise_sd * normal(server, 0, round) +
                                           server->start_sd * normal(server, 1, plan->start) +
                                           server->layout_sd * normal(server, 2, plan->layout));
    if (plan->design == DESIGN_LOCKSTEP) {
        double slice = plan->slicing.seconds * (plan->stretches ? plan->stretches[variant] : 1);
        cost *= (1 + server->switching_seconds / slice) *
                (server->sliced_share > 0 ? server->sliced_share : 1);
    } else if (variant) {
        cost *= 1 + server->hidden_cost;
    }
    bool idles = server->recovers ? round == 2 : round >= 2;
    double lost = idles ? 2 * server->idled_share : 0;
    simulation->idle_cpus = server->has_neighbour ? 0 : lost;
    sample_add(sample, NULL, METRIC_OWN, cost);
    sample_add(sample, NULL, METRIC_SERVER_CPU_TIME, 1 + variant * server->more_cpus - lost);
}

static Simulation *simulate(Server *server, int rounds, double budget, bool relinked)
{
    Settings settings = settings_default();
    settings.rounds = rounds;
    settings.budget = budget;
    settings.precision = settings.margin = 0;
    Simulation *simulation = simulation_new(NULL, 2, settings);
    simulation->run = serve;
    simulation->data = server;
    ScheduledCell *cell = simulation_add_cell(simulation, relinked);
    cell->has_server = cell->keeps_servers = cell->needs_own_cpus = true;
    simulation_run_to_verdicts(simulation);
    return simulation;
}

static const Series *series_of(const Simulation *simulation)
{
    return AT(simulation->cells, 0)->state.series;
}

static Comparison compare(Simulation *simulation)
{
    g_autoptr(Dataset) dataset = dataset_from_session(simulation->store->session);
    return *AT(AT(analyse(dataset, simulation_question(simulation))->findings, 0)->comparisons, 0);
}

static double slice_for(Server server)
{
    g_autoptr(Simulation) simulation = simulate(&server, 1, 100, false);
    g_assert_cmpint(series_of(simulation)->design, ==, DESIGN_LOCKSTEP);
    return series_of(simulation)->slice;
}

static void test_slices_grow_with_their_cost_and_with_the_difference(void)
{
    g_assert_cmpfloat(slice_for((Server){.cost = 1.3}), ==, 0.025);
    g_assert_cmpfloat(slice_for((Server){.cost = 1, .switching_seconds = 0.001}), ==, 0.025);
    g_assert_cmpfloat_with_epsilon(slice_for((Server){.cost = 1.3, .switching_seconds = 0.001}),
                                   0.001 / 0.015, 0.006);
    g_assert_cmpfloat(slice_for((Server){.cost = 1.3, .switching_seconds = 0.005}), ==, 0.1);
}

static void test_variants_that_keep_other_numbers_of_cpus_busy_get_long_slices(void)
{
    g_assert_cmpfloat(slice_for((Server){.cost = 1, .more_cpus = 0.2}), ==, 0.025);
    g_assert_cmpfloat(slice_for((Server){.cost = 1, .more_cpus = 1}), ==, 0.1);
}

static void test_what_comes_to_leave_cpus_idle_in_slices_is_interleaved(void)
{
    Server server = {.cost = 1, .idled_share = 0.15};
    g_autoptr(Simulation) simulation = simulate(&server, 1, 100, false);
    g_assert_cmpint(series_of(simulation)->design, ==, DESIGN_INTERLEAVED);
    g_assert_nonnull(strstr(series_of(simulation)->design_reason, "leave CPUs idle"));
    g_assert_cmpfloat(slice_for((Server){.cost = 1, .idled_share = 0.05}), ==, 0.025);
    g_assert_cmpfloat(slice_for((Server){.cost = 1, .idled_share = 0.15, .recovers = true}), ==,
                      0.1);
    g_assert_cmpfloat(slice_for((Server){.cost = 1, .idled_share = 0.3, .has_neighbour = true}), ==,
                      0.025);
}

static void test_what_gets_time_free_is_interleaved(void)
{
    /* The probes see the first. It takes many plain rounds to see the second. */
    static const double shares[] = {0.5, 0.9};
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        Server server = {.cost = 1, .noise_sd = 0.005, .sliced_share = shares[i]};
        g_autoptr(Simulation) simulation = simulate(&server, 40, 1000, false);
        g_assert_cmpint(series_of(simulation)->design, ==, DESIGN_INTERLEAVED);
        g_assert_nonnull(strstr(series_of(simulation)->design_reason, "does better when sliced"));
    }
}

static void test_a_cost_that_only_plain_rounds_show_is_not_denied(void)
{
    for (guint32 seed = 0; seed < 20; seed++) {
        Server server = {.cost = 1, .noise_sd = 0.008, .hidden_cost = 0.12, .seed = seed};
        g_autoptr(Simulation) brief = simulate(&server, 8, 1000, false);
        g_assert_cmpfloat(compare(brief).ratio.high, >, 1.1);
        g_autoptr(Simulation) longer = simulate(&server, 20, 1000, false);
        g_assert_cmpint(series_of(longer)->design, ==, DESIGN_INTERLEAVED);
    }
}

static void test_the_luck_of_starts_gives_few_false_verdicts(void)
{
    int wrong = 0;
    for (guint32 seed = 0; seed < 200; seed++) {
        Server server = {.cost = 1, .noise_sd = 0.005, .start_sd = 0.03, .seed = seed};
        g_autoptr(Simulation) simulation = simulate(&server, AUTOMATIC, 30, seed % 2);
        wrong += compare(simulation).verdict != VERDICT_UNCLEAR;
    }
    g_assert_cmpint(wrong, <=, 10);
}

static void test_a_small_budget_is_spent_on_starts(void)
{
    Server server = {.cost = 1, .noise_sd = 0.005};
    g_autoptr(Simulation) small = simulate(&server, AUTOMATIC, 20, false),
                          ample = simulate(&server, AUTOMATIC, 100, false);
    g_assert_true(g_str_has_prefix(small->log->str, "+0 c0 p0 p0 m0 m0 -0 +0 m0 -0 +0 m0 c0 -0"));
    g_assert_true(g_str_has_prefix(ample->log->str, "+0 c0 p0 p0 m0 m0 -0 +0 m0 m0 c0 -0"));
}

static void test_the_luck_of_starts_is_told_from_that_of_layouts(void)
{
    Server server = {.cost = 1, .noise_sd = 0.01, .start_sd = 0.02, .layout_sd = 0.05};
    g_autoptr(Simulation) simulation = simulate(&server, 900, 10000, true);
    Luck luck = compare(simulation).luck;
    g_assert_cmpfloat_with_epsilon(luck.start.between_sd, server.start_sd, 0.007);
    g_assert_cmpfloat_with_epsilon(luck.layout.between_sd, server.layout_sd, 0.01);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(test) g_test_add_func("/servers/" #test, test)
    ADD(test_slices_grow_with_their_cost_and_with_the_difference);
    ADD(test_variants_that_keep_other_numbers_of_cpus_busy_get_long_slices);
    ADD(test_what_comes_to_leave_cpus_idle_in_slices_is_interleaved);
    ADD(test_what_gets_time_free_is_interleaved);
    ADD(test_a_cost_that_only_plain_rounds_show_is_not_denied);
    ADD(test_the_luck_of_starts_gives_few_false_verdicts);
    ADD(test_a_small_budget_is_spent_on_starts);
    ADD(test_the_luck_of_starts_is_told_from_that_of_layouts);
    return g_test_run();
}
