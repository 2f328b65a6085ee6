/* `buildoff stats` on tables and lists as people type them, alone and in mails. */
#include "command.h"

#define HIGHER "higher"
#define LOWER "lower"

/* One comparison. Its name is the workload's, followed by the values of its parameters. */
typedef struct {
    const char *name;
    double ratio;
    const char *better;
    int n;
} Expected;

#define EXPECT(...) ((const Expected[]){__VA_ARGS__, {0}})

static const Expected two_tests[] = {{"insert", 0.8, LOWER, 2}, {"scan", 1.1, LOWER, 2}, {0}};

static const char *data(const char *text)
{
    return file("data.txt", text);
}

static void assert_compares_named(json_t *report, const char *baseline, const char *variant,
                                  const Expected *expected)
{
    size_t count = 0;
    while (expected[count].name)
        count++;
    json_t *comparisons = section(report, "comparisons", count);
    for (size_t i = 0; i < count; i++) {
        json_t *found = json_array_get(comparisons, i), *params = member(found, "params"), *value;
        const char *name = text_at(found, "workload"), *key;
        json_object_foreach (params, key, value)
            name = concat(name, " ", json_string_value(value));
        g_assert_cmpstr(name, ==, expected[i].name);
        assert_text(found, "baseline", baseline);
        assert_text(found, "variant", variant);
        assert_about(found, "ratio", expected[i].ratio);
        assert_text(found, "better", expected[i].better);
        assert_number(found, "n", expected[i].n);
    }
}

static void assert_compares(json_t *report, const Expected *expected)
{
    assert_compares_named(report, "master", "patched", expected);
}

static void test_a_quoted_field_may_hold_line_breaks(void)
{
    static const char *const separators[] = {",", ";", "\t"};
    static const struct {
        const char *heading, *baseline, *variant, *place_of_next_line;
    } rows[] = {
        {"\"master\n(gcc 12)\"{0}\"patched\n(gcc 12)\"", "master (gcc 12)", "patched (gcc 12)",
         "data.txt:6:"},
        {"master{0}\"the\n\"\"new\"\"\none\"", "master", "the \"new\" one", "data.txt:6:"},
        {"\"master\n(ms)\"{0}\"patched\n(ms)\"", "master", "patched", "data.txt:6:"},
    };
    EACH_ROW (row, rows) {
        EACH_ROW (separator, separators) {
            const char *text = fill(concat(row->heading, "\n9.5{0}7.5\n10.5{0}8.5\n"), *separator);
            json_t *report = stats(data(text));
            assert_compares_named(report, row->baseline, row->variant,
                                  EXPECT({"data", 0.8, LOWER, 2}));
            g_assert_null(notes(report, "lines"));
            g_assert_null(notes(report, "skipped"));
            assert_contains(stats_refusal(data(fill("{}1.5{}2.5y\n", text, *separator))),
                            row->place_of_next_line);
        }
    }
}

static void test_a_spreadsheets_error_is_a_missing_value(void)
{
    static const char *const separators[] = {",", ";", "\t", "  ", " | "};
    static const char *const errors[] = {"#DIV/0!", "#VALUE!", "#REF!",  "#NUM!",
                                         "#NAME?",  "#N/A",    "#WERT!", "Err:502"};
    EACH_ROW (error, errors) {
        EACH_ROW (separator, separators) {
            json_t *report =
                stats(data(fill("master{0}patched\n{1}{0}7.0\n9.5{0}{1}\n{1}{0}9.0\n10.5{0}8.0\n",
                                *separator, *error)));
            json_t *measurements = section(report, "measurements", 2);
            assert_number(json_array_get(measurements, 0), "value", 10);
            assert_number(json_array_get(measurements, 0), "n", 2);
            assert_number(json_array_get(measurements, 1), "value", 8);
            assert_number(json_array_get(measurements, 1), "n", 3);
            assert_contains(notes(report, "skipped"), *error);
        }
    }
}

