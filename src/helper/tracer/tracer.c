#include "helper/tracer/tracer.h"

#include "helper/protocol.h"
#include "helper/support.h"
#include "helper/tracer/activity.h"
#include "helper/tracer/compile_watch.h"
#include "helper/tracer/compilers.h"
#include "helper/tracer/lineage.h"
#include "procfs/procfs.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NONE = -1, SEEN_SLOTS = 1 << 16, MOST_PATHS = 500000, MOST_BYTES = 64 << 20 };

typedef struct {
    unsigned number;
    TraceEvent event;
    int folder, path, flags; /* which argument holds each, or NONE */
} WatchedCall;

static const WatchedCall watched_calls[] = {
    {SYS_openat, TRACE_READ, 0, 1, 2},
    {SYS_openat2, TRACE_READ, 0, 1, 2},
    {SYS_execve, TRACE_READ, NONE, 0, NONE},
    {SYS_mmap, TRACE_CODE, 4, NONE, 2},
    {SYS_getdents64, TRACE_LIST, 0, NONE, NONE},
    {SYS_statx, TRACE_LOOK, 0, 1, 2},
    {SYS_faccessat, TRACE_LOOK, 0, 1, NONE},
    {SYS_faccessat2, TRACE_LOOK, 0, 1, NONE},
    {SYS_chdir, TRACE_LOOK, NONE, 0, NONE},
#ifdef SYS_newfstatat
    {SYS_newfstatat, TRACE_LOOK, 0, 1, 3},
#endif
    {SYS_mkdirat, TRACE_WRITE, 0, 1, NONE},
    {SYS_unlinkat, TRACE_WRITE, 0, 1, NONE},
    {SYS_renameat2, TRACE_WRITE, 2, 3, NONE},
    {SYS_linkat, TRACE_WRITE, 2, 3, NONE},
    {SYS_symlinkat, TRACE_WRITE, 1, 2, NONE},
    {SYS_truncate, TRACE_WRITE, NONE, 0, NONE},
#ifdef SYS_renameat
    {SYS_renameat, TRACE_WRITE, 2, 3, NONE},
#endif
#ifdef SYS_open /* newer architectures have only the calls above */
    {SYS_open, TRACE_READ, NONE, 0, 1},
    {SYS_stat, TRACE_LOOK, NONE, 0, NONE},
    {SYS_lstat, TRACE_LOOK, NONE, 0, NONE},
    {SYS_access, TRACE_LOOK, NONE, 0, NONE},
    {SYS_creat, TRACE_WRITE, NONE, 0, NONE},
    {SYS_mkdir, TRACE_WRITE, NONE, 0, NONE},
    {SYS_rmdir, TRACE_WRITE, NONE, 0, NONE},
    {SYS_unlink, TRACE_WRITE, NONE, 0, NONE},
    {SYS_rename, TRACE_WRITE, NONE, 1, NONE},
    {SYS_link, TRACE_WRITE, NONE, 1, NONE},
    {SYS_symlink, TRACE_WRITE, NONE, 1, NONE},
    {SYS_alarm, TRACE_SLEEP, NONE, NONE, NONE},
#endif
    {SYS_bind, TRACE_SOCKET, NONE, NONE, NONE},
    {SYS_connect, TRACE_SOCKET, NONE, NONE, NONE},
    {SYS_nanosleep, TRACE_SLEEP, NONE, NONE, NONE},
    {SYS_clock_nanosleep, TRACE_SLEEP, NONE, NONE, NONE},
    {SYS_setitimer, TRACE_SLEEP, NONE, NONE, NONE},
    {SYS_timer_settime, TRACE_SLEEP, NONE, NONE, NONE},
    {SYS_timerfd_settime, TRACE_SLEEP, NONE, NONE, NONE},
    {SYS_fsync, TRACE_SYNC, NONE, NONE, NONE},
    {SYS_fdatasync, TRACE_SYNC, NONE, NONE, NONE},
    {SYS_flock, TRACE_SYNC, NONE, NONE, NONE},
    {SYS_setsid, TRACE_ESCAPE, NONE, NONE, NONE},
    {SYS_setpgid, TRACE_ESCAPE, NONE, NONE, NONE},
    {SYS_sched_setaffinity, TRACE_PIN, NONE, NONE, NONE},
    {SYS_ptrace, TRACE_HINDERED, NONE, NONE, NONE},
    {SYS_prctl, TRACE_HINDERED, NONE, NONE, NONE},
    {SYS_readlinkat, TRACE_LOOK, 0, 1, NONE},
#ifdef SYS_readlink
    {SYS_readlink, TRACE_LOOK, NONE, 0, NONE},
#endif
};

