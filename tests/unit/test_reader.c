/* The store's reader, on a file that the store itself writes. */
#include "analysis/analysis.h"
#include "analysis/collect.h"
#include "base/files.h"
#include "base/progress.h"
#include "report/compose.h"
#include "report/formats/formats.h"
#include "simulation.h"
#include "store/read.h"

#include <sys/mman.h>

enum { ROUNDS = 6 };

static int warnings;

static void count_warning(ProgressKind kind, const char *message)
{
    warnings += kind == PROGRESS_WARNING;
}

static void run_suite(Simulation *simulation, guint cell, int variant, const RoundPlan *plan,
                      Sample *sample)
{
    sample_add(sample, NULL, METRIC_OWN, variant ? 0.8 : 1);
    sample_add(sample, "print", METRIC_OWN, variant ? 0.8 : 1);
    sample_add(sample, "parse", METRIC_OWN, variant ? 3 : 2);
}

/* A session with another margin, and then one with a cell of ROUNDS rounds. */
static char *write_store(void)
{
    g_autofree char *work = g_dir_make_tmp(NULL, NULL), *path = path_join(work, STORE_FILE);
    for (int session = 0; session < 2; session++) {
        Settings settings = {.rounds = session ? ROUNDS : 2,
                             .margin = session ? 0.03 : 0.5,
                             .design = DESIGN_INTERLEAVED};
        g_autoptr(Simulation) simulation = simulation_new(work, 2, settings);
        simulation->run = run_suite;
        simulation_add_cell(simulation, true);
        simulation_run_to_verdicts(simulation);
    }
    char *text = file_text(path);
    tree_remove(work, NULL);
    return text;
}

static ResultsFile *open_text(const char *text, Results *results)
{
    g_auto(Descriptor) fd = memfd_create("store", 0);
    g_assert_true(fd_write(fd, text, strlen(text)));
    return results_file_of_store(fd, "store", results, NULL);
}

static bool is_any_run(void *data, int number, const HostRunList *runs)
{
    return true;
}

static const Analysis *analyse_text(Arena *arena, const char *text)
{
    g_autoptr(Results) unused = results_new();
    warnings = 0;
    g_autoptr(ResultsFile) file = open_text(text, unused);
    const Results *results = arena_keep(arena, results_file_search(file, true, is_any_run, NULL),
                                        (GDestroyNotify)results_free);
    g_autoptr(HostRunList) runs = results_last_runs(results);
    g_assert_cmpuint(runs->len, ==, 1);
    Dataset *dataset =
        arena_keep(arena, dataset_from_session(AT(runs, 0)->session), (GDestroyNotify)dataset_free);
    Analysis *analysis = analyse(
        dataset, &(Question){.variants = arena_list(arena), .workloads = arena_list(arena)});
    g_autoptr(GString) report = g_string_new(NULL);
    render_html(report_compose(analysis), report);
    g_assert_false(g_regex_match_simple("(?i)\\b(nan|inf)\\b", report->str, 0, 0));
    return analysis;
}

static void assert_figures(const Analysis *analysis, int least_rounds)
{
    g_assert_cmpfloat(analysis->dataset->settings.margin, ==, 0.03);
    g_assert_cmpuint(analysis->findings->len, ==, 2);
    EACH (const Finding, finding, analysis->findings) {
        const Comparison *comparison = AT(finding->comparisons, 0);
        g_assert_cmpint(comparison->paired.rounds, >=, least_rounds);
        g_assert_cmpfloat_with_epsilon(comparison->ratio.ratio,
                                       g_strcmp0(finding->cell->case_name, "parse") ? 0.8 : 1.5,
                                       1e-9);
    }
}

static void test_any_damaged_line_costs_at_most_one_round(void)
{
    g_autofree char *text = write_store();
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; **line; line++) {
        g_autoptr(Arena) arena = arena_new();
        bool of_round = strstr(*line, "\"round\":");
        (*line)[9] ^= 0x20;
        const char *damaged = arena_take_text(arena, g_strjoinv("\n", lines));
        (*line)[9] ^= 0x20;
        assert_figures(analyse_text(arena, damaged), ROUNDS - of_round);
        g_assert_cmpint(warnings, ==, 1);
    }
}

static void test_what_is_unknown_is_passed_over_in_silence(void)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) text = g_string_new(arena_take_text(arena, write_store()));
    g_string_replace(text, "}\n",
                     ",\"big\":18446744073709551615,\"huge\":[-1e999,{\"x\":\"\\u0000\"}]}\r\n"
                     "{\"record\":\"future\",\"series\":\"other\",\"format\":\"buildoff-results\","
                     "\"version\":9}\n",
                     0);
    assert_figures(analyse_text(arena, text->str), ROUNDS);
    g_assert_cmpint(warnings, ==, 0);
}

static void test_a_value_that_nothing_could_measure_is_damage(void)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) text = g_string_new(arena_take_text(arena, write_store()));
    g_string_replace(text, "\"value\":0.8", "\"value\":1e308", 3);
    assert_figures(analyse_text(arena, text->str), ROUNDS - 1);
}

static void test_only_a_torn_header_passes_for_a_store_without_records(void)
{
    static const char *const texts[] = {"{\"record\":\"hea", "{\"theirs\":1}\n", "some\nnotes\n",
                                        "one line\n", "{\"record\":\"mine\"}\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Results) results = results_new();
        g_autoptr(ResultsFile) file = open_text(texts[i], results);
        g_assert_cmpint(file != NULL, ==, i == 0);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    progress_set_sink(count_warning);
    g_test_add_func("/reader/damage", test_any_damaged_line_costs_at_most_one_round);
    g_test_add_func("/reader/unknown", test_what_is_unknown_is_passed_over_in_silence);
    g_test_add_func("/reader/absurd", test_a_value_that_nothing_could_measure_is_damage);
    g_test_add_func("/reader/foreign", test_only_a_torn_header_passes_for_a_store_without_records);
    return g_test_run();
}