static void test_a_mean_without_its_sd_and_n_is_one_value(void)
{
    static const char *const texts[] = {
        "master: 41.2 ± 0.35\npatched: 33.1 ± 2.8\n",
        "master  41.2±0.35\npatched 33.1±2.8\n",
        "master: 41.2 +/- 0.35 s\npatched: 33.1 +/- 2.8 s\n",
        "master: 41.2 s +- 350 ms\npatched: 33.1 s +- 2.8 s\n",
        "master: 41.2 (0.35)\npatched: 33.1 (2.8)\n",
        "master: 41.2 ± 1%\npatched: 33.1 ± 8%\n",
        "master,patched\n41.2 ± 0.35,33.1 ± 2.8\n",
        "| build | time |\n|--|--|\n| master | 41.2 (0.35) |\n| patched | 33.1 (2.8) |\n",
        "         min   avg   max\nmaster   40.9  41.2  41.9\npatched  31.0  33.1  36.2\n",
        "master,master sd,patched,patched sd\n41.2,0.35,33.1,2.8\n",
    };
    EACH_ROW (text, texts) {
        json_t *report = stats(data(*text));
        assert_compares(report, EXPECT({"data", 33.1 / 41.2, LOWER, 1}));
        g_assert_nonnull(notes(report, "skipped"));
    }
}

static void test_a_label_that_names_a_measure_gives_the_direction(void)
{
    static const struct {
        const char *form, *better;
    } rows[] = {
        {"Ops/sec: {}", HIGHER},
        {"TPS : {}", HIGHER},
        {"Requests/sec:  {}", HIGHER},
        {"QPS={}", HIGHER},
        {"MB/s {}", HIGHER},
        {"Throughput: {}", HIGHER},
        {"tps = {}", HIGHER},
        {"requests per second: {}", HIGHER},
        {"ops_per_sec = {}", HIGHER},
        {"read IOPS: {}", HIGHER},
        {"Transfer/sec: {}MB", HIGHER},
        {"speed: {} MB/s", HIGHER},
        {"Run 1: {} tps", HIGHER},
        {"Latency: {}", LOWER},
        {"latency average = {} ms", LOWER},
        {"Time per request: {}", LOWER},
        {"ns/op: {}", LOWER},
        {"Elapsed (s): {}", LOWER},
    };
    EACH_ROW (row, rows) {
        const char *old = lines(row->form, "990.5 1009.5"), *new = lines(row->form, "1240 1260");
        json_t *reports[] = {stats(file("master.txt", old), file("patched.txt", new)),
                             stats(data(fill("master:\n{}\npatched:\n{}", old, new)))};
        EACH_ROW (report, reports) {
            json_t *got = entry(*report, "comparisons", "variant", "patched", "baseline", "master");
            assert_number(got, "ratio", 1.25);
            assert_text(got, "better", row->better);
            assert_number(got, "n", 2);
            g_assert_null(notes(*report, "direction"));
        }
    }
}

static void test_each_measure_of_a_run_is_compared_by_itself(void)
{
    static const char *const runs[] = {
        "tps = {0}00\nLatency: {0} ms\n",
        "tps = {0}00\nLatency: {0} ms\nLatency stddev: 0.{0} ms",
        "tps: {0}00\nerrors: 0\nLatency: {0} ms",
    };
    EACH_ROW (run, runs) {
        const char *old = lines(*run, "39 41"), *new = lines(*run, "49 51");
        json_t *reports[] = {stats(file("master", old), file("patched", new)),
                             stats(data(fill("master:\n{}patched:\n{}", old, new)))};
        EACH_ROW (report, reports) {
            assert_compares(*report, EXPECT({"tps", 1.25, HIGHER, 2}, {"Latency", 1.25, LOWER, 2}));
            assert_text(entry(*report, "comparisons", "workload", "tps"), "unit", "tx/s");
        }
    }
}

