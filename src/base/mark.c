#include "base/mark.h"

#include "base/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define MARK_START ".made-by-buildoff-as-"

/* The mark that would suit the name `named`, within `folder`. */
static char *mark_in(const char *folder, const char *named)
{
    return g_strconcat(folder, "/" MARK_START, path_name(named), NULL);
}

bool is_mark_of(const char *name, const char *path)
{
    return g_str_has_prefix(name, MARK_START) &&
           g_str_equal(name + strlen(MARK_START), path_name(path));
}

bool folder_is_marked(const char *path)
{
    g_autofree char *mark = mark_in(path, path);
    return path_exists(mark) && !is_link(path);
}

static bool put_mark(const char *folder, const char *named, GError **error)
{
    g_autofree char *mark = mark_in(folder, named);
    g_auto(Descriptor) fd = open(mark, O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
    return fd >= 0 || fail_errno(error, "cannot write %s", mark);
}

bool folder_mark(const char *path, GError **error)
{
    return put_mark(path, path, error);
}

bool fail_in_the_way(GError **error, const char *path)
{
    return fail(
        error,
        "%s was not made by buildoff, and is in the way; move it, or choose another --work folder",
        path);
}

/* An empty folder goes, since a kill may have left it before it had its mark. */
static bool make_way(const char *path, GError **error)
{
    return !path_exists(path) || rmdir(path) == 0 || fail_in_the_way(error, path);
}

bool marked_folder_use(const char *path, GError **error)
{
    if (!folder_is_marked(path) &&
        !(make_way(path, error) && folder_make(path, error) && folder_mark(path, error)))
        return false;
    folder_touch(path);
    return true;
}

static bool remove_content(const char *path, GError **error)
{
    g_autoptr(Strings) names = folder_list(path);
    EACH (const char, name, names) {
        g_autofree char *entry = path_join(path, name);
        if (!is_mark_of(name, path) && !tree_remove(entry, error))
            return false;
    }
    return true;
}

bool marked_folder_reset(const char *path, GError **error)
{
    return marked_folder_use(path, error) && remove_content(path, error);
}

/* The mark goes last, so that what a kill leaves can still be removed. */
bool marked_folder_remove(const char *path, GError **error)
{
    return !folder_is_marked(path) || (remove_content(path, error) && tree_remove(path, error));
}

bool marked_folder_rename(const char *from, const char *to, GError **error)
{
    g_autofree char *old_mark = mark_in(to, from);
    return (folder_is_marked(from) || fail(error, "%s is gone", from)) &&
           marked_folder_remove(to, error) && make_way(to, error) && put_mark(from, to, error) &&
           (rename(from, to) == 0 || fail_errno(error, "cannot make %s", to)) &&
           tree_remove(old_mark, error);
}

Strings *marked_folders(const char *parent, const char *pattern)
{
    Strings *paths = folder_newest_first(parent, pattern);
    for (guint i = paths->len; i-- > 0;)
        if (!folder_is_marked(AT(paths, i)))
            list_remove_at(paths, i);
    return paths;
}

void marked_folders_keep(const char *parent, const char *pattern, guint count)
{
    g_autoptr(Strings) paths = marked_folders(parent, pattern);
    for (guint i = count; i < paths->len; i++)
        marked_folder_remove(AT(paths, i), NULL);
}

void marked_folder_trim(const char *path, guint count)
{
    g_autoptr(Strings) entries = folder_newest_first(path, "[!.]*");
    for (guint i = count; i < entries->len && folder_is_marked(path); i++)
        tree_remove(AT(entries, i), NULL);
}
