#include "measure/tally.h"

#include "base/units.h"

#include <math.h>
#include <sys/wait.h>

Tally tally_start(void)
{
    Tally tally = {.started_ns = INT64_MAX, .printed = outcome_new(), .held_bytes = NAN};
    for (int i = METRIC_SERVER_CPU_TIME; i < METRIC_COUNT; i++)
        tally.sums[i] = NAN;
    return tally;
}

void tally_clear(Tally *tally)
{
    outcome_clear(&tally->printed);
}

static double seconds_of(int64_t nanoseconds)
{
    return (double)nanoseconds / 1e9;
}

/* Catch2 and Go exit with an error when one benchmark fails, which costs only that one. */
static bool is_excused(const Launch *launch, const Reading *reading)
{
    const JobResult *result = &launch->result;
    g_auto(Outcome) outcome = outcome_new();
    return reading->rules->tool && reading->rules->tool->fails_with_a_case && !result->timed_out &&
           WIFEXITED(result->wait_status) && WEXITSTATUS(result->wait_status) < 126 &&
           reading_judge(reading, &outcome, NULL) && outcome_has_failed_case(&outcome);
}

static bool judge(Tally *tally, const Launch *launch, const Reading *reading, Outcome *outcome,
                  GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autofree char *failure = launch_problem(launch);
    if (failure && is_excused(launch, reading))
        g_clear_pointer(&failure, g_free);
    Failure kind = failure ? launch_failure(launch) : (Failure){.kind = FAILURE_LEFT_STRAYS};
    if (!failure && launch->result.left_strays)
        failure = failure_words(kind);
    if (failure)
        fail_as(&problem, kind, "it %s", failure);
    if (problem || !reading_judge(reading, outcome, &problem)) {
        g_autofree char *quoted = reading_quote(reading, problem->message);
        kind = failure_in(problem);
        kind.kind = kind.kind == FAILURE_OTHER ? FAILURE_BAD_OUTPUT : kind.kind;
        kind.process = g_intern_string(CLIENT_NAME);
        return fail_as(error, kind, "%s", quoted);
    }
    return true;
}

bool tally_add(Tally *tally, const Launch *launch, const Reading *reading, GError **error)
{
    static const MetricId counter_metrics[COUNTER_COUNT] = {
        [COUNTER_INSTRUCTIONS] = METRIC_INSTRUCTIONS,
        [COUNTER_CYCLES] = METRIC_CYCLES,
        [COUNTER_BRANCH_MISSES] = METRIC_BRANCH_MISSES};
    g_auto(Outcome) outcome = outcome_new();
    if (!judge(tally, launch, reading, &outcome, error))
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
    for (MetricId metric = 0; metric < METRIC_COUNT; metric++)
        if (metric == METRIC_OWN || metric == METRIC_OPERATIONS || metric_info[metric].is_latency)
            sums[metric] += outcome.values[metric];
    tally->output_hash += reading->out.hash;
    if (outcome.values[METRIC_RESOLUTION] > 0)
        sums[METRIC_RESOLUTION] = outcome.values[METRIC_RESOLUTION];
    tally->copies++;
    tally->started_ns = MIN(tally->started_ns, result->started_ns);
    tally->ended_ns = MAX(tally->ended_ns, result->ended_ns);
    tally->rate_sum += outcome.rate;
    tally->printed.tests = MAX(tally->printed.tests, outcome.tests);
    tally->printed.fixed_rate |= outcome.fixed_rate;
    outcome_merge_cases(&tally->printed, &outcome);
    latencies_merge(&tally->printed.latencies, &outcome.latencies);
    return true;
}

void tally_add_service(Tally *tally, const ProcessSpec *service, double cpu_seconds,
                       double peak_bytes)
{
    tally->services[tally->service_count++] = (ServiceUsage){service, cpu_seconds, peak_bytes};
}

void tally_add_ended_service(Tally *tally, const ProcessSpec *service, const JobResult *result)
{
    if (!tally->sliced) /* else the launcher has waited for it */
        tally->ended_ns = MAX(tally->ended_ns, result->ended_ns);
    tally_add_service(tally, service, seconds_of(result->user_ns + result->system_ns),
                      (double)result->peak_bytes);
}

void tally_add_put_off(Tally *tally, double cpu_seconds, bool unfinished)
{
    tally->sums[METRIC_PUT_OFF_TIME] = fmax(0, tally->sums[METRIC_PUT_OFF_TIME]) + cpu_seconds;
    if (unfinished)
        tally->sums[METRIC_UNFINISHED] = 1;
}

double tally_seconds(const Tally *tally)
{
    return tally->copies ? seconds_of(tally->ended_ns - tally->started_ns) : 0;
}

void tally_count_slices(Tally *tally, const JobResult *result, bool on_one_cpu)
{
    tally->sliced = true;
    tally->on_one_cpu = on_one_cpu;
    tally->sums[METRIC_IDLE_TIME] = seconds_of(result->idle_ns);
    double off_cpu = seconds_of(result->wall_ns - result->user_ns - result->system_ns);
    if (result->waited_ns && off_cpu > 0)
        tally->sums[METRIC_WAIT_TIME] = fmin(seconds_of(result->waited_ns), off_cpu);
    tally->sums[METRIC_THREADS] = result->threads;
}

