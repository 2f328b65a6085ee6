/* Scheduling, the choice of design, verdicts and races, with no process. */
#include "analysis/gate.h"
#include "simulation.h"

#include <signal.h>

#include "analysis/analysis.h"
#include "analysis/collect.h"
#include "tune/race.h"

#include <math.h>

static Simulation *simulate(int variants, int rounds, Design design)
{
    Settings settings = settings_default();
    settings.rounds = rounds;
    settings.design = design;
    return simulation_new(NULL, variants, settings);
}

static const Series *series_of(const Simulation *simulation, guint cell)
{
    return AT(simulation->cells, cell)->state.series;
}

static const char *log_of_verdicts(Simulation *simulation)
{
    simulation_run_to_verdicts(simulation);
    return simulation->log->str;
}

static void test_each_round_has_a_new_layout_and_some_are_repeated(void)
{
    g_autoptr(Simulation) simulation = simulate(2, 4, DESIGN_INTERLEAVED);
    simulation_add_cell(simulation, true);
    simulation_add_cell(simulation, true);
    g_assert_cmpstr(log_of_verdicts(simulation), ==, "L1 m0 m1 L2 m0 m1 L3 m0 r0 m1 r1 L4 m0 m1");
    simulation->store->session->settings.rounds = 5;
    g_assert_cmpstr(log_of_verdicts(simulation), ==, "L5 m0 m1");
    g_assert_cmpstr(log_of_verdicts(simulation), ==, "");
}

static void test_slow_links_and_a_fixed_number_of_layouts_are_reused(void)
{
    g_autoptr(Simulation) simulation = simulate(2, 6, DESIGN_INTERLEAVED);
    simulation->store->session->settings.layouts = 2;
    simulation->relink_seconds = 30;
    simulation_add_cell(simulation, true);
    g_assert_cmpstr(log_of_verdicts(simulation), ==, "L1 m0 m0 L2 m0 m0 L1 m0 m0");
}

static void test_only_one_setup_has_its_servers_up_and_none_during_a_relink(void)
{
    g_autoptr(Simulation) simulation = simulate(2, 2, DESIGN_INTERLEAVED);
    for (int i = 0; i < 3; i++) {
        ScheduledCell *cell = simulation_add_cell(simulation, true);
        cell->has_server = cell->keeps_servers = true;
    }
    AT(simulation->cells, 2)->setup = AT(simulation->cells, 0)->setup;
    g_assert_cmpstr(log_of_verdicts(simulation), ==,
                    "L1 +0 m0 m2 -0 +1 m1 -1 L2 +0 m0 m2 -0 +1 m1 -1");
}

static void test_the_budget_is_shared_and_kept(void)
{
    g_autoptr(Simulation) simulation = simulate(2, 100, DESIGN_INTERLEAVED);
    simulation->store->session->settings.budget = 7;
    simulation_add_cell(simulation, false);
    simulation_add_cell(simulation, false);
    simulation_run_to_verdicts(simulation);
    g_assert_cmpint(series_of(simulation, 0)->counted, ==, 4);
    g_assert_cmpint(series_of(simulation, 1)->counted, ==, 4);
    g_assert_nonnull(FIND(simulation->store->session->notes, kind, "budget"));
}

static void second_fails(Simulation *simulation, guint cell, int variant, const RoundPlan *plan,
                         Sample *sample)
{
    if (variant == 1)
        sample_spoil(sample, failure_of_status(SIGSEGV),
                     "it was killed by SIGSEGV\n| its last words");
}

static void test_a_variant_that_keeps_failing_is_retired(void)
{
    g_autoptr(Simulation) simulation = simulate(3, 20, DESIGN_INTERLEAVED);
    simulation->run = second_fails;
    simulation_add_cell(simulation, false);
    simulation_run_to_verdicts(simulation);
    g_assert_cmpuint(series_of(simulation, 0)->samples->len, ==, 2 * 20 + HOPELESS_STREAK);
}

