#include "analysis/luck.h"

#include <math.h>

PooledLuck luck_pool(const FindingList *findings, bool of_starts)
{
    PooledLuck pooled = {0};
    double between = 0, within = 0, repeats = 0, least_p = 1;
    EACH (const Finding, finding, findings) {
        EACH (const Comparison, comparison, finding->comparisons) {
            Spread luck = of_starts ? comparison->luck.start : comparison->luck.layout;
            if (!luck.repeats)
                continue;
            between += pow(luck.between_sd, 2) * luck.repeats;
            within += pow(luck.within_sd, 2) * luck.repeats;
            repeats += luck.repeats;
            least_p = fmin(least_p, luck.p);
            pooled.has_starts |= !of_starts && comparison->paired.starts;
            pooled.comparisons++;
        }
    }
    if (!pooled.comparisons)
        return pooled;
    pooled.between_sd = sqrt(between / repeats);
    pooled.within_sd = sqrt(within / repeats);
    pooled.is_clear = least_p * pooled.comparisons < SIGNIFICANCE;
    pooled.is_hinted = least_p < SIGNIFICANCE;
    return pooled;
}
