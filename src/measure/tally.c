#include "measure/tally.h"

#include "base/units.h"

#include <math.h>

Tally tally_start(void)
{
    Tally tally = {.sample = sample_blank(), .started_ns = INT64_MAX};
    for (int i = 0; i < METRIC_SERVER_CPU_TIME; i++)
        tally.sample.extras[i] = 0;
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
    tally->sample.status = !failure                   ? RUN_INVALID
                           : launch->result.timed_out ? RUN_TIMED_OUT
                                                      : RUN_FAILED;
    if (failure)
        fail(&problem, "it %s", failure);
    else if (launch->result.left_strays)
        fail(&problem, "it left processes running in the background, whose time would not count; "
                       "wait for them, or use 'server'");
    if (problem || !reading_judge(reading, load, &problem)) {
        g_autofree char *quoted = reading_quote(reading, problem->message);
        return fail(error, "%s", quoted);
    }
    tally->sample.status = RUN_OK;
    return true;
}

bool tally_add(Tally *tally, const Launch *launch, const Reading *reading, GError **error)
{
    static const MetricId counter_extras[COUNTER_COUNT] = {
        [COUNTER_INSTRUCTIONS] = METRIC_INSTRUCTIONS,
        [COUNTER_CYCLES] = METRIC_CYCLES,
        [COUNTER_BRANCH_MISSES] = METRIC_BRANCH_MISSES};
    LoadResult load = {0};
    if (!judge(tally, launch, reading, &load, error))
        return false;
    const JobResult *result = &launch->result;
    double *extras = tally->sample.extras;
    extras[METRIC_USER_TIME] += seconds_of(result->user_ns);
    extras[METRIC_SYSTEM_TIME] += seconds_of(result->system_ns);
    extras[METRIC_CPU_TIME] += seconds_of(result->user_ns + result->system_ns);
    extras[METRIC_QUEUE_TIME] += seconds_of(result->queued_ns);
    extras[METRIC_PEAK_MEMORY] = fmax(extras[METRIC_PEAK_MEMORY], (double)result->peak_bytes);
    extras[METRIC_CONTEXT_SWITCHES] += (double)result->context_switches;
    for (int i = 0; i < COUNTER_COUNT; i++)
        extras[counter_extras[i]] +=
            result->counters[i] < 0 ? (double)NAN : (double)result->counters[i];
    extras[METRIC_LATENCY] += load.latency;
    extras[METRIC_OPERATIONS] += load.operations;
    tally->sample.output_hash += reading->out.hash;
    tally->copies++;
    tally->started_ns = MIN(tally->started_ns, result->started_ns);
    tally->ended_ns = MAX(tally->ended_ns, result->ended_ns);
    tally->read_sum += load.rate;
    tally->results_in_output = MAX(tally->results_in_output, load.tests);
    return true;
}

void tally_add_server(Tally *tally, const JobResult *result)
{
    tally->ended_ns = MAX(tally->ended_ns, result->ended_ns);
    tally->sample.extras[METRIC_SERVER_CPU_TIME] = seconds_of(result->user_ns + result->system_ns);
}

Sample tally_finish(const Tally *tally, const Metric *metric, double operations)
{
    Sample sample = tally->sample;
    if (!tally->copies)
        return sample;
    double *extras = sample.extras, wall = seconds_of(tally->ended_ns - tally->started_ns);
    extras[METRIC_WALL_TIME] = wall;
    extras[METRIC_LATENCY] /= tally->copies;
    bool is_rate =
        metric->higher_is_better == YES || (metric->kind == BY_MATCH && unit_is_rate(metric->unit));
    if (metric->kind == BY_TIME) {
        sample.value = wall;
    } else if (metric->kind == BY_OPERATIONS) {
        sample.value = operations / wall;
        extras[METRIC_OPERATIONS] = operations;
    } else {
        sample.value = is_rate ? tally->read_sum : tally->read_sum / tally->copies;
    }
    /* Where no count is printed, a rate implies one, and a timed run is one operation. */
    double done = extras[METRIC_OPERATIONS] > 0 ? extras[METRIC_OPERATIONS]
                  : is_rate                     ? sample.value * wall
                                                : 1;
    extras[METRIC_SERVER_CPU_PER_OPERATION] = extras[METRIC_SERVER_CPU_TIME] / done;
    return sample;
}
