/* A unit says which way is better, and says the same to a study and to `stats`. */
#include "command.h"
#include "reader/reader.h"
#include "study/load.h"

static const struct {
    const char *units, *better;
} directions[] = {
    {"tpm,tpmC,NOPM,TPS,ktps,Mbps,GFLOPS,rpm,req/s,MB/s,M/s,ops/ms,rows/h,orders per hour,"
     "ops_per_sec,OpsPerSec,req/s (mean),tps/core,req/s/core",
     "higher"},
    {"ms,Seconds,\u00b5s,bytes,MiB,cycles,ns/op,B/op,allocs/op,cycles/byte,cache misses,p99-ns,"
     "errors/s,ms per request",
     "lower"},
    {"points,x,ops,ms/s,ns/day,instructions/cycle,ops/J,rows in 10 s,Mb,/", NULL},
};

/* The direction of a study's metric with these keys, or NULL if the study is refused. */
static const char *better_in_study(const char *keys)
{
    g_autoptr(MetricList) tools = reader_metrics();
    const char *text = concat("build: make\nvariants: {a: , b: {flags: -O1}}\n"
                              "workloads: {w: {run: ./p, metric: {match: '(.+)', ",
                              keys, "}}}\n");
    Study *study = study_load(file("buildoff.yaml", text), tools, NULL);
    if (!study)
        return NULL;
    bool higher = AT(study->workloads, 0)->metric.higher_is_better == YES;
    study_free(study);
    return higher ? "higher" : "lower";
}

static const char *table_in(const char *unit)
{
    return file("data.csv",
                fill("variant,value,unit\na,10,{0}\na,11,{0}\nb,20,{0}\nb,21,{0}\n", unit));
}

static void test_a_study_and_stats_agree(void)
{
    EACH_ROW (row, directions) {
        g_auto(GStrv) units = g_strsplit(row->units, ",", 0);
        for (char **unit = units; *unit; unit++) {
            g_test_message("%s", *unit);
            g_assert_cmpstr(better_in_study(fill("unit: '{}'", *unit)), ==, row->better);
            if (row->better)
                assert_text(only_comparison(stats(table_in(*unit))), "better", row->better);
            else
                assert_contains(stats_refusal(table_in(*unit)), "--better");
        }
    }
}

static void test_a_stated_direction_holds_for_any_unit(void)
{
    g_assert_cmpstr(better_in_study("unit: points, better: higher"), ==, "higher");
    g_assert_cmpstr(better_in_study("unit: tpm, better: lower"), ==, "lower");
    g_assert_cmpstr(better_in_study("better: lower"), ==, "lower");
    assert_text(only_comparison(stats(table_in("points"), "--better higher")), "better", "higher");
}

static void test_a_heading_gives_the_direction(void)
{
    static const struct {
        const char *heading, *better;
    } rows[] = {{"tpm", "higher"},        {"requests per sec", "higher"}, {"ops_per_s", "higher"},
                {"ops per ms", "higher"}, {"time/ms", "lower"},           {"errors/s", "lower"}};
    EACH_ROW (row, rows) {
        g_test_message("%s", row->heading);
        const char *text = fill("variant,{}\na,10\na,11\nb,20\nb,21\n", row->heading);
        assert_text(only_comparison(stats(file("data.csv", text))), "better", row->better);
    }
}

static void test_a_further_number_in_an_unknown_unit_gets_a_note(void)
{
    const char *form = "BenchmarkA 10 {0} ns/op {0} widgets\n";
    json_t *report =
        stats(file("old.txt", lines(form, "10 11")), file("new.txt", lines(form, "20 21")));
    assert_contains(notes(report, "direction"), "'widgets'");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(test_a_study_and_stats_agree);
    ADD_TEST(test_a_stated_direction_holds_for_any_unit);
    ADD_TEST(test_a_heading_gives_the_direction);
    ADD_TEST(test_a_further_number_in_an_unknown_unit_gets_a_note);
    return run_tests_in_temporary_folder();
}
