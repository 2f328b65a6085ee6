#include "measure/server.h"

#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "process/interrupt.h"
#include "process/tool.h"
#include "procfs/ports.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/wait.h>

struct Server {
    ServerPlan plan;
    Launcher *launcher;
    Launch launch;
    Batch batch;
    bool ended;
};

static bool fail_with_log(const Server *server, Failure failure, const char *problem,
                          GError **error)
{
    g_autofree char *quoted = quote_log(problem, server->plan.log);
    failure.process = g_intern_string("server");
    return fail_as(error, failure, "the server %s", quoted);
}

static bool fail_as_ended(const Server *server, const char *when, GError **error)
{
    g_autofree char *failure = launch_problem(&server->launch);
    g_autofree char *problem = g_strconcat(failure ? failure : "exited", " ", when, NULL);
    return fail_with_log(
        server, failure ? launch_failure(&server->launch) : (Failure){.kind = FAILURE_EXITED},
        problem, error);
}

/* Runs `ready` or `stop`, whose output joins the server's. */
static bool run_beside(const Server *server, Command *command, double timeout, bool *succeeded,
                       GError **error)
{
    Launch launch = {.command = command, .log = server->launch.log};
    Batch batch = {.launches = &launch, .count = 1, .timeout = fmax(timeout, 0.1)};
    g_autoptr(Launcher) launcher = launcher_new(error);
    if (!launcher || !launcher_run(launcher, &batch, error))
        return false;
    g_autofree char *failure = launch_problem(&launch);
    *succeeded = !failure;
    return true;
}

typedef struct {
    GRegex *pattern;
    off_t offset; /* of the first line that may still match */
} LogWatch;

static bool log_shows_ready(const Server *server, LogWatch *watch)
{
    char text[65536];
    for (;;) {
        size_t size = file_peek(server->plan.log, watch->offset, text, sizeof text);
        if (size && g_regex_match_full(watch->pattern, text, (gssize)size, 0, 0, NULL, NULL))
            return true;
        if (size < sizeof text)
            return false;
        const char *line_end = memchr(text + size / 2, '\n', size / 2);
        watch->offset += line_end ? line_end + 1 - text : (off_t)size / 2;
    }
}

static bool fail_as_late(const Server *server, double limit, GError **error)
{
    const ServerSpec *spec = server->plan.spec;
    g_autofree char *why =
        spec->ready_log
            ? g_strdup_printf("its output has no '%s' (is it buffered?)", spec->ready_log)
        : spec->ready_command ? g_strdup("the 'ready' command still fails")
                              : g_strdup_printf("nothing listens on port %d", server->plan.port);
    g_autofree char *problem =
        g_strdup_printf("was not ready after %s: %s", format_duration(limit).text, why);
    return fail_with_log(server, (Failure){.kind = FAILURE_NOT_READY}, problem, error);
}

static bool wait_until_ready(Server *server, GError **error)
{
    const ServerSpec *spec = server->plan.spec;
    g_autoptr(GRegex) pattern = spec->ready_log ? regex_compile(spec->ready_log, NULL) : NULL;
    LogWatch watch = {pattern, 0};
    double limit = server->plan.start_seconds;
    Stopwatch stopwatch = stopwatch_start();
    for (double waited; (waited = stopwatch_seconds(&stopwatch)) < limit;) {
        if (!launcher_wait(server->launcher, CLAMP(waited / 8, 0.002, 0.1), &server->ended, error))
            return false;
        if (server->ended)
            return fail_as_ended(server, "while starting", error);
        bool ready = pattern ? log_shows_ready(server, &watch)
                             : server->plan.port && port_is_listening(server->plan.port);
        if (server->plan.ready &&
            !run_beside(server, server->plan.ready, limit - waited, &ready, error))
            return false;
        if (ready)
            return true;
    }
    return fail_as_late(server, limit, error);
}

Server *server_start(ServerPlan plan, GError **error)
{
    g_autoptr(Server) server = g_new0(Server, 1);
    server->plan = plan;
    server->launch =
        (Launch){.command = plan.start,
                 .trace = plan.trace,
                 .log = open(plan.log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666)};
    server->batch = (Batch){.launches = &server->launch, .count = 1, .strays = STRAYS_WAIT};
    bool started =
        (server->launch.log >= 0 || fail_errno(error, "cannot write %s", plan.log)) &&
        /* Else another server would be taken for this one. */
        (!plan.port || !port_is_listening(plan.port) ||
         fail_as(error, (Failure){.kind = FAILURE_PORT_TAKEN, .process = g_intern_string("server")},
                 "port %d is in use before the server starts; give each server its own "
                 "with $PORT, or set 'lifetime: run'",
                 plan.port)) &&
        (server->launcher = launcher_new(error)) &&
        launcher_start(server->launcher, &server->batch, error) && wait_until_ready(server, error);
    return started ? g_steal_pointer(&server) : NULL;
}

bool server_check(Server *server, GError **error)
{
    return launcher_wait(server->launcher, 0, &server->ended, error) &&
           (!server->ended || fail_as_ended(server, "under load", error));
}

static bool has_crashed(const Server *server)
{
    int status = server->launch.result.wait_status,
        number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (server->plan.spec->stop == STOP_BY_ITSELF)
        return status != 0;
    return number != server->plan.spec->stop_signal &&
           (number == SIGSEGV || number == SIGBUS || number == SIGABRT || number == SIGILL ||
            number == SIGFPE);
}

bool server_stop(Server *server, bool *killed, GError **error)
{
    const ServerSpec *spec = server->plan.spec;
    double limit = server->plan.stop_seconds;
    bool asked = true;
    if (!server->ended && server->plan.stop &&
        !run_beside(server, server->plan.stop, limit, &asked, error))
        return false;
    if (!server->ended && (spec->stop == STOP_BY_SIGNAL || !asked))
        launcher_signal(server->launcher, spec->stop_signal);
    if (!launcher_wait(server->launcher, limit, &server->ended, error))
        return false;
    *killed = !server->ended;
    if (*killed)
        launcher_signal(server->launcher, SIGKILL);
    if (!launcher_wait(server->launcher, -1, &server->ended, error))
        return false;
    if (*killed && spec->stop == STOP_BY_ITSELF)
        return fail_with_log(server, (Failure){.kind = FAILURE_STAYED},
                             "did not end by itself after the run", error);
    return !has_crashed(server) || fail_as_ended(server, "after the run", error);
}

const JobResult *server_result(const Server *server)
{
    return &server->launch.result;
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
    descriptor_close(&server->launch.log);
    command_free(server->plan.start);
    command_free(server->plan.ready);
    command_free(server->plan.stop);
    g_free(server);
}
