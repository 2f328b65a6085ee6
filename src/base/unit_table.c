#include "base/unit_table.h"

/* Higher is better for a rate, and lower for all the other known kinds. */
typedef enum {
    KIND_UNKNOWN,
    KIND_TIME,
    KIND_SIZE,
    KIND_EFFORT, /* a count of what was spent on the work, such as cycles */
    KIND_FAULT,  /* a count of what went wrong, which is a cost even for each second */
    KIND_RATE,
} UnitKind;

enum {
    SYMBOL = 1, /* see unit_is_symbol */
    /* It is looked for within longer texts too, a time only after "/" or "per". "rpm" and "/us" are
     * not, since they often mean something else. */
    IN_PROSE = 2,
};

typedef struct {
    const char *name; /* in any case, but for a size: "Mb" is not "MB" */
    UnitKind kind;
    int flags;
    double scale; /* in seconds or bytes */
} Unit;

/* A rate may have k, M, G or T before it, as in "Mbps". */
static const Unit units[] = {
    {"ns", KIND_TIME, SYMBOL, 1e-9},
    {"nsec", KIND_TIME, SYMBOL, 1e-9},
    {"nanoseconds", KIND_TIME, SYMBOL, 1e-9},
    {"us", KIND_TIME, SYMBOL, 1e-6},
    {"\u00b5s", KIND_TIME, SYMBOL, 1e-6},
    {"\u03bcs", KIND_TIME, SYMBOL, 1e-6},
    {"usec", KIND_TIME, SYMBOL, 1e-6},
    {"microseconds", KIND_TIME, SYMBOL, 1e-6},
    {"ms", KIND_TIME, SYMBOL, 1e-3},
    {"msec", KIND_TIME, SYMBOL, 1e-3},
    {"milliseconds", KIND_TIME, SYMBOL, 1e-3},
    {"s", KIND_TIME, SYMBOL | IN_PROSE, 1},
    {"sec", KIND_TIME, SYMBOL | IN_PROSE, 1},
    {"secs", KIND_TIME, SYMBOL, 1},
    {"second", KIND_TIME, IN_PROSE, 1},
    {"seconds", KIND_TIME, SYMBOL, 1},
    {"m", KIND_TIME, SYMBOL, 60},
    {"min", KIND_TIME, SYMBOL | IN_PROSE, 60},
    {"minute", KIND_TIME, IN_PROSE, 60},
    {"minutes", KIND_TIME, SYMBOL, 60},
    {"h", KIND_TIME, SYMBOL, 3600},
    {"hour", KIND_TIME, IN_PROSE, 3600},
    {"hours", KIND_TIME, SYMBOL, 3600},
    {"day", KIND_TIME, 0, 86400},
    /* These keep the heading "latency/ms" from being taken for a rate. */
    {"time", KIND_TIME, 0, 0},
    {"latency", KIND_TIME, 0, 0},

    {"B", KIND_SIZE, SYMBOL, 1},
    {"bytes", KIND_SIZE, SYMBOL, 1},
    {"kB", KIND_SIZE, SYMBOL, 1e3},
    {"KB", KIND_SIZE, SYMBOL, 1e3},
    {"MB", KIND_SIZE, SYMBOL, 1e6},
    {"GB", KIND_SIZE, SYMBOL, 1e9},
    {"KiB", KIND_SIZE, SYMBOL, 1 << 10},
    {"MiB", KIND_SIZE, SYMBOL, 1 << 20},
    {"GiB", KIND_SIZE, SYMBOL, 1 << 30},

    {"cycle", KIND_EFFORT, 0, 0},
    {"cycles", KIND_EFFORT, SYMBOL, 0},
    {"instruction", KIND_EFFORT, 0, 0},
    {"instructions", KIND_EFFORT, 0, 0},
    {"allocs", KIND_EFFORT, 0, 0},
    {"allocations", KIND_EFFORT, 0, 0},

    {"errors", KIND_FAULT, 0, 0},
    {"failures", KIND_FAULT, 0, 0},
    {"faults", KIND_FAULT, 0, 0},
    {"misses", KIND_FAULT, 0, 0},
    {"timeouts", KIND_FAULT, 0, 0},

    {"tps", KIND_RATE, SYMBOL | IN_PROSE, 0},
    {"qps", KIND_RATE, SYMBOL | IN_PROSE, 0},
    {"rps", KIND_RATE, SYMBOL | IN_PROSE, 0},
    {"fps", KIND_RATE, SYMBOL | IN_PROSE, 0},
    {"pps", KIND_RATE, SYMBOL, 0},
    {"bps", KIND_RATE, SYMBOL | IN_PROSE, 0},
    {"iops", KIND_RATE, SYMBOL | IN_PROSE, 0},
    {"flops", KIND_RATE, SYMBOL | IN_PROSE, 0},
    {"tpm", KIND_RATE, SYMBOL | IN_PROSE, 0},
    {"tpmC", KIND_RATE, SYMBOL | IN_PROSE, 0},
    {"nopm", KIND_RATE, SYMBOL | IN_PROSE, 0},
    {"qpm", KIND_RATE, SYMBOL | IN_PROSE, 0},
    {"rpm", KIND_RATE, 0, 0},
    {"throughput", KIND_RATE, IN_PROSE, 0},
};

