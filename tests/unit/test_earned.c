/* Programs whose true ratio is known, which a shortcut would get wrong. No process runs. */
#include "analysis/analysis.h"
#include "analysis/collect.h"
#include "analysis/gate.h"
#include "simulation.h"

#include <math.h>

typedef struct {
    int period;    /* of the second variant's odd runs */
    double factor; /* on the cost of those */
    FailureKind failure;
    bool in_both; /* the first variant has such runs too, at other times */
    int runs[2];
} Program;

static void run_program(Simulation *simulation, guint cell, int variant, const RoundPlan *plan,
                        Sample *sample)
{
    Program *program = simulation->data;
    int run = ++program->runs[variant];
    bool is_odd =
        variant ? run % program->period == 0 : program->in_both && run % program->period == 1;
    sample_add(sample, NULL, METRIC_OWN,
               (is_odd ? program->factor : 1) * exp(0.002 * sin(2.4 * run + 2 * variant)));
    if (is_odd && program->failure)
        sample_spoil(sample, (Failure){.kind = program->failure}, "it went wrong");
}

/* `rounds` may be AUTOMATIC. */
static Simulation *simulate(Program *program, int rounds)
{
    Settings settings = settings_default();
    settings.rounds = rounds;
    settings.design = DESIGN_INTERLEAVED;
    Simulation *simulation = simulation_new(NULL, 2, settings);
    simulation->run = run_program;
    simulation->data = program;
    simulation_add_cell(simulation, false);
    simulation_run_to_verdicts(simulation);
    return simulation;
}

static const Comparison *compare(Simulation *simulation)
{
    Dataset *dataset =
        arena_keep(simulation->arena, dataset_from_session(simulation->store->session),
                   (GDestroyNotify)dataset_free);
    return AT(AT(analyse(dataset, simulation_question(simulation))->findings, 0)->comparisons, 0);
}

static void assert_holds(const Comparison *comparison, double truth)
{
    g_assert_cmpfloat(comparison->ratio.low, <=, truth);
    g_assert_cmpfloat(comparison->ratio.high, >=, truth);
}

static void test_rare_slow_runs_are_a_variants_cost(void)
{
    g_autoptr(Simulation) simulation = simulate(&(Program){.period = 8, .factor = 5}, AUTOMATIC);
    const Comparison *comparison = compare(simulation);
    g_assert_cmpint(comparison->verdict, ==, VERDICT_WORSE);
    g_assert_cmpint(comparison->earned.basis, ==, BASIS_EVERY_RUN);
    assert_holds(comparison, 1.5);
}

static void test_too_few_slow_runs_to_tell_allow_no_same_and_no_pass(void)
{
    g_autoptr(Simulation) simulation = simulate(&(Program){.period = 8, .factor = 5}, 16);
    const Comparison *comparison = compare(simulation);
    g_assert_cmpint(comparison->verdict, ==, VERDICT_UNCLEAR);
    g_assert_cmpint(comparison->earned.doubt, ==, DOUBT_SLOW_RUNS);
    g_assert_cmpint(gate_status_of(comparison, 0.1), ==, GATE_UNCLEAR);
    assert_holds(comparison, 1.49);
}

static void test_slow_runs_that_fall_on_both_leave_the_interval_sharp(void)
{
    g_autoptr(Simulation) simulation =
        simulate(&(Program){.period = 8, .factor = 5, .in_both = true}, 40);
    const Comparison *comparison = compare(simulation);
    g_assert_cmpint(comparison->verdict, ==, VERDICT_SAME);
    g_assert_cmpint(comparison->earned.doubt, ==, DOUBT_NONE);
}

static void test_a_variant_that_fails_alone_gets_no_verdict_and_fails_the_gate(void)
{
    static const FailureKind kinds[] = {FAILURE_TIMED_OUT, FAILURE_KILLED};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(Simulation) simulation =
            simulate(&(Program){.period = 20, .failure = kinds[i]}, 20);
        const Comparison *comparison = compare(simulation);
        g_assert_cmpint(comparison->verdict, ==, VERDICT_UNCLEAR);
        g_assert_true(isnan(comparison->ratio.low));
        g_assert_cmpint(gate_status_of(comparison, 0.1), ==, GATE_FAILED);
    }
}

static void test_failures_that_fall_on_both_are_passed_over(void)
{
    g_autoptr(Simulation) simulation =
        simulate(&(Program){.period = 10, .failure = FAILURE_KILLED, .in_both = true}, 20);
    g_assert_cmpint(compare(simulation)->verdict, ==, VERDICT_SAME);
}

static void test_two_rounds_that_disagree_give_no_interval(void)
{
    g_autoptr(Simulation) simulation = simulate(&(Program){.period = 2, .factor = 3}, 2);
    const Comparison *comparison = compare(simulation);
    g_assert_cmpint(comparison->earned.doubt, ==, DOUBT_FEW_UNITS);
    g_assert_true(isnan(comparison->ratio.high));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(test) g_test_add_func("/earned/" #test, test)
    ADD(test_rare_slow_runs_are_a_variants_cost);
    ADD(test_too_few_slow_runs_to_tell_allow_no_same_and_no_pass);
    ADD(test_slow_runs_that_fall_on_both_leave_the_interval_sharp);
    ADD(test_a_variant_that_fails_alone_gets_no_verdict_and_fails_the_gate);
    ADD(test_failures_that_fall_on_both_are_passed_over);
    ADD(test_two_rounds_that_disagree_give_no_interval);
    return g_test_run();
}
