#include "explain/explain.h"

#include "analysis/collect.h"
#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"

#include "explain/program_reader.h"
#include "explain/steps.h"
#include "process/interrupt.h"
#include "profiler/callgrind.h"
#include "profiler/perf.h"

#include <math.h>

const char *const profiler_names[] = {"perf", "callgrind", NULL};

static bool suits(const Params *params, const Params *wanted)
{
    EACH (const Param, param, wanted) {
        const Param *own = FIND(params, name, param->name);
        if (!own || !g_str_equal(own->value, param->value))
            return false;
    }
    return true;
}

Strings *inquiry_labels(Arena *arena, const Inquiry *inquiry, bool one_each, GError **error)
{
    Strings *labels = arena_take_list(arena, strings_new());
    g_autoptr(Strings) all = strings_new();
    EACH (const Workload, workload, inquiry->plan.study->workloads) {
        if (!plan_measures(&inquiry->plan, workload))
            continue;
        guint before = labels->len;
        const CellList *cells = workload_cells(arena, workload);
        EACH (const Cell, cell, cells) {
            strings_add(all, cell->label);
            if (suits(cell->params, inquiry->params) && !(one_each && labels->len > before))
                strings_add(labels, cell->label);
        }
    }
    list_truncate(all, MIN(all->len, 20));
    if (!labels->len)
        fail(error, "no workload has those parameters; there are %s",
             arena_take_text(arena, strings_join(all, ", ")));
    return labels->len ? labels : NULL;
}

Experiment *inquiry_start(Arena *arena, const Inquiry *inquiry, Strings *variants,
                          const Strings *labels, const char *folder, bool *variant_failed,
                          GError **error)
{
    Question *question = arena_make(arena, Question);
    *question = (Question){
        .baseline = AT(variants, 0), .variants = variants, .workloads = arena_list(arena)};
    Plan *plan = arena_make(arena, Plan);
    *plan = inquiry->plan;
    plan->question = question;
    plan->labels = labels;
    Store *store = arena_keep(arena, store_open(folder, error), (GDestroyNotify)store_free);
    Experiment *experiment = store ? arena_keep(arena, experiment_start(plan, store, error),
                                                (GDestroyNotify)experiment_free)
                                   : NULL;
    for (guint i = 0; experiment && i < variants->len; i++) {
        const VariantResult *result = experiment_result(experiment, AT(variants, i));
        if ((*variant_failed = result->error != NULL)) {
            fail(error, "cannot go on, since %s failed", result->name);
            return NULL;
        }
    }
    return experiment;
}

/* The newest analysis that compares the two, or NULL. */
static const Analysis *analyse_stored(Arena *arena, const Results *stored, const char *const *names)
{
    for (guint i = stored->sessions->len; i-- > 0;) {
        const Session *session = AT(stored->sessions, i);
        if (!session->series->len || !FIND(session->variants, name, names[BEFORE]) ||
            !FIND(session->variants, name, names[AFTER]))
            continue;
        const VariantResult *first = AT(session->variants, 0),
                            *variant = FIND(session->variants, name, names[AFTER]);
        /* The same question as in its report, where that holds this pair, gives the same verdict.
         */
        bool usual = g_str_equal(variant->against ? variant->against : first->name, names[BEFORE]);
        Question question = {usual ? NULL : names[BEFORE], false, arena_list(arena),
                             arena_list(arena), NULL};
        return analyse(
            arena_keep(arena, dataset_from_session(session), (GDestroyNotify)dataset_free),
            &question);
    }
    return NULL;
}

static double interest_of(const Comparison *comparison)
{
    return fabs(comparison_gain(comparison)) + (comparison_has_moved(comparison) ? 1000 : 0);
}

