#include "experiment/observed_run.h"

#include "experiment/own_code.h"
#include "measure/tally.h"
#include "process/interrupt.h"

enum { MOST_REPEATS = 200 };

typedef struct {
    const Instrument *instrument;
    Observation run;
    const FirstRun *first;
    Launcher *launcher;
    RunOptions options;
} ObservedRun;

/* `options` may be NULL. */
static bool run_valid(const ObservedRun *observed, const RunOptions *options, Sample *sample,
                      GError **error)
{
    const FirstRun *first = observed->first;
    if (!deployment_run(first->deployment, observed->launcher, options, sample, error))
        return false;
    sample_add(sample, NULL, METRIC_WORK, sample_work(sample, &first->workload->metric));
    return sample->status == RUN_OK || fail(error, "%s", sample->problem);
}

static bool run_repeatedly(const ObservedRun *observed, Sample *sample, GError **error)
{
    static const MetricId summed[] = {METRIC_WALL_TIME,  METRIC_WORK,
                                      METRIC_USER_TIME,  METRIC_SYSTEM_TIME,
                                      METRIC_QUEUE_TIME, METRIC_CONTEXT_SWITCHES};
    const Observer *observer = &observed->instrument->observer;
    double sums[METRIC_COUNT] = {0};
    if (observer->begin &&
        !observer->begin(observer->data, &(Observed){.client = launcher_pid(observed->launcher)},
                         error))
        return false;
    bool ran = true;
    for (int count = 0; ran && count < MOST_REPEATS &&
                        sums[METRIC_WALL_TIME] < observed->instrument->least_seconds;
         count++) {
        ran = run_valid(observed, NULL, sample, error);
        for (size_t i = 0; ran && i < G_N_ELEMENTS(summed); i++)
            sample_set(sample, summed[i], sums[summed[i]] += sample_get(sample, summed[i]));
    }
    return (!observer->end || observer->end(observer->data, ran ? error : NULL)) && ran;
}

/* Whether nothing else happens between two runs. */
static bool runs_can_follow_closely(const Workload *workload, const RunSpec *spec)
{
    return !processes_find(workload_processes(workload, spec), ROLE_PREPARE) &&
           !workload->services->len && workload->reset == RESET_NEVER;
}

/* A service that ends by itself cannot start and stop with no run. */
static bool observe_idle_server(const ObservedRun *observed, GError **error)
{
    const Instrument *instrument = observed->instrument;
    const FirstRun *first = observed->first;
    bool can_idle = instrument->collect_idle && workload_has_server(first->workload);
    EACH (const ProcessSpec, service, first->workload->services)
        can_idle &= !service->measured || service->stop != STOP_BY_ITSELF;
    return !can_idle ||
           (deployment_start(first->deployment, observed->launcher, &observed->options, error) &&
            deployment_stop(first->deployment, error) &&
            instrument->collect_idle(instrument->observer.data, &observed->run, error));
}

static bool observe(const ObservedRun *observed, const RunSpec *spec, Sample *sample,
                    GError **error)
{
    const Instrument *instrument = observed->instrument;
    bool repeats =
        instrument->least_seconds > 0 && runs_can_follow_closely(observed->first->workload, spec);
    return (repeats ? run_repeatedly(observed, sample, error)
                    : run_valid(observed, &observed->options, sample, error)) &&
           (!instrument->collect ||
            instrument->collect(instrument->observer.data, &observed->run, sample, error)) &&
           observe_idle_server(observed, error);
}

bool observed_run(const Instrument *instrument, Observation run, const ActiveCell *cell,
                  const CellVariant *entry, Launcher *launcher, Sample *sample, GError **error)
{
    run.layouts = entry->variant->build ? entry->variant->build->layouts : NULL;
    ObservedRun observed = {instrument, run, entry->first, launcher,
                            (RunOptions){.cold = instrument->wrapper,
                                         .observer = instrument->observer,
                                         .ignores_client = !own_code_includes_client(cell, entry),
                                         .wrapper = instrument->wrapper,
                                         .slowdown = instrument->slowdown}};
    g_autoptr(GError) problem = NULL;
    if (!observe(&observed, entry->variant->context.spec, sample, &problem))
        sample_spoil(sample,
                     sample->status == RUN_OK ? (Failure){.kind = FAILURE_NO_RESULT}
                                              : sample->failure,
                     problem->message);
    return interrupt_check(error);
}
