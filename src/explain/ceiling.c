/* Flags speed up only user code. Waiting limits their gain only while nothing runs, since a wait
 * for a lock or a CPU shrinks with the code that has it. */
#include "explain/steps.h"

/* Less has too few ticks to tell user from kernel time. */
#define LEAST_SECONDS 0.15
#define NO_REAL_CEILING 0.9
#define NOTABLE_SHARE 0.005

typedef struct {
    double user, kernel, still;
    bool profiled;
} Parts;

/* Plain runs are preferred, since a profiler adds to the kernel's work. */
static Parts find_parts(const Profile *profile)
{
    const Usage *usage = &profile->plain[BEFORE];
    Parts parts = {usage->of[USAGE_USER] / usage->work, usage->of[USAGE_SYSTEM] / usage->work,
                   usage_standstill(usage) / usage->work, false};
    if (usage->of[USAGE_USER] + usage->of[USAGE_SYSTEM] < LEAST_SECONDS) {
        parts.profiled = true;
        bool enough = !profile->exact && usage->wall * profile->rounds >= LEAST_SECONDS;
        parts.user = !enough ? (double)NAN : profile->time[IN_USER_CODE].cost[BEFORE];
        parts.kernel = profile->time[IN_KERNEL].cost[BEFORE];
    }
    /* A server also stands still for want of work. */
    if (workload_has_server(profile->selection.cell->workload))
        parts.still = fmin(parts.still, profile->waiting.cost[BEFORE] -
                                            profile->time[FOR_RUN_QUEUE].cost[BEFORE]);
    return parts;
}

void find_ceiling(Explanation *explanation)
{
    Arena *arena = explanation->arena;
    Parts parts = find_parts(explanation->profile);
    double all = parts.user + parts.kernel + parts.still;
    if (isnan(explanation->ceiling = parts.user / all))
        return;
    bool waits = parts.still >= NOTABLE_SHARE * all;
    strings_addf(
        explanation->summary, "%s, %s spends about %.0f%% of its %stime in the kernel%s, %s.",
        parts.profiled ? "In the profile" : "With no profiler", explanation->names[BEFORE],
        100 * parts.kernel / all, waits ? "" : "CPU ",
        waits ? arena_printf(arena, " and %.0f%% waiting", 100 * parts.still / all) : "",
        explanation->ceiling > NO_REAL_CEILING
            ? "which sets no real ceiling on what compiler flags can gain"
            : arena_printf(arena,
                           "so the ceiling is %.0f%%: no compiler flag can save more of that time",
                           100 * explanation->ceiling));
}
