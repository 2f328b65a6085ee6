#include "init/starter_server.h"

#include "base/files.h"
#include "base/text.h"

#include <sys/stat.h>
#include <unistd.h>

#define HAS_PORT "\\$\\{?PORT\\b"
#define LOOPBACK "(?:localhost|127(?:\\.\\d+){3}|0\\.0\\.0\\.0|\\[::1?\\])"
/* What comes before the number of a port. */
#define BEFORE_PORT "(?:" LOOPBACK ":|://[\\w.-]+:|[\\s=*]:|\\s-p ?|(?i:[\\s_-]port)[= ])"

typedef struct {
    const char *programs; /* a pattern */
    const char *metric;
    const char *port;       /* the option that gives it $PORT; NULL if that is part of an address */
    const char *has_length; /* a pattern of the options that say how long it runs */
    const char *length;
} Generator;

static const Generator generators[] = {
    {"wrk2?", "wrk", NULL, "-d|--duration", "-d 1s"},
    {"ab", "ab", NULL, "-n|-t", "-n 10000"},
    {"h2load", "h2load", NULL, "-n|-D|--requests|--duration", "-D 1"},
    {"hey", "hey", NULL, "-n|-z", "-z 1s"},
    {"oha", "oha", NULL, "-n|-z", "-z 1s"},
    {"pgbench", "pgbench", "-p $PORT", "-T|-t|--time|--transactions", "-T 1"},
    {"(?:redis|valkey)-benchmark", "redis-benchmark", "-p $PORT", "-n", "-n 10000"},
    {"memtier_benchmark", "memtier", "-p $PORT", "-n|--requests|--test-time", "--test-time 1"},
    {"memc?aslap", "memcaslap", "-s 127.0.0.1:$PORT", "-t|-x|--time|--execute_number", "-x 100000"},
    {"iperf3", "iperf3", "-p $PORT", "-t|-n|-k|--time|--bytes", "-t 1"},
    {"sysbench", "sysbench", NULL, "--time|--events", "--time=1"},
};

static const char *const port_options[][2] = {
    {"memcached|postgres|iperf3", "-p $PORT"},
    {"(?:redis|valkey)-server", "--port $PORT"},
};

/* Where the name of one of `programs` ends in `command`; or 0. */
static int find_program(const char *command, const char *programs)
{
    g_autofree char *pattern =
                        g_strdup_printf("\\A(.*?(?:^|[\\s/])(?:%s)[\"']?)(?=\\s|$)", programs),
                    *start = regex_first(pattern, command);
    return start && !regex_matches("://\\S*$", start) ? (int)strlen(start) : 0;
}

/* A variable has no value within single quotes. */
static const char *insert_port(Arena *arena, const char *command, int from, int to,
                               const char *before)
{
    char quote = 0;
    for (int i = 0; i < from; i++)
        if (quote ? command[i] == quote : strchr("'\"", command[i]) != NULL)
            quote = (char)(quote ? 0 : command[i]);
    return arena_printf(arena, "%.*s%s%s%s", from, command, before,
                        quote == '\'' ? "'$PORT'" : "$PORT", command + to);
}

/* Puts `before` and $PORT in place of each match of the pattern's one group. */
static const char *replace_ports(Arena *arena, const char *command, const char *pattern,
                                 const char *before)
{
    g_autoptr(GRegex) regex = regex_compile(pattern, NULL);
    /* It goes on behind what it has put in, which could match again. */
    for (size_t rest = strlen(command);;) {
        g_autoptr(GMatchInfo) match = NULL;
        int from = 0, to = 0;
        if (!g_regex_match_full(regex, command, -1, (int)(strlen(command) - rest), 0, &match,
                                NULL) ||
            !g_match_info_fetch_pos(match, 1, &from, &to))
            return command;
        rest = strlen(command + to);
        command = insert_port(arena, command, from, to, before);
    }
}

/* By its option or address; else as a word of its own. */
static const char *replace_port(Arena *arena, const char *command, const char *port)
{
    const char *named =
        port ? replace_ports(arena, command, arena_printf(arena, BEFORE_PORT "(%s)\\b", port), "")
             : command;
    return !port || regex_matches(HAS_PORT, named)
               ? named
               : replace_ports(arena, command, arena_printf(arena, "[\\s=](%s)(?=\\s|$)", port),
                               "");
}

