/* Where results come from, for a reader who has only the report. */
#pragma once

#include "report/report.h"

#define OWN_FLAGS "the project's own flags"

const char *describe_source(Arena *arena, const VariantResult *variant);
/* The source, compiler and flags of each variant, once for all where they agree. */
void add_origins(Report *report, const VariantResultList *variants);
/* A section with the study's commands for building, and those of the workloads in `names`. */
void add_study_commands(Report *report, const Session *session, const Strings *names);
void add_machine(Report *report, const char *host, const Machine *machine);
/* The last section. `session` is NULL for imported numbers. */
void add_how_to_repeat(Report *report, const Session *session, const Strings *command);

/* The builds and the commands, for `explain` and `advise`, whose JSON `data` gets its part too. */
void add_inquiry_origins(Report *report, const Session *session, const Strings *names,
                         json_t *data);

/* The workloads that have results, or that a profile is from. The report owns the list. */
Strings *report_workloads(const Report *report);
/* The members `workloads`, `files`, `configure`, `build` and `command_line`. */
json_t *provenance_to_json(Arena *arena, const Session *session, const Strings *command,
                           const Strings *names);
