#include "cli/commands.h"

#include "analysis/collect.h"
#include "base/files.h"
#include "base/progress.h"
#include "cli/inquiry.h"
#include "export/export.h"
#include "export/folder.h"
#include "report/compose.h"
#include "study/passwords.h"

static bool has_measured(const void *data, const Session *session)
{
    const VariantResult *built = data, *measured = FIND(session->variants, name, built->name);
    return session->series->len && measured && variant_was_measured(measured, built);
}

/* The newest report that holds this very code, as Markdown. */
static char *describe_measurements(Arena *arena, ResultsFile *stored, const VariantResult *built)
{
    const Session *session = results_file_find_session(arena, stored, has_measured, built);
    if (!session) {
        progress(PROGRESS_WARNING, "%s has not been measured as it is now; 'buildoff run' would",
                 built->name);
        return g_strdup("Nothing: this build has not been measured.\n");
    }
    session_learn_passwords(session);
    Question question = {NULL, false, arena_list(arena), arena_list(arena), NULL};
    list_add(question.variants, built->name);
    g_autoptr(Dataset) dataset = dataset_from_session(session);
    GString *text = g_string_new(NULL);
    render_markdown(report_compose(analyse(dataset, &question)), text);
    return g_string_free(text, false);
}

Status command_export(Options *options, GError **error)
{
    Arena *arena = options->arena;
    Inquiry inquiry;
    if ((!options->to && !fail(error, "export needs --to DIR")) ||
        !export_check_folder(options->to, error) ||
        !options_open_inquiry(options, "export", &inquiry, error))
        return STATUS_USAGE;
    Strings *names = arena_list(arena), *labels = inquiry_labels(arena, &inquiry, true, error);
    list_add(names, inquiry.variant);
    bool variant_failed = false;
    const Experiment *experiment =
        labels ? inquiry_start(arena, &inquiry, names, labels, NULL, &variant_failed, error) : NULL;
    if (!experiment)
        return variant_failed ? STATUS_VARIANT_FAILED : STATUS_USAGE;

    g_autofree char *measured = describe_measurements(
                        arena, inquiry.stored, experiment_result(experiment, inquiry.variant)),
                    *folder = path_resolve(options->to, NULL);
    if (!export_write(experiment, inquiry.variant, measured, folder, error))
        return STATUS_USAGE;
    progress(PROGRESS_STEP, "exported %s; run %s/build.sh in a fresh copy of the source",
             inquiry.variant, options->to);
    return STATUS_DONE;
}
