#include "model/command_line.h"

void command_line_set(Strings *words, const char *option, const char *value)
{
    guint at = 0;
    while (at < words->len && !g_str_equal(AT(words, at), "--")) {
        if (g_str_equal(AT(words, at), option) && at + 1 < words->len)
            g_ptr_array_remove_range(&words->untyped, at, 2);
        else
            at++;
    }
    list_insert(words, at, g_strdup(option));
    list_insert(words, at + 1, g_strdup(value));
}

char *shell_word(const char *word)
{
    bool plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_")];
    return plain ? g_strdup(word) : g_shell_quote(word);
}

char *command_line_text(const Strings *words)
{
    GString *text = g_string_new("buildoff");
    EACH (const char, word, words) {
        g_autofree char *quoted = shell_word(word);
        g_string_append_printf(text, " %s", quoted);
    }
    return g_string_free(text, false);
}
