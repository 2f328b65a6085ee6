/* One study on several hosts. Variants are compared within a host; only ratios cross hosts. */
#pragma once

#include "analysis/analysis.h"

typedef struct {
    const char *host;
    const Comparison *comparison;
} HostVerdict;

typedef enum { HOSTS_UNCLEAR, HOSTS_AGREE, HOSTS_DIFFER } Agreement;
extern const char *const agreement_names[];

/* One pair of variants on one workload, on every host that has it. */
typedef struct {
    const Comparison *first;
    GArray *verdicts; /* of HostVerdict */
    int counts[VERDICT_WORSE + 1];
    HostVerdict least, most; /* the pair of hosts that differs most surely */
    Agreement agreement;
} AcrossHosts;
DEFINE_LIST(AcrossHostsList, AcrossHosts)

typedef struct {
    Arena *arena;
    DatasetList *datasets;
    AnalysisList *analyses;
    HostRunList *failures; /* of HostRun */
    AcrossHostsList *rows;
    NoteList *notes;
} Fleet;

/* Counts a run that is given twice once. Unless `force`, fails if the runs are of different
 * studies or sources. `arena` owns the result. */
Fleet *fleet_gather(Arena *arena, const HostRunList *runs, bool force, GError **error);
void fleet_analyse(Fleet *fleet, const Question *question);

#define HOST_VERDICT(row, index) (&g_array_index((row)->verdicts, HostVerdict, index))
