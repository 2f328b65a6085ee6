/* What keeps unlike things from being compared as one: names of benchmarks, and input files. */
#include "analysis/differing_input.h"
#include "measure/outcome.h"

#include "base/text.h"

#define HEADING "Benchmark   Time   CPU   Iterations\n"
#define ROW(name, time, count) name " " #time " ns " #time " ns " #count "\n"
#define MEAN(name, time, count) \
    ROW(name "_mean", time, count) ROW(name "_median", time, count) ROW(name "_stddev", 1, count)
#define CSV(name, time, count) "\"" name "\"," #count "," #time "," #time ",ns,,,,,\n"
#define JSON(time, index)                                                  \
    "{\"name\": \"a\", \"run_type\": \"iteration\", \"real_time\": " #time \
    ", \"repetition_index\": " #index "}"
#define RUNNING(program) "Running " program "\nRun on (2 X 3000 MHz CPU s)\n"
#define DB(name, rate) name " : 1.0 micros/op " #rate " ops/sec\n"
#define JOB(group, rate) \
    "j: (groupid=" #group ", jobs=1): err= 0: pid=1\n read: IOPS=" #rate ", BW=1\n"
#define TABLE(unit, time) \
    "| ns/" unit " | " unit "/s | err% | total | benchmark\n| " #time " | 1 | 0.1% | 0.01 | `a`\n"

static void test_cases_with_one_name(void)
{
    static const struct {
        const char *tool, *text, *cases;
    } rows[] = {
        {"google-benchmark", HEADING ROW("a", 10, 9) ROW("b", 5, 9) ROW("a", 20, 9),
         "a=10, b=5, a #2=20"},
        {"google-benchmark",
         HEADING ROW("a", 10, 9) ROW("a", 20, 9) ROW("a", 40, 9) MEAN("a", 30, 2), "a=10, a #2=30"},
        {"google-benchmark", HEADING MEAN("a", 10, 3) MEAN("a", 30, 3), "a=10, a #2=30"},
        {"google-benchmark", "name,iterations,real_time,cpu_time\n" CSV("a", 10, 9) CSV("a", 20, 9),
         "a=10, a #2=20"},
        {"google-benchmark", "{\"benchmarks\": [" JSON(10, 0) "," JSON(30, 1) "," JSON(50, 0) "]}",
         "a=20, a #2=50"},
        {"google-benchmark",
         HEADING ROW("a", 10, 9) HEADING ROW("a", 30, 9) RUNNING("x") RUNNING("x"), "a=20"},
        {"google-benchmark",
         HEADING ROW("a", 10, 9) HEADING ROW("a", 30, 9) RUNNING("x") RUNNING("y"),
         "a=10, a #2=30"},
        {"gobench",
         "pkg: x\nBenchmarkA 9 10 ns/op\nBenchmarkA 9 30 ns/op\npkg: y\nBenchmarkA 9 5 ns/op\n",
         "A=20, A #2=5"},
        {"db_bench", "Entries: 9\n" DB("read", 10) DB("read", 30) DB("compact", 1) DB("read", 50),
         "read=20, compact=1, read #2=50"},
        {"fio", "Starting 3 processes\n" JOB(0, 10) JOB(0, 10) JOB(1, 50),
         "j/read=20, j/read #2=50"},
        {"nanobench", TABLE("op", 10) TABLE("byte", 2) TABLE("op", 30), "a=20, a #2=2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const ToolReader *tool = reader_find(rows[i].tool);
        g_auto(Outcome) outcome = outcome_new();
        g_autoptr(GError) error = NULL;
        outcome_read_tool(&outcome, tool, false, rows[i].text, &error);
        g_assert_no_error(error);
        g_autoptr(Strings) cases = strings_new();
        EACH (const Case, each, outcome.cases)
            strings_addf(cases, "%s=%g", each->name,
                         each->sums[METRIC_OWN] / each->results *
                             (g_str_has_prefix(tool->unit, "ns") ? 1e9 : 1));
        g_autofree char *found = strings_join(cases, ", ");
        g_assert_cmpstr(found, ==, rows[i].cases);
    }
}

static void test_filter_selects_numbered_case(void)
{
    g_autoptr(Strings) cases = strings_new();
    strings_add(cases, "map/8 #2");
    g_autofree char *filter = reader_find("google-benchmark")->filter(cases);
    g_assert_true(regex_matches(filter, "map/8") && regex_matches(filter, "map/8 #2"));
    g_assert_false(regex_matches(filter, "map/80"));
}

static const char *unlike_case(const char *first, const char *again)
{
    g_autoptr(GRegex) pattern = regex_compile("(?<case>[a-z])(?<value>\\d+)", NULL);
    g_auto(Outcome) one = outcome_new(), other = outcome_new();
    g_assert_true(outcome_read_cases(&one, pattern, first, NULL) &&
                  outcome_read_cases(&other, pattern, again, NULL));
    return outcome_unlike_case(&one, &other);
}

static void test_unlike_results(void)
{
    g_assert_cmpstr(unlike_case("a9 b10 b50", "a9 b11 b49"), ==, "b");
    g_assert_null(unlike_case("a10 a50 a10", "a10 a10 a50"));
    g_assert_null(unlike_case("a50 a10 a10 a10", "a50 a10 a10 a10"));
    g_assert_null(unlike_case("a10 a50", "a10"));
}

static void test_differing_input(void)
{
    g_autoptr(Arena) arena = arena_new();
    VariantResult *old = variant_result_new(arena, "old"), *new = variant_result_new(arena, "new");
    table_set(new->data_files, "corpus", "1");
    table_set(new->data_files, "in/deep/added", "1");
    table_set(new->data_folders, "in", "");
    table_set(new->data_folders, "in/deep", "");
    g_assert_null(differing_input(old, new));
    table_set(old->data_files, "corpus", "1");
    g_assert_null(differing_input(old, new));
    table_set(old->data_files, "corpus", "2");
    table_set(old->data_files, "in/gone", "1");
    table_set(old->data_files, "unlisted/own", "1");
    table_set(old->data_folders, "in", "");
    g_autofree char *list = differing_input(old, new);
    g_assert_cmpstr(list, ==, "corpus, in/deep/added, in/gone");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/meant/cases-with-one-name", test_cases_with_one_name);
    g_test_add_func("/meant/filter-selects-numbered-case", test_filter_selects_numbered_case);
    g_test_add_func("/meant/unlike-results", test_unlike_results);
    g_test_add_func("/meant/differing-input", test_differing_input);
    return g_test_run();
}
