#include "report/provenance.h"

#include "base/files.h"
#include "base/text.h"
#include "model/command_line.h"
#include "study/study_text.h"

enum { MOST_PROGRAMS = 4 };

const char *describe_source(Arena *arena, const VariantResult *variant)
{
    return !variant->commit ? "no known commit"
                            : arena_printf(arena, "commit %s, %s", variant->commit,
                                           variant->dirty ? "with uncommitted edits" : "unedited");
}

static void add_programs(Report *report, const VariantResultList *variants, GString *text)
{
    g_autoptr(Strings) names = strings_new();
    EACH (const VariantResult, variant, variants) {
        g_autoptr(Strings) paths = table_sorted_keys(variant->binaries);
        EACH (const char, path, paths)
            strings_include(names, path_name(path));
    }
    if (names->len)
        g_string_append_printf(
            text, "Program: %s. ",
            arena_take_text(report->arena, strings_join_some(names, MOST_PROGRAMS)));
}

/* A script that reads such a variable gets nothing, and the reader should know that. */
static void add_unset_vars(const VariantResult *variant, GHashTable *all_vars, Strings *parts)
{
    g_autoptr(Strings) names = table_sorted_keys(all_vars), unset = list_new();
    EACH (const char, name, names)
        if (!g_hash_table_contains(variant->vars, name))
            list_add(unset, name);
    g_autofree char *list = strings_join(unset, ", ");
    if (unset->len)
        strings_addf(parts, "its vars leave out %s", list);
}

void add_origins(Report *report, const VariantResultList *variants)
{
    Arena *arena = report->arena;
    g_autoptr(Strings) sources = strings_new(), compilers = strings_new();
    g_autoptr(GHashTable) all_vars = table_new();
    EACH (const VariantResult, variant, variants) {
        table_set_all(all_vars, variant->vars);
        if (!variant->compiler)
            continue;
        strings_include(sources, describe_source(arena, variant));
        strings_include(compilers, variant->compiler);
    }
    g_autoptr(GString) common = g_string_new(NULL);
    add_programs(report, variants, common);
    if (sources->len == 1)
        g_string_append_printf(common, "Source: %s. ", AT(sources, 0));
    if (compilers->len == 1)
        g_string_append_printf(common, "Compiler: %s. ", AT(compilers, 0));
    if (common->len)
        report_add(report, BLOCK_TEXT, "%s", g_strchomp(common->str));
    EACH (const VariantResult, variant, variants) {
        if (!variant->compiler && !variant->flags)
            continue;
        g_autoptr(Strings) parts = strings_new();
        if (sources->len > 1)
            strings_add(parts, describe_source(arena, variant));
        if (compilers->len > 1)
            strings_add(parts, variant->compiler);
        strings_add(parts, variant->flags && *variant->flags ? variant->flags
                           : variant->compiler               ? OWN_FLAGS
                                                             : "as installed");
        add_unset_vars(variant, all_vars, parts);
        if (variant->trained_on->len)
            strings_addf(parts, "profiled on %s",
                         arena_take_text(arena, strings_join(variant->trained_on, ", ")));
        report_add(report, BLOCK_NOTE, "%s: %s", variant->name,
                   arena_take_text(arena, strings_join(parts, "; ")));
    }
}

static void append_step(GString *listing, const char *key, const char *command)
{
    if (!command)
        return;
    g_autofree char *trimmed = g_strchomp(g_strdup(command));
    g_autoptr(GString) lines = g_string_new(trimmed);
    g_string_replace(lines, "\n", "\n  ", 0);
    g_string_append_printf(listing, "%s%s:%s%s", listing->len ? "\n" : "", key,
                           strchr(trimmed, '\n') ? "\n  " : " ", lines->str);
}

static void explain_variables(Report *report, const char *commands, bool has_services)
{
    static const char *const meanings[][2] = {
        {"BUILD", "each variant's own build folder"},
        {"PREFIX", "where each variant is installed"},
        {"BASELINE_BUILD", "the first variant's build folder"},
        {"BASELINE_PREFIX", "where the first variant is installed"},
        {"STUDY", "the folder of the study file"},
        {"DATA", "a scratch folder"},
        {"PORT", "a free port"},
        {"JOBS", "the number of CPUs"}};
    g_autoptr(Strings) parts = strings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        if (regex_matches(arena_printf(report->arena, "\\$\\{?%s\\b", meanings[i][0]), commands))
            strings_addf(parts, "$%s is %s", meanings[i][0], meanings[i][1]);
    if (has_services)
        strings_add(parts, "$NAME_PORT and $NAME_DATA are those of the service NAME");
    if (parts->len)
        report_add(report, BLOCK_TEXT, "%s.",
                   arena_take_text(report->arena, strings_join(parts, "; ")));
}

static bool is_named(const Strings *names, const WorkloadText *workload)
{
    return !names->len || strings_have(names, workload->name);
}

static void append_service(GString *listing, const char *key, const ServiceText *service)
{
    g_autofree char *ready = g_strconcat(key, ", ready", NULL),
                    *stop = g_strconcat(key, ", stop", NULL);
    append_step(listing, key, service->start);
    append_step(listing, ready, service->ready);
    append_step(listing, stop, service->stop);
}

static GString *list_commands(const WorkloadText *workload)
{
    GString *listing = g_string_new(NULL);
    append_step(listing, "setup", workload->setup);
    EACH (const ServiceText, service, workload->services) {
        g_autofree char *key = g_strconcat("service ", service->name, NULL);
        append_service(listing, key, service);
    }
    append_service(listing, "server", &workload->server);
    append_step(listing, "prepare", workload->prepare);
    append_step(listing, "run", workload->run);
    append_step(listing, "input", workload->input);
    append_step(listing, "copies", workload->copies);
    return listing;
}

