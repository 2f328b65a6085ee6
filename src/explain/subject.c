#include "explain/subject.h"

#include "analysis/analysis.h"
#include "analysis/collect.h"
#include "base/text.h"

#include <math.h>

static bool has_both(const void *data, const Session *session)
{
    const char *const *names = data;
    return session->series->len && FIND(session->variants, name, names[BEFORE]) &&
           FIND(session->variants, name, names[AFTER]);
}

/* The newest analysis that compares the two, or NULL. */
static const Analysis *analyse_stored(Arena *arena, ResultsFile *stored, const char *const *names)
{
    const Session *session = results_file_find_session(arena, stored, has_both, names);
    if (!session)
        return NULL;
    const VariantResult *first = AT(session->variants, 0),
                        *variant = FIND(session->variants, name, names[AFTER]);
    /* The same question as in its report, where that holds this pair, gives the same verdict. */
    bool usual = g_str_equal(variant->against ? variant->against : first->name, names[BEFORE]);
    Question question = {usual ? NULL : names[BEFORE], false, arena_list(arena), arena_list(arena),
                         NULL};
    return analyse(arena_keep(arena, dataset_from_session(session), (GDestroyNotify)dataset_free),
                   &question);
}

static const Measured *keep(Arena *arena, Measured measured)
{
    return arena_keep(arena, g_memdup2(&measured, sizeof measured), g_free);
}

static const Measured *from_comparison(Arena *arena, const Comparison *comparison)
{
    const CellData *cell = comparison->cell;
    Track track = {
        cell->label,     arena_take_text(arena, params_label(cell->workload, cell->params)),
        cell->workload,  cell->params,
        cell->case_name, cell->metric,
        cell->unit,      cell->higher_is_better};
    return keep(arena, (Measured){track, comparison->verdict, comparison->ratio});
}

static const Measured *from_step(Arena *arena, const Change *step)
{
    Measured measured = {*step->track, change_is_loss(step) ? VERDICT_WORSE : VERDICT_BETTER,
                         step->ratio};
    measured.track.cell =
        arena_take_text(arena, params_label(step->track->workload, step->track->params));
    return keep(arena, measured);
}

bool measured_has_moved(const Measured *measured)
{
    return measured->verdict == VERDICT_BETTER || measured->verdict == VERDICT_WORSE;
}

static double interest_of(const Measured *measured)
{
    return fabs(log(measured->ratio.ratio)) + (measured_has_moved(measured) ? 1000 : 0);
}

static void consider(Subject *subject, const Measured *candidate, const Strings *suiting,
                     const char *case_name)
{
    if (strings_have(suiting, candidate->track.cell) &&
        (!case_name || g_strcmp0(case_name, candidate->track.case_name) == 0) &&
        (!subject->measured || interest_of(candidate) > interest_of(subject->measured)))
        subject->measured = candidate;
}

static void find_crossover(Arena *arena, Subject *subject, const char *const *names)
{
    EACH (const Crossover, crossover, subject->analysis->crossovers) {
        const Comparison *first = crossover->sides[0];
        if (!g_str_equal(first->cell->workload, subject->measured->track.workload) ||
            g_strcmp0(first->cell->case_name, subject->measured->track.case_name) != 0 ||
            !g_str_equal(first->variant->name, names[AFTER]) ||
            !g_str_equal(first->baseline->name, names[BEFORE]))
            continue;
        for (int side = 0; side < SIDES; side++) {
            subject->crossover[side] = from_comparison(arena, crossover->sides[side]);
            list_add(subject->labels, subject->crossover[side]->track.cell);
        }
        return;
    }
}

bool subject_choose(Arena *arena, const Inquiry *inquiry, const char *const *names,
                    Subject *subject, GError **error)
{
    const Strings *suiting = inquiry_labels(arena, inquiry, false, error);
    if (!suiting)
        return false;
    *subject = (Subject){.labels = arena_list(arena)};
    for (guint i = 0; inquiry->steps && i < inquiry->steps->len; i++)
        consider(subject, from_step(arena, AT(inquiry->steps, i)), suiting, inquiry->case_name);
    const Analysis *analysis = subject->analysis =
        subject->measured ? NULL : analyse_stored(arena, inquiry->stored, names);
    for (guint i = 0; analysis && i < analysis->findings->len; i++) {
        const Comparison *comparison =
            finding_comparison(AT(analysis->findings, i), names[AFTER], names[BEFORE]);
        if (comparison)
            consider(subject, from_comparison(arena, comparison), suiting, inquiry->case_name);
    }
    list_add(subject->labels, subject->measured ? subject->measured->track.cell : AT(suiting, 0));
    if (analysis && subject->measured)
        find_crossover(arena, subject, names);
    return true;
}

void subject_check_builds(Subject *subject, const Experiment *experiment, const Strings *variants)
{
    EACH (const char, name, variants)
        if (subject->analysis &&
            !variant_was_measured(FIND(subject->analysis->variants, name, name),
                                  experiment_result(experiment, name)))
            *subject = (Subject){.labels = subject->labels};
}

bool subject_choose_case(const Subject *subject, const Inquiry *inquiry, Selection *selection,
                         GError **error)
{
    const Strings *variants = selection->variants;
    const Sample *before = experiment_first_sample(selection->experiment, AT(variants, 0),
                                                   selection->cell),
                 *after = experiment_first_sample(selection->experiment,
                                                  AT(variants, variants->len - 1), selection->cell);
    const char *wanted = inquiry->case_name  ? inquiry->case_name
                         : subject->measured ? subject->measured->track.case_name
                                             : NULL;
    g_autoptr(Strings) known = list_new();
    double largest = -1;
    for (guint i = 0; i < before->count; i++) {
        const Value *value = &before->values[i];
        double other = sample_get_case(after, value->case_name, METRIC_OWN),
               change = fabs(log(other / value->value));
        if (!value->case_name || value->metric != METRIC_OWN || isnan(other))
            continue;
        list_add(known, value->case_name);
        if (wanted ? g_str_equal(wanted, value->case_name)
                   : variants->len > 1 && change > largest) {
            selection->case_name = value->case_name;
            largest = change;
        }
    }
    if (selection->case_name || !inquiry->case_name)
        return true;
    g_autofree char *suggestion = text_suggest(wanted, known);
    return fail(error, "%s has no benchmark '%s'%s", selection->cell->label, wanted,
                known->len ? suggestion : "; it is no suite");
}
