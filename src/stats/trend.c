#include "stats/trend.h"

#include "stats/estimate.h"

#include <math.h>

/* Neighbouring values share their noise, so the line is fitted to the medians of a few blocks. */
enum { BLOCKS = 6 };

double trend_of(const double *values, size_t n, double significance)
{
    size_t first = n / 4, count = n - first;
    if (count < BLOCKS)
        return 0;
    double medians[BLOCKS], slope = 0, spread = 0, residuals = 0;
    for (size_t i = 0; i < BLOCKS; i++) {
        size_t from = i * count / BLOCKS, to = (i + 1) * count / BLOCKS;
        medians[i] = median(values + first + from, to - from);
    }
    const double middle = (BLOCKS - 1) / 2.0, mean = summarize(medians, BLOCKS).mean;
    for (int i = 0; i < BLOCKS; i++) {
        slope += (i - middle) * medians[i];
        spread += pow(i - middle, 2);
    }
    slope /= spread;
    for (int i = 0; i < BLOCKS; i++)
        residuals += pow(medians[i] - mean - slope * (i - middle), 2);
    Estimate line = {slope, sqrt(residuals / (BLOCKS - 2) / spread), BLOCKS - 2};
    double change = slope * BLOCKS, lately = medians[BLOCKS - 1] - medians[BLOCKS - 3];
    return estimate_p(line) < significance && lately / change > 1.0 / 8 ? change : 0;
}