#define MULTIPLES "kmgt"

static const Unit *find_row(const char *name)
{
    for (const Unit *unit = units; unit < units + G_N_ELEMENTS(units); unit++) {
        /* `stats` asks this of every field of a file, so the first letter is compared inline. */
        if ((*name | 0x20) == (*unit->name | 0x20) &&
            (unit->kind == KIND_SIZE ? strcmp : g_ascii_strcasecmp)(name, unit->name) == 0)
            return unit;
    }
    return NULL;
}

static Unit find_unit(const char *name)
{
    const Unit *unit = find_row(name);
    if (unit)
        return *unit;
    unit = *name && strchr(MULTIPLES, g_ascii_tolower(*name)) ? find_row(name + 1) : NULL;
    return unit && unit->kind == KIND_RATE ? *unit : (Unit){0};
}

double unit_seconds(const char *unit)
{
    Unit found = find_unit(unit);
    return found.kind == KIND_TIME ? found.scale : 0;
}

double unit_bytes(const char *unit)
{
    Unit found = find_unit(unit);
    return found.kind == KIND_SIZE ? found.scale : 0;
}

bool unit_is_symbol(const char *word)
{
    return find_unit(word).flags & SYMBOL;
}

/* The names of that kind that are looked for in prose, as the alternatives of a pattern. */
static char *prose_names(UnitKind kind)
{
    GString *names = g_string_new(NULL);
    for (const Unit *unit = units; unit < units + G_N_ELEMENTS(units); unit++)
        if (unit->kind == kind && unit->flags & IN_PROSE)
            g_string_append_printf(names, "%s%s", names->len ? "|" : "", unit->name);
    return g_string_free(names, false);
}

bool text_mentions_rate(const char *text)
{
    static GRegex *regex;
    if (!regex) {
        g_autofree char *times = prose_names(KIND_TIME), *rates = prose_names(KIND_RATE),
                        *pattern = g_strdup_printf("(/|per[ _-]?)(%s)\\b|(?<![a-z])[" MULTIPLES
                                                   "]?(%s)(?![a-z])",
                                                   times, rates);
        regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
    }
    return g_regex_match(regex, text, 0, NULL);
}

/* The last word decides, as in "cache misses" and Go's "p99-ns". */
static UnitKind kind_of_last_word(const char *words)
{
    const char *word = words + strlen(words);
    while (word > words && !strchr(" _-", word[-1]))
        word--;
    /* "rows in 10 s" is no time, and the capital of "M/s" may be millions. */
    bool follows_number = word - words > 1 && word[-1] == ' ' && g_ascii_isdigit(word[-2]);
    return follows_number || g_str_equal(word, "M") ? KIND_UNKNOWN : find_unit(word).kind;
}

/* Work for each second is a rate, and what is spent on each piece of work is a cost. Other
 * quotients, such as a simulation's "ns/day" and "instructions/cycle", may be either. */
static UnitKind kind_of_quotient(UnitKind above, UnitKind below)
{
    if (above == KIND_FAULT || above == KIND_RATE)
        return above;
    if (below == KIND_TIME)
        return above == KIND_TIME ? KIND_UNKNOWN : KIND_RATE;
    return below == KIND_EFFORT ? KIND_UNKNOWN : above;
}

static UnitKind kind_of(const char *unit)
{
    static GRegex *divider;
    if (!divider)
        divider = g_regex_new(" */ *|[ _-]per[ _-]", G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(divider, unit, 0);
    UnitKind kind = *parts ? kind_of_last_word(*parts) : KIND_UNKNOWN;
    bool has_known_part = kind != KIND_UNKNOWN;
    for (guint i = 1; *parts && parts[i]; i++) {
        UnitKind below = kind_of_last_word(parts[i]);
        has_known_part |= below != KIND_UNKNOWN;
        kind = kind_of_quotient(kind, below);
    }
    /* This finds the likes of "req/s (mean)" and "OpsPerSec". */
    return !has_known_part && text_mentions_rate(unit) ? KIND_RATE : kind;
}

bool unit_is_rate(const char *unit)
{
    return kind_of(unit) == KIND_RATE;
}

bool unit_is_cost(const char *unit)
{
    return unit_has_direction(unit) && !unit_is_rate(unit);
}

bool unit_has_direction(const char *unit)
{
    return kind_of(unit) != KIND_UNKNOWN;
}
