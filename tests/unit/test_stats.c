/* `buildoff stats`: published results, and files as people really save them. */
#include "base/files.h"
#include "command.h"

#include <math.h>

/* The values that every file in tests/data/shapes holds, each in its own way. */
#define OLD "1250.5 1248.25 1261.75 1255.0"
#define NEW "1190.5 1201.25 1195.75"
#define OLD_MEAN 1253.875
#define NEW_MEAN (3587.5 / 3)
/* From scipy.stats.ttest_ind(OLD, NEW, equal_var=False). */
#define WELCH_P 6.024041479005075e-05

static const char *data(const char *text)
{
    return file("data.txt", text);
}

static const char *quoted_path(const char *name)
{
    return keep_text(g_shell_quote(data_path(name)));
}

static void test_published_results(void)
{
    static const struct {
        const char *name, *baseline, *variant;
        double ratio, low, high, p;
        const char *verdict;
    } rows[] = {
        {"proton-seconds", "unchanged", "lto", 0.97106, 0.96175, 0.98044, 2.71e-8, "better"},
        {"proton-seconds", "unchanged", "inlined", 0.94533, 0.93639, 0.95434, 2.81e-20, "better"},
        {"proton-seconds", "unchanged", "lto+inlined", 0.95017, 0.94129, 0.95910, 2.47e-18,
         "better"},
        {"proton-seconds", "inlined", "lto+inlined", 1.00511, 0.99447, 1.01587, 0.344, "unclear"},
        {"palloc-tps", "before", "after", 1.00124, 0.99845, 1.00405, 0.342, "same"},
        {"cold-tpch-ms", "master", "patched", 0.98597, 0.98175, 0.99023, 0.00138, "better"},
        {"cold-pgbench-tps", "master", "patched", 1.09945, 1.05205, 1.14877, 0.00424, "better"},
    };
    EACH_ROW (row, rows) {
        json_t *report =
            stats(quoted_path(fill("published/{}.csv", row->name)), "--baseline", row->baseline);
        json_t *got = entry(report, "comparisons", "variant", row->variant);
        g_assert_cmpfloat_with_epsilon(number_at(got, "ratio"), row->ratio, 1e-5);
        g_assert_cmpfloat_with_epsilon(number_at(got, "low"), row->low, 1e-5);
        g_assert_cmpfloat_with_epsilon(number_at(got, "high"), row->high, 1e-5);
        assert_within(number_at(got, "p"), row->p, 0.005);
        assert_text(got, "verdict", row->verdict);
        assert_text(got, "design", "unpaired");
        assert_number(got, "layouts", 1);
    }
}

static void test_one_value_a_cell_gives_percentages_and_no_verdict(void)
{
    static const struct {
        const char *clients;
        double ratio;
        const char *change;
    } rows[] = {{"1", 0.87640, "-12.4%"}, {"16", 1.16115, "+16.1%"}};
    const char *arguments =
        concat(quoted_path("published/postgres-flags.csv"), " --by clients --better higher");
    json_t *report = stats(arguments);
    Printed text = buildoff(concat("stats ", arguments));
    g_assert_cmpint(text.status, ==, STATUS_DONE);
    EACH_ROW (row, rows) {
        json_t *got =
            entry(report, "comparisons", "variant", "lto+pgo", "params.clients", row->clients);
        g_assert_cmpuint(json_object_size(member(got, "params")), ==, 1);
        g_assert_cmpfloat_with_epsilon(number_at(got, "ratio"), row->ratio, 1e-5);
        assert_text(got, "low", NULL);
        assert_text(got, "p", NULL);
        assert_text(got, "verdict", "unclear");
        assert_contains(text.out, row->change);
    }
    assert_contains(notes(report, "one-sample"), "allows no verdict");
    g_assert_null(notes(report, "crossover"));
}

static void assert_is_old_against_new(json_t *report)
{
    json_t *got = entry(report, "comparisons", "variant", "new", "baseline", "old");
    assert_about(got, "ratio", NEW_MEAN / OLD_MEAN);
    assert_about(got, "p", WELCH_P);
    assert_about(entry(report, "measurements", "variant", "old"), "value", OLD_MEAN);
    json_t *measurements = section(report, "measurements", 2);
    assert_number(json_array_get(measurements, 0), "n", 4);
    assert_number(json_array_get(measurements, 1), "n", 3);
    g_assert_nonnull(notes(report, "unpaired"));
    g_assert_nonnull(notes(report, "one-layout"));
}

DEFINE_LIST(Contents, GString)

static void free_string(void *string)
{
    g_string_free(string, true);
}

static Contents *read_shapes(void)
{
    g_autoptr(Strings) names = folder_list(data_path("shapes"));
    g_assert_cmpuint(names->len, >, 0);
    Contents *shapes = list_new_owning(free_string);
    EACH (const char, name, names)
        list_add(shapes, file_read(data_path(concat("shapes/", name)), 1 << 20, NULL));
    return shapes;
}

static void test_every_shape_gives_the_same_result(void)
{
    g_autoptr(Contents) shapes = read_shapes();
    EACH (const GString, shape, shapes)
        assert_is_old_against_new(stats(file_of_bytes("data.txt", shape->str, shape->len)));
}

