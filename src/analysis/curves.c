#include "analysis/curves.h"

#include "base/units.h"

const char *curve_value(const Curve *curve, const Finding *finding)
{
    const Param *param = FIND(finding->cell->params, name, curve->parameter);
    return param->value;
}

const Finding *curve_peak(const Curve *curve, const char *variant)
{
    const Finding *peak = NULL;
    double best = 0;
    EACH (const Finding, finding, curve->findings) {
        const Measurement *measurement = FIND(finding->measurements, name, variant);
        if (measurement &&
            (!peak || (finding->cell->higher_is_better ? measurement->level > best
                                                       : measurement->level < best))) {
            peak = finding;
            best = measurement->level;
        }
    }
    return peak;
}

static int compare_along(const void *a, const void *b, void *curve)
{
    double left = g_ascii_strtod(curve_value(curve, *(Finding *const *)a), NULL),
           right = g_ascii_strtod(curve_value(curve, *(Finding *const *)b), NULL);
    return (left > right) - (left < right);
}

static void add_to_curve(Arena *arena, CurveList *curves, GHashTable *by_key, Finding *finding,
                         const Param *along)
{
    g_autoptr(Params) fixed = list_new();
    list_extend(fixed, finding->cell->params);
    list_remove(fixed, along);
    g_autofree char *subject = cell_subject(finding->cell), *title = params_label(subject, fixed);
    g_autofree char *key = g_strjoin("\n", along->name, title, finding->cell->metric, NULL);
    Curve *curve = g_hash_table_lookup(by_key, key);
    if (!curve) {
        curve = arena_make(arena, Curve);
        *curve = (Curve){arena_text(arena, key), arena_text(arena, title), along->name, true,
                         arena_list(arena)};
        table_put(by_key, curve->key, curve);
        list_add(curves, curve);
    }
    double number = 0;
    curve->numeric &= parse_decimal(along->value, &number);
    list_add(curve->findings, finding);
}

static void note_crossovers(Analysis *analysis, const Curve *curve)
{
    g_autoptr(GHashTable) decided = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (Finding, finding, curve->findings) {
        EACH (const Comparison, now, finding->comparisons) {
            if (now->verdict != VERDICT_BETTER && now->verdict != VERDICT_WORSE)
                continue;
            const char *variant = now->variant->name, *baseline = now->baseline->name;
            char *pair = g_strconcat(variant, "\n", baseline, NULL);
            const Finding *earlier = g_hash_table_lookup(decided, pair);
            const Comparison *then =
                earlier ? finding_comparison(earlier, variant, baseline) : NULL;
            g_hash_table_replace(decided, pair, finding);
            if (!then || then->verdict == now->verdict)
                continue;
            Crossover *crossover = arena_make(analysis->arena, Crossover);
            *crossover = (Crossover){{then, now}};
            list_add(analysis->crossovers, crossover);
            notes_append(
                analysis->arena, analysis->notes, "crossover",
                arena_printf(
                    analysis->arena,
                    "On %s the winner changes between %s=%s and %s=%s: %s is %s than %s at "
                    "the first (%s) and %s at the second (%s).",
                    curve->title, curve->parameter, curve_value(curve, earlier), curve->parameter,
                    curve_value(curve, finding), variant, verdict_names[then->verdict], baseline,
                    format_change(then->ratio.ratio).text, verdict_names[now->verdict],
                    format_change(now->ratio.ratio).text));
        }
    }
}

static const char *workload_of(const Curve *curve)
{
    return AT(curve->findings, 0)->cell->workload;
}

void curves_add(Analysis *analysis)
{
    g_autoptr(CurveList) curves = list_new();
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal),
                          longest = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (Finding, finding, analysis->findings)
        EACH (const Param, param, finding->cell->params)
            add_to_curve(analysis->arena, curves, by_key, finding, param);
    EACH (Curve, curve, curves) {
        if (curve->numeric)
            list_sort_with(curve->findings, compare_along, curve);
        note_crossovers(analysis, curve);
        const Curve *rival = g_hash_table_lookup(longest, workload_of(curve));
        if (curve->findings->len > 1 && (!rival || 2 * curve->findings->len + curve->numeric >
                                                       2 * rival->findings->len + rival->numeric))
            table_put(longest, workload_of(curve), curve);
    }
    EACH (Curve, curve, curves) {
        const Curve *chosen = g_hash_table_lookup(longest, workload_of(curve));
        const CellData *first = AT(curve->findings, 0)->cell;
        /* A curve for each benchmark of a suite would be too many to read. */
        if ((first->series && first->case_name) || !chosen ||
            !g_str_equal(chosen->parameter, curve->parameter))
            continue;
        list_add(analysis->curves, curve);
        EACH (Finding, finding, curve->findings)
            finding->on_curve = true;
    }
}
