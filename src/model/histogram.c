#include "model/histogram.h"

#include <math.h>

#define NANOSECONDS 1e9
#define LONGEST ((UINT64_C(1) << HISTOGRAM_RANGE_BITS) - 1)
/* With this much in every bucket, the total still fits in 64 bits. */
#define MOST_IN_BUCKET 1e15

static uint64_t nanoseconds_of(double seconds)
{
    return (uint64_t)fmin(fmax(round(seconds * NANOSECONDS), 0), (double)LONGEST);
}

/* A duration keeps its eight highest bits, and the number of bits that it loses picks the group. */
static int bucket_of(uint64_t nanoseconds)
{
    int lost = MAX(0, 63 - __builtin_clzll(nanoseconds | 1) - HISTOGRAM_STEP_BITS);
    return (lost << HISTOGRAM_STEP_BITS) + (int)(nanoseconds >> lost);
}

/* The shortest duration that falls in `bucket`, in nanoseconds. */
static uint64_t bucket_start(int bucket)
{
    int lost = MAX(0, (bucket >> HISTOGRAM_STEP_BITS) - 1);
    return (uint64_t)(bucket - (lost << HISTOGRAM_STEP_BITS)) << lost;
}

void histogram_add(Histogram *histogram, double from, double to, uint64_t count)
{
    uint64_t low = nanoseconds_of(from), high = nanoseconds_of(to), placed = 0;
    int last = bucket_of(high);
    for (int bucket = bucket_of(low); count && bucket < last; bucket++) {
        double covered = (double)(bucket_start(bucket + 1) - 1 - low) / (double)(high - low);
        uint64_t so_far = MIN((uint64_t)(covered * (double)count), count - 1);
        histogram->counts[bucket] += so_far - placed;
        placed = so_far;
    }
    histogram->counts[last] += count - placed;
}

void histogram_merge(Histogram *histogram, const Histogram *other)
{
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        histogram->counts[bucket] += other->counts[bucket];
}

uint64_t percentile_rank(double share, uint64_t total)
{
    /* The factor keeps a product that rounding has left just above a whole number from going up. */
    double rank = ceil(share * (double)total * (1 - 1e-14));
    return rank >= (double)total ? total : rank > 1 ? (uint64_t)rank : 1;
}

double histogram_percentile(const Histogram *histogram, double share)
{
    uint64_t total = 0;
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        total += histogram->counts[bucket];
    if (!total)
        return NAN;
    uint64_t rank = percentile_rank(share, total);
    int bucket = 0;
    for (; rank > histogram->counts[bucket]; bucket++)
        rank -= histogram->counts[bucket];
    /* A bucket's durations are taken to lie evenly in it, so that results do not move in steps. */
    double within = ((double)rank - 0.5) / (double)histogram->counts[bucket];
    uint64_t first = bucket_start(bucket), last = bucket_start(bucket + 1) - 1;
    return ((double)first + within * (double)(last - first)) / NANOSECONDS;
}

GBytes *histogram_pack(const Histogram *histogram)
{
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int64_t));
    int64_t gap = 0;
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        int64_t count = (int64_t)histogram->counts[bucket];
        if (count && gap)
            g_array_append_val(numbers, gap);
        if (count)
            g_array_append_val(numbers, count);
        gap = count ? 0 : gap - 1;
    }
    return g_bytes_new(numbers->data, numbers->len * sizeof(int64_t));
}

json_t *packed_histogram_to_json(GBytes *packed)
{
    size_t size = 0;
    const int64_t *numbers = g_bytes_get_data(packed, &size);
    json_t *array = json_array();
    for (size_t i = 0; i < size / sizeof *numbers; i++)
        json_append(array, json_integer(numbers[i]));
    return array;
}

Histogram *histogram_from_json(const json_t *array)
{
    if (!json_array_size(array))
        return NULL;
    g_autoptr(Histogram) histogram = g_new0(Histogram, 1);
    int bucket = 0;
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach (array, index, item) {
        double number = json_number_value(item), buckets = number < 0 ? -number : 1;
        if (!json_is_number(item) || number != floor(number) || number > MOST_IN_BUCKET ||
            buckets > HISTOGRAM_BUCKETS - bucket)
            return NULL;
        histogram->counts[bucket] = number < 0 ? 0 : (uint64_t)number;
        bucket += (int)buckets;
    }
    return isnan(histogram_percentile(histogram, 1)) ? NULL : g_steal_pointer(&histogram);
}
