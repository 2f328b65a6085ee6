#include "base/passwords.h"

#define WORD "[^\\s\"'`;&|<>()\\\\]"
/* As a shell or SQL takes it: in either kind of quotes, or up to the end of the word. */
#define VALUE "(?|\\\\?\"([^\"\\n]+?)\\\\?\"|'([^'\\n]+)'|((?:" WORD "|\\\\[^\"\\n])+))"
#define TOOL(names) "\\b(?:" names ")\\b(?:[^|;&\\n]|\\\\\\n)*?\\s"
#define SURE_NAME "(?i:pass(?:word|wd|phrase)|requirepass|masterauth|rootpw|_pwd|(?<=;)pwd)"
#define LIKELY_NAME "(?:PASS|PW|TOKEN|SECRET|AUTH|(?:API|ACCESS|SECRET)_?KEY)"
/* These make a pass a compiler's or an encoder's. */
#define NOT_AFTER "(?<!one|two|single|multi|first|second|last|opt|run|dump|print|enable|disable)"
#define VAGUE_NAME "(?i:" NOT_AFTER "[_-]pass|token|secret|[_-]auth|(?:api|access|secret)[_-]?key)"
/* As in YAML, JSON or JSON within quotes, but not as in the shell's ${NAME:-value}. */
#define ASSIGNED "(?:=|\\\\?\"?:(?![-=?+]) *))"
#define NUMBER "0x[[:xdigit:]]{1,8}|[\\d.*+]+"
#define SEPARATORS "\\s\"'=:\\\\\\["

typedef enum { ANY_VALUE, NO_NUMBER, NO_PLAIN_WORD } Doubt;

/* The first group is what stands before the password, and the second is the password. */
static const struct {
    const char *pattern;
    Doubt doubt;
} forms[] = {
    {"(//[^\\s/:@\"']*:)(?!(?:\\d+|\\$\\{?\\w+\\}?)[/?#])([^\\s/\"']+|[^\\s@\"']+)@", ANY_VALUE},
    {"\\b(\\w+:)([^\\s\"']+)@(?:tcp|unix)\\(", ANY_VALUE},
    {"\\$\\{\\w*((?:" SURE_NAME "|" LIKELY_NAME "):?[-=])[\"']?([^}\"'\\n]+)", NO_NUMBER},
    {"(//)([\\w-]{20,})@", NO_PLAIN_WORD},
    {"(" SURE_NAME ASSIGNED VALUE, ANY_VALUE},
    {"(?<![\\w-])-(?!-?no-)[\\w-]*(" SURE_NAME " +)(?!-)" VALUE, ANY_VALUE},
    {"(\\b(?i:password|identified by) +)(?=\\\\?[\"'])" VALUE, ANY_VALUE},
    {"(\\b(?:requirepass|masterauth|rootpw|insecure-password)\\s+)" VALUE, ANY_VALUE},
    {"(?im:^[ \\t]*user|--user|\\bsetuser)[ \\t][^\\n>]*?\\bon\\b[^\\n>]*(>)" VALUE, ANY_VALUE},
    {"(?<![\\w-])-D\\w+=(*SKIP)(*FAIL)|(?:\\b|_|DB|PG|SSH)(" LIKELY_NAME "=)" VALUE, NO_NUMBER},
    {"(" VAGUE_NAME ASSIGNED VALUE, NO_PLAIN_WORD},
    {"(?<![\\w-])--?[\\w-]*?(" VAGUE_NAME " +)(?!-)" VALUE, NO_PLAIN_WORD},
    {"(?i:Authorization: *)(\\w+ +)" VALUE, ANY_VALUE},
    {TOOL("(?:redis|valkey|keydb)-\\w+|memtier_benchmark") "((?:-a|--pass|--authenticate)[ "
                                                           "=]+)" VALUE,
     ANY_VALUE},
    {TOOL("mysql\\w*|mariadb[\\w-]*") "(-p)" VALUE, ANY_VALUE},
    {TOOL("ldap\\w+|slapd-\\w+") "(-w *)" VALUE, ANY_VALUE},
    {TOOL("sshpass|mongo\\w*") "(-p *)" VALUE, ANY_VALUE},
    {TOOL(
         "curl|ab|hey|oha") "(?:-[sSfkLiv]*[uUAaP] *|--(?:proxy-)?user +)[\"']?([^\\s:\"']+:)(" WORD
                            "+)",
     ANY_VALUE},
};

