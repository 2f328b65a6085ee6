/* Each tool's recorded output, read by `buildoff stats`. */
#include "command.h"

static const char *record(const char *name)
{
    return data_text(fill("tools/{}.stdout", name));
}

static const char *changed(const char *name, const char *old, const char *new)
{
    return replaced(record(name), old, new);
}

static const char *substituted(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    return keep_text(g_regex_replace(regex, text, -1, 0, replacement, 0, NULL));
}

static json_t *before_and_after(const char *before, const char *after)
{
    return stats(file("before", before), file("after", after));
}

/* tests/data/README.md describes this table. */
static json_t *read_expected_values(void)
{
    json_t *tools = json_load_file(data_path("tool-values.json"), 0, NULL);
    g_assert_cmpuint(json_object_size(tools), >, 0);
    return tools;
}

static double seconds_in_unit(const char *unit)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}};
    const char *numerator = substituted(unit ?: "", "/.*", "");
    EACH_ROW (known, units)
        if (g_str_equal(numerator, known->name))
            return known->seconds;
    return 1;
}

static void assert_values(json_t *report, json_t *expected, const char *variant)
{
    json_t *cases = member(expected, "values"), *value;
    section(report, "measurements", 2 * json_object_size(cases));
    const char *name;
    json_object_foreach (cases, name, value) {
        json_t *got =
            entry(report, "measurements", "variant", variant, "case", *name ? name : NULL);
        assert_within(number_at(got, "value") * seconds_in_unit(text_at(got, "unit")),
                      json_number_value(value), 1e-5);
    }
    const char *first = json_object_iter_key(json_object_iter(cases));
    json_object_foreach (json_object_get(expected, "others"), name, value)
        assert_about(entry(report, "secondary", "metric", name, "case", *first ? first : NULL),
                     "value", json_number_value(value));
}

static void test_a_saved_log(void)
{
    json_auto_t *tools = read_expected_values();
    json_t *expected, *got;
    const char *name;
    size_t index;
    json_object_foreach (tools, name, expected) {
        json_t *report = before_and_after(repeated(record(name), 2), repeated(record(name), 2));
        assert_values(report, expected, "after");
        assert_contains(notes(report, "lines"), "read as the output of");
        g_assert_cmpuint(json_array_size(member(report, "comparisons")), >, 0);
        json_array_foreach (member(report, "comparisons"), index, got) {
            bool is_time = g_strv_contains(WORDS("time", "latency"), text_at(got, "metric"));
            assert_text(got, "better", is_time ? "lower" : "higher");
            assert_number(got, "n", 2);
        }
    }
}

static void test_a_log_with_colours_or_no_break_spaces(void)
{
    json_auto_t *tools = read_expected_values();
    json_t *expected;
    const char *name;
    json_object_foreach (tools, name, expected) {
        const char *coloured = substituted(record(name), "\\S+", "\033[0;32m\\0\033[m");
        /* Every space that starts a line or stands beside another. */
        const char *spaced = substituted(record(name), "(?<![^\n]) |(?<= ) | (?= )", "\u00a0");
        json_t *report = before_and_after(repeated(coloured, 2), repeated(spaced, 2));
        assert_values(report, expected, "before");
        assert_values(report, expected, "after");
    }
}

static void test_a_log_quoted_in_a_mail_under_labels(void)
{
    json_auto_t *tools = read_expected_values();
    json_t *expected, *got;
    const char *name;
    size_t index;
    json_object_foreach (tools, name, expected) {
        const char *quoted =
            substituted(record(name), "([^\r\n]*)(\r\n|\r|\n)|([^\r\n]+)$", ">   \\1\\3\n");
        json_t *report = stats(file("mail", fill("Hi,\n\nI ran it 2 times.\n\nmaster:\n{0}{0}\n"
                                                 "With the patch:\n{0}{0}\nIt is 5% or so.\n",
                                                 quoted)));
        json_t *comparisons =
            section(report, "comparisons", json_object_size(member(expected, "values")));
        json_array_foreach (comparisons, index, got) {
            assert_text(got, "baseline", "master");
            assert_text(got, "variant", "With the patch");
            assert_number(got, "n", 2);
        }
    }
}

