/* What buildoff and its libc-only helper agree on. The two are always built together. */
#pragma once

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether a process that this signal ends has died of a fault in its own code. */
static inline bool signal_is_crash(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGABRT || number == SIGILL ||
           number == SIGFPE;
}

/* ---- The launcher: `buildoff-helper launch`, with a stream socket as standard input. ---- */

typedef enum {
    REQUEST_RUN, /* `jobs` JobRequests follow; as many JobResults come back when all have ended */
    /* The jobs are a service's `start`, and then its `ready` and `stop` commands if it has them.
     * ServiceStates come back, each as an int32_t. The JobResults follow the first that is not up.
     * A launcher serves only once. */
    REQUEST_SERVE,
    REQUEST_STOP, /* ends that service in its own way */
    /* These stop and continue all of its processes, and its clock. Its state comes back. */
    REQUEST_PAUSE,
    REQUEST_RESUME,
} RequestKind;

enum { MAX_SERVICES = 16 }; /* of a workload, with its server */

typedef enum {
    SERVICE_READY,
    SERVICE_READY_BUT_BUSY, /* its port is open, but it did not come to rest in `rest_ns` */
    SERVICE_STOPPED,        /* as it should */
    SERVICE_ENDED,          /* before it was asked to, or by a crash */
    SERVICE_LATE,           /* it was not ready in `start_ns`, and was killed */
    SERVICE_KILLED,         /* it did not stop in `stop_ns` */
    SERVICE_PORT_TAKEN,     /* it was not started */
} ServiceState;

static inline bool service_is_up(ServiceState state)
{
    return state <= SERVICE_READY_BUT_BUSY;
}

/* With neither a port nor a command to tell by, a service is ready at once. */
typedef struct {
    int32_t port;
    int32_t has_ready_command, has_stop_command;
    int32_t stop_signal; /* also for a `stop` command that fails */
    int32_t ends_by_itself;
    int32_t has_clock, clock; /* the id of its ClockPage */
    int64_t start_ns, stop_ns;
    /* Once its port is open, it is left alone for the first, and then has at most the second to
     * come to rest. */
    int64_t pause_ns, rest_ns;
} ServiceRules;

typedef enum {
    STRAYS_KILL, /* processes that outlive their job are reported and killed */
    STRAYS_KEEP, /* they live until the launcher ends */
    STRAYS_WAIT, /* they are part of the job, which ends with the last of them */
} StrayPolicy;

typedef struct {
    int32_t kind;
    int32_t jobs;
    int32_t strays;
    int32_t lockstep;     /* one group of jobs runs at a time, for its `slice_ns` */
    int32_t pause_slices; /* after each slice, nothing runs for this many times as long */
    int32_t counters;     /* read hardware counters where the kernel has them */
    int64_t timeout_ns;   /* 0 for none */
    ServiceRules service;
} Request;

/* The services that take their turns with a group of jobs. */
typedef struct {
    int32_t ancestors[MAX_SERVICES]; /* their launchers, up to the first 0 */
    int32_t clocks[MAX_SERVICES];    /* the ids of their ClockPages, or negative */
    uint32_t end_by_themselves;      /* a bit for each of those */
    int64_t end_ns;                  /* how long to wait for such ones; 0 if there are none */
} GroupServices;

enum { JOB_STDIN, JOB_STDOUT, JOB_STDERR, JOB_TRACE, JOB_FD_COUNT };
enum { CPU_MASK_WORDS = 16 };

/* Sent with its descriptors, then `string_bytes` of NUL-ended strings: the folder, the program,
 * `argc` arguments and `envc` variables. */
typedef struct {
    int32_t argc;
    int32_t envc;
    int32_t string_bytes;
    int32_t traced;            /* JOB_TRACE is sent too */
    int32_t traces_ends;       /* with TRACE_END */
    int32_t traces_only_files; /* without TRACE_PARALLEL and TRACE_IDLE, which take sampling */
    int32_t traces_links; /* readlink is a TRACE_LOOK; compilers call it too often for all to pay */
    int32_t uid;          /* negative to stay the same user */
    int32_t gid;
    uint64_t cpus[CPU_MASK_WORDS]; /* all zero to run anywhere */
    /* The rest is for lockstep, and the same for the jobs of a group, which are neighbours. */
    int32_t group;
    int32_t shares_placement; /* see placement.h */
    int32_t watches_waits;    /* see `waited_ns` */
    int32_t clock;            /* the id of its ClockPage, or negative */
    GroupServices services;
    int64_t slice_ns;
    int64_t expected_ns; /* groups advance by equal shares of this */
} JobRequest;

