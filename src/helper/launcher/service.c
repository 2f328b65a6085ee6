#include "helper/launcher/service.h"

#include "helper/launcher/children.h"
#include "helper/launcher/own_clock.h"
#include "helper/launcher/tree.h"
#include "helper/support.h"
#include "helper/tracer/tracer.h"
#include "procfs/ports.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MILLISECOND_NS INT64_C(1000000)
#define CRASH_GRACE_NS (1000 * MILLISECOND_NS)

typedef struct {
    Launcher *launcher;
    const ServiceRules *rules;
    Job *start, *ready, *stop; /* the last two may be NULL */
    int signal;                /* that its processes get as they become the launcher's children */
    int64_t kill_at;
    OwnClock clock;
    Tree paused; /* empty while it runs */
} Service;

static bool has_ended(const Service *service)
{
    return service->start->ended && !children_exist();
}

static void send_signal(Service *service, int signal)
{
    service->signal = signal;
    children_signal_once(signal);
}

/* Sleeps until something happens, or until `deadline`. Workers and daemons are asked to stop as
 * they lose their parents: after a request to stop, and after the first process has failed. */
static void tend(Service *service, int64_t deadline)
{
    const Job *start = service->start;
    if (start->ended && start->result.wait_status && !service->signal) {
        service->signal = SIGTERM;
        service->kill_at = now_ns() + CRASH_GRACE_NS;
    }
    if (now_ns() >= service->kill_at)
        service->signal = SIGKILL;
    if (service->signal && start->ended) {
        children_signal_once(service->signal);
        deadline = earlier(deadline, now_ns() + STRAY_GRACE_NS);
    }
    if (service->clock.page && !service->clock.held_since)
        deadline = own_clock_ring(&service->clock, &(Descent){.ancestors = {getpid()}},
                                  earlier(deadline, now_ns() + CLOCK_ALARM_LOOK_NS));
    launcher_wait(service->launcher, deadline);
}

/* False if the service has ended. */
static bool tend_until(Service *service, int64_t deadline)
{
    while (!has_ended(service) && now_ns() < deadline)
        tend(service, deadline);
    return !has_ended(service);
}

/* A launcher of its own keeps the command's processes from being taken for the service's. */
static bool succeeds_beside(Service *service, Job *job, bool traced, int64_t deadline)
{
    Launcher *launcher = service->launcher;
    job->ended = false;
    job->result = (JobResult){0};
    job->request.traced = traced;
    pid_t pid = fork();
    if (pid == 0) {
        int64_t left = deadline - now_ns();
        Launcher side = launcher_become(-1);
        side.jobs = job;
        side.request =
            (Request){.jobs = 1, .timeout_ns = left > STRAY_GRACE_NS ? left : STRAY_GRACE_NS};
        tracer_set_output(-1, false);
        batch_run(&side);
        _exit(0);
    }
    for (launcher->side_launcher = pid; launcher->side_launcher > 0;)
        tend(service, NEVER);
    return job->ended && !job->result.wait_status;
}

/* Some commands, such as sudo, fail only because they are watched. */
static bool succeeds(Service *service, Job *job, int64_t deadline)
{
    bool traced = job->request.traced,
         succeeded = (traced && succeeds_beside(service, job, true, deadline)) ||
                     succeeds_beside(service, job, false, deadline);
    job->request.traced = traced;
    return succeeded;
}

static bool is_at_rest(void)
{
    Tree tree = {0};
    tree_find(&tree, &(Descent){.ancestors = {getpid()}});
    bool rests = !tree_has_state(&tree, "RDt");
    tree_clear(&tree);
    return rests;
}

/* Many servers open their port first, and load their data next. One that has nothing left to do
 * but answer wants neither a CPU nor the disk. */
static ServiceState wait_for_rest(Service *service)
{
    enum { LOOKS = 3 };
    int64_t since = now_ns() + service->rules->pause_ns;
    bool lives = tend_until(service, since);
    for (int looks = 0; lives && (looks = is_at_rest() ? looks + 1 : 0) < LOOKS;) {
        int64_t waited = now_ns() - since;
        if (!looks && waited >= service->rules->rest_ns)
            return SERVICE_READY_BUT_BUSY;
        lives = tend_until(service, now_ns() + (looks ? 0 : waited / 16) + MILLISECOND_NS / 4);
    }
    return lives ? SERVICE_READY : SERVICE_ENDED;
}