typedef struct {
    char *value;
    char *anchor;    /* a part of it that no quoting changes */
    Strings *places; /* a pattern for each way in which it is given */
    GRegex *regex;   /* all of those; NULL until it is needed */
} Password;

DEFINE_LIST(PasswordList, Password)

static PasswordList *known; /* the longest first, since one may hold another */
static GHashTable *spared;  /* see passwords_spare */

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool is_plain_word(const char *value)
{
    return matches("\\A(.{0,5}|" NUMBER "|[A-Za-z]{1,9})\\z", value);
}

static bool may_be_password(const char *value, Doubt doubt)
{
    return !matches("\\A(\\$\\{?[A-Z_a-z]\\w*\\}?\\z|\\$[{(]|\\$\\w+/|\\$\\z|[.~]*/[\\w.-]+/"
                    "|\\{\\w+\\}\\z)",
                    value) &&
           !matches("(?i)\\A([01yn]|yes|no|on|off|true|false|none|null|" PASSWORD_MASK ")\\z",
                    value) &&
           !(doubt == NO_NUMBER && matches("\\A(" NUMBER ")\\z", value)) &&
           !(doubt == NO_PLAIN_WORD && is_plain_word(value));
}

/* YAML and the shell may each put quotes or backslashes before a character. */
static void append_value(const char *value, GString *pattern)
{
    for (const char *c = value; *c; c++)
        g_string_append_printf(pattern, "%s\\x%02x", strchr("\"'\\", *c) ? "[\"'\\\\]{0,3}" : "",
                               (unsigned char)*c);
    g_string_append(pattern, "(?![[:alnum:]])");
}

/* "PGPASSWORD=" also stands for "PGPASSWORD: ", as the study's text has it. */
static void append_context(const char *before, GString *pattern)
{
    for (const char *c = before; *c; c++)
        if (!strchr(" \t\n\"'=:\\", *c))
            g_string_append_printf(pattern, "\\x%02x", (unsigned char)*c);
        else if (c[1] == '-')
            g_string_append(pattern, ":?");
    g_string_append(pattern, "[" SEPARATORS "]*\\K");
}

static Password *password_of(const char *value)
{
    known = known ? known : list_new();
    Password *password = FIND(known, value, value);
    if (password)
        return password;
    password = g_new(Password, 1);
    *password =
        (Password){g_strdup(value), g_strndup(value, strcspn(value, "\"'\\")), strings_new(), NULL};
    guint at = 0;
    while (at < known->len && strlen(AT(known, at)->value) >= strlen(value))
        at++;
    list_insert(known, at, password);
    return password;
}

static void remember(const char *before, const char *value)
{
    Password *password = password_of(value);
    g_autoptr(GString) pattern = g_string_new(NULL);
    append_context(before, pattern);
    append_value(value, pattern);
    strings_include(password->places, pattern->str);
    g_clear_pointer(&password->regex, g_regex_unref);
}

void passwords_spare(const char *name)
{
    spared = spared ? spared : table_new();
    table_set(spared, name, NULL);
    Password *password = known ? FIND(known, value, name) : NULL;
    if (password)
        g_clear_pointer(&password->regex, g_regex_unref);
}

static const GRegex *regex_of(Password *password)
{
    if (password->regex)
        return password->regex;
    g_autofree char *places = strings_join(password->places, "|");
    g_autoptr(GString) pattern = g_string_new(places);
    if (!is_plain_word(password->value) &&
        !(spared && g_hash_table_contains(spared, password->value)))
        append_value(password->value, g_string_append(pattern, "|(?<![[:alnum:]])"));
    return password->regex = g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL);
}

/* Where a variable with a default stands for the password, that default is one. */
static void consider(const char *before, const char *value, Doubt doubt, void *data)
{
    enum { LONGEST_PASSWORD = 2000 };
    g_auto(GStrv) parts =
        g_regex_split_simple("\\A\\$\\{(\\w+:?[-=])(.+)\\}\\z", value, G_REGEX_RAW, 0);
    if (g_strv_length(parts) > 2) {
        before = parts[1];
        value = parts[2];
    }
    if (strlen(value) <= LONGEST_PASSWORD && strlen(before) <= LONGEST_PASSWORD &&
        may_be_password(value, doubt))
        remember(before, value);
}

typedef void TakePlace(const char *before, const char *value, Doubt doubt, void *data);

