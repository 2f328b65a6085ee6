/* Where the threads of one run spent their time. */
#pragma once

#include "base/arena.h"
#include "profiler/profile.h"

typedef enum {
    IN_USER_CODE,
    IN_KERNEL,
    /* The causes of waiting. */
    FOR_LOCK,
    FOR_DISK,
    FOR_NETWORK,
    FOR_PIPE,
    FOR_SLEEP,
    FOR_RUN_QUEUE,
    FOR_UNKNOWN,
    ACTIVITIES,
} Activity;
extern const char *const activity_names[];

static inline bool activity_is_waiting(Activity activity)
{
    return activity >= FOR_LOCK;
}

/* What a wait says about the run. */
typedef enum {
    WAIT_MAY_JOIN,   /* it may be for another thread, if it ends right after that one */
    WAIT_MAY_IDLE,   /* it holds up work, unless the thread has none */
    WAIT_HOLDS_UP,   /* no thread waits here for want of work */
    WAIT_FOR_OTHERS, /* for a child, a signal or a connection */
    WAIT_IDLE,
} WaitKind;

typedef struct {
    Activity activity;
    WaitKind kind;
    bool cut_short;
    GArray *frames; /* of Place, innermost first, without the kernel's; none if they are unknown */
    double seconds;
    double idle_seconds; /* of waiting that was not seen to hold the run up */
} Stack;
DEFINE_LIST(StackList, Stack)

typedef struct {
    Arena *arena;
    StackList *all;
    GHashTable *set;
    double events, lost_events;
} Stacks;

Stacks *stacks_new(void);
void stacks_free(Stacks *stacks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stacks, stacks_free)

/* The one with the activity and the frames of `wanted`, or else a copy of it. Its `frames` may be
 * NULL, and their objects are interned strings. */
Stack *stacks_find(Stacks *stacks, Stack wanted);

/* Only those that took any time, and without their `kind`. */
bool stacks_save(const Stacks *stacks, const char *path, GError **error);
Stacks *stacks_load(const char *path, GError **error);

#define FRAME(stack, index) g_array_index((stack)->frames, Place, index)
