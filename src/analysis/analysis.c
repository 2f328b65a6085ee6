#include "analysis/analysis.h"

#include "analysis/curves.h"
#include "analysis/differing_input.h"
#include "analysis/doubts.h"
#include "analysis/failures.h"
#include "analysis/long_runs.h"
#include "analysis/notes.h"
#include "analysis/settling.h"
#include "analysis/steps.h"
#include "stats/stopping.h"

#include <math.h>

static Summary summarize_rows(const CellData *cell, const Column *column, RoundKind kind)
{
    g_autofree double *values = g_new(double, column->values->len + 1);
    size_t count = 0;
    for (guint i = 0; i < column->values->len; i++)
        if ((!cell->rows || ROW(cell, i).kind == kind) && !isnan(VALUE(column, i)))
            values[count++] = VALUE(column, i);
    return summarize(values, count);
}

static Summary summarize_column(const CellData *cell, const Column *column)
{
    if (column->count)
        return (Summary){column->count, column->mean, column->sd, NAN, NAN};
    Summary plain =
        cell->design == DESIGN_LOCKSTEP ? summarize_rows(cell, column, ROUND_CHECK) : (Summary){0};
    return plain.n ? plain : summarize_rows(cell, column, ROUND_MEASURE);
}

/* Where some change does not come from the rounds that count, neither do the values. Returns
 * whether that is so. */
static bool summarize_long_rounds(const Finding *finding)
{
    const CellData *cell = finding->cell;
    bool is_long = false;
    for (guint i = 1; cell->rows && i < finding->measurements->len; i++)
        is_long |= pair_earned((Pair){cell, AT(finding->measurements, 0)->column,
                                      AT(finding->measurements, i)->column})
                       .basis >= BASIS_LONG_START;
    for (guint i = 0; is_long && i < finding->measurements->len; i++) {
        Measurement *measurement = AT(finding->measurements, i);
        g_autoptr(GArray) rows = pair_long_rows((Pair){cell, NULL, measurement->column}, true);
        g_autofree double *values = g_new(double, rows->len + 1);
        for (guint j = 0; j < rows->len; j++)
            values[j] = VALUE(measurement->column, g_array_index(rows, guint, j));
        if (rows->len)
            measurement->summary = summarize(values, rows->len);
    }
    return is_long;
}

static void level_measurements(const Finding *finding)
{
    const Measurement *first = AT(finding->measurements, 0);
    g_autofree double *shares = g_new(double, finding->measurements->len);
    double level = 0;
    EACH (const Measurement, measurement, finding->measurements) {
        Pair pair = {finding->cell, first->column, measurement->column};
        shares[measurement_index] = pair_earned(pair).estimate.value;
        level += (log(measurement->summary.mean) - shares[measurement_index]) /
                 finding->measurements->len;
    }
    for (guint i = 0; isfinite(level) && i < finding->measurements->len; i++)
        AT(finding->measurements, i)->level = exp(level + shares[i]);
}

/* From the rounds that count, as a factor, so that a time's interval never reaches below zero. */
static void bound_level(const CellData *cell, Measurement *measurement)
{
    Summary counted = cell->rows ? summarize_rows(cell, measurement->column, ROUND_MEASURE)
                                 : measurement->summary;
    double n = (double)counted.n,
           half = estimate_half_width((Estimate){0, counted.sd / sqrt(n), n - 1}, CONFIDENCE),
           factor = exp(half / fabs(counted.mean));
    bool is_positive = measurement->level > 0 && !(counted.min <= 0);
    measurement->low = is_positive ? measurement->level / factor : measurement->level - half;
    measurement->high = is_positive ? measurement->level * factor : measurement->level + half;
}

Ratio analyse_pair(Pair pair)
{
    return ratio_widen(
        earned_ratio(pair_earned(pair), pair.cell->sequential),
        hypot(steps_doubt(pair.cell, pair.baseline, pair.variant), pair_page_doubt(pair)),
        CONFIDENCE);
}

static void add_comparison(const Analysis *analysis, Finding *finding, const Measurement *baseline,
                           const Measurement *variant)
{
    const CellData *cell = finding->cell;
    const VariantResult *result = FIND(analysis->variants, name, variant->name);
    Comparison *comparison = arena_make(analysis->arena, Comparison);
    *comparison = (Comparison){.cell = cell,
                               .baseline = baseline,
                               .variant = variant,
                               .luck = {SPREAD_UNKNOWN, SPREAD_UNKNOWN},
                               .uptime = NAN,
                               .seconds_to_settle = NAN,
                               .trained = strings_have(result->trained_on, cell->workload)};
    comparison->other_input = arena_take_text(
        analysis->arena, differing_input(FIND(analysis->variants, name, baseline->name), result));
    if (cell->rows) {
        comparison->paired = pair_estimate(comparison_pair(comparison), ROUND_MEASURE);
        comparison->earned = pair_earned(comparison_pair(comparison));
        comparison->ratio = earned_ratio(comparison->earned, cell->sequential);
        comparison->uptime = pair_uptime(comparison_pair(comparison));
        comparison->luck = pair_luck(comparison_pair(comparison));
        comparison->page_doubt = pair_page_doubt(comparison_pair(comparison));
    } else {
        comparison->paired = (PairedEstimate){
            .rounds = (int)MIN(baseline->summary.n, variant->summary.n), .layouts = 1};
        comparison->ratio = ratio_of_means(baseline->summary, variant->summary, CONFIDENCE);
    }
    comparison->step_doubt = steps_doubt(cell, baseline->column, variant->column);
    comparison->ratio =
        ratio_widen(comparison->ratio, comparison_fixed_doubt(comparison), CONFIDENCE);
    comparison->p_adjusted = comparison->ratio.p;
    if (comparison->paired.rounds)
        list_add(finding->comparisons, comparison);
}