static void test_rows_or_columns_of_different_measures(void)
{
    static const char *const texts[] = {
        "           master  patched\ntps        100     125\nlatency    10.0    8.0\n",
        "           tps  latency\nmaster     100  10.0\npatched    125  8.0\n",
    };
    EACH_ROW (text, texts)
        assert_compares(stats(data(*text)),
                        EXPECT({"tps", 1.25, HIGHER, 1}, {"latency", 0.8, LOWER, 1}));
}

/* The outer form takes a label. The inner one takes a label and two values. */
static const struct {
    const char *outer, *inner;
} nestings[] = {
    {"{}:\n", "{}:\n{}\n{}\n"},
    {"\n{}\n", "  {}\n    {}\n    {}\n"},
    {"{}:\n", "{}: {} {}\n"},
    {"## {}\n", "### {}\n```\n{}\n{}\n```\n"},
    {"# {}\n", "{}: {}, {}\n"},
    {"=== {} ===\n", "{}:\nrun 1: {} s\nrun 2: {} s\n"},
    {"**{}**\n", "- {}: {} / {}\n"},
    {"{}:\n", "{0} = {1} ms\n{0} = {2} ms\n"},
    {"{}:\n", "{}:\ntime: {}\ntime: {}\n"},
    {"\n{}\nname,time\n", "{0},{1}\n{0},{2}\n"},
};

static const char *tests_of_master(const char *form)
{
    return concat(fill(form, "insert", "9.5", "10.5"), fill(form, "scan", "99.5", "100.5"));
}

static const char *tests_of_patched(const char *form)
{
    return concat(fill(form, "insert", "7.5", "8.5"), fill(form, "scan", "109.5", "110.5"));
}

static void test_nested_labels_keep_tests_apart(void)
{
    EACH_ROW (row, nestings) {
        const char *outer = row->outer, *inner = row->inner;
        const char *tests_outside = concat(
            fill(outer, "insert"), fill(inner, "master", "9.5", "10.5"),
            fill(inner, "patched", "7.5", "8.5"), fill(outer, "scan"),
            fill(inner, "master", "99.5", "100.5"), fill(inner, "patched", "109.5", "110.5"));
        const char *variants_outside = concat(fill(outer, "master"), tests_of_master(inner),
                                              fill(outer, "patched"), tests_of_patched(inner));
        assert_compares(stats(data(tests_outside)), two_tests);
        assert_compares(stats(data(variants_outside)), two_tests);
    }
}

static void test_a_before_and_an_after_file_may_hold_several_tests(void)
{
    /* The last nesting needs the heading that is in its outer form. */
    for (size_t i = 0; i < G_N_ELEMENTS(nestings) - 1; i++)
        assert_compares(stats(file("master", tests_of_master(nestings[i].inner)),
                              file("patched", tests_of_patched(nestings[i].inner))),
                        two_tests);
}

static void test_runs_under_different_settings_are_never_pooled(void)
{
    static const char *const settings[] = {"clients: {}", "threads = {}", "{} clients", "-j{}"};
    EACH_ROW (setting, settings) {
        const char *one = fill(*setting, "1"), *eight = fill(*setting, "8");
        const char *master = fill("{}\nQPS: 99\nQPS: 101\n{}\nQPS: 792\nQPS: 808\n", one, eight);
        const char *patched =
            fill("{}\nQPS: 198\nQPS: 202\n{}\nQPS: 2376\nQPS: 2424\n", one, eight);
        assert_compares(stats(file("master", master), file("patched", patched)),
                        EXPECT({one, 2, HIGHER, 2}, {eight, 3, HIGHER, 2}));
    }
}

/* Without a form, the four cells are aligned with spaces. */
static const char *table_row(const char *form, const char *const *cells)
{
    return form ? fill_with(form, cells)
                : keep_text(g_strdup_printf("%-10s%12s%12s%12s\n", cells[0], cells[1], cells[2],
                                            cells[3]));
}