static void test_a_timer_gives_the_elapsed_time(void)
{
    const struct {
        const char *text;
        double seconds;
    } rows[] = {
        {record("timer_perf"), 0.022667812},
        {changed("timer_perf", "0.022667812", "0,022667812"), 0.022667812},
        {record("timer_perf_repeated"), 0.022384},
        {record("timer_gnu"), 0.02},
        {changed("timer_gnu", "0:00.02", "1:02.41"), 62.41},
        {changed("timer_gnu_verbose", "0:00.02", "1:00:02"), 3602},
        {record("timer_zsh"), 0.022},
        {changed("timer_zsh", "0.022 total", "2:03.40 total"), 123.4},
        {record("timer_posix"), 0.02},
        {"\nreal\t1m2.500s\nuser\t0m3.000s\nsys\t0m0.100s\n", 62.5},
    };
    EACH_ROW (row, rows) {
        const char *log = repeated(concat("done\n", row->text), 3);
        json_t *got = only_comparison(before_and_after(log, log));
        assert_about(got, "value", row->seconds);
        assert_number(got, "n", 3);
        assert_text(got, "better", "lower");
    }
}

static void test_a_mean_stands_for_its_runs_and_an_argument_is_no_value(void)
{
    json_t *report = stats(file("screen", record("timer_hyperfine")));
    json_t *got = entry(report, "comparisons", "variant", "sleep 0.04");
    assert_about(got, "ratio", 43 / 22.1);
    assert_number(got, "n", 4);

    const char *parted = changed("timer_hyperfine", "Benchmark 2", "```\nAfter:\n```\nBenchmark 1");
    report = stats(file("comment", fill("Before:\n```\n{}```\n", parted)));
    assert_about(entry(report, "comparisons", "variant", "After", "baseline", "Before"), "ratio",
                 43 / 22.1);

    const char *perf = record("timer_perf_repeated");
    assert_number(only_comparison(stats(file("a", perf), file("b", perf))), "n", 4);
}

static void test_a_run_that_cannot_be_trusted_is_an_error(void)
{
    static const struct {
        const char *name, *place;
    } rows[] = {
        {"timer_gnu_failed", "log:1"}, {"hey_fail_404", "log:"},   {"hey_fail_noserver", "log:"},
        {"h2load_fail_404", "log:16"}, {"fio_fail_full", "log:4"}, {"iperf3_udp", "log:8"},
    };
    EACH_ROW (row, rows) {
        const char *said = stats_refusal(file("log", record(row->name)));
        assert_contains(said, row->place);
        g_assert_true(strstr(said, "had failures") || strstr(said, "held at"));
    }
}

static void test_ohas_deadline_is_no_failure(void)
{
    static const struct {
        const char *errors;
        Status status;
    } rows[] = {
        {"  [3] aborted due to deadline\n", STATUS_DONE},
        {"  [3] connection refused\n", STATUS_USAGE},
        {"  [3] aborted due to deadline\n  [2] timeout\n", STATUS_USAGE},
    };
    EACH_ROW (row, rows) {
        const char *log = concat(record("oha"), "Error distribution:\n", row->errors);
        g_assert_cmpint(buildoff(STATS_LINE(file("log", log))).status, ==, row->status);
    }
}

/* The output of one run, with "{}" in the place of its value. */
static const char *form_of(const char *name)
{
    static const struct {
        const char *name, *value;
    } records[] = {{"pgbench_S", "5849.092999"},
                   {"sysbench_cpu", "3563.22"},
                   {"sysbench_memory", "4898222.90"},
                   {"hey", "13026.3543"},
                   {"wrk", "9151.56"}};
    EACH_ROW (known, records)
        if (g_str_equal(known->name, name))
            return changed(name, known->value, "{0}");
    g_error("the value in %s is not known", name);
}

/* `form` once for each word of `values`. */
static const char *runs(const char *form, const char *values)
{
    g_auto(GStrv) words = g_strsplit(values, " ", -1);
    const char *all = "";
    for (char **value = words; *value; value++)
        all = concat(all, fill(form, *value));
    return all;
}

