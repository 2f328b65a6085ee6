#include "analysis/doubts.h"

#include "analysis/collect.h"
#include "analysis/failures.h"
#include "analysis/notes.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>

static const char *describe_failures(Arena *arena, const CellData *cell, const Measurement *failing,
                                     const Measurement *other)
{
    BadRuns bad = series_bad_runs(cell->series, failing->name);
    int count = column_failures(cell, failing->column),
        lapses = column_lapses(cell, failing->column, other->column);
    if (lapses > count)
        return arena_printf(arena,
                            "a command of %s's pipe or script failed or was killed in %d of %d "
                            "runs, and that of %s in none",
                            failing->name, lapses, bad.runs, other->name);
    return arena_printf(arena, "%s %s in %d of %d runs, and %s in %d", failing->name,
                        bad.timeouts == count ? "timed out" : "failed", count, bad.runs,
                        other->name, column_failures(cell, other->column));
}

const char *comparison_failures(Arena *arena, const Comparison *comparison)
{
    return pair_variant_fails(comparison_pair(comparison))
               ? describe_failures(arena, comparison->cell, comparison->variant,
                                   comparison->baseline)
               : NULL;
}

static const char *describe_few(Arena *arena, const Comparison *comparison)
{
    PairedEstimate paired = comparison->paired;
    return arena_printf(arena, "%d %s are too few to say anything", paired.units,
                        paired.starts == paired.units   ? "starts of the server"
                        : paired.units == paired.rounds ? "rounds"
                                                        : "layouts");
}

const char *comparison_doubt(Arena *arena, const Comparison *comparison)
{
    Label plainer = format_change(exp(comparison->earned.plainer));
    switch (comparison->earned.doubt) {
    case DOUBT_NONE:
        break;
    case DOUBT_SLOW_RUNS:
        return arena_printf(arena, "a few slow runs put the mean of all runs at %s", plainer.text);
    case DOUBT_WHOLE_RUNS:
        return arena_printf(arena, "whole runs give %s, unlike those in slices", plainer.text);
    case DOUBT_COARSE:
        return arena_printf(
            arena,
            "the length of the runs implies %s, which the client's timer is too coarse to show",
            plainer.text);
    case DOUBT_AS_BUILT:
        return arena_printf(arena,
                            "the programs as they were linked give %s, which relinking erases",
                            plainer.text);
    case DOUBT_LONG_START:
        return arena_printf(
            arena, "servers that have been under load for longer give %s, unlike the short starts",
            plainer.text);
    case DOUBT_AS_WRITTEN:
        return arena_printf(arena, "the suite as it is written gives %s, unlike its shortened runs",
                            plainer.text);
    case DOUBT_PUT_OFF:
        return arena_printf(
            arena,
            "a server puts work off until after its runs, and with that work the change is %s",
            plainer.text);
    case DOUBT_UNFINISHED:
        return "a server puts work off until after its runs, and more than there was time to wait "
               "for";
    case DOUBT_NOT_STEADY:
        return arena_printf(arena,
                            "a server was still warming up or slowing down after %s under load",
                            format_duration(comparison->uptime).text);
    case DOUBT_DRIFTS:
        return "the results drift from run to run, as they do when data grow";
    case DOUBT_LONG_RUN_FAILED:
        return arena_printf(arena,
                            "%s failed in its long run, so the short ones could not be checked",
                            comparison->baseline->name);
    case DOUBT_NO_LONG_RUN:
        return "measuring ended before a long run had checked the short ones";
    case DOUBT_FEW_UNITS:
        return describe_few(arena, comparison);
    case DOUBT_BASELINE_FAILS:
        return describe_failures(arena, comparison->cell, comparison->baseline,
                                 comparison->variant);
    case DOUBT_VARIANT_FAILS:
        return comparison_failures(arena, comparison);
    }
    return NULL;
}

