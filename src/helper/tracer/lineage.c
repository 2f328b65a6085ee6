#include "helper/tracer/lineage.h"

#include "helper/support.h"
#include "procfs/procfs.h"

#include <string.h>

typedef struct Known {
    Lineage lineage;
    struct Known *next;
} Known;

typedef struct {
    pid_t pid;
    const Lineage *lineage;
} Process;

/* Processes share their lineages, so that thousands of compiles need only a few. */
static Known *known;
static Process *processes;
static size_t process_count;

static Process *find_process(pid_t pid)
{
    for (size_t i = 0; i < process_count; i++)
        if (processes[i].pid == pid)
            return &processes[i];
    return NULL;
}

static Process *add_process(pid_t pid, pid_t parent)
{
    const Process *above = find_process(parent);
    const Lineage *inherited = above ? above->lineage : NULL;
    processes = reallocate(processes, process_count + 1, sizeof *processes);
    processes[process_count] = (Process){pid, inherited};
    return &processes[process_count++];
}

/* A child may have run a program, or even have ended, before its parent's fork is reported. The
 * parent is asked of /proc, since it may be a thread that forked. */
void lineage_note_fork(pid_t parent, pid_t child)
{
    pid_t process = find_process(child) ? 0 : procfs_parent(child);
    if (process)
        add_process(child, find_process(parent) ? parent : process);
}

static const Lineage *extend(const Lineage *starter, const char *program)
{
    for (const Lineage *each = starter; each; each = each->starter)
        if (strcmp(each->program, program) == 0)
            return starter;
    for (const Known *each = known; each; each = each->next)
        if (each->lineage.starter == starter && strcmp(each->lineage.program, program) == 0)
            return &each->lineage;
    Known *added = allocate(1, sizeof *added);
    *added = (Known){{format_text("%s", program), starter}, known};
    known = added;
    return &added->lineage;
}

const Lineage *lineage_note_program(pid_t pid, const char *program)
{
    Process *process = find_process(pid);
    process = process ? process : add_process(pid, procfs_parent(pid));
    const Lineage *starters = process->lineage;
    process->lineage = extend(starters, program);
    return starters;
}

void lineage_note_end(pid_t pid)
{
    Process *process = find_process(pid);
    if (process)
        *process = processes[--process_count];
}
