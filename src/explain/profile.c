#include "explain/profile.h"

static const char *sign_of(double cost, bool with_sign)
{
    return !with_sign ? "" : cost < 0 ? "-" : "+";
}

Label profile_seconds(const Profile *profile, double seconds, bool with_sign)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    double whole = profile->whole.cost[BEFORE], size = with_sign ? fabs(seconds) : seconds;
    size_t step = 0;
    for (; step + 1 < G_N_ELEMENTS(units) && whole < 5; step++) {
        whole *= 1000;
        size *= 1000;
    }
    Label label;
    g_snprintf(label.text, sizeof label.text, "%s%.*f %s", sign_of(seconds, with_sign),
               whole < 50    ? 2
               : whole < 500 ? 1
                             : 0,
               size, units[step]);
    return label;
}

Label profile_cost(const Profile *profile, double cost, bool with_sign)
{
    if (!profile->exact)
        return profile_seconds(profile, cost, with_sign);
    Label label;
    g_snprintf(label.text, sizeof label.text, "%s%.0f", sign_of(cost, with_sign),
               with_sign ? fabs(cost) : cost);
    return label;
}

double profile_doubt(const Profile *profile, double whole)
{
    return profile->lost_events > 0 ? whole * profile->lost_events / profile->events : 0;
}

double profile_cut_short(const Profile *profile)
{
    return (profile->cut_short[BEFORE] + profile->cut_short[AFTER]) /
           (profile->with_stack[BEFORE] + profile->with_stack[AFTER]);
}

bool profile_has_one_layout(const Profile *profile)
{
    return !profile->exact && !(profile->relinked[BEFORE] && profile->relinked[AFTER]);
}
