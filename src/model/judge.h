/* The metrics that `judge:` and --judge can name. */
#pragma once

#include "model/metric.h"

/* `own` is the name of the workload's own metric, which comes first. */
Strings *judge_choices(const char *own);
/* No names stand for the workload's own metric. Fails on one that is not among the choices. */
bool judge_parse(const Strings *names, const char *own, MetricSet *metrics, GError **error);
