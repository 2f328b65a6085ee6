#include "cli/commands.h"

#include "cli/workplace.h"
#include "remote/dispatch.h"

bool options_name_hosts(const Options *options)
{
    EACH (const char, host, options->hosts)
        if (!g_str_equal(host, "local"))
            return true;
    return false;
}

Status run_on_hosts(const Options *options, const Range *range, GError **error)
{
    Workplace workplace;
    int64_t nodes = 1;
    if (options->nodes && !parse_integer(options->nodes, 1, MAX_NODES, &nodes, error)) {
        g_prefix_error(error, "--nodes: ");
        return STATUS_USAGE;
    }
    Dispatch dispatch = {.hosts = options->hosts,
                         .reach = &options->reach,
                         .nodes = (int)nodes,
                         .settings = options->settings,

                         .range = range};
    if (!dispatch_check(&dispatch, error) || !workplace_open(options, &workplace, error) ||
        !dispatch_run(&dispatch, &workplace.plan, workplace.store, error))
        return STATUS_USAGE;
    return deliver_store(options, workplace.store, error);
}
