/* Which lines of a typed file were used, so that every number in it is accounted for. */
#pragma once

#include "import/sets.h"

typedef enum {
    USED_AS_NAME = 1, /* a heading, a label, or a ruled line */
    USED_AS_VALUES = 2,
    USED_IN_PART = 4, /* it has numbers beside its values */
} LineUse;

typedef struct Ledger Ledger;

/* Looks at `text` now, and does not keep it. */
Ledger *ledger_new(Arena *arena, const char *text);
void ledger_mark(Ledger *ledger, int line, LineUse use);
/* Notes the lines with numbers that were not used; and, unless the file holds nothing but its
 * data, those that were. */
void ledger_report(const Ledger *ledger, const Input *input);
