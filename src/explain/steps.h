/* The steps that fill an Explanation, in their order. For this folder only. */
#pragma once

#include "explain/explanation.h"

/* Pairs the functions of the two builds, and compares their costs. */
void compare_costs(Explanation *explanation);
void compare_code(Explanation *explanation);
void list_call_sites(Explanation *explanation, const char *name);
bool diff_function(Explanation *explanation, const Experiment *experiment, const char *name,
                   GError **error);
bool compare_under_load(Explanation *explanation, Experiment *experiment, const Cell *cell,
                        const Strings *pair, const Comparison *verdict, GError **error);
void summarise(Explanation *explanation);
