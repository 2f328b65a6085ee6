#include "history/steps.h"

#include "base/progress.h"
#include "base/units.h"
#include "history/evidence.h"
#include "history/summing_up.h"
#include "history/survey.h"

#include <math.h>

#define RETRY_P 0.25

static bool search_line(Search *search, Line *line, GError **error);

static void add_step(Search *search, Change *change, bool only_its_end)
{
    Arena *arena = search->timeline->arena;
    change->candidates =
        arena_take_list(arena, range_between(search->range, change->from, change->to));
    if (only_its_end)
        list_remove_first(change->candidates, change->candidates->len - 1);
    list_add(search->timeline->steps, change);
    progress(PROGRESS_STEP, "%s: a step of %s at %.*s%s", change->track->label,
             format_change(change->ratio.ratio).text, SHORT_HASH, change->to->id,
             change->candidates->len > 1 ? ", or before" : "");
}

/* Searches the branches that `span` merges. Sets `wholes` to each one's change from end to end. */
static bool search_branches(Search *search, const Span *span, SpanList *wholes, GError **error)
{
    g_autoptr(GHashTable) known = commit_ancestry(span->from);
    EACH (Commit, parent, span->to->parents) {
        g_autoptr(CommitList) branch = commit_branch(parent, known);
        Line line = {.commits = branch, .known = known};
        if (branch->len < 2)
            continue;
        if (!search_line(search, &line, error))
            return false;
        list_add(wholes, line.whole);
    }
    return true;
}

/* `inner` holds the steps of its branches. The merge itself is a step where they do not add up to
 * its change, as when two sound changes are slow together. */
static void blame_merge(Search *search, Change *change, const ChangeList *inner,
                        const SpanList *wholes)
{
    double explained = 0, possible = 0;
    bool any = false;
    EACH (const Change, step, inner)
        any |= step->track == change->track && change_least(step, change) > 0;
    EACH (Change, step, inner) {
        if (any && step->track == change->track) {
            step->merge = change->to;
            explained += change_most(step, change);
            list_add(search->timeline->steps, step);
        }
    }
    EACH (const Span, whole, wholes) {
        const Change *own = whole ? span_change(whole, change->track) : NULL;
        possible += own ? change_most(own, change)
                    : whole && commits_are_the_same(whole->from, whole->to) ? 0
                                                                            : (double)INFINITY;
    }
    if (!any || change_least(change, change) - explained > search_margin(search))
        add_step(search, change, possible < change_least(change, change));
}

static bool merges_only_what_is_known(const Line *line, const Span *span)
{
    bool known = line->known;
    EACH (const Commit, parent, span->to->parents)
        known = known && (parent == span->from || parent->outside ||
                          g_hash_table_contains(line->known, parent));
    return known;
}

static bool look_into_merge(Search *search, const Line *line, const Span *span,
                            const ChangeList *confirmed, GError **error)
{
    if (merges_only_what_is_known(line, span))
        return true;
    ChangeList *steps = search->timeline->steps;
    g_autoptr(ChangeList) inner = list_new(), others = list_new();
    g_autoptr(SpanList) wholes = list_new();
    /* What a branch does on its way bears on the range only through the merge. */
    ChangeList *outer_others = search->others;
    search->timeline->steps = inner;
    search->others = others;
    bool searched = search_branches(search, span, wholes, error);
    search->timeline->steps = steps;
    search->others = outer_others;
    for (guint i = 0; searched && i < confirmed->len; i++)
        blame_merge(search, AT(confirmed, i), inner, wholes);
    return searched;
}

/* For a span that was measured to confirm it, and cannot be narrowed. */
static bool conclude(Search *search, const Line *line, const Span *span, GError **error)
{
    g_autoptr(ChangeList) confirmed = span_confirmed(search, span);
    search->refuted += !confirmed->len && span->changes->len;
    EACH (Change, change, span->changes) {
        if (list_has(confirmed, change))
            list_add(search->found, change->track);
        else
            list_add(search->others, change);
    }
    if (confirmed->len && span->to->parents->len > 1 && list_has(span->to->parents, span->from))
        return look_into_merge(search, line, span, confirmed, error);
    EACH (Change, change, confirmed)
        add_step(search, change, false);
    return true;
}

