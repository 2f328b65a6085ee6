#include "study/process_keys.h"

#include "base/words.h"
#include "helper/protocol.h"

#include <signal.h>

static const StudyKey ready_fields[] = {
    {"port", read_text, offsetof(ProcessSpec, ready_port)},
    {"log", read_pattern, offsetof(ProcessSpec, ready_log)},
    {"command", read_text, offsetof(ProcessSpec, ready_command)},
    {0},
};

static bool read_ready(const Reader *reader, const Node *node, void *place, GError **error)
{
    const ProcessSpec *service = place;
    return read_fields(reader, node, ready_fields, "ready", place, error) &&
           (!!service->ready_port + !!service->ready_log + !!service->ready_command == 1 ||
            node_fail(node, error, "ready needs exactly one of port, log and command"));
}

/* 0 if it names none. */
static int signal_named(const char *text)
{
    bool prefixed = g_ascii_strncasecmp(text, "SIG", 3) == 0;
    for (int number = 1; number < SIGRTMIN; number++) {
        const char *name = sigabbrev_np(number);
        if (name && (prefixed ? g_ascii_strcasecmp(text + 3, name) : strcmp(text, name)) == 0)
            return number;
    }
    return 0;
}

bool stop_is_command(const char *text)
{
    return !signal_named(text) && !g_str_equal(text, "itself");
}

static bool read_stop(const Reader *reader, const Node *node, void *place, GError **error)
{
    ProcessSpec *service = place;
    const char *text = NULL;
    if (!read_text(reader, node, &text, error))
        return false;
    if (signal_named(text)) {
        service->stop_signal = signal_named(text);
        return true;
    }
    if (g_regex_match_simple("^SIG[A-Z0-9]*$", text, 0, 0))
        return node_fail(node, error, "there is no signal %s", text);
    service->stop = stop_is_command(text) ? STOP_BY_COMMAND : STOP_BY_ITSELF;
    service->stop_command = service->stop == STOP_BY_COMMAND ? text : NULL;
    return true;
}

static bool read_lifetime(const Reader *reader, const Node *node, void *place, GError **error)
{
    static const char *const lifetimes[] = {"kept", "run", NULL};
    int index = index_of(lifetimes, node->text);
    *(bool *)place = index == 1;
    return index >= 0 || node_fail(node, error, "lifetime must be kept or run");
}

static bool read_measured(const Reader *reader, const Node *node, void *place, GError **error)
{
    Choice choice = UNSET;
    bool valid = read_choice(reader, node, &choice, error);
    *(bool *)place = choice == YES;
    return valid;
}

/* The server is always measured, and so has all of these but the first. */
static const StudyKey service_fields[] = {
    {"measured", read_measured, offsetof(ProcessSpec, measured)},
    {"start", read_text, offsetof(ProcessSpec, command)},
    {"ready", read_ready, 0},
    {"stop", read_stop, 0},
    {"lifetime", read_lifetime, offsetof(ProcessSpec, for_each_run)},
    {"timeout", read_duration, offsetof(ProcessSpec, timeout)},
    {"after", NULL, 0},
    {0},
};

/* A service while the order of starting is worked out. */
typedef struct {
    const char *name;
    ProcessSpec *spec;
    const NodeList *after;
    bool placing, placed;
} Pending;
DEFINE_LIST(PendingList, Pending)

static bool is_server(const char *name)
{
    return g_str_equal(name, SERVER_NAME);
}

const Node *service_keys(const Node *workload, const ProcessSpec *service)
{
    return node_get(is_server(service->name) ? workload : node_get(workload, "services"),
                    service->name);
}

static const char *variable_of(Arena *arena, const char *service, const char *what)
{
    g_autofree char *prefix = g_strdelimit(g_ascii_strup(service, -1), "-", '_');
    return is_server(service) ? what : arena_printf(arena, "%s_%s", prefix, what);
}

