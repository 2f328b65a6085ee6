#include "cli/commands.h"

Status command_compare(Options *options, GError **error)
{
    guint count = options->arguments->len;
    if (count < 1 || count > 2) {
        fail(error, "compare takes one revision or two, as in 'buildoff compare main'");
        return STATUS_USAGE;
    }
    options->revisions.refs = options->arguments;
    options->arguments = arena_list(options->arena);
    return command_run(options, error);
}
