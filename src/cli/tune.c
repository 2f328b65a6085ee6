#include "cli/commands.h"

#include "cli/workplace.h"
#include "report/tuning.h"

Status command_tune(Options *options, GError **error)
{
    Workplace workplace;
    const Tuning *tuning =
        options_take_study(options, "tune", error) && workplace_open(options, &workplace, error)
            ? tune(options->arena, &workplace.plan, workplace.store, error)
            : NULL;
    if (!tuning || !deliver_report(options, report_tuning(tuning), error))
        return STATUS_USAGE;
    return analysis_has_failure(tuning->analysis) ? STATUS_VARIANT_FAILED : STATUS_DONE;
}
