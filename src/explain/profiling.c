#include "explain/profiling.h"

#include "base/files.h"
#include "explain/observing.h"
#include "measure/server.h"
#include "measure/tally.h"
#include "process/tree.h"
#include "profiler/callgrind.h"
#include "profiler/perf.h"

#include <signal.h>
#include <sys/stat.h>

#define DEFAULT_SECONDS 60.0
#define LEAST_RECORDING_SECONDS 0.2
#define PERF_PATIENCE_SECONDS 60.0
enum { LEAST_ROUNDS = 6, DEFAULT_ROUNDS = 20 };

static bool reset_for_all_users(const char *folder, GError **error)
{
    return folder_reset(folder, error) &&
           (chmod(folder, 0777) == 0 || fail_errno(error, "cannot open up %s", folder));
}

char *profiling_scratch(const Experiment *experiment, GError **error)
{
    g_autofree char *folder = path_join(experiment_plan(experiment)->work, "builds", "profiler");
    return reset_for_all_users(folder, error) ? g_steal_pointer(&folder) : NULL;
}

typedef struct {
    const char *folder, *log;
    Server *perf;
} Recorder;

static char *recording_path(const char *folder, const Series *series, int round, int position)
{
    return g_strdup_printf("%s/%s-%d-%d.data", folder, series->id, round, position);
}

static bool begin_recording(void *data, const Observation *run, GError **error)
{
    static const ServerSpec spec = {.ready_log = PERF_READY, .stop_signal = SIGINT};
    Recorder *recorder = data;
    g_autofree char *file =
        recording_path(recorder->folder, run->series, run->round, run->position);
    g_autoptr(GArray) pids = g_array_new(false, false, sizeof(int));
    g_autoptr(ProcessList) tree = run->server ? process_tree(run->server) : list_new();
    EACH (const Process, process, tree)
        g_array_append_val(pids, process->pid);
    if (run->client)
        g_array_append_val(pids, run->client);
    recorder->perf = tree_remove(file, error)
                         ? server_start((ServerPlan){.spec = &spec,
                                                     .start = perf_record_command(pids, file),
                                                     .start_seconds = PERF_PATIENCE_SECONDS,
                                                     .stop_seconds = PERF_PATIENCE_SECONDS,
                                                     .log = recorder->log},
                                        error)
                         : NULL;
    g_prefix_error(error, "perf could not follow it: ");
    return recorder->perf;
}

static bool end_recording(void *data, GError **error)
{
    Recorder *recorder = data;
    g_autoptr(Server) perf = g_steal_pointer(&recorder->perf);
    return server_stop(perf, &(bool){false}, error);
}

static Observing rounds_wanted(const Settings *settings)
{
    if (settings->rounds != AUTOMATIC)
        return (Observing){"profiling", MIN(2, settings->rounds), settings->rounds,
                           settings_budget(settings), USUAL_TRIES};
    return settings->budget > 0
               ? (Observing){"profiling", LEAST_ROUNDS, INT_MAX, settings->budget, USUAL_TRIES}
               : (Observing){"profiling", LEAST_ROUNDS, DEFAULT_ROUNDS, DEFAULT_SECONDS,
                             USUAL_TRIES};
}

bool profile_with_perf(Experiment *experiment, const Cell *cell, const Strings *variants,
                       Program *const *programs, const char *folder, Profiling *profiling,
                       GError **error)
{
    g_autofree char *log = path_join(folder, "perf.log");
    Recorder recorder = {folder, log, NULL};
    Instrument perf = {.data = &recorder,
                       .begin = begin_recording,
                       .end = end_recording,
                       .least_seconds = LEAST_RECORDING_SECONDS};
    const Series *series = observe(experiment, cell, variants, &perf,
                                   rounds_wanted(&experiment_plan(experiment)->settings), error);
    for (guint i = 0; series && i < series->rounds->len; i++) {
        const Round *round = ROUND(series, i);
        if (!round_is_valid(series, round))
            continue;
        for (int side = 0; side < SIDES; side++) {
            const Sample *sample = series_sample(series, round, side);
            g_autofree char *file = recording_path(folder, series, round->number, side);
            Program *program = programs[side];
            program->round = (guint)profiling->rounds;
            program->weight = 1 / sample_get(sample, METRIC_WORK);
            profiling->per_operation = sample_counts_operations(sample, &cell->workload->metric);
            profiling->weights[side] +=
                (program->weight * PERF_PERIOD_SECONDS - profiling->weights[side]) /
                (profiling->rounds + 1);
            ProfileSink sink = program_sink(program);
            if (!perf_read(file, &sink, error))
                return false;
        }
        profiling->rounds++;
    }
    return series;
}

typedef struct {
    const char *folder;
    Program *const *programs;
} Counter;

static bool add_counts(const Counter *counter, Program *program, GError **error)
{
    ProfileSink sink = program_sink(program);
    return callgrind_read(counter->folder, &sink, error) &&
           reset_for_all_users(counter->folder, error);
}

static bool count_run(void *data, const Observation *run, Sample *sample, GError **error)
{
    const Counter *counter = data;
    Program *program = counter->programs[run->position];
    program->weight = program->counts_whole_runs ? 1 : 1 / sample_get(sample, METRIC_WORK);
    return add_counts(counter, program, error);
}

static bool take_off_idle(void *data, const Observation *run, GError **error)
{
    const Counter *counter = data;
    Program *program = counter->programs[run->position];
    program->weight *= -1;
    return add_counts(counter, program, error);
}

bool profile_with_callgrind(Experiment *experiment, const Cell *cell, const Strings *variants,
                            Program *const *programs, Profiling *profiling, GError **error)
{
    g_autofree char *folder = profiling_scratch(experiment, error);
    if (!folder)
        return false;
    g_autoptr(Strings) wrapper = callgrind_wrapper(folder);
    Counter counter = {folder, programs};
    Instrument callgrind = {.data = &counter,
                            .collect = count_run,
                            .wrapper = wrapper,
                            .slowdown = CALLGRIND_SLOWDOWN,
                            .collect_idle = take_off_idle};
    /* Counts go straight into the programs, so a second try would count some twice. */
    const Series *series =
        observe(experiment, cell, variants, &callgrind, (Observing){"counting", 1, 1, 0, 1}, error);
    if (!series)
        return false;
    profiling->rounds = 1;
    profiling->per_operation =
        sample_counts_operations(SAMPLE(series, series->samples->len - 1), &cell->workload->metric);
    return tree_remove(folder, error);
}