static void test_a_row_for_each_variant_under_settings(void)
{
    static const char *const forms[] = {NULL, "{},{},{},{}\n", "| {} | {} | {} | {} |\n",
                                        "{}\t{}\t{}\t{}\n"};
    static const struct {
        const char *first, *second, *third;
    } rows[] = {
        {"-c 1", "-c 8", "-c 32"},  {"1 client", "8 clients", "32 clients"},
        {"-j1", "-j4", "-j16"},     {"t=1", "t=8", "t=32"},
        {"4k", "64k", "1M"},        {"1", "8", "32"},
        {"insert", "scan", "join"},
    };
    EACH_ROW (row, rows) {
        EACH_ROW (form, forms) {
            const char *text =
                concat("tps:\n", table_row(*form, WORDS("", row->first, row->second, row->third)),
                       table_row(*form, WORDS("master", "1000", "1100", "1200")),
                       table_row(*form, WORDS("patched", "1250", "1210", "1080")));
            assert_compares(stats(data(text)),
                            EXPECT({row->first, 1.25, HIGHER, 1}, {row->second, 1.1, HIGHER, 1},
                                   {row->third, 0.9, HIGHER, 1}));
        }
    }
}

static void test_other_ways_to_write_two_tests(void)
{
    static const char *const texts[] = {
        "test \u00a0 master \u00a0patched\n"
        "insert\u00a09.5 \u00a0 \033[32m7.5\033[0m\n"
        "insert 10.5 \u00a0 8.5\n"
        "scan \u00a0 99.5 \u00a0 109.5\n"
        "scan \u00a0 100.5 \u00a0110.5\n",

        "┌────────┬────────┬─────────┐\n"
        "│ test   │ master │ patched │\n"
        "├────────┼────────┼─────────┤\n"
        "│ insert │ 9.5 │ 7.5 │\n"
        "│ insert │ 10.5 │ 8.5 │\n"
        "│ scan │ 99.5 │ 109.5 │\n"
        "│ scan │ 100.5 │ 110.5 │\n",
    };
    EACH_ROW (text, texts)
        assert_compares(stats(data(*text)), two_tests);
}

static void test_a_heading_may_be_all_numbers(void)
{
    static const struct {
        const char *heading, *first, *second;
    } rows[] = {
        {"threads  1  2", "1", "2"},
        {"size  1024  4096", "1024", "4096"},
        {"build  -c 1  -c 8", "-c 1", "-c 8"},
    };
    EACH_ROW (row, rows)
        assert_compares(
            stats(data(concat(row->heading, "\nmaster   10.0  12.5\npatched  8.0   15.0\n"))),
            EXPECT({row->first, 0.8, LOWER, 1}, {row->second, 1.2, LOWER, 1}));
}

#define TABLE "master  patched\n99      124\n101     126\n"

static void test_each_table_has_its_own_direction(void)
{
    static const struct {
        const char *first, *second, *better[2];
    } rows[] = {
        {"Throughput (tps)\n\n" TABLE, "Latency (ms)\n\n" TABLE, {HIGHER, LOWER}},
        {"Latency:\n" TABLE, "Requests/sec:\n" TABLE, {LOWER, HIGHER}},
        {"Score (higher is better)\n" TABLE, "Startup\n" TABLE, {HIGHER, LOWER}},
        {"Startup\n" TABLE, "Score\n(higher is better)\n" TABLE, {LOWER, HIGHER}},
        {"Score\n" TABLE "(higher is better)\n", "Startup\n" TABLE, {HIGHER, LOWER}},
        {"Startup\n" TABLE, "Score\n" TABLE "(higher is better)\n", {LOWER, HIGHER}},
        {"Higher is better in all of these.\n\nRed\n" TABLE, "Blue\n" TABLE, {HIGHER, HIGHER}},
        {"Here is the throughput that I get:\n\n" TABLE,
         "And this is the latency:\n\n" TABLE,
         {HIGHER, LOWER}},
    };
    EACH_ROW (row, rows) {
        json_t *report = stats(data(fill("Hi,\n\n{}\n{}", row->first, row->second)));
        for (size_t i = 0; i < 2; i++) {
            json_t *got = json_array_get(section(report, "comparisons", 2), i);
            assert_number(got, "ratio", 1.25);
            assert_text(got, "better", row->better[i]);
            assert_number(got, "n", 2);
        }
    }
}

