/* What the study and the watched first runs say against running variants at the same time. */
#pragma once

#include "experiment/active.h"

/* Why lockstep would be impossible, wrong or unsafe for them; or NULL. */
char *slicing_obstacle(const CellVariantList *variants);
/* Whether putting them on one CPU could change their time. */
bool needs_own_cpus(const CellVariantList *variants);
/* Whether it writes no file, and so can run beside itself. */
bool writes_nothing(const FirstRun *first);
