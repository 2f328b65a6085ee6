#include "measure/service.h"

#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "process/interrupt.h"
#include "process/tool.h"
#include "process/tree.h"

#include <fcntl.h>

struct Service {
    ServicePlan plan;
    char *log;
    Launcher *launcher;
    Launch launches[3]; /* `start`, and those of `ready` and `stop` that it has */
    Batch batch;
    ServiceState state;
    RunClock *clock; /* or NULL */
    bool is_paused, was_seen_with_clock;
};

static bool fail_with_log(const Service *service, Failure failure, const char *problem,
                          GError **error)
{
    g_autofree char *quoted = quote_log(problem, service->log);
    g_autofree char *who = service_for_people(service->plan.spec);
    failure.process = g_intern_string(service->plan.spec->name);
    return fail_as(error, failure, "%s %s", who, quoted);
}

static bool fail_as_ended(const Service *service, Phase phase, GError **error)
{
    static const char *const times[PHASE_COUNT] = {[PHASE_STARTING] = "while starting",
                                                   [PHASE_IN_RUN] = "under load",
                                                   [PHASE_BETWEEN_RUNS] = "between two runs",
                                                   [PHASE_STOPPING] = "after the run"};
    g_autofree char *how = launch_problem(service->launches),
                    *problem = g_strconcat(how ? how : "exited", " ", times[phase], NULL);
    Failure failure = how ? launch_failure(service->launches) : (Failure){.kind = FAILURE_EXITED};
    failure.phase = phase;
    return fail_with_log(service, failure, problem, error);
}

static bool fail_as_late(const Service *service, GError **error)
{
    const ProcessSpec *spec = service->plan.spec;
    g_autofree char *why =
        spec->ready_log
            ? g_strdup_printf("its output has no '%s' (is it buffered?)", spec->ready_log)
        : spec->ready_command ? g_strdup("the 'ready' command still fails")
                              : g_strdup_printf("nothing listens on port %d", service->plan.port);
    g_autofree char *problem = g_strdup_printf(
        "was not ready after %s: %s", format_duration(service->plan.start_seconds).text, why);
    return fail_with_log(service, (Failure){.kind = FAILURE_NOT_READY, .phase = PHASE_STARTING},
                         problem, error);
}

static bool fail_as_port_taken(const Service *service, GError **error)
{
    const ProcessSpec *spec = service->plan.spec;
    g_autofree char *who = service_for_people(spec);
    Failure failure = {.kind = FAILURE_PORT_TAKEN,
                       .process = g_intern_string(spec->name),
                       .phase = PHASE_STARTING};
    return fail_as(error, failure,
                   "port %d is in use before %s starts; stop what listens there, or use $%s",
                   service->plan.port, who, spec->port_variable);
}

/* `*offset` is that of the first line that may still match. */
static bool log_matches(const char *log, const GRegex *pattern, off_t *offset)
{
    char text[65536];
    for (;;) {
        size_t size = file_peek(log, *offset, text, sizeof text);
        if (size && g_regex_match_full(pattern, text, (gssize)size, 0, 0, NULL, NULL))
            return true;
        if (size < sizeof text)
            return false;
        const char *line_end = memchr(text + size / 2, '\n', size / 2);
        *offset += line_end ? line_end + 1 - text : (off_t)size / 2;
    }
}

/* The launcher has no regular expressions, so this kind of readiness is seen to here. */
static bool wait_for_log(Service *service, GError **error)
{
    g_autoptr(GRegex) pattern = regex_compile(service->plan.spec->ready_log, NULL);
    off_t offset = 0;
    Stopwatch stopwatch = stopwatch_start();
    for (double waited; (waited = stopwatch_seconds(&stopwatch)) < service->plan.start_seconds;) {
        if (!launcher_follow(service->launcher, CLAMP(waited / 8, 0.002, 0.1), &service->state,
                             error))
            return false;
        if (!service_is_up(service->state))
            return fail_as_ended(service, PHASE_STARTING, error);
        if (log_matches(service->log, pattern, &offset))
            return true;
    }
    return fail_as_late(service, error);
}

