/* The headline. It leads with the worst loss, and names at most two variants. */
#include "report/parts.h"

#include "analysis/doubts.h"
#include "base/text.h"
#include "report/phrases.h"

#include <math.h>

/* What is not judged gets no allowance for its number, and so needs more to be mentioned. */
#define SURE_UNJUDGED_P 0.001
#define LEAST_UNJUDGED_LOSS 0.05

/* How one variant fared against one baseline. */
typedef struct {
    const Comparison *best, *worst;
    const Comparison *example[VERDICT_WORSE + 1]; /* the largest change with each verdict */
    const Comparison *riskiest;                   /* of the unclear, that which allows most loss */
    int verdicts[VERDICT_WORSE + 1], count;
    double gain;
    const char *variant, *baseline; /* as the headline names them */
} Record;
DEFINE_LIST(RecordList, Record)

static void take_in(Record *record, const Comparison *comparison)
{
    double gain = comparison_gain(comparison);
    record->best = gain > comparison_gain(record->best) ? comparison : record->best;
    record->worst = gain < comparison_gain(record->worst) ? comparison : record->worst;
    const Comparison **example = &record->example[comparison->verdict];
    if (!*example || fabs(gain) > fabs(comparison_gain(*example)))
        *example = comparison;
    if (comparison->verdict == VERDICT_UNCLEAR &&
        (!record->riskiest ||
         comparison_worst_loss(comparison) > comparison_worst_loss(record->riskiest)))
        record->riskiest = comparison;
    record->verdicts[comparison->verdict]++;
    record->count++;
    record->gain += isfinite(gain) ? gain : 0;
}

static RecordList *gather_records(const Report *report)
{
    RecordList *records = arena_list(report->arena);
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const Finding, finding, report->analysis->findings) {
        EACH (const Comparison, comparison, finding->comparisons) {
            const char *variant = comparison->variant->name, *baseline = comparison->baseline->name,
                       *key = arena_printf(report->arena, "%s\n%s", variant, baseline);
            Record *record = g_hash_table_lookup(by_key, key);
            if (!record) {
                record = arena_make(report->arena, Record);
                *record = (Record){.best = comparison,
                                   .worst = comparison,
                                   .variant = phrase_name(report, variant),
                                   .baseline = phrase_name(report, baseline)};
                table_put(by_key, key, record);
                list_add(records, record);
            }
            take_in(record, comparison);
        }
    }
    return records;
}

/* Of those with a gain, the one that gains most over all. */
static const Record *find_winner(const RecordList *records)
{
    const Record *winner = NULL;
    EACH (const Record, record, records)
        if (record->verdicts[VERDICT_BETTER] && (!winner || record->gain > winner->gain))
            winner = record;
    return winner;
}

/* That `verdict` comes first. A loss is always told; the rest only if the record is `alone` in the
 * headline. */
static void append_verdict(const Report *report, const Record *record, Verdict verdict, bool alone,
                           GString *out)
{
    const Comparison *example = record->example[verdict],
                     *contrary =
                         record
                             ->example[verdict == VERDICT_BETTER ? VERDICT_WORSE : VERDICT_BETTER];
    g_string_append_printf(out, "is %s than %s", verdict_word(example), record->baseline);
    if (record->count > 1)
        g_string_append_printf(out, " in %d of %d cases", record->verdicts[verdict], record->count);
    g_string_append_printf(out, ": %s%s",
                           record->verdicts[verdict] < 2 ? ""
                           : verdict == VERDICT_WORSE    ? "at worst, "
                                                         : "at best, ",
                           phrase_change(report, example, record->count > 1));
    if (contrary && (alone || contrary->verdict == VERDICT_WORSE))
        g_string_append_printf(out, ". It is %s in %d: %s%s on %s", verdict_word(contrary),
                               record->verdicts[contrary->verdict],
                               record->verdicts[contrary->verdict] < 2 ? ""
                               : contrary->verdict == VERDICT_WORSE    ? "at worst, "
                                                                       : "at best, ",
                               format_change(contrary->ratio.ratio).text,
                               phrase_name(report, contrary->cell->label));
    /* Where it both gains and loses, the extremes say nothing of the whole. */
    EACH (const Overall, overall, report->analysis->overalls)
        if (contrary && alone && overall->count > FEW_CASES &&
            g_str_equal(overall->variant, contrary->variant->name) &&
            g_str_equal(overall->baseline, contrary->baseline->name))
            g_string_append_printf(out, ". Its mean change is %s",
                                   format_change(overall->mean.ratio).text);
}

