#include "experiment/judging.h"

#include "model/judge.h"
#include "profiler/callgrind.h"

static bool refuse(const Workload *workload, MetricId metric, const char *advice, GError **error)
{
    return fail(error, "%s cannot be judged by %s: %s", workload->name,
                metric == METRIC_OWN ? workload->metric.name : metric_info[metric].name, advice);
}

/* Why no run could give `metric`, or NULL. */
static const char *objection(const Workload *workload, MetricId metric)
{
    const ToolReader *tool = workload->metric.tool ? reader_find(workload->metric.tool) : NULL;
    bool of_cpu =
             metric == METRIC_CPU_TIME || metric == METRIC_USER_TIME || metric == METRIC_CYCLES,
         is_suite = tool && tool->live == LIVE_CASES;
    if (metric_info[metric].is_latency && !tool)
        return "it comes from a load generator, so name one as the 'metric'; or make it the "
               "workload's own metric with 'match'";
    if (metric == METRIC_SERVER_CPU_PER_OPERATION && !workload_has_server(workload))
        return "it has no 'server'; a command's own is cpu_time";
    if (of_cpu && tool && !is_suite && workload_has_server(workload))
        return "that would be the load generator's; the server's is server_cpu_per_operation";
    if (of_cpu && tool && !is_suite)
        return "a load generator may run for a fixed time, whatever it gets done; judge its own "
               "metric, or instructions, which are counted for each operation";
    if (is_suite && metric != METRIC_CPU_TIME &&
        (of_cpu || metric == METRIC_INSTRUCTIONS || metric == METRIC_SERVER_CPU_PER_OPERATION))
        return "a suite chooses how often to repeat each benchmark, so its total says nothing";
    return NULL;
}

static bool parse_judged(const Question *question, const Workload *workload, MetricSet *judged,
                         GError **error)
{
    if (judge_parse(question_judged(question, workload), workload->metric.name, judged, error))
        return true;
    g_prefix_error(error, "%s: ", workload->name);
    return false;
}

static bool check_counting(const char *label, GError **error)
{
    if (callgrind_check(error))
        return true;
    g_prefix_error(error, "the instructions of %s cannot be counted, since ", label);
    return false;
}

bool judging_check(const Question *question, const Workload *workload, GError **error)
{
    MetricSet judged = {0};
    if (!parse_judged(question, workload, &judged, error))
        return false;
    for (MetricId metric = METRIC_OWN + 1; metric < METRIC_COUNT; metric++)
        if (judged.has[metric] && objection(workload, metric))
            return refuse(workload, metric, objection(workload, metric), error);
    /* Any other workload may get by with the hardware's counters. */
    return !judged.has[METRIC_INSTRUCTIONS] ||
           !(workload_has_server(workload) || workload->metric.tool) ||
           check_counting(workload->name, error);
}

static bool settle_rate(Store *store, const Question *question, ActiveCell *cell, GError **error)
{
    const Workload *workload = cell->cell.workload;
    cell->fixed_rate = AT(cell->variants, 0)->first->printed->fixed_rate;
    EACH (const CellVariant, entry, cell->variants)
        if (entry->first->printed->fixed_rate != cell->fixed_rate)
            return fail(error, "%s is held at a fixed rate in some variants only", workload->name);
    if (!cell->fixed_rate)
        return true;
    if (strings_have(question_judged(question, workload), workload->metric.name))
        return refuse(workload, METRIC_OWN,
                      "it is held at a fixed rate, which is a setting; judge latency", error);
    cell->judged.has[METRIC_OWN] |= cell->judged.has[METRIC_LATENCY];
    cell->judged.has[METRIC_LATENCY] = false;
    store_add_note(store, "fixed-rate",
                   "%s is held at a fixed rate, so its latency is compared, and not its rate.",
                   workload->name);
    return true;
}

/* Those that the first run of some variant gave. */
static MetricSet find_given(const ActiveCell *cell)
{
    MetricSet given = {0};
    EACH (const CellVariant, entry, cell->variants) {
        const Sample *sample = first_run_sample(entry->first);
        MetricSet whole = sample_metrics(sample, false);
        if (cell->rules->is_suite && cell->rules->tool)
            whole = metrics_in_both(whole, metrics_only(METRIC_PEAK_MEMORY));
        given = metrics_in_either(given, metrics_in_either(whole, sample_metrics(sample, true)));
    }
    return given;
}

static bool settle_counting(Store *store, ActiveCell *cell, MetricSet given, GError **error)
{
    /* The hardware's counters follow only the run itself, and count all that it does. */
    if (!cell->judged.has[METRIC_INSTRUCTIONS] ||
        (given.has[METRIC_INSTRUCTIONS] && !workload_has_server(cell->cell.workload) &&
         !cell->rules->tool))
        return true;
    if (!cell->counts && !check_counting(cell->cell.label, error))
        return false;
    cell->judged.has[METRIC_INSTRUCTIONS] = false;
    cell->counts = true;
    store_add_note(store, "instructions",
                   "Instructions were counted by valgrind. Such counts cannot see cache misses, "
                   "mispredicted branches, slow instructions, code layout, the kernel's work, "
                   "waiting or threads that contend, so fewer is not always faster.");
    return true;
}

static void note_memory(Store *store, const ActiveCell *cell)
{
    const double launcher_bytes = 2.5e6;
    const Workload *workload = cell->cell.workload;
    EACH (const CellVariant, entry, cell->variants) {
        if (!workload_has_server(workload) &&
            sample_get(first_run_sample(entry->first), METRIC_PEAK_MEMORY) < launcher_bytes)
            store_add_note(store, "little-memory",
                           "A process starts with its parent's peak memory, of about 2 MB, so "
                           "differences below that do not show in %s.",
                           workload->name);
    }
}

bool judging_settle(Store *store, const Question *question, ActiveCell *cell, GError **error)
{
    const Workload *workload = cell->cell.workload;
    if (!parse_judged(question, workload, &cell->judged, error))
        return false;
    if (!cell->variants->len)
        return true;
    MetricSet given = find_given(cell);
    if (!settle_rate(store, question, cell, error) || !settle_counting(store, cell, given, error))
        return false;
    if (cell->judged.has[METRIC_PEAK_MEMORY])
        note_memory(store, cell);
    MetricId lacking = metrics_first(metrics_without(cell->judged, given));
    if (lacking == METRIC_COUNT)
        return true;
    return refuse(
        workload, lacking,
        metric_info[lacking].is_latency ? cell->rules->tool->latency_advice
        : lacking == METRIC_CPU_TIME    ? "its tool prints none for each benchmark"
        : lacking == METRIC_CYCLES
            ? "this machine's kernel gives no hardware counters (see perf_event_paranoid); "
              "instructions and cpu_time need none"
            : "this machine does not tell it",
        error);
}
