/* Signals, turned into something that the code can wait for and unwind from. */
#pragma once

#include "base/base.h"

/* From now on SIGINT, SIGTERM, SIGHUP and SIGQUIT only mark the process as interrupted. */
void interrupt_install(void);
/* Readable once such a signal has come; negative before interrupt_install. */
int interrupt_fd(void);
/* False, with ERROR_INTERRUPTED, once one has come or a disk was seen to be full. */
bool interrupt_check(GError **error);
/* Its number, or 0. */
int interrupt_signal(void);
/* For time limits. It starts again when buildoff is continued, since no one knows when it stopped.
 */
typedef struct {
    double started;
    int resumes;
} Stopwatch;
Stopwatch stopwatch_start(void);
double stopwatch_seconds(Stopwatch *watch);

/* Grows each time that buildoff is continued after a stop, which spoils any timing under way. */
int interrupt_resume_count(void);
