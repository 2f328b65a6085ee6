#include "history/lab.h"

#include "base/digest.h"
#include "base/text.h"
#include "process/launcher.h"

#include <math.h>

bool commits_are_the_same(const Commit *commit, const Commit *other)
{
    return g_str_equal(commit->code, other->code);
}

double lab_seconds_left(const Lab *lab)
{
    return fmax(0, settings_budget(&lab->settings) - lab->spent);
}

/* Nothing shows for sure that the machine caused a failure, so the next command tries again unless
 * it is shown that the source did. That takes a compiler's error at a place in it, as in
 * "a.c:1:22: error: ", where no process was killed. An error of I/O is a "fatal error". */
static bool is_fault_of_source(const char *problem, int kills_before)
{
    return launcher_kills() == kills_before &&
           regex_matches("^\\| \\S+:\\d+:\\d+: error: ", problem);
}

bool lab_examine(Lab *lab, Commit *commit, GError **error)
{
    if (commit->problem || commit->code)
        return true;
    const json_t *known = lab->journal ? journal_find(lab->journal, commit->id) : NULL;
    commit->problem = arena_text(lab->timeline->arena, json_get_text(known, "problem"));
    commit->code = arena_text(lab->timeline->arena, json_get_text(known, "code"));
    if (commit->problem || commit->code)
        return true;
    int kills = launcher_kills();
    if (!lab->examine(lab->data, commit, error))
        return false;
    return !lab->journal || (commit->problem && !is_fault_of_source(commit->problem, kills)) ||
           journal_add(lab->journal, commit->id,
                       json_pack("{so so}", "problem", json_text(commit->problem), "code",
                                 json_text(commit->code)),
                       error);
}

/* By their code, so that it matters not which of several equal commits took part. */
static char *trial_name(const Trial *trial)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, trial->lead ? trial->lead->track->cell : NULL);
    digest_number(digest, trial->attempt);
    EACH (const Span, span, trial->spans) {
        digest_text(digest, span->from->code);
        digest_text(digest, span->to->code);
        digest_number(digest, span->aim);
    }
    return digest_key(digest);
}

/* One whose time ran out is done again under a larger budget. */
static bool recall(const Lab *lab, const Trial *trial, const char *name)
{
    const json_t *known = journal_find(lab->journal, name);
    if (!known || (!json_get_bool(known, "settled") &&
                   settings_budget(&lab->settings) > json_get_number(known, "budget")))
        return false;
    EACH (Span, span, trial->spans) {
        const json_t *changes = json_array_get(json_object_get(known, "spans"), span_index);
        for (size_t i = 0; i < json_array_size(changes); i++) {
            Change *change = change_from_json(lab->timeline, json_array_get(changes, i));
            if (change)
                list_add(span->changes, change);
        }
    }
    return true;
}

static bool note_trial(const Lab *lab, const Trial *trial, const char *name, bool settled,
                       GError **error)
{
    json_t *spans = json_array();
    EACH (const Span, span, trial->spans) {
        json_t *changes = json_array();
        EACH (const Change, change, span->changes)
            json_append(changes, change_to_json(change));
        json_append(spans, changes);
    }
    return journal_add(lab->journal, name,
                       json_pack("{sb so so}", "settled", settled, "budget",
                                 json_number(settings_budget(&lab->settings)), "spans", spans),
                       error);
}

static bool measure_anew(Lab *lab, const Trial *trial, const char *name, bool *spoilt,
                         GError **error)
{
    bool settled = false;
    if ((trial->needed || lab_seconds_left(lab) > 0) &&
        !lab->measure(lab->data, trial, name, &settled, error))
        return false;
    EACH (const Span, span, trial->spans)
        *spoilt |= span->from->problem || span->to->problem;
    return *spoilt || note_trial(lab, trial, name, settled, error);
}

bool lab_measure(Lab *lab, const Trial *trial, bool *spoilt, GError **error)
{
    g_autoptr(SpanList) differing = list_new();
    EACH (Span, span, trial->spans) {
        span->changes = arena_list(lab->timeline->arena);
        if (!commits_are_the_same(span->from, span->to))
            list_add(differing, span);
    }
    Trial real = *trial;
    real.spans = differing;
    g_autofree char *name = trial_name(&real);
    if (differing->len && !recall(lab, &real, name) &&
        !measure_anew(lab, &real, name, spoilt, error))
        return false;
    EACH (const Span, span, differing) {
        EACH (Change, change, span->changes) {
            change->from = span->from;
            change->to = span->to;
        }
    }
    return true;
}
