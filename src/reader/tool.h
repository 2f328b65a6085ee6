/* What buildoff knows of one benchmark tool, and of one of its results. */
#pragma once

#include "model/sample.h"
#include "model/study.h"

typedef struct ToolReader ToolReader;

/* What one run of one test gave. It is valid only while a ResultSink has it. */
typedef struct {
    const ToolReader *tool;
    const char *test; /* or NULL */
    /* The program or package that it came from, where the output tells; or NULL. In a live run,
     * results of one test from different origins are different cases. */
    const char *origin;
    Params *settings;          /* such as the number of clients; or NULL */
    const char *metric, *unit; /* of METRIC_OWN */
    Choice higher_is_better;
    bool secondary;              /* a further number of the result before it */
    double values[METRIC_COUNT]; /* NaN where the tool prints none */
    double sd, runs;             /* where METRIC_OWN is a mean of several runs; else NaN */
    bool fixed_rate;             /* the rate was a setting, and so says nothing of speed */
    /* The tool's own words. With a `test` they spoil only that; else the whole run. */
    const char *failure;
    const char *from, *at, *to; /* its text, and where the value or the failure is in that */
} ToolResult;

/* The name of the `number`th of several benchmarks that are all called `name`, counted from 1:
 * "name", "name #2" and so on. The caller frees it. */
char *tool_numbered_name(const char *name, int number);
/* The length of such a name without its number. */
size_t tool_name_length(const char *numbered);

typedef bool (*ResultSink)(const ToolResult *result, void *data, GError **error);
typedef struct Scan Scan;

/* What `metric: NAME` makes of the results of one run. */
typedef enum {
    LIVE_NEVER,
    LIVE_ONE,
    LIVE_COMBINED, /* its tests are of equal size, and count as one */
    LIVE_CASES,
} LiveUse;

/* What the names of its tests are to `stats`. */
typedef enum {
    TESTS_IF_VARIED,
    TESTS_ARE_WORKLOADS,
    TESTS_ARE_SUBJECTS, /* workloads if several files have them, and else variants */
    TESTS_ARE_COMMANDS, /* the same, but for a command that is alone under its label */
} TestMeaning;

struct ToolReader {
    const char *name, *metric, *unit;
    LiveUse live;
    TestMeaning tests;
    /* See scan.h. `read` stands in for scan_patterns where there is more to do. */
    const char *const *patterns;
    const char *const *distribution;    /* patterns of the lines of its latencies; may be NULL */
    const char *distribution_end;       /* a text after which such lines no longer count; or NULL */
    void (*adjust)(ToolResult *result); /* corrects what the patterns gave; may be NULL */
    void (*read)(Scan *scan, const char *text);
    bool (*knows_json)(json_t *root);
    void (*read_json)(Scan *scan, json_t *root);
    const char *signature;  /* what a file must hold to be taken for its text, if that is plain */
    const char *chatter;    /* its lines between results that look like a user's labels */
    bool fails_with_a_case; /* it exits with an error if one of its cases has failed */
    bool fallback;          /* it is read only in a file that holds no other tool's results */
    bool settings_name_variants; /* as Go's do; else they are parameters */
    const char *caveat;          /* a note for whoever compares such results */
    const char *rate_option;     /* a pattern of the commands that hold it at a fixed rate */
    /* With several threads it notices its end only at a timer's tick, of this many seconds; or 0.
     * The option tells of threads where the run could not be watched. */
    double threaded_tick;
    const char *threads_option;
    const char *latency_advice; /* how to get percentiles, or other ones, out of it */
    /* The variable that limits a run to some cases, and the value that does so. */
    const char *filter_variable;
    char *(*filter)(const Strings *cases);
    /* The variable that shortens each case, unless the user has set it or its option. */
    const char *length_variable, *length;
};
