#include "helper/shim/cache_bars.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A bar is locked for as long as its compile runs, and lasts if it is still there afterwards.
 * Unless `waits`, those of running compiles do not count. */
static bool has_lasting_bar(const char *folder, bool waits)
{
    DIR *bars = opendir(folder);
    bool found = false;
    for (struct dirent *bar; bars && !found && (bar = readdir(bars));) {
        int fd = *bar->d_name == '.' ? -1 : openat(dirfd(bars), bar->d_name, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            continue;
        bool runs = flock(fd, waits ? LOCK_SH : LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        struct stat status;
        found = !runs && (fstat(fd, &status) != 0 || status.st_nlink > 0);
        close(fd);
    }
    if (bars)
        closedir(bars);
    return found;
}

/* No other compile puts or lifts a bar until the result is closed. */
static int lock_bars(const char *all)
{
    int fd = open(all, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        die("cannot open %s", all);
    flock(fd, LOCK_EX);
    return fd;
}

bool cache_bar_put(CacheBar *bar, const char *all, const char *source)
{
    const char *folder = format_text("%s/%016llx", all, (unsigned long long)hash_text(1, source));
    char *path = format_text("%s/XXXXXX", folder);
    int lock = lock_bars(all);
    mkdir(folder, 0777);
    int fd = has_lasting_bar(folder, false) ? -1 : mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        flock(fd, LOCK_EX);
    close(lock);
    *bar = (CacheBar){all, folder, path, fd};
    return fd >= 0;
}

bool cache_bar_lift(const CacheBar *bar)
{
    int lock = lock_bars(bar->all);
    unlink(bar->path);
    close(bar->fd);
    rmdir(bar->folder);
    close(lock);
    return !has_lasting_bar(bar->folder, true);
}
