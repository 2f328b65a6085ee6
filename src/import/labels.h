/* The labels that people put over a tool's output, such as "patched:" or "== on battery ==". */
#pragma once

#include "base/arena.h"

/* The two nearest above a result. Either may be NULL. */
typedef struct {
    const char *outer, *inner;
    bool outer_is_command, inner_is_command;
    bool follows_result; /* to be set by the caller */
} Labels;

/* Takes in those between `from` and `to`, where a tool printed no result. One label replaces the
 * inner one, and two replace both; but a command lies under the label before it, and a label ends
 * those commands. `chatter` may be NULL, or matches the tool's own lines. With `marked_only`, a few
 * words alone on a line are a label only if they are a usual variant's name. */
void labels_update(Labels *labels, Arena *arena, const char *from, const char *to,
                   const GRegex *chatter, bool marked_only);
