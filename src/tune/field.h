/* The candidates of a search: builds and races them, or recalls that from the journal. */
#pragma once

#include "tune/choices.h"
#include "tune/journal.h"
#include "tune/race.h"

typedef struct Candidate {
    Picks picks;
    const Variant *variant;
    Entrant *entrant;    /* NULL until it is needed in this process */
    const char *problem; /* why it is out; or NULL */
    const char *code;
    struct Candidate *twin; /* an earlier one with the same code; or NULL */
    double seconds;         /* to build and warm up */
    Estimate gain;          /* over the first of its last race */
} Candidate;
DEFINE_LIST(CandidateList, Candidate)

typedef struct {
    Arena *arena;
    Experiment *experiment;
    const Menu *menu;
    Journal *journal;
    CandidateList *candidates; /* the base comes first */
    double spent;              /* in this process, and in those that it resumes */
} Field;

/* NULL if it has not been tried. */
Candidate *field_find(const Field *field, Picks picks);
/* Fails only if the search cannot go on. */
Candidate *field_enter(Field *field, Picks picks, GError **error);
/* About how long entering would take. */
double field_cost(const Field *field, Picks picks);
/* Sets the `gain` of each of `candidates` over the first. It is NaN for one that is out. */
bool field_race(Field *field, const CandidateList *candidates, double seconds, bool drop_losers,
                GError **error);
