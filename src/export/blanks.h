/* An export holds no password, and no value of a variable from outside the study. It has a blank in
 * the place of each, which build.sh fills from its own environment.
 *
 * Within texts, a blank is a random word, so it passes through splitting and quoting unharmed. */
#pragma once

#include "building/recipe.h"

typedef struct Blanks Blanks;

/* `arena` owns the result, and all that these functions return. */
Blanks *blanks_new(Arena *arena, const Recipe *recipe, GError **error);
/* The variant's `env`, as NAME=VALUE. */
const Strings *blanks_settings(const Blanks *blanks);
/* As words_split and words_substitute do. `own` has further variables, or is NULL. */
const Strings *blanks_split(Blanks *blanks, const char *text, GError **error);
const char *blanks_substitute(Blanks *blanks, const char *text, GHashTable *own, GError **error);
const char *blanks_for_passwords(Blanks *blanks, const char *text);
/* If `*text` starts with a blank, passes over it and returns what bash expands to its value; else
 * NULL. Adds the variables that must be set for that to `needed`. */
const char *blank_take(const Blanks *blanks, const char **text, Strings *needed);
/* Takes the passwords out of the files in `folder`, as password_files_blank does. */
Strings *blanks_in_files(Blanks *blanks, const char *folder, Strings *needed, GError **error);
