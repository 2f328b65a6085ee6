#include "helper/trainer/trainer.h"

#include "helper/launcher/launcher.h"
#include "helper/trainer/plan.h"
#include "procfs/ports.h"

#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

typedef struct {
    TrainingPlan plan;
    int uid, gid; /* negative to stay the same user */
    int null;     /* /dev/null */
    int service_sockets[MAX_SERVICES];
} Trainer;

/* To the launchers that have been started. */
static int sockets[MAX_SERVICES + 4], socket_count;

static void end_launchers(void)
{
    while (socket_count) {
        shutdown(sockets[--socket_count], SHUT_RDWR);
        wait(NULL);
    }
}

/* `log` may be NULL, for what has printed to the build's own output. */
static _Noreturn void give_up(const char *who, const char *problem, const char *log)
{
    end_launchers();
    fprintf(stderr, "%s %s\n", who, problem);
    if (log) {
        List tail = {(const char *[]){"tail", "-n", "5", log, NULL}, 4};
        dup2(STDERR_FILENO, STDOUT_FILENO);
        wait_for(start_child(&tail));
    }
    exit(1);
}

static int64_t nanoseconds_in(const char *seconds)
{
    return seconds ? (int64_t)(strtod(seconds, NULL) * 1e9) : 0;
}

static int open_or_die(const char *path, int flags)
{
    int fd = open(path, flags | O_CLOEXEC, 0666);
    if (fd < 0)
        die("cannot open %s: %m", path);
    return fd;
}

static char *log_of(const Trainer *trainer, const char *name)
{
    return format_text("%s/%s.log", trainer->plan.folder, name);
}

/* `arguments` end with NULL. The job reads nothing, and prints to `output`. */
static Job job_of(const Trainer *trainer, const char *const *arguments, bool is_step, int output)
{
    List words = {0};
    list_add(&words, ".");
    list_add(&words, "/bin/sh");
    for (const char *const *argument = arguments; *argument; argument++)
        list_add(&words, *argument);
    int argc = (int)words.count - 2;
    list_add(&words, NULL);
    for (char **variable = environ; *variable; variable++)
        list_add(&words, *variable);
    for (size_t i = 0; is_step && i < trainer->plan.step_variables.count; i++)
        list_add(&words, trainer->plan.step_variables.items[i]);
    Job job = {.request = {.argc = argc, .uid = trainer->uid, .gid = trainer->gid},
               .fds = {trainer->null, output, output},
               .words = allocate(words.count + 1, sizeof(char *))};
    memcpy(job.words, words.items, words.count * sizeof(char *));
    free(words.items);
    return job;
}

static Job shell_job(const Trainer *trainer, const char *script, bool is_step, int output)
{
    return job_of(trainer, (const char *[]){"sh", "-c", script, NULL}, is_step, output);
}

/* Returns the socket that the launcher answers on. Frees the jobs' words. */
static int launch(const Request *request, const Job *jobs)
{
    int ends[2];
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid < 0)
        die("cannot start a launcher: %m");
    sockets[socket_count++] = ends[0];
    if (pid == 0) {
        while (socket_count)
            close(sockets[--socket_count]);
        launcher_main_with(ends[1], request, jobs);
    }
    close(ends[1]);
    for (int i = 0; i < request->jobs; i++)
        free(jobs[i].words);
    return ends[0];
}

static void receive(int socket, void *place, size_t size)
{
    if (recv(socket, place, size, MSG_WAITALL) != (ssize_t)size)
        give_up("a launcher", "has gone", NULL);
}

/* NULL if it succeeded. */
static const char *problem_of(const JobResult *result)
{
    int status = result->wait_status;
    return result->failed_step   ? format_text("could not start: %s", strerror(result->start_errno))
           : result->timed_out   ? "timed out"
           : WIFSIGNALED(status) ? format_text("was killed: %s", strsignal(WTERMSIG(status)))
           : status              ? format_text("exited with status %d", WEXITSTATUS(status))
                                 : NULL;
}

static void run_jobs(const Request *request, const Job *jobs, const char *who, const char *log)
{
    int socket = launch(request, jobs);
    for (int i = 0; i < request->jobs; i++) {
        JobResult result;
        receive(socket, &result, sizeof result);
        const char *problem = problem_of(&result);
        if (problem)
            give_up(who, problem, log);
    }
}

static void run_step(const Trainer *trainer, const char *who, const char *script,
                     StrayPolicy strays)
{
    if (!script)
        return;
    Job job = shell_job(trainer, script, true, STDERR_FILENO);
    run_jobs(&(Request){.jobs = 1, .strays = strays}, &job, who, NULL);
}

