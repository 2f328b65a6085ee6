#include "explain/profiling.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/units.h"
#include "process/tree.h"
#include "profiler/callgrind.h"
#include "profiler/perf.h"
#include "stats/order.h"

#include <math.h>
#include <signal.h>
#include <sys/stat.h>

#define DEFAULT_SECONDS 60.0
#define LEAST_RECORDING_SECONDS 0.2
#define PERF_PATIENCE_SECONDS 60.0
enum { LEAST_ROUNDS = 6, DEFAULT_ROUNDS = 20, MOST_REPEATS = 200, TRIES = 3 };

static bool counts_operations(const Sample *sample, const Runner *runner)
{
    const Metric *metric = &runner->setup->workload->metric;
    return sample_get(sample, METRIC_OPERATIONS) > 0 || metric->kind == BY_GENERATOR ||
           (metric->kind == BY_MATCH && unit_is_rate(metric->unit));
}

double sample_work(const Sample *sample, const Runner *runner)
{
    return !counts_operations(sample, runner) ? 1
           : sample_get(sample, METRIC_OPERATIONS) > 0
               ? sample_get(sample, METRIC_OPERATIONS)
               : sample_get(sample, METRIC_OWN) * sample_get(sample, METRIC_WALL_TIME);
}

char *profiling_scratch(const Experiment *experiment, GError **error)
{
    g_autofree char *folder = path_join(experiment->plan->work, "builds", "profiler");
    bool ready = folder_reset(folder, error) &&
                 (chmod(folder, 0777) == 0 || fail_errno(error, "cannot open up %s", folder));
    return ready ? g_steal_pointer(&folder) : NULL;
}

bool seat_run_valid(Experiment *experiment, const Seat *seat, Runner *runner, Sample *sample,
                    GError **error)
{
    for (int try = 0; try < TRIES; try++) {
        if (!runner_run(runner, experiment->launcher, NULL, sample, error))
            return false;
        if (sample->status == RUN_OK)
            return true;
    }
    return fail(error, "%s gave no result: %s", seat->entrant->name, sample->problem);
}

/* With a server, the client counts only if it is this variant's own too. */
static bool studies_client(const Seat *seat)
{
    if (!seat->runner->setup->workload->server)
        return true;
    bool own = false;
    EACH (const OwnFile, file, seat->own)
        own |= g_hash_table_contains(seat->watch.run->code, file->path);
    return own && !strstr(seat->runner->setup->commands.run, "BASELINE_");
}

typedef struct {
    Experiment *experiment;
    const Seat *seat;
    const char *file, *log;
    Server *perf;
    bool goes_on; /* into the next run */
} Recording;

static bool begin_recording(void *data, GError **error)
{
    static const ServerSpec spec = {.ready_log = PERF_READY, .stop_signal = SIGINT};
    Recording *recording = data;
    if (recording->perf)
        return true;
    g_autoptr(GArray) pids = g_array_new(false, false, sizeof(int));
    const Server *server = recording->seat->runner->setup->server;
    g_autoptr(ProcessList) tree = server ? process_tree(server_ancestor(server)) : list_new();
    EACH (const Process, process, tree)
        g_array_append_val(pids, process->pid);
    if (studies_client(recording->seat))
        g_array_append_val(pids, (int){launcher_pid(recording->experiment->launcher)});
    recording->perf =
        tree_remove(recording->file, error)
            ? server_start((ServerPlan){.spec = &spec,
                                        .start = perf_record_command(pids, recording->file),
                                        .start_seconds = PERF_PATIENCE_SECONDS,
                                        .stop_seconds = PERF_PATIENCE_SECONDS,
                                        .log = recording->log},
                           error)
            : NULL;
    g_prefix_error(error, "perf could not follow it: ");
    return recording->perf;
}

static bool end_recording(void *data, GError **error)
{
    Recording *recording = data;
    g_autoptr(Server) perf = recording->goes_on ? NULL : g_steal_pointer(&recording->perf);
    return !perf || server_stop(perf, &(bool){false}, error);
}

/* Short runs share a recording, unless something else would run between them. */
static int runs_per_recording(const Seat *seat)
{
    const Runner *runner = seat->runner;
    double needed = LEAST_RECORDING_SECONDS / sample_get(&seat->warmup, METRIC_CPU_TIME);
    return runner->prepare || runner->setup->workload->server
               ? 1
               : (int)fmax(1, fmin(needed, MOST_REPEATS));
}

