#include "cli/commands.h"

#include "base/units.h"
#include "cli/workplace.h"
#include "report/tuning.h"

Status command_tune(Options *options, GError **error)
{
    Workplace workplace;
    double max_loss = 0;
    options->needs_build = "tune";
    if (options->max_loss && !parse_percentage(options->max_loss, &max_loss, error)) {
        g_prefix_error(error, "--max-loss: ");
        return STATUS_USAGE;
    }
    if (!options_take_study(options, "tune", error) || !workplace_open(options, &workplace, error))
        return STATUS_USAGE;
    if (options->max_loss)
        workplace.study->tune.max_loss = max_loss;
    const Tuning *tuning = tune(options->arena, &workplace.plan, workplace.store, error);
    if (!tuning || !deliver_report(options, report_tuning(tuning), error))
        return STATUS_USAGE;
    return tuning->saw_kill || analysis_has_failure(tuning->analysis) ? STATUS_VARIANT_FAILED
                                                                      : STATUS_DONE;
}
