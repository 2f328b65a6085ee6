#include "git/trees.h"

#include "base/files.h"
#include "base/progress.h"
#include "git/repository.h"
#include "process/interrupt.h"
#include "process/tool.h"

#include <fcntl.h>
#include <sys/stat.h>

/* What to do with each tree: that of the source, and then those of its submodules. */
typedef struct {
    bool (*visit)(void *data, const char *folder, const char *commit, const char *tree,
                  const char *relative, GError **error);
    void *data;
    GHashTable *packed; /* the trees of a packed repository; else NULL */
} Walk;

/* One that has been removed or deinitialised since is still among the repository's modules. */
static char *find_submodule(const char *folder, const char *path)
{
    g_autofree char *checked_out = path_join(folder, path), *mark = path_join(checked_out, ".git");
    if (path_exists(mark))
        return g_steal_pointer(&checked_out);
    g_autofree char *prefix = tool_line(git_command(folder, "rev-parse", "--show-prefix", NULL)),
                    *name = path_join("modules", prefix ? prefix : "", path),
                    *place = tool_line(git_command(folder, "rev-parse", "--git-path", name, NULL)),
                    *kept = place ? path_resolve(place, folder) : NULL;
    return kept && is_folder(kept) ? g_steal_pointer(&kept) : NULL;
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
        return walk->packed ||
               fail(error,
                    "the submodule %s lacks its commit %.12s; 'git fetch' in it may get that",
                    relative, commit);
    if (!tree)
        return fail(error, "git has no files of the source at %.12s", commit);
    g_autoptr(Command) list =
        git_command(folder, "ls-tree", "--full-tree", "-r", "-d", "-z", tree, NULL);
    g_autoptr(GString) entries = walk->visit(walk->data, folder, commit, tree, relative, error)
                                     ? tool_output(list, error)
                                     : NULL;
    for (size_t at = 0; entries && at < entries->len; at += strlen(entries->str + at) + 1) {
        const char *entry = entries->str + at, *tab = strchr(entry, '\t');
        if (!g_str_has_prefix(entry, gitlink))
            continue;
        entry += strlen(gitlink);
        g_autofree char *inner = g_strndup(entry, (size_t)(tab - entry)),
                        *from = walk->packed ? g_strdup(folder) : find_submodule(folder, tab + 1),
                        *below = path_join(relative, tab + 1);
        if (from && !walk_trees(walk, from, inner, below, error))
            return false;
    }
    return entries;
}

/* Through an index of its own, since git archive leaves out files marked export-ignore. */
static bool check_out(void *data, const char *folder, const char *commit, const char *tree,
                      const char *relative, GError **error)
{
    g_autofree char *target = path_join(*(const char **)data, relative),
                    *index = path_join(target, ".buildoff-index"),
                    *prefix = g_strdup_printf("--prefix=%s/", target),
                    *top = tool_line(git_command(folder, "rev-parse", "--show-toplevel", NULL));
    g_autoptr(Command) read = git_command(
        top ? top : folder, "-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null",
        "read-tree", "--no-sparse-checkout", "--no-recurse-submodules", tree, NULL);
    g_autoptr(Command) write =
        git_command(top ? top : folder, "checkout-index", "--all", prefix, NULL);
    table_set(read->environment, "GIT_INDEX_FILE", index);
    table_set(write->environment, "GIT_INDEX_FILE", index);
    return folder_make(target, error) && tool_read(read, NULL, NULL, error) &&
           tool_read(write, NULL, NULL, error) && tree_remove(index, error);
}

static bool check_out_all(const char *folder, GHashTable *packed, const char *commit,
                          const char *target, GError **error)
{
    if (!walk_trees(&(Walk){check_out, &target, packed}, folder, commit, "", error))
        return false;
    /* One time for all, so that make does not try to regenerate files such as configure. */
    struct timespec now = {.tv_sec = time(NULL) - 1}, times[] = {now, now};
    g_autoptr(Strings) files = tree_list(target);
    EACH (const char, file, files) {
        g_autofree char *path = path_join(target, file);
        utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW);
    }
    return true;
}

bool git_check_out(const char *folder, const char *ref, const char *target, GError **error)
{
    g_autofree char *commit = git_resolve(folder, ref, error);
    return commit && check_out_all(folder, NULL, commit, target, error);
}

bool git_check_out_packed(const char *repository, GHashTable *trees, const char *commit,
                          const char *target, GError **error)
{
    return check_out_all(repository, trees, commit, target, error);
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
        if (!walk_trees(&(Walk){want_tree, &(Packing){trees, wanted}, NULL}, folder, commit, "",
                        NULL))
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