enum { COUNTER_INSTRUCTIONS, COUNTER_CYCLES, COUNTER_BRANCH_MISSES, COUNTER_COUNT };

typedef enum { START_OK, START_FORK, START_PIN, START_USER, START_FOLDER, START_EXEC } StartStep;

typedef struct {
    int32_t failed_step; /* a StartStep, explained by `start_errno` */
    int32_t start_errno;
    int32_t wait_status;
    int32_t timed_out;
    int32_t left_strays;
    int32_t trace_refused;
    int32_t unstoppable; /* under lockstep, a process of its group could not be stopped */
    int32_t threads;     /* under lockstep, the most that its group had at a stop */
    int64_t started_ns;  /* on CLOCK_MONOTONIC; under lockstep, in its group's own time */
    int64_t ended_ns;
    int64_t wall_ns;   /* under lockstep, the sum of the job's own slices */
    int64_t idle_ns;   /* under lockstep, of the slices at whose end its group was waiting */
    int64_t waited_ns; /* with `watches_waits`, how long its group wanted no CPU, from samples */
    int64_t hidden_ns; /* under lockstep, how long its group was stopped */
    int64_t user_ns;
    int64_t system_ns;
    int64_t queued_ns; /* how long its first process waited for a CPU; 0 unless it is alone */
    int64_t peak_bytes;
    int64_t context_switches;
    int64_t counters[COUNTER_COUNT]; /* negative where unavailable */
} JobResult;

/* A trace is a series of NUL-ended records: one of these letters, then a path or nothing. */
typedef enum {
    TRACE_CODE = 'X', /* executed, or mapped as code */
    /* Two paths with a line break between them: a program, and one that it led to by any number of
     * forks and execs. If the first is empty, the second is a path that exec was given. */
    TRACE_START = 's',
    TRACE_READ = 'R',
    TRACE_WRITE = 'W',
    TRACE_AMEND =
        'M', /* beside that: opened to change what it holds, and not to replace or extend it */
    TRACE_LOOK = 'K', /* asked whether it exists, or what it is */
    TRACE_LIST = 'L', /* read the names in a folder */
    TRACE_SOCKET = 'N',
    TRACE_BIND = 'b',    /* to this port, or to this absolute path */
    TRACE_CONNECT = 'c', /* to this port, or to the socket at this absolute path */
    TRACE_THREAD = 'T',
    TRACE_SLEEP = 'S',           /* slept, or set a timer */
    TRACE_SYNC = 'Y',            /* waited for the disk, or for a lock on a file */
    TRACE_ESCAPE = 'G',          /* left its process group */
    TRACE_PIN = 'A',             /* chose its own CPUs */
    TRACE_PARALLEL = 'P',        /* several of its processes wanted a CPU at once */
    TRACE_IDLE = 'I',            /* at times none did */
    TRACE_OVERFLOW = 'O',        /* there were too many paths to list */
    TRACE_BLIND = 'B',           /* a call could not be read */
    TRACE_FOREIGN = 'F',         /* it ran a program of another architecture, or a setuid one */
    TRACE_FORK = 'p',            /* it started another process */
    TRACE_CRASH = 'C',           /* a process died of a fault, by this signal */
    TRACE_SHELL_CRASH = 'D',     /* the same, where its parent was the command's own shell */
    TRACE_KILLED = 'k',          /* a process ended by SIGKILL */
    TRACE_COMPILER_KILLED = 'x', /* the same, of one that the shim started */
    TRACE_FULL = 'f',            /* it removed this file from a disk that was full */
    TRACE_HINDERED = 'H',        /* it did what cannot work under a tracer */
    /* A process ended, or ran another program: "PID CPU_NS SIGNAL", with 0 for none or TRACE_EXEC.
     */
    TRACE_END = 'E',
} TraceEvent;
enum { TRACE_EXEC = -1 };

/* The shim asks the tracer to watch one compile by looking for COMPILE_BEGINS, followed by the
 * number of a descriptor. The tracer writes one NUL there to say that it does. When the shim looks
 * for COMPILE_ENDS, it adds the NUL-ended real paths of the files that the compiler read and ccache
 * did not, and another NUL. Before them, each after COMPILE_TRIED, are the paths that the assembler
 * tried to open, as it spelled them. */
#define COMPILE_BEGINS "/dev/null/compile-begins/"
#define COMPILE_ENDS "/dev/null/compile-ends"
enum { COMPILE_TRIED = '?' };

/* ---- Both preloaded libraries. ---- */

