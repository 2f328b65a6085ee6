#include "helper/launcher/launcher.h"

#include "helper/launcher/service.h"
#include "helper/launcher/tree.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void carry_out_request(Launcher *launcher)
{
    int count = launcher->request.jobs;
    if (launcher->request.kind == REQUEST_SERVE)
        service_run(launcher);
    else
        batch_run(launcher);
    for (int i = 0; i < count; i++) {
        if (send(launcher->socket, &launcher->jobs[i].result, sizeof(JobResult), MSG_NOSIGNAL) < 0)
            launcher_shut_down();
        job_clear(&launcher->jobs[i]);
    }
    launcher->request.jobs = 0;
}

/* For what its jobs have left running, as a setup may. */
static void pause_if_asked(Launcher *launcher)
{
    static Tree paused;
    if (launcher->asked == REQUEST_PAUSE) {
        tree_settle(&paused, &(Descent){.ancestors = {getpid()}});
    } else if (launcher->asked == REQUEST_RESUME) {
        tree_continue(&paused);
        tree_clear(&paused);
    }
    if (launcher->asked != REQUEST_RUN)
        launcher_tell(launcher, SERVICE_READY);
    launcher->asked = REQUEST_RUN;
}

static _Noreturn void follow_requests(Launcher *launcher)
{
    for (;;) {
        if (!launcher_wait(launcher, NEVER)) {
            pause_if_asked(launcher);
            continue;
        }
        for (int i = 0; i < launcher->request.jobs; i++)
            if (i >= MAX_JOBS || !job_receive(&launcher->jobs[i], launcher->socket))
                launcher_shut_down();
        carry_out_request(launcher);
    }
}

int launcher_main(void)
{
    Launcher launcher = launcher_become(STDIN_FILENO);
    follow_requests(&launcher);
}

void launcher_main_with(int socket, const Request *request, const Job *jobs)
{
    Launcher launcher = launcher_become(socket);
    launcher.request = *request;
    memcpy(launcher.jobs, jobs, (size_t)request->jobs * sizeof *jobs);
    carry_out_request(&launcher);
    follow_requests(&launcher);
}
