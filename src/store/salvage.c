#include "store/salvage.h"

Series *series_salvage(Arena *arena, const Session *session, const json_t *warmups, const char *id)
{
    json_t *warmup = json_array_get(warmups, session->series->len);
    const char *workload = json_get_text(warmup, "workload");
    const Series *sibling = workload ? FIND(session->series, workload, workload) : NULL;
    /* A series that valgrind counted would pass for a timed one. */
    if (!workload || FIND(session->notes, kind, "instructions") ||
        !(sibling || json_get_number(warmup, "value") == json_get_number(warmup, "wall_time")))
        return NULL;
    Series *series = series_new(arena);
    series->id = series->key = arena_text(arena, id);
    series->workload = arena_text(arena, workload);
    series->params = params_from_json(arena, json_object_get(warmup, "params"));
    series->metric = sibling ? sibling->metric : "time";
    series->unit = sibling ? sibling->unit : "s";
    series->higher_is_better = sibling && sibling->higher_is_better;
    series->judged = sibling ? sibling->judged : series->judged;
    series->seed = (uint32_t)session->settings.seed;
    series->variants = arena_list(arena);
    series->relinked = arena_list(arena);
    series->first_outputs = arena_list(arena);
    /* Where only some were relinked, any one of them makes the layouts the independent units. */
    bool all_relinked = !FIND(session->notes, kind, "one-layout");
    EACH (const VariantResult, variant, session->variants) {
        if (variant->error || strings_have(series->variants, variant->name))
            continue;
        list_add(series->variants, variant->name);
        if (session->settings.layouts != 1 && (all_relinked || !series->relinked->len))
            list_add(series->relinked, variant->name);
    }
    return series;
}
