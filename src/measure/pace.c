#include "measure/pace.h"

/* A suite that prints more is left to buffer its output, which may be part of what it times. */
enum { BYTES_FOR_EACH_RESULT = 4096, BYTES_BESIDE = 16384 };

/* A case that is repeated has a stage for each of its results. */
static char *stage_name(GHashTable *counts, const char *name)
{
    return g_strdup_printf("%s\n%d", name, table_count(counts, name));
}

/* A filter cannot tell "map #2" from "map", and lets both run. */
static char *filtered_name(const char *name)
{
    return g_strndup(name, tool_name_length(name));
}

static GArray *find_stages(const Strings *own, const Strings *common, const Strings *cases)
{
    g_autoptr(GHashTable) places = table_new(), wanted = table_new(), common_counts = table_new(),
                          own_counts = table_new();
    EACH (const char, name, common)
        g_hash_table_insert(places, stage_name(common_counts, name),
                            g_memdup2(&(int){2 * (int)name_index}, sizeof(int)));
    for (guint i = 0; cases && i < cases->len; i++)
        g_hash_table_insert(wanted, filtered_name(AT(cases, i)), NULL);
    GArray *stages = g_array_new(false, false, sizeof(int));
    int stage = -1;
    EACH (const char, name, own) {
        g_autofree char *key = stage_name(own_counts, name), *filtered = filtered_name(name);
        const int *place = g_hash_table_lookup(places, key);
        /* One that the leader lacks comes between two of the leader's. */
        stage = place ? *place : stage | 1;
        if (!cases || g_hash_table_contains(wanted, filtered))
            g_array_append_val(stages, stage);
    }
    return stages;
}

static void announce(const Pace *pace, guint printed)
{
    run_clock_set_stage(pace->clock, printed < pace->stages->len
                                         ? g_array_index(pace->stages, int, printed)
                                         : INT32_MAX);
}

/* All of the output is read again each time, and so only when it has grown by a share. */
static void take_output(void *data)
{
    enum { SHARE = 2000 };
    Pace *pace = data;
    const Capture *out = &pace->reading->out;
    if (out->total || out->window->len - pace->seen <= pace->seen / SHARE)
        return;
    pace->seen = out->window->len;
    announce(pace, reading_count_results(pace->reading));
}

void pace_start(Pace *pace, const Deployment *deployment, const Deployment *leader,
                Reading *reading, RunClock *clock)
{
    const Strings *own = deployment->first.sequence;
    if (!own || !leader->first.sequence ||
        leader->output_bytes >
            BYTES_BESIDE + (uint64_t)leader->first.sequence->len * BYTES_FOR_EACH_RESULT)
        return;
    *pace = (Pace){reading, clock, find_stages(own, leader->first.sequence, deployment->chosen), 0};
    run_clock_ask_for_lines(clock);
    announce(pace, 0);
    reading->out.listener = (Listener){take_output, pace};
}

void pace_clear(Pace *pace)
{
    g_clear_pointer(&pace->stages, g_array_unref);
}
