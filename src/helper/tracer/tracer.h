/* Watches an untimed run through ptrace: which code it loads, and what it reads, writes and waits
 * for. A seccomp filter stops it only at the calls that matter. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* Sends TraceEvents to `fd` from now on, and closes the one before. -1 discards them.
 * `ends` asks for TRACE_END. */
void tracer_set_output(int fd, bool ends);
/* In the launcher, before the child goes on. */
bool tracer_attach(pid_t pid);
/* In the attached child, just before exec. */
bool tracer_filter_self(bool links);
/* Records why `pid` stopped, and lets it go on. */
void tracer_resume(pid_t pid, int wait_status);
/* For what waitid has found, before it is reaped. */
void tracer_note_end(const siginfo_t *info);
/* Adds what is known only at the end of a run, and closes the output. */
void tracer_finish(void);

/* An export's trainer watches nothing, and must build with older kernels' headers than these need.
 */
#ifdef WITHOUT_TRACER
#define tracer_set_output(...) (void)0
#define tracer_attach(...) false
#define tracer_filter_self(...) false
#define tracer_resume(...) (void)0
#define tracer_note_end(...) (void)0
#define tracer_finish() (void)0
#define activity_sample() 0
#endif
