#include "analysis/notes.h"

#include "analysis/long_runs.h"
#include "base/units.h"

#include <math.h>

/* The most that two copies of one program were seen to differ by. */
#define MOST_PAGE_LUCK 0.1

#define LONGEST_USEFUL_WAIT (48 * 3600.0)

typedef struct {
    const char *kind, *lead;
    const char *advice; /* NULL for that on settling */
    /* What to say of the comparison beside its name, or NULL if the note does not apply. */
    char *(*detail)(const Analysis *analysis, const Comparison *comparison);
} VerdictNote;

static char *untrained_regression(const Analysis *analysis, const Comparison *comparison)
{
    const VariantResult *variant = FIND(analysis->variants, name, comparison->variant->name);
    bool applies =
        variant->trained_on->len && !comparison->trained && comparison->verdict == VERDICT_WORSE;
    return applies ? g_strdup(format_change(comparison->ratio.ratio).text) : NULL;
}

static char *within_layout_luck(const Analysis *analysis, const Comparison *comparison)
{
    double reach = 2 * comparison->luck.layout.between_sd;
    bool decided = comparison_has_moved(comparison);
    return decided && comparison->luck.layout.p < SIGNIFICANCE &&
                   fabs(comparison_gain(comparison)) < reach
               ? g_strdup_printf("%s, against up to %.1f%%",
                                 format_change(comparison->ratio.ratio).text, 100 * reach)
               : NULL;
}

static char *memory_grows(const Analysis *analysis, const Comparison *comparison)
{
    const double notable = 1.2;
    Stretch stretches[STRETCHES];
    int count = comparison->cell->id == METRIC_PEAK_MEMORY && comparison->uptime > 0
                    ? pair_stretches(comparison_pair(comparison), stretches)
                    : 0;
    double last = count ? stretches[count - 1].variant : 0;
    return count && last > notable * stretches->variant
               ? g_strdup_printf("from %s to %s", format_bytes(stretches->variant).text,
                                 format_bytes(last).text)
               : NULL;
}

static char *lost_to_correction(const Analysis *analysis, const Comparison *comparison)
{
    return comparison_may_be_chance(comparison)
               ? g_strdup(format_change(comparison->ratio.ratio).text)
               : NULL;
}

static char *hidden_by_steps(const Analysis *analysis, const Comparison *comparison)
{
    double half = log(comparison->ratio.high / comparison->ratio.ratio);
    return comparison->verdict == VERDICT_UNCLEAR && 3 * comparison->step_doubt > half
               ? g_strdup_printf("up to %.1f%%", 200 * comparison->step_doubt)
               : NULL;
}

static char *within_page_luck(const Analysis *analysis, const Comparison *comparison)
{
    return comparison->page_doubt > 0 && fabs(log(comparison->ratio.ratio)) < MOST_PAGE_LUCK
               ? g_strdup(format_change(comparison->ratio.ratio).text)
               : NULL;
}

static char *time_to_settle(const Analysis *analysis, const Comparison *comparison)
{
    if (isnan(comparison->seconds_to_settle))
        return NULL;
    return g_strdup(comparison->seconds_to_settle < LONGEST_USEFUL_WAIT
                        ? format_duration(comparison->seconds_to_settle).text
                        : "days");
}

static const VerdictNote verdict_notes[] = {
    {"untrained-regression", "PGO made workloads worse that were not profiled",
     "Name them under 'pgo' too if they matter.", untrained_regression},
    {"layout-luck", "These differences are within what relinking alone does",
     "They hold on average, but any one link may not show them.", within_layout_luck},
    {"memory-grows", "The server's memory grows from run to run as it stays up",
     "Its short starts give the peak after one run. 'lifetime: run' would measure only that.",
     memory_grows},
    {"many-comparisons", "These are unclear although their intervals exclude zero",
     "Among this many comparisons and tries, chance could give as much.", lost_to_correction},
    {"coarse", "The results are rounded so coarsely that a difference could hide in them",
     "More rounds would not help; make each run longer, or print more digits.", hidden_by_steps},
    {"page-luck",
     "Where a program lies in physical memory changes its speed, and that could not be varied for "
     "these",
     "Their intervals allow about 1% for it, though a program with large tables can differ by "
     "more. Files move only if they are on a disk, are not huge, and run nowhere else.",
     within_page_luck},
    {"unclear", "Each of the unclear would need roughly this much more measuring", NULL,
     time_to_settle},
};

static void add_verdict_note(Analysis *analysis, const VerdictNote *note)
{
    g_autoptr(Strings) cases = strings_new();
    EACH (const Finding, finding, analysis->findings) {
        EACH (const Comparison, comparison, finding->comparisons) {
            g_autofree char *detail = note->detail(analysis, comparison);
            g_autofree char *name = detail ? comparison_name(analysis, comparison) : NULL;
            if (detail)
                strings_addf(cases, "%s (%s)", name, detail);
        }
    }
    const Settling *settling = &analysis->settling;
    const char *advice =
        note->advice ? note->advice
                     : arena_join(analysis->arena, settling->advice, " ", settling->command);
    note_cases(analysis, note->kind, note->lead, cases, advice ? advice : "");
}

void notes_on_verdicts(Analysis *analysis)
{
    for (size_t i = 0; i < G_N_ELEMENTS(verdict_notes); i++)
        add_verdict_note(analysis, &verdict_notes[i]);
    g_autoptr(Strings) repeated = strings_new(), single = strings_new();
    EACH (const Finding, finding, analysis->findings) {
        const CellData *cell = finding->cell;
        g_autofree char *label = params_label(cell->workload, cell->params),
                        *times = g_strdup_printf("%s (%d times)", label, cell->verdicts);
        if (cell->verdicts > 1 && finding->comparisons->len)
            strings_include(repeated, times);
        EACH (const Comparison, comparison, finding->comparisons)
            if (isnan(comparison->ratio.p) && !comparison->earned.doubt)
                strings_include(single, finding->cell->label);
    }
    note_cases(analysis, "repeated", "The same builds have been judged before", repeated,
               "Each try could have been a fluke, so a verdict now needs stronger evidence.");
    note_cases(analysis, "one-sample",
               "One value a cell, or one layout, says nothing of the noise and allows no verdict",
               single, "");
}
