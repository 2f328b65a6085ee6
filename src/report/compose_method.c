#include "report/parts.h"

#include "base/text.h"
#include "base/units.h"
#include "report/provenance.h"

#include <math.h>

/* For lockstep, what follows the length of the slices, which differs from cell to cell. */
static char *describe_design(const CellData *cell)
{
    const Series *series = cell->series;
    if (!series)
        return g_strdup(
            cell->rows
                ? "Paired by row; the estimate is the 20% trimmed mean of the log ratios, "
                  "checked against the plain mean"
                : "Unpaired; Welch's test, and Fieller's interval for the ratio of the means");
    const char *reason = series->design_reason ? series->design_reason : "no design was chosen";
    return g_strdup_printf(
        cell->design == DESIGN_LOCKSTEP
            ? " while the others are paused, so that all meet the same noise. That suits the "
              "workload, since %s%s%s"
            : "Interleaved: whole runs take turns, in changing order, since %s%s%s",
        reason, series->conditions ? "; " : "", series->conditions ? series->conditions : "");
}

typedef enum { ROUNDS, LAYOUTS, STARTS, SLICE_MS, COUNTS } Count;

typedef struct {
    const char *design;
    FindingList *findings;
    int least[COUNTS], most[COUNTS];
} Method;
DEFINE_LIST(MethodList, Method)

static const char *describe_range(Report *report, const Method *method, Count which)
{
    int least = method->least[which], most = method->most[which];
    return least == most ? arena_printf(report->arena, "%d", most)
                         : arena_printf(report->arena, "%d to %d", least, most);
}

static void add_to_method(Method *method, Finding *finding)
{
    const CellData *cell = finding->cell;
    list_add(method->findings, finding);
    EACH (const Comparison, comparison, finding->comparisons) {
        const int counts[COUNTS] = {comparison->paired.rounds, comparison->paired.layouts,
                                    comparison->paired.starts,
                                    cell->series ? (int)lround(1000 * cell->series->slice) : 0};
        for (Count i = 0; i < COUNTS; i++) {
            method->least[i] = MIN(method->least[i], counts[i]);
            method->most[i] = MAX(method->most[i], counts[i]);
        }
    }
}

static bool has_workload(const Method *method, const char *workload)
{
    EACH (const Finding, finding, method->findings)
        if (g_str_equal(finding->cell->workload, workload))
            return true;
    return false;
}

/* A sweep whose cells were all measured alike goes by the name of its workload. */
static char *name_cells(const MethodList *methods, const Method *method)
{
    g_autoptr(Strings) names = strings_new();
    EACH (const Finding, finding, method->findings) {
        bool split = false;
        EACH (const Method, other, methods)
            split |= other != method && has_workload(other, finding->cell->workload);
        strings_include(names, split ? finding->cell->label : finding->cell->workload);
    }
    return strings_join(names, ", ");
}

static void add_method(Report *report, const MethodList *methods, const Method *method)
{
    g_autofree char *names = methods->len > 1 ? name_cells(methods, method) : NULL;
    g_autoptr(GString) text = g_string_new(names);
    g_string_append(text, names ? ": " : "");
    if (AT(method->findings, 0)->cell->design == DESIGN_LOCKSTEP)
        g_string_append_printf(text,
                               "Lockstep: the variants take turns in slices of %s ms, each running",
                               describe_range(report, method, SLICE_MS));
    const Session *measured = report->analysis->dataset->session;
    bool has_layouts = !measured || !measured->installed;
    g_string_append_printf(text, "%s. %s %s%s", method->design,
                           describe_range(report, method, ROUNDS), measured ? "round" : "value",
                           plural(method->most[ROUNDS]));
    if (measured)
        g_string_append(text, ", of one run of each variant");
    if (has_layouts)
        g_string_append_printf(text, "%s on %s code layout%s", measured ? "," : "",
                               describe_range(report, method, LAYOUTS),
                               plural(method->most[LAYOUTS]));
    if (method->most[STARTS])
        g_string_append_printf(text, "%s %s server start%s", has_layouts ? " and" : ", on",
                               describe_range(report, method, STARTS),
                               plural(method->most[STARTS]));
    if (method->most[LAYOUTS] > 1 && method == AT(methods, 0))
        g_string_append(text, ". A layout is the same code linked at other addresses");
    report_add(report, BLOCK_NOTE, "%s.", text->str);
}

