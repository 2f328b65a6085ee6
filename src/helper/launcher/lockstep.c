#include "helper/launcher/lockstep.h"

#include "helper/launcher/own_clock.h"
#include "helper/launcher/placement.h"
#include "helper/support.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#define IDLE_LOOK_NS INT64_C(1000000)
#define WAIT_LOOK_NS INT64_C(2000000)
#define SERVICE_END_LOOK_NS INT64_C(200000)
/* So that the slices do not fall in step with the kernel's tick, or with the program. */
#define JITTER 0.25

typedef struct {
    Job *jobs;
    int count;
    const JobRequest *request; /* of the first, which speaks for all */
    Tree tree;
    Placement placement;
    OwnClock clock, service_clocks[MAX_SERVICES];
    int64_t running_since;             /* 0 while it is stopped */
    int64_t held_since, stopped_since; /* it may have found newcomers between the two */
    int64_t hidden_ns;
    int64_t used_ns, idle_ns, waited_ns;
    int64_t looked_at;      /* for a wait; as `used_ns` goes */
    int64_t jobs_ended_at;  /* as `used_ns` goes; 0 until then */
    int32_t stage;          /* of a suite, as last seen */
    int64_t stage_began_at; /* as `used_ns` goes */
    size_t most_threads;
    bool started, done, unstoppable;
} Group;

static Group *groups;
static int group_count;
static const Group *latest; /* to have been stopped */

/* The launcher adopts every orphan. One that no other group knows was born in this one's slice. */
static bool is_foreign(void *data, pid_t child)
{
    const Group *group = data;
    for (const Group *other = groups; other < groups + group_count; other++)
        if (other != group && tree_has(&other->tree, child))
            return true;
    return false;
}

static Descent descent_of(Group *group)
{
    Descent descent = {.is_foreign = is_foreign, .data = group};
    int count = 0;
    for (; count < MAX_SERVICES && group->request->services.ancestors[count]; count++)
        descent.ancestors[count] = group->request->services.ancestors[count];
    descent.ancestors[count] = getpid();
    return descent;
}

static int64_t time_used(const Group *group)
{
    return group->used_ns + (group->running_since ? now_ns() - group->running_since : 0);
}

static void stop_group(Group *group, int64_t slice)
{
    tree_stop(&group->tree);
    own_clock_hold(&group->clock);
    for (int i = 0; i < MAX_SERVICES; i++)
        own_clock_hold(&group->service_clocks[i]);
    int64_t stopped = group->held_since = now_ns();
    Descent descent = descent_of(group);
    Settled settled = tree_settle(&group->tree, &descent);
    group->stopped_since = settled.last_found_ns > stopped ? settled.last_found_ns : stopped;
    group->used_ns += group->running_since ? group->stopped_since - group->running_since : 0;
    if (group->request->shares_placement)
        placement_update(&group->placement, &group->tree, slice);
    latest = group;
    group->running_since = 0;
    group->idle_ns += settled.in_disk_wait ? slice : 0;
    group->unstoppable |= settled.failed;
    if (group->tree.count > group->most_threads)
        group->most_threads = group->tree.count;
    for (int i = 0; i < group->count; i++)
        job_stop_clock(&group->jobs[i], group->stopped_since);
}

static void continue_group(Group *group, JobControl control)
{
    int64_t now = group->running_since = now_ns();
    group->hidden_ns += group->started ? now - group->stopped_since : 0;
    own_clock_resume(&group->clock, group->stopped_since - group->held_since);
    for (int i = 0; i < MAX_SERVICES; i++)
        own_clock_resume(&group->service_clocks[i], group->stopped_since - group->held_since);
    if (group->started && latest != group)
        placement_continue(&group->placement, &group->tree, &latest->placement);
    else
        tree_continue(&group->tree);
    for (Job *job = group->jobs; job < group->jobs + group->count; job++) {
        if (!group->started) {
            control.start(control.data, job);
            job->result.started_ns -= now;
        } else if (!job->ended) {
            job->running_since = now;
        }
    }
    group->started = true;
}

/* Of those that end by themselves. */
static bool services_have_ended(const Group *group)
{
    const GroupServices *services = &group->request->services;
    Descent descent = {0};
    for (int i = 0, count = 0; i < MAX_SERVICES; i++)
        if (services->end_by_themselves >> i & 1)
            descent.ancestors[count++] = services->ancestors[i];
    Tree left = {0};
    tree_find(&left, &descent);
    bool ended = !left.count;
    tree_clear(&left);
    return ended;
}

static bool is_done(Group *group)
{
    for (int i = 0; i < group->count; i++)
        if (!group->jobs[i].ended)
            return false;
    if (!group->jobs_ended_at)
        group->jobs_ended_at = time_used(group);
    return group->done = group->done || !group->request->services.end_ns ||
                         group->jobs[0].result.wait_status || services_have_ended(group) ||
                         time_used(group) - group->jobs_ended_at > group->request->services.end_ns;
}

/* A run that is charged its CPU time must be charged its waits too. So the group is looked at every
 * few milliseconds, from a random start. If it wants no CPU then, the time since the last look
 * counts as a wait. That is right on average, even for waits that are shorter than the gap. Time in
 * the queue for a CPU is the machine's, and never counts. Returns when the next look is due. */
static int64_t look_for_wait(Group *group, const Descent *descent)
{
    int64_t used = time_used(group);
    if (used >= group->looked_at + WAIT_LOOK_NS) {
        if (tree_is_waiting(&group->tree, descent))
            group->waited_ns += used - group->looked_at;
        group->looked_at = used;
    }
    return group->running_since + group->looked_at + WAIT_LOOK_NS - group->used_ns;
}