static bool reads_link(const WatchedCall *call)
{
#ifdef SYS_readlink
    if (call->number == SYS_readlink)
        return true;
#endif
    return call->number == SYS_readlinkat;
}

static int output = -1;
static uint64_t *seen; /* hashes of the records written, so that each is written once */
static size_t seen_count, path_count, byte_count;
static uint32_t own_architecture;
static bool with_ends, only_peeks;

void tracer_set_output(int fd, bool ends)
{
    with_ends = ends;
    if (output >= 0)
        close(output);
    /* Mapped afresh and not kept, since children inherit the launcher's peak memory. */
    if (seen)
        munmap(seen, SEEN_SLOTS * sizeof *seen);
    output = fd;
    seen_count = path_count = byte_count = 0;
    seen = fd < 0 ? NULL
                  : mmap(NULL, SEEN_SLOTS * sizeof *seen, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (seen == MAP_FAILED)
        die("out of memory");
}

static void record(TraceEvent event, const char *path)
{
    if (output < 0)
        return;
    if (seen_count > SEEN_SLOTS / 2) { /* a record may then come twice, which does no harm */
        memset(seen, 0, SEEN_SLOTS * sizeof *seen);
        seen_count = 0;
    }
    size_t allowance = event == TRACE_CODE ? 2 : 1; /* proofs still need that */
    if (*path && (path_count >= allowance * MOST_PATHS || byte_count >= allowance * MOST_BYTES)) {
        event = TRACE_OVERFLOW;
        path = "";
    }
    uint64_t hash = hash_text((uint64_t)event << 8, path) | UINT64_C(1) << 63;
    size_t slot = hash % SEEN_SLOTS;
    for (; seen[slot]; slot = (slot + 1) % SEEN_SLOTS)
        if (seen[slot] == hash)
            return;
    seen[slot] = hash;
    seen_count++;
    path_count++;
    byte_count += strlen(path);
    dprintf(output, "%c%s%c", event, path, '\0');
}

static void record_start(const char *starter, const char *program)
{
    char text[3 * PATH_MAX];
    snprintf(text, sizeof text, "%s\n%s", starter, program);
    record(TRACE_START, text);
}

static void record_end(pid_t pid, int signal)
{
    clockid_t clock = 0;
    struct timespec used;
    char text[64];
    if (!with_ends || clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return;
    snprintf(text, sizeof text, "%d %lld %d", pid, used.tv_sec * 1000000000LL + used.tv_nsec,
             signal);
    record(TRACE_END, text);
}

/* Call while `pid` is a zombie. Each job leads a process group, which shows the command's own
 * shell. */
static void record_crash(pid_t pid, int signal)
{
    pid_t parent = procfs_parent(pid);
    char text[16];
    snprintf(text, sizeof text, "%d", signal);
    record(parent == getpgid(pid) && is_shell(parent) ? TRACE_SHELL_CRASH : TRACE_CRASH, text);
}

void tracer_note_end(const siginfo_t *info)
{
    if (info->si_code != CLD_EXITED && info->si_code != CLD_KILLED && info->si_code != CLD_DUMPED)
        return;
    if (info->si_code == CLD_KILLED && info->si_status == SIGKILL)
        record(is_of_compiler(info->si_pid) ? TRACE_COMPILER_KILLED : TRACE_KILLED, "");
    if (info->si_code != CLD_EXITED && signal_is_crash(info->si_status))
        record_crash(info->si_pid, info->si_status);
    compilers_note_end(info->si_pid);
    lineage_note_end(info->si_pid);
    record_end(info->si_pid, info->si_code == CLD_EXITED ? 0 : info->si_status);
}

void tracer_finish(void)
{
    if (activity_was_parallel())
        record(TRACE_PARALLEL, "");
    if (activity_was_idle())
        record(TRACE_IDLE, "");
    activity_reset();
    tracer_set_output(-1, false);
}

/* A sandbox may answer a call that it forbids by killing the caller. */
static bool is_fatal(long call)
{
    if (prctl(PR_GET_SECCOMP) == 0)
        return false;
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        syscall(call, -1, -1, 0, 0, 0, 0);
        _exit(0);
    }
    return child > 0 && wait_for(child) != 0;
}

bool tracer_attach(pid_t pid)
{
    if (is_fatal(SYS_ptrace))
        return false;
    only_peeks = is_fatal(SYS_process_vm_readv);
    long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                   PTRACE_O_TRACEEXEC | PTRACE_O_TRACESECCOMP | PTRACE_O_EXITKILL;
    if (ptrace(PTRACE_SEIZE, pid, NULL, options) != 0)
        return false;
    /* Until its first stop it may queue for a CPU, which is no idling. */
    activity_add_process(pid);
    return true;
}

bool tracer_filter_self(bool links)
{
    struct sock_filter code[5 * COUNT_OF(watched_calls) + 2], *next = code;
    const struct sock_filter allow = BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
    *next++ =
        (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr));
    for (unsigned i = 0; i < COUNT_OF(watched_calls); i++) {
        const WatchedCall *call = &watched_calls[i];
        if (!links && reads_link(call))
            continue;
        /* Most mappings are of data, and most calls of stat are about an open file. */
        bool maps = call->event == TRACE_CODE,
             filtered = maps || (call->event == TRACE_LOOK && call->flags != NONE);
        *next++ =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, call->number, 0, filtered ? 4 : 1);
        if (filtered) {
            unsigned low_word = (unsigned)offsetof(struct seccomp_data, args) + 8 * call->flags +
                                (BYTE_ORDER == BIG_ENDIAN ? 4 : 0);
            *next++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, low_word);
            *next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JSET,
                                                   maps ? PROT_EXEC : AT_EMPTY_PATH, maps, !maps);
            *next++ = allow;
        }
        *next++ = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_TRACE | i);
    }
    *next++ = allow;
    struct sock_fprog program = {.len = (unsigned short)(next - code), .filter = code};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0 ||
           (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

/* Reads /proc/PID/`name`, or the link of descriptor `fd` when `name` is NULL. */
static bool read_process_link(pid_t pid, const char *name, int fd, char target[PATH_MAX])
{
    char link[64];
    if (name)
        snprintf(link, sizeof link, "/proc/%d/%s", pid, name);
    else
        snprintf(link, sizeof link, "/proc/%d/fd/%d", pid, fd);
    ssize_t length = readlink(link, target, PATH_MAX - 1);
    if (length < 0 && errno != ENOENT)
        record(TRACE_BLIND, "");
    target[length > 0 ? length : 0] = '\0';
    return length > 0;
}

/* Slower, but containers that allow ptrace may forbid process_vm_readv. */
static ssize_t peek_memory(pid_t pid, uint64_t address, char *buffer, size_t size)
{
    char name[64];
    snprintf(name, sizeof name, "/proc/%d/mem", pid);
    int fd = open(name, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? -1 : pread(fd, buffer, size, (off_t)address);
    if (got < 0 && (fd < 0 ? errno != ENOENT && errno != ESRCH : errno != EIO))
        record(TRACE_BLIND, "");
    if (fd >= 0)
        close(fd);
    return got;
}

/* Reads as much as is mapped, and ends it with NUL. */
static void read_memory(pid_t pid, uint64_t address, void *buffer, size_t size)
{
    size_t in_page = 4096 - address % 4096, wanted = size - 1;
    size_t first = in_page < wanted ? in_page : wanted;
    struct iovec local = {buffer, wanted};
    struct iovec remote[] = {{(void *)address, first}, {(void *)(address + first), wanted - first}};
    ssize_t got = only_peeks ? -1 : process_vm_readv(pid, &local, 1, remote, COUNT_OF(remote), 0);
    if (only_peeks || (got < 0 && errno != EFAULT && errno != ESRCH))
        got = peek_memory(pid, address, buffer, wanted);
    ((char *)buffer)[got > 0 ? got : 0] = '\0';
}

/* A tool that could not write its output removes it, and nothing shows the cause afterwards. */
static bool frees_full_disk(const WatchedCall *call, const char *path)
{
    bool removes = call->number == SYS_unlinkat;
#ifdef SYS_unlink
    removes |= call->number == SYS_unlink;
#endif
    struct statvfs disk;
    return removes && statvfs(path, &disk) == 0 && disk.f_blocks &&
           ((geteuid() == 0 ? disk.f_bfree : disk.f_bavail) == 0 ||
            (disk.f_files && !disk.f_favail));
}

static void record_path(pid_t pid, const WatchedCall *call, const uint64_t *arguments)
{
    char path[PATH_MAX], folder[PATH_MAX] = "", whole[2 * PATH_MAX];
    read_memory(pid, arguments[call->path], path, sizeof path);
    int at = call->folder == NONE ? AT_FDCWD : (int)arguments[call->folder];
    if (!path[0] ||
        (path[0] != '/' && !read_process_link(pid, at == AT_FDCWD ? "cwd" : NULL, at, folder)))
        return;
    snprintf(whole, sizeof whole, "%s%s%s", folder, folder[0] ? "/" : "", path);
    uint64_t flags[2] = {call->event == TRACE_READ && call->flags != NONE ? arguments[call->flags]
                                                                          : 0};
    if (call->number == SYS_openat2) /* they lead a structure */
        read_memory(pid, flags[0], flags, sizeof flags);
    TraceEvent event = flags[0] & (O_WRONLY | O_RDWR | O_CREAT) ? TRACE_WRITE : call->event;
    if (event == TRACE_LOOK && compile_watch_request(pid, whole))
        return;
    /* A compiler asks whether a file exists in order to take it in, as for __has_embed. */
    if (event == TRACE_LOOK && compile_watch_misses(pid, whole))
        event = TRACE_READ;
    else if (event != TRACE_LOOK)
        compile_watch_open(pid, whole, event == TRACE_WRITE);
    if (call->number == SYS_execve) {
        compile_watch_program(pid);
        record_start("", whole);
    }
    if (flags[0] & (O_WRONLY | O_RDWR) && !(flags[0] & (O_TRUNC | O_APPEND | O_EXCL)))
        record(TRACE_AMEND, whole);
    if (frees_full_disk(call, whole))
        record(TRACE_FULL, whole);
    record(event, whole);
}

/* One with no path has a name that starts with a NUL, which is recorded as "/@NAME". */
static void record_local_socket(pid_t pid, bool binds, const char *path)
{
    const int longest = sizeof(struct sockaddr_un) - sizeof(sa_family_t);
    char folder[PATH_MAX] = "", whole[2 * PATH_MAX];
    if (path[0] && path[0] != '/' && !read_process_link(pid, "cwd", AT_FDCWD, folder))
        return;
    snprintf(whole, sizeof whole, "%s%s%.*s", folder,
             !path[0]    ? "/@"
             : folder[0] ? "/"
                         : "",
             longest - !path[0], path + !path[0]);
    if (path[0] ? binds || access(whole, F_OK) == 0 : path[1] != 0)
        record(binds ? TRACE_BIND : TRACE_CONNECT, whole);
}

static void record_socket(pid_t pid, bool binds, uint64_t socket_address)
{
    enum { DNS_PORT = 53 };
    union {
        struct sockaddr_un local;
        struct sockaddr_in internet; /* IPv6 has its port in the same place */
    } address = {0};
    read_memory(pid, socket_address, &address, sizeof address);
    int family = address.local.sun_family, port = ntohs(address.internet.sin_port);
    /* libc tries the name service cache on every user lookup, which makes no program a client. */
    if (family == AF_UNIX && strstr(address.local.sun_path, "/nscd/"))
        return;
    record(TRACE_SOCKET, "");
    char number[8];
    snprintf(number, sizeof number, "%d", port);
    if (family == AF_UNIX)
        record_local_socket(pid, binds, address.local.sun_path);
    else if ((family == AF_INET || family == AF_INET6) && (binds || (port && port != DNS_PORT)))
        record(binds ? TRACE_BIND : TRACE_CONNECT, number);
}

static void record_call(pid_t pid)
{
    struct __ptrace_syscall_info info = {0};
    bool known = ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof info, &info) > 0;
    /* The first call is the launcher's own exec. Another architecture has other numbers. */
    own_architecture = own_architecture ? own_architecture : info.arch;
    if (!known || info.arch != own_architecture ||
        info.seccomp.ret_data >= COUNT_OF(watched_calls)) {
        if (known || errno != ESRCH)
            record(TRACE_BLIND, "");
        return;
    }
    const uint64_t *arguments = (const uint64_t *)info.seccomp.args;
    const WatchedCall *call = &watched_calls[info.seccomp.ret_data];
    char path[PATH_MAX];
    /* What is read through a hard link is the file that it was made from. */
    if (call->number == SYS_linkat)
        record_path(pid, &(WatchedCall){0, TRACE_READ, 0, 1, NONE}, arguments);
#ifdef SYS_link
    if (call->number == SYS_link)
        record_path(pid, &(WatchedCall){0, TRACE_READ, NONE, 0, NONE}, arguments);
#endif
    if (call->path != NONE)
        record_path(pid, call, arguments);
    else if (call->folder != NONE) {
        if (read_process_link(pid, NULL, (int)arguments[call->folder], path))
            record(call->event, path);
    } else if (call->event == TRACE_SOCKET)
        record_socket(pid, call->number == SYS_bind, arguments[1]);
    else if (call->number != SYS_prctl || arguments[0] == PR_SET_PTRACER) /* for a leak checker */
        record(call->event, "");
}

/* A watched program does not gain the rights of its file's owner, as sudo needs to. */
static void record_program(pid_t pid)
{
    char path[PATH_MAX], process[64];
    struct stat program, self;
    snprintf(process, sizeof process, "/proc/%d", pid);
    if (!read_process_link(pid, "exe", 0, path))
        return;
    record(TRACE_CODE, path);
    for (const Lineage *each = lineage_note_program(pid, path); each; each = each->starter)
        record_start(each->program, path);
    compilers_note_program(pid, path);
    record_end(pid, TRACE_EXEC);
    if (stat(path, &program) == 0 && (program.st_mode & (S_ISUID | S_ISGID)) &&
        stat(process, &self) == 0 && self.st_uid != 0) {
        record(TRACE_HINDERED, "");
        record(TRACE_FOREIGN, "");
    }
    struct __ptrace_syscall_info info = {0};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof info, &info) > 0 && own_architecture &&
        info.arch != own_architecture)
        record(TRACE_FOREIGN, "");
}

void tracer_resume(pid_t pid, int wait_status)
{
    int event = wait_status >> 16, stop_signal = WSTOPSIG(wait_status);
    activity_add_process(pid);
    /* A new process may queue for a CPU before its first stop, while its parent waits for it. */
    unsigned long child = 0;
    if ((event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK) &&
        ptrace(PTRACE_GETEVENTMSG, pid, NULL, &child) == 0) {
        activity_add_process((pid_t)child);
        lineage_note_fork(pid, (pid_t)child);
        record(TRACE_FORK, "");
    }
    if (event == PTRACE_EVENT_STOP && stop_signal != SIGTRAP) {
        ptrace(PTRACE_LISTEN, pid, NULL, NULL);
        return;
    }
    if (event == PTRACE_EVENT_SECCOMP)
        record_call(pid);
    else if (event == PTRACE_EVENT_CLONE)
        record(TRACE_THREAD, "");
    else if (event == PTRACE_EVENT_EXEC)
        record_program(pid);
    ptrace(PTRACE_CONT, pid, NULL, (long)(event ? 0 : stop_signal));
}