static void test_lockstep_is_probed_and_checked_by_plain_rounds(void)
{
    g_autoptr(Simulation) simulation = simulate(2, 5, DESIGN_AUTO);
    simulation_add_cell(simulation, false);
    g_assert_cmpstr(log_of_verdicts(simulation), ==, "c0 p0 m0 m0 m0 m0 c0 m0");
    g_assert_cmpint(series_of(simulation, 0)->design, ==, DESIGN_LOCKSTEP);
}

static void test_shorter_slices_are_tried_only_where_many_rounds_follow(void)
{
    g_autoptr(Simulation) few = simulate(2, 12, DESIGN_AUTO), many = simulate(2, 60, DESIGN_AUTO);
    simulation_add_cell(few, false);
    simulation_add_cell(many, false);
    simulation_run_to_verdicts(few);
    simulation_run_to_verdicts(many);
    g_assert_cmpfloat(series_of(many, 0)->slice, ==, series_of(few, 0)->slice / 2);
}

/* How the second variant behaves, and the reason for interleaving that this must give. */
typedef struct {
    const char *name, *reason;
    double plain_cpu, sliced_cpu, sliced_idle, plain_value;
    uint64_t sliced_output;
    bool sliced_fails;
} Behaviour;

static void behave(Simulation *simulation, guint cell, int variant, const RoundPlan *plan,
                   Sample *sample)
{
    const Behaviour *behaviour = simulation->data;
    bool sliced = plan->design == DESIGN_LOCKSTEP;
    if (variant == 0)
        return;
    sample_add(sample, NULL, METRIC_CPU_TIME,
               sliced ? behaviour->sliced_cpu : behaviour->plain_cpu);
    sample_add(sample, NULL, METRIC_IDLE_TIME, sliced ? behaviour->sliced_idle : 0);
    sample_add(sample, NULL, METRIC_OWN,
               (sliced ? 1 : behaviour->plain_value) +
                   1e-4 * (series_of(simulation, cell)->rounds->len % 7));
    sample->output_hash = sliced ? behaviour->sliced_output : 0;
    if (sliced && behaviour->sliced_fails)
        sample_spoil(sample, failure_of_status(SIGSEGV),
                     "it was killed by SIGSEGV\n| its last words");
}

static const Behaviour behaviours[] = {
    {"waiting", "it spends time waiting", 1, 1, 0.5, 1, 0, false},
    {"fixed-time", "it seems to run for a fixed time", 1, 0.5, 0, 1, 0, false},
    {"other-output", "a sliced run printed something else than plain runs", 1, 1, 0, 1, 7, false},
    {"failure", "a sliced run failed where plain runs did not: it was killed by SIGSEGV", 1, 1, 0,
     1, 0, true},
    {"other-ratio", "plain rounds contradicted the sliced ones", 1, 1, 0, 1.3, 0, false},
};

static void test_what_slicing_would_get_wrong_is_interleaved(const void *data)
{
    Behaviour behaviour = *(const Behaviour *)data;
    g_autoptr(Simulation) simulation = simulate(2, 20, DESIGN_AUTO);
    simulation->run = behave;
    simulation->data = &behaviour;
    simulation_add_cell(simulation, false);
    simulation_run_to_verdicts(simulation);
    g_assert_cmpstr(series_of(simulation, 0)->design_reason, ==, behaviour.reason);
    g_assert_cmpint(series_of(simulation, 0)->design, ==, DESIGN_INTERLEAVED);
    g_assert_cmpint(series_of(simulation, 0)->counted, ==, 20);
}

static void test_what_uses_several_cpus_is_probed_at_two_slices(void)
{
    Behaviour behaviour = {.plain_cpu = 1.9, .sliced_cpu = 1.9, .plain_value = 1};
    g_autoptr(Simulation) simulation = simulate(2, 1, DESIGN_AUTO);
    simulation->run = behave;
    simulation->data = &behaviour;
    simulation_add_cell(simulation, false);
    g_assert_cmpstr(log_of_verdicts(simulation), ==, "c0 p0 p0 m0");
    g_assert_cmpint(series_of(simulation, 0)->design, ==, DESIGN_LOCKSTEP);
}

