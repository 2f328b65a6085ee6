/* Reads what /proc says about processes and threads. Both buildoff and its helper are built with
 * this file, so it uses only libc. */
#pragma once

#include <dirent.h>
#include <stdbool.h>
#include <sys/types.h>

/* The fields of a `stat` file that buildoff uses. */
typedef struct {
    char state; /* the letter that ps shows */
    pid_t parent;
    int threads;           /* how many the process has */
    int cpu;               /* where it ran last */
    bool unexecuted;       /* it was forked, and still runs its parent's program */
    bool ignores_children; /* it ignores SIGCHLD, so their CPU time is added to no one's */
    /* CPU time in clock ticks: its own, and that of the children which it has waited for. */
    long long user_ticks, system_ticks, child_user_ticks, child_system_ticks;
} ProcStat;

/* These two return false, and leave `stat` all zero, if the process or thread is gone. They
 * allocate nothing, since the launcher reads every thread at every slice. */
bool procfs_process_stat(pid_t process, ProcStat *stat);
bool procfs_thread_stat(pid_t process, pid_t thread, ProcStat *stat);
/* 0 if the process is gone. */
pid_t procfs_parent(pid_t process);

/* A listing of ids, which must be read to its end:
 *
 *     ProcListing threads = procfs_list_threads(process);
 *     for (pid_t thread; (thread = procfs_next(&threads));)
 *         ...
 */
typedef struct {
    DIR *folder; /* NULL if it could not be opened, which makes the listing empty */
} ProcListing;

ProcListing procfs_list_processes(void);
ProcListing procfs_list_threads(pid_t process);
/* After the last id, closes the listing and returns 0. */
pid_t procfs_next(ProcListing *listing);
