#include "measure/first_run.h"

#include "base/files.h"
#include "binary/object.h"
#include "measure/deployment_parts.h"
#include "process/interrupt.h"

#define SLOW_FAILURE_SECONDS 10.0

/* The last try is not watched, since sudo and leak checkers fail under ptrace. */
enum { WATCHED_TRIES = 2, TRIES_THAT_TIME_OUT = 2 };

FirstRun *first_run_new(Arena *arena, Deployment *deployment)
{
    FirstRun *first = arena_make(arena, FirstRun);
    *first =
        (FirstRun){.deployment = deployment,
                   .workload = deployment->setup->workload,
                   .watch = {trace_in(arena), trace_in(arena), trace_in(arena), trace_in(arena)},
                   .tries = arena_keep(arena, samples_new(), (GDestroyNotify)g_array_unref),
                   .printed = &deployment->first,
                   .copies = (int)deployment->copies,
                   .input = arena_text(arena, deployment->client->input),
                   .setup = deployment->setup->trace,
                   .set_up_files = deployment->setup->set_up_files};
    return first;
}

const Sample *first_run_sample(const FirstRun *first)
{
    return &g_array_index(first->tries, Sample, first->tries->len - 1);
}

/* The library is buildoff's, and no part of what the workload runs. */
static void forget_clock(const Watch *watch)
{
    g_autofree char *library = helper_file(CLOCK_LIBRARY, NULL);
    Trace *const traces[] = {watch->server, watch->apart};
    for (size_t i = 0; library && i < G_N_ELEMENTS(traces); i++)
        trace_forget(traces[i], library);
}

char *find_code_that_bypasses_libc(const Trace *trace)
{
    g_autoptr(Strings) code = table_sorted_keys(trace->code);
    EACH (const char, path, code)
        if (object_bypasses_libc(path))
            return g_strdup(path);
    return NULL;
}

static bool server_bypasses_libc(const FirstRun *first)
{
    g_autofree char *path = find_code_that_bypasses_libc(first->watch.server);
    return path != NULL;
}

bool first_run_make(FirstRun *first, Launcher *launcher, GError **error)
{
    const Services *services = first->deployment->services;
    const int doubts_before = services_doubts(services);
    int doubts = doubts_before;
    bool tries_clock = true;
    first->watched = true;
    for (int try = 0, timeouts = 0; first->watched && timeouts < TRIES_THAT_TIME_OUT; try++) {
        /* While the services get ever longer to become ready, the watch is not yet the suspect. */
        first->watched = try < WATCHED_TRIES || services_doubts(services) != doubts;
        doubts = services_doubts(services);
        first->waited_longer = doubts != doubts_before;
        RunOptions options = {.cold = true,
                              .is_first = true,
                              .tries_clock = tries_clock && first->watched,
                              .watch = first->watched ? &first->watch : NULL};
        Stopwatch stopwatch = stopwatch_start();
        Sample sample = {0};
        if (!deployment_run(first->deployment, launcher, &options, &sample, error)) {
            sample_clear(&sample);
            return false;
        }
        g_array_append_val(first->tries, sample);
        first->reset_doubt = first->deployment->setup->reset_doubt;
        first->spreads_memory = first->deployment->kernel_misses_memory;
        forget_clock(&first->watch);
        first->keeps_own_time = services_keep_own_time(services) && !server_bypasses_libc(first);
        if (sample.status == RUN_OK)
            return true;
        /* A service may fail only because of its clock, as one with a filter on system calls can.
         */
        tries_clock &= g_strcmp0(sample.failure.process, CLIENT_NAME) == 0;
        /* An unwatched try would only hide this. */
        if (sample.failure.kind == FAILURE_CHILD_CRASHED)
            break;
        timeouts += sample.status == RUN_TIMED_OUT ||
                    (first->workload->services->len &&
                     stopwatch_seconds(&stopwatch) > SLOW_FAILURE_SECONDS);
    }
    return fail_as(error, first_run_sample(first)->failure, "%s", first_run_sample(first)->problem);
}

bool first_run_keeps_state(const FirstRun *first)
{
    g_autoptr(Trace) trace = first_run_code(first);
    g_autoptr(Strings) written = table_sorted_keys(trace->written);
    EACH (const char, path, written)
        if ((g_hash_table_contains(trace->amended, path) ||
             g_hash_table_contains(trace->read, path)) &&
            is_file(path) && !path_inside(path, "/proc") &&
            !g_hash_table_contains(first->watch.steps->written, path))
            return first->workload->reset == RESET_NEVER;
    return false;
}

Trace *first_run_subject(const FirstRun *first)
{
    return workload_has_server(first->workload) ? first->watch.server : first->watch.client;
}

Trace *first_run_code(const FirstRun *first)
{
    Trace *code = trace_new();
    trace_merge(code, first->watch.client);
    trace_merge(code, first->watch.server);
    trace_merge(code, first->watch.apart);
    trace_count_emulated_code(code);
    return code;
}

Trace *first_run_trace(const FirstRun *first)
{
    Trace *all = first_run_code(first);
    trace_merge(all, first->watch.steps);
    if (first->input) {
        table_set(all->read, first->input, NULL);
        table_set(all->opened, first->input, NULL);
    }
    all->skipped |= !first->watched;
    return all;
}

Trace *first_run_whole_trace(const FirstRun *first)
{
    Trace *all = first_run_trace(first);
    trace_merge(all, first->setup);
    return all;
}
