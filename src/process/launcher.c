#include "process/launcher.h"

#include "base/disk.h"
#include "base/files.h"
#include "base/units.h"
#include "process/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SOURCE_SOCKET, SOURCE_INTERRUPT, FIRST_PIPE };
enum { PIPE_BYTES = 1 << 20, BUSY_READ = 32768, UNREAD_MILLISECONDS = 10 };

struct Launcher {
    pid_t pid;
    int socket;
    Batch *batch;
    bool asked_to_stop;
    GArray *sources;       /* struct pollfd */
    CaptureList *captures; /* for each source from FIRST_PIPE on */
    GArray *trace_fds;     /* for each launch that is watched */
};

#define SOURCE(launcher, index) g_array_index((launcher)->sources, struct pollfd, index)

static void add_source(Launcher *launcher, int fd, Capture *capture)
{
    struct pollfd source = {fd, POLLIN, 0};
    g_array_append_val(launcher->sources, source);
    list_add(launcher->captures, capture);
}

Launcher *launcher_new(GError **error)
{
    g_autofree char *helper = helper_file("buildoff-helper", error);
    int ends[2];
    if (!helper || (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 &&
                    !fail_errno(error, "cannot make a socket")))
        return NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    char *arguments[] = {helper, (char *)"launch", NULL};
    pid_t pid = 0;
    int problem = posix_spawn(&pid, helper, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (problem) {
        close(ends[0]);
        fail(error, "cannot start %s: %s", helper, g_strerror(problem));
        return NULL;
    }
    Launcher *launcher = g_new(Launcher, 1);
    *launcher = (Launcher){.pid = pid,
                           .socket = ends[0],
                           .trace_fds = g_array_new(false, false, sizeof(int)),
                           .sources = g_array_new(false, false, sizeof(struct pollfd)),
                           .captures = list_new()};
    add_source(launcher, launcher->socket, NULL);
    add_source(launcher, interrupt_fd(), NULL);
    return launcher;
}

static void end_batch(Launcher *launcher)
{
    for (guint i = FIRST_PIPE; i < launcher->sources->len; i++)
        descriptor_close(&SOURCE(launcher, i).fd);
    g_array_set_size(launcher->sources, FIRST_PIPE);
    list_truncate(launcher->captures, FIRST_PIPE);
    for (guint i = 0; i < launcher->trace_fds->len; i++)
        descriptor_close(&g_array_index(launcher->trace_fds, int, i));
    g_array_set_size(launcher->trace_fds, 0);
    launcher->batch = NULL;
}

void launcher_free(Launcher *launcher)
{
    if (!launcher)
        return;
    close(launcher->socket);
    waitpid(launcher->pid, NULL, 0);
    end_batch(launcher);
    g_array_unref(launcher->sources);
    g_array_unref(launcher->trace_fds);
    list_free(launcher->captures);
    g_free(launcher);
}

int launcher_pid(const Launcher *launcher)
{
    return launcher->pid;
}

/* Returns the end for the job to write to. */
static int open_output(Launcher *launcher, Capture *capture)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    add_source(launcher, ends[0], capture);
    return ends[1];
}

static bool send_request(Launcher *launcher, const Launch *launch, const int *fds)
{
    Command *command = launch->command;
    const GByteArray *strings = command_pack(command);
    JobRequest request = {
        .argc = (int32_t)command->arguments->len,
        .envc = (int32_t)g_hash_table_size(command->environment),
        .string_bytes = (int32_t)strings->len,
        .traced = launch->trace != NULL,
        .traces_only_files = launch->trace && launch->trace->only_files,
        .traces_links = launch->trace && launch->trace->wants_links,
        .traces_ends = launch->trace && launch->trace->wants_ends,
        .uid = command->uid,
        .gid = command->gid,
        .group = launch->turn.group,
        .services = launch->turn.services,
        .shares_placement = launch->turn.shares_placement,
        .watches_waits = launch->turn.watches_waits,
        .clock = launch->turn.clock ? launch->turn.clock->id : -1,
        .slice_ns = (int64_t)(launch->turn.slice * 1e9),
        .expected_ns = (int64_t)(launch->turn.expected * 1e9),
    };
    memcpy(request.cpus, command->cpus, sizeof request.cpus);

    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(JOB_FD_COUNT * sizeof(int))];
    } control = {0};
    size_t fd_bytes = (launch->trace ? JOB_FD_COUNT : JOB_TRACE) * sizeof(int);
    control.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(fd_bytes), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(control.space + CMSG_LEN(0), fds, fd_bytes);
    struct iovec parts[] = {{&request, sizeof request}, {strings->data, strings->len}};
    struct msghdr message = {.msg_iov = parts,
                             .msg_iovlen = G_N_ELEMENTS(parts),
                             .msg_control = &control,
                             .msg_controllen = CMSG_SPACE(fd_bytes)};
    return sendmsg(launcher->socket, &message, MSG_NOSIGNAL) ==
           (ssize_t)(sizeof request + strings->len);
}

