#include "git/fork.h"

#include "git/repository.h"
#include "process/interrupt.h"
#include "process/tool.h"

static int count_between(const char *folder, const char *from, const char *to)
{
    g_autofree char *count =
        tool_line(git_command(folder, "rev-list", "--count", to, "--not", from, "--", NULL));
    return count ? (int)g_ascii_strtoll(count, NULL, 10) : 0;
}

/* A shallow clone hides the parents of its commits from git's searches, but they still name them.
 */
static bool names_as_parent(const char *folder, const char *commit, const char *parent)
{
    g_autoptr(Command) command = git_command(folder, "cat-file", "commit", commit, NULL);
    g_autoptr(GString) text = tool_output(command, NULL);
    g_autofree char *line = g_strdup_printf("\nparent %s\n", parent);
    const char *end_of_header = text ? strstr(text->str, "\n\n") : NULL;
    return end_of_header && g_strstr_len(text->str, end_of_header - text->str, line);
}

bool git_find_fork(const char *folder, const char *base, const char *branch, Fork *fork,
                   GError **error)
{
    g_autofree char *tip = branch ? g_strdup(branch) : git_resolve(folder, "HEAD", NULL),
                    *merging = branch ? NULL : git_resolve(folder, "MERGE_HEAD", NULL);
    *fork = (Fork){
        tip ? tool_line(git_command(folder, "merge-base", base, tip, merging, NULL)) : NULL, 0, 0};
    if (fork->commit) {
        fork->base_ahead = count_between(folder, fork->commit, base);
        fork->branch_ahead = count_between(folder, fork->commit, tip);
    } else if (tip && names_as_parent(folder, tip, base)) {
        *fork = (Fork){g_strdup(base), 0, 1};
    }
    return interrupt_check(error);
}

void fork_clear(Fork *fork)
{
    g_clear_pointer(&fork->commit, g_free);
}