static bool launch(Service *service, GError **error)
{
    const ServicePlan *plan = &service->plan;
    if (plan->has_clock && !(service->clock = run_clock_new(plan->start, error)))
        return false;
    ServiceRules rules = {.port = plan->port,
                          .has_clock = plan->has_clock,
                          .clock = service_clock(service),
                          .has_ready_command = plan->ready != NULL,
                          .has_stop_command = plan->stop != NULL,
                          .stop_signal = plan->spec->stop_signal,
                          .ends_by_itself = plan->spec->stop == STOP_BY_ITSELF,
                          .start_ns = (int64_t)(plan->start_seconds * 1e9),
                          .stop_ns = (int64_t)(plan->stop_seconds * 1e9),
                          .pause_ns = (int64_t)(plan->pause_seconds * 1e9),
                          .rest_ns = (int64_t)(plan->rest_seconds * 1e9)};
    int log = open(plan->log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    Command *const commands[] = {plan->start, plan->ready, plan->stop};
    service->batch.launches = service->launches;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i])
            service->launches[service->batch.count++] = (Launch){
                .command = commands[i], .log = log, .trace = i ? plan->side_trace : plan->trace};
    return (log >= 0 || fail_errno(error, "cannot write %s", plan->log)) &&
           (service->launcher = launcher_new(error)) &&
           launcher_serve(service->launcher, &service->batch, &rules, error);
}

static bool wait_until_ready(Service *service, GError **error)
{
    if (!launcher_follow(service->launcher, -1, &service->state, error))
        return false;
    if (service_is_up(service->state))
        return !service->plan.spec->ready_log || wait_for_log(service, error);
    return service->state == SERVICE_LATE         ? fail_as_late(service, error)
           : service->state == SERVICE_PORT_TAKEN ? fail_as_port_taken(service, error)
                                                  : fail_as_ended(service, PHASE_STARTING, error);
}

Service *service_start(ServicePlan plan, GError **error)
{
    g_autoptr(Service) service = g_new0(Service, 1);
    service->plan = plan;
    service->log = g_strdup(plan.log);
    return launch(service, error) && wait_until_ready(service, error) ? g_steal_pointer(&service)
                                                                      : NULL;
}

bool service_check(Service *service, Phase phase, GError **error)
{
    return launcher_follow(service->launcher, 0, &service->state, error) &&
           (service->state != SERVICE_ENDED || fail_as_ended(service, phase, error));
}

/* If it has ended meanwhile, the next service_check says so. */
void service_pause(Service *service, bool paused)
{
    if (paused != service->is_paused)
        launcher_pause(service->launcher, paused, &service->state, NULL);
    service->is_paused = paused;
}

int service_take_crash(Service *service)
{
    return run_clock_take_crash(service->clock);
}

int service_clock(const Service *service)
{
    return service->clock ? service->clock->id : -1;
}

/* A wrapper such as `env -i` or sudo drops the library, and a static program never loads it. */
bool service_keeps_own_time(Service *service)
{
    if (!service->clock || run_clock_has_early_timers(service->clock))
        return false;
    g_autoptr(ProcessList) tree =
        service->was_seen_with_clock ? list_new() : process_tree(service_ancestor(service));
    for (guint i = 1; i < tree->len; i++)
        if (!run_clock_is_loaded_in(AT(tree, i)->pid))
            return false;
    return service->was_seen_with_clock = true;
}

bool service_stop(Service *service, GError **error)
{
    launcher_ask_to_stop(service->launcher);
    if (!launcher_follow(service->launcher, -1, &service->state, error))
        return false;
    if (service->state == SERVICE_KILLED && service->plan.spec->stop == STOP_BY_ITSELF)
        return fail_with_log(service, (Failure){.kind = FAILURE_STAYED, .phase = PHASE_STOPPING},
                             "did not end by itself after the run", error);
    return service->state != SERVICE_ENDED || fail_as_ended(service, PHASE_STOPPING, error);
}

ServiceState service_state(const Service *service)
{
    return service->state;
}

const JobResult *service_result(const Service *service)
{
    return &service->launches->result;
}

int service_ancestor(const Service *service)
{
    return launcher_pid(service->launcher);
}

double service_seconds_to_end(const Service *service)
{
    return service->plan.spec->stop == STOP_BY_ITSELF ? service->plan.stop_seconds : 0;
}

void service_free(Service *service)
{
    if (!service)
        return;
    launcher_free(service->launcher);
    run_clock_free(service->clock);
    descriptor_close(&service->launches->log);
    command_free(service->plan.start);
    command_free(service->plan.ready);
    command_free(service->plan.stop);
    g_free(service->log);
    g_free(service);
}