/* Of the cases that suit, the one with the largest proved difference. */
static const Comparison *choose_case(const Analysis *analysis, const Strings *labels,
                                     const char *const *names)
{
    const Comparison *chosen = NULL;
    for (guint i = 0; analysis && i < analysis->findings->len; i++) {
        const Comparison *comparison =
            finding_comparison(AT(analysis->findings, i), names[AFTER], names[BEFORE]);
        if (comparison && strings_have(labels, comparison->cell->label) &&
            (!chosen || interest_of(comparison) > interest_of(chosen)))
            chosen = comparison;
    }
    return chosen;
}

static const Crossover *find_crossover(const Analysis *analysis, const Comparison *verdict)
{
    for (guint i = 0; verdict && i < analysis->crossovers->len; i++) {
        const Crossover *crossover = AT(analysis->crossovers, i);
        const Comparison *first = crossover->sides[0];
        if (g_str_equal(first->cell->workload, verdict->cell->workload) &&
            g_str_equal(first->variant->name, verdict->variant->name) &&
            g_str_equal(first->baseline->name, verdict->baseline->name))
            return crossover;
    }
    return NULL;
}

static bool was_measured(const Analysis *analysis, const Experiment *experiment,
                         const Strings *pair)
{
    EACH (const char, name, pair)
        if (!variant_was_measured(FIND(analysis->variants, name, name),
                                  experiment_result(experiment, name)))
            return false;
    return true;
}

static bool choose_profiler(Explanation *explanation, const Experiment *experiment, Profiler asked,
                            GError **error)
{
    g_autofree char *scratch = profiling_scratch(experiment, error);
    g_autoptr(GError) problem = NULL;
    if (!scratch)
        return false;
    if (asked != PROFILER_CALLGRIND && perf_check(scratch, &problem))
        return true;
    if (!interrupt_check(error))
        return false;
    if (asked == PROFILER_PERF)
        return pass_on(error, &problem);
    explanation->exact = true;
    if (problem)
        notes_add(explanation->arena, explanation->notes, "profiler",
                  "callgrind was used, since %s", problem->message);
    bool works = callgrind_check(error);
    if (problem)
        g_prefix_error(error, "%s\n", problem->message);
    return works;
}

static bool check_names(const Explanation *explanation, const Inquiry *inquiry, GError **error)
{
    g_autoptr(Strings) wanted = list_new();
    list_extend(wanted, inquiry->calls_to);
    if (inquiry->function)
        list_add(wanted, inquiry->function);
    EACH (const char, name, wanted) {
        g_autoptr(Strings) known = list_new();
        bool found = false;
        for (int side = 0; side < SIDES; side++) {
            g_autoptr(GList) functions =
                g_hash_table_get_values(explanation->programs[side]->functions->by_key);
            for (const GList *item = functions; item && !found; item = item->next) {
                found = function_is_called(item->data, name);
                list_add(known, ((const Function *)item->data)->name);
            }
        }
        const char *closest = found ? NULL : text_closest(name, known);
        if (!found)
            return fail(error, "neither build has or calls a function '%s'%s%s%s", name,
                        closest ? "; did you mean '" : "", closest ? closest : "",
                        closest ? "'?" : "");
    }
    return true;
}

static bool profile(Explanation *explanation, Experiment *experiment, const Strings *pair,
                    const char *folder, GError **error)
{
    return explanation->exact
               ? profile_with_callgrind(experiment, explanation->cell, pair, explanation->programs,
                                        &explanation->profiling, error)
               : profile_with_perf(experiment, explanation->cell, pair, explanation->programs,
                                   folder, &explanation->profiling, error);
}

