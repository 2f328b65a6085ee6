/* The steps that fill an Explanation, in their order. For this folder only. */
#pragma once

#include "explain/explanation.h"

/* Pairs the functions of the two builds, and compares their costs. */
void compare_costs(Explanation *explanation);
void compare_code(Explanation *explanation);
void list_call_sites(Explanation *explanation, const char *name);
bool diff_function(Explanation *explanation, const Experiment *experiment, const char *name,
                   GError **error);
/* On one side of a crossover. */
bool compare_usage(LoadPoint *point, const Selection *selection, GError **error);
/* Adds a sentence, where there is anything to say. */
void summarise_share_of_change(Explanation *explanation);
/* The most that compiler flags could gain, and a sentence on that. */
void find_ceiling(Explanation *explanation);
/* What the profile could not see. */
void note_gaps(Explanation *explanation);
void summarise(Explanation *explanation);