static bool read_service(const Reader *reader, const char *name, const Node *keys,
                         PendingList *services, GError **error)
{
    Arena *arena = reader->study->arena;
    const char *what = is_server(name) ? "a server" : "a service";
    ProcessSpec *spec = arena_make(arena, ProcessSpec);
    *spec = (ProcessSpec){.name = arena_text(arena, name),
                          .role = ROLE_SERVICE,
                          .measured = is_server(name),
                          .port_variable = variable_of(arena, name, "PORT"),
                          .data_variable = variable_of(arena, name, "DATA"),
                          .stop_signal = SIGTERM};
    if (!read_fields(reader, keys, &service_fields[is_server(name)], what, spec, error))
        return false;
    if (!spec->ready_port && !spec->ready_log && !spec->ready_command)
        spec->ready_port = arena_printf(arena, "$%s", spec->port_variable);
    spec->for_each_run |= spec->stop == STOP_BY_ITSELF;
    const Node *after = node_get(keys, "after");
    Pending *pending = arena_make(arena, Pending);
    *pending = (Pending){.name = spec->name,
                         .spec = spec,
                         .after = after ? node_texts(reader, after, error) : arena_list(arena)};
    list_add(services, pending);
    return pending->after &&
           (spec->command ||
            node_fail(keys, error, "%s needs 'start', the command that runs it", what));
}

/* `service` is the last of `services`. */
static bool check_variables_of(const Reader *reader, const Node *key, const Workload *workload,
                               const PendingList *services, GError **error)
{
    const ProcessSpec *service = AT(services, services->len - 1)->spec;
    EACH (const Pending, other, services)
        if (other->spec != service &&
            g_str_equal(other->spec->port_variable, service->port_variable))
            return node_fail(key, error, "the services '%s' and '%s' would both have $%s",
                             other->name, service->name, service->port_variable);
    const char *const variables[] = {service->port_variable, service->data_variable};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        bool taken = FIND(workload->sweeps, name, variables[i]);
        EACH (const Variant, variant, reader->study->variants)
            taken |= g_hash_table_contains(variant->run.vars, variables[i]) ||
                     g_hash_table_contains(variant->run.env, variables[i]);
        if (taken)
            return node_fail(key, error,
                             "the service '%s' gets $%s from buildoff, so no parameter or variant "
                             "may set that; rename one of them",
                             service->name, variables[i]);
    }
    return true;
}

static bool check_service_name(const Entry *entry, GError **error)
{
    static const char *const taken[] = {SETUP_NAME, PREPARE_NAME, SERVER_NAME, CLIENT_NAME, NULL};
    if (g_strv_contains(taken, entry->name))
        return node_fail(entry->key, error,
                         "'%s' cannot name a service, since it is a key of the workload itself",
                         entry->name);
    return g_regex_match_simple("\\A[A-Za-z][A-Za-z0-9_-]{0,63}\\z", entry->name, 0, 0) ||
           node_fail(entry->key, error,
                     "'%s' cannot name a service: begin with a letter, and go on with at most 63 "
                     "letters, digits, _ and -",
                     entry->name);
}

/* The server comes last. */
static bool read_services(const Reader *reader, const Node *keys, const Workload *workload,
                          PendingList *services, GError **error)
{
    const Node *others = node_get(keys, "services"), *server = node_get(keys, SERVER_NAME);
    if (others && !expect_map(others, "services", error))
        return false;
    for (guint i = 0; others && i < others->entries->len; i++) {
        const Entry *entry = AT(others->entries, i);
        if (i + (server != NULL) >= MAX_SERVICES)
            return node_fail(entry->key, error,
                             "more than the limit of %d services, counting the server",
                             MAX_SERVICES);
        if (!check_service_name(entry, error) ||
            !read_service(reader, entry->name, entry->value, services, error) ||
            !check_variables_of(reader, entry->key, workload, services, error))
            return false;
    }
    return !server || read_service(reader, SERVER_NAME, server, services, error);
}

/* Appends `service` to `order`, after all that it waits for. */
static bool place(Pending *service, const PendingList *services, ProcessSpecList *order,
                  GError **error)
{
    if (service->placed)
        return true;
    g_autoptr(Strings) names = TEXTS_OF(services, name);
    service->placing = true;
    EACH (const Node, item, service->after) {
        if (!expect_name(item, names, "service", error))
            return false;
        Pending *earlier = FIND(services, name, item->text);
        if (earlier->placing && !earlier->placed)
            return node_fail(item, error, "'%s' cannot start after '%s', which waits for it",
                             service->name, earlier->name);
        if (!place(earlier, services, order, error))
            return false;
    }
    service->placed = true;
    list_add(order, service->spec);
    return true;
}

