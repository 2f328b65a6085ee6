#include "cli/options.h"

#include "base/files.h"
#include "base/text.h"
#include "base/units.h"

#define IN(member) offsetof(Options, member)

static const Option fixed_options[] = {
    {"study", 0, OPTIONS_WORK, OPTION_TEXT, IN(study), "FILE",
     "The study (default: " DEFAULT_STUDY ")"},
    {"work", 0, OPTIONS_WORK, OPTION_TEXT, IN(work), "DIR",
     "Builds, logs and results (.buildoff beside the study)"},
    {"format", 0, OPTIONS_OUTPUT, OPTION_TEXT, IN(format_name), "F",
     "text, markdown, html or json; for measurements also csv, gobench or bmf; for explain also "
     "folded"},
    {"output", 'o', OPTIONS_OUTPUT, OPTION_TEXT, IN(output), "FILE", "Write the report to FILE"},
    {"output", 'o', OPTIONS_PACK, OPTION_TEXT, IN(output), "FILE",
     "The pack (" PACK_DEFAULT_NAME ")"},
    {"baseline", 0, OPTIONS_REPORT | OPTIONS_EXPLAIN | OPTIONS_TUNE, OPTION_TEXT,
     IN(question.baseline), "V", "Compare with V, and not with the first variant"},
    {"all-pairs", 0, OPTIONS_REPORT, OPTION_FLAG, IN(question.all_pairs), "",
     "Compare every variant with every other"},
    {"variant", 0, OPTIONS_REPORT, OPTION_LIST, IN(question.variants), "V",
     "Only V and the baseline; may be repeated"},
    {"variant", 0, OPTIONS_EXPLAIN, OPTION_TEXT, IN(revisions.like), "V",
     "Build revisions as V does"},
    {"variant", 0, OPTIONS_REVISIONS, OPTION_TEXT, IN(revisions.like), "V",
     "Build as V does, and not as the first variant"},
    {"workload", 0, OPTIONS_EXPLAIN, OPTION_LIST, IN(question.workloads), "W",
     "The workload (the one with the largest change)"},
    {"workload", 0, OPTIONS_REPORT | OPTIONS_REVISIONS | OPTIONS_ADVISE | OPTIONS_TUNE, OPTION_LIST,
     IN(question.workloads), "W", "Only W; may be repeated"},
    {"judge", 0, OPTIONS_REPORT | OPTIONS_REVISIONS, OPTION_LIST, IN(question.judged), "METRIC",
     "Give the verdicts on METRIC, such as p99 or cpu_time; may be repeated"},
    {"fail-if-slower", 0, OPTIONS_GATE, OPTION_SETTING, 0, "P%",
     "Exit 1 if a variant is shown to be worse by more"},
    {"fail-if-unclear", 0, OPTIONS_GATE, OPTION_FLAG, IN(fail_if_unclear), "",
     "Exit 4 if that is neither shown nor ruled out"},
    {"fresh", 0, OPTIONS_RUN | OPTIONS_TUNE, OPTION_FLAG, IN(fresh), "",
     "Measure anew; earlier samples stay in the store"},
    {"dry-run", 0, OPTIONS_PREVIEW, OPTION_FLAG, IN(dry_run), "",
     "Only show what would be built and run"},
    {"host", 0, OPTIONS_RUN, OPTION_LIST, IN(hosts), "HOST",
     "Run on ssh:NAME, slurm:CONSTRAINT or local; may be repeated"},
    {"host-program", 0, OPTIONS_RUN, OPTION_TEXT, IN(reach.program), "PATH",
     "Where buildoff is on the hosts (on their PATH)"},
    {"host-work", 0, OPTIONS_RUN, OPTION_TEXT, IN(reach.work), "DIR",
     "Where the hosts build (~/.cache/buildoff)"},
    {"partition", 0, OPTIONS_RUN, OPTION_TEXT, IN(reach.partition), "NAME", "The Slurm partition"},
    {"account", 0, OPTIONS_RUN, OPTION_TEXT, IN(reach.account), "NAME", "The Slurm account"},
    {"time-limit", 0, OPTIONS_RUN, OPTION_TEXT, IN(reach.time_limit), "TIME",
     "The Slurm time limit, as srun takes it"},
    {"nodes", 0, OPTIONS_RUN, OPTION_TEXT, IN(nodes), "N",
     "Spread the workloads over N like Slurm nodes"},
    {"host", 0, OPTIONS_STORED, OPTION_LIST, IN(only_hosts), "HOST", "Only HOST; may be repeated"},
    {"list", 0, OPTIONS_STORED, OPTION_FLAG, IN(list), "",
     "List the stored runs, with their numbers"},
    {"run", 0, OPTIONS_STORED, OPTION_TEXT, IN(run_number), "N",
     "Report run N of that list, and not the last"},
    {"force", 0, OPTIONS_STORED, OPTION_FLAG, IN(force), "",
     "Combine results even of different studies"},
    {"param", 0, OPTIONS_EXPLAIN | OPTIONS_ADVISE, OPTION_LIST, IN(params), "NAME=VALUE",
     "The value of a parameter; may be repeated"},
    {"case", 0, OPTIONS_EXPLAIN, OPTION_TEXT, IN(case_name), "NAME",
     "The benchmark of a suite (the one with the largest change)"},
    {"profiler", 0, OPTIONS_EXPLAIN, OPTION_TEXT, IN(profiler), "P",
     "perf or callgrind (perf where it works)"},
    {"function", 0, OPTIONS_EXPLAIN, OPTION_TEXT, IN(function), "F",
     "Show a diff of the disassembly of F, or of FILE:F"},
    {"calls-to", 0, OPTIONS_EXPLAIN, OPTION_LIST, IN(calls_to), "F",
     "List the call sites of F; may be repeated"},
    {"patch", 0, OPTIONS_ADVISE, OPTION_TEXT, IN(patch), "FILE",
     "Write what builds and does no harm as a patch, and measure it"},
    {"rounds", 0, OPTIONS_ADVISE, OPTION_SETTING, 0, "N", "Measure each patch for N rounds"},
    {"budget", 0, OPTIONS_ADVISE, OPTION_SETTING, 0, "TIME",
     "Measure each patch for this long (1m)"},
    {"to", 0, OPTIONS_EXPORT, OPTION_TEXT, IN(to), "DIR", "The folder to write"},
    {"run", 0, OPTIONS_INIT, OPTION_TEXT, IN(run), "CMD",
     "The workload to measure, or the server's client"},
    {"server", 0, OPTIONS_INIT, OPTION_TEXT, IN(server), "CMD",
     "A server to measure, under the load of --run"},
    {"suite", 0, OPTIONS_INIT, OPTION_TEXT, IN(suite), "CMD", "A benchmark suite to measure"},
    {"rounds", 0, OPTIONS_EXPLAIN, OPTION_SETTING, 0, "N",
     "Profile N rounds (20, or what 45 seconds allow)"},
    {"budget", 0, OPTIONS_EXPLAIN, OPTION_SETTING, 0, "TIME", "Profile for this long"},
    {"seed", 0, OPTIONS_EXPLAIN, OPTION_SETTING, 0, "N", "Fix the order of runs"},
    {"budget", 0, OPTIONS_TUNE, OPTION_SETTING, 0, "TIME",
     "Limit the whole search, building included (10m)"},
    {"max-loss", 0, OPTIONS_TUNE, OPTION_TEXT, IN(max_loss), "P%",
     "The most that the winner may lose on a held-out workload (2%)"},
    {"budget", 0, OPTIONS_DOCTOR, OPTION_SETTING, 0, "TIME",
     "Measure the noise for this long (8s)"},
    {"name", 'n', OPTIONS_TIME | OPTIONS_STATS, OPTION_LIST, IN(names), "NAME",
     "A name for each, in order"},
    {"command-name", 0, OPTIONS_TIME, OPTION_LIST, IN(names), "NAME", NULL},
    {"runs", 'r', OPTIONS_TIME, OPTION_SETTING, 0, "N", NULL},
    {"setup", 's', OPTIONS_TIME, OPTION_LIST, IN(setups), "CMD",
     "Run once first; one for all commands, or one for each"},
    {"prepare", 'p', OPTIONS_TIME, OPTION_LIST, IN(prepares), "CMD",
     "Run before each run; one for all, or one for each"},
    {"input", 0, OPTIONS_TIME, OPTION_TEXT, IN(input), "FILE", "Standard input for the commands"},
    {"timeout", 0, OPTIONS_TIME, OPTION_TEXT, IN(timeout), "TIME",
     "Give up on a run after this long"},
    {"parameter-list", 'L', OPTIONS_TIME, OPTION_LIST, IN(sweeps), "NAME A,B",
     "Measure with {NAME} as A, and as B"},
    {"parameter-scan", 'P', OPTIONS_TIME, OPTION_LIST, IN(scans), "NAME MIN MAX",
     "The same for the numbers from MIN to MAX"},
    {"parameter-step-size", 'D', OPTIONS_TIME, OPTION_TEXT, IN(step), "STEP",
     "The step of a scan (1)"},
    {"no-shell", 'N', OPTIONS_TIME, OPTION_FLAG, IN(no_shell), "",
     NULL}, /* a shell is used only where the command needs one */
    {"better", 0, OPTIONS_STATS, OPTION_TEXT, IN(better), "WAY",
     "higher or lower (from the unit, else lower)"},
    {"by", 0, OPTIONS_STATS, OPTION_LIST, IN(by), "COLUMN",
     "A column that is a parameter; may be repeated"},
    {"value", 0, OPTIONS_STATS, OPTION_TEXT, IN(value), "COLUMN",
     "The column to compare, where several could be"},
    {"paired", 0, OPTIONS_STATS, OPTION_FLAG, IN(paired), "",
     "The values in a row were measured together"},
    {"separator", 0, OPTIONS_STATS, OPTION_TEXT, IN(separator), "S",
     "comma, semicolon, tab, bar, space or none"},
    {"decimal", 0, OPTIONS_STATS, OPTION_TEXT, IN(decimal), "MARK",
     "point or comma, for numbers such as 1,234"},
    {"help", 'h', ~0, OPTION_FLAG, IN(help), "", "Show this help"},
};

