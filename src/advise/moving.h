/* Plans how a function's body could go into a header, so that other files can inline it. */
#pragma once

#include "advise/suggestions.h"
#include "explain/program.h"

typedef struct {
    Arena *arena;
    const Program *program;
    const char *source, *scratch; /* folders: the text to edit, and one to write in */
    GHashTable *units;            /* a TranslationUnit for a file, as they are read */
} Mover;

/* Fails, with the reason, unless all that the body needs is visible in a header that the callers
 * include. The mover's arena owns the result. */
const Move *move_plan(const Mover *mover, const Suggestion *suggestion, GError **error);
/* The text of the header with that addition, inside its guard. */
char *move_into_header(const Move *move, const char *text);