static void test_an_obstacle_outweighs_the_wish_for_lockstep(void)
{
    g_autoptr(Simulation) simulation = simulate(2, 1, DESIGN_LOCKSTEP);
    simulation_add_cell(simulation, false)->obstacle = "it uses threads";
    g_assert_cmpstr(log_of_verdicts(simulation), ==, "m0");
    g_assert_nonnull(
        strstr(FIND(simulation->store->session->notes, kind, "design")->message, "threads"));
}

/* Against a: b is faster, c the same, d slower and e too noisy to tell. */
static void five_kinds(Simulation *simulation, guint cell, int variant, const RoundPlan *plan,
                       Sample *sample)
{
    static const double costs[] = {1, 0.8, 1, 1.2, 1}, noises[] = {0, 1e-3, 1e-3, 1e-3, 0.2};
    int round = series_of(simulation, cell)->counted;
    sample_add(sample, NULL, METRIC_OWN, costs[variant] * exp(noises[variant] * sin(2.4 * round)));
}

static void test_verdicts_follow_the_interval_and_the_margin(void)
{
    static const Verdict expected[] = {VERDICT_BETTER, VERDICT_SAME, VERDICT_WORSE,
                                       VERDICT_UNCLEAR};
    g_autoptr(Simulation) simulation = simulate(5, 12, DESIGN_INTERLEAVED);
    simulation->run = five_kinds;
    simulation_add_cell(simulation, false);
    simulation_run_to_verdicts(simulation);
    g_autoptr(Dataset) dataset = dataset_from_session(simulation->store->session);
    Analysis *analysis = analyse(dataset, simulation_question(simulation));
    const ComparisonList *comparisons = AT(analysis->findings, 0)->comparisons;
    g_assert_cmpuint(comparisons->len, ==, G_N_ELEMENTS(expected));
    EACH (const Comparison, comparison, comparisons)
        g_assert_cmpint(comparison->verdict, ==, expected[comparison_index]);
    AnalysisList *analyses = arena_list(dataset->arena);
    list_add(analyses, analysis);
    const Gate *tripped = gate_decide(dataset->arena, analyses, false, 0.1);
    g_assert_cmpint(tripped->status, ==, GATE_FAILED);
    g_assert_cmpuint(tripped->offenders->len, ==, 1);
    g_assert_true(AT(tripped->offenders, 0)->comparison == AT(comparisons, 2));
    g_assert_cmpint(gate_decide(dataset->arena, analyses, false, 1)->status, ==, GATE_PASSED);
    g_assert_cmpint(gate_decide(dataset->arena, analyses, true, 1)->status, ==, GATE_UNCLEAR);
}

static void a_little_slower(Simulation *simulation, guint cell, int variant, const RoundPlan *plan,
                            Sample *sample)
{
    double noise = 0.01 * sin(2.4 * series_of(simulation, cell)->counted);
    sample_add(sample, NULL, METRIC_OWN, variant ? 1.1 + noise : 1);
}

static int rounds_under_gate(double limit)
{
    g_autoptr(Simulation) simulation = simulate(2, AUTOMATIC, DESIGN_INTERLEAVED);
    simulation->store->session->settings.limit = limit;
    simulation->store->session->settings.budget = 400;
    simulation->run = a_little_slower;
    simulation_add_cell(simulation, false);
    simulation_run_to_verdicts(simulation);
    return series_of(simulation, 0)->counted;
}

static void test_under_a_gate_measuring_ends_on_one_side_of_the_limit(void)
{
    g_assert_cmpint(rounds_under_gate(-1), ==, 45);
    g_assert_cmpint(rounds_under_gate(0.02), ==, 45);
    g_assert_cmpint(rounds_under_gate(0.2), ==, 45);
    g_assert_cmpint(rounds_under_gate(0.105), >, 45);
    g_assert_cmpint(rounds_under_gate(0.105), <, 400);
    g_assert_cmpint(rounds_under_gate(0.1), ==, 400);
}

static void two_cases(Simulation *simulation, guint cell, int variant, const RoundPlan *plan,
                      Sample *sample)
{
    double noise = variant * sin(2.4 * series_of(simulation, cell)->counted);
    sample_add(sample, "steady", METRIC_OWN, (variant ? 2 : 1) + 1e-4 * noise);
    sample_add(sample, "other", METRIC_OWN, 1 + (cell ? 0.3 : 1e-4) * noise);
}

