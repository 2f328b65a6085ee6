#include "profiler/perf.h"

#include "base/files.h"
#include "process/tool.h"

#include <math.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

/* Each sample costs a copy of the stack, which must reach the disk and be unwound. */
#define SHORTEST_TICK_SECONDS 499979e-9
enum {
    STACK_BYTES = 32768,
    MOST_TICKS = 2000,
    FEW_WAITS = 4000, /* all get a stack, since a thread of a short life may never reach its turn */
    MOST_WAIT_STACKS = 1000,
    MOST_WAIT_STACKS_A_SECOND = 3000,
    LEAST_BUFFER_BYTES = 512 << 10, /* for each CPU, which any user may have */
    ALL_BUFFERS_BYTES = 32 << 20,
};

/* A period with a factor could meet only some of the waits that a loop goes through. */
static int prime_from(double least)
{
    int number = (int)fmin(fmax(ceil(least), 1), 1e6);
    for (int factor = 2; number > 1 && (factor * factor <= number || number < 7); factor++) {
        if (number < 7 || number % factor == 0) {
            number++;
            factor = 1;
        }
    }
    return number;
}

Sampling perf_sampling(PerfRights rights, double seconds, double cpu_seconds, double switches)
{
    return (Sampling){
        rights, SHORTEST_TICK_SECONDS * fmax(1, cpu_seconds / SHORTEST_TICK_SECONDS / MOST_TICKS),
        switches <= FEW_WAITS
            ? 1
            : prime_from(switches / fmin(MOST_WAIT_STACKS * fmax(1, seconds / 10),
                                         MOST_WAIT_STACKS_A_SECOND * fmax(seconds, 0.2)))};
}

/* For each CPU, a power of two. */
static guint buffer_bytes(rlim_t all)
{
    rlim_t each = MIN(all, ALL_BUFFERS_BYTES) / (rlim_t)get_nprocs_conf();
    return 1U << (g_bit_storage(MAX(each, LEAST_BUFFER_BYTES)) - 1);
}

static Command *record_command(Sampling sampling, const char *file)
{
    Command *command = command_new("perf", "record", "--no-buildid", "--no-buildid-cache",
                                   "--no-bpf-event", "--switch-events", "--sample-cpu",
                                   "--clockid=monotonic", "--output", file, NULL);
    Strings *arguments = command->arguments;
    strings_addf(arguments, "--call-graph=dwarf,%d", STACK_BYTES);
    strings_addf(arguments, "--mmap-pages=%uK", sampling.rights.buffer_bytes >> 10);
    strings_addf(arguments, "--event=cpu-clock/period=%.0f/", sampling.tick_seconds * 1e9);
    /* Without the k, perf would leave out a kernel that is forbidden, and not fail. */
    if (sampling.rights.sees_kernel) {
        strings_addf(arguments, "--event=context-switches/period=%d/k",
                     sampling.switches_per_stack);
    } else {
        strings_add(arguments, "--all-user");
        strings_add(arguments, "--user-callchains");
    }
    table_set(command->environment, "PERF_CONFIG", "/dev/null");
    return command;
}

static bool can_record(const char *scratch, PerfRights rights, GError **error)
{
    g_autofree char *file = path_join(scratch, "check.data");
    g_autoptr(Command) command = record_command(perf_sampling(rights, 0, 0, 0), file);
    strings_add(command->arguments, "true");
    return tool_read(command, NULL, NULL, error) &&
           (is_file(file) || fail(error, "perf wrote nothing"));
}

bool perf_check(const char *scratch, PerfRights *rights, GError **error)
{
    struct rlimit lockable = {0};
    getrlimit(RLIMIT_MEMLOCK, &lockable);
    const PerfRights wishes[] = {{true, buffer_bytes(RLIM_INFINITY)},
                                 {true, buffer_bytes(lockable.rlim_cur)},
                                 {false, buffer_bytes(lockable.rlim_cur)},
                                 {false, buffer_bytes(0)}};
    for (size_t i = 0; i < G_N_ELEMENTS(wishes); i++)
        if (can_record(scratch, *rights = wishes[i], i + 1 < G_N_ELEMENTS(wishes) ? NULL : error))
            return true;
    g_prefix_error(error, "perf cannot record (it needs the package linux-perf, and "
                          "kernel.perf_event_paranoid of 2 or less): ");
    return false;
}

Command *perf_record_command(Sampling sampling, const GArray *pids, const char *file)
{
    Command *command = record_command(sampling, file);
    GString *list = g_string_new("--pid");
    for (guint i = 0; i < pids->len; i++)
        g_string_append_printf(list, "%c%d", i ? ',' : '=', g_array_index(pids, int, i));
    list_add(command->arguments, g_string_free(list, false));
    /* perf starts its command once it has attached. */
    strings_add(command->arguments, "/bin/sh");
    strings_add(command->arguments, "-c");
    strings_add(command->arguments, "echo " PERF_READY "; exec sleep 86400");
    return command;
}
