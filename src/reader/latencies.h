/* The latencies of all the requests of one run, gathered from the distributions that a load
 * generator prints. A run has several where it has `copies`, or tests that count as one.
 *
 * Their percentiles must not be averaged. If one copy served 9,900 requests in 1 ms each and
 * another served 100 in 99 ms each, the median of the run is 1 ms, and not 50. */
#pragma once

#include "reader/tool.h"

/* All zero is empty. */
typedef struct {
    Histogram *histogram; /* NULL until a result has had a distribution */
    int results;
    int distributions; /* how many of the results had one */
    int detailed;      /* how many of those gave counts, where the rest gave a few percentiles */
} Latencies;

void latencies_clear(Latencies *latencies);
/* Takes the distribution from the result's text, by its tool's `distribution` patterns. */
void latencies_add(Latencies *latencies, const ToolResult *result);
void latencies_merge(Latencies *latencies, const Latencies *other);
/* Replaces the percentiles that `sample` has, unless they are a single result's own. If every
 * distribution was detailed, the sample also gets the histogram. Nothing changes if a result had no
 * distribution. */
void latencies_apply(const Latencies *latencies, Sample *sample);
