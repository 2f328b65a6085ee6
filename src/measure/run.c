#include "measure/run.h"

#include "measure/pace.h"
#include "process/tree_clock.h"

#include <math.h>
#include <sched.h>

/* A load generator may count a little more time than it had, and rounds what it prints. */
#define MOST_COUNTED_SHARE 1.2

/* One variant in the batch. */
typedef struct {
    Command *command;
    RunClock *clock; /* NULL unless it prints its own numbers */
    TreeClock server_clock;
    Launch *launches; /* NULL if it could not begin */
    Reading *readings;
    Pace pace;
    Tally tally;
    GError *problem;
} Part;

/* The CPU that the scheduler gave buildoff is likely to be an idle one. */
static int choose_cpu(const uint64_t allowed[CPU_MASK_WORDS])
{
    for (int cpu = 0; cpu < CPU_MASK_WORDS * 64; cpu++)
        if (allowed[cpu / 64] >> (cpu % 64) & 1)
            return cpu;
    return MAX(sched_getcpu(), 0) % (CPU_MASK_WORDS * 64);
}

/* `cpu` is negative to leave it where it is. */
static bool begin_part(Part *part, Runner *runner, Launcher *launcher, bool sliced, int cpu)
{
    if (!runner_begin(runner, launcher, NULL, &part->problem))
        return false;
    part->command = command_copy(runner->run);
    if (cpu >= 0) {
        memset(part->command->cpus, 0, sizeof part->command->cpus);
        part->command->cpus[cpu / 64] = UINT64_C(1) << (cpu % 64);
    }
    return !sliced || !metric_is_printed(&runner->setup->workload->metric) ||
           (part->clock = run_clock_new(part->command, &part->problem));
}

static void add_launches(Batch *batch, Part *part, const SlicedRun *run, Slicing slicing,
                         int readings)
{
    const Runner *runner = run->runner;
    const Server *server = runner->setup->server;
    Turn turn = {.group = batch->count,
                 .slice = slicing.seconds * run->stretch,
                 .shares_placement = !slicing.on_one_cpu && !run->places_itself,
                 .expected = run->expected,
                 .services = {{server ? server_ancestor(server) : 0},
                              1,
                              server ? (int64_t)(server_seconds_to_end(server) * 1e9) : 0},
                 .clock = part->clock};
    part->launches = &batch->launches[batch->count];
    part->readings = g_new(Reading, runner->copies);
    for (Reading *reading = part->readings; reading < part->readings + runner->copies; reading++) {
        reading_init(reading, runner->rules, readings);
        batch->launches[batch->count++] = (Launch){
            .command = part->command, .out = &reading->out, .err = &reading->err, .turn = turn};
    }
    batch->timeout = fmax(batch->timeout, runner->timeout);
    batch->prints_little &= runner->prints_little;
    if (server)
        part->server_clock = tree_clock_start(server_ancestor(server));
}

/* A generator's count and rate give away how long it took itself to be running. */
static bool clock_took_effect(const Part *part)
{
    const Tally *tally = &part->tally;
    double counted = tally->sums[METRIC_OPERATIONS] / tally->rate_sum,
           had = (double)(tally->ended_ns - tally->started_ns) / 1e9;
    return !part->launches->result.hidden_ns ||
           (run_clock_was_seen(part->clock) && !(counted > MOST_COUNTED_SHARE * had));
}

static FailureKind find_fault(const Part *part)
{
    const JobResult *result = &part->launches->result;
    if (result->unstoppable)
        return FAILURE_UNSTOPPABLE;
    if (!part->clock || clock_took_effect(part))
        return FAILURE_NONE;
    /* One that mostly waits may get its first stop when it has done with the clock. */
    return 2 * result->idle_ns > result->wall_ns ? FAILURE_WAITS : FAILURE_CLOCK_UNSEEN;
}

static void judge_part(Part *part, const Runner *runner, Slicing slicing)
{
    Tally *tally = &part->tally;
    for (int i = 0; !part->problem && i < runner->copies; i++)
        tally_add(tally, &part->launches[i], &part->readings[i], &part->problem);
    tally_count_slices(tally, &part->launches->result, slicing.on_one_cpu);
    Failure fault = {.kind = part->problem ? FAILURE_NONE : find_fault(part)};
    g_autofree char *words = failure_words(fault);
    if (fault.kind)
        fail_as(&part->problem, fault, "%s", words);
}

static void clear_part(Part *part, const Runner *runner)
{
    for (int i = 0; part->readings && i < runner->copies; i++)
        reading_clear(&part->readings[i]);
    g_free(part->readings);
    run_clock_free(part->clock);
    command_free(part->command);
    pace_clear(&part->pace);
    tally_clear(&part->tally);
    g_clear_error(&part->problem);
}

static bool run_parts(Slicing slicing, bool sliced, SlicedRun *runs, int count, Launcher *launcher,
                      GError **error)
{
    int most = 0, cpu = slicing.on_one_cpu ? choose_cpu(runs[0].runner->run->cpus) : -1;
    for (int i = 0; i < count; i++)
        most += (int)runs[i].runner->copies;
    g_autofree Part *parts = g_new0(Part, count);
    g_autofree Launch *launches = g_new(Launch, most);
    Batch batch = {.launches = launches,
                   .lockstep = sliced,
                   .pause_slices = slicing.pause_slices,
                   .counters = true,
                   .prints_little = true};
    for (int i = 0; i < count; i++) {
        parts[i].tally = tally_start();
        if (!begin_part(&parts[i], runs[i].runner, launcher, sliced, cpu))
            continue;
        add_launches(&batch, &parts[i], &runs[i], slicing, most);
        if (parts[i].clock && runs[i].runner->rules->is_suite) {
            pace_start(&parts[i].pace, runs[i].runner, runs[0].runner, parts[i].readings,
                       parts[i].clock);
            batch.prints_little = false;
        }
    }
    bool ok = !batch.count || launcher_run(launcher, &batch, error);
    for (int i = 0; i < count; i++)
        if (parts[i].server_clock.root)
            parts[i].tally.sums[METRIC_SERVER_CPU_TIME] = tree_clock_stop(&parts[i].server_clock);
    for (int i = 0; i < count; i++) {
        Part *part = &parts[i];
        if (ok && part->launches)
            judge_part(part, runs[i].runner, slicing);
        ok = ok && runner_end(runs[i].runner, false, &part->tally, &part->problem, &runs[i].sample,
                              error);
        clear_part(part, runs[i].runner);
    }
    return ok;
}

bool lockstep_warm_servers(SlicedRun *runs, int count, Launcher *launcher, GError **error)
{
    return run_parts((Slicing){0}, false, runs, count, launcher, error);
}

bool lockstep_run(Slicing slicing, SlicedRun *runs, int count, Launcher *launcher, GError **error)
{
    for (int i = 0; i < count; i++)
        if (!runner_warm_server(runs[i].runner, launcher, error))
            return false;
    return run_parts(slicing, true, runs, count, launcher, error);
}
