#include "measure/run.h"

#include "base/files.h"
#include "measure/deployment_parts.h"
#include "measure/pace.h"
#include "process/interrupt.h"
#include "process/tree_memory.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

/* A load generator may count a little more time than it had, and rounds what it prints. */
#define MOST_COUNTED_SHARE 1.2

/* A suite may take this many times as long as the shortened run that its time limit comes from. */
#define AS_WRITTEN_SLOWDOWN 10.0

/* A shell beside a program adds less than these together. */
#define NOTABLE_MEMORY_SHARE 0.01
#define NOTABLE_MEMORY_BYTES 1e6

enum { LITTLE_OUTPUT_BYTES = 16384 };

static const RunOptions timed = {0};

/* How the runs of one batch take place. */
typedef struct {
    Launcher *launcher;
    const RunOptions *options; /* only a run by itself may have a watch or an observer */
    const Slicing *slicing;    /* NULL for none */
    bool warms;                /* services stay up after it, even where they restart */
} Manner;

/* One run in the batch. */
typedef struct {
    Deployment *deployment;
    Command *own_command; /* NULL if the deployment's serves as it is */
    RunClock *clock;      /* NULL unless it is sliced, and prints its own numbers */
    RunClock *crashes;    /* stands in for that where only crashes are watched for */
    Launch *launches;     /* one for each copy; NULL if it could not begin */
    Reading *readings;
    MemoryWatch *memory;
    Pace pace;
    Tally tally;
    GError *problem;
} Part;

static bool run_prepare(const Deployment *deployment, Launcher *launcher, Trace *trace,
                        GError **error)
{
    g_auto(Reading) reading;
    reading_init(&reading, &(OutputRules){0}, 1);
    Launch launch = {
        .command = deployment->prepare, .out = &reading.out, .err = &reading.err, .trace = trace};
    Batch batch = {.launches = &launch,
                   .count = 1,
                   .timeout = fmax(deployment->timeout, FIRST_TIMEOUT_SECONDS)};
    if (!launcher_run(launcher, &batch, error))
        return false;
    g_autofree char *problem = launch_problem(&launch),
                    *quoted = problem ? reading_quote(&reading, problem) : NULL;
    Failure failure = launch_failure(&launch);
    failure.process = g_intern_string(PREPARE_NAME);
    return !problem || fail_as(error, failure, "'prepare' %s", quoted);
}

static bool check_input(const char *input, GError **error)
{
    return !input ||
           ((is_file(input) || g_str_equal(input, "/dev/null")) && access(input, R_OK) == 0) ||
           fail(error, "its input %s is not a file that can be read again for each run", input);
}

static bool get_ready(Deployment *deployment, Launcher *launcher, const RunOptions *options,
                      GError **error)
{
    Trace *trace = options->watch ? options->watch->steps : NULL;
    for (;;) {
        if (!services_get_ready(deployment->services, error) ||
            !deployment_update_commands(deployment, error) ||
            (deployment->prepare && !run_prepare(deployment, launcher, trace, error)) ||
            !check_input(deployment->client->input, error))
            return false;
        bool may_retry = false;
        g_autoptr(GError) problem = NULL;
        if (services_start(deployment->services, options, &may_retry, &problem))
            return true;
        if (!may_retry)
            return pass_on(error, &problem);
    }
}

bool deployment_start(Deployment *deployment, Launcher *launcher, const RunOptions *options,
                      GError **error)
{
    bool started = get_ready(deployment, launcher, options ? options : &timed, error);
    services_pause(deployment->services);
    return started;
}

/* The CPU that the scheduler gave buildoff is likely to be an idle one. */
static int choose_cpu(const uint64_t allowed[CPU_MASK_WORDS])
{
    for (int cpu = 0; cpu < CPU_MASK_WORDS * 64; cpu++)
        if (allowed[cpu / 64] >> (cpu % 64) & 1)
            return cpu;
    return MAX(sched_getcpu(), 0) % (CPU_MASK_WORDS * 64);
}