static bool compare(Explanation *explanation, const Inquiry *inquiry, Experiment *experiment,
                    const Strings *pair, const char *folder, GError **error)
{
    progress(PROGRESS_STATUS, "reading the code");
    const Proof *proofs[SIDES] = {experiment_studied_code(experiment, AT(pair, BEFORE)),
                                  experiment_studied_code(experiment, AT(pair, AFTER))};
    explanation->code_seconds = -seconds_now();
    if (!programs_read(explanation->arena, proofs, explanation->programs, SIDES, error))
        return false;
    explanation->code_seconds += seconds_now();
    if (!check_names(explanation, inquiry, error) ||
        !choose_profiler(explanation, experiment, inquiry->profiler, error) ||
        !profile(explanation, experiment, pair, folder, error))
        return false;
    explanation->code_seconds -= seconds_now();
    compare_costs(explanation);
    compare_code(explanation);
    EACH (const char, name, inquiry->calls_to)
        list_call_sites(explanation, name);
    explanation->code_seconds += seconds_now();
    if (!(explanation->total[BEFORE] > 0 && explanation->total[AFTER] > 0))
        return fail(error,
                    "the profiler saw no work in %s; it may be too short to sample, so try "
                    "--profiler callgrind",
                    explanation->cell->label);
    return !inquiry->function || diff_function(explanation, experiment, inquiry->function, error);
}

static Explanation *explain_in(Arena *arena, const Inquiry *inquiry, const char *folder,
                               bool *variant_failed, GError **error)
{
    const Study *study = inquiry->plan.study;
    const Variant *variant = FIND(study->variants, name, inquiry->variant),
                  *first = AT(study->variants, 0);
    const char *asked = inquiry->plan.question->baseline;
    Explanation *explanation = arena_make(arena, Explanation);
    *explanation = (Explanation){.arena = arena,
                                 .names = {asked              ? asked
                                           : variant->against ? variant->against
                                                              : first->name,
                                           variant->name},
                                 .functions = arena_list(arena),
                                 .sections = arena_list(arena),
                                 .inlining = arena_list(arena),
                                 .load_points = arena_list(arena),
                                 .summary = arena_take_list(arena, strings_new()),
                                 .notes = arena_list(arena)};
    const char *const *names = explanation->names;
    Strings *suiting = inquiry_labels(arena, inquiry, false, error), *labels = arena_list(arena),
            *pair = arena_list(arena);
    if (!suiting || (g_str_equal(names[BEFORE], names[AFTER]) &&
                     !fail(error, "%s is the baseline; name another variant, or another --baseline",
                           variant->name)))
        return NULL;
    const Analysis *analysis = analyse_stored(arena, inquiry->stored, names);
    const Comparison *verdict = choose_case(analysis, suiting, names);
    const Crossover *crossover = find_crossover(analysis, verdict);
    list_add(labels, verdict ? verdict->cell->label : AT(suiting, 0));
    for (int side = 0; side < SIDES; side++) {
        list_add(pair, names[side]);
        if (crossover)
            list_add(labels, crossover->sides[side]->cell->label);
    }
    Experiment *experiment =
        inquiry_start(arena, inquiry, pair, labels, folder, variant_failed, error);
    if (!experiment)
        return NULL;
    const CellList *cells = experiment_cells(experiment);
    explanation->cell = FIND(cells, label, AT(labels, 0));
    explanation->verdict = verdict && was_measured(analysis, experiment, pair) ? verdict : NULL;
    for (int side = 0; side < SIDES; side++)
        explanation->results[side] = experiment_result(experiment, names[side]);
    explanation->identical =
        variants_are_the_same(explanation->results[BEFORE], explanation->results[AFTER]);
    if (!compare(explanation, inquiry, experiment, pair, folder, error))
        return NULL;
    for (int side = 0; crossover && explanation->verdict && side < SIDES; side++) {
        const Cell *cell = FIND(cells, label, crossover->sides[side]->cell->label);
        if (cell &&
            !compare_under_load(explanation, experiment, cell, pair, crossover->sides[side], error))
            return NULL;
    }
    summarise(explanation);
    return explanation;
}

/* Only an explanation that was interrupted leaves its rounds for the next. */
Explanation *explain(Arena *arena, const Inquiry *inquiry, bool *variant_failed, GError **error)
{
    g_autofree char *folder = path_join(inquiry->plan.work, SCRATCH_FOLDER, "explain");
    Explanation *explanation = explain_in(arena, inquiry, folder, variant_failed, error);
    if (explanation || !interrupt_signal())
        tree_remove(folder, NULL);
    return explanation;
}
