#include "helper/tracer/compile_watch.h"

#include "helper/protocol.h"
#include "helper/support.h"
#include "procfs/procfs.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Compile {
    struct Compile *next;
    pid_t shim;
    int answer;
    List known; /* what ccache opened, and what anyone wrote */
    List read;  /* what ccache's descendants opened, or tried to */
    /* Each child of ccache is a pass. The last one compiles, and the one before it preprocesses. */
    pid_t last_pass;
    size_t preprocessing, compiling; /* where those two start in `read` */
    /* The last program to start makes the object. With clang, that is the compiler itself. */
    pid_t assembler;
    List assembled; /* its part of `read` */
} Compile;

typedef struct {
    pid_t pid;
    Compile *compile; /* NULL if it is part of none */
    pid_t pass;       /* 0 for ccache itself */
} Member;

static Compile *compiles;
/* Spares a look at /proc for each call. It is forgotten whenever `compiles` changes. */
static Member members[64];

static Compile **find_compile(pid_t shim)
{
    Compile **place = &compiles;
    while (*place && (*place)->shim != shim)
        place = &(*place)->next;
    return place;
}

/* ccache is the shim's own child. */
static const Member *member_of(pid_t pid)
{
    Member *member = &members[(size_t)pid % COUNT_OF(members)];
    if (member->pid == pid)
        return member;
    pid_t pass = 0, ccache = pid, above = procfs_parent(pid);
    for (; above > 1 && above != getpid() && !*find_compile(above); above = procfs_parent(above)) {
        pass = ccache;
        ccache = above;
    }
    *member = (Member){pid, *find_compile(above), pass};
    return member;
}

void compile_watch_open(pid_t pid, const char *path, bool writes)
{
    const Member *member = compiles ? member_of(pid) : NULL;
    Compile *compile = member ? member->compile : NULL;
    if (!compile)
        return;
    if (member->pass && member->pass != compile->last_pass) {
        compile->last_pass = member->pass;
        compile->preprocessing = compile->compiling;
        compile->compiling = compile->read.count;
    }
    const char *own = format_text("%s", path);
    list_add(!member->pass || writes ? &compile->known : &compile->read, own);
    if (member->pass && !writes && pid == compile->assembler)
        list_add(&compile->assembled, own);
}

void compile_watch_program(pid_t pid)
{
    Compile *compile = compiles ? member_of(pid)->compile : NULL;
    if (compile) {
        compile->assembler = pid;
        compile->assembled.count = 0;
    }
}

bool compile_watch_misses(pid_t pid, const char *path)
{
    const Member *member = compiles ? member_of(pid) : NULL;
    return member && member->compile && member->pass && access(path, F_OK) != 0;
}

typedef struct {
    dev_t device;
    ino_t inode;
} FileId;

/* Adds the file to `ids`, unless it is there, is gone or is no regular file. */
static bool add_if_new(const char *path, FileId *ids, size_t *count)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    for (size_t i = 0; i < *count; i++)
        if (ids[i].inode == status.st_ino && ids[i].device == status.st_dev)
            return false;
    ids[(*count)++] = (FileId){status.st_dev, status.st_ino};
    return true;
}

static int compare_paths(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* ccache knows a header only as it was preprocessed. So it matters what the assembler tried to
 * open, unless preprocessing did that as often as the whole compiling pass. */
static bool tell_of_later_tries(const Compile *compile)
{
    size_t count = compile->compiling - compile->preprocessing,
           later_count = compile->read.count - compile->compiling, next = 0;
    if (!count)
        return true;
    const char **earlier = compile->read.items + compile->preprocessing, **later = earlier + count;
    qsort((void *)earlier, count, sizeof *earlier, compare_paths);
    qsort((void *)later, later_count, sizeof *later, compare_paths);
    bool whole = true;
    for (size_t i = 0; i < later_count; i++) {
        while (next < count && strcmp(earlier[next], later[i]) < 0)
            next++;
        if (next < count && strcmp(earlier[next], later[i]) == 0)
            next++;
        else if (list_has(&compile->assembled, later[i]))
            whole &= dprintf(compile->answer, "%c%s%c", COMPILE_TRIED, later[i], '\0') > 0;
    }
    return whole;
}

static void answer(const Compile *compile)
{
    FileId *ids = allocate(compile->known.count + compile->read.count, sizeof *ids);
    size_t count = 0;
    bool whole = tell_of_later_tries(compile);
    for (size_t i = 0; compile->read.count && i < compile->known.count; i++)
        add_if_new(compile->known.items[i], ids, &count);
    for (size_t i = 0; i < compile->read.count; i++) {
        char real[PATH_MAX];
        /* The links in /proc and /dev would lead to the tracer's own descriptors. */
        const char *path = compile->read.items[i];
        if (!has_prefix(path, "/proc/") && !has_prefix(path, "/dev/std") &&
            !has_prefix(path, "/dev/fd/") && add_if_new(path, ids, &count))
            whole &= realpath(path, real) && write_all(compile->answer, real, strlen(real) + 1);
    }
    if (whole)
        write_all(compile->answer, "", 1);
    free(ids);
}

static void free_paths(List *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free((void *)(uintptr_t)paths->items[i]);
    free((void *)paths->items);
}

bool compile_watch_request(pid_t pid, const char *path)
{
    bool begins = has_prefix(path, COMPILE_BEGINS);
    if (!begins && strcmp(path, COMPILE_ENDS) != 0)
        return false;
    memset(members, 0, sizeof members);
    Compile **place = find_compile(pid), *old = *place;
    if (old) {
        if (!begins)
            answer(old);
        *place = old->next;
        close(old->answer);
        free_paths(&old->known);
        free_paths(&old->read);
        free((void *)old->assembled.items);
        free(old);
    }
    char descriptor[64];
    snprintf(descriptor, sizeof descriptor, "/proc/%d/fd/%.9s", pid, base_name(path));
    int fd = begins ? open(descriptor, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (fd >= 0) {
        Compile *compile = allocate(1, sizeof *compile);
        *compile = (Compile){.next = compiles, .shim = pid, .answer = fd};
        compiles = compile;
        write_all(fd, "", 1);
    }
    return true;
}
