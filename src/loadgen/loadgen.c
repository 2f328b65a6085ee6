#include "loadgen/loadgen.h"

#include "base/units.h"

#include <math.h>

static const LoadGenerator *const generators[] = {&pgbench_generator, &wrk_generator, &ab_generator,
                                                  &redis_generator, &sysbench_generator};

Strings *loadgen_names(void)
{
    Strings *names = strings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++)
        strings_add(names, generators[i]->name);
    return names;
}

const LoadGenerator *loadgen_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(generators); i++)
        if (g_str_equal(generators[i]->name, name))
            return generators[i];
    return NULL;
}

/* None of these programs groups digits, so a comma marks decimals. */
static double read_number(const char *text)
{
    g_autofree char *digits = g_strdelimit(g_strndup(text, strspn(text, "0123456789.,")), ",", '.');
    double value = 0;
    return parse_decimal(digits, &value) ? value : (double)NAN;
}

static double read_seconds(const char *text)
{
    const char *unit = text + strspn(text, "0123456789., ");
    return read_number(text) * unit_seconds(*unit ? unit : "ms");
}

static double read_reciprocal(const char *text)
{
    return 1 / read_number(text);
}

static double sum_of(const Finder *finder, double (*read)(const char *))
{
    if (!finder->found)
        return NAN;
    double sum = 0;
    EACH (const char, text, finder->found)
        sum += read(text);
    return sum;
}

bool loadgen_result(const LoadGenerator *generator, const Finder finders[LOAD_PATTERNS],
                    LoadResult *result, GError **error)
{
    const Finder *rates = &finders[LOAD_RATE];
    if (finders[LOAD_FAILURE].found) {
        g_autofree char *line = g_strstrip(g_strdup(AT(finders[LOAD_FAILURE].found, 0)));
        return fail(error, "%s reported failures: %s", generator->name, line);
    }
    if (!rates->found)
        return fail(error, "its output holds no result of %s", generator->name);
    int tests = (int)rates->found->len;
    if (tests > 1 && !generator->runs_several_tests)
        return fail(error,
                    "its output holds %d results of %s; run it once, and use 'copies' for several "
                    "at a time",
                    tests, generator->name);
    *result = (LoadResult){
        .rate =
            tests == 1 ? read_number(finder_last(rates)) : tests / sum_of(rates, read_reciprocal),
        .latency = sum_of(&finders[LOAD_LATENCY], read_seconds) / tests,
        .operations = sum_of(&finders[LOAD_OPERATIONS], read_number),
        .tests = tests,
    };
    return (isfinite(result->rate) && result->rate > 0) ||
           fail(error, "%s completed no work, or too little to time", generator->name);
}
