/* Takes passwords out of the files that an export or a pack carries, and puts them back. */
#pragma once

#include "base/passwords.h"

/* Stands for a password in such a file, with the name of its variable. */
#define PASSWORD_BLANK "${%s}"

/* Blanks those in the texts below `folder`, and returns the names of the files that had any.
 * `asked` is as for password_variable, and `variables` gains those that the files now need. */
Strings *password_files_blank(const char *folder, Strings *asked, Strings *variables,
                              GError **error);
char *passwords_blank(const char *text, Strings *asked, Strings *variables);
/* Each of `variables` must be set. */
char *passwords_fill_in(const char *text, const Strings *variables);
bool password_file_fill_in(const char *path, const Strings *variables, GError **error);
