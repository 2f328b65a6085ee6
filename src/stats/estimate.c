#include "stats/estimate.h"

#include "stats/distributions.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

static int compare_numbers(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double *sorted_copy(const double *values, size_t n)
{
    double *sorted = g_memdup2(values, n * sizeof *values);
    qsort(sorted, n, sizeof *sorted, compare_numbers);
    return sorted;
}

Summary summarize(const double *values, size_t n)
{
    Summary summary = {n, NAN, NAN, NAN, NAN};
    double mean = 0, squares = 0;
    for (size_t i = 0; i < n; i++) {
        double step = values[i] - mean;
        mean += step / (double)(i + 1);
        squares += step * (values[i] - mean);
        summary.min = fmin(summary.min, values[i]);
        summary.max = fmax(summary.max, values[i]);
    }
    if (n > 0)
        summary.mean = mean;
    if (n > 1)
        summary.sd = sqrt(squares / (double)(n - 1));
    return summary;
}

double median(const double *values, size_t n)
{
    if (n == 0)
        return NAN;
    g_autofree double *sorted = sorted_copy(values, n);
    return (sorted[(n - 1) / 2] + sorted[n / 2]) / 2;
}

Estimate estimate_mean(const double *values, size_t n)
{
    Summary summary = summarize(values, n);
    return (Estimate){summary.mean, summary.sd / sqrt((double)n), (double)n - 1};
}

Estimate estimate_trimmed(const double *values, size_t n)
{
    size_t cut = n / 5, kept = n - 2 * cut;
    if (cut == 0)
        return estimate_mean(values, n);
    g_autofree double *sorted = sorted_copy(values, n);
    double value = summarize(sorted + cut, kept).mean;
    for (size_t i = 0; i < cut; i++) {
        sorted[i] = sorted[cut];
        sorted[n - 1 - i] = sorted[n - 1 - cut];
    }
    double error =
        summarize(sorted, n).sd * sqrt((double)(n - 1) / ((double)kept * (double)(kept - 1)));
    return (Estimate){value, error, (double)kept - 1};
}

void trimmed_linearize(const double *values, size_t n, double *pulls)
{
    if (n == 0)
        return;
    size_t cut = n / 5, kept = n - 2 * cut;
    g_autofree double *sorted = sorted_copy(values, n);
    for (size_t i = 0; i < n; i++)
        pulls[i] = CLAMP(values[i], sorted[cut], sorted[n - 1 - cut]);
    double value = summarize(sorted + cut, kept).mean, centre = summarize(pulls, n).mean;
    for (size_t i = 0; i < n; i++)
        pulls[i] = value + (pulls[i] - centre) * (double)n / (double)kept;
}

Estimate estimate_with_one_more(Estimate estimate, size_t n, double value)
{
    double count = (double)n, step = value - estimate.value,
           squares =
               estimate.df * count * pow(estimate.error, 2) + step * step * count / (count + 1);
    return (Estimate){estimate.value + step / (count + 1),
                      sqrt(squares / (estimate.df + 1) / (count + 1)), estimate.df + 1};
}

Estimate estimate_difference(Estimate estimate, Estimate other)
{
    return (Estimate){estimate.value - other.value, hypot(estimate.error, other.error),
                      fmin(estimate.df, other.df)};
}

double estimate_half_width(Estimate estimate, double confidence)
{
    return estimate.df > 0 ? t_quantile((1 + confidence) / 2, estimate.df) * estimate.error
                           : (double)NAN;
}

double estimate_p(Estimate estimate)
{
    if (!(estimate.df > 0) || isnan(estimate.error))
        return NAN;
    return estimate.value == 0 ? 1 : t_two_sided_p(estimate.value / estimate.error, estimate.df);
}

Ratio ratio_from_log(Estimate estimate, double confidence)
{
    double half = estimate_half_width(estimate, confidence);
    return (Ratio){exp(estimate.value), exp(estimate.value - half), exp(estimate.value + half),
                   estimate_p(estimate)};
}

Ratio ratio_of_means(Summary baseline, Summary variant, double confidence)
{
    double a = baseline.mean, b = variant.mean;
    Ratio result = {b / a, NAN, NAN, NAN};
    if (baseline.n < 2 || variant.n < 2 || isnan(baseline.sd) || isnan(variant.sd))
        return result;
    /* Scaled by the baseline's mean, so that no square overflows. */
    double scale = a != 0 ? fabs(a) : 1;
    double va = pow(baseline.sd / scale, 2) / (double)baseline.n,
           vb = pow(variant.sd / scale, 2) / (double)variant.n;
    double df = va + vb > 0 ? pow(va + vb, 2) / (va * va / (double)(baseline.n - 1) +
                                                 vb * vb / (double)(variant.n - 1))
                            : (double)(baseline.n + variant.n - 2);
    result.p = estimate_p((Estimate){(b - a) / scale, sqrt(va + vb), df});

    /* The interval has no ends unless the baseline is clearly away from zero. */
    double t = t_quantile((1 + confidence) / 2, df), g = t * t * va;
    if (a != 0 && g < 1) {
        double half = t * sqrt(vb * (1 - g) + result.ratio * result.ratio * va);
        result.low = (result.ratio - half) / (1 - g);
        result.high = (result.ratio + half) / (1 - g);
    }
    return result;
}

Ratio ratio_widen(Ratio ratio, double sd, double confidence)
{
    const double many = 1e6;
    if (!(sd > 0 && ratio.low > 0) || isnan(ratio.p))
        return ratio;
    Estimate shared = {log(ratio.ratio), sd, many};
    double half = estimate_half_width(shared, confidence);
    return (Ratio){ratio.ratio, ratio.ratio / exp(hypot(log(ratio.ratio / ratio.low), half)),
                   ratio.ratio * exp(hypot(log(ratio.high / ratio.ratio), half)),
                   fmax(ratio.p, estimate_p(shared))};
}

static int compare_pointed_numbers(const void *a, const void *b)
{
    return compare_numbers(*(const double *const *)a, *(const double *const *)b);
}

void holm_adjust(const double *p, double *adjusted, size_t n)
{
    g_autofree const double **order = g_new(const double *, n + 1);
    size_t tested = 0;
    for (size_t i = 0; i < n; i++) {
        adjusted[i] = NAN;
        if (!isnan(p[i]))
            order[tested++] = &p[i];
    }
    qsort((void *)order, tested, sizeof *order, compare_pointed_numbers);
    double floor = 0;
    for (size_t rank = 0; rank < tested; rank++) {
        floor = fmax(floor, fmin(1, *order[rank] * (double)(tested - rank)));
        adjusted[order[rank] - p] = floor;
    }
}
