#include "measure/setup.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/units.h"
#include "base/words.h"
#include "process/interrupt.h"
#include "process/tool.h"
#include "process/tree.h"
#include "procfs/ports.h"
#include "toolchain/toolchain.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void setup_free(void *thing)
{
    Setup *setup = thing;
    server_free(setup->server);
    launcher_free(setup->keeper);
    if (setup->data)
        tree_remove(setup->data, NULL);
    arena_free(setup->arena);
}

SetupList *setups_new(void)
{
    return list_new_owning(setup_free);
}

/* Nothing shows which parameters a command reads, so it depends on all that it is given. */
static Params *params_of_setup(const Setup *setup, const Params *params)
{
    const Workload *workload = setup->workload;
    Params *own = arena_list(setup->arena);
    EACH (const Param, param, params)
        if ((setup->commands.setup || workload->server) &&
            (!workload->setup_params || strings_have(workload->setup_params, param->name)))
            params_add(setup->arena, own, param->name, param->value);
    return own;
}

static GHashTable *environment_with(const Setup *setup, const Params *params)
{
    GHashTable *environment = environment_copy(setup->environment);
    params_export(params ? params : setup->params, environment);
    return environment;
}

static void add_preload(Command *command, const Strings *libraries)
{
    const char *others = g_hash_table_lookup(command->environment, "LD_PRELOAD");
    g_autofree char *own = strings_join(libraries, ":");
    if (libraries->len)
        g_hash_table_replace(command->environment, g_strdup("LD_PRELOAD"),
                             g_strjoin(":", own, others, NULL));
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
    g_autofree char *filled = context->spec->commands.run
                                  ? params_paste(text, params ? params : setup->params)
                                  : g_strdup(text);
    g_autoptr(Command) command = purpose == FOR_CHORE || context->spec->through_shell
                                     ? command_shell(filled, environment, context->folder)
                                     : command_parse(filled, environment, context->folder, error);
    const char *cpus = purpose == FOR_RUN      ? workload->pin_run
                       : purpose == FOR_SERVER ? workload->pin_server
                                               : NULL;
    bool ready = command && command_set_user(command, workload->user, error) &&
                 (!cpus || cpus_parse(cpus, command->cpus, error));
    if (ready && context->preload && purpose == (workload->server ? FOR_SERVER : FOR_RUN))
        add_preload(command, context->preload);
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

static bool make_data_folder(Setup *setup, GError **error)
{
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

bool setup_has_processes(const Setup *setup)
{
    if (!setup->keeper)
        return false;
    g_autoptr(ProcessList) tree = process_tree(launcher_pid(setup->keeper));
    EACH (const Process, process, tree)
        if (process_index && !process->ended)
            return true;
    return false;
}

static bool run_setup(Setup *setup, Trace *trace, GError **error)
{
    g_clear_pointer(&setup->keeper, launcher_free);
    if (setup->data && !make_data_folder(setup, error))
        return false;
    if (!setup->commands.setup)
        return true;
    g_autoptr(Command) command =
        setup_command(setup, setup->commands.setup, NULL, FOR_CHORE, error);
    const char *log = setup->data ? arena_printf(setup->arena, "%s-setup.log", setup->data) : NULL;
    g_auto(Descriptor) fd =
        log ? open(log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666)
            : memfd_create("setup", MFD_CLOEXEC);
    if (!command || (fd < 0 && !fail_errno(error, "cannot write the log of the setup")))
        return false;
    Launch launch = {.command = command, .log = fd, .trace = trace};
    Batch batch = {.launches = &launch, .count = 1, .strays = STRAYS_KEEP};
    if (!(setup->keeper = launcher_new(error)) || !launcher_run(setup->keeper, &batch, error))
        return false;
    if (!setup_has_processes(setup))
        g_clear_pointer(&setup->keeper, launcher_free);
    g_autofree char *failure = launch_problem(&launch);
    if (!failure)
        return true;
    char end[4096];
    size_t size = file_peek(arena_printf(setup->arena, "/proc/self/fd/%d", fd), -(off_t)sizeof end,
                            end, sizeof end);
    g_autofree char *quoted = log ? quote_log(failure, log) : quote_output(failure, end, size);
    Failure kind = launch_failure(&launch);
    kind.process = g_intern_string("setup");
    return fail_as(error, kind, "the setup %s", quoted);
}

/* A setup that the watching got in the way of is done again without. */
static bool watch_setup(Setup *setup, GError **error)
{
    g_autoptr(GError) problem = NULL;
    bool done = run_setup(setup, setup->trace, &problem);
    if ((setup->trace->skipped = setup->trace->hindered && interrupt_check(NULL))) {
        g_clear_error(&problem);
        done = run_setup(setup, NULL, &problem);
    }
    note_written_files(setup, setup->trace);
    return done || pass_on(error, &problem);
}

Setup *setup_for(SetupList *setups, const RunContext *context, const Workload *workload,
                 const Params *params, GError **error)
{
    Arena *arena = arena_new();
    Setup *setup = arena_make(arena, Setup);
    *setup = (Setup){
        .arena = arena,
        .context = context,
        .workload = workload,
        .trace = trace_in(arena),
        .set_up_files = arena_take_table(arena, table_new()),
        .commands = context->spec->commands.run ? context->spec->commands : workload->commands,
        .environment = arena_take_table(arena, environment_copy(context->environment))};
    setup->params = params_of_setup(setup, params);
    setup->key = arena_take_text(arena, params_label(workload->name, setup->params));
    Setup *known = FIND(setups, key, setup->key);
    if (known) {
        setup_free(setup);
        return known;
    }
    list_add(setups, setup);
    if (context->data) {
        setup->data = arena_printf(arena, "%s/%d-%u", context->data, context->number, setups->len);
        table_set(setup->environment, "DATA", setup->data);
        choose_port(setup);
    }
    return watch_setup(setup, error) ? setup : NULL;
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
    bool stopped = !server || server_stop(server, error);
    setup->server_was_killed |= server && server_state(server) == SERVICE_KILLED;
    if (server && result)
        *result = *server_result(server);
    return stopped;
}
