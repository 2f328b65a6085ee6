#include "base/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define REMEDY "Make room, and give the same command again."
enum { FULL_BYTES = 64 << 10, LEAST_ROOM_BYTES = 16 << 20 };

static char *watched, *problem;

void disk_watch(const char *work)
{
    g_free(watched);
    watched = g_strdup(work);
}

/* Only trying shows what quotas, inodes and the blocks that are kept for root allow. */
static bool lacks_room(const char *folder, int64_t bytes)
{
    int fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600),
        cause = fd < 0 || fallocate(fd, 0, 0, bytes) != 0 ? errno : 0;
    if (fd >= 0)
        close(fd);
    struct statvfs disk;
    return cause == ENOSPC || cause == EDQUOT ||
           (cause && statvfs(folder, &disk) == 0 && disk.f_blocks &&
            (double)disk.f_bavail * (double)disk.f_frsize < (double)bytes);
}

static void note_full(const char *folder)
{
    if (!problem)
        problem = g_strdup_printf("the disk is full: No space left for %s. " REMEDY, folder);
}

/* This follows timed runs too, so it writes nothing while there seems to be room. */
void disk_look(void)
{
    struct statvfs disk;
    if (watched && statvfs(watched, &disk) == 0 &&
        ((double)disk.f_bavail * (double)disk.f_frsize < FULL_BYTES ||
         (disk.f_files && !disk.f_favail)) &&
        lacks_room(watched, FULL_BYTES))
        note_full(watched);
}

void disk_note_full_at(const char *path)
{
    const char *const folders[] = {watched, g_get_tmp_dir()};
    g_autofree char *parent = g_path_get_dirname(path);
    struct stat place, ours;
    for (size_t i = 0; watched && i < G_N_ELEMENTS(folders); i++)
        if (stat(parent, &place) == 0 && stat(folders[i], &ours) == 0 &&
            place.st_dev == ours.st_dev)
            note_full(folders[i]);
}

void disk_note_failed_write(const char *message)
{
    if (!problem)
        problem = g_strdup_printf("%s. " REMEDY, message);
}

void disk_suspect(const char *failure, int64_t bytes)
{
    const char *folder = !watched                                        ? NULL
                         : lacks_room(watched, LEAST_ROOM_BYTES + bytes) ? watched
                         : lacks_room(g_get_tmp_dir(), LEAST_ROOM_BYTES) ? g_get_tmp_dir()
                                                                         : NULL;
    if (folder && !problem)
        problem = g_strdup_printf("the disk is full, or nearly, at %s. " REMEDY
                                  " That may be the cause of this: %s",
                                  folder, failure);
}

const char *disk_problem(void)
{
    return problem;
}
