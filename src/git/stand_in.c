#include "git/stand_in.h"

#include "base/files.h"
#include "git/repository.h"
#include "process/tool.h"

#include <unistd.h>

#define BRANCH "refs/heads/main"
#define PERSON "buildoff <buildoff@invalid>"
enum { DATE = 1577836800 }; /* 2020-01-01 */

/* Several, since a build may ask only for those that match a pattern. */
char *git_version_tags(const char *folder, const char *commit)
{
    static const char format[] = "--format=%(objecttype) %(refname:strip=2) "
                                 "%(if)%(object)%(then)%(object)%(else)%(objectname)%(end)";
    g_autoptr(Command) latest =
        git_command(folder, "for-each-ref", format, "--count=100", "--sort=-version:refname",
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

/* Without the user's settings, which could sign, filter or run hooks. Nothing is compressed, since
 * time counts for more here than space. */
static Command *stand_in_command(const char *tree, const char *const *words)
{
    Command *command = git_command(tree, "-c", "core.compression=0", NULL);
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

/* Each tagged commit becomes an empty one, in the same order. Among the annotated tags of a commit,
 * `git describe` takes the one with the latest date. Returns the last commit. */
static char *make_history(const char *tree, const char *tags, GError **error)
{
    g_autoptr(GString) script = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(tags, "\n", -1);
    g_autofree char *tagged = NULL;
    for (int i = (int)g_strv_length(lines); i-- > 0;) {
        g_auto(GStrv) words = g_strsplit(lines[i], " ", -1);
        if (g_strv_length(words) != 3)
            continue;
        const char *type = words[0], *name = words[1], *commit = words[2];
        if (g_strcmp0(tagged, commit) != 0)
            append_commit(script, BRANCH);
        replace_text(&tagged, g_strdup(commit));
        if (g_str_equal(type, "tag"))
            g_string_append_printf(script, "tag %s\nfrom :1\ntagger " PERSON " %d +0000\ndata 0\n",
                                   name, DATE - i);
        else
            g_string_append_printf(script, "reset refs/tags/%s\nfrom :1\n\n", name);
    }
    if (!tagged)
        append_commit(script, BRANCH);
    g_string_append(script, "reset refs/heads/master\nfrom :1\n\nget-mark :1\n");
    return run(tree, (const char *[]){"fast-import", "--quiet", NULL}, script->str, error);
}

static bool make_empty(const char *repository, const char *tree, GError **error)
{
    static const char *const files[][2] = {
        {"HEAD", "ref: " BRANCH "\n"},
        {"config", "[core]\nrepositoryformatversion = 0\nbare = false\nuseReplaceRefs = true\n"},
        {"info/attributes", "* -text -filter -ident -working-tree-encoding\n"},
        {"objects/pack/", NULL},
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

/* Returns whether any was linked. Git makes do with those that arrive. */
static bool link_packs(const char *from, const char *to)
{
    g_autoptr(Strings) names = folder_list(from);
    bool any = false;
    EACH (const char, name, names) {
        g_autofree char *old = path_join(from, name), *new = path_join(to, name);
        any |= g_str_has_prefix(name, "pack-") && link(old, new) == 0;
    }
    return any;
}

/* The first copy puts all its files into a pack, as git does with large ones. Later copies share
 * that, and store only the files that it lacks. Returns the name of git's tree. */
static char *add_files(const char *repository, const char *tree, const char *packs, GError **error)
{
    g_autofree char *own = path_join(repository, "objects", "pack");
    bool first = !link_packs(packs, own);
    const char *large = first ? "core.bigFileThreshold=0" : "core.bigFileThreshold=512m";
    g_autofree char *added =
        run(tree, (const char *[]){"-c", large, "add", "--all", "--force", NULL}, NULL, error);
    if (added && first)
        link_packs(own, packs);
    return added ? run(tree, (const char *[]){"write-tree", NULL}, NULL, error) : NULL;
}

bool git_stand_in(const char *repository, const char *tree, const char *tags, const char *packs,
                  GError **error)
{
    if (!make_empty(repository, tree, error))
        return false;
    g_autofree char *head = make_history(tree, tags, error),
                    *files = head ? add_files(repository, tree, packs, error) : NULL;
    if (!files)
        return false;
    g_autoptr(GString) script = g_string_new(NULL);
    g_autofree char *replacement = g_strconcat("refs/replace/", head, NULL);
    append_commit(script, replacement);
    g_autofree char *parent = run(
        tree, (const char *[]){"rev-list", "--max-count=1", "--skip=1", head, NULL}, NULL, error);
    if (!parent)
        return false;
    if (*parent)
        g_string_append_printf(script, "from %s\n", parent);
    g_string_append_printf(script, "M 040000 %s \"\"\n", files);
    g_autofree char *replaced =
        run(tree, (const char *[]){"fast-import", "--quiet", NULL}, script->str, error);
    return replaced;
}