static void add_designs(Report *report)
{
    g_autoptr(MethodList) methods = list_new_owning(g_free);
    EACH (Finding, finding, report->analysis->findings) {
        if (!finding->comparisons->len)
            continue;
        const char *design = arena_take_text(report->arena, describe_design(finding->cell));
        Method *method = FIND(methods, design, design);
        if (!method) {
            method = g_memdup2(
                &(Method){
                    design, arena_list(report->arena), {INT_MAX, INT_MAX, INT_MAX, INT_MAX}, {0}},
                sizeof *method);
            list_add(methods, method);
        }
        add_to_method(method, finding);
    }
    EACH (const Method, method, methods)
        add_method(report, methods, method);
}

static void add_spending(Report *report)
{
    static const char *const chores[] = {[CHORE_RELINK] = "relinks",
                                         [CHORE_START] = "starting and stopping servers",
                                         [CHORE_WARMUP] = "warm-ups",
                                         [CHORE_RESET] = "putting data back"};
    Spending spending = report->analysis->spending;
    g_autoptr(GString) parts = g_string_new(NULL);
    if (spending.long_runs > 0)
        g_string_append_printf(parts, ", %.0f%% to long runs",
                               100 * spending.long_runs / spending.total);
    for (Chore chore = 0; chore < CHORE_COUNT; chore++)
        if (spending.chores[chore] > (chore == CHORE_RESET ? spending.total / 200 : 0))
            g_string_append_printf(parts, ", %.0f%% to %s",
                                   100 * spending.chores[chore] / spending.total, chores[chore]);
    if (parts->len)
        report_add(report, BLOCK_NOTE,
                   "Of %s, %.0f%% went to the rounds that count, %.0f%% to checking the method%s.",
                   format_duration(spending.total).text, 100 * spending.counted / spending.total,
                   100 * spending.checks / spending.total, parts->str);
}

/* No budget sees everything. */
static void add_horizon(Report *report)
{
    double uptime = NAN;
    bool can_stay_up = false;
    EACH (const Finding, finding, report->analysis->findings) {
        EACH (const Comparison, comparison, finding->comparisons) {
            uptime = fmin(uptime, comparison->uptime);
            can_stay_up |= !isnan(comparison->uptime) && finding->cell->series->long_run_from;
        }
    }
    if (!isnan(uptime))
        report_add(report, BLOCK_NOTE,
                   "Each server was under load for at least %s in its longest start. What takes "
                   "longer to happen, such as a checkpoint, was not seen%s.",
                   format_duration(uptime).text, can_stay_up ? "; --uptime asks for more" : "");
}

static void add_meanings(Report *report)
{
    const Analysis *analysis = report->analysis;
    bool lto = false, pgo = false, bolt = false;
    EACH (const VariantResult, variant, analysis->variants) {
        lto |= variant->lto;
        pgo |= variant->pgo_functions > 0;
        bolt |= variant->bolt_functions > 0;
    }
    if (analysis->tests)
        report_add(report, BLOCK_NOTE,
                   "The true change lies within its 95%% interval 19 times in 20. A verdict rules "
                   "out chance%s. 'same' means within %g%%%s.",
                   analysis->tests > 1 ? ", allowing for the number of comparisons" : "",
                   100 * analysis->dataset->settings.margin,
                   analysis->settling.open->len
                       ? ", and 'unclear' that neither that nor a difference is shown"
                       : "");
    if (lto || pgo || bolt)
        report_add(report, BLOCK_NOTE, "%s%s%s%s'proved' is what was found in the build itself.",
                   lto ? "LTO optimises across files at link time. " : "",
                   pgo ? "PGO compiles with a profile of a first run. " : "",
                   bolt ? "BOLT reorders linked code by a profile. " : "",
                   pgo || bolt ? "A workload that was profiled is their best case. " : "");
}

void compose_method(Report *report)
{
    const Analysis *analysis = report->analysis;
    const Session *session = analysis->dataset->session;
    const Block *heading = report_add(report, BLOCK_HEADING, "Method");
    report->closing = report->closing ? report->closing : heading;
    if (session)
        add_machine(report, analysis->dataset->host, &session->machine);
    add_designs(report);
    add_horizon(report);
    add_spending(report);
    add_meanings(report);
    const Finding *first = analysis->findings->len ? AT(analysis->findings, 0) : NULL;
    if (session && first)
        report_add(report, BLOCK_NOTE, "Seed %u; started %s.", first->cell->series->seed,
                   session->started);
}
