#include "report/explanation.h"

#include "base/text.h"
#include "explain/path_name.h"
#include "report/explanation_json.h"
#include "report/explanation_parts.h"
#include "report/formats/renderers.h"
#include "report/provenance.h"

enum { MOST_FUNCTIONS = 15, CROSSOVER_PATHS = 6, IDLE_PATHS = 3 };

/* Rows of Shifts. */
typedef struct {
    Report *report;
    Block *table;
    const Profile *profile;
    Label (*format)(const Profile *profile, double cost, bool with_sign);
    bool alone;
} CostTable;

static CostTable start_cost_table(Report *report, const Explanation *explanation,
                                  const Profile *profile, const char *corner, const char *last)
{
    Block *table = start_pair_table(report, explanation, corner);
    table_add_heading(report, table, last, ALIGN_RIGHT);
    return (CostTable){report, table, profile, profile_cost, explanation->alone};
}

static const char *last_heading(const Explanation *explanation)
{
    return explanation->alone ? "share" : explanation->profile->exact ? "" : "95%";
}

/* Its last cell is `last`, or for NULL the interval, or the share of `whole`. */
static void add_cost_row(const CostTable *costs, const char *name, const Shift *shift, double whole,
                         const char *last)
{
    Report *report = costs->report;
    Block *table = costs->table;
    table_start_row(report, table);
    table_add(report, table, TONE_PLAIN, "%s", name);
    for (int side = costs->alone; side < SIDES; side++)
        table_add(report, table, TONE_PLAIN, "%s",
                  costs->format(costs->profile, shift->cost[side], false).text);
    if (!costs->alone)
        table_add(report, table,
                  !shift->clear           ? TONE_PLAIN
                  : shift_size(shift) < 0 ? TONE_GOOD
                                          : TONE_BAD,
                  "%s%s", costs->format(costs->profile, shift_size(shift), true).text,
                  shift->clear ? "*" : " ");
    if (costs->alone)
        table_add(report, table, TONE_PLAIN, "%.1f%%", 100 * shift->cost[AFTER] / whole);
    else if (last || isnan(shift->low))
        table_add(report, table, TONE_PLAIN, "%s", last ? last : "");
    else
        table_add(report, table, TONE_PLAIN, "+-%s",
                  costs->format(costs->profile, (shift->high - shift->low) / 2, false).text);
}

static void add_to_rest(Shift *rest, const Shift *shift)
{
    for (int side = 0; side < SIDES; side++)
        rest->cost[side] += shift->cost[side];
}

static bool is_notable(const Shift *shift, double whole)
{
    return fmax(shift->cost[BEFORE], shift->cost[AFTER]) > NOTABLE_SHARE * whole;
}

static void add_times(Report *report, const Explanation *explanation, const Profile *profile)
{
    CostTable costs =
        start_cost_table(report, explanation, profile, "time", last_heading(explanation));
    double whole = profile->whole.cost[BEFORE];
    costs.format = profile_seconds;
    add_cost_row(&costs, "user", &profile->time[IN_USER_CODE], whole, NULL);
    add_cost_row(&costs, "kernel", &profile->time[IN_KERNEL], whole, NULL);
    add_cost_row(&costs, "waiting", &profile->waiting, whole, NULL);
    for (int cause = FOR_LOCK; cause < ACTIVITIES; cause++)
        if (is_notable(&profile->time[cause], whole))
            add_cost_row(&costs, arena_printf(report->arena, "- %s", activity_names[cause]),
                         &profile->time[cause], whole, NULL);
    add_cost_row(&costs, "the whole", &profile->whole, whole, NULL);
}

