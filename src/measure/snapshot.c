#include "measure/snapshot.h"

#include "base/files.h"
#include "process/interrupt.h"
#include "process/tool.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define SECOND_NS INT64_C(1000000000)

enum { READ_BYTES = 256 << 10, BLOCK_BYTES = 4096, PATHS_FOR_ONE_COPY = 200 };

struct Snapshot {
    char *folder, *copy;
    /* In tmpfs, a write through a mapping may leave the file's times as they were. */
    bool hides_writes;
    GHashTable *guarded; /* a struct stat for each path; NULL while the folder is not guarded */
};

/* One putting back. Its paths count from the folder. */
typedef struct {
    const Snapshot *snapshot;
    Strings *missing; /* to be copied whole */
    Strings *folders; /* whose modes and times are set last, since copying changes those */
} Repair;

static Command *copy_command(void)
{
    return command_new("cp", "--archive", "--reflink=auto", NULL);
}

Snapshot *snapshot_take(const char *folder, const char *copy, GError **error)
{
    g_autoptr(Command) command = copy_command();
    strings_add(command->arguments, folder);
    strings_add(command->arguments, copy);
    if (!tree_remove(copy, error) || !tool_read(command, NULL, NULL, error)) {
        tree_remove(copy, NULL);
        return NULL;
    }
    struct statfs system;
    Snapshot *snapshot = g_new(Snapshot, 1);
    *snapshot = (Snapshot){g_strdup(folder), g_strdup(copy),
                           statfs(folder, &system) == 0 && system.f_type == TMPFS_MAGIC, NULL};
    return snapshot;
}

void snapshot_free(Snapshot *snapshot)
{
    if (!snapshot)
        return;
    tree_remove(snapshot->copy, NULL);
    g_clear_pointer(&snapshot->guarded, g_hash_table_unref);
    g_free(snapshot->folder);
    g_free(snapshot->copy);
    g_free(snapshot);
}

/* Returns the time from which a change to any of these files is sure to give it another ctime. A
 * time with no fraction may be from a file system that keeps whole seconds. */
static int64_t note_files(GHashTable *guarded, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return 0;
    g_hash_table_insert(guarded, g_strdup(path), g_memdup2(&status, sizeof status));
    if (!S_ISDIR(status.st_mode))
        return nanoseconds(status.st_ctim) + (status.st_ctim.tv_nsec ? 1 : SECOND_NS);
    int64_t latest = 0;
    g_autoptr(Strings) names = folder_list(path);
    EACH (const char, name, names) {
        g_autofree char *inner = path_join(path, name);
        int64_t own = note_files(guarded, inner);
        latest = MAX(latest, own);
    }
    return latest;
}

void snapshot_guard(Snapshot *snapshot)
{
    if (snapshot->guarded)
        return;
    snapshot->guarded = table_new();
    int64_t until = note_files(snapshot->guarded, snapshot->folder);
    /* The clock of a file server may be far ahead. */
    for (int64_t left; (left = until - file_time_now()) > 0 && left <= SECOND_NS;)
        g_usleep(1000);
}

static bool is_untouched(const Snapshot *snapshot, const struct stat *before,
                         const struct stat *now)
{
    bool is_data = S_ISREG(now->st_mode) && !(now->st_mode & S_IXUSR);
    return before && before->st_ino == now->st_ino && before->st_size == now->st_size &&
           nanoseconds(before->st_ctim) == nanoseconds(now->st_ctim) &&
           !(snapshot->hides_writes && is_data);
}

/* `has` holds `known` bytes, and `wanted` holds `size`. Both are from `offset` in their files. */
static bool write_differences(int fd, off_t offset, const char *has, size_t known,
                              const char *wanted, size_t size)
{
    for (size_t start = 0, end; start < size; start = end + BLOCK_BYTES) {
        for (end = start; end < size; end += BLOCK_BYTES) {
            size_t length = MIN(BLOCK_BYTES, size - end);
            if (end + length <= known && memcmp(has + end, wanted + end, length) == 0)
                break;
        }
        size_t length = MIN(end, size) - start;
        if (length && pwrite(fd, wanted + start, length, offset + (off_t)start) != (ssize_t)length)
            return false;
    }
    return true;
}

