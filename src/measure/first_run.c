#include "measure/first_run.h"

#include "process/interrupt.h"

#define SLOW_FAILURE_SECONDS 10.0

/* The last try is not watched, since sudo and leak checkers fail under ptrace. */
enum { WATCHED_TRIES = 2, TRIES = 3, TRIES_THAT_TIME_OUT = 2 };

FirstRun *first_run_prepare(Arena *arena, SetupList *setups, const RunContext *context,
                            const Cell *cell, const OutputRules *rules, GError **error)
{
    Setup *setup = setup_for(setups, context, cell->workload, cell->params, error);
    Runner *runner = setup ? runner_new(arena, setup, cell->params, rules, error) : NULL;
    if (!runner)
        return NULL;
    FirstRun *first = arena_make(arena, FirstRun);
    *first = (FirstRun){runner, watch_new(arena), false,
                        arena_keep(arena, samples_new(), (GDestroyNotify)g_array_unref)};
    return first;
}

const Sample *first_run_sample(const FirstRun *first)
{
    return &g_array_index(first->tries, Sample, first->tries->len - 1);
}

bool first_run_make(FirstRun *first, Launcher *launcher, GError **error)
{
    for (int try = 0, timeouts = 0; try < TRIES && timeouts < TRIES_THAT_TIME_OUT; try++) {
        first->watched = try < WATCHED_TRIES;
        Stopwatch stopwatch = stopwatch_start();
        Sample sample = {0};
        if (!runner_run(first->runner, launcher, first->watched ? &first->watch : NULL, &sample,
                        error)) {
            sample_clear(&sample);
            return false;
        }
        g_array_append_val(first->tries, sample);
        if (sample.status == RUN_OK)
            return true;
        timeouts += sample.status == RUN_TIMED_OUT ||
                    (first->runner->setup->workload->server &&
                     stopwatch_seconds(&stopwatch) > SLOW_FAILURE_SECONDS);
    }
    return fail_as(error, first_run_sample(first)->failure, "%s", first_run_sample(first)->problem);
}

Trace *first_run_code(const FirstRun *first)
{
    Trace *code = trace_new();
    trace_merge(code, first->watch.run);
    trace_merge(code, first->watch.server);
    trace_count_emulated_code(code);
    return code;
}

Trace *first_run_trace(const FirstRun *first)
{
    Trace *all = first_run_code(first);
    trace_merge(all, first->watch.prepare);
    if (first->runner->run->input) {
        table_set(all->read, first->runner->run->input, NULL);
        table_set(all->opened, first->runner->run->input, NULL);
    }
    all->skipped |= !first->watched;
    return all;
}

Trace *first_run_whole_trace(const FirstRun *first)
{
    Trace *all = first_run_trace(first);
    trace_merge(all, first->runner->setup->trace);
    return all;
}
