#include "report/parts.h"

#include "base/text.h"
#include "base/units.h"

static void add_variant(Report *report, const VariantResult *variant)
{
    g_autofree char *training = strings_join(variant->trained_on, ", ");
    const char *flags = variant->flags ? variant->flags : "";
    if (variant->compiler)
        report_add(report, BLOCK_NOTE, "%s: %s%s%s%s%s", variant->name, variant->compiler,
                   *flags ? ", " : "", flags, *training ? ", trained on " : "", training);
}

static char *describe_design(const CellData *cell)
{
    const Series *series = cell->series;
    if (!series)
        return g_strdup(
            cell->rows
                ? "Paired by row; the estimate is the 20% trimmed mean of the log ratios"
                : "Unpaired; Welch's test, and Fieller's interval for the ratio of the means");
    g_autofree char *design =
        cell->design == DESIGN_LOCKSTEP
            ? g_strdup_printf("Lockstep in slices of %g ms", 1000 * series->slice)
            : g_strdup("Interleaved");
    return g_strdup_printf("%s, since %s%s%s", design,
                           series->design_reason ? series->design_reason : "no design was chosen",
                           series->conditions ? "; " : "",
                           series->conditions ? series->conditions : "");
}

typedef struct {
    const char *design;
    Strings *workloads;
    int least[3], most[3]; /* rounds, layouts and starts */
} Method;
DEFINE_LIST(MethodList, Method)

static const char *describe_range(Report *report, const Method *method, int which, const char *noun)
{
    int least = method->least[which], most = method->most[which];
    return least == most ? arena_printf(report->arena, "%d %s%s", most, noun, plural(most))
                         : arena_printf(report->arena, "%d to %d %ss", least, most, noun);
}

static void count_rounds(Method *method, const Finding *finding)
{
    EACH (const Comparison, comparison, finding->comparisons) {
        const int counts[] = {comparison->paired.rounds, comparison->paired.layouts,
                              comparison->paired.starts};
        for (int i = 0; i < 3; i++) {
            method->least[i] = MIN(method->least[i], counts[i]);
            method->most[i] = MAX(method->most[i], counts[i]);
        }
    }
}

static void add_designs(Report *report)
{
    g_autoptr(MethodList) methods = list_new_owning(g_free);
    EACH (const Finding, finding, report->analysis->findings) {
        if (!finding->comparisons->len)
            continue;
        const char *design = arena_take_text(report->arena, describe_design(finding->cell));
        Method *method = FIND(methods, design, design);
        if (!method) {
            method = g_memdup2(&(Method){design,
                                         arena_take_list(report->arena, strings_new()),
                                         {INT_MAX, INT_MAX, INT_MAX},
                                         {0, 0, 0}},
                               sizeof *method);
            list_add(methods, method);
        }
        strings_include(method->workloads, finding->cell->workload);
        count_rounds(method, finding);
    }
    EACH (const Method, method, methods) {
        g_autofree char *names = strings_join(method->workloads, ", ");
        report_add(report, BLOCK_NOTE, "%s%s%s. %s on %s%s%s.", methods->len > 1 ? names : "",
                   methods->len > 1 ? ": " : "", method->design,
                   describe_range(report, method, 0,
                                  report->analysis->dataset->session ? "round" : "value"),
                   describe_range(report, method, 1, "code layout"), method->most[2] ? " and " : "",
                   method->most[2] ? describe_range(report, method, 2, "server start") : "");
    }
}

static void add_spending(Report *report)
{
    static const char *const chores[] = {[CHORE_RELINK] = "relinks",
                                         [CHORE_START] = "starting and stopping servers",
                                         [CHORE_WARMUP] = "warm-ups"};
    Spending spending = report->analysis->spending;
    g_autoptr(GString) parts = g_string_new(NULL);
    for (Chore chore = 0; chore < CHORE_COUNT; chore++)
        if (spending.chores[chore] > 0)
            g_string_append_printf(parts, ", %.0f%% to %s",
                                   100 * spending.chores[chore] / spending.total, chores[chore]);
    if (parts->len)
        report_add(report, BLOCK_NOTE,
                   "Of %s, %.0f%% went to the rounds that count, %.0f%% to checks%s.",
                   format_duration(spending.total).text, 100 * spending.counted / spending.total,
                   100 * spending.checks / spending.total, parts->str);
}

static bool has_question_marks(const Report *report)
{
    EACH (const Block, block, report->blocks)
        for (guint i = 1; block->rows && i < block->rows->len; i++)
            EACH (const Item, item, AT(block->rows, i))
                if (g_str_has_suffix(item->text, "%?"))
                    return true;
    return false;
}

void compose_method(Report *report)
{
    const Analysis *analysis = report->analysis;
    const Session *session = analysis->dataset->session;
    report_add(report, BLOCK_HEADING, "Method");
    if (session)
        report_add(report, BLOCK_NOTE, "%s: %s, %d CPU%s, %s", analysis->dataset->host,
                   session->machine.cpu, session->machine.cpus, plural(session->machine.cpus),
                   session->machine.system);
    EACH (const VariantResult, variant, analysis->variants)
        add_variant(report, variant);
    add_designs(report);
    add_spending(report);
    if (analysis->variants->len > 1)
        report_add(report, BLOCK_NOTE,
                   "Verdicts allow for the number of comparisons. 'same' means within %g%%%s.",
                   100 * analysis->dataset->settings.margin,
                   has_question_marks(report) ? "; '?' means unclear" : "");
    const Finding *first = analysis->findings->len ? AT(analysis->findings, 0) : NULL;
    if (session && first)
        report_add(report, BLOCK_NOTE, "Seed %u, %s", first->cell->series->seed, session->started);
}
