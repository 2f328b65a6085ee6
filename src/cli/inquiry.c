#include "cli/inquiry.h"

#include "base/files.h"
#include "cli/revisions.h"
#include "cli/workplace.h"
#include "git/repository.h"
#include "model/command_line.h"
#include "tune/tuned.h"

#define PATCH_SECONDS 60.0

static bool read_params(const Options *options, Params *params, GError **error)
{
    EACH (const char, setting, options->params) {
        const char *equals = strchr(setting, '=');
        if (!equals)
            return fail(error, "--param takes NAME=VALUE, not '%s'", setting);
        params_add(options->arena, params,
                   arena_take_text(options->arena, g_strndup(setting, (size_t)(equals - setting))),
                   equals + 1);
    }
    return true;
}

/* The steps that a search found at `commit`, from `base` unless that is NULL. */
static ChangeList *steps_at(Arena *arena, const Session *session, const char *commit,
                            const char *base)
{
    ChangeList *steps = arena_list(arena);
    for (guint i = 0; session->timeline && i < session->timeline->steps->len; i++) {
        Change *step = AT(session->timeline->steps, i);
        if (g_strcmp0(step->to->id, commit) != 0)
            continue;
        base = base ? base : step->from->id;
        if (g_strcmp0(step->from->id, base) == 0)
            list_add(steps, step);
    }
    return steps;
}

/* A revision that `explain` was asked about. */
typedef struct {
    const Study *study;
    const char *ref, *commit, *base_commit;
    const char *like; /* the variant that it must be built as; or NULL */
} Asked;

static bool is_comparison_with(const Session *session, const char *ref)
{
    return session->command->len && g_str_equal(AT(session->command, 0), "compare") &&
           session->variants->len == 2 && g_str_equal(AT(session->variants, 1)->name, ref);
}

static const char *built_as(const Study *study, const Session *session)
{
    g_autoptr(Strings) given = command_line_values(session->command, "--variant");
    return given->len ? AT(given, 0) : AT(study->variants, 0)->name;
}

static bool has_revision(const void *data, const Session *session)
{
    const Asked *asked = data;
    g_autoptr(Arena) arena = arena_new();
    return (steps_at(arena, session, asked->commit, asked->base_commit)->len ||
            is_comparison_with(session, asked->ref)) &&
           (!asked->like || g_str_equal(asked->like, built_as(asked->study, session)));
}

/* Unless the options say otherwise, it is built and compared as in the newest `bisect`, `history`
 * or `compare` that has it. Failing that, its baseline is its parent. */
static bool take_revision(Options *options, Workplace *workplace, const char *ref, const char *base,
                          Inquiry *inquiry, GError **error)
{
    Arena *arena = options->arena;
    Study *study = workplace->study;
    bool is_tree = g_str_equal(ref, WORKING_TREE);
    g_autofree char *commit = is_tree ? NULL : git_resolve(study->source, ref, NULL),
                    *base_commit = base ? git_resolve(study->source, base, NULL) : NULL;
    const char *like = options->revisions.like, *fork = NULL;
    const Session *session = results_file_find_session(
        arena, inquiry->stored, has_revision, &(Asked){study, ref, commit, base_commit, like});
    if (session) {
        const ChangeList *steps = steps_at(arena, session, commit, base_commit);
        like = built_as(study, session);
        if (!base && FIND(session->notes, kind, NOTE_FORK_POINT))
            fork = AT(session->variants, 0)->commit;
        if (!base)
            base = is_comparison_with(session, ref)
                       ? AT(session->variants, 0)->name
                       : arena_printf(arena, "%.*s", SHORT_HASH, AT(steps, 0)->from->id);
        inquiry->steps = g_strcmp0(session->study_digest, study->digest) == 0 ? steps : NULL;
    }
    g_autoptr(Strings) refs = list_new();
    list_add(refs, base ? base : is_tree ? "HEAD" : arena_printf(arena, "%s^", ref));
    if (!is_tree)
        list_add(refs, ref);
    const Variant *model = workplace_find_variant(study, workplace->plan.work, like, error);
    Revisions revisions = {.refs = refs, .fork = fork};
    if (!model || !revisions_check(study, &revisions, error))
        return false;
    study_compare_revisions(study, model, &revisions);
    inquiry->variant = AT(study->variants, 1)->name;
    return true;
}

static bool is_revision(const Workplace *workplace, const char *name)
{
    tuned_variant_load(workplace->study, workplace->plan.work, name);
    if (FIND(workplace->study->variants, name, name))
        return false;
    g_autofree char *commit = git_resolve(workplace->study->source, name, NULL);
    return commit || g_str_equal(name, WORKING_TREE);
}

bool options_open_inquiry(Options *options, const char *command, Inquiry *inquiry, GError **error)
{
    bool explains = options->groups & OPTIONS_EXPLAIN, advises = options->groups & OPTIONS_ADVISE;
    const char *name = options->arguments->len ? AT(options->arguments, 0) : NULL,
               *baseline = g_steal_pointer(&options->question.baseline); /* it may be no variant */
    Workplace workplace;
    Params *params = arena_list(options->arena);
    options->needs_build = !explains                ? command
                           : options->function      ? "--function"
                           : options->calls_to->len ? "--calls-to"
                                                    : NULL;
    if (!read_params(options, params, error) || !workplace_read(options, &workplace, error))
        return false;
    Study *study = workplace.study;
    bool may_omit = advises || (explains && study->variants->len == 1);
    if (options->arguments->len > 1 || (!name && !may_omit))
        return fail(error, "%s takes the name of one variant; see --help", command);
    *inquiry = (Inquiry){.plan = workplace.plan,
                         .params = params,
                         .profiler = PROFILER_ANY,
                         .function = options->function,
                         .calls_to = options->calls_to,
                         .case_name = options->case_name};
    /* The study's own `measure:` is for verdicts, of which `advise` may need several. */
    Settings settings = advises ? study->settings : settings_default();
    settings.budget = advises ? PATCH_SECONDS : settings.budget;
    inquiry->plan.settings = options_settings(options, settings);
    bool of_revision = explains && name && study->build && is_revision(&workplace, name);
    if (!of_revision) {
        const Variant *variant = workplace_find_variant(study, workplace.plan.work, name, error);
        if (!variant || !workplace_find_variant(study, workplace.plan.work, baseline, error))
            return false;
        if (options->revisions.like)
            return fail(error, "--variant says how to build a revision, and %s is none",
                        variant->name);
        inquiry->variant = variant->name;
        options->question.baseline = baseline;
    }
    if (!workplace_open_store(options, &workplace, error))
        return false;
    inquiry->stored = workplace.store->earlier;
    g_autofree char *place = place_of_study(study->path, workplace.plan.work);
    results_file_choose_study(inquiry->stored, path_name(study->path), place, NULL);
    return !of_revision || take_revision(options, &workplace, name, baseline, inquiry, error);
}
