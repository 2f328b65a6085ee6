#include "base/finder.h"

#include "base/text.h"

enum { KEPT_MATCHES = 64, LONGEST_MATCH = 200 };

static char *line_around(const char *text, size_t size, size_t position)
{
    size_t start = position, end = position;
    while (start > 0 && position - start < LONGEST_MATCH / 2 && text[start - 1] != '\n')
        start--;
    while (end < size && end - start < LONGEST_MATCH && text[end] != '\n')
        end++;
    return text_printable(text + start, (gssize)(end - start));
}

void finder_feed(Finder *finder, const char *text, size_t size, size_t repeated)
{
    if (!finder->regex || (finder->whole_lines && finder->found))
        return;
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(finder->regex, text, (gssize)size, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start = 0, end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        if (repeated && (size_t)end <= repeated)
            continue;
        if (!finder->found)
            finder->found = strings_new();
        if (finder->whole_lines) {
            list_add(finder->found, line_around(text, size, (size_t)start));
            return;
        }
        if (!g_match_info_fetch_pos(match, 1, &start, &end) || start < 0)
            start = end = 0;
        if (finder->found->len == KEPT_MATCHES)
            list_remove_at(finder->found, 0);
        list_add(finder->found,
                 g_strstrip(text_printable(text + start, MIN(end - start, LONGEST_MATCH))));
    }
}

const char *finder_last(const Finder *finder)
{
    return finder->found ? AT(finder->found, finder->found->len - 1) : NULL;
}

void finder_clear(Finder *finder)
{
    g_clear_pointer(&finder->found, list_free);
}
