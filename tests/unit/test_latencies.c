/* The percentiles of several results come from the distributions that their tools printed. */
#include "command.h"
#include "reader/latencies.h"
#include "reader/reader.h"

#include <math.h>

#define BUCKET_WIDTH (1.0 / 128)

typedef struct {
    Latencies latencies;
    Sample sample; /* starts with the last result's own percentiles */
} Run;

static bool take(const ToolResult *result, void *data, GError **error)
{
    Run *run = data;
    Latencies own = {0};
    latencies_add(&own, result);
    latencies_merge(&run->latencies, &own);
    latencies_clear(&own);
    sample_clear(&run->sample);
    for (MetricId metric = METRIC_P50; metric <= METRIC_P99_9; metric++)
        sample_add(&run->sample, NULL, metric, result->values[metric]);
    return true;
}

static Sample sample_of(const char *tool, const char *text)
{
    Run run = {0};
    const char *place = NULL;
    reader_read(reader_find(tool), text, take, &run, &place, NULL);
    latencies_apply(&run.latencies, &run.sample);
    latencies_clear(&run.latencies);
    return run.sample;
}

static const char *record(const char *name)
{
    return data_text(fill("tools/{}.stdout", name));
}

static bool has_histogram(const Sample *sample)
{
    return sample->count && sample->values[sample->count - 1].histogram;
}

static const char *redis_get(void)
{
    return strstr(record("redis_default"), "====== GET");
}

static const char *slow_ab(void)
{
    return replaced(replaced(record("ab"), "%      1\n", "%     11\n"), "2 (longest",
                    "20 (longest");
}

static void test_one_result_keeps_its_percentiles_and_two_like_it_agree(void)
{
    const struct {
        const char *tool, *text;
        double p50, p99;
        bool is_detailed;
    } rows[] = {
        {"redis-benchmark", redis_get(), 0.047e-3, 0.071e-3, true},
        {"wrk", record("wrk_fixed"), 1.32e-3, 4.12e-3, true},
        {"wrk", record("wrk_latency"), 193e-6, 373e-6, false},
        {"hey", record("hey"), 0.0023, 0.0104, false},
        {"oha", record("oha"), 0.0073, 0.0199, false},
        {"ab", slow_ab(), 0.011, 0.011, false},
    };
    EACH_ROW (row, rows) {
        g_auto(Sample) one = sample_of(row->tool, row->text),
                       two = sample_of(row->tool, repeated(row->text, 2));
        assert_within(sample_get(&one, METRIC_P50), row->p50, 1e-12);
        assert_within(sample_get(&one, METRIC_P99), row->p99, 1e-12);
        assert_within(sample_get(&two, METRIC_P50), row->p50, BUCKET_WIDTH);
        assert_within(sample_get(&two, METRIC_P99), row->p99, BUCKET_WIDTH);
        /* This shows that the distribution was read, and the number not just passed on. */
        g_assert_cmpfloat(sample_get(&two, METRIC_P99), !=, sample_get(&one, METRIC_P99));
        g_assert_cmpint(has_histogram(&one), ==, row->is_detailed);
    }
}

static void test_a_result_weighs_as_much_as_its_requests(void)
{
    const char *form = "Running 1s test @ http://host/\n Latency {0}ms 0us {0}ms 100%\n"
                       " 50% {0}ms\n 99% {0}ms\n {1} requests in 1s\nRequests/sec: {1}\n";
    g_auto(Sample) sample =
        sample_of("wrk", concat(fill(form, "1", "9000"), fill(form, "99", "1000")));
    assert_within(sample_get(&sample, METRIC_P50), 0.001, BUCKET_WIDTH);
    assert_within(sample_get(&sample, METRIC_P99), 0.099, BUCKET_WIDTH);
    g_assert_true(isnan(sample_get(&sample, METRIC_P95))); /* too few points for a new one */
}

static void test_a_detailed_distribution_gives_further_percentiles(void)
{
    g_auto(Sample) sample = sample_of("redis-benchmark", redis_get());
    assert_within(sample_get(&sample, METRIC_P99_9), 0.247e-3, 0.02);
}

static void test_the_uncorrected_latencies_of_wrk2_are_left_out(void)
{
    const char *more =
        "  Latency Distribution (HdrHistogram - Uncorrected Latency)\n"
        " 50.000% 10.00us\n100.000% 20.00us\n\n 0.020 1.000000 79920 inf\n  119892 req";
    g_auto(Sample) sample =
        sample_of("wrk", repeated(replaced(record("wrk_fixed"), "  119892 req", more), 2));
    assert_within(sample_get(&sample, METRIC_P99), 4.12e-3, BUCKET_WIDTH);
}

static void test_a_result_without_a_distribution_leaves_the_numbers_alone(void)
{
    g_auto(Sample) sample = sample_of("redis-benchmark", concat(record("redis_q"), redis_get()));
    assert_within(sample_get(&sample, METRIC_P99), 0.071e-3, 1e-12);
    g_assert_false(has_histogram(&sample));
}

static void test_any_numbers_give_percentiles_in_order(void)
{
    static const char *const numbers[] = {
        "0", "1", "0.5", "1.2.3", "250", "99999999999", "99999999999999999999999999"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int try = 0; try < 300; try++) {
        g_autoptr(GString) text = g_string_new(redis_get());
        for (int i = 0; i < 6; i++) {
            gssize at = g_rand_int_range(random, 0, (int)text->len);
            at += (gssize)strcspn(text->str + at, G_CSET_DIGITS);
            g_string_erase(text, at, (gssize)strspn(text->str + at, G_CSET_DIGITS "."));
            g_string_insert(text, at, numbers[g_rand_int_range(random, 0, G_N_ELEMENTS(numbers))]);
        }
        g_auto(Sample) sample = sample_of("redis-benchmark", repeated(text->str, 2));
        for (MetricId metric = METRIC_P50; has_histogram(&sample) && metric < METRIC_P99_9;
             metric++)
            g_assert_cmpfloat(sample_get(&sample, metric), <=, sample_get(&sample, metric + 1));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(test_one_result_keeps_its_percentiles_and_two_like_it_agree);
    ADD_TEST(test_a_result_weighs_as_much_as_its_requests);
    ADD_TEST(test_a_detailed_distribution_gives_further_percentiles);
    ADD_TEST(test_the_uncorrected_latencies_of_wrk2_are_left_out);
    ADD_TEST(test_a_result_without_a_distribution_leaves_the_numbers_alone);
    ADD_TEST(test_any_numbers_give_percentiles_in_order);
    return run_tests_in_temporary_folder();
}
