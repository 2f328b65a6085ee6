#include "cli/commands.h"

#include "report/diagnosis.h"

#define NOISE_SECONDS 8.0

Status command_doctor(Options *options, GError **error)
{
    if ((options->arguments->len && !fail(error, "doctor takes no arguments")) ||
        !deliver_check_document(options, error) || !deliver_check(options, error))
        return STATUS_USAGE;
    double budget = options_settings(options, settings_default()).budget;
    const CheckupList *checkups = doctor_check_tools(options->arena, error);
    const Noise *noise =
        checkups ? doctor_measure_noise(options->arena, budget > 0 ? budget : NOISE_SECONDS, error)
                 : NULL;
    return noise &&
                   deliver_report(options, report_diagnosis(options->arena, checkups, noise), error)
               ? STATUS_DONE
               : STATUS_USAGE;
}
