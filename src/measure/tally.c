#include "measure/tally.h"

#include "base/units.h"

#include <math.h>

Tally tally_start(void)
{
    Tally tally = {.started_ns = INT64_MAX};
    for (int i = METRIC_SERVER_CPU_TIME; i < METRIC_COUNT; i++)
        tally.sums[i] = NAN;
    return tally;
}

static double seconds_of(int64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

static bool judge(Tally *tally, const Launch *launch, const Reading *reading, LoadResult *load,
                  GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autofree char *failure = launch_failure(launch);
    tally->status = !failure ? RUN_INVALID : launch->result.timed_out ? RUN_TIMED_OUT : RUN_FAILED;
    if (failure)
        fail(&problem, "it %s", failure);
    else if (launch->result.left_strays)
        fail(&problem, "it left processes running in the background, whose time would not count; "
                       "wait for them, or use 'server'");
    if (problem || !reading_judge(reading, load, &problem)) {
        g_autofree char *quoted = reading_quote(reading, problem->message);
        return fail(error, "%s", quoted);
    }
    tally->status = RUN_OK;
    return true;
}

bool tally_add(Tally *tally, const Launch *launch, const Reading *reading, GError **error)
{
    static const MetricId counter_metrics[COUNTER_COUNT] = {
        [COUNTER_INSTRUCTIONS] = METRIC_INSTRUCTIONS,
        [COUNTER_CYCLES] = METRIC_CYCLES,
        [COUNTER_BRANCH_MISSES] = METRIC_BRANCH_MISSES};
    LoadResult load = {0};
    if (!judge(tally, launch, reading, &load, error))
        return false;
    const JobResult *result = &launch->result;
    double *sums = tally->sums;
    sums[METRIC_USER_TIME] += seconds_of(result->user_ns);
    sums[METRIC_SYSTEM_TIME] += seconds_of(result->system_ns);
    sums[METRIC_CPU_TIME] += seconds_of(result->user_ns + result->system_ns);
    sums[METRIC_QUEUE_TIME] += seconds_of(result->queued_ns);
    sums[METRIC_PEAK_MEMORY] = fmax(sums[METRIC_PEAK_MEMORY], (double)result->peak_bytes);
    sums[METRIC_CONTEXT_SWITCHES] += (double)result->context_switches;
    for (int i = 0; i < COUNTER_COUNT; i++)
        sums[counter_metrics[i]] +=
            result->counters[i] < 0 ? (double)NAN : (double)result->counters[i];
    sums[METRIC_LATENCY] += load.latency;
    sums[METRIC_OPERATIONS] += load.operations;
    tally->output_hash += reading->out.hash;
    if (load.resolution > 0)
        sums[METRIC_RESOLUTION] = load.resolution;
    tally->copies++;
    tally->started_ns = MIN(tally->started_ns, result->started_ns);
    tally->ended_ns = MAX(tally->ended_ns, result->ended_ns);
    tally->read_sum += load.rate;
    tally->results_in_output = MAX(tally->results_in_output, load.tests);
    return true;
}

void tally_add_server(Tally *tally, const JobResult *result)
{
    if (!tally->sliced) /* else the launcher has waited for it */
        tally->ended_ns = MAX(tally->ended_ns, result->ended_ns);
    tally->sums[METRIC_SERVER_CPU_TIME] = seconds_of(result->user_ns + result->system_ns);
}

void tally_count_slices(Tally *tally, const JobResult *result, bool on_one_cpu)
{
    tally->sliced = true;
    tally->on_one_cpu = on_one_cpu;
    tally->sums[METRIC_IDLE_TIME] = seconds_of(result->idle_ns);
    tally->sums[METRIC_THREADS] = result->threads;
}

Sample tally_finish(Tally *tally, const Metric *metric, double operations)
{
    Sample sample = {.status = tally->status, .output_hash = tally->output_hash};
    if (!tally->copies)
        return sample;
    double *sums = tally->sums, wall = seconds_of(tally->ended_ns - tally->started_ns);
    sums[METRIC_WALL_TIME] = wall;
    sums[METRIC_LATENCY] /= tally->copies;
    bool is_rate =
        metric->higher_is_better == YES || (metric->kind == BY_MATCH && unit_is_rate(metric->unit));
    /* Slices on one CPU may also hold the time of other programs that wanted it. */
    double charged = tally->on_one_cpu ? sums[METRIC_CPU_TIME] : wall;
    if (metric->kind == BY_TIME) {
        sums[METRIC_OWN] = charged;
    } else if (metric->kind == BY_OPERATIONS) {
        sums[METRIC_OWN] = operations / charged;
        sums[METRIC_OPERATIONS] = operations;
    } else {
        sums[METRIC_OWN] = is_rate ? tally->read_sum : tally->read_sum / tally->copies;
    }
    /* Where no count is printed, a rate implies one, and a timed run is one operation. */
    double done = sums[METRIC_OPERATIONS] > 0 ? sums[METRIC_OPERATIONS]
                  : is_rate                   ? sums[METRIC_OWN] * wall
                                              : 1;
    sums[METRIC_SERVER_CPU_PER_OPERATION] = sums[METRIC_SERVER_CPU_TIME] / done;
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        sample_add(&sample, NULL, id, sums[id]);
    return sample;
}

bool sample_counts_operations(const Sample *sample, const Metric *metric)
{
    return sample_get(sample, METRIC_OPERATIONS) > 0 || metric->kind == BY_TOOL ||
           (metric->kind == BY_MATCH && unit_is_rate(metric->unit));
}

double sample_work(const Sample *sample, const Metric *metric)
{
    double operations = sample_get(sample, METRIC_OPERATIONS);
    return !sample_counts_operations(sample, metric) ? 1
           : operations > 0                          ? operations
                            : sample_get(sample, METRIC_OWN) * sample_get(sample, METRIC_WALL_TIME);
}