/* `cpu` is negative to leave it where it is. */
static bool begin_part(Part *part, const Manner *manner, int cpu)
{
    Deployment *deployment = part->deployment;
    const RunOptions *options = manner->options;
    if (!get_ready(deployment, manner->launcher, options, &part->problem))
        return false;
    bool is_wrapped = options->wrapper && !options->ignores_client;
    bool watches_crashes = deployment->crashes.of_client && !options->cold;
    if (!manner->slicing && !is_wrapped && !watches_crashes)
        return true;
    Command *command = part->own_command = command_copy(deployment->client);
    if (is_wrapped)
        command_wrap(command, options->wrapper);
    if (cpu >= 0) {
        memset(command->cpus, 0, sizeof command->cpus);
        command->cpus[cpu / 64] = UINT64_C(1) << (cpu % 64);
    }
    if (manner->slicing && metric_is_printed(&deployment->setup->workload->metric))
        return (part->clock = run_clock_new(command, &part->problem));
    return !watches_crashes || (part->crashes = run_clock_new_for_crashes(command, &part->problem));
}

/* `readings` is how many there are in the whole batch, which share a limit on output. */
static void add_launches(Batch *batch, Part *part, const Run *run, const Manner *manner,
                         int readings)
{
    const Deployment *deployment = part->deployment;
    const Watch *watch = manner->options->watch;
    Turn turn = {0};
    if (manner->slicing)
        turn = (Turn){.group = batch->count,
                      .slice = manner->slicing->seconds * run->stretch,
                      .shares_placement = !manner->slicing->on_one_cpu && !run->places_itself,
                      .watches_waits = manner->slicing->on_one_cpu && !part->clock,
                      .expected = run->expected,
                      .services = services_for_lockstep(deployment->services),
                      .clock = part->clock};
    part->launches = &batch->launches[batch->count];
    part->readings = g_new0(Reading, deployment->copies);
    for (int i = 0; i < deployment->copies; i++) {
        Reading *reading = &part->readings[i];
        reading_init(reading, deployment->rules, readings);
        batch->launches[batch->count++] =
            (Launch){.command = part->own_command ? part->own_command : deployment->client,
                     .out = &reading->out,
                     .err = &reading->err,
                     .trace = watch && !i ? watch->client : NULL,
                     .turn = turn};
    }
    batch->timeout = fmax(
        batch->timeout, deployment->timeout *
                            fmax(deployment->as_written && deployment->setup->workload->timeout <= 0
                                     ? AS_WRITTEN_SLOWDOWN
                                     : 1,
                                 manner->options->slowdown));
    batch->prints_little &= deployment->prints_little;
}

/* A server that restarts for its memory's sake is watched in the run that warms it. */
static bool has_its_peak(const Deployment *deployment)
{
    return deployment->restarts && workload_has_server(deployment->setup->workload) &&
           services_served(deployment->services).runs;
}

static void begin_memory(Part *part, const Manner *manner)
{
    const Deployment *deployment = part->deployment;
    Ancestors server = services_measured(deployment->services),
              client = {{launcher_pid(manner->launcher)}, 1};
    if (manner->options->is_first ||
        (deployment->memory == MEMORY_WATCHED && !has_its_peak(deployment)))
        part->memory = memory_watch_start(server.count ? server : client);
}

static void end_memory(Part *part)
{
    Deployment *deployment = part->deployment;
    double seen = memory_watch_end(part->memory);
    bool goes_on = services_served(deployment->services).runs &&
                   workload_keeps_services(deployment->setup->workload) &&
                   workload_has_server(deployment->setup->workload);
    deployment->held_bytes = fmax(seen, goes_on ? deployment->held_bytes : (double)NAN);
    part->tally.held_bytes = deployment->held_bytes;
    part->tally.omits_memory = deployment->memory == MEMORY_OMITTED;
}

