/* How much more measuring the unclear would need, and the command that does it. */
#pragma once

#include "analysis/findings.h"

/* Call once the verdicts are given. The analysis owns the result. */
Settling settling_of(const Analysis *analysis);
