/* What the kernel's own accounts say of a run. They need no profiler and no rights. */
#pragma once

#include "explain/observing.h"
#include "process/tree_usage.h"

/* The kernel tells user from system time by its clock ticks, so a shorter run is repeated. */
#define LEAST_RUN_SECONDS 0.2

typedef enum { USAGE_USER, USAGE_SYSTEM, USAGE_SWITCHES, USAGE_QUEUE, USAGE_KINDS } UsageKind;
extern const MetricInfo usage_info[USAGE_KINDS];

/* Of the server and of a client that is the variant's own. NaN where it could not be seen. */
typedef struct {
    double of[USAGE_KINDS];
    double wall, work; /* see selection_work */
} Usage;

typedef struct {
    Observed observed;
    TreeWatch *watch;
    TreeUsage usage;
} UsageWatch;

/* Adds to each sample what usage_of reads. Borrows `watch`, which starts as zeros. */
Instrument usage_instrument(UsageWatch *watch);
/* Its parts, for another instrument to call. */
bool usage_begin(void *watch, const Observed *run, GError **error);
bool usage_end(void *watch, GError **error);
bool usage_collect(void *watch, const Observation *run, Sample *sample, GError **error);

Usage usage_of(const Selection *selection, const Series *series, const Round *round, int side);
/* Over the valid rounds. */
Usage usage_mean(const Selection *selection, const Series *series, int side);
/* The part of a run in which, at the least, nothing ran or wanted to. */
double usage_standstill(const Usage *usage);
