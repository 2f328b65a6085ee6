#include "git/repository.h"

#include "base/files.h"
#include "process/interrupt.h"
#include "process/tool.h"

static bool has_no_working_tree(const char *folder)
{
    g_autofree char *head = path_join(folder, "HEAD"), *objects = path_join(folder, "objects");
    return is_file(head) && is_folder(objects);
}

Command *git_command(const char *folder, ...)
{
    Command *command = command_new("git", "--no-optional-locks", "-C", folder, NULL);
    if (has_no_working_tree(folder)) {
        strings_add(command->arguments, "--git-dir=.");
        strings_add(command->arguments, "--work-tree=.");
    }
    va_list arguments;
    va_start(arguments, folder);
    for (const char *word; (word = va_arg(arguments, const char *));)
        strings_add(command->arguments, word);
    va_end(arguments);
    return command;
}

Strings *git_records(Command *command, GError **error)
{
    g_autoptr(Command) owned = command;
    g_autoptr(GString) output = tool_output(command, error);
    Strings *records = output ? strings_new() : NULL;
    for (size_t at = 0; output && at < output->len; at += strlen(output->str + at) + 1)
        strings_add(records, output->str + at);
    return records;
}

bool git_is_checkout(const char *folder)
{
    g_autofree char *entry = path_join(folder, ".git"), *head = path_join(entry, "HEAD");
    g_autofree char *repository =
        is_file(entry)
            ? tool_line(git_command(folder, "rev-parse", "--resolve-git-dir", ".git", NULL))
            : NULL;
    return repository || path_exists(head);
}

bool git_ignores(const char *path)
{
    g_autofree char *folder = is_folder(path) ? g_strdup(path) : g_path_get_dirname(path),
                    *ignored = tool_line(git_command(folder, "check-ignore", "--", path, NULL));
    return ignored;
}

bool git_accepts(const char *folder, bool *in_checkout, GError **error)
{
    g_autofree char *top = g_strdup(folder), *entry = path_join(folder, ".git");
    /* The file may lead nowhere, as in a worktree that was mounted without its repository. */
    for (*in_checkout = is_file(entry) || git_is_checkout(top); !*in_checkout && strlen(top) > 1;
         *in_checkout = git_is_checkout(top))
        replace_text(&top, g_path_get_dirname(top));
    if (!*in_checkout)
        return true;
    g_autoptr(Command) at_top = git_command(top, "rev-parse", "--git-dir", NULL);
    if (!tool_read(at_top, NULL, NULL, error)) {
        g_prefix_error(error,
                       "git refuses the checkout %s, so it is not known what is source: ", top);
        return false;
    }
    /* git does not look up past a ceiling or a mount point. */
    g_autofree char *inside =
        tool_line(git_command(folder, "rev-parse", "--is-inside-work-tree", NULL));
    *in_checkout = g_strcmp0(inside, "true") == 0;
    return interrupt_check(error);
}

static char *verify(const char *folder, const char *name)
{
    return tool_line(git_command(folder, "rev-parse", "--verify", "--end-of-options", name, NULL));
}

bool git_is_shallow(const char *folder)
{
    g_autofree char *answer =
        tool_line(git_command(folder, "rev-parse", "--is-shallow-repository", NULL));
    return g_strcmp0(answer, "true") == 0;
}

/* In two steps, since the suffix would become part of a name such as :/text. */
static char *find_commit(const char *folder, const char *ref)
{
    g_autofree char *object = verify(folder, ref),
                    *peeled = object ? g_strconcat(object, "^{commit}", NULL) : NULL;
    return peeled && *peeled != '^' ? verify(folder, peeled) : NULL;
}

/* As in "origin/main~2" for "main~2", one for each remote that has it. */
static Strings *find_on_remotes(const char *folder, const char *ref)
{
    Strings *found = strings_new();
    g_autoptr(Command) list = git_command(folder, "remote", NULL);
    g_autoptr(GString) output = tool_output(list, NULL);
    g_auto(GStrv) remotes = g_strsplit(output ? output->str : "", "\n", -1);
    for (char **remote = remotes; *remote && **remote && *ref; remote++) {
        g_autofree char *name = g_strdup_printf("refs/remotes/%s/%s", *remote, ref),
                        *commit = find_commit(folder, name);
        if (commit)
            strings_add(found, name + strlen("refs/remotes/"));
    }
    return found;
}

