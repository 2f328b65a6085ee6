#include "cli/commands.h"

#include "analysis/collect.h"
#include "analysis/hosts.h"
#include "base/files.h"
#include "report/hosts.h"
#include "report/run_list.h"
#include "report/timeline.h"
#include "store/read.h"
#include "store/store.h"

typedef struct {
    int64_t wanted, seen;
} Count;

static bool count_run(void *data, const HostRunList *runs)
{
    Count *count = data;
    return ++count->seen < count->wanted;
}

/* Up to the end of the run that is asked for, since a later one may add to its series. */
static bool read_results(const Options *options, const char *path, Results *results, GError **error)
{
    Count count = {0};
    if (!options->run_number)
        return results_read(results, path, NULL, error);
    if (!parse_integer(options->run_number, 1, INT32_MAX, &count.wanted, NULL))
        return fail(error, "--run takes a number from 'buildoff report --list', not '%s'",
                    options->run_number);
    return results_read(results, path, &(RunVisitor){count_run, &count}, error) &&
           (count.seen == count.wanted || fail(error, "%s has no run %s, but only %d; see --list",
                                               path, options->run_number, (int)count.seen));
}

static bool read_runs(const Options *options, const char *path, HostRunList *runs, GError **error)
{
    Results *results = arena_keep(options->arena, results_new(), (GDestroyNotify)results_free);
    if (!read_results(options, path, results, error))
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

static Status deliver_timelines(const Options *options, const HostRunList *runs, GError **error)
{
    bool failed = false;
    EACH (const HostRun, run, runs) {
        const Timeline *timeline = run->session ? run->session->timeline : NULL;
        if (!run->failure && !timeline) {
            fail(error, "%s ends with a run, which cannot share a report with a bisect or history",
                 run->file);
            return STATUS_USAGE;
        }
        failed |= run->failure || !timeline->levels->len;
    }
    if ((options_limit(options) >= 0 &&
         !fail(error, "these results are of a bisect or history, which has no gate")) ||
        !deliver_check_document(options, error) ||
        !deliver_report(options, report_timelines(options->arena, runs), error))
        return STATUS_USAGE;
    return failed ? STATUS_VARIANT_FAILED : STATUS_DONE;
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
    EACH (const HostRun, run, runs)
        if (run->session && run->session->timeline)
            return deliver_timelines(options, runs, error);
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

Status deliver_store(const Options *options, const Store *store, GError **error)
{
    g_autoptr(Strings) paths = list_new();
    list_add(paths, store->path);
    return deliver_stored(options, paths, error);
}

static Status list_runs(const Options *options, const char *path, GError **error)
{
    if (options->run_number && !fail(error, "give either --list or --run"))
        return STATUS_USAGE;
    Report *report = deliver_check_document(options, error)
                         ? report_stored_runs(options->arena, path, error)
                         : NULL;
    return report && deliver_report(options, report, error) ? STATUS_DONE : STATUS_USAGE;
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
    if (!deliver_check(options, error) ||
        ((options->list || options->run_number) && paths->len > 1 &&
         !fail(error, "--list and --run take one results file")))
        return STATUS_USAGE;
    return options->list ? list_runs(options, AT(paths, 0), error)
                         : deliver_stored(options, paths, error);
}
