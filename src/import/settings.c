/* Takes the settings out of names such as "master, 16 clients", so that only like is compared. */
#include "import/readers.h"

#define SETTING                                                                                   \
    "(?<setting>\\d+ "                                                                            \
    "(client|thread|connection|job|worker)s?|(client|thread|connection|job|worker)s?[ =]\\d+|-c " \
    "?\\d+)"

static const char **name_of(Set *set)
{
    return set->key.variant || set->key.tool ? &set->key.variant : &set->key.subject;
}

/* `parts` gets the rest of the name, and the setting. */
static bool split(Arena *arena, const char *name, const char *parts[2])
{
    static GRegex *regex;
    if (!regex)
        regex = g_regex_new("^(?:(?<rest>.+?)[ ,:/(-]+?" SETTING "\\)?|" SETTING
                            "[ ,:/-]+(?<rest>.+))$",
                            G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DUPNAMES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!name || !g_regex_match(regex, name, 0, &match))
        return false;
    parts[0] = arena_take_text(arena, g_match_info_fetch_named(match, "rest"));
    parts[1] = arena_take_text(arena, g_match_info_fetch_named(match, "setting"));
    return true;
}

void split_settings(Arena *arena, const Input *input)
{
    g_autoptr(GHashTable) rests = table_new();
    const char *parts[2];
    bool crossed = false;
    EACH (Set, set, input->sets) {
        if (!split(arena, *name_of(set), parts))
            return;
        const char *other = g_hash_table_lookup(rests, parts[1]);
        crossed |= other && !g_str_equal(other, parts[0]);
        table_set(rests, parts[1], parts[0]);
    }
    if (!crossed || g_hash_table_size(rests) < 2)
        return;
    EACH (Set, set, input->sets) {
        split(arena, g_steal_pointer(name_of(set)), parts);
        set->key.variant = parts[0];
        set->key.workload = arena_join(arena, set->key.workload, " ", parts[1]);
    }
}
