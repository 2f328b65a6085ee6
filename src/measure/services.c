#include "measure/services.h"

#include "base/units.h"
#include "measure/reset.h"
#include "measure/service.h"
#include "process/interrupt.h"
#include "process/tree_clock.h"
#include "process/tree_memory.h"
#include "procfs/ports.h"

#include <math.h>

/* An open port does not show that a service can answer. So it also gets some time to come to rest.
 * Each time that its first client fails, it moves on to the next pause, and may take as long to
 * come to rest as to start. */
static const double pauses[] = {0, 0.25, LONGEST_PAUSE_SECONDS};
#define FIRST_REST_SECONDS 3.0

/* A service's use of the CPU is watched for this long at a time, when it has no client. */
#define IDLE_LOOK_SECONDS 0.1
/* As shares of one CPU: what it may use beyond its idling and still be at rest; and what is work.
 */
#define RESTING_SHARE 0.02
#define WORKING_SHARE 0.25

typedef struct {
    Account account;
    int doubts;            /* an index of `pauses` */
    bool changes_port;     /* it cannot bind a port that it has just used */
    bool is_prepared;      /* the workload has a `prepare` step */
    bool port_is_doubtful; /* it is about to try that */
    /* The rest is of its present start. */
    Service *running;
    Served served;
    double idle_share;      /* of a CPU, that it used before its first client */
    double put_off_seconds; /* of CPU time, since its first run and in none */
    bool is_unfinished;
    double peak_bytes;
    Phase phase;
    TreeClock clock;
} Member;

struct Services {
    Setup *setup;
    Member members[MAX_SERVICES];
    int count, up;
    bool takes_turns, keep_own_time;
    double reset_seconds;
    const Watch *watch; /* of the run that is under way, or NULL */
};

Services *services_new(Setup *setup)
{
    Services *services = g_new0(Services, 1);
    services->setup = setup;
    EACH (const ProcessSpec, spec, setup->workload->services)
        services->members[services->count++] = (Member){
            .account.service = spec, .is_prepared = processes_find(setup->processes, ROLE_PREPARE)};
    return services;
}

/* Books the CPU time of the phase that ends, and returns it. */
static double enter_phase(Member *member, Phase next)
{
    double seconds = tree_clock_lap(&member->clock);
    /* A `prepare` may well give it work, which the study does not want timed. */
    if (member->served.runs && member->phase != PHASE_IN_RUN &&
        (member->phase == PHASE_STOPPING || !member->is_prepared))
        member->put_off_seconds += seconds;
    member->phase = next;
    return seconds;
}

/* One that polls is busy whether it has work or not. */
static bool can_owe_work(const Member *member)
{
    return member->account.service->measured && member->idle_share < WORKING_SHARE;
}

/* Kills the last that is up, if it still runs. */
static void drop_last(Services *services)
{
    Member *member = &services->members[--services->up];
    tree_clock_clear(&member->clock);
    g_clear_pointer(&member->running, service_free);
}

void services_free(Services *services)
{
    while (services->up)
        drop_last(services);
    setup_free(services->setup);
    g_free(services);
}

Setup *services_setup(const Services *services)
{
    return services->setup;
}

void services_set_turns(Services *services, bool takes_turns)
{
    services->takes_turns = takes_turns;
}

void services_pause(Services *services)
{
    for (int i = services->up; services->takes_turns && i-- > 0;)
        service_pause(services->members[i].running, true);
}

static void resume(Services *services)
{
    for (int i = 0; i < services->up; i++)
        service_pause(services->members[i].running, false);
}

bool services_keep_own_time(const Services *services)
{
    return services->keep_own_time;
}

static bool is_in_use(const Services *services, const DataFolder *folder)
{
    for (int i = 0; i < services->up; i++)
        if (!folder->owner || folder->owner == services->members[i].account.service)
            return true;
    return false;
}

static bool put_data_back(Services *services, GError **error)
{
    if (services->setup->workload->reset == RESET_NEVER)
        return true;
    double since = seconds_now();
    bool ok = true;
    EACH (const DataFolder, folder, services->setup->folders)
        ok = ok && (!folder->snapshot || is_in_use(services, folder) ||
                    snapshot_put_back(folder->snapshot, error));
    services->reset_seconds += seconds_now() - since;
    if (!ok)
        g_prefix_error(error, "its data could not be put back, which 'reset: never' would spare: ");
    return ok;
}

