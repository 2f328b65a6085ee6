#include "git/trees.h"

#include "base/files.h"
#include "base/progress.h"
#include "git/checkout.h"
#include "git/repository.h"
#include "process/interrupt.h"
#include "process/tool.h"

/* What to do with each tree: that of the source, and then those of its submodules. */
typedef struct {
    bool (*visit)(void *data, const char *folder, const char *commit, const char *tree,
                  const char *relative, GError **error);
    void *data;
    GHashTable *packed; /* the trees of a packed repository; else NULL */
    Strings *empty;     /* gets the submodules that were never fetched; or NULL */
} Walk;

static char *find_module_with(const char *commit, const char *folder)
{
    g_autofree char *head = path_join(folder, "HEAD"),
                    *tree = is_file(head) ? git_tree_at(folder, commit) : NULL;
    if (tree)
        return g_strdup(folder);
    /* A module's name may have slashes, and it may have modules of its own. */
    g_autofree char *below = path_join(folder, is_file(head) ? "modules" : "");
    g_autoptr(Strings) names = folder_list(below);
    char *found = NULL;
    for (guint i = 0; i < names->len && !found; i++) {
        g_autofree char *inner = path_join(below, AT(names, i));
        found = is_link(inner) ? NULL : find_module_with(commit, inner);
    }
    return found;
}

/* The repository that has `commit`. A submodule that has been moved, removed or deinitialised since
 * is still among the modules, under any name. Failing that, it is the one at `path`; or NULL. */
static char *find_submodule(const char *folder, const char *path, const char *commit)
{
    g_autofree char *present = path_join(folder, path);
    bool is_present = git_is_checkout(present);
    g_autofree char *tree = is_present ? git_tree_at(present, commit) : NULL;
    static const char *const places[] = {"--git-dir", "--git-common-dir"};
    for (size_t i = 0; !tree && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *repository = git_path(folder, places[i]),
                        *modules = repository ? path_join(repository, "modules") : NULL;
        char *found = modules ? find_module_with(commit, modules) : NULL;
        if (found)
            return found;
    }
    return is_present ? g_steal_pointer(&present) : NULL;
}

static bool stays_empty(const Walk *walk, const char *relative)
{
    if (walk->empty)
        strings_add(walk->empty, relative);
    return true;
}

static bool walk_trees(const Walk *walk, const char *folder, const char *commit,
                       const char *relative, GError **error)
{
    static const char gitlink[] = "160000 commit ";
    g_autofree char *tree = walk->packed ? g_strdup(g_hash_table_lookup(walk->packed, commit))
                                         : git_tree_at(folder, commit);
    if (!interrupt_check(error))
        return false;
    if (!tree && *relative)
        return walk->packed
                   ? stays_empty(walk, relative)
                   : fail(error,
                          "the submodule %s lacks its commit %.12s; 'git fetch' in it may get that",
                          relative, commit);
    if (!tree)
        return fail(error, "git has no files of the source at %.12s", commit);
    g_autoptr(Strings) entries = walk->visit(walk->data, folder, commit, tree, relative, error)
                                     ? git_records(git_command(folder, "ls-tree", "--full-tree",
                                                               "-r", "-d", "-z", tree, NULL),
                                                   error)
                                     : NULL;
    for (guint i = 0; entries && i < entries->len; i++) {
        const char *entry = AT(entries, i), *tab = strchr(entry, '\t');
        if (!g_str_has_prefix(entry, gitlink))
            continue;
        entry += strlen(gitlink);
        g_autofree char *inner = g_strndup(entry, (size_t)(tab - entry)),
                        *from = walk->packed ? g_strdup(folder)
                                             : find_submodule(folder, tab + 1, inner),
                        *below = path_join(relative, tab + 1);
        if (!(from ? walk_trees(walk, from, inner, below, error) : stays_empty(walk, below)))
            return false;
    }
    return entries;
}

typedef struct {
    const char *target;
    bool packed;
} Filling;

static bool fill(void *data, const char *folder, const char *commit, const char *tree,
                 const char *relative, GError **error)
{
    const Filling *filling = data;
    g_autofree char *target = path_join(filling->target, relative),
                    *scratch = g_strconcat(filling->target, ".checkout", NULL),
                    *prefix = tool_line(git_command(folder, "rev-parse", "--show-prefix", NULL));
    Checkout checkout = {folder, filling->packed ? tree : commit, scratch, filling->packed};
    return checkout_path(&checkout, prefix ? prefix : "", target, error);
}

