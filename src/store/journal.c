#include "store/journal.h"

#include "base/files.h"
#include "base/mark.h"

#include <fcntl.h>

struct Journal {
    char *path, *key;
    json_t *steps;
};

Journal *journal_open(const char *path, const char *key, bool fresh, GError **error)
{
    g_autoptr(Journal) journal = g_new(Journal, 1);
    *journal = (Journal){g_strdup(path), g_strdup(key), json_object()};
    g_autofree char *text = file_text(path);
    bool is_journal = text ? !*text : !path_exists(path);
    for (char *rest = text; rest;) {
        g_autoptr(json_t) entry = json_loads(strsep(&rest, "\n"), 0, NULL);
        const char *its_key = json_get_text(entry, "key"), *step = json_get_text(entry, "step");
        is_journal |= its_key && step;
        if (!fresh && step && g_strcmp0(its_key, key) == 0)
            json_object_set(journal->steps, step, entry);
    }
    return (is_journal || fail_in_the_way(error, path)) && (!fresh || tree_remove(path, error))
               ? g_steal_pointer(&journal)
               : NULL;
}

void journal_free(Journal *journal)
{
    if (!journal)
        return;
    g_free(journal->path);
    g_free(journal->key);
    json_decref(journal->steps);
    g_free(journal);
}

json_t *journal_find(const Journal *journal, const char *step)
{
    return json_object_get(journal->steps, step);
}

void journal_add_for_now(Journal *journal, const char *step, json_t *outcome)
{
    json_set(journal->steps, step, outcome);
}

bool journal_add(Journal *journal, const char *step, json_t *outcome, GError **error)
{
    json_set(outcome, "key", json_text(journal->key));
    json_set(outcome, "step", json_text(step));
    g_autoptr(GString) line = g_string_new("\n"); /* after a line that a kill cut short */
    json_append_to(line, outcome, JSON_COMPACT);
    json_set(journal->steps, step, outcome);
    g_auto(Descriptor) fd = open(journal->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return (fd >= 0 && fd_append(fd, line->str, line->len)) ||
           fail_errno(error, "cannot write %s", journal->path);
}
