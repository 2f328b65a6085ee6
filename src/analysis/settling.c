#include "analysis/settling.h"

#include "analysis/gate.h"
#include "base/units.h"
#include "model/command_line.h"
#include "stats/distributions.h"
#include "stats/stopping.h"

#include <math.h>

/* An estimate from few rounds is rough, and a second try that falls short costs more than this. */
#define SPARE 1.5
#define SHORT_WAIT 1200.0
#define LONGEST_USEFUL_WAIT (24 * 3600.0)
#define GROWTH_TO_HALVE 4.0
enum { FAIR_UNITS = 10, MOST_USEFUL_RUNS = 10000 };

static bool is_open_to_gate(const Analysis *analysis, const Comparison *comparison)
{
    double limit = analysis->dataset->settings.limit;
    return limit >= 0 && !comparison->other_input &&
           gate_status_of(comparison, limit) == GATE_UNCLEAR;
}

static bool is_of_same_code(const Analysis *analysis, const Comparison *comparison)
{
    return variants_are_the_same(FIND(analysis->variants, name, comparison->variant->name),
                                 FIND(analysis->variants, name, comparison->baseline->name));
}

static int by_possible_loss(const void *a, const void *b)
{
    double first = comparison_worst_loss(*(Comparison *const *)a),
           second = comparison_worst_loss(*(Comparison *const *)b);
    return (second > first) - (second < first);
}

/* Those that matter most, of the kinds that there are: what keeps a gate open; what compares
 * different code; and the rest. */
static Settling find_open(const Analysis *analysis)
{
    ComparisonList *open = arena_list(analysis->arena);
    int highest = 1;
    guint all = 0;
    EACH (const Finding, finding, analysis->findings) {
        EACH (Comparison, comparison, finding->comparisons) {
            Doubt doubt = comparison->earned.doubt;
            /* More of the rounds that count would not help these. Their notes say what would. */
            if ((doubt >= DOUBT_COARSE && doubt != DOUBT_FEW_UNITS) ||
                comparison->earned.basis >= BASIS_LONG_START)
                continue;
            int kind = is_open_to_gate(analysis, comparison)    ? 3
                       : comparison->verdict != VERDICT_UNCLEAR ? 0
                       : is_of_same_code(analysis, comparison)  ? 1
                                                                : 2;
            all += kind > 0;
            if (kind > highest)
                list_truncate(open, 0);
            highest = MAX(highest, kind);
            if (kind == highest)
                list_add(open, comparison);
        }
    }
    list_sort(open, by_possible_loss);
    return (Settling){.open = open,
                      .left_out = all == open->len ? NULL
                                  : highest == 3
                                      ? "The rest lies surely on one side of the gate's limit."
                                      : "A variant that has its baseline's code is left out here."};
}

/* How many times as much data it needs. NaN if rounding hides the answer. */
static double growth_of(const Analysis *analysis, const Comparison *comparison)
{
    const Settings *settings = &analysis->dataset->settings;
    const CellData *cell = comparison->cell;
    Ratio ratio = comparison->ratio;
    int units = MAX(1, cell->rows ? comparison->paired.units : comparison->paired.rounds);
    if (!isfinite(log(ratio.high / ratio.low)))
        return fmax((double)FAIR_UNITS / units, GROWTH_TO_HALVE);
    Estimate estimate =
        cell->rows
            ? earned_with_doubts(comparison->earned)
            : (Estimate){log(ratio.ratio),
                         log(ratio.high / ratio.low) / 2 / t_quantile(0.975, MAX(1, 2 * units - 2)),
                         NAN};
    if (comparison_fixed_doubt(comparison) > estimate.error)
        return NAN;
    estimate.value *= cell->higher_is_better ? -1 : 1;
    /* The next try counts against the verdict too. */
    double growth =
        is_open_to_gate(analysis, comparison)
            ? stopping_growth_to_one_side(estimate,
                                          gate_edge(settings->limit, cell->higher_is_better))
            : stopping_growth_needed(estimate, (Goal){settings->precision, settings->margin},
                                     (int)analysis->tests * (cell->verdicts + 1));
    return fmax(SPARE * fmax(growth, 1), (double)FAIR_UNITS / units);
}

typedef struct {
    double growth;    /* of each series with something open */
    guint settled;    /* how many that should be enough for */
    double narrowest; /* the least half width that one of those would then have */
} Effort;

/* Enough for the easier half, and for whatever else a short wait settles. */
static Effort choose_effort(const Analysis *analysis, const ComparisonList *open)
{
    g_autofree double *growths = g_new(double, open->len), *known = g_new(double, open->len);
    size_t count = 0;
    EACH (const Comparison, comparison, open)
        if (!isnan(growths[comparison_index] = growth_of(analysis, comparison)))
            known[count++] = growths[comparison_index];
    Effort effort = {count ? median(known, count) : (double)NAN, 0, INFINITY};
    for (size_t i = 0; i < count; i++)
        if (analysis->dataset->session && known[i] * analysis->spending.total <= SHORT_WAIT)
            effort.growth = fmax(effort.growth, known[i]);
    EACH (const Comparison, comparison, open) {
        if (!(growths[comparison_index] <= effort.growth))
            continue;
        effort.settled++;
        effort.narrowest = fmin(effort.narrowest, 2 * earned_with_doubts(comparison->earned).error /
                                                      sqrt(effort.growth));
    }
    return effort;
}

