#include "import/headings.h"

#include "base/unit_table.h"
#include "import/quantity.h"

static char *parameters[] = {"clients", "threads", "connections", "concurrency",
                             "jobs",    "workers", "scale",       NULL};

static const char *const patterns[MEANING_COUNT] = {
    [MEANS_VARIANT] =
        "variant|name|build|config(uration)?|version|label|compiler|flags|command|branch|group",
    [MEANS_WORKLOAD] = "workload|bench(mark)?|test|query|case|script",
    [MEANS_VALUE] = "value|result|time|duration|elapsed|latency|throughput|score",
    [MEANS_UNIT] = "units?",
    [MEANS_METRIC] = "metric",
    [MEANS_RECORD] = "record",
    [MEANS_INDEX] = "#|no\\.?|id|i|index|(run|round|trial|iter(ation)?|rep(etition|eat)?|sample)[ "
                    "_]?(#|no\\.?|id|number)?",
    [MEANS_ONE_RUN] =
        "(run|round|trial|iter(ation)?|rep|sample)[ _#]*\\d+|#\\d+|\\d+(st|nd|rd|th|\\))",
    [MEANS_REMARK] = "date|timestamp|notes?|comments?|remarks?",
    [MEANS_MEAN] = "mean|average|avg",
    [MEANS_SD] = "sd|std|st(an)?d(ard)?[ ._]*dev(iation)?\\.?|stdev|sigma",
    [MEANS_STANDARD_ERROR] = "se|sem|st(an)?d(ard)?[ ._]*err(or)?",
    [MEANS_COUNT] = "n|count|runs|samples|trials",
    [MEANS_DERIVED] = "median|min(imum)?|max(imum)?|total|sum|geomean|change|diff(erence)?|delta|"
                      "ratio|relative|speed-?up|gain|%.*|.* %|.*[ _](sd|std|stdd?ev|sigma|stderr)",
};

static GRegex *compile_caseless(const char *pattern)
{
    return g_regex_new(pattern,
                       G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_OPTIMIZE | G_REGEX_NO_AUTO_CAPTURE,
                       0, NULL);
}

static const GRegex *compile_once(GRegex **kept, const char *pattern)
{
    if (!*kept)
        *kept = compile_caseless(pattern);
    return *kept;
}

bool text_matches(GRegex **kept, const char *pattern, const char *text)
{
    return g_regex_match(compile_once(kept, pattern), text, 0, NULL);
}

char *text_group(GRegex **kept, const char *pattern, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(compile_once(kept, pattern), text, 0, &match)
               ? g_match_info_fetch_named(match, "it")
               : NULL;
}

Meaning meaning_of(const char *name)
{
    static GRegex *regex; /* with a group for each meaning */
    if (!regex) {
        g_autoptr(GString) all = g_string_new(NULL);
        g_autofree char *any_parameter = g_strjoinv("|", parameters);
        for (int i = MEANS_NOTHING + 1; i < MEANING_COUNT; i++)
            g_string_append_printf(all, "%s(?<m%d>%s)", all->len ? "|" : "^(", i,
                                   i == MEANS_PARAMETER ? any_parameter : patterns[i]);
        regex = compile_caseless(g_string_append(all, "):?$")->str);
    }
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, name, 0, &match)
               ? (Meaning)(g_match_info_get_match_count(match) - 1)
               : MEANS_NOTHING;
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
    /* The last word of "requests per sec" or of "rows in 10 s" is not the unit of the values. */
    static GRegex *leads_to_time;
    if (heading.meaning != MEANS_NOTHING || !is_unit(unit) ||
        (!bracketed &&
         text_matches(&leads_to_time, "\\b(in|for|of|over|after|within) \\d+$|[ _]per$", name)))
        return heading;
    /* "variant m" is more likely a name than a length of time. */
    bool is_clear = bracketed || g_str_has_suffix(text, "_s") || strlen(unit) > 1 ||
                    meaning_of(name) != MEANS_NOTHING;
    if (is_clear && !g_str_equal(unit, "min"))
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
    static GRegex *regex;
    return text && text_matches(
                       &regex,
                       "^(before|after|old|new|master|main|head|base(line)?|(un)?"
                       "patched|patch|(this )?pr|trunk|unstable|upstream|with(out)? (the )?patch)$",
                       text);
}

bool speaks_of_spread(const char *text)
{
    static GRegex *regex;
    return text_matches(
        &regex, "\\b(sd|std|stdev|stddev|sigma|deviation|variance|stderr|sem)\\b|\u03c3", text);
}

bool is_derived_name(const char *text)
{
    static GRegex *regex;
    return speaks_of_spread(text) ||
           text_matches(&regex, "^(speed-?up|improvement|gain|change|diff\\w*|ratio)$", text);
}

bool is_run_label(const char *text)
{
    return strchr("rRtTiIsS#" G_CSET_DIGITS, *text) && meaning_of(text) == MEANS_ONE_RUN;
}

#define COST "latenc(y|ies)|(run)?times?|timings?|elapsed|duration|memory"

bool is_measure_name(const char *text)
{
    static GRegex *regex;
    return is_unit(text) ||
           (direction_in(text) != UNSET &&
            text_matches(&regex,
                         "^([ _/()]*(" COST "|throughput|bandwidth|speed|[tqrf]ps|iops|total|wall|"
                         "average|avg|mean|p\\d+|per|[num]?s|sec|seconds?|op|ops|operations|tx|req|"
                         "requests?|transactions|queries|events|transfer|[kmg]i?b)(?![a-z]))+\\)?$",
                         text));
}

Choice direction_in(const char *text)
{
    static GRegex *rate, *cost, *time;
    bool is_quotient = strchr(text, '/') && is_unit(text);
    if (is_quotient && unit_has_direction(text))
        return unit_is_rate(text) ? YES : NO;
    bool higher =
        (!is_quotient && text_mentions_rate(text)) ||
        text_matches(
            &rate,
            "(?<![a-z])(bandwidth|speed$)(?![a-z])|"
            "\\b(frame|hit|transfer|transaction|request|message|packet) "
            "?(rate|ratio)\\b|\\b(completed|served|loaded|processed|handled|done) (with)?in \\d",
            text);
    if (!is_quotient &&
        text_matches(&time, "(^|[([]|\\bin )([num]?s|msec|(milli|micro)?seconds)(/\\w+)?([]):,]|$)",
                     text))
        return NO;
    bool lower = text_matches(&cost, "(?<![a-z])(?<!\\d )(" COST ")(?![a-z])", text);
    return higher == lower ? UNSET : higher ? YES : NO;
}

bool is_parameter_name(const char *text)
{
    size_t length = strcspn(text, ":=");
    for (char **name = parameters; length && *name; name++)
        if (g_ascii_strncasecmp(text, *name, length) == 0 && !text[length + !!text[length]] &&
            (!(*name)[length] || g_str_equal(*name + length, "s")))
            return true;
    return false;
}
