#include "process/run_clock.h"

#include <sys/shm.h>

static void hand_over(int id, const Command *command)
{
    struct shmid_ds status;
    if (command->uid < 0 || shmctl(id, IPC_STAT, &status) != 0)
        return;
    status.shm_perm.uid = (uid_t)command->uid;
    shmctl(id, IPC_SET, &status);
}

/* System V memory needs no file that the run's user can reach, and no descriptor that a wrapper
 * might close. Marked as removed, it can still be attached, and goes with its last user. */
static RunClock *share_page(Command *command, const char *name, GError **error)
{
    g_autofree char *library = helper_file(name, error);
    if (!library)
        return NULL;
    int id = shmget(IPC_PRIVATE, sizeof(ClockPage), 0600);
    ClockPage *page = id < 0 ? NULL : shmat(id, NULL, 0);
    bool made = (page && (intptr_t)page != -1) || fail_errno(error, "cannot share a clock");
    shmctl(id, IPC_RMID, NULL);
    if (!made)
        return NULL;
    hand_over(id, command);
    environment_preload_last(command->environment, library);
    g_hash_table_replace(command->environment, g_strdup(CLOCK_VARIABLE),
                         g_strdup_printf("%010d", id));
    return g_memdup2(&(RunClock){id, page}, sizeof(RunClock));
}

RunClock *run_clock_new(Command *command, GError **error)
{
    return share_page(command, CLOCK_LIBRARY, error);
}

RunClock *run_clock_new_for_crashes(Command *command, GError **error)
{
    return share_page(command, CRASH_LIBRARY, error);
}

int run_clock_take_crash(RunClock *clock)
{
    return clock ? atomic_exchange(&clock->page->crash, 0) : 0;
}

int run_clock_failed_commands(const RunClock *clock)
{
    return clock->page->failed_commands;
}

bool run_clock_was_seen(const RunClock *clock)
{
    return clock->page->seen;
}

static bool is_listed_without_library(int pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid), *maps = NULL;
    return g_file_get_contents(path, &maps, NULL, NULL) && *maps &&
           !strstr(maps, "/" CLOCK_LIBRARY);
}

/* One look can mislead. The list is cut short if the process ends while it is read, and a program
 * that has only just started has not loaded its libraries yet. */
bool run_clock_is_loaded_in(int pid)
{
    if (!is_listed_without_library(pid))
        return true;
    g_usleep(G_USEC_PER_SEC / 50);
    return !is_listed_without_library(pid);
}

bool run_clock_has_early_timers(const RunClock *clock)
{
    return clock->page->has_early_timers;
}

void run_clock_set_stage(RunClock *clock, int stage)
{
    clock->page->stage = stage;
}

void run_clock_ask_for_lines(RunClock *clock)
{
    clock->page->wants_lines = true;
}

void run_clock_free(RunClock *clock)
{
    if (clock)
        shmdt(clock->page);
    g_free(clock);
}