/* Reading is several times as quick as writing, and leaves the disk nothing to do during runs. */
static bool patch_file(const char *path, const char *original, off_t size)
{
    g_auto(Descriptor) fd = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC),
                       source = open(original, O_RDONLY | O_CLOEXEC);
    g_autofree char *has = g_malloc(READ_BYTES), *wanted = g_malloc(READ_BYTES);
    bool ok = fd >= 0 && source >= 0 && ftruncate(fd, size) == 0;
    for (off_t offset = 0; ok && offset < size; offset += READ_BYTES) {
        ssize_t length = MIN(READ_BYTES, size - offset), known = pread(fd, has, READ_BYTES, offset);
        ok = known >= 0 && pread(source, wanted, READ_BYTES, offset) == length &&
             write_differences(fd, offset, has, (size_t)known, wanted, (size_t)length) &&
             interrupt_check(NULL);
    }
    return ok;
}

static bool set_status(const char *path, const struct stat *kept)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, kept->st_mtim};
    return lchown(path, kept->st_uid, kept->st_gid) == 0 && chmod(path, kept->st_mode) == 0 &&
           utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool repair_path(Repair *repair, const char *relative, GError **error);

static bool repair_folder(Repair *repair, const char *relative, const char *path,
                          const char *original, GError **error)
{
    strings_add(repair->folders, relative);
    chmod(path, S_IRWXU);
    g_autoptr(Strings) names = folder_list(path), kept_names = folder_list(original);
    g_autoptr(GHashTable) seen = table_new();
    strings_add_all(names, kept_names);
    EACH (const char, name, names) {
        g_autofree char *inner = path_join(relative, name);
        if (g_hash_table_insert(seen, g_strdup(name), NULL) && !repair_path(repair, inner, error))
            return false;
    }
    return true;
}

static bool repair_path(Repair *repair, const char *relative, GError **error)
{
    const Snapshot *snapshot = repair->snapshot;
    g_autofree char *path = path_join(snapshot->folder, relative),
                    *original = path_join(snapshot->copy, relative);
    struct stat now = {0}, kept = {0};
    const struct stat *before = g_hash_table_lookup(snapshot->guarded, path);
    bool exists = lstat(path, &now) == 0, belongs = lstat(original, &kept) == 0;
    if (S_ISDIR(now.st_mode) && S_ISDIR(kept.st_mode))
        return repair_folder(repair, relative, path, original, error);
    if (exists && !S_ISDIR(now.st_mode) && is_untouched(snapshot, before, &now))
        return true;
    /* A file with a further name may be somebody else's too, and so is never written to. */
    if (S_ISREG(now.st_mode) && S_ISREG(kept.st_mode) && now.st_nlink == 1 &&
        patch_file(path, original, kept.st_size) && set_status(path, &kept))
        return true;
    if (belongs)
        strings_add(repair->missing, *relative ? relative : ".");
    return interrupt_check(error) && tree_remove(path, error);
}

static bool copy_missing(const Repair *repair, GError **error)
{
    const Strings *paths = repair->missing;
    for (guint first = 0; first < paths->len; first += PATHS_FOR_ONE_COPY) {
        g_autoptr(Command) command = copy_command();
        replace_text(&command->folder, g_strdup(repair->snapshot->copy));
        strings_add(command->arguments, "--parents");
        strings_addf(command->arguments, "--target-directory=%s", repair->snapshot->folder);
        for (guint i = first; i < MIN(paths->len, first + PATHS_FOR_ONE_COPY); i++)
            strings_addf(command->arguments, "./%s", AT(paths, i));
        if (!folder_make(repair->snapshot->folder, error) || !tool_read(command, NULL, NULL, error))
            return false;
    }
    return true;
}

bool snapshot_put_back(Snapshot *snapshot, GError **error)
{
    if (!snapshot->guarded)
        return true;
    g_autoptr(Strings) missing = strings_new(), folders = strings_new();
    Repair repair = {snapshot, missing, folders};
    if (!repair_path(&repair, "", error) || !copy_missing(&repair, error))
        return false;
    for (guint i = folders->len; i-- > 0;) {
        g_autofree char *path = path_join(snapshot->folder, AT(folders, i)),
                        *original = path_join(snapshot->copy, AT(folders, i));
        struct stat kept;
        if (lstat(original, &kept) != 0 || !set_status(path, &kept))
            return fail_errno(error, "cannot set the mode and time of %s", path);
    }
    g_clear_pointer(&snapshot->guarded, g_hash_table_unref);
    return true;
}
