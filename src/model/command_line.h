/* A command of buildoff's as its words, without "buildoff" and with every option by its long name.
 * Reports give it, so that anyone can repeat them or go on from them. */
#pragma once

#include "base/base.h"

/* The values that `option` is given. The list borrows them. */
Strings *command_line_values(const Strings *words, const char *option);
bool command_line_has(const Strings *words, const char *option);
void command_line_remove(Strings *words, const char *option, bool has_value);
/* `value` is NULL for an option that takes none. */
void command_line_add(Strings *words, const char *option, const char *value);
/* Gives `option` this value, in place of any that it had. */
void command_line_set(Strings *words, const char *option, const char *value);
/* As it can be typed into a shell. NULL if `words` is NULL or empty, as in an older store. */
char *command_line_text(const Strings *words);
