#include "helper/launcher/batch.h"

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

_Noreturn void launcher_shut_down(void)
{
    lockstep_abandon();
    children_kill_all();
    _exit(0);
}

void launcher_tell(const Launcher *launcher, ServiceState state)
{
    if (send(launcher->socket, &(int32_t){state}, sizeof(int32_t), MSG_NOSIGNAL) < 0)
        launcher_shut_down();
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
            launcher->orphan_status = 0;
        } else if (info.si_pid == launcher->side_launcher) {
            launcher->side_launcher = 0;
        } else {
            launcher->orphan_status = status;
            /* A tracer also hears of processes that their own parents account for. */
            if (launcher->request.jobs == 1 && !launcher->jobs[0].request.traced)
                job_add_usage(&launcher->jobs[0], &usage);
        }
    }
}

bool launcher_wait(Launcher *launcher, int64_t deadline)
{
    struct pollfd sources[] = {{launcher->signals, POLLIN, 0}, {launcher->socket, POLLIN, 0}};
    int64_t left = deadline == NEVER ? 0 : deadline - now_ns();
    left = left < 0 ? 0 : left;
    struct timespec timeout = {left / 1000000000, left % 1000000000};
    ppoll(sources, COUNT_OF(sources), deadline == NEVER ? NULL : &timeout, NULL);

    struct signalfd_siginfo signal;
    if (sources[0].revents && read(launcher->signals, &signal, sizeof signal) == sizeof signal) {
        if (signal.ssi_signo != SIGCHLD)
            launcher_shut_down();
        reap(launcher);
    }
    if (!sources[1].revents)
        return false;
    Request request;
    if (recv(launcher->socket, &request, sizeof request, MSG_WAITALL) != sizeof request)
        launcher_shut_down();
    if (request.kind == REQUEST_STOP) {
        launcher->asked_to_stop = true;
        return false;
    }
    if (request.kind == REQUEST_PAUSE || request.kind == REQUEST_RESUME) {
        launcher->asked = (RequestKind)request.kind;
        return false;
    }
    launcher->request = request;
    return true;
}

static void sleep_until(void *launcher, int64_t deadline)
{
    launcher_wait(launcher, deadline);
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
        launcher_wait(launcher, NEVER);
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
        launcher_wait(launcher, next_sample < deadline ? next_sample : deadline);
    }
    for (int i = 0; i < request->jobs; i++)
        if (!launcher->jobs[i].ended)
            time_out(launcher, &launcher->jobs[i]);
}

static void settle_strays(Launcher *launcher)
{
    const Request *request = &launcher->request;
    if (request->strays == STRAYS_KEEP || !children_exist())
        return;
    int64_t since = now_ns();
    /* What a job that failed has left may never end. */
    while (request->strays == STRAYS_WAIT && !launcher->jobs[0].result.wait_status &&
           children_exist())
        launcher_wait(launcher, NEVER);
    while (children_exist() && now_ns() < since + STRAY_GRACE_NS)
        launcher_wait(launcher, since + STRAY_GRACE_NS);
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

void batch_begin(const Launcher *launcher)
{
    /* Only the tracer needs to hear of stops. Those of lockstep would wake a launcher twice a
     * slice. */
    bool traces = launcher->jobs[0].request.traced || children_exist();
    sigaction(SIGCHLD, &(struct sigaction){.sa_flags = traces ? 0 : SA_NOCLDSTOP}, NULL);
}

void batch_run(Launcher *launcher)
{
    batch_begin(launcher);
    if (launcher->request.lockstep)
        lockstep_run(&launcher->request, launcher->jobs,
                     (JobControl){launcher, start, sleep_until, time_out});
    else
        run_together(launcher);
    settle_strays(launcher);
    tracer_finish();
}

Launcher launcher_become(int socket)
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
        .socket = socket,
        .signals = signalfd(-1, &handled, SFD_CLOEXEC),
        .has_counters = counters_available(),
        .jobs = mmap(NULL, MAX_JOBS * sizeof(Job), PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0),
    };
    if (launcher.signals < 0 || launcher.jobs == MAP_FAILED)
        die("the launcher cannot start");
    return launcher;
}
