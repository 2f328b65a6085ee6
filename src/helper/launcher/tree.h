/* The processes that take their turns together: one variant's run, and its services. They are found
 * by descent, so those that leave their process group or session belong too. */
#pragma once

#include "helper/protocol.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    pid_t process, thread;
    pid_t parent;
    char state;      /* as ps shows it */
    bool unexecuted; /* forked, and still runs its parent's program */
    int cpu;         /* where it ran last */
} Member;

/* All zero is an empty one. */
typedef struct {
    Member *members; /* a thread each; those of one process are neighbours */
    size_t count;
} Tree;

/* Where to look for members: below each of `ancestors`, except for the children that `is_foreign`
 * gives to another tree. */
typedef struct {
    pid_t ancestors[MAX_SERVICES + 1];           /* up to the first 0 */
    bool (*is_foreign)(void *data, pid_t child); /* may be NULL */
    void *data;
} Descent;

typedef struct {
    int64_t last_found_ns; /* when the last running newcomer was stopped; 0 if there was none */
    bool in_disk_wait;     /* some member is */
    bool failed;           /* some member could not be seen or stopped */
} Settled;

/* These two reach the members that are known. */
void tree_stop(const Tree *tree);
void tree_continue(const Tree *tree);
/* A wrapper such as su answers the stop of its child by stopping itself, once it runs again. */
void tree_continue_stopped(const Tree *tree);
/* Follows tree_stop: finds and stops the newcomers, and returns once no member runs. */
Settled tree_settle(Tree *tree, const Descent *descent);
/* Finds the members as they are now, and leaves them running. */
void tree_find(Tree *tree, const Descent *descent);
/* Whether no member, newcomers included, wants a CPU right now. */
bool tree_is_idle(const Tree *tree, const Descent *descent);
/* The same for a tree that still has members. It takes in newcomers when the known ones are idle.
 */
bool tree_is_waiting(Tree *tree, const Descent *descent);
bool tree_has(const Tree *tree, pid_t process);
/* Whether some member's state is one of the letters `states`. */
bool tree_has_state(const Tree *tree, const char *states);
void tree_clear(Tree *tree);

/* A file of its folder in /proc, or NULL. */
char *read_about_thread(pid_t process, pid_t thread, const char *name);
