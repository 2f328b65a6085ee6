#include "explain/profiling.h"

#include "base/files.h"
#include "base/units.h"
#include "explain/profile_stacks.h"
#include "explain/recorder.h"
#include "measure/tally.h"
#include "profiler/callgrind.h"

#include <sys/stat.h>

#define DEFAULT_SECONDS 45.0
#define SHORTEST_POLL_SECONDS 0.001
#define PLAIN_SECONDS 3.0
enum { PLAIN_ROUNDS = 3, LEAST_ROUNDS = 6, DEFAULT_ROUNDS = 20, MOST_POLLS = 1000 };

static bool reset_for_all_users(const char *folder, GError **error)
{
    return folder_reset(folder, error) &&
           (chmod(folder, 0777) == 0 || fail_errno(error, "cannot open up %s", folder));
}

char *profiling_scratch(const Experiment *experiment, GError **error)
{
    g_autofree char *marked = work_scratch(experiment_plan(experiment)->work, "profiler", error),
                    *folder = marked ? path_join(marked, "files") : NULL;
    return folder && reset_for_all_users(folder, error) ? g_steal_pointer(&folder) : NULL;
}

static bool has_other_cases(const Sample *sample, const char *case_name)
{
    for (guint i = 0; i < sample->count; i++)
        if (sample->values[i].case_name && sample->values[i].case_name != case_name)
            return true;
    return false;
}

Profile *profile_new(Arena *arena, Selection selection, GError **error)
{
    Instrument watcher = usage_instrument(&(UsageWatch){0});
    int asked = experiment_plan(selection.experiment)->settings.rounds,
        most = asked == AUTOMATIC ? PLAIN_ROUNDS : CLAMP(asked / 2, 1, PLAIN_ROUNDS);
    const Series *series = observe(
        &selection, &watcher, (Observing){"timing", 1, most, PLAIN_SECONDS, USUAL_TRIES}, error);
    if (!series)
        return NULL;
    const Round *round = ROUND(series, series->rounds->len - 1);
    const Sample *sample = series_sample(series, round, BEFORE);
    const Workload *workload = selection.cell->workload;
    if (has_other_cases(sample, selection.case_name) || !unit_seconds(series->unit) ||
        workload->metric.kind == BY_MATCH)
        selection.case_name = NULL;
    g_autofree char *subject = g_strjoin("/", workload->name, selection.case_name, NULL);
    Profile *profile = arena_make(arena, Profile);
    *profile =
        (Profile){.selection = selection,
                  .label = arena_take_text(arena, params_label(subject, selection.cell->params)),
                  .per = selection.case_name                                   ? "iteration"
                         : sample_counts_operations(sample, &workload->metric) ? "operation"
                                                                               : "run",
                  .times = arena_array(arena, sizeof(RoundTimes)),
                  .tree = call_tree_new(arena, 1),
                  .paths = arena_list(arena),
                  .idle_paths = arena_list(arena)};
    for (int side = 0; side < SIDES; side++)
        profile->plain[side] = usage_mean(&selection, series, side);
    return profile;
}

static Observing rounds_wanted(const Settings *settings, bool fewer)
{
    double share = fewer ? 0.5 : 1;
    if (settings->rounds != AUTOMATIC)
        return (Observing){"profiling", MIN(2, settings->rounds), settings->rounds,
                           settings_budget(settings), USUAL_TRIES};
    return settings->budget > 0
               ? (Observing){"profiling", LEAST_ROUNDS, INT_MAX, share * settings->budget,
                             USUAL_TRIES}
               : (Observing){"profiling", LEAST_ROUNDS, (int)(share * DEFAULT_ROUNDS),
                             share * DEFAULT_SECONDS, USUAL_TRIES};
}

static Recorder recorder_for(const Profile *profile, PerfPlan plan)
{
    double wall = 0, cpu = 0, switches = 0;
    for (int side = 0; side < SIDES; side++) {
        const Usage *usage = &profile->plain[side];
        wall = fmax(wall, usage->wall);
        cpu = fmax(cpu, usage->of[USAGE_USER] + usage->of[USAGE_SYSTEM]);
        /* Where threads came and went uncounted, each operation is taken to have needed two. */
        switches = fmax(switches, isnan(usage->of[USAGE_SWITCHES]) ? 2 * usage->work
                                                                   : usage->of[USAGE_SWITCHES]);
    }
    Sampling sampling = perf_sampling(plan.rights, wall, cpu, switches);
    /* Polling is needed unless every wait is traced, since a thread that seldom waits could be
     * missed. A server always needs it: only polling shows whose connection it waits on. */
    bool traces_all = plan.rights.sees_kernel && sampling.switches_per_stack == 1 &&
                      !workload_has_server(profile->selection.cell->workload);
    return (Recorder){.folder = plan.folder,
                      .sampling = sampling,
                      .poll_seconds =
                          traces_all ? 0 : fmax(SHORTEST_POLL_SECONDS, wall / MOST_POLLS)};
}

bool profile_with_perf(Profile *profile, Program *const *programs, PerfPlan plan, GError **error)
{
    const Selection *selection = &profile->selection;
    g_auto(Recorder) recorder = recorder_for(profile, plan);
    Instrument perf = recorder_instrument(&recorder);
    const Series *series = observe(
        selection, &perf,
        rounds_wanted(&experiment_plan(selection->experiment)->settings, plan.only_paths), error);
    if (!series)
        return false;
    profile->sampling = recorder.sampling;
    return profile_add_stacks(profile, programs, &recorder, series, !plan.only_paths, error);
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

bool count_with_callgrind(const Selection *selection, Program *const *programs, GError **error)
{
    g_autofree char *folder = profiling_scratch(selection->experiment, error);
    if (!folder)
        return false;
    g_autoptr(Strings) wrapper = callgrind_wrapper(folder);
    Counter counter = {folder, programs};
    Instrument callgrind = {.observer.data = &counter,
                            .collect = count_run,
                            .wrapper = wrapper,
                            .slowdown = CALLGRIND_SLOWDOWN,
                            .collect_idle = take_off_idle};
    /* Counts go straight into the programs, so a second try would count some twice. */
    return observe(selection, &callgrind, (Observing){"counting", 1, 1, 0, 1}, error) &&
           tree_remove(folder, error);
}

void profile_take_counts(Profile *profile, Program *const *programs)
{
    RoundTimes times = {0};
    for (int side = 0; side < SIDES; side++) {
        const Usage *usage = &profile->plain[side];
        times.wall[side] = usage->wall / usage->work;
        times.of[side][IN_USER_CODE] = usage->of[USAGE_USER] / usage->work;
        times.of[side][IN_KERNEL] = usage->of[USAGE_SYSTEM] / usage->work;
        times.of[side][FOR_RUN_QUEUE] = fmax(0, usage->of[USAGE_QUEUE]) / usage->work;
        times.of[side][FOR_UNKNOWN] = workload_has_server(profile->selection.cell->workload)
                                          ? 0
                                          : usage_standstill(usage) / usage->work;
        EACH (const Facts, facts,
              programs[selection_position(&profile->selection, side)]->all_facts) {
            g_autoptr(FunctionList) alone = list_new();
            list_add(alone, facts->function);
            if (facts->cost > 0)
                call_tree_add(profile->tree, TREE_OF_RUNNING, alone, side, 0, facts->cost);
        }
    }
    g_array_append_val(profile->times, times);
    profile->rounds = 1;
    profile->exact = true;
}
