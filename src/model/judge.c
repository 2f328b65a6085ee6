#include "model/judge.h"

#include "base/text.h"

Strings *judge_choices(const char *own)
{
    Strings *names = strings_new();
    strings_add(names, own);
    for (MetricId metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_info[metric].can_be_judged)
            strings_include(names, metric_info[metric].name);
    return names;
}

bool judge_parse(const Strings *names, const char *own, MetricSet *metrics, GError **error)
{
    *metrics = (MetricSet){.has[METRIC_OWN] = !names->len};
    g_autoptr(Strings) known = judge_choices(own);
    EACH (const char, name, names) {
        if (!strings_have(known, name)) {
            g_autofree char *suggestion = text_suggest(name, known);
            return fail(error, "there is no metric '%s' to judge%s", name, suggestion);
        }
        metrics->has[g_str_equal(name, own) ? METRIC_OWN : metric_find(name)] = true;
    }
    return true;
}
