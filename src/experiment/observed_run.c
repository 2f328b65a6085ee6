#include "experiment/observed_run.h"

#include "experiment/own_code.h"
#include "measure/tally.h"
#include "process/interrupt.h"

/* A server's start and stop take far fewer instructions than a run. */
#define SERVER_SLOWDOWN_SHARE 0.1
enum { MOST_REPEATS = 200 };

typedef struct {
    const Instrument *instrument;
    Observation run;
    const Setup *setup;
    Launcher *launcher;
} ObservedRun;

static bool begin(void *data, GError **error)
{
    ObservedRun *observed = data;
    const Instrument *instrument = observed->instrument;
    observed->run.server = observed->setup->server ? server_ancestor(observed->setup->server) : 0;
    return !instrument->begin || instrument->begin(instrument->data, &observed->run, error);
}

static bool end(void *data, GError **error)
{
    const Instrument *instrument = ((const ObservedRun *)data)->instrument;
    return !instrument->end || instrument->end(instrument->data, error);
}

static bool run_valid(const ObservedRun *observed, Runner *runner, Sample *sample, GError **error)
{
    if (!runner_run(runner, observed->launcher, NULL, sample, error))
        return false;
    sample_add(sample, NULL, METRIC_WORK, sample_work(sample, &runner->setup->workload->metric));
    return sample->status == RUN_OK || fail(error, "%s", sample->problem);
}

static bool run_once(ObservedRun *observed, Runner *runner, Sample *sample, GError **error)
{
    runner->observer = &(Observer){begin, end, observed};
    bool ran = run_valid(observed, runner, sample, error);
    runner->observer = NULL;
    return ran;
}

static bool run_repeatedly(ObservedRun *observed, Runner *runner, Sample *sample, GError **error)
{
    static const MetricId summed[] = {METRIC_WALL_TIME,  METRIC_WORK,
                                      METRIC_USER_TIME,  METRIC_SYSTEM_TIME,
                                      METRIC_QUEUE_TIME, METRIC_CONTEXT_SWITCHES};
    double sums[METRIC_COUNT] = {0};
    if (!begin(observed, error))
        return false;
    bool ran = true;
    for (int count = 0; ran && count < MOST_REPEATS &&
                        sums[METRIC_WALL_TIME] < observed->instrument->least_seconds;
         count++) {
        ran = run_valid(observed, runner, sample, error);
        for (size_t i = 0; ran && i < G_N_ELEMENTS(summed); i++)
            sample_set(sample, summed[i], sums[summed[i]] += sample_get(sample, summed[i]));
    }
    return end(observed, ran ? error : NULL) && ran;
}

static bool collect(const ObservedRun *observed, Sample *sample, GError **error)
{
    const Instrument *instrument = observed->instrument;
    return !instrument->collect ||
           instrument->collect(instrument->data, &observed->run, sample, error);
}

/* Runs are repeated only where nothing else would run between them. */
static bool run_plainly(ObservedRun *observed, Runner *runner, Sample *sample, GError **error)
{
    bool repeats = observed->instrument->least_seconds > 0 && !runner->prepare &&
                   !runner->setup->workload->server;
    return runner_warm_server(runner, observed->launcher, error) &&
           (repeats ? run_repeatedly : run_once)(observed, runner, sample, error) &&
           collect(observed, sample, error);
}

static bool run_wrapped(ObservedRun *observed, const Runner *usual, Sample *sample, GError **error)
{
    const Instrument *instrument = observed->instrument;
    Setup *setup = usual->setup;
    const ServerSpec *server = setup->workload->server;
    g_autoptr(Arena) arena = arena_new();
    Runner *runner = runner_new(arena, setup, usual->params, usual->rules, error);
    if (!runner)
        return false;
    runner->timeout = usual->timeout * instrument->slowdown;
    /* A server that is already up gets no run to warm it. */
    if ((server && !setup_start_server(setup, NULL, error)) ||
        !run_once(observed, runner, sample, error) || !setup_stop_server(setup, NULL, error) ||
        !collect(observed, sample, error))
        return false;
    return !server || server->stop == STOP_BY_ITSELF ||
           (setup_start_server(setup, NULL, error) && setup_stop_server(setup, NULL, error) &&
            instrument->collect_idle(instrument->data, &observed->run, error));
}

bool observed_run(const Instrument *instrument, Observation run, const ActiveCell *cell,
                  const CellVariant *entry, Launcher *launcher, Sample *sample, GError **error)
{
    Setup *setup = entry->first->runner->setup;
    run.client = own_code_includes_client(cell, entry) ? launcher_pid(launcher) : 0;
    run.layouts = entry->variant->build ? entry->variant->build->layouts : NULL;
    ObservedRun observed = {instrument, run, setup, launcher};
    g_autoptr(GError) problem = NULL;
    if (instrument->wrapper) {
        setup->wrappers[FOR_SERVER] = instrument->wrapper;
        setup->wrappers[FOR_RUN] = run.client ? instrument->wrapper : NULL;
        setup->slowdown = instrument->slowdown * SERVER_SLOWDOWN_SHARE;
        run_wrapped(&observed, entry->first->runner, sample, &problem);
        setup_stop_server(setup, NULL, NULL);
        setup->wrappers[FOR_SERVER] = setup->wrappers[FOR_RUN] = NULL;
        setup->slowdown = 0;
    } else {
        run_plainly(&observed, entry->first->runner, sample, &problem);
    }
    if (problem)
        sample_spoil(sample,
                     sample->status == RUN_OK ? (Failure){.kind = FAILURE_NO_RESULT}
                                              : sample->failure,
                     problem->message);
    return interrupt_check(error);
}
