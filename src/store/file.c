#include "store/file.h"

#include "base/files.h"
#include "base/progress.h"
#include "store/read.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct StoreFile {
    char *path;
    int fd;
    GString *content;
    struct stat known; /* as our last write left it */
};

/* A child that a killed buildoff had only begun to start shares its lock for a moment. */
static bool lock(int fd)
{
    const int tries = 50, pause_microseconds = 10000;
    for (int try = 1; flock(fd, LOCK_EX | LOCK_NB) != 0; try++) {
        if (errno != EWOULDBLOCK || try == tries)
            return false;
        g_usleep(pause_microseconds);
    }
    return true;
}

static bool open_locked(StoreFile *file, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    descriptor_close(&file->fd);
    if (!folder_make(folder, error))
        return false;
    if ((file->fd = open(file->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) < 0)
        return fail_errno(error, "cannot open %s", file->path);
    if (lock(file->fd))
        return fstat(file->fd, &file->known) == 0;
    return errno == EWOULDBLOCK ? fail(error,
                                       "another buildoff is already using %s; wait for it, or "
                                       "choose another --work folder",
                                       folder)
                                : fail_errno(error, "cannot lock %s", file->path);
}

StoreFile *store_file_open(const char *path, GError **error)
{
    StoreFile *file = g_new(StoreFile, 1);
    *file = (StoreFile){.path = g_strdup(path), .fd = -1};
    if (open_locked(file, error) && (file->content = file_read(path, MAX_STORE_BYTES, error)))
        return file;
    store_file_free(file);
    return NULL;
}

void store_file_free(StoreFile *file)
{
    if (!file)
        return;
    descriptor_close(&file->fd);
    if (file->content)
        g_string_free(file->content, true);
    g_free(file->path);
    g_free(file);
}

const GString *store_file_content(const StoreFile *file)
{
    return file->content;
}

static bool write_from(StoreFile *file, size_t offset, GError **error)
{
    return (fd_write(file->fd, file->content->str + offset, file->content->len - offset) &&
            fstat(file->fd, &file->known) == 0) ||
           fail_errno(error, "cannot write %s", file->path);
}

static char *unused_name(const char *path, const char *what)
{
    char *name = NULL;
    for (int number = 1; !name || path_exists(name); number++)
        replace_text(&name, g_strdup_printf("%s.%s-%d", path, what, number));
    return name;
}

static bool is_as_we_left_it(const StoreFile *file)
{
    struct stat now;
    return stat(file->path, &now) == 0 && now.st_ino == file->known.st_ino &&
           now.st_dev == file->known.st_dev && (size_t)now.st_size == file->content->len &&
           now.st_mtim.tv_sec == file->known.st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == file->known.st_mtim.tv_nsec;
}

static bool take_back(StoreFile *file, GError **error)
{
    g_autofree char *shown = path_for_people(file->path),
                    *aside = unused_name(file->path, "replaced");
    if (!open_locked(file, error))
        return false;
    g_autoptr(GString) found = file_read(file->path, file->content->len + 1, NULL);
    if (found && found->len <= file->content->len &&
        memcmp(found->str, file->content->str, found->len) == 0) {
        if (found->len < file->content->len)
            progress(PROGRESS_WARNING, "%s was removed or cut short, and has been written again",
                     shown);
        return write_from(file, found->len, error);
    }
    if (rename(file->path, aside) != 0)
        return fail_errno(error, "cannot move %s", file->path);
    progress(
        PROGRESS_WARNING,
        "%s was changed during the run, and has been written again; the changed file is now %s",
        shown, path_name(aside));
    return open_locked(file, error) && write_from(file, 0, error);
}

bool store_file_verify(StoreFile *file, GError **error)
{
    if (is_as_we_left_it(file) || take_back(file, error))
        return true;
    g_autofree char *rescued = unused_name(file->path, "rescued");
    bool saved = file_write(rescued, file->content->str, (gssize)file->content->len, NULL);
    g_prefix_error(error, "%s was replaced, and its results %s%s: ", file->path,
                   saved ? "are now in " : "could not be saved", saved ? path_name(rescued) : "");
    return false;
}

bool store_file_append(StoreFile *file, const GString *line, GError **error)
{
    if (!store_file_verify(file, error))
        return false;
    size_t end = file->content->len;
    /* A line that a kill cut short stays as it is, and must not swallow this one. */
    if (end && file->content->str[end - 1] != '\n')
        g_string_append_c(file->content, '\n');
    g_string_append_len(file->content, line->str, (gssize)line->len);
    return write_from(file, end, error);
}

void store_file_sync(const StoreFile *file)
{
    fdatasync(file->fd);
}