static void test_what_would_be_a_guess_is_refused(void)
{
    static const struct {
        const char *text;
        int line;
        const char *remedy;
    } rows[] = {
        {"master: 41.2 0.35\npatched: 33.1 2.8\n", 1, "name mean sd n"},
        {"Mean and SD:\nmaster:\n41.2\n0.35\npatched:\n33.1\n2.8\n", 3, "name mean sd n"},
        {"min and max:\nmaster: 41.2 42.0\npatched: 33.1 34.0\n", 2, "name mean sd n"},
        {"master: 1210 8450 15200\npatched: 1512 9295 13680\n", 1, "-c 1"},
        {"With 8, 16 and 32 clients:\nmaster: 910 950 990\npatched: 920 960 999\n", 2, "-c 1"},
        {"master: 1210 (1 client)\nmaster: 8450 (8 clients)\n", 2, "a title"},
        {"master: 12.4 12.6 12.5\npatched: 9.9 1O.1 10.0\n", 2, "1O.1"},
        {"tps = 5210\ntps = failed\ntps = 5243\n", 2, "not a number"},
        {"test,clients,old,new\nscan,1,1.5,1.6\n,8,2.5,2.6\n", 3, "fill in"},
        {"master: 4.1 2.5\npatched: 3.3 2.8\n\n(the second number is the stddev)\n", 1,
         "mean sd n"},
        {"master 8 1.52 1.53\npatched 8 1.42 1.43\n", 1, "a line each"},
        {"master: 12 13\npatched: 9 10\n\nmaster: 120 130\npatched: 90 99\n", 4, "a title"},
        {"old  new\n5210  6490\n\nold  new\n3.8  3.1\n", 5, "a title"},
        {"tps:\nold: 51 52\nnew: 64 65\n\ntest  old  new\nload  3.8  3.1\n", 6, "--better"},
        {"rows = 1\nQPS: 99\nrows = 8\nQPS: 792\n", 1, "a setting"},
        {"Compression rate: see below\nQPS: 99, Latency: 39 ms\n", 2, "Latency"},
        {"This should help throughput.\n\n" TABLE, 4, "--better"},
        {"Red\n" TABLE "\nBlue\n" TABLE "\nHigher is better.\n", 3, "--better"},
    };
    EACH_ROW (row, rows) {
        const char *error = stats_refusal(data(row->text));
        assert_contains(error, fill("data.txt:{}:", number_text(row->line)));
        assert_contains(error, row->remedy);
    }
}

static void test_a_whole_mail(void)
{
    json_t *report = stats(data(data_text("typed/mail.txt")));
    assert_compares(report,
                    EXPECT({"Throughput (tps) 1", 1.25, HIGHER, 1},
                           {"Throughput (tps) 8", 1.1, HIGHER, 1},
                           {"Load time (s) small", 0.8, LOWER, 1},
                           {"Load time (s) large", 1.1, LOWER, 1}, {"Recovery", 0.5, LOWER, 2}));
    g_assert_cmpstr(notes(report, "lines"), ==,
                    "data.txt: its values come from lines 19-20, 25-26, 29-30.");
    assert_contains(notes(report, "skipped"), "lines 2-13, 33-35, 38, 41-46, 49-51 are not");
}