static void test_different_tests_are_never_pooled(void)
{
    const char *pgbench = form_of("pgbench_S"), *sysbench = form_of("sysbench_cpu");
    const char *redis = " \rget user:KEY: rps=0.0 (overall: -nan) avg_msec=-nan (overall: -nan)\r"
                        "   \rget user:KEY: {} requests per second, p50=0.308 msec\n";
    const struct {
        const char *first, *second;
    } rows[] = {
        {pgbench, replaced(pgbench, "mode: simple", "mode: prepared")},
        {replaced(pgbench, "threads: 2", "threads: 0"),
         replaced(pgbench, "threads: 2", "threads: 1")},
        {concat("== on battery ==\n", sysbench), concat("== on mains ==\n", sysbench)},
        {concat("$ hey -m GET\n", form_of("hey")), concat("$ hey -m PUT\n", form_of("hey"))},
        {sysbench, form_of("sysbench_memory")},
        {form_of("wrk"), form_of("hey")},
        {replaced(redis, "KEY", "0"), replaced(redis, "KEY", "1")},
        {"./sort -k0  0.10s user 0.01s system 9% cpu {} total\n",
         "./sort -k1  0.10s user 0.01s system 9% cpu {} total\n"},
        {"pkg: p0\nBenchmarkX-8 1 {} ns/op\nPASS\n", "pkg: p1\nBenchmarkX-8 1 {} ns/op\nPASS\n"},
    };
    EACH_ROW (row, rows) {
        json_t *report = before_and_after(
            concat(runs(row->first, "99.0 100.0 101.0"), runs(row->second, "999.0 1000.0 1001.0")),
            concat(runs(row->first, "124.0 125.0 126.0"), runs(row->second, "899.0 900.0 901.0")));
        for (size_t i = 0; i < 2; i++) {
            json_t *got = json_array_get(section(report, "comparisons", 2), i);
            assert_text(got, "variant", "after");
            assert_about(got, "ratio", i == 0 ? 1.25 : 0.9);
            assert_number(got, "n", 3);
        }
    }
}

static void test_labels_within_labels(void)
{
    static const char *const forms[] = {
        "## master\ninsert:\n{0}scan:\n{2}## patched\ninsert:\n{1}scan:\n{3}",
        "## insert\nmaster:\n{0}patched:\n{1}## scan\nmaster:\n{2}patched:\n{3}",
    };
    const char *run = form_of("pgbench_S");
    EACH_ROW (form, forms) {
        json_t *report = stats(file("notes", fill(*form, runs(run, "100 100"), runs(run, "125 125"),
                                                  runs(run, "1000 1000"), runs(run, "900 900"))));
        section(report, "comparisons", 2);
        assert_number(entry(report, "comparisons", "workload", "insert"), "ratio", 1.25);
        assert_number(entry(report, "comparisons", "workload", "scan"), "ratio", 0.9);
    }
}

static void test_what_differs_only_between_files_is_compared_with_a_note(void)
{
    json_t *report = stats(file("a", record("pgbench_S")),
                           file("b", changed("pgbench_S", "simple", "prepared")));
    section(report, "comparisons", 1);
    assert_contains(notes(report, "settings"), "mode prepared");

    report = stats(file("a", "BenchmarkX-8 1 10 ns/op\n"), file("b", "BenchmarkX-16 1 8 ns/op\n"));
    assert_number(only_comparison(report), "ratio", 0.8);
    assert_contains(notes(report, "settings"), "16 CPUs");
}

static void test_a_fixed_rate_is_a_setting(void)
{
    const char *slow = changed("wrk_fixed", "Latency    1.42ms", "Latency   14.20ms");
    json_t *report = stats(file("before", repeated(record("wrk_fixed"), 3)),
                           file("after", repeated(slow, 3)), "--better higher");
    json_t *got = only_comparison(report);
    assert_text(got, "metric", "latency");
    assert_about(got, "ratio", 10);
    assert_text(got, "verdict", "worse");
    size_t index;
    json_array_foreach (member(report, "secondary"), index, got)
        g_assert_cmpstr(text_at(got, "metric"), !=, "requests");

    const char *both = concat(record("wrk_fixed"), changed("wrk_fixed", "3996.40", "8000.10"));
    section(before_and_after(both, both), "comparisons", 2);
}

static void test_judge_chooses_among_what_a_log_holds(void)
{
    file("before", repeated(record("wrk_latency"), 3));
    file("after", repeated(changed("wrk_latency", "373.00us", "746.00us"), 3));
    json_t *report = report_with_status(
        STATUS_GATE, STATS_LINE("before after --judge p99 --fail-if-slower 50%"));
    assert_about(entry(report, "comparisons", "metric", "p99"), "ratio", 2);
    assert_number(entry(report, "secondary", "metric", "requests"), "ratio", 1);
    assert_contains(stats_refusal("before after --judge p95"), "no p95");
}

static void test_gos_log_lines_and_units(void)
{
    const char *log = concat("Unit score assume=nothing better=higher\n",
                             runs("BenchmarkX-8 1 VALUE score\n--- BENCH: BenchmarkX-8\n"
                                  "    x_test.go:3: filled {0}\n        size: {0}\n",
                                  "0 1 2"));
    json_t *got =
        only_comparison(before_and_after(replaced(log, "VALUE", "4"), replaced(log, "VALUE", "5")));
    assert_number(got, "ratio", 1.25);
    assert_number(got, "n", 3);
    assert_text(got, "better", "higher");
}

