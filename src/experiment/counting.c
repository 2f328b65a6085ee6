#include "experiment/counting.h"

#include "base/files.h"
#include "profiler/callgrind.h"

#include <sys/stat.h>

typedef struct {
    char *folder;
    Sample *sample; /* of the last run */
    double count;
} Counter;

static void counter_free(void *thing)
{
    Counter *counter = thing;
    tree_remove(counter->folder, NULL);
    g_free(counter->folder);
    g_free(counter);
}

static void add_cost(void *data, Place place, double cost)
{
    *(double *)data += cost;
}

static void skip_calls(void *data, Place site, Place callee, double count)
{
}

/* The folder stays, so that its name cannot be taken by another. */
static bool take_count(Counter *counter, double sign, GError **error)
{
    double count = 0;
    bool read =
        callgrind_read(counter->folder, &(ProfileSink){add_cost, skip_calls, &count}, error);
    g_autoptr(Strings) names = folder_list(counter->folder);
    EACH (const char, name, names) {
        g_autofree char *path = path_join(counter->folder, name);
        tree_remove(path, NULL);
    }
    counter->count += sign * count;
    sample_set(counter->sample, METRIC_INSTRUCTIONS,
               counter->count / sample_get(counter->sample, METRIC_WORK));
    return read && (counter->count > 0 ||
                    fail(error, "its run took no more instructions than its server's start"));
}

static bool count_run(void *data, const Observation *run, Sample *sample, GError **error)
{
    Counter *counter = data;
    counter->sample = sample;
    counter->count = 0;
    return take_count(counter, 1, error);
}

static bool take_off_idle(void *data, const Observation *run, GError **error)
{
    return take_count(data, -1, error);
}

const Instrument *counting_instrument(Arena *arena, GError **error)
{
    char *folder = g_dir_make_tmp("buildoff-counts-XXXXXX", error);
    if (!folder)
        return NULL;
    chmod(folder, 01733); /* a workload may run as another user */
    Counter *counter =
        arena_keep(arena, g_memdup2(&(Counter){.folder = folder}, sizeof(Counter)), counter_free);
    Instrument *instrument = arena_make(arena, Instrument);
    *instrument = (Instrument){.observer.data = counter,
                               .collect = count_run,
                               .wrapper = arena_take_list(arena, callgrind_wrapper(folder)),
                               .slowdown = CALLGRIND_SLOWDOWN,
                               .collect_idle = take_off_idle};
    return instrument;
}
