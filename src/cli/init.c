#include "cli/commands.h"

#include "base/files.h"
#include "base/progress.h"
#include "study/starter.h"

#include <errno.h>
#include <fcntl.h>

Status command_init(Options *options, GError **error)
{
    const char *folder = options->arguments->len ? AT(options->arguments, 0) : ".", *system = NULL;
    if ((options->arguments->len > 1 &&
         !fail(error, "init takes one folder; put the command of --run in quotes")) ||
        (!is_folder(folder) && !fail(error, "there is no folder %s", folder)) ||
        (options->run && !options->run[strspn(options->run, " \t\n")] &&
         !fail(error, "--run: the command is empty")))
        return STATUS_USAGE;
    g_autofree char *text = starter_study(folder, options->run, &system, error),
                    *path = path_join(folder, DEFAULT_STUDY), *shown = path_for_people(path);
    if (!text)
        return STATUS_USAGE;
    g_auto(Descriptor) fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST) {
        fail(error, "%s exists already, and stays as it is", shown);
        return STATUS_USAGE;
    }
    if ((fd < 0 || !fd_write(fd, text, strlen(text))) &&
        !fail_errno(error, "cannot write %s", shown))
        return STATUS_USAGE;
    progress(PROGRESS_STEP, "wrote %s for this %s project; %s'buildoff run%s%s' measures it", shown,
             system, options->run ? "" : "fill in its 'run', and ",
             options->arguments->len ? " " : "", options->arguments->len ? folder : "");
    return STATUS_DONE;
}
