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

void setup_free(Setup *setup)
{
    if (!setup)
        return;
    launcher_free(setup->keeper);
    EACH (const DataFolder, folder, setup->folders) {
        snapshot_free(folder->snapshot);
        tree_remove(folder->path, NULL);
    }
    arena_free(setup->arena);
}

/* Nothing shows which parameters a command reads, so it depends on all that it is given. */
static Params *params_of_setup(const Setup *setup, const Params *params)
{
    const Workload *workload = setup->workload;
    Params *own = arena_list(setup->arena);
    EACH (const Param, param, params)
        if ((processes_find(setup->processes, ROLE_SETUP) || workload->services->len) &&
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

Command *setup_command(const Setup *setup, const ProcessSpec *process, const Params *params,
                       GError **error)
{
    const RunContext *context = setup->context;
    const Workload *workload = setup->workload;
    g_autoptr(GHashTable) environment = environment_with(setup, params);
    bool is_step = process->role == ROLE_SETUP || process->role == ROLE_PREPARE;
    if (context->training && is_step) {
        g_autofree char *discarded = path_join(context->data, "discarded-profile");
        if (folder_make(discarded, NULL))
            chmod(discarded, 0777);
        profile_divert(environment, discarded);
    }
    g_autofree char *filled = context->spec->processes
                                  ? params_paste(process->command, params ? params : setup->params)
                                  : g_strdup(process->command);
    g_autoptr(Command) command = is_step || context->spec->through_shell
                                     ? command_shell(filled, environment, context->folder)
                                     : command_parse(filled, environment, context->folder, error);
    bool ready = command && command_set_user(command, workload->user, error) &&
                 (!process->cpus || cpus_parse(process->cpus, command->cpus, error));
    if (ready && context->preload &&
        (workload_has_server(workload) ? process->measured : process->role == ROLE_CLIENT))
        add_preload(command, context->preload);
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

void setup_choose_port(Setup *setup, const char *variable)
{
    setup->ports_chosen++;
    g_hash_table_replace(setup->environment, g_strdup(variable),
                         g_strdup_printf("%d", port_choose()));
}

int setup_port(const Setup *setup, const char *variable)
{
    return (int)g_ascii_strtoll(g_hash_table_lookup(setup->environment, variable), NULL, 10);
}

static bool make_data_folders(const Setup *setup, GError **error)
{
    g_autoptr(Command) owner = command_new("true", NULL);
    if (!command_set_user(owner, setup->workload->user, error))
        return false;
    EACH (const DataFolder, folder, setup->folders) {
        if (!folder_reset(folder->path, error))
            return false;
        if (owner->uid >= 0 && chown(folder->path, (uid_t)owner->uid, (gid_t)owner->gid) != 0)
            return fail_errno(error, "cannot hand over %s", folder->path);
    }
    return true;
}

bool setup_holds(const Setup *setup, const char *path)
{
    EACH (const DataFolder, folder, setup->folders)
        if (path_inside(path, folder->path))
            return true;
    return false;
}

static void note_written_files(Setup *setup, const Trace *trace)
{
    g_autoptr(Strings) written = table_sorted_keys(trace->written);
    EACH (const char, path, written)
        if (!setup_holds(setup, path) && !path_inside(path, "/proc") && is_file(path))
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
    const ProcessSpec *step = processes_find(setup->processes, ROLE_SETUP);
    if (!make_data_folders(setup, error))
        return false;
    if (!step)
        return true;
    g_autoptr(Command) command = setup_command(setup, step, NULL, error);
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
    kind.process = g_intern_string(SETUP_NAME);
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

Setup *setup_new(const RunContext *context, const Workload *workload, const Params *params)
{
    Arena *arena = arena_new();
    Setup *setup = arena_make(arena, Setup);
    *setup = (Setup){.arena = arena,
                     .context = context,
                     .workload = workload,
                     .processes = workload_processes(workload, context->spec),
                     .environment = arena_take_table(arena, environment_copy(context->environment)),
                     .folders = arena_list(arena),
                     .trace = trace_in(arena),
                     .set_up_files = arena_take_table(arena, table_new())};
    setup->params = params_of_setup(setup, params);
    setup->key = arena_take_text(arena, params_label(workload->name, setup->params));
    return setup;
}

/* `owner` may be NULL for a server that the workload lacks. */
static void add_folder_and_port(Setup *setup, const char *path, const ProcessSpec *owner)
{
    DataFolder *folder = arena_make(setup->arena, DataFolder);
    *folder = (DataFolder){.path = path, .owner = owner};
    list_add(setup->folders, folder);
    table_set(setup->environment, owner ? owner->data_variable : "DATA", path);
    setup_choose_port(setup, owner ? owner->port_variable : "PORT");
}

bool setup_run(Setup *setup, guint number, GError **error)
{
    const RunContext *context = setup->context;
    const ProcessSpecList *services = setup->workload->services;
    if (context->data) {
        setup->data =
            arena_printf(setup->arena, "%s/%d-%u", context->data, context->number, number);
        add_folder_and_port(setup, setup->data, FIND(services, name, SERVER_NAME));
    }
    EACH (const ProcessSpec, service, services)
        if (!g_str_equal(service->name, SERVER_NAME))
            add_folder_and_port(
                setup, arena_printf(setup->arena, "%s-%s", setup->data, service->name), service);
    return watch_setup(setup, error);
}