/* Leaves the first `kept` up. Only the first failure is reported. `tally` may be NULL. */
static bool stop_down_to(Services *services, int kept, Tally *tally, GError **error)
{
    bool ok = true;
    if (services->up > kept)
        resume(services);
    while (services->up > kept) {
        Member *member = &services->members[services->up - 1];
        const ProcessSpec *spec = member->account.service;
        enter_phase(member, PHASE_STOPPING);
        double since = seconds_now();
        /* With no valid run behind it, one that ends by itself never will. */
        if (tally || spec->stop != STOP_BY_ITSELF)
            ok &= service_stop(member->running, ok ? error : NULL);
        bool was_busy =
                 enter_phase(member, PHASE_STARTING) > WORKING_SHARE * (seconds_now() - since),
             was_killed = service_state(member->running) == SERVICE_KILLED;
        member->account.was_killed |= was_killed;
        if (tally && spec->measured && spec->stop != STOP_BY_ITSELF)
            tally_add_put_off(tally, member->put_off_seconds,
                              member->is_unfinished ||
                                  (was_killed && was_busy && can_owe_work(member)));
        if (tally && spec->stop == STOP_BY_ITSELF)
            tally_add_ended_service(tally, spec, service_result(member->running));
        drop_last(services);
    }
    if (services->watch && !services->up)
        reset_consider(services->setup, g_steal_pointer(&services->watch));
    return put_data_back(services, ok ? error : NULL) && ok;
}

bool services_stop(Services *services, GError **error)
{
    return stop_down_to(services, 0, NULL, error);
}

static bool are_alive(const Services *services, Phase phase, GError **error)
{
    for (int i = 0; i < services->up; i++)
        if (!service_check(services->members[i].running, phase, error))
            return false;
    return true;
}

/* A port stays as long as it can if the setup may have written it into a file, or a running service
 * knows it. */
static void settle_ports(Services *services)
{
    Setup *setup = services->setup;
    bool are_known = services->up || processes_find(setup->processes, ROLE_SETUP);
    for (int i = services->up; i < services->count; i++) {
        Member *member = &services->members[i];
        const char *variable = member->account.service->port_variable;
        bool is_free = port_is_free(setup_port(setup, variable)),
             changes = member->changes_port || (!is_free && !are_known);
        if (changes)
            setup_choose_port(setup, variable);
        member->port_is_doubtful = !changes && !is_free;
    }
}

bool services_get_ready(Services *services, GError **error)
{
    resume(services);
    /* Data is put back here only if that failed when its service stopped. */
    if (!are_alive(services, PHASE_BETWEEN_RUNS, error) || !put_data_back(services, error)) {
        services_stop(services, NULL);
        return false;
    }
    EACH (const DataFolder, folder, services->setup->folders)
        if (folder->snapshot)
            snapshot_guard(folder->snapshot);
    settle_ports(services);
    return true;
}

static void set_time_limits(const Setup *setup, const Member *member, const RunOptions *options,
                            ServicePlan *plan)
{
    /* A service's start and stop take far fewer instructions than a run. */
    const double share_of_slowdown = 0.1, once_killed = 1;
    const Account *account = &member->account;
    double factor = fmax(1, options->slowdown * share_of_slowdown);
    ServiceLimits limits = service_limits(setup->workload, plan->spec);
    plan->start_seconds = limits.start * factor;
    plan->stop_seconds = limits.stop * factor;
    if (account->was_killed && plan->spec->stop != STOP_BY_ITSELF)
        plan->stop_seconds = fmin(plan->stop_seconds, once_killed);
    plan->pause_seconds = pauses[member->doubts];
    plan->rest_seconds = account->stayed_busy ? 0
                         : member->doubts     ? plan->start_seconds
                                              : FIRST_REST_SECONDS * factor;
}

