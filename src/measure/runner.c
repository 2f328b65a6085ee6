#include "measure/runner.h"

#include "base/files.h"
#include "measure/tally.h"
#include "process/interrupt.h"
#include "process/tree_clock.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

#define FIRST_TIMEOUT_SECONDS 1800.0

enum { LITTLE_OUTPUT_BYTES = 16384 };

static void runner_free(void *thing)
{
    Runner *runner = thing;
    command_free(runner->run);
    command_free(runner->prepare);
    g_free(runner->problem);
    g_free(runner);
}

static bool set_input(const Runner *runner, const char *input, GError **error)
{
    const Site *site = runner->station->site;
    g_autofree char *path = is_file(input)
                                ? g_strdup(input)
                                : station_substitute(runner->station, input, runner->params, error);
    if (!path)
        return false;
    g_autofree char *pasted = params_paste(path, runner->params);
    runner->run->input = path_resolve(
        pasted, site->data ? g_hash_table_lookup(site->environment, "STUDY") : site->folder);
    return true;
}

static bool make_commands(Runner *runner, GError **error)
{
    const Station *station = runner->station;
    if (runner->run && runner->port == station->port)
        return true;
    g_clear_pointer(&runner->run, command_free);
    g_clear_pointer(&runner->prepare, command_free);
    runner->port = station->port;
    return (runner->run =
                station_command(station, station->commands.run, runner->params, FOR_RUN, error)) &&
           (!station->commands.prepare ||
            (runner->prepare = station_command(station, station->commands.prepare, runner->params,
                                               FOR_CHORE, error))) &&
           (!station->workload->input || set_input(runner, station->workload->input, error));
}

Runner *runner_new(Arena *arena, Station *station, const Params *params, const OutputRules *rules,
                   GError **error)
{
    const Workload *workload = station->workload;
    Runner *runner = arena_keep(arena, g_new(Runner, 1), runner_free);
    *runner =
        (Runner){.station = station,
                 .params = params,
                 .rules = rules,
                 .copies = 1,
                 .timeout = workload->timeout > 0 ? workload->timeout : FIRST_TIMEOUT_SECONDS};
    bool ready =
        make_commands(runner, error) &&
        (!workload->copies ||
         station_count(station, workload->copies, params, MAX_COPIES, &runner->copies, error)) &&
        (!workload->metric.operations || station_count(station, workload->metric.operations, params,
                                                       INT64_MAX, &runner->operations, error));
    return ready ? runner : NULL;
}

Watch watch_new(Arena *arena)
{
    return (Watch){trace_in(arena), trace_in(arena), trace_in(arena)};
}

/* Turns `problem` into a bad sample, unless it is an interruption. */
static bool spoil(Runner *runner, Sample *sample, GError **problem, GError **error)
{
    if (!interrupt_check(error))
        return false;
    replace_text(&runner->problem, g_strdup((*problem)->message));
    sample_spoil(sample, sample->status == RUN_OK ? RUN_FAILED : sample->status, runner->problem);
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
        g_autofree char *failure = ran ? launch_failure(&launch) : NULL;
        g_autofree char *quoted = failure ? reading_quote(&reading, failure) : NULL;
        reading_clear(&reading);
        if (!ran || (failure && !fail(error, "'prepare' %s", quoted)))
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
    runner->prints_little =
        ok && readings[0].out.total + readings[0].err.total < LITTLE_OUTPUT_BYTES;
    for (int i = 0; i < count; i++) {
        ok = ok && tally_add(tally, &launches[i], &readings[i], error);
        reading_clear(&readings[i]);
    }
    return (!observer || observer->end(observer->data, ok ? error : NULL)) && ok;
}

/* The server's own trouble explains the client's, and so comes first. */
static bool run_against_server(Runner *runner, Launcher *launcher, const Watch *watch, Tally *tally,
                               GError **error)
{
    Station *station = runner->station;
    const ServerSpec *spec = station->workload->server;
    if (!station->server && !(station_start_server(station, watch ? watch->server : NULL, error) &&
                              make_commands(runner, error)))
        return false;
    TreeClock clock = tree_clock_start(server_ancestor(station->server));
    g_autoptr(GError) client_problem = NULL, server_problem = NULL;
    bool ran = run_copies(runner, launcher, watch ? watch->run : NULL, tally, &client_problem);
    tally->sample.extras[EXTRA_SERVER_CPU_TIME] = tree_clock_stop(&clock);

    bool by_itself = spec->stop == STOP_BY_ITSELF;
    if (((by_itself && ran) || server_check(station->server, &server_problem)) &&
        !(by_itself && !ran)) {
        JobResult result;
        /* A client that was cut off may have left the server busy. */
        if ((spec->for_each_run || watch || !ran) &&
            station_stop_server(station, &result, &server_problem) && by_itself)
            tally_add_server(tally, &result);
    } else {
        g_clear_pointer(&station->server, server_free);
    }
    return server_problem ? pass_on(error, &server_problem)
                          : ran || pass_on(error, &client_problem);
}

