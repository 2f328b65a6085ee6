/* Sweeps: results along a parameter, their peaks, and where the winner changes. */
#pragma once

#include "analysis/findings.h"

/* Gives each swept workload curves along its longest parameter, and notes crossovers along all. */
void curves_add(Analysis *analysis);

/* The parameter's value at `finding`. */
const char *curve_value(const Curve *curve, const Finding *finding);
/* Where `variant` does best, or NULL. */
const Finding *curve_peak(const Curve *curve, const char *variant);
