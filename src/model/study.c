#include "model/study.h"

#include "base/digest.h"

Study *study_new(void)
{
    Arena *arena = arena_new();
    Study *study = arena_make(arena, Study);
    *study = (Study){
        .arena = arena,
        .keep = arena_list(arena),
        .variants = arena_list(arena),
        .workloads = arena_list(arena),
        .settings = settings_default(),
        .written_paths = arena_take_table(arena, table_new()),
        .revisions = arena_take_table(arena, table_new()),
        .tune = {arena_list(arena), arena_list(arena), arena_list(arena), arena_list(arena)}};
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
    list_add(study->variants, variant);
    return variant;
}

Workload *study_add_workload(Study *study, const char *name)
{
    Workload *workload = arena_make(study->arena, Workload);
    *workload = (Workload){.name = arena_text(study->arena, name),
                           .sweeps = arena_list(study->arena),
                           .metric = {.name = "time", .unit = "s"}};
    list_add(study->workloads, workload);
    return workload;
}

Variant *study_derive_variant(const Study *study, const Variant *original, const char *name)
{
    Arena *arena = study->arena;
    Variant *variant = arena_keep(arena, g_memdup2(original, sizeof *original), g_free);
    variant->name = arena_text(arena, name);
    variant->against = NULL;
    Strings **lists[] = {&variant->pgo, &variant->bolt, &variant->patches};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        Strings *own = arena_list(arena);
        list_extend(own, *lists[i]);
        *lists[i] = own;
    }
    return variant;
}

static char *digest_keys(const Variant *variant)
{
    g_autoptr(GChecksum) digest = digest_new();
    const char *const texts[] = {variant->flags, variant->ldflags, variant->cc, variant->cxx,
                                 variant->ref};
    const Strings *const lists[] = {variant->pgo, variant->bolt, variant->patches};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        digest_text(digest, texts[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        digest_strings(digest, lists[i]);
    digest_number(digest, variant->lto);
    digest_table(digest, variant->env);
    return digest_key(digest);
}

bool variants_build_alike(const Variant *variant, const Variant *other)
{
    g_autofree char *first = digest_keys(variant), *second = digest_keys(other);
    return g_str_equal(first, second);
}
