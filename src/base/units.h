/* Numbers, durations and percentages, in and out. Nothing here depends on the locale. */
#pragma once

#include "base/unit_table.h"

/* Plain decimal or scientific notation, and nothing else. */
bool parse_decimal(const char *text, double *value);
bool parse_integer(const char *text, int64_t least, int64_t most, int64_t *value, GError **error);
/* As programs print numbers: also 13092,144 and 1,234,567.8. Refuses 1,234, which is ambiguous. */
bool parse_printed_number(const char *text, double *value, GError **error);
/* What the last digit of `text` is worth, if all of it is worth `value`. */
double printed_resolution(const char *text, double value);
/* Such as 500ms, 90s, 10m, 1h30m; a bare number is seconds. */
bool parse_duration(const char *text, double *seconds, GError **error);
/* "0.5%" gives 0.005. */
bool parse_percentage(const char *text, double *fraction, GError **error);

/* Fixed-size text, so that callers have nothing to free. */
typedef struct {
    char text[48];
} Label;

/* Where `*unit` is seconds, changes it to one that suits `typical`. Returns the factor for that. */
double time_scale(double typical, const char **unit);
/* About four digits. Seconds and bytes are scaled to suit `typical`, so that a column shares one
 * unit. */
Label format_value(double value, double typical, const char *unit);
Label format_bytes(double bytes);
/* Rounded, as in "3 min". */
Label format_duration(double seconds);
/* A ratio as a signed change: 0.76 gives "-24.0%". */
Label format_change(double ratio);
