/* How to measure: the study's `measure:` section, and the options that override it. */
#pragma once

#include "base/base.h"

typedef enum { DESIGN_AUTO, DESIGN_LOCKSTEP, DESIGN_INTERLEAVED, DESIGN_UNPAIRED } Design;
extern const char *const design_names[];

enum { AUTOMATIC = 0, MAX_COUNT = 1000000 };

#define LIMIT_KEY "fail_if_slower"

/* Untimed runs go on until both are reached. */
typedef struct {
    int runs;
    double seconds;
} WarmupLength;

typedef struct {
    int rounds;  /* or AUTOMATIC */
    int layouts; /* or AUTOMATIC */
    WarmupLength warmup;
    double uptime;            /* seconds under load for each long start; 0 when it was not given */
    double precision, margin; /* fractions */
    double budget;            /* seconds; 0 when it was not given */
    double limit;             /* of the gate, as a fraction; negative without one */
    Design design;
    int64_t seed; /* negative when it was not given */
} Settings;

typedef struct {
    const char *name, *placeholder;
    const char *help; /* NULL if its option has another name */
    bool (*parse)(Settings *settings, const char *text, GError **error);
} SettingKey;

/* Ends with a row of NULLs. */
extern const SettingKey setting_keys[];

Settings settings_default(void);
/* In seconds. A fixed number of rounds has no limit unless one is given. */
double settings_budget(const Settings *settings);
