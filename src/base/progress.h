/* How the lower layers tell what they are doing. Only the command line prints it. */
#pragma once

#include "base/base.h"

typedef enum {
    PROGRESS_STATUS, /* the present state, replaced by the next; may come very often */
    PROGRESS_STEP,   /* something is done */
    PROGRESS_WARNING,
} ProgressKind;

typedef void (*ProgressSink)(ProgressKind kind, const char *message);

void progress_set_sink(ProgressSink sink);
/* Follows every status from now on, as in "(variant 2 of 5, about 3 min of building left)". `step`
 * is NULL to end that, and `seconds` NaN where they are not known. */
void progress_set_step(const char *step, double seconds);
void progress(ProgressKind kind, const char *format, ...) G_GNUC_PRINTF(2, 3);
