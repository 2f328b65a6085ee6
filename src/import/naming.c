/* Decides what the labels, tests and settings of tools' results stand for. What differs within a
 * file keeps its results apart. What differs only between files is what they compare. */
#include "import/readers.h"

#include "import/headings.h"
#include "reader/reader.h"

typedef struct {
    Arena *arena;
    const InputList *inputs;
    Strings *varied;   /* the settings that differ within some file */
    bool tests_vary;   /* the same */
    bool tools_vary;   /* the same */
    bool clients_vary; /* anywhere */
} Naming;

#define OUTER(set) ((set)->key.variant)
#define INNER(set) ((set)->key.workload)
#define OR_EMPTY(text) ((text) ? (text) : "")

static const char *setting_of(const Set *set, const char *name)
{
    const Param *setting = FIND(set->key.params, name, name);
    return setting ? setting->value : NULL;
}

static bool is_from_tool(const Input *input)
{
    return input->sets->len && AT(input->sets, 0)->key.tool;
}

static void survey_file(Naming *naming, const Input *input)
{
    const Set *first = AT(input->sets, 0);
    EACH (const Set, set, input->sets) {
        naming->tools_vary |= set->key.tool != AT(input->sets, 0)->key.tool;
        first = set->key.tool == first->key.tool ? first : set;
        naming->tests_vary |= g_strcmp0(set->key.subject, first->key.subject) != 0;
        const Set *const both[] = {set, first};
        for (size_t i = 0; i < G_N_ELEMENTS(both); i++)
            EACH (const Param, setting, both[i]->key.params)
                if (g_strcmp0(setting->value, setting_of(both[1 - i], setting->name)) != 0)
                    strings_include(naming->varied, setting->name);
    }
}

static void compare_files(Naming *naming, const Set *set, const Set *first)
{
    if (set->key.tool != first->key.tool)
        return;
    if (!naming->tests_vary && set->key.tool->tests == TESTS_IF_VARIED && set->key.subject &&
        first->key.subject && !g_str_equal(set->key.subject, first->key.subject))
        input_note(set->input, "settings", "its test is '%s', and that of %s is '%s'.",
                   set->key.subject, first->input->path, first->key.subject);
    EACH (const Param, setting, set->key.params) {
        const char *other = setting_of(first, setting->name);
        if (!other || g_str_equal(other, setting->value) ||
            strings_have(naming->varied, setting->name))
            continue;
        if (g_str_equal(setting->name, "clients"))
            naming->clients_vary = true;
        else
            input_note(set->input, "settings", "it has %s %s, and %s has %s.", setting->name,
                       setting->value, first->input->path, other);
    }
}

/* Whether some text of `key` goes with more than one text of `other`. */
static bool spans(const Input *input, size_t key, size_t other)
{
    g_autoptr(GHashTable) seen = table_new();
    EACH (const Set, set, input->sets) {
        const char *text = OR_EMPTY(G_STRUCT_MEMBER(const char *, &set->key, key)),
                   *with = OR_EMPTY(G_STRUCT_MEMBER(const char *, &set->key, other)),
                   *before = g_hash_table_lookup(seen, text);
        if (before && !g_str_equal(before, with))
            return true;
        table_set(seen, text, with);
    }
    return false;
}

#define SPANS(input, key, other) spans(input, offsetof(SetKey, key), offsetof(SetKey, other))

/* Runs before the first command under a label have that label as their inner one. */
static void raise_lone_labels(const Input *input)
{
    g_autoptr(GHashTable) outers = table_new();
    EACH (const Set, set, input->sets)
        if (OUTER(set))
            table_set(outers, OUTER(set), "");
    EACH (Set, set, input->sets)
        if (g_hash_table_size(outers) > 1 && !OUTER(set) && INNER(set) &&
            g_hash_table_contains(outers, INNER(set)))
            OUTER(set) = g_steal_pointer(&INNER(set));
}

/* Leaves in OUTER the label that may name a variant, and in INNER one that names a test. */
static void settle_labels(const Input *input)
{
    const Set *first = AT(input->sets, 0);
    bool outer_varies = false, inner_varies = false, outer_usual = false, inner_usual = false,
         inner_lacks = false;
    EACH (const Set, set, input->sets) {
        outer_varies |= g_strcmp0(OUTER(set), OUTER(first)) != 0;
        inner_varies |= g_strcmp0(INNER(set), INNER(first)) != 0;
        outer_usual |= is_usual_variant_name(OUTER(set));
        inner_lacks |= !INNER(set);
        inner_usual |= is_usual_variant_name(INNER(set));
    }
    bool crossed = SPANS(input, workload, variant),
         outer_leads = outer_varies &&
                       (!inner_varies || ((outer_usual || inner_lacks) && !inner_usual)) &&
                       (crossed || !SPANS(input, variant, workload));
    EACH (Set, set, input->sets) {
        const char *lead = outer_leads    ? OUTER(set)
                           : inner_varies ? INNER(set)
                                          : NULL,
                   *rest = outer_leads ? INNER(set) : OUTER(set);
        OUTER(set) = lead;
        INNER(set) = crossed && inner_varies ? rest : NULL;
    }
}

/* Labels that several files share name tests, unless they are plainly the variants. */
static bool labels_name_tests(const Naming *naming, const Input *input)
{
    g_autoptr(GHashTable) own = table_new();
    bool usual = false;
    EACH (const Set, set, input->sets) {
        usual |= is_usual_variant_name(OUTER(set));
        if (OUTER(set))
            table_set(own, OUTER(set), "");
    }
    EACH (const Input, other, naming->inputs)
        EACH (const Set, set, other->sets)
            if (other != input && OUTER(set) && g_hash_table_contains(own, OUTER(set)))
                return !usual;
    return false;
}

