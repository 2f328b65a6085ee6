#include "export/blanks.h"

#include "base/password_files.h"
#include "base/text.h"
#include "base/words.h"
#include "process/environment.h"

typedef struct {
    const char *word;      /* that stands for it */
    const char *expansion; /* for bash; a sum has other blanks within */
    const char *needs;     /* a variable; or NULL */
} Blank;

DEFINE_LIST(BlankList, const Blank)

struct Blanks {
    Arena *arena;
    const char *start; /* of every blank's word */
    BlankList *all;
    GHashTable *variables; /* with blanks for the values from outside */
    Strings *settings, *passwords;
};

static const char *add_blank(Blanks *blanks, const char *expansion, const char *needs)
{
    Blank *blank = arena_make(blanks->arena, Blank);
    *blank = (Blank){arena_printf(blanks->arena, "%s%u_", blanks->start, blanks->all->len),
                     expansion, arena_text(blanks->arena, needs)};
    list_add(blanks->all, blank);
    return blank->word;
}

static const char *blank_for_variable(Blanks *blanks, const char *name, bool is_needed)
{
    return add_blank(blanks, arena_printf(blanks->arena, is_needed ? "${%s}" : "${%s-}", name),
                     is_needed ? name : NULL);
}

typedef struct {
    Blanks *blanks;
    GHashTable *variables;
} Scope;

static gboolean fill_in_name(const GMatchInfo *match, GString *out, void *variables)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    const char *value = g_hash_table_lookup(variables, name);
    g_string_append(out, value ? value : name);
    return false;
}

/* A sum that needs a value from outside is left for bash to work out. */
static gboolean put_off_sum(const GMatchInfo *match, GString *out, void *data)
{
    const Scope *scope = data;
    g_autoptr(GRegex) name = g_regex_new("\\$?\\{?\\b([A-Za-z_]\\w*)\\}?", G_REGEX_RAW, 0, NULL);
    g_autofree char *sum = g_match_info_fetch(match, 0),
                    *filled = g_regex_replace_eval(name, sum, -1, 0, 0, fill_in_name,
                                                   scope->variables, NULL);
    bool is_put_off = strstr(filled, scope->blanks->start) &&
                      regex_matches("\\A(\\$\\(\\(|[\\w ()+*/%-])*\\z", filled);
    g_string_append(
        out, is_put_off ? add_blank(scope->blanks, arena_text(scope->blanks->arena, filled), NULL)
                        : sum);
    return false;
}

static const char *put_off_sums(Blanks *blanks, const char *text, GHashTable *variables)
{
    g_autoptr(GRegex) sum =
        g_regex_new("(?<!\\\\)\\$\\((\\((?:[^()]|(?1))*\\))\\)", G_REGEX_RAW, 0, NULL);
    return arena_take_text(blanks->arena,
                           g_regex_replace_eval(sum, text ? text : "", -1, 0, 0, put_off_sum,
                                                &(Scope){blanks, variables}, NULL));
}

const char *blanks_substitute(Blanks *blanks, const char *text, GHashTable *own, GError **error)
{
    g_autoptr(GHashTable) variables = environment_copy(blanks->variables);
    g_autoptr(Strings) names = own ? table_sorted_keys(own) : strings_new();
    EACH (const char, name, names)
        table_set(variables, name, g_hash_table_lookup(own, name));
    return arena_take_text(
        blanks->arena, words_substitute(put_off_sums(blanks, text, variables), variables, error));
}

const Strings *blanks_split(Blanks *blanks, const char *text, GError **error)
{
    return arena_take_list(blanks->arena, words_split(put_off_sums(blanks, text, blanks->variables),
                                                      blanks->variables, error));
}

Blanks *blanks_new(Arena *arena, const Recipe *recipe, GError **error)
{
    g_autofree char *random = g_uuid_string_random();
    Blanks *blanks = arena_make(arena, Blanks);
    *blanks = (Blanks){arena,
                       arena_printf(arena, "blank_%s_", g_strdelimit(random, "-", '_')),
                       arena_list(arena),
                       arena_take_table(arena, table_new()),
                       arena_take_list(arena, strings_new()),
                       arena_take_list(arena, strings_new())};
    GHashTable *env = recipe->spec->env;
    g_autoptr(GHashTable) outside = environment_inherit(), values = table_new();
    g_autoptr(Strings) names = table_sorted_keys(env), inherited = table_sorted_keys(outside),
                       given = table_sorted_keys(recipe->environment);
    EACH (const char, name, given)
        table_set(blanks->variables, name, g_hash_table_lookup(recipe->environment, name));
    /* One that names itself, as in PATH: $PREFIX/bin:$PATH, need not have been set. */
    EACH (const char, name, names)
        table_set(blanks->variables, name, blank_for_variable(blanks, name, false));
    EACH (const char, name, inherited)
        if (!g_strv_contains(reserved_variables, name) && is_variable_name(name))
            table_set(blanks->variables, name, blank_for_variable(blanks, name, true));
    table_set(blanks->variables, "JOBS", blank_for_variable(blanks, "JOBS", false));
    EACH (const char, name, names) {
        const char *value = blanks_substitute(blanks, g_hash_table_lookup(env, name), NULL, error);
        if (!value)
            return NULL;
        table_set(values, name, value);
        strings_addf(blanks->settings, "%s=%s", name, value);
    }
    EACH (const char, name, names)
        table_set(blanks->variables, name, g_hash_table_lookup(values, name));
    return blanks;
}

const Strings *blanks_settings(const Blanks *blanks)
{
    return blanks->settings;
}

static const char *blank_for_password(void *data, const char *password)
{
    Blanks *blanks = data;
    g_autofree char *name = password_variable(blanks->passwords, password);
    return blank_for_variable(blanks, name, true);
}

const char *blanks_for_passwords(Blanks *blanks, const char *text)
{
    return arena_take_text(blanks->arena, passwords_replace(text, blank_for_password, blanks));
}

Strings *blanks_in_files(Blanks *blanks, const char *folder, Strings *needed, GError **error)
{
    return password_files_blank(folder, blanks->passwords, needed, error);
}

const char *blank_take(const Blanks *blanks, const char **text, Strings *needed)
{
    if (!g_str_has_prefix(*text, blanks->start))
        return NULL;
    const Blank *blank = AT(blanks->all, g_ascii_strtoull(*text + strlen(blanks->start), NULL, 10));
    *text += strlen(blank->word);
    if (blank->needs)
        strings_include(needed, blank->needs);
    GString *expansion = g_string_new(NULL);
    for (const char *next = blank->expansion; *next;) {
        const char *inner = blank_take(blanks, &next, needed);
        g_string_append_len(expansion, inner ? inner : next++, inner ? -1 : 1);
    }
    return arena_take_text(blanks->arena, g_string_free(expansion, false));
}
