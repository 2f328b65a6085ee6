#include "building/file_state.h"

#include "base/digest.h"
#include "base/files.h"
#include "building/listing.h"

#include <sys/stat.h>

static bool is_in_any(const char *path, const char *const *folders)
{
    for (; *folders; folders++)
        if (path_inside(path, *folders))
            return true;
    return false;
}

bool file_is_of_system(const char *path)
{
    static const char *const folders[] = {"/bin", "/etc", "/lib", "/lib64", "/sbin", "/usr", NULL};
    return is_in_any(path, folders) && !path_inside(path, "/usr/src");
}

bool file_is_volatile(const char *path)
{
    static const char *const places[] =
        {"/dev",         "/proc", "/run", "/sys", "/var/run", "/etc/ld.so.cache", "/var/cache/nscd",
         "/var/lib/sss", NULL},
                             *const storage[] = {"/dev/shm", "/run/media", "/run/user", NULL};
    return is_in_any(path, places) && !is_in_any(path, storage);
}

/* An empty file may be a report that is yet to be written, by `buildoff run >file`. */
static bool is_ours(const char *path, const char *work)
{
    char first;
    return g_str_equal(path, work) ||
           (is_file(path) && (!file_peek(path, 0, &first, 1) || is_own_output(path)));
}

static char *listing_state(const char *folder, bool of_study, const char *work)
{
    g_autoptr(GChecksum) digest = digest_new();
    g_autoptr(Strings) names = folder_list(folder);
    EACH (const char, name, names) {
        g_autofree char *path = path_join(folder, name);
        if (!of_study || !is_ours(path, work))
            digest_text(digest, name);
    }
    return digest_key(digest);
}

char *file_state(const char *path, FileUse use, const char *study_folder, const char *work)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return g_strdup(FILE_MISSING);
    if (S_ISDIR(status.st_mode) && use == FILE_LISTED)
        return listing_state(path, g_str_equal(path, study_folder), work);
    if (!S_ISREG(status.st_mode)) {
        /* What is then read in a folder goes by the folder's real path. */
        g_autofree char *real = path_resolve(path, NULL);
        return g_strdup_printf("%o %s", status.st_mode & S_IFMT,
                               path_inside(real, work) ? "" : real);
    }
    /* make goes by the time of a file that it does not read. Compilers and libraries are large, and
     * change only with their packages. */
    if (use == FILE_LOOKED_AT ||
        (file_is_of_system(path) && !path_inside(path, "/etc") && !path_inside(path, study_folder)))
        return g_strdup_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT, (int64_t)status.st_size,
                               nanoseconds(status.st_mtim));
    return fingerprint_of(path);
}
