#include "model/study.h"

Study *study_new(void)
{
    Arena *arena = arena_new();
    Study *study = arena_make(arena, Study);
    *study = (Study){.arena = arena,
                     .keep = arena_list(arena),
                     .variants = arena_list(arena),
                     .workloads = arena_list(arena),
                     .settings = settings_default()};
    return study;
}

void study_free(Study *study)
{
    if (study)
        arena_free(study->arena);
}

Variant *study_add_variant(Study *study, const char *name)
{
    Arena *arena = study->arena;
    Variant *variant = arena_make(arena, Variant);
    *variant = (Variant){.name = arena_text(arena, name),
                         .pgo = arena_list(arena),
                         .bolt = arena_list(arena),
                         .patches = arena_list(arena),
                         .env = arena_take_table(arena, table_new())};
    g_ptr_array_add(study->variants, variant);
    return variant;
}

Workload *study_add_workload(Study *study, const char *name)
{
    Workload *workload = arena_make(study->arena, Workload);
    *workload = (Workload){.name = arena_text(study->arena, name),
                           .sweeps = arena_list(study->arena),
                           .metric = {.name = "time", .unit = "s"}};
    g_ptr_array_add(study->workloads, workload);
    return workload;
}
