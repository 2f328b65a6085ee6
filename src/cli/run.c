#include "cli/commands.h"

#include "analysis/collect.h"
#include "base/files.h"
#include "base/overhead.h"
#include "base/progress.h"
#include "experiment/experiment.h"
#include "loadgen/loadgen.h"
#include "study/load.h"

#include <sys/stat.h>
#include <unistd.h>

static bool check_choices(const Options *options, const Study *study, const char *work,
                          GError **error)
{
    if (!question_check(&options->question, study->variants, study->workloads, error))
        return false;
    EACH (const char, name, options->question.workloads)
        if (((const Workload *)find_named(study->workloads, name))->measure == NO)
            return fail(error, "the workload '%s' has 'measure: false', and is for training only",
                        name);
    return !path_inside(study->source, work) ||
           fail(error, "the work folder %s holds the source; choose a folder of its own", work);
}

/* What root builds must be readable by the user who runs it. */
static void open_up_for_users(const Study *study)
{
    EACH (const Workload, workload, study->workloads)
        if (workload->user && geteuid() == 0)
            umask(022);
}

static void hide_from_git(const char *work)
{
    g_autofree char *path = path_join(work, ".gitignore");
    if (g_str_equal(path_name(work), ".buildoff") && !path_exists(path))
        file_write(path, "*\n", -1, NULL);
}

Status command_run(Options *options, GError **error)
{
    if (options->arguments->len > (options->study ? 0 : 1)) {
        fail(error, "run takes one study");
        return STATUS_USAGE;
    }
    options->study = options->arguments->len ? AT(options->arguments, 0) : options->study;
    const char *work = options_work_path(options);
    g_autoptr(GPtrArray) generators = loadgen_names();
    g_autoptr(Study) study = study_load(options_study_path(options), generators, error);
    if (!study || !check_choices(options, study, work, error) || !deliver_check(options, error))
        return STATUS_USAGE;
    open_up_for_users(study);
    g_autoptr(Store) store = store_open(work, error);
    if (!store)
        return STATUS_USAGE;
    hide_from_git(work);
    Plan plan = {.study = study,
                 .work = work,
                 .output = options->output,
                 .settings = options_settings(options, study->settings),
                 .question = &options->question,
                 .fresh = options->fresh};
    double started = seconds_now();
    if (!experiment_run(&plan, store, error))
        return STATUS_USAGE;
    progress(PROGRESS_STEP, "took %s, with %s for copying, hashing, proving and relinking",
             format_duration(seconds_now() - started).text,
             format_duration(overhead_seconds()).text);
    g_autofree char *shown = path_for_people(work);
    progress(PROGRESS_STEP, "%s uses %s of disk; 'buildoff clean' frees all but the results", shown,
             format_bytes((double)tree_size(work)).text);
    g_autoptr(Dataset) dataset = dataset_from_session(store->session);
    return deliver(options, dataset, error);
}
