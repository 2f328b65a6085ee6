#include "helper/launcher/launcher.h"

#include "helper/launcher/children.h"
#include "helper/launcher/lockstep.h"
#include "helper/support.h"
#include "helper/tracer/activity.h"
#include "helper/tracer/tracer.h"

#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SOCKET = STDIN_FILENO, MAX_JOBS = 4096 };

#define NEVER INT64_MAX
/* A process that ends this soon after its job is counted as part of it. */
#define STRAY_GRACE_NS INT64_C(100000000)
#define CRASH_GRACE_NS INT64_C(1000000000)

typedef struct {
    int signals;
    bool has_counters;
    Request request; /* `jobs` is 0 between batches */
    Job *jobs;
    int stop_signal; /* once the batch has been asked to stop */
} Launcher;

static _Noreturn void shut_down(void)
{
    lockstep_abandon();
    children_kill_all();
    _exit(0);
}

static Job *find_job(Launcher *launcher, pid_t pid)
{
    for (int i = 0; i < launcher->request.jobs; i++)
        if (launcher->jobs[i].pid == pid && !launcher->jobs[i].ended)
            return &launcher->jobs[i];
    return NULL;
}

static bool all_ended(const Launcher *launcher)
{
    for (int i = 0; i < launcher->request.jobs; i++)
        if (!launcher->jobs[i].ended)
            return false;
    return true;
}

static void reap(Launcher *launcher)
{
    for (;;) {
        int64_t now = now_ns();
        siginfo_t info = {0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0 || !info.si_pid)
            return;
        tracer_note_end(&info);
        Job *job = find_job(launcher, info.si_pid);
        /* Short runs are never sliced, and are spared the cost of reading this. */
        if (job && launcher->request.jobs == 1 && now - job->running_since > 10000000)
            job_read_queue_time(job);
        int status = 0;
        struct rusage usage;
        if (wait4(info.si_pid, &status, WNOHANG | __WALL, &usage) <= 0)
            continue;
        if (WIFSTOPPED(status)) {
            tracer_resume(info.si_pid, status);
        } else if (job) {
            job_add_usage(job, &usage);
            job_end(job, status, now);
        } else if (launcher->request.jobs == 1 && !launcher->jobs[0].request.traced) {
            job_add_usage(&launcher->jobs[0], &usage);
        }
    }
}

static void forward_signal(Launcher *launcher, int signal)
{
    launcher->stop_signal = signal;
    children_signal_once(signal);
}

/* Sleeps until something happens, or until `deadline`. True when a batch is asked for. */
static bool wait_for_event(Launcher *launcher, int64_t deadline)
{
    struct pollfd sources[] = {{launcher->signals, POLLIN, 0}, {SOCKET, POLLIN, 0}};
    int64_t left = deadline == NEVER ? 0 : deadline - now_ns();
    left = left < 0 ? 0 : left;
    struct timespec timeout = {left / 1000000000, left % 1000000000};
    ppoll(sources, COUNT_OF(sources), deadline == NEVER ? NULL : &timeout, NULL);

    struct signalfd_siginfo signal;
    if (sources[0].revents && read(launcher->signals, &signal, sizeof signal) == sizeof signal) {
        if (signal.ssi_signo != SIGCHLD)
            shut_down();
        reap(launcher);
    }
    if (!sources[1].revents)
        return false;
    Request request;
    if (recv(SOCKET, &request, sizeof request, MSG_WAITALL) != sizeof request)
        shut_down();
    if (request.kind == REQUEST_SIGNAL) {
        forward_signal(launcher, request.signal);
        return false;
    }
    launcher->request = request;
    return true;
}

static void sleep_until(void *launcher, int64_t deadline)
{
    wait_for_event(launcher, deadline);
}

static void start(void *data, Job *job)
{
    const Launcher *launcher = data;
    job_start(job, launcher->request.counters && launcher->has_counters);
}

static void time_out(void *launcher, Job *job)
{
    job->result.timed_out = true;
    kill(-job->pid, SIGKILL);
    kill(job->pid, SIGKILL);
    while (!job->ended)
        wait_for_event(launcher, NEVER);
}