static const char *find_port(Arena *arena, const char *command)
{
    return arena_take_text(arena, regex_first(BEFORE_PORT "(\\d{2,5})\\b", command));
}

/* A plain argument that both commands have, as in `./server 8080` and `./client 8080`. */
static const char *find_common_port(Arena *arena, const FirstWorkload *workload)
{
    return arena_take_text(
        arena, regex_first("\\A(?:.* )?[^-\\s]\\S* +(\\d{4,5}) .*\\n.*\\s\\1 ",
                           arena_printf(arena, "%s \n%s ", workload->server, workload->run)));
}

static const char *find_server_port(Arena *arena, const char *server)
{
    const char *named = find_port(arena, server);
    return named ? named : arena_take_text(arena, regex_first("\\A\\S+ +(\\d{4,5}) *\\z", server));
}

static const char *give_server_port(Arena *arena, const char *server, const char *port)
{
    server = replace_port(arena, server, port);
    for (size_t i = 0; i < G_N_ELEMENTS(port_options); i++)
        if (!regex_matches(HAS_PORT "|[;&|<>]", server) && find_program(server, port_options[i][0]))
            return arena_printf(arena, "%s %s", server, port_options[i][1]);
    return server;
}

static const char *add_option(Arena *arena, const char *run, const Generator *generator,
                              const char *option)
{
    int end = find_program(run, generator->programs);
    return arena_printf(arena, "%.*s %s%s", end, run, option, run + end);
}

static const char *give_client_port(Arena *arena, const char *run, const Generator *generator,
                                    const char *port)
{
    run = replace_port(arena, run, port);
    bool in_address = generator && generator->port && strchr(generator->port, ':');
    /* A colon with no number is what a shell leaves of "$PORT" in double quotes. */
    if (!regex_matches(HAS_PORT, run))
        run = replace_ports(
            arena, run,
            in_address ? LOOPBACK "(:?)(?=[\\s'\"]|$)" : "://" LOOPBACK "(:?)(?=[/\\s'\"]|$)", ":");
    return !regex_matches(HAS_PORT, run) && generator && generator->port
               ? add_option(arena, run, generator, generator->port)
               : run;
}

static bool share_port(Arena *arena, const Generator *generator, FirstWorkload *workload,
                       GError **error)
{
    const char *of_server = find_server_port(arena, workload->server),
               *of_client = find_port(arena, workload->run),
               *port = of_client   ? of_client
                       : of_server ? of_server
                                   : find_common_port(arena, workload);
    if (of_server && !regex_matches(arena_printf(arena, "(?<!\\d)%s\\b", port), workload->server))
        return fail(error,
                    "the server is given the port %s, and the client %s; write $PORT in both, "
                    "within single quotes",
                    of_server, port);
    const char *server = give_server_port(arena, workload->server, port),
               *run = give_client_port(arena, workload->run, generator, port);
    bool shared = regex_matches(HAS_PORT, server) && regex_matches(HAS_PORT, run);
    if (shared || !port || regex_matches(HAS_PORT, workload->server) ||
        regex_matches(HAS_PORT, workload->run)) {
        workload->server = server;
        workload->run = run;
        if (!shared)
            strings_add(workload->remarks,
                        "no port shows in one of the commands; both must use the one in $PORT");
        return true;
    }
    strings_addf(workload->server_keys, "ready: {port: %s}", port);
    strings_add(workload->server_keys,
                "lifetime: run         # since all variants share that port");
    strings_addf(workload->remarks,
                 "only one of the commands names the port %s, so the variants take turns on it. "
                 "With $PORT in both they run side by side, which is far sharper",
                 port);
    return true;
}

static void suit_memcaslap(Arena *arena, const Generator *generator, FirstWorkload *workload)
{
    if (regex_matches("\\s(-t|--time)", workload->run))
        strings_add(workload->remarks, "with -t, memcaslap idles for a second, and so cannot be "
                                       "sliced; -x 100000 gives far sharper results");
    /* Else it writes these defaults into the home folder, which 'nobody' lacks. */
    if (!regex_matches("\\s(-F|--cfg_cmd)", workload->run)) {
        workload->run = add_option(arena, workload->run, generator, "-F $DATA/load");
        strings_add(workload->keys,
                    "setup: printf 'key\\n64 64 1\\nvalue\\n1024 1024 1\\ncmd\\n0 0.1\\n1 0.9\\n' "
                    ">\"$DATA/load\"   # sizes, and one set to nine gets");
    }
}

