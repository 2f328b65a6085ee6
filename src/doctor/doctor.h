/* What this machine can do, found by trying it, and how noisy it is. Nothing is changed. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *name;
    const char *problem; /* NULL if it works */
    const char *package; /* Debian's; NULL where none would help */
} Checkup;
DEFINE_LIST(CheckupList, const Checkup)

typedef struct {
    double run_sd;   /* of one run's time, as a fraction */
    double sliced;   /* the least change that a minute of lockstep shows; NaN if unknown */
    double in_turns; /* likewise for interleaved runs */
    Strings *causes; /* sentences */
} Noise;

/* `arena` owns the results. */
CheckupList *doctor_check_tools(Arena *arena, GError **error);
Noise *doctor_measure_noise(Arena *arena, double seconds, GError **error);
