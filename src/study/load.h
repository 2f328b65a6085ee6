/* From a study file to a Study. */
#pragma once

#include "model/study.h"

/* A workload's commands, as they were written; NULL for those that it lacks. */
typedef struct {
    const char *name, *setup, *server, *prepare, *run, *copies, *input;
} WorkloadText;
DEFINE_LIST(WorkloadTextList, const WorkloadText)

typedef struct {
    const char *configure, *build;
    WorkloadTextList *workloads;
} StudyText;

/* The commands in the stored `text` of a study, whose files may be on another machine. It has none
 * if that is NULL or damaged. `arena` owns the result. */
StudyText study_read_commands(Arena *arena, const char *text);

/* Errors start with "file:line:column: ". `tools` holds the metric of each known tool. */
Study *study_load(const char *path, const MetricList *tools, GError **error);
