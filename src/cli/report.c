#include "cli/commands.h"

#include "analysis/collect.h"
#include "analysis/hosts.h"
#include "base/files.h"
#include "report/hosts.h"
#include "store/read.h"
#include "store/store.h"

static bool read_runs(const Options *options, const char *path, HostRunList *runs, GError **error)
{
    Results *results = arena_keep(options->arena, results_new(), (GDestroyNotify)results_free);
    if (!results_read(results, path, error))
        return false;
    g_autoptr(HostRunList) last = results_last_runs(results);
    EACH (HostRun, run, last) {
        run->file = path;
        if (run->session && !session_rejudge(run->session, &options->question, error))
            return false;
        if (!options->only_hosts->len || strings_have(options->only_hosts, run->host))
            list_add(runs, run);
    }
    return last->len || fail(error, "%s holds no measurements yet", path);
}

Status deliver_stored(const Options *options, const Strings *paths, GError **error)
{
    Arena *arena = options->arena;
    HostRunList *runs = arena_list(arena);
    EACH (const char, path, paths)
        if (!read_runs(options, path, runs, error))
            return STATUS_USAGE;
    if (!runs->len && !fail(error, "the results are of no such host"))
        return STATUS_USAGE;
    Fleet *fleet = fleet_gather(arena, runs, options->force, error);
    if (!fleet)
        return STATUS_USAGE;
    Strings *variants = arena_list(arena), *workloads = arena_list(arena);
    EACH (Dataset, dataset, fleet->datasets) {
        dataset->settings = options_settings(options, dataset->settings);
        EACH (const VariantResult, variant, dataset->variants)
            list_add(variants, variant->name);
        EACH (const CellData, cell, dataset->cells)
            list_add(workloads, cell->workload);
    }
    /* A run has checked the names against its study. */
    if (!options->hosts->len && !question_check(&options->question, variants, workloads, error))
        return STATUS_USAGE;
    if (fleet->datasets->len == 1 && !fleet->failures->len)
        return deliver(options, AT(fleet->datasets, 0), error);
    fleet_analyse(fleet, &options->question);
    return deliver_gated(options, report_fleet(fleet), fleet->failures->len, error);
}

Status command_report(Options *options, GError **error)
{
    g_autoptr(Strings) paths = strings_new();
    if (!options->arguments->len)
        list_add(paths, path_join(options_work_path(options), STORE_FILE));
    if (paths->len && !path_exists(AT(paths, 0))) {
        fail(error, "there is no %s yet; 'buildoff run' makes it", AT(paths, 0));
        return STATUS_USAGE;
    }
    EACH (const char, given, options->arguments)
        list_add(paths, is_folder(given) ? path_join(given, STORE_FILE) : g_strdup(given));
    return deliver_check(options, error) ? deliver_stored(options, paths, error) : STATUS_USAGE;
}
