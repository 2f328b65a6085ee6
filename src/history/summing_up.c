#include "history/summing_up.h"

#include "history/evidence.h"

#include <math.h>

static int older_first(const void *first, const void *second)
{
    return (*(const Change *const *)first)->to->order - (*(const Change *const *)second)->to->order;
}

/* A benchmark that the start lacks has no level. Where nothing differed, all are taken to be there.
 */
static TrackList *tracks_of_start(const Search *search)
{
    TrackList *tracks = list_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    EACH (const Commit, commit, search->range->line) {
        const Span *level = g_hash_table_lookup(search->levels, commit);
        for (guint i = 0; level && i < level->changes->len; i++)
            table_put(seen, AT(level->changes, i)->track, NULL);
    }
    EACH (const Track, track, search->timeline->tracks)
        if (!g_hash_table_size(seen) || g_hash_table_contains(seen, track))
            list_add(tracks, track);
    return tracks;
}

static void add_levels(const Search *search)
{
    Timeline *timeline = search->timeline;
    g_autoptr(TrackList) tracks = tracks_of_start(search);
    EACH (const Commit, commit, search->range->line) {
        const Span *level = g_hash_table_lookup(search->levels, commit);
        if (!level)
            continue;
        Change change = {.from = level->from, .to = commit, .ratio = {1, 1, 1, 1}};
        EACH (const Track, track, tracks) {
            const Change *measured = span_change(level, change.track = track);
            change.ratio = measured ? measured->ratio : change.ratio;
            if (measured || commits_are_the_same(level->from, level->to))
                list_add(timeline->levels, timeline_keep(timeline, change));
        }
    }
}

void search_sum_up(const Search *search)
{
    Timeline *timeline = search->timeline;
    if (!timeline->tracks->len && search->start)
        search->backend->list_tracks(search->backend->data);
    add_levels(search);
    EACH (Change, change, search->others) {
        double reach =
            isnan(change->ratio.low) ? (double)INFINITY : expm1(change_most(change, change));
        timeline->resolution = fmax(timeline->resolution, reach);
        if (!change_is_suspect(search, change) || !(change_least(change, change) > 0))
            continue;
        change->candidates = arena_take_list(
            timeline->arena, range_between(search->range, change->from, change->to));
        list_add(timeline->unsettled, change);
    }
    list_sort(timeline->steps, older_first);
    list_sort(timeline->unsettled, older_first);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    const ChangeList *const lists[] = {timeline->steps, timeline->unsettled};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        EACH (const Change, change, lists[i])
            EACH (const Commit, commit, change->candidates)
                table_put(named, commit, NULL);
    EACH (Commit, commit, search->range->commits)
        if (commit->problem || commit->code || g_hash_table_contains(named, commit))
            list_add(timeline->commits, commit);
}
