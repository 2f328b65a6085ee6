#include "measure/station.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/units.h"
#include "base/words.h"
#include "measure/ports.h"
#include "process/tool.h"
#include "toolchain/toolchain.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_SCRIPT = 65536 };

static void station_free(void *thing)
{
    Station *station = thing;
    server_free(station->server);
    launcher_free(station->keeper);
    arena_free(station->arena);
}

StationList *stations_new(void)
{
    return list_new_owning(station_free);
}

/* Whether `command`, or a script that it names, reads the parameter. */
static bool reads_parameter(const Site *site, const char *command, const char *name)
{
    if (!command)
        return false;
    g_autofree char *braced = g_strdup_printf("{%s}", name);
    g_auto(GStrv) words = g_strsplit_set(command, " \n;&|", -1);
    bool reads = words_mention(command, name) || strstr(command, braced);
    for (char **word = words; *word && !reads; word++) {
        g_autoptr(Strings) expanded = words_split(*word, site->environment, NULL);
        g_autofree char *path =
            expanded && expanded->len == 1 ? path_resolve(AT(expanded, 0), site->folder) : NULL;
        g_autoptr(GString) script =
            path && is_file(path) ? file_read(path, LONGEST_SCRIPT, NULL) : NULL;
        g_autofree char *quoted =
            g_strdup_printf("[\"'({]%s\\b", name); /* os.environ["scale"], $(scale) */
        reads =
            script && g_utf8_validate_len(script->str, script->len, NULL) &&
            (words_mention(script->str, name) || g_regex_match_simple(quoted, script->str, 0, 0));
    }
    return reads;
}

static bool any_reads(const Site *site, const char *const *commands, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (reads_parameter(site, commands[i], name))
            return true;
    return false;
}

/* A parameter that the run does not show a use for may be meant for the server's environment. */
static Params *params_of_station(const Station *station, const Params *params)
{
    const Workload *workload = station->workload;
    const ServerSpec *server = workload->server ? workload->server : &(ServerSpec){0};
    const char *const once[] = {station->commands.setup, server->start, server->ready_port,
                                server->ready_command, server->stop_command};
    const char *const each_run[] = {station->commands.run, station->commands.prepare,
                                    workload->copies, workload->input, workload->metric.operations};
    Params *own = arena_list(station->arena);
    EACH (const Param, param, params)
        if (any_reads(station->site, once, G_N_ELEMENTS(once), param->name) ||
            (workload->server &&
             !any_reads(station->site, each_run, G_N_ELEMENTS(each_run), param->name)))
            params_add(station->arena, own, param->name, param->value);
    return own;
}

static GHashTable *environment_with(const Station *station, const Params *params)
{
    GHashTable *environment = environment_copy(station->environment);
    params_export(params ? params : station->params, environment);
    return environment;
}

Command *station_command(const Station *station, const char *text, const Params *params,
                         Purpose purpose, GError **error)
{
    const Site *site = station->site;
    const Workload *workload = station->workload;
    g_autoptr(GHashTable) environment = environment_with(station, params);
    if (site->training && purpose == FOR_CHORE) {
        g_autofree char *discarded = path_join(site->data, "discarded-profile");
        if (folder_make(discarded, NULL))
            chmod(discarded, 0777);
        profile_divert(environment, discarded);
    }
    g_autofree char *filled = site->variant->commands.run
                                  ? params_paste(text, params ? params : station->params)
                                  : g_strdup(text);
    g_autoptr(Command) command = purpose == FOR_CHORE
                                     ? command_shell(filled, environment, site->folder)
                                     : command_parse(filled, environment, site->folder, error);
    const char *cpus = purpose == FOR_RUN      ? workload->pin_run
                       : purpose == FOR_SERVER ? workload->pin_server
                                               : NULL;
    bool ready = command && command_set_user(command, workload->user, error) &&
                 (!cpus || cpus_parse(cpus, command->cpus, error));
    if (ready && purpose != FOR_CHORE && station->wrappers[purpose])
        EACH (const char, word, station->wrappers[purpose])
            list_insert(command->arguments, word_index, g_strdup(word));
    return ready ? g_steal_pointer(&command) : NULL;
}

char *station_substitute(const Station *station, const char *text, const Params *params,
                         GError **error)
{
    g_autoptr(GHashTable) environment = environment_with(station, params);
    return words_substitute(text, environment, error);
}

bool station_count(const Station *station, const char *text, const Params *params, int64_t most,
                   int64_t *count, GError **error)
{
    g_autofree char *digits = station_substitute(station, text, params, error);
    return digits && parse_integer(digits, 1, most, count, error);
}

static void choose_port(Station *station)
{
    station->port = port_choose();
    g_hash_table_replace(station->environment, g_strdup("PORT"),
                         g_strdup_printf("%d", station->port));
}

static bool make_data_folder(Station *station, guint number, GError **error)
{
    station->data = arena_printf(station->arena, "%s/%u", station->site->data, number);
    table_set(station->environment, "DATA", station->data);
    choose_port(station);
    g_autoptr(Command) owner = station_command(station, "true", NULL, FOR_CHORE, error);
    return owner && folder_reset(station->data, error) &&
           (owner->uid < 0 || chown(station->data, (uid_t)owner->uid, (gid_t)owner->gid) == 0 ||
            fail_errno(error, "cannot hand over %s", station->data));
}

