/* The other end of --host. It talks to buildoff, and not to people. */
#include "cli/commands.h"

#include "base/files.h"
#include "cli/workplace.h"
#include "experiment/experiment.h"
#include "history/history.h"
#include "remote/worker.h"

static bool work(Options *options, GError **error)
{
    const Job *job = worker_receive(options->arena, error);
    if (!job)
        return false;
    options->study = job->study;
    options->work = job->work;
    options->question = job->question;
    options->settings = job->settings;
    options->revisions = job->revisions;
    options->fresh = job->fresh;
    options->command = job->command;
    Workplace workplace;
    if (!workplace_open(options, &workplace, error))
        return false;
    worker_relay(job, workplace.store);
    return job->range
               ? history_run(&workplace.plan, workplace.like, job->range, workplace.store, error)
               : experiment_run(&workplace.plan, workplace.store, error);
}

Status command_worker(Options *options, GError **error)
{
    g_autoptr(GError) problem = NULL;
    bool done = work(options, &problem);
    worker_say_goodbye(problem);
    return done ? STATUS_DONE : STATUS_USAGE;
}
