#include "base/seal.h"

#include "base/digest.h"
#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPENING "(seal "
enum { SEALED_END_BYTES = 64 };

/* Of all the text but the seal's own digits, which start at `at`. */
static char *seal_digits(const char *data, size_t size, size_t at)
{
    g_autoptr(GChecksum) digest = digest_new();
    g_checksum_update(digest, (const guchar *)data, (gssize)at);
    g_checksum_update(digest, (const guchar *)data + at + KEY_LENGTH,
                      (gssize)(size - at - KEY_LENGTH));
    return digest_key(digest);
}

void seal_append(GString *text, const char *ending)
{
    size_t at = g_string_append(text, OPENING)->len;
    g_string_append_printf(text, "%*s)%s", KEY_LENGTH, "", ending);
    g_autofree char *digits = seal_digits(text->str, text->len, at);
    g_string_overwrite(text, at, digits);
}

bool file_ends_with_seal(const char *path)
{
    char end[SEALED_END_BYTES + 1] = "";
    size_t end_size = file_peek(path, -SEALED_END_BYTES, end, SEALED_END_BYTES);
    const char *opening = g_strrstr(end, OPENING);
    size_t from_end = opening ? end_size - (size_t)(opening - end) - strlen(OPENING) : 0;
    g_autoptr(GMappedFile) file =
        from_end > KEY_LENGTH ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    if (size < end_size || !file)
        return false;
    g_autofree char *digits = seal_digits(g_mapped_file_get_contents(file), size, size - from_end);
    return g_str_has_prefix(opening + strlen(OPENING), digits);
}

/* In steps of 100 ns, which is what NTFS and SMB can keep. */
static long seal_nanoseconds(const char *data, size_t size)
{
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)data, size);
    digest[KEY_LENGTH] = '\0';
    return 100 * (long)(1 + g_ascii_strtoull(digest, NULL, 16) % 9999999);
}

static bool has_seal_in_time(const char *path, const struct stat *status)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return file && status->st_mtim.tv_nsec == seal_nanoseconds(g_mapped_file_get_contents(file),
                                                               g_mapped_file_get_length(file));
}

/* The time lies in the last second that is over, since make warns of one in the future. */
static void put_seal_in_time(int fd, const char *data, size_t size)
{
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT},
                               {time(NULL) - 1, seal_nanoseconds(data, size)}};
    futimens(fd, times);
}

static bool is_standard_output(const struct stat *status)
{
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && output.st_ino == status->st_ino &&
           output.st_dev == status->st_dev;
}

/* A terminal, a pipe or an empty file has nothing to lose, and is written where it is. */
static bool has_nothing_to_lose(const char *path, struct stat *status)
{
    return stat(path, status) == 0 &&
           (!S_ISREG(status->st_mode) || !status->st_size || is_standard_output(status));
}

bool sealed_file_check(const char *path, GError **error)
{
    struct stat status;
    if (is_folder(path))
        return fail(error, "cannot write %s, which is a folder", path);
    bool in_place = has_nothing_to_lose(path, &status);
    if (!in_place && is_file(path) && !file_ends_with_seal(path) &&
        !has_seal_in_time(path, &status))
        return fail(error,
                    "%s is not as buildoff wrote it, and would be lost; choose another name, or "
                    "remove it first",
                    path);
    g_autofree char *real = path_resolve(path, NULL), *folder = g_path_get_dirname(real);
    return ((in_place || access(folder, W_OK) == 0) &&
            (!path_exists(real) || access(real, W_OK) == 0)) ||
           fail_errno(error, "cannot write %s", path);
}

/* A file that was empty gets all of the data or none. */
static bool write_in_place(int fd, const char *name, const char *data, size_t size, GError **error)
{
    struct stat status;
    bool was_empty = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && !status.st_size;
    if (fd < 0 || !(was_empty ? fd_append : fd_write)(fd, data, size))
        return fail_errno(error, "cannot write %s", name);
    if (was_empty)
        put_seal_in_time(fd, data, size);
    return true;
}

bool sealed_file_write(const char *path, const char *data, size_t size, GError **error)
{
    struct stat status = {0};
    if (path && !sealed_file_check(path, error))
        return false;
    if (!path || has_nothing_to_lose(path, &status)) {
        g_auto(Descriptor) fd = !path || is_standard_output(&status)
                                    ? dup(STDOUT_FILENO)
                                    : open(path, O_WRONLY | O_CLOEXEC);
        return write_in_place(fd, path ? path : "the report", data, size, error);
    }
    g_autofree char *real = path_resolve(path, NULL);
    if (!file_write(real, data, (gssize)size, error))
        return false;
    g_auto(Descriptor) fd = open(real, O_RDONLY | O_CLOEXEC);
    if (status.st_mode)
        fchmod(fd, status.st_mode);
    put_seal_in_time(fd, data, size);
    return true;
}