/* The commit nearest to the middle that works; NULL if none between the two does. */
static bool find_middle(Search *search, const Line *line, const Span *span, Commit **middle,
                        GError **error)
{
    int low = list_index(line->commits, span->from), high = list_index(line->commits, span->to);
    for (int i = 0; i < high - low - 1; i++) {
        *middle = AT(line->commits, (low + high) / 2 + (i % 2 ? (i + 1) / 2 : -i / 2));
        if (!search_backend_examine(search->backend, *middle, error))
            return false;
        if (!(*middle)->problem)
            return true;
    }
    *middle = NULL;
    return true;
}

static double share_of_budget(const Search *search)
{
    return search_backend_seconds_left(search->backend) / (1 + search->pending) / 3;
}

/* Narrows `span` to where `lead` most likely comes from, for as long as the budget lasts. */
static bool halve(Search *search, const Line *line, const Change *lead, Span *span, GError **error)
{
    double halvings = log2(1 + list_index(line->commits, span->to) -
                           list_index(line->commits, span->from)),
           seconds = share_of_budget(search) / halvings;
    for (Commit *middle = NULL; find_middle(search, line, span, &middle, error);) {
        if (!middle)
            return true;
        bool is_later = commits_are_the_same(span->from, middle);
        if (!is_later && !commits_are_the_same(middle, span->to)) {
            g_autoptr(SpanList) halves = list_new();
            search_add_span(search, halves, span->from, middle, AIM_HALVE);
            search_add_span(search, halves, middle, span->to, AIM_HALVE);
            if (!search_measure(
                    search, (SpanTest){.spans = halves, .lead = lead, .seconds = seconds}, error))
                return false;
            const Change *earlier = span_change(AT(halves, 0), lead->track),
                         *later = span_change(AT(halves, 1), lead->track);
            if (!earlier || !later)
                return true;
            is_later = (later->ratio.ratio > earlier->ratio.ratio) == (lead->ratio.ratio > 1);
        }
        *(is_later ? &span->from : &span->to) = middle;
    }
    return false;
}

static bool follow_all(Search *search, const Line *line, SpanList *spans, GError **error);

static void add_level(Search *search, const Line *line, SpanList *spans, Commit *commit)
{
    if (search->timeline->is_history && !line->known &&
        !g_hash_table_contains(search->levels, commit))
        table_put(search->levels, commit,
                  search_add_span(search, spans, search->start, commit, AIM_NONE));
}

/* A change that is there, and that no part of `whole` accounts for, is a step with many candidates.
 */
static void add_unlocated(Search *search, const ChangeList *confirmed, guint first_found,
                          guint first_other)
{
    EACH (Change, change, confirmed) {
        bool located = false;
        for (guint i = first_found; i < search->found->len; i++)
            located |= AT(search->found, i) == change->track;
        if (located)
            continue;
        for (guint i = search->others->len; i-- > first_other;)
            if (AT(search->others, i)->track == change->track)
                list_remove_at(search->others, i);
        list_add(search->found, change->track);
        add_step(search, change, false);
    }
}

/* The first of `spans`, in fresh rounds. One that only just misses gets more of them, at the price
 * of a higher bar. */
static bool confirm(Search *search, SpanList *spans, GError **error)
{
    const Span *step = AT(spans, 0);
    SpanTest test = {.spans = spans, .seconds = 1.5 * share_of_budget(search), .needed = true};
    if (!search_measure(search, test, error))
        return false;
    g_autoptr(ChangeList) confirmed = span_confirmed(search, step);
    const Change *lead = changes_strongest(search, step->changes);
    if (confirmed->len || !lead || !(lead->ratio.p < 0.5))
        return true;
    g_autoptr(SpanList) alone = list_new();
    const Span *again = search_add_span(search, alone, step->from, step->to, AIM_CONFIRM);
    test = (SpanTest){.spans = alone, .seconds = 2 * share_of_budget(search), .attempt = 1};
    if (!search_measure(search, test, error))
        return false;
    search->refuted += again->changes->len > 0;
    if (again->changes->len)
        AT(spans, 0)->changes = again->changes;
    return true;
}

