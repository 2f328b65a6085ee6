/* What a profiler found in one cell. Every cost is for one unit of work; see selection_work. */
#pragma once

#include "base/units.h"
#include "explain/call_tree.h"
#include "explain/shift.h"
#include "explain/usage.h"
#include "profiler/perf.h"

/* In seconds, even where the profile counts instructions. */
typedef struct {
    double of[SIDES][ACTIVITIES];
    double wall[SIDES];
} RoundTimes;

/* With those of its callees that cost too little to be paths of their own. */
typedef struct {
    const CallNode *node;
    Activity activity; /* IN_USER_CODE for all that runs */
    Shift shift;
    double *changes; /* for each round */
} Path;
DEFINE_LIST(PathList, Path)

typedef struct {
    Selection selection;
    const char *label, *per; /* `per` is "run", "operation" or "iteration" */
    Usage plain[SIDES];      /* of a run with no profiler */
    bool exact;              /* costs are instructions from callgrind, and not seconds */
    Sampling sampling;
    int rounds;
    bool relinked[SIDES];
    double ticks[SIDES]; /* what one sample counts for, on average */
    GArray *times;       /* RoundTimes */
    CallTree *tree;
    double cut_short[SIDES], with_stack[SIDES];
    double events, lost_events;

    /* What paths_compare makes of that. */
    PathList *paths, *idle_paths; /* largest change first */
    Shift time[ACTIVITIES], waiting, whole;
    Ratio whole_ratio, wall_ratio;
    double wall; /* the baseline's */
} Profile;

/* A cost or a change in it, in the unit that suits the whole. */
Label profile_cost(const Profile *profile, double cost, bool with_sign);
/* The same for what is seconds under any profiler. */
Label profile_seconds(const Profile *profile, double seconds, bool with_sign);
/* How much of `whole` the events that perf lost may stand for. */
double profile_doubt(const Profile *profile, double whole);
/* Whether a time in it may be the luck of where code lies. */
bool profile_has_one_layout(const Profile *profile);
/* The share of both builds' stacks, by their cost. */
double profile_cut_short(const Profile *profile);

#define ROUND_TIMES(profile, round) g_array_index((profile)->times, RoundTimes, round)
