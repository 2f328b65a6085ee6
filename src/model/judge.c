#include "model/judge.h"

#include "base/text.h"

static const MetricId choices[] = {METRIC_CPU_TIME,
                                   METRIC_USER_TIME,
                                   METRIC_PEAK_MEMORY,
                                   METRIC_INSTRUCTIONS,
                                   METRIC_CYCLES,
                                   METRIC_LATENCY,
                                   METRIC_P50,
                                   METRIC_P95,
                                   METRIC_P99,
                                   METRIC_P99_9,
                                   METRIC_SERVER_CPU_PER_OPERATION};

Strings *judge_choices(const char *own)
{
    Strings *names = strings_new();
    strings_add(names, own);
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        strings_include(names, metric_info[choices[i]].name);
    return names;
}

bool judge_parse(const Strings *names, const char *own, MetricSet *metrics, GError **error)
{
    *metrics = names->len ? 0 : ONLY(METRIC_OWN);
    g_autoptr(Strings) known = judge_choices(own);
    EACH (const char, name, names) {
        if (!strings_have(known, name)) {
            g_autofree char *suggestion = text_suggest(name, known);
            return fail(error, "there is no metric '%s' to judge%s", name, suggestion);
        }
        *metrics |= ONLY(g_str_equal(name, own) ? METRIC_OWN : metric_find(name));
    }
    return true;
}

MetricId judge_first(MetricSet metrics)
{
    return (MetricId)g_bit_nth_lsf(metrics, -1);
}
