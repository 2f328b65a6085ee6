#include "experiment/unwatched_code.h"

#include "base/files.h"
#include "base/text.h"
#include "process/opened.h"
#include "process/tool.h"

typedef struct {
    Opened *opened;
    Trace *before, *during; /* the run */
} Watching;

static bool begin_run(void *data, const Observed *run, GError **error)
{
    const Watching *watching = data;
    opened_take(watching->opened, watching->before);
    return true;
}

static bool end_run(void *data, GError **error)
{
    const Watching *watching = data;
    opened_take(watching->opened, watching->during);
    return true;
}

static Strings *list_programs(const Recipe *recipe)
{
    static const char *const parts[] = {BUILD_TREE, BUILD_PREFIX, BUILD_DATA};
    const char *const folders[] = {recipe->folder, recipe_places(recipe).baseline};
    Strings *programs = strings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(folders) && folders[i]; i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(parts); j++) {
            g_autofree char *part = path_join(folders[i], parts[j]);
            g_autoptr(Strings) more = tree_programs(part);
            strings_add_all(programs, more);
        }
    }
    return programs;
}

/* "\tlibx.so => /lib/libx.so (0x7f...)", or only the path. */
static void add_library(char *line, void *data)
{
    Trace *trace = data;
    g_autofree char *path = regex_first("(?:=> |^\\t)(\\S*/.*) \\(0x", line);
    if (!path)
        return;
    table_set(trace->opened, path, NULL);
    g_hash_table_insert(trace->code, trace_resolve(path), NULL);
}

/* The loader says what it would put into a shell. */
static bool ask_loader(const RunContext *context, Trace *trace, GError **error)
{
    g_autoptr(Command) command = command_shell(":", context->environment, context->folder);
    g_hash_table_replace(command->environment, g_strdup("LD_PRELOAD"),
                         strings_join(context->preload, ":"));
    table_set(command->environment, "LD_TRACE_LOADED_OBJECTS", "1");
    return !context->preload->len || tool_read_lines(command, add_library, trace, error);
}

bool unwatched_code_find(const Proof *proof, const RunContext *context, const FirstRun *first,
                         Launcher *launcher, GError **error)
{
    const Watch *watch = &first->watch;
    if (!trace_gap(watch->client) && !trace_gap(watch->server) && !trace_gap(watch->apart))
        return true;
    if (watch->client->refused && !ask_loader(context, first_run_subject(first), error))
        return false;
    if (!proof->links->len)
        return true;
    g_autoptr(Strings) programs = list_programs(proof->recipe);
    g_autoptr(Opened) opened = opened_new(programs, error);
    if (!opened)
        return false;
    Watching watching = {opened,
                         workload_has_server(first->workload) ? watch->server
                         : first->workload->services->len     ? watch->apart
                                                              : NULL,
                         watch->client};
    RunOptions options = {.cold = true, .observer = {&watching, begin_run, end_run}};
    g_auto(Sample) sample = {0};
    return deployment_run(first->deployment, launcher, &options, &sample, error) &&
           (sample.status == RUN_OK || fail(error, "%s", sample.problem));
}
