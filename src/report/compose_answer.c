#include "report/comparison_rows.h"
#include "report/parts.h"

#include "base/text.h"

#include <math.h>

/* How one variant fared against one baseline. */
typedef struct {
    const char *key;
    const Comparison *best, *worst;
    const Comparison *example[VERDICT_WORSE + 1]; /* the largest change with each verdict */
    int verdicts[VERDICT_WORSE + 1], count;
    double gain;
    bool has_suite;
} Record;
DEFINE_LIST(RecordList, Record)

static RecordList *gather_records(const Report *report)
{
    RecordList *records = arena_list(report->arena);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const Finding, finding, report->analysis->findings) {
        EACH (const Comparison, comparison, finding->comparisons) {
            const char *key = arena_printf(report->arena, "%s\n%s", comparison->variant->name,
                                           comparison->baseline->name);
            Record *record = g_hash_table_lookup(by_key, key);
            if (!record) {
                record = arena_make(report->arena, Record);
                *record = (Record){.key = key, .best = comparison, .worst = comparison};
                table_put(by_key, key, record);
                list_add(records, record);
            }
            double gain = comparison_gain(comparison);
            record->best = gain > comparison_gain(record->best) ? comparison : record->best;
            record->worst = gain < comparison_gain(record->worst) ? comparison : record->worst;
            const Comparison **example = &record->example[comparison->verdict];
            if (!*example || fabs(gain) > fabs(comparison_gain(*example)))
                *example = comparison;
            record->has_suite |= is_in_suite(report->analysis, finding);
            record->verdicts[comparison->verdict]++;
            record->count++;
            record->gain += isfinite(gain) ? gain : 0;
        }
    }
    return records;
}

/* The record with the largest gain, or loss, among those that have the verdict. */
static const Record *most_telling(const RecordList *records, Verdict verdict)
{
    const Record *chosen = NULL;
    double sign = verdict == VERDICT_WORSE ? -1 : 1;
    EACH (const Record, record, records)
        if (record->verdicts[verdict] && (!chosen || sign * record->gain > sign * chosen->gain))
            chosen = record;
    return chosen;
}

/* In a suite, the extremes of what did not move are only noise. */
static void append_movers(GString *out, const Record *record)
{
    const char *joint = ": ";
    for (Verdict verdict = VERDICT_WORSE; verdict >= VERDICT_BETTER; verdict--) {
        const Comparison *mover = record->example[verdict];
        if (!mover)
            continue;
        g_string_append_printf(out, "%s%s%s on %s (95%% interval %s)", joint,
                               record->verdicts[verdict] > 1 ? "up to " : "",
                               format_change(mover->ratio.ratio).text, mover->cell->label,
                               format_interval(mover->ratio).text);
        joint = ", and ";
    }
    if (!record->example[VERDICT_WORSE] && !record->example[VERDICT_BETTER])
        g_string_append_printf(out, " in %d of %d cases", record->verdicts[VERDICT_UNCLEAR],
                               record->count);
}

static void append_size(GString *out, const Record *record)
{
    const Comparison *best = record->best;
    if (record->count > 1 && record->has_suite) {
        append_movers(out, record);
        return;
    }
    if (record->count > 1) {
        g_string_append_printf(out, ", with changes from %s on %s to %s on %s",
                               format_change(best->ratio.ratio).text, best->cell->label,
                               format_change(record->worst->ratio.ratio).text,
                               record->worst->cell->label);
        return;
    }
    g_string_append_printf(out, ": %s %s", best->cell->metric,
                           format_change(best->ratio.ratio).text);
    if (*format_interval(best->ratio).text)
        g_string_append_printf(out, " (95%% interval %s)", format_interval(best->ratio).text);
}