static void test_json_as_google_benchmark_and_people_write_it(void)
{
    const char *text =
        changed("google-benchmark_json", "\"threads\": 1,", "\"threads\": 1, \"threads\": -inf,");
    const char *fenced = fill("Timings:\n```json\n{0}```\nand again\n```\n{0}```\n", text);
    json_t *report = stats(file("a", fenced), file("b", repeated(text, 2)));
    assert_number(entry(report, "comparisons", "case", "spin/8"), "n", 2);

    const char *cut_short = concat(text, keep_text(g_strndup(text, 300)));
    assert_contains(stats_refusal(file("a", cut_short)), "not valid JSON");
    const char *twice =
        "{\"a\": {\"latency\": {\"value\": 1}}, \"a\": {\"latency\": {\"value\": 2}}}";
    assert_contains(stats_refusal(file("a", twice)), "duplicate");
    const char *big = concat("{\"results\": [{\"command\": \"a\", \"times\": [",
                             repeated("1, ", 3999999), "1]}]}");
    assert_contains(stats_refusal(file("a", big)), "limit of");
}

static void test_a_benchmark_may_be_named_like_an_aggregate(void)
{
    const char *text = "Benchmark  Time  CPU  Iterations\nvector_mean  5.0 ns  5.0 ns  1000\n";
    entry(stats(file("a", text), file("b", text)), "comparisons", "case", "vector_mean");
}

static void test_names_that_differ_only_by_a_slip_are_refused(void)
{
    static const char *const slips[] = {"Caf\u00e9", "caf\u00e9.", "cafe\u0301", "\uff43af\u00e9"};
    EACH_ROW (slip, slips) {
        const char *said =
            stats_refusal(file("a", fill("variant,time\ncaf\u00e9,1.5\n{},1.6\nnew,1.4\n", *slip)));
        assert_contains(said, "a:3:");
        assert_contains(said, "capitals");
    }
    only_comparison(stats(file("a", "variant,time\ngcc -Os,1.5\ngcc -OS,1.6\n")));
}

static void test_a_comment_that_two_files_share_names_nothing(void)
{
    json_t *report = stats(file("a", "# from the old box\n1.5\n1.6\n"),
                           file("b", "# from the old box\n1.2\n1.3\n"));
    assert_text(entry(report, "comparisons", "variant", "b"), "workload", "data");
}

static void test_a_mail_with_a_tools_output_and_a_table(void)
{
    const char *run = form_of("pgbench_S");
    json_t *report =
        stats(file("mail", fill("Hi,\n\nmaster:\n\n{}\npatched:\n\n{}\n"
                                "Load time (s):\nmaster: 9.5 10.5\npatched: 7.5 8.5\n\nThanks\n",
                                runs(run, "100 100"), runs(run, "125 125"))));
    for (size_t i = 0; i < 2; i++) {
        json_t *got = json_array_get(section(report, "comparisons", 2), i);
        assert_text(got, "variant", "patched");
        assert_number(got, "ratio", i == 0 ? 1.25 : 0.8);
        assert_text(got, "better", i == 0 ? "higher" : "lower");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(test_a_saved_log);
    ADD_TEST(test_a_log_with_colours_or_no_break_spaces);
    ADD_TEST(test_a_log_quoted_in_a_mail_under_labels);
    ADD_TEST(test_a_timer_gives_the_elapsed_time);
    ADD_TEST(test_a_mean_stands_for_its_runs_and_an_argument_is_no_value);
    ADD_TEST(test_a_run_that_cannot_be_trusted_is_an_error);
    ADD_TEST(test_ohas_deadline_is_no_failure);
    ADD_TEST(test_different_tests_are_never_pooled);
    ADD_TEST(test_labels_within_labels);
    ADD_TEST(test_what_differs_only_between_files_is_compared_with_a_note);
    ADD_TEST(test_a_fixed_rate_is_a_setting);
    ADD_TEST(test_judge_chooses_among_what_a_log_holds);
    ADD_TEST(test_gos_log_lines_and_units);
    ADD_TEST(test_json_as_google_benchmark_and_people_write_it);
    ADD_TEST(test_a_benchmark_may_be_named_like_an_aggregate);
    ADD_TEST(test_names_that_differ_only_by_a_slip_are_refused);
    ADD_TEST(test_a_comment_that_two_files_share_names_nothing);
    ADD_TEST(test_a_mail_with_a_tools_output_and_a_table);
    return run_tests_in_temporary_folder();
}
