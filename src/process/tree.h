/* A process and its living descendants, from /proc. */
#pragma once

#include "base/base.h"
#include "helper/protocol.h"

/* The roots of several trees. */
typedef struct {
    int pids[MAX_SERVICES];
    int count;
} Ancestors;

typedef struct {
    int pid, parent;
    bool ended;                          /* and not yet waited for */
    bool is_fork;                        /* it still runs its parent's program */
    bool is_blocked;                     /* as a parent is during vfork */
    double reaped_seconds;               /* of CPU time, in children that it has waited for */
    double user_seconds, system_seconds; /* its own and those children's, in clock ticks' steps */
    bool forgets_children; /* with SIGCHLD ignored, the kernel adds their time to no one's */
} Process;
DEFINE_LIST(ProcessList, const Process)

/* A list that owns its Processes. The root comes first. */
ProcessList *process_tree(int root);
/* The trees of all `roots`, one after the other. */
ProcessList *process_trees(const Ancestors *roots);
/* False on a kernel that lists no children, where every tree is its root alone. */
bool process_trees_are_listed(void);

typedef struct {
    int pid, tid;
} ThreadId;

/* Appends a ThreadId for each thread of the descendants of `root`, which may be 0 for none. */
void process_tree_add_threads(GArray *threads, int root);
/* The path of one of its files in /proc. */
char *thread_file(ThreadId thread, const char *name);
