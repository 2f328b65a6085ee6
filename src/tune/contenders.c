#include "tune/contenders.h"

#include "analysis/analysis.h"
#include "analysis/collect.h"

#include <math.h>

#define CLOSE_CALL 0.005

/* The workloads share layouts, so their errors are taken to move together. */
Ratio contender_cost(const Menu *menu, const Analysis *analysis, const char *variant,
                     const char *other)
{
    Ratio sum = {0};
    int count = 0;
    EACH (const Finding, finding, analysis->findings) {
        const CellData *cell = finding->cell;
        const Column *own = FIND(cell->columns, variant, variant),
                     *others = FIND(cell->columns, variant, other);
        if (!own || !others || !strings_have(menu->searched, cell->workload))
            continue;
        Ratio ratio = analyse_pair(cell->higher_is_better ? (Pair){cell, own, others}
                                                          : (Pair){cell, others, own});
        if (isnan(ratio.ratio)) /* a benchmark that one of them lacks */
            continue;
        sum = (Ratio){sum.ratio + log(ratio.ratio), sum.low + log(ratio.low),
                      sum.high + log(ratio.high), NAN};
        count++;
    }
    return (Ratio){exp(sum.ratio / count), exp(sum.low / count), exp(sum.high / count), NAN};
}

static void weigh_loss(Contender *contender, const Comparison *comparison, double max_loss)
{
    GateStatus status = comparison ? gate_status_of(comparison, max_loss) : GATE_UNCLEAR;
    if (status == GATE_PASSED || status < contender->safety)
        return;
    if (status > contender->safety || !contender->worst ||
        (comparison && comparison_worst_loss(comparison) > comparison_worst_loss(contender->worst)))
        contender->worst = comparison;
    contender->safety = status;
}

void contender_judge(Contender *contender, const Menu *menu, const Analysis *analysis)
{
    const char *name = contender->variant->name, *base = menu->base->name;
    int verdicts[VERDICT_WORSE + 1] = {0};
    g_autoptr(Strings) guarded = strings_new();
    EACH (const Finding, finding, analysis->findings) {
        const Comparison *comparison = finding_comparison(finding, name, base);
        const char *workload = finding->cell->workload;
        if (series_fails_alone(finding->cell->series, name, base))
            contender->fails_on = workload;
        if (strings_have(menu->held_out, workload) && FIND(finding->measurements, name, base)) {
            strings_include(guarded, workload);
            weigh_loss(contender, comparison, menu->study->tune.max_loss);
        } else if (comparison) {
            verdicts[comparison->verdict]++;
        }
    }
    if (guarded->len < menu->held_out->len)
        contender->safety = MAX(contender->safety, GATE_UNCLEAR);
    if (contender->fails_on)
        contender->safety = GATE_FAILED;
    contender->cost = contender_cost(menu, analysis, name, base);
    contender->confirmed =
        verdicts[VERDICT_BETTER] &&
        (verdicts[VERDICT_WORSE] ? contender->cost.high : contender->cost.ratio) < 1;
}

const Contender *contenders_winner(const ContenderList *contenders)
{
    const Contender *winner = NULL;
    EACH (const Contender, contender, contenders)
        if (contender->confirmed && contender->safety == GATE_PASSED &&
            (!winner || contender->cost.ratio < winner->cost.ratio * (1 - CLOSE_CALL)))
            winner = contender;
    return winner;
}
