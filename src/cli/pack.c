#include "cli/commands.h"

#include "base/files.h"
#include "base/progress.h"
#include "cli/workplace.h"
#include "remote/pack.h"

Status command_pack_study(Options *options, GError **error)
{
    Workplace workplace;
    options->output = options->output ? options->output : PACK_DEFAULT_NAME;
    if (!options_take_study(options, "pack", error) ||
        !workplace_open(options, &workplace, error) ||
        !pack_write(workplace.study, FOR_OTHERS, NULL, workplace.plan.work, options->output, error))
        return STATUS_USAGE;
    progress(PROGRESS_STEP,
             "wrote %s (%s), with the source and all of the study's folder that git does not "
             "ignore; 'tar -tf' lists it",
             options->output, format_bytes((double)tree_size(options->output)).text);
    return STATUS_DONE;
}
