/* The candidates of a search: builds and races them, or recalls that from the journal. */
#pragma once

#include "experiment/experiment.h"
#include "stats/estimate.h"
#include "store/journal.h"
#include "tune/choices.h"

typedef struct Candidate {
    Picks picks;
    const Variant *variant;
    const VariantResult *result; /* NULL until it is needed in this process */
    const char *problem;         /* why it is out; or NULL */
    const char *identity;        /* NULL if it is out, or ran no code of its own */
    struct Candidate *twin;      /* an earlier one that is the same; or NULL */
    double seconds;              /* to build and warm up */
    Estimate gain;               /* over the first of its last race */
    const Strings *harmed; /* the held-out workloads where it loses; NULL until it is vetted */
} Candidate;
DEFINE_LIST(CandidateList, Candidate)

typedef struct {
    Arena *arena;
    Experiment *experiment;
    const Menu *menu;
    Journal *journal;
    CandidateList *tried; /* the base comes first */
    double spent;         /* in this process, and in those that it resumes */
    bool saw_kill;        /* something failed as launcher_kills describes */
} Candidates;

static inline const Candidate *candidate_original(const Candidate *candidate)
{
    return candidate->twin ? candidate->twin : candidate;
}

/* NULL if it has not been tried. */
Candidate *candidates_find(const Candidates *pool, Picks picks);
/* Fails only if the search cannot go on. */
Candidate *candidates_enter(Candidates *pool, Picks picks, GError **error);
/* About how long entering would take. */
double candidates_cost(const Candidates *pool, Picks picks);
/* Sets the `gain` of each of `candidates` over the first. It is NaN for one that is out. */
bool candidates_race(Candidates *pool, const CandidateList *candidates, double seconds,
                     bool drop_losers, GError **error);
/* Sets its `harmed`, by a race with the base on the held-out workloads. */
bool candidates_vet(Candidates *pool, Candidate *candidate, double seconds, GError **error);
