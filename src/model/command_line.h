/* A command of buildoff's as its words, without "buildoff" and with every option by its long name.
 * Reports give it, so that anyone can repeat them or go on from them. */
#pragma once

#include "base/base.h"

/* Gives `option` this value, in place of any that it had. */
void command_line_set(Strings *words, const char *option, const char *value);
/* As it can be typed into a shell. */
char *command_line_text(const Strings *words);
/* With quotes only if it needs them. */
char *shell_word(const char *word);
