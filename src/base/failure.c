#include "base/failure.h"

#include "helper/protocol.h"

#include <signal.h>
#include <sys/wait.h>

/* The statuses by which a shell tells of the command that it ran. */
enum { SHELL_NOT_PERMITTED = 126, SHELL_NOT_FOUND = 127, SHELL_KILLED = 128 };

const char *const failure_kind_names[] = {"none",          "other",         "not-found",
                                          "not-permitted", "cannot-start",  "exited",
                                          "killed",        "timed-out",     "port-taken",
                                          "not-ready",     "stayed",        "left-strays",
                                          "no-result",     "bad-output",    "wrong-output",
                                          "clock-unseen",  "waits",         "unstoppable",
                                          "real-timers",   "child-crashed", NULL};
const char *const phase_names[] = {"in-run", "starting", "between-runs", "stopping", NULL};

Failure failure_of_status(int wait_status)
{
    if (WIFSIGNALED(wait_status))
        return (Failure){.kind = FAILURE_KILLED, .signal = WTERMSIG(wait_status)};
    int status = WEXITSTATUS(wait_status);
    return (Failure){.kind = !status                         ? FAILURE_NONE
                             : status == SHELL_NOT_PERMITTED ? FAILURE_NOT_PERMITTED
                             : status == SHELL_NOT_FOUND     ? FAILURE_NOT_FOUND
                                                             : FAILURE_EXITED,
                     .status = status,
                     .signal = status > SHELL_KILLED && status <= SHELL_KILLED + SIGSYS
                                   ? status - SHELL_KILLED
                                   : 0};
}

bool failure_is_crash(Failure failure)
{
    return signal_is_crash(failure.signal);
}

char *failure_words(Failure failure)
{
    const char *signal = sigabbrev_np(failure.signal) ? sigabbrev_np(failure.signal) : "RT";
    if (failure.status && failure.signal)
        return g_strdup_printf(
            "exited with status %d, as a shell does when its command is killed by SIG%s",
            failure.status, signal);
    if (failure.status)
        return g_strdup_printf("exited with status %d", failure.status);
    switch (failure.kind) {
    case FAILURE_EXITED:
        return g_strdup("exited");
    case FAILURE_KILLED:
        return g_strdup_printf("was killed by SIG%s", signal);
    case FAILURE_CHILD_CRASHED:
        return g_strdup_printf(
            "had a process that crashed with SIG%s, though its status did not show that", signal);
    case FAILURE_LEFT_STRAYS:
        return g_strdup("left processes running in the background, whose time would not count; "
                        "wait for them, or use 'server'");
    case FAILURE_CLOCK_UNSEEN:
        return g_strdup(WORDS_CLOCK_UNSEEN);
    case FAILURE_REAL_TIMERS:
        return g_strdup(WORDS_REAL_TIMERS);
    case FAILURE_WAITS:
        return g_strdup(WORDS_WAITS);
    case FAILURE_UNSTOPPABLE:
        return g_strdup(WORDS_UNSTOPPABLE);
    default:
        return NULL;
    }
}

/* GLib keeps one of these beside each error of the domain below. */
typedef Failure FailureErrorPrivate;

static void failure_error_private_init(Failure *failure)
{
    *failure = (Failure){0};
}

static void failure_error_private_copy(const Failure *from, Failure *to)
{
    *to = *from;
}

static void failure_error_private_clear(Failure *failure)
{
}

GQuark failure_error_quark(void);
#pragma GCC diagnostic ignored "-Wcast-qual" /* GLib's macro casts const away */
G_DEFINE_EXTENDED_ERROR(FailureError, failure_error)

bool fail_as(GError **error, Failure failure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    GError *made = g_error_new_valist(failure_error_quark(), 0, format, arguments);
    va_end(arguments);
    *failure_error_get_private(made) = failure;
    return pass_on(error, &made);
}

Failure failure_in(const GError *error)
{
    if (error && error->domain == failure_error_quark())
        return *failure_error_get_private(error);
    return (Failure){.kind = error ? FAILURE_OTHER : FAILURE_NONE};
}