static bool run_once(Runner *runner, Launcher *launcher, const Watch *watch, Sample *sample,
                     GError **error)
{
    g_autoptr(GError) problem = NULL;
    Tally tally = tally_start();
    bool valid = make_commands(runner, &problem) &&
                 prepare(runner, launcher, watch ? watch->prepare : NULL, &problem) &&
                 (runner->station->workload->server
                      ? run_against_server(runner, launcher, watch, &tally, &problem)
                      : run_copies(runner, launcher, watch ? watch->run : NULL, &tally, &problem));
    *sample = tally_finish(&tally, &runner->station->workload->metric, (double)runner->operations);
    runner->results_in_output = MAX(runner->results_in_output, tally.results_in_output);
    return valid || spoil(runner, sample, &problem, error);
}

static bool needs_warm_server(const Runner *runner)
{
    const Station *station = runner->station;
    return station->workload->server && !station->workload->server->for_each_run &&
           !station->server;
}

bool runner_warm_server(Runner *runner, Launcher *launcher, GError **error)
{
    Sample ignored;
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

/* The CPU that the scheduler gave buildoff is likely to be an idle one. */
static int choose_cpu(const uint64_t allowed[CPU_MASK_WORDS])
{
    for (int cpu = 0; cpu < CPU_MASK_WORDS * 64; cpu++)
        if (allowed[cpu / 64] >> (cpu % 64) & 1)
            return cpu;
    return MAX(sched_getcpu(), 0) % (CPU_MASK_WORDS * 64);
}

static bool sample_lane(Lane *lane, const Launch *launch, const Reading *reading, GError **error)
{
    g_autoptr(GError) problem = NULL;
    Tally tally = tally_start();
    bool valid = tally_add(&tally, launch, reading, &problem);
    lane->sample = tally_finish(&tally, &lane->runner->station->workload->metric, 0);
    /* Its slices may also hold the time of other programs that wanted the CPU. */
    lane->sample.value = lane->sample.extras[EXTRA_CPU_TIME];
    lane->sample.extras[EXTRA_WALL_TIME] = (double)launch->result.wall_ns / 1e9;
    lane->sample.extras[EXTRA_IDLE_TIME] = (double)launch->result.idle_ns / 1e9;
    return valid || spoil(lane->runner, &lane->sample, &problem, error);
}

bool runners_run_in_lockstep(Lane *lanes, int count, Launcher *launcher, GError **error)
{
    g_autofree Reading *readings = g_new(Reading, count);
    g_autofree Launch *launches = g_new(Launch, count);
    g_autofree Command *pinned = g_new(Command, count);
    g_autofree Lane **started = g_new0(Lane *, count);
    Batch batch = {.launches = launches, .lockstep = true, .counters = true};
    int cpu = choose_cpu(lanes[0].runner->run->cpus);
    bool ok = true;
    for (Lane *lane = lanes; ok && lane < lanes + count; lane++) {
        g_autoptr(GError) problem = NULL;
        lane->sample = sample_blank();
        if (!prepare(lane->runner, launcher, NULL, &problem)) {
            ok = spoil(lane->runner, &lane->sample, &problem, error);
            continue;
        }
        int i = batch.count++;
        command_pack(lane->runner->run);
        pinned[i] = *lane->runner->run;
        memset(pinned[i].cpus, 0, sizeof pinned[i].cpus);
        pinned[i].cpus[cpu / 64] = UINT64_C(1) << (cpu % 64);
        reading_init(&readings[i], lane->runner->rules, count);
        launches[i] = (Launch){.command = &pinned[i],
                               .out = &readings[i].out,
                               .err = &readings[i].err,
                               .slice = lane->slice,
                               .expected = lane->expected};
        started[i] = lane;
        batch.timeout = fmax(batch.timeout, lane->runner->timeout);
    }
    int running = batch.count;
    ok = ok && (!running || launcher_run(launcher, &batch, error));
    for (int i = 0; i < running; i++) {
        ok = ok && sample_lane(started[i], &launches[i], &readings[i], error);
        reading_clear(&readings[i]);
    }
    return ok;
}