static ServiceState wait_until_ready(Service *service)
{
    const ServiceRules *rules = service->rules;
    if (!rules->port && !service->ready)
        return SERVICE_READY;
    int64_t since = now_ns(), deadline = since + rules->start_ns;
    for (int64_t now; (now = now_ns()) < deadline;) {
        int64_t pause = earlier(2 * MILLISECOND_NS + (now - since) / 8, 100 * MILLISECOND_NS);
        if (!tend_until(service, now + pause))
            return SERVICE_ENDED;
        if (service->ready && succeeds(service, service->ready, deadline))
            return SERVICE_READY;
        if (rules->port && port_is_listening(rules->port))
            return wait_for_rest(service);
    }
    return SERVICE_LATE;
}

/* The process that started a daemon tells nothing of how the daemon ended. */
static int final_status(const Service *service)
{
    int own = service->start->result.wait_status, orphans = service->launcher->orphan_status;
    return !own && WIFSIGNALED(orphans) ? orphans : own;
}

static bool has_crashed(const Service *service)
{
    int status = final_status(service), number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (service->rules->ends_by_itself)
        return status != 0;
    return number != service->rules->stop_signal && signal_is_crash(number);
}

static void pause_processes(Service *service)
{
    tree_settle(&service->paused, &(Descent){.ancestors = {getpid()}});
    own_clock_hold(&service->clock);
}

static void resume_processes(Service *service)
{
    own_clock_resume(&service->clock, 0);
    tree_continue(&service->paused);
    tree_clear(&service->paused);
}

/* Until it ends or is asked to stop. `state` is the one that it became ready in. */
static void serve(Service *service, ServiceState state)
{
    Launcher *launcher = service->launcher;
    launcher_tell(launcher, state);
    while (!has_ended(service) && !launcher->asked_to_stop) {
        if (launcher->asked != REQUEST_RUN) {
            (launcher->asked == REQUEST_PAUSE ? pause_processes : resume_processes)(service);
            launcher->asked = REQUEST_RUN;
            launcher_tell(launcher, state);
        }
        tend(service, NEVER);
    }
    resume_processes(service);
    /* A wrapper such as su may have stopped itself, on seeing its child paused. */
    tree_find(&service->paused, &(Descent){.ancestors = {getpid()}});
    tree_continue_stopped(&service->paused);
    tree_clear(&service->paused);
}

static ServiceState stop(Service *service)
{
    const ServiceRules *rules = service->rules;
    if (has_ended(service))
        return rules->ends_by_itself && !has_crashed(service) ? SERVICE_STOPPED : SERVICE_ENDED;
    if (!rules->ends_by_itself &&
        !(service->stop && succeeds(service, service->stop, now_ns() + rules->stop_ns)))
        send_signal(service, rules->stop_signal);
    return tend_until(service, now_ns() + rules->stop_ns) ? SERVICE_KILLED
           : has_crashed(service)                         ? SERVICE_ENDED
                                                          : SERVICE_STOPPED;
}

static ServiceState live(Service *service)
{
    job_start(service->start, false);
    ServiceState state = wait_until_ready(service);
    if (service_is_up(state)) {
        serve(service, state);
        state = stop(service);
    }
    if (!has_ended(service))
        send_signal(service, SIGKILL);
    tend_until(service, NEVER);
    service->start->result.wait_status = final_status(service);
    service->start->result.ended_ns = now_ns();
    return state;
}

void service_run(Launcher *launcher)
{
    const ServiceRules *rules = &launcher->request.service;
    Job *jobs = launcher->jobs;
    Service service = {.launcher = launcher,
                       .rules = rules,
                       .start = jobs,
                       .ready = rules->has_ready_command ? &jobs[1] : NULL,
                       .stop = rules->has_stop_command ? &jobs[launcher->request.jobs - 1] : NULL,
                       .kill_at = NEVER,
                       .clock = own_clock_open(rules->has_clock ? rules->clock : -1)};
    launcher->request.jobs = 1; /* so that the usage of every orphan is the service's */
    batch_begin(launcher);
    /* Whatever listens there already would be taken for this service. */
    ServiceState state =
        rules->port && port_is_listening(rules->port) ? SERVICE_PORT_TAKEN : live(&service);
    tracer_finish();
    launcher_tell(launcher, state);
}
