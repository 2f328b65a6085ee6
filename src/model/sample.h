/* The outcome of one run. */
#pragma once

#include "base/failure.h"
#include "model/histogram.h"
#include "model/metric.h"

typedef enum {
    RUN_OK,
    RUN_FAILED, /* it did not exit with 0 */
    RUN_TIMED_OUT,
    RUN_INVALID,      /* it did, but its result cannot be trusted */
    RUN_WRONG_OUTPUT, /* it broke `same_output`, which fails the variant */
} RunStatus;
extern const char *const run_status_names[];

/* A number or a histogram. */
typedef struct {
    const char *case_name; /* interned; NULL for the run as a whole */
    const char *service;   /* interned; NULL but for a service that is reported apart */
    MetricId metric;
    double value;      /* NaN for a histogram */
    GBytes *histogram; /* from histogram_pack; NULL for a number */
} Value;

/* It owns its parts. All zero is a valid run with no values. */
typedef struct {
    int variant; /* its position in the series */
    RunStatus status;
    Value *values; /* none unless the run is valid */
    guint count;
    uint64_t output_hash;
    Failure failure; /* of no kind in what a release before this member stored */
    char *problem;   /* the same for people, with the end of the output */
} Sample;

void sample_clear(Sample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)
Sample sample_copy(const Sample *sample);
/* An array that owns its Samples. */
GArray *samples_new(void);

/* What is unknown, and so NaN, is left out. `case_name` may be NULL. */
void sample_add(Sample *sample, const char *case_name, MetricId metric, double value);
/* The same for a service that is reported apart. */
void sample_add_of_service(Sample *sample, const char *service, MetricId metric, double value);
/* Adds the latencies of the run's requests, and derives each percentile that the sample lacks. */
void sample_add_latencies(Sample *sample, const Histogram *histogram);
/* Replaces a value of the run as a whole. */
void sample_set(Sample *sample, MetricId metric, double value);
/* The numbers that it has for the run as a whole, or those that it has for some case. */
MetricSet sample_metrics(const Sample *sample, bool of_cases);
/* Of the run as a whole; NaN if it has none. */
double sample_get(const Sample *sample, MetricId metric);
/* The same of a case, whose name is interned. */
double sample_get_case(const Sample *sample, const char *case_name, MetricId metric);
/* The sum over the services that are reported apart. */
double sample_sum_of_services(const Sample *sample, MetricId metric);
/* Takes its values away, and gives it the status that goes with `failure`. */
void sample_spoil(Sample *sample, Failure failure, const char *problem);

/* A variant whose streak of bad runs reaches this has failed, and is not run again. */
enum { HOPELESS_STREAK = 12 };
int streak_after(int streak, RunStatus status);
