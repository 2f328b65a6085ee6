#include "study/starter_suite.h"

#include "base/files.h"
#include "base/text.h"
#include "study/project_files.h"

#define SOURCES "\\.(c|cc|cpp|cxx|h|hh|hpp|go|sh|py)$"
/* A copy of a framework says nothing of which one the project uses. */
#define FOREIGN                                                                                   \
    "(?i)^\\.|(^|/)(third[-_]?party|vendor|extern(al)?|_?deps|subprojects)/|(catch|nanobench)[^/" \
    "]*\\.(h|hpp)$"

typedef struct {
    const char *metric;
    const char *in_command, *in_source; /* patterns; the second may be NULL */
} Framework;

static const Framework frameworks[] = {
    {"google-benchmark", "--benchmark_", "benchmark/benchmark\\.h|Time +CPU +Iterations"},
    {"catch2", "--benchmark-|\\[!benchmark\\]",
     "include.*\\bcatch(2/|\\.hpp|_amalg)(?s:.*)\\bBENCHMARK(_ADVANCED)?\\s*\\("},
    {"nanobench", "nanobench", "ankerl::nanobench|nanobench\\.h"},
    {"gobench", "-test\\.bench|\\bgo test\\b", "\\*testing\\.B\\b|\"Benchmark.*ns/op"},
    {"db_bench", "(^|[\\s/])db_bench\\b", NULL},
    {"fio", "(^|[\\s/])fio(\\s|$)", NULL},
};

typedef struct {
    int counts[G_N_ELEMENTS(frameworks)];
    const char *unit; /* of a suite that prints its own results */
} Signs;

static void look_at(Arena *arena, const char *text, Signs *signs)
{
    for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++)
        signs->counts[i] += frameworks[i].in_source && regex_matches(frameworks[i].in_source, text);
    if (!signs->unit && text)
        signs->unit = arena_take_text(
            arena, regex_first("(?:%[-\\d.']*[lz]*[dfgu] ?|<< *\" "
                               "?)((?:[num]?s|cycles)(?:/\\w+)?|[\\w]+/s(?:ec)?)(?=\\\\n|\"| )",
                               text));
}

static const Framework *likeliest(const Signs *signs)
{
    size_t best = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++)
        best = signs->counts[i] > signs->counts[best] ? i : best;
    return signs->counts[best] ? &frameworks[best] : NULL;
}

/* A file that is named like the program outweighs all others. */
static Signs read_signs(Arena *arena, const char *folder, const char *run)
{
    g_autofree char *first = g_strndup(run, strcspn(run, " \t\n"));
    const char *program = path_name(first);
    Signs own = {0}, all = {0};
    g_autoptr(Strings) files = tree_list(folder);
    EACH (const char, file, files) {
        const char *name = path_name(file);
        bool is_own =
            *program && g_str_has_prefix(name, program) && strchr(".", name[strlen(program)]);
        if (regex_matches(FOREIGN, file) ||
            !(regex_matches(SOURCES, file) || (is_own && !strchr(name, '.'))))
            continue;
        g_autofree char *text = project_text(folder, file);
        look_at(arena, text, is_own ? &own : &all);
    }
    return likeliest(&own) || own.unit ? own : all;
}

void starter_suite(Arena *arena, const char *folder, FirstWorkload *workload)
{
    const Framework *framework = NULL;
    for (size_t i = 0; !framework && i < G_N_ELEMENTS(frameworks); i++)
        framework = regex_matches(frameworks[i].in_command, workload->run) ? &frameworks[i] : NULL;
    Signs signs = framework ? (Signs){0} : read_signs(arena, folder, workload->run);
    framework = framework ? framework : likeliest(&signs);
    if (framework) {
        workload->metric = framework->metric;
        /* Its own defaults take seconds for each benchmark, in an order that may be random. */
        if (g_str_equal(framework->metric, "catch2") &&
            !regex_matches("--order|--benchmark-|[;&|<>]", workload->run))
            workload->run = arena_printf(
                arena, "%s --order decl --benchmark-samples 20 --benchmark-warmup-time 10",
                workload->run);
        return;
    }
    const char *unit = signs.unit ? signs.unit : "ns";
    workload->metric = arena_printf(
        arena, "{match: '^\\s*(?<case>\\S.*?):?\\s+(?<value>[0-9][0-9.]*) ?%s\\b', unit: %s}", unit,
        unit);
    strings_addf(workload->remarks,
                 "the suite is of no framework that buildoff knows, so its 'metric' looks for "
                 "lines such as 'name: 12.5 %s'",
                 unit);
}
