#include "cli/commands.h"

#include "cli/inquiry.h"
#include "explain/explain.h"
#include "report/explanation.h"

Status command_explain(Options *options, GError **error)
{
    Inquiry inquiry;
    int profiler = PROFILER_ANY;
    if (!options_choose("profiler", options->profiler, profiler_names, &profiler, error) ||
        !deliver_check_document(options, error) ||
        (options->question.workloads->len > 1 &&
         !fail(error, "explain looks into one workload at a time")) ||
        !options_open_inquiry(options, "explain", &inquiry, error))
        return STATUS_USAGE;
    inquiry.profiler = (Profiler)profiler;
    bool variant_failed = false;
    const Explanation *explanation = explain(options->arena, &inquiry, &variant_failed, error);
    if (!explanation)
        return variant_failed ? STATUS_VARIANT_FAILED : STATUS_USAGE;
    return deliver_report(options, report_explanation(explanation), error) ? STATUS_DONE
                                                                           : STATUS_USAGE;
}
