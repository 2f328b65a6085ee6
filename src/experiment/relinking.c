#include "experiment/relinking.h"

#include "base/progress.h"
#include "experiment/own_code.h"
#include "experiment/warmup.h"
#include "process/interrupt.h"

enum { TRIES = 2 };

/* Programs can depend on their layout, as by checking their own bytes. */
static bool still_works(Experiment *experiment, const Entrant *entrant, GError **error)
{
    const Workload *tried = NULL;
    EACH (const Contest, contest, experiment->contests) {
        EACH (const Seat, seat, contest->seats) {
            if (seat->entrant != entrant || contest->workload == tried)
                continue;
            tried = contest->workload;
            g_auto(Sample) sample = {.status = RUN_FAILED};
            for (int try = 0; try < TRIES && sample.status != RUN_OK; try++) {
                /* A watch makes a server start and stop with the run. */
                g_autoptr(Arena) arena = arena_new();
                Watch watch = watch_new(arena);
                if (!runner_run(seat->runner, experiment->launcher,
                                tried->server && seat->watched ? &watch : NULL, &sample, error) ||
                    !setup_stop_server(seat->runner->setup, NULL, error))
                    return false;
                contest_check_output(contest, seat, &sample);
            }
            if (sample.status != RUN_OK)
                return fail(error, "relinked, it fails on %s: %s", contest->label, sample.problem);
        }
    }
    return true;
}

static bool prepare_entrant(Experiment *experiment, Entrant *entrant, GError **error)
{
    g_autoptr(OwnFileList) files = own_code_unshared(experiment, entrant);
    if (!files->len)
        return fail(error, entrant->proof->files->len ? "the other variants run its code too"
                                                      : "it runs no code that the build linked");
    progress(PROGRESS_STATUS, "%s: relinking", entrant->name);
    g_autoptr(Layouts) layouts = layouts_new(entrant->recipe, files, error);
    if (!layouts || !still_works(experiment, entrant, error))
        return false;
    entrant->layouts = g_steal_pointer(&layouts);
    return true;
}

bool relinking_prepare(Experiment *experiment, GError **error)
{
    if (experiment->plan->settings.layouts == 1 || !experiment->project) {
        if (experiment->entrants->len > 1)
            store_add_note(experiment->store, "one-layout",
                           "Each program was measured in one code layout. " ONE_LAYOUT_MEANING);
        return true;
    }
    g_autoptr(GHashTable) by_reason = table_new();
    EACH (Entrant, entrant, experiment->entrants) {
        g_autoptr(GError) problem = NULL;
        if (entrant->result->error || prepare_entrant(experiment, entrant, &problem))
            continue;
        if (!interrupt_check(error))
            return false;
        const char *others = g_hash_table_lookup(by_reason, problem->message);
        g_hash_table_replace(
            by_reason, g_strdup(problem->message),
            g_strconcat(others ? others : "", others ? ", " : "", entrant->name, NULL));
    }
    g_autoptr(Strings) reasons = table_sorted_keys(by_reason);
    EACH (const char, reason, reasons)
        store_add_note(experiment->store, "one-layout",
                       "Only one code layout of %s could be measured. " ONE_LAYOUT_MEANING
                       " The cause: %s%s",
                       (const char *)g_hash_table_lookup(by_reason, reason), reason,
                       strchr(reason, '\n') ? "" : ".");
    return true;
}

bool relinking_apply(Experiment *experiment, int number, GError **error)
{
    EACH (Entrant, entrant, experiment->entrants) {
        if (!entrant->layouts || entrant->layout == number)
            continue;
        if (!layouts_apply(entrant->layouts, experiment->seed, number, error)) {
            g_prefix_error(error, "cannot relink %s: ", entrant->name);
            return false;
        }
        entrant->layout = experiment->layout = number;
    }
    return true;
}

double relinking_seconds(const Experiment *experiment)
{
    double seconds = 0;
    EACH (const Entrant, entrant, experiment->entrants)
        seconds += entrant->layouts ? layouts_seconds(entrant->layouts) : 0;
    return seconds;
}
