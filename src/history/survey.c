#include "history/survey.h"

#include "schedule/policy.h"

#include <math.h>

/* Of what is left of the budget. */
#define HISTORY_SHARE 0.6
#define BISECT_SHARE 0.4
/* Builds are no part of the budget, but a bisection's survey spends about as long on them. */
#define LEAST_BUILDING_SECONDS 60.0

enum {
    ONE_BY_ONE = 8,
    LEAST_OF_HISTORY = 32,
    MOST_OF_HISTORY = 128,
    LEAST_OF_BISECT = 4,
    MOST_OF_BISECT = 16
};

typedef struct {
    Search *search;
    Line *line;
    bool is_history;
    int first, last; /* the outermost positions that work */
    int stride;      /* 0 until it is chosen */
    double until;    /* in the backend's seconds */
} Survey;

/* The position nearest to `from`, and short of `limit`, whose commit works; else `limit`. A long
 * broken stretch is crossed in growing strides. */
static bool find_working(const Survey *survey, int from, int limit, int *found, GError **error)
{
    int distance = abs(limit - from), direction = limit > from ? 1 : -1;
    for (int away = 0; away < distance;
         away = away < ONE_BY_ONE ? away + 1 : MAX(away + 1, MIN(2 * away, distance - 1))) {
        Commit *commit = AT(survey->line->commits, *found = from + direction * away);
        if (!search_backend_examine(survey->search->backend, commit, error))
            return false;
        if (!commit->problem)
            return true;
    }
    *found = limit;
    return true;
}

/* The rounds that it takes to tell three times the margin from nothing, judging by the two ends. */
static bool estimate_rounds(const Survey *survey, double *rounds, GError **error)
{
    Search *search = survey->search;
    const SearchBackend *backend = search->backend;
    g_autoptr(SpanList) spans = list_new();
    const Span *ends = search_add_span(search, spans, AT(survey->line->commits, survey->first),
                                       AT(survey->line->commits, survey->last), AIM_CONFIRM);
    if (!search_measure(search, (SpanTest){.spans = spans, .needed = true, .attempt = PILOT},
                        error))
        return false;
    g_autofree double *reaches = g_new(double, ends->changes->len + 1);
    EACH (const Change, change, ends->changes)
        reaches[change_index] = log(change->ratio.high / change->ratio.low) / 2;
    double reach = ends->changes->len ? median(reaches, ends->changes->len) : 0;
    *rounds =
        FAIR_ROUNDS *
        fmax(1, pow(reach / (3 * fmax(backend->settings.margin, backend->settings.precision)), 2));
    return true;
}

/* A history shows all that its budget allows. A bisection looks between its ends only for steps
 * that cancel, so it counts the builds too, and wants sharper results. */
static bool choose_stride(Survey *survey, int position, GError **error)
{
    const SearchBackend *backend = survey->search->backend;
    double rounds = backend->settings.rounds != AUTOMATIC ? backend->settings.rounds : FAIR_ROUNDS,
           seconds = survey->until - backend->spent, count = 0;
    if (survey->is_history) {
        count = CLAMP(seconds / (rounds * backend->run_seconds), LEAST_OF_HISTORY, MOST_OF_HISTORY);
    } else {
        if (backend->settings.rounds == AUTOMATIC && !estimate_rounds(survey, &rounds, error))
            return false;
        double building = fmax(LEAST_BUILDING_SECONDS, isfinite(seconds) ? seconds : 0);
        count = CLAMP(
            fmin(seconds / (rounds * backend->run_seconds), building / backend->build_seconds),
            LEAST_OF_BISECT, MOST_OF_BISECT);
    }
    survey->stride = (int)ceil((survey->last - position) / count);
    return true;
}

/* `tried` also gets those that fail. */
static bool choose_commits(Survey *survey, int position, CommitList *chosen, Strings *tried,
                           GError **error)
{
    SearchBackend *backend = survey->search->backend;
    if (!survey->stride && !choose_stride(survey, position, error))
        return false;
    const Commit *previous = AT(survey->line->commits, position);
    for (guint differing = 2; position < survey->last && differing < backend->most_at_once;) {
        position = MIN(position + survey->stride, survey->last);
        Commit *commit = AT(survey->line->commits, position);
        if (!search_backend_examine(backend, commit, error))
            return false;
        list_add(tried, commit->id);
        if (commit->problem)
            continue;
        differing += !commits_are_the_same(previous, commit);
        list_add(chosen, commit);
        previous = commit;
    }
    return true;
}

