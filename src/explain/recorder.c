#include "explain/recorder.h"

#include "base/files.h"
#include "process/tree.h"
#include "procfs/ports.h"

#include <signal.h>

#define PERF_PATIENCE_SECONDS 60.0
#define RECORDING "perf.data"

static char *stacks_path(const char *folder, const Series *series, int round, int position)
{
    return g_strdup_printf("%s/%s-%d-%d.stacks", folder, series->id, round, position);
}

static bool start_perf(Recorder *recorder, const Observed *run, GError **error)
{
    static const ProcessSpec spec = {
        .name = "perf", .ready_log = PERF_READY, .stop_signal = SIGINT};
    g_autofree char *file = path_join(recorder->folder, RECORDING),
                    *log = path_join(recorder->folder, "perf.log");
    g_autoptr(GArray) pids = g_array_new(false, false, sizeof(int));
    g_autoptr(ProcessList) tree = process_trees(&run->server);
    EACH (const Process, process, tree)
        g_array_append_val(pids, process->pid);
    if (run->client)
        g_array_append_val(pids, run->client);
    recorder->perf =
        tree_remove(file, error)
            ? service_start(
                  (ServicePlan){.spec = &spec,
                                .start = perf_record_command(recorder->sampling, pids, file),
                                .start_seconds = PERF_PATIENCE_SECONDS,
                                .stop_seconds = PERF_PATIENCE_SECONDS,
                                .log = log},
                  error)
            : NULL;
    g_prefix_error(error, "perf could not follow it: ");
    return recorder->perf;
}

static bool begin_recording(void *data, const Observed *run, GError **error)
{
    Recorder *recorder = data;
    recorder_clear(recorder);
    recorder->observed = *run;
    if (!start_perf(recorder, run, error))
        return false;
    recorder->poller =
        wait_poller_start(&run->server, run->client, recorder->poll_seconds, port_is_listening);
    return recorder->sampling.rights.sees_kernel || usage_begin(&recorder->watch, run, error);
}

static bool end_recording(void *data, GError **error)
{
    Recorder *recorder = data;
    g_autoptr(Service) perf = g_steal_pointer(&recorder->perf);
    wait_poller_stop(recorder->poller);
    return usage_end(&recorder->watch, error) && service_stop(perf, error);
}

/* The next layout will replace the files that ran. */
static bool save_stacks(void *data, const Observation *run, Sample *sample, GError **error)
{
    Recorder *recorder = data;
    g_autofree char *file = path_join(recorder->folder, RECORDING),
                    *saved = stacks_path(recorder->folder, run->series, run->round, run->position);
    g_autoptr(Stacks) stacks =
        recording_read(&(Recording){file, recorder->sampling.tick_seconds, recorder->poller,
                                    recorder->observed.server, recorder->observed.client},
                       error);
    if (!stacks)
        return false;
    EACH (const Stack, stack, stacks->all)
        for (guint i = 0; run->layouts && i < stack->frames->len; i++)
            FRAME(stack, i).address = layouts_original_address(run->layouts, FRAME(stack, i).object,
                                                               FRAME(stack, i).address);
    /* Removed now, it need never reach the disk. */
    return stacks_save(stacks, saved, error) && tree_remove(file, error) &&
           (recorder->sampling.rights.sees_kernel ||
            usage_collect(&recorder->watch, run, sample, error));
}

Instrument recorder_instrument(Recorder *recorder)
{
    return (Instrument){.observer = {recorder, begin_recording, end_recording},
                        .collect = save_stacks,
                        .least_seconds = LEAST_RUN_SECONDS,
                        .changes_layouts = true};
}

void recorder_clear(Recorder *recorder)
{
    g_clear_pointer(&recorder->poller, wait_poller_free);
}

Stacks *recorder_load(const Recorder *recorder, const Series *series, int round, int position,
                      GError **error)
{
    g_autofree char *path = stacks_path(recorder->folder, series, round, position);
    return stacks_load(path, error);
}
