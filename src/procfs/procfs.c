#include "procfs/procfs.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The fields of a `stat` file, numbered as in proc(5). */
enum {
    FIELD_PARENT = 4,
    FIELD_FLAGS = 9,
    FIELD_USER = 14,
    FIELD_SYSTEM = 15,
    FIELD_CHILD_USER = 16,
    FIELD_CHILD_SYSTEM = 17,
    FIELD_THREADS = 20,
    FIELD_IGNORED_SIGNALS = 33,
    FIELD_CPU = 39,
};
enum { FLAG_UNEXECUTED = 0x40 }; /* the kernel's PF_FORKNOEXEC */
enum { PATH_BYTES = 64, STAT_BYTES = 1024 };

static bool read_stat(const char *path, ProcStat *stat)
{
    *stat = (ProcStat){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    char text[STAT_BYTES];
    ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    text[size > 0 ? size : 0] = '\0';

    /* The line begins "PID (NAME) STATE", and the name may itself hold spaces and brackets. */
    char *name_end = strrchr(text, ')');
    if (!name_end || strlen(name_end) < strlen(") S"))
        return false;
    char *state = name_end + strlen(") "), *next = state + 1;
    unsigned long long fields[FIELD_CPU + 1];
    for (int i = FIELD_PARENT; i <= FIELD_CPU; i++)
        fields[i] = strtoull(next, &next, 10);
    *stat = (ProcStat){
        .state = *state,
        .parent = (pid_t)fields[FIELD_PARENT],
        .threads = (int)fields[FIELD_THREADS],
        .cpu = (int)fields[FIELD_CPU],
        .unexecuted = fields[FIELD_FLAGS] & FLAG_UNEXECUTED,
        .ignores_children = fields[FIELD_IGNORED_SIGNALS] >> (SIGCHLD - 1) & 1,
        .user_ticks = (long long)fields[FIELD_USER],
        .system_ticks = (long long)fields[FIELD_SYSTEM],
        .child_user_ticks = (long long)fields[FIELD_CHILD_USER],
        .child_system_ticks = (long long)fields[FIELD_CHILD_SYSTEM],
    };
    return true;
}

bool procfs_process_stat(pid_t process, ProcStat *stat)
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    return read_stat(path, stat);
}

bool procfs_thread_stat(pid_t process, pid_t thread, ProcStat *stat)
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/task/%d/stat", process, thread);
    return read_stat(path, stat);
}

pid_t procfs_parent(pid_t process)
{
    ProcStat stat;
    procfs_process_stat(process, &stat);
    return stat.parent;
}

ProcListing procfs_list_processes(void)
{
    return (ProcListing){opendir("/proc")};
}

ProcListing procfs_list_threads(pid_t process)
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    return (ProcListing){opendir(path)};
}

pid_t procfs_next(ProcListing *listing)
{
    if (!listing->folder)
        return 0;
    for (const struct dirent *entry; (entry = readdir(listing->folder));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0)
            return id;
    }
    closedir(listing->folder);
    listing->folder = NULL;
    return 0;
}
