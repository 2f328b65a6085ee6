#include "git/range.h"

#include "base/text.h"
#include "git/repository.h"
#include "process/tool.h"

enum { LONGEST_SUBJECT = 200 };

GHashTable *commit_ancestry(const Commit *commit)
{
    GHashTable *ancestry = g_hash_table_new(NULL, NULL);
    g_autoptr(CommitList) open = list_new();
    table_put(ancestry, commit, NULL);
    list_extend(open, commit->parents);
    EACH (const Commit, ancestor, open)
        if (table_put(ancestry, ancestor, NULL))
            list_extend(open, ancestor->parents);
    return ancestry;
}

CommitList *range_between(const Range *range, const Commit *from, const Commit *to)
{
    g_autoptr(GHashTable) before = commit_ancestry(from), after = commit_ancestry(to);
    CommitList *between = list_new();
    EACH (Commit, commit, range->commits)
        if (!commit->outside && g_hash_table_contains(after, commit) &&
            !g_hash_table_contains(before, commit))
            list_add(between, commit);
    return between;
}

CommitList *commit_branch(Commit *tip, GHashTable *known)
{
    CommitList *branch = list_new();
    for (Commit *commit = tip;; commit = AT(commit->parents, 0)) {
        list_insert(branch, 0, commit);
        if (!commit->parents->len || g_hash_table_contains(known, commit))
            return branch;
    }
}

/* Parents come after their children, so the lines are read from the end. */
static void read_log(Arena *arena, Range *range, GHashTable *by_id)
{
    g_auto(GStrv) lines = g_strsplit(range->text.log, "\n", -1);
    for (guint i = g_strv_length(lines); i-- > 0;) {
        char *subject = lines[i];
        g_auto(GStrv) words = g_strsplit(strsep(&subject, "\t"), " ", -1);
        if (!subject || g_strv_length(words) < 2)
            continue;
        Commit *commit = arena_make(arena, Commit);
        *commit = (Commit){
            .id = arena_text(arena, words[1]),
            .subject = arena_take_text(
                arena, text_printable(subject, MIN((gssize)strlen(subject), LONGEST_SUBJECT))),
            .parents = arena_list(arena),
            .order = (int)range->commits->len,
            .outside = *words[0] == '-'};
        for (char **parent = words + 2; *parent && !commit->outside; parent++)
            if (g_hash_table_contains(by_id, *parent))
                list_add(commit->parents, g_hash_table_lookup(by_id, *parent));
        table_put(by_id, commit->id, commit);
        list_add(range->commits, commit);
        range->length += !commit->outside;
    }
}

static void find_line(Range *range, const Commit *start)
{
    g_autoptr(GHashTable) descends = g_hash_table_new(NULL, NULL);
    EACH (const Commit, commit, range->commits) {
        bool does = !start || commit == start;
        EACH (const Commit, parent, commit->parents)
            does |= g_hash_table_contains(descends, parent);
        if (does)
            table_put(descends, commit, NULL);
    }
    for (Commit *commit = AT(range->commits, range->commits->len - 1), *next; commit;
         commit = next) {
        list_insert(range->line, 0, commit);
        next = NULL;
        EACH (Commit, parent, commit->parents)
            next = next || !g_hash_table_contains(descends, parent) ? next : parent;
    }
}

Range *range_parse(Arena *arena, RangeText text, GError **error)
{
    Range *range = arena_make(arena, Range);
    *range = (Range){text, arena_list(arena), arena_list(arena), 0};
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    read_log(arena, range, by_id);
    if (range->commits->len)
        find_line(range, text.start ? g_hash_table_lookup(by_id, text.start) : NULL);
    if (range->line->len < 2) {
        fail(error, "%s has no two commits to compare", text.typed);
        return NULL;
    }
    return range;
}

static bool is_ancestor(const char *folder, const char *commit, const char *of)
{
    g_autofree char *yes =
        tool_line(git_command(folder, "merge-base", "--is-ancestor", commit, of, NULL));
    return yes;
}

static bool check_descent(const char *folder, const char *const names[2], const char *start,
                          const char *end, GError **error)
{
    if (is_ancestor(folder, start, end))
        return !g_str_equal(start, end) ||
               fail(error, "%s and %s are the same commit", names[0], names[1]);
    if (is_ancestor(folder, end, start))
        return fail(error, "%s is newer than %s; give the older one first, whichever is faster",
                    names[0], names[1]);
    g_autofree char *fork = tool_line(git_command(folder, "merge-base", start, end, NULL));
    return fork ? fail(error, "%s is no ancestor of %s; they part at %.*s, so start there",
                       names[0], names[1], SHORT_HASH, fork)
                : fail(error, "%s and %s have no ancestor in common%s", names[0], names[1],
                       git_is_shallow(folder) ? "; " SHALLOW_ADVICE : "");
}

Range *range_read(Arena *arena, const char *folder, const char *from, const char *to,
                  GError **error)
{
    const char *start = from ? arena_take_text(arena, git_resolve(folder, from, error)) : NULL,
               *end =
                   start || !from ? arena_take_text(arena, git_resolve(folder, to, error)) : NULL;
    if (!end || (from && !check_descent(folder, (const char *[]){from, to}, start, end, error)))
        return NULL;
    g_autoptr(Command) command = git_command(
        folder, "rev-list", "--topo-order", "--boundary", "--no-commit-header", "--encoding=UTF-8",
        "--format=%m %H %P%x09%s", arena_printf(arena, "--max-count=%d", MAX_RANGE + 1),
        start ? arena_printf(arena, "%s..%s", start, end) : end, "--", NULL);
    g_autoptr(GString) log = tool_output(command, error);
    if (!log)
        return NULL;
    RangeText text = {false, from ? arena_printf(arena, "%s..%s", from, to) : to, start,
                      arena_text(arena, log->str)};
    Range *range = range_parse(arena, text, NULL);
    bool is_cut = !range;
    for (guint i = 0; range && i < range->commits->len; i++)
        is_cut |= !AT(range->commits, i)->outside && !AT(range->commits, i)->parents->len;
    if (range && range->length > MAX_RANGE)
        fail(error, "%s is past the limit of %d commits", text.typed, MAX_RANGE);
    else if (is_cut && git_is_shallow(folder))
        fail(error, "git has only part of %s; " SHALLOW_ADVICE, text.typed);
    else
        return range ? range : range_parse(arena, text, error);
    return NULL;
}
