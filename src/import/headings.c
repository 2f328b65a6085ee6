#include "import/headings.h"

#include "import/quantity.h"

static const char *const patterns[MEANING_COUNT] = {
    [MEANS_VARIANT] =
        "variant|name|build|config(uration)?|version|label|compiler|flags|command|branch|group",
    [MEANS_WORKLOAD] = "workload|bench(mark)?|test|query|case|script",
    [MEANS_PARAMETER] = "clients|threads|connections|concurrency|jobs|workers|scale",
    [MEANS_VALUE] = "value|result|time|duration|elapsed|latency|throughput|score",
    [MEANS_UNIT] = "units?",
    [MEANS_METRIC] = "metric",
    [MEANS_RECORD] = "record",
    [MEANS_INDEX] = "#|no\\.?|id|i|index|(run|round|trial|iter(ation)?|rep(etition|eat)?|sample)[ "
                    "_]?(#|no\\.?|id|number)?",
    [MEANS_ONE_RUN] = "(run|round|trial|iter(ation)?|rep|sample)[ _#]*\\d+|#\\d+|\\d+(st|nd|rd|th)",
    [MEANS_REMARK] = "date|timestamp|notes?|comments?|remarks?",
    [MEANS_MEAN] = "mean|average|avg",
    [MEANS_SD] = "sd|std|st(an)?d(ard)?[ ._]*dev(iation)?\\.?|stdev|sigma",
    [MEANS_STANDARD_ERROR] = "se|sem|st(an)?d(ard)?[ ._]*err(or)?",
    [MEANS_COUNT] = "n|count|runs|samples|trials",
    [MEANS_DERIVED] = "median|min(imum)?|max(imum)?|total|sum|geomean|change|diff(erence)?|delta|"
                      "ratio|relative|speed-?up|gain|%.*|.* %",
};

static Meaning meaning_of(const char *name)
{
    static GRegex *regexes[MEANING_COUNT];
    for (int i = MEANS_NOTHING + 1; i < MEANING_COUNT; i++) {
        if (!regexes[i]) {
            g_autofree char *pattern = g_strdup_printf("^(%s):?$", patterns[i]);
            regexes[i] =
                g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
        }
        if (g_regex_match(regexes[i], name, 0, NULL))
            return (Meaning)i;
    }
    return MEANS_NOTHING;
}

Heading heading_read(Arena *arena, const char *text)
{
    Heading heading = {arena_text(arena, text), "", meaning_of(text)};
    size_t length = strlen(text);
    bool bracketed = length > 2 && strchr(")]", text[length - 1]);
    const char *mark = text + length;
    while (mark > text && !strchr(bracketed ? "([" : "_ ", mark[-1]))
        mark--;
    const char *unit = arena_take_text(arena, g_strndup(mark, strlen(mark) - bracketed));
    const char *name = arena_take_text(
        arena, g_strchomp(g_strndup(text, mark > text ? (size_t)(mark - text) - 1 : 0)));
    /* "variant m" is more likely a name than a length of time. */
    bool is_clear = bracketed || g_str_has_suffix(text, "_s") || strlen(unit) > 1 ||
                    meaning_of(name) != MEANS_NOTHING;
    if (heading.meaning == MEANS_NOTHING && is_unit(unit) && is_clear && !g_str_equal(unit, "min"))
        heading = (Heading){*name ? name : heading.name, unit,
                            g_str_equal(unit, "%") ? MEANS_DERIVED
                            : *name                ? meaning_of(name)
                                                   : MEANS_VALUE};
    return heading;
}

bool is_summary_label(const char *text)
{
    g_autofree char *word = g_strndup(text, strcspn(text, " .:"));
    Meaning meaning = g_ascii_isalpha(*text) && strlen(word) > 1 ? meaning_of(word) : MEANS_NOTHING;
    return meaning >= MEANS_MEAN && !g_str_has_prefix(text, "delta");
}

bool is_usual_variant_name(const char *text)
{
    return text && g_regex_match_simple("^(before|after|old|new|master|main|head|base(line)?|(un)?"
                                        "patched|patch|pr|with(out)? (the )?patch)$",
                                        text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

bool is_run_label(const char *text)
{
    return strchr("rRtTiIsS#", *text) && meaning_of(text) == MEANS_ONE_RUN;
}
