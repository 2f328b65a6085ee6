#include "host/engine.h"

/* As srun reads them, these give a step less than the node, or let two workers share one. */
static const char *const unwanted[] = {
    "SLURM_EXACT",         "SLURM_EXCLUSIVE",    "SLURM_OVERCOMMIT",       "SLURM_OVERLAP",
    "SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK", "SLURM_CPUS_PER_GPU",     "SLURM_TRES_PER_TASK",
    "SLURM_HINT",          "SLURM_MEM_BIND",     "SLURM_THREADS_PER_CORE",
};

static void add_srun(Strings *all)
{
    static const char *const fixed[] = {
        "srun", "--nodes=1", "--ntasks=1", "--cpu-bind=none", "--job-name=buildoff", "--chdir=/"};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        strings_add(all, fixed[i]);
}

static void add_request(Strings *all, const char *target, const Reach *reach)
{
    const char *const given[][2] = {{"constraint", target},
                                    {"partition", reach->partition},
                                    {"account", reach->account},
                                    {"time", reach->time_limit}};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        if (given[i][1] && *given[i][1])
            strings_addf(all, "--%s=%s", given[i][0], given[i][1]);
}

/* A step that asks for no CPUs gets all that its job has on the node. */
static void add_whole_step(Strings *all, bool overlaps)
{
    strings_add(all, "/usr/bin/env");
    for (size_t i = 0; i < G_N_ELEMENTS(unwanted); i++)
        strings_addf(all, "-u%s", unwanted[i]);
    if (overlaps)
        strings_add(all, "SLURM_OVERLAP=1"); /* before 20.11, --overlap is an error */
    add_srun(all);
    /* All of the job's. Asked of a job, it is refused or waits for ever under a cap on memory. */
    strings_add(all, "--mem=0");
}

/* --exclusive gives a job the whole node but its step one CPU, so that step only starts another.
 * salloc would need no such step, but keeps the node if it is killed. */
static Strings *command(const char *target, const Reach *reach, const Strings *words,
                        GError **error)
{
    Strings *all = strings_new();
    const char *job = g_getenv("SLURM_JOB_ID");
    if (job && *job) {
        add_whole_step(all, false);
        add_request(all, target, reach);
    } else {
        add_srun(all);
        strings_add(all, "--exclusive");
        add_request(all, target, reach);
        add_whole_step(all, true);
    }
    strings_add_all(all, words);
    return all;
}

const Engine slurm_engine = {"slurm:", true, command};
