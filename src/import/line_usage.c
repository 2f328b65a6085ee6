#include "import/line_usage.h"

#include "base/text.h"

enum { HAS_TEXT = 8, HAS_NUMBER = 16, LISTED_RANGES = 40 };

struct LineUsage {
    GArray *lines; /* a byte of flags for each, the first being number 0 */
};

static guint8 flags_at(const LineUsage *usage, guint line)
{
    return g_array_index(usage->lines, guint8, line);
}

LineUsage *line_usage_new(Arena *arena, const char *text)
{
    LineUsage *usage = arena_make(arena, LineUsage);
    guint count = 2;
    for (const char *end = text; (end = strchr(end, '\n')); end++)
        count++;
    usage->lines = g_array_set_size(arena_array(arena, 1), count);
    for (guint line = 1; line < count; line++, text = strchrnul(text, '\n') + 1) {
        guint8 flags = 0;
        for (const char *c = text; *c && *c != '\n' && !(flags & HAS_NUMBER); c++)
            flags |= g_ascii_isdigit(*c)   ? HAS_TEXT | HAS_NUMBER
                     : g_ascii_isalpha(*c) ? HAS_TEXT
                                           : 0;
        g_array_index(usage->lines, guint8, line) = flags;
    }
    return usage;
}

void line_usage_mark(LineUsage *usage, int line, LineUse use)
{
    g_array_index(usage->lines, guint8, line) |= (guint8)use;
}

static bool gave_values(guint8 flags)
{
    return flags & USED_AS_VALUES;
}

static bool is_unused(guint8 flags)
{
    return (flags & HAS_TEXT) && !(flags & (USED_AS_NAME | USED_AS_VALUES));
}

static bool was_skipped(guint8 flags)
{
    return is_unused(flags) && (flags & HAS_NUMBER);
}

static bool was_used_in_part(guint8 flags)
{
    return gave_values(flags) && (flags & USED_IN_PART);
}

/* As "lines 5-8, 12", or NULL for none. A range goes on over blank lines. */
static char *ranges_of(const LineUsage *usage, bool (*wanted)(guint8))
{
    g_autoptr(Strings) ranges = strings_new();
    guint count = 0, unlisted = 0;
    for (guint first = 1; first < usage->lines->len; first++) {
        if (!wanted(flags_at(usage, first)))
            continue;
        guint last = first, before = count;
        for (guint i = first; i < usage->lines->len; i++) {
            if (wanted(flags_at(usage, i)))
                last = i, count++;
            else if (flags_at(usage, i))
                break;
        }
        if (ranges->len == LISTED_RANGES)
            unlisted += count - before;
        else if (last > first)
            strings_addf(ranges, "%u-%u", first, last);
        else
            strings_addf(ranges, "%u", first);
        first = last;
    }
    if (unlisted)
        strings_addf(ranges, "and %u more", unlisted);
    g_autofree char *list = strings_join(ranges, ", ");
    return count ? g_strdup_printf("line%s %s", plural(count), list) : NULL;
}

void line_usage_report(const LineUsage *usage, const Input *input)
{
    g_autofree char *unused = ranges_of(usage, is_unused), *used = ranges_of(usage, gave_values),
                    *skipped = ranges_of(usage, was_skipped),
                    *partly = ranges_of(usage, was_used_in_part);
    if (unused && used)
        input_note(input, "lines", "its values come from %s.", used);
    if (skipped)
        input_note(input, "skipped", "the numbers on %s are not taken as measurements.", skipped);
    if (partly)
        input_note(
            input, "skipped",
            "on %s, the numbers beside the values, such as spreads and remarks, are left out.",
            partly);
}
