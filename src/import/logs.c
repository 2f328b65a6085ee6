/* What load generators and timers print, with any number of runs in a file. */
#include "import/readers.h"

#include "base/text.h"
#include "import/quantity.h"
#include "loadgen/loadgen.h"

#include <math.h>

/* A short line that none of the programs prints, such as "patched:". */
#define LABEL                                                                                    \
    "(?i)^(?!.*(statisti|latenc|speed|fairness|options|summary|operations|distribution|started|" \
    "throughput|vacuum|done|finished|completed|^(run|round|trial|iteration)\\b))[#*= "           \
    "-]*([a-z][\\w+./-]*(?: [\\w+./-]+){0,3}):?[*= ]*$"

static const LoadGenerator timers[] = {
    {.name = "psql",
     .metric = "time",
     .patterns[LOAD_RATE] = "^Time: ([\\d.,]+ ms)",
     .patterns[LOAD_FAILURE] = "^(psql:.*)?ERROR: ",
     .test = "(?i)^((?:select|with|insert|update|delete)\\b.*?);?$"},
    {.name = "time", .metric = "time", .patterns[LOAD_RATE] = "^real\\s+(\\d+m[\\d.,]+s)"},
    {.name = "pgbench",
     .metric = "tps",
     .unit = "tx/s",
     .patterns[LOAD_RATE] = "^\\s*tps = ([\\d.,]+)",
     .patterns[LOAD_FAILURE] = "^number of failed transactions: [1-9]"},
    {.name = "pgbench",
     .metric = "tps",
     .unit = "tx/s",
     .patterns[LOAD_RATE] = "^progress: [\\d.,]+ s, ([\\d.,]+) tps"},
};

static bool prints(const LoadGenerator *kind, const char *text, LoadPattern pattern)
{
    g_autofree char *wrapped = g_strdup_printf("(%s)", kind->patterns[pattern]);
    g_autofree char *found = regex_first(wrapped, text);
    return found;
}

static const LoadGenerator *kind_of(const char *text)
{
    g_autoptr(Strings) names = loadgen_names();
    /* A CSV file is redis-benchmark's only under that program's own heading. */
    bool maybe_redis = strstr(text, "requests per second") || strstr(text, "\"test\",\"rps\"");
    EACH (const char, name, names)
        if ((maybe_redis || loadgen_find(name) != &redis_generator) &&
            prints(loadgen_find(name), text, LOAD_RATE))
            return loadgen_find(name);
    for (size_t i = 0; i < G_N_ELEMENTS(timers); i++)
        if (prints(&timers[i], text, LOAD_RATE))
            return &timers[i];
    return NULL;
}

static bool recognise(const char *start)
{
    return kind_of(start);
}

enum { RATE, FAILURE, TEST, CLIENTS, SCALE, NAME, FIELD_COUNT };

typedef struct {
    const char *fields[FIELD_COUNT];
    int line;
} Run;

/* The last group that took part in a match. */
static char *capture(const GRegex *regex, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    return regex && g_regex_match(regex, line, 0, &match)
               ? g_match_info_fetch(match, g_match_info_get_match_count(match) - 1)
               : NULL;
}

static GArray *find_runs(Arena *arena, Input *input, const LoadGenerator *kind, GError **error)
{
    const char *const patterns[FIELD_COUNT] = {kind->patterns[LOAD_RATE],
                                               kind->patterns[LOAD_FAILURE],
                                               kind->test,
                                               kind->clients,
                                               kind->scale,
                                               LABEL};
    GRegex *regexes[FIELD_COUNT] = {0};
    for (int i = 0; i < FIELD_COUNT; i++)
        regexes[i] = patterns[i] ? arena_keep(arena, regex_compile(patterns[i], NULL),
                                              (GDestroyNotify)g_regex_unref)
                                 : NULL;
    GArray *runs = arena_array(arena, sizeof(Run));
    Run run = {0};
    for (char *rest = input->text; rest;) {
        char *line = g_strchomp(strsep(&rest, "\n"));
        run.line++;
        run.fields[RATE] = NULL;
        for (int i = 0; *line && i < FIELD_COUNT; i++) {
            const char *found = arena_take_text(arena, capture(regexes[i], line));
            run.fields[i] = found ? found : run.fields[i];
            if (found && i == TEST)
                break; /* its heading is no label */
        }
        if (run.fields[FAILURE]) {
            input_fail(input, run.line, error,
                       "a run of %s had failures, so its result cannot be trusted: %s\nTake that "
                       "run out of the file.",
                       kind->name, g_strchug(line));
            return NULL;
        }
        if (run.fields[RATE])
            g_array_append_val(runs, run);
    }
    return runs;
}

static bool varies(const GArray *runs, int field)
{
    for (guint i = 1; i < runs->len; i++)
        if (g_strcmp0(g_array_index(runs, Run, i).fields[field],
                      g_array_index(runs, Run, 0).fields[field]) != 0)
            return true;
    return false;
}

static bool read_runs(Input *input, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const LoadGenerator *kind = kind_of(input->text);
    const GArray *runs = find_runs(arena, input, kind, error);
    if (!runs)
        return false;
    bool labelled = varies(runs, NAME), varies_in_scale = varies(runs, SCALE),
         several_tests = varies(runs, TEST) || kind->runs_several_tests;
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = &g_array_index(runs, Run, i);
        SetKey key = {.variant = labelled ? run->fields[NAME] : NULL,
                      .workload = several_tests ? run->fields[TEST] : NULL,
                      .params = arena_list(arena),
                      .metric = kind->metric};
        if (run->fields[CLIENTS])
            params_add(arena, key.params, "clients", run->fields[CLIENTS]);
        if (run->fields[SCALE] && varies_in_scale)
            params_add(arena, key.params, "scale", run->fields[SCALE]);
        Set *set = input_set(input, key, run->line);
        set->params_if_varied = true;
        /* None of these programs groups digits. */
        Quantity quantity;
        if (quantity_read(run->fields[RATE], strchr(run->fields[RATE], ',') ? ',' : '.',
                          &quantity) != QUANTITY_OK)
            return input_fail(input, run->line, error, "'%s' is not a number", run->fields[RATE]);
        if (!set_add(set, quantity.value, kind->unit ? kind->unit : quantity.unit, run->line,
                     error))
            return false;
    }
    if (kind == &timers[G_N_ELEMENTS(timers) - 1])
        input_note(
            input, "progress-lines",
            "these are progress lines from within a run, which vary less than separate runs do.");
    return true;
}

const TextReader log_reader = {recognise, read_runs};
