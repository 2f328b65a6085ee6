#include "stats/groups.h"

#include "stats/distributions.h"

#include <math.h>
#include <stdlib.h>

static int compare_groups(const void *a, const void *b)
{
    int left = ((const Grouped *)a)->group, right = ((const Grouped *)b)->group;
    return (left > right) - (left < right);
}

void groups_sort(Grouped *values, size_t n)
{
    if (n)
        qsort(values, n, sizeof *values, compare_groups);
}

/* The size and mean of the group that starts at `values`. */
static size_t first_group(const Grouped *values, size_t n, double *mean)
{
    size_t size = 0;
    for (*mean = 0; size < n && values[size].group == values[0].group; size++)
        *mean += (values[size].value - *mean) / (double)(size + 1);
    return size;
}

size_t group_means(Grouped *values, size_t n, double *means)
{
    size_t groups = 0;
    groups_sort(values, n);
    for (size_t start = 0; start < n; groups++)
        start += first_group(values + start, n - start, &means[groups]);
    return groups;
}

Spread group_spread(Grouped *values, size_t n)
{
    double total = (double)n, grand = 0, between = 0, within = 0, groups = 0, squared_sizes = 0;
    groups_sort(values, n);
    for (size_t i = 0; i < n; i++)
        grand += values[i].value / total;
    for (size_t start = 0, size; start < n; start += size, groups++) {
        double mean = 0;
        size = first_group(values + start, n - start, &mean);
        between += (double)size * pow(mean - grand, 2);
        squared_sizes += pow((double)size, 2);
        for (size_t i = start; i < start + size; i++)
            within += pow(values[i].value - mean, 2);
    }
    if (groups < 2 || groups == total)
        return SPREAD_UNKNOWN;
    between /= groups - 1;
    within /= total - groups;
    double typical_size = (total - squared_sizes / total) / (groups - 1);
    return (Spread){
        .between_sd = sqrt(fmax(0, between - within) / typical_size),
        .within_sd = sqrt(within),
        .p = between < 1e-24 ? 1 : f_upper_tail(between / within, groups - 1, total - groups),
        .repeats = (int)(total - groups),
    };
}

Spread spread_between(Spread outer, Spread inner, double size)
{
    double seen = pow(outer.within_sd, 2), noise = pow(inner.within_sd, 2) / size;
    return (Spread){
        .between_sd = sqrt(fmax(0, seen - noise)),
        .within_sd = inner.within_sd,
        .p = seen < 1e-24 ? 1 : f_upper_tail(seen / noise, outer.repeats, inner.repeats),
        .repeats = outer.repeats,
    };
}