/* Rates add up over copies, and all else is a mean. */
static double value_of_case(const Case *each, MetricId metric, int rate_copies)
{
    return each->failure
               ? (double)NAN
               : each->sums[metric] / each->results * (metric == METRIC_OWN ? rate_copies : 1);
}

/* It stands for the suite where one number is needed, as in judging what slices cost. */
static double geometric_mean(const CaseList *cases, int rate_copies)
{
    double sum = 0, count = 0;
    EACH (const Case, each, cases) {
        sum += each->failure ? 0 : log(value_of_case(each, METRIC_OWN, rate_copies));
        count += !each->failure;
    }
    return exp(sum / count);
}

/* The measured services together are the server. Where there is one, the peak memory is its own and
 * not the client's. */
static void count_server(Tally *tally, double operations)
{
    double seconds = 0, bytes = 0, largest = 0;
    bool has_server = false;
    for (int i = 0; i < tally->service_count; i++) {
        const ServiceUsage *usage = &tally->services[i];
        if (!usage->service->measured)
            continue;
        has_server = true;
        seconds += usage->cpu_seconds;
        bytes += usage->peak_bytes;
        largest = fmax(largest, usage->peak_bytes);
    }
    double *memory = &tally->sums[METRIC_PEAK_MEMORY];
    tally->unwatched_bytes = has_server ? bytes : *memory;
    *memory = tally->omits_memory        ? (double)NAN
              : isnan(tally->held_bytes) ? tally->unwatched_bytes
                                         : fmax(tally->held_bytes, has_server ? largest : *memory);
    if (!has_server)
        return;
    tally->sums[METRIC_SERVER_CPU_TIME] = seconds;
    tally->sums[METRIC_SERVER_CPU_PER_OPERATION] = seconds / operations;
}

static void add_services_apart(const Tally *tally, double operations, Sample *sample)
{
    for (int i = 0; i < tally->service_count; i++) {
        const ServiceUsage *usage = &tally->services[i];
        const char *name = usage->service->name;
        if (usage->service->measured)
            continue;
        sample_add_of_service(sample, name, METRIC_CPU_TIME, usage->cpu_seconds);
        sample_add_of_service(sample, name, METRIC_SERVER_CPU_PER_OPERATION,
                              usage->cpu_seconds / operations);
        sample_add_of_service(sample, name, METRIC_PEAK_MEMORY, usage->peak_bytes);
    }
}

Sample tally_finish(Tally *tally, const Metric *metric, double operations)
{
    Sample sample = {.output_hash = tally->output_hash};
    if (!tally->copies)
        return sample;
    double *sums = tally->sums, wall = tally_seconds(tally);
    sums[METRIC_WALL_TIME] = wall;
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        sums[id] /= metric_info[id].is_latency ? tally->copies : 1;
    const CaseList *cases = tally->printed.cases;
    bool is_rate =
        metric->higher_is_better == YES || (metric->kind == BY_MATCH && unit_is_rate(metric->unit));
    int rate_copies = is_rate && !tally->printed.fixed_rate ? tally->copies : 1;
    /* Slices on one CPU may also hold the time of other programs that wanted it. */
    double charged =
        tally->on_one_cpu ? sums[METRIC_CPU_TIME] + fmax(0, sums[METRIC_WAIT_TIME]) : wall;
    if (metric->kind == BY_TIME) {
        sums[METRIC_OWN] = charged;
    } else if (metric->kind == BY_OPERATIONS) {
        sums[METRIC_OWN] = operations / charged;
        sums[METRIC_OPERATIONS] = operations;
    } else {
        sums[METRIC_OWN] = cases->len                     ? geometric_mean(cases, rate_copies)
                           : rate_copies == tally->copies ? sums[METRIC_OWN]
                                                          : sums[METRIC_OWN] / tally->copies;
    }
    if (tally->printed.fixed_rate && !(sums[METRIC_OPERATIONS] > 0))
        sums[METRIC_OPERATIONS] = tally->rate_sum * wall;
    /* Where no count is printed, a rate implies one, and a timed run is one operation. */
    double done = sums[METRIC_OPERATIONS] > 0 ? sums[METRIC_OPERATIONS]
                  : is_rate && !cases->len    ? sums[METRIC_OWN] * wall
                                              : 1;
    count_server(tally, done);
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        sample_add(&sample, NULL, id, sums[id]);
    add_services_apart(tally, done, &sample);
    latencies_apply(&tally->printed.latencies, &sample);
    EACH (const Case, each, cases)
        for (MetricId id = 0; id < METRIC_COUNT; id++)
            sample_add(&sample, each->name, id, value_of_case(each, id, rate_copies));
    return sample;
}

bool sample_counts_operations(const Sample *sample, const Metric *metric)
{
    return sample_get(sample, METRIC_OPERATIONS) > 0 ||
           (metric_is_printed(metric) && unit_is_rate(metric->unit) &&
            !metrics_any(sample_metrics(sample, true)));
}

double sample_work(const Sample *sample, const Metric *metric)
{
    double operations = sample_get(sample, METRIC_OPERATIONS);
    return !sample_counts_operations(sample, metric) ? 1
           : operations > 0                          ? operations
                            : sample_get(sample, METRIC_OWN) * sample_get(sample, METRIC_WALL_TIME);
}
