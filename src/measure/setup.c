#include "measure/setup.h"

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

static void setup_free(void *thing)
{
    Setup *setup = thing;
    server_free(setup->server);
    launcher_free(setup->keeper);
    arena_free(setup->arena);
}

SetupList *setups_new(void)
{
    return list_new_owning(setup_free);
}

/* Whether `command`, or a script that it names, reads the parameter. */
static bool reads_parameter(const RunContext *context, const char *command, const char *name)
{
    if (!command)
        return false;
    g_autofree char *braced = g_strdup_printf("{%s}", name);
    g_auto(GStrv) words = g_strsplit_set(command, " \n;&|", -1);
    bool reads = words_mention(command, name) || strstr(command, braced);
    for (char **word = words; *word && !reads; word++) {
        g_autoptr(Strings) expanded = words_split(*word, context->environment, NULL);
        g_autofree char *path =
            expanded && expanded->len == 1 ? path_resolve(AT(expanded, 0), context->folder) : NULL;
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

static bool any_reads(const RunContext *context, const char *const *commands, size_t count,
                      const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (reads_parameter(context, commands[i], name))
            return true;
    return false;
}

/* A parameter that the run does not show a use for may be meant for the server's environment. */
static Params *params_of_setup(const Setup *setup, const Params *params)
{
    const Workload *workload = setup->workload;
    const ServerSpec *server = workload->server ? workload->server : &(ServerSpec){0};
    const char *const once[] = {setup->commands.setup, server->start, server->ready_port,
                                server->ready_command, server->stop_command};
    const char *const each_run[] = {setup->commands.run, setup->commands.prepare, workload->copies,
                                    workload->input, workload->metric.operations};
    Params *own = arena_list(setup->arena);
    EACH (const Param, param, params)
        if (any_reads(setup->context, once, G_N_ELEMENTS(once), param->name) ||
            (workload->server &&
             !any_reads(setup->context, each_run, G_N_ELEMENTS(each_run), param->name)))
            params_add(setup->arena, own, param->name, param->value);
    return own;
}

static GHashTable *environment_with(const Setup *setup, const Params *params)
{
    GHashTable *environment = environment_copy(setup->environment);
    params_export(params ? params : setup->params, environment);
    return environment;
}

Command *setup_command(const Setup *setup, const char *text, const Params *params, Purpose purpose,
                       GError **error)
{
    const RunContext *context = setup->context;
    const Workload *workload = setup->workload;
    g_autoptr(GHashTable) environment = environment_with(setup, params);
    if (context->training && purpose == FOR_CHORE) {
        g_autofree char *discarded = path_join(context->data, "discarded-profile");
        if (folder_make(discarded, NULL))
            chmod(discarded, 0777);
        profile_divert(environment, discarded);
    }
    g_autofree char *filled = context->variant->run.commands.run
                                  ? params_paste(text, params ? params : setup->params)
                                  : g_strdup(text);
    g_autoptr(Command) command = purpose == FOR_CHORE
                                     ? command_shell(filled, environment, context->folder)
                                     : command_parse(filled, environment, context->folder, error);
    const char *cpus = purpose == FOR_RUN      ? workload->pin_run
                       : purpose == FOR_SERVER ? workload->pin_server
                                               : NULL;
    bool ready = command && command_set_user(command, workload->user, error) &&
                 (!cpus || cpus_parse(cpus, command->cpus, error));
    if (ready && purpose != FOR_CHORE && setup->wrappers[purpose])
        EACH (const char, word, setup->wrappers[purpose])
            list_insert(command->arguments, word_index, g_strdup(word));
    return ready ? g_steal_pointer(&command) : NULL;
}

char *setup_substitute(const Setup *setup, const char *text, const Params *params, GError **error)
{
    g_autoptr(GHashTable) environment = environment_with(setup, params);
    return words_substitute(text, environment, error);
}

bool setup_count(const Setup *setup, const char *text, const Params *params, int64_t most,
                 int64_t *count, GError **error)
{
    g_autofree char *digits = setup_substitute(setup, text, params, error);
    return digits && parse_integer(digits, 1, most, count, error);
}

static void choose_port(Setup *setup)
{
    setup->port = port_choose();
    g_hash_table_replace(setup->environment, g_strdup("PORT"), g_strdup_printf("%d", setup->port));
}

static bool make_data_folder(Setup *setup, guint number, GError **error)
{
    setup->data = arena_printf(setup->arena, "%s/%u", setup->context->data, number);
    table_set(setup->environment, "DATA", setup->data);
    choose_port(setup);
    g_autoptr(Command) owner = setup_command(setup, "true", NULL, FOR_CHORE, error);
    return owner && folder_reset(setup->data, error) &&
           (owner->uid < 0 || chown(setup->data, (uid_t)owner->uid, (gid_t)owner->gid) == 0 ||
            fail_errno(error, "cannot hand over %s", setup->data));
}

static void note_written_files(Setup *setup, const Trace *trace)
{
    g_autoptr(Strings) written = table_sorted_keys(trace->written);
    EACH (const char, path, written)
        if (!path_inside(path, setup->data) && !path_inside(path, "/proc") && is_file(path))
            g_hash_table_insert(setup->set_up_files, g_strdup(path), fingerprint_of(path));
}

static bool run_setup(Setup *setup, Trace *all_setups, GError **error)
{
    g_autoptr(Trace) trace = trace_new();
    g_autoptr(Command) command =
        setup_command(setup, setup->commands.setup, NULL, FOR_CHORE, error);
    const char *log = setup->data ? arena_printf(setup->arena, "%s-setup.log", setup->data) : NULL;
    g_auto(Descriptor) fd =
        log ? open(log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666)
            : memfd_create("setup", MFD_CLOEXEC);
    if (!command || (fd < 0 && !fail_errno(error, "cannot write the log of the setup")))
        return false;
    /* sudo cannot gain its rights while it is watched. */
    Launch launch = {.command = command,
                     .log = fd,
                     .trace = strstr(setup->commands.setup, "sudo") ? NULL : trace};
    Batch batch = {.launches = &launch, .count = 1, .strays = STRAYS_KEEP};
    if (!(setup->keeper = launcher_new(error)) || !launcher_run(setup->keeper, &batch, error))
        return false;
    note_written_files(setup, trace);
    trace_merge(all_setups, trace);
    g_autofree char *failure = launch_failure(&launch);
    if (!failure)
        return true;
    char end[4096];
    size_t size = file_peek(arena_printf(setup->arena, "/proc/self/fd/%d", fd), -(off_t)sizeof end,
                            end, sizeof end);
    g_autofree char *quoted = log ? quote_log(failure, log) : quote_output(failure, end, size);
    return fail(error, "the setup %s", quoted);
}

Setup *setup_for(SetupList *setups, const RunContext *context, const Workload *workload,
                 const Params *params, Trace *trace, GError **error)
{
    Arena *arena = arena_new();
    Setup *setup = arena_make(arena, Setup);
    *setup =
        (Setup){.arena = arena,
                .context = context,
                .workload = workload,
                .set_up_files = arena_take_table(arena, table_new()),
                .commands = context->variant->run.commands.run ? context->variant->run.commands
                                                               : workload->commands,
                .environment = arena_take_table(arena, environment_copy(context->environment))};
    setup->params = params_of_setup(setup, params);
    setup->key = arena_take_text(arena, params_label(workload->name, setup->params));
    Setup *known = FIND(setups, key, setup->key);
    if (known) {
        setup_free(setup);
        return known;
    }
    list_add(setups, setup);
    bool ready = (!context->data || make_data_folder(setup, setups->len, error)) &&
                 (!setup->commands.setup || run_setup(setup, trace, error));
    return ready ? setup : NULL;
}

/* A workload's own timeout is a hint of how slow its server may be. */
static void set_time_limits(const Setup *setup, ServerPlan *plan)
{
    const double usual_start = 30, usual_stop = 10, least = 3, once_killed = 1;
    double given = plan->spec->timeout, hint = setup->workload->timeout;
    plan->start_seconds = given > 0 ? given : hint > 0 ? MAX(hint, least) : usual_start;
    plan->stop_seconds = given > 0 ? given : hint > 0 ? CLAMP(hint, least, usual_stop) : usual_stop;
    plan->start_seconds *= MAX(1, setup->slowdown);
    plan->stop_seconds *= MAX(1, setup->slowdown);
    if (setup->server_was_killed && plan->spec->stop != STOP_BY_ITSELF)
        plan->stop_seconds = MIN(plan->stop_seconds, once_killed);
}

static bool start_server(Setup *setup, Trace *trace, GError **error)
{
    const ServerSpec *spec = setup->workload->server;
    int64_t port = 0;
    if (spec->ready_port && !setup_count(setup, spec->ready_port, NULL, UINT16_MAX, &port, error))
        return false;
    ServerPlan plan = {.spec = spec,
                       .port = (int)port,
                       .trace = trace,
                       .log = arena_printf(setup->arena, "%s-server.log", setup->data),
                       .start = setup_command(setup, spec->start, NULL, FOR_SERVER, error)};
    if (!plan.start)
        return false;
    plan.ready = spec->ready_command
                     ? setup_command(setup, spec->ready_command, NULL, FOR_CHORE, NULL)
                     : NULL;
    plan.stop =
        spec->stop_command ? setup_command(setup, spec->stop_command, NULL, FOR_CHORE, NULL) : NULL;
    set_time_limits(setup, &plan);
    return (setup->server = server_start(plan, error));
}

/* The port stays as long as it can, since the setup may have written it into a file. */
bool setup_start_server(Setup *setup, Trace *trace, GError **error)
{
    if (!setup->changes_port) {
        g_autoptr(GError) problem = NULL;
        bool was_free = port_is_free(setup->port);
        if (!was_free && !setup->commands.setup) {
            choose_port(setup);
            was_free = true;
        }
        if (start_server(setup, trace, &problem))
            return true;
        if (was_free || is_interruption(problem))
            return pass_on(error, &problem);
        setup->changes_port = true;
    }
    choose_port(setup);
    return start_server(setup, trace, error);
}

bool setup_stop_server(Setup *setup, JobResult *result, GError **error)
{
    g_autoptr(Server) server = g_steal_pointer(&setup->server);
    bool killed = false, stopped = !server || server_stop(server, &killed, error);
    setup->server_was_killed |= killed;
    if (server && result)
        *result = *server_result(server);
    return stopped;
}
