#include "cli/commands.h"

#include "base/files.h"
#include "base/progress.h"
#include "cli/terminal.h"
#include "report/compose.h"

#include <fcntl.h>
#include <unistd.h>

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

Status deliver(const Options *options, Dataset *dataset, GError **error)
{
    const Analysis *analysis = analyse(dataset, &options->question);
    Report *report = report_compose(analysis);
    report->colour = !options->output && terminal_has_colour(STDOUT_FILENO);
    g_autoptr(GString) text = g_string_new(NULL);
    options->format->render(report, text);
    terminal_clear_status();
    if (!write_report(options->output, text, error))
        return STATUS_USAGE;
    const Comparison *regression =
        options->gate ? analysis_find_regression(analysis, options->gate_limit) : NULL;
    if (regression)
        progress(PROGRESS_WARNING, "%s is worse than %s by more than %s on %s",
                 regression->variant->name, regression->baseline->name, options->gate,
                 regression->cell->label);
    return analysis_has_failure(analysis) ? STATUS_VARIANT_FAILED
           : regression                   ? STATUS_GATE
                                          : STATUS_DONE;
}
