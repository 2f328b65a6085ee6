/* Which two commits `compare` builds for the revisions that were typed. */
#pragma once

#include "model/study.h"

/* Fails unless git has them. */
bool revisions_check(const Study *study, const Revisions *revisions, GError **error);
/* The same, and sets their `fork` and `remark`, which `arena` owns. A branch must not be charged
 * for what its base has done since, so the base stands for the point where they forked. That holds
 * unless both were named outright, with no gate. */
bool revisions_relate(Arena *arena, const Study *study, Revisions *revisions, bool gated,
                      GError **error);
