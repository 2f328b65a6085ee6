/* From a study file to a Study. */
#pragma once

#include "model/study.h"

/* Errors start with "file:line:column: ". `tools` holds the metric of each known tool. */
Study *study_load(const char *path, const MetricList *tools, GError **error);
