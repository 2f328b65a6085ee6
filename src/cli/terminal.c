#include "cli/terminal.h"

#include "base/text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define LIVE_INTERVAL_SECONDS 0.1
/* In a log, the pause between two updates doubles from the one to the other. */
#define FIRST_LOGGED_SECONDS 2.0
#define LAST_LOGGED_SECONDS 60.0

static bool status_is_shown;

static bool is_terminal(int fd)
{
    return isatty(fd) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool terminal_has_colour(int fd)
{
    const char *refusal = g_getenv("NO_COLOR");
    return is_terminal(fd) && !(refusal && *refusal);
}

static int terminal_width(void)
{
    struct winsize size = {0};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

/* With spaces, since some who set NO_COLOR want no escape codes at all. */
void terminal_clear_status(void)
{
    if (status_is_shown)
        fprintf(stderr, "\r%*s\r", terminal_width() - 1, "");
    status_is_shown = false;
}

/* A status that starts as the last one did is only an update, and need not be shown each time. */
static bool is_due(const char *message, bool live)
{
    static char subject[8];
    static double shown_at, pause = FIRST_LOGGED_SECONDS;
    bool update =
        strncmp(message, subject, sizeof subject - 1) == 0 && !strstr(message, ": building");
    if (update && seconds_now() - shown_at < (live ? LIVE_INTERVAL_SECONDS : pause))
        return false;
    pause = update ? MIN(2 * pause, LAST_LOGGED_SECONDS) : pause;
    g_strlcpy(subject, message, sizeof subject);
    shown_at = seconds_now();
    return true;
}

void terminal_show(ProgressKind kind, const char *message)
{
    static int live = -1;
    live = live < 0 ? is_terminal(STDERR_FILENO) : live;
    if (kind == PROGRESS_STATUS && !is_due(message, live))
        return;
    g_autofree char *text = text_printable(message, -1);
    terminal_clear_status();
    if (kind == PROGRESS_STATUS && live) {
        g_autoptr(GString) folded = g_string_new(NULL);
        text_append_folded(folded, "", text, terminal_width() - 1);
        fprintf(stderr, "%.*s", (int)strcspn(folded->str, "\n"), folded->str);
        status_is_shown = true;
    } else {
        bool marked = kind == PROGRESS_WARNING && terminal_has_colour(STDERR_FILENO);
        fprintf(stderr, "%s %s\n", marked ? "\033[1;31mbuildoff:\033[0m" : "buildoff:", text);
    }
}