static void test_damaged_files_never_crash_it(void)
{
    enum { COPIES = 10, CHANGES = 4 };
    static const char *const insertions[] = {"\"", ",", "\n", "|", " ", "#", ":", "x", "9e99", ""};
    g_autoptr(Contents) shapes = read_shapes();
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (guint i = 0; i < COPIES * shapes->len; i++) {
        const GString *shape = AT(shapes, i % shapes->len);
        g_autoptr(GString) text = g_string_new_len(shape->str, (gssize)shape->len);
        for (int change = 0; change < CHANGES; change++) {
            int at = g_rand_int_range(dice, 0, (int)text->len);
            int erased = g_rand_int_range(dice, 0, 4);
            g_string_erase(text, at, MIN(erased, (int)text->len - at));
            g_string_insert(text, at,
                            insertions[g_rand_int_range(dice, 0, G_N_ELEMENTS(insertions))]);
        }
        file_of_bytes("data.txt", text->str, text->len);
        Status status = buildoff("stats data.txt --format html").status;
        g_assert_true(status == STATUS_DONE || status == STATUS_USAGE);
    }
}

/* A tool's recorded output for each of the values, which takes the place of `recorded`. */
static const char *logs(const char *tool, const char *recorded, const char *values)
{
    g_auto(GStrv) words = g_strsplit(values, " ", -1);
    const char *all = "";
    for (char **value = words; *value; value++)
        all = concat(all, replaced(data_text(fill("tools/{}.stdout", tool)), recorded, *value));
    return all;
}

static void test_a_before_and_an_after_file(void)
{
    const char *psql = "Time: {} ms (00:01,250)";
    const struct {
        const char *old, *new;
    } rows[] = {
        {concat("# a comment\n# 12\n", lines("{}\t", OLD)),
         concat("# a comment\n# 12\n", lines("{}\t", NEW))},
        {"time\n1250,5\n1248,25\n1261,75\n1255,0\n", "time\n1190,5\n1201,25\n1195,75\n"},
        {"1250,5\n1248,25\n1261,75\n1255,0\n", "1190,5\n1201,25\n1195,75\n"},
        {"1,250.5\n1,248.25\n1,261.75\n1,255.0\n", "1,190.5\n1,201.25\n1,195.75\n"},
        {lines("BenchmarkX 1 {} ns/op", OLD), lines("BenchmarkX 1 {} ns/op", NEW)},
        {"{\"results\": [{\"command\": \"4\", \"times\": [1250.5, 1248.25, 1261.75, 1255.0]}]}",
         "{\"results\": [{\"command\": \"3\", \"times\": [1190.5, 1201.25, 1195.75]}]}"},
        {concat("SELECT 1;\n", lines(psql, "1250,500 1248,250 1261,750 1255,000")),
         concat("SELECT 1;\n", lines(psql, "1190,500 1201,250 1195,750"))},
        {logs("wrk", "9151.56", OLD), logs("wrk", "9151.56", NEW)},
        {logs("ab", "2572.52", OLD), logs("ab", "2572.52", NEW)},
        {logs("sysbench_oltp", "3086.67", OLD), logs("sysbench_oltp", "3086.67", NEW)},
    };
    EACH_ROW (row, rows)
        assert_is_old_against_new(stats(file("old.txt", row->old), file("new.log", row->new)));
}

static void test_what_is_ambiguous_names_the_option_that_settles_it(void)
{
    static const struct {
        const char *text, *place, *option, *choice;
        double mean;
    } rows[] = {
        {"a;b\n1,234;1,300\n", "data.txt:2:", "--decimal", "comma", 1.234},
        {"a;b\n1,234;1,300\n", "data.txt:2:", "--decimal", "point", 1234},
        {"12,5\n13,5\n", "data.txt:1:", "--separator", "none", 13},
        {"12,5\n13,5\n", "data.txt:1:", "--separator", "comma", 12.5},
        {"variant,size,tps\na,1,5\nb,1,6\n", "data.txt:1:", "--by", "size", 5},
        {"rows,a,b\n10,1,2\n100,3,4\n1000,5,6\n", "data.txt:1:", "--by", "rows", 1},
        {"variant,user,real\na,1,5\nb,1,6\n", "data.txt:1:", "--value", "real", 5},
    };
    EACH_ROW (row, rows) {
        const char *error = stats_refusal(data(row->text));
        assert_contains(error, row->place);
        assert_contains(error, row->option);
        json_t *report = stats(data(row->text), row->option, row->choice);
        assert_about(json_array_get(member(report, "measurements"), 0), "value", row->mean);
    }
}

