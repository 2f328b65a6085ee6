#include "profiler/recording.h"

#include "profiler/perf_file.h"
#include "profiler/wait_cause.h"
#include "profiler/waits.h"

typedef struct {
    const Recording *recording;
    Stacks *stacks;
    Unwinder *unwinder;
    Waits *waits;
    const PolledWaitList *polled;
    guint next_polled;
} Reader;

static void add_tick(const Reader *reader, const PerfEvent *event)
{
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(Place));
    Stack wanted = {.activity = event->in_kernel ? IN_KERNEL : IN_USER_CODE, .frames = frames};
    wanted.cut_short = !unwinder_walk(reader->unwinder, event->pid, &event->snapshot, frames, NULL);
    stacks_find(reader->stacks, wanted)->seconds += reader->recording->tick_seconds;
}

static void add_wait(const Reader *reader, const PolledWait *wait, bool is_traced)
{
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(Place));
    g_autoptr(GString) names = g_string_new(NULL);
    Stack wanted = {.frames = frames};
    wanted.cut_short = !unwinder_walk(reader->unwinder, wait->pid, &wait->snapshot, frames, names);
    wait_cause_find(wait->in_kernel, names->str, &wanted);
    Stack *stack = stacks_find(reader->stacks, wanted);
    if (wait_poller_saw_rest(reader->recording->poller, wait->tid, &wait->snapshot))
        stack->kind = WAIT_IDLE;
    else if (stack->activity == FOR_NETWORK && stack->kind != WAIT_IDLE &&
             wait_poller_saw_own_connection(reader->recording->poller, wait->tid, &wait->snapshot))
        stack->kind = WAIT_HOLDS_UP;
    waits_add_stack(reader->waits, wait->tid, stack, is_traced);
}

static void add_traced_wait(const Reader *reader, const PerfEvent *event)
{
    g_autoptr(GString) names = g_string_new(NULL);
    kernel_names(event->kernel_frames, event->kernel_depth, names);
    add_wait(reader,
             &(PolledWait){event->time, event->pid, event->tid, names->str, event->snapshot}, true);
}

static void follow_thread(const Reader *reader, const PerfEvent *event)
{
    if (event->kind == EVENT_TICK)
        add_tick(reader, event);
    else if (event->kind == EVENT_WAIT_STACK)
        add_traced_wait(reader, event);
    else if (event->kind == EVENT_BLOCKED || event->kind == EVENT_PREEMPTED)
        waits_leave_cpu(reader->waits, event->tid, event->time, event->kind == EVENT_PREEMPTED);
    else if (event->kind == EVENT_RESUMED)
        waits_resume(reader->waits, event->tid, event->time, event->cpu);
    else if (event->kind == EVENT_FORK)
        waits_fork(reader->waits, event->tid, event->time,
                   event->parent == reader->recording->client);
    else if (event->kind == EVENT_EXIT)
        waits_exit(reader->waits, event->tid, event->time);
}

static void follow_code(const Reader *reader, const PerfEvent *event)
{
    if (event->kind == EVENT_MAPPING)
        unwinder_add_mapping(reader->unwinder, event->pid, event->mapping);
    else if (event->kind == EVENT_EXEC)
        unwinder_begin_process(reader->unwinder, event->pid, 0);
    else if (event->kind == EVENT_FORK && event->pid == event->tid)
        unwinder_begin_process(reader->unwinder, event->pid, event->parent);
    else if (event->kind == EVENT_EXIT && event->pid == event->tid)
        unwinder_end_process(reader->unwinder, event->pid);
}

static void read_event(const PerfEvent *event, void *data)
{
    Reader *reader = data;
    const PolledWaitList *polled = reader->polled;
    while (reader->next_polled < polled->len && AT(polled, reader->next_polled)->time < event->time)
        add_wait(reader, AT(polled, reader->next_polled++), false);
    reader->stacks->events++;
    reader->stacks->lost_events += (double)event->lost;
    if (event->lost)
        waits_forget(reader->waits);
    follow_code(reader, event);
    const Recording *recording = reader->recording;
    bool is_ours = event->pid == recording->client;
    for (int i = 0; i < recording->server.count; i++)
        is_ours |= event->pid == recording->server.pids[i];
    if (!is_ours)
        follow_thread(reader, event);
}

Stacks *recording_read(const Recording *recording, GError **error)
{
    g_autoptr(Stacks) stacks = stacks_new();
    g_autoptr(Unwinder) unwinder = unwinder_new();
    Reader reader = {recording,
                     stacks,
                     unwinder,
                     waits_new(stacks, recording->server.count),
                     wait_poller_stop(recording->poller),
                     0};
    bool read = perf_file_read(recording->file, read_event, &reader, error);
    waits_finish(reader.waits);
    return read ? g_steal_pointer(&stacks) : NULL;
}
