#include "advise/patch.h"

#include "advise/edits.h"
#include "advise/moving.h"
#include "advise/try_patch.h"
#include "base/files.h"
#include "base/progress.h"
#include "explain/profiling.h"
#include "process/interrupt.h"

enum { MOST_TRIES = 8 };

typedef struct {
    Advice *advice;
    const Plan *plan;
    Mover mover; /* its source has the variant's own patches */
    SuggestionList *accepted;
    int tries;
} Patcher;

/* Tries `count` suggestions on top of those accepted, and each half if together they fail. */
static bool accept_what_is_harmless(Patcher *patcher, Suggestion *const *suggestions, guint count,
                                    GError **error)
{
    Advice *advice = patcher->advice;
    if (!count || patcher->tries++ >= MOST_TRIES)
        return true;
    guint before = patcher->accepted->len;
    for (guint i = 0; i < count; i++)
        list_add(patcher->accepted, suggestions[i]);
    const char *path = arena_printf(patcher->plan->study->arena, "%s/advice.patch",
                                    patcher->mover.scratch),
               *text = arena_take_text(advice->arena,
                                       edits_as_patch(patcher->mover.source, patcher->mover.scratch,
                                                      patcher->accepted, error));
    PatchResult result;
    if (!text || !file_write(path, text, -1, error) ||
        !advice_try(advice, patcher->plan, path, &result, error))
        return false;
    for (guint i = 0; i < count; i++) {
        suggestions[i]->patched = !result.fault;
        suggestions[i]->why_not =
            result.fault && count > 1
                ? arena_printf(advice->arena, "it was not tried alone, and with others %s",
                               result.fault)
                : result.fault;
    }
    if (!result.fault) {
        advice->patch = text;
        advice->verdict = result.analysis;
        return true;
    }
    progress(PROGRESS_STEP, "with %u of the suggestions, %s", patcher->accepted->len, result.fault);
    list_truncate(patcher->accepted, before);
    return count == 1 ||
           (accept_what_is_harmless(patcher, suggestions, count / 2, error) &&
            accept_what_is_harmless(patcher, suggestions + count / 2, count - count / 2, error));
}

/* Without LTO, a call from another file needs the body moved. Fails with why it cannot be applied.
 */
static bool plan_edit(const Patcher *patcher, Suggestion *suggestion, bool has_lto, GError **error)
{
    const char *file = suggestion->function->file;
    if (!file)
        return fail(error, "the build has no debug information for it, as where it was merged with "
                           "an identical function");
    bool mostly_at_home = 2 * suggestion->calls_from_its_file >= suggestion->calls;
    if (!suggestion->cold && !has_lto && !is_header(file) &&
        suggestion->calls_from_its_file < suggestion->calls) {
        progress(PROGRESS_STATUS, "looking for a header for %s", suggestion->function->name);
        suggestion->move = move_plan(&patcher->mover, suggestion, mostly_at_home ? NULL : error);
        if (suggestion->move || !mostly_at_home)
            return suggestion->move;
    }
    g_autofree char *path = path_join(patcher->mover.source, file), *text = file_text(path);
    g_autoptr(SuggestionList) alone = list_new();
    list_add(alone, suggestion);
    g_autofree char *edited = text ? edit_file(file, text, alone) : NULL;
    return (edited && !g_str_equal(edited, text)) ||
           fail(error,
                "its definition has an attribute that rules this out, or is not plain to see");
}

/* JSON's quotes are YAML's too. */
static const char *quoted(Arena *arena, const char *text)
{
    if (g_regex_match_simple("^[A-Za-z_][\\w+./-]*$", text, G_REGEX_RAW, 0))
        return text;
    g_autoptr(json_t) string = json_text(text);
    return arena_keep(arena, json_dumps(string, JSON_ENCODE_ANY), free);
}

static void write_variant_lines(Advice *advice, const Study *study, const char *path)
{
    Arena *arena = advice->arena;
    g_autoptr(Strings) patches = strings_new();
    for (guint i = 0; i <= advice->variant->build.patches->len; i++) {
        g_autofree char *patch = path_resolve(
            i < advice->variant->build.patches->len ? AT(advice->variant->build.patches, i) : path,
            NULL);
        strings_add(patches, quoted(arena, path_inside(patch, study->folder)
                                               ? path_inside(patch, study->folder)
                                               : patch));
    }
    const char *name = quoted(arena, advice->variant->name);
    advice->variant_lines =
        arena_printf(arena, "  advised:\n    like: %s\n    against: %s\n    patches: [%s]\n", name,
                     name, arena_take_text(arena, strings_join(patches, ", ")));
}

bool advice_make_patch(Advice *advice, const Experiment *experiment, const Program *program,
                       const char *path, GError **error)
{
    Arena *arena = advice->arena;
    g_autofree char *scratch = profiling_scratch(experiment, error),
                    *original = scratch ? path_join(scratch, "original") : NULL;
    if (!scratch ||
        !source_copy(program->recipe->source, advice->variant->build.patches, original, error))
        return false;
    g_autoptr(SuggestionList) accepted = list_new(), candidates = list_new();
    g_autoptr(GHashTable) units = g_hash_table_new(g_str_hash, g_str_equal);
    Patcher patcher = {advice,
                       experiment_plan(experiment),
                       {arena, program, original, scratch, units},
                       accepted,
                       0};
    bool has_lto = experiment_result(experiment, advice->variant->name)->lto;
    const SuggestionList *lists[] = {advice->to_cool, advice->to_inline};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        EACH (Suggestion, suggestion, lists[i]) {
            g_autoptr(GError) problem = NULL;
            if (plan_edit(&patcher, suggestion, has_lto, &problem))
                list_add(candidates, suggestion);
            else
                suggestion->why_not = arena_text(arena, problem->message);
        }
    if (!interrupt_check(error) ||
        !accept_what_is_harmless(&patcher, candidates->items, candidates->len, error))
        return false;
    if (advice->patch)
        write_variant_lines(advice, patcher.plan->study, path);
    else
        notes_add(arena, advice->notes, "no-patch",
                  "No patch was written: none of the advice can be applied without harm.");
    return tree_remove(scratch, error);
}
