/* The opening sentences. Each says only what its evidence shows. */
#include "explain/steps.h"

#include "base/text.h"
#include "explain/path_name.h"

#include <math.h>

enum { MOST_CAUSES = 3 };

static char *describe_ratio(Ratio ratio)
{
    return isnan(ratio.low)
               ? g_strdup(format_change(ratio.ratio).text)
               : g_strdup_printf("%s, 95%% interval %s to %s", format_change(ratio.ratio).text,
                                 format_change(ratio.low).text, format_change(ratio.high).text);
}

static void add_verdict(Explanation *explanation)
{
    static const char *const words[] = {"unclear against", "the same as", "better than",
                                        "worse than"};
    const Measured *measured = explanation->measured;
    g_autofree char *change = measured ? describe_ratio(measured->ratio) : NULL;
    if (measured)
        strings_addf(explanation->summary, "On %s, %s was measured as %s %s: %s %s.",
                     measured->track.label, explanation->names[AFTER], words[measured->verdict],
                     explanation->names[BEFORE], measured->track.metric, change);
    else
        notes_add(
            explanation->arena, explanation->notes, "no-verdict",
            "These variants have no stored verdict on %s. A profile is no substitute for one; "
            "'buildoff run' gives it.",
            explanation->profile->label);
}

static void add_total(Explanation *explanation)
{
    const Profile *profile = explanation->profile;
    const double *total = profile->exact ? explanation->total : profile->whole.cost;
    g_autofree char *change =
        describe_ratio(profile->exact ? explanation->total_ratio : profile->whole_ratio);
    strings_addf(
        explanation->summary, "In the profile, %s takes %s %s for each %s, against %s for %s (%s).",
        explanation->names[AFTER], profile_cost(profile, total[AFTER], false).text,
        profile->exact ? "instructions" : "of its threads' time", profile->per,
        profile_cost(profile, total[BEFORE], false).text, explanation->names[BEFORE], change);
}

static void add_kinds(Explanation *explanation)
{
    const Profile *profile = explanation->profile;
    const Shift *const kinds[] = {&profile->time[IN_USER_CODE], &profile->time[IN_KERNEL],
                                  &profile->waiting};
    static const char *const names[] = {"user code", "the kernel", "waiting"};
    g_autoptr(Strings) parts = strings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i]->clear)
            strings_addf(parts, "%s (%s)", names[i],
                         profile_seconds(profile, shift_size(kinds[i]), true).text);
    g_autofree char *list = strings_join(parts, " and in ");
    if (parts->len)
        strings_addf(explanation->summary, "The time clearly differs in %s.", list);
}

static void add_single_total(Explanation *explanation)
{
    const Profile *profile = explanation->profile;
    strings_addf(explanation->summary,
                 "On %s, %s takes %s of its threads' time for each %s: %s in user code, %s in the "
                 "kernel and %s waiting.",
                 profile->label, explanation->names[AFTER],
                 profile_seconds(profile, profile->whole.cost[AFTER], false).text, profile->per,
                 profile_seconds(profile, profile->time[IN_USER_CODE].cost[AFTER], false).text,
                 profile_seconds(profile, profile->time[IN_KERNEL].cost[AFTER], false).text,
                 profile_seconds(profile, profile->waiting.cost[AFTER], false).text);
}

static char *describe_clear_paths(const Profile *profile, guint most)
{
    g_autoptr(Strings) parts = strings_new();
    EACH (const Path, path, profile->paths) {
        if (!path->shift.clear || parts->len == most)
            continue;
        g_autofree char *text =
            path_describe(path, profile->paths, MAX(path_index + 1, SHOWN_PATHS));
        bool waits = activity_is_waiting(path->activity);
        strings_addf(parts, "%s (%s%s%s)", text,
                     profile_cost(profile, shift_size(&path->shift), true).text,
                     waits ? " of waiting: " : "", waits ? activity_names[path->activity] : "");
    }
    return strings_join(parts, "; then ");
}

static void add_paths(Explanation *explanation)
{
    g_autofree char *list = describe_clear_paths(explanation->profile, 2);
    const PathList *paths = explanation->profile->paths;
    g_autofree char *larger = *list && !AT(paths, 0)->shift.clear
                                  ? path_describe(AT(paths, 0), paths, SHOWN_PATHS)
                                  : NULL;
    if (*list)
        strings_addf(explanation->summary, "The largest clear change is in %s.%s%s%s", list,
                     larger ? " A larger one, in " : "", larger ? larger : "",
                     larger ? ", may be noise." : "");
    else
        strings_add(explanation->summary, "No call path's change stands out from the noise.");
}

static void add_luck(Explanation *explanation, const FunctionChange *change)
{
    if (!profile_has_one_layout(explanation->profile))
        strings_addf(explanation->summary,
                     "The instructions of %s are the same in both builds, so it is called "
                     "differently, or on other data.",
                     change->function->name);
    else
        strings_addf(explanation->summary,
                     "The instructions of %s are the same in both builds. Its change comes from "
                     "how it is called, from its data, or from the luck of where it lies: it "
                     "starts at byte %d of a cache line in %s, and at byte %d in %s.",
                     change->function->name, facts_alignment(change->sides[BEFORE]),
                     explanation->names[BEFORE], facts_alignment(change->sides[AFTER]),
                     explanation->names[AFTER]);
}

