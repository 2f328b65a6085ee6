#include "stats/stopping.h"

#include "stats/distributions.h"

#include <math.h>

/* Stopping when the interval happens to be narrow makes it too narrow. Intervals computed at
 * this level, and p multiplied by this factor, keep the promised 95% and 5% in simulation. */
#define SEQUENTIAL_CONFIDENCE 0.98
#define SEQUENTIAL_P_FACTOR 2.5
/* An early stop must be beyond doubt, and must pin the effect to this share of its size. */
#define EARLY_CONFIDENCE 0.9995
#define EARLY_SHARE 0.125

enum { FIRST_LOOK = 10, UNITS_FOR_PRECISION = 15, LEAST_UNITS = 6 };
/* Degrees of freedom, once much more has been measured. */
enum { MANY = 1000 };

int stopping_next_look(int rounds)
{
    int look = FIRST_LOOK;
    while (look <= rounds)
        look = look < 20 ? look + 5 : (int)(lround(look * 1.45 / 5) * 5);
    return look;
}

bool stopping_is_look(int rounds)
{
    return stopping_next_look(rounds - 1) == rounds;
}

bool stopping_is_settled(Estimate estimate, int units, Goal goal)
{
    if (units < LEAST_UNITS)
        return false;
    double size = fabs(estimate.value);
    double half = estimate_half_width(estimate, SEQUENTIAL_CONFIDENCE);
    double sure_half = estimate_half_width(estimate, EARLY_CONFIDENCE);
    if ((units >= UNITS_FOR_PRECISION ? half : sure_half) <= goal.precision)
        return true;
    return (size > sure_half && half <= EARLY_SHARE * size) ||
           size + sure_half < log1p(goal.margin) / 2;
}

bool stopping_is_on_one_side(Estimate loss, int units, double edge, double tests)
{
    double reach = estimate_half_width(loss, EARLY_CONFIDENCE);
    return units >= LEAST_UNITS &&
           (loss.value + reach <= edge ||
            (loss.value - reach > edge && stopping_ratio(loss, true).p * tests < 0.05));
}

Ratio stopping_ratio(Estimate estimate, bool sequential)
{
    Ratio ratio = ratio_from_log(estimate, sequential ? SEQUENTIAL_CONFIDENCE : 0.95);
    if (sequential && !isnan(ratio.p))
        ratio.p = fmin(1, ratio.p * SEQUENTIAL_P_FACTOR);
    return ratio;
}

double stopping_growth_needed(Estimate estimate, Goal goal, int tests)
{
    double size = fabs(estimate.value);
    double to_differ = size / t_quantile(1 - 0.025 / SEQUENTIAL_P_FACTOR / tests, MANY);
    double to_be_same =
        (log1p(goal.margin) - size) / t_quantile((1 + SEQUENTIAL_CONFIDENCE) / 2, MANY);
    return pow(estimate.error / fmax(to_differ, to_be_same), 2);
}

double stopping_growth_to_one_side(Estimate loss, double edge)
{
    Estimate with_many = {loss.value, loss.error, MANY};
    return pow(estimate_half_width(with_many, EARLY_CONFIDENCE) / (loss.value - edge), 2);
}