static bool locate(Search *search, const Line *line, const Span *span, const Change *lead,
                   GError **error)
{
    Span narrow = *span;
    if (!halve(search, line, lead, &narrow, error))
        return false;
    g_autoptr(SpanList) spans = list_new(), rest = list_new();
    const Span *step = search_add_span(search, spans, narrow.from, narrow.to, AIM_CONFIRM),
               *whole = NULL;
    if (narrow.from != span->from || narrow.to != span->to) {
        list_add(rest, search_add_span(search, spans, span->from, narrow.from, AIM_SCREEN));
        list_add(rest, search_add_span(search, spans, narrow.to, span->to, AIM_SCREEN));
        whole = search_add_span(search, spans, span->from, span->to, AIM_NONE);
    }
    add_level(search, line, spans, narrow.from);
    add_level(search, line, spans, narrow.to);
    if (!confirm(search, spans, error))
        return false;
    guint first_found = search->found->len, first_other = search->others->len;
    g_autoptr(ChangeList) confirmed = whole ? span_confirmed(search, whole) : list_new();
    if (!conclude(search, line, step, error) || !follow_all(search, line, rest, error))
        return false;
    add_unlocated(search, confirmed, first_found, first_other);
    return true;
}

/* A weak suspicion is tried in fresh rounds before anything is built for it. */
static bool follow(Search *search, const Line *line, const Span *span, GError **error)
{
    const Change *lead = changes_strongest(search, span->changes);
    if (lead && !change_is_sure(search, lead)) {
        g_autoptr(SpanList) alone = list_new();
        const Span *again = search_add_span(search, alone, span->from, span->to, AIM_RETRY);
        if (!search_measure(
                search,
                (SpanTest){.spans = alone, .lead = lead, .seconds = share_of_budget(search) / 2},
                error))
            return false;
        Change *second = span_change(again, lead->track);
        if (!second || !(second->ratio.p < RETRY_P && change_is_suspect(search, second) &&
                         (second->ratio.ratio > 1) == (lead->ratio.ratio > 1))) {
            EACH (Change, change, span->changes)
                list_add(search->others, change == lead && second ? second : change);
            return true;
        }
    }
    if (!lead)
        list_extend(search->others, span->changes);
    return !lead || locate(search, line, span, lead, error);
}

static bool follow_all(Search *search, const Line *line, SpanList *spans, GError **error)
{
    spans_rank(search, spans);
    EACH (const Span, span, spans)
        search->pending += change_is_sure(search, changes_strongest(search, span->changes));
    EACH (const Span, span, spans) {
        search->pending -= change_is_sure(search, changes_strongest(search, span->changes));
        if (!follow(search, line, span, error))
            return false;
    }
    return true;
}

static bool search_line(Search *search, Line *line, GError **error)
{
    return survey(search, line, error) && follow_all(search, line, line->spans, error);
}

bool steps_find(SearchBackend *backend, const Range *range, GError **error)
{
    Timeline *timeline = backend->timeline;
    Arena *arena = timeline->arena;
    /* The journal takes a search that starts over back to where it was, at no cost. */
    for (;;) {
        Search search = {.backend = backend,
                         .timeline = timeline,
                         .range = range,
                         .levels = arena_take_table(arena, g_hash_table_new(NULL, NULL)),
                         .others = arena_list(arena),
                         .found = arena_list(arena)};
        list_truncate(timeline->steps, 0);
        if (search_line(&search, &(Line){.commits = range->line}, error)) {
            search_sum_up(&search);
            return true;
        }
        if (!search.spoilt)
            return false;
    }
}