static const char *round_up_budget(Arena *arena, double seconds)
{
    return seconds <= 90         ? arena_printf(arena, "%.0fs", 10 * ceil(fmax(seconds, 1) / 10))
           : seconds <= 3 * 3600 ? arena_printf(arena, "%.0fm", ceil(seconds / 60))
                                 : arena_printf(arena, "%.0fh", ceil(seconds / 3600));
}

/* The last rounds of `tune` are those of a `run` of its contenders. */
static Strings *command_to_go_on(const Analysis *analysis)
{
    const Strings *given = analysis->dataset->command;
    if (given->len && !g_str_equal(AT(given, 0), "tune"))
        return strings_copy(given);
    Strings *words = given->len ? strings_copy(given) : strings_new();
    if (given->len)
        list_remove_at(words, 0);
    list_insert(words, 0, g_strdup("run"));
    for (guint i = analysis->variants->len; given->len && i-- > 1;) {
        list_insert(words, 1, g_strdup(AT(analysis->variants, i)->name));
        list_insert(words, 1, g_strdup("--variant"));
    }
    return words;
}

/* Sets its options, and returns how long it would measure. */
static double ask_for(const Analysis *analysis, const ComparisonList *open, Effort effort,
                      Strings *words)
{
    Arena *arena = analysis->arena;
    const Dataset *dataset = analysis->dataset;
    const Settings *settings = &dataset->settings;
    g_autoptr(GHashTable) growing = g_hash_table_new(NULL, NULL);
    EACH (const Comparison, comparison, open)
        table_put(growing, comparison->cell->series, NULL);
    /* A gate that has its answer would end the measuring at once, unless the rounds are fixed. */
    const char *study = dataset->session->study_text;
    bool gated = settings->limit >= 0 || (study && strstr(study, LIMIT_KEY)),
         by_rounds =
             settings->rounds != AUTOMATIC || (gated && !is_open_to_gate(analysis, AT(open, 0)));
    double rounds = 0, spent = 0, total = 0;
    EACH (const Series, series, dataset->session->series)
        rounds = fmax(rounds, g_hash_table_contains(growing, series)
                                  ? ceil(MAX(1, series->counted) * effort.growth)
                                  : series->counted);
    EACH (const Series, series, dataset->session->series) {
        spent += series->seconds;
        total += series->seconds * (by_rounds ? rounds / MAX(1, series->counted)
                                    : g_hash_table_contains(growing, series) ? effort.growth
                                                                             : 1);
    }
    if (by_rounds)
        command_line_set(words, "--rounds", arena_printf(arena, "%.0f", fmin(rounds, MAX_COUNT)));
    if (!by_rounds || settings->budget > 0)
        command_line_set(words, "--budget",
                         round_up_budget(arena, by_rounds ? SPARE * total : total));
    if (!by_rounds && settings->limit < 0 && effort.narrowest < settings->precision)
        command_line_set(
            words, "--precision",
            arena_printf(arena, "%.2f%%", fmax(0.01, floor(1e4 * effort.narrowest) / 100)));
    if (settings->layouts > 1)
        command_line_set(words, "--layouts", "auto");
    return dataset->session->study_name && settings->layouts <= 1 ? total - spent : total;
}

static const char *name_share(Arena *arena, Effort effort, guint count)
{
    return effort.settled < count ? arena_printf(arena, "%u of the %u", effort.settled, count)
           : count > 1            ? "these"
                                  : "this";
}

static void advise_measuring(const Analysis *analysis, Effort effort, Settling *settling)
{
    Arena *arena = analysis->arena;
    const Dataset *dataset = analysis->dataset;
    g_autoptr(Strings) words = command_to_go_on(analysis);
    double seconds = ask_for(analysis, settling->open, effort, words);
    const char *kept = dataset->session->study_name && dataset->settings.layouts <= 1
                           ? "The samples so far are kept:"
                           : "It starts anew:";
    if (seconds < LONGEST_USEFUL_WAIT) {
        settling->advice = arena_printf(arena, "About %s more of measuring should settle %s. %s",
                                        format_duration(seconds).text,
                                        name_share(arena, effort, settling->open->len), kept);
    } else {
        effort.growth = GROWTH_TO_HALVE;
        settling->advice = arena_printf(
            arena,
            "Settling would take days at this noise; a quieter machine or a wider --margin would "
            "help. About %s more of measuring would halve the intervals. %s",
            format_duration(ask_for(analysis, settling->open, effort, words)).text, kept);
    }
    settling->command = arena_take_text(arena, command_line_text(words));
}

Settling settling_of(const Analysis *analysis)
{
    Arena *arena = analysis->arena;
    Settling settling = find_open(analysis);
    if (!settling.open->len)
        return settling;
    Effort effort = choose_effort(analysis, settling.open);
    double runs = 0;
    EACH (const Comparison, comparison, settling.open)
        runs = fmax(runs, ceil(comparison->paired.rounds * effort.growth));
    if (isnan(effort.growth))
        settling.advice =
            AT(settling.open, 0)->page_doubt > AT(settling.open, 0)->step_doubt
                ? "More rounds would not help, since the programs stay in the same memory."
                : "More rounds would not help, since the results are rounded too coarsely.";
    else if (analysis->dataset->session)
        advise_measuring(analysis, effort, &settling);
    else if (runs > MOST_USEFUL_RUNS)
        settling.advice = "No likely number of runs would settle this; measure with less noise, or "
                          "widen --margin.";
    else if (!isnan(AT(settling.open, 0)->ratio.p))
        settling.advice =
            arena_printf(arena, "About %.0f runs of each, best taken in turns, should settle %s.",
                         runs, name_share(arena, effort, settling.open->len));
    return settling;
}