char *git_resolve(const char *folder, const char *ref, GError **error)
{
    char *commit = find_commit(folder, ref);
    if (commit)
        return commit;
    g_autoptr(Strings) remote =
        g_str_has_prefix(ref, "HEAD") ? strings_new() : find_on_remotes(folder, ref);
    if (remote->len == 1 && (commit = find_commit(folder, AT(remote, 0))))
        return commit;
    bool in_checkout = false;
    if (!interrupt_check(error) || !git_accepts(folder, &in_checkout, error))
        return NULL;
    g_autoptr(Command) probe = git_command(folder, "rev-parse", "--git-dir", NULL);
    g_autoptr(GError) problem = NULL;
    g_autofree char *choices = strings_join(remote, " or ");
    if (remote->len)
        fail(error, "several remotes have '%s'; name one, as in %s", ref, choices);
    else if (!tool_read(probe, NULL, NULL, &problem))
        fail(error, "the revision '%s' needs a git repository, and %s is none: %s", ref, folder,
             problem->message);
    else
        fail(error, "git knows no revision '%s' of %s%s", ref, folder,
             git_is_shallow(folder) ? "; " SHALLOW_ADVICE : "");
    return NULL;
}

char *git_tree_at(const char *folder, const char *ref)
{
    g_autofree char *name = g_strconcat(ref, ":./", NULL);
    return verify(folder, name);
}

bool git_has_path(const char *folder, const char *commit, const char *path)
{
    g_autofree char *name = g_strconcat(commit, ":", path, NULL), *object = verify(folder, name);
    return object;
}

char *git_path(const char *folder, const char *option)
{
    g_autofree char *path = tool_line(git_command(folder, "rev-parse", option, NULL));
    return path ? path_resolve(path, folder) : NULL;
}

GHashTable *git_tracked(const char *folder)
{
    GHashTable *tracked = table_new();
    g_autoptr(Strings) paths =
        git_records(git_command(folder, "ls-files", "-z", "--recurse-submodules", NULL), NULL);
    for (guint i = 0; paths && i < paths->len; i++)
        table_set(tracked, AT(paths, i), NULL);
    return tracked;
}

void git_add_empty_submodules(const char *folder, Strings *empty)
{
    g_autoptr(Strings) entries =
        git_records(git_command(folder, "ls-files", "-z", "--stage", NULL), NULL);
    for (guint i = 0; entries && i < entries->len; i++) {
        const char *path = strchr(AT(entries, i), '\t') + 1;
        g_autofree char *inner =
            g_str_has_prefix(AT(entries, i), "160000 ") ? path_join(folder, path) : NULL;
        g_autoptr(Strings) names = inner ? folder_list(inner) : NULL, below = strings_new();
        if (names && !names->len)
            strings_add(empty, path);
        else if (names && git_is_checkout(inner))
            git_add_empty_submodules(inner, below);
        EACH (const char, nested, below)
            list_add(empty, path_join(path, nested));
    }
}

bool git_has_edits(const char *folder, const Strings *ignored)
{
    g_autofree char *top = tool_line(git_command(folder, "rev-parse", "--show-toplevel", NULL));
    g_autoptr(Strings) entries =
        top ? git_records(git_command(folder, "status", "--porcelain", "-z", "--no-renames",
                                      "--untracked-files=all", "--", ".", NULL),
                          NULL)
            : NULL;
    for (guint i = 0; entries && i < entries->len; i++) {
        const char *entry = AT(entries, i);
        g_autofree char *path = path_join(top, entry + strlen("?? "));
        bool counts = *entry != '?' ||
                      g_regex_match_simple("\\.([ch](c|h|pp|xx)?|[sS])$", path, G_REGEX_RAW, 0);
        EACH (const char, other, ignored)
            counts &= !path_inside(path, other);
        if (counts)
            return true;
    }
    return !entries;
}