/* Go ends a name with the number of CPUs, as in "Encode-8". */
static const char *cpus_in(const char *name)
{
    const char *dash = strrchr(name, '-');
    return dash && dash[1] && !dash[1 + strspn(dash + 1, G_CSET_DIGITS)] ? dash : strchr(name, 0);
}

static const char *common_cpus(const Input *input)
{
    const char *cpus = NULL;
    EACH (const Set, set, input->sets) {
        if (!set->key.tool || !set->key.tool->settings_name_variants ||
            (cpus && !g_str_equal(cpus, cpus_in(set->key.subject))))
            return NULL;
        cpus = cpus_in(set->key.subject);
    }
    return cpus;
}

static void match_cpus(const Naming *naming)
{
    const char *first = common_cpus(AT(naming->inputs, 0));
    bool differ = false;
    EACH (const Input, input, naming->inputs) {
        const char *cpus = common_cpus(input);
        if (!cpus || !first)
            return;
        if (!g_str_equal(cpus, first))
            input_note(input, "settings", "it ran on %s CPUs, and %s on %s.",
                       *cpus ? cpus + 1 : "1", AT(naming->inputs, 0)->path,
                       *first ? first + 1 : "1");
        differ |= !g_str_equal(cpus, first);
    }
    EACH (const Input, input, naming->inputs)
        for (guint i = 0; differ && i < input->sets->len; i++) {
            const char **name = &AT(input->sets, i)->key.subject;
            *name =
                arena_take_text(naming->arena, g_strndup(*name, (size_t)(cpus_in(*name) - *name)));
        }
}

/* Go's configuration lines, and keys in its names such as /variant=. */
static void move_keys(const Naming *naming, const Set *set, SetKey *key)
{
    Arena *arena = naming->arena;
    const char *cpus = cpus_in(set->key.subject), *subject = NULL;
    EACH (const char, name, naming->varied) {
        const char *value = setting_of(set, name);
        if (g_str_equal(name, "pkg"))
            subject = value;
        else
            key->variant = arena_join(arena, key->variant, " ", value ? value : "default");
    }
    g_autofree char *stem = g_strndup(set->key.subject, (size_t)(cpus - set->key.subject));
    g_auto(GStrv) parts = g_strsplit(stem, "/", -1);
    for (char **part = parts; *part; part++) {
        const char *name = arena_take_text(arena, g_strndup(*part, strcspn(*part, "="))),
                   *value = strchr(*part, '=');
        const char *plain =
            value ? arena_take_text(arena, g_uri_unescape_string(value + 1, NULL)) : NULL;
        if (plain && g_str_equal(name, "variant"))
            key->variant = arena_join(arena, key->variant, " ",
                                      arena_take_text(arena, g_utf8_make_valid(plain, -1)));
        else if (plain && strings_have(set->input->options->by, name))
            params_add(arena, key->params, name, plain);
        else
            subject = arena_join(arena, subject, "/", arena_text(arena, *part));
    }
    key->subject = arena_printf(arena, "%s%s", OR_EMPTY(subject), cpus);
}

static void name_set(const Naming *naming, Set *set, bool labels_are_tests, bool drops_command)
{
    Arena *arena = naming->arena;
    const ToolReader *tool = set->key.tool;
    SetKey key = {.variant = labels_are_tests ? NULL : OUTER(set),
                  .subject = drops_command ? NULL : set->key.subject,
                  .params = arena_list(arena),
                  .metric = set->key.metric,
                  .tool = tool};
    if (tool->settings_name_variants)
        move_keys(naming, set, &key);
    EACH (Param, setting, set->key.params)
        if (!tool->settings_name_variants &&
            (strings_have(naming->varied, setting->name) ||
             (g_str_equal(setting->name, "clients") && naming->clients_vary)))
            list_add(key.params, setting);
    const char *group =
        arena_join(arena, naming->tools_vary ? tool->name : NULL, " ",
                   arena_join(arena, INNER(set), " ", labels_are_tests ? OUTER(set) : NULL));
    if (tool->tests == TESTS_IF_VARIED && !naming->tests_vary)
        key.subject = NULL;
    if (tool->live == LIVE_CASES)
        set->case_name = key.subject;
    if (group || tool->tests == TESTS_IF_VARIED || tool->tests == TESTS_ARE_WORKLOADS)
        key.workload = arena_join(arena, group, " ", g_steal_pointer(&key.subject));
    set->key = key;
}

void name_results(Arena *arena, const InputList *inputs)
{
    g_autoptr(InputList) logs = list_new();
    EACH (Input, input, inputs)
        if (is_from_tool(input))
            list_add(logs, input);
    if (!logs->len)
        return;
    g_autoptr(Strings) varied = strings_new();
    Naming naming = {.arena = arena, .inputs = logs, .varied = varied};
    EACH (const Input, input, logs) {
        survey_file(&naming, input);
        raise_lone_labels(input);
        settle_labels(input);
    }
    strings_sort(varied);
    match_cpus(&naming);
    g_autofree bool *are_tests = g_new(bool, logs->len);
    EACH (const Input, input, logs) {
        compare_files(&naming, AT(input->sets, 0), AT(AT(logs, 0)->sets, 0));
        are_tests[input_index] = labels_name_tests(&naming, input);
    }
    EACH (const Input, input, logs) {
        const Set *first = AT(input->sets, 0);
        bool drops_command = first->key.tool->tests == TESTS_ARE_COMMANDS && OUTER(first) &&
                             !SPANS(input, variant, subject);
        EACH (Set, set, input->sets)
            name_set(&naming, set, are_tests[input_index], drops_command);
    }
}
