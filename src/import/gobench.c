/* Go's benchmark text: "key: value" lines of configuration, and "BenchmarkName 100 1726 ns/op". */
#include "import/readers.h"

#include "base/text.h"
#include "base/units.h"

typedef struct {
    Input *input;
    GHashTable *configuration;
    Strings *varied; /* the keys that change between results, and so tell variants apart */
    GHashTable *directions;
    bool surveying, had_result;
    GHashTable *in_force; /* the configuration at the last result */
} Reader;

static bool recognise(const char *start)
{
    g_autofree char *found = regex_first(
        "^(Benchmark[^a-z\\s]\\S*|Benchmark)[ \t]+\\d+[ \t]+[\\d.e+-]+ +[^\\d\\s]", start);
    return found;
}

static void survey_configuration(Reader *reader)
{
    g_autoptr(Strings) keys = table_sorted_keys(reader->configuration);
    EACH (const char, key, keys) {
        const char *value = g_hash_table_lookup(reader->configuration, key);
        if (reader->had_result && g_strcmp0(g_hash_table_lookup(reader->in_force, key), value) != 0)
            strings_include(reader->varied, key);
        table_set(reader->in_force, key, value);
    }
    reader->had_result = true;
}

/* Moves a /variant= key, and those named by --by, out of the name. */
static SetKey key_of(const Reader *reader, Arena *arena, const char *name)
{
    SetKey key = {.params = arena_list(arena)};
    g_autoptr(Strings) subject = strings_new(), variant = strings_new();
    EACH (const char, varied, reader->varied) {
        const char *value = g_hash_table_lookup(reader->configuration, varied);
        strings_add(g_str_equal(varied, "pkg") ? subject : variant, value ? value : "default");
    }
    const char *threads = name + strlen(name);
    while (threads > name && g_ascii_isdigit(threads[-1]))
        threads--;
    threads = threads > name && *threads && threads[-1] == '-' ? threads - 1 : name + strlen(name);
    g_auto(GStrv) parts =
        g_strsplit(arena_take_text(arena, g_strndup(name, (size_t)(threads - name))), "/", -1);
    for (char **part = parts; *part; part++) {
        const char *part_key = arena_take_text(arena, g_strndup(*part, strcspn(*part, "="))),
                   *value = strchr(*part, '=');
        const char *plain =
            value ? arena_take_text(arena, g_uri_unescape_string(value + 1, NULL)) : NULL;
        if (plain && g_str_equal(part_key, "variant"))
            list_add(variant, g_utf8_make_valid(plain, -1));
        else if (plain && strings_have(reader->input->options->by, part_key))
            params_add(arena, key.params, part_key, plain);
        else
            strings_add(subject, *part);
    }
    key.subject =
        arena_printf(arena, "%s%s", arena_take_text(arena, strings_join(subject, "/")), threads);
    key.variant = variant->len ? arena_take_text(arena, strings_join(variant, " ")) : NULL;
    return key;
}

static bool read_result(Reader *reader, const Strings *words, int line, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    SetKey key = key_of(reader, arena, AT(words, 0) + strlen("Benchmark"));
    for (guint i = 2; i < words->len; i += 2) {
        double value = 0;
        if (i + 1 == words->len || !parse_decimal(AT(words, i), &value))
            return input_fail(reader->input, line, error, "expected a number and a unit at '%s'",
                              AT(words, i));
        const char *unit = AT(words, i + 1),
                   *direction = g_hash_table_lookup(reader->directions, unit);
        key.metric = g_str_equal(unit, "ns/op") ? "time" : unit;
        Set *set = input_set(reader->input, key, line);
        set->secondary = i > 2;
        set->defers_to_file = true;
        set->higher_is_better = !direction                                ? UNSET
                                : g_str_equal(direction, "better=higher") ? YES
                                                                          : NO;
        if (!set_add(set, value, unit, line, error))
            return false;
    }
    return true;
}

static bool read_line(Reader *reader, char *text, int line, GError **error)
{
    size_t length = strlen(g_strchomp(text));
    if (length > 1 &&
        (text[length - 1] == ':' || *text == '#')) { /* a label, as in a pull request */
        table_set(reader->configuration, "label", g_strstrip(g_strdelimit(text, "#:", ' ')));
        return true;
    }
    char *colon = g_ascii_islower(*text) ? strchr(text, ':') : NULL;
    if (colon && (size_t)(colon - text) < strcspn(text, " \t")) {
        *colon = '\0';
        table_set(reader->configuration, text, g_strstrip(colon + 1));
        return true;
    }
    g_autoptr(Strings) words = list_new();
    for (char *word; (word = strsep(&text, " \t"));)
        if (*word)
            list_add(words, word);
    if (words->len < 3)
        return true;
    const char *first = AT(words, 0), *second = AT(words, 1);
    if (g_str_equal(first, "Unit") && g_str_has_prefix(AT(words, 2), "better="))
        table_set(reader->directions, second, AT(words, 2));
    if (g_str_equal(first, "---") && g_str_equal(second, "FAIL:"))
        input_note(reader->input, "failed-runs", "%s failed.", AT(words, 2));
    if (!g_str_has_prefix(first, "Benchmark") || g_ascii_islower(first[strlen("Benchmark")]))
        return true;
    if (second[strspn(second, G_CSET_DIGITS)]) {
        input_note(reader->input, "skipped",
                   "other output broke into a result of %s, which is left out.", first);
        return true;
    }
    if (reader->surveying)
        survey_configuration(reader);
    return reader->surveying || read_result(reader, words, line, error);
}

static bool read_benchmarks(Input *input, GError **error)
{
    g_autoptr(GHashTable) configuration = table_new(), directions = table_new(),
                          in_force = table_new();
    g_autoptr(Strings) varied = strings_new();
    Reader reader = {.input = input,
                     .configuration = configuration,
                     .varied = varied,
                     .directions = directions,
                     .in_force = in_force};
    for (int pass = 0; pass < 2; pass++) {
        reader.surveying = pass == 0;
        g_hash_table_remove_all(configuration);
        g_autofree char *copy = g_strdup(input->text);
        char *rest = copy;
        for (int line = 1; rest; line++)
            if (!read_line(&reader, g_strchug(strsep(&rest, "\n")), line, error))
                return false;
    }
    return true;
}

const TextReader gobench_format = {recognise, read_benchmarks};
