#include "analysis/drift.h"

#include "analysis/findings.h"

#include <math.h>

ChangeList *timeline_drifts(const Timeline *timeline)
{
    ChangeList *clear = list_new();
    EACH (Change, level, timeline->levels)
        if (level->to == AT(timeline->levels, timeline->levels->len - 1)->to &&
            level->ratio.p * timeline->tracks->len < SIGNIFICANCE / 10 &&
            fabs(level->ratio.ratio - 1) > timeline->resolution)
            list_add(clear, level);
    return clear;
}
