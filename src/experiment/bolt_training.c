#include "experiment/bolt_training.h"

#include "base/progress.h"
#include "building/bolting.h"
#include "experiment/training.h"
#include "experiment/unwatched_code.h"
#include "process/interrupt.h"
#include "toolchain/bolt.h"

DEFINE_LIST(FirstRunList, const FirstRun)

typedef struct {
    Bolting *bolting;
    bool waits;        /* for the watcher's next turn, since stopping a service ends that too */
    bool has_services; /* they start before the run, and hold their files of counts open */
} Counting;

static bool find_code(Training *training, Proof *proof, FirstRunList *trained, GError **error)
{
    const CellList *cells = training_cells(training, training->recipe->spec->bolt);
    EACH (const Cell, cell, cells) {
        FirstRun *first = training_run(training, cell, error);
        if (!first ||
            !unwatched_code_find(proof, &training->context, first, training->launcher, error))
            return false;
        g_autoptr(Trace) code = first_run_code(first);
        if (!proof_add_workload(proof, code, error)) {
            g_prefix_error(error, "training on %s: ", cell->label);
            return false;
        }
        list_add(trained, first);
    }
    return true;
}

static bool begin_counting(void *data, const Observed *run, GError **error)
{
    const Counting *counting = data;
    if (!counting->has_services)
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

static bool count(Launcher *launcher, const FirstRunList *trained, Bolting *bolting,
                  bool with_watcher, GError **error)
{
    if (!bolting_instrument(bolting, with_watcher, error))
        return false;
    EACH (const FirstRun, first, trained) {
        Counting counting = {bolting, .has_services = first->workload->services->len};
        EACH (const ProcessSpec, service, first->workload->services)
            counting.waits |= service->stop != STOP_BY_ITSELF;
        bolting_begin_run(bolting);
        training_allow_for_counting(first->deployment);
        RunOptions options = {.cold = true,
                              .observer = {&counting, begin_counting, end_counting},
                              .waits_for_strays = true};
        g_auto(Sample) sample = {0};
        if (!deployment_run(first->deployment, launcher, &options, &sample, error))
            return false;
        if (sample.status != RUN_OK)
            return fail(error, "with BOLT's counters, %s gave no result: %s", first->workload->name,
                        sample.problem);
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
    g_autoptr(FirstRunList) trained = list_new();
    if (!training || !find_code(training, proof, trained, error))
        return false;
    g_autoptr(Bolting) bolting = bolting_new(recipe, proof->files, error);
    if (!bolting)
        return false;
    /* A watcher sees one start of a program in each run, so it is used only where it is needed. */
    bool with_watcher = bolting_needs_watcher(bolting);
    EACH (const FirstRun, first, trained)
        with_watcher |= first->workload->services->len > 0;
    return count(launcher, trained, bolting, with_watcher, error) &&
           (with_watcher || bolting_has_counts(bolting) ||
            count(launcher, trained, bolting, true, error)) &&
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