/* `ready` and `stop` run as a step does. `text` may be NULL. */
static Command *side_command(const Setup *setup, const char *text)
{
    return text ? setup_command(setup, &(ProcessSpec){.role = ROLE_PREPARE, .command = text}, NULL,
                                NULL)
                : NULL;
}

static bool start_next(Services *services, const RunOptions *options, GError **error)
{
    const Setup *setup = services->setup;
    Member *member = &services->members[services->up];
    const ProcessSpec *spec = member->account.service;
    const Watch *watch = options->watch ? options->watch : &(Watch){0};
    int64_t port = 0;
    if (spec->ready_port && !setup_count(setup, spec->ready_port, NULL, UINT16_MAX, &port, error))
        return false;
    g_autofree char *log = g_strdup_printf("%s-%s.log", setup->data, spec->name);
    ServicePlan plan = {.spec = spec,
                        .start = setup_command(setup, spec, NULL, error),
                        .port = (int)port,
                        .has_clock = options->cold ? options->tries_clock : services->takes_turns,
                        .log = log,
                        .trace = spec->measured ? watch->server : watch->apart,
                        .side_trace = watch->steps};
    if (!plan.start)
        return false;
    if (spec->measured && options->wrapper)
        command_wrap(plan.start, options->wrapper);
    plan.ready = side_command(setup, spec->ready_command);
    plan.stop = side_command(setup, spec->stop_command);
    set_time_limits(setup, member, options, &plan);
    if (!(member->running = service_start(plan, error)))
        return false;
    services->up++;
    member->account.stayed_busy = service_state(member->running) == SERVICE_READY_BUT_BUSY;
    member->served = (Served){0};
    member->idle_share = NAN;
    member->put_off_seconds = 0;
    member->is_unfinished = false;
    member->phase = PHASE_STARTING;
    member->clock = (TreeClock){.root = service_ancestor(member->running)};
    enter_phase(member, PHASE_BETWEEN_RUNS);
    return true;
}

bool services_start(Services *services, const RunOptions *options, bool *may_retry, GError **error)
{
    services->watch = options->watch;
    while (services->up < services->count) {
        Member *member = &services->members[services->up];
        if (start_next(services, options, error))
            continue;
        *may_retry = member->port_is_doubtful && interrupt_check(NULL);
        member->changes_port |= *may_retry;
        services_stop(services, NULL);
        return false;
    }
    return true;
}

bool services_are_up(const Services *services)
{
    return services->up;
}

Ancestors services_measured(const Services *services)
{
    Ancestors ancestors = {0};
    for (const Member *member = services->members; member < services->members + services->up;
         member++)
        if (member->account.service->measured)
            ancestors.pids[ancestors.count++] = service_ancestor(member->running);
    return ancestors;
}

GroupServices services_for_lockstep(const Services *services)
{
    GroupServices group = {0};
    for (int i = 0; i < services->up; i++) {
        const Service *service = services->members[i].running;
        int64_t end_ns = (int64_t)(service_seconds_to_end(service) * 1e9);
        group.ancestors[i] = service_ancestor(service);
        group.clocks[i] = service_clock(service);
        group.end_by_themselves |= (uint32_t)(end_ns > 0) << i;
        group.end_ns = MAX(group.end_ns, end_ns);
    }
    return group;
}

Served services_served(const Services *services)
{
    return services->up ? services->members->served : (Served){0};
}

/* Gives the share of a CPU that each uses for the next moment. */
static void watch_shares(Services *services, double shares[MAX_SERVICES])
{
    for (int i = 0; i < services->up; i++)
        enter_phase(&services->members[i], services->members[i].phase);
    double since = seconds_now();
    g_usleep((gulong)(IDLE_LOOK_SECONDS * G_USEC_PER_SEC));
    for (int i = 0; i < services->up; i++)
        shares[i] = enter_phase(&services->members[i], services->members[i].phase) /
                    (seconds_now() - since);
}

void services_watch_idle(Services *services)
{
    double shares[MAX_SERVICES] = {0};
    resume(services);
    watch_shares(services, shares);
    for (int i = 0; i < services->up; i++)
        services->members[i].idle_share = shares[i];
    services_pause(services);
}

