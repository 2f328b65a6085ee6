#include "cli/workplace.h"

#include "base/disk.h"
#include "base/files.h"
#include "base/text.h"
#include "building/adoption.h"
#include "building/work_folder.h"
#include "cli/commands.h"
#include "cli/revisions.h"
#include "process/interrupt.h"
#include "reader/reader.h"
#include "remote/pack.h"
#include "study/load.h"
#include "tune/tuned.h"

#include <sys/stat.h>
#include <unistd.h>

bool options_take_study(Options *options, const char *command, GError **error)
{
    if (options->arguments->len > (options->study ? 0 : 1))
        return fail(error, "%s takes one study", command);
    options->study = options->arguments->len ? AT(options->arguments, 0) : options->study;
    return !options->study || !is_pack(options->study) ||
           (options->study =
                arena_take_text(options->arena, pack_open_here(options->study, error)));
}

static bool check_choices(const Options *options, const Study *study, const char *work,
                          GError **error)
{
    if (!question_check_study(&options->question, study, error))
        return false;
    EACH (const char, name, options->question.workloads)
        if (((const Workload *)FIND(study->workloads, name, name))->measure == NO)
            return fail(error, "the workload '%s' has 'measure: false', and is for training only",
                        name);
    g_autofree char *output = options->output ? path_resolve(options->output, NULL) : NULL;
    EACH (const Variant, variant, study->variants)
        if (output && strings_have(variant->build.patches, output))
            return fail(error, "cannot write to %s, which is an input", options->output);
    return !path_inside(study->source, work) ||
           fail(error, "the work folder %s holds the source; choose a folder of its own", work);
}

const Variant *workplace_find_variant(Study *study, const char *work, const char *name,
                                      GError **error)
{
    if (!name)
        return AT(study->variants, 0);
    tuned_variant_load(study, work, name);
    const Variant *variant = FIND(study->variants, name, name);
    g_autoptr(Strings) names = TEXTS_OF(study->variants, name);
    g_autofree char *suggestion = text_suggest(name, names);
    if (!variant)
        fail(error, "there is no variant '%s'%s", name, suggestion);
    return variant;
}

/* An installed program has the one layout that it came with. */
static bool suit_installed(const Options *options, GError **error)
{
    const char *layouts = g_hash_table_lookup(options->settings, "layouts"),
               *needy = options->needs_build                    ? options->needs_build
                        : layouts && !g_str_equal(layouts, "1") ? "--layouts"
                                                                : NULL;
    table_set(options->settings, "layouts", "1");
    return !needy || fail(error,
                          "%s needs a study with 'build'; this one has none, and measures "
                          "installed programs as they are",
                          needy);
}

bool workplace_read(const Options *options, Workplace *workplace, GError **error)
{
    const char *work = options_work_path(options), *path = options_study_path(options);
    if (!options->study && !path_exists(path)) {
        fail(error, "there is no %s here; 'buildoff init --run CMD' writes one", path);
        return false;
    }
    if (!path_exists(path) && !strpbrk(path, "./") && path_exists(DEFAULT_STUDY)) {
        fail(error,
             "there is no study '%s'; name a variant with --variant, or a workload with --workload",
             path);
        return false;
    }
    g_autoptr(MetricList) tools = reader_metrics();
    Study *study =
        arena_keep(options->arena, study_load(path, tools, error), (GDestroyNotify)study_free);
    if (!study || (!study->build && !suit_installed(options, error)))
        return false;
    /* Only some commands have a gate, and these take its limit from the options alone. */
    if ((options->groups & OPTIONS_GATE) && options_limit(options) < 0 &&
        study->settings.limit >= 0)
        table_set(options->settings, LIMIT_KEY,
                  arena_printf(options->arena, "%.15g%%", 100 * study->settings.limit));
    study->settings.limit = -1;
    Strings *own_variants = arena_take_list(options->arena, TEXTS_OF(study->variants, name));
    strings_add(own_variants, WORKING_TREE);
    EACH (const char, name, options->question.variants)
        tuned_variant_load(study, work, name);
    if (options->question.baseline)
        tuned_variant_load(study, work, options->question.baseline);
    const Variant *like = workplace_find_variant(study, work, options->revisions.like, error);
    Revisions *revisions = arena_make(options->arena, Revisions);
    *revisions = options->revisions;
    if (!like || (revisions->refs && !revisions_relate(options->arena, study, revisions,
                                                       options_limit(options) >= 0, error)))
        return false;
    if (revisions->refs)
        study_compare_revisions(study, like, revisions);
    *workplace = (Workplace){study,
                             like,
                             NULL,
                             {.study = study,
                              .work = work,
                              .output = options->output,
                              .command = options->command,
                              .revisions = revisions,
                              .settings = options_settings(options, study->settings),
                              .question = &options->question,
                              .fresh = options->fresh},
                             own_variants};
    return check_choices(options, study, work, error) && deliver_check(options, error);
}

/* What root builds must be readable by the user who runs it. */
static void open_up_for_users(const Study *study)
{
    EACH (const Workload, workload, study->workloads)
        if (workload->user && geteuid() == 0)
            umask(022);
}

typedef struct {
    const char *work;
    int64_t since;
    const Strings *variants;
} Pruning;

/* After an interruption, the builds that were not reached yet are still wanted. */
static void prune(void *data)
{
    g_autofree Pruning *pruning = data;
    if (interrupt_check(NULL))
        work_prune(pruning->work, pruning->since, pruning->variants);
}

bool workplace_open_store(const Options *options, Workplace *workplace, GError **error)
{
    const char *work = workplace->plan.work;
    open_up_for_users(workplace->study);
    if (!(workplace->store =
              arena_keep(options->arena, store_open(work, error), (GDestroyNotify)store_free)))
        return false;
    disk_watch(work);
    work_adopt(work);
    Pruning pruning = {work, file_time_now(), workplace->own_variants};
    arena_keep(options->arena, g_memdup2(&pruning, sizeof pruning), prune);
    g_autofree char *ignore = path_join(work, ".gitignore");
    if (g_str_equal(path_name(work), ".buildoff") && !path_exists(ignore))
        file_write(ignore, "*\n", -1, NULL);
    return true;
}

bool workplace_open(const Options *options, Workplace *workplace, GError **error)
{
    return workplace_read(options, workplace, error) &&
           workplace_open_store(options, workplace, error);
}
