/* What the usual headings of columns and rows mean. */
#pragma once

#include "base/arena.h"
#include "model/study.h"

typedef enum {
    MEANS_NOTHING,
    MEANS_VARIANT,
    MEANS_WORKLOAD,
    MEANS_PARAMETER,
    MEANS_VALUE,
    MEANS_UNIT,
    MEANS_METRIC,
    MEANS_RECORD,  /* in buildoff's own CSV */
    MEANS_INDEX,   /* such as the number of the run */
    MEANS_ONE_RUN, /* such as "run 3" */
    MEANS_REMARK,
    MEANS_MEAN,
    MEANS_SD,
    MEANS_STANDARD_ERROR,
    MEANS_COUNT,
    MEANS_DERIVED, /* computed from the values, such as a median or a change */
    MEANING_COUNT,
} Meaning;

typedef struct {
    const char *name; /* without its unit */
    const char *unit; /* "" for none */
    Meaning meaning;
} Heading;

/* Whether `text` matches, in any case. `*kept` starts as NULL, and keeps the compiled pattern. */
bool text_matches(GRegex **kept, const char *pattern, const char *text);
/* The same, but gives what the group named "it" holds; or NULL without a match. */
char *text_group(GRegex **kept, const char *pattern, const char *text);

Meaning meaning_of(const char *name);
/* Reads "before (ms)", "time_ms" and the like. `arena` owns the texts. */
Heading heading_read(Arena *arena, const char *text);
/* Whether a row with this label sums up the others. */
bool is_summary_label(const char *text);
/* Such as "before" and "patched". `text` may be NULL. */
bool is_usual_variant_name(const char *text);
/* Such as "run 3". */
bool is_run_label(const char *text);
/* Whether it names what was measured, and nothing else, as "Requests/sec" does. */
bool is_measure_name(const char *text);
/* Whether higher is better, if a name or a unit in `text` is that of a rate or of a cost. */
Choice direction_in(const char *text);
/* Such as "clients" and "thread". */
bool is_parameter_name(const char *text);
bool speaks_of_spread(const char *text);
/* Such as "stddev" and "speedup": worked out from the results, and not one of them. */
bool is_derived_name(const char *text);
