#include "base/words.h"

#include "base/text.h"

enum { MAX_NESTING = 64 };

typedef struct {
    const char *next;
    GHashTable *variables; /* NULL to check the syntax only */
    bool needs_shell;
    int depth;
    GError *error;
} Scanner;

static const char *const shell_words[] = {
    "!",    ".",    ":",      "[[",     "{",     "alias", "case", "cd",    "command",
    "eval", "exec", "exit",   "export", "for",   "if",    "read", "set",   "source",
    "trap", "type", "ulimit", "umask",  "unset", "until", "wait", "while", NULL};

static size_t name_length(const char *text)
{
    return g_ascii_isdigit(*text) ? 0 : strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
}

bool is_variable_name(const char *text)
{
    return *text && !text[name_length(text)];
}

static void reject(Scanner *scanner, const char *what)
{
    scanner->needs_shell = true;
    if (!scanner->error)
        fail(&scanner->error, "%s", what);
    scanner->next += strlen(scanner->next);
}

static bool take(Scanner *scanner, const char *token)
{
    bool found = g_str_has_prefix(scanner->next, token);
    scanner->next += found ? strlen(token) : 0;
    return found;
}

/* Reads NAME or {NAME}. */
static const char *scan_variable(Scanner *scanner)
{
    bool braced = take(scanner, "{");
    g_autofree char *name = g_strndup(scanner->next, name_length(scanner->next));
    scanner->next += strlen(name);
    if (!*name || (braced && !take(scanner, "}"))) {
        reject(scanner, "only $NAME, ${NAME} and $((...)) may follow a $ here");
        return "";
    }
    const char *value = scanner->variables ? g_hash_table_lookup(scanner->variables, name) : "1";
    if (!value && !scanner->error) {
        g_autoptr(Strings) names = table_sorted_keys(scanner->variables);
        const char *closest = text_closest(name, names);
        fail(&scanner->error, "$%s is not set%s%s%s", name, closest ? "; did you mean $" : "",
             closest ? closest : "", closest ? "?" : "");
    }
    return value ? value : "";
}

static int64_t scan_sum(Scanner *scanner);

static int64_t scan_factor(Scanner *scanner)
{
    int64_t value = 0;
    scanner->next += strspn(scanner->next, " ");
    if (++scanner->depth > MAX_NESTING) {
        reject(scanner, "the arithmetic is nested too deeply");
    } else if (take(scanner, "-")) {
        value = (int64_t)(0 - (uint64_t)scan_factor(scanner));
    } else if (take(scanner, "(") || take(scanner, "$(")) {
        value = scan_sum(scanner);
        if (!take(scanner, ")"))
            reject(scanner, "expected + - * / % or ) in $((...))");
    } else if (g_ascii_isdigit(*scanner->next)) {
        char *end = NULL;
        value = g_ascii_strtoll(scanner->next, &end, 0);
        scanner->next = end;
    } else {
        take(scanner, "$");
        const char *text = scan_variable(scanner);
        if (!g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &value, NULL) &&
            !scanner->error)
            fail(&scanner->error, "'%s' in $((...)) is not a whole number", text);
    }
    if (--scanner->depth > 0) /* after the last ), a space ends the word */
        scanner->next += strspn(scanner->next, " ");
    return value;
}

static int64_t combine(Scanner *scanner, char operation, int64_t left, int64_t right)
{
    int64_t result = 0;
    bool impossible = operation == '+'   ? __builtin_add_overflow(left, right, &result)
                      : operation == '-' ? __builtin_sub_overflow(left, right, &result)
                      : operation == '*' ? __builtin_mul_overflow(left, right, &result)
                                         : right == 0 || left == INT64_MIN;
    if (impossible && scanner->variables && !scanner->error)
        fail(&scanner->error, "$((...)) overflows or divides by zero");
    if (impossible)
        return 0;
    return operation == '/' ? left / right : operation == '%' ? left % right : result;
}

static int64_t scan_product(Scanner *scanner)
{
    int64_t value = scan_factor(scanner);
    while (*scanner->next && strchr("*/%", *scanner->next)) {
        char operation = *scanner->next++;
        value = combine(scanner, operation, value, scan_factor(scanner));
    }
    return value;
}

