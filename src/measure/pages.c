#include "measure/pages.h"

#include "base/files.h"
#include "binary/object.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define ALWAYS_AFFORDABLE_BYTES 16e6
#define BYTES_A_SECOND 100e6

/* Only clean pages can be dropped. */
static void drop(int fd)
{
    fdatasync(fd);
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}

/* Readahead would ask for large blocks of pages, which are not shuffled: a file gets its own back.
 * A read that is declared random takes single pages. */
static void read_again(const char *path, size_t bytes)
{
    static char buffer[1 << 18];
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC);
    posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
    ssize_t count = 1;
    for (int64_t left = (int64_t)bytes; left > 0 && count > 0; left -= count)
        count = read(fd, buffer, sizeof buffer);
}

/* A page that has left memory comes back by a major fault. */
static bool leaves_memory(const char *path)
{
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC);
    void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);
    if (page == MAP_FAILED)
        return false;
    struct rusage before, after;
    drop(fd);
    getrusage(RUSAGE_THREAD, &before);
    (void)*(volatile char *)page;
    getrusage(RUSAGE_THREAD, &after);
    munmap(page, 1);
    read_again(path, object_loaded_bytes(path));
    return after.ru_majflt > before.ru_majflt;
}

static size_t loaded_bytes(const Strings *paths)
{
    size_t bytes = 0;
    EACH (const char, path, paths)
        bytes += object_loaded_bytes(path);
    return bytes;
}

bool pages_can_move(const Strings *paths, double seconds)
{
    if ((double)loaded_bytes(paths) > ALWAYS_AFFORDABLE_BYTES + BYTES_A_SECOND * seconds)
        return false;
    EACH (const char, path, paths)
        if (!leaves_memory(path))
            return false;
    return true;
}

/* The kernel hands out the pages that were freed last, so a file would get its own back. This takes
 * them, with as many others, and frees them all in a random order. */
static void shuffle_free_pages(size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), count = 2 * (bytes / page + 1);
    char *memory = mmap(NULL, count * page, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (memory == MAP_FAILED)
        return;
    g_autofree size_t *left = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        left[i] = i;
    for (size_t size = count; size > 0; size--) {
        size_t chosen = (size_t)g_random_int_range(0, (gint32)size);
        madvise(memory + left[chosen] * page, page, MADV_DONTNEED);
        left[chosen] = left[size - 1];
    }
    munmap(memory, count * page);
}

void pages_move(const Strings *paths)
{
    if (!paths->len)
        return;
    /* Finding a size reads the file. After any drop, that would take back the pages just freed. */
    g_autofree size_t *bytes = g_new(size_t, paths->len);
    size_t total = 0;
    EACH (const char, path, paths)
        total += bytes[path_index] = object_loaded_bytes(path);
    EACH (const char, path, paths) {
        g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC);
        drop(fd);
    }
    shuffle_free_pages(total);
    /* The first to be read may get other kinds of pages than the last. */
    guint first = (guint)g_random_int_range(0, (gint32)paths->len);
    for (guint i = 0; i < paths->len; i++) {
        guint position = (first + i) % paths->len;
        read_again(AT(paths, position), bytes[position]);
    }
}