static void note_written_files(Station *station, const Trace *trace)
{
    g_autoptr(Strings) written = table_sorted_keys(trace->written);
    EACH (const char, path, written)
        if (!path_inside(path, station->data) && !path_inside(path, "/proc") && is_file(path))
            g_hash_table_insert(station->set_up_files, g_strdup(path), fingerprint_of(path));
}

static bool run_setup(Station *station, Trace *all_setups, GError **error)
{
    g_autoptr(Trace) trace = trace_new();
    g_autoptr(Command) command =
        station_command(station, station->commands.setup, NULL, FOR_CHORE, error);
    const char *log =
        station->data ? arena_printf(station->arena, "%s-setup.log", station->data) : NULL;
    g_auto(Descriptor) fd =
        log ? open(log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666)
            : memfd_create("setup", MFD_CLOEXEC);
    if (!command || (fd < 0 && !fail_errno(error, "cannot write the log of the setup")))
        return false;
    /* sudo cannot gain its rights while it is watched. */
    Launch launch = {.command = command,
                     .log = fd,
                     .trace = strstr(station->commands.setup, "sudo") ? NULL : trace};
    Batch batch = {.launches = &launch, .count = 1, .strays = STRAYS_KEEP};
    if (!(station->keeper = launcher_new(error)) || !launcher_run(station->keeper, &batch, error))
        return false;
    note_written_files(station, trace);
    trace_merge(all_setups, trace);
    g_autofree char *failure = launch_failure(&launch);
    if (!failure)
        return true;
    char end[4096];
    size_t size = file_peek(arena_printf(station->arena, "/proc/self/fd/%d", fd),
                            -(off_t)sizeof end, end, sizeof end);
    g_autofree char *quoted = log ? quote_log(failure, log) : quote_output(failure, end, size);
    return fail(error, "the setup %s", quoted);
}

Station *station_for(StationList *stations, const Site *site, const Workload *workload,
                     const Params *params, Trace *trace, GError **error)
{
    Arena *arena = arena_new();
    Station *station = arena_make(arena, Station);
    *station = (Station){
        .arena = arena,
        .site = site,
        .workload = workload,
        .set_up_files = arena_take_table(arena, table_new()),
        .commands = site->variant->commands.run ? site->variant->commands : workload->commands,
        .environment = arena_take_table(arena, environment_copy(site->environment))};
    station->params = params_of_station(station, params);
    station->key = arena_take_text(arena, params_label(workload->name, station->params));
    Station *known = FIND(stations, key, station->key);
    if (known) {
        station_free(station);
        return known;
    }
    list_add(stations, station);
    bool ready = (!site->data || make_data_folder(station, stations->len, error)) &&
                 (!station->commands.setup || run_setup(station, trace, error));
    return ready ? station : NULL;
}

/* A workload's own timeout is a hint of how slow its server may be. */
static void set_time_limits(const Station *station, ServerPlan *plan)
{
    const double usual_start = 30, usual_stop = 10, least = 3, once_killed = 1;
    double given = plan->spec->timeout, hint = station->workload->timeout;
    plan->start_seconds = given > 0 ? given : hint > 0 ? MAX(hint, least) : usual_start;
    plan->stop_seconds = given > 0 ? given : hint > 0 ? CLAMP(hint, least, usual_stop) : usual_stop;
    plan->start_seconds *= MAX(1, station->slowdown);
    plan->stop_seconds *= MAX(1, station->slowdown);
    if (station->server_was_killed && plan->spec->stop != STOP_BY_ITSELF)
        plan->stop_seconds = MIN(plan->stop_seconds, once_killed);
}

static bool start_server(Station *station, Trace *trace, GError **error)
{
    const ServerSpec *spec = station->workload->server;
    int64_t port = 0;
    if (spec->ready_port &&
        !station_count(station, spec->ready_port, NULL, UINT16_MAX, &port, error))
        return false;
    ServerPlan plan = {.spec = spec,
                       .port = (int)port,
                       .trace = trace,
                       .log = arena_printf(station->arena, "%s-server.log", station->data),
                       .start = station_command(station, spec->start, NULL, FOR_SERVER, error)};
    if (!plan.start)
        return false;
    plan.ready = spec->ready_command
                     ? station_command(station, spec->ready_command, NULL, FOR_CHORE, NULL)
                     : NULL;
    plan.stop = spec->stop_command
                    ? station_command(station, spec->stop_command, NULL, FOR_CHORE, NULL)
                    : NULL;
    set_time_limits(station, &plan);
    return (station->server = server_start(plan, error));
}

/* The port stays as long as it can, since the setup may have written it into a file. */
bool station_start_server(Station *station, Trace *trace, GError **error)
{
    if (!station->changes_port) {
        g_autoptr(GError) problem = NULL;
        bool was_free = port_is_free(station->port);
        if (!was_free && !station->commands.setup) {
            choose_port(station);
            was_free = true;
        }
        if (start_server(station, trace, &problem))
            return true;
        if (was_free || is_interruption(problem))
            return pass_on(error, &problem);
        station->changes_port = true;
    }
    choose_port(station);
    return start_server(station, trace, error);
}

bool station_stop_server(Station *station, JobResult *result, GError **error)
{
    g_autoptr(Server) server = g_steal_pointer(&station->server);
    bool killed = false, stopped = !server || server_stop(server, &killed, error);
    station->server_was_killed |= killed;
    if (server && result)
        *result = *server_result(server);
    return stopped;
}
