/* Parameters of a workload, and their combinations. */
#pragma once

#include "base/arena.h"
#include "base/json.h"

enum { MAX_COMBINATIONS = 10000 };

typedef struct {
    const char *name;
    Strings *values;
} Sweep;
DEFINE_LIST(SweepList, Sweep)

typedef struct {
    const char *name, *value;
} Param;

/* In the user's order. */
DEFINE_LIST(Params, Param)
DEFINE_LIST(ParamsList, Params)

void params_add(Arena *arena, Params *params, const char *name, const char *value);
/* Every combination of a list of Sweep, the last varying fastest. No sweeps give one, empty. */
ParamsList *params_combine(Arena *arena, const SweepList *sweeps);
void params_export(const Params *params, GHashTable *environment);
/* "select (clients=4, scale=10)" */
char *params_label(const char *workload, const Params *params);
/* Replaces each {name} in `text`, as `buildoff time` does. */
char *params_paste(const char *text, const Params *params);
json_t *params_to_json(const Params *params);
Params *params_from_json(Arena *arena, json_t *object);

/* The variables that buildoff sets, which no parameter may be named after. NULL-ended. */
extern const char *const reserved_variables[];
/* Those of them that a study with no `build` does not have. */
extern const char *const build_folder_variables[];