static OptionList *options_of(Arena *arena, int groups)
{
    OptionList *list = arena_list(arena);
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_options); i++)
        if (fixed_options[i].group & groups)
            list_add(list, &fixed_options[i]);
    for (const SettingKey *key = setting_keys; key->name; key++) {
        Option *option = arena_make(arena, Option);
        *option = (Option){key->name,
                           g_str_equal(key->name, "warmup") ? 'w' : 0,
                           g_str_equal(key->name, "margin") ? OPTIONS_GOAL : OPTIONS_MEASURING,
                           OPTION_SETTING,
                           0,
                           key->placeholder,
                           key->help};
        if (key->help && (option->group & groups) && !FIND(list, name, key->name))
            list_insert(list, list->len - 1, option);
    }
    return list;
}

OptionList *options_shown(Arena *arena, int groups)
{
    OptionList *list = options_of(arena, groups);
    for (guint i = list->len; i-- > 0;)
        if (!AT(list, i)->help)
            list_remove_at(list, i);
    return list;
}

void options_describe(int groups, GString *out)
{
    enum { HELP_COLUMN = 24, WIDTH = 79 };
    g_autoptr(Arena) arena = arena_new();
    OptionList *list = options_shown(arena, groups);
    EACH (const Option, option, list) {
        const char *usage =
            arena_printf(arena, "  %s--%s %s",
                         option->letter ? arena_printf(arena, "-%c, ", option->letter) : "",
                         option->name, option->placeholders);
        if (strlen(usage) >= HELP_COLUMN) {
            g_string_append_printf(out, "%s\n", usage);
            usage = "";
        }
        text_append_folded(out, arena_printf(arena, "%-*s", HELP_COLUMN, usage), option->help,
                           WIDTH);
    }
}

