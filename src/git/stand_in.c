#include "git/stand_in.h"

#include "base/files.h"
#include "git/repository.h"
#include "process/tool.h"

#define BRANCH "refs/heads/buildoff"
#define PERSON "buildoff <buildoff@invalid>"
enum { DATE = 1577836800 }; /* 2020-01-01 */

/* Several, since a build may ask only for those that match a pattern. */
char *git_version_tags(const char *folder, const char *commit)
{
    static const char format[] = "--format=%(objecttype) %(refname:strip=2)";
    g_autoptr(Command) latest =
        git_command(folder, "for-each-ref", format, "--count=16", "--sort=-version:refname",
                    "--sort=-creatordate", "--merged", commit, "refs/tags", NULL);
    GString *tags = tool_output(latest, NULL);
    if (tags && tags->len)
        return g_string_free(tags, false);
    if (tags)
        g_string_free(tags, true);
    /* The baseline is older than any tag, but a later revision may need one. */
    char *first = tool_line(
        git_command(folder, "for-each-ref", format, "--sort=creatordate", "refs/tags", NULL));
    return first ? first : g_strdup("");
}

/* Without the user's settings, which could sign, filter or run hooks. Files go into one pack as
 * they are, since time counts for more here than space. */
static Command *stand_in_command(const char *tree, const char *const *words)
{
    Command *command =
        git_command(tree, "-c", "core.compression=0", "-c", "core.bigFileThreshold=0", NULL);
    table_set(command->environment, "GIT_CONFIG_GLOBAL", "/dev/null");
    table_set(command->environment, "GIT_CONFIG_NOSYSTEM", "1");
    g_hash_table_remove(command->environment, "GIT_DEFAULT_HASH");
    for (; *words; words++)
        strings_add(command->arguments, *words);
    return command;
}

/* Returns the first line of its output. `script` is its input, or NULL. */
static char *run(const char *tree, const char *const *words, const char *script, GError **error)
{
    g_autoptr(Command) command = stand_in_command(tree, words);
    if (script) {
        command->input = path_join(tree, ".git", "input");
        if (!file_write(command->input, script, -1, error))
            return NULL;
    }
    g_autoptr(GString) output = tool_output(command, error);
    return output ? g_strndup(output->str, strcspn(output->str, "\n")) : NULL;
}

static void append_commit(GString *script, const char *ref)
{
    g_string_append_printf(script,
                           "commit %s\nmark :1\ncommitter " PERSON
                           " %d +0000\ndata <<END\nA private copy of the source\nEND\n",
                           ref, DATE);
}

/* Among the annotated tags of one commit, `git describe` takes the one with the latest date. Among
 * the others it takes the first by name, so there is only one of those. */
static char *make_history(const char *tree, const char *tags, GError **error)
{
    g_autoptr(GString) script = g_string_new(NULL);
    append_commit(script, BRANCH);
    g_auto(GStrv) lines = g_strsplit(tags, "\n", -1);
    bool has_plain = false;
    for (int i = 0; lines[i]; i++) {
        if (g_str_has_prefix(lines[i], "tag ")) {
            g_string_append_printf(script, "\n%s\nfrom :1\ntagger " PERSON " %d +0000\ndata 0\n",
                                   lines[i], DATE - i);
        } else if (g_str_has_prefix(lines[i], "commit ") && !has_plain) {
            g_string_append_printf(script, "\nreset refs/tags/%s\nfrom :1\n",
                                   strchr(lines[i], ' ') + 1);
            has_plain = true;
        }
    }
    g_string_append(script, "get-mark :1\n");
    return run(tree, (const char *[]){"fast-import", "--quiet", NULL}, script->str, error);
}

static bool make_empty(const char *repository, const char *tree, GError **error)
{
    static const char *const files[][2] = {
        {"HEAD", "ref: " BRANCH "\n"},
        {"config", "[core]\nrepositoryformatversion = 0\nbare = false\nuseReplaceRefs = true\n"},
        {"info/attributes", "* -text -filter -ident -working-tree-encoding\n"},
        {"objects/", NULL},
        {"refs/", NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = path_join(repository, files[i][0]),
                        *folder = g_path_get_dirname(path);
        if (!folder_make(folder, error) ||
            (files[i][1] && !file_write(path, files[i][1], -1, error)))
            return false;
    }
    /* `test -d .git` follows a link, and a workload that walks the tree does not. */
    g_autofree char *link = path_join(tree, ".git");
    return link_make(repository, link, error);
}

bool git_stand_in(const char *repository, const char *tree, const char *tags, GError **error)
{
    if (!make_empty(repository, tree, error))
        return false;
    g_autofree char *head = make_history(tree, tags, error),
                    *added = head ? run(tree, (const char *[]){"add", "--all", "--force", NULL},
                                        NULL, error)
                                  : NULL,
                    *files =
                        added ? run(tree, (const char *[]){"write-tree", NULL}, NULL, error) : NULL;
    if (!files)
        return false;
    g_autoptr(GString) script = g_string_new(NULL);
    g_autofree char *replacement = g_strconcat("refs/replace/", head, NULL);
    append_commit(script, replacement);
    g_string_append_printf(script, "M 040000 %s \"\"\n", files);
    g_autofree char *replaced =
        run(tree, (const char *[]){"fast-import", "--quiet", NULL}, script->str, error);
    return replaced;
}