/* A link must lead where it would in the user's checkout at that commit. So one that leaves the
 * source's folder, but not the repository, is replaced by what the commit has there. */
static bool settle_link(const Checkout *checkout, const char *top, const char *target,
                        const char *entry, GError **error)
{
    g_autofree char *path = path_join(target, entry), *at_home = path_join(checkout->folder, entry),
                    *leads_to = link_destination(path, at_home);
    if (!leads_to)
        return true;
    const char *in_source = path_inside(leads_to, checkout->folder),
               *in_repository = path_inside(leads_to, top);
    g_autofree char *as_written = link_destination(path, path);
    if (in_source && path_inside(as_written, target))
        return true;
    if (!tree_remove(path, error))
        return false;
    if (!in_source && in_repository && git_has_path(top, checkout->treeish, in_repository))
        return checkout_path(checkout, in_repository, path, error);
    g_autofree char *text = in_source ? link_text_between(entry, in_source) : g_strdup(leads_to);
    return link_make(text, path, error);
}

bool git_check_out(const char *folder, const char *ref, const char *target, Strings *empty,
                   GError **error)
{
    g_autofree char *commit = git_resolve(folder, ref, error),
                    *top = git_path(folder, "--show-toplevel"),
                    *scratch = g_strconcat(target, ".checkout", NULL);
    if (!commit || !walk_trees(&(Walk){fill, &(Filling){target, false}, NULL, empty}, folder,
                               commit, "", error))
        return false;
    g_autoptr(Strings) entries = tree_list(target);
    EACH (const char, entry, entries)
        if (!settle_link(&(Checkout){folder, commit, scratch, false}, top, target, entry, error))
            return false;
    return true;
}

bool git_check_out_packed(const char *repository, GHashTable *trees, const char *commit,
                          const char *target, Strings *empty, GError **error)
{
    return walk_trees(&(Walk){fill, &(Filling){target, true}, trees, empty}, repository, commit, "",
                      error);
}

typedef struct {
    GHashTable *trees;
    GHashTable *wanted; /* for each repository, a line for each of its trees */
} Packing;

static bool want_tree(void *data, const char *folder, const char *commit, const char *tree,
                      const char *relative, GError **error)
{
    const Packing *packing = data;
    const char *earlier = g_hash_table_lookup(packing->wanted, folder);
    table_set(packing->trees, commit, tree);
    g_hash_table_replace(packing->wanted, g_strdup(folder), g_strconcat(tree, "\n", earlier, NULL));
    return true;
}

static GString *feed(Command *command, const char *input, gssize size, const char *scratch,
                     GError **error)
{
    g_autoptr(Command) owned = command;
    replace_text(&command->input, g_strdup(scratch));
    return file_write(scratch, input, size, error) ? tool_output(command, error) : NULL;
}

bool git_pack_trees(const char *folder, const Strings *commits, const char *target,
                    GHashTable *trees, GError **error)
{
    g_autoptr(GHashTable) wanted = table_new();
    /* One that fails here fails on the other side too, as a commit that cannot be built. */
    EACH (const char, commit, commits) {
        progress(PROGRESS_STATUS, "packing commit %u of %u", commit_index + 1, commits->len);
        if (!walk_trees(&(Walk){want_tree, &(Packing){trees, wanted}, NULL, NULL}, folder, commit,
                        "", NULL))
            g_hash_table_remove(trees, commit);
    }
    g_autofree char *format =
                        tool_line(git_command(folder, "rev-parse", "--show-object-format", NULL)),
                    *option = g_strconcat("--object-format=", format ? format : "sha1", NULL),
                    *scratch = path_join(target, "input");
    g_autoptr(Command) init = git_command(target, "init", "--bare", "--template=", option, NULL);
    if (!folder_reset(target, error) || !tool_read(init, NULL, NULL, error))
        return false;
    g_autoptr(Strings) repositories = table_sorted_keys(wanted);
    EACH (const char, repository, repositories) {
        g_autoptr(GString) pack =
            feed(git_command(repository, "pack-objects", "--revs", "--stdout", "--quiet", NULL),
                 g_hash_table_lookup(wanted, repository), -1, scratch, error);
        g_autoptr(GString) name = pack ? feed(git_command(target, "index-pack", "--stdin", NULL),
                                              pack->str, (gssize)pack->len, scratch, error)
                                       : NULL;
        if (!name)
            return false;
    }
    return tree_remove(scratch, error);
}