static bool apply_setting(const char *name, const char *text, Settings *settings, GError **error)
{
    for (const SettingKey *key = setting_keys; key->name; key++)
        if (g_str_equal(key->name, name))
            return key->parse(settings, text, error);
    return true;
}

Settings options_settings(const Options *options, Settings settings)
{
    g_autoptr(Strings) names = table_sorted_keys(options->settings);
    EACH (const char, name, names)
        apply_setting(name, g_hash_table_lookup(options->settings, name), &settings, NULL);
    return settings;
}

double options_limit(const Options *options)
{
    return options_settings(options, settings_default()).limit;
}

static bool store_value(Options *options, const Option *option, const char *value, GError **error)
{
    void *place = (char *)options + option->offset;
    if (option->kind == OPTION_TEXT) {
        *(const char **)place = value;
    } else if (option->kind == OPTION_LIST) {
        list_add(*(Strings **)place, value);
    } else {
        const char *key = g_str_equal(option->name, "runs")             ? "rounds"
                          : g_str_equal(option->name, "fail-if-slower") ? LIMIT_KEY
                                                                        : option->name;
        table_set(options->settings, key, value);
        return apply_setting(key, value, &(Settings){0}, error);
    }
    return true;
}

/* Sets `attached` to a value that is part of the word, as in --seed=1 or -w3. */
static const Option *find_option(const OptionList *list, const char *word, const char **attached,
                                 GError **error)
{
    bool is_long = word[1] == '-';
    g_autofree char *name = g_strndup(word + 1 + is_long, strcspn(word + 1 + is_long, "="));
    *attached = is_long ? strchr(word, '=') : word[2] ? word + 1 : NULL;
    *attached = *attached ? *attached + 1 : NULL;
    EACH (const Option, option, list)
        if (is_long ? g_str_equal(option->name, name)
                    : option->letter == word[1] && !FIND(list, name, name))
            return option;
    g_autoptr(Strings) names = TEXTS_OF(list, name);
    const char *closest = text_closest(name, names);
    fail(error, "unknown option %s%s%s%s", word, closest ? "; did you mean --" : "; see --help",
         closest ? closest : "", closest ? "?" : "");
    return NULL;
}

