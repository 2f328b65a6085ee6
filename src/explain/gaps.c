/* Notes on what an explanation could not see. */
#include "explain/steps.h"

#include "base/text.h"

#define NOTABLE_SHARE 0.05
#define NOTABLE_SLOWDOWN 1.25
enum { MOST_NAMES = 3 };

static void note_debug_info(Explanation *explanation)
{
    Arena *arena = explanation->arena;
    if (!explanation->programs[BEFORE]->has_debug_info)
        notes_add(arena, explanation->notes, "no-debug-info",
                  "A build has no usable debug information, so inlined code counts for its caller, "
                  "and static functions of one name count as one.");
    for (int side = explanation->alone; side < SIDES; side++) {
        const Program *program = explanation->programs[side];
        g_autofree char *files = strings_join_some(program->missing_debug_files, MOST_NAMES),
                        *functions = strings_join_some(program->undescribed, MOST_NAMES);
        if (*files)
            notes_add(
                arena, explanation->notes, "no-debug-info",
                "Split DWARF files of %s are missing: %s. Does the build delete or move them?",
                explanation->names[side], files);
        if (*functions)
            notes_add(arena, explanation->notes, "no-debug-info",
                      "%s has no debug information for %s. In both builds, code that is inlined "
                      "there counts for its caller.",
                      explanation->names[side], functions);
    }
}

static void note_sampling(Explanation *explanation)
{
    Arena *arena = explanation->arena;
    const Profile *profile = explanation->profile;
    if (!profile->sampling.rights.sees_kernel)
        notes_add(arena, explanation->notes, "no-kernel-tracing",
                  "The kernel forbids this user to trace it. So kernel time and the run queue have "
                  "no call paths, and the paths of other waits come from polling /proc, so they "
                  "miss short waits and may be cut short. 'sysctl kernel.perf_event_paranoid=1' "
                  "allows the rest.");
    if (profile_cut_short(profile) >= NOTABLE_SHARE)
        notes_add(
            arena, explanation->notes, "stacks-cut-short",
            "%.0f%% of the stacks are cut short, and their paths start with [cut short]. They "
            "are too deep, have a large array in a frame, or pass through code with no unwind "
            "tables.",
            100 * profile_cut_short(profile));
    if (profile->lost_events > 0.001 * profile->events)
        notes_add(arena, explanation->notes, "lost-events",
                  "perf lost %.1f%% of its events, since it could not write them fast enough. No "
                  "smaller change counts as clear.",
                  100 * profile->lost_events / profile->events);
    double plain = profile->plain[BEFORE].wall / profile->plain[BEFORE].work;
    if (profile->wall > NOTABLE_SLOWDOWN * plain)
        notes_add(
            arena, explanation->notes, "profiler-overhead",
            "Each %s of %s took %s under perf, and %s without. What perf costs counts as kernel "
            "time, most of all where threads often wait.",
            profile->per, explanation->names[BEFORE],
            profile_seconds(profile, profile->wall, false).text,
            profile_seconds(profile, plain, false).text);
    EACH (const Note, note, explanation->session->notes)
        if (g_str_equal(note->kind, "one-layout"))
            list_add(explanation->notes, note);
}

void note_gaps(Explanation *explanation)
{
    if (explanation->profile->exact)
        notes_add(explanation->arena, explanation->notes, "no-paths",
                  "Call paths and the causes of waiting need perf. The user, kernel and waiting "
                  "time are of plain runs%s.",
                  workload_has_server(explanation->profile->selection.cell->workload)
                      ? ", and of a server's waiting only the run queue is seen"
                      : "");
    else
        note_sampling(explanation);
    if (explanation->session->installed)
        notes_add(explanation->arena, explanation->notes, "installed",
                  "Installed programs are known only by their symbols. Inlined code counts for its "
                  "caller, and code with no symbol for its file, as in [name]. The distribution's "
                  "package of debug symbols names more of it.");
    else
        note_debug_info(explanation);
}
