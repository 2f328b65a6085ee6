#include "model/processes.h"

ProcessSpec *processes_add(Arena *arena, ProcessSpecList *processes, Role role, const char *command)
{
    static const char *const names[] = {
        [ROLE_SETUP] = SETUP_NAME, [ROLE_PREPARE] = PREPARE_NAME, [ROLE_CLIENT] = CLIENT_NAME};
    if (!command)
        return NULL;
    ProcessSpec *process = arena_make(arena, ProcessSpec);
    *process = (ProcessSpec){.name = names[role], .role = role, .command = command};
    list_add(processes, process);
    return process;
}

const ProcessSpec *processes_find(const ProcessSpecList *processes, Role role)
{
    for (guint i = 0; processes && i < processes->len; i++)
        if (AT(processes, i)->role == role)
            return AT(processes, i);
    return NULL;
}

const char *processes_command(const ProcessSpecList *processes, Role role)
{
    const ProcessSpec *process = processes_find(processes, role);
    return process ? process->command : NULL;
}

char *service_for_people(const ProcessSpec *service)
{
    return g_str_equal(service->name, SERVER_NAME)
               ? g_strdup("the server")
               : g_strdup_printf("the service '%s'", service->name);
}
