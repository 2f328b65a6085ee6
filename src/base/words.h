/* The part of the shell's language that needs no shell: words, quotes, variables and integer
 * $((...)). A variable's value is never split or globbed. */
#pragma once

#include "base/base.h"

/* Whether `command` uses anything more, and so must go to sh -c. */
bool words_need_shell(const char *command);
/* Splits `text` with the table `variables`. An unknown variable is an error. */
Strings *words_split(const char *text, GHashTable *variables, GError **error);
/* Replaces variables and $((...)), and leaves all else as it is. */
char *words_substitute(const char *text, GHashTable *variables, GError **error);
bool is_variable_name(const char *text);
/* One word for a shell, with quotes only where it needs them. */
char *shell_word(const char *word);
