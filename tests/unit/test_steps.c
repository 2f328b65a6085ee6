/* The search for steps, with its own policy and schedule, on made-up commits and samples. */
#include "simulation.h"

#include "base/files.h"
#include "history/span_test_policy.h"
#include "history/steps.h"

#include <math.h>

enum { LENGTH = 64 };

#define RUN_SECONDS 0.15

typedef struct {
    Arena *arena;
    GRand *random;
    double noise;             /* the SD of a run, as a share */
    double steps[LENGTH + 1]; /* what each commit adds */
    bool broken[LENGTH + 1];
    int lies; /* so many halvings get the wrong answer */
    double budget;
    char *folder;
    int examined, tests;
    const SpanTest *test;
    CommitList *running;
    SearchBackend backend;
} World;

static void world_free(World *world)
{
    tree_remove(world->folder, NULL);
    g_free(world->folder);
    g_rand_free(world->random);
    arena_free(world->arena);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(World, world_free)

static World *world_new(guint32 seed, double noise)
{
    Arena *arena = arena_new();
    World *world = arena_make(arena, World);
    *world = (World){.arena = arena,
                     .random = g_rand_new_with_seed(seed),
                     .noise = noise,
                     .budget = 480,
                     .folder = g_dir_make_tmp("buildoff-test-XXXXXX", NULL)};
    return world;
}

static bool examine(void *data, Commit *commit, GError **error)
{
    World *world = data;
    world->examined++;
    *(world->broken[commit->order] ? &commit->problem : &commit->code) = commit->id;
    return true;
}

static void run(Simulation *simulation, guint cell, int variant, const RoundPlan *plan,
                Sample *sample)
{
    World *world = simulation->data;
    int order = AT(world->running, variant)->order;
    const SpanList *spans = world->test->spans;
    double level = 0;
    for (int i = 0; i <= order; i++)
        level += log1p(world->steps[i]);
    if (world->lies && AT(spans, 0)->aim == AIM_HALVE && variant == 1)
        for (int i = AT(spans, 0)->from->order + 1; i <= AT(spans, 1)->to->order; i++)
            level += log1p(world->steps[i]) * (i <= order ? -1 : 1);
    sample_add(sample, NULL, METRIC_OWN,
               exp(level + world->noise * simulation_normal(world->random)));
}

static bool measure(void *data, const SpanTest *test, const char *name, bool *settled,
                    GError **error)
{
    World *world = data;
    g_autoptr(GHashTable) names = table_new();
    g_autoptr(CommitList) running = list_new();
    EACH (const Span, span, test->spans) {
        Commit *const ends[] = {span->from, span->to};
        for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
            if (list_has(running, ends[i]))
                continue;
            table_set(names, ends[i]->code, (char[]){(char)('a' + running->len), 0});
            list_add(running, ends[i]);
        }
    }
    /* A simulated round takes a second, however many run in it. */
    SpanTest scaled = *test;
    scaled.seconds /= RUN_SECONDS * running->len;
    SpanTestRounds rounds = {&scaled, world->backend.settings, names, "", &(LongNeed){0}, false};
    g_autoptr(Simulation) simulation =
        simulation_new(NULL, (int)running->len, world->backend.settings);
    simulation->run = run;
    simulation->data = world;
    world->test = test;
    world->running = running;
    const Series *series = simulation_add_cell(simulation, false)->state.series;
    simulation_run(simulation, span_test_policy(&rounds));
    span_test_read(&rounds, series, world->backend.timeline);
    world->lies -= world->lies && AT(test->spans, 0)->aim == AIM_HALVE;
    world->backend.spent += series->seconds * RUN_SECONDS * running->len;
    world->tests++;
    *settled = !rounds.ran_out;
    return true;
}

static void list_tracks(void *data)
{
}

/* Commit 0 is the start, and each one's hash is its number. */
static const Timeline *search(World *world, int length, bool is_history)
{
    Arena *arena = world->arena;
    g_autoptr(GString) log = g_string_new(NULL);
    for (int i = length; i >= 0; i--)
        g_string_append_printf(log, "%c %d %d\tCommit\n", i ? '>' : '-', i, i - 1);
    const Range *range = range_parse(arena, (RangeText){is_history, "", "0", log->str}, NULL);
    g_autofree char *path = path_join(world->folder, "journal");
    g_autoptr(Journal) journal = journal_open(path, "key", false, NULL);
    world->examined = world->tests = 0;
    world->backend = (SearchBackend){world,
                                     examine,
                                     measure,
                                     list_tracks,
                                     timeline_new(arena),
                                     settings_default(),
                                     journal,
                                     10,
                                     RUN_SECONDS,
                                     1,
                                     0};
    world->backend.timeline->is_history = is_history;
    world->backend.settings.design = DESIGN_INTERLEAVED;
    world->backend.settings.budget = world->budget;
    g_assert_true(steps_find(&world->backend, range, NULL));
    return world->backend.timeline;
}