static bool read_option(Options *options, const OptionList *list, char ***next, GError **error)
{
    const char *attached = NULL;
    const Option *option = find_option(list, *(*next)++, &attached, error);
    if (!option)
        return false;
    bool bears = option->group != OPTIONS_OUTPUT && option->offset != IN(fresh);
    if (bears)
        list_add(options->command,
                 arena_printf(options->arena, "--%s",
                              g_str_equal(option->name, "runs") ? "rounds" : option->name));
    if (option->kind == OPTION_FLAG) {
        *((bool *)options + option->offset) = true;
        return !attached || fail(error, "--%s takes no value", option->name);
    }
    for (const char *placeholder = option->placeholders; placeholder;
         placeholder = strchr(placeholder + 1, ' ')) {
        if (!attached && !**next)
            return fail(error, "--%s needs %s", option->name, option->placeholders);
        const char *value = attached ? attached : *(*next)++;
        if (bears)
            list_add(options->command, value);
        if (!store_value(options, option, value, error)) {
            g_prefix_error(error, "--%s: ", option->name);
            return false;
        }
        attached = NULL;
    }
    return true;
}

/* They go before the options, unless one looks like an option. */
static void add_arguments_to_command(const Options *options)
{
    bool dashed = false;
    EACH (const char, argument, options->arguments)
        dashed |= *argument == '-' && argument[1];
    if (dashed)
        list_add(options->command, "--");
    EACH (const char, argument, options->arguments)
        list_insert(options->command, dashed ? options->command->len : 1 + argument_index,
                    argument);
}

bool options_parse(Options *options, Arena *arena, int groups, char **argv, GError **error)
{
    *options = (Options){.arena = arena,
                         .groups = groups,
                         .settings = arena_take_table(arena, table_new()),
                         .arguments = arena_list(arena),
                         .command = arena_list(arena)};
    list_add(options->command, *argv++);
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_options); i++)
        if (fixed_options[i].kind == OPTION_LIST)
            *(Strings **)(void *)((char *)options + fixed_options[i].offset) = arena_list(arena);
    const OptionList *list = options_of(arena, groups);
    bool options_ended = false;
    while (*argv) {
        if (options_ended || (*argv)[0] != '-' || !(*argv)[1])
            list_add(options->arguments, *argv++);
        else if ((options_ended = g_str_equal(*argv, "--")))
            argv++;
        else if (!read_option(options, list, &argv, error))
            return false;
    }
    add_arguments_to_command(options);
    if (g_strcmp0(options->output, "-") == 0)
        options->output = NULL;
    options->format = options->format_name ? format_find(options->format_name, error)
                                           : format_for_file(options->output);
    return options->format &&
           (options->format->needs != NEEDS_STACKS || groups & OPTIONS_EXPLAIN ||
            fail(error, "only explain has the format %s", options->format->name));
}

const char *options_study_path(const Options *options)
{
    const char *path = options->study ? options->study : DEFAULT_STUDY;
    return is_folder(path) ? arena_take_text(options->arena, path_join(path, DEFAULT_STUDY)) : path;
}

const char *options_work_path(const Options *options)
{
    g_autofree char *folder = g_path_get_dirname(options_study_path(options));
    return arena_take_text(options->arena, options->work ? path_resolve(options->work, NULL)
                                                         : path_resolve(".buildoff", folder));
}

bool options_choose(const char *option, const char *word, const char *const *choices, int *index,
                    GError **error)
{
    g_autoptr(Strings) names = list_new();
    for (const char *const *choice = choices; *choice; choice++)
        list_add(names, *choice);
    g_autofree char *list = strings_join(names, ", ");
    *index = index_of(choices, word);
    return !word || *index >= 0 ||
           fail(error, "--%s takes one of %s, not '%s'", option, list, word);
}
