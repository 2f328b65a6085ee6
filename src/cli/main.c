#include "base/disk.h"
#include "cli/dispatch.h"
#include "cli/terminal.h"
#include "process/interrupt.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    /* A closed standard stream would lend its number to the next file, such as the store. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return STATUS_USAGE;
    signal(SIGCHLD, SIG_DFL);
    progress_set_sink(terminal_show);
    g_autoptr(GError) error = NULL;
    Status status = dispatch(argv + 1, &error);
    terminal_clear_status();
    if (interrupt_signal()) {
        progress(PROGRESS_STEP, "interrupted");
        signal(interrupt_signal(), SIG_DFL);
        raise(interrupt_signal());
    }
    if (error && disk_problem()) {
        progress(PROGRESS_WARNING, "%s", disk_problem());
        return STATUS_USAGE;
    }
    if (error)
        progress(PROGRESS_WARNING, "%s", error->message);
    return (int)status;
}