static bool send_launch(Launcher *launcher, const Launch *launch, GError **error)
{
    const char *input = launch->command->input ? launch->command->input : "/dev/null";
    g_auto(Descriptor) in = open(input, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return fail_errno(error, "cannot read %s", input);
    bool apart = launch->out && launch->err != launch->out;
    g_auto(Descriptor) out = launch->out ? open_output(launcher, launch->out) : -1;
    g_auto(Descriptor) err = apart ? open_output(launcher, launch->err) : -1;
    int trace = launch->trace ? memfd_create("trace", MFD_CLOEXEC) : -1;
    if (launch->trace)
        g_array_append_val(launcher->trace_fds, trace);
    if ((launch->out && out < 0) || (apart && err < 0) || (launch->trace && trace < 0))
        return fail_errno(error, "cannot make a pipe");
    int first = launch->out ? out : launch->log;
    const int fds[JOB_FD_COUNT] = {in, first, apart ? err : first, trace};
    return send_request(launcher, launch, fds) || fail_errno(error, "the launcher has gone");
}

static bool send_batch(Launcher *launcher, Request request, Batch *batch, GError **error)
{
    if (!interrupt_check(error))
        return false;
    if (send(launcher->socket, &request, sizeof request, MSG_NOSIGNAL) < 0)
        return fail_errno(error, "the launcher has gone");
    launcher->batch = batch;
    for (int i = 0; i < batch->count; i++)
        if (!send_launch(launcher, &batch->launches[i], error))
            return false;
    return true;
}

static ssize_t read_pipe(Launcher *launcher, guint index)
{
    int *fd = &SOURCE(launcher, index).fd;
    Capture *capture = AT(launcher->captures, index);
    bool small = capture->total == 0 && capture->window->len < BUSY_READ;
    ssize_t got = *fd < 0 ? 0 : capture_read(capture, *fd);
    if (got == 0)
        descriptor_close(fd);
    else if (small && capture->window->len >= BUSY_READ)
        fcntl(*fd, F_SETPIPE_SZ, PIPE_BYTES);
    return got;
}

static int kills;

int launcher_kills(void)
{
    return kills;
}

static bool was_killed(const Launch *launch)
{
    const JobResult *result = &launch->result;
    return launch_failure(launch).signal == SIGKILL ||
           (launch->trace && !result->timed_out &&
            (result->wait_status ? launch->trace->killed : launch->trace->compiler_killed));
}

static bool collect(Launcher *launcher, GError **error)
{
    const Batch *batch = launcher->batch;
    for (int i = 0, traces = 0; i < batch->count; i++) {
        Launch *launch = &batch->launches[i];
        if (recv(launcher->socket, &launch->result, sizeof launch->result, MSG_WAITALL) !=
            sizeof launch->result)
            return fail(error, "the launcher has gone");
        if (launch->trace) {
            trace_read(launch->trace, g_array_index(launcher->trace_fds, int, traces++));
            launch->trace->refused |= launch->result.trace_refused != 0;
        }
        kills += !launcher->asked_to_stop && was_killed(launch);
    }
    for (guint i = FIRST_PIPE; i < launcher->sources->len; i++) {
        /* No more than a pipe holds, since a daemon that was left running may still be writing. */
        for (ssize_t left = PIPE_BYTES, got = 1; left > 0 && got > 0; left -= got)
            got = read_pipe(launcher, i);
        capture_finish(AT(launcher->captures, i));
    }
    end_batch(launcher);
    disk_look();
    return interrupt_check(error);
}

/* Reads the jobs' output until the launcher has something to say, which sets `speaks`, or for
 * `seconds` if that is not negative. */
static bool listen_for(Launcher *launcher, double seconds, bool *speaks, GError **error)
{
    Stopwatch watch = stopwatch_start();
    for (;;) {
        double left = fmax(0, seconds - stopwatch_seconds(&watch));
        int ready = poll(&SOURCE(launcher, 0), launcher->sources->len,
                         seconds < 0 ? -1 : (int)ceil(left * 1000));
        if (!interrupt_check(error))
            return false;
        if (ready < 0 && errno != EINTR)
            return fail_errno(error, "cannot wait for the launcher");
        for (guint i = FIRST_PIPE; ready > 0 && i < launcher->sources->len; i++)
            if (SOURCE(launcher, i).revents)
                read_pipe(launcher, i);
        *speaks = ready > 0 && SOURCE(launcher, SOURCE_SOCKET).revents;
        if (*speaks || (seconds >= 0 && left == 0))
            return true;
    }
}

bool launcher_run(Launcher *launcher, Batch *batch, GError **error)
{
    Request request = {.kind = REQUEST_RUN,
                       .jobs = batch->count,
                       .strays = batch->strays,
                       .lockstep = batch->lockstep,
                       .pause_slices = batch->pause_slices,
                       .counters = batch->counters,
                       .timeout_ns = (int64_t)(batch->timeout * 1e9)};
    if (!send_batch(launcher, request, batch, error))
        return false;
    /* Each write that wakes buildoff costs the writer time, which shows in a very short run. */
    if (batch->prints_little)
        poll(&SOURCE(launcher, 0), FIRST_PIPE, UNREAD_MILLISECONDS);
    return listen_for(launcher, -1, &(bool){false}, error) && collect(launcher, error);
}

bool launcher_serve(Launcher *launcher, Batch *batch, const ServiceRules *rules, GError **error)
{
    Request request = {.kind = REQUEST_SERVE, .jobs = batch->count, .service = *rules};
    return send_batch(launcher, request, batch, error);
}

bool launcher_follow(Launcher *launcher, double seconds, ServiceState *state, GError **error)
{
    bool speaks = false;
    if (launcher->batch && !listen_for(launcher, seconds, &speaks, error))
        return false;
    if (!speaks)
        return true;
    int32_t told = 0;
    if (recv(launcher->socket, &told, sizeof told, MSG_WAITALL) != sizeof told)
        return fail(error, "the launcher has gone");
    *state = (ServiceState)told;
    return service_is_up(*state) || collect(launcher, error);
}

bool launcher_pause(Launcher *launcher, bool paused, ServiceState *state, GError **error)
{
    Request request = {.kind = paused ? REQUEST_PAUSE : REQUEST_RESUME};
    if (launcher->batch)
        send(launcher->socket, &request, sizeof request, MSG_NOSIGNAL);
    return launcher_follow(launcher, -1, state, error);
}

void launcher_pause_strays(Launcher *launcher, bool paused)
{
    Request request = {.kind = paused ? REQUEST_PAUSE : REQUEST_RESUME};
    if (send(launcher->socket, &request, sizeof request, MSG_NOSIGNAL) == sizeof request)
        recv(launcher->socket, &(int32_t){0}, sizeof(int32_t), MSG_WAITALL);
}

void launcher_ask_to_stop(Launcher *launcher)
{
    launcher->asked_to_stop = true;
    send(launcher->socket, &(Request){.kind = REQUEST_STOP}, sizeof(Request), MSG_NOSIGNAL);
}

static char *start_failure(const Launch *launch)
{
    const Command *command = launch->command;
    const char *cause = g_strerror(launch->result.start_errno);
    switch ((StartStep)launch->result.failed_step) {
    case START_PIN:
        return g_strdup_printf("could not be pinned to its CPUs: %s", cause);
    case START_USER:
        return g_strdup_printf("could not become user %d: %s", command->uid, cause);
    case START_FOLDER:
        return g_strdup_printf(
            "could not enter %s: %s%s", command->folder, cause,
            command->uid < 0 ? "" : "; choose a --work folder that its user can reach");
    default:
        return g_strdup_printf("could not start %s: %s", AT(command->arguments, 0), cause);
    }
}

Failure launch_failure(const Launch *launch)
{
    const JobResult *result = &launch->result;
    int cause = result->failed_step == START_EXEC ? result->start_errno : 0;
    if (result->failed_step != START_OK)
        return (Failure){.kind = cause == ENOENT   ? FAILURE_NOT_FOUND
                                 : cause == EACCES ? FAILURE_NOT_PERMITTED
                                                   : FAILURE_CANNOT_START};
    return result->timed_out ? (Failure){.kind = FAILURE_TIMED_OUT}
                             : failure_of_status(result->wait_status);
}

char *launch_problem(const Launch *launch)
{
    const JobResult *result = &launch->result;
    if (result->failed_step != START_OK)
        return start_failure(launch);
    if (result->timed_out)
        return g_strdup_printf("timed out after %s",
                               format_duration((double)result->wall_ns / 1e9).text);
    return failure_words(launch_failure(launch));
}