static void add_paths(Report *report, const Explanation *explanation, const Profile *profile,
                      guint most)
{
    CostTable costs =
        start_cost_table(report, explanation, profile, "call path", last_heading(explanation));
    double whole = profile->whole.cost[BEFORE];
    Shift rest = NO_SHIFT;
    EACH (const Path, path, profile->paths) {
        if (path_index >= most || !is_notable(&path->shift, whole)) {
            add_to_rest(&rest, &path->shift);
            continue;
        }
        const char *name =
            arena_take_text(report->arena, path_describe(path, profile->paths, most));
        if (activity_is_waiting(path->activity))
            name = arena_printf(report->arena, "%s, waiting: %s", name,
                                activity_names[path->activity]);
        add_cost_row(&costs, name, &path->shift, whole, NULL);
    }
    add_cost_row(&costs, "all others", &rest, whole, NULL);
}

/* The rules for that can err, so the reader gets to see them. */
static void add_idling(Report *report, const Explanation *explanation)
{
    const Profile *profile = explanation->profile;
    g_autoptr(Strings) places = strings_new();
    EACH (const Path, path, profile->idle_paths) {
        if (places->len == IDLE_PATHS ||
            !is_notable(&path->shift, 10 * profile->whole.cost[BEFORE]))
            continue;
        g_autofree char *name = path_describe(path, profile->idle_paths, IDLE_PATHS);
        strings_addf(
            places, "%s (%s)", name,
            profile_cost(profile,
                         explanation->alone ? path->shift.cost[AFTER] : shift_size(&path->shift),
                         !explanation->alone)
                .text);
    }
    g_autofree char *list = strings_join(places, "; ");
    if (places->len)
        report_add(report, BLOCK_TEXT, "Waits that seem idle are left out, above all in %s.", list);
}

static void add_functions(Report *report, const Explanation *explanation)
{
    const Profile *profile = explanation->profile;
    const double *total = explanation->total;
    report_add(report, BLOCK_HEADING, "The %s by function",
               profile->exact ? "instructions" : "CPU time");
    CostTable costs = start_cost_table(
        report, explanation, profile, "function",
        profile->exact && !explanation->alone ? "calls" : last_heading(explanation));
    Shift rest = NO_SHIFT;
    EACH (const FunctionChange, change, explanation->functions) {
        if (costs.table->rows->len <= MOST_FUNCTIONS && is_notable(&change->shift, total[BEFORE]))
            add_cost_row(&costs, function_label(report, explanation, change), &change->shift,
                         total[BEFORE],
                         profile->exact ? arena_printf(report->arena, "%.0f to %.0f",
                                                       change->sides[BEFORE]->calls,
                                                       change->sides[AFTER]->calls)
                                        : NULL);
        else
            add_to_rest(&rest, &change->shift);
    }
    add_cost_row(&costs, "all others", &rest, total[BEFORE], NULL);
    add_cost_row(&costs, "total",
                 &(Shift){.cost = {total[BEFORE], total[AFTER]},
                          .low = explanation->total_ratio.low * total[BEFORE],
                          .high = explanation->total_ratio.high * total[BEFORE]},
                 total[BEFORE], NULL);
    report_add(report, BLOCK_TEXT, "%sInlined code counts for %s.",
               explanation->alone ? "" : "* marks a clear change. ",
               explanation->session->installed ? "its caller" : "the function that it came from");
}

static void add_luck(Report *report, const Explanation *explanation)
{
    Block *table = NULL;
    EACH (const FunctionChange, change, explanation->functions) {
        if (!change->shift.clear || !change->same_instructions ||
            !profile_has_one_layout(explanation->profile))
            continue;
        if (!table) {
            report_add(report, BLOCK_HEADING,
                       "Same instructions, other time: where each starts in its cache line");
            table = start_pair_table(report, explanation, "function");
        }
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%s", function_label(report, explanation, change));
        for (int side = 0; side < SIDES; side++)
            table_add(report, table, TONE_PLAIN, "byte %d", facts_alignment(change->sides[side]));
        table_add(report, table, TONE_PLAIN, "%s",
                  profile_cost(explanation->profile, shift_size(&change->shift), true).text);
    }
}

