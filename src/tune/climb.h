/* The state of a search, and the moves that its stages share. */
#pragma once

#include "tune/outcome.h"

#define LEAST_GAIN 0.005

typedef struct {
    Candidates *pool;
    const Menu *menu;
    double limit;
    Candidate *best;
    double gain;         /* over the base, added up along the way */
    double fastest_gain; /* the same for the search's `fastest` */
    Picks tried;
    Picks remedies; /* that were taken to undo a harm */
    Search *search;
} Climb;

/* A flag must stand further out of the noise than a lever, since few flags help at all. */
bool is_clear_gain(Estimate gain, bool is_lever);
/* Orders a CandidateList by `gain`. */
int candidates_faster_first(const void *first, const void *second);

double climb_race_seconds(const Climb *climb);
bool climb_is_cheap(const Climb *climb, Picks picks);
/* Whether its build and a race would leave `reserve` seconds. */
bool climb_can_afford(const Climb *climb, Picks picks, double reserve);
/* Sets its `harmed`. Its `gain` must be that over the best. */
bool climb_vet(Climb *climb, Candidate *candidate, GError **error);
void climb_promote(Climb *climb, Candidate *candidate);

/* The candidates of one race, of which the best so far is the first. */
CandidateList *heat_new(const Climb *climb);
bool heat_add(Climb *climb, CandidateList *heat, Picks picks, GError **error);
