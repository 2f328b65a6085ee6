#include "build/unpack.h"

#include "base/files.h"
#include "process/interrupt.h"
#include "process/tool.h"

#include <fcntl.h>
#include <sys/stat.h>

char *unpack_tarball(const char *tarball, const char *target, GError **error)
{
    g_autoptr(Command) command = command_new("tar", "--extract", "--no-same-owner", "--force-local",
                                             "--file", tarball, NULL);
    replace_text(&command->folder, g_strdup(target));
    if (!tool_read(command, NULL, NULL, error))
        return NULL;
    g_autoptr(Strings) names = folder_list(target);
    g_autofree char *only = names->len == 1 ? path_join(target, AT(names, 0)) : NULL;
    bool wrapped = only && is_folder(only) && !g_file_test(only, G_FILE_TEST_IS_SYMLINK);
    return g_strdup(wrapped ? only : target);
}

/* Through an index of its own, since git archive leaves out files marked export-ignore. */
static bool check_out(const char *top, const char *tree, const char *target, GError **error)
{
    g_autofree char *index = path_join(target, ".buildoff-index"),
                    *prefix = g_strdup_printf("--prefix=%s/", target);
    g_autoptr(Command) read = command_new("git", "-C", top, "-c", "core.splitIndex=false",
                                          "read-tree", "--no-sparse-checkout", tree, NULL);
    g_autoptr(Command) write =
        command_new("git", "-C", top, "checkout-index", "--all", prefix, NULL);
    table_set(read->environment, "GIT_INDEX_FILE", index);
    table_set(write->environment, "GIT_INDEX_FILE", index);
    return tool_read(read, NULL, NULL, error) && tool_read(write, NULL, NULL, error) &&
           tree_remove(index, error);
}

static bool check_out_submodules(const char *source, const char *tree, const char *target,
                                 GError **error)
{
    g_autoptr(Command) list =
        command_new("git", "-C", source, "ls-tree", "--full-tree", "-r", "-z", tree, NULL);
    g_autoptr(GString) entries = tool_output(list, error);
    for (size_t at = 0; entries && at < entries->len; at += strlen(entries->str + at) + 1) {
        const char *entry = entries->str + at, *tab = strchr(entry, '\t');
        if (!g_str_has_prefix(entry, "160000 commit "))
            continue;
        entry += strlen("160000 commit ");
        g_autofree char *commit = g_strndup(entry, (size_t)(tab - entry));
        g_autofree char *from = path_join(source, tab + 1), *to = path_join(target, tab + 1);
        g_autofree char *repository = path_join(from, ".git");
        if (path_exists(repository) &&
            !(folder_make(to, error) && unpack_revision(from, commit, to, error)))
            return false;
    }
    return entries;
}

/* One time for all, so that make does not try to regenerate files such as configure. */
static void equalise_times(const char *target)
{
    struct timespec now = {.tv_sec = time(NULL) - 1}, times[] = {now, now};
    g_autoptr(Strings) files = tree_list(target);
    EACH (const char, file, files) {
        g_autofree char *path = path_join(target, file);
        utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW);
    }
}

bool unpack_revision(const char *source, const char *ref, const char *target, GError **error)
{
    g_autofree char *top =
        tool_line(command_new("git", "-C", source, "rev-parse", "--show-toplevel", NULL));
    g_autofree char *wanted = g_strconcat(ref, "^{commit}", NULL);
    g_autofree char *commit = tool_line(command_new("git", "-C", source, "rev-parse", "--verify",
                                                    "--end-of-options", wanted, NULL));
    g_autofree char *folder = g_strconcat(commit ? commit : "", ":./", NULL);
    g_autofree char *tree =
        commit ? tool_line(command_new("git", "-C", source, "rev-parse", "--verify", folder, NULL))
               : NULL;
    if (!interrupt_check(error))
        return false;
    if (!top)
        return fail(error, "'ref: %s' needs a git repository, and %s is none", ref, source);
    if (!tree)
        return fail(error, "git knows no revision '%s' of %s", ref, source);
    if (!check_out(top, tree, target, error) || !check_out_submodules(source, tree, target, error))
        return false;
    equalise_times(target);
    return true;
}
