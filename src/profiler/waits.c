#include "profiler/waits.h"

#include <math.h>

/* From the end of a thread until one that joins it runs again, on a busy machine: this, or that
 * share of the wait. */
#define JOIN_SECONDS 0.01
#define JOIN_SHARE 0.1
/* Waits with a stack stand for those without, if they are of one thread and of a like length. */
#define SHORTEST_CLASS_SECONDS 1e-6
#define CLASS_RATIO 4.0
enum { QUEUE_CLASS = 0, CLASSES = 16 };

typedef enum { UNSEEN, RUNNING, BLOCKED, QUEUED } State;

typedef struct {
    Stack *stack;
    bool is_traced;
    int length_class;
    double seconds, still_seconds; /* the second while no thread ran or wanted to */
} SeenWait;

typedef struct {
    State state;
    double born, since; /* for one that is queued, `since` is by the queue's clock */
    double still_since;
    Stack *stack;   /* of its present or next wait */
    bool is_traced; /* that stack */
    double seconds[CLASSES], still_seconds[CLASSES], seen_seconds[CLASSES], traced_seconds[CLASSES];
    GArray *seen;
    double share; /* of its life, during which a command's run waited for it */
} Thread;
DEFINE_LIST(ThreadList, Thread)

typedef struct {
    const Thread *waiter;
    Thread *ended;
    double share; /* of the life of that one */
} Join;

struct Waits {
    Arena *arena;
    Stacks *stacks;
    bool serves;
    ThreadList *threads;
    GHashTable *living, *cpus;
    int counts[QUEUED + 1];
    double now, queue_clock, still_clock;
    GArray *joins;
    Thread *last_ended;
};

Waits *waits_new(Stacks *stacks, bool serves)
{
    Arena *arena = arena_new();
    Waits *waits = arena_make(arena, Waits);
    *waits = (Waits){.arena = arena,
                     .stacks = stacks,
                     .serves = serves,
                     .threads = arena_list(arena),
                     .joins = arena_array(arena, sizeof(Join)),
                     .living = arena_take_table(arena, g_hash_table_new(NULL, NULL)),
                     .cpus = arena_take_table(arena, g_hash_table_new(NULL, NULL))};
    return waits;
}

static Thread *thread_of(Waits *waits, int tid)
{
    Thread *thread = g_hash_table_lookup(waits->living, GINT_TO_POINTER(tid));
    if (!thread) {
        thread = arena_make(waits->arena, Thread);
        thread->seen = arena_array(waits->arena, sizeof(SeenWait));
        g_hash_table_insert(waits->living, GINT_TO_POINTER(tid), thread);
        list_add(waits->threads, thread);
    }
    return thread;
}

/* Queueing behind the program's own threads only repeats their CPU time. So the queue's clock runs
 * as far as CPUs are doing something else, and those in the queue share that. */
static void advance(Waits *waits, double time)
{
    int queued = waits->counts[QUEUED],
        others = (int)g_hash_table_size(waits->cpus) - waits->counts[RUNNING];
    if (queued > 0)
        waits->queue_clock += (time - waits->now) * CLAMP(others, 0, queued) / queued;
    else if (!waits->counts[RUNNING])
        waits->still_clock += time - waits->now;
    waits->now = time;
}

static void set_state(Waits *waits, Thread *thread, State state)
{
    waits->counts[thread->state]--;
    waits->counts[thread->state = state]++;
    thread->since = state == QUEUED ? waits->queue_clock : waits->now;
    thread->still_since = waits->still_clock;
}

void waits_fork(Waits *waits, int tid, double time, bool is_command)
{
    advance(waits, time);
    Thread *thread = thread_of(waits, tid);
    thread->born = time;
    thread->share = is_command;
    set_state(waits, thread, QUEUED);
}

void waits_exit(Waits *waits, int tid, double time)
{
    advance(waits, time);
    waits->last_ended = thread_of(waits, tid);
    set_state(waits, waits->last_ended, UNSEEN);
    g_hash_table_remove(waits->living, GINT_TO_POINTER(tid));
}

void waits_leave_cpu(Waits *waits, int tid, double time, bool preempted)
{
    advance(waits, time);
    set_state(waits, thread_of(waits, tid), preempted ? QUEUED : BLOCKED);
}

void waits_add_stack(Waits *waits, int tid, Stack *stack, bool is_traced)
{
    Thread *thread = thread_of(waits, tid);
    if (is_traced || (thread->state == BLOCKED && !thread->stack)) {
        thread->stack = stack;
        thread->is_traced = is_traced;
    }
}

/* Hands the wait that `thread` is ending over to the thread that it was for, if any. */
static bool joins(Waits *waits, const Thread *thread)
{
    Thread *ended = waits->last_ended;
    WaitKind kind = thread->stack ? thread->stack->kind : WAIT_MAY_JOIN;
    if (!ended || ended->since < thread->since ||
        !(kind == WAIT_FOR_OTHERS ||
          (kind == WAIT_MAY_JOIN &&
           waits->now - ended->since <
               fmax(JOIN_SECONDS, JOIN_SHARE * (waits->now - thread->since)))))
        return false;
    Join join = {thread, ended,
                 (ended->since - fmax(ended->born, thread->since)) / (ended->since - ended->born)};
    if (join.share > 0)
        g_array_append_val(waits->joins, join);
    return true;
}

