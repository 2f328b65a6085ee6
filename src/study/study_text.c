#include "study/study_text.h"

#include "study/process_keys.h"
#include "study/section.h"

static const char *text_of(const Node *map, const char *key)
{
    const Node *node = node_get(map, key);
    return node && node->kind == NODE_TEXT ? node->text : NULL;
}

static ServiceText service_text(const char *name, const Node *keys)
{
    const char *stop = text_of(keys, "stop");
    return (ServiceText){name, text_of(keys, "start"), text_of(node_get(keys, "ready"), "command"),
                         stop && stop_is_command(stop) ? stop : NULL};
}

/* `section` may be NULL. */
static ServiceTextList *services_in(Arena *arena, const Node *section)
{
    ServiceTextList *services = arena_list(arena);
    for (guint i = 0; section && i < section->entries->len; i++) {
        ServiceText *service = arena_make(arena, ServiceText);
        *service = service_text(AT(section->entries, i)->name, AT(section->entries, i)->value);
        list_add(services, service);
    }
    return services;
}

StudyText study_read_commands(Arena *arena, const char *text)
{
    const Node *root = text && strlen(text) <= MAX_STUDY_BYTES
                           ? document_parse(arena, "", text, NULL)
                           : NULL,
               *section = node_get(root, "workloads");
    StudyText study = {text_of(root, "configure"), text_of(root, "build"), arena_list(arena)};
    const EntryList *entries = section ? resolve_section(arena, section, "workload", NULL) : NULL;
    for (guint i = 0; entries && i < entries->len; i++) {
        const Node *keys = AT(entries, i)->value;
        WorkloadText *workload = arena_make(arena, WorkloadText);
        *workload = (WorkloadText){AT(entries, i)->name,
                                   text_of(keys, "setup"),
                                   text_of(keys, "prepare"),
                                   text_of(keys, "run"),
                                   text_of(keys, "copies"),
                                   text_of(keys, "input"),
                                   service_text("server", node_get(keys, "server")),
                                   services_in(arena, node_get(keys, "services"))};
        list_add(study.workloads, workload);
    }
    return study;
}