/* `order` has no cycle, and each service in it follows those that it waits for. */
static void put_server_late(ProcessSpecList *order, const PendingList *services)
{
    g_autoptr(ProcessSpecList) early = list_new(), late = list_new();
    EACH (const ProcessSpec, spec, order) {
        bool is_late = is_server(spec->name);
        EACH (const Node, item, FIND(services, name, spec->name)->after)
            is_late |= FIND(late, name, item->text) != NULL;
        list_add(is_late ? late : early, spec);
    }
    list_truncate(order, 0);
    list_extend(order, early);
    list_extend(order, late);
}

/* The server follows every service that does not wait for it. A service cannot outlast one that it
 * started after, so from the first that restarts for each run, all do. */
static bool put_in_order(const PendingList *services, Workload *workload, GError **error)
{
    EACH (Pending, service, services)
        if (!place(service, services, workload->services, error))
            return false;
    put_server_late(workload->services, services);
    bool for_each_run = workload->reset == RESET_AT_RUN;
    EACH (const ProcessSpec, spec, workload->services) {
        for_each_run |= spec->for_each_run;
        FIND(services, name, spec->name)->spec->for_each_run = for_each_run;
    }
    return true;
}

static bool read_pin(const Reader *reader, const Node *node, const PendingList *services,
                     ProcessSpec *client, GError **error)
{
    enum { OWN_KEYS = 2 };
    const char *cpus[OWN_KEYS + MAX_SERVICES] = {0};
    StudyKey fields[OWN_KEYS + MAX_SERVICES + 1] = {{CLIENT_NAME, read_cpus, 0},
                                                    {SERVER_NAME, read_cpus, sizeof *cpus}};
    EACH (const Pending, service, services)
        if (!is_server(service->name))
            fields[OWN_KEYS + service_index] =
                (StudyKey){service->name, read_cpus, (OWN_KEYS + service_index) * sizeof *cpus};
    if (node && !read_fields(reader, node, fields, "pin", cpus, error))
        return false;
    client->cpus = cpus[0];
    EACH (const Pending, service, services)
        service->spec->cpus = cpus[is_server(service->name) ? 1 : OWN_KEYS + service_index];
    return true;
}

static bool read_reset(const Node *node, const PendingList *services, Workload *workload,
                       GError **error)
{
    int index = node            ? index_of(reset_names, node->text)
                : services->len ? RESET_AT_START
                                : RESET_NEVER;
    if (index < 0)
        return node_fail(node, error, "reset must be start, run or never");
    workload->reset = (Reset)index;
    workload->reset_is_stated = node;
    return services->len || workload->reset != RESET_AT_START ||
           node_fail(node, error,
                     "this workload has no server to start; 'reset: run' puts $DATA back before "
                     "each run");
}

static bool read_command(const Reader *reader, const Node *keys, const char *name,
                         const char **command, GError **error)
{
    const Node *node = node_get(keys, name);
    return !node || read_text(reader, node, command, error);
}

bool read_processes(const Reader *reader, const Entry *entry, Workload *workload, GError **error)
{
    Arena *arena = reader->study->arena;
    const Node *keys = entry->value;
    const char *setup = NULL, *prepare = NULL, *run = NULL;
    g_autoptr(PendingList) services = list_new();
    if (!read_command(reader, keys, SETUP_NAME, &setup, error) ||
        !read_command(reader, keys, PREPARE_NAME, &prepare, error) ||
        !read_command(reader, keys, CLIENT_NAME, &run, error) ||
        !read_services(reader, keys, workload, services, error) ||
        !read_reset(node_get(keys, "reset"), services, workload, error) ||
        !put_in_order(services, workload, error))
        return false;
    if (!run)
        return node_fail(entry->key, error, "the workload '%s' needs 'run', the command to measure",
                         entry->name);
    processes_add(arena, workload->processes, ROLE_SETUP, setup);
    processes_add(arena, workload->processes, ROLE_PREPARE, prepare);
    list_extend(workload->processes, workload->services);
    return read_pin(reader, node_get(keys, "pin"), services,
                    processes_add(arena, workload->processes, ROLE_CLIENT, run), error);
}
