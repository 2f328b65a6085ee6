#include "store/journal.h"

#include "base/files.h"

#include <fcntl.h>

struct Journal {
    char *path, *key;
    json_t *steps;
};

Journal *journal_open(const char *path, const char *key, bool fresh, GError **error)
{
    g_autoptr(Journal) journal = g_new(Journal, 1);
    *journal = (Journal){g_strdup(path), g_strdup(key), json_object()};
    if (fresh && !tree_remove(journal->path, error))
        return NULL;
    g_autofree char *text = file_text(journal->path);
    for (char *rest = text; rest;) {
        g_autoptr(json_t) entry = json_loads(strsep(&rest, "\n"), 0, NULL);
        if (g_strcmp0(json_get_text(entry, "key"), key) == 0 && json_get_text(entry, "step"))
            json_object_set(journal->steps, json_get_text(entry, "step"), entry);
    }
    return g_steal_pointer(&journal);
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

bool journal_add(Journal *journal, const char *step, json_t *outcome, GError **error)
{
    json_set(outcome, "key", json_text(journal->key));
    json_set(outcome, "step", json_text(step));
    g_autoptr(GString) line = g_string_new("\n"); /* after a line that a kill cut short */
    json_append_to(line, outcome, JSON_COMPACT);
    json_set(journal->steps, step, outcome);
    g_auto(Descriptor) fd = open(journal->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return (fd >= 0 && fd_write(fd, line->str, line->len)) ||
           fail_errno(error, "cannot write %s", journal->path);
}
