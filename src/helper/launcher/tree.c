#include "helper/launcher/tree.h"

#include "helper/support.h"
#include "procfs/procfs.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SETTLING_LIMIT_NS INT64_C(5000000000)

/* Work that is handed from one thread to another can slip through a single look. */
enum { IDLE_LOOKS = 3 };

typedef struct {
    Tree found;
    const Tree *stopped; /* what has had its signal; NULL to only look */
    Settled settled;
} Search;

char *read_about_thread(pid_t process, pid_t thread, const char *name)
{
    char path[80];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", process, thread, name);
    return read_file(path, NULL);
}

/* Returns the number of threads in its process, or 0 if it is gone. */
static int read_member(Member *member)
{
    ProcStat stat;
    bool exists = procfs_thread_stat(member->process, member->thread, &stat);
    member->state = (char)(exists ? stat.state : 'X');
    member->parent = stat.parent;
    member->unexecuted = stat.unexecuted;
    member->cpu = stat.cpu;
    return stat.threads;
}

static void add_member(Tree *tree, Member member)
{
    if (strchr("ZX", member.state))
        return;
    tree->members = reallocate(tree->members, tree->count + 1, sizeof member);
    tree->members[tree->count++] = member;
}

static void add_process(Search *search, pid_t process)
{
    Member leader = {.process = process, .thread = process};
    int threads = read_member(&leader);
    bool alive = threads > 1 || !strchr("ZX", leader.state);
    if (alive && search->stopped && !tree_has(search->stopped, process)) {
        search->settled.failed |= kill(process, SIGSTOP) != 0 && errno == EPERM;
        search->settled.last_found_ns = now_ns();
    }
    add_member(&search->found, leader);
    if (threads <= 1)
        return;
    ProcListing listing = procfs_list_threads(process);
    for (pid_t thread; (thread = procfs_next(&listing));) {
        Member member = {.process = process, .thread = thread};
        if (thread != process && read_member(&member))
            add_member(&search->found, member);
    }
}

/* False if they cannot be listed. */
static bool add_children(Search *search, pid_t process, pid_t thread, const Descent *descent)
{
    char *children = read_about_thread(process, thread, "children"), *next = children;
    for (pid_t child; next && (child = (pid_t)strtol(next, &next, 10)) > 0;)
        if (!descent || !descent->is_foreign || !descent->is_foreign(descent->data, child))
            add_process(search, child);
    free(children);
    return next;
}

/* A thread's children are read after its state, so those of a stopped one are complete. */
static void search_members(Search *search, const Descent *descent)
{
    for (size_t i = 0; i < COUNT_OF(descent->ancestors) && descent->ancestors[i]; i++) {
        pid_t ancestor = descent->ancestors[i];
        search->settled.failed |= !add_children(search, ancestor, ancestor, descent);
    }
    for (size_t i = 0; i < search->found.count; i++)
        add_children(search, search->found.members[i].process, search->found.members[i].thread,
                     NULL);
}

void tree_find(Tree *tree, const Descent *descent)
{
    Search search = {0};
    search_members(&search, descent);
    tree_clear(tree);
    *tree = search.found;
}

bool tree_has_state(const Tree *tree, const char *states)
{
    for (size_t i = 0; i < tree->count; i++)
        if (strchr(states, tree->members[i].state))
            return true;
    return false;
}

/* A parent in vfork looks like one that waits for the disk. */
static bool is_in_disk_wait(const Tree *tree, const Member *member)
{
    for (size_t i = 0; member->state == 'D' && i < tree->count; i++)
        if (tree->members[i].parent == member->process && tree->members[i].unexecuted)
            return false;
    return member->state == 'D';
}

Settled tree_settle(Tree *tree, const Descent *descent)
{
    Search search = {.stopped = tree};
    int64_t deadline = now_ns() + SETTLING_LIMIT_NS;
    for (bool moving = true; moving && !search.settled.failed;) {
        int64_t found_before = search.settled.last_found_ns;
        search.found = (Tree){0};
        search_members(&search, descent);
        /* One that ended during the search has handed its children to a place already passed. */
        moving = tree_has_state(&search.found, "RS") || search.found.count != tree->count ||
                 found_before != search.settled.last_found_ns;
        tree_clear(tree);
        *tree = search.found;
        search.settled.failed |= now_ns() > deadline;
        if (moving) {
            tree_stop(tree); /* one of them may have continued another */
            usleep(1);
        }
    }
    for (size_t i = 0; i < tree->count; i++)
        search.settled.in_disk_wait |= is_in_disk_wait(tree, &tree->members[i]);
    return search.settled;
}

static bool known_member_runs(const Tree *tree)
{
    for (size_t i = tree->count; i-- > 0;) {
        Member member = tree->members[i];
        if (read_member(&member) && member.state == 'R')
            return true;
    }
    return false;
}

bool tree_is_waiting(Tree *tree, const Descent *descent)
{
    if (known_member_runs(tree))
        return false;
    tree_find(tree, descent);
    if (!tree_is_idle(tree, descent))
        return false;
    tree_find(tree, descent);
    return tree->count;
}

bool tree_is_idle(const Tree *tree, const Descent *descent)
{
    bool idle = !known_member_runs(tree);
    for (int look = 1; idle && look < IDLE_LOOKS; look++) {
        Tree now = {0};
        tree_find(&now, descent);
        idle = !tree_has_state(&now, "R");
        tree_clear(&now);
    }
    return idle;
}

/* A signal to a process goes to one of its threads, and the others run on until that has had a
 * CPU. So each thread gets its own. */
void tree_stop(const Tree *tree)
{
    for (size_t i = tree->count; i-- > 0;)
        syscall(SYS_tgkill, tree->members[i].process, tree->members[i].thread, SIGSTOP);
}

void tree_continue(const Tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        if (!i || tree->members[i].process != tree->members[i - 1].process)
            kill(tree->members[i].process, SIGCONT);
}

void tree_continue_stopped(const Tree *tree)
{
    for (size_t i = 0; i < tree->count; i++) {
        Member member = tree->members[i];
        if (read_member(&member) && member.state == 'T')
            kill(member.process, SIGCONT);
    }
}

bool tree_has(const Tree *tree, pid_t process)
{
    for (size_t i = 0; i < tree->count; i++)
        if (tree->members[i].process == process)
            return true;
    return false;
}

void tree_clear(Tree *tree)
{
    free(tree->members);
    *tree = (Tree){0};
}
