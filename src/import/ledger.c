#include "import/ledger.h"

#include "base/text.h"

enum { HAS_TEXT = 8, HAS_NUMBER = 16, LISTED_RANGES = 40 };

struct Ledger {
    GArray *lines; /* a byte of flags for each, the first being number 0 */
};

static guint8 flags_at(const Ledger *ledger, guint line)
{
    return g_array_index(ledger->lines, guint8, line);
}

Ledger *ledger_new(Arena *arena, const char *text)
{
    Ledger *ledger = arena_make(arena, Ledger);
    guint count = 2;
    for (const char *end = text; (end = strchr(end, '\n')); end++)
        count++;
    ledger->lines = g_array_set_size(arena_array(arena, 1), count);
    for (guint line = 1; line < count; line++, text = strchrnul(text, '\n') + 1) {
        guint8 flags = 0;
        for (const char *c = text; *c && *c != '\n' && !(flags & HAS_NUMBER); c++)
            flags |= g_ascii_isdigit(*c)   ? HAS_TEXT | HAS_NUMBER
                     : g_ascii_isalpha(*c) ? HAS_TEXT
                                           : 0;
        g_array_index(ledger->lines, guint8, line) = flags;
    }
    return ledger;
}

void ledger_mark(Ledger *ledger, int line, LineUse use)
{
    g_array_index(ledger->lines, guint8, line) |= (guint8)use;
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
static char *ranges_of(const Ledger *ledger, bool (*wanted)(guint8))
{
    g_autoptr(Strings) ranges = strings_new();
    guint count = 0, unlisted = 0;
    for (guint first = 1; first < ledger->lines->len; first++) {
        if (!wanted(flags_at(ledger, first)))
            continue;
        guint last = first, before = count;
        for (guint i = first; i < ledger->lines->len; i++) {
            if (wanted(flags_at(ledger, i)))
                last = i, count++;
            else if (flags_at(ledger, i))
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

void ledger_report(const Ledger *ledger, const Input *input)
{
    g_autofree char *unused = ranges_of(ledger, is_unused), *used = ranges_of(ledger, gave_values),
                    *skipped = ranges_of(ledger, was_skipped),
                    *partly = ranges_of(ledger, was_used_in_part);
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
