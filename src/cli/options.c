#include "cli/options.h"

#include "base/files.h"
#include "base/text.h"
#include "base/units.h"

#define DEFAULT_STUDY "buildoff.yaml"

typedef enum { FLAG, TEXT, LIST, SETTING } Kind;

typedef struct {
    const char *name;
    char letter;
    int group;
    Kind kind;
    size_t offset;
    const char *placeholders; /* one word for each value that it takes */
    const char *help;         /* NULL for another name of an option */
} Option;

#define IN(member) offsetof(Options, member)

static const Option fixed_options[] = {
    {"study", 0, OPTIONS_WORK, TEXT, IN(study), "FILE", "The study (default: " DEFAULT_STUDY ")"},
    {"work", 0, OPTIONS_WORK, TEXT, IN(work), "DIR",
     "Builds, logs and results (.buildoff beside the study)"},
    {"format", 0, OPTIONS_REPORT, TEXT, IN(format_name), "F",
     "text, markdown, html, json, csv, gobench or bmf"},
    {"output", 'o', OPTIONS_REPORT, TEXT, IN(output), "FILE", "Write the report to FILE"},
    {"baseline", 0, OPTIONS_REPORT, TEXT, IN(question.baseline), "V",
     "Compare with V, and not with the first variant"},
    {"all-pairs", 0, OPTIONS_REPORT, FLAG, IN(question.all_pairs), "",
     "Compare every variant with every other"},
    {"variant", 0, OPTIONS_REPORT, LIST, IN(question.variants), "V",
     "Only V and the baseline; may be repeated"},
    {"workload", 0, OPTIONS_REPORT, LIST, IN(question.workloads), "W", "Only W; may be repeated"},
    {"fail-if-slower", 0, OPTIONS_REPORT, TEXT, IN(gate), "P%",
     "Exit 1 if a variant is shown to be worse by more"},
    {"fresh", 0, OPTIONS_RUN, FLAG, IN(fresh), "",
     "Measure anew; earlier samples stay in the store"},
    {"name", 'n', OPTIONS_NAMES, LIST, IN(names), "NAME", "A name for each, in order"},
    {"command-name", 0, OPTIONS_TIME, LIST, IN(names), "NAME", NULL},
    {"runs", 'r', OPTIONS_TIME, SETTING, 0, "N", NULL},
    {"setup", 's', OPTIONS_TIME, LIST, IN(setups), "CMD",
     "Run once first; one for all commands, or one for each"},
    {"prepare", 'p', OPTIONS_TIME, LIST, IN(prepares), "CMD",
     "Run before each run; one for all, or one for each"},
    {"input", 0, OPTIONS_TIME, TEXT, IN(input), "FILE", "Standard input for the commands"},
    {"timeout", 0, OPTIONS_TIME, TEXT, IN(timeout), "TIME", "Give up on a run after this long"},
    {"parameter-list", 'L', OPTIONS_TIME, LIST, IN(sweeps), "NAME A,B",
     "Measure with {NAME} as A, and as B"},
    {"parameter-scan", 'P', OPTIONS_TIME, LIST, IN(scans), "NAME MIN MAX",
     "The same for the numbers from MIN to MAX"},
    {"parameter-step-size", 'D', OPTIONS_TIME, TEXT, IN(step), "STEP", "The step of a scan (1)"},
    {"no-shell", 'N', OPTIONS_TIME, FLAG, IN(no_shell), "",
     NULL}, /* a shell is used only where the command needs one */
    {"better", 0, OPTIONS_STATS, TEXT, IN(better), "WAY",
     "higher or lower (from the unit, else lower)"},
    {"by", 0, OPTIONS_STATS, LIST, IN(by), "COLUMN",
     "A column that is a parameter; may be repeated"},
    {"value", 0, OPTIONS_STATS, TEXT, IN(value), "COLUMN",
     "The column to compare, where several could be"},
    {"paired", 0, OPTIONS_STATS, FLAG, IN(paired), "",
     "The values in a row were measured together"},
    {"separator", 0, OPTIONS_STATS, TEXT, IN(separator), "S",
     "comma, semicolon, tab, bar, space or none"},
    {"decimal", 0, OPTIONS_STATS, TEXT, IN(decimal), "MARK",
     "point or comma, for numbers such as 1,234"},
    {"help", 'h', ~0, FLAG, IN(help), "", "Show this help"},
};

