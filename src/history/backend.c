#include "history/backend.h"

#include "base/digest.h"
#include "base/text.h"
#include "process/launcher.h"

#include <math.h>

bool commits_are_the_same(const Commit *commit, const Commit *other)
{
    return g_str_equal(commit->code, other->code);
}

double search_backend_seconds_left(const SearchBackend *backend)
{
    return fmax(0, settings_budget(&backend->settings) - backend->spent);
}

/* Nothing shows for sure that the machine caused a failure, so the next command tries again unless
 * it is shown that the source did. That takes a compiler's error at a place in it, as in
 * "a.c:1:22: error: ", where no process was killed. An error of I/O is a "fatal error". */
static bool is_fault_of_source(const char *problem, int kills_before)
{
    return launcher_kills() == kills_before &&
           regex_matches("^\\| \\S+:\\d+:\\d+: error: ", problem);
}

bool search_backend_examine(SearchBackend *backend, Commit *commit, GError **error)
{
    if (commit->problem || commit->code)
        return true;
    const json_t *known = backend->journal ? journal_find(backend->journal, commit->id) : NULL;
    commit->problem = arena_text(backend->timeline->arena, json_get_text(known, "problem"));
    commit->code = arena_text(backend->timeline->arena, json_get_text(known, "code"));
    if (commit->problem || commit->code)
        return true;
    int kills = launcher_kills();
    if (!backend->examine(backend->data, commit, error))
        return false;
    return !backend->journal || (commit->problem && !is_fault_of_source(commit->problem, kills)) ||
           journal_add(backend->journal, commit->id,
                       json_pack("{so so}", "problem", json_text(commit->problem), "code",
                                 json_text(commit->code)),
                       error);
}

/* By their code, so that it matters not which of several equal commits took part. */
static char *test_name(const SpanTest *test)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, test->lead ? test->lead->track->cell : NULL);
    digest_number(digest, test->attempt);
    EACH (const Span, span, test->spans) {
        digest_text(digest, span->from->code);
        digest_text(digest, span->to->code);
        digest_number(digest, span->aim);
    }
    return digest_key(digest);
}

/* One whose time ran out is done again under a larger budget. */
static bool recall(const SearchBackend *backend, const SpanTest *test, const char *name)
{
    const json_t *known = journal_find(backend->journal, name);
    if (!known || (!json_get_bool(known, "settled") &&
                   settings_budget(&backend->settings) > json_get_number(known, "budget")))
        return false;
    EACH (Span, span, test->spans) {
        const json_t *changes = json_array_get(json_object_get(known, "spans"), span_index);
        for (size_t i = 0; i < json_array_size(changes); i++) {
            Change *change = change_from_json(backend->timeline, json_array_get(changes, i));
            if (change)
                list_add(span->changes, change);
        }
    }
    return true;
}

static bool note_test(const SearchBackend *backend, const SpanTest *test, const char *name,
                      bool settled, GError **error)
{
    json_t *spans = json_array();
    EACH (const Span, span, test->spans) {
        json_t *changes = json_array();
        EACH (const Change, change, span->changes)
            json_append(changes, change_to_json(change));
        json_append(spans, changes);
    }
    return journal_add(backend->journal, name,
                       json_pack("{sb so so}", "settled", settled, "budget",
                                 json_number(settings_budget(&backend->settings)), "spans", spans),
                       error);
}

static bool measure_anew(SearchBackend *backend, const SpanTest *test, const char *name,
                         bool *spoilt, GError **error)
{
    bool settled = false;
    if ((test->needed || search_backend_seconds_left(backend) > 0) &&
        !backend->measure(backend->data, test, name, &settled, error))
        return false;
    EACH (const Span, span, test->spans)
        *spoilt |= span->from->problem || span->to->problem;
    return *spoilt || note_test(backend, test, name, settled, error);
}

bool search_backend_measure(SearchBackend *backend, const SpanTest *test, bool *spoilt,
                            GError **error)
{
    g_autoptr(SpanList) differing = list_new();
    EACH (Span, span, test->spans) {
        span->changes = arena_list(backend->timeline->arena);
        if (!commits_are_the_same(span->from, span->to))
            list_add(differing, span);
    }
    SpanTest real = *test;
    real.spans = differing;
    g_autofree char *name = test_name(&real);
    if (differing->len && !recall(backend, &real, name) &&
        !measure_anew(backend, &real, name, spoilt, error))
        return false;
    EACH (const Span, span, differing) {
        EACH (Change, change, span->changes) {
            change->from = span->from;
            change->to = span->to;
        }
    }
    return true;
}
