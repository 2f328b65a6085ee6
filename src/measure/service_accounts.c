/* Charges what services use to their runs, or to the work that they put off. */
#include "base/units.h"
#include "measure/services_parts.h"
#include "process/interrupt.h"
#include "process/tree_memory.h"

#include <math.h>

/* A service's use of the CPU is watched for this long at a time, when it has no client. */
#define IDLE_LOOK_SECONDS 0.1
/* As shares of one CPU: what it may use beyond its idling and still be at rest; and what is work.
 */
#define RESTING_SHARE 0.02
#define WORKING_SHARE 0.25

double member_enter_phase(Member *member, Phase next)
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

void member_close_account(Member *member, double since, Tally *tally)
{
    const ProcessSpec *spec = member->account.service;
    bool was_busy =
             member_enter_phase(member, PHASE_STARTING) > WORKING_SHARE * (seconds_now() - since),
         was_killed = service_state(member->running) == SERVICE_KILLED;
    member->account.was_killed |= was_killed;
    if (tally && spec->measured && spec->stop != STOP_BY_ITSELF)
        tally_add_put_off(tally, member->put_off_seconds,
                          member->is_unfinished ||
                              (was_killed && was_busy && can_owe_work(member)));
}

/* Gives the share of a CPU that each uses for the next moment. */
static void watch_shares(Services *services, double shares[MAX_SERVICES])
{
    for (int i = 0; i < services->up; i++)
        member_enter_phase(&services->members[i], services->members[i].phase);
    double since = seconds_now();
    g_usleep((gulong)(IDLE_LOOK_SECONDS * G_USEC_PER_SEC));
    for (int i = 0; i < services->up; i++)
        shares[i] = member_enter_phase(&services->members[i], services->members[i].phase) /
                    (seconds_now() - since);
}

void services_watch_idle(Services *services)
{
    double shares[MAX_SERVICES] = {0};
    services_resume(services);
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
        member_enter_phase(member, PHASE_STOPPING);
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
        member_enter_phase(&services->members[i], PHASE_IN_RUN);
}

void services_leave_run(Services *services, bool first_peak, Tally *tally)
{
    services->keep_own_time = true;
    for (Member *member = services->members; member < services->members + services->up; member++) {
        double seconds = member_enter_phase(member, PHASE_BETWEEN_RUNS);
        services->keep_own_time &=
            !member->account.service->measured || service_keeps_own_time(member->running);
        if (!member->served.runs || !first_peak)
            member->peak_bytes = tree_memory_of_largest(service_ancestor(member->running));
        if (member->account.service->stop != STOP_BY_ITSELF)
            tally_add_service(tally, member->account.service, seconds, member->peak_bytes);
    }
}