static void test_numbers_that_are_no_results_are_noted(void)
{
    static const struct {
        const char *before, *after, *skipped;
    } rows[] = {
        {"Compilers: 12.2 13.1\nSizes: 100 200 300\n\n", "", "lines 1-2"},
        {"I ran it on the usual machine, with the server on port\n5432\n\n", "", "line 2"},
        {"", "\nCPUs: 8\nCache: 32 MB\n", "lines 4-5"},
        {"", "improvement: 20%\nspeedup: 1.25x\n", "lines 3-4"},
        {"", "\nThe profile:\n  12.34%  postgres  hash_search\n", "line 5"},
    };
    EACH_ROW (row, rows) {
        json_t *report =
            stats(data(concat(row->before, "master: 9.5 10.5\npatched: 7.5 8.5\n", row->after)));
        assert_compares(report, EXPECT({"data", 0.8, LOWER, 2}));
        assert_contains(notes(report, "skipped"), fill("on {} are not", row->skipped));
        g_assert_nonnull(notes(report, "lines"));
    }
}

static void test_a_comment_on_a_pull_request(void)
{
    json_t *report = stats(data(data_text("typed/pull-request.txt")));
    assert_compares(report, EXPECT({"parse", 0.8, LOWER, 2}, {"render page", 0.5, LOWER, 1}));
    assert_contains(notes(report, "lines"), "lines 7-8, 15.");
    assert_contains(notes(report, "skipped"), "line 18 ");
}

static void test_plain_data_needs_no_note_on_its_lines(void)
{
    static const char *const texts[] = {
        "master,patched\n9.5,7.5\n10.5,8.5\n",
        "master:\n9.5\n10.5\n\npatched:\n7.5\n8.5\n",
        "master: 9,5 10,5\npatched: 7,5 8,5\n",
        "| master | patched |\n|--|--|\n| 9.5 | 7.5 |\n| 10.5 | 8.5 |\n",
    };
    EACH_ROW (text, texts) {
        json_t *report = stats(data(*text));
        assert_compares(report, EXPECT({"data", 0.8, LOWER, 2}));
        g_assert_null(notes(report, "lines"));
        g_assert_null(notes(report, "skipped"));
    }
}

static void test_input_past_a_limit(void)
{
    const struct {
        const char *limit, *text;
    } rows[] = {
        {"fields", repeated("1,2,3,4\n", 2200000)},
        {"columns", fill("{}\n{}\n", numbered("c{}", 2001, ","), numbered("1{}", 2001, ","))},
        {"variants", concat("variant,time\n", numbered("v{},1.5\n", 1001, ""))},
        {"series", concat("test,a,b\n", numbered("t{},1.5,2.5\n", 25001, ""))},
        {"series", numbered("t{}: 1.5\n", 200000, "")},
    };
    EACH_ROW (row, rows) {
        const char *error = stats_refusal(data(row->text), "--separator comma");
        assert_contains(error, "data.txt:");
        assert_contains(error, "limit of");
        assert_contains(error, row->limit);
    }
}

static void test_a_heading_may_be_longer_than_the_text_that_shows_the_separator(void)
{
    const char *heading = numbered("a-build-with-a-rather-long-name-{}", 2001, ",");
    const char *row = concat(repeated("100.25,", 2000), "99.125\n");
    assert_contains(stats_refusal(data(concat(heading, "\n", row, row, row))),
                    "limit of 2000 columns");
}

static void test_a_row_that_sums_up_is_no_run_wherever_its_label_is(void)
{
    static const struct {
        const char *heading, *label, *last;
    } rows[] = {
        {"Test,Run", "insert,{}", "insert,StDev,1.4,1.4"},
        {"Date,Run", "2025-03-01,{}", ",Average,100,80"},
        {"Test,Run", "insert,run {}", "insert,max,101,81"},
        {"Run", "{}", ",100,80"},
    };
    EACH_ROW (row, rows) {
        json_t *report = stats(data(fill("{},master,patched\n{},99,79\n{},100,80\n{},101,81\n{}\n",
                                         row->heading, fill(row->label, "1"), fill(row->label, "2"),
                                         fill(row->label, "3"), row->last)));
        assert_about(only_comparison(report), "ratio", 0.8);
        assert_number(only_comparison(report), "n", 3);
        assert_contains(notes(report, "skipped"), "line 5 ");
    }
}

