#include "host/engine.h"

static Strings *command(const char *target, const Reach *reach, const Strings *words,
                        GError **error)
{
    static const char *const fixed[] = {"srun",        "--nodes=1",       "--ntasks=1",
                                        "--exclusive", "--cpu-bind=none", "--job-name=buildoff",
                                        "--chdir=/"};
    const char *const given[][2] = {{"constraint", target},
                                    {"partition", reach->partition},
                                    {"account", reach->account},
                                    {"time", reach->time_limit}};
    Strings *all = strings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        strings_add(all, fixed[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        if (given[i][1] && *given[i][1])
            strings_addf(all, "--%s=%s", given[i][0], given[i][1]);
    strings_add_all(all, words);
    return all;
}

const Engine slurm_engine = {"slurm:", true, command};
