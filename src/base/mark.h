/* buildoff empties or removes a folder in the work folder only if it bears a mark.
 *
 * The mark is an empty file that buildoff puts in when it makes the folder. Its name includes the
 * folder's, so a build that the user has copied or renamed is theirs. */
#pragma once

#include "base/base.h"

bool folder_is_marked(const char *path);
/* Whether `name`, within the folder `path`, is its mark. */
bool is_mark_of(const char *name, const char *path);
/* For a folder that is known by other evidence to be buildoff's. */
bool folder_mark(const char *path, GError **error);

/* For something of the user's that has a name which buildoff needs. Returns false. */
bool fail_in_the_way(GError **error, const char *path);

/* Makes the folder unless it is there, and notes that it was used now. Fails if something of the
 * user's has that name. */
bool marked_folder_use(const char *path, GError **error);
/* The same, and leaves nothing in it but the mark. */
bool marked_folder_reset(const char *path, GError **error);
/* Does nothing where there is no marked folder. */
bool marked_folder_remove(const char *path, GError **error);
/* Replaces any marked folder at `to`. */
bool marked_folder_rename(const char *from, const char *to, GError **error);
/* The paths of those in `parent` whose names match the shell's `pattern`, the last used first. */
Strings *marked_folders(const char *parent, const char *pattern);
/* Removes all of those but the first `count`. What cannot be removed stays. */
void marked_folders_keep(const char *parent, const char *pattern, guint count);

/* Removes all but the `count` newest entries of a marked folder. */
void marked_folder_trim(const char *path, guint count);
