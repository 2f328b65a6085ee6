#include "helper/launcher/job.h"

#include "helper/support.h"
#include "helper/tracer/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

bool job_receive(Job *job, int socket)
{
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof job->fds)];
    } control;
    struct iovec part = {&job->request, sizeof job->request};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (recvmsg(socket, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof job->request ||
        !CMSG_FIRSTHDR(&message) || (message.msg_flags & MSG_CTRUNC))
        return false;
    memcpy(job->fds, CMSG_DATA(&control.header), control.header.cmsg_len - CMSG_LEN(0));

    size_t size = (size_t)job->request.string_bytes;
    job->strings = allocate(size, 1);
    if (recv(socket, job->strings, size, MSG_WAITALL) != (ssize_t)size)
        return false;
    int arguments_end = 2 + job->request.argc, total = arguments_end + 1 + job->request.envc;
    job->words = allocate((size_t)total + 1, sizeof *job->words);
    char *next = job->strings;
    for (int i = 0; i < total; i++) {
        if (i != arguments_end) {
            job->words[i] = next;
            next += strlen(next) + 1;
        }
    }
    for (int i = 0; i < COUNTER_COUNT; i++)
        job->result.counters[i] = -1;
    return true;
}

bool pin_self(const uint64_t mask[CPU_MASK_WORDS])
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (int cpu = 0; cpu < CPU_MASK_WORDS * 64; cpu += mask[cpu / 64] ? 1 : 64)
        if (mask[cpu / 64] >> (cpu % 64) & 1)
            CPU_SET(cpu, &cpus);
    return CPU_COUNT(&cpus) == 0 || sched_setaffinity(0, sizeof cpus, &cpus) == 0;
}

static bool become_user(const JobRequest *request)
{
    gid_t gid = (gid_t)request->gid;
    return request->uid < 0 ||
           (setgroups(1, &gid) == 0 && setgid(gid) == 0 && setuid((uid_t)request->uid) == 0);
}

/* Runs in the child, perhaps in the launcher's memory. Returns the step that failed. */
static StartStep become_job(Job *job, bool watched)
{
    setpgid(0, 0);
    for (int fd = JOB_STDIN; fd <= JOB_STDERR; fd++)
        dup2(job->fds[fd], fd);
    if (!pin_self(job->request.cpus))
        return START_PIN;
    if (!become_user(&job->request))
        return START_USER;
    if (chdir(job->words[0]) != 0)
        return START_FOLDER;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    char **arguments = job->words + 2, **variables = arguments + job->request.argc + 1;
    if (watched && !tracer_filter_self(job->request.traces_links))
        job->result.trace_refused = true;
    execve(job->words[1], arguments, variables);
    if (errno == ENOEXEC) { /* a script with no #! line, which a shell would run too */
        arguments[-1] = (char *)"sh";
        arguments[0] = job->strings + strlen(job->strings) + 1;
        int fd = open(arguments[0], O_RDONLY | O_CLOEXEC);
        char first = 0;
        if (fd >= 0 && read(fd, &first, 1) == 1 && first != 0x7f)
            execve("/bin/sh", arguments - 1, variables);
        errno = ENOEXEC;
    }
    return START_EXEC;
}

static _Noreturn void run_child(Job *job, bool watched)
{
    job->result.failed_step = become_job(job, watched);
    job->result.start_errno = errno;
    _exit(127);
}

static pid_t start_directly(Job *job)
{
    job->running_since = now_ns();
    pid_t pid = vfork(); /* NOLINT: fork would add its page-table copy to every timed run */
    if (pid == 0)
        run_child(job, false); /* NOLINT: it ends in exec or _exit */
    return pid;
}

/* Holds the child at a gate while the tracer or the counters attach. */
static pid_t start_gated(Job *job, bool with_counters)
{
    int gate[2];
    if (pipe2(gate, O_CLOEXEC) != 0)
        return -1;
    pid_t pid = fork();
    char attached = 0;
    if (pid == 0) {
        close(gate[1]);
        if (read(gate[0], &attached, 1) != 1)
            _exit(127);
        run_child(job, attached);
    }
    if (pid > 0) {
        setpgid(pid, pid);
        if (job->request.traced) {
            attached = (char)tracer_attach(pid);
            job->result.trace_refused = !attached;
        }
        if ((job->counted = with_counters))
            job->counters = counters_open(pid, hardware_events);
        job->running_since = now_ns();
        write_all(gate[1], &attached, 1);
    }
    close(gate[0]);
    close(gate[1]);
    return pid;
}

void job_start(Job *job, bool with_counters)
{
    if (job->request.traced)
        tracer_set_output(job->fds[JOB_TRACE], job->request.traces_ends);
    bool gated = job->request.traced || with_counters;
    pid_t pid = gated ? start_gated(job, with_counters) : start_directly(job);
    job->result.started_ns = job->running_since;
    if (pid < 0) {
        job->result.failed_step = START_FORK;
        job->result.start_errno = errno;
        job_end(job, 0, now_ns());
    } else {
        job->pid = pid;
    }
}

void job_stop_clock(Job *job, int64_t when)
{
    if (job->running_since)
        job->result.wall_ns += when - job->running_since;
    job->running_since = 0;
}

void job_read_queue_time(Job *job)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/schedstat", job->pid);
    char *statistics = read_file(path, NULL);
    const char *second_field = statistics ? strchr(statistics, ' ') : NULL;
    if (second_field)
        job->result.queued_ns = strtoll(second_field, NULL, 10);
    free(statistics);
}

static int64_t nanoseconds(struct timeval time)
{
    return time.tv_sec * INT64_C(1000000000) + time.tv_usec * 1000;
}

void job_add_usage(Job *job, const struct rusage *usage)
{
    job->result.user_ns += nanoseconds(usage->ru_utime);
    job->result.system_ns += nanoseconds(usage->ru_stime);
    job->result.context_switches += usage->ru_nvcsw + usage->ru_nivcsw;
    if (usage->ru_maxrss * 1024 > job->result.peak_bytes)
        job->result.peak_bytes = usage->ru_maxrss * 1024;
}

void job_end(Job *job, int wait_status, int64_t when)
{
    job_stop_clock(job, when);
    job->ended = true;
    job->result.ended_ns = when;
    job->result.wait_status = wait_status;
    if (job->counted)
        counters_finish(&job->counters, job->result.counters);
}

void job_clear(Job *job)
{
    for (int fd = JOB_STDIN; fd <= JOB_STDERR; fd++)
        close(job->fds[fd]);
    free(job->strings);
    free(job->words);
    memset(job, 0, sizeof *job);
}
