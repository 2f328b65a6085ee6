#include "cli/commands.h"

#include "base/files.h"
#include "base/progress.h"
#include "build/listing.h"
#include "cli/terminal.h"
#include "process/tool.h"
#include "report/compose.h"
#include "report/gate.h"

#include <fcntl.h>
#include <unistd.h>

/* A slip after -o must not cost a source file, or one that the study reads. */
static bool belongs_to_project(const char *path, const char *study)
{
    char first;
    if (!is_file(path) || !file_peek(path, 0, &first, 1) || is_own_output(path))
        return false;
    g_autofree char *folder = g_path_get_dirname(path), *text = file_text(study),
                    *name = g_regex_escape_string(path_name(path), -1),
                    *as_word = g_strdup_printf("(?<![\\w.-])%s(?![\\w.-])", name);
    if (g_regex_match_simple("\\.([ch](c|h|pp|xx)?|[sS]|ya?ml|patch)$", path, G_REGEX_RAW, 0) ||
        (text && g_regex_match_simple(as_word, text, G_REGEX_RAW, 0)))
        return true;
    g_autofree char *tracked = tool_line(command_new("git", "--literal-pathspecs", "-C", folder,
                                                     "ls-files", "--", path_name(path), NULL));
    return tracked && *tracked;
}

bool deliver_check(const Options *options, GError **error)
{
    const char *path = options->output;
    if (options->fail_if_unclear && options_limit(options) < 0)
        return fail(error, "--fail-if-unclear needs a limit, such as --fail-if-slower 2%%");
    if (!path)
        return true;
    g_autofree char *folder = g_path_get_dirname(path), *resolved = path_resolve(path, NULL);
    g_autofree char *study = path_resolve(options_study_path(options), NULL);
    bool precious =
        g_str_equal(resolved, study) || g_str_equal(path_name(resolved), "results.jsonl");
    EACH (const char, argument, options->arguments) {
        g_autofree char *input = path_resolve(argument, NULL);
        precious |= g_str_equal(input, resolved);
    }
    if (precious || is_folder(path))
        return fail(error, "cannot write the report to %s, which is %s", path,
                    precious ? "an input" : "a folder");
    if (belongs_to_project(resolved, study))
        return fail(error,
                    "%s is one of your project's files, and would be lost; choose another name",
                    path);
    return access(path_exists(path) ? path : folder, W_OK) == 0 ||
           fail_errno(error, "cannot write %s", path);
}

static bool write_report(const char *path, const GString *text, GError **error)
{
    g_auto(Descriptor) fd =
        path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : dup(STDOUT_FILENO);
    return (fd >= 0 && fd_write(fd, text->str, text->len)) ||
           fail_errno(error, "cannot write %s", path ? path : "the report");
}

bool deliver_check_document(const Options *options, GError **error)
{
    return options->format->needs != NEEDS_SAMPLES ||
           fail(error, "the format %s is for measurements; choose text, markdown, html or json",
                options->format->name);
}

bool deliver_report(const Options *options, Report *report, GError **error)
{
    report->colour = !options->output && terminal_has_colour(STDOUT_FILENO);
    g_autoptr(GString) text = g_string_new(NULL);
    options->format->render(report, text);
    terminal_clear_status();
    return write_report(options->output, text, error);
}

static void warn_of_regression(const Gate *gate, bool names_host)
{
    const Offender *worst = AT(gate->offenders, 0);
    const Comparison *regression = worst->comparison;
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
        warn_of_regression(gate, report->analyses->len > 1);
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
