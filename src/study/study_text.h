/* The commands in the text of a study, as a session stores it. Its files may be on another machine,
 * and it may be from any release, so nothing in it is checked. */
#pragma once

#include "base/arena.h"

/* `ready` and `stop` are NULL unless they are commands. */
typedef struct {
    const char *name, *start, *ready, *stop;
} ServiceText;
DEFINE_LIST(ServiceTextList, const ServiceText)

/* As they were written; NULL for those that it lacks. */
typedef struct {
    const char *name, *setup, *prepare, *run, *copies, *input;
    ServiceText server;
    ServiceTextList *services; /* the others */
} WorkloadText;
DEFINE_LIST(WorkloadTextList, const WorkloadText)

typedef struct {
    const char *configure, *build;
    WorkloadTextList *workloads;
} StudyText;

/* It has none if `text` is NULL or damaged. `arena` owns the result. */
StudyText study_read_commands(Arena *arena, const char *text);
