#include "store/file.h"

#include "base/files.h"
#include "base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Up to this size there is a copy in memory. A larger file can be written again after it has been
 * removed or renamed over, but not after it has been changed in place. */
enum { MOST_COPIED_BYTES = 32 << 20, BLOCK = 1 << 16 };

struct StoreFile {
    char *path;
    int fd;
    int copy; /* in memory; or -1 */
    off_t size;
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

/* Appends the bytes of `from` that lie between `offset` and `end`. */
static bool append_range(int from, off_t offset, off_t end, int to)
{
    char block[BLOCK];
    for (ssize_t got = 0; offset < end; offset += got)
        if ((got = pread(from, block, (size_t)MIN(end - offset, BLOCK), offset)) <= 0 ||
            !fd_write(to, block, (size_t)got))
            return false;
    return true;
}

StoreFile *store_file_open(const char *path, GError **error)
{
    StoreFile *file = g_new(StoreFile, 1);
    *file = (StoreFile){.path = g_strdup(path), .fd = -1, .copy = -1};
    if (!open_locked(file, error)) {
        store_file_free(file);
        return NULL;
    }
    file->size = file->known.st_size;
    file->copy = file->size <= MOST_COPIED_BYTES ? memfd_create("results", MFD_CLOEXEC) : -1;
    if (file->copy >= 0 && !append_range(file->fd, 0, file->size, file->copy))
        descriptor_close(&file->copy);
    return file;
}

void store_file_free(StoreFile *file)
{
    if (!file)
        return;
    descriptor_close(&file->fd);
    descriptor_close(&file->copy);
    g_free(file->path);
    g_free(file);
}

int store_file_descriptor(const StoreFile *file)
{
    return file->copy >= 0 ? file->copy : file->fd;
}

static char *unused_name(const char *path, const char *what)
{
    char *name = NULL;
    for (int number = 1; !name || path_exists(name); number++)
        replace_text(&name, g_strdup_printf("%s.%s-%d", path, what, number));
    return name;
}

static bool is_as_known(const StoreFile *file, const struct stat *now)
{
    return now->st_ino == file->known.st_ino && now->st_dev == file->known.st_dev &&
           now->st_size == file->size &&
           nanoseconds(now->st_mtim) == nanoseconds(file->known.st_mtim);
}

/* Whether the open file holds nothing but the start of `whole`. */
static bool is_start_of(const StoreFile *file, int whole)
{
    char found[BLOCK], wanted[BLOCK];
    ssize_t got = 0;
    for (off_t offset = 0; (got = pread(file->fd, found, BLOCK, offset)) > 0; offset += got)
        if (pread(whole, wanted, (size_t)got, offset) != got ||
            memcmp(found, wanted, (size_t)got) != 0)
            return false;
    return got == 0;
}

static bool write_again(StoreFile *file, int whole, GError **error)
{
    return (append_range(whole, file->known.st_size, file->size, file->fd) &&
            fstat(file->fd, &file->known) == 0) ||
           fail_errno(error, "cannot write %s", file->path);
}

static bool take_back(StoreFile *file, int whole, GError **error)
{
    g_autofree char *shown = path_for_people(file->path),
                    *aside = unused_name(file->path, "replaced");
    flock(file->fd, LOCK_UN);
    if (!open_locked(file, error))
        return false;
    if (is_start_of(file, whole)) {
        if (file->known.st_size < file->size)
            progress(PROGRESS_WARNING, "%s was removed or cut short, and has been written again",
                     shown);
        return write_again(file, whole, error);
    }
    if (rename(file->path, aside) != 0)
        return fail_errno(error, "cannot move %s", file->path);
    progress(
        PROGRESS_WARNING,
        "%s was changed during the run, and has been written again; the changed file is now %s",
        shown, path_name(aside));
    return open_locked(file, error) && write_again(file, whole, error);
}

bool store_file_verify(StoreFile *file, GError **error)
{
    struct stat now;
    if (stat(file->path, &now) == 0 && is_as_known(file, &now))
        return true;
    if (file->copy < 0 && !(fstat(file->fd, &now) == 0 && now.st_size == file->size))
        return fail(error, "%s was changed during the run, and is too large to be written again",
                    file->path);
    g_auto(Descriptor) whole = fcntl(store_file_descriptor(file), F_DUPFD_CLOEXEC, 0);
    if (take_back(file, whole, error))
        return true;
    g_autofree char *rescued = unused_name(file->path, "rescued");
    g_auto(Descriptor) fd = open(rescued, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool saved = fd >= 0 && append_range(whole, 0, file->size, fd);
    g_prefix_error(error, "%s was replaced, and its results %s%s: ", file->path,
                   saved ? "are now in " : "could not be saved", saved ? path_name(rescued) : "");
    return false;
}

bool store_file_append(StoreFile *file, const GString *line, GError **error)
{
    if (!store_file_verify(file, error))
        return false;
    /* A line that a kill cut short stays as it is, and must not swallow this one. */
    char last = '\n';
    bool is_cut = file->size && pread(file->fd, &last, 1, file->size - 1) == 1 && last != '\n';
    g_autofree char *text = g_strconcat(is_cut ? "\n" : "", line->str, NULL);
    size_t size = line->len + is_cut;
    if (!fd_append(file->fd, text, size) || fstat(file->fd, &file->known) != 0)
        return fail_errno(error, "cannot write %s", file->path);
    file->size += (off_t)size;
    if (file->copy >= 0 && (file->size > MOST_COPIED_BYTES || !fd_write(file->copy, text, size)))
        descriptor_close(&file->copy);
    return true;
}

void store_file_sync(const StoreFile *file)
{
    fdatasync(file->fd);
}
