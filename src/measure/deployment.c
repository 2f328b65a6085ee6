#include "measure/deployment.h"

#include "base/files.h"
#include "process/interrupt.h"
#include "process/tree.h"
#include "process/tree_clock.h"

#include <math.h>
#include <unistd.h>

#define FIRST_TIMEOUT_SECONDS 1800.0

/* C++'s regular expressions refuse much longer patterns. */
enum { LITTLE_OUTPUT_BYTES = 16384, LONGEST_FILTER = 24000 };

static void runner_free(void *thing)
{
    Runner *runner = thing;
    command_free(runner->run);
    command_free(runner->prepare);
    outcome_clear(&runner->first);
    list_free(runner->chosen);
    g_free(runner);
}

static bool set_input(const Runner *runner, const char *input, GError **error)
{
    const RunContext *context = runner->setup->context;
    g_autofree char *path = is_file(input)
                                ? g_strdup(input)
                                : setup_substitute(runner->setup, input, runner->params, error);
    if (!path)
        return false;
    g_autofree char *pasted = params_paste(path, runner->params);
    runner->run->input =
        path_resolve(pasted, context->data ? g_hash_table_lookup(context->environment, "STUDY")
                                           : context->folder);
    return true;
}

static void steer_suite(const Runner *runner)
{
    const ToolReader *tool = runner->rules->tool;
    GHashTable *environment = runner->run->environment;
    if (tool && tool->length_variable && !g_hash_table_contains(environment, tool->length_variable))
        table_set(environment, tool->length_variable, tool->length);
    if (tool && runner->chosen)
        g_hash_table_replace(environment, g_strdup(tool->filter_variable),
                             tool->filter(runner->chosen));
}

static bool make_commands(Runner *runner, GError **error)
{
    const Setup *setup = runner->setup;
    if (runner->run && runner->port == setup->port)
        return true;
    g_clear_pointer(&runner->run, command_free);
    g_clear_pointer(&runner->prepare, command_free);
    runner->port = setup->port;
    if (!(runner->run = setup_command(setup, setup->commands.run, runner->params, FOR_RUN, error)))
        return false;
    steer_suite(runner);
    return (!setup->commands.prepare ||
            (runner->prepare = setup_command(setup, setup->commands.prepare, runner->params,
                                             FOR_CHORE, error))) &&
           (!setup->workload->input || set_input(runner, setup->workload->input, error));
}

Runner *runner_new(Arena *arena, Setup *setup, const Params *params, const OutputRules *rules,
                   GError **error)
{
    const Workload *workload = setup->workload;
    Runner *runner = arena_keep(arena, g_new(Runner, 1), runner_free);
    *runner =
        (Runner){.setup = setup,
                 .params = params,
                 .rules = rules,
                 .copies = 1,
                 .timeout = workload->timeout > 0 ? workload->timeout : FIRST_TIMEOUT_SECONDS};
    bool ready =
        make_commands(runner, error) &&
        (!workload->copies ||
         setup_count(setup, workload->copies, params, MAX_COPIES, &runner->copies, error)) &&
        (!workload->metric.operations || setup_count(setup, workload->metric.operations, params,
                                                     INT64_MAX, &runner->operations, error));
    return ready ? runner : NULL;
}

void runner_choose_cases(Runner *runner, const Strings *cases)
{
    const ToolReader *tool = runner->rules->tool;
    /* What `expect` looks for might be filtered out. */
    g_autofree char *filter = cases && tool && tool->filter && !runner->setup->workload->expect
                                  ? tool->filter(cases)
                                  : NULL;
    if (!filter && !runner->chosen)
        return;
    g_clear_pointer(&runner->chosen, list_free);
    if (filter && strlen(filter) <= LONGEST_FILTER)
        runner->chosen = strings_copy(cases);
    runner->port = -1; /* so that its commands are made anew */
}

Watch watch_new(Arena *arena)
{
    return (Watch){trace_in(arena), trace_in(arena), trace_in(arena)};
}

static bool spoil(Sample *sample, GError **problem, GError **error)
{
    if (!interrupt_check(error))
        return false;

    sample_spoil(sample, failure_in(*problem), (*problem)->message);
    return true;
}

static bool prepare(const Runner *runner, Launcher *launcher, Trace *trace, GError **error)
{
    if (runner->prepare) {
        Reading reading;
        reading_init(&reading, &(OutputRules){0}, 1);
        Launch launch = {
            .command = runner->prepare, .out = &reading.out, .err = &reading.err, .trace = trace};
        bool ran = launcher_run(launcher,
                                &(Batch){.launches = &launch,
                                         .count = 1,
                                         .timeout = fmax(runner->timeout, FIRST_TIMEOUT_SECONDS)},
                                error);
        g_autofree char *failure = ran ? launch_problem(&launch) : NULL;
        g_autofree char *quoted = failure ? reading_quote(&reading, failure) : NULL;
        reading_clear(&reading);
        Failure kind = launch_failure(&launch);
        kind.process = g_intern_string("prepare");
        if (!ran || (failure && !fail_as(error, kind, "'prepare' %s", quoted)))
            return false;
    }
    const char *input = runner->run->input;
    return !input ||
           ((is_file(input) || g_str_equal(input, "/dev/null")) && access(input, R_OK) == 0) ||
           fail(error, "its input %s is not a file that can be read again for each run", input);
}