static void add_finding(Analysis *analysis, const CellData *cell, const Question *question)
{
    Arena *arena = analysis->arena;
    Finding *finding = arena_make(arena, Finding);
    *finding = (Finding){cell, arena_list(arena), arena_list(arena), false};
    g_autoptr(VariantResultList) present = list_new();
    EACH (VariantResult, variant, analysis->variants) {
        const Column *column = variant->error ? NULL : FIND(cell->columns, variant, variant->name);
        Summary summary = column ? summarize_column(cell, column) : (Summary){0};
        if (!summary.n)
            continue;
        Measurement *measurement = arena_make(arena, Measurement);
        *measurement = (Measurement){variant->name, column, summary, summary.mean, NAN, NAN};
        list_add(finding->measurements, measurement);
        list_add(present, variant);
    }
    if (!present->len)
        return;
    if (summarize_long_rounds(finding) || cell->design == DESIGN_LOCKSTEP)
        level_measurements(finding);
    EACH (Measurement, measurement, finding->measurements)
        bound_level(cell, measurement);
    EACH (const VariantResult, variant, present)
        EACH (const VariantResult, other, present)
            if (question_compares(question, present, variant, other))
                add_comparison(analysis, finding, AT(finding->measurements, other_index),
                               AT(finding->measurements, variant_index));
    list_add(cell->secondary ? analysis->secondary : analysis->findings, finding);
}

static Verdict decide(const Comparison *comparison, double margin)
{
    Ratio ratio = comparison->ratio;
    if (ratio.low >= 1 - margin && ratio.high <= 1 + margin)
        return VERDICT_SAME;
    if (!(ratio.low > 1 || ratio.high < 1) || !(comparison->p_adjusted < SIGNIFICANCE))
        return VERDICT_UNCLEAR;
    return (ratio.ratio > 1) == comparison->cell->higher_is_better ? VERDICT_BETTER : VERDICT_WORSE;
}

/* A variant that fails more than its baseline can be shown to be worse, but never better or the
 * same. And runs that timed out were the slowest, so the rest do not give the mean. */
static Doubt doubt_of_failures(Pair pair, Verdict verdict)
{
    if (pair_variant_fails(pair) &&
        (verdict != VERDICT_WORSE ||
         column_timeouts(pair.cell, pair.variant) > column_timeouts(pair.cell, pair.baseline)))
        return DOUBT_VARIANT_FAILS;
    return pair_baseline_fails(pair) ? DOUBT_BASELINE_FAILS : DOUBT_NONE;
}

static void give_verdict(Comparison *comparison, double margin)
{
    Doubt doubt = doubt_of_failures(comparison_pair(comparison), decide(comparison, margin));
    if (doubt) {
        comparison->earned.doubt = doubt;
        comparison->ratio = earned_ratio(comparison->earned, comparison->cell->sequential);
        comparison->p_adjusted = comparison->ratio.p;
    }
    comparison->verdict = decide(comparison, margin);
}

static ComparisonList *comparisons_of(const FindingList *findings)
{
    ComparisonList *all = list_new();
    EACH (const Finding, finding, findings)
        list_extend(all, finding->comparisons);
    return all;
}

/* A pair whose verdict is later withheld for its failures was tested too, so it counts here. */
static void correct_for_number(const ComparisonList *primary)
{
    g_autofree double *p = g_new(double, primary->len + 1),
                      *adjusted = g_new(double, primary->len + 1);
    /* Each earlier verdict on the same question was one more chance of a false one. */
    EACH (const Comparison, comparison, primary)
        p[comparison_index] = comparison->ratio.p * comparison->cell->verdicts;
    holm_adjust(p, adjusted, primary->len);
    EACH (Comparison, comparison, primary)
        comparison->p_adjusted = adjusted[comparison_index];
}

static void give_verdicts(const Analysis *analysis)
{
    const Settings *settings = &analysis->dataset->settings;
    g_autoptr(ComparisonList) primary = comparisons_of(analysis->findings);
    g_autoptr(ComparisonList) secondary = comparisons_of(analysis->secondary);
    EACH (Comparison, comparison, primary) {
        give_verdict(comparison, settings->margin);
        const Series *series = comparison->cell->series;
        if (comparison->verdict == VERDICT_UNCLEAR && series && !isnan(comparison->ratio.p) &&
            settings->layouts <= 1 &&
            comparison_fixed_doubt(comparison) <= earned_with_doubts(comparison->earned).error) {
            double growth = stopping_growth_needed(earned_with_doubts(comparison->earned),
                                                   (Goal){settings->precision, settings->margin},
                                                   (int)analysis->tests);
            comparison->seconds_to_settle = series->seconds * fmax(growth - 1, 0.5);
        }
    }
    EACH (Comparison, comparison, secondary)
        give_verdict(comparison, settings->margin);
}