/* Lets a program with AddressSanitizer start although another library is loaded first. */
#define ASAN_VARIABLE "ASAN_OPTIONS"
#define ASAN_ANY_ORDER "verify_asan_link_order=0"

/* ---- A run's own clock: System V shared memory, whose id is in CLOCK_VARIABLE. ---- */

#define CLOCK_LIBRARY "libbuildoff-clock.so"
/* The part of that library which only notes crashes, for a run whose clock is the real one. */
#define CRASH_LIBRARY "libbuildoff-crashes.so"
#define CLOCK_VARIABLE "BUILDOFF_CLOCK"

enum { CLOCK_HELD = -1, CLOCK_ALARMS = 1024 };
/* A launcher looks for new alarms at least this often. */
#define CLOCK_ALARM_LOOK_NS INT64_C(100000000)

typedef struct {
    _Atomic int32_t process; /* 0 for this and all later ones while they are free */
    _Atomic int64_t due_ns;  /* on the run's own CLOCK_MONOTONIC; 0 for never */
} ClockAlarm;

typedef struct {
    _Atomic int64_t hidden_ns; /* how long the run has been stopped, or CLOCK_HELD while it is */
    _Atomic int32_t seen;      /* the run has read its clock since its first stop */
    _Atomic int32_t stage;     /* how far a suite has come; buildoff writes it */
    int32_t wants_lines;       /* standard output is to be flushed at each line's end */
    _Atomic int32_t has_early_timers; /* see helper/clock/timers.c */
    _Atomic int32_t crash; /* the signal of a fault that one of its processes has died of */
    _Atomic int32_t failed_commands; /* of its own shell: early ones in a pipe, and killed ones */
    ClockAlarm alarms[CLOCK_ALARMS];
} ClockPage;

/* ---- Which training processes have saved their profile counts. Every instrumented program maps
 * this file, so that a full disk, a closed descriptor or a change of user cannot keep it from
 * writing there. ---- */

#define BUILD_SAVES "profile-saves"
/* Set for a command such as a setup, whose counts are to stay out of the profile. */
#define DISCARD_COUNTS_VARIABLE "BUILDOFF_DISCARD_COUNTS"

enum { SAVE_SLOTS = 32768 };

/* A program or library in one process, from its start until its counts are written. */
typedef struct {
    _Alignas(8) int64_t began_ns; /* on the process's CPU clock */
    int64_t failed_ns;            /* when writing failed */
    _Atomic int32_t process;      /* 0 while the slot is free */
    int32_t write_errno;
    char name[16];
} SaveSlot;

typedef struct {
    _Atomic int32_t failed_writes; /* first, where an export's script finds it */
    _Atomic int32_t without_slot;
    _Alignas(8) _Atomic int64_t saved_processes;
    _Alignas(8) _Atomic int64_t saved_ns;
    SaveSlot slots[SAVE_SLOTS];
} ProfileSaves;

/* ---- The shim: the helper under a tool's name, in a folder that holds SHIM_RULES. ---- */

#define BUILD_SHIM "shim"
#define SHIM_RULES "rules"
/* Linker names live in this subfolder, so that only the compiler driver finds them. */
#define SHIM_LINKERS "linkers"

/* The library in that folder runs the shim under these names, for programs that PATH did not find.
 */
#define REDIRECT_LIBRARY "libbuildoff-redirect.so"
#define REDIRECTED_COMPILER "redirected-compiler"
#define REDIRECTED_LAUNCHER "redirected-launcher"
#define REDIRECTED_LINKER "redirected-linker"
#define SHIM_VARIABLE "BUILDOFF_SHIM"     /* the folder */
#define INSIDE_VARIABLE "BUILDOFF_INSIDE" /* set for what the shim itself runs */
#define CHECK_VARIABLE "BUILDOFF_CHECK"   /* set during the study's `check` */

/* Programs that run the compiler which their first argument names. */
#define LAUNCHERS "ccache", "sccache", "buildcache", "distcc", "icecc"
#define LAUNCHES(first_argument) (*(first_argument) != '-' && !strchr(first_argument, '='))