void services_let_finish(Services *services)
{
    /* Some servers begin to tidy up only when they have had no client for a while. */
    const double least_seconds = 0.3, most_seconds = fmax(1, services_served(services).seconds / 4);
    bool waits = false;
    for (Member *member = services->members; member < services->members + services->up; member++) {
        enter_phase(member, PHASE_STOPPING);
        waits |= can_owe_work(member);
    }
    Stopwatch stopwatch = stopwatch_start();
    while (waits && interrupt_check(NULL)) {
        double shares[MAX_SERVICES] = {0};
        watch_shares(services, shares);
        double waited = stopwatch_seconds(&stopwatch);
        waits = false;
        for (int i = 0; i < services->up; i++) {
            Member *member = &services->members[i];
            if (!can_owe_work(member))
                continue;
            waits |= waited < least_seconds || shares[i] > 2 * member->idle_share + RESTING_SHARE;
            member->is_unfinished = shares[i] > WORKING_SHARE + member->idle_share;
        }
        waits &= waited < most_seconds;
    }
}

void services_enter_run(Services *services)
{
    for (int i = 0; i < services->up; i++)
        enter_phase(&services->members[i], PHASE_IN_RUN);
}

void services_leave_run(Services *services, bool first_peak, Tally *tally)
{
    services->keep_own_time = true;
    for (Member *member = services->members; member < services->members + services->up; member++) {
        double seconds = enter_phase(member, PHASE_BETWEEN_RUNS);
        services->keep_own_time &=
            !member->account.service->measured || service_keeps_own_time(member->running);
        if (!member->served.runs || !first_peak)
            member->peak_bytes = tree_memory_of_largest(service_ancestor(member->running));
        if (member->account.service->stop != STOP_BY_ITSELF)
            tally_add_service(tally, member->account.service, seconds, member->peak_bytes);
    }
}

bool services_check_crashes(Services *services, GError **error)
{
    for (Member *member = services->members; member < services->members + services->up; member++) {
        const ProcessSpec *spec = member->account.service;
        Failure failure = {.kind = FAILURE_CHILD_CRASHED,
                           .process = g_intern_string(spec->name),
                           .signal = service_take_crash(member->running)};
        g_autofree char *who = service_for_people(spec), *words = failure_words(failure);
        if (failure.signal && failure.signal != spec->stop_signal)
            return fail_as(error, failure, "%s %s", who, words);
    }
    return true;
}

static bool may_have_come_too_soon(Failure failure)
{
    return g_strcmp0(failure.process, CLIENT_NAME) == 0 &&
           (failure.kind == FAILURE_EXITED || failure.kind == FAILURE_BAD_OUTPUT ||
            failure.kind == FAILURE_NO_RESULT);
}

static void doubt_readiness(Member *member)
{
    if (member->served.runs || !member->account.service->ready_port ||
        member->doubts + 1 == G_N_ELEMENTS(pauses))
        return;
    member->doubts++;
    member->account.stayed_busy = false;
}

void services_end_run(Services *services, bool stops_all, Tally *tally, GError **problem)
{
    g_autoptr(GError) own = NULL;
    bool alive = are_alive(services, PHASE_IN_RUN, &own), valid = alive && !*problem;
    int kept = 0;
    for (Member *member = services->members; member < services->members + services->up; member++) {
        if (alive && may_have_come_too_soon(failure_in(*problem)))
            doubt_readiness(member);
        member->served.runs++;
        member->served.seconds += tally_seconds(tally);
        if (member->account.service->measured)
            tally->sums[METRIC_UPTIME] = member->served.seconds;
        /* A client that was cut off may have left them busy. */
        kept += valid && !stops_all && !member->account.service->for_each_run;
    }
    stop_down_to(services, kept, valid ? tally : NULL, own ? NULL : &own);
    if (own) {
        g_clear_error(problem);
        pass_on(problem, &own);
        services_stop(services, NULL);
    }
}

const Account *services_account(const Services *services, guint index)
{
    return &services->members[index].account;
}

int services_doubts(const Services *services)
{
    int doubts = 0;
    for (int i = 0; i < services->count; i++)
        doubts += services->members[i].doubts;
    return doubts;
}

double services_reset_seconds(const Services *services)
{
    return services->reset_seconds;
}
