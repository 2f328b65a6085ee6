#include "process/interrupt.h"

#include "base/disk.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>

static volatile sig_atomic_t received, resumes;
static int wakeup = -1;

static void note_signal(int number)
{
    int saved = errno;
    if (number == SIGCONT) {
        resumes++;
    } else {
        received = number;
        eventfd_write(wakeup, 1);
    }
    errno = saved;
}

void interrupt_install(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCONT};
    wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction old, action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
        sigaction(numbers[i], NULL, &old);
        if (numbers[i] != SIGHUP || old.sa_handler != SIG_IGN) /* nohup */
            sigaction(numbers[i], &action, NULL);
    }
}

int interrupt_fd(void)
{
    return wakeup;
}

bool interrupt_check(GError **error)
{
    const char *cause = received ? "interrupted" : disk_problem();
    if (cause)
        g_set_error_literal(error, BUILDOFF_ERROR, ERROR_INTERRUPTED, cause);
    return !cause;
}

int interrupt_signal(void)
{
    return received;
}

int interrupt_resume_count(void)
{
    return resumes;
}

Stopwatch stopwatch_start(void)
{
    int before = resumes;
    return (Stopwatch){seconds_now(), before};
}

double stopwatch_seconds(Stopwatch *watch)
{
    double seconds = seconds_now() - watch->started;
    if (watch->resumes == resumes)
        return seconds;
    *watch = stopwatch_start();
    return 0;
}
