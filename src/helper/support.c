#include "helper/support.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *checked(void *memory)
{
    if (!memory)
        die("out of memory");
    return memory;
}

void list_add(List *list, const char *item)
{
    size_t used = list->count + 1;
    if ((used & (used - 1)) == 0) /* it doubles at each power of two */
        list->items = reallocate(list->items, 2 * used, sizeof *list->items);
    list->items[list->count++] = item;
    list->items[list->count] = NULL;
}

bool list_has(const List *list, const char *item)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], item) == 0)
            return true;
    return false;
}

const char *list_digest(const List *list)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < list->count; i++)
        hash = hash_text(hash + 1, list->items[i]);
    return format_text("%016llx", (unsigned long long)hash);
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash;
}

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("buildoff: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(1);
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, count, size));
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

bool has_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool has_any_prefix(const char *word, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (has_prefix(word, *prefixes))
            return true;
    return false;
}

bool has_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool is_one_of(const char *text, const char *const *choices)
{
    for (; *choices; choices++)
        if (strcmp(text, *choices) == 0)
            return true;
    return false;
}

bool is_inside(const char *path, const char *folder)
{
    return path && folder && has_prefix(path, folder) &&
           (path[strlen(folder)] == '/' || path[strlen(folder)] == '\0');
}

char *read_file(const char *path, size_t *size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    size_t used = 0, capacity = 4096;
    char *content = allocate(capacity, 1);
    for (ssize_t got; (got = read(fd, content + used, capacity - used - 1)) > 0;) {
        used += (size_t)got;
        if (used + 1 == capacity)
            content = checked(realloc(content, capacity *= 2));
    }
    close(fd);
    content[used] = '\0';
    if (size)
        *size = used;
    return content;
}

bool write_all(int fd, const void *data, size_t size)
{
    for (const char *next = data; size > 0;) {
        ssize_t written = write(fd, next, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        next += written;
        size -= (size_t)written;
    }
    return true;
}

bool copy_to(const char *path, int fd)
{
    static char buffer[1 << 16];
    int from = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = -1;
    while (from >= 0 && (got = read(from, buffer, sizeof buffer)) > 0 &&
           write_all(fd, buffer, (size_t)got))
        ;
    if (from >= 0)
        close(from);
    return got == 0;
}

bool copy_file(const char *from, const char *to)
{
    int fd = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool copied = fd >= 0 && copy_to(from, fd);
    return fd >= 0 && close(fd) == 0 && copied;
}

void append_to_file(const char *path, const void *data, size_t size)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0 || !write_all(fd, data, size))
        die("cannot write %s: %s", path, strerror(errno));
    close(fd);
}

bool is_shell(pid_t pid)
{
    char path[64], program[PATH_MAX] = "";
    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    return readlink(path, program, sizeof program - 1) > 0 &&
           (has_suffix(program, "/sh") || has_suffix(program, "/dash") ||
            has_suffix(program, "/bash"));
}

int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

void execute(const List *command)
{
    /* exec writes to no argument; its type is older than const. */
    execvp(command->items[0], (char *const *)(uintptr_t)command->items);
    die("cannot run %s: %s", command->items[0], strerror(errno));
}

pid_t start_child(const List *command)
{
    pid_t child = fork();
    if (child < 0)
        die("cannot run %s: %s", command->items[0], strerror(errno));
    if (child == 0)
        execute(command);
    return child;
}

int wait_for(pid_t child)
{
    int status = 0;
    if (waitpid(child, &status, 0) < 0)
        die("cannot wait for the compiler: %s", strerror(errno));
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
