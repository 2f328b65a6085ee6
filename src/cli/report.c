#include "cli/commands.h"

#include "analysis/collect.h"
#include "analysis/hosts.h"
#include "base/files.h"
#include "model/command_line.h"
#include "report/hosts.h"
#include "report/run_list.h"
#include "report/timeline.h"
#include "store/read.h"
#include "store/store.h"
#include "study/passwords.h"

/* `report --study` passes over the runs of any other study. A results file that is named may have
 * come from another work folder, so only the study's name can tell there. */
static ResultsFile *open_results(const Options *options, const char *path, GError **error)
{
    ResultsFile *file = results_file_open(path, error);
    if (!file || !options->study || !(options->groups & OPTIONS_STORED))
        return file;
    const char *given = options_study_path(options);
    g_autofree char *typed_folder = g_path_get_dirname(given),
                    *folder = path_resolve(typed_folder, NULL),
                    *study = path_join(folder, path_name(given)),
                    *place = place_of_study(study, options_work_path(options));
    g_autofree char *text = options->work && !options->arguments->len ? file_text(study) : NULL;
    results_file_choose_study(file, path_name(study), options->arguments->len ? NULL : place, text);
    return file;
}

typedef struct {
    int64_t wanted; /* 0 for any */
    int seen;
} Count;

static bool is_wanted_run(void *data, int number, const HostRunList *runs)
{
    Count *count = data;
    count->seen = number;
    return number == count->wanted;
}

static Results *read_results(const Options *options, const char *path, GError **error)
{
    Count count = {0};
    if (options->run_number &&
        !parse_integer(options->run_number, 1, INT32_MAX, &count.wanted, NULL)) {
        fail(error, "--run takes a number from 'buildoff report --list', not '%s'",
             options->run_number);
        return NULL;
    }
    g_autoptr(ResultsFile) file = open_results(options, path, error);
    Results *results =
        file ? results_file_search(file, !count.wanted, is_wanted_run, &count) : NULL;
    const char *of_study =
        options->study ? arena_printf(options->arena, " of %s", options->study) : "";
    if (file && !results && count.wanted && !options->study)
        fail(error, "%s has no run %s, but only %d; see --list", path, options->run_number,
             count.seen);
    else if (file && !results && count.wanted)
        fail(error, "%s has no run %s%s; see --list", path, options->run_number, of_study);
    else if (file && !results)
        fail(error, "%s holds no measurements%s yet", path, of_study);
    return arena_keep(options->arena, results, (GDestroyNotify)results_free);
}

static bool read_runs(const Options *options, const char *path, HostRunList *runs, GError **error)
{
    const Results *results = read_results(options, path, error);
    if (!results)
        return false;
    g_autoptr(HostRunList) last = results_last_runs(results);
    EACH (HostRun, run, last) {
        run->file = path;
        session_learn_passwords(run->session);
        if (run->session && !session_rejudge(run->session, &options->question, error))
            return false;
        if (!options->only_hosts->len || strings_have(options->only_hosts, run->host))
            list_add(runs, run);
    }
    return true;
}

static Status deliver_timelines(const Options *options, const HostRunList *runs, GError **error)
{
    bool failed = false;
    EACH (const HostRun, run, runs) {
        const Timeline *timeline = run->session ? run->session->timeline : NULL;
        if (!run->failure && !timeline) {
            fail(error, "%s ends with a run, which cannot share a report with a bisect or history",
                 run->file);
            return STATUS_USAGE;
        }
        failed |= run->failure || !timeline->levels->len;
    }
    if ((options_limit(options) >= 0 &&
         !fail(error, "these results are of a bisect or history, which has no gate")) ||
        !deliver_check_document(options, error) ||
        !deliver_report(options, report_timelines(options->arena, runs), error))
        return STATUS_USAGE;
    return failed ? STATUS_VARIANT_FAILED : STATUS_DONE;
}

/* A run that is picked by its number is compared as it was then, unless the options say otherwise.
 */
static Question question_for(const Options *options, const Fleet *fleet)
{
    Question question = options->question;
    if (!options->run_number || !fleet->datasets->len || question.baseline || question.all_pairs ||
        question.variants->len)
        return question;
    Question then = question_of(options->arena, AT(fleet->datasets, 0)->session);
    return (Question){then.baseline, then.all_pairs, then.variants, question.workloads,
                      question.judged};
}