static bool record(Recording *recording, int runs, Program *program, Profiling *profiling,
                   GError **error)
{
    Runner *runner = recording->seat->runner;
    if (!runner_warm_server(runner, recording->experiment->launcher, error))
        return false;
    Observer observer = {begin_recording, end_recording, recording};
    runner->observer = &observer;
    double work = 0;
    bool ran = true;
    for (int run = 1; ran && run <= runs; run++) {
        g_auto(Sample) sample = {0};
        recording->goes_on = run < runs;
        if ((ran =
                 seat_run_valid(recording->experiment, recording->seat, runner, &sample, error))) {
            work += sample_work(&sample, runner);
            profiling->per_operation = counts_operations(&sample, runner);
        }
    }
    runner->observer = NULL;
    g_clear_pointer(&recording->perf, server_free);
    program->round = (guint)profiling->rounds;
    program->weight = 1 / work;
    ProfileSink sink = program_sink(program);
    return ran && perf_read(recording->file, &sink, error);
}

static bool wants_another_round(const Settings *settings, int rounds, double seconds)
{
    if (settings->rounds != AUTOMATIC)
        return rounds < settings->rounds && (rounds < 2 || seconds < settings_budget(settings));
    if (settings->budget > 0)
        return rounds < LEAST_ROUNDS || seconds < settings->budget;
    return rounds < LEAST_ROUNDS || (rounds < DEFAULT_ROUNDS && seconds < DEFAULT_SECONDS);
}

bool profile_with_perf(Experiment *experiment, Seat *const *seats, Program *const *programs,
                       Profiling *profiling, GError **error)
{
    g_autofree char *scratch = profiling_scratch(experiment, error);
    if (!scratch)
        return false;
    g_autofree char *file = path_join(scratch, "perf.data"), *log = path_join(scratch, "perf.log");
    int order[SIDES];
    double started = seconds_now();
    for (; wants_another_round(&experiment->plan->settings, profiling->rounds,
                               seconds_now() - started);
         profiling->rounds++) {
        progress(PROGRESS_STATUS, "profiling: round %d", profiling->rounds + 1);
        balanced_order(experiment->seed, "profile", profiling->rounds, order, SIDES);
        for (int i = 0; i < SIDES; i++) {
            int side = order[i];
            if (!record(&(Recording){experiment, seats[side], file, log, NULL, false},
                        runs_per_recording(seats[side]), programs[side], profiling, error))
                return false;
            profiling->weights[side] +=
                (programs[side]->weight * PERF_PERIOD_SECONDS - profiling->weights[side]) /
                (profiling->rounds + 1);
        }
    }
    return tree_remove(scratch, error);
}

static bool add_counts(const char *folder, Program *program, double weight, GError **error)
{
    program->weight = weight;
    ProfileSink sink = program_sink(program);
    return callgrind_read(folder, &sink, error) && folder_reset(folder, error) &&
           (chmod(folder, 0777) == 0 || fail_errno(error, "cannot open up %s", folder));
}

static bool count_run(Experiment *experiment, const Seat *seat, Program *program,
                      const char *folder, Profiling *profiling, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Setup *setup = seat->runner->setup;
    Runner *runner = runner_new(arena, setup, seat->runner->params, seat->runner->rules, error);
    if (!runner)
        return false;
    runner->timeout = seat->runner->timeout * CALLGRIND_SLOWDOWN;
    const ServerSpec *server = setup->workload->server;
    g_auto(Sample) sample = {0};
    /* A server that is already up gets no run to warm it. */
    if ((server && !setup_start_server(setup, NULL, error)) ||
        !runner_run(runner, experiment->launcher, NULL, &sample, error) ||
        (sample.status != RUN_OK && !fail(error, "under callgrind, %s gave no result: %s",
                                          seat->entrant->name, sample.problem)) ||
        !setup_stop_server(setup, NULL, error))
        return false;
    double weight = program->counts_whole_runs ? 1 : 1 / sample_work(&sample, runner);
    profiling->per_operation = counts_operations(&sample, runner);
    profiling->rounds = 1;
    return add_counts(folder, program, weight, error) &&
           (!server || server->stop == STOP_BY_ITSELF ||
            (setup_start_server(setup, NULL, error) && setup_stop_server(setup, NULL, error) &&
             add_counts(folder, program, -weight, error)));
}

bool profile_with_callgrind(Experiment *experiment, const Seat *seat, Program *program,
                            Profiling *profiling, GError **error)
{
    Setup *setup = seat->runner->setup;
    progress(PROGRESS_STATUS, "%s: counting %s under callgrind", seat->entrant->name,
             setup->workload->name);
    g_autofree char *folder = profiling_scratch(experiment, error);
    if (!folder || !setup_stop_server(setup, NULL, error))
        return false;
    g_autoptr(Strings) wrapper = callgrind_wrapper(folder);
    setup->wrappers[FOR_SERVER] = wrapper;
    setup->wrappers[FOR_RUN] = studies_client(seat) ? wrapper : NULL;
    setup->slowdown = CALLGRIND_SLOWDOWN / 10.0;
    bool counted = count_run(experiment, seat, program, folder, profiling, error);
    setup->wrappers[FOR_SERVER] = setup->wrappers[FOR_RUN] = NULL;
    setup->slowdown = 0;
    return counted && tree_remove(folder, error);
}