static void add_load_point(Report *report, const Explanation *explanation, const LoadPoint *point)
{
    report_add(report, BLOCK_HEADING, "For each %s of %s, where %s is %s",
               explanation->profile->per, point->measured->track.label, explanation->names[AFTER],
               metric_verdict_word(point->measured->track.unit,
                                   point->measured->track.higher_is_better,
                                   point->measured->verdict));
    Block *table = start_pair_table(report, explanation, "");
    table_add_heading(report, table, "95% interval", ALIGN_RIGHT);
    for (int kind = 0; kind < USAGE_KINDS; kind++) {
        const double *values = point->values[kind];
        table_start_row(report, table);
        table_add(report, table, TONE_PLAIN, "%s",
                  g_strdelimit(arena_keep(report->arena, g_strdup(usage_info[kind].name), g_free),
                               "_", ' '));
        for (int side = 0; side < SIDES; side++)
            table_add(report, table, TONE_PLAIN, "%s",
                      isnan(values[side])
                          ? "unknown"
                          : format_value(values[side], values[BEFORE], usage_info[kind].unit).text);
        table_add(report, table, TONE_PLAIN, "%s%s",
                  isfinite(point->ratios[kind].p) ? format_change(point->ratios[kind].ratio).text
                                                  : "",
                  point->clear[kind] ? "*" : " ");
        table_add(report, table, TONE_PLAIN, "%s", format_interval(point->ratios[kind]).text);
    }
    if (point->profile && point->profile != explanation->profile) {
        add_times(report, explanation, point->profile);
        add_paths(report, explanation, point->profile, CROSSOVER_PATHS);
    }
}

static void add_method(Report *report, const Explanation *explanation)
{
    const Profile *profile = explanation->profile;
    report_add(report, BLOCK_HEADING, "Method");
    add_machine(report, explanation->session->machine.host, &explanation->session->machine);
    if (profile->exact)
        report_add(report, BLOCK_NOTE,
                   "One run of each under callgrind, which counts instructions and sees no cache, "
                   "branch or kernel.");
    else
        report_add(
            report, BLOCK_NOTE,
            "%d round%s under perf%s%s, with a stack for each %.1f ms of CPU time. %.1f%% of "
            "the stacks were cut short.",
            profile->rounds, plural(profile->rounds),
            profile_has_one_layout(profile) ? "" : ", each on a new code layout",
            profile->selection.cell->workload->services->len ? ", restarting the server each time"
                                                             : "",
            1000 * profile->sampling.tick_seconds, 100 * fmax(0, profile_cut_short(profile)));
    if (!explanation->alone && !explanation->session->installed)
        report_add(report, BLOCK_NOTE,
                   "The hot working set is the cache lines that hold 95%% of the cost seen in the "
                   "build's own code.");
}

Report *report_explanation(const Explanation *explanation)
{
    const Profile *profile = explanation->profile;
    Report *report = report_new(explanation->arena);
    report->calls = profile->tree;
    EACH (const char, sentence, explanation->summary)
        report_add(report, sentence_index ? BLOCK_NOTE : BLOCK_ANSWER, "%s", sentence);
    report_add(report, BLOCK_HEADING, "Where the time went, for each %s of %s", profile->per,
               profile->label);
    add_times(report, explanation, profile);
    if (!profile->exact) {
        add_paths(report, explanation, profile, SHOWN_PATHS);
        add_idling(report, explanation);
        add_flame_graph(report, explanation);
    }
    add_functions(report, explanation);
    add_luck(report, explanation);
    if (!explanation->alone && !explanation->session->installed)
        add_code_changes(report, explanation);
    EACH (const LoadPoint, point, explanation->load_points)
        add_load_point(report, explanation, point);
    if (explanation->diff)
        add_diff(report, explanation);
    if (explanation->call_sites)
        add_call_sites(report, explanation);
    report_add_notes(report, explanation->notes);
    add_method(report, explanation);
    json_t *data = explanation_to_json(explanation);
    g_autoptr(Strings) workloads = list_new();
    list_add(workloads, profile->selection.cell->workload->name);
    add_inquiry_origins(report, explanation->session, workloads, data);
    report_set_data(report, data);
    return report;
}
