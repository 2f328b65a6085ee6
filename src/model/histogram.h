/* Counts of durations. Percentiles cannot be added or averaged, but counts can. So histograms are
 * merged first, and percentiles are derived from the result last.
 *
 * The buckets are log-linear. Below 256 ns each nanosecond has its own. After that every doubling
 * is cut into 128 equal buckets: they are 2 ns wide from 256 ns, 4 ns wide from 512 ns, and so on.
 * For example, 1 ms lies between 2^19 and 2^20 ns, where a bucket is 4096 ns wide, and falls in the
 * one from 999,424 to 1,003,519 ns. No bucket is wider than 0.8% of what it holds. The last ends at
 * 2^42 ns, which is 73 minutes, and also takes anything longer.
 *
 * Stored results refer to buckets by their position, so this layout must not change. */
#pragma once

#include "base/json.h"

enum {
    HISTOGRAM_STEP_BITS = 7,
    HISTOGRAM_RANGE_BITS = 42,
    HISTOGRAM_BUCKETS = (HISTOGRAM_RANGE_BITS - HISTOGRAM_STEP_BITS + 1) << HISTOGRAM_STEP_BITS,
};

/* All zero is empty. It takes 36 kB, so what is kept for long is packed. */
typedef struct {
    uint64_t counts[HISTOGRAM_BUCKETS];
} Histogram;

/* Adds `count` durations in even steps above `from`, of which the last is `to`. Both are seconds.
 * If they are equal, so are all the durations. */
void histogram_add(Histogram *histogram, double from, double to, uint64_t count);
void histogram_merge(Histogram *histogram, const Histogram *other);

/* The position, from 1, of a percentile among `total` sorted values: 0.99 of 200 is the 198th. */
uint64_t percentile_rank(double share, uint64_t total);
/* The seconds that `share` of the durations did not exceed. NaN if there are none. */
double histogram_percentile(const Histogram *histogram, double share);

/* The packed form lists the counts in order, as int64_t. A negative number stands for that many
 * empty buckets, and the empty ones at the end are left out: 0 0 0 5 1 0 2 0 0 is -3 5 1 -1 2. */
GBytes *histogram_pack(const Histogram *histogram);
/* The same numbers as a JSON array. */
json_t *packed_histogram_to_json(GBytes *packed);
/* Reads that array. NULL if it is anything else, or is empty. The caller frees the result. */
Histogram *histogram_from_json(const json_t *array);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Histogram, g_free)
