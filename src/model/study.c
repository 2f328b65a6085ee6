#include "model/study.h"

#include "base/digest.h"

#define DEFAULT_MAX_LOSS 0.02

const char *const reset_names[] = {"never", "start", "run", NULL};

Study *study_new(void)
{
    Arena *arena = arena_new();
    Study *study = arena_make(arena, Study);
    *study = (Study){.arena = arena,
                     .keep = arena_list(arena),
                     .untracked_kept = arena_list(arena),
                     .variants = arena_list(arena),
                     .workloads = arena_list(arena),
                     .settings = settings_default(),
                     .written_paths = arena_take_table(arena, table_new()),
                     .revisions = arena_take_table(arena, table_new()),
                     .commits = arena_take_table(arena, table_new()),
                     .trees = arena_take_table(arena, table_new()),
                     .tune = {arena_list(arena), arena_list(arena), arena_list(arena),
                              arena_list(arena), DEFAULT_MAX_LOSS}};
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
    GHashTable *env = arena_take_table(arena, table_new()),
               *vars = arena_take_table(arena, table_new());
    *variant = (Variant){.name = arena_text(arena, name),
                         .build = {.pgo = arena_list(arena),
                                   .bolt = arena_list(arena),
                                   .patches = arena_list(arena),
                                   .env = env,
                                   .vars = vars},
                         .run = {.env = env, .vars = vars, .preload = arena_list(arena)}};
    list_add(study->variants, variant);
    return variant;
}

void variant_set_commands(const Study *study, Variant *variant, const char *setup,
                          const char *prepare, const char *run)
{
    ProcessSpecList *processes = variant->run.processes = arena_list(study->arena);
    processes_add(study->arena, processes, ROLE_SETUP, setup);
    processes_add(study->arena, processes, ROLE_PREPARE, prepare);
    processes_add(study->arena, processes, ROLE_CLIENT, run);
}

Workload *study_add_workload(Study *study, const char *name)
{
    Workload *workload = arena_make(study->arena, Workload);
    *workload = (Workload){.name = arena_text(study->arena, name),
                           .processes = arena_list(study->arena),
                           .services = arena_list(study->arena),
                           .sweeps = arena_list(study->arena),
                           .judge = arena_list(study->arena),
                           .metric = {.name = "time", .unit = "s"}};
    list_add(study->workloads, workload);
    return workload;
}

const ProcessSpecList *workload_processes(const Workload *workload, const RunSpec *spec)
{
    return spec->processes ? spec->processes : workload->processes;
}

bool workload_has_server(const Workload *workload)
{
    EACH (const ProcessSpec, service, workload->services)
        if (service->measured)
            return true;
    return false;
}

double workload_first_timeout(const Workload *workload)
{
    return workload->timeout > 0 ? workload->timeout : FIRST_TIMEOUT_SECONDS;
}

/* A workload's own timeout is a hint of how slow its services may be. */
ServiceLimits service_limits(const Workload *workload, const ProcessSpec *service)
{
    const double usual_start = 30, usual_stop = 10, least = 3, hint = workload->timeout;
    if (service->timeout > 0)
        return (ServiceLimits){service->timeout, service->timeout};
    return hint > 0 ? (ServiceLimits){MAX(hint, least), CLAMP(hint, least, usual_stop)}
                    : (ServiceLimits){usual_start, usual_stop};
}

bool workload_keeps_services(const Workload *workload)
{
    return workload->services->len && !AT(workload->services, 0)->for_each_run;
}

CellList *workload_cells(Arena *arena, const Workload *workload)
{
    CellList *cells = arena_list(arena);
    const ParamsList *combinations = params_combine(arena, workload->sweeps);
    EACH (Params, params, combinations) {
        Cell *cell = arena_make(arena, Cell);
        *cell =
            (Cell){workload, params, arena_take_text(arena, params_label(workload->name, params))};
        list_add(cells, cell);
    }
    return cells;
}