static int64_t scan_sum(Scanner *scanner)
{
    int64_t value = scan_product(scanner);
    while (*scanner->next == '+' || *scanner->next == '-') {
        char operation = *scanner->next++;
        value = combine(scanner, operation, value, scan_product(scanner));
    }
    return value;
}

/* Called after the $. */
static void scan_expansion(Scanner *scanner, GString *out)
{
    if (g_str_has_prefix(scanner->next, "(("))
        g_string_append_printf(out, "%" G_GINT64_FORMAT, scan_factor(scanner));
    else if (!*scanner->next || strchr(" \"/", *scanner->next))
        g_string_append_c(out, '$');
    else
        g_string_append(out, scan_variable(scanner));
}

static void scan_quoted(Scanner *scanner, char quote, GString *out)
{
    for (char c; (c = *scanner->next) != quote;) {
        if (!c) {
            reject(scanner, "a quote is never closed");
            return;
        }
        scanner->next++;
        if (quote == '"' && c == '$')
            scan_expansion(scanner, out);
        else if (quote == '"' && c == '`')
            reject(scanner, "commands in ` cannot be used here");
        else if (quote == '"' && c == '\\' && *scanner->next && strchr("$`\"\\", *scanner->next))
            g_string_append_c(out, *scanner->next++);
        else if (quote != '"' || c != '\\' || !take(scanner, "\n"))
            g_string_append_c(out, c);
    }
    scanner->next++;
}

/* NULL for a word that vanishes, as an empty variable without quotes does. */
static char *scan_word(Scanner *scanner)
{
    g_autoptr(GString) word = g_string_new(NULL);
    bool quoted = false;
    scanner->needs_shell |= *scanner->next == '#' || *scanner->next == '~';
    while (*scanner->next && !g_ascii_isspace(*scanner->next)) {
        char c = *scanner->next++;
        if (c == '"' || c == '\'') {
            quoted = true;
            scan_quoted(scanner, c, word);
        } else if (c == '$') {
            scan_expansion(scanner, word);
        } else if (c == '`') {
            reject(scanner, "commands in ` cannot be used here");
        } else if (c == '\\' && *scanner->next) {
            if (!take(scanner, "\n"))
                g_string_append_c(word, *scanner->next++);
        } else {
            scanner->needs_shell |= strchr("|&;<>()*?[", c) != NULL;
            g_string_append_c(word, c);
        }
    }
    return word->len || quoted ? g_strdup(word->str) : NULL;
}

static Strings *scan_words(Scanner *scanner)
{
    Strings *words = strings_new();
    bool line_ended = false;
    while (*scanner->next) {
        if (g_ascii_isspace(*scanner->next)) {
            line_ended |= *scanner->next++ == '\n' && words->len;
            continue;
        }
        scanner->needs_shell |= line_ended;
        char *word = scan_word(scanner);
        if (word)
            list_add(words, word);
    }
    return words;
}

bool words_need_shell(const char *command)
{
    Scanner scanner = {.next = command};
    g_autoptr(Strings) words = scan_words(&scanner);
    g_clear_error(&scanner.error);
    if (scanner.needs_shell || !words->len)
        return true;
    const char *first = AT(words, 0);
    return g_strv_contains(shell_words, first) ||
           (name_length(first) && first[name_length(first)] == '=');
}

Strings *words_split(const char *text, GHashTable *variables, GError **error)
{
    Scanner scanner = {.next = text, .variables = variables};
    g_autoptr(Strings) words = scan_words(&scanner);
    return !scanner.error || pass_on(error, &scanner.error) ? g_steal_pointer(&words) : NULL;
}

char *words_substitute(const char *text, GHashTable *variables, GError **error)
{
    Scanner scanner = {.next = text, .variables = variables};
    g_autoptr(GString) out = g_string_new(NULL);
    while (*scanner.next) {
        if (take(&scanner, "\\$"))
            g_string_append_c(out, '$');
        else if (take(&scanner, "$"))
            scan_expansion(&scanner, out);
        else
            g_string_append_c(out, *scanner.next++);
    }
    return !scanner.error || pass_on(error, &scanner.error) ? g_strdup(out->str) : NULL;
}

char *shell_word(const char *word)
{
    bool plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_")];
    return plain ? g_strdup(word) : g_shell_quote(word);
}