/* What would tell against a gain, and has no verdict. */
static void append_reservation(const Report *report, const Record *record, GString *out)
{
    if (record->verdicts[VERDICT_WORSE])
        return;
    const Comparison *risk = record->riskiest, *cost = NULL;
    EACH (const Finding, finding, report->analysis->secondary) {
        const Comparison *other =
            finding_comparison(finding, record->best->variant->name, record->best->baseline->name);
        if (other && other->verdict == VERDICT_WORSE && is_shown_unjudged(finding) &&
            other->ratio.p < SURE_UNJUDGED_P &&
            comparison_gain(other) < (cost ? comparison_gain(cost) : -LEAST_UNJUDGED_LOSS))
            cost = other;
    }
    if (cost) {
        g_string_append_printf(out, ". But it loses in what was not judged: %s",
                               phrase_change(report, cost, true));
    } else if (risk &&
               comparison_worst_loss(risk) > log1p(report->analysis->dataset->settings.margin)) {
        double edge = risk->cell->higher_is_better ? risk->ratio.low : risk->ratio.high;
        g_string_append_printf(out, ". A loss%s%s on %s is not ruled out",
                               isfinite(edge) ? " of up to " : "",
                               isfinite(edge) ? phrase_size(report, edge) : "",
                               phrase_name(report, risk->cell->label));
    }
}

/* One that measured better than the winner, or whose one interval reaches the winner's gain. */
static const Record *find_rival(const RecordList *records, const Record *winner)
{
    const Record *rival = NULL;
    EACH (const Record, record, records) {
        Ratio ratio = record->best->ratio;
        double most = record->count > 1                      ? record->gain
                      : record->best->cell->higher_is_better ? log(ratio.high)
                                                             : -log(ratio.low);
        if (record != winner && record->gain > 0 && fmax(most, record->gain) > winner->gain &&
            (!rival || record->gain > rival->gain))
            rival = record;
    }
    return rival;
}

static void append_winner(const Report *report, const RecordList *records, const Record *winner,
                          GString *out)
{
    const Record *rival = find_rival(records, winner);
    g_string_append_printf(out, "%s %s", winner->variant,
                           records->len > 1 && !rival && winner->gain > 0 ? "gains most, and "
                                                                          : "");
    append_verdict(report, winner, VERDICT_BETTER, false, out);
    append_reservation(report, winner, out);
    if (rival)
        g_string_append_printf(out, ". %s may gain %s", rival->variant,
                               rival->gain > winner->gain ? "more, but that is not settled"
                                                          : "as much");
}

static void append_losses(const Report *report, const RecordList *records, const Comparison *worst,
                          GString *out)
{
    const Record *winner = find_winner(records), *loser = AT(records, 0);
    g_autoptr(RecordList) others = list_new();
    EACH (Record, record, records) {
        loser = record->example[VERDICT_WORSE] == worst ? record : loser;
        if (record->example[VERDICT_WORSE] && record->example[VERDICT_WORSE] != worst &&
            record != winner)
            list_add(others, record);
    }
    g_string_append_printf(out, "%s ", loser->variant);
    append_verdict(report, loser, VERDICT_WORSE, !winner || winner == loser, out);
    const Record *other = others->len == 1 ? AT(others, 0) : NULL;
    if (other)
        g_string_append_printf(out, ". %s loses%s%s too, at worst %s", other->variant,
                               g_str_equal(other->baseline, loser->baseline) ? "" : " to ",
                               g_str_equal(other->baseline, loser->baseline) ? "" : other->baseline,
                               format_change(other->example[VERDICT_WORSE]->ratio.ratio).text);
    else if (others->len)
        g_string_append_printf(out, ". %u more %s have a loss", others->len,
                               records->len < report->analysis->variants->len ? "variants"
                                                                              : "pairs");
    if (!winner && records->len > 1)
        g_string_append(out, ". No variant shows a gain");
    if (winner && winner != loser)
        append_winner(report, records, winner, g_string_append(out, ". "));
}

static bool has_one_value(const Comparison *comparison)
{
    return isnan(comparison->ratio.p) && !comparison->earned.doubt;
}

static void append_unclear(const Report *report, const RecordList *records, const Record *open,
                           GString *out)
{
    if (open->count == 1 && records->len == 1 && doubt_withholds(open->best->earned.doubt)) {
        g_string_append_printf(out, "There is no verdict on %s against %s", open->variant,
                               open->baseline);
        return;
    }
    bool single = has_one_value(open->best) && has_one_value(open->worst);
    if (!single && records->len > 1) {
        g_string_append_printf(out, "It is unclear whether any variant differs from %s",
                               phrase_name(report, report->analysis->baseline));
        return;
    }
    g_string_append_printf(out,
                           single ? "One value a cell allows no verdict on %s against %s"
                                  : "It is unclear whether %s differs from %s",
                           open->variant, open->baseline);
    if (open->count == 1)
        g_string_append_printf(out, ": %s", phrase_change(report, open->best, false));
    else if (single)
        g_string_append_printf(out, ", with changes from %s on %s to %s on %s",
                               format_change(open->best->ratio.ratio).text,
                               phrase_name(report, open->best->cell->label),
                               format_change(open->worst->ratio.ratio).text,
                               phrase_name(report, open->worst->cell->label));
    else
        g_string_append_printf(out, " in %d of %d cases", open->verdicts[VERDICT_UNCLEAR],
                               open->count);
    if (open->count == 1 && comparison_may_be_chance(open->best))
        g_string_append_printf(out, ". That excludes zero, but %s",
                               phrase_chance(report, open->best));
}

