#include "model/command_line.h"

#include "base/words.h"

static guint end_of_options(const Strings *words)
{
    int dashes = strings_index(words, "--");
    return dashes < 0 ? words->len : (guint)dashes;
}

Strings *command_line_values(const Strings *words, const char *option)
{
    Strings *values = list_new();
    for (guint at = 0, end = end_of_options(words); at + 1 < end; at++)
        if (g_str_equal(AT(words, at), option))
            list_add(values, AT(words, ++at));
    return values;
}

bool command_line_has(const Strings *words, const char *option)
{
    int at = strings_index(words, option);
    return at >= 0 && (guint)at + 1 <= end_of_options(words);
}

void command_line_remove(Strings *words, const char *option, bool has_value)
{
    while (command_line_has(words, option)) {
        guint at = (guint)strings_index(words, option);
        g_ptr_array_remove_range(&words->untyped, at, MIN(1U + has_value, words->len - at));
    }
}

void command_line_add(Strings *words, const char *option, const char *value)
{
    guint at = end_of_options(words);
    list_insert(words, at, g_strdup(option));
    if (value)
        list_insert(words, at + 1, g_strdup(value));
}

void command_line_set(Strings *words, const char *option, const char *value)
{
    command_line_remove(words, option, true);
    command_line_add(words, option, value);
}

char *command_line_text(const Strings *words)
{
    if (!words || !words->len)
        return NULL;
    GString *text = g_string_new("buildoff");
    EACH (const char, word, words) {
        g_autofree char *quoted = shell_word(word);
        g_string_append_printf(text, " %s", quoted);
    }
    return g_string_free(text, false);
}
