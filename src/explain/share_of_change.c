/* How much of the measured change a profile accounts for. */
#include "explain/steps.h"

/* Shares of the measured change between which the profile explains about all of it. */
#define NEARLY_ALL 0.9
#define TOO_MUCH 1.25

/* The stored verdict, if it is on the speed of what was profiled; else NULL. */
static const Measured *verdict_on_speed(const Explanation *explanation)
{
    const Measured *measured = explanation->measured;
    const Track *track = measured ? &measured->track : NULL;
    return track && g_strcmp0(track->case_name, explanation->profile->selection.case_name) == 0 &&
                   (track->higher_is_better ? unit_is_rate(track->unit)
                                            : unit_seconds(track->unit) > 0)
               ? measured
               : NULL;
}

/* The change in the time for a unit of work, as a fraction; NaN unless one was shown. Without such
 * a verdict it is that of the profiled runs. */
static double measured_change(const Explanation *explanation)
{
    const Measured *measured = verdict_on_speed(explanation);
    Ratio runs = explanation->profile->wall_ratio;
    if (!measured)
        return runs.p < SIGNIFICANCE ? runs.ratio - 1 : (double)NAN;
    return !measured_has_moved(measured)      ? (double)NAN
           : measured->track.higher_is_better ? 1 / measured->ratio.ratio - 1
                                              : measured->ratio.ratio - 1;
}

/* Threads that overlap make the whole longer than the run, and a server's client makes it shorter.
 */
static double share_accounted(const Explanation *explanation, double change)
{
    const Profile *profile = explanation->profile;
    return change / measured_change(explanation) /
           (profile->exact ? explanation->total[BEFORE]
                           : fmax(profile->whole.cost[BEFORE], profile->wall));
}

static const char *describe_share(Arena *arena, double share)
{
    return share < 0.025        ? "none"
           : share < NEARLY_ALL ? arena_printf(arena, "about %.0f%%", 5 * round(20 * share))
           : share < TOO_MUCH   ? "about all"
                                : "more than all";
}

void summarise_share_of_change(Explanation *explanation)
{
    const Profile *profile = explanation->profile;
    double clear = 0, all = 0;
    int count = 0;
    EACH (const Path, path, profile->paths) {
        all += shift_size(&path->shift);
        clear += path->shift.clear ? shift_size(&path->shift) : 0;
        count += path->shift.clear;
    }
    Arena *arena = explanation->arena;
    double whole = share_accounted(explanation, all);
    explanation->accounted = share_accounted(explanation, clear);
    const char *what = verdict_on_speed(explanation) ? "the measured change"
                                                     : "the change in the time of its runs";
    const char *why = whole < TOO_MUCH
                          ? ""
                          : "; threads that overlap each count, and a profile has its own noise";
    if (isnan(whole) && count && !profile->exact)
        strings_addf(explanation->summary,
                     "The clear changes add up to %s of the profile's %s. No change in speed has "
                     "been shown.",
                     profile_cost(profile, clear, true).text,
                     profile_cost(profile, all, true).text);
    if (isnan(whole))
        return;
    if (profile->exact)
        strings_addf(explanation->summary,
                     "If all instructions took equally long, that would account for %s of %s.",
                     describe_share(arena, whole), what);
    else if (count)
        strings_addf(
            explanation->summary, "The %s for %s of %s, and the whole profile for %s of it%s.",
            count > 1 ? arena_printf(arena, "%d clear paths account", count)
                      : "clear path accounts",
            describe_share(arena, explanation->accounted), what, describe_share(arena, whole), why);
    else if (profile->whole.clear)
        strings_addf(explanation->summary, "The whole profile accounts for %s of %s%s.",
                     describe_share(arena, whole), what, why);
    else
        strings_addf(explanation->summary,
                     "The profile is too noisy to account for %s, or misses its cause.", what);
}