/* Leaves `chosen` empty if one of them is no longer ahead on the line. */
static bool recall_commits(const Survey *survey, int position, const Strings *ids,
                           CommitList *chosen, GError **error)
{
    EACH (const char, id, ids) {
        Commit *commit = FIND(survey->line->commits, id, id);
        int place = list_index(survey->line->commits, commit);
        if (place <= position || place > survey->last) {
            list_truncate(chosen, 0);
            return true;
        }
        if (!search_backend_examine(survey->search->backend, commit, error))
            return false;
        if (!commit->problem)
            list_add(chosen, commit);
    }
    return true;
}

/* Those of an earlier survey with this budget come first, so that a longer range adds tests and
 * changes none. */
static bool next_commits(Survey *survey, int position, CommitList *chosen, GError **error)
{
    Journal *journal = survey->search->backend->journal;
    const CommitList *commits = survey->line->commits;
    g_autofree char *name =
        g_strdup_printf("survey %d %g %s %s", survey->is_history,
                        settings_budget(&survey->search->backend->settings),
                        AT(commits, position)->id, AT(commits, position + 1)->id);
    g_autoptr(Strings) earlier = json_get_strings(journal_find(journal, name), "commits");
    if (!recall_commits(survey, position, earlier, chosen, error))
        return false;
    if (chosen->len)
        return true;
    g_autoptr(Strings) ids = list_new();
    if (!choose_commits(survey, position, chosen, ids, error))
        return false;
    return journal_add(journal, name, json_pack("{so}", "commits", json_strings(ids)), error);
}

/* `level` is that of the commit at `position`, and becomes that of the last one chosen. */
static bool measure_commits(const Survey *survey, int position, const CommitList *chosen,
                            Span **level, GError **error)
{
    Search *search = survey->search;
    const CommitList *commits = survey->line->commits;
    g_autoptr(SpanList) spans = list_new();
    Commit *previous = AT(commits, position);
    EACH (Commit, commit, chosen) {
        if (!commits_are_the_same(previous, commit)) {
            list_add(survey->line->spans,
                     search_add_span(search, spans, previous, commit, AIM_SCREEN));
            *level = search_add_span(search, spans, AT(commits, survey->first), commit, AIM_NONE);
        }
        if (!survey->line->known)
            table_put(search->levels, commit, *level);
        previous = commit;
    }
    double share = (double)(list_index(commits, previous) - position) / (survey->last - position);
    return search_measure(search,
                          (SpanTest){.spans = spans,
                                     .seconds = share * (survey->until - search->backend->spent),
                                     .needed = true},
                          error);
}

bool survey(Search *search, Line *line, GError **error)
{
    const SearchBackend *backend = search->backend;
    Survey survey = {search, line, search->timeline->is_history && !line->known, 0, 0, 0, 0};
    int end = (int)line->commits->len - 1;
    line->spans = arena_list(search->timeline->arena);
    if (!find_working(&survey, 0, end, &survey.first, error) ||
        !find_working(&survey, end, survey.first, &survey.last, error))
        return false;
    if (survey.first == survey.last)
        return true;
    survey.until = backend->spent + (survey.is_history ? HISTORY_SHARE : BISECT_SHARE) *
                                        search_backend_seconds_left(backend) /
                                        (1 + search->pending);
    Commit *first = AT(line->commits, survey.first);
    g_autoptr(SpanList) unmeasured = list_new();
    Span *level = search_add_span(search, unmeasured, first, first, AIM_NONE);
    if (!line->known)
        table_put(search->levels, search->start = first, level);
    for (int position = survey.first; position < survey.last;) {
        g_autoptr(CommitList) chosen = list_new();
        if (!next_commits(&survey, position, chosen, error) ||
            !measure_commits(&survey, position, chosen, &level, error))
            return false;
        position = list_index(line->commits, AT(chosen, chosen->len - 1));
    }
    line->whole = survey.first == 0 && survey.last == end ? level : NULL;
    return true;
}