static const struct {
    Doubt doubt;
    const char *kind, *lead, *advice;
} doubt_notes[] = {
    {DOUBT_SLOW_RUNS, "outliers",
     "Rare slow runs may be a variant's own or the machine's, so the interval allows for both",
     "More rounds would tell."},
    {DOUBT_WHOLE_RUNS, "lockstep-disagrees",
     "Whole runs contradict those that took turns in slices, so the interval spans both",
     "Measure again with --design interleaved."},
    {DOUBT_COARSE, "coarse",
     "The printed rate hardly varies, though the runs do, so the interval spans both",
     "Make each run longer, or use 'metric: {operations: N}' to have buildoff time it."},
    {DOUBT_AS_BUILT, "as-built-differs",
     "The order or place of the code matters here, so the interval spans both",
     "If that order is meant, --layouts 1 measures the programs as they were linked."},
    {DOUBT_LONG_START, "long-start-disagrees",
     "A server may change as it stays up, or a few starts had luck, so the interval spans both",
     "A longer --uptime would tell more, and --warmup would give every start time to warm up."},
    {DOUBT_AS_WRITTEN, "as-written-disagrees",
     "A benchmark changes when it is short or alone, so the interval spans both",
     "A larger --budget would tell more. With your own BENCHMARK_MIN_TIME, nothing is shortened."},
    {DOUBT_PUT_OFF, "put-off-work", "The interval also allows for work that is in none of the runs",
     "Judge server_cpu_per_operation, which counts it."},
    {DOUBT_UNFINISHED, "unfinished-work", "Not all of the work was seen, so there is no verdict",
     "Have 'run' wait until the server has caught up."},
    {DOUBT_NOT_STEADY, "not-steady", "No steady state was reached, so there is no verdict",
     "If it warms up, raise --uptime. If its data grow, use 'reset: run' and a fixed amount of "
     "work."},
    {DOUBT_DRIFTS, "drifts",
     "The runs did not start from an equal state, so no gain or loss can be shown",
     "Keep the data in $DATA and use 'reset: run', or put it back in 'prepare'."},
    {DOUBT_NO_LONG_RUN, "no-long-run", "Short runs alone give no verdict",
     "Run it again to go on, with a larger --budget if that was spent."},
    {DOUBT_LONG_RUN_FAILED, "long-run-failed", "There is no verdict", ""},
    {DOUBT_FEW_UNITS, "too-few", "There is no interval yet", ""},
    {DOUBT_BASELINE_FAILS, "baseline-fails",
     "Not all of the baseline's runs did their work, so there is no verdict", ""},
    {DOUBT_VARIANT_FAILS, "variant-fails",
     "A variant that fails where its baseline does not gets no verdict", ""},
};

static const struct {
    Basis basis;
    const char *kind, *lead;
} basis_notes[] = {
    {BASIS_EVERY_RUN, "slow-runs",
     "The slow runs fall on one variant, and so are its own cost. The change is that of the mean "
     "of all runs"},
    {BASIS_LONG_START, "long-start",
     "A server changes as it stays up. The change is that in the second half of its long start"},
    {BASIS_AS_WRITTEN, "as-written",
     "A benchmark changes when it is short or alone. The change is that of the suite as it is "
     "written"},
    {BASIS_WITH_PUT_OFF, "put-off-work",
     "A server puts work off until after its runs. The change includes that work"},
};

/* The judged comparisons that have `doubt`; or for DOUBT_NONE, those that have `basis`. */
static Strings *list_comparisons(Analysis *analysis, Doubt doubt, Basis basis)
{
    Strings *cases = strings_new();
    EACH (const Finding, finding, analysis->findings) {
        EACH (const Comparison, comparison, finding->comparisons) {
            if (doubt ? comparison->earned.doubt != doubt : comparison->earned.basis != basis)
                continue;
            g_autofree char *name = comparison_name(analysis, comparison),
                            *sharp = g_strconcat(
                                format_change(exp(comparison->paired.trimmed.value)).text,
                                " otherwise", NULL);
            strings_addf(cases, "%s (%s)", name,
                         doubt ? comparison_doubt(analysis->arena, comparison) : sharp);
        }
    }
    return cases;
}

void notes_on_doubts(Analysis *analysis)
{
    const Comparison *unequal = analysis_other_input(analysis);
    if (unequal)
        notes_add(analysis->arena, analysis->notes, NOTE_INPUT_DIFFERS,
                  "The variants do different work, since these differ: %s. To give all the same "
                  "input, read it from $STUDY or $BASELINE_BUILD.",
                  unequal->other_input);
    for (size_t i = 0; i < G_N_ELEMENTS(doubt_notes); i++) {
        g_autoptr(Strings) cases = list_comparisons(analysis, doubt_notes[i].doubt, BASIS_TRIMMED);
        note_cases(analysis, doubt_notes[i].kind, doubt_notes[i].lead, cases,
                   doubt_notes[i].advice);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(basis_notes); i++) {
        g_autoptr(Strings) cases = list_comparisons(analysis, DOUBT_NONE, basis_notes[i].basis);
        note_cases(analysis, basis_notes[i].kind, basis_notes[i].lead, cases, "");
    }
}
