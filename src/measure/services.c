#include "measure/services.h"

#include "base/units.h"
#include "measure/reset.h"
#include "measure/services_parts.h"
#include "process/interrupt.h"
#include "procfs/ports.h"

#include <math.h>

/* An open port does not show that a service can answer. So it also gets some time to come to rest.
 * Each time that its first client fails, it moves on to the next pause, and may take as long to
 * come to rest as to start. */
static const double pauses[] = {0, 0.25, LONGEST_PAUSE_SECONDS};
#define FIRST_REST_SECONDS 3.0

Services *services_new(Setup *setup)
{
    Services *services = g_new0(Services, 1);
    services->setup = setup;
    EACH (const ProcessSpec, spec, setup->workload->services)
        services->members[services->count++] = (Member){
            .account.service = spec, .is_prepared = processes_find(setup->processes, ROLE_PREPARE)};
    return services;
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

void services_resume(Services *services)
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
        services_resume(services);
    while (services->up > kept) {
        Member *member = &services->members[services->up - 1];
        const ProcessSpec *spec = member->account.service;
        member_enter_phase(member, PHASE_STOPPING);
        double since = seconds_now();
        /* With no valid run behind it, one that ends by itself never will. */
        if (tally || spec->stop != STOP_BY_ITSELF)
            ok &= service_stop(member->running, ok ? error : NULL);
        member_close_account(member, since, tally);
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
    services_resume(services);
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
    member_enter_phase(member, PHASE_BETWEEN_RUNS);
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