static void test_a_bad_value_is_an_error_with_its_line(void)
{
    const struct {
        const char *text;
        int line;
    } rows[] = {
        {"a,b\n1.5,2.5\n1.5,2.5x\n1.5,2.5\n", 3},
        {"1.5\n2.5\n3.O\n4.5\n", 3},
        {"1.5\n2.5\noops\n4.5\n", 3},
        {"a,b\n1.5,2.5\nbad,bad\n1.5,2.5\n", 3},
        {"a,b\n1.5,2.5\n1.5,2.5,3.5\n", 3},
        {"a,b\n1 ms,2 ms\n1,2\n", 3},
        {"a,b\n1.5,-2\n", 2},
        {"a,a\n1.5,2.5\n", 1},
        {"name,mean,sd\na,1.5,0.1\n", 1},
        {"", 1},
        {"{\"results\": [\n}", 2},
        {"a:\n1.5\ntimeout\n1.6\nb:\n1.7\n", 3},
        {data_text("tools/wrk_fail_404.stdout"), 7},
    };
    EACH_ROW (row, rows)
        assert_contains(stats_refusal(data(row->text)),
                        fill("data.txt:{}:", number_text(row->line)));
    assert_contains(stats_refusal(file_of_bytes("data.txt", "\0\0\1\2\xff", 5)), "data.txt:1:");
}

static void test_runs_at_different_client_counts_are_never_pooled(void)
{
    static const char *const clients[] = {"2", "8"};
    const char *log = data_text("tools/pgbench_S.stdout");
    const char *both = repeated(concat(log, replaced(log, "clients: 2", "clients: 8")), 2);
    json_t *comparisons = section(stats(file("a", both), file("b", both)), "comparisons", 2);
    for (size_t i = 0; i < G_N_ELEMENTS(clients); i++) {
        json_t *got = json_array_get(comparisons, i);
        g_assert_cmpuint(json_object_size(member(got, "params")), ==, 1);
        assert_text(got, "params.clients", clients[i]);
        assert_number(got, "n", 2);
        assert_text(got, "better", "higher");
    }
}

static void test_each_test_of_redis_benchmark_is_a_workload(void)
{
    static const struct {
        const char *workload;
        double value;
    } rows[] = {{"SET", 64239.83}, {"SET", 65502.18}, {"SET", 49916.8},
                {"GET", 61855.67}, {"GET", 63965.88}, {"GET", 62240.66}};
    json_t *report =
        stats(quoted_path("tools/redis_q.stdout"), quoted_path("tools/redis_csv.stdout"),
              quoted_path("tools/redis_default.stdout"));
    json_t *measurements = section(report, "measurements", G_N_ELEMENTS(rows));
    EACH_ROW (row, rows) {
        assert_text(json_array_get(measurements, row - rows), "workload", row->workload);
        assert_number(json_array_get(measurements, row - rows), "value", row->value);
    }
}

static void test_hyperfines_parameters_and_failed_runs(void)
{
    const char *result = "{\"command\": \"{0} -j {1}\", \"parameters\": {\"n\": \"{1}\"}, "
                         "\"times\": [1, 2, 0.001], \"exit_codes\": [0, 0, 1]}";
    json_t *report = stats(data(fill("{\"results\": [{}, {}, {}, {}]}", fill(result, "make1", "1"),
                                     fill(result, "ninja", "1"), fill(result, "make1", "4"),
                                     fill(result, "ninja", "4"))));
    json_t *got = entry(report, "comparisons", "variant", "ninja -j {n}", "params.n", "4");
    g_assert_cmpuint(json_object_size(member(got, "params")), ==, 1);
    assert_text(got, "baseline", "make1 -j {n}");
    assert_number(entry(report, "measurements", "variant", "ninja -j {n}", "params.n", "1"),
                  "value", 1.5);
    g_assert_nonnull(notes(report, "failed-runs"));
}

static void test_pairing_cancels_the_drift_that_is_otherwise_a_warning(void)
{
    const char *text = "a,b\n";
    for (int i = 0; i < 12; i++)
        text = fill("{}{},{}\n", text, number_text(100 + 5 * i),
                    number_text((100 + 5 * i) * 0.97 + i % 2 * 0.1));
    json_t *unpaired = stats(data(text)), *paired = stats(data(text), "--paired");
    assert_text(only_comparison(unpaired), "verdict", "unclear");
    g_assert_nonnull(notes(unpaired, "drift"));
    assert_text(only_comparison(paired), "verdict", "better");
    g_assert_null(notes(paired, "unpaired"));
    assert_contains(
        stats_refusal(data(concat(lines("old,{}", OLD), lines("new,{}", NEW))), "--paired"),
        "in every row");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(test_published_results);
    ADD_TEST(test_one_value_a_cell_gives_percentages_and_no_verdict);
    ADD_TEST(test_every_shape_gives_the_same_result);
    ADD_TEST(test_damaged_files_never_crash_it);
    ADD_TEST(test_a_before_and_an_after_file);
    ADD_TEST(test_what_is_ambiguous_names_the_option_that_settles_it);
    ADD_TEST(test_a_bad_value_is_an_error_with_its_line);
    ADD_TEST(test_runs_at_different_client_counts_are_never_pooled);
    ADD_TEST(test_each_test_of_redis_benchmark_is_a_workload);
    ADD_TEST(test_hyperfines_parameters_and_failed_runs);
    ADD_TEST(test_pairing_cancels_the_drift_that_is_otherwise_a_warning);
    return run_tests_in_temporary_folder();
}
