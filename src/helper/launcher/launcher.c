#include "helper/launcher/launcher.h"

#include "helper/launcher/service.h"

#include <sys/socket.h>
#include <unistd.h>

static void carry_out_request(Launcher *launcher)
{
    int count = launcher->request.jobs;
    for (int i = 0; i < count; i++)
        if (i >= MAX_JOBS || !job_receive(&launcher->jobs[i], launcher->socket))
            launcher_shut_down();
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

int launcher_main(void)
{
    Launcher launcher = launcher_become(STDIN_FILENO);
    for (;;)
        if (launcher_wait(&launcher, NEVER))
            carry_out_request(&launcher);
}
