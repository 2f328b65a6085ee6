/* Adds up the copies and the services of one run into a Sample. */
#pragma once

#include "measure/reading.h"
#include "model/sample.h"
#include "process/launcher.h"

/* What one service used in a run. */
typedef struct {
    const ProcessSpec *service;
    double cpu_seconds, peak_bytes;
} ServiceUsage;

typedef struct {
    double sums[METRIC_COUNT];
    uint64_t output_hash;
    int copies;
    bool sliced, on_one_cpu;
    int64_t started_ns, ended_ns;
    double rate_sum; /* of the rate, or other number, that the output holds */
    Outcome printed; /* the cases, and the most `tests` that one copy had */
    ServiceUsage services[MAX_SERVICES];
    int service_count;
    /* What the processes of the server, or else of the client, were seen to hold at once. NaN
     * unless they were watched. */
    double held_bytes;
    double unwatched_bytes; /* what tally_finish would have given without that */
    bool omits_memory;
} Tally;

Tally tally_start(void);
void tally_clear(Tally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, tally_clear)
/* Fails if this copy's run is not valid. */
bool tally_add(Tally *tally, const Launch *launch, const Reading *reading, GError **error);
void tally_add_service(Tally *tally, const ProcessSpec *service, double cpu_seconds,
                       double peak_bytes);
/* The same for one that ends by itself, whose end is part of the run. */
void tally_add_ended_service(Tally *tally, const ProcessSpec *service, const JobResult *result);
/* For a measured service that has stopped: the CPU time that it used outside its runs. */
void tally_add_put_off(Tally *tally, double cpu_seconds, bool unfinished);
/* How long the run took; 0 if no copy was valid. */
double tally_seconds(const Tally *tally);
/* For a run under lockstep, whose time is only that of its own slices. */
void tally_count_slices(Tally *tally, const JobResult *result, bool on_one_cpu);
Sample tally_finish(Tally *tally, const Metric *metric, double operations);

bool sample_counts_operations(const Sample *sample, const Metric *metric);
/* How much a valid run did: its operations where they are counted, and else 1. */
double sample_work(const Sample *sample, const Metric *metric);