static void run_together(Launcher *launcher)
{
    const Request *request = &launcher->request;
    for (int i = 0; i < request->jobs; i++)
        start(launcher, &launcher->jobs[i]);
    int64_t deadline = request->timeout_ns ? now_ns() + request->timeout_ns : NEVER;
    const JobRequest *first = &launcher->jobs[0].request;
    int64_t next_sample = first->traced && !first->traces_only_files ? 0 : NEVER;
    for (int64_t now; !all_ended(launcher) && (now = now_ns()) < deadline;) {
        if (now >= next_sample)
            next_sample = now + activity_sample();
        wait_for_event(launcher, next_sample < deadline ? next_sample : deadline);
    }
    for (int i = 0; i < request->jobs; i++)
        if (!launcher->jobs[i].ended)
            time_out(launcher, &launcher->jobs[i]);
}

/* A server's workers and daemons are asked to stop as they lose their parents. */
static void wait_for_descendants(Launcher *launcher)
{
    int64_t deadline = NEVER;
    if (launcher->jobs[0].result.wait_status && !launcher->stop_signal) {
        launcher->stop_signal = SIGTERM;
        deadline = now_ns() + CRASH_GRACE_NS;
    }
    while (children_exist() && now_ns() < deadline) {
        if (launcher->stop_signal)
            children_signal_once(launcher->stop_signal);
        wait_for_event(launcher, launcher->stop_signal ? now_ns() + STRAY_GRACE_NS : NEVER);
    }
}

static void settle_strays(Launcher *launcher)
{
    const Request *request = &launcher->request;
    if (request->strays == STRAYS_KEEP || !children_exist())
        return;
    int64_t since = now_ns();
    if (request->strays == STRAYS_WAIT)
        wait_for_descendants(launcher);
    while (children_exist() && now_ns() < since + STRAY_GRACE_NS)
        wait_for_event(launcher, since + STRAY_GRACE_NS);
    bool left = children_exist() || request->lockstep;
    int64_t now = now_ns();
    for (int i = 0; i < request->jobs; i++) {
        JobResult *result = &launcher->jobs[i].result;
        result->left_strays = left;
        result->wall_ns += now - since;
        result->ended_ns = now;
    }
    children_kill_all();
}

static void run_batch(Launcher *launcher)
{
    int count = launcher->request.jobs;
    for (int i = 0; i < count; i++)
        if (i >= MAX_JOBS || !job_receive(&launcher->jobs[i], SOCKET))
            shut_down();
    /* Only the tracer needs to hear of stops. Those of lockstep would wake a launcher twice a
     * slice. */
    bool traces = launcher->jobs[0].request.traced || children_exist();
    sigaction(SIGCHLD, &(struct sigaction){.sa_flags = traces ? 0 : SA_NOCLDSTOP}, NULL);
    if (launcher->request.lockstep)
        lockstep_run(&launcher->request, launcher->jobs,
                     (JobControl){launcher, start, sleep_until, time_out});
    else
        run_together(launcher);
    settle_strays(launcher);
    tracer_finish();
    for (int i = 0; i < count; i++) {
        if (send(SOCKET, &launcher->jobs[i].result, sizeof(JobResult), MSG_NOSIGNAL) < 0)
            shut_down();
        job_clear(&launcher->jobs[i]);
    }
    launcher->request.jobs = 0;
    launcher->stop_signal = 0;
    children_forget_signals();
}

int launcher_main(void)
{
    /* Its own session spares the launcher a kill of buildoff's group, so that it can clean up. */
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t handled;
    sigemptyset(&handled);
    sigaddset(&handled, SIGCHLD);
    sigaddset(&handled, SIGTERM);
    sigaddset(&handled, SIGINT);
    sigaddset(&handled, SIGHUP);
    sigprocmask(SIG_BLOCK, &handled, NULL);

    Launcher launcher = {
        .signals = signalfd(-1, &handled, SFD_CLOEXEC),
        .has_counters = counters_available(),
        .jobs = mmap(NULL, MAX_JOBS * sizeof(Job), PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0),
    };
    if (launcher.signals < 0 || launcher.jobs == MAP_FAILED)
        die("the launcher cannot start");
    for (;;)
        if (wait_for_event(&launcher, NEVER))
            run_batch(&launcher);
}