static void run_until(Group *group, int64_t deadline, JobControl control)
{
    Descent descent = descent_of(group);
    for (int64_t now; !is_done(group) && (now = now_ns()) < deadline;) {
        int64_t wake = own_clock_ring(&group->clock, &descent, deadline);
        if (group->request->watches_waits)
            wake = earlier(wake, look_for_wait(group, &descent));
        if (group->jobs_ended_at && now + SERVICE_END_LOOK_NS < wake)
            wake = now + SERVICE_END_LOOK_NS;
        control.wait(control.data, wake);
    }
}

static bool is_overdue(const Group *group, const Request *request)
{
    return request->timeout_ns && time_used(group) > request->timeout_ns;
}

/* A wait would go on while the group is stopped, and be free. So the slice lasts until it ends. */
static void run_while_idle(Group *group, int64_t slice, const Request *request, JobControl control)
{
    Descent descent = descent_of(group);
    int64_t since = now_ns();
    bool idled = false;
    while (!group->done && !is_overdue(group, request) && tree_is_idle(&group->tree, &descent)) {
        tree_continue_stopped(&group->tree);
        run_until(group, now_ns() + IDLE_LOOK_NS, control);
        /* What has just ended wants no CPU either. */
        idled |= !group->done;
    }
    group->idle_ns += idled ? slice + now_ns() - since : 0;
}

static void run_slice(Group *group, int64_t slice, const Request *request, JobControl control)
{
    continue_group(group, control);
    run_until(group, group->running_since + slice, control);
    run_while_idle(group, slice, request, control);
    for (int i = 0; is_overdue(group, request) && i < group->count; i++)
        if (!group->jobs[i].ended)
            control.time_out(control.data, &group->jobs[i]);
    group->done |= is_overdue(group, request);
    stop_group(group, group->done ? 0 : slice);
    for (int64_t until = now_ns() + slice * request->pause_slices; now_ns() < until;)
        control.wait(control.data, until);
}

/* How far through its stage the group will be in the middle of its next slice. */
static double progress_of(const Group *group)
{
    return ((double)(group->used_ns - group->stage_began_at) +
            (double)group->request->slice_ns / 2) /
           (double)group->request->expected_ns;
}

static void follow_stage(Group *group)
{
    int32_t stage = group->clock.page ? group->clock.page->stage : 0;
    if (stage != group->stage)
        group->stage_began_at = group->used_ns;
    group->stage = stage;
}

static Group *furthest_behind(void)
{
    Group *chosen = NULL;
    for (Group *group = groups; group < groups + group_count; group++) {
        follow_stage(group);
        if (!group->done &&
            (!chosen || group->stage < chosen->stage ||
             (group->stage == chosen->stage && progress_of(group) < progress_of(chosen))))
            chosen = group;
    }
    return chosen;
}

static void make_groups(const Request *request, Job *jobs)
{
    groups = allocate((size_t)request->jobs, sizeof *groups);
    for (int i = 0; i < request->jobs; i++) {
        if (!i || jobs[i].request.group != jobs[i - 1].request.group)
            groups[group_count++] = (Group){.jobs = &jobs[i],
                                            .request = &jobs[i].request,
                                            .looked_at = -lrand48() % WAIT_LOOK_NS,
                                            .clock = own_clock_open(jobs[i].request.clock)};
        groups[group_count - 1].count++;
    }
    for (Group *group = groups; group < groups + group_count; group++)
        for (int i = 0; i < MAX_SERVICES && group->request->services.ancestors[i]; i++)
            group->service_clocks[i] = own_clock_open(group->request->services.clocks[i]);
}

static void finish_group(Group *group)
{
    for (int i = 0; i < group->count; i++) {
        JobResult *result = &group->jobs[i].result;
        result->ended_ns =
            group->request->services.end_ns ? group->used_ns : result->started_ns + result->wall_ns;
        result->idle_ns = group->idle_ns;
        result->waited_ns = group->waited_ns;
        result->hidden_ns = group->hidden_ns;
        result->threads = (int32_t)group->most_threads;
        result->unstoppable = group->unstoppable;
    }
    placement_clear(&group->placement);
    tree_clear(&group->tree);
}

void lockstep_abandon(void)
{
    for (Group *group = groups; group < groups + group_count; group++) {
        own_clock_close(&group->clock);
        for (int i = 0; i < MAX_SERVICES; i++)
            own_clock_close(&group->service_clocks[i]);
        tree_continue(&group->tree);
    }
}

void lockstep_run(const Request *request, Job *jobs, JobControl control)
{
    /* On the jobs' own CPUs, none of those falls idle between two slices. */
    cpu_set_t usual;
    sched_getaffinity(0, sizeof usual, &usual);
    pin_self(jobs[0].request.cpus);
    make_groups(request, jobs);
    for (int i = 0; i < group_count; i++)
        if (groups[i].request->services.ancestors[0])
            stop_group(&groups[i], 0);
    /* First slices grow with the position, so that at any moment all groups have had about the
     * same share on average, and a drift in speed favours none. */
    for (int i = 0; i < group_count; i++) {
        int64_t slice = groups[i].request->slice_ns;
        bool fits = groups[i].request->expected_ns < slice;
        run_slice(&groups[i], fits ? slice : slice * (i + 1) / group_count, request, control);
    }
    for (Group *group; (group = furthest_behind());) {
        double stretch = 1 + JITTER * (2 * drand48() - 1);
        run_slice(group, (int64_t)((double)group->request->slice_ns * stretch), request, control);
    }
    lockstep_abandon();
    while (group_count)
        finish_group(&groups[--group_count]);
    free(groups);
    sched_setaffinity(0, sizeof usual, &usual);
}
