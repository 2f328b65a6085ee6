#include "cli/commands.h"

/* A...B, where A defaults to HEAD and B to the working tree. In :/text, dots belong to the text. */
static void split_at_dots(Arena *arena, const char *typed, Revisions *revisions)
{
    const char *dots = *typed == ':' ? NULL : strstr(typed, "...");
    if (!dots)
        return;
    revisions->wants_fork = true;
    revisions->refs = arena_list(arena);
    list_add(revisions->refs,
             dots == typed ? "HEAD" : arena_printf(arena, "%.*s", (int)(dots - typed), typed));
    if (dots[3])
        list_add(revisions->refs, dots + 3);
}

Status command_compare(Options *options, GError **error)
{
    guint count = options->arguments->len;
    if (count < 1 || count > 2) {
        fail(error, "compare takes one revision or two, as in 'buildoff compare main'");
        return STATUS_USAGE;
    }
    options->needs_build = "compare";
    options->revisions.refs = options->arguments;
    if (count == 1)
        split_at_dots(options->arena, AT(options->arguments, 0), &options->revisions);
    options->arguments = arena_list(options->arena);
    return command_run(options, error);
}
