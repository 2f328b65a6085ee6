#include "cli/commands.h"

#include "base/files.h"
#include "base/progress.h"
#include "build/listing.h"
#include "cli/terminal.h"
#include "process/tool.h"
#include "report/compose.h"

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
    return !options->format->needs_samples ||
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

Status deliver_status(const Options *options, const AnalysisList *analyses)
{
    bool failed = false, slower = false;
    EACH (const Analysis, analysis, analyses) {
        const Comparison *regression =
            options->gate ? analysis_find_regression(analysis, options->gate_limit) : NULL;
        bool names_metric =
            regression && regression->cell->id != METRIC_OWN && !regression->cell->further;
        if (regression)
            progress(PROGRESS_WARNING, "%s%s%s is worse than %s by more than %s on %s%s%s",
                     analyses->len > 1 ? analysis->dataset->host : "",
                     analyses->len > 1 ? ": " : "", regression->variant->name,
                     regression->baseline->name, options->gate, regression->cell->label,
                     names_metric ? ", in " : "", names_metric ? regression->cell->metric : "");
        failed |= analysis_has_failure(analysis);
        slower |= regression != NULL;
    }
    return failed ? STATUS_VARIANT_FAILED : slower ? STATUS_GATE : STATUS_DONE;
}

Status deliver(const Options *options, Dataset *dataset, GError **error)
{
    Report *report = report_compose(analyse(dataset, &options->question));
    return deliver_report(options, report, error) ? deliver_status(options, report->analyses)
                                                  : STATUS_USAGE;
}
