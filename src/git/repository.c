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
    /* A hook has these, for another folder than this. */
    g_hash_table_remove(command->environment, "GIT_DIR");
    g_hash_table_remove(command->environment, "GIT_INDEX_FILE");
    va_list arguments;
    va_start(arguments, folder);
    for (const char *word; (word = va_arg(arguments, const char *));)
        strings_add(command->arguments, word);
    va_end(arguments);
    return command;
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

char *git_resolve(const char *folder, const char *ref, GError **error)
{
    /* In two steps, since the suffix would become part of a name such as :/text. */
    g_autofree char *object = verify(folder, ref),
                    *peeled = object ? g_strconcat(object, "^{commit}", NULL) : NULL;
    char *commit = peeled && *peeled != '^' ? verify(folder, peeled) : NULL;
    if (commit)
        return commit;
    g_autoptr(Command) probe = git_command(folder, "rev-parse", "--git-dir", NULL);
    g_autoptr(GError) problem = NULL;
    if (!interrupt_check(error))
        return NULL;
    if (!tool_read(probe, NULL, NULL, &problem))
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

bool git_has_edits(const char *folder, const Strings *ignored)
{
    g_autofree char *top = tool_line(git_command(folder, "rev-parse", "--show-toplevel", NULL));
    g_autoptr(Command) command = git_command(folder, "status", "--porcelain", "-z", "--no-renames",
                                             "--untracked-files=all", "--", ".", NULL);
    g_autoptr(GString) entries = top ? tool_output(command, NULL) : NULL;
    for (size_t at = 0; entries && at < entries->len; at += strlen(entries->str + at) + 1) {
        const char *entry = entries->str + at;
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
