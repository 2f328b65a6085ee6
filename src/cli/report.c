#include "cli/commands.h"

#include "analysis/collect.h"
#include "base/files.h"
#include "store/read.h"
#include "store/store.h"

static const char *results_path(const Options *options)
{
    const char *given =
        options->arguments->len ? AT(options->arguments, 0) : options_work_path(options);
    return !options->arguments->len || is_folder(given)
               ? arena_take_text(options->arena, path_join(given, STORE_FILE))
               : given;
}

static const Session *read_session(const Options *options, Results *results, GError **error)
{
    const char *path = results_path(options);
    if (!results_read(results, path, error))
        return NULL;
    const Session *session = results_last_session(results);
    if (!session)
        fail(error, "%s holds no measurements yet", path);
    return session;
}

Status command_report(Options *options, GError **error)
{
    if (options->arguments->len > 1) {
        fail(error, "report reads one results file at a time");
        return STATUS_USAGE;
    }
    g_autoptr(Results) results = results_new();
    const Session *session =
        deliver_check(options, error) ? read_session(options, results, error) : NULL;
    if (!session)
        return STATUS_USAGE;
    g_autoptr(Dataset) dataset = dataset_from_session(session);
    dataset->settings = options_settings(options, dataset->settings);
    return question_check(&options->question, dataset->variants, dataset->cells, error)
               ? deliver(options, dataset, error)
               : STATUS_USAGE;
}