Variant *study_derive_variant(const Study *study, const Variant *original, const char *name)
{
    Arena *arena = study->arena;
    Variant *variant = arena_keep(arena, g_memdup2(original, sizeof *original), g_free);
    variant->name = arena_text(arena, name);
    variant->against = NULL;
    Strings **lists[] = {&variant->build.pgo, &variant->build.bolt, &variant->build.patches,
                         &variant->run.preload};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        Strings *own = arena_list(arena);
        list_extend(own, *lists[i]);
        *lists[i] = own;
    }
    return variant;
}

Variant *study_derive_revision(const Study *study, const Variant *original, const char *name,
                               const char *ref)
{
    Variant *variant = study_derive_variant(study, original, name);
    variant->build.ref = arena_text(study->arena, ref);
    return variant;
}

void study_compare_revisions(Study *study, const Variant *original, const Revisions *revisions)
{
    const Strings *refs = revisions->refs;
    const char *base = AT(refs, 0), *ref = refs->len > 1 ? AT(refs, 1) : NULL,
               *name = ref ? ref : WORKING_TREE;
    if (g_str_equal(name, base))
        name = arena_printf(study->arena, "%s (again)", name);
    list_truncate(study->variants, 0);
    list_add(study->variants, study_derive_revision(study, original, base,
                                                    revisions->fork ? revisions->fork : base));
    list_add(study->variants, study_derive_revision(study, original, name, ref));
}

static char *build_spec_digest(const BuildSpec *spec)
{
    g_autoptr(GChecksum) digest = digest_new();
    const char *const texts[] = {spec->flags, spec->ldflags, spec->cc, spec->cxx, spec->ref};
    const Strings *const lists[] = {spec->pgo, spec->bolt, spec->patches};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        digest_text(digest, texts[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        digest_strings(digest, lists[i]);
    digest_number(digest, spec->lto);
    digest_table(digest, spec->env);
    if (build_is_trained(spec))
        digest_table(digest, spec->vars);
    return digest_key(digest);
}

char *run_spec_digest(const RunSpec *spec)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_table(digest, spec->env);
    digest_strings(digest, spec->preload);
    digest_text(digest, processes_command(spec->processes, ROLE_CLIENT));
    digest_text(digest, processes_command(spec->processes, ROLE_SETUP));
    digest_text(digest, processes_command(spec->processes, ROLE_PREPARE));
    /* Without any, the digest stays the one that stored series were keyed by. */
    if (g_hash_table_size(spec->vars))
        digest_table(digest, spec->vars);
    return digest_key(digest);
}

static bool build_alike(const Variant *variant, const Variant *other)
{
    g_autofree char *first = build_spec_digest(&variant->build),
                    *second = build_spec_digest(&other->build);
    return g_str_equal(first, second);
}

bool variants_are_alike(const Variant *variant, const Variant *other)
{
    g_autofree char *first = run_spec_digest(&variant->run), *second = run_spec_digest(&other->run);
    return g_str_equal(first, second) && build_alike(variant, other);
}

const Variant *study_build_owner(const Study *study, const Variant *variant)
{
    const Variant *owner = NULL;
    for (guint i = 0; i < study->variants->len && AT(study->variants, i) != variant; i++) {
        const Variant *earlier = AT(study->variants, i);
        if (!build_alike(earlier, variant))
            continue;
        if (variants_are_alike(earlier, variant))
            return variant;
        owner = owner ? owner : earlier;
    }
    return owner ? owner : variant;
}

bool metric_is_printed(const Metric *metric)
{
    return metric->kind == BY_MATCH || metric->kind == BY_TOOL;
}

bool build_is_trained(const BuildSpec *spec)
{
    return spec->pgo->len || spec->bolt->len;
}

bool build_trains_on(const BuildSpec *spec, const Workload *workload)
{
    return strings_have(spec->pgo, workload->name) || strings_have(spec->bolt, workload->name);
}
