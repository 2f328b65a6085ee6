#include "measure/reset.h"

#include "base/files.h"

static void doubt(Setup *setup, const char *reason)
{
    setup->reset_doubt = reason;
    EACH (DataFolder, folder, setup->folders)
        if (!setup->workload->reset_is_stated)
            g_clear_pointer(&folder->snapshot, snapshot_free);
}

bool reset_prepare(Setup *setup, GError **error)
{
    enum { LOOKS = 10, LOOK_MICROSECONDS = 50000 };
    if (setup->workload->reset == RESET_NEVER)
        return true;
    for (int look = 0; look < LOOKS && setup_has_processes(setup); look++)
        g_usleep(LOOK_MICROSECONDS);
    if (setup_has_processes(setup))
        doubt(setup, "its setup left processes running, which may be using the data");
    if (setup->reset_doubt && !setup->workload->reset_is_stated)
        return true;
    EACH (DataFolder, folder, setup->folders) {
        g_autofree char *copy = g_strconcat(folder->path, ".as-set-up", NULL);
        if (!(folder->snapshot = snapshot_take(folder->path, copy, error))) {
            g_prefix_error(error,
                           "its data could not be copied, which 'reset: never' would spare: ");
            return false;
        }
    }
    return true;
}

static bool writes_in(const Trace *trace, const char *folder)
{
    g_autoptr(Strings) written = table_sorted_keys(trace->written);
    EACH (const char, path, written)
        if (path_inside(path, folder))
            return true;
    return false;
}

/* Such as a database's log on another disk, which would then no longer fit the rest. */
static bool writes_through(const Setup *setup, const Watch *watch, const char *path)
{
    g_autofree char *target = is_link(path) ? path_resolve(path, NULL) : NULL;
    return target && !setup_holds(setup, target) && (is_folder(target) || is_file(target)) &&
           (writes_in(watch->client, target) || writes_in(watch->server, target) ||
            writes_in(watch->apart, target));
}

static bool writes_through_a_link(const Setup *setup, const Watch *watch)
{
    EACH (const DataFolder, folder, setup->folders) {
        g_autoptr(Strings) names = is_link(folder->path) ? strings_new() : tree_list(folder->path);
        strings_add(names, "");
        EACH (const char, name, names) {
            g_autofree char *path = path_join(folder->path, name);
            if (writes_through(setup, watch, path))
                return true;
        }
    }
    return false;
}

void reset_consider(Setup *setup, const Watch *watch)
{
    const Workload *workload = setup->workload;
    const ProcessSpec *server = FIND(workload->services, name, SERVER_NAME);
    if (workload->reset == RESET_NEVER || setup->reset_doubt)
        return;
    if (writes_through_a_link(setup, watch))
        doubt(setup, "it writes through a link that leads out of its data folder, and what lies "
                     "there cannot be put back");
    else if (server && server->for_each_run && workload_keeps_services(workload) &&
             writes_in(watch->apart, setup->data))
        doubt(setup,
              "a service that outlasts the server writes in $DATA, and not in its own folder");
}
