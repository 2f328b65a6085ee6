#include "git/checkout.h"

#include "base/files.h"
#include "git/repository.h"
#include "process/tool.h"

#include <stdio.h>

#define HOME_VARIABLE "BUILDOFF_CHECKOUT"

/* With an index of the whole commit and an empty working tree, git takes attributes from the commit
 * alone, those of the folders above a file included. */
static Command *command_in_scratch(const Checkout *checkout, const char *repository,
                                   const char *tree)
{
    Command *command = git_command(tree, "--git-dir", repository, "--work-tree", tree, "-c",
                                   "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c",
                                   "core.fsmonitor=", "-c", "core.hooksPath=/dev/null", NULL);
    g_hash_table_replace(command->environment, g_strdup("GIT_INDEX_FILE"),
                         path_join(checkout->scratch, "index"));
    return command;
}

/* A filter may be a script of the project's, so it starts in the user's checkout as usual. */
static void start_filters_at_home(const Checkout *checkout, Command *command)
{
    g_autofree char *top = git_path(checkout->folder, "--show-toplevel");
    g_autoptr(Strings) filters =
        git_records(git_command(checkout->folder, "config", "-z", "--get-regexp",
                                "^filter\\..*\\.(smudge|process)$", NULL),
                    NULL);
    table_set(command->environment, HOME_VARIABLE, top ? top : checkout->folder);
    for (guint i = 0; filters && i < filters->len; i++) {
        g_auto(GStrv) parts = g_strsplit(AT(filters, i), "\n", 2);
        bool is_set = parts[1] && *parts[1];
        strings_add(command->arguments, "-c");
        strings_addf(command->arguments, "%s=%s%s", parts[0],
                     is_set ? "cd \"$" HOME_VARIABLE "\" && " : "", is_set ? parts[1] : "");
    }
}

static bool run_with(Command *command, const char *const *words, GError **error)
{
    for (; *words; words++)
        strings_add(command->arguments, *words);
    return tool_read(command, NULL, NULL, error);
}

bool checkout_path(const Checkout *checkout, const char *path, const char *target, GError **error)
{
    g_autofree char *repository = git_path(checkout->folder, "--git-dir"),
                    *tree = path_join(checkout->scratch, "tree"), *made = path_join(tree, path),
                    *wanted = g_strdup_printf(":(literal%s)%s",
                                              checkout->without_filters ? ",attr:!filter" : "",
                                              *path ? path : ".");
    if (!repository)
        return fail(error, "git finds no repository at %s", checkout->folder);
    if (!tree_remove(checkout->scratch, error) || !folder_make(tree, error))
        return false;
    g_autoptr(Command) read = command_in_scratch(checkout, repository, tree),
                       write = command_in_scratch(checkout, repository, tree);
    start_filters_at_home(checkout, write);
    const char *const reading[] = {"read-tree", "--no-recurse-submodules", checkout->treeish, NULL},
                      *const writing[] = {"checkout", "--quiet", "--no-recurse-submodules",
                                          "--",       wanted,    NULL};
    return run_with(read, reading, error) && run_with(write, writing, error) &&
           (rename(made, target) == 0 || fail_errno(error, "cannot make %s", target)) &&
           tree_remove(checkout->scratch, error);
}
