/* The product's own schedule and analysis, fed with recorded noise, keep the promised error rates.
 */
#include "analysis/analysis.h"
#include "analysis/collect.h"
#include "base/files.h"
#include "simulation.h"

#include <math.h>

/* Reports of many cells take as much longer to simulate, so there are fewer. */
enum { MOST_REPORTS = 1500, LEAST_REPORTS = 300, SHORT_BUDGET = 25, LONG_BUDGET = 220 };

DEFINE_LIST(GArrayList, GArray)

typedef struct {
    const char *file;
    int cells, variants; /* besides the baseline, which a cell's comparisons share */
    double effect;
} Scenario;

/* Every round seeds a generator for its order of variants, which took half of the simulation's
 * time. The linker sends those calls to copy_generator, which gives the same numbers. */
GRand *seed_generator(const guint32 *seed,
                      guint length) __asm__("__real_g_rand_new_with_seed_array");
GRand *copy_generator(const guint32 *seed,
                      guint length) __asm__("__wrap_g_rand_new_with_seed_array");

GRand *copy_generator(const guint32 *seed, guint length)
{
    static GHashTable *by_seed;
    if (!by_seed)
        by_seed = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autoptr(GBytes) key = g_bytes_new(seed, length * sizeof *seed);
    GRand *generator = g_hash_table_lookup(by_seed, key);
    if (!generator) {
        generator = seed_generator(seed, length);
        g_hash_table_insert(by_seed, g_bytes_ref(key), generator);
    }
    return g_rand_copy(generator);
}

/* Lists of log ratios, one for each program, machine and design. The last two columns are times. */
static GArrayList *read_noise(const char *name)
{
    g_autofree char *text =
        file_text(g_test_get_filename(G_TEST_DIST, "data", "noise", name, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", -1);
    g_autoptr(GHashTable) by_kind = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GArrayList *kinds = list_new_owning((GDestroyNotify)g_array_unref);
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ",", -1);
        g_autofree char *kind = g_strconcat(fields[0], fields[1], fields[2], NULL);
        if (!g_hash_table_contains(by_kind, kind)) {
            list_add(kinds, g_array_new(false, false, sizeof(double)));
            g_hash_table_insert(by_kind, g_strdup(kind), AT(kinds, kinds->len - 1));
        }
        guint count = g_strv_length(fields);
        double ratio =
            log(g_ascii_strtod(fields[count - 1], NULL) / g_ascii_strtod(fields[count - 2], NULL));
        g_array_append_val((GArray *)g_hash_table_lookup(by_kind, kind), ratio);
    }
    return kinds;
}

static double draw(GRand *random, const GArray *noise)
{
    return g_array_index(noise, double, g_rand_int_range(random, 0, (int)noise->len)) *
           (g_rand_boolean(random) ? 1 : -1);
}

typedef struct {
    const Scenario *scenario;
    GRand *random;
    const GArray *noise;
    double pair; /* the log ratio of the round that is under way */
} Draws;

/* With one variant the recorded pairs serve as they are, and the noise slows one side or the other.
 * Several variants share their baseline's noise. */
static void run(Simulation *simulation, guint cell, int variant, const RoundPlan *plan,
                Sample *sample)
{
    Draws *draws = simulation->data;
    bool several = draws->scenario->variants > 1;
    if (several || variant == plan->order[0])
        draws->pair = draw(draws->random, draws->noise);
    double noise = several ? draws->pair / G_SQRT2 : fmax(0, variant ? draws->pair : -draws->pair);
    sample_add(sample, NULL, METRIC_OWN, exp((variant ? draws->scenario->effect : 0) + noise));
}

/* True if it has a verdict. `budget` is in rounds for each cell. */
static bool simulate_report(Draws *draws, int budget, int *covered)
{
    const Scenario *scenario = draws->scenario;
    g_autoptr(Simulation) simulation = simulation_new(NULL, 1 + scenario->variants,
                                                      (Settings){.precision = 0.005,
                                                                 .budget = budget * scenario->cells,
                                                                 .design = DESIGN_INTERLEAVED});
    simulation->run = run;
    simulation->data = draws;
    for (int cell = 0; cell < scenario->cells; cell++)
        simulation_add_cell(simulation, false);
    simulation_run_to_verdicts(simulation);
    g_autoptr(Dataset) dataset = dataset_from_session(simulation->store->session);
    const Analysis *analysis = analyse(dataset, simulation_question(simulation));
    bool any = false;
    EACH (const Finding, finding, analysis->findings) {
        EACH (const Comparison, comparison, finding->comparisons) {
            any |= comparison->verdict >= VERDICT_BETTER;
            *covered += comparison->ratio.low <= exp(scenario->effect) &&
                        exp(scenario->effect) <= comparison->ratio.high;
        }
    }
    return any;
}

static void test_error_rates(const void *data)
{
    const Scenario *scenario = data;
    g_autoptr(GArrayList) kinds = read_noise(scenario->file);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int count = scenario->cells * scenario->variants, reports_with_verdict = 0, covered = 0;
    int reports = MAX(LEAST_REPORTS, MOST_REPORTS / scenario->cells);
    for (int report = 0; report < reports; report++)
        reports_with_verdict +=
            simulate_report(&(Draws){scenario, random, AT(kinds, report / 2 % kinds->len), 0},
                            report % 2 ? SHORT_BUDGET : LONG_BUDGET, &covered);
    double verdict_rate = (double)reports_with_verdict / reports,
           coverage = (double)covered / reports / count;
    g_test_message("reports with a verdict %.1f%%, coverage %.1f%%", 100 * verdict_rate,
                   100 * coverage);
    if (scenario->effect == 0)
        g_assert_cmpfloat(verdict_rate, <=, 0.05);
    else
        g_assert_cmpfloat(verdict_rate, >, 0.6);
    g_assert_cmpfloat(coverage, >=, 0.94);
}

int main(int argc, char **argv)
{
    static const char *const files[] = {"pairs.csv", "lua.csv"};
    static const Scenario shapes[] = {{NULL, 1, 1, 0},    {NULL, 4, 1, 0}, {NULL, 1, 4, 0},
                                      {NULL, 20, 1, 0},   {NULL, 5, 4, 0}, {NULL, 1, 1, 0.04},
                                      {NULL, 1, 4, -0.04}};
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(files) * G_N_ELEMENTS(shapes); i++) {
        Scenario *scenario = g_memdup2(&shapes[i % G_N_ELEMENTS(shapes)], sizeof *scenario);
        scenario->file = files[i / G_N_ELEMENTS(shapes)];
        g_autofree char *name =
            g_strdup_printf("/stopping/%s/%d-cells-of-%d-with-effect-%g", scenario->file,
                            scenario->cells, scenario->variants, scenario->effect);
        g_test_add_data_func_full(name, scenario, test_error_rates, g_free);
    }
    return g_test_run();
}
