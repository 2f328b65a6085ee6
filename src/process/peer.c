#include "process/peer.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { PATIENCE_TICKS = 300, TICK_MICROSECONDS = 10000 };

static void die_with_parent(void *unused)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGPIPE, SIG_DFL);
}

bool peer_start(Peer *peer, const Strings *arguments, GError **error)
{
    *peer = (Peer){0, -1, -1, -1};
    g_auto(GStrv) words = g_new0(char *, arguments->len + 1);
    EACH (const char, argument, arguments)
        words[argument_index] = g_strdup(argument);
    g_autofree char *program = g_find_program_in_path(words[0]);
    if (!program)
        return fail(error, "%s was not found on this machine", words[0]);
    if (!g_spawn_async_with_pipes(
            NULL, words, NULL,
            G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES,
            die_with_parent, NULL, &peer->pid, &peer->in, &peer->out, &peer->err, error))
        return false;
    const int ends[] = {peer->in, peer->out, peer->err};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        fcntl(ends[i], F_SETFL, O_NONBLOCK);
    return true;
}

int peer_finish(Peer *peer)
{
    descriptor_close(&peer->in);
    descriptor_close(&peer->out);
    descriptor_close(&peer->err);
    int status = 0;
    for (int tick = 1; peer->pid && waitpid(peer->pid, &status, WNOHANG) == 0; tick++) {
        if (tick % PATIENCE_TICKS == 0)
            kill(peer->pid, tick == PATIENCE_TICKS ? SIGTERM : SIGKILL);
        g_usleep(TICK_MICROSECONDS);
    }
    peer->pid = 0;
    return status;
}
