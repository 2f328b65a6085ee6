#include "init/starter_suite.h"

#include "base/files.h"
#include "base/text.h"
#include "init/project_files.h"

#define SOURCES "\\.(c|cc|cpp|cxx|h|hh|hpp|go|sh|py)$"
/* A copy of a framework says nothing of which one the project uses. */
#define FOREIGN                                                                                   \
    "(?i)^\\.|(^|/)(third[-_]?party|vendor|extern(al)?|_?deps|subprojects)/|(catch|nanobench)[^/" \
    "]*\\.(h|hpp)$"

/* After a number, in a format for printf or on a C++ stream. */
#define PRINTED_UNIT \
    "(?:%[-\\d.']*[lz]*[dfgu] ?|<< *\" ?)([num]?s|cycles|\\w+/s(?:ec)?)(?=\\\\n|[\" /])"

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
    Strings *units; /* of a suite that prints its own results */
} Signs;

static void look_at(Arena *arena, const char *text, Signs *signs)
{
    for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++)
        signs->counts[i] += frameworks[i].in_source && regex_matches(frameworks[i].in_source, text);
    g_autoptr(GRegex) regex = regex_compile(PRINTED_UNIT, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text ? text : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        strings_include(signs->units, arena_take_text(arena, g_match_info_fetch(match, 1)));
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
    Signs own = {.units = arena_take_list(arena, strings_new())},
          all = {.units = arena_take_list(arena, strings_new())};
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
    return likeliest(&own) || own.units->len ? own : all;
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
    if (!signs.units->len)
        strings_add(signs.units, "ns");
    /* A line in another unit would go unseen, so each gets its own pattern. */
    EACH (const char, unit, signs.units)
        strings_addf(
            workload->other_metrics,
            "{match: '^\\s*(?<case>((?!: ).)+?):?\\s+(?<value>[0-9][0-9.]*) ?%s\\b', unit: %s}",
            unit, unit);
    workload->metric = arena_text(arena, AT(workload->other_metrics, 0));
    list_remove_first(workload->other_metrics, 1);
    strings_addf(workload->remarks,
                 "the suite is of no framework that buildoff knows, so only lines such as 'name: "
                 "12.5 UNIT' count, with the unit %s; check that against what it prints",
                 arena_take_text(arena, strings_join(signs.units, " or ")));
}
