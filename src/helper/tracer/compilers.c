#include "helper/tracer/compilers.h"

#include "helper/support.h"
#include "procfs/procfs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pid_t *shims;
static size_t shim_count;

static pid_t *find_shim(pid_t pid)
{
    for (size_t i = 0; i < shim_count; i++)
        if (shims[i] == pid)
            return &shims[i];
    return NULL;
}

/* The tracer and the shim are one program. */
void compilers_note_program(pid_t pid, const char *path)
{
    static const char *own;
    own = own ? own : realpath("/proc/self/exe", NULL);
    if (!own || strcmp(path, own) != 0 || find_shim(pid))
        return;
    shims = reallocate(shims, shim_count + 1, sizeof *shims);
    shims[shim_count++] = pid;
}

void compilers_note_end(pid_t pid)
{
    pid_t *shim = find_shim(pid);
    if (shim)
        *shim = shims[--shim_count];
}

bool is_of_compiler(pid_t pid)
{
    while (shim_count && pid > 1 && pid != getpid() && !find_shim(pid))
        pid = procfs_parent(pid);
    return find_shim(pid);
}
