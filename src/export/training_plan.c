#include "export/training_plan.h"

#include "base/words.h"
#include "process/command.h"

/* The machine that builds a package may be far slower than the one that measured. */
#define SLOWER_MACHINE 10

/* Where buildoff needs no shell, a variable's value is never split or globbed. */
const char *script_for_command(Arena *arena, const char *command, bool direct)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(command ? command : ""));
    const char *start = !command                               ? ""
                        : direct && !words_need_shell(command) ? "IFS=; set -f; exec "
                        : script_stops_at_failure(command)     ? "set -e\n"
                                                               : "";
    return arena_printf(arena, "%s%s", start, trimmed);
}

const char *training_data_name(Arena *arena, const ProcessSpec *service)
{
    return g_str_equal(service->name, SERVER_NAME) ? "data"
                                                   : arena_printf(arena, "data-%s", service->name);
}

static void add(Strings *plan, const char *key, const char *value)
{
    if (!value || !*value)
        return;
    strings_add(plan, key);
    strings_add(plan, value);
}

static void add_number(Strings *plan, const char *key, double value)
{
    add(plan, key,
        g_ascii_dtostr((char[G_ASCII_DTOSTR_BUF_SIZE]){0}, G_ASCII_DTOSTR_BUF_SIZE, value));
}

/* Training has one try, so a service that is known only by its port gets the longest pause. */
static void add_service(Arena *arena, Strings *plan, const Workload *workload,
                        const ProcessSpec *service)
{
    ServiceLimits limits = service_limits(workload, service);
    add(plan, "service", service->name);
    add(plan, "start", script_for_command(arena, service->command, true));
    add(plan, "measured", service->measured ? "yes" : NULL);
    add(plan, "port_variable", service->port_variable);
    add(plan, "data_variable", service->data_variable);
    add(plan, "data", training_data_name(arena, service));
    add(plan, "ready_port", service->ready_port);
    add(plan, "ready_log", service->ready_log);
    add(plan, "ready_command", script_for_command(arena, service->ready_command, false));
    add(plan, "stop_command", script_for_command(arena, service->stop_command, false));
    if (service->stop != STOP_BY_ITSELF)
        add_number(plan, "stop_signal", service->stop_signal);
    add_number(plan, "start_seconds", SLOWER_MACHINE * limits.start);
    add_number(plan, "stop_seconds", SLOWER_MACHINE * limits.stop);
    add_number(plan, "pause_seconds", LONGEST_PAUSE_SECONDS);
    add_number(plan, "rest_seconds", limits.start);
}

Strings *training_plan(Arena *arena, const Workload *workload)
{
    Strings *plan = arena_take_list(arena, strings_new());
    add(plan, "user", workload->user);
    add_number(plan, "timeout", INSTRUMENTED_SLOWDOWN * workload_first_timeout(workload));
    EACH (const ProcessSpec, process, workload->processes) {
        if (process->role == ROLE_SERVICE)
            add_service(arena, plan, workload, process);
        else
            add(plan, process->name,
                script_for_command(arena, process->command, process->role == ROLE_CLIENT));
    }
    return plan;
}
