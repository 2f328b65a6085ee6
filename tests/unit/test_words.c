/* Commands that skip the shell must mean what the shell would make of them. */
#include "base/words.h"

static char *split_by_shell(const char *text)
{
    g_autofree char *script = g_strconcat("printf '[%s]' start ", text, NULL);
    char *arguments[] = {"/bin/sh", "-c", script, NULL}, *variables[] = {"n=7", "word=abc", NULL};
    char *output = NULL;
    g_assert_true(
        g_spawn_sync(NULL, arguments, variables, 0, NULL, NULL, &output, NULL, NULL, NULL));
    return output;
}

static void test_random_commands_split_as_in_the_shell(void)
{
    static const char *const pieces[] = {
        " ",        " ",   "x",   "-",    "''",     "'a $n'",          "\"b $word\"",
        "\"\\\"\"", "\\ ", "\\$", "${n}", "$word/", "$((n * 2 - 20))", "$(( (1 + $n) / 3 % 2 ))",
        "\"'\"",    "="};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GHashTable) variables = table_new();
    table_set(variables, "n", "7");
    table_set(variables, "word", "abc");
    for (int trial = 0; trial < 200; trial++) {
        g_autoptr(GString) text = g_string_new("program ");
        for (int i = g_rand_int_range(random, 0, 8); i > 0; i--)
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_assert_false(words_need_shell(text->str));
        g_autoptr(Strings) words = words_split(text->str, variables, NULL);
        g_autofree char *joined = strings_join(words, "]["),
                        *ours = g_strdup_printf("[start][%s]", joined),
                        *theirs = split_by_shell(text->str);
        g_assert_cmpstr(ours, ==, theirs);
    }
}

static void test_anything_more_goes_to_the_shell(void)
{
    static const char *const commands[] = {"a | b", "a > b", "a; b", "a *",       "a $(b)",
                                           "a `b`", "X=1 a", "cd x", "a ${x:-y}", "a\nb",
                                           "a ~",   "a #b",  "a $1"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_assert_true(words_need_shell(commands[i]));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/words/random-commands-split-as-in-the-shell",
                    test_random_commands_split_as_in_the_shell);
    g_test_add_func("/words/anything-more-goes-to-the-shell", test_anything_more_goes_to_the_shell);
    return g_test_run();
}
