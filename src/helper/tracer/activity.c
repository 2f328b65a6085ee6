#include "helper/tracer/activity.h"

#include "helper/support.h"
#include "procfs/procfs.h"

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
        ProcStat stat;
        bool exists = procfs_process_stat(processes[i], &stat);
        runnable += stat.state == 'R';
        held_by_tracer += stat.state == 't';
        if (!exists)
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