static void test_a_title_may_tell_of_a_rate_without_its_unit(void)
{
    static const char *const titles[] = {"Rows loaded in 60 seconds:", "Cache hit ratio (%)",
                                         "Frame rate", "Requests served within 10 s"};
    EACH_ROW (title, titles) {
        json_t *report = stats(data(concat(*title, "\nmaster: 79 80 81\npatched: 87 88 89\n")));
        assert_compares(report, EXPECT({"data", 1.1, HIGHER, 3}));
        g_assert_cmpstr(text_at(only_comparison(report), "unit"), !=, "s");
    }
}

static void test_runs_beside_a_unit_their_numbers_or_their_summary(void)
{
    static const char *const texts[] = {
        "master: 79 80 81 tps\npatched: 87 88 89 tps\n",
        "tps\n\nmaster\n1. 79\n2. 80\n3. 81\n\npatched\n1. 87\n2. 88\n3. 89\n",
        "tps:\n\nvariant,Run 1,Run 2,Run 3,Avg,Stdev\n"
        "master,79,80,81,80,1\npatched,87,88,89,88,1\n",
    };
    EACH_ROW (text, texts)
        assert_compares(stats(data(*text)), EXPECT({"data", 1.1, HIGHER, 3}));
}

static void test_an_unknown_setting_is_not_taken_for_the_baseline(void)
{
    const char *text = "fillfactor,master,patched\n70,152,141\n80,158,147\n90,166,150\n";
    assert_contains(stats_refusal(data(text)), "--by");
    section(stats(data(text), "--by fillfactor"), "comparisons", 3);
}

#define TPS "tps = {}.000000 (without initial connection time)"

static void test_a_label_may_hold_a_variant_and_a_setting(void)
{
    static const char *const runs[] = {"{}", TPS};
    static const char *const labels[] = {"{}, {}:\n", "{} ({}):\n", "{1} / {0}:\n"};
    EACH_ROW (label, labels) {
        EACH_ROW (run, runs) {
            const char *text = concat(fill(*label, "master", "1 client"), lines(*run, "99 101"),
                                      fill(*label, "master", "8 clients"), lines(*run, "499 501"),
                                      fill(*label, "patched", "1 client"), lines(*run, "109 111"),
                                      fill(*label, "patched", "8 clients"), lines(*run, "599 601"));
            assert_compares(stats(data(text), "--better higher"),
                            EXPECT({"1 client", 1.1, HIGHER, 2}, {"8 clients", 1.2, HIGHER, 2}));
        }
    }
}

static void test_a_sentence_that_tells_of_a_change_parts_runs(void)
{
    const char *said = "Then I also tried the second patch, which gave";
    json_t *report = stats(data(fill("master:\n{}\nv1:\n{}\n{}\n\n{}", lines(TPS, "99 101"),
                                     lines(TPS, "109 111"), said, lines(TPS, "119 121"))));
    section(report, "comparisons", 2);
    assert_about(entry(report, "comparisons", "variant", "v1"), "ratio", 1.1);
    assert_about(entry(report, "comparisons", "variant", said), "ratio", 1.2);
}

static void test_a_command_lies_under_the_label_before_it(void)
{
    static const struct {
        const char *command, *workload;
    } rows[] = {
        {"db=# set jit = on;\nSET\nTime: 0.2 ms\n", "set jit = on"},
        {"SET\nTime: 0.2 ms\n", "SET"},
        {"$ psql -f other.sql\n", "psql -f other.sql"},
    };
    const char *form = "v1:\nTime: 99 ms\nTime: 101 ms\n{0}Time: 49 ms\nTime: 51 ms\n"
                       "v2:\nTime: 89 ms\nTime: 91 ms\n{0}Time: 39 ms\nTime: 41 ms\n";
    EACH_ROW (row, rows)
        assert_compares_named(stats(data(fill(form, row->command))), "v1", "v2",
                              EXPECT({"data", 0.9, LOWER, 2}, {row->workload, 0.8, LOWER, 2}));
}