/* The observer's failure is the first part's, which is the only one where there is an observer. */
static bool run_clients(Batch *batch, Part *parts, int count, const Manner *manner, GError **error)
{
    const Observer *observer = &manner->options->observer;
    Observed observed = {services_measured(parts->deployment->services),
                         manner->options->ignores_client ? 0 : launcher_pid(manner->launcher)};
    if (observer->begin && !observer->begin(observer->data, &observed, &parts->problem))
        return true;
    for (int i = 0; i < count; i++) {
        services_enter_run(parts[i].deployment->services);
        begin_memory(&parts[i], manner);
    }
    bool ran = launcher_run(manner->launcher, batch, error);
    for (int i = 0; i < count; i++)
        end_memory(&parts[i]);
    for (int i = 0; i < count; i++)
        services_leave_run(parts[i].deployment->services, parts[i].deployment->restarts,
                           &parts[i].tally);
    for (Part *part = parts; ran && part < parts + count; part++)
        for (int i = 0; part->launches && !part->problem && i < part->deployment->copies; i++)
            tally_add(&part->tally, &part->launches[i], &part->readings[i], &part->problem);
    if (observer->end)
        observer->end(observer->data, parts->problem ? NULL : &parts->problem);
    return ran;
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

static FailureKind find_fault_of_slices(const Part *part)
{
    const JobResult *result = &part->launches->result;
    if (result->unstoppable)
        return FAILURE_UNSTOPPABLE;
    if (!services_keep_own_time(part->deployment->services))
        return FAILURE_REAL_TIMERS;
    if (!part->clock || clock_took_effect(part))
        return FAILURE_NONE;
    /* One that mostly waits may get its first stop when it has done with the clock. */
    return 2 * result->idle_ns > result->wall_ns ? FAILURE_WAITS : FAILURE_CLOCK_UNSEEN;
}

static void judge_slices(Part *part, const Slicing *slicing)
{
    tally_count_slices(&part->tally, &part->launches->result, slicing->on_one_cpu);
    Failure fault = {.kind = part->problem ? FAILURE_NONE : find_fault_of_slices(part)};
    g_autofree char *words = failure_words(fault);
    if (fault.kind)
        fail_as(&part->problem, fault, "%s", words);
}

static void judge_crashes(Part *part, const Watch *watch)
{
    const Deployment *deployment = part->deployment;
    Failure failure = {.kind = FAILURE_CHILD_CRASHED, .process = g_intern_string(CLIENT_NAME)};
    /* A program may mean its children to crash, as a test of assertions does. A pipe does not. */
    RunClock *page = !deployment->crashes.of_client ? NULL
                     : part->clock                  ? part->clock
                                                    : part->crashes;
    failure.signal = watch ? watch->client->shell_crash : run_clock_take_crash(page);
    if (page)
        part->tally.sums[METRIC_FAILED_COMMANDS] = run_clock_failed_commands(page);
    if (failure.signal) {
        g_autofree char *words = failure_words(failure),
                        *quoted = reading_quote(part->readings, words);
        fail_as(&part->problem, failure, "it %s", quoted);
    } else if (deployment->crashes.of_services) {
        services_check_crashes(deployment->services, &part->problem);
    }
}

static bool end_part(Part *part, const Manner *manner, Sample *sample, GError **error)
{
    Deployment *deployment = part->deployment;
    const Reading *reading = part->readings;
    if (reading && !part->problem)
        judge_crashes(part, manner->options->watch);
    if (reading && manner->slicing) {
        judge_slices(part, manner->slicing);
    } else if (reading) {
        deployment->output_bytes = reading->out.total;
        deployment->prints_little = reading->out.total + reading->err.total < LITTLE_OUTPUT_BYTES;
    }
    if (manner->options->closes && !part->problem)
        services_let_finish(deployment->services);
    services_end_run(deployment->services,
                     manner->options->cold || manner->options->closes ||
                         (deployment->restarts && !manner->warms),
                     &part->tally, &part->problem);
    services_pause(deployment->services);
    sample_clear(sample);
    *sample = tally_finish(&part->tally, &deployment->setup->workload->metric,
                           (double)deployment->operations);
    if (part->problem) {
        sample_spoil(sample, failure_in(part->problem), part->problem->message);
        return interrupt_check(error);
    }
    if (manner->options->is_first)
        deployment->kernel_misses_memory =
            fabs(sample_get(sample, METRIC_PEAK_MEMORY) - part->tally.unwatched_bytes) >
            NOTABLE_MEMORY_SHARE * part->tally.unwatched_bytes + NOTABLE_MEMORY_BYTES;
    if (!deployment->first.cases) {
        deployment->first = part->tally.printed;
        part->tally.printed = (Outcome){0};
    }
    return true;
}

static void clear_part(Part *part)
{
    for (int i = 0; part->readings && i < part->deployment->copies; i++)
        reading_clear(&part->readings[i]);
    g_free(part->readings);
    run_clock_free(part->clock);
    run_clock_free(part->crashes);
    command_free(part->own_command);
    pace_clear(&part->pace);
    tally_clear(&part->tally);
    g_clear_error(&part->problem);
}

static bool run_batch(const Manner *manner, Run *runs, int count, GError **error)
{
    const Slicing *slicing = manner->slicing;
    int most = 0,
        cpu = slicing && slicing->on_one_cpu ? choose_cpu(runs->deployment->client->cpus) : -1;
    for (int i = 0; i < count; i++)
        most += (int)runs[i].deployment->copies;
    g_autofree Part *parts = g_new0(Part, count);
    g_autofree Launch *launches = g_new0(Launch, most);
    Batch batch = {.launches = launches,
                   .strays = manner->options->waits_for_strays ? STRAYS_WAIT : STRAYS_KILL,
                   .lockstep = slicing,
                   .pause_slices = slicing ? slicing->pause_slices : 0,
                   .counters = true,
                   .prints_little = true};
    for (int i = 0; i < count; i++) {
        Part *part = &parts[i];
        *part = (Part){.deployment = runs[i].deployment, .tally = tally_start()};
        if (!begin_part(part, manner, cpu))
            continue;
        add_launches(&batch, part, &runs[i], manner, most);
        if (part->clock && part->deployment->rules->is_suite) {
            pace_start(&part->pace, part->deployment, runs->deployment, part->readings,
                       part->clock);
            batch.prints_little = false;
        }
    }
    bool ok = !batch.count || run_clients(&batch, parts, count, manner, error);
    for (int i = 0; i < count; i++) {
        ok = ok && end_part(&parts[i], manner, &runs[i].sample, error);
        clear_part(&parts[i]);
    }
    return ok;
}

/* A suspended buildoff reads no output, which can hold a run up until it times out. */
static bool run_alone(const Manner *manner, Run *run, GError **error)
{
    for (;;) {
        int resumes = interrupt_resume_count();
        if (!run_batch(manner, run, 1, error))
            return false;
        if (run->sample.status != RUN_TIMED_OUT || resumes == interrupt_resume_count())
            return true;
    }
}

/* Leaves the sample valid, unless a run fails. */
static bool warm(Run *run, Launcher *launcher, GError **error)
{
    while (run->sample.status == RUN_OK && !deployment_is_warm(run->deployment))
        if (!run_alone(&(Manner){launcher, &timed, .warms = true}, run, error))
            return false;
    return true;
}

bool deployment_warm(Deployment *deployment, Launcher *launcher, Sample *sample, GError **error)
{
    Run run = {.deployment = deployment};
    bool ok = warm(&run, launcher, error);
    sample_clear(sample);
    *sample = run.sample;
    return ok;
}

bool deployment_run(Deployment *deployment, Launcher *launcher, const RunOptions *options,
                    Sample *sample, GError **error)
{
    Manner manner = {.launcher = launcher, .options = options ? options : &timed};
    Run run = {.deployment = deployment};
    if (manner.options->cold)
        deployment_stop(deployment, NULL);
    bool ok = (manner.options->cold || warm(&run, launcher, error)) &&
              (run.sample.status != RUN_OK || run_alone(&manner, &run, error));
    sample_clear(sample);
    *sample = run.sample;
    return ok;
}

bool run_sliced(Slicing slicing, const RunOptions *options, Run *runs, int count,
                Launcher *launcher, GError **error)
{
    for (int i = 0; i < count; i++)
        if (!warm(&runs[i], launcher, error))
            return false;
    return run_batch(&(Manner){launcher, options ? options : &timed, .slicing = &slicing}, runs,
                     count, error);
}

bool run_side_by_side(Run *runs, int count, Launcher *launcher, GError **error)
{
    return run_batch(&(Manner){launcher, &timed, .warms = true}, runs, count, error);
}
