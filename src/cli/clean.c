#include "cli/commands.h"

#include "base/files.h"
#include "base/progress.h"
#include "building/adoption.h"
#include "building/work_folder.h"
#include "cli/workplace.h"

Status command_clean(Options *options, GError **error)
{
    if (!options_take_study(options, "clean", error))
        return STATUS_USAGE;
    const char *work = options_work_path(options);
    g_autofree char *results = path_join(work, STORE_FILE), *shown = path_for_people(work);
    if (!is_folder(work)) {
        progress(PROGRESS_STEP, "nothing to clean: %s is no work folder of buildoff's", shown);
        return STATUS_DONE;
    }
    /* Only for its lock. Nothing is written, so this works on a full disk. */
    g_autoptr(StoreFile) lock = NULL;
    if (path_exists(results) && !(lock = store_file_open(results, error)))
        return STATUS_USAGE;
    int64_t before = tree_size(work);
    work_adopt(work);
    if (!work_clean(work, error))
        return STATUS_USAGE;
    progress(PROGRESS_STEP, "freed %s; the results stay in %s",
             format_bytes((double)(before - tree_size(work))).text, shown);
    return STATUS_DONE;
}
