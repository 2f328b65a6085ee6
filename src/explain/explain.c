#include "explain/explain.h"

#include "analysis/collect.h"
#include "base/progress.h"
#include "base/text.h"
#include "experiment/own_code.h"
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
        if (workload->measure == NO ||
            !question_wants_workload(inquiry->plan.question, workload->name))
            continue;
        guint before = labels->len;
        ParamsList *combinations = params_combine(arena, workload->sweeps);
        EACH (const Params, params, combinations) {
            list_add(all, params_label(workload->name, params));
            if (suits(params, inquiry->params) && !(one_each && labels->len > before))
                strings_add(labels, AT(all, all->len - 1));
        }
    }
    list_truncate(all, MIN(all->len, 20));
    if (!labels->len)
        fail(error, "no workload has those parameters; there are %s",
             arena_take_text(arena, strings_join(all, ", ")));
    return labels->len ? labels : NULL;
}

Experiment *inquiry_start(Arena *arena, const Inquiry *inquiry, Strings *variants,
                          const Strings *labels, bool *variant_failed, GError **error)
{
    Question *question = arena_make(arena, Question);
    *question = (Question){
        .baseline = AT(variants, 0), .variants = variants, .workloads = arena_list(arena)};
    Plan *plan = arena_make(arena, Plan);
    *plan = inquiry->plan;
    plan->question = question;
    plan->labels = labels;
    Store *store = arena_keep(arena, store_open(NULL, error), (GDestroyNotify)store_free);
    Experiment *experiment =
        arena_keep(arena, experiment_start(plan, store, error), (GDestroyNotify)experiment_free);
    for (guint i = 0; experiment && i < variants->len; i++) {
        const Entrant *entrant = FIND(experiment->entrants, name, AT(variants, i));
        if ((*variant_failed = entrant->result->error != NULL)) {
            fail(error, "cannot go on, since %s failed", entrant->name);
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
                             arena_list(arena)};
        return analyse(
            arena_keep(arena, dataset_from_session(session), (GDestroyNotify)dataset_free),
            &question);
    }
    return NULL;
}

static double interest_of(const Comparison *comparison)
{
    return fabs(comparison_gain(comparison)) + (comparison->verdict >= VERDICT_BETTER ? 1000 : 0);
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

static bool tables_equal(GHashTable *table, GHashTable *other)
{
    return table_holds_all(table, other) && table_holds_all(other, table);
}

static bool was_measured(const Analysis *analysis, Entrant *const *entrants)
{
    for (int side = 0; side < SIDES; side++) {
        const VariantResult *stored = FIND(analysis->variants, name, entrants[side]->name),
                            *now = entrants[side]->result;
        if (!table_holds_all(stored->binaries, now->binaries) ||
            g_strcmp0(stored->flags, now->flags) != 0)
            return false;
    }
    return true;
}

static const Contest *contest_labelled(const Experiment *experiment, const char *label)
{
    EACH (const Contest, contest, experiment->contests)
        if (g_str_equal(contest->label, label))
            return contest;
    return NULL;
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

static bool profile(Explanation *explanation, Experiment *experiment, Entrant *const *entrants,
                    GError **error)
{
    Seat *seats[SIDES] = {contest_seat(explanation->contest, entrants[BEFORE]),
                          contest_seat(explanation->contest, entrants[AFTER])};
    if (!explanation->exact)
        return profile_with_perf(experiment, seats, explanation->programs, &explanation->profiling,
                                 error);
    for (int side = 0; side < SIDES; side++)
        if (!profile_with_callgrind(experiment, seats[side], explanation->programs[side],
                                    &explanation->profiling, error))
            return false;
    return true;
}

static bool compare(Explanation *explanation, const Inquiry *inquiry, Experiment *experiment,
                    Entrant *const *entrants, GError **error)
{
    progress(PROGRESS_STATUS, "reading the code");
    const Proof *proofs[SIDES] = {own_code_studied(experiment, entrants[BEFORE]),
                                  own_code_studied(experiment, entrants[AFTER])};
    explanation->code_seconds = -seconds_now();
    if (!programs_read(explanation->arena, proofs, explanation->programs, SIDES, error))
        return false;
    explanation->code_seconds += seconds_now();
    if (!check_names(explanation, inquiry, error) ||
        !choose_profiler(explanation, experiment, inquiry->profiler, error) ||
        !profile(explanation, experiment, entrants, error))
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
                    explanation->contest->label);
    return !inquiry->function || diff_function(explanation, experiment, inquiry->function, error);
}

Explanation *explain(Arena *arena, const Inquiry *inquiry, bool *variant_failed, GError **error)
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
    Experiment *experiment = inquiry_start(arena, inquiry, pair, labels, variant_failed, error);
    if (!experiment)
        return NULL;
    Entrant *entrants[SIDES] = {FIND(experiment->entrants, name, names[BEFORE]),
                                FIND(experiment->entrants, name, names[AFTER])};
    explanation->contest = contest_labelled(experiment, AT(labels, 0));
    explanation->verdict = verdict && was_measured(analysis, entrants) ? verdict : NULL;
    explanation->identical =
        tables_equal(entrants[BEFORE]->result->binaries, entrants[AFTER]->result->binaries) &&
        tables_equal(entrants[BEFORE]->context.variant->run.env,
                     entrants[AFTER]->context.variant->run.env);
    if (!compare(explanation, inquiry, experiment, entrants, error))
        return NULL;
    for (int side = 0; crossover && explanation->verdict && side < SIDES; side++) {
        const Contest *contest = contest_labelled(experiment, crossover->sides[side]->cell->label);
        if (contest && !compare_under_load(explanation, experiment, contest, entrants,
                                           crossover->sides[side], error))
            return NULL;
    }
    summarise(explanation);
    return explanation;
}