/* As in "12 30,31,32". */
static const char *named(const World *world, const Timeline *timeline)
{
    Strings *steps = arena_list(world->arena);
    EACH (const Change, step, timeline->steps) {
        g_autoptr(Strings) ids = TEXTS_OF(step->candidates, id);
        list_add(steps, arena_take_text(world->arena, strings_join(ids, ",")));
    }
    return arena_take_text(world->arena, strings_join(steps, " "));
}

static void test_every_step_is_found_even_at_the_ends_or_side_by_side(void)
{
    g_autoptr(World) world = world_new(1, 0.005);
    world->steps[1] = world->steps[41] = 0.1;
    world->steps[42] = 0.03;
    world->steps[64] = -0.2;
    g_assert_cmpstr(named(world, search(world, LENGTH, false)), ==, "1 41 42 64");
}

static void test_wrong_turns_are_put_right(void)
{
    g_autoptr(World) world = world_new(2, 0.005);
    world->steps[23] = 0.1;
    world->lies = 3;
    g_assert_cmpstr(named(world, search(world, LENGTH, false)), ==, "23");
    g_assert_cmpint(world->lies, ==, 0);
}

static void test_a_step_among_broken_commits_lists_them_all(void)
{
    g_autoptr(World) world = world_new(3, 0.005);
    world->broken[0] = world->broken[31] = world->broken[32] = world->broken[33] =
        world->broken[64] = true;
    world->steps[32] = 0.1;
    g_assert_cmpstr(named(world, search(world, LENGTH, false)), ==, "31,32,33,34");
}

static void test_a_spent_budget_leaves_candidates_and_a_larger_one_narrows_them(void)
{
    g_autoptr(World) world = world_new(4, 0.005);
    world->steps[20] = world->steps[35] = 0.1;
    world->steps[43] = 1 / 1.1 - 1;
    world->budget = 1;
    const Timeline *timeline = search(world, LENGTH, false);
    g_assert_cmpuint(timeline->steps->len, ==, 1);
    g_assert_cmpuint(AT(timeline->steps, 0)->candidates->len, ==, 16);
    world->budget = 480;
    g_assert_cmpstr(named(world, search(world, LENGTH, false)), ==, "20 35 43");
}

static void test_a_longer_history_measures_only_what_is_new(void)
{
    g_autoptr(World) world = world_new(5, 0.005);
    world->steps[9] = world->steps[64] = 0.05;
    g_assert_cmpuint(search(world, LENGTH - 1, true)->levels->len, ==, LENGTH);
    g_assert_cmpstr(named(world, search(world, LENGTH - 1, true)), ==, "9");
    g_assert_cmpint(world->examined + world->tests, ==, 0);
    g_assert_cmpstr(named(world, search(world, LENGTH, true)), ==, "9 64");
    g_assert_cmpint(world->examined, ==, 1);
    g_assert_cmpint(world->tests, ==, 2);
}

/* Counts the ranges, with a 3% and a 10% step, in which both are named, and the steps that are
 * none. */
static void count_outcomes(double noise, int tries, int *both, int *false_steps)
{
    for (int seed = 0; seed < tries; seed++) {
        g_autoptr(World) world = world_new(100 + (guint32)seed, noise);
        int small = g_rand_int_range(world->random, 1, LENGTH + 1),
            large = (small + g_rand_int_range(world->random, 0, LENGTH - 1)) % LENGTH + 1,
            right = 0;
        world->steps[small] = 0.03;
        world->steps[large] = 0.1;
        const Timeline *timeline = search(world, LENGTH, seed % 2);
        EACH (const Change, step, timeline->steps) {
            bool real = false;
            EACH (const Commit, commit, step->candidates)
                real |= world->steps[commit->order] != 0;
            right += real && step->candidates->len == 1;
            *false_steps += !real;
        }
        *both += right == 2;
    }
}

static void test_noise_hides_steps_at_worst_and_makes_none(void)
{
    enum { TRIES = 10 };
    int both = 0, false_steps = 0;
    count_outcomes(0.025, TRIES, &both, &false_steps);
    g_assert_cmpint(both, >=, TRIES - 1);
    count_outcomes(0.1, TRIES, &both, &false_steps);
    g_assert_cmpint(false_steps, <=, 1);
}

static void test_a_range_with_no_step_names_none(void)
{
    for (guint32 seed = 0; seed < 6; seed++) {
        g_autoptr(World) world = world_new(seed, 0.03);
        g_assert_cmpstr(named(world, search(world, LENGTH, seed % 2)), ==, "");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(test) g_test_add_func("/steps/" #test, test)
    ADD(test_every_step_is_found_even_at_the_ends_or_side_by_side);
    ADD(test_wrong_turns_are_put_right);
    ADD(test_a_step_among_broken_commits_lists_them_all);
    ADD(test_a_spent_budget_leaves_candidates_and_a_larger_one_narrows_them);
    ADD(test_a_longer_history_measures_only_what_is_new);
    ADD(test_noise_hides_steps_at_worst_and_makes_none);
    ADD(test_a_range_with_no_step_names_none);
    return g_test_run();
}
