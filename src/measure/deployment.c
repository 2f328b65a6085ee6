#include "measure/deployment.h"

#include "base/files.h"
#include "measure/deployment_parts.h"
#include "measure/reset.h"

/* C++'s regular expressions refuse much longer patterns. */
enum { LONGEST_FILTER = 24000 };

DEFINE_LIST(ServicesList, Services)

struct Setups {
    ServicesList *all; /* each with its Setup */
};

Setups *setups_new(Arena *arena)
{
    Setups *setups = arena_make(arena, Setups);
    setups->all = arena_take_list(arena, list_new_owning((GDestroyNotify)services_free));
    return setups;
}

void setups_clear(Setups *setups)
{
    list_truncate(setups->all, 0);
}

static Services *find_or_set_up(Setups *setups, const RunContext *context, const Cell *cell,
                                GError **error)
{
    g_autoptr(Setup) setup = setup_new(context, cell->workload, cell->params);
    EACH (Services, known, setups->all)
        if (g_str_equal(services_setup(known)->key, setup->key))
            return known;
    Services *services = services_new(g_steal_pointer(&setup));
    list_add(setups->all, services);
    Setup *made = services_setup(services);
    return setup_run(made, setups->all->len, error) && reset_prepare(made, error) ? services : NULL;
}

static void deployment_free(void *thing)
{
    Deployment *deployment = thing;
    command_free(deployment->client);
    command_free(deployment->prepare);
    outcome_clear(&deployment->first);
    list_free(deployment->chosen);
    g_free(deployment);
}

static bool set_input(const Deployment *deployment, const char *input, GError **error)
{
    const RunContext *context = deployment->setup->context;
    g_autofree char *path =
        is_file(input) ? g_strdup(input)
                       : setup_substitute(deployment->setup, input, deployment->params, error);
    if (!path)
        return false;
    g_autofree char *pasted = params_paste(path, deployment->params);
    deployment->client->input =
        path_resolve(pasted, context->data ? g_hash_table_lookup(context->environment, "STUDY")
                                           : context->folder);
    return true;
}

static void steer_suite(const Deployment *deployment)
{
    const ToolReader *tool = deployment->rules->tool;
    GHashTable *environment = deployment->client->environment;
    if (tool && tool->length_variable && !deployment->as_written &&
        !g_hash_table_contains(environment, tool->length_variable))
        table_set(environment, tool->length_variable, tool->length);
    if (tool && deployment->chosen)
        g_hash_table_replace(environment, g_strdup(tool->filter_variable),
                             tool->filter(deployment->chosen));
}

bool deployment_update_commands(Deployment *deployment, GError **error)
{
    const Setup *setup = deployment->setup;
    if (deployment->client && deployment->ports_chosen == setup->ports_chosen)
        return true;
    const ProcessSpec *client = processes_find(setup->processes, ROLE_CLIENT),
                      *prepare = processes_find(setup->processes, ROLE_PREPARE);
    g_clear_pointer(&deployment->client, command_free);
    g_clear_pointer(&deployment->prepare, command_free);
    deployment->ports_chosen = setup->ports_chosen;
    if (!(deployment->client = setup_command(setup, client, deployment->params, error)))
        return false;
    steer_suite(deployment);
    return (!prepare ||
            (deployment->prepare = setup_command(setup, prepare, deployment->params, error))) &&
           (!setup->workload->input || set_input(deployment, setup->workload->input, error));
}

Deployment *deployment_new(Arena *arena, Setups *setups, const RunContext *context,
                           const Cell *cell, const OutputRules *rules, GError **error)
{
    const Workload *workload = cell->workload;
    const Params *params = cell->params;
    Services *services = find_or_set_up(setups, context, cell, error);
    if (!services)
        return NULL;
    Setup *setup = services_setup(services);
    Deployment *deployment = arena_keep(arena, g_new(Deployment, 1), deployment_free);
    *deployment = (Deployment){.setup = setup,
                               .services = services,
                               .params = params,
                               .rules = rules,
                               .copies = 1,
                               .timeout = workload_first_timeout(workload)};
    bool ready =
        deployment_update_commands(deployment, error) &&
        (!workload->copies ||
         setup_count(setup, workload->copies, params, MAX_COPIES, &deployment->copies, error)) &&
        (!workload->metric.operations || setup_count(setup, workload->metric.operations, params,
                                                     INT64_MAX, &deployment->operations, error));
    return ready ? deployment : NULL;
}

bool deployment_choose_cases(Deployment *deployment, const Strings *cases, bool as_written)
{
    const ToolReader *tool = deployment->rules->tool;
    /* What `expect` looks for might be filtered out. */
    g_autofree char *filter = cases && tool && tool->filter && !deployment->setup->workload->expect
                                  ? tool->filter(cases)
                                  : NULL;
    if (!filter && !deployment->chosen && as_written == deployment->as_written)
        return false;
    deployment->as_written = as_written;
    g_clear_pointer(&deployment->chosen, list_free);
    if (filter && strlen(filter) <= LONGEST_FILTER)
        deployment->chosen = strings_copy(cases);
    deployment->ports_chosen = -1; /* so that its commands are made anew */
    return deployment->chosen;
}

bool deployment_has_shortcuts(const Deployment *deployment)
{
    const ToolReader *tool = deployment->rules->tool;
    return tool && (tool->length_variable || tool->filter);
}

double deployment_timeout(const Deployment *deployment)
{
    return deployment->timeout;
}

void deployment_set_timeout(Deployment *deployment, double seconds)
{
    deployment->timeout = seconds;
}

void deployment_set_restarts(Deployment *deployment, bool restarts)
{
    deployment->restarts = restarts;
}

void deployment_set_memory(Deployment *deployment, MemoryWay way)
{
    deployment->memory = way;
}

void deployment_watch_crashes(Deployment *deployment, CrashWatch watch)
{
    deployment->crashes = watch;
}

void deployment_set_warmup(Deployment *deployment, WarmupLength warmup)
{
    deployment->warmup = warmup;
}

bool deployment_is_warm(const Deployment *deployment)
{
    Served served = services_served(deployment->services);
    return !workload_keeps_services(deployment->setup->workload) ||
           (served.runs >= MAX(1, deployment->warmup.runs) &&
            served.seconds >= deployment->warmup.seconds);
}

void deployment_watch_idle(Deployment *deployment)
{
    services_watch_idle(deployment->services);
}

void deployment_set_turns(Deployment *deployment, bool takes_turns)
{
    services_set_turns(deployment->services, takes_turns);
}

bool deployment_keeps_own_time(const Deployment *deployment)
{
    return services_keep_own_time(deployment->services);
}

bool deployment_stop(Deployment *deployment, GError **error)
{
    return services_stop(deployment->services, error);
}

bool deployment_is_up(const Deployment *deployment)
{
    return services_are_up(deployment->services);
}

const void *deployment_setup_id(const Deployment *deployment)
{
    return deployment->setup;
}

bool deployment_setup_has_processes(const Deployment *deployment)
{
    return setup_has_processes(deployment->setup);
}

void deployment_pause_setup(Deployment *deployment, bool paused)
{
    if (deployment->setup->keeper)
        launcher_pause_strays(deployment->setup->keeper, paused);
}

const char *deployment_variable(const Deployment *deployment, const char *name)
{
    return g_hash_table_lookup(deployment->client->environment, name);
}

const Account *deployment_account(const Deployment *deployment, guint index)
{
    return services_account(deployment->services, index);
}

double deployment_reset_seconds(const Deployment *deployment)
{
    return services_reset_seconds(deployment->services);
}
