/* buildoff replaces a file of the user's choice, such as a report, only if it bears a seal.
 *
 * A seal is a digest of the file's content, so any edit breaks it: a file that the user has added
 * to is theirs. Pages and patches have it in their last line, where it survives copying and git.
 * Formats such as CSV have no room for it, so it is also put in the fraction of a second of every
 * such file's time of modification. */
#pragma once

#include "base/base.h"

/* Ends `text` with its seal, and then with `ending`. */
void seal_append(GString *text, const char *ending);
/* Whether the file ends with a seal that fits it. */
bool file_ends_with_seal(const char *path);
/* Fails unless `path` can be written, and holds nothing that buildoff did not write. */
bool sealed_file_check(const char *path, GError **error);
/* Checks that, and then replaces the file whole or not at all. NULL is standard output. */
bool sealed_file_write(const char *path, const char *data, size_t size, GError **error);
