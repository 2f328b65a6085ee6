#include "building/installed.h"

#include "base/files.h"

static bool is_library(const char *path)
{
    return strstr(path_name(path), ".so");
}

/* From the name of each program that may be the build's, to its path. A build may rename a program
 * after linking it, or make links to it, so the files count and not the links. */
static GHashTable *made_programs(Proof *proof)
{
    static const char *const parts[] = {BUILD_TREE, BUILD_PREFIX};
    if (proof->programs)
        return proof->programs;
    proof->programs = arena_take_table(proof->arena, table_new());
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *folder = recipe_path(proof->recipe, parts[i]);
        g_autoptr(Strings) paths = tree_programs(folder);
        EACH (const char, path, paths) {
            char magic[4] = "";
            if (!is_library(path) && file_peek(path, 0, magic, sizeof magic) &&
                memcmp(magic, "\177ELF", sizeof magic) == 0)
                table_set(proof->programs, path_name(path), path);
        }
    }
    return proof->programs;
}

static bool is_system_tool(const char *path)
{
    return (path_inside(path, "/usr") && !path_inside(path, "/usr/local")) ||
           path_inside(path, "/bin") || path_inside(path, "/sbin");
}

typedef struct {
    Proof *proof;
    OwnFileList *programs; /* the variant's own, in this trace */
    const Trace *trace;
    bool compared;
    Strings *doubts;
} Check;

/* `path` is a program from elsewhere, which went by `name`. */
static bool check_name(const Check *check, const char *path, const char *name, GError **error)
{
    const char *made = g_hash_table_lookup(made_programs(check->proof), name);
    const Link *link = made ? proof_link_of(check->proof, made) : NULL;
    if (!link)
        return true;
    const char *folder = check->proof->recipe->folder, *relative = path_inside(made, folder),
               *in_tree = path_inside(relative, BUILD_TREE);
    g_autofree char *shown = in_tree ? path_join("$BUILD", in_tree)
                                     : path_join("$PREFIX", path_inside(relative, BUILD_PREFIX)),
                    *shown_folder = g_path_get_dirname(shown);
    bool ran_too = false;
    EACH (const OwnFile, program, check->programs) {
        ran_too |= program->link == link;
        if (trace_started(check->trace, program->path, path))
            return fail(error,
                        "%s starts %s in place of this variant's own %s; put %s first on PATH in "
                        "the workload's command, or have the program look there",
                        path_name(program->path), path, shown, shown_folder);
    }
    if (!check->compared || ran_too)
        return true;
    if (!check->programs->len || !is_system_tool(path))
        return fail(
            error,
            "it runs %s in place of this variant's own %s; name that, or for one fixed copy "
            "that in $BASELINE_%s",
            path, shown, in_tree ? "BUILD" : "PREFIX");
    g_autofree char *doubt = g_strdup_printf(
        "The system's %s ran, although the build makes %s, so no change in that is measured.", path,
        shown);
    strings_include(check->doubts, doubt);
    return true;
}

bool installed_check(Proof *proof, const OwnFileList *own, const Trace *trace, bool compared,
                     Strings *doubts, GError **error)
{
    if (!proof->links->len)
        return true;
    g_autoptr(OwnFileList) programs = list_new();
    EACH (OwnFile, file, own)
        if (!is_library(file->path) && g_hash_table_contains(trace->code, file->path))
            list_add(programs, file);
    const Check check = {proof, programs, trace, compared, doubts};
    /* buildoff itself, system() and popen() all start this one. */
    g_autofree char *shell = trace_resolve("/bin/sh");
    g_autoptr(Strings) executed = table_sorted_keys(trace->executed);
    EACH (const char, spelled, executed) {
        g_autofree char *path = trace_resolve(spelled);
        bool is_foreign = path && g_hash_table_contains(trace->code, path) &&
                          g_strcmp0(path, shell) != 0 &&
                          !path_inside(path, proof->recipe->project->work);
        if (is_foreign && !(check_name(&check, path, path_name(spelled), error) &&
                            check_name(&check, path, path_name(path), error)))
            return false;
    }
    return true;
}
