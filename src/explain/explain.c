#include "explain/explain.h"

#include "base/files.h"
#include "base/mark.h"
#include "base/progress.h"
#include "base/text.h"
#include "explain/paths.h"
#include "explain/profiling.h"
#include "explain/program_reader.h"
#include "explain/steps.h"
#include "process/interrupt.h"
#include "profiler/callgrind.h"

/* An explanation under way. */
typedef struct {
    Explanation *explanation;
    const Inquiry *inquiry;
    Subject subject;
    Selection selection;
    PerfPlan perf;
    bool counts; /* with callgrind */
} Work;

static bool choose_profiler(Work *work, GError **error)
{
    Profiler asked = work->inquiry->profiler;
    g_autofree char *scratch = profiling_scratch(work->selection.experiment, error);
    g_autoptr(GError) problem = NULL;
    if (!scratch)
        return false;
    if (asked != PROFILER_CALLGRIND && perf_check(scratch, &work->perf.rights, &problem))
        return true;
    if (!interrupt_check(error))
        return false;
    if (asked == PROFILER_PERF)
        return pass_on(error, &problem);
    work->counts = true;
    if (problem)
        notes_add(work->explanation->arena, work->explanation->notes, "profiler",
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

static bool read_code(const Work *work, GError **error)
{
    Explanation *explanation = work->explanation;
    const Selection *selection = &work->selection;
    progress(PROGRESS_STATUS, "reading the code");
    const Proof *proofs[SIDES] = {0};
    EACH (const char, name, selection->variants)
        proofs[name_index] = experiment_studied_code(selection->experiment, name);
    double started = seconds_now();
    if (!programs_read(explanation->arena, proofs, explanation->programs,
                       (int)selection->variants->len, error))
        return false;
    explanation->code_seconds = seconds_now() - started;
    explanation->programs[AFTER] = explanation->programs[selection_position(selection, AFTER)];
    return check_names(explanation, work->inquiry, error);
}

static Profile *profile_selection(const Work *work, Selection selection, bool only_paths,
                                  GError **error)
{
    Explanation *explanation = work->explanation;
    Program *const *programs = explanation->programs;
    PerfPlan plan = work->perf;
    plan.only_paths = only_paths;
    /* Under callgrind, a benchmark's time says nothing of how often it went round. */
    selection.case_name = work->counts ? NULL : selection.case_name;
    Profile *profile = profile_new(explanation->arena, selection, error);
    if (!profile || !(work->counts ? count_with_callgrind(&selection, programs, error)
                                   : profile_with_perf(profile, programs, plan, error)))
        return NULL;
    if (work->counts)
        profile_take_counts(profile, programs);
    paths_compare(profile, explanation->identical);
    return profile;
}

static bool compare(const Work *work, GError **error)
{
    Explanation *explanation = work->explanation;
    const Inquiry *inquiry = work->inquiry;
    const Profile *profile = explanation->profile =
        profile_selection(work, work->selection, false, error);
    if (!profile)
        return false;
    if (work->selection.case_name && !profile->selection.case_name)
        notes_add(
            explanation->arena, explanation->notes, "whole-suite",
            "The profile is of the whole suite, and not of %s alone, since %s. Benchmarks that "
            "run for a set time hide their changes in it.",
            work->selection.case_name,
            work->counts ? "that needs perf" : "buildoff cannot ask this suite for one benchmark");
    explanation->code_seconds -= seconds_now();
    compare_costs(explanation);
    compare_code(explanation);
    EACH (const char, name, inquiry->calls_to)
        list_call_sites(explanation, name);
    explanation->code_seconds += seconds_now();
    const double *seen = profile->exact ? explanation->total : profile->whole.cost;
    if (!(seen[BEFORE] > 0 && seen[AFTER] > 0))
        return fail(error,
                    "the profiler saw no work in %s; it may be too short to sample, so try "
                    "--profiler callgrind",
                    profile->label);
    return !inquiry->function ||
           diff_function(explanation, work->selection.experiment, inquiry->function, error);
}

static bool look_into_crossover(const Work *work, GError **error)
{
    Explanation *explanation = work->explanation;
    const CellList *cells = experiment_cells(work->selection.experiment);
    for (int side = 0; side < SIDES && work->subject.crossover[side]; side++) {
        LoadPoint *point = arena_make(explanation->arena, LoadPoint);
        Selection selection = explanation->profile->selection;
        point->measured = work->subject.crossover[side];
        selection.cell = FIND(cells, label, point->measured->track.cell);
        if (!selection.cell)
            continue;
        if (!compare_usage(point, &selection, error) ||
            (!work->counts &&
             !(point->profile = selection.cell == work->selection.cell
                                    ? explanation->profile
                                    : profile_selection(work, selection, true, error))))
            return false;
        list_add(explanation->load_points, point);
    }
    return true;
}

static Explanation *explanation_new(Arena *arena, const Inquiry *inquiry)
{
    const Study *study = inquiry->plan.study;
    const Variant *variant = FIND(study->variants, name, inquiry->variant);
    const char *baseline = inquiry->plan.question->baseline ? inquiry->plan.question->baseline
                           : variant->against               ? variant->against
                                                            : AT(study->variants, 0)->name;
    Explanation *explanation = arena_make(arena, Explanation);
    *explanation = (Explanation){.arena = arena,
                                 .names = {baseline, variant->name},
                                 .alone = g_str_equal(baseline, variant->name),
                                 .accounted = NAN,
                                 .functions = arena_list(arena),
                                 .sections = arena_list(arena),
                                 .inlining = arena_list(arena),
                                 .load_points = arena_list(arena),
                                 .summary = arena_take_list(arena, strings_new()),
                                 .notes = arena_list(arena)};
    return explanation;
}

static Explanation *explain_in(Arena *arena, const Inquiry *inquiry, const char *folder,
                               bool *variant_failed, GError **error)
{
    Explanation *explanation = explanation_new(arena, inquiry);
    Work work = {.explanation = explanation, .inquiry = inquiry, .perf.folder = folder};
    Strings *variants = arena_list(arena);
    for (int side = explanation->alone; side < SIDES; side++)
        list_add(variants, explanation->names[side]);
    Experiment *experiment =
        subject_choose(arena, inquiry, explanation->names, &work.subject, error)
            ? inquiry_start(arena, inquiry, variants, work.subject.labels, folder, variant_failed,
                            error)
            : NULL;
    if (!experiment)
        return NULL;
    subject_check_builds(&work.subject, experiment, variants);
    const CellList *cells = experiment_cells(experiment);
    work.selection =
        (Selection){experiment, variants, FIND(cells, label, AT(work.subject.labels, 0)), NULL};
    explanation->session = experiment_session(experiment);
    explanation->measured = work.subject.measured;
    for (int side = 0; side < SIDES; side++)
        explanation->results[side] = experiment_result(experiment, explanation->names[side]);
    explanation->identical =
        explanation->alone ||
        variants_are_the_same(explanation->results[BEFORE], explanation->results[AFTER]);
    if (!subject_choose_case(&work.subject, inquiry, &work.selection, error) ||
        !read_code(&work, error) || !choose_profiler(&work, error) || !compare(&work, error) ||
        !look_into_crossover(&work, error))
        return NULL;
    summarise(explanation);
    note_gaps(explanation);
    return explanation;
}

/* Only an explanation that was interrupted leaves its rounds for the next. */
Explanation *explain(Arena *arena, const Inquiry *inquiry, bool *variant_failed, GError **error)
{
    g_autofree char *folder = work_scratch(inquiry->plan.work, "explain", error);
    if (!folder)
        return NULL;
    Explanation *explanation = explain_in(arena, inquiry, folder, variant_failed, error);
    if (explanation || interrupt_check(NULL))
        marked_folder_remove(folder, NULL);
    return explanation;
}
