#include "cli/commands.h"

#include "analysis/collect.h"
#include "base/files.h"
#include "base/words.h"
#include "experiment/experiment.h"

#include <math.h>

/* Without --budget or --rounds: someone is waiting at a prompt. */
#define PATIENCE_FOR_ONE 3.0
#define PATIENCE_FOR_SEVERAL 50.0

static Sweep *add_sweep(Study *study, SweepList *sweeps, const char *name, GError **error)
{
    if (!is_variable_name(name) || FIND(sweeps, name, name)) {
        fail(error, "'%s' cannot name a parameter: use letters, digits and _, and each name once",
             name);
        return NULL;
    }
    Sweep *sweep = arena_make(study->arena, Sweep);
    *sweep = (Sweep){name, arena_take_list(study->arena, strings_new())};
    list_add(sweeps, sweep);
    return sweep;
}

static bool add_list(Study *study, SweepList *sweeps, const char *name, const char *values,
                     GError **error)
{
    Sweep *sweep = add_sweep(study, sweeps, name, error);
    g_auto(GStrv) parts = g_regex_split_simple("(?<!\\\\),", values, G_REGEX_RAW, 0);
    for (char **part = parts; sweep && *part; part++) {
        g_autoptr(GString) value = g_string_new(*part);
        g_string_replace(value, "\\,", ",", 0);
        strings_include(sweep->values, value->str);
    }
    return sweep && (sweep->values->len || fail(error, "the parameter '%s' has no values", name));
}

static bool add_scan(Study *study, SweepList *sweeps, const char *const *words,
                     const char *step_text, GError **error)
{
    double first = 0, last = 0, step = 1;
    if (!parse_decimal(words[1], &first) || !parse_decimal(words[2], &last) ||
        (step_text && !parse_decimal(step_text, &step)) || step <= 0 || last < first)
        return fail(error,
                    "a scan needs numbers: MIN, a MAX that is no smaller, and a positive step");
    Sweep *sweep = add_sweep(study, sweeps, words[0], error);
    for (int i = 0; sweep && i <= MAX_COMBINATIONS && first + i * step <= last + step * 1e-9; i++)
        strings_addf(sweep->values, "%.12g", first + i * step);
    return sweep;
}

static bool read_sweeps(const Options *options, Study *study, SweepList *sweeps, GError **error)
{
    for (guint i = 0; i < options->sweeps->len; i += 2)
        if (!add_list(study, sweeps, AT(options->sweeps, i), AT(options->sweeps, i + 1), error))
            return false;
    for (guint i = 0; i < options->scans->len; i += 3)
        if (!add_scan(study, sweeps, (const char *const *)options->scans->items + i, options->step,
                      error))
            return false;
    double combinations = 1;
    EACH (const Sweep, sweep, sweeps)
        combinations *= sweep->values->len;
    return combinations <= MAX_COMBINATIONS ||
           fail(error, "more than the limit of %d combinations of parameters", MAX_COMBINATIONS);
}

static const char *for_command(Study *study, const Strings *list, guint index, const Params *params)
{
    return list->len ? arena_take_text(study->arena,
                                       params_paste(AT(list, list->len == 1 ? 0 : index), params))
                     : NULL;
}

DEFINE_LIST(CommandList, Variant)

static bool add_command(const Options *options, Study *study, CommandList *variants, guint index,
                        const Params *params, GError **error)
{
    const char *given = AT(options->names->len ? options->names : options->arguments, index);
    const char *name = arena_take_text(study->arena, params_paste(given, params));
    if (params->len && g_str_equal(name, given))
        name = arena_take_text(study->arena, params_label(given, params));
    if (options->names->len && FIND(study->variants, name, name))
        return fail(error, "the name '%s' is given twice", name);
    const char *unique = name;
    for (int copy = 2; FIND(study->variants, name, unique); copy++)
        unique = arena_printf(study->arena, "%s (%d)", name, copy);
    Variant *variant = study_add_variant(study, unique);
    const char *run = for_command(study, options->arguments, index, params);
    variant_set_commands(study, variant, for_command(study, options->setups, index, params),
                         for_command(study, options->prepares, index, params), run);
    params_export(params, variant->run.env);
    list_add(variants, variant);
    return run[strspn(run, " \t\n")] || fail(error, "a command is empty");
}

/* Starting a shell takes time, which must not fall on one side only. */
static void start_alike(const Study *study, const CommandList *variants)
{
    bool shell = false;
    const CellList *cells = workload_cells(study->arena, AT(study->workloads, 0));
    EACH (const Variant, variant, study->variants) {
        EACH (const Cell, cell, cells) {
            g_autofree char *command =
                params_paste(processes_command(variant->run.processes, ROLE_CLIENT), cell->params);
            shell |= words_need_shell(command);
        }
    }
    EACH (Variant, variant, variants)
        variant->run.through_shell = shell;
}

static bool fill_study(const Options *options, Study *study, GError **error)
{
    guint count = options->arguments->len;
    if (!count)
        return fail(error, "time needs at least one command, in quotes; see --help");
    if ((options->names->len && options->names->len != count) ||
        (options->setups->len > 1 && options->setups->len != count) ||
        (options->prepares->len > 1 && options->prepares->len != count))
        return fail(error, "give --name once for each command, and --setup and --prepare once for "
                           "all or once for each");
    study->folder = arena_take_text(study->arena, path_resolve(".", NULL));
    Workload *workload = study_add_workload(study, "command");
    workload->input = options->input;
    if (options->input && !strchr(options->input, '{') && !options->setups->len &&
        !options->prepares->len && !path_exists(options->input))
        return fail(error, "--input: there is no file %s", options->input);
    /* The values of a single command are compared with each other. */
    SweepList *own_sweeps = arena_list(study->arena);
    if (!read_sweeps(options, study, count == 1 ? own_sweeps : workload->sweeps, error) ||
        (options->timeout && !parse_duration(options->timeout, &workload->timeout, error)))
        return false;
    CommandList *variants = arena_list(study->arena);
    ParamsList *combinations = params_combine(study->arena, own_sweeps);
    for (guint i = 0; i < count; i++)
        EACH (const Params, params, combinations)
            if (!add_command(options, study, variants, i, params, error))
                return false;
    start_alike(study, variants);
    return true;
}

Status command_time(Options *options, GError **error)
{
    g_autoptr(Study) study = study_new();
    if (!fill_study(options, study, error) ||
        !question_check_study(&options->question, study, error) || !deliver_check(options, error))
        return STATUS_USAGE;
    Plan plan = {.study = study,
                 .command = options->command,
                 .settings = options_settings(options, study->settings),
                 .question = &options->question};
    if (plan.settings.rounds == AUTOMATIC && plan.settings.budget <= 0)
        plan.patience = study->variants->len == 1 ? PATIENCE_FOR_ONE : PATIENCE_FOR_SEVERAL;
    g_autoptr(Store) store = store_open(NULL, error);
    if (!experiment_run(&plan, store, error))
        return STATUS_USAGE;
    g_autoptr(Dataset) dataset = dataset_from_session(store->session);
    return deliver(options, dataset, error);
}
