#include "analysis/gate.h"

#include "analysis/failures.h"

#include <math.h>

const char *const gate_status_names[] = {"passed", "unclear", "failed"};

double gate_edge(double limit, bool higher_is_better)
{
    return higher_is_better ? -log1p(-fmin(limit, 1)) : log1p(limit);
}

GateStatus gate_status_of(const Comparison *comparison, double limit)
{
    Ratio ratio = comparison->ratio;
    bool higher = comparison->cell->higher_is_better;
    if (pair_variant_fails(comparison_pair(comparison)))
        return GATE_FAILED;
    if (comparison->p_adjusted < SIGNIFICANCE &&
        (higher ? ratio.high < 1 - limit : ratio.low > 1 + limit))
        return GATE_FAILED;
    bool is_within = higher ? ratio.low >= 1 - limit : ratio.high <= 1 + limit;
    return is_within && !comparison->other_input ? GATE_PASSED : GATE_UNCLEAR;
}

static int worse_first(const void *first, const void *second)
{
    double a = comparison_gain((*(const Offender *const *)first)->comparison),
           b = comparison_gain((*(const Offender *const *)second)->comparison);
    return (a > b) - (a < b);
}

/* A benchmark that only the variant has is new, and can hide no slowdown. */
static const char *find_gap(const Analysis *analysis)
{
    guint compared = 0;
    bool lost = FIND(analysis->notes, kind, "failed-cases");
    EACH (const Finding, finding, analysis->findings) {
        compared += finding->comparisons->len;
        lost |= finding->cell->case_name && FIND(finding->measurements, name, analysis->baseline) &&
                finding->measurements->len < analysis->variants->len;
    }
    return analysis_has_failure(analysis)   ? "a variant failed"
           : analysis_other_input(analysis) ? "the variants read different input"
           : lost                           ? "a benchmark has no result"
           : !compared                      ? "nothing was compared"
                                            : NULL;
}

static void take_in(Arena *arena, Gate *gate, const Comparison *comparison,
                    const Analysis *analysis)
{
    GateStatus status = gate_status_of(comparison, gate->limit);
    if (status > gate->status)
        list_truncate(gate->offenders, 0);
    gate->status = MAX(gate->status, status);
    if (status != GATE_PASSED && status == gate->status)
        list_add(gate->offenders,
                 arena_keep(arena, g_memdup2(&(Offender){comparison, analysis}, sizeof(Offender)),
                            g_free));
}

Gate *gate_decide(Arena *arena, const AnalysisList *analyses, bool host_failed, double limit)
{
    Gate *gate = arena_make(arena, Gate);
    *gate = (Gate){GATE_PASSED, limit, arena_list(arena), host_failed ? "a host failed" : NULL};
    EACH (const Analysis, analysis, analyses) {
        gate->gap = gate->gap ? gate->gap : find_gap(analysis);
        EACH (const Finding, finding, analysis->findings)
            EACH (const Comparison, comparison, finding->comparisons)
                take_in(arena, gate, comparison, analysis);
    }
    if (gate->gap)
        gate->status = MAX(gate->status, GATE_UNCLEAR);
    list_sort(gate->offenders, worse_first);
    return gate;
}
