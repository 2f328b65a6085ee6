/* Estimates and their uncertainty. What cannot be known is NaN. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t n;
    double mean, sd, min, max;
} Summary;

typedef struct {
    double value;
    double error; /* its standard error */
    double df;
} Estimate;

typedef struct {
    double ratio, low, high;
    double p; /* two-sided, against a ratio of 1 */
} Ratio;

Summary summarize(const double *values, size_t n);
double median(const double *values, size_t n);

Estimate estimate_mean(const double *values, size_t n);
/* The mean without the lowest and highest fifth, with Yuen's standard error. */
Estimate estimate_trimmed(const double *values, size_t n);
/* Writes a value for each of `values`, in their order. The mean of those is the trimmed mean, and
 * each differs from it by the pull that its value has on it. */
void trimmed_linearize(const double *values, size_t n, double *pulls);
double estimate_half_width(Estimate estimate, double confidence);
/* Two-sided, against a value of 0. */
double estimate_p(Estimate estimate);

/* `estimate` is a mean of `n` values, trimmed or not. The further `value` is never trimmed, so one
 * that lies far off widens the interval. */
Estimate estimate_with_one_more(Estimate estimate, size_t n, double value);
/* Of independent estimates. */
Estimate estimate_difference(Estimate estimate, Estimate other);
/* From an estimate of the ratio's logarithm. */
Ratio ratio_from_log(Estimate estimate, double confidence);
/* For unpaired data: Welch's test, and Fieller's interval for the ratio of the means. */
Ratio ratio_of_means(Summary baseline, Summary variant, double confidence);

/* Allows for an error of the log ratio, with the standard deviation `sd`, that all values share. */
Ratio ratio_widen(Ratio ratio, double sd, double confidence);

/* Holm's correction. A NaN stays one, and does not count as a comparison. */
void holm_adjust(const double *p, double *adjusted, size_t n);
