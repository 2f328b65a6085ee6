#include "cli/commands.h"

#include "analysis/collect.h"
#include "base/files.h"
#include "base/overhead.h"
#include "base/progress.h"
#include "cli/workplace.h"
#include "experiment/experiment.h"
#include "report/preview.h"

static Status preview(const Options *options, GError **error)
{
    Workplace workplace;
    const Preview *preview =
        workplace_read(options, &workplace, error) && deliver_check_document(options, error)
            ? experiment_preview(options->arena, &workplace.plan, error)
            : NULL;
    if (!preview || !deliver_report(options, report_preview(options->arena, preview), error))
        return STATUS_USAGE;
    return preview->failures ? STATUS_VARIANT_FAILED : STATUS_DONE;
}

Status command_run(Options *options, GError **error)
{
    Workplace workplace;
    if (!options_take_study(options, "run", error))
        return STATUS_USAGE;
    if (options->dry_run)
        return preview(options, error);
    if (options_name_hosts(options))
        return run_on_hosts(options, NULL, error);
    double started = seconds_now();
    if (!workplace_open(options, &workplace, error) ||
        !experiment_run(&workplace.plan, workplace.store, error))
        return STATUS_USAGE;
    progress(PROGRESS_STEP, "took %s, with %s for copying, hashing, proving and relinking",
             format_duration(seconds_now() - started).text,
             format_duration(overhead_seconds()).text);
    g_autofree char *shown = path_for_people(workplace.plan.work);
    progress(PROGRESS_STEP, "%s uses %s of disk; 'buildoff clean' frees all but the results", shown,
             format_bytes((double)tree_size(workplace.plan.work)).text);
    g_autoptr(Dataset) dataset = dataset_from_session(workplace.store->session);
    return deliver(options, dataset, error);
}
