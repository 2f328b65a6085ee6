/* What the readers of single tools share. For this folder only. */
#pragma once

#include "reader/tool.h"

/* One pass over a text. */
struct Scan {
    const ToolReader *tool;
    ResultSink sink;
    void *data;
    Arena *arena;
    const char *from, *to; /* the JSON document that is being read */
    GError *error;         /* once it is set, nothing more is given to the sink */
    const char *place;
};

/* With no values, for the text from `from` to `to`. */
ToolResult scan_result(const Scan *scan, const char *from, const char *to);
void scan_emit(Scan *scan, const ToolResult *result);
void scan_fail(Scan *scan, const char *place, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Cuts the next line, without the blanks at its end, into `line`. Returns where it starts in the
 * text, or NULL after the last. */
const char *scan_line(const Scan *scan, const char **rest, GString *line);
/* `name` itself, or "name (2)" and so on if `seen`, a table_new, has had it before. */
const char *scan_distinct(const Scan *scan, GHashTable *seen, const char *name);
/* As tool_numbered_name; the scan owns the result. */
const char *scan_numbered(const Scan *scan, const char *name, int number);

/* Gathers results by the tool's `patterns`. Each is tried at the start of every line, after its
 * indentation, and may span lines. The names of its groups say what they hold:
 *
 *   value           the tool's own metric
 *   a metric's name such as `latency` or `p99_9`; in the group's own unit, else in that of the
 *                   group `unit`, else in ms for latencies and in s for other times
 *   sd, runs, test, failure, fixed_rate   as in ToolResult
 *   next            the line comes before its run's value
 *   start           the same, and the test and the settings of earlier runs no longer hold
 *   any other       a setting
 *
 * A result ends before a line that gives a test, a setting, or a number that it already has.
 * `take` may be NULL, or else gets each result in place of the sink. */
typedef void (*Taker)(Scan *scan, ToolResult *result, void *data);
void scan_patterns(Scan *scan, const char *text, Taker take, void *data);

/* A tool's `distribution` patterns are tried in the same way, within the text of one result. Times
 * are in ms unless they have their own unit. Their groups are:
 *
 *   time            with `percent`, `rank` or both: that share or number of requests took no longer
 *   least, most     the time of the quickest request, and of the slowest
 *   total           a number of requests, to be summed, for a tool that gives no `operations` */

/* One expression that matches a line by any of `patterns`. */
GRegex *scan_compile(const char *const *patterns);
/* Also reads 1:02:03, 1m2.5s and 17.1k. `*unit` stays as it is if the text has none. */
double scan_number(const char *text, const char **unit);

#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* None of these programs groups digits, so a comma marks decimals. */
#define NUMBER "\\d[\\d.,]*+"
#define DURATION NUMBER " ?((n|u|\u00b5|m)?s(ecs?)?|m)\\b"
#define WITHIN_LINES(count) "(.*\\n){0," #count "}?\\h*"