void add_study_commands(Report *report, const Session *session, const Strings *names)
{
    StudyText study = study_read_commands(report->arena, session->study_text);
    g_autoptr(GString) building = g_string_new(NULL), all = g_string_new(NULL);
    bool has_services = false;
    append_step(building, "configure", study.configure);
    append_step(building, "build", study.build);
    if (building->len || session->installed)
        report_add(report, BLOCK_HEADING, "Commands");
    if (session->installed)
        report_add(report, BLOCK_TEXT,
                   "Nothing is built. Commands start in the folder of the study file.");
    if (building->len) {
        report_add(report, BLOCK_TEXT, "To build:");
        report_add(report, BLOCK_LISTING, "%s", building->str);
    }
    EACH (const WorkloadText, workload, study.workloads) {
        if (!is_named(names, workload))
            continue;
        g_autoptr(GString) listing = list_commands(workload);
        has_services |= workload->services->len > 0;
        report_add(report, BLOCK_TEXT, "The workload %s:", workload->name);
        report_add(report, BLOCK_LISTING, "%s", listing->str);
        g_string_append_printf(all, "%s\n", listing->str);
    }
    explain_variables(report, g_string_append(all, building->str)->str, has_services);
}

void add_machine(Report *report, const char *host, const Machine *machine)
{
    report_add(report, BLOCK_NOTE, "Machine %s: %s, %d CPU%s, %s", host, machine->cpu,
               machine->cpus, plural(machine->cpus), machine->system);
}

void add_how_to_repeat(Report *report, const Session *session, const Strings *command)
{
    const char *study = session && session->study_name ? session->study_name : NULL;
    if (!study && !(command && command->len))
        return;
    report_add(report, BLOCK_HEADING, "To repeat this");
    if (study)
        report_add(report, BLOCK_TEXT,
                   command->len ? "With the same %s, and the study file %s:"
                                : "The command was not stored. With the same %s, this measures "
                                  "all of the study file %s:",
                   session->installed ? "programs installed" : "source", study);
    report_add(report, BLOCK_COMMAND, "%s",
               command->len ? arena_take_text(report->arena, command_line_text(command))
                            : "buildoff run");
    if (command->len && g_strv_contains((const char *const[]){"compare", "bisect", "history", NULL},
                                        AT(command, 0)))
        report_add(report, BLOCK_TEXT, "If a branch has moved since, name its commit from above.");
    if (!session || !session->study_text)
        return;
    report_add(report, BLOCK_CODE, "%s", session->study_text)->fold = "The study file";
    g_autoptr(Strings) paths = table_sorted_keys(session->files);
    EACH (const char, path, paths)
        report_add(report, BLOCK_CODE, "%s",
                   (const char *)g_hash_table_lookup(session->files, path))
            ->fold = arena_printf(report->arena, "$STUDY/%s", path);
}

Strings *report_workloads(const Report *report)
{
    g_autoptr(GHashTable) names = table_new();
    EACH (const Analysis, analysis, report->analyses) {
        EACH (const Finding, finding, analysis->findings)
            table_set(names, finding->cell->workload, NULL);
        for (guint i = 0; analysis->findings->len && i < analysis->variants->len; i++)
            EACH (const char, name, AT(analysis->variants, i)->trained_on)
                table_set(names, name, NULL);
    }
    return arena_take_list(report->arena, table_sorted_keys(names));
}

static json_t *services_to_json(const ServiceTextList *services)
{
    json_t *list = json_array();
    EACH (const ServiceText, service, services)
        json_append(list, json_pack("{so so}", "name", json_text(service->name), "start",
                                    json_text(service->start)));
    return list;
}

json_t *provenance_to_json(Arena *arena, const Session *session, const Strings *command,
                           const Strings *names)
{
    StudyText study = study_read_commands(arena, session ? session->study_text : NULL);
    json_t *workloads = json_array();
    EACH (const WorkloadText, workload, study.workloads)
        if (is_named(names, workload))
            json_append(workloads,
                        json_pack("{so so so so so so}", "name", json_text(workload->name), "run",
                                  json_text(workload->run), "server",
                                  json_text(workload->server.start), "setup",
                                  json_text(workload->setup), "prepare",
                                  json_text(workload->prepare), "services",
                                  services_to_json(workload->services)));
    /* Without a study, only their names are known. */
    for (guint i = 0; !study.workloads->len && i < names->len; i++)
        json_append(workloads, json_pack("{so sn sn sn sn s[]}", "name", json_text(AT(names, i)),
                                         "run", "server", "setup", "prepare", "services"));
    g_autofree char *text = command_line_text(command);
    return json_pack("{so so so so so}", "workloads", workloads, "files",
                     session ? json_table(session->files) : json_object(), "configure",
                     json_text(study.configure), "build", json_text(study.build), "command_line",
                     json_text(text));
}

void add_inquiry_origins(Report *report, const Session *session, const Strings *names, json_t *data)
{
    report->closing = report_add(report, BLOCK_HEADING, session->installed ? "Variants" : "Builds");
    add_origins(report, session->variants);
    add_study_commands(report, session, names);
    g_autoptr(json_t) members = provenance_to_json(report->arena, session, session->command, names);
    json_object_update_missing(data, members);
}