static bool others_can_reach(const char *folder)
{
    g_autofree char *path = path_resolve(folder, NULL);
    for (struct stat status; !g_str_equal(path, "/"); replace_text(&path, g_path_get_dirname(path)))
        if (stat(path, &status) != 0 || !(status.st_mode & S_IXOTH))
            return false;
    return true;
}

/* Neither of these two runs as root, unless it is told to. */
static void suit_known_server(Arena *arena, const char *folder, FirstWorkload *workload)
{
    bool is_postgres = find_program(workload->server, "postgres");
    int memcached = regex_matches("\\s(-u|--user)", workload->server)
                        ? 0
                        : find_program(workload->server, "memcached");
    if (memcached && geteuid() == 0 && !others_can_reach(folder)) {
        workload->server =
            arena_printf(arena, "%.*s -u root%s%s", memcached, workload->server,
                         regex_matches("\\s(-l|--listen)", workload->server) ? "" : " -l 127.0.0.1",
                         workload->server + memcached);
        strings_add(workload->remarks,
                    "memcached will run as root, since no other user can reach this folder");
    } else if (memcached || is_postgres) {
        strings_add(workload->keys, "user: nobody            # if buildoff runs as root");
    }
    if (!is_postgres || workload->server_keys->len)
        return;
    strings_add(workload->server_keys, "ready: {log: ready to accept connections}");
    strings_add(workload->server_keys, "stop: SIGINT");
    if (!strstr(workload->server, "DATA"))
        strings_add(workload->server_keys,
                    "lifetime: run         # since all variants share one database");
    strings_add(workload->remarks, "to run side by side, each variant needs a database of its own: "
                                   "a 'setup' that makes one in $DATA");
}

bool starter_serve(Arena *arena, const char *folder, FirstWorkload *workload, GError **error)
{
    const Generator *generator = NULL;
    for (size_t i = 0; !generator && i < G_N_ELEMENTS(generators); i++)
        generator = find_program(workload->run, generators[i].programs) ? &generators[i] : NULL;
    if (!share_port(arena, generator, workload, error))
        return false;
    suit_known_server(arena, folder, workload);
    if (!generator) {
        strings_add(workload->remarks,
                    "the client is no load generator that buildoff knows, so its time is measured. "
                    "If it runs for a fixed time, give it a 'metric'");
        return true;
    }
    workload->metric = generator->metric;
    g_autofree char *unfiltered =
        regex_first("\\A([^|\\n]*?) *\\| *(?:e?grep|tail|head|awk|sed|cat)\\b", workload->run);
    if (unfiltered) {
        workload->run = arena_text(arena, unfiltered);
        strings_add(workload->remarks, "the pipe after the client is left out, since all its "
                                       "output is needed to see failed requests");
    }
    if (g_str_equal(generator->metric, "ab") && regex_matches("://[^/\\s'\"]+\\z", workload->run))
        workload->run = arena_printf(arena, "%s/", workload->run);
    if (!regex_matches(arena_printf(arena, "\\s(%s)(?![a-zA-Z-])", generator->has_length),
                       workload->run))
        workload->run = add_option(arena, workload->run, generator, generator->length);
    else if (regex_matches("\\s(-[dDTtz] ?|--(duration|time|test-time)[= "
                           "])(([1-9]\\d+|[5-9])s?|\\d+m)(\\s|$)",
                           workload->run))
        strings_add(workload->remarks, "many runs of about a second tell more than a few long "
                                       "ones; consider shortening the client's");
    if (g_str_equal(generator->metric, "memcaslap"))
        suit_memcaslap(arena, generator, workload);
    /* So that only the server differs. */
    const char *run = workload->run;
    if (g_str_has_prefix(run, "$PREFIX/") || g_str_has_prefix(run, "$BUILD/"))
        workload->run = arena_printf(arena, "$BASELINE_%s", run + 1);
    return true;
}