static void add_wait(Waits *waits, Thread *thread, int length_class, double seconds)
{
    Stack *stack = thread->stack;
    double still_seconds = waits->still_clock - thread->still_since;
    thread->seconds[length_class] += seconds;
    thread->still_seconds[length_class] += still_seconds;
    if (!stack || seconds <= 0)
        return;
    if (length_class == QUEUE_CLASS)
        stack = stacks_find(waits->stacks, (Stack){FOR_RUN_QUEUE, WAIT_HOLDS_UP, stack->cut_short,
                                                   stack->frames, 0, 0});
    thread->seen_seconds[length_class] += seconds;
    thread->traced_seconds[length_class] += thread->is_traced ? seconds : 0;
    g_array_append_vals(thread->seen,
                        &(SeenWait){stack, thread->is_traced, length_class, seconds, still_seconds},
                        1);
}

void waits_resume(Waits *waits, int tid, double time, int cpu)
{
    g_hash_table_add(waits->cpus, GINT_TO_POINTER(cpu));
    advance(waits, time);
    Thread *thread = thread_of(waits, tid);
    double seconds = time - thread->since;
    if (thread->state == QUEUED)
        add_wait(waits, thread, QUEUE_CLASS, waits->queue_clock - thread->since);
    else if (thread->state == BLOCKED && !joins(waits, thread))
        add_wait(waits, thread,
                 (int)fmin(fmax(1 + log(seconds / SHORTEST_CLASS_SECONDS) / log(CLASS_RATIO), 1),
                           CLASSES - 1),
                 seconds);
    thread->stack = NULL;
    set_state(waits, thread, RUNNING);
}

void waits_forget(Waits *waits)
{
    EACH (Thread, thread, waits->threads) {
        if (thread->state != UNSEEN)
            set_state(waits, thread, UNSEEN);
        thread->stack = NULL;
    }
}

/* A server's thread gets its requests at its outermost wait for the network, unless that is known
 * to be on a connection of its own. */
static void mark_wait_for_requests(const Thread *thread)
{
    Stack *outermost = NULL;
    for (guint i = 0; i < thread->seen->len; i++) {
        Stack *stack = g_array_index(thread->seen, SeenWait, i).stack;
        if (stack->activity == FOR_NETWORK && stack->kind != WAIT_HOLDS_UP &&
            (!outermost || stack->frames->len < outermost->frames->len))
            outermost = stack;
    }
    if (outermost)
        outermost->kind = WAIT_IDLE;
}

/* In a command, a thread that sleeps or reads a pipe while another works is waiting for that one.
 */
static double seconds_that_count(const Waits *waits, const Thread *thread, const SeenWait *wait)
{
    const Stack *stack = wait->stack;
    if (stack->kind == WAIT_IDLE || stack->kind == WAIT_HOLDS_UP)
        return stack->kind == WAIT_IDLE ? 0 : wait->seconds;
    if (waits->serves)
        return stack->kind == WAIT_FOR_OTHERS ? 0 : wait->seconds;
    return thread->share * (stack->activity == FOR_SLEEP || stack->activity == FOR_PIPE
                                ? wait->still_seconds
                                : wait->seconds);
}

static void add_times(const Waits *waits, const Thread *thread)
{
    for (guint i = 0; i < thread->seen->len; i++) {
        const SeenWait *wait = &g_array_index(thread->seen, SeenWait, i);
        /* Polled stacks are often cut short, so they serve only where nothing was traced. */
        double traced = thread->traced_seconds[wait->length_class];
        if (!wait->is_traced && traced > 0)
            continue;
        double scale = thread->seconds[wait->length_class] /
                       (wait->is_traced ? traced : thread->seen_seconds[wait->length_class]),
               counted = seconds_that_count(waits, thread, wait);
        wait->stack->seconds += scale * counted;
        wait->stack->idle_seconds += scale * (wait->seconds - counted);
    }
    /* What nothing is known of is most likely idle in a server, and else counts as a sleep does. */
    for (int i = 0; i < CLASSES; i++) {
        bool queued = i == QUEUE_CLASS;
        if (thread->seen_seconds[i] == 0 && (queued || !waits->serves))
            stacks_find(waits->stacks, (Stack){.activity = queued ? FOR_RUN_QUEUE : FOR_UNKNOWN})
                ->seconds += queued ? thread->seconds[i] : thread->share * thread->still_seconds[i];
    }
}

void waits_finish(Waits *waits)
{
    /* Last first, since a waiter's own share comes from later joins. */
    for (guint i = waits->joins->len; i-- > 0;) {
        const Join *join = &g_array_index(waits->joins, Join, i);
        join->ended->share = fmin(1, join->ended->share + join->waiter->share * join->share);
    }
    for (guint i = 0; waits->serves && i < waits->threads->len; i++)
        mark_wait_for_requests(AT(waits->threads, i));
    EACH (const Thread, thread, waits->threads)
        add_times(waits, thread);
    arena_free(waits->arena);
}
