#include "measure/service.h"

#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "process/interrupt.h"
#include "process/tool.h"

#include <fcntl.h>

struct Server {
    ServerPlan plan;
    Launcher *launcher;
    Launch launches[3]; /* `start`, and those of `ready` and `stop` that it has */
    Batch batch;
    ServiceState state;
};

static bool fail_with_log(const Server *server, Failure failure, const char *problem,
                          GError **error)
{
    g_autofree char *quoted = quote_log(problem, server->plan.log);
    failure.process = g_intern_string("server");
    return fail_as(error, failure, "the server %s", quoted);
}

static bool fail_as_ended(const Server *server, Phase phase, GError **error)
{
    static const char *const times[PHASE_COUNT] = {[PHASE_STARTING] = "while starting",
                                                   [PHASE_IN_RUN] = "under load",
                                                   [PHASE_BETWEEN_RUNS] = "between two runs",
                                                   [PHASE_STOPPING] = "after the run"};
    g_autofree char *how = launch_problem(server->launches),
                    *problem = g_strconcat(how ? how : "exited", " ", times[phase], NULL);
    Failure failure = how ? launch_failure(server->launches) : (Failure){.kind = FAILURE_EXITED};
    failure.phase = phase;
    return fail_with_log(server, failure, problem, error);
}

static bool fail_as_late(const Server *server, GError **error)
{
    const ServerSpec *spec = server->plan.spec;
    g_autofree char *why =
        spec->ready_log
            ? g_strdup_printf("its output has no '%s' (is it buffered?)", spec->ready_log)
        : spec->ready_command ? g_strdup("the 'ready' command still fails")
                              : g_strdup_printf("nothing listens on port %d", server->plan.port);
    g_autofree char *problem = g_strdup_printf(
        "was not ready after %s: %s", format_duration(server->plan.start_seconds).text, why);
    return fail_with_log(server, (Failure){.kind = FAILURE_NOT_READY, .phase = PHASE_STARTING},
                         problem, error);
}

static bool fail_as_port_taken(const Server *server, GError **error)
{
    return fail_as(error,
                   (Failure){.kind = FAILURE_PORT_TAKEN,
                             .process = g_intern_string("server"),
                             .phase = PHASE_STARTING},
                   "port %d is in use before the server starts; give each server its own "
                   "with $PORT, or set 'lifetime: run'",
                   server->plan.port);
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
static bool wait_for_log(Server *server, GError **error)
{
    g_autoptr(GRegex) pattern = regex_compile(server->plan.spec->ready_log, NULL);
    off_t offset = 0;
    Stopwatch stopwatch = stopwatch_start();
    for (double waited; (waited = stopwatch_seconds(&stopwatch)) < server->plan.start_seconds;) {
        if (!launcher_follow(server->launcher, CLAMP(waited / 8, 0.002, 0.1), &server->state,
                             error))
            return false;
        if (!service_is_up(server->state))
            return fail_as_ended(server, PHASE_STARTING, error);
        if (log_matches(server->plan.log, pattern, &offset))
            return true;
    }
    return fail_as_late(server, error);
}

static bool launch(Server *server, GError **error)
{
    const ServerPlan *plan = &server->plan;
    ServiceRules rules = {.port = plan->port,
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
    server->batch.launches = server->launches;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i])
            server->launches[server->batch.count++] = (Launch){
                .command = commands[i], .log = log, .trace = i ? plan->side_trace : plan->trace};
    return (log >= 0 || fail_errno(error, "cannot write %s", plan->log)) &&
           (server->launcher = launcher_new(error)) &&
           launcher_serve(server->launcher, &server->batch, &rules, error);
}

static bool wait_until_ready(Server *server, GError **error)
{
    if (!launcher_follow(server->launcher, -1, &server->state, error))
        return false;
    if (service_is_up(server->state))
        return !server->plan.spec->ready_log || wait_for_log(server, error);
    return server->state == SERVICE_LATE         ? fail_as_late(server, error)
           : server->state == SERVICE_PORT_TAKEN ? fail_as_port_taken(server, error)
                                                 : fail_as_ended(server, PHASE_STARTING, error);
}

Server *server_start(ServerPlan plan, GError **error)
{
    g_autoptr(Server) server = g_new0(Server, 1);
    server->plan = plan;
    return launch(server, error) && wait_until_ready(server, error) ? g_steal_pointer(&server)
                                                                    : NULL;
}

bool server_check(Server *server, Phase phase, GError **error)
{
    return launcher_follow(server->launcher, 0, &server->state, error) &&
           (server->state != SERVICE_ENDED || fail_as_ended(server, phase, error));
}

bool server_stop(Server *server, GError **error)
{
    launcher_ask_to_stop(server->launcher);
    if (!launcher_follow(server->launcher, -1, &server->state, error))
        return false;
    if (server->state == SERVICE_KILLED && server->plan.spec->stop == STOP_BY_ITSELF)
        return fail_with_log(server, (Failure){.kind = FAILURE_STAYED, .phase = PHASE_STOPPING},
                             "did not end by itself after the run", error);
    return server->state != SERVICE_ENDED || fail_as_ended(server, PHASE_STOPPING, error);
}

ServiceState server_state(const Server *server)
{
    return server->state;
}

const JobResult *server_result(const Server *server)
{
    return &server->launches->result;
}

int server_ancestor(const Server *server)
{
    return launcher_pid(server->launcher);
}

double server_seconds_to_end(const Server *server)
{
    return server->plan.spec->stop == STOP_BY_ITSELF ? server->plan.stop_seconds : 0;
}

void server_free(Server *server)
{
    if (!server)
        return;
    launcher_free(server->launcher);
    descriptor_close(&server->launches->log);
    command_free(server->plan.start);
    command_free(server->plan.ready);
    command_free(server->plan.stop);
    g_free(server);
}
