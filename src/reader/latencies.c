#include "reader/latencies.h"

#include "base/units.h"
#include "reader/scan.h"

#include <math.h>

/* No real run has more, and sums of such counts do not overflow. */
#define MOST_REQUESTS 1e12

/* One line of a distribution: so many requests took at most `seconds`. The tool gives their
 * `share`, their number as `rank`, or both; the other is NaN. */
typedef struct {
    double seconds, share, rank;
} Point;

typedef struct {
    GArray *points;
    double total;        /* the sum of the groups of that name */
    double highest_rank; /* 0 if the tool gave only shares */
} Distribution;

static const GRegex *regex_of(const ToolReader *tool)
{
    static GHashTable *made;
    made = made ? made : g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(made, tool))
        table_put(made, tool, scan_compile(tool->distribution));
    return g_hash_table_lookup(made, tool);
}

/* NaN if the line has no such group. */
static double number_in(const GMatchInfo *match, const char *group, const char **unit)
{
    g_autofree char *text = g_match_info_fetch_named(match, group);
    return text && *text ? scan_number(text, unit) : (double)NAN;
}

static void add_point(Distribution *distribution, Point point)
{
    if (isfinite(point.seconds) && (point.share >= 0 || point.rank >= 0))
        g_array_append_val(distribution->points, point);
}

static void read_line(Distribution *distribution, const GMatchInfo *match)
{
    const char *unit = "ms";
    double time = number_in(match, "time", &unit), share = number_in(match, "percent", &unit) / 100,
           rank = number_in(match, "rank", &unit), least = number_in(match, "least", &unit),
           most = number_in(match, "most", &unit), scale = unit_seconds(unit);
    /* Where requests tie, a line says two things. "50% <= 0.055 (cumulative count 26218)", of 30000
     * requests, means that both the 15000th and the 26218th took that long. */
    add_point(distribution, (Point){time * scale, share, rank});
    add_point(distribution, (Point){time * scale, NAN, rank});
    add_point(distribution, (Point){least * scale, 0, NAN});
    add_point(distribution, (Point){most * scale, 1, NAN});
    distribution->total += fmax(number_in(match, "total", &unit), 0);
    distribution->highest_rank = fmax(distribution->highest_rank, rank);
}

static void read_lines(Distribution *distribution, const ToolResult *result)
{
    g_autofree char *text = g_strndup(result->from, (size_t)(result->to - result->from));
    char *end =
        result->tool->distribution_end ? strstr(text, result->tool->distribution_end) : NULL;
    if (end)
        *end = '\0';
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex_of(result->tool), text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        read_line(distribution, match);
}

static int compare_points(const void *one, const void *other)
{
    const Point *a = one, *b = other;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

/* Gives each point a rank, and sorts them so that neither ranks nor times go down. */
static void put_in_order(GArray *points, uint64_t total)
{
    for (guint i = 0; i < points->len; i++) {
        Point *point = &g_array_index(points, Point, i);
        if (!isnan(point->share))
            point->rank = fmin(point->rank, (double)percentile_rank(point->share, total));
    }
    g_array_sort(points, compare_points);
    /* A printed time may have been rounded up past that of a later request. */
    Point *sorted = (Point *)(void *)points->data;
    for (guint i = points->len - 1; i > 0; i--)
        sorted[i - 1].seconds = fmin(sorted[i - 1].seconds, sorted[i].seconds);
}

/* The tool does not say where the requests between two points lie, so they are spread evenly. */
static void add_requests(Histogram *histogram, const GArray *points, uint64_t total)
{
    double seconds = 0;
    uint64_t placed = 0;
    for (guint i = 0; i < points->len; i++) {
        Point point = g_array_index(points, Point, i);
        histogram_add(histogram, seconds, point.seconds, (uint64_t)point.rank - placed);
        seconds = point.seconds;
        placed = (uint64_t)point.rank;
    }
    histogram_add(histogram, seconds, seconds, total - placed);
}

static Histogram *histogram_of(Latencies *latencies)
{
    if (!latencies->histogram)
        latencies->histogram = g_new0(Histogram, 1);
    return latencies->histogram;
}

void latencies_clear(Latencies *latencies)
{
    g_free(latencies->histogram);
    *latencies = (Latencies){0};
}

void latencies_add(Latencies *latencies, const ToolResult *result)
{
    latencies->results++;
    if (!result->tool->distribution)
        return;
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(Point));
    Distribution distribution = {.points = points};
    read_lines(&distribution, result);
    /* Ranks come first, since wrk2's count of operations includes those of its calibration. */
    double total = distribution.highest_rank > 0 ? distribution.highest_rank
                   : distribution.total > 0      ? distribution.total
                                                 : result->values[METRIC_OPERATIONS];
    if (!points->len || !(total >= 1 && total <= MOST_REQUESTS))
        return;
    for (MetricId metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_info[metric].share > 0)
            add_point(&distribution,
                      (Point){result->values[metric], metric_info[metric].share, NAN});
    put_in_order(points, (uint64_t)total);
    add_requests(histogram_of(latencies), points, (uint64_t)total);
    latencies->distributions++;
    latencies->detailed += distribution.highest_rank > 0;
}

void latencies_merge(Latencies *latencies, const Latencies *other)
{
    if (other->histogram)
        histogram_merge(histogram_of(latencies), other->histogram);
    latencies->results += other->results;
    latencies->distributions += other->distributions;
    latencies->detailed += other->detailed;
}

void latencies_apply(const Latencies *latencies, Sample *sample)
{
    if (!latencies->histogram || latencies->distributions < latencies->results)
        return;
    for (MetricId metric = 0; latencies->results > 1 && metric < METRIC_COUNT; metric++) {
        double share = metric_info[metric].share;
        if (share > 0 && !isnan(sample_get(sample, metric)))
            sample_set(sample, metric, histogram_percentile(latencies->histogram, share));
    }
    if (latencies->detailed == latencies->results)
        sample_add_latencies(sample, latencies->histogram);
}
