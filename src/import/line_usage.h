/* Which lines of a typed file were used, so that every number in it is accounted for. */
#pragma once

#include "import/sets.h"

typedef enum {
    USED_AS_NAME = 1, /* a heading, a label, or a ruled line */
    USED_AS_VALUES = 2,
    USED_IN_PART = 4, /* it has numbers beside its values */
} LineUse;

typedef struct LineUsage LineUsage;

/* Looks at `text` now, and does not keep it. */
LineUsage *line_usage_new(Arena *arena, const char *text);
void line_usage_mark(LineUsage *usage, int line, LineUse use);
/* Notes the lines with numbers that were not used; and, unless the file holds nothing but its
 * data, those that were. */
void line_usage_report(const LineUsage *usage, const Input *input);