/* The stored command, changed so that it would judge as this report does. */
static const Strings *command_for(const Options *options, const Question *question,
                                  const Strings *stored)
{
    static const char *const taken_over[] = {"--fail-if-slower", "--margin", "--judge"};
    if (!stored->len || !(options->groups & OPTIONS_STORED) || g_str_equal(AT(stored, 0), "tune"))
        return stored;
    Strings *words = arena_take_list(options->arena, strings_copy(stored));
    command_line_remove(words, "--fail-if-slower", true);
    command_line_remove(words, "--fail-if-unclear", false);
    for (size_t i = 0; i < G_N_ELEMENTS(taken_over); i++) {
        g_autoptr(Strings) values = command_line_values(options->command, taken_over[i]);
        if (values->len)
            command_line_remove(words, taken_over[i], true);
        EACH (const char, value, values)
            command_line_add(words, taken_over[i], value);
    }
    if (options->fail_if_unclear)
        command_line_add(words, "--fail-if-unclear", NULL);
    if (g_str_equal(AT(stored, 0), "compare")) /* which has no choice of baseline */
        return words;
    command_line_remove(words, "--baseline", true);
    command_line_remove(words, "--all-pairs", false);
    if (question->baseline)
        command_line_add(words, "--baseline", question->baseline);
    if (question->all_pairs)
        command_line_add(words, "--all-pairs", NULL);
    return words;
}

Status deliver_stored(const Options *options, const Strings *paths, GError **error)
{
    Arena *arena = options->arena;
    HostRunList *runs = arena_list(arena);
    EACH (const char, path, paths)
        if (!read_runs(options, path, runs, error))
            return STATUS_USAGE;
    if (!runs->len && !fail(error, "the results are of no such host"))
        return STATUS_USAGE;
    EACH (const HostRun, run, runs)
        if (run->session && run->session->timeline)
            return deliver_timelines(options, runs, error);
    Fleet *fleet = fleet_gather(arena, runs, options->force, error);
    if (!fleet)
        return STATUS_USAGE;
    Options asked = *options;
    asked.question = question_for(options, fleet);
    g_autoptr(GHashTable) variants = table_new(), workloads = table_new();
    EACH (Dataset, dataset, fleet->datasets) {
        dataset->settings = options_settings(options, dataset->settings);
        dataset->command = command_for(options, &asked.question, dataset->command);
        EACH (const VariantResult, variant, dataset->variants)
            table_set(variants, variant->name, NULL);
        EACH (const CellData, cell, dataset->cells)
            table_set(workloads, cell->workload, NULL);
    }
    /* A run has checked the names against its study. */
    if (!options->hosts->len &&
        !question_check(&options->question, arena_take_list(arena, table_sorted_keys(variants)),
                        arena_take_list(arena, table_sorted_keys(workloads)), error))
        return STATUS_USAGE;
    if (fleet->datasets->len == 1 && !fleet->failures->len)
        return deliver(&asked, AT(fleet->datasets, 0), error);
    fleet_analyse(fleet, &asked.question);
    return deliver_gated(options, report_fleet(fleet), fleet->failures->len, error);
}

Status deliver_store(const Options *options, const Store *store, GError **error)
{
    g_autoptr(Strings) paths = list_new();
    list_add(paths, store->path);
    return deliver_stored(options, paths, error);
}

static Status list_runs(const Options *options, const char *path, GError **error)
{
    if (options->run_number && !fail(error, "give either --list or --run"))
        return STATUS_USAGE;
    g_autoptr(ResultsFile) file =
        deliver_check_document(options, error) ? open_results(options, path, error) : NULL;
    Report *report = file ? report_stored_runs(options->arena, file, path) : NULL;
    return report && deliver_report(options, report, error) ? STATUS_DONE : STATUS_USAGE;
}

Status command_report(Options *options, GError **error)
{
    g_autoptr(Strings) paths = strings_new();
    if (!options->arguments->len)
        list_add(paths, path_join(options_work_path(options), STORE_FILE));
    if (paths->len && !path_exists(AT(paths, 0))) {
        fail(error, "there is no %s yet; 'buildoff run' makes it", AT(paths, 0));
        return STATUS_USAGE;
    }
    EACH (const char, given, options->arguments)
        list_add(paths, is_folder(given) ? path_join(given, STORE_FILE) : g_strdup(given));
    if (!deliver_check(options, error) ||
        ((options->list || options->run_number) && paths->len > 1 &&
         !fail(error, "--list and --run take one results file")))
        return STATUS_USAGE;
    return options->list ? list_runs(options, AT(paths, 0), error)
                         : deliver_stored(options, paths, error);
}
