#include "cli/commands.h"

#include "base/files.h"
#include "base/progress.h"
#include "init/starter.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool check_wishes(const Options *options, GError **error)
{
    const char *const commands[][2] = {
        {"run", options->run}, {"server", options->server}, {"suite", options->suite}};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i][1] && !commands[i][1][strspn(commands[i][1], " \t\n")])
            return fail(error, "--%s: the command is empty", commands[i][0]);
    if (options->suite && (options->run || options->server))
        return fail(error, "--suite takes the place of --run and --server; add other workloads to "
                           "the study afterwards");
    return !options->server || options->run ||
           fail(error, "--server needs its client too, as in --run 'wrk http://127.0.0.1:8080/'");
}

Status command_init(Options *options, GError **error)
{
    const char *folder = options->arguments->len ? AT(options->arguments, 0) : ".";
    if ((options->arguments->len > 1 &&
         !fail(error, "init takes one folder; put each command in quotes")) ||
        (!is_folder(folder) && !fail(error, "there is no folder %s", folder)) ||
        !check_wishes(options, error))
        return STATUS_USAGE;
    Wish wish = {options->suite ? options->suite : options->run, options->server, options->suite};
    FirstStudy study = starter_study(options->arena, folder, wish, error);
    const char *text = study.text;
    g_autofree char *path = path_join(folder, DEFAULT_STUDY), *shown = path_for_people(path);
    if (!text)
        return STATUS_USAGE;
    g_auto(Descriptor) fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST) {
        fail(error, "%s exists already, and stays as it is", shown);
        return STATUS_USAGE;
    }
    if (fd < 0 || !fd_write(fd, text, strlen(text))) {
        fail_errno(error, "cannot write %s", shown);
        if (fd >= 0)
            unlink(path);
        return STATUS_USAGE;
    }
    EACH (const char, remark, study.remarks)
        progress(PROGRESS_STEP, "%s", remark);
    progress(PROGRESS_STEP, "wrote %s for this %s project; %s'buildoff run%s%s' measures it", shown,
             study.system, wish.run ? "" : "fill in its 'run', and ",
             options->arguments->len ? " " : "", options->arguments->len ? folder : "");
    return STATUS_DONE;
}
