/* The units that buildoff knows, and which way is better for each. Studies, the readers of tools,
 * `stats` and the reports all ask here, so that they agree. To add a unit, add a row in
 * unit_table.c and list it in docs/study.md. */
#pragma once

#include "base/base.h"

/* How many seconds `unit` is, or 0 if it is no unit of time. */
double unit_seconds(const char *unit);
/* How many bytes `unit` is, or 0 if it is no unit of size. */
double unit_bytes(const char *unit);

/* Whether more of `unit` is better, as of "tpm" and "req/s". */
bool unit_is_rate(const char *unit);
/* Whether less of `unit` is better, as of "ms", "MB" and "allocs/op". */
bool unit_is_cost(const char *unit);
/* Whether it is either. If not, the user has to say which way is better. */
bool unit_has_direction(const char *unit);

/* Whether `word` is taken for a unit where it follows a number or a heading, as "ms" is. "errors"
 * is not, since "3 errors" is more likely a remark than a result. */
bool unit_is_symbol(const char *word);
/* Whether a name or a sentence mentions a rate anywhere, as "read-only tps, 8 clients" does. */
bool text_mentions_rate(const char *text);