/* Names the gravest cause that keeps a comparison from its verdict. */
static void append_doubt(const Report *report, GString *out)
{
    const Comparison *gravest = NULL;
    EACH (const Finding, finding, report->analysis->findings)
        EACH (const Comparison, comparison, finding->comparisons)
            if (comparison->verdict == VERDICT_UNCLEAR &&
                comparison->earned.doubt > (gravest ? gravest->earned.doubt : DOUBT_NONE))
                gravest = comparison;
    /* Among many comparisons, the machine alone gives some of them a few slow runs. */
    if (!gravest || (gravest->earned.doubt == DOUBT_SLOW_RUNS && report->analysis->tests > 1))
        return;
    g_autofree char *name = comparison_name(report->analysis, gravest);
    if (report->analysis->tests > 1)
        g_string_append_printf(out, ". There is no verdict for %s", phrase_name(report, name));
    g_string_append_printf(out, "%s %s",
                           report->analysis->tests > 1 || doubt_withholds(gravest->earned.doubt)
                               ? ", since"
                               : ". That is because",
                           comparison_doubt(report->arena, gravest));
}

static void append_comparisons(const Report *report, const RecordList *records, GString *out)
{
    const Comparison *worst = find_worst_loss(report->analysis->findings, NULL);
    const Record *winner = find_winner(records), *first = AT(records, 0), *open = NULL;
    EACH (const Record, record, records)
        open = record->riskiest && (!open || record->gain > open->gain) ? record : open;
    if (worst)
        append_losses(report, records, worst, out);
    else if (winner)
        append_winner(report, records, winner, out);
    else if (open)
        append_unclear(report, records, open, out);
    else
        g_string_append_printf(out, "%s performs the same as %s, to within %g%%",
                               records->len > 1 ? "Every variant" : first->variant,
                               records->len > 1 ? "its baseline" : first->baseline,
                               100 * report->analysis->dataset->settings.margin);
}

void append_gaps(const Report *report, GString *out)
{
    const NoteList *notes = report->analysis->notes;
    int failures = 0, spared = 0;
    EACH (const VariantResult, variant, report->analysis->variants) {
        failures += variant->error != NULL;
        spared += variant->spared;
    }
    if (spared)
        g_string_append_printf(out, ". A workload fails, so %d more variant%s not %s", spared,
                               spared == 1 ? " was" : "s were",
                               report->analysis->dataset->session->installed ? "run" : "built");
    else if (failures)
        g_string_append_printf(out, ". %d variant%s failed", failures, plural(failures));
    const Comparison *unequal = analysis_other_input(report->analysis);
    if (unequal)
        g_string_append_printf(out, ". But %s and %s do not read the same input: %s",
                               phrase_name(report, unequal->variant->name),
                               phrase_name(report, unequal->baseline->name), unequal->other_input);
    if (FIND(notes, kind, "missing-cases") || FIND(notes, kind, "failed-cases"))
        g_string_append(out, ". Some benchmarks have no result; see the notes");
    if (FIND(notes, kind, "failed-runs"))
        g_string_append(out, ". Some runs failed; see the notes");
}

void append_lineage(const Report *report, GString *out)
{
    const Note *note = FIND(report->analysis->notes, kind, NOTE_FORK_POINT);
    if (note || (note = FIND(report->analysis->notes, kind, NOTE_DIVERGED)))
        g_string_append_printf(out, " %s", note->message);
}

void compose_answer(Report *report)
{
    const Analysis *analysis = report->analysis;
    const RecordList *records = gather_records(report);
    g_autoptr(GString) answer = g_string_new(NULL);
    const Finding *first = analysis->findings->len ? AT(analysis->findings, 0) : NULL;
    if (records->len) {
        append_comparisons(report, records, answer);
        append_doubt(report, answer);
    } else if (first) {
        const Measurement *only = AT(first->measurements, 0);
        g_string_printf(answer, "The mean %s of %s%s%s is %s, with nothing to compare it with",
                        first->cell->metric, phrase_name(report, only->name),
                        analysis->findings->len > 1 ? " on " : "",
                        analysis->findings->len > 1 ? phrase_name(report, first->cell->label) : "",
                        format_value(only->level, only->level, first->cell->unit).text);
    } else {
        g_string_assign(answer, "Nothing was measured");
    }
    append_gaps(report, answer);
    append_lineage(report, g_string_append_c(answer, '.'));
    report_add(report, BLOCK_ANSWER, "%s", answer->str);
}