/* Calls `take` for all that stands in `command` as a password would. */
static void find_forms(const char *command, TakePlace *take, void *data)
{
    static GRegex *regexes[G_N_ELEMENTS(forms)];
    for (size_t i = 0; command && i < G_N_ELEMENTS(forms); i++) {
        if (!regexes[i])
            regexes[i] = g_regex_new(forms[i].pattern, G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(regexes[i], command, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *before = g_match_info_fetch(match, 1),
                            *value = g_match_info_fetch(match, 2);
            take(before, value, forms[i].doubt, data);
        }
    }
}

void passwords_learn(const char *command)
{
    find_forms(command, consider, NULL);
}

static void add_variable(const char *before, const char *value, Doubt doubt, void *names)
{
    if (doubt == ANY_VALUE && matches("\\A\\$(\\w+|\\{\\w+\\})\\z", value)) {
        const char *name = value + strspn(value, "${");
        g_hash_table_insert(names, g_strndup(name, strcspn(name, "}")), NULL);
    }
}

void passwords_find_variables(const char *command, GHashTable *names)
{
    find_forms(command, add_variable, names);
}

void passwords_learn_value(const char *name, const char *value)
{
    g_autofree char *before = g_strconcat(name, "=", NULL);
    consider(before, value, ANY_VALUE, NULL);
}

void passwords_learn_setting(const char *name, const char *value)
{
    char quote = strchr(value, '\'') ? '"' : '\'';
    g_autofree char *setting = g_strdup_printf("%s=%c%s%c", name, quote, value, quote);
    passwords_learn(setting);
}

void passwords_learn_environment(void)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        passwords_learn_setting(*name, g_getenv(*name));
}

typedef struct {
    int start, end;
    const char *password;
} Place;

/* The sort is stable, so that of two at one place the longer stays first. */
static int by_start(const void *first, const void *second)
{
    return ((const Place *)first)->start - ((const Place *)second)->start;
}

static GArray *find_places(const char *text)
{
    GArray *places = g_array_new(false, false, sizeof(Place));
    EACH (Password, password, known) {
        const GRegex *regex = strstr(text, password->anchor) ? regex_of(password) : NULL;
        if (!regex)
            continue;
        g_autoptr(GMatchInfo) match = NULL;
        Place place = {.password = password->value};
        for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL))
            if (g_match_info_fetch_pos(match, 0, &place.start, &place.end))
                g_array_append_val(places, place);
    }
    g_array_sort(places, by_start);
    return places;
}

char *passwords_replace(const char *text, PasswordStandIn *stand_in, void *data)
{
    if (!text || !known)
        return g_strdup(text);
    g_autoptr(GArray) places = find_places(text);
    GString *result = g_string_new(NULL);
    int done = 0;
    for (guint i = 0; i < places->len; i++) {
        const Place *place = &g_array_index(places, Place, i);
        if (place->start >= done) {
            g_string_append_len(result, text + done, place->start - done);
            g_string_append(result, stand_in(data, place->password));
        }
        done = MAX(done, place->end);
    }
    return g_string_free(g_string_append(result, text + done), false);
}

static const char *as_mask(void *data, const char *password)
{
    return PASSWORD_MASK;
}

char *passwords_mask(const char *text)
{
    return passwords_replace(text, as_mask, NULL);
}

/* `name` is its member's, which may be what makes it a password. */
static void mask_member(const char *name, json_t *value)
{
    const char *key = NULL;
    size_t index = 0;
    json_t *inner = NULL;
    json_object_foreach (value, key, inner)
        mask_member(key, inner);
    json_array_foreach (value, index, inner)
        mask_member(name, inner);
    if (!json_is_string(value))
        return;
    g_autofree char *label = passwords_mask(name),
                    *setting = g_strconcat(label, "=", json_string_value(value), NULL),
                    *masked = passwords_mask(setting);
    if (!g_str_equal(masked, setting) && g_str_has_prefix(masked, label))
        json_string_set(value, masked + strlen(label) + 1);
}

void passwords_mask_json(json_t *value)
{
    if (known)
        mask_member("", value);
}

char *password_variable(Strings *asked, const char *password)
{
    strings_include(asked, password);
    int number = strings_index(asked, password) + 1;
    return number == 1 ? g_strdup(PASSWORD_VARIABLE)
                       : g_strdup_printf(PASSWORD_VARIABLE "_%d", number);
}
