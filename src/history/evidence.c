#include "history/evidence.h"

#include <math.h>

#define SURE_P 0.005
#define FALSE_STEP_CHANCE 0.01

double change_least(const Change *change, const Change *direction)
{
    return direction->ratio.ratio > 1 ? log(change->ratio.low) : -log(change->ratio.high);
}

double change_most(const Change *change, const Change *direction)
{
    return direction->ratio.ratio > 1 ? log(change->ratio.high) : -log(change->ratio.low);
}

static double size(const Change *change)
{
    return fabs(log(change->ratio.ratio));
}

double search_margin(const Search *search)
{
    return log1p(search->backend->settings.margin);
}

bool change_is_suspect(const Search *search, const Change *change)
{
    return size(change) > 0.75 * search_margin(search) &&
           !(change_most(change, change) <= search_margin(search));
}

bool change_is_sure(const Search *search, const Change *change)
{
    return change && change->ratio.p < SURE_P &&
           change_least(change, change) > search_margin(search) / 2;
}

/* Each suspicion that came to nothing was a chance of a false step, so the next must be surer.
 * These chances add up to FALSE_STEP_CHANCE. */
static bool is_confirmed(const Search *search, const Span *span, const Change *change)
{
    double chance = FALSE_STEP_CHANCE / (search->refuted + 1) / (search->refuted + 2);
    return change->ratio.p * span->changes->len < chance && size(change) > search_margin(search) &&
           change_least(change, change) > search_margin(search) / 2;
}

ChangeList *span_confirmed(const Search *search, const Span *span)
{
    ChangeList *confirmed = list_new();
    EACH (Change, change, span->changes)
        if (is_confirmed(search, span, change))
            list_add(confirmed, change);
    return confirmed;
}

static double strength(const Change *change)
{
    return !change                    ? -(double)INFINITY
           : isnan(change->ratio.low) ? -1
                                      : change_least(change, change);
}

const Change *changes_strongest(const Search *search, const ChangeList *changes)
{
    const Change *lead = NULL;
    EACH (const Change, change, changes)
        if (change_is_suspect(search, change) && strength(change) > strength(lead))
            lead = change;
    return lead;
}

Change *span_change(const Span *span, const Track *track)
{
    EACH (Change, change, span->changes)
        if (change->track == track)
            return change;
    return NULL;
}

/* How far the commits after the span at `index` lie above those before it. One commit's luck shows
 * in its two spans with opposite signs, and so drops out. */
static double shift_around(const SpanList *spans, int index, const Change *lead)
{
    enum { WINDOW = 5 };
    double shift = 0;
    for (int i = MAX(0, index - WINDOW + 1); i < MIN((int)spans->len, index + WINDOW); i++) {
        const Change *change = span_change(AT(spans, i), lead->track);
        shift += change ? log(change->ratio.ratio) * (WINDOW - abs(i - index)) / WINDOW : 0;
    }
    return lead->ratio.ratio > 1 ? shift : -shift;
}

static int higher_rank_first(const void *first, const void *second)
{
    double a = (*(const Span *const *)first)->rank, b = (*(const Span *const *)second)->rank;
    return (a < b) - (a > b);
}

void spans_rank(const Search *search, SpanList *spans)
{
    EACH (Span, span, spans) {
        const Change *lead = changes_strongest(search, span->changes);
        span->rank = !lead ? -(double)INFINITY
                     : change_is_sure(search, lead)
                         ? 1 + size(lead)
                         : fmin(size(lead), shift_around(spans, (int)span_index, lead));
    }
    list_sort(spans, higher_rank_first);
}
