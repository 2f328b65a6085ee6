#include "experiment/bolt_training.h"

#include "base/progress.h"
#include "build/bolting.h"
#include "experiment/warmup.h"
#include "process/interrupt.h"
#include "toolchain/bolt.h"

#define INSTRUMENTED_SLOWDOWN 20

typedef struct {
    Bolting *bolting;
    bool waits;        /* for the watcher's next turn, since stopping a server ends that too */
    bool server_is_up; /* before the run, and holds its file of counts open */
} Counting;

static bool find_code(Experiment *experiment, Arena *arena, Entrant *entrant, SeatList *seats,
                      GHashTable *inputs, GError **error)
{
    EACH (const char, name, entrant->context.variant->build.bolt) {
        const Workload *workload = FIND(experiment->plan->study->workloads, name, name);
        const OutputRules *rules = output_rules_new(arena, workload);
        ParamsList *combinations = params_combine(arena, workload->sweeps);
        EACH (const Params, params, combinations) {
            Seat *seat = arena_make(arena, Seat);
            seat->entrant = entrant;
            if (!seat_set_up(arena, seat, workload, params, rules, error) ||
                !seat_first_run(experiment, seat, NULL, error) ||
                !setup_stop_server(seat->runner->setup, NULL, error) || !seat_prove(seat, error)) {
                g_prefix_error(error, "training on %s: ", name);
                return false;
            }
            seat_collect_inputs(experiment, seat, inputs);
            list_add(seats, seat);
        }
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
    for (int look = 0; counting->waits && look < LOOKS && !interrupt_signal(); look++) {
        g_usleep(BOLT_WATCHER_SECONDS * G_USEC_PER_SEC / (LOOKS - 2));
        bolting_save_counts(counting->bolting);
    }
    return interrupt_check(error);
}

static bool count(Experiment *experiment, const SeatList *seats, Bolting *bolting,
                  bool with_watcher, GError **error)
{
    if (!bolting_instrument(bolting, with_watcher, error))
        return false;
    EACH (const Seat, seat, seats) {
        Runner *runner = seat->runner;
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
                   runner_run(runner, experiment->launcher, NULL, &sample, error);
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

static bool apply(Experiment *experiment, Arena *arena, Entrant *entrant, GHashTable *inputs,
                  ProfileCounts *counts, GError **error)
{
    SeatList *seats = arena_list(arena);
    if (!find_code(experiment, arena, entrant, seats, inputs, error))
        return false;
    g_autoptr(Bolting) bolting = bolting_new(entrant->recipe, entrant->proof->files, error);
    if (!bolting)
        return false;
    /* A watcher sees one start of a program in each run, so it is used only where it is needed. */
    bool with_watcher = bolting_needs_watcher(bolting);
    EACH (const Seat, seat, seats)
        with_watcher |= seat->runner->setup->workload->server != NULL;
    return count(experiment, seats, bolting, with_watcher, error) &&
           (with_watcher || bolting_has_counts(bolting) ||
            count(experiment, seats, bolting, true, error)) &&
           bolting_finish(bolting, counts, error);
}

bool entrant_apply_bolt(Experiment *experiment, Entrant *entrant, GHashTable *inputs,
                        ProfileCounts *counts, GError **error)
{
    progress(PROGRESS_STATUS, "%s: training BOLT", entrant->name);
    g_autoptr(Arena) arena = arena_new();
    entrant->proof = arena_keep(arena, proof_new(entrant->recipe), (GDestroyNotify)proof_free);
    bool applied = apply(experiment, arena, entrant, inputs, counts, error);
    entrant->proof = NULL;
    entrant_leave_setups(entrant);
    return applied;
}

void entrant_note_bolt(Experiment *experiment, const Entrant *entrant)
{
    g_autoptr(json_t) record = bolting_record(entrant->recipe);
    const json_t *files = json_object_get(record, "files");
    g_autoptr(Strings) names = strings_new();
    for (size_t i = 0; i < json_array_size(files); i++) {
        g_autoptr(Strings) skipped = json_get_strings(json_array_get(files, i), "skipped");
        EACH (const char, name, skipped)
            strings_include(names, name);
    }
    g_autofree char *list = strings_join(names, ", ");
    if (names->len)
        store_add_note(experiment->store, "bolt-skipped",
                       "In %s, BOLT left %s alone, since it breaks a computed goto in "
                       "position-independent code. The flags '-fno-pie -no-pie' would lift that "
                       "for a program, at the price of weaker hardening.",
                       entrant->name, list);
}
