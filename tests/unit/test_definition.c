/* C functions as people write them. */
#include "advise/definition.h"
#include "advise/moving.h"

static void test_a_definition_is_taken_apart(void)
{
    g_autoptr(Arena) arena = arena_new();
    const char *source =
        "#include \"a.h\"\nint before(void) { return '}'; }\n/* f( */\n"
        "MY_API const char *\n(f) (int a[2], void (*each)(int, int), /* , */ T b)\n"
        "{\n  static const int table[] = {1};\n  return \"}\"; // }\n}\nint after;\n";
    const Definition *found = definition_read(arena, source, "f", 5, NULL);
    g_assert_cmpstr(found->type, ==, "const char *\n");
    g_assert_cmpstr(arena_take_text(arena, strings_join(found->parameters, " ")), ==, "a each b");
    g_assert_true(g_str_has_prefix(found->text, "MY_API") &&
                  g_str_has_suffix(found->text, "// }\n}"));
    g_assert_true(g_str_has_prefix(found->body, "{\n  static"));
}

static void test_what_would_change_its_meaning_is_refused(void)
{
    static const char *const cases[][2] = {
        {"\nint f(void) { static int n; return n++; }", "variable n"},
        {"\nint f(void) { static const char *last = 0; return !last; }", "variable last"},
        {"#define N 3\nint f(void) { return N; }", "macro N"},
        {"#ifdef A\nint f(void) { return 1; }\n#endif", "#if"},
        {"\nint f(void) {\n#ifdef A\nreturn 1;\n#endif\n}", "#if"},
        {"\nint f(int n, ...) { return n; }", "variable number"},
        {"\n__attribute__((weak)) int f(void) { return 1; }", "weak"},
        {"\nconst char *f(void) { return __func__; }", "__func__"},
        {"\nint f(n) int n; { return n; }", "plain form"},
        {"\nint f(void) { return 1;", "plain form"},
        {"", "plain form"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GError) error = NULL;
        g_assert_null(definition_read(arena, cases[i][0], "f", 2, &error));
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

static void test_an_addition_goes_inside_the_guard(void)
{
    static const char *const cases[][2] = {
        {"/* a */\n#ifndef A\n#if B\n#endif\n#endif // A\n",
         "/* a */\n#ifndef A\n#if B\n#endif\n\nnew\n\n#endif // A\n"},
        {"#pragma once\r\n#if B\r\n#endif", "#pragma once\r\n#if B\r\n#endif\r\n\r\nnew\r\n"},
        {"#ifndef B\n#endif\nint f();\n", "#ifndef B\n#endif\nint f();\n\nnew\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = move_into_header(&(Move){.addition = "new\n"}, cases[i][0]);
        g_assert_cmpstr(text, ==, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/definition/parts", test_a_definition_is_taken_apart);
    g_test_add_func("/definition/refusals", test_what_would_change_its_meaning_is_refused);
    g_test_add_func("/definition/guard", test_an_addition_goes_inside_the_guard);
    return g_test_run();
}