static GPtrArray *options_of(Arena *arena, int groups)
{
    GPtrArray *list = arena_list(arena);
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_options); i++)
        if (fixed_options[i].group & groups)
            g_ptr_array_add(list, (void *)&fixed_options[i]);
    for (const SettingKey *key = setting_keys; key->name; key++) {
        Option *option = arena_make(arena, Option);
        *option = (Option){key->name,
                           g_str_equal(key->name, "warmup") ? 'w' : 0,
                           g_str_equal(key->name, "margin") ? OPTIONS_GOAL : OPTIONS_MEASURING,
                           SETTING,
                           0,
                           key->placeholder,
                           key->help};
        if (option->group & groups)
            g_ptr_array_insert(list, (int)list->len - 1, option);
    }
    return list;
}

void options_describe(int groups, GString *out)
{
    enum { HELP_COLUMN = 24, WIDTH = 79 };
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *list = options_of(arena, groups);
    EACH (const Option, option, list) {
        if (!option->help)
            continue;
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
    g_autoptr(GPtrArray) names = table_sorted_keys(options->settings);
    EACH (const char, name, names)
        apply_setting(name, g_hash_table_lookup(options->settings, name), &settings, NULL);
    return settings;
}

static bool store_value(Options *options, const Option *option, const char *value, GError **error)
{
    void *place = (char *)options + option->offset;
    if (option->kind == TEXT) {
        *(const char **)place = value;
    } else if (option->kind == LIST) {
        g_ptr_array_add(*(GPtrArray **)place, (void *)value);
    } else {
        const char *key = g_str_equal(option->name, "runs") ? "rounds" : option->name;
        table_set(options->settings, key, value);
        return apply_setting(key, value, &(Settings){0}, error);
    }
    return true;
}

/* Sets `attached` to a value that is part of the word, as in --seed=1 or -w3. */
static const Option *find_option(const GPtrArray *list, const char *word, const char **attached,
                                 GError **error)
{
    bool is_long = word[1] == '-';
    g_autofree char *name = g_strndup(word + 1 + is_long, strcspn(word + 1 + is_long, "="));
    *attached = is_long ? strchr(word, '=') : word[2] ? word + 1 : NULL;
    *attached = *attached ? *attached + 1 : NULL;
    EACH (const Option, option, list)
        if (is_long ? g_str_equal(option->name, name)
                    : option->letter == word[1] && !find_named(list, name))
            return option;
    g_autoptr(GPtrArray) names = names_of(list);
    const char *closest = text_closest(name, names);
    fail(error, "unknown option %s%s%s%s", word, closest ? "; did you mean --" : "; see --help",
         closest ? closest : "", closest ? "?" : "");
    return NULL;
}

static bool read_option(Options *options, const GPtrArray *list, char ***next, GError **error)
{
    const char *attached = NULL;
    const Option *option = find_option(list, *(*next)++, &attached, error);
    if (!option)
        return false;
    if (option->kind == FLAG) {
        *((bool *)options + option->offset) = true;
        return !attached || fail(error, "--%s takes no value", option->name);
    }
    for (const char *placeholder = option->placeholders; placeholder;
         placeholder = strchr(placeholder + 1, ' ')) {
        if (!attached && !**next)
            return fail(error, "--%s needs %s", option->name, option->placeholders);
        if (!store_value(options, option, attached ? attached : *(*next)++, error)) {
            g_prefix_error(error, "--%s: ", option->name);
            return false;
        }
        attached = NULL;
    }
    return true;
}

bool options_parse(Options *options, Arena *arena, int groups, char **argv, GError **error)
{
    *options = (Options){.arena = arena,
                         .settings = arena_take_table(arena, table_new()),
                         .arguments = arena_list(arena)};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_options); i++)
        if (fixed_options[i].kind == LIST)
            *(GPtrArray **)(void *)((char *)options + fixed_options[i].offset) = arena_list(arena);
    const GPtrArray *list = options_of(arena, groups);
    bool options_ended = false;
    while (*argv) {
        if (options_ended || (*argv)[0] != '-' || !(*argv)[1])
            g_ptr_array_add(options->arguments, *argv++);
        else if ((options_ended = g_str_equal(*argv, "--")))
            argv++;
        else if (!read_option(options, list, &argv, error))
            return false;
    }
    if (g_strcmp0(options->output, "-") == 0)
        options->output = NULL;
    if (options->gate && !parse_percentage(options->gate, &options->gate_limit, error)) {
        g_prefix_error(error, "--fail-if-slower: ");
        return false;
    }
    return (options->format = options->format_name ? format_find(options->format_name, error)
                                                   : format_for_file(options->output));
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
