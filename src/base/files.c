#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

void descriptor_close(Descriptor *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

char *path_resolve(const char *path, const char *base)
{
    g_autofree char *joined =
        base && !g_path_is_absolute(path) ? path_join(base, path) : g_strdup(path);
    char *real = realpath(joined, NULL);
    if (real)
        return real;
    g_autofree char *absolute = g_canonicalize_filename(joined, NULL);
    g_autofree char *parent = g_path_get_dirname(absolute);
    g_autofree char *real_parent = path_resolve(parent, NULL);
    return path_join(real_parent, path_name(absolute));
}

const char *path_inside(const char *path, const char *folder)
{
    if (!folder || !g_str_has_prefix(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    return *rest == '/' ? rest + 1 : *rest ? NULL : rest;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_for_people(const char *path)
{
    g_autofree char *here = path_resolve(".", NULL);
    const char *relative = path_inside(path, here);
    return g_strdup(relative && *relative ? relative : path);
}

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool is_folder(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

bool is_file(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool is_link(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

char *link_destination(const char *path, const char *place)
{
    g_autofree char *written = g_file_read_link(path, NULL), *folder = g_path_get_dirname(place);
    return written ? g_canonicalize_filename(written, folder) : NULL;
}

char *link_text_between(const char *from, const char *to)
{
    GString *text = g_string_new("./");
    for (const char *slash = from; (slash = strchr(slash + 1, '/'));)
        g_string_append(text, "../");
    return g_string_free(g_string_append(text, to), false);
}

bool link_make(const char *text, const char *path, GError **error)
{
    return symlink(text, path) == 0 || fail_errno(error, "cannot write %s", path);
}

GString *file_read(const char *path, size_t limit, GError **error)
{
    g_auto(Descriptor) fd =
        g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        fail_errno(error, "%s", path);
        return NULL;
    }
    g_autoptr(GString) content = g_string_new(NULL);
    bool too_large = S_ISREG(status.st_mode) && (size_t)status.st_size > limit;
    char buffer[65536];
    for (ssize_t got; !too_large && (got = read(fd, buffer, sizeof buffer)) != 0;) {
        if (got < 0) {
            fail_errno(error, "%s", path);
            return NULL;
        }
        too_large = content->len + (size_t)got >= limit;
        g_string_append_len(content, buffer, too_large ? 0 : got);
    }
    if (too_large) {
        fail(error, "%s:1: the file is larger than the limit of %zu MiB", path, limit >> 20);
        return NULL;
    }
    return g_steal_pointer(&content);
}

char *file_text(const char *path)
{
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

size_t file_peek(const char *path, off_t offset, char *buffer, size_t size)
{
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return 0;
    if (offset < 0)
        offset += lseek(fd, 0, SEEK_END);
    ssize_t got = pread(fd, buffer, size, MAX(offset, 0));
    return got > 0 ? (size_t)got : 0;
}

bool fd_write(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}

bool fd_append(int fd, const void *data, size_t size)
{
    off_t end = lseek(fd, 0, SEEK_END);
    if (fd_write(fd, data, size))
        return true;
    int cause = errno;
    errno = ftruncate(fd, end) == 0 ? cause : errno;
    return false;
}

bool file_write(const char *path, const char *data, gssize size, GError **error)
{
    g_autoptr(GError) problem = NULL;
    if (g_file_set_contents_full(path, data, size,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                 0666, &problem))
        return true;
    errno = ENOSPC;
    return problem->code == G_FILE_ERROR_NOSPC ? fail_errno(error, "cannot write %s", path)
                                               : pass_on(error, &problem);
}

bool file_copy(const char *from, const char *to, GError **error)
{
    g_auto(Descriptor) in = open(from, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (in < 0 || fstat(in, &status) != 0)
        return fail_errno(error, "cannot read %s", from);
    unlink(to);
    g_auto(Descriptor) out =
        open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (status.st_mode & 0777) | S_IWUSR);
    ssize_t sent = out < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(out, in, NULL, 1 << 30);
    struct timespec times[] = {status.st_atim, status.st_mtim};
    return (sent == 0 && futimens(out, times) == 0) || fail_errno(error, "cannot write %s", to);
}

bool folder_make(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0 || fail_errno(error, "cannot make %s", path);
}

bool folder_reset(const char *path, GError **error)
{
    return tree_remove(path, error) && folder_make(path, error);
}

Strings *folder_list(const char *path)
{
    Strings *names = strings_new();
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        strings_add(names, name);
    strings_sort(names);
    return names;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FTS, fts_close)

static FTS *walk(const char *path)
{
    g_autofree char *root = g_strdup(path);
    char *roots[] = {root, NULL};
    return fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

Strings *tree_list(const char *path)
{
    Strings *files = strings_new();
    g_autoptr(FTS) tree = walk(path);
    for (const FTSENT *entry; tree && (entry = fts_read(tree));)
        if (entry->fts_level > 0 && entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
            strings_add(files, path_inside(entry->fts_path, path));
    strings_sort(files);
    return files;
}

Strings *tree_programs(const char *path)
{
    Strings *programs = strings_new();
    g_autoptr(Strings) files = tree_list(path);
    EACH (const char, file, files) {
        g_autofree char *whole = path_join(path, file);
        if (is_file(whole) &&
            (g_file_test(whole, G_FILE_TEST_IS_EXECUTABLE) || strstr(path_name(file), ".so")))
            strings_add(programs, whole);
    }
    return programs;
}

bool tree_remove(const char *path, GError **error)
{
    g_autoptr(FTS) tree = path_exists(path) ? walk(path) : NULL;
    for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D)
            chmod(entry->fts_path, S_IRWXU);
        else if (remove(entry->fts_path) != 0 && errno != ENOENT)
            return fail_errno(error, "cannot remove %s", entry->fts_path);
    }
    return true;
}

static int newer_first(const void *first, const void *second)
{
    struct stat a = {0}, b = {0};
    lstat(*(const char *const *)first, &a);
    lstat(*(const char *const *)second, &b);
    int64_t later = nanoseconds(a.st_mtim) - nanoseconds(b.st_mtim);
    return (later < 0) - (later > 0);
}

Strings *folder_newest_first(const char *folder, const char *pattern)
{
    g_autoptr(Strings) names = folder_list(folder);
    Strings *paths = strings_new();
    EACH (const char, name, names)
        if (fnmatch(pattern, name, 0) == 0)
            list_add(paths, path_join(folder, name));
    list_sort(paths, newer_first);
    return paths;
}

void folder_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

int64_t tree_size(const char *path)
{
    double bytes = 0;
    g_autoptr(FTS) tree = walk(path);
    for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
        const struct stat *status = entry->fts_statp;
        if (entry->fts_info == FTS_F)
            bytes += 512.0 * (double)status->st_blocks / (double)status->st_nlink;
    }
    return (int64_t)bytes;
}

bool file_copy_into_folders(const char *from, const char *to, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(to);
    return folder_make(folder, error) && file_copy(from, to, error);
}

int64_t nanoseconds(struct timespec time)
{
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

int64_t file_time_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return nanoseconds(now);
}

bool file_changed_since(const char *path, int64_t time)
{
    struct stat status;
    return stat(path, &status) == 0 && nanoseconds(status.st_mtim) >= time &&
           nanoseconds(status.st_mtim) / 1000 <= g_get_real_time();
}
