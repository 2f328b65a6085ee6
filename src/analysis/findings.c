#include "analysis/findings.h"

#include <math.h>

const char *const verdict_names[] = {"unclear", "same", "better", "worse"};

Pair comparison_pair(const Comparison *comparison)
{
    return (Pair){comparison->cell, comparison->baseline->column, comparison->variant->column};
}

char *comparison_name(const Analysis *analysis, const Comparison *comparison)
{
    bool usual = g_str_equal(comparison->baseline->name, analysis->baseline);
    return g_strdup_printf("%s%s%s on %s", comparison->variant->name, usual ? "" : " against ",
                           usual ? "" : comparison->baseline->name, comparison->cell->label);
}

bool comparison_has_moved(const Comparison *comparison)
{
    return comparison->verdict == VERDICT_BETTER || comparison->verdict == VERDICT_WORSE;
}

double comparison_gain(const Comparison *comparison)
{
    return log(comparison->ratio.ratio) * (comparison->cell->higher_is_better ? 1 : -1);
}

double comparison_worst_loss(const Comparison *comparison)
{
    Ratio ratio = comparison->ratio;
    double loss = comparison->cell->higher_is_better ? -log(ratio.low) : log(ratio.high);
    return isnan(loss) ? -comparison_gain(comparison) : loss;
}

bool comparison_may_be_chance(const Comparison *comparison)
{
    return comparison->verdict == VERDICT_UNCLEAR &&
           (comparison->ratio.low > 1 || comparison->ratio.high < 1);
}

const Comparison *finding_comparison(const Finding *finding, const char *variant,
                                     const char *baseline)
{
    EACH (const Comparison, comparison, finding->comparisons)
        if (g_str_equal(comparison->variant->name, variant) &&
            (!baseline || g_str_equal(comparison->baseline->name, baseline)))
            return comparison;
    return NULL;
}

const char *analysis_same_code_as(const Analysis *analysis, const VariantResult *variant)
{
    EACH (const VariantResult, other, analysis->variants) {
        if (other == variant)
            break;
        if (variants_are_the_same(variant, other))
            return other->name;
    }
    return NULL;
}

const Comparison *analysis_other_input(const Analysis *analysis)
{
    EACH (const Finding, finding, analysis->findings)
        EACH (const Comparison, comparison, finding->comparisons)
            if (comparison->other_input)
                return comparison;
    return NULL;
}

bool analysis_has_failure(const Analysis *analysis)
{
    EACH (const VariantResult, variant, analysis->variants)
        if (variant->error)
            return true;
    return false;
}

double comparison_fixed_doubt(const Comparison *comparison)
{
    return hypot(comparison->step_doubt, comparison->page_doubt);
}
