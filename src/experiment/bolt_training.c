#include "experiment/bolt_training.h"

#include "base/progress.h"
#include "building/bolting.h"
#include "experiment/training.h"
#include "experiment/unwatched_code.h"
#include "process/interrupt.h"
#include "toolchain/bolt.h"

DEFINE_LIST(RunnerList, Runner)

typedef struct {
    Bolting *bolting;
    bool waits;        /* for the watcher's next turn, since stopping a server ends that too */
    bool server_is_up; /* before the run, and holds its file of counts open */
} Counting;

static bool find_code(Training *training, Proof *proof, RunnerList *runners, GError **error)
{
    const CellList *cells = training_cells(training, training->recipe->spec->bolt);
    EACH (const Cell, cell, cells) {
        FirstRun *first = training_run(training, cell, error);
        if (!first || !unwatched_code_find(proof, first, training->launcher, error))
            return false;
        g_autoptr(Trace) code = first_run_code(first);
        if (!proof_add_workload(proof, code, error)) {
            g_prefix_error(error, "training on %s: ", cell->label);
            return false;
        }
        list_add(runners, first->runner);
    }
    return true;
}

static bool begin_counting(void *data, GError **error)
{
    const Counting *counting = data;
    if (!counting->server_is_up)
        bolting_begin_run(counting->bolting);
    return true;
}

static bool end_counting(void *data, GError **error)
{
    enum { LOOKS = 6 };
    const Counting *counting = data;
    for (int look = 0; counting->waits && look < LOOKS && interrupt_check(NULL); look++) {
        g_usleep(BOLT_WATCHER_SECONDS * G_USEC_PER_SEC / (LOOKS - 2));
        bolting_save_counts(counting->bolting);
    }
    return interrupt_check(error);
}

static bool count(Launcher *launcher, const RunnerList *runners, Bolting *bolting,
                  bool with_watcher, GError **error)
{
    if (!bolting_instrument(bolting, with_watcher, error))
        return false;
    EACH (Runner, runner, runners) {
        const ServerSpec *server = runner->setup->workload->server;
        Counting counting = {bolting, server && server->stop != STOP_BY_ITSELF,
                             server && !server->for_each_run};
        bolting_begin_run(bolting);
        Observer observer = {begin_counting, end_counting, &counting};
        runner->timeout *= INSTRUMENTED_SLOWDOWN;
        runner->strays = STRAYS_WAIT;
        runner->observer = &observer;
        g_auto(Sample) sample = {0};
        bool ran = (!counting.server_is_up || setup_start_server(runner->setup, NULL, error)) &&
                   runner_run(runner, launcher, NULL, &sample, error);
        runner->observer = NULL;
        if (!ran ||
            (sample.status != RUN_OK && !fail(error, "with BOLT's counters, %s gave no result: %s",
                                              runner->setup->workload->name, sample.problem)) ||
            !setup_stop_server(runner->setup, NULL, error))
            return false;
        bolting_save_counts(bolting);
    }
    return true;
}

bool bolt_train(const Recipe *recipe, Launcher *launcher, Inputs *seen, ProfileCounts *counts,
                GError **error)
{
    progress(PROGRESS_STATUS, "%s: training BOLT", recipe->name);
    g_autoptr(Proof) proof = proof_new(recipe);
    g_autoptr(Training) training = training_new(recipe, launcher, seen, false, error);
    g_autoptr(RunnerList) runners = list_new();
    if (!training || !find_code(training, proof, runners, error))
        return false;
    g_autoptr(Bolting) bolting = bolting_new(recipe, proof->files, error);
    if (!bolting)
        return false;
    /* A watcher sees one start of a program in each run, so it is used only where it is needed. */
    bool with_watcher = bolting_needs_watcher(bolting);
    EACH (const Runner, runner, runners)
        with_watcher |= runner->setup->workload->server != NULL;
    return count(launcher, runners, bolting, with_watcher, error) &&
           (with_watcher || bolting_has_counts(bolting) ||
            count(launcher, runners, bolting, true, error)) &&
           bolting_finish(bolting, counts, error);
}

char *bolt_skipped(const Recipe *recipe)
{
    g_autoptr(json_t) record = bolting_record(recipe);
    const json_t *files = json_object_get(record, "files");
    g_autoptr(Strings) names = strings_new();
    for (size_t i = 0; i < json_array_size(files); i++) {
        g_autoptr(Strings) skipped = json_get_strings(json_array_get(files, i), "skipped");
        EACH (const char, name, skipped)
            strings_include(names, name);
    }
    return strings_join(names, ", ");
}
