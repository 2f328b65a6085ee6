#include "cli/commands.h"

#include "analysis/doubts.h"
#include "base/files.h"
#include "base/progress.h"
#include "base/seal.h"
#include "cli/terminal.h"
#include "process/interrupt.h"
#include "report/compose.h"
#include "report/gate.h"

#include <unistd.h>

bool deliver_check(const Options *options, GError **error)
{
    const char *path = options->output;
    if (options->fail_if_unclear && options_limit(options) < 0)
        return fail(error, "--fail-if-unclear needs a limit, such as --fail-if-slower 2%%");
    if (!path)
        return true;
    g_autofree char *resolved = path_resolve(path, NULL),
                    *study = path_resolve(options_study_path(options), NULL);
    bool is_input = g_str_equal(resolved, study) || g_str_equal(path_name(resolved), STORE_FILE);
    EACH (const char, argument, options->arguments) {
        g_autofree char *input = path_resolve(argument, NULL);
        is_input |= g_str_equal(input, resolved);
    }
    return is_input ? fail(error, "cannot write the report to %s, which is an input", path)
                    : sealed_file_check(path, error);
}

bool deliver_check_document(const Options *options, GError **error)
{
    return options->format->needs != NEEDS_SAMPLES ||
           fail(error, "the format %s is for measurements; choose text, markdown, html or json",
                options->format->name);
}

bool deliver_report(const Options *options, Report *report, GError **error)
{
    if (!interrupt_check(error))
        return false;
    report->colour = !options->output && terminal_has_colour(STDOUT_FILENO);
    g_autoptr(GString) text = g_string_new(NULL);
    options->format->render(report, text);
    terminal_clear_status();
    return sealed_file_write(options->output, text->str, text->len, error);
}

static void warn_of_regression(Arena *arena, const Gate *gate, bool names_host)
{
    const Offender *worst = AT(gate->offenders, 0);
    const Comparison *regression = worst->comparison;
    const char *failures = comparison_failures(arena, regression);
    if (failures) {
        progress(PROGRESS_WARNING, "on %s, %s", regression->cell->label, failures);
        return;
    }
    bool names_metric = regression->cell->id != METRIC_OWN && !regression->cell->further;
    progress(PROGRESS_WARNING, "%s%s%s is worse than %s by more than %g%% on %s%s%s",
             names_host ? worst->analysis->dataset->host : "", names_host ? ": " : "",
             regression->variant->name, regression->baseline->name, 100 * gate->limit,
             regression->cell->label, names_metric ? ", in " : "",
             names_metric ? regression->cell->metric : "");
}

Status deliver_gated(const Options *options, Report *report, bool host_failed, GError **error)
{
    double limit = options_limit(options);
    const Gate *gate =
        limit >= 0 ? gate_decide(report->arena, report->analyses, host_failed, limit) : NULL;
    if (gate)
        report_open_with_gate(report, gate);
    if (!deliver_report(options, report, error))
        return STATUS_USAGE;
    GateStatus outcome = gate ? gate->status : GATE_PASSED;
    if (outcome == GATE_FAILED)
        warn_of_regression(report->arena, gate, report->analyses->len > 1);
    if (outcome == GATE_UNCLEAR)
        progress(PROGRESS_WARNING, "the gate could not tell%s",
                 options->fail_if_unclear ? "" : "; --fail-if-unclear would make that a failure");
    bool failed = host_failed;
    EACH (const Analysis, analysis, report->analyses)
        failed |= analysis_has_failure(analysis);
    return failed                                                ? STATUS_VARIANT_FAILED
           : outcome == GATE_FAILED                              ? STATUS_GATE
           : outcome == GATE_UNCLEAR && options->fail_if_unclear ? STATUS_GATE_UNCLEAR
                                                                 : STATUS_DONE;
}

Status deliver(const Options *options, Dataset *dataset, GError **error)
{
    return deliver_gated(options, report_compose(analyse(dataset, &options->question)), false,
                         error);
}