static bool run_copies(Runner *runner, Launcher *launcher, Trace *trace, Tally *tally,
                       GError **error)
{
    const Observer *observer = runner->observer;
    if (observer && !observer->begin(observer->data, error))
        return false;
    int count = (int)runner->copies;
    g_autofree Reading *readings = g_new0(Reading, count);
    g_autofree Launch *launches = g_new(Launch, count);
    for (int i = 0; i < count; i++) {
        reading_init(&readings[i], runner->rules, count);
        launches[i] = (Launch){.command = runner->run,
                               .out = &readings[i].out,
                               .err = &readings[i].err,
                               .trace = i ? NULL : trace};
    }
    bool ok = launcher_run(launcher,
                           &(Batch){.launches = launches,
                                    .count = count,
                                    .strays = runner->strays,
                                    .counters = true,
                                    .prints_little = runner->prints_little,
                                    .timeout = runner->timeout},
                           error);
    runner->output_bytes = readings[0].out.total;
    runner->prints_little =
        ok && readings[0].out.total + readings[0].err.total < LITTLE_OUTPUT_BYTES;
    for (int i = 0; i < count; i++) {
        ok = ok && tally_add(tally, &launches[i], &readings[i], error);
        reading_clear(&readings[i]);
    }
    return (!observer || observer->end(observer->data, ok ? error : NULL)) && ok;
}

bool runner_begin(Runner *runner, Launcher *launcher, const Watch *watch, GError **error)
{
    Setup *setup = runner->setup;
    return make_commands(runner, error) &&
           prepare(runner, launcher, watch ? watch->prepare : NULL, error) &&
           (!setup->workload->server || setup->server ||
            (setup_start_server(setup, watch ? watch->server : NULL, error) &&
             make_commands(runner, error)));
}

/* The server's own trouble explains the client's, and so replaces it in `problem`. */
static void check_server(Setup *setup, bool watched, Tally *tally, GError **problem)
{
    const ServerSpec *spec = setup->workload->server;
    g_autoptr(GError) own = NULL;
    bool ran = !*problem, by_itself = spec->stop == STOP_BY_ITSELF;
    if (((by_itself && ran) || server_check(setup->server, PHASE_IN_RUN, &own)) &&
        !(by_itself && !ran)) {
        JobResult result;
        /* A client that was cut off may have left the server busy. */
        if ((spec->for_each_run || watched || !ran) && setup_stop_server(setup, &result, &own) &&
            by_itself)
            tally_add_server(tally, &result);
    } else {
        g_clear_pointer(&setup->server, server_free);
    }
    if (own) {
        g_clear_error(problem);
        pass_on(problem, &own);
    }
}

bool runner_end(Runner *runner, bool watched, Tally *tally, GError **problem, Sample *sample,
                GError **error)
{
    if (runner->setup->server && runner->judges_server_memory)
        tally->sums[METRIC_PEAK_MEMORY] =
            process_tree_peak_bytes(server_ancestor(runner->setup->server));
    if (runner->setup->server)
        check_server(runner->setup, watched, tally, problem);
    sample_clear(sample);
    *sample = tally_finish(tally, &runner->setup->workload->metric, (double)runner->operations);
    if (!*problem && !runner->first.cases) {
        runner->first = tally->printed;
        tally->printed = (Outcome){0};
    }
    return !*problem || spoil(sample, problem, error);
}

static bool try_run(Runner *runner, Launcher *launcher, const Watch *watch, Sample *sample,
                    GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_auto(Tally) tally = tally_start();
    if (runner_begin(runner, launcher, watch, &problem)) {
        const Server *server = runner->setup->server;
        TreeClock clock = server ? tree_clock_start(server_ancestor(server)) : (TreeClock){0};
        run_copies(runner, launcher, watch ? watch->run : NULL, &tally, &problem);
        if (server)
            tally.sums[METRIC_SERVER_CPU_TIME] = tree_clock_stop(&clock);
    }
    return runner_end(runner, watch, &tally, &problem, sample, error);
}

/* A suspended buildoff reads no output, which can hold a run up until it times out. */
static bool run_once(Runner *runner, Launcher *launcher, const Watch *watch, Sample *sample,
                     GError **error)
{
    for (;;) {
        int resumes = interrupt_resume_count();
        if (!try_run(runner, launcher, watch, sample, error))
            return false;
        if (sample->status != RUN_TIMED_OUT || resumes == interrupt_resume_count())
            return true;
    }
}

static bool needs_warm_server(const Runner *runner)
{
    const Setup *setup = runner->setup;
    return setup->workload->server && !setup->workload->server->for_each_run && !setup->server;
}

bool runner_warm_server(Runner *runner, Launcher *launcher, GError **error)
{
    g_auto(Sample) ignored = {0};
    return !needs_warm_server(runner) || run_once(runner, launcher, NULL, &ignored, error);
}

bool runner_run(Runner *runner, Launcher *launcher, const Watch *watch, Sample *sample,
                GError **error)
{
    if (!watch && needs_warm_server(runner)) {
        if (!run_once(runner, launcher, NULL, sample, error))
            return false;
        if (sample->status != RUN_OK)
            return true;
    }
    return run_once(runner, launcher, watch, sample, error);
}
