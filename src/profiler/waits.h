/* Decides which waits held a run up, and adds their time to the stacks that were seen in them.
 * docs/explain.md has the rules. It gets the events of one run in the order of their times. */
#pragma once

#include "profiler/stacks.h"

typedef struct Waits Waits;

/* With `serves`, the threads are a server's, and else a command's. Borrows `stacks`. */
Waits *waits_new(Stacks *stacks, bool serves);
/* Adds the times to the stacks, and frees `waits`. */
void waits_finish(Waits *waits);

/* With `is_command`, the run lasts until this thread ends. */
void waits_fork(Waits *waits, int tid, double time, bool is_command);
void waits_exit(Waits *waits, int tid, double time);
void waits_leave_cpu(Waits *waits, int tid, double time, bool preempted);
void waits_resume(Waits *waits, int tid, double time, int cpu);
/* Where the thread is about to wait, if it `is_traced`; else where it was seen waiting. Few waits
 * need have one. */
void waits_add_stack(Waits *waits, int tid, Stack *stack, bool is_traced);
/* Events were lost, so no wait that is under way has a known length. */
void waits_forget(Waits *waits);
