#include "helper/launcher/placement.h"

#include "helper/support.h"

#include <sched.h>
#include <stdlib.h>

/* A thread is busy if it ran for one in this many parts of a slice. Being stopped and continued
 * takes less. */
enum { BUSY_PARTS = 100 };

static const Place *find_place(const Placement *placement, pid_t thread)
{
    for (size_t i = 0; i < placement->count; i++)
        if (placement->places[i].thread == thread)
            return &placement->places[i];
    return NULL;
}

static int64_t time_run(const Member *member)
{
    char *statistics = read_about_thread(member->process, member->thread, "schedstat");
    int64_t nanoseconds = statistics ? strtoll(statistics, NULL, 10) : 0;
    free(statistics);
    return nanoseconds;
}

/* One that was born in the moment when its parent was held to a CPU has inherited that. */
static void release_newcomer(const Tree *tree, const Member *member)
{
    pid_t parent = member->thread == member->process ? member->parent : member->process;
    cpu_set_t cpus;
    if (tree_has(tree, parent) && sched_getaffinity(parent, sizeof cpus, &cpus) == 0)
        sched_setaffinity(member->thread, sizeof cpus, &cpus);
}

void placement_update(Placement *placement, const Tree *tree, int64_t slice_ns)
{
    Placement now = {allocate(tree->count, sizeof(Place)), tree->count, 0, false};
    for (size_t i = 0; i < tree->count; i++) {
        const Member *member = &tree->members[i];
        const Place *before = find_place(placement, member->thread);
        int64_t ran = time_run(member);
        bool busy = slice_ns && (ran - (before ? before->ran_ns : 0)) * BUSY_PARTS > slice_ns;
        now.places[i] = (Place){member->thread, member->cpu, ran, busy};
        now.busy += busy;
        if (!before && placement->was_moved)
            release_newcomer(tree, member);
    }
    placement_clear(placement);
    *placement = now;
}

/* Leaves `usual` empty if the thread was not held. */
static void hold_to_cpu(pid_t thread, int cpu, cpu_set_t *usual)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    if (sched_getaffinity(thread, sizeof *usual, usual) != 0 || !CPU_ISSET(cpu, usual) ||
        CPU_COUNT(usual) == 1 || sched_setaffinity(thread, sizeof one, &one) != 0)
        CPU_ZERO(usual);
}

void placement_continue(Placement *placement, const Tree *tree, const Placement *model)
{
    bool follows = placement->busy && placement->busy == model->busy;
    cpu_set_t *usual = allocate(placement->count, sizeof *usual);
    const Place *next = model->places;
    for (size_t i = 0; follows && i < placement->count; i++) {
        if (!placement->places[i].busy)
            continue;
        while (!next->busy)
            next++;
        hold_to_cpu(placement->places[i].thread, next++->cpu, &usual[i]);
    }
    tree_continue(tree);
    for (size_t i = 0; follows && i < placement->count; i++) {
        if (CPU_COUNT(&usual[i])) {
            sched_setaffinity(placement->places[i].thread, sizeof *usual, &usual[i]);
            placement->was_moved = true;
        }
    }
    free(usual);
}

void placement_clear(Placement *placement)
{
    free(placement->places);
    *placement = (Placement){0};
}
