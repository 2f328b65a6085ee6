/* How many CPUs this process can keep busy, and what the machine's CPUs have been doing. */
#pragma once

/* Those that its affinity allows, or fewer where a cgroup's quota says so. */
int cpus_available(void);

/* The tightest quota, in CPUs rounded up, on the groups that `membership` names or any above them;
 * 0 for none. `membership` is as /proc/self/cgroup, and `mount` as /sys/fs/cgroup. */
int cpus_quota(const char *membership, const char *mount);

/* Seconds since the machine started, added up over all of its CPUs. */
typedef struct {
    double idle, stolen, all;
} CpuTimes;

/* All zero where the kernel does not tell. */
CpuTimes cpus_times(void);