/* The rules are NUL-ended records: one of these letters, then a value. */
typedef enum {
    RULE_COMPILER = 'c', /* NAME=PATH */
    RULE_TOOL = 't',     /* NAME=PATH, run as it is */
    RULE_LINKER = 'd',   /* NAME=PATH */
    RULE_LAUNCHER = 'u', /* NAME=PATH */
    RULE_REPLACE =
        'p', /* present if the compiler also stands for others that are called by a path */
    RULE_REFUSE = 'r',         /* NAME=MESSAGE; probes still reach the real NAME */
    RULE_FLAG = 'f',           /* for every call with an input, probes too */
    RULE_LINK_FLAG = 'l',      /* for every link, probes too */
    RULE_DEFAULT_FLAG = 'D',   /* for calls that are no probes; it goes first, and so yields */
    RULE_PACKAGER = 'P',       /* CFLAGS=WORDS or the like; next, unless the call has them all */
    RULE_PROGRAM_FLAG = 'G',   /* NAME=FLAG, before the inputs of the link of that name */
    RULE_REAL_COMPILE = 'C',   /* for compiles that are no probes */
    RULE_REAL_LINK = 'L',      /* for links that are no probes */
    RULE_RUNTIME = 'R',        /* the path of profile_runtime.c, for those links */
    RULE_SOURCE_FLAG = 'E',    /* for those calls that compile a source; it may end in a MARK_* */
    RULE_EVIDENCE_TEXT = 'e',  /* what comes down MARK_EVIDENCE when a profile was applied */
    RULE_COUNT_TEXT = 'N',     /* what comes down it before each count that was applied */
    RULE_REMARK_TEXT = 'n',    /* lines with this that come down it are logged */
    RULE_TREE = 'b',           /* the root of the source's copy */
    RULE_DROP = 'X',           /* an argument to leave out */
    RULE_RECORDS = 'o',        /* the folder of the BUILD_* files below */
    RULE_OWN = 'w',            /* the variant's folder, where outputs are always allowed */
    RULE_PROTECTED = 'x',      /* a folder of the user's source, where they are not */
    RULE_CACHE = 'k',          /* the path of ccache, if compiles are to go through it */
    RULE_ALIAS = 'a',          /* a link to RULE_TREE, for those compiles */
    RULE_CACHE_FLAG = 'K',     /* for those compiles */
    RULE_CACHE_VARIABLE = 'v', /* NAME=VALUE, likewise */
    RULE_CACHE_BARRED = 'B',   /* a folder with a file for each source that must not be cached */
    RULE_CACHE_TOOLS =
        'T', /* a file that gets the paths outside any build that only the compiler read */
    RULE_CACHE_NATIVE = 'V', /* the same, where the code is for this very CPU */
} RuleKind;

#define MARK_EVIDENCE "@EVIDENCE@" /* a pipe to the shim */
/* A subfolder of BUILD_PROFILE for this compile alone, whatever the stage and the tree's path. */
#define MARK_OWN_PROFILE "@PROFILE@"
#define MARK_OUTPUT_FOLDER "@OUTPUT@"

#define BUILD_TREE "tree"
#define BUILD_EVENTS "events"         /* LogEvents */
#define BUILD_COMMANDS "commands.log" /* whole command lines, for people */
#define BUILD_LINKS "links"           /* gets one subfolder for each link */
#define BUILD_PROFILE "profile"
#define BUILD_COMPILED "compiled" /* if it exists, gets a copy of each object */

/* Each means something to a shell, to make, or in a list of paths. */
#define ODD_CHARACTERS " \t\n\r!\"#$%&'()*,:;<=>?[\\]^`{|}"
#define BITCODE_MAGIC "BC\xc0\xde"

/* The log is NUL-ended records too. */
typedef enum {
    LOG_SOURCE = 's',   /* a file compiled with all of the variant's flags */
    LOG_EVIDENCE = 'e', /* how often a compile said that it applied counts, then its subfolder */
    LOG_COUNTS = 'c',   /* the sum of those counts, then the subfolder */
    LOG_REMARK = 'n',
    LOG_REFUSAL = 'r',
} LogEvent;

/* In a link's folder. */
#define LINK_OUTPUT "output" /* a hard link to the result, or a copy */
#define LINK_NAME "name"     /* the result's absolute path */
#define LINK_FOLDER "folder" /* where the link ran */
#define LINK_MAP "map"
#define LINK_COMMAND "command"  /* NUL-ended: the real linker, then arguments naming kept inputs */
#define LINK_INPUTS "inputs"    /* NUL-ended pairs: an object or archive, and its word there */
#define LINK_GIVEN "given"      /* NUL-ended: the driver's arguments, if it compiled too */
#define LINK_PARTIAL "partial"  /* exists for -r */
#define LINK_LTO_OBJECT "lto.o" /* LLVM numbers further ones: lto.o1, lto.o2 */
#define LINK_TEMP "tmp"         /* the compiler's temporary files, gcc's LTO objects among them */
#define LINK_FOLDER_VARIABLE "BUILDOFF_LINK"