static void test_a_column_is_named_rightly_where_the_first_has_no_heading(void)
{
    static const struct {
        const char *options;
        Expected expected;
    } rows[] = {
        {"--value tps --by size", {"data 7", 1.2, HIGHER, 2}},
        {"--value delay", {"data", 0.8, LOWER, 2}},
        {"--value delay --by size", {"data 7", 0.8, LOWER, 2}},
    };
    const char *text = "         size  tps  delay\n"
                       "master      7   99    4.9\n"
                       "master      7  101    5.1\n"
                       "patched     7  119    3.9\n"
                       "patched     7  121    4.1\n";
    EACH_ROW (row, rows)
        assert_compares(stats(data(text), row->options), EXPECT(row->expected));
}

static void test_the_corner_of_a_table_may_hold_its_unit(void)
{
    static const struct {
        const char *corner, *better;
    } rows[] = {{"tps", HIGHER}, {"ms", LOWER}, {"time (s)", LOWER}};
    EACH_ROW (row, rows)
        assert_compares(
            stats(data(
                concat(row->corner, ",1 client,8 clients\nmaster,100,400\npatched,200,600\n"))),
            EXPECT({"1 client", 2, row->better, 1}, {"8 clients", 1.5, row->better, 1}));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(test_a_quoted_field_may_hold_line_breaks);
    ADD_TEST(test_a_spreadsheets_error_is_a_missing_value);
    ADD_TEST(test_a_mean_without_its_sd_and_n_is_one_value);
    ADD_TEST(test_a_label_that_names_a_measure_gives_the_direction);
    ADD_TEST(test_each_measure_of_a_run_is_compared_by_itself);
    ADD_TEST(test_rows_or_columns_of_different_measures);
    ADD_TEST(test_nested_labels_keep_tests_apart);
    ADD_TEST(test_a_before_and_an_after_file_may_hold_several_tests);
    ADD_TEST(test_runs_under_different_settings_are_never_pooled);
    ADD_TEST(test_a_row_for_each_variant_under_settings);
    ADD_TEST(test_other_ways_to_write_two_tests);
    ADD_TEST(test_a_heading_may_be_all_numbers);
    ADD_TEST(test_each_table_has_its_own_direction);
    ADD_TEST(test_what_would_be_a_guess_is_refused);
    ADD_TEST(test_a_whole_mail);
    ADD_TEST(test_numbers_that_are_no_results_are_noted);
    ADD_TEST(test_a_comment_on_a_pull_request);
    ADD_TEST(test_plain_data_needs_no_note_on_its_lines);
    ADD_TEST(test_input_past_a_limit);
    ADD_TEST(test_a_heading_may_be_longer_than_the_text_that_shows_the_separator);
    ADD_TEST(test_a_row_that_sums_up_is_no_run_wherever_its_label_is);
    ADD_TEST(test_a_title_may_tell_of_a_rate_without_its_unit);
    ADD_TEST(test_runs_beside_a_unit_their_numbers_or_their_summary);
    ADD_TEST(test_an_unknown_setting_is_not_taken_for_the_baseline);
    ADD_TEST(test_a_label_may_hold_a_variant_and_a_setting);
    ADD_TEST(test_a_sentence_that_tells_of_a_change_parts_runs);
    ADD_TEST(test_a_command_lies_under_the_label_before_it);
    ADD_TEST(test_a_column_is_named_rightly_where_the_first_has_no_heading);
    ADD_TEST(test_the_corner_of_a_table_may_hold_its_unit);
    return run_tests_in_temporary_folder();
}
