#include "helper/launcher/own_clock.h"

#include "helper/support.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

OwnClock own_clock_open(int id)
{
    ClockPage *page = id < 0 ? NULL : shmat(id, NULL, 0);
    /* It fails only once buildoff has gone, and the launcher then ends the run. */
    return (OwnClock){(intptr_t)page == -1 ? NULL : page, 0, 0};
}

void own_clock_close(OwnClock *clock)
{
    own_clock_resume(clock, 0);
    if (clock->page)
        shmdt(clock->page);
    clock->page = NULL;
}

void own_clock_hold(OwnClock *clock)
{
    if (!clock->page || clock->held_since)
        return;
    clock->hidden_ns = atomic_exchange(&clock->page->hidden_ns, CLOCK_HELD);
    clock->held_since = now_ns();
}

void own_clock_resume(OwnClock *clock, int64_t unhidden_ns)
{
    if (clock->held_since)
        clock->page->hidden_ns = clock->hidden_ns + now_ns() - clock->held_since - unhidden_ns;
    clock->held_since = 0;
}

static bool main_thread_takes_alarms(pid_t process)
{
    static const char field[] = "\nSigBlk:";
    char *status = read_about_thread(process, process, "status");
    const char *blocked = status ? strstr(status, field) : NULL;
    bool takes = blocked && !strstr(status, "\nState:\tZ") &&
                 !(strtoull(blocked + strlen(field), NULL, 16) & 1ULL << (SIGALRM - 1));
    free(status);
    return takes;
}

/* The run writes the page, and must not get a signal sent to a stranger. The kernel gives an alarm
 * to the main thread if it can, and programs count on that. But one that is sent to the process
 * just before or after a stop goes to whichever thread runs first. */
static void ring(pid_t process, const Descent *descent)
{
    Tree now = {0};
    tree_find(&now, descent);
    if (tree_has(&now, process)) {
        if (main_thread_takes_alarms(process))
            syscall(SYS_tgkill, process, process, SIGALRM);
        else
            kill(process, SIGALRM);
    }
    tree_clear(&now);
}

int64_t own_clock_ring(OwnClock *clock, const Descent *descent, int64_t latest)
{
    int64_t hidden = clock->page ? clock->page->hidden_ns : CLOCK_HELD;
    if (hidden == CLOCK_HELD)
        return latest;
    int64_t now = now_ns() - hidden, next = latest - hidden;
    for (int i = 0; i < CLOCK_ALARMS && clock->page->alarms[i].process; i++) {
        ClockAlarm *alarm = &clock->page->alarms[i];
        int64_t due = alarm->due_ns;
        pid_t process = alarm->process;
        if (due > now)
            next = due < next ? due : next;
        else if (due && atomic_compare_exchange_strong(&alarm->due_ns, &due, 0))
            ring(process, descent);
    }
    return next + hidden;
}
