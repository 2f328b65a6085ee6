#include "remote/connection.h"

#include "base/progress.h"
#include "process/tool.h"
#include "remote/protocol.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNK = 1 << 16, MOST_SAID = 1 << 14, NOT_FOUND = 127 };

Connection *connection_start(const char *origin, const Strings *command, json_t *job,
                             const char *pack, Store *store)
{
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){.origin = origin,
                               .pack = pack,
                               .job = job,
                               .store = store,
                               .outgoing = g_string_new(NULL),
                               .incoming = g_string_new(NULL),
                               .said = g_string_new(NULL)};
    g_autoptr(GError) problem = NULL;
    if (!peer_start(&connection->peer, command, &problem))
        connection->problem = g_strdup(problem->message);
    return connection;
}

static void note_said(Connection *connection, const char *text, size_t size)
{
    g_string_append_len(connection->said, text, (gssize)size);
    if (connection->said->len > MOST_SAID)
        g_string_erase(connection->said, 0, (gssize)(connection->said->len - MOST_SAID));
}

static void greet(Connection *connection, const json_t *hello)
{
    int protocol = json_get_int(hello, "protocol", 0);
    connection->greeted = true;
    g_string_truncate(connection->said, 0);
    if (protocol == PROTOCOL_VERSION) {
        json_append_to(connection->outgoing, connection->job, JSON_COMPACT);
        return;
    }
    g_autofree char *version = json_dup_text(hello, "buildoff", "?");
    connection->problem =
        g_strdup_printf("its buildoff %s is too %s to work with this one, " VERSION, version,
                        protocol < PROTOCOL_VERSION ? "old" : "new");
    descriptor_close(&connection->peer.in);
}

static void read_line(Connection *connection, const char *line, size_t size)
{
    g_autoptr(json_t) message = json_loadb(line, size, 0, NULL);
    const char *kind = json_get_text(message, "record"), *text = json_get_text(message, "message");
    if (!connection->greeted && g_strcmp0(kind, "hello") == 0) {
        greet(connection, message);
    } else if (!connection->greeted || !kind || connection->problem) {
        note_said(connection, line, size + 1);
    } else if (g_str_equal(kind, "progress") && text) {
        progress((ProgressKind)CLAMP(json_get_int(message, "kind", 0), PROGRESS_STATUS,
                                     PROGRESS_WARNING),
                 "%s: %s", connection->origin, text);
    } else if (g_str_equal(kind, "goodbye")) {
        connection->finished = true;
        connection->problem = json_dup_text(message, "problem", NULL);
        descriptor_close(&connection->peer.in);
    } else if (json_get_text(message, "store")) {
        store_relay(connection->store, connection->origin, message);
    }
}

/* Closes `fd` at its end. */
static size_t read_some(Descriptor *fd, char *buffer)
{
    ssize_t got = *fd < 0 ? 0 : read(*fd, buffer, CHUNK);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
        descriptor_close(fd);
    return (size_t)MAX(got, 0);
}

bool connection_wants_to_write(const Connection *connection)
{
    return connection->outgoing->len && connection->peer.in >= 0;
}

static void write_some(Connection *connection, char *buffer)
{
    ssize_t sent = write(connection->peer.in, connection->outgoing->str, connection->outgoing->len);
    if (sent < 0 && errno != EAGAIN && errno != EINTR)
        descriptor_close(&connection->peer.in);
    g_string_erase(connection->outgoing, 0, MAX(sent, 0));
    size_t more = connection->outgoing->len
                      ? 0
                      : file_peek(connection->pack, connection->pack_sent, buffer, CHUNK);
    g_string_append_len(connection->outgoing, buffer, (gssize)more);
    connection->pack_sent += (off_t)more;
}

bool connection_pump(Connection *connection)
{
    char buffer[CHUNK];
    GString *incoming = connection->incoming;
    g_string_append_len(incoming, buffer, (gssize)read_some(&connection->peer.out, buffer));
    const char *line = incoming->str;
    for (const char *end;
         (end = memchr(line, '\n', incoming->len - (size_t)(line - incoming->str))); line = end + 1)
        read_line(connection, line, (size_t)(end - line));
    g_string_erase(incoming, 0,
                   line == incoming->str && incoming->len > LONGEST_MESSAGE ? -1
                                                                            : line - incoming->str);
    note_said(connection, buffer, read_some(&connection->peer.err, buffer));
    if (connection_wants_to_write(connection))
        write_some(connection, buffer);
    return connection->peer.out >= 0;
}

static char *explain_silence(const Connection *connection, int status)
{
    const char *said = connection->said->str;
    const char *cause =
        connection->greeted
            ? "the connection or the worker ended early; the same command resumes it"
        : WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND
            ? "buildoff is not installed there, or not on its PATH; see --host-program"
        : strstr(said, "no command 'worker'") || strstr(said, "unknown command")
            ? "its buildoff is too old to be a worker; install this version, " VERSION
            : "no worker answered: it cannot be reached, or its buildoff is missing or too old";
    return quote_output(cause, said, connection->said->len);
}

char *connection_finish(Connection *connection)
{
    enum { LAST_WORDS_TRIES = 20 };
    char buffer[CHUNK];
    for (int try = 0; try < LAST_WORDS_TRIES && !connection->finished && connection->peer.err >= 0;
         try++) {
        note_said(connection, buffer, read_some(&connection->peer.err, buffer));
        g_usleep(G_USEC_PER_SEC / 50);
    }
    int status = peer_finish(&connection->peer);
    char *problem = connection->problem || connection->finished
                        ? connection->problem
                        : explain_silence(connection, status);
    GString *texts[] = {connection->outgoing, connection->incoming, connection->said};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_string_free(texts[i], true);
    json_decref(connection->job);
    g_free(connection);
    return problem;
}
