/* Values that come in groups, as rounds that share a code layout do. */
#pragma once

#include <math.h>
#include <stddef.h>

typedef struct {
    int group;
    double value;
} Grouped;

typedef struct {
    double between_sd; /* of the groups' true means */
    double within_sd;
    double p;    /* against there being no difference between groups */
    int repeats; /* the degrees of freedom within groups */
} Spread;

#define SPREAD_UNKNOWN ((Spread){NAN, NAN, NAN, 0})

void groups_sort(Grouped *values, size_t n);
/* Sorts `values`, writes each group's mean, and returns the number of groups. */
size_t group_means(Grouped *values, size_t n, double *means);
/* A one-way analysis of variance. Sorts `values`. NaN without repeats. */
Spread group_spread(Grouped *values, size_t n);
/* For groups of about `size` values, which lie within larger ones. `outer` is the spread of their
 * means, and `inner` that of their values. Returns how they differ within a larger group. */
Spread spread_between(Spread outer, Spread inner, double size);
