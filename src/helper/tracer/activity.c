#include "helper/tracer/activity.h"

#include "helper/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A state counts once it shows in this many samples, and in one of every NOTABLE_SHARE. */
enum { NOTABLE_SAMPLES = 2, NOTABLE_SHARE = 25, DENSE_SAMPLES = 500 };

static pid_t processes[64];
static size_t process_count;
static int samples, parallel_samples, idle_samples;

void activity_reset(void)
{
    process_count = 0;
    samples = parallel_samples = idle_samples = 0;
}

/* A letter as ps shows it, or 0 for a process that is gone. */
static char state_of(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    char *status = read_file(path, NULL);
    const char *name_end = status ? strrchr(status, ')') : NULL;
    char state = *(name_end ? name_end + 2 : "");
    free(status);
    return state;
}

void activity_add_process(pid_t pid)
{
    for (size_t i = 0; i < process_count; i++)
        if (processes[i] == pid)
            return;
    if (process_count < COUNT_OF(processes))
        processes[process_count++] = pid;
}

int64_t activity_sample(void)
{
    int runnable = 0, held_by_tracer = 0;
    for (size_t i = process_count; i-- > 0;) {
        char state = state_of(processes[i]);
        runnable += state == 'R';
        held_by_tracer += state == 't';
        if (!state)
            processes[i] = processes[--process_count];
    }
    samples++;
    parallel_samples += runnable > 1;
    idle_samples += runnable + held_by_tracer == 0;
    return samples < DENSE_SAMPLES ? 2000000 : 20000000;
}

static bool is_notable(int count)
{
    return count >= NOTABLE_SAMPLES && count * NOTABLE_SHARE >= samples;
}

bool activity_was_parallel(void)
{
    return is_notable(parallel_samples);
}

bool activity_was_idle(void)
{
    return is_notable(idle_samples);
}
