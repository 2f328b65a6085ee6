#include "model/timeline.h"

Timeline *timeline_new(Arena *arena)
{
    Timeline *timeline = arena_make(arena, Timeline);
    *timeline = (Timeline){.arena = arena,
                           .commits = arena_list(arena),
                           .tracks = arena_list(arena),
                           .steps = arena_list(arena),
                           .unsettled = arena_list(arena),
                           .levels = arena_list(arena),
                           .tracks_by_key =
                               arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal))};
    return timeline;
}

const Track *timeline_track(Timeline *timeline, Track wanted)
{
    Arena *arena = timeline->arena;
    g_autofree char *cell = params_label(wanted.workload, wanted.params),
                    *key = g_strjoin("\n", cell, wanted.metric, wanted.case_name, NULL);
    Track *track = g_hash_table_lookup(timeline->tracks_by_key, key);
    if (track)
        return track;
    g_autoptr(json_t) params = params_to_json(wanted.params);
    track = arena_make(arena, Track);
    *track = (Track){arena_text(arena, wanted.label),     arena_text(arena, cell),
                     arena_text(arena, wanted.workload),  params_from_json(arena, params),
                     arena_text(arena, wanted.case_name), arena_text(arena, wanted.metric),
                     arena_text(arena, wanted.unit),      wanted.higher_is_better};
    table_put(timeline->tracks_by_key, arena_text(arena, key), track);
    list_add(timeline->tracks, track);
    return track;
}

Change *timeline_keep(Timeline *timeline, Change change)
{
    return arena_keep(timeline->arena, g_memdup2(&change, sizeof change), g_free);
}

bool change_is_loss(const Change *change)
{
    return (change->ratio.ratio > 1) != change->track->higher_is_better;
}

json_t *change_to_json(const Change *change)
{
    const Track *track = change->track;
    Ratio ratio = change->ratio;
    return json_pack("{so so so so so so ss so so so so}", "label", json_text(track->label),
                     "workload", json_text(track->workload), "params",
                     params_to_json(track->params), "case", json_text(track->case_name), "metric",
                     json_text(track->metric), "unit", json_text(track->unit), "better",
                     track->higher_is_better ? "higher" : "lower", "ratio",
                     json_number(ratio.ratio), "low", json_number(ratio.low), "high",
                     json_number(ratio.high), "p", json_number(ratio.p));
}

Change *change_from_json(Timeline *timeline, const json_t *object)
{
    g_autoptr(Arena) scratch = arena_new();
    Track wanted = {.label = json_get_text(object, "label"),
                    .workload = json_get_text(object, "workload"),
                    .params = params_from_json(scratch, json_object_get(object, "params")),
                    .case_name = json_get_text(object, "case"),
                    .metric = json_get_text(object, "metric"),
                    .unit = json_get_text(object, "unit"),
                    .higher_is_better = g_strcmp0(json_get_text(object, "better"), "higher") == 0};
    Ratio ratio = {json_get_number(object, "ratio"), json_get_number(object, "low"),
                   json_get_number(object, "high"), json_get_number(object, "p")};
    return wanted.label && wanted.workload && wanted.metric && wanted.unit && ratio.ratio > 0
               ? timeline_keep(timeline,
                               (Change){.track = timeline_track(timeline, wanted), .ratio = ratio})
               : NULL;
}

/* `verdict` may be NULL for each one's own. */
static json_t *changes_to_json(const ChangeList *changes, const char *verdict)
{
    json_t *list = json_array();
    EACH (const Change, change, changes) {
        json_t *object = json_pack("{ss so ss}", "commit", change->to->id, "subject",
                                   json_text(change->to->subject), "against", change->from->id);
        json_object_update_new(object, change_to_json(change));
        if (change->candidates) {
            g_autoptr(Strings) ids = TEXTS_OF(change->candidates, id);
            json_set(object, "verdict",
                     json_text(verdict                  ? verdict
                               : change_is_loss(change) ? "worse"
                                                        : "better"));
            json_set(object, "candidates", json_strings(ids));
            json_set(object, "merged_by", json_text(change->merge ? change->merge->id : NULL));
        }
        json_append(list, object);
    }
    return list;
}

json_t *timeline_to_json(const Timeline *timeline)
{
    json_t *commits = json_array();
    EACH (const Commit, commit, timeline->commits)
        json_append(commits, json_pack("{ss so ss so}", "commit", commit->id, "subject",
                                       json_text(commit->subject), "status",
                                       commit->problem ? "failed"
                                       : commit->code  ? "ok"
                                                       : "untried",
                                       "error", json_text(commit->problem)));
    return json_pack(
        "{ss so si so so so so so}", "command", timeline->is_history ? "history" : "bisect",
        "range", json_text(timeline->range), "length", timeline->length, "resolution",
        json_number(timeline->resolution), "steps", changes_to_json(timeline->steps, NULL),
        "unsettled", changes_to_json(timeline->unsettled, "unclear"), "history",
        changes_to_json(timeline->levels, NULL), "commits", commits);
}

static Commit *commit_named(GHashTable *commits, const char *id)
{
    return id ? g_hash_table_lookup(commits, id) : NULL;
}

static void changes_from_json(Timeline *timeline, GHashTable *commits, const json_t *list,
                              ChangeList *changes)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *object = json_array_get(list, i);
        Change *change = change_from_json(timeline, object);
        if (!change || !(change->to = commit_named(commits, json_get_text(object, "commit"))) ||
            !(change->from = commit_named(commits, json_get_text(object, "against"))))
            continue;
        change->merge = commit_named(commits, json_get_text(object, "merged_by"));
        g_autoptr(Strings) ids = json_get_strings(object, "candidates");
        change->candidates = changes == timeline->levels ? NULL : arena_list(timeline->arena);
        EACH (const char, id, ids)
            if (change->candidates && commit_named(commits, id))
                list_add(change->candidates, commit_named(commits, id));
        list_add(changes, change);
    }
}

Timeline *timeline_from_json(Arena *arena, const json_t *object)
{
    Timeline *timeline = timeline_new(arena);
    timeline->is_history = g_strcmp0(json_get_text(object, "command"), "history") == 0;
    timeline->range = arena_take_text(arena, json_dup_text(object, "range", ""));
    timeline->length = json_get_int(object, "length", 0);
    timeline->resolution = json_get_number(object, "resolution");
    g_autoptr(GHashTable) commits = g_hash_table_new(g_str_hash, g_str_equal);
    const json_t *list = json_object_get(object, "commits");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        Commit *commit = arena_make(arena, Commit);
        *commit = (Commit){.id = arena_take_text(arena, json_dup_text(item, "commit", "")),
                           .subject = arena_take_text(arena, json_dup_text(item, "subject", "")),
                           .order = (int)i,
                           .problem = arena_text(arena, json_get_text(item, "error")),
                           .code = g_strcmp0(json_get_text(item, "status"), "ok") ? NULL : ""};
        list_add(timeline->commits, commit);
        table_put(commits, commit->id, commit);
    }
    changes_from_json(timeline, commits, json_object_get(object, "history"), timeline->levels);
    changes_from_json(timeline, commits, json_object_get(object, "steps"), timeline->steps);
    changes_from_json(timeline, commits, json_object_get(object, "unsettled"), timeline->unsettled);
    return timeline;
}