/* The workloads share layouts, so their errors may move together. Averaging the ends of their
 * intervals is right even then. */
static void add_overall(Analysis *analysis, const FindingList *findings, const Comparison *first)
{
    Overall overall = {.variant = first->variant->name,
                       .baseline = first->baseline->name,
                       .higher_is_better = true,
                       .worst = first};
    EACH (const Finding, finding, findings)
        overall.higher_is_better &= finding->cell->higher_is_better;
    Ratio sum = {0};
    EACH (const Finding, finding, findings) {
        const Comparison *comparison =
            finding_comparison(finding, overall.variant, overall.baseline);
        if (!comparison || !isfinite(comparison_gain(comparison)))
            continue;
        bool flipped = finding->cell->higher_is_better != overall.higher_is_better;
        sum.ratio += log(comparison->ratio.ratio) * (flipped ? -1 : 1);
        sum.low += flipped ? -log(comparison->ratio.high) : log(comparison->ratio.low);
        sum.high += flipped ? -log(comparison->ratio.low) : log(comparison->ratio.high);
        if (!overall.count++ || comparison_gain(comparison) < comparison_gain(overall.worst))
            overall.worst = comparison;
    }
    overall.mean = (Ratio){exp(sum.ratio / overall.count), exp(sum.low / overall.count),
                           exp(sum.high / overall.count), NAN};
    if (overall.count > 1)
        list_add(analysis->overalls,
                 arena_keep(analysis->arena, g_memdup2(&overall, sizeof overall), g_free));
}

static void add_overalls(Analysis *analysis)
{
    g_autoptr(FindingList) single = list_new();
    EACH (Finding, finding, analysis->findings)
        if (!finding->on_curve && !finding->cell->further)
            list_add(single, finding);
    g_autoptr(ComparisonList) comparisons = comparisons_of(single);
    g_autoptr(GHashTable) done = table_new();
    EACH (const Comparison, comparison, comparisons)
        if (g_hash_table_insert(
                done,
                g_strconcat(comparison->variant->name, "\n", comparison->baseline->name, NULL),
                NULL))
            add_overall(analysis, single, comparison);
}

static Analysis *begin_analysis(Dataset *dataset, const Question *question)
{
    Arena *arena = dataset->arena;
    Analysis *analysis = arena_make(arena, Analysis);
    *analysis =
        (Analysis){.arena = arena,
                   .dataset = dataset,
                   .variants = arena_take_list(arena, question_select(question, dataset->variants)),
                   .findings = arena_list(arena),
                   .secondary = arena_list(arena),
                   .curves = arena_list(arena),
                   .crossovers = arena_list(arena),
                   .overalls = arena_list(arena),
                   .notes = arena_list(arena)};
    if (dataset->session)
        analysis->spending = spending_of(dataset->session);
    const VariantResult *baseline = question_baseline(question, analysis->variants);
    const char *asked = question->baseline        ? question->baseline
                        : analysis->variants->len ? AT(analysis->variants, 0)->name
                                                  : "";
    analysis->baseline = baseline ? baseline->name : asked;
    if (!g_str_equal(analysis->baseline, asked))
        notes_add(arena, analysis->notes, "baseline-failed",
                  "The baseline %s failed, so the others are compared with %s.", asked,
                  analysis->baseline);
    EACH (const CellData, cell, dataset->cells)
        if (question_wants_workload(question, cell->workload))
            add_finding(analysis, cell, question);
    return analysis;
}

AnalysisList *analyse_together(const DatasetList *datasets, const Question *question)
{
    AnalysisList *analyses = list_new();
    g_autoptr(ComparisonList) primary = list_new();
    EACH (Dataset, dataset, datasets) {
        Analysis *analysis = begin_analysis(dataset, question);
        list_add(analyses, analysis);
        g_autoptr(ComparisonList) own = comparisons_of(analysis->findings);
        list_extend(primary, own);
    }
    correct_for_number(primary);
    EACH (Analysis, analysis, analyses) {
        analysis->tests = primary->len;
        give_verdicts(analysis);
        analysis->settling = settling_of(analysis);
        curves_add(analysis);
        add_overalls(analysis);
        notes_on_doubts(analysis);
        notes_on_builds(analysis);
        notes_on_runs(analysis);
        notes_on_verdicts(analysis);
        list_extend(analysis->notes, analysis->dataset->notes);
    }
    return analyses;
}

Analysis *analyse(Dataset *dataset, const Question *question)
{
    g_autoptr(DatasetList) alone = list_new();
    list_add(alone, dataset);
    g_autoptr(AnalysisList) analyses = analyse_together(alone, question);
    return AT(analyses, 0);
}
