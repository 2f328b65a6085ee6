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
    double loss;  /* of the second variant, in the log of every run's cost */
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
               (is_odd ? program->factor : 1) *
                   exp(variant * program->loss + 0.002 * sin(2.4 * run + 2 * variant)));
    if (is_odd && program->failure)
        sample_spoil(sample, (Failure){.kind = program->failure}, "it went wrong");
}

static Simulation *new_interleaved_pair(Settings settings, SimulatedRun *run, void *data)
{
    settings.design = DESIGN_INTERLEAVED;
    Simulation *simulation = simulation_new(NULL, 2, settings);
    simulation->run = run;
    simulation->data = data;
    return simulation;
}

/* `rounds` may be AUTOMATIC. */
static Simulation *simulate(Program *program, int rounds)
{
    Settings settings = settings_default();
    settings.rounds = rounds;
    Simulation *simulation = new_interleaved_pair(settings, run_program, program);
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

static void test_a_variant_that_fails_alone_may_be_worse_but_never_the_same(void)
{
    g_autoptr(Simulation) close = simulate(
                              &(Program){.period = 20, .failure = FAILURE_KILLED, .loss = 0.005},
                              20),
                          far = simulate(
                              &(Program){.period = 20, .failure = FAILURE_KILLED, .loss = 0.1}, 20);
    g_assert_cmpint(compare(close)->verdict, ==, VERDICT_UNCLEAR);
    g_assert_cmpint(compare(close)->earned.doubt, ==, DOUBT_VARIANT_FAILS);
    g_assert_cmpint(compare(far)->verdict, ==, VERDICT_WORSE);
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

/* A server whose runs take a second each. */
typedef struct {
    double (*cost)(double uptime); /* of the second variant; the first costs 1 */
    int start;
    double uptime[2];
} Server;

static void run_server(Simulation *simulation, guint cell, int variant, const RoundPlan *plan,
                       Sample *sample)
{
    Server *server = simulation->data;
    if (plan->start != server->start)
        *server = (Server){server->cost, plan->start, {0}};
    double uptime = ++server->uptime[variant], luck = 0.003 * sin(2.4 * plan->start + 2 * variant),
           noise = 0.003 * sin(7.1 * (uptime + plan->start) + 2 * variant);
    sample_add(sample, NULL, METRIC_OWN, (variant ? server->cost(uptime) : 1) * exp(luck + noise));
    sample_add(sample, NULL, METRIC_UPTIME, uptime);
}

static void add_server(Simulation *simulation, bool relinked)
{
    ScheduledCell *cell = simulation_add_cell(simulation, relinked);
    cell->has_server = cell->keeps_servers = true;
    cell->state.long_run = LONG_START;
    cell->state.series->long_run_from = 1;
}

static Simulation *serve(Server *server, double budget)
{
    Settings settings = settings_default();
    settings.budget = budget;
    Simulation *simulation = new_interleaved_pair(settings, run_server, server);
    add_server(simulation, false);
    simulation_run_to_verdicts(simulation);
    return simulation;
}

static double is_steady(double uptime)
{
    return 1.05;
}

static double warms_up(double uptime)
{
    return uptime < 10 ? 1.4 : 0.25;
}

static double takes_snapshots(double uptime)
{
    return (int)uptime % 12 < 9 ? 1 : 3;
}

static double stalls_once(double uptime)
{
    return uptime == 25 ? 20 : 1;
}

static double keeps_slowing(double uptime)
{
    return 0.9 + uptime / 100;
}

static void test_a_long_start_that_agrees_leaves_the_verdict_sharp(void)
{
    g_autoptr(Simulation) simulation = serve(&(Server){.cost = is_steady}, 600);
    const Comparison *comparison = compare(simulation);
    g_assert_cmpint(comparison->earned.basis, ==, BASIS_TRIMMED);
    g_assert_cmpint(comparison->earned.doubt, ==, DOUBT_NONE);
    g_assert_cmpfloat_with_epsilon(comparison->uptime, 30, 1.5);
    assert_holds(comparison, 1.05);
    simulation_run_to_verdicts(simulation);
    g_assert_cmpstr(simulation->log->str, ==, "");
}

/* Equal servers, whose starts differ far more than their runs. Their layouts do not differ. */
typedef struct {
    GRand *dice;
    int start;
    double luck[2], uptime[2];
    double luck_sd;
    double early_gain; /* of the second, in the first five seconds of a start */
} LuckyServer;

static void run_lucky_server(Simulation *simulation, guint cell, int variant, const RoundPlan *plan,
                             Sample *sample)
{
    LuckyServer *server = simulation->data;
    if (plan->start != server->start) {
        server->start = plan->start;
        for (int i = 0; i < 2; i++) {
            server->luck[i] = server->luck_sd * simulation_normal(server->dice);
            server->uptime[i] = 0;
        }
    }
    double gain = variant && server->uptime[variant] < 5 ? server->early_gain : 0;
    sample_add(sample, NULL, METRIC_OWN,
               exp(server->luck[variant] - gain + 0.003 * simulation_normal(server->dice)));
    sample_add(sample, NULL, METRIC_UPTIME, ++server->uptime[variant]);
}

static Simulation *serve_with_luck(LuckyServer *server, double budget)
{
    Settings settings = settings_default();
    settings.budget = budget;
    settings.seed = 1;
    Simulation *simulation = new_interleaved_pair(settings, run_lucky_server, server);
    add_server(simulation, true);
    simulation_run_to_verdicts(simulation);
    return simulation;
}

static void test_short_starts_that_never_settle_leave_a_quarter_for_the_long_one(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    g_autoptr(Simulation) simulation =
        serve_with_luck(&(LuckyServer){.dice = dice, .luck_sd = 0.1}, 600);
    g_assert_cmpfloat_with_epsilon(compare(simulation)->uptime, 75, 5);
}

/* Of 40 studies with the default budget, how many have an interval that leaves out equality, and
 * how many have a doubt. */
static void count_misses(double early_gain, int *misses, int *doubts)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (int try = 0; try < 40; try++) {
        g_autoptr(Simulation) simulation = serve_with_luck(
            &(LuckyServer){.dice = dice, .luck_sd = 0.015, .early_gain = early_gain}, 600);
        const Comparison *comparison = compare(simulation);
        *misses += comparison->ratio.high < 1 || comparison->ratio.low > 1;
        *doubts += comparison->earned.doubt != DOUBT_NONE;
    }
}

/* The gain is under twice the luck of a start, which one long start cannot show. */
static void test_a_small_gain_that_does_not_last_is_no_verdict(void)
{
    int misses = 0, doubts = 0;
    count_misses(0.035, &misses, &doubts);
    g_assert_cmpint(misses, <=, 3);
}

static void test_extended_starts_seldom_cast_doubt_on_a_steady_server(void)
{
    int misses = 0, doubts = 0;
    count_misses(0, &misses, &doubts);
    g_assert_cmpint(misses, <=, 3);
    g_assert_cmpint(doubts, <=, 5);
}

static void test_a_lucky_long_start_is_not_taken_for_a_change(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    int misled = 0;
    for (int try = 0; try < 300; try++) {
        g_autoptr(Simulation) simulation =
            serve_with_luck(&(LuckyServer){.dice = dice, .luck_sd = 0.015}, 200);
        misled += compare(simulation)->earned.basis == BASIS_LONG_START;
    }
    g_assert_cmpint(misled, <=, 4);
}

/* This budget has room for five short starts, whose spread is then poorly known. */
static void test_a_long_start_after_few_short_ones_adds_no_false_verdicts(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    int misled = 0, judged = 0;
    for (int try = 0; try < 2000; try++) {
        g_autoptr(Simulation) simulation =
            serve_with_luck(&(LuckyServer){.dice = dice, .luck_sd = 0.015}, 18);
        const Comparison *comparison = compare(simulation);
        judged += !doubt_withholds(comparison->earned.doubt);
        misled += comparison->verdict == VERDICT_BETTER || comparison->verdict == VERDICT_WORSE;
    }
    g_assert_cmpint(judged, >, 1900);
    g_assert_cmpint(misled, <=, 70);
}

static void test_a_long_start_makes_up_for_the_short_one_that_it_displaced(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    double shares[200];
    for (size_t try = 0; try < G_N_ELEMENTS(shares); try++) {
        g_autoptr(Simulation) simulation =
            serve_with_luck(&(LuckyServer){.dice = dice, .luck_sd = 0.015}, 18);
        const Comparison *comparison = compare(simulation);
        shares[try] = estimate_half_width(comparison->earned.estimate, 0.98) /
                      estimate_half_width(comparison->paired.trimmed, 0.98);
    }
    g_assert_cmpfloat(median(shares, G_N_ELEMENTS(shares)), <, 0.75);
}

static void test_one_more_start_counts_in_full_however_far_off(void)
{
    const double starts[] = {0.3, -0.1, 0.2, 0, 0.1, 5};
    Estimate all = estimate_mean(starts, 6),
             added = estimate_with_one_more(estimate_mean(starts, 5), 5, starts[5]),
             trimmed = estimate_with_one_more(estimate_trimmed(starts, 5), 5, starts[5]);
    g_assert_cmpfloat_with_epsilon(added.value, all.value, 1e-12);
    g_assert_cmpfloat_with_epsilon(added.error, all.error, 1e-12);
    g_assert_cmpfloat(added.df, ==, 5);
    g_assert_cmpfloat(trimmed.error, >, all.error);
    g_assert_cmpfloat(trimmed.df, ==, 3);
}

static void test_a_server_that_warms_up_is_measured_warm(void)
{
    g_autoptr(Simulation) simulation = serve(&(Server){.cost = warms_up}, 600);
    const Comparison *comparison = compare(simulation);
    g_assert_cmpint(comparison->verdict, ==, VERDICT_BETTER);
    assert_holds(comparison, 0.25);
    g_assert_cmpfloat_with_epsilon(comparison->variant->level, 0.25, 0.01);
}

static void test_periodic_work_is_in_the_verdict(void)
{
    g_autoptr(Simulation) simulation = serve(&(Server){.cost = takes_snapshots}, 600);
    const Comparison *comparison = compare(simulation);
    g_assert_cmpint(comparison->verdict, ==, VERDICT_WORSE);
    assert_holds(comparison, 1.5);
}

static void test_a_stall_that_never_comes_again_is_outlasted(void)
{
    g_autoptr(Simulation) ample = serve(&(Server){.cost = stalls_once}, 600);
    g_assert_cmpint(compare(ample)->verdict, ==, VERDICT_SAME);
    g_assert_cmpfloat(compare(ample)->uptime, >, 50);
}

static void test_a_server_that_never_settles_gets_no_verdict(void)
{
    g_autoptr(Simulation) simulation = serve(&(Server){.cost = keeps_slowing}, 600);
    const Comparison *comparison = compare(simulation);
    g_assert_cmpint(comparison->earned.doubt, ==, DOUBT_NOT_STEADY);
    g_assert_cmpint(gate_status_of(comparison, 5), ==, GATE_UNCLEAR);
}

static void crash_late(Simulation *simulation, guint cell, int variant, const RoundPlan *plan,
                       Sample *sample)
{
    if (variant < 2)
        run_server(simulation, cell, variant, plan, sample);
    else if (plan->kind == ROUND_LONG)
        sample_spoil(sample, (Failure){.kind = FAILURE_KILLED}, "it went wrong");
}

static void test_a_failure_in_a_sliced_long_start_leaves_it_to_the_others(void)
{
    g_autoptr(Simulation) simulation = simulation_new(NULL, 3, settings_default());
    simulation->run = crash_late;
    simulation->data = &(Server){.cost = warms_up};
    add_server(simulation, false);
    simulation_run_to_verdicts(simulation);
    const Comparison *comparison = compare(simulation);
    g_assert_cmpint(comparison->cell->design, ==, DESIGN_LOCKSTEP);
    assert_holds(comparison, 0.25);
}

static void test_the_long_start_comes_out_of_the_budget(void)
{
    g_autoptr(Simulation) simulation = serve(&(Server){.cost = keeps_slowing}, 40);
    g_assert_cmpfloat(AT(simulation->cells, 0)->state.series->seconds, <=, 40);
    g_assert_cmpfloat(compare(simulation)->uptime, >=, 10);
}

static double warms_up_soon(double uptime)
{
    return uptime < 3 ? 1.4 : 0.25;
}

/* Whatever the budget, the short starts never have the last word. */
static void test_a_small_budget_gives_a_long_start_or_no_verdict(void)
{
    int verdicts = 0, unchecked = 0;
    for (int budget = 4; budget <= 60; budget += 2) {
        g_autoptr(Simulation) simulation = serve(&(Server){.cost = warms_up_soon}, budget);
        const Comparison *comparison = compare(simulation);
        g_assert_cmpint(comparison->verdict, !=, VERDICT_WORSE);
        g_assert_cmpfloat(AT(simulation->cells, 0)->state.series->seconds, <=, 1.25 * budget);
        verdicts += comparison->verdict == VERDICT_BETTER;
        unchecked += comparison->earned.doubt == DOUBT_NO_LONG_RUN;
    }
    g_assert_cmpint(verdicts, >, 0);
    g_assert_cmpint(unchecked, >, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(test) g_test_add_func("/earned/" #test, test)
    ADD(test_rare_slow_runs_are_a_variants_cost);
    ADD(test_too_few_slow_runs_to_tell_allow_no_same_and_no_pass);
    ADD(test_slow_runs_that_fall_on_both_leave_the_interval_sharp);
    ADD(test_a_variant_that_fails_alone_gets_no_verdict_and_fails_the_gate);
    ADD(test_a_variant_that_fails_alone_may_be_worse_but_never_the_same);
    ADD(test_failures_that_fall_on_both_are_passed_over);
    ADD(test_two_rounds_that_disagree_give_no_interval);
    ADD(test_a_long_start_that_agrees_leaves_the_verdict_sharp);
    ADD(test_a_long_start_makes_up_for_the_short_one_that_it_displaced);
    ADD(test_one_more_start_counts_in_full_however_far_off);
    ADD(test_a_server_that_warms_up_is_measured_warm);
    ADD(test_periodic_work_is_in_the_verdict);
    ADD(test_a_stall_that_never_comes_again_is_outlasted);
    ADD(test_a_server_that_never_settles_gets_no_verdict);
    ADD(test_the_long_start_comes_out_of_the_budget);
    ADD(test_short_starts_that_never_settle_leave_a_quarter_for_the_long_one);
    ADD(test_a_small_budget_gives_a_long_start_or_no_verdict);
    ADD(test_a_failure_in_a_sliced_long_start_leaves_it_to_the_others);
    if (g_test_slow()) {
        ADD(test_a_small_gain_that_does_not_last_is_no_verdict);
        ADD(test_extended_starts_seldom_cast_doubt_on_a_steady_server);
        ADD(test_a_lucky_long_start_is_not_taken_for_a_change);
        ADD(test_a_long_start_after_few_short_ones_adds_no_false_verdicts);
    }
    return g_test_run();
}
