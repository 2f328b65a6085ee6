/* Whether any judged comparison is worse than a limit: --fail-if-slower. */
#pragma once

#include "analysis/findings.h"

/* In rising rank. */
typedef enum { GATE_PASSED, GATE_UNCLEAR, GATE_FAILED } GateStatus;
extern const char *const gate_status_names[];

typedef struct {
    const Comparison *comparison;
    const Analysis *analysis;
} Offender;
DEFINE_LIST(OffenderList, Offender)

typedef struct {
    GateStatus status;
    double limit;            /* a fraction */
    OffenderList *offenders; /* the comparisons that have that status, worst first */
    const char *gap;         /* a clause on what could not be compared at all; or NULL */
} Gate;

/* The size of a log ratio at the limit, on the worse side. */
double gate_edge(double limit, bool higher_is_better);
GateStatus gate_status_of(const Comparison *comparison, double limit);
/* `arena` owns the result. */
Gate *gate_decide(Arena *arena, const AnalysisList *analyses, bool host_failed, double limit);
