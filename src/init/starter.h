/* A first study for a project, from the look of its files. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *run; /* NULL leaves the workload to fill in */
    const char *server;
    bool is_suite;
} Wish;

typedef struct {
    const char *text;   /* NULL on failure */
    const char *system; /* of building */
    Strings *remarks;   /* on what had to be assumed */
} FirstStudy;

FirstStudy starter_study(Arena *arena, const char *folder, Wish wish, GError **error);
