#include "cli/commands.h"

#include "import/import.h"

static bool read_import_options(const Options *options, ImportOptions *import, GError **error)
{
    static const char *const directions[] = {"higher", "lower", NULL}, *const marks[] = {
                                                                           "point", "comma", NULL};
    static const char *const separators[] = {"comma", "semicolon", "tab", "bar",
                                             "space", "none",      NULL};
    int direction = 0, mark = 0, separator = 0;
    if (!options->arguments->len)
        return fail(error, "stats needs at least one file, or - for standard input");
    if (options->names->len && options->names->len != options->arguments->len)
        return fail(error, "give --name once for each file");
    if (!options_choose("better", options->better, directions, &direction, error) ||
        !options_choose("decimal", options->decimal, marks, &mark, error) ||
        !options_choose("separator", options->separator, separators, &separator, error))
        return false;
    *import = (ImportOptions){.higher_is_better = direction < 0    ? UNSET
                                                  : direction == 0 ? YES
                                                                   : NO,
                              .paired = options->paired,
                              .by = options->by,
                              .names = options->names,
                              .judged = options->question.judged,
                              .value = options->value,
                              .separator = "\0,;\t| \n"[separator + 1],
                              .decimal = "\0.,"[mark + 1]};
    return true;
}

Status command_stats(Options *options, GError **error)
{
    ImportOptions import;
    g_autoptr(Dataset) dataset =
        read_import_options(options, &import, error) && deliver_check(options, error)
            ? import_files(options->arguments, &import, error)
            : NULL;
    if (!dataset)
        return STATUS_USAGE;
    g_autoptr(Strings) variants = TEXTS_OF(dataset->variants, name),
                       workloads = TEXTS_OF(dataset->cells, workload);
    if (!question_check(&options->question, variants, workloads, error))
        return STATUS_USAGE;
    dataset->command = options->command;
    dataset->settings = options_settings(options, dataset->settings);
    return deliver(options, dataset, error);
}