static void test_a_cell_goes_on_until_its_last_case_is_settled(void)
{
    g_autoptr(Simulation) simulation = simulate(2, AUTOMATIC, DESIGN_INTERLEAVED);
    simulation->store->session->settings.budget = 60;
    simulation->run = two_cases;
    simulation_add_cell(simulation, false);
    simulation_add_cell(simulation, false);
    simulation_run_to_verdicts(simulation);
    g_assert_cmpint(series_of(simulation, 0)->counted, ==, 15);
    g_assert_cmpint(series_of(simulation, 1)->counted, ==, 45);
}

static void test_a_race_drops_what_is_decided_and_keeps_its_time(void)
{
    g_autoptr(Simulation) simulation = simulate(5, AUTOMATIC, DESIGN_INTERLEAVED);
    simulation->run = five_kinds;
    simulation_add_cell(simulation, true);
    simulation_add_cell(simulation, true);
    simulation_run(simulation, race_policy(&(Race){.seconds = 10}));
    g_assert_cmpstr(simulation->log->str, ==, "L1 m0 m1 L2 m0 m1 L3 m0 m1 L4 m0 m1 L5 m0 m1");
    g_assert_cmpuint(series_of(simulation, 1)->samples->len, ==, 3 * 5 + 2 * 2);
    g_assert_cmpfloat_with_epsilon(race_gain(simulation->store->session->series, 1).value,
                                   -log(0.8), 0.002);
}

static void third_fails_late_if_sliced(Simulation *simulation, guint cell, int variant,
                                       const RoundPlan *plan, Sample *sample)
{
    five_kinds(simulation, cell, variant == 2 ? 4 : variant, plan, sample);
    if (variant == 2 && plan->design == DESIGN_LOCKSTEP &&
        series_of(simulation, cell)->counted == 4)
        sample_spoil(sample, failure_of_status(SIGSEGV),
                     "it was killed by SIGSEGV\n| its last words");
}

static void test_a_change_of_design_does_not_lose_a_races_winner(void)
{
    g_autoptr(Simulation) simulation = simulate(3, AUTOMATIC, DESIGN_AUTO);
    simulation->run = third_fails_late_if_sliced;
    simulation_add_cell(simulation, true);
    simulation_run(simulation, race_policy(&(Race){.seconds = 15}));
    g_assert_cmpint(series_of(simulation, 0)->design, ==, DESIGN_INTERLEAVED);
    g_assert_cmpfloat_with_epsilon(race_gain(simulation->store->session->series, 1).value,
                                   -log(0.8), 0.002);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(test) g_test_add_func("/schedule/" #test, test)
    ADD(test_each_round_has_a_new_layout_and_some_are_repeated);
    ADD(test_slow_links_and_a_fixed_number_of_layouts_are_reused);
    ADD(test_only_one_setup_has_its_servers_up_and_none_during_a_relink);
    ADD(test_the_budget_is_shared_and_kept);
    ADD(test_a_variant_that_keeps_failing_is_retired);
    ADD(test_lockstep_is_probed_and_checked_by_plain_rounds);
    ADD(test_shorter_slices_are_tried_only_where_many_rounds_follow);
    ADD(test_what_uses_several_cpus_is_probed_at_two_slices);
    ADD(test_an_obstacle_outweighs_the_wish_for_lockstep);
    ADD(test_verdicts_follow_the_interval_and_the_margin);
    ADD(test_under_a_gate_measuring_ends_on_one_side_of_the_limit);
    ADD(test_a_cell_goes_on_until_its_last_case_is_settled);
    ADD(test_a_change_of_design_does_not_lose_a_races_winner);
    ADD(test_a_race_drops_what_is_decided_and_keeps_its_time);
    for (size_t i = 0; i < G_N_ELEMENTS(behaviours); i++) {
        g_autofree char *name = g_strconcat("/schedule/interleaved-for/", behaviours[i].name, NULL);
        g_test_add_data_func(name, &behaviours[i],
                             test_what_slicing_would_get_wrong_is_interleaved);
    }
    return g_test_run();
}
