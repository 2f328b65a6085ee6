/* Histograms, against the sorted values that went into them, and on their way through the store. */
#include "model/histogram.h"
#include "store/records.h"

#include <math.h>

enum { TRIES = 40, MOST_VALUES = 3000 };
#define BUCKET_WIDTH (1.0 / 128)

static const double shares[] = {0, 0.01, 0.5, 0.95, 0.99, 0.999, 1};

static int compare_numbers(const void *one, const void *other)
{
    double a = *(const double *)one, b = *(const double *)other;
    return (a > b) - (a < b);
}

static void assert_close(double seconds, double expected)
{
    g_assert_cmpfloat_with_epsilon(seconds, expected, expected * BUCKET_WIDTH + 1e-9);
}

static Histogram *from_text(const char *text)
{
    g_autoptr(json_t) array = json_loads(text, JSON_DECODE_ANY, NULL);
    g_assert_nonnull(array);
    return histogram_from_json(array);
}

/* Whatever way the values are divided, merging gives the histogram of them all. */
static void test_merged_percentiles_are_those_of_all_values(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int try = 0; try < TRIES; try++) {
        g_autoptr(Histogram) whole = g_new0(Histogram, 1), parts = g_new0(Histogram, 2);
        int count = g_rand_int_range(random, 1, MOST_VALUES);
        double values[MOST_VALUES], least = g_rand_double_range(random, -9, 0),
                                    most = least + g_rand_double_range(random, 0, 3.5);
        for (int i = 0; i < count; i++) {
            values[i] = pow(10, g_rand_double_range(random, least, most));
            histogram_add(whole, values[i], values[i], 1);
            histogram_add(&parts[g_rand_boolean(random)], values[i], values[i], 1);
        }
        histogram_merge(&parts[0], &parts[1]);
        g_assert_cmpmem(parts, sizeof *parts, whole, sizeof *whole);
        qsort(values, (size_t)count, sizeof *values, compare_numbers);
        for (size_t i = 0; i < G_N_ELEMENTS(shares); i++)
            assert_close(histogram_percentile(parts, shares[i]),
                         values[percentile_rank(shares[i], (uint64_t)count) - 1]);

        g_autoptr(GBytes) packed = histogram_pack(whole);
        g_autoptr(json_t) array = packed_histogram_to_json(packed);
        g_autoptr(Histogram) read = histogram_from_json(array);
        g_assert_cmpmem(read, sizeof *read, whole, sizeof *whole);
    }
}

static void test_a_range_is_filled_evenly(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int try = 0; try < TRIES; try++) {
        g_autoptr(Histogram) histogram = g_new0(Histogram, 1);
        uint64_t count = (uint64_t)pow(10, g_rand_double_range(random, 0, 9)), total = 0;
        double from = pow(10, g_rand_double_range(random, -6, 0)),
               to = from * g_rand_double_range(random, 1, 100);
        histogram_add(histogram, from, to, count);
        for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
            total += histogram->counts[bucket];
        g_assert_cmpuint(total, ==, count);
        for (size_t i = 0; i < G_N_ELEMENTS(shares); i++)
            assert_close(histogram_percentile(histogram, shares[i]),
                         from + (to - from) * (double)percentile_rank(shares[i], count) /
                                    (double)count);
    }
}

static void test_ranks(void)
{
    g_assert_cmpuint(percentile_rank(0.99, 200), ==, 198);
    g_assert_cmpuint(percentile_rank(0.99, 201), ==, 199);
    g_assert_cmpuint(percentile_rank(0.07, 100), ==, 7);
    g_assert_cmpuint(percentile_rank(0, 5), ==, 1);
    g_assert_cmpuint(percentile_rank(1, 5), ==, 5);
}

/* Stored results depend on these positions. */
static void test_the_buckets_stay_where_they_are(void)
{
    g_autoptr(Histogram) histogram = g_new0(Histogram, 1);
    g_assert_true(isnan(histogram_percentile(histogram, 0.5)));
    static const double values[] = {-1, 0, 255e-9, 256e-9, 257e-9, 1e-3, 1e30};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        histogram_add(histogram, values[i], values[i], 1);
    g_autoptr(Histogram) expected = from_text("[2, -254, 1, 2, -1523, 1, -2826, 1]");
    g_assert_cmpmem(histogram, sizeof *histogram, expected, sizeof *expected);
}

static void test_a_damaged_histogram_is_refused(void)
{
    static const char *const texts[] = {"7",           "{}",        "[]",         "[0]",
                                        "[-5]",        "[1.5]",     "[1, \"2\"]", "[1e16]",
                                        "[1, -1e300]", "[-4608, 1]"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_assert_null(from_text(texts[i]));
}

static void test_a_stored_histogram_gives_the_percentiles_that_a_record_lacks(void)
{
    g_autoptr(json_t)
        again = json_object(),
        record = json_loads(
            "{\"status\": \"ok\", \"value\": 1, \"p50\": 0.25, \"latency_histogram\": [-1780, 9]}",
            0, NULL);
    g_auto(Sample) sample = {0};
    g_assert_true(sample_from_record(record, &sample));
    g_auto(Sample) copy = sample_copy(&sample);
    sample_spoil(&sample, (Failure){0}, "spoilt");
    g_assert_cmpfloat(sample_get(&copy, METRIC_P50), ==, 0.25);
    assert_close(sample_get(&copy, METRIC_P99), 1e-3);
    g_assert_false(sample_metrics(&copy, false).has[METRIC_LATENCY_HISTOGRAM]);
    sample_to_record(&copy, again);
    g_assert_true(json_equal(json_object_get(again, "latency_histogram"),
                             json_object_get(record, "latency_histogram")));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/merging", test_merged_percentiles_are_those_of_all_values);
    g_test_add_func("/range", test_a_range_is_filled_evenly);
    g_test_add_func("/ranks", test_ranks);
    g_test_add_func("/buckets", test_the_buckets_stay_where_they_are);
    g_test_add_func("/damage", test_a_damaged_histogram_is_refused);
    g_test_add_func("/store", test_a_stored_histogram_gives_the_percentiles_that_a_record_lacks);
    return g_test_run();
}
