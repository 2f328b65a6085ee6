#include "model/sample.h"

#include <math.h>

const char *const run_status_names[] = {"ok", "failed", "timeout", "invalid", "wrong-output", NULL};

static void drop_values(Sample *sample)
{
    for (guint i = 0; i < sample->count; i++)
        g_bytes_unref(sample->values[i].histogram);
    g_clear_pointer(&sample->values, g_free);
    sample->count = 0;
}

void sample_clear(Sample *sample)
{
    drop_values(sample);
    g_free(sample->problem);
    *sample = (Sample){0};
}

Sample sample_copy(const Sample *sample)
{
    Sample copy = *sample;
    copy.values = g_memdup2(sample->values, sample->count * sizeof(Value));
    for (guint i = 0; i < copy.count; i++)
        if (copy.values[i].histogram)
            g_bytes_ref(copy.values[i].histogram);
    copy.problem = g_strdup(sample->problem);
    return copy;
}

GArray *samples_new(void)
{
    GArray *samples = g_array_new(false, true, sizeof(Sample));
    g_array_set_clear_func(samples, (GDestroyNotify)sample_clear);
    return samples;
}

static void add_value(Sample *sample, Value value)
{
    if (isnan(value.value) && !value.histogram)
        return;
    sample->values = g_renew(Value, sample->values, sample->count + 1);
    sample->values[sample->count++] = value;
}

void sample_add(Sample *sample, const char *case_name, MetricId metric, double value)
{
    add_value(sample,
              (Value){.case_name = g_intern_string(case_name), .metric = metric, .value = value});
}

void sample_add_of_service(Sample *sample, const char *service, MetricId metric, double value)
{
    add_value(sample,
              (Value){.service = g_intern_string(service), .metric = metric, .value = value});
}

void sample_add_latencies(Sample *sample, const Histogram *histogram)
{
    for (MetricId metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_info[metric].share > 0 && isnan(sample_get(sample, metric)))
            sample_add(sample, NULL, metric,
                       histogram_percentile(histogram, metric_info[metric].share));
    add_value(sample, (Value){.metric = METRIC_LATENCY_HISTOGRAM,
                              .value = NAN,
                              .histogram = histogram_pack(histogram)});
}

static Value *find_value(const Sample *sample, const char *case_name, MetricId metric)
{
    for (guint i = 0; i < sample->count; i++) {
        Value *value = &sample->values[i];
        if (value->metric == metric && value->case_name == case_name && !value->service)
            return value;
    }
    return NULL;
}

void sample_set(Sample *sample, MetricId metric, double value)
{
    Value *found = find_value(sample, NULL, metric);
    if (found)
        found->value = value;
    else
        sample_add(sample, NULL, metric, value);
}

MetricSet sample_metrics(const Sample *sample, bool of_cases)
{
    MetricSet metrics = {0};
    for (guint i = 0; i < sample->count; i++) {
        const Value *value = &sample->values[i];
        metrics.has[value->metric] |=
            !value->histogram && !value->service && of_cases == !!value->case_name;
    }
    return metrics;
}

double sample_get_case(const Sample *sample, const char *case_name, MetricId metric)
{
    const Value *found = find_value(sample, case_name, metric);
    return found ? found->value : (double)NAN;
}

double sample_sum_of_services(const Sample *sample, MetricId metric)
{
    double sum = 0;
    for (guint i = 0; i < sample->count; i++)
        if (sample->values[i].service && sample->values[i].metric == metric)
            sum += sample->values[i].value;
    return sum;
}

double sample_get(const Sample *sample, MetricId metric)
{
    return sample_get_case(sample, NULL, metric);
}

static RunStatus status_of(FailureKind kind)
{
    switch (kind) {
    case FAILURE_TIMED_OUT:
        return RUN_TIMED_OUT;
    case FAILURE_WRONG_OUTPUT:
        return RUN_WRONG_OUTPUT;
    case FAILURE_LEFT_STRAYS:
    case FAILURE_NO_RESULT:
    case FAILURE_BAD_OUTPUT:
    case FAILURE_CLOCK_UNSEEN:
    case FAILURE_REAL_TIMERS:
    case FAILURE_WAITS:
    case FAILURE_UNSTOPPABLE:
        return RUN_INVALID;
    default:
        return RUN_FAILED;
    }
}

void sample_spoil(Sample *sample, Failure failure, const char *problem)
{
    sample->status = status_of(failure.kind);
    sample->failure = failure;
    replace_text(&sample->problem, g_strdup(problem));
    drop_values(sample);
}

int streak_after(int streak, RunStatus status)
{
    enum { TIMEOUT_WEIGHT = 4 }; /* since it costs so much */
    if (streak >= HOPELESS_STREAK || status == RUN_WRONG_OUTPUT)
        return HOPELESS_STREAK;
    return status == RUN_OK ? 0 : streak + (status == RUN_TIMED_OUT ? TIMEOUT_WEIGHT : 1);
}