/* What the client leaves running may be BOLT's watcher, which has yet to write its counts. */
static void run_client(const Trainer *trainer)
{
    const TrainingPlan *plan = &trainer->plan;
    Request request = {.jobs = (int32_t)strtol(plan->copies, NULL, 10),
                       .strays = STRAYS_KEEP,
                       .timeout_ns = nanoseconds_in(plan->timeout)};
    if (request.jobs < 1 || request.jobs > MAX_JOBS)
        give_up(plan->copies, "is no number of copies", NULL);
    char *log = log_of(trainer, "run");
    int output = open_or_die(log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
    Job *jobs = allocate((size_t)request.jobs, sizeof *jobs);
    for (int i = 0; i < request.jobs; i++) {
        jobs[i] = shell_job(trainer, plan->run, false, output);
        jobs[i].fds[JOB_STDIN] = open_or_die(plan->input, O_RDONLY);
    }
    run_jobs(&request, jobs, "the run", log);
    free(jobs);
    free(log);
}

static void expect_state(const Trainer *trainer, int index, bool up)
{
    const PlannedService *service = &trainer->plan.services[index];
    int32_t state;
    JobResult result = {0};
    receive(trainer->service_sockets[index], &state, sizeof state);
    if (up ? service_is_up((ServiceState)state)
           : state == SERVICE_STOPPED || (state == SERVICE_KILLED && !service->measured))
        return;
    receive(trainer->service_sockets[index], &result, sizeof result);
    const char *problem = state == SERVICE_LATE         ? "did not become ready"
                          : state == SERVICE_PORT_TAKEN ? "found its port in use"
                          : state == SERVICE_KILLED     ? "did not stop"
                                                        : problem_of(&result);
    give_up(format_text("the service '%s'", service->name), problem ? problem : "exited early",
            log_of(trainer, service->name));
}

static int port_in(const char *text)
{
    wordexp_t words = {0};
    if (wordexp(text, &words, WRDE_NOCMD) != 0 || words.we_wordc != 1)
        give_up(text, "is no port", NULL);
    int port = (int)strtol(words.we_wordv[0], NULL, 10);
    wordfree(&words);
    return port;
}

static void start_service(Trainer *trainer, int index)
{
    const PlannedService *service = &trainer->plan.services[index];
    char *log = log_of(trainer, service->name);
    int output = open_or_die(log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
    Request request = {
        .kind = REQUEST_SERVE,
        .service = {.port = service->ready_port ? port_in(service->ready_port) : 0,
                    .has_ready_command = !service->ready_port,
                    .has_stop_command = service->stop_command != NULL,
                    .stop_signal = service->stop_signal
                                       ? (int32_t)strtol(service->stop_signal, NULL, 10)
                                       : SIGTERM,
                    .ends_by_itself = !service->stop_signal,
                    .start_ns = nanoseconds_in(service->start_seconds),
                    .stop_ns = nanoseconds_in(service->stop_seconds),
                    .pause_ns = nanoseconds_in(service->pause_seconds),
                    .rest_ns = nanoseconds_in(service->rest_seconds)}};
    Job jobs[3];
    jobs[request.jobs++] = shell_job(trainer, service->start, false, output);
    if (service->ready_log)
        jobs[request.jobs++] = job_of(trainer,
                                      (const char *[]){"sh", "-c", "grep -qP -- \"$0\" \"$1\"",
                                                       service->ready_log, log, NULL},
                                      true, output);
    else if (!service->ready_port)
        jobs[request.jobs++] = shell_job(trainer, service->ready_command, true, output);
    if (service->stop_command)
        jobs[request.jobs++] = shell_job(trainer, service->stop_command, true, output);
    trainer->service_sockets[index] = launch(&request, jobs);
    free(log);
    expect_state(trainer, index, true);
}

static void stop_service(const Trainer *trainer, int index)
{
    send(trainer->service_sockets[index], &(Request){.kind = REQUEST_STOP}, sizeof(Request),
         MSG_NOSIGNAL);
    expect_state(trainer, index, false);
}

static void give_port_and_folder(const Trainer *trainer, const char *port_variable,
                                 const char *data_variable, const char *name)
{
    char *port = format_text("%d", port_choose()),
         *data = format_text("%s/%s", trainer->plan.folder, name);
    mkdir(data, 0777);
    if (trainer->uid >= 0 && chown(data, (uid_t)trainer->uid, (gid_t)trainer->gid) != 0)
        die("cannot hand over %s: %m", data);
    setenv(port_variable, port, true);
    setenv(data_variable, data, true);
    free(port);
    free(data);
}

static void choose_user(Trainer *trainer)
{
    const char *name = trainer->plan.user;
    if (!name || geteuid() != 0)
        return;
    const struct passwd *user =
        name[strspn(name, "0123456789")] ? getpwnam(name) : getpwuid((uid_t)strtol(name, NULL, 10));
    if (!user)
        die("there is no user %s", name);
    trainer->uid = (int)user->pw_uid;
    trainer->gid = (int)user->pw_gid;
    setenv("USER", user->pw_name, true);
    setenv("LOGNAME", user->pw_name, true);
    setenv("HOME", user->pw_dir, true);
}

int trainer_main(int argc, char **argv)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    Trainer trainer = {.plan = plan_read(argc - 2, argv + 2),
                       .uid = -1,
                       .gid = -1,
                       .null = open_or_die("/dev/null", O_RDONLY)};
    const TrainingPlan *plan = &trainer.plan;
    choose_user(&trainer);
    give_port_and_folder(&trainer, "PORT", "DATA", "data");
    for (const PlannedService *service = plan->services;
         service < plan->services + plan->service_count; service++)
        give_port_and_folder(&trainer, service->port_variable, service->data_variable,
                             service->data);
    run_step(&trainer, "the setup", plan->setup, STRAYS_KEEP);
    run_step(&trainer, "'prepare'", plan->prepare, STRAYS_KILL);
    for (int i = 0; i < plan->service_count; i++)
        start_service(&trainer, i);
    run_client(&trainer);
    if (plan->after_run)
        wait_for(start_child(&(List){(const char *[]){"bash", "-c", plan->after_run, NULL}, 3}));
    for (int i = plan->service_count; i-- > 0;)
        stop_service(&trainer, i);
    end_launchers();
    return 0;
}