static void append_verdict(GString *out, const Record *record, Verdict verdict)
{
    const Comparison *example = record->example[verdict];
    const Comparison *contrary =
        record->example[verdict == VERDICT_BETTER ? VERDICT_WORSE : VERDICT_BETTER];
    g_string_append_printf(out, "is %s than %s", verdict_word(example), example->baseline->name);
    if (record->count > 1)
        g_string_append_printf(out, " in %d of %d cases", record->verdicts[verdict], record->count);
    if (contrary)
        g_string_append_printf(out, " and %s in %d", verdict_word(contrary),
                               record->verdicts[contrary->verdict]);
    append_size(out, record);
}

/* One that measured better than the winner, but got no verdict. */
static const Record *unproved_rival(const RecordList *records, const Record *winner)
{
    const Record *rival = winner;
    EACH (const Record, record, records)
        rival = record->gain > rival->gain ? record : rival;
    return rival == winner ? NULL : rival;
}

static void append_comparisons(GString *out, const Analysis *analysis, const RecordList *records)
{
    const Record *winner = most_telling(records, VERDICT_BETTER),
                 *loser = most_telling(records, VERDICT_WORSE),
                 *open = most_telling(records, VERDICT_UNCLEAR);
    const Record *first = AT(records, 0);
    if (winner) {
        const Record *rival = unproved_rival(records, winner);
        g_string_append_printf(out, "%s %s", winner->best->variant->name,
                               records->len > 1 && !rival ? "gains most, and " : "");
        append_verdict(out, winner, VERDICT_BETTER);
        if (rival)
            g_string_append_printf(out, ". %s may gain more, but that is not settled",
                                   rival->best->variant->name);
    } else if (loser) {
        g_string_append_printf(out, "%s%s ",
                               records->len > 1 ? "No variant shows a gain, and " : "",
                               loser->best->variant->name);
        append_verdict(out, loser, VERDICT_WORSE);
    } else if (open && isnan(open->best->ratio.p) && isnan(open->worst->ratio.p)) {
        g_string_append_printf(out, "One value a cell allows no verdict on %s against %s",
                               open->best->variant->name, open->best->baseline->name);
        append_size(out, open);
    } else if (open && records->len == 1) {
        g_string_append_printf(out, "It is unclear whether %s differs from %s",
                               first->best->variant->name, first->best->baseline->name);
        append_size(out, open);
    } else if (open) {
        g_string_append_printf(out, "It is unclear whether any variant differs from %s",
                               analysis->baseline);
    } else {
        g_string_append_printf(out, "%s the same as %s, to within %g%%",
                               records->len > 1 ? "Every variant performs"
                                                : arena_printf(analysis->arena, "%s performs",
                                                               first->best->variant->name),
                               records->len > 1 ? "its baseline" : first->best->baseline->name,
                               100 * analysis->dataset->settings.margin);
    }
}

void compose_answer(Report *report)
{
    const Analysis *analysis = report->analysis;
    const RecordList *records = gather_records(report);
    g_autoptr(GString) answer = g_string_new(NULL);
    const Finding *first = analysis->findings->len ? AT(analysis->findings, 0) : NULL;
    if (records->len) {
        append_comparisons(answer, analysis, records);
    } else if (first) {
        const Measurement *only = AT(first->measurements, 0);
        g_string_printf(answer, "The mean %s of %s%s%s is %s, with nothing to compare it with",
                        first->cell->metric, only->name, analysis->findings->len > 1 ? " on " : "",
                        analysis->findings->len > 1 ? first->cell->label : "",
                        format_value(only->level, only->level, first->cell->unit).text);
    } else {
        g_string_assign(answer, "Nothing was measured");
    }
    int failures = 0;
    EACH (const VariantResult, variant, analysis->variants)
        failures += variant->error != NULL;
    if (failures)
        g_string_append_printf(answer, ". %d variant%s failed", failures, plural(failures));
    if (FIND(analysis->notes, kind, "missing-cases") || FIND(analysis->notes, kind, "failed-cases"))
        g_string_append(answer, ". Some benchmarks have no result; see the notes");
    if (FIND(analysis->notes, kind, "failed-runs"))
        g_string_append(answer, ". Some runs failed; see the notes");
    report_add(report, BLOCK_ANSWER, "%s.", answer->str);
}
