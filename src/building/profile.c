#include "building/profile.h"

#include "base/files.h"
#include "base/overhead.h"
#include "building/events.h"
#include "building/objects.h"

#include <sys/stat.h>

#define ADVICE "does the build use other names, flags or sources each time?"

enum {
    MOST_NAMED = 5,
    FEW_BRANCHES = 10, /* clang is silent about some kinds, and a tiny program may have no others */
};

static bool open_up(const char *folder, GError **error)
{
    return chmod(folder, 0777) == 0 || fail_errno(error, "cannot open up %s", folder);
}

/* The subfolders stay, since the first user to make one would keep the others out. */
bool profile_empty(const Recipe *recipe, GError **error)
{
    g_autofree char *profile = recipe_path(recipe, BUILD_PROFILE);
    g_autoptr(Strings) names = folder_list(profile);
    g_autoptr(Strings) sources = build_events(recipe, LOG_SOURCE);
    if (!sources->len)
        return fail(error, "the build compiled nothing with counters: there is no C or C++ in it, "
                           "or " BYPASS_ADVICE);
    EACH (const char, name, names) {
        g_autofree char *path = path_join(profile, name);
        if (is_folder(path) ? !folder_reset(path, error) || !open_up(path, error)
                            : !tree_remove(path, error))
            return false;
    }
    return open_up(profile, error) && profile_saves_make(recipe, error);
}

bool profile_read(const Recipe *recipe, ProfileCounts *counts, GError **error)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    g_autofree char *profile = recipe_path(recipe, BUILD_PROFILE);
    *counts = (ProfileCounts){0};
    return recipe->toolchain->family->read_profile(recipe->toolchain, profile, counts, error) &&
           (counts->executed > 0 ||
            fail(error, "training left no counts in the profile: the workload ran none of this "
                        "variant's code"));
}

static double sum_of(const Recipe *recipe, LogEvent event)
{
    g_autoptr(Strings) texts = build_events(recipe, event);
    double sum = 0;
    EACH (const char, text, texts)
        sum += g_ascii_strtod(text, NULL);
    return sum;
}

bool profile_applies_as_in(const Recipe *recipe, const Recipe *other)
{
    LogEvent measure = sum_of(other, LOG_COUNTS) > 0 ? LOG_COUNTS : LOG_EVIDENCE;
    return sum_of(recipe, measure) >= sum_of(other, measure);
}

bool profile_find_unused(const Recipe *recipe, ProfileLoss *loss, GError **error)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    *loss = (ProfileLoss){0};
    g_autofree char *profile = recipe_path(recipe, BUILD_PROFILE);
    g_autoptr(Strings) sources = build_events(recipe, LOG_SOURCE),
                       evidence = build_events(recipe, LOG_EVIDENCE),
                       counts = build_events(recipe, LOG_COUNTS),
                       remarks = build_events(recipe, LOG_REMARK), names = strings_new();
    ProfileUse use = {.names = names};
    if (!recipe->toolchain->family->weigh_use(
            recipe->toolchain, profile, (ShimLog){sources, evidence, counts, remarks}, &use, error))
        return false;
    if (sum_of(recipe, LOG_EVIDENCE) <= 0 &&
        (use.unused >= use.total || use.branches >= FEW_BRANCHES))
        return fail(error, "the profile was written, but the compiler applied none of it; " ADVICE);
    if (!names->len)
        return true;
    strings_sort(names);
    g_autofree char *list = strings_join_some(names, MOST_NAMED);
    loss->share = use.unused / use.total;
    loss->description = g_strdup_printf(
        "no compile used %s%.3g%% of the counts, which are those of %s (" ADVICE ")",
        use.partly_used > 0 ? "up to " : "", 100 * (use.unused + use.partly_used) / use.total,
        list);
    return true;
}
