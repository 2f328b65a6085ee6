/* `bisect` and `history`, which differ in how they name a range and how closely they look at it. */
#include "cli/commands.h"

#include "cli/workplace.h"
#include "history/history.h"

static Status search(Options *options, const char *from, const char *to, bool is_history,
                     GError **error)
{
    Workplace workplace;
    options->needs_build = is_history ? "history" : "bisect";
    options->arguments = arena_list(options->arena);
    Range *range = options_take_study(options, "", error) &&
                           deliver_check_document(options, error) &&
                           workplace_read(options, &workplace, error)
                       ? range_read(options->arena, workplace.study->source, from, to, error)
                       : NULL;
    if (!range)
        return STATUS_USAGE;
    range->text.is_history = is_history;
    if (options_name_hosts(options))
        return run_on_hosts(options, range, error);
    if (!workplace_open_store(options, &workplace, error) ||
        !history_run(&workplace.plan, workplace.like, range, workplace.store, error))
        return STATUS_USAGE;
    return deliver_store(options, workplace.store, error);
}

Status command_bisect(Options *options, GError **error)
{
    if (options->arguments->len == 2)
        return search(options, AT(options->arguments, 0), AT(options->arguments, 1), false, error);
    fail(error, "bisect takes two revisions, the older first, as in 'buildoff bisect v1.0 main'");
    return STATUS_USAGE;
}

Status command_history(Options *options, GError **error)
{
    const char *range = options->arguments->len == 1 ? AT(options->arguments, 0) : NULL,
               *dots = range ? strstr(range, "..") : NULL;
    if (!range || strstr(range, "...")) {
        fail(error, "history takes one range with two dots, as in 'buildoff history v1.0..main'");
        return STATUS_USAGE;
    }
    if (!dots)
        return search(options, NULL, range, true, error);
    return search(options,
                  dots == range ? "HEAD"
                                : arena_printf(options->arena, "%.*s", (int)(dots - range), range),
                  dots[2] ? dots + 2 : "HEAD", true, error);
}
