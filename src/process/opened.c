#include "process/opened.h"

#include "base/files.h"

#include <sys/inotify.h>
#include <unistd.h>

struct Opened {
    Descriptor fd;
    GHashTable *paths; /* from each watch to Strings, since hard links share one */
};

/* Each reports once, so that the kernel's queue cannot overflow. */
static bool watch(Opened *opened, const char *path)
{
    int number = inotify_add_watch(opened->fd, path, IN_OPEN | IN_ONESHOT);
    if (number < 0)
        return false;
    if (!g_hash_table_contains(opened->paths, GINT_TO_POINTER(number)))
        g_hash_table_insert(opened->paths, GINT_TO_POINTER(number), strings_new());
    strings_include(g_hash_table_lookup(opened->paths, GINT_TO_POINTER(number)), path);
    return true;
}

Opened *opened_new(const Strings *paths, GError **error)
{
    g_autoptr(Opened) opened = g_new(Opened, 1);
    *opened = (Opened){inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
                       g_hash_table_new_full(NULL, NULL, NULL, list_free)};
    EACH (const char, path, paths) {
        g_autofree char *real = path_resolve(path, NULL);
        if (!watch(opened, real) && !fail_errno(error, "inotify cannot watch %s", path))
            return NULL;
    }
    return g_steal_pointer(&opened);
}

void opened_free(Opened *opened)
{
    if (!opened)
        return;
    descriptor_close(&opened->fd);
    g_hash_table_unref(opened->paths);
    g_free(opened);
}

void opened_take(Opened *opened, Trace *trace)
{
    g_autoptr(Strings) paths = strings_new();
    /* Events of a file carry no name, and so have one size. */
    for (struct inotify_event event; read(opened->fd, &event, sizeof event) == sizeof event;) {
        const Strings *own = g_hash_table_lookup(opened->paths, GINT_TO_POINTER(event.wd));
        if (own && (event.mask & IN_OPEN))
            strings_add_all(paths, own);
    }
    EACH (const char, path, paths) {
        watch(opened, path);
        if (trace)
            table_set(trace->code, path, NULL);
    }
    if (trace)
        trace->by_opening = true;
}