static void add_functions(Explanation *explanation)
{
    g_autoptr(Strings) parts = strings_new();
    g_autoptr(FunctionChangeList) causes = list_new();
    EACH (FunctionChange, change, explanation->functions) {
        if (!change->shift.clear || causes->len == MOST_CAUSES)
            continue;
        list_add(causes, change);
        strings_addf(parts, "%s (%s)", change->function->name,
                     profile_cost(explanation->profile, shift_size(&change->shift), true).text);
    }
    g_autofree char *list = strings_join(parts, ", ");
    if (causes->len)
        strings_addf(explanation->summary, "By function, the largest clear change%s in %s.",
                     causes->len > 1 ? "s are" : " is", list);
    else if (explanation->profile->exact)
        strings_add(explanation->summary,
                    "No function's change stands out, so the instructions show no cause.");
    EACH (const FunctionChange, change, causes)
        if (change->same_instructions)
            add_luck(explanation, change);
}

static void add_code(Explanation *explanation)
{
    double bytes[SIDES] = {0}, cold[SIDES] = {0};
    int inlined[2] = {0};
    EACH (const FunctionChange, change, explanation->functions) {
        for (int side = 0; side < SIDES; side++) {
            bytes[side] += (double)change->sides[side]->bytes;
            cold[side] += (double)change->sides[side]->cold_bytes;
        }
    }
    EACH (const InliningChange, change, explanation->inlining)
        inlined[change->now_inlined]++;
    strings_addf(
        explanation->summary,
        "The functions' code goes from %s to %s, and the part set apart as cold from %s to %s.",
        format_bytes(bytes[BEFORE]).text, format_bytes(bytes[AFTER]).text,
        format_bytes(cold[BEFORE]).text, format_bytes(cold[AFTER]).text);
    if (explanation->inlining->len)
        strings_addf(explanation->summary, "%d call%s became inlined, and %d stopped being so.",
                     inlined[true], plural(inlined[true]), inlined[false]);
}

static void add_call_sites(Explanation *explanation)
{
    for (int side = explanation->alone; explanation->call_sites && side < SIDES; side++) {
        int counts[PLACED_UNKNOWN + 1] = {0}, late = 0;
        EACH (const CallSite, site, explanation->call_sites) {
            counts[site->placement] += site->side == side;
            late +=
                site->side == side && site->placement == PLACED_UNKNOWN && site->after_last_return;
        }
        g_autofree char *unknown = g_strdup_printf("; of %d the binary cannot tell, though %d of "
                                                   "those lie after their function's last return",
                                                   counts[PLACED_UNKNOWN], late);
        strings_addf(explanation->summary,
                     "In %s, %d of the call sites lie in hot code and %d in cold code%s.",
                     explanation->names[side], counts[PLACED_HOT], counts[PLACED_COLD],
                     counts[PLACED_UNKNOWN] ? unknown : "");
    }
}

static void add_load_point(Explanation *explanation, const LoadPoint *point)
{
    g_autoptr(Strings) parts = strings_new();
    for (int kind = 0; kind < USAGE_KINDS; kind++)
        if (point->clear[kind])
            strings_addf(parts, "%s (%s)", usage_info[kind].name,
                         format_change(point->ratios[kind].ratio).text);
    g_autofree char *list = g_strdelimit(strings_join(parts, ", "), "_", ' ');
    g_autofree char *paths = point->profile && point->profile != explanation->profile
                                 ? describe_clear_paths(point->profile, 1)
                                 : g_strdup("");
    strings_addf(explanation->summary, "On %s, where it is %s, %s%s%s%s.",
                 point->measured->track.label, verdict_names[point->measured->verdict],
                 parts->len ? "it differs in " : "CPU time and scheduling show no clear difference",
                 list, *paths ? "; the largest clear change is in " : "", paths);
}

static void add_differences(Explanation *explanation)
{
    add_verdict(explanation);
    if (explanation->identical) {
        strings_addf(explanation->summary,
                     "%s and %s have identical code, so there is no difference to explain; what "
                     "the profile shows is noise.",
                     explanation->names[AFTER], explanation->names[BEFORE]);
        return;
    }
    add_total(explanation);
    if (!explanation->profile->exact) {
        add_kinds(explanation);
        add_paths(explanation);
    }
    summarise_share_of_change(explanation);
    add_functions(explanation);
    if (!explanation->session->installed)
        add_code(explanation);
}

void summarise(Explanation *explanation)
{
    if (explanation->alone)
        add_single_total(explanation);
    else
        add_differences(explanation);
    find_ceiling(explanation);
    add_call_sites(explanation);
    EACH (const LoadPoint, point, explanation->load_points)
        add_load_point(explanation, point);
}
