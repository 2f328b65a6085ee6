#include "building/left_out.h"

#include "base/files.h"
#include "base/text.h"
#include "binary/object.h"
#include "git/repository.h"
#include "helper/protocol.h"

enum { MOST_NAMED = 3 };

static bool names_file(const char *problem, const char *path)
{
    g_autofree char *name = g_regex_escape_string(path_name(path), -1),
                    *pattern = g_strdup_printf("(?<![\\w.-])%s(?![\\w.-])", name);
    return g_regex_match_simple(pattern, problem, G_REGEX_RAW, 0);
}

/* The paths in the copy that the step looked for, and that it neither found nor made. */
static Strings *sought_in_vain(const Trace *trace, const char *tree)
{
    g_autoptr(GHashTable) sought = table_new();
    GHashTable *const sets[] = {trace->opened, trace->looked_at};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
        g_autoptr(Strings) paths = table_sorted_keys(sets[i]);
        EACH (const char, spelled, paths) {
            g_autofree char *path = path_exists(spelled) ? NULL : trace_resolve(spelled);
            if (path && path_inside(path, tree) && !path_exists(path) &&
                !g_hash_table_contains(trace->written, path))
                table_set(sought, path_inside(path, tree), NULL);
        }
    }
    return table_sorted_keys(sought);
}

/* `sought` is NULL where that is not known. */
static void hint_at_submodules(const Recipe *recipe, const Strings *sought, GString *hint)
{
    EACH (const char, submodule, recipe->source->empty_submodules) {
        bool entered = !sought;
        for (guint i = 0; sought && i < sought->len; i++)
            entered |= path_inside(AT(sought, i), submodule) != NULL;
        if (entered)
            g_string_append_printf(hint,
                                   "\nThe submodule %s is empty, since it was never fetched. 'git "
                                   "submodule update --init --recursive' gets it%s%s.",
                                   submodule, recipe->spec->ref ? ", in a checkout of " : "",
                                   recipe->spec->ref ? recipe->spec->ref : "");
    }
}

/* make looks for every object before it builds that, so only the message can single one out. */
static void hint_at_product(const Recipe *recipe, const char *tree, const char *problem,
                            GString *hint)
{
    EACH (const char, product, recipe->source->listing.products) {
        g_autofree char *path = path_join(tree, product);
        if (path_exists(path) || !names_file(problem, product))
            continue;
        g_string_append_printf(hint,
                               "\n%s in the source folder is compiled code that may be stale, "
                               "so it was left out of the copy, and the build "
                               "did not make it again. Clean the folder, or list the file "
                               "under 'keep' if it is an input.",
                               product);
        return;
    }
}

static void hint_at_untracked(const Recipe *recipe, const Strings *sought, const char *problem,
                              GString *hint)
{
    const Project *project = recipe->project;
    g_autoptr(GHashTable) tracked = git_tracked(project->study->source);
    g_autoptr(Strings) named = list_new(), others = list_new();
    EACH (const char, entry, sought) {
        g_autofree char *own = path_join(project->study->source, entry),
                        *copied = path_join(recipe->source->snapshot, entry);
        char start[512];
        bool is_product = object_is_build_product(start, file_peek(own, 0, start, sizeof start));
        if (g_hash_table_size(tracked) && !g_hash_table_contains(tracked, entry) &&
            !path_exists(copied) && !regex_matches("(^|/)\\.git(/|$)", entry) &&
            !path_inside(own, project->work) &&
            !strings_have(recipe->source->listing.products, entry) &&
            (names_file(problem, entry) ? path_exists(own) : is_file(own) && !is_product))
            list_add(names_file(problem, entry) ? named : others, entry);
    }
    const Strings *culprits = named->len ? named : others;
    g_autofree char *list = strings_join_some(culprits, MOST_NAMED);
    if (culprits->len)
        g_string_append_printf(hint,
                               "\nIt looked for %s, which git %s, and so the copy lacks. If that "
                               "is an input, list it under 'keep'.",
                               list, recipe->spec->ref ? "ignores or does not track" : "ignores");
}

char *left_out_hint(const Recipe *recipe, const Trace *trace, const char *problem)
{
    GString *hint = g_string_new(NULL);
    g_autofree char *tree = recipe_path(recipe, BUILD_TREE);
    g_autoptr(Strings) sought = trace && !trace_gap(trace) ? sought_in_vain(trace, tree) : NULL;
    if (trace)
        hint_at_submodules(recipe, sought, hint);
    hint_at_product(recipe, tree, problem, hint);
    if (sought)
        hint_at_untracked(recipe, sought, problem, hint);
    if (trace && recipe_read_repository(recipe, trace))
        g_string_append(hint, "\nIt asked git. The copy's repository has the baseline's tags, but "
                              "no other history, and none for submodules.");
    return g_string_free(hint, false);
}
